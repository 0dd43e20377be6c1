"""Learning the rules for relations, which speak of a pair of entities."""
