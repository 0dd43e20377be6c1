"""Giving entities their ids: those that their document, a register or the corpus has for a name.

A name that fits several ids gets none, unless its document tells which is meant.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from patternner.document import Document, Entity, Span
from patternner.formats.register.entry import RegisterEntry
from patternner.names.index import Name, NameIndex
from patternner.names.matching import PERSON, PersonalName, kind_of
from patternner.names.spelling import spell_name

UNLINKED = "a namesake with no id"
_MATCHES = NameIndex.exactly, NameIndex.loosely, NameIndex.by_surname, NameIndex.by_abbreviation
_GENITIVE_IN_S = ("de", "nl", "da", "sv", "no")


class Linker:
    """Links the entities of one document after another."""

    def __init__(
        self, register: Sequence[RegisterEntry], learned: Sequence[RegisterEntry], language: str
    ) -> None:
        self._language = language
        self._pointers = {entry.id for entry in register if entry.id.startswith("#")}
        self._prefixes = self._prefixes_of((entry.type, entry.id) for entry in learned)
        learned = [entry._replace(id=self._as_registered(entry.id)) for entry in learned]
        self._indexes = NameIndex(register, language), NameIndex(learned, language)
        self._look_up = lru_cache(maxsize=100_000)(self._ids_of)

    def link(self, document: Document, settled: Collection[Entity] = ()) -> Document:
        """Give an id to each entity that has none and is not `settled`."""
        entities, text = document.entities, document.text
        names = [
            Name(spell_name(text[start:end], self._language), kind_of(type))
            for start, end, type, *_ in entities
        ]
        stated = defaultdict[Name, set[str]](set)
        for name, entity in zip(names, entities, strict=True):
            if entity.ref:
                stated[name].add(self._as_registered(entity.ref))
        ids = self._resolve(set(names), stated)
        prefixes = self._prefixes | self._prefixes_of((e.type, e.ref) for e in entities if e.ref)
        linked, ambiguous = list(entities), []
        for number, (name, entity) in enumerate(zip(names, entities, strict=True)):
            if entity.ref or not ids[name] or entity in settled:
                continue
            prefix = prefixes.get(name.kind, "#")
            refs = [prefix + ref[1:] if ref in self._pointers else ref for ref in sorted(ids[name])]
            if len(refs) == 1:
                linked[number] = entity._replace(ref=refs[0])
            else:
                ambiguous.append((Span(entity.start, entity.end), tuple(refs)))
        return replace(document, entities=tuple(linked), ambiguous=tuple(ambiguous))

    def _resolve(self, names: set[Name], stated: Mapping[Name, set[str]]) -> dict[Name, set[str]]:
        """The ids that each name of one document may have there."""
        ids = {name: stated.get(name) or self._look_up(name) for name in names}
        by_surname = defaultdict[tuple[str, ...], dict[Name, PersonalName]](dict)
        for name in names:
            if name.kind == PERSON:
                person = PersonalName.of(name.spelling, self._language)
                by_surname[person.words[-1:]][name] = person
        for people in by_surname.values():
            if len(people) > 1:
                self._resolve_short_forms(people, ids, stated)
        named = {ref for refs in ids.values() if len(refs) == 1 for ref in refs}
        for name, refs in ids.items():
            if len(refs) > 1 and UNLINKED not in refs and len(refs & named) == 1:
                ids[name] = refs & named
        return ids

    def _resolve_short_forms(
        self, people: dict[Name, PersonalName], ids: dict[Name, set[str]], stated: Collection[Name]
    ) -> None:
        """Let a surname, with or without initials, follow the full names that end in it."""
        for name, person in people.items():
            women = (
                ref for i in self._indexes for other, ref in i.namesakes(person) if other.sex == "f"
            )
            if not person.sex and ids[name] and ids[name] <= set(women):
                people[name] = person._replace(sex="f")
        for name, person in sorted(people.items(), key=lambda item: -len("".join(item[1].words))):
            fuller = [
                other
                for other, full in people.items()
                if full.words != person.words and person.could_be(full)
            ]
            if name in stated or not fuller:
                continue
            refs = set[str]().union(*(ids[other] for other in fuller)) or ids[name]
            unlinked = (people[other] for other in fuller if not ids[other])
            if any(self._is_another(full, refs, people, ids) for full in unlinked):
                refs = {*refs, UNLINKED}
            ids[name] = refs

    def _is_another(
        self,
        person: PersonalName,
        refs: set[str],
        people: Mapping[Name, PersonalName],
        ids: Mapping[Name, set[str]],
    ) -> bool:
        """Whether a full name differs from all those that are known for some ids."""
        known = [full for i in self._indexes for full, ref in i.namesakes(person) if ref in refs]
        known += [full for name, full in people.items() if ids[name] & refs]
        known = [full for full in known if full.words[1:]]
        return bool(known) and not any(full.could_be(person) for full in known)

    def _ids_of(self, name: Name) -> set[str]:
        """The ids of a name in any document. The closest kind of match that it has decides, and
        for each kind the register comes before the corpus."""
        register = self._indexes[0]
        for match in _MATCHES:
            for index in self._indexes:
                if refs := match(index, name):
                    # An entry that is only a surname is one more person of that name.
                    is_bare = index is register and not refs & register.in_full
                    return refs | register.by_surname(name) if is_bare else refs
        is_genitive = self._language in _GENITIVE_IN_S and name.spelling.endswith("s")
        return self._ids_of(name._replace(spelling=name.spelling[:-1])) if is_genitive else set()

    def _as_registered(self, ref: str) -> str:
        """`persons.xml#p1`, `psn:p1` and `p1` all mean the register's `#p1`."""
        pointer = "#" + re.split("[#:/]", ref)[-1]
        return pointer if pointer in self._pointers and " " not in ref else ref

    def _prefixes_of(self, refs: Iterable[tuple[str, str]]) -> dict[str, str]:
        """What some ids, each with its type, mostly have in place of the register's `#`."""
        uses = Counter(
            (kind_of(type), ref.removesuffix(pointer[1:]))
            for type, ref in (refs if self._pointers else ())
            if (pointer := self._as_registered(ref)) in self._pointers
        )
        return dict(use for use, _ in reversed(uses.most_common()))
