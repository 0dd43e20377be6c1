"""The defaults of `build_pack`, apart, so that --help need not import NumPy."""

ENCODER = "google-bert/bert-base-multilingual-cased"
WORDS = 220_000
"""With the tagger and the word lists, so many vectors keep a pack under 10 MB."""
FEWEST_WORDS = 1_000
