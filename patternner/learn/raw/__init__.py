"""Learning from raw text: it is labelled from a few answers, and rules are mined from that."""
