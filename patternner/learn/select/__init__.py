"""Choosing the rules of a book among the candidates."""
