"""The lists of single words: each word's roles are counted, and the counts blended with a guess.

No rule may trust a list more than it deserves. So while rules are learned, a word's counts leave
out the part of the corpus where it stands, and its guess is made without it.
"""

from collections.abc import Container, Iterator, Sequence, Set
from itertools import compress
from typing import NamedTuple

import numpy as np

from patternner.arrays.items import Pairs
from patternner.arrays.spans import Spans
from patternner.kernels.engine import NOT, escape_word, other_spelling
from patternner.learn.lists.guesses import Endings, Features, ridge
from patternner.learn.lists.roles import (
    ROLES,
    SOMETIMES_NAMED,
    Counts,
    LearnedList,
    counts_beside,
    counts_inside,
    members,
)
from patternner.text.vectors import Vectors
from patternner.text.vocabulary import PARTS, Item, Vocabulary

RARE = 5
"""Words of at most this count show what unknown words are like."""


class Blend(NamedTuple):
    """How counts and guesses are combined."""

    trust: float
    """How many occurrences a guess is worth."""
    penalty: float
    """That of the ridge regression."""


# Chosen on dev splits.
INSIDE_A_SPAN, BESIDE_A_SPAN = Blend(1.0, 1.0), Blend(2.0, 3.0)


class ListEntries(NamedTuple):
    """The lines of a learned list."""

    public: list[str]
    private: list[str]
    """Those that quote the corpus."""


class CorpusWords(NamedTuple):
    """The corpus, in the unit that the lists are to hold."""

    forms: list[str]
    """Distinct, with the empty one for edges first."""
    at: np.ndarray
    part: np.ndarray
    """For each position: its form, and the part of the corpus that it is in."""
    is_private: np.ndarray
    """For each form."""


class Shares(NamedTuple):
    """Estimates of how often a word has each role for each type, as (rows, roles * types)."""

    left_out: np.ndarray
    """For each form in each part that has it, from the other parts."""
    of_forms: np.ndarray
    """For each form, from the whole corpus."""
    guessed: np.ndarray
    """For each form, without its counts."""
    of_endings: np.ndarray
    coefficients: np.ndarray
    """Those of the regression, which guesses for the other words of the pack."""


