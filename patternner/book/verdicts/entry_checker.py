"""Checks on an entry that a person gives to a word list: its spelling, and whether it can match."""

from collections.abc import Mapping
from functools import cached_property

from patternner.kernels.engine import (
    ENDING,
    LONGEST_ENDING,
    LONGEST_ENTRY,
    SHAPE,
    escape_word,
    short_shape,
)
from patternner.rules.grammar_warnings import tokens_apart
from patternner.settings import Settings
from patternner.text.analysis import Analyser
from patternner.text.casing import USUAL_SPELLING
from patternner.text.learned_lists import WORDS, is_learned, unit_of
from patternner.text.pack import Pack
from patternner.text.simplified import compared_form
from patternner.text.spelling import normal
from patternner.text.tokens import Tokeniser


class EntryChecker:
    """Spells and checks entries for the word lists of one book."""

    def __init__(
        self, lists: Mapping[str, str], language: str, pack: Pack, settings: Settings
    ) -> None:
        self._lists, self._language, self._pack, self._settings = lists, language, pack, settings

    def is_of_words(self, name: str) -> bool:
        """Whether a list holds single words or characters, rather than phrases."""
        return bool(unit_of(self._lists[name]))

    def spell(self, name: str, typed: str) -> str:
        """An entry as the list `name` must have it."""
        entry = normal(" ".join(typed.split()))
        if not self.is_of_words(name):
            return entry
        if not entry.startswith((SHAPE, "\\")):
            entry = escape_word(entry)
        return compared_form(entry, self._language)

    def fault(self, name: str, entry: str) -> str | None:
        """Why an entry could never match, if that is so."""
        if not self.is_of_words(name):
            return self._fault_of_phrase(name, entry)
        if entry.startswith(SHAPE):
            return _fault_of_ending(entry)
        return self._fault_of_word(name, entry)

    def _fault_of_phrase(self, name: str, entry: str) -> str | None:
        if entry.startswith("#"):
            return f"in @{name}, a line that starts with # is a comment, so {entry} cannot be."
        # The first test only saves making a tokeniser.
        if len(entry) >= LONGEST_ENTRY and len(self._tokeniser.words(entry)) >= LONGEST_ENTRY:
            return f"this entry has over {LONGEST_ENTRY} words. Give one at a time."
        return None

    def _fault_of_word(self, name: str, entry: str) -> str | None:
        unit, parts = unit_of(self._lists[name]), entry.split()
        if len(parts) == 1 and not (self._language == "zh" and unit == WORDS):
            parts = tokens_apart(entry.removeprefix("\\"), self._tokeniser)
        # A corpus may have come with tokens that plain text never has, and then a list has them.
        lists_of_words = filter(unit_of, self._lists.values())
        if len(parts) < 2 or any(f"\n{entry}\n" in text for text in lists_of_words):
            return None
        if " #" in entry:
            return f"the entry {entry} holds its comment. Give that a line of its own, above it."
        advice = f"Add {' and '.join(parts)} one by one"
        if phrases := self._likeliest_list_of_phrases(name):
            advice += f", or add the whole to a list of names, such as @{phrases}"
        return f"@{name} holds single {unit}, and {entry} is {len(parts)}. {advice}."

    def _likeliest_list_of_phrases(self, meant: str) -> str | None:
        """At best a learned one for the same type. A learned list's name ends in its type."""
        type_ = meant.rpartition("_")[2]
        return max(
            (name for name in self._lists if not self.is_of_words(name) and name != USUAL_SPELLING),
            key=lambda name: (is_learned(self._lists[name]), name.rpartition("_")[2] == type_),
            default=None,
        )

    @cached_property
    def _tokeniser(self) -> Tokeniser:
        return Analyser(self._language, self._pack, self._settings).splitter.tokeniser


def _fault_of_ending(entry: str) -> str | None:
    shape, has_ending, ending = entry.removeprefix(SHAPE).partition(ENDING)
    is_shape = shape and shape == short_shape(shape.replace("d", "0"))
    is_ending = ending.isalpha() and len(ending) <= LONGEST_ENDING
    if is_shape and (is_ending or not has_ending):
        return None
    return (
        f"no word is looked up under {entry}. Give a shape and up to {LONGEST_ENDING} letters, "
        f"as in {SHAPE}Xx{ENDING}son."
    )
