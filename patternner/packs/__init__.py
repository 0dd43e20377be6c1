"""Building a language pack: its word lists, its tagger and its word vectors."""
