"""The beam search over entities and relations together."""
