"""The formats of annotation tools and of spaCy."""
