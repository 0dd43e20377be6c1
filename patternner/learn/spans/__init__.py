"""Learning rules that mark spans: entities, descriptors, triggers and arguments."""
