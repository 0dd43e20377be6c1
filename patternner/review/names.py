"""`NameReview`, which lists the names that a book finds in some texts, and takes verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from patternner.book.compiled.variant import Variant
from patternner.book.folder.loading import read_name_tables
from patternner.book.folder.manifest import NAME_IDS, NAME_VERDICTS, Manifest
from patternner.book.folder.transaction import locked, replace_files
from patternner.document import Document, Entity, overlap_test
from patternner.errors import PatternnerError
from patternner.files.atomic import target_of
from patternner.files.resources import BOOKS
from patternner.formats import read
from patternner.formats.anchors import context
from patternner.formats.register import Register, register_entries
from patternner.names.spelling import NameSearch, spell_name
from patternner.names.step import NameStep
from patternner.names.verdicts import (
    ACCEPT,
    REFUSE,
    RETYPE,
    NameVerdict,
    parse_verdicts,
    verdicts_text,
)
from patternner.review.name_list import FoundName, Mention, in_review_order, mentions_in
from patternner.rulebook import RuleBook, load, warn_of
from patternner.rules.scanner import did_you_mean

NameChanges: TypeAlias = dict[tuple[str, ...], NameVerdict | None]
"""Verdicts by their keys. None stands for no verdict."""


class NameReview:
    """A book, and the texts in which its names are reviewed.

    Each verdict is on disk when its method returns. The methods return what `restore` needs to
    take it back. The texts are annotated once, and again only by `reload`.
    """

    verdicts: dict[tuple[str, ...], NameVerdict]
    """Those that the book stores, by their keys."""
    _tables: Mapping[str, str]

    def __init__(
        self,
        folder: Path | str,
        texts: Iterable[str | Document] | Path | str = (),
        *,
        register: Register = (),
    ) -> None:
        """`texts` may be the path of a file or a folder."""
        self.folder = Path(folder)
        self._manifest = Manifest.read(self.folder)
        self.language = self._manifest.language
        if isinstance(texts, Path | str):
            types = frozenset(self._manifest.summary.entities)
            texts = read([texts], language=self.language, book_types=types)
        documents = (Document(text) if isinstance(text, str) else text for text in texts)
        self._given = [
            document if document.id else replace(document, id=str(number))
            for number, document in enumerate(documents, 1)
        ]
        self._register = register_entries(register, self.language)
        self.reload()

    def reload(self, book: RuleBook | None = None) -> None:
        """Annotate again, since the book's rules or lists have changed. A `book` that is open
        already, or has a grammar in front, takes the place of the folder's."""
        self.book = (book or load(self.folder)).without_names()
        """Its rules alone, with no verdict on a name."""
        self._forget("_found")
        self._revised: dict[int, Document] = {}
        self._listed: dict[int, list[Mention]] = {}
        """By the number of a text: it with its entities, and its mentions."""
        self.refresh()

    def refresh(self) -> None:
        """Read the verdicts again, which another program may have changed."""
        tables = read_name_tables(self.folder, self.language)
        verdicts = self._parse(tables.get(NAME_VERDICTS, ""))
        if self._revised and tables == self._tables:
            return
        for number in self._texts_changed_by(tables, verdicts) if self._revised else ():
            del self._revised[number]
            self._listed.pop(number, None)
        self._tables = tables
        self.verdicts = verdicts
        self._forget("_step", "_names")

    @property
    def documents(self) -> list[Document]:
        """The texts as `annotate` now gives their entities."""
        for number, (given, found) in enumerate(zip(self._given, self._found, strict=True)):
            if number not in self._revised:
                self._revised[number] = self._step.extend(given, found)
        return [self._revised[number] for number in range(len(self._given))]

    def names(self) -> list[FoundName]:
        """Each name that was found, or is here and has a verdict. Those most in need of a verdict
        come first."""
        return in_review_order(self._names.values())

    def name(self, words: str) -> FoundName:
        """One name with its mentions. The book need not have found it."""
        name = self._spell(words)
        if found := self._names.get(name) or self._gather({name}, {}).get(name):
            return found
        hint = did_you_mean(name, self._names)
        raise PatternnerError(f"these texts do not have {name!r} outside a longer name.{hint}")

    def accept(
        self,
        name: str,
        type: str | None = None,
        *,
        mentions: Sequence[str] = (),
        note: str | None = None,
    ) -> NameChanges:
        """Tag a name wherever it stands, also where the book misses it; or else only some
        `mentions`, by their ids. The type may be left out if the book gives it just one."""
        return self._decide(name, ACCEPT, type, mentions, note)

    def retype(
        self, name: str, type: str, *, mentions: Sequence[str] = (), note: str | None = None
    ) -> NameChanges:
        """Give a name another type wherever the book finds it, or at some `mentions`."""
        return self._decide(name, RETYPE, type, mentions, note)

    def refuse(
        self, name: str, *, mentions: Sequence[str] = (), note: str | None = None
    ) -> NameChanges:
        """Never tag a name again, or some `mentions` of it."""
        return self._decide(name, REFUSE, "", mentions, note)

    def refuse_deleted(self, note: str | None = None) -> NameChanges:
        """Refuse each mention whose added tag was deleted from its XML file. The book then keeps
        it out of any copy of that file too."""
        changes = NameChanges()
        for document in self._given:
            decided = self._step.reviser.verdicts_in(document, document.refused)
            is_tagged = overlap_test(document.entities)
            for span in sorted(document.refused):
                if not (is_tagged(*span) or (span in decided and decided[span].mention)):
                    name = self._spell(document.text[span.start : span.end])
                    mention = Mention(name, document, *span)
                    verdict = self._on_mention(NameVerdict(name, REFUSE), mention, note)
                    changes[verdict.key] = verdict
        return self.restore(changes)

    def withdraw(self, name: str, *, mentions: Sequence[str] = ()) -> NameChanges:
        """Take back all the verdicts on a name, or those on some `mentions`."""
        name = self._spell(name)
        ours = [verdict for verdict in self.verdicts.values() if verdict.name == name]
        if mentions:
            by_id = {verdict.mention: verdict for verdict in ours}
            if self._given and ours:  # a mention may have moved since
                moved = self.name(name).mentions
                by_id |= {m.id: m.verdict for m in moved if m.verdict and m.verdict.mention}
            ours = [by_id[mention] for mention in mentions if mention in by_id]
        if len(ours) < max(len(mentions), 1):
            subject = f"that mention of {name!r}" if mentions else repr(name)
            raise PatternnerError(
                f"there is no verdict on {subject}. `patternner names verdicts` lists them all."
            )
        return self.restore({verdict.key: None for verdict in ours})

    def restore(self, changes: Mapping[tuple[str, ...], NameVerdict | None]) -> NameChanges:
        """Store verdicts, or remove them, all or none. Returns the changes that undo this."""
        if self._manifest.shipped and self.folder.resolve().parent == BOOKS.resolve():
            raise PatternnerError(
                f"this book ships with patternner. Copy {self.folder}, and review the copy."
            )
        if not self.book.settings.names and any(changes.values()):
            raise PatternnerError(
                "this book was mined with --no-names, and a verdict would put a name into it. "
                "Mine with names, into another folder."
            )
        with locked(self.folder):
            self.refresh()  # others may have added some
            undo = {key: self.verdicts.get(key) for key in changes}
            kept = list(filter(None, {**self.verdicts, **changes}.values()))
            target_of(self.folder / NAME_VERDICTS)  # refuses a file that was made read-only
            files = {NAME_VERDICTS: verdicts_text(kept).encode(errors="replace")} if kept else {}
            replace_files(self.folder, files, [] if kept else [NAME_VERDICTS])
        self.refresh()
        return undo

    def _decide(
        self, words: str, kind: str, type: str | None, ids: Sequence[str], note: str | None
    ) -> NameChanges:
        name, type = self._spell(words), type and type.strip()
        if kind != REFUSE and type == "":
            raise PatternnerError("a type cannot be empty. To have no tag, refuse the name.")
        if not ids:
            verdict = NameVerdict(name, kind, self._type(name, None) if type is None else type)
            earlier = self.verdicts.get(verdict.key, verdict)
            changes: NameChanges = {verdict.key: verdict._replace(note=_note(note, earlier))}
        else:
            changes = {}
            for mention in self._mentions(name, ids):
                verdict = NameVerdict(
                    name, kind, self._type(name, mention) if type is None else type
                )
                if mention.verdict and mention.verdict.mention:  # it may have moved since
                    changes[mention.verdict.key] = None
                verdict = self._on_mention(verdict, mention, note)
                changes[verdict.key] = verdict
        undo = self.restore(changes)
        if type and type not in (types := self.book.entity_types):
            hint = did_you_mean(type, types)
            warn_of([f"the book has no type {type}, so this makes a new one.{hint}"])
        return undo

    def _on_mention(self, verdict: NameVerdict, mention: Mention, note: str | None) -> NameVerdict:
        earlier = mention.verdict if mention.verdict and mention.verdict.mention else verdict
        before, after = context(mention.document.text, mention.start, mention.end)
        return verdict._replace(
            note=_note(note, earlier), mention=mention.id, before=before, after=after
        )

    def _mentions(self, name: str, ids: Sequence[str]) -> Iterator[Mention]:
        if not self._given:
            raise PatternnerError("a mention is known by its text. Name the files that it is in.")
        mentions = {mention.id: mention for mention in self.name(name).mentions}
        for key in [ids] if isinstance(ids, str) else ids:
            if key not in mentions:
                raise PatternnerError(
                    f"{key!r} is no mention of {name!r} in these texts. "
                    "`patternner names show` gives each with its id."
                )
            if mentions[key].is_given:
                raise PatternnerError(f"{key} is tagged in the input itself. Change it there.")
            yield mentions[key]

    def _type(self, name: str, mention: Mention | None) -> str:
        """The type that an acceptance means, where none is named."""
        if mention and (entity := mention.entity or mention.proposal):
            return entity.type
        mentions = self.name(name).mentions if self._given else ()
        entities = (mention.entity or mention.proposal for mention in mentions)
        types = sorted({entity.type for entity in entities if entity})
        if len(types) != 1:
            found = f"is tagged as {' and as '.join(types)}" if types else "has no type here"
            raise PatternnerError(f"{name!r} {found}. Say which it is, with --type.")
        return types[0]

    def _spell(self, words: str) -> str:
        if not (name := spell_name(words, self.language)):
            raise PatternnerError("a name cannot be empty.")
        return name

    def _parse(self, text: str) -> dict[tuple[str, ...], NameVerdict]:
        verdicts = parse_verdicts(text, self.folder / NAME_VERDICTS, self.language)
        return {verdict.key: verdict for verdict in verdicts}

    def _forget(self, *properties: str) -> None:
        for name in properties:
            vars(self).pop(name, None)

    @cached_property
    def _step(self) -> NameStep:
        variant = Variant(renames=self.book.renames, register=self._register)
        return NameStep(self._tables, variant, self.book.annotator.analyser.splitter)

    @cached_property
    def _found(self) -> list[list[Entity]]:
        """What the book's rules find in each text, as if no run had tagged it before."""
        bare = [
            replace(text.without_automatic(), automatic=frozenset(), refused=frozenset())
            for text in self._given
        ]
        annotated = self.book.pipe(bare)
        return [
            sorted(set(after.entities).difference(before.entities), key=lambda e: (e.start, -e.end))
            for before, after in zip(bare, annotated, strict=True)
        ]

    @cached_property
    def _names(self) -> dict[str, FoundName]:
        names = {verdict.name for verdict in self.verdicts.values()}
        for document, found in zip(self.documents, self._found, strict=True):
            tagged = [entity for entity in document.entities if entity[:2] in document.automatic]
            words = (document.text[entity.start : entity.end] for entity in (*found, *tagged))
            names.update(spell_name(spelling, self.language) for spelling in set(words))
        return self._gather(names, self._listed)

    def _texts_changed_by(
        self, tables: Mapping[str, str], verdicts: Mapping[tuple[str, ...], NameVerdict]
    ) -> list[int]:
        """Only the texts that have a name need to be revised for a verdict on it."""
        if tables.get(NAME_IDS) != self._tables.get(NAME_IDS):
            return list(self._revised)
        names = {verdict.name for verdict in {*verdicts.values()} ^ {*self.verdicts.values()}}
        search = NameSearch(names)
        return [
            number
            for number, document in self._revised.items()
            if number not in self._listed
            or any(mention.name in names for mention in self._listed[number])
            or any(search.find(document.text))
        ]

    def _gather(self, names: set[str], listed: dict[int, list[Mention]]) -> dict[str, FoundName]:
        """`listed` has the mentions of the texts that were searched before, and gets the rest."""
        search, by_name = NameSearch(names), defaultdict[str, list[Mention]](list)
        for number, text in enumerate(zip(self._given, self.documents, self._found, strict=True)):
            if number not in listed:
                listed[number] = list(mentions_in(*text, search, self._step.reviser))
            for mention in listed[number]:
                if mention.name in names:
                    by_name[mention.name].append(mention)
        return {
            name: FoundName(name, mentions, self.verdicts.get(NameVerdict(name, "").key))
            for name, mentions in by_name.items()
        }


def _note(note: str | None, earlier: NameVerdict) -> str:
    return earlier.note if note is None else note.replace("\r", "").strip()
