"""From an annotated corpus to a rule book. Start with `mine`."""
