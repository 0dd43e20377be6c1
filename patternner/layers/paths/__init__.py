"""Paths through known facts, as evidence for relations."""
