"""A batch: documents as one row of positions, with each distinct word listed once.

A position is a token, or an edge between two sentences. `Splitter` makes batches.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from patternner.arrays.ragged import ints, offsets_of
from patternner.arrays.spans import Spans
from patternner.document import Document, Entity, Tokens
from patternner.formats.word_edges import with_whole_words
from patternner.kernels.engine import (
    OUTLINE_WIDTH,
    Outliner,
    number_strings,
    sentence_starts,
    with_edges,
)
from patternner.lazy import np, regex
from patternner.text.edits import EditedText
from patternner.text.markup import find_edits, joined, may_have_markup
from patternner.text.pack import Conventions
from patternner.text.spelling import normal
from patternner.text.tokens import Tokeniser

_TOKENS = attrgetter("tokens")
_VISIBLE = r"[^\s\x1c-\x1f\p{Cf}\x00]+"


@dataclass(slots=True)
class Batch:
    """Some documents, split into sentences and tokens."""

    text: str
    """The documents' texts, end to end."""
    origins: np.ndarray
    """Where each document starts in `text`."""
    starts: np.ndarray
    ends: np.ndarray
    """For each position, its span of `text`. An edge is empty, at the start of what follows."""
    edges: np.ndarray
    words: np.ndarray
    """For each position, an index into `forms`."""
    forms: list[str]
    """The distinct words, in normal spelling. The first is empty and stands for an edge."""
    outlines: np.ndarray
    """What kernels know of each word's spelling: a row for each of `forms`."""
    plain: EditedText
    """The text without its markup, which is where the words were taken from."""
    language: str

    def document_numbers(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.origins, self.starts[positions], side="right") - 1

    def locate(self, entities: Sequence[Sequence[Entity]]) -> tuple[np.ndarray, np.ndarray]:
        """The first position of each document's entities, and the one after the last."""
        first, last = _offsets(entities, self.origins)
        tokens = np.flatnonzero(self.words)
        padded = np.concatenate((tokens, [len(self.words), -1]))
        start = padded[np.searchsorted(self.ends[tokens], first, side="right")]
        return start, padded[np.searchsorted(self.starts[tokens], last) - 1] + 1

    def offsets(self, spans: Spans) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each span, its document, and its start and end in that document's text."""
        document = self.document_numbers(spans.start)
        origin = self.origins[document]
        return document, self.starts[spans.start] - origin, self.ends[spans.end - 1] - origin

    def given_token_numbers(self, tokens: Sequence[Tokens | None]) -> np.ndarray:
        """For each position, which of the tokens that the documents came with it lies in, counted
        from 1 through them all. An edge has 0."""
        pairs = zip(tokens, self.origins, strict=True)
        starts = (given.starts + origin for given, origin in pairs if given)
        holders = np.searchsorted(np.concatenate([[-1], *starts]), self.starts, side="right") - 1
        holders[self.edges] = 0
        return holders

    def tokens(self) -> list[Tokens]:
        """The tokens of each document."""
        positions = np.flatnonzero(self.words)
        cuts = np.searchsorted(self.starts[positions], self.origins[1:])
        return [
            Tokens(
                ints(self.starts[part] - origin),
                ints(self.ends[part] - origin),
                ints(np.flatnonzero(self.words[part - 1] == 0)),
            )
            for part, origin in zip(np.split(positions, cuts), self.origins, strict=False)
        ]


