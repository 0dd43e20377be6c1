"""Finding the typed relations between entities."""
