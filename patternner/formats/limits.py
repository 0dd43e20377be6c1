"""The limits on an input's size. Past them, a run would more likely fill memory than end."""

from patternner.document import Document, nesting_levels
from patternner.errors import PatternnerError

LARGEST_FILE = 500_000_000
"""Bytes held at once, after decompression: a whole file, or one line of JSON Lines."""
LONGEST_DOCUMENT = 100_000_000
DEEPEST_NESTING = 100


def check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise PatternnerError(
            f"this holds more than {LARGEST_FILE:,} bytes, the most that is read at once. "
            "Split it, or use JSON Lines, which is read a line at a time."
        )


def limit_exceeded(document: Document) -> str | None:
    """Why the document is refused, if it is."""
    if len(document.text) > LONGEST_DOCUMENT:
        return (
            f"document {document.id!r} has {len(document.text):,} characters, and the limit is "
            f"{LONGEST_DOCUMENT:,}. Split it into several."
        )
    entities = document.entities
    if len(entities) > DEEPEST_NESTING and len(nesting_levels(entities)) > DEEPEST_NESTING:
        return (
            f"document {document.id!r} has entities nested more than {DEEPEST_NESTING} deep. "
            "Check that each ends where it should."
        )
    return None
