"""The values of the tests of a token's place, in the order in which kernels number them."""

from patternner.formats.columns.tagsets import UNIVERSAL

TAGS = UNIVERSAL
PHRASES = {
    "NP": ("DET", "PRON", "NUM", "ADJ", "NOUN", "PROPN"),
    "VP": ("AUX", "VERB", "ADV", "PART"),
    "PP": ("ADP",),
}
"""Shallow phrases are read off the parts of speech. They stand in for syntax."""
LEADING_TAGS = ("DET", "PRON")
"""These start a phrase even after another word of its kind."""
CHUNKS = tuple(name + part for part in ("", ".first", ".last") for name in PHRASES)
"""The values of `chunk:`."""

RELATIVES = (
    *("run.first", "run.last", "run.before", "run.after"),
    *("doc.first", "doc.last", "doc.before", "doc.after"),
)
"""The other tokens whose items a token may borrow."""
DOCUMENT_CASES = ("lower", "capital", "longer", "alone")
SENTENCE_CASES = ("lower", "upper")
RUN_LENGTHS = ("1", "2", "3", "4", "long")

# The items that are known beforehand, by kind. A token has several only from the last row.
FIXED_ITEMS = {
    "tag": TAGS,
    "chunk": CHUNKS[: len(PHRASES)],
    "chunk start": CHUNKS[len(PHRASES) : -len(PHRASES)],
    "chunk end": CHUNKS[-len(PHRASES) :],
    "sentence": SENTENCE_CASES,
    "run": RUN_LENGTHS,
    "doc": DOCUMENT_CASES,
}

FINDING_KINDS = ("elsewhere", "part.of", "defined", "nearby")
"""The tests of what a first pass found."""
NOTHING = "nothing"
"""In place of a type, for words that the first pass left untagged."""
