"""What `patternner check` reports about a corpus or a grammar."""
