"""A book as a folder of text files: reading it, and replacing it without losing anything."""
