"""From an annotated corpus to a book."""
