"""Learning the word lists."""