class WordListLearner:
    def __init__(
        self,
        tokens: CorpusWords,
        spans: Spans,
        lists: list[LearnedList],
        vectors: Vectors | None,
        shipped: Sequence[Set[str]],
        *,
        names: bool,
    ) -> None:
        """`shipped` are the pack's lists. Without `names`, a private word has only its guess."""
        self.lists, self._tokens = lists, tokens
        self._types = len({learned.type for learned in lists} - {""})
        forms, at, part, is_private = tokens
        self._is_counted = np.ones_like(is_private) if names else ~is_private
        self._parts = int(part.max()) + 1
        # A pair is a form and a part of the corpus that has it.
        keys = at * np.int64(self._parts) + part
        self._pairs, self._pair_at = np.unique(keys, return_inverse=True)
        self._counts = np.bincount(at, minlength=len(forms))
        is_rare = (self._counts <= RARE) & (self._counts > 0) & (np.arange(len(forms)) > 0)
        self._endings = Endings(forms, is_rare)
        self._in_pack, self._row, self._relative = _spellings(forms, self._is_counted, vectors)
        self._features, design = None, np.empty(0)
        if vectors and self._in_pack.any():
            is_named = counts_inside(spans, at > 0).states[0] > 0
            named = np.bincount(at, is_named, len(forms)) / np.maximum(self._counts, 1)
            self._features = Features(
                vectors, self._row[self._in_pack], named[self._in_pack], shipped
            )
            design = self._features.of(self._row[self._row >= 0])
        self._shares = Shares(*map(np.hstack, zip(*self._estimates(spans, design), strict=True)))

    def evidence(self, vocabulary: Vocabulary) -> Iterator[Pairs]:
        """Where each list holds, as it would had it been learned from the rest of the corpus."""
        is_member = self._members(self._shares.left_out)
        is_member[self._pairs < self._parts] = False  # the edges
        for column, learned in zip(np.ascontiguousarray(is_member.T), self.lists, strict=True):
            # A verdict's rule may ask for an entry's first or last word, which is its only one.
            for part in PARTS if vocabulary.closed else PARTS[:1]:
                if (item := vocabulary.number(Item("list", learned.name + part))) >= 0:
                    positions = np.flatnonzero(column[self._pair_at]).astype(np.int32)
                    yield positions, np.full(len(positions), item, np.int32)

    def entries(self, wanted: Container[str]) -> dict[str, ListEntries]:
        """The entries of some lists: words of the corpus, the commonest first; other words of
        the pack; and endings. With any list come the two that say which words are known."""
        if not any(learned.name in wanted for learned in self.lists):
            return {}
        forms, _, _, is_private = self._tokens
        chosen = [
            number
            for number, learned in enumerate(self.lists)
            if learned.name in wanted or learned.knows_words
        ]
        in_corpus, by_guess, by_ending = (
            self._members(shares)[:, chosen] for shares in self._shares[1:4]
        )
        is_written = (
            self._is_counted & (self._counts > 0) & np.array(list(map(_fits_a_line, forms)))
        )
        # In the order of the text, the words of one count would spell its passages and names.
        ranked = sorted(zip((-self._counts).tolist(), forms, range(len(forms)), strict=True))
        order = [number for *_, number in ranked if is_written[number]]
        words, in_pack = self._guessed_members(chosen)
        rows = self._row[self._in_pack]
        is_hidden = (is_private | (self._counts == 0))[self._in_pack, None]
        # A private word stays among the pack's words just where it would be had it never
        # occurred, since a gap there would give it away too. Private lines make up the difference.
        in_pack[rows] = by_guess[self._in_pack] & is_hidden
        barred = np.zeros_like(in_corpus)
        barred[self._in_pack] = in_pack[rows] & ~in_corpus[self._in_pack]
        in_corpus[self._in_pack] &= ~in_pack[rows]
        spelled = np.array(list(map(escape_word, forms)), object)[order]
        in_corpus, barred, is_private = in_corpus[order], barred[order], is_private[order]
        endings = np.array(self._endings.keys, object)
        return {
            self.lists[number].name: ListEntries(
                [
                    *spelled[in_corpus[:, i] & ~is_private],
                    *words[in_pack[:, i]],
                    *endings[by_ending[:, i]],
                ],
                [*spelled[in_corpus[:, i] & is_private], *(NOT + spelled[barred[:, i]])],
            )
            for i, number in enumerate(chosen)
        }

    def _guessed_members(self, chosen: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """The pack's words, and whether each is in each of some lists."""
        if not self._features:
            return np.empty(0, object), np.empty((0, len(chosen)), np.bool_)
        guesses = (chunk @ self._shares.coefficients for chunk in self._features.of_all())
        is_member = np.vstack([self._members(guess.clip(0, 1))[:, chosen] for guess in guesses])
        return np.array(self._features.vectors.words, object), is_member

    def _estimates(self, spans: Spans, design: np.ndarray) -> list[Shares]:
        """The shares of all the roles, in order."""
        is_token = self._tokens.at > 0
        first = self._estimate(counts_inside(spans, is_token), INSIDE_A_SPAN, design)
        named = first.left_out[:, : self._types].sum(axis=1)[self._pair_at] * is_token
        beside = counts_beside(spans, is_token, named >= SOMETIMES_NAMED)
        return [first, *(self._estimate(counts, BESIDE_A_SPAN, design) for counts in beside)]

    def _members(self, shares: np.ndarray) -> np.ndarray:
        return members(shares.reshape(len(shares), len(ROLES), self._types))

    def _estimate(self, counts: Counts, blend: Blend, design: np.ndarray) -> Shares:
        """A word starts from its guess, blended with the counts of its usual spelling if that is
        another word, and then with its counts."""
        by_pair, (word, part) = self._tally(counts), np.divmod(self._pairs, self._parts)
        by_word = np.zeros((len(self._row), by_pair.shape[1]), np.float32)
        firsts = np.flatnonzero(np.diff(word, prepend=-1))
        by_word[word[firsts]] = np.add.reduceat(by_pair, firsts)
        sizes, shares = by_word[:, 0], by_word[:, 1:] / np.maximum(by_word[:, :1], 1)
        of_endings, guessed = self._endings.shares(shares, sizes > 0)
        coefficients, has_row = np.empty((0, shares.shape[1])), self._row >= 0
        if self._features:
            weights = (self._in_pack * sizes / (sizes + 0.5))[has_row]
            coefficients, guess = ridge(design, shares[has_row], weights, blend.penalty)
            guessed[has_row] = guess.clip(0, 1)
        has_relative = self._relative >= 0
        guessed[has_relative] = guessed[self._relative[has_relative]]
        by_word *= self._is_counted[:, None]
        by_pair *= self._is_counted[word, None]

        def blend_in(tally: np.ndarray, guess: np.ndarray) -> np.ndarray:
            return (tally[:, 1:] + blend.trust * guess) / (tally[:, :1] + blend.trust)

        of_relative = by_word[self._relative] * has_relative[:, None]
        wanted = self._relative[word] * self._parts + part
        same_part = np.minimum(self._pairs.searchsorted(wanted), len(word) - 1)
        there = by_pair[same_part] * (self._pairs[same_part] == wanted)[:, None]
        left_out = blend_in(
            by_word[word] - by_pair, blend_in(of_relative[word] - there, guessed[word])
        )
        of_forms = blend_in(by_word, blend_in(of_relative, guessed))
        return Shares(left_out, of_forms, guessed, of_endings, coefficients)

    def _tally(self, counts: Counts) -> np.ndarray:
        """For each form in each part: its places, and then its count for each role and type."""
        pair, width, size = self._pair_at[counts.places], self._types + 1, len(self._pairs)
        tables = (
            np.bincount(pair * width + states[counts.places], minlength=size * width)
            for states in counts.states
        )
        places = np.bincount(pair, minlength=size)[:, None]
        return np.hstack([places, *(t.reshape(-1, width)[:, 1:] for t in tables)], dtype=np.float32)


def _spellings(
    forms: Sequence[str], is_counted: np.ndarray, vectors: Vectors | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A word such as JAPAN or Paris-based starts from what is known of its usual spelling. For each
    form: whether the pack has it, that spelling's row there, and its number among the forms."""
    rows, numbers = vectors.rows if vectors else {}, {form: i for i, form in enumerate(forms)}
    known = rows.keys() | set(compress(forms, is_counted))
    in_pack = np.array([form in rows for form in forms])
    usual = [form if form in rows else other_spelling(known, form) for form in forms]
    relative = [
        numbers.get(u, -1) if u not in ("", f) else -1 for f, u in zip(forms, usual, strict=True)
    ]
    row = [rows.get(form, -1) for form in usual]
    return in_pack, np.array(row) if in_pack.any() else np.full(len(row), -1), np.array(relative)


def _fits_a_line(form: str) -> bool:
    return bool(form) and form.isprintable() and form == form.strip()