class Splitter:
    """Splits documents into sentences and tokens, or keeps those that they came with."""

    def __init__(
        self, conventions: Conventions, language: str = "und", *, keep_tokens: bool = True
    ) -> None:
        self._keep_tokens = keep_tokens
        self.tokeniser = Tokeniser(conventions, language)
        self.outliner = Outliner(conventions)

    def split(self, documents: Sequence[Document], *, around_entities: bool = False) -> Batch:
        """With `around_entities`, for mining, each entity is whole tokens of one sentence."""
        plain, starts_at = joined(
            [document.text for document in documents], self.tokeniser.language
        )
        text, origins = plain.original, np.array(starts_at, np.int64)
        is_raw = not around_entities and not any(map(_TOKENS, documents))
        if is_raw:
            plain_spans = self.tokeniser.spans(plain.text)
            starts, ends = plain.to_original(*plain_spans)
        else:
            starts, ends = self._token_spans(documents, origins, plain)
            if around_entities:
                opens, closes = _offsets([document.entities for document in documents], origins)
                starts, ends = _cut(starts, ends, np.concatenate((opens, closes)))
            plain_spans = plain.from_original(starts, ends)
        spellings, words = number_strings(plain.text, *plain_spans)
        if plain.edits and not is_raw:
            spellings, words = _with_markup_as_written(spellings, words, text, starts, ends)
        outlines = self.outlines(spellings)
        begins = sentence_starts(plain.text, plain.joints, *plain_spans, words, outlines)
        if not is_raw:
            _keep_given_sentences(begins, documents, origins, starts)
        if around_entities:
            depth = np.searchsorted(np.sort(opens), ends[:-1])
            begins[1:] &= depth <= np.searchsorted(np.sort(closes), starts[1:], side="right")
        starts, ends, words, edges = with_edges(starts, ends, words, begins, len(text))
        forms = spellings if plain.text.isascii() else list(map(normal, spellings))
        language = self.tokeniser.language
        return Batch(text, origins, starts, ends, edges, words, forms, outlines, plain, language)

    def outlines(self, spellings: Sequence[str]) -> np.ndarray:
        return self.outliner.outlines(map(normal, spellings)).reshape(-1, OUTLINE_WIDTH)

    def with_tokens(self, documents: Sequence[Document], *, cut: bool = False) -> list[Document]:
        """The documents, each with tokens and sentences. Those that it came with stay, unless
        they are to be `cut` where an entity ends inside one. Markup is tokens too, so that no
        format leaves it out."""

        def is_ready(document: Document) -> bool:
            given = document.tokens
            return bool(
                given and given.sentences is not None and (not cut or given.fit(document.entities))
            )

        ready = list(map(is_ready, documents))
        rest = [document for document, done in zip(documents, ready, strict=True) if not done]
        rest = rest if cut else list(map(with_whole_words, rest))
        split = self.split(rest, around_entities=True).tokens() if rest else []
        found = map(_with_markup, rest, split)
        return [
            document
            if done
            else replace(document, tokens=_with_given_values(document.tokens, next(found)))
            for document, done in zip(documents, ready, strict=True)
        ]

    def _token_spans(
        self, documents: Sequence[Document], origins: np.ndarray, plain: EditedText
    ) -> tuple[np.ndarray, np.ndarray]:
        given = [document.tokens if self._keep_tokens else None for document in documents]
        if not any(given):
            return plain.to_original(*self.tokeniser.spans(plain.text))
        parts = [
            np.stack((tokens.starts, tokens.ends) if tokens else self._spans(document.text))
            + origin
            for document, tokens, origin in zip(documents, given, origins, strict=True)
        ]
        starts, ends = np.concatenate(parts, axis=1)
        return ints(starts[starts < ends]), ints(ends[starts < ends])

    def _spans(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        plain = EditedText(text, find_edits(text, self.tokeniser.language))
        return plain.to_original(*self.tokeniser.spans(plain.text))


def _with_markup_as_written(
    spellings: list[str], words: np.ndarray, text: str, starts: np.ndarray, ends: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """A token that came with the input stays, even if it is only markup."""
    is_blank = np.array([not spelling.strip() for spelling in spellings])[words]
    if not is_blank.any():
        return spellings, words
    tokens = [spellings[word] for word in words.tolist()]
    for token in np.flatnonzero(is_blank).tolist():
        tokens[token] = text[starts[token] : ends[token]]
    bounds = offsets_of(list(map(len, tokens)))
    return number_strings("".join(tokens), bounds[:-1], bounds[1:])


def _with_markup(document: Document, tokens: Tokens) -> Tokens:
    """The tokens, and one more for each visible run between them."""
    text, starts, ends = document.text, tokens.starts, tokens.ends
    if not may_have_markup(text):
        return tokens
    gaps = zip([0, *ends.tolist()], [*starts.tolist(), len(text)], strict=True)
    visible = regex.compile(_VISIBLE).finditer
    runs = [found.span() for gap in gaps for found in visible(text, *gap)]
    if not runs:
        return tokens
    assert tokens.sentences is not None
    more_starts, more_ends = ints(runs).T
    edges = ints([offset for entity in document.entities for offset in entity[:2]])
    more_starts, more_ends = _cut(more_starts, more_ends, edges)
    all_starts = np.sort(np.append(starts, more_starts))
    all_ends = np.sort(np.append(ends, more_ends))
    # What clings to the end of a sentence stays with it, and the rest opens the next.
    clings = np.append(False, all_starts[1:] == all_ends[:-1])
    opens = np.flatnonzero(~clings | np.isin(all_starts, starts))
    lasts = all_starts.searchsorted(starts[tokens.sentences[1:] - 1])
    firsts = opens[opens.searchsorted(lasts, side="right")]
    return Tokens(all_starts, all_ends, ints(np.append(0, firsts)))


def _with_given_values(given: Tokens | None, found: Tokens) -> Tokens:
    """The tokens found, with the lemmas and tags of the given ones if they are the same."""
    if given and np.array_equal(given.starts, found.starts):
        return replace(given, sentences=found.sentences)
    return found


def _offsets(entities: Sequence[Sequence[Entity]], origins: np.ndarray) -> np.ndarray:
    """The starts and the ends of each document's entities in the batch's text."""
    pairs = np.array([entity[:2] for some in entities for entity in some], np.int64).reshape(-1, 2)
    return pairs.T + np.repeat(origins, list(map(len, entities)))


def _cut(starts: np.ndarray, ends: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split tokens at the offsets that fall inside them."""
    at = np.unique(at)
    token = np.searchsorted(ends, at, side="right")
    inside = np.append(starts, np.iinfo(np.int32).max)[token] < at
    return np.insert(starts, token[inside] + 1, at[inside]), np.insert(
        ends, token[inside], at[inside]
    )


def _keep_given_sentences(
    begins: np.ndarray, documents: Sequence[Document], origins: np.ndarray, starts: np.ndarray
) -> None:
    """In `begins`, which marks each token that starts a sentence, put the input's sentences."""
    bounds = np.append(np.searchsorted(starts, ints(origins)), len(starts))
    for i, document in enumerate(documents):
        if document.tokens and document.tokens.sentences is not None:
            part = slice(bounds[i], bounds[i + 1])
            firsts = document.tokens.starts[document.tokens.sentences[1:]] + origins[i]
            begins[part][1:] = False
            found = np.searchsorted(starts[part], firsts)
            begins[part][found[found < len(starts[part])]] = True
