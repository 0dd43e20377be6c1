"""Learning the joint search, which chooses entities and relations together."""
