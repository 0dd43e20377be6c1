"""Spans that begin or end inside a word, such as `Oslo` in `Osloers`."""

from dataclasses import replace

from patternner.document import Document, Entity

_LONGEST_WORD = 100
"""A longer run of letters, such as a gene's sequence, is not followed to its end."""


def is_inside_word(text: str, offset: int) -> bool:
    """Only cased letters count: in other scripts, a name often touches its neighbours."""
    if not 0 < offset < len(text):
        return False
    before, after = text[offset - 1], text[offset]
    return (before.islower() or before.isupper()) and (after.islower() or after.isupper())


def with_whole_words(document: Document) -> Document:
    """The document with its entities widened until none begins or ends inside a word."""

    def widen(entity: Entity) -> Entity:
        start, end = entity.start, entity.end
        while is_inside_word(document.text, start) and entity.start - start < _LONGEST_WORD:
            start -= 1
        while is_inside_word(document.text, end) and end - entity.end < _LONGEST_WORD:
            end += 1
        return entity._replace(start=start, end=end)

    return replace(document, entities=tuple(map(widen, document.entities)))
