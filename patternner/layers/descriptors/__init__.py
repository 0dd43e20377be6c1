"""Finding the words that state the relation of two entities."""
