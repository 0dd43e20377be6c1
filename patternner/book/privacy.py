"""Which words, items and rules would give the corpus away.

A word is *private* unless it is ordinary (see ordinary_words.py). An item is private unless the row
of its kind says that it quotes nothing, or it quotes a spelling that mostly ordinary words have.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import compress, pairwise, product

import numpy as np

from patternner.book.ordinary_words import CommonWords, ordinary_words, word_keys
from patternner.kernels.engine import fold
from patternner.rules.joint import arguments_of
from patternner.rules.layers import JOINT
from patternner.rules.rule import Pattern, Rule, items_in
from patternner.text.analysis import Analysis
from patternner.text.kinds import AFFIX, COLUMN, FRAME, SEGMENT, SPELLING, kind_named
from patternner.text.lexicon import affix
from patternner.text.vocabulary import Item, Vocabulary

WORDS_IN_A_CLASS = 10
"""A column's value that so many words have names a class of words, and quotes none."""
_SHORT = 2
"""So many letters do not spell a name."""


def quotations(steps: Iterable[Pattern]) -> Iterator[Item]:
    """The tests that may quote a corpus. The words of a joint feature are given as `lower`."""
    for item in items_in(steps):
        if item.kind == JOINT:
            yield from (Item("lower", word) for word in arguments_of(item.value, "word"))
        elif kind_named(item.kind).quotes:
            yield item


class Privacy:
    """Tells what is private in one corpus."""

    def __init__(self, analysis: Analysis, states: np.ndarray) -> None:
        """`states` has the type of the entity at each position, or 0."""
        self._analysis, self._words = analysis, analysis.words
        self._common = CommonWords(self._words.language, analysis.analyser.pack)
        self._keys = word_keys(analysis)
        in_any_case, as_spelled = ordinary_words(analysis, states, self._common)
        self.private_words: np.ndarray = ~as_spelled
        """For each distinct word of the analysis, whether it is private."""
        self.secrets = set(compress(self._keys, ~in_any_case))
        """In lower case, the words that are private however they are written."""
        self._ordinary = set(self._keys) - self.secrets
        self._private_forms = set(compress(self._words.forms, in_any_case & ~as_spelled))
        self._public: dict[tuple[str, int], set[str]] = {}
        self._quoted_in = cache(self._quoted)

    def is_secret(self, words: str) -> bool:
        """Whether a word, or one of several, is private. In lower case it stands for any case.
        One that the corpus lacks is private unless it is a common word and never a name."""
        if (key := fold(words)) in self.secrets or (key != words and words in self._private_forms):
            return True
        if key in self._ordinary:
            return False
        if len(parts := re.findall(r"\w+", words)) > 1:
            return any(map(self.is_secret, parts))
        return not self._common.is_plain(words)

    def is_private(self, item: Item) -> bool:
        kind, value = kind_named(item.kind), item.value
        if not kind.quotes:
            return False
        if isinstance(value, Item):  # the item of a related token
            return self.is_private(value)
        if kind.source == FRAME:  # the words of a trigger
            return self.is_secret(value)
        if kind.source not in (SPELLING, SEGMENT, AFFIX, COLUMN):
            return True
        group = kind.name, len(value) if kind.source == AFFIX else 0
        if group not in self._public:
            self._public[group] = self._public_values(*group)
        return value not in self._public[group]

    def is_telling(self, ending: str) -> bool:
        """Whether a word's ending is a name or a number. In Chinese, two characters may be one."""
        if self._words.segments and not ending.isascii():
            return (bool(ending[1:]) and self.is_secret(ending)) or ending.isnumeric()
        return self._spells_secret(ending) or (len(ending) > 1 and ending.istitle())

    def private_items(self, vocabulary: Vocabulary) -> np.ndarray:
        """For each item of the vocabulary, whether it is private."""
        return np.fromiter(map(self.is_private, vocabulary.items), np.bool_, len(vocabulary))

    def quotes(self, rule: Rule) -> bool:
        """Whether a rule has a private test, or spells a name with tests that are each harmless."""
        quoted = list(map(self._quoted_in, rule.steps))
        return None in quoted or any(
            not self._private_pairs.isdisjoint(product(first, second))
            for first, second in pairwise(quoted)
            if first and second
        )

    def _quoted(self, step: Pattern) -> list[str] | None:
        """In lower case, the values that a step quotes; None if one is private."""
        items = list(quotations([step]))
        return None if any(map(self.is_private, items)) else [fold(item.value) for item in items]

    def _public_values(self, kind: str, length: int) -> set[str]:
        """The values of a kind that mostly ordinary words have. `length` is that of an affix."""
        words, source = self._words, kind_named(kind).source
        if source == COLUMN:
            return self._public_cells(kind)
        if source == AFFIX:
            values = [form[affix(kind, length)] for form in words.forms]
        else:
            values = words.values(kind)
        public, private = Counter[str](), Counter[str]()
        counts = np.bincount(words.at, minlength=len(words)).tolist()
        for value, count, hidden in zip(values, counts, self.private_words.tolist(), strict=True):
            (private if hidden else public)[value] += count
        is_piece = source == AFFIX or (source == SPELLING and bool(words.segments))
        return {
            value
            for value, count in public.items()
            if (is_piece and len(value) <= _SHORT)
            or (count > private[value] and not self._spells_secret(value))
        }

    def _spells_secret(self, value: str) -> bool:
        """A common word's lemma or ending may be a whole name."""
        return len(value) > _SHORT and fold(value) in self.secrets

    def _public_cells(self, kind: str) -> set[str]:
        """A column may hold anything. A value is taken for a quotation if only a few private words
        have it, and for a record's id or author if it mostly fills sentences."""
        words, edges = self._words, self._analysis.batch.edges
        cells = words.values(kind)
        holders = Counter(value for value, _ in set(zip(cells, self._keys, strict=True)))
        public = {value for value, count in holders.items() if count >= WORDS_IN_A_CLASS}
        public.update(compress(cells, ~self.private_words))
        values, column = np.unique(np.array(cells, object), return_inverse=True)
        at = column[words.at]
        changes = np.cumsum(np.append(0, at[1:] != at[:-1]))
        fills = changes[edges[1:] - 1] == changes[edges[:-1] + 1]
        filled = np.bincount(at[edges[:-1] + 1][fills], (np.diff(edges) - 1)[fills], len(values))
        public.difference_update(values[2 * filled > np.bincount(at, minlength=len(values))])
        return {
            value
            for value in public
            if not any(map(self._spells_secret, (value, *re.findall(r"\w+", value))))
        }

    @cached_property
    def _private_pairs(self) -> set[tuple[str, str]]:
        """In lower case, the neighbours that stand together only as two private words: the
        characters of a Chinese name, or "Rose Hill" in a corpus that has roses and hills."""
        words, hidden = self._words, self.private_words
        codes = np.unique(words.at[:-1].astype(np.int64) * len(words) + words.at[1:])
        first, second = np.divmod(codes, len(words))
        spellings = list(zip(words.lower, words.lemmas, strict=True))

        def pairs(where: np.ndarray) -> Iterator[tuple[str, str]]:
            for left, right in zip(first[where].tolist(), second[where].tolist(), strict=True):
                yield from product(spellings[left], spellings[right])

        private = set(pairs(hidden[first] & hidden[second]))
        private.difference_update(pairs(~hidden[first] & ~hidden[second]))
        return private
