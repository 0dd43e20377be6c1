"""Formats with a token on each line, and what their readers and writers share."""
