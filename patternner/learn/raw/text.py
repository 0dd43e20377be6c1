"""Raw text, analysed once: each token in its usual letter case, with its tag and its vector."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import compress, pairwise
from pathlib import Path

import numpy as np

from patternner.arrays.spans import Spans
from patternner.document import Document, Entity
from patternner.kernels.engine import MIXED_CASE, fold, sentence_cases
from patternner.learn.raw.word_vectors import word_vectors
from patternner.text.analysis import Analyser
from patternner.text.dictionary import dictionary, dictionary_status
from patternner.text.places import TAGS
from patternner.text.spelling import normal
from patternner.text.vectors import Vectors
from patternner.text.wordlists import entries, pack_lists

RARE = 1_000_000
"""The rank of a word that the pack lacks."""
_OPENERS = frozenset(["", *'"“„«¿¡:-–—', "--"])
"""After these, and so at a sentence's start, any word may have a capital."""


def name_key(name: str) -> str:
    """What is compared of a name. Blanks are not, so it does not matter how a text was split."""
    return "".join(normal(name).split())


@cache
def _list_keys(language: str, pack: Path) -> dict[str, set[str]]:
    return {
        name: set(fold("\n".join(entries(text)).replace(" ", "")).split("\n")) - {""}
        for name, text in pack_lists(language, pack).items()
    }


