"""Files on disk: reading them, replacing them whole, and the user's cache."""
