"""An index of the names of a register or a corpus, with four ways to look a name up."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from patternner.formats.register.entry import RegisterEntry
from patternner.names.matching import PERSON, PersonalName, kind_of, loose_form
from patternner.names.spelling import spell_name

_AS_IN_A_CATALOGUE = re.compile(r"[,(\[]")
_SHORTEST_ABBREVIATION = 4


class Name(NamedTuple):
    """A spelling, and the kind of thing that it names."""

    spelling: str
    kind: str


class NameIndex:
    """Gives the ids that some entries have for a name."""

    def __init__(self, entries: Iterable[RegisterEntry], language: str) -> None:
        self._language = language
        self._exact = defaultdict[str, list[tuple[str, str]]](list)
        self._loose = defaultdict[str, list[tuple[str, str]]](list)
        """For each spelling, the kinds and ids that have it."""
        self._people = defaultdict[str, list[tuple[PersonalName, str]]](list)
        """For each last word, the personal names that end in it, and their ids."""
        self.in_full: set[str] = set()
        """The ids of the people who are known by more than one word."""
        for entry in entries:
            self._add(entry, kind_of(entry.type))
        self._loose.pop("", None)

    def _add(self, entry: RegisterEntry, kind: str) -> None:
        names = [spell_name(name, self._language) for name in entry.names]
        for name in names:
            self._exact[name].append((kind, entry.id))
            self._loose[loose_form(name)].append((kind, entry.id))
        if kind == PERSON or (not kind and entry.surnames):
            for name in (*names, *entry.surnames):
                words, sex = PersonalName.of(name, self._language)
                if words and not _AS_IN_A_CATALOGUE.search(name):
                    self._people[words[-1]].append(
                        (PersonalName(words, entry.sex or sex), entry.id)
                    )
                    self.in_full.update([entry.id] if words[1:] else ())

    def exactly(self, name: Name) -> set[str]:
        return _of_kind(self._exact.get(name.spelling, ()), name.kind)

    def loosely(self, name: Name) -> set[str]:
        return _of_kind(self._loose.get(loose_form(name.spelling), ()), name.kind)

    def by_surname(self, name: Name) -> set[str]:
        """The people for whose name it is short."""
        person = PersonalName.of(name.spelling, self._language)
        namesakes = self.namesakes(person) if name.kind == PERSON else ()
        return {ref for full, ref in namesakes if person.could_be(full)}

    def by_abbreviation(self, name: Name) -> set[str]:
        """For a word with a full stop, such as `Soph.`, the names and surnames that start so."""
        start, words = loose_form(name.spelling), self._single_words
        if not (name.spelling.endswith(".") and len(start) >= _SHORTEST_ABBREVIATION):
            return set()
        longer = words[bisect_left(words, start) : bisect_left(words, start + "\U0010ffff")]
        names = (Name(word, name.kind) for word in longer)
        return {ref for whole in names for ref in self.loosely(whole) | self.by_surname(whole)}

    def namesakes(self, person: PersonalName) -> Sequence[tuple[PersonalName, str]]:
        return self._people.get(person.words[-1], ()) if person.words else ()

    @cached_property
    def _single_words(self) -> list[str]:
        return sorted(word for word in {*self._loose, *self._people} if " " not in word)


def _of_kind(ids: Iterable[tuple[str, str]], wanted: str) -> set[str]:
    return {ref for kind, ref in ids if kind in ("", wanted)}