class RawText:
    """Arrays have a value for each position of the batch, unless they are said to be by word."""

    def __init__(self, documents: Sequence[Document], analyser: Analyser) -> None:
        self.documents, self.analyser = documents, analyser
        analysis = analyser.analyse(documents, around_entities=True)
        self.batch, self.edges = analysis.batch, analysis.batch.edges
        self.written: list[str] = np.array(self.batch.forms, object)[self.batch.words].tolist()
        self.size = len(self.written)
        self.document = self.batch.document_numbers(np.arange(self.size))
        self.sentence = self.edges.searchsorted(np.arange(self.size), "right") - 1
        self._listed: dict[tuple[str, ...], np.ndarray] = {}
        self._tags = analysis.tags
        self._look_up = dictionary(analyser.language)
        words, has_case = analysis.words, sentence_cases(analysis.layout) == MIXED_CASE
        spellings = words.segments.words if words.segments else words.forms
        tokens = np.array(spellings, object)[words.at].tolist()
        numbers = {"": 0}
        usual = self._in_usual_case(tokens, has_case.tolist())
        self.at = np.array([numbers.setdefault(word, len(numbers)) for word in usual])
        self.words = list(numbers)
        """The distinct words in their usual case. The first is empty, and stands for an edge."""
        self.counts = np.bincount(self.at)
        """By word."""

    def tagged(self, *tags: str) -> np.ndarray:
        return np.isin(self._tags, [TAGS.index(tag) for tag in tags])

    def where(self, test: Callable[[str], bool]) -> np.ndarray:
        """Whether each position's word passes a test."""
        return np.array(list(map(test, self.words)))[self.at]

    @cached_property
    def has_digit(self) -> np.ndarray:
        """By word."""
        return np.array([any(map(str.isdigit, word)) for word in self.words])

    @cached_property
    def is_date(self) -> np.ndarray:
        """By word, whether it is a month or a weekday, in full or short."""
        short = {fold(word) for word in self.analyser.conventions.short_dates}
        is_short = [fold(word).rstrip(".") in short for word in self.words]
        return self.listed("month", "weekday") | (
            is_short & ~(self.is_common & (self.ranks < 5_000))
        )

    @cached_property
    def is_content(self) -> np.ndarray:
        """By word, whether it is not one of the text's most frequent, which only link others."""
        return (self.counts < max(self.size / 300, 5)) | (self.ranks > 300) & (self.ranks < RARE)

    @cached_property
    def is_capital(self) -> np.ndarray:
        """Whether a token has a capital of its own. In a script without any, its tag decides."""
        has_capital = self.where(lambda word: word[:2] != word[:2].lower())
        is_caseless = self.where(lambda word: word.isalpha() and word.upper() == word.lower())
        return has_capital | (is_caseless & self.tagged("PROPN"))

    @cached_property
    def is_common(self) -> np.ndarray:
        """By word, whether it is an ordinary word when it is in lower case, or a German noun."""
        seen = {word for word in self.words if word.islower()}
        status = dictionary_status(self.analyser.language)
        return np.array(
            [word in seen or status(word) == "common" for word in map(fold, self.words)]
        )

    @cached_property
    def vectors(self) -> np.ndarray:
        """By word."""
        return word_vectors(self.words, self.counts, self._pack)

    @cached_property
    def ranks(self) -> np.ndarray:
        """By word, its place among the language's words, the most frequent first."""
        rows = self._pack.rows if self._pack else {}
        return np.array([rows.get(word, RARE) for word in self.words])

    @cached_property
    def _pack(self) -> Vectors | None:
        path = self.analyser.pack.vectors_path(self.analyser.language)
        return Vectors.load(path) if path else None

    @cached_property
    def lists(self) -> dict[str, set[str]]:
        """The pack's word lists, as keys in lower case."""
        return _list_keys(self.analyser.language, self.analyser.pack.folder)

    def listed(self, *names: str) -> np.ndarray:
        """By word, whether it is in one of some of the pack's lists."""
        if names not in self._listed:
            self._listed[names] = self.in_lists(list(map(fold, self.words)), *names)
        return self._listed[names]

    def in_lists(self, keys: Sequence[str], *names: str) -> np.ndarray:
        """Whether each of some keys in lower case is in one of some of the pack's lists."""
        lists = (self.lists.get(name, set()) for name in names)
        return np.any([np.fromiter(map(one.__contains__, keys), np.bool_) for one in lists], axis=0)

    def occurrences(self, keys: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """The start and end of each run of tokens that, in lower case, spells one of some keys."""
        keys, lower = sorted(keys), list(map(fold, self.batch.forms))

        def first_with(prefix: str) -> str:
            found = keys[number] if (number := bisect_left(keys, prefix)) < len(keys) else ""
            return found if found.startswith(prefix) else ""

        at = self.batch.words.tolist()
        may_start = np.array([bool(form and first_with(form)) for form in lower])
        for start in np.flatnonzero(may_start[self.batch.words]).tolist():
            end, key = start, ""
            while at[end] and (found := first_with(key := key + lower[at[end]])):
                end += 1
                if found == key:
                    yield start, end, key

    def spelling(self, start: int, end: int) -> str:
        """Some positions as the text has them, on one line."""
        return " ".join(
            self.batch.text[self.batch.starts[start] : self.batch.ends[end - 1]].split()
        )

    def entities(self, spans: Spans, types: Sequence[str]) -> list[list[Entity]]:
        """Each document's share of some spans. Their states number `types` from 1."""
        found: list[list[Entity]] = [[] for _ in self.documents]
        columns = (column.tolist() for column in (*self.batch.offsets(spans), spans.state))
        for document, start, end, state in sorted(zip(*columns, strict=True)):
            found[document].append(Entity(start, end, types[state - 1]))
        return found

    def _is_ordinary(self, lower: str) -> bool:
        return (self._look_up(lower) or "").islower()

    def _in_usual_case(self, tokens: list[str], has_case: list[bool]) -> list[str]:
        """Where a capital says nothing, a word is spelled as the rest of the text spells it."""
        shows_case = [
            is_mixed and before not in _OPENERS
            for is_mixed, before in zip(has_case, ["", *tokens], strict=False)
        ]
        counts = Counter(token for token, shows in zip(tokens, shows_case, strict=True) if shows)
        pairs = set(compress(pairwise(tokens), shows_case))
        is_proper, usual = self.tagged("PROPN").tolist(), list(tokens)

        def in_name(i: int) -> bool:
            """Whether it is half of a pair that has two capitals, such as New York."""
            if has_case[i]:
                return tokens[i + 1][:1].isupper() and (
                    is_proper[i] or (tokens[i], tokens[i + 1]) in pairs
                )
            return not pairs.isdisjoint(pairwise(map(str.capitalize, tokens[i - 1 : i + 2])))

        for i, token in enumerate(tokens):
            if shows_case[i] or not token[:1].isupper():
                continue
            lower = fold(token)
            if has_case[i] and token[1:] != lower[1:]:
                continue
            as_name = counts[token] + counts[lower.capitalize()] * (token[1:] != lower[1:])
            leaning = -0.5 if self._is_ordinary(lower) else 0.5
            if as_name + leaning < counts[lower] and not (
                as_name * 50 >= counts[lower] and in_name(i)
            ):
                usual[i] = lower
        return usual
