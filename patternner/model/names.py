"""Which items would give the corpus away.

A word is *private* if it belongs to a name, or if no dictionary has it. An item that quotes
spelling (a form, a lemma, an affix) is private unless some word that is not private has it.
"""

import re
from collections.abc import Container, Mapping

import numpy as np

from patternner.text.analysis import Analysis
from patternner.text.cells import is_column
from patternner.text.context import RELATIVES
from patternner.text.dictionary import dictionary
from patternner.text.spelling import fold
from patternner.text.tagger import TAGS
from patternner.text.vocabulary import Vocabulary

QUOTING_KINDS = ("form", "lower", "lemma", "prefix", "suffix", "word", "trigger")
# Word lists whose words are in entities without being anyone's name.
PUBLIC_LISTS = ("month", "weekday")
NAME_CAPITALS = 0.4
WORDS_IN_A_CLASS = 10
_GRAMMATICAL = [TAGS.index(tag) for tag in ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")]


class Privacy:
    def __init__(
        self,
        analysis: Analysis,
        states: np.ndarray,
        known: Container[str],
        public: Container[str],
    ) -> None:
        """`states` has the type of the entity at each position, or 0.
        `known` and `public` hold words in lower case."""
        words = analysis.words
        keys = words.segments.words if words.segments else words.lower
        numbers = {key: number for number, key in enumerate(keys)}
        key_of = np.array([numbers[key] for key in keys])

        def count(where: np.ndarray) -> np.ndarray:
            return np.bincount(key_of[words.at[where]], minlength=len(keys))[key_of]

        total = count(words.at > 0)
        capitalised = words.capitalised[words.at]
        as_name = (states > 0) & capitalised
        # Where names have capitals, a type that seldom has one holds common words: "last year".
        shares = np.bincount(states, capitalised) / np.maximum(np.bincount(states), 1)
        in_name = (states > 0) & (shares[states] >= NAME_CAPITALS * (shares.max() >= NAME_CAPITALS))
        grammatical = 2 * count(np.isin(analysis.tags, _GRAMMATICAL) & ~as_name) > total
        named = ((count(as_name) > 0) | (3 * count(in_name) >= total)) & ~grammatical
        look_up = dictionary(words.language)
        self.private_words = np.array(
            [
                any(map(str.isalnum, key))
                and key not in public
                and (name or not (key in known or look_up(key)))
                for key, name in zip(keys, named.tolist(), strict=True)
            ]
        )
        self.secrets = {keys[word] for word in np.flatnonzero(self.private_words)}
        if words.segments:  # a token that came with the input may be more than its first word
            self.private_words |= [len(a) > len(b) for a, b in zip(words.forms, keys, strict=True)]
        self._words, self._edges, self._key_of = words.at, analysis.batch.edges, key_of

    def is_secret(self, words: str) -> bool:
        """Whether some words in lower case, such as a trigger's, hold a private one."""
        return words in self.secrets or not self.secrets.isdisjoint(re.findall(r"\w+", words))

    def private_items(
        self, vocabulary: Vocabulary, by_word: Mapping[str, np.ndarray]
    ) -> np.ndarray:
        """For each item of the vocabulary."""
        private = np.zeros(len(vocabulary) + 1, np.bool_)
        quoting = [column for name, column in by_word.items() if name.split()[0] in QUOTING_KINDS]
        for column in quoting:
            private[column[self.private_words]] = True
        for column in quoting:
            private[column[~self.private_words]] = False
        for kind in QUOTING_KINDS:  # a common word's lemma or ending may spell a whole name
            for value, number in vocabulary.of_kind(kind).items():
                private[number] |= len(value) > 2 and value.lower() in self.secrets
        for kind in filter(is_column, by_word):
            private |= self._private_cells(by_word[kind], len(private))
            for value, number in vocabulary.of_kind(kind).items():
                private[number] |= len(value) > 2 and self.is_secret(fold(value))
        for relative in RELATIVES:
            links = vocabulary.links(relative)
            private[links[private[:-1]]] = True
        return private[:-1]

    def _private_cells(self, column: np.ndarray, size: int) -> np.ndarray:
        """For each item. A column may hold anything. A value is taken for a quotation if only a few
        private words have it, and for a record's id or author if it mostly fills sentences."""
        valued = column >= 0
        holders = np.unique(np.c_[column, self._key_of][valued], axis=0)[:, 0]
        private = np.bincount(holders, minlength=size) < WORDS_IN_A_CLASS
        private[column[~self.private_words]] = False
        at, edges = column[self._words], self._edges
        changes = np.cumsum(np.append(0, at[1:] != at[:-1]))
        fills = (changes[edges[1:] - 1] == changes[edges[:-1] + 1]) & (at[edges[:-1] + 1] >= 0)
        filled = np.bincount(at[edges[:-1] + 1][fills], (np.diff(edges) - 1)[fills], size)
        counts = np.bincount(at[at >= 0], minlength=size)
        return (private | (2 * filled > counts)) & (counts > 0)
