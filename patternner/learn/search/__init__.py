"""The search for candidate rules."""
