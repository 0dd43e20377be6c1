"""Finding relations, descriptors and events, once the entities are known."""
