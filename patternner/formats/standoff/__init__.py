"""Formats that point into their text by offsets: JSON Lines, brat and the biomedical ones."""
