"""Finding triggers, and the arguments of each."""
