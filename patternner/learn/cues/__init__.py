"""Cues: thousands of small tests, weighed beside the rules."""
