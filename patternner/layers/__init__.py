"""The kinds of thing that a book finds: entities, relations, descriptors and events."""
