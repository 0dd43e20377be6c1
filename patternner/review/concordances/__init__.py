"""Looking rules up in a corpus: where they match, how often they are right, and examples."""
