"""The step between finding a document's entities and adding them to it: revise, then link."""

from collections.abc import Iterable, Mapping

from patternner.book.compiled.variant import Variant
from patternner.book.folder.manifest import NAME_IDS, NAME_VERDICTS
from patternner.document import Document, Entity
from patternner.names.ids import parse_ids
from patternner.names.linking import Linker
from patternner.names.revision import Reviser
from patternner.names.verdicts import parse_verdicts
from patternner.text.batch import Splitter


class NameStep:
    """Takes the place of `Document.extended` for a book with verdicts on names, or with ids."""

    def __init__(self, tables: Mapping[str, str], variant: Variant, splitter: Splitter) -> None:
        """`tables` are the texts of the book's files."""
        language, renames = splitter.tokeniser.language, variant.renames
        stored = parse_verdicts(tables.get(NAME_VERDICTS, ""), NAME_VERDICTS, language)
        verdicts = [old._replace(type=renames.get(old.type, old.type)) for old in stored]
        register, learned = (
            [entry._replace(type=renames.get(entry.type) or entry.type) for entry in entries]
            for entries in (variant.register, parse_ids(tables.get(NAME_IDS, ""), NAME_IDS))
        )
        self.reviser = Reviser(() if variant.given_entities else verdicts, splitter, language)
        self._linker = Linker(register, learned, language) if register or learned else None
        self._links_given = bool(register)

    def extend(self, document: Document, found: Iterable[Entity]) -> Document:
        """The entities that a document already has get ids only where a register was given, so
        that otherwise a file changes in nothing but its new tags."""
        extended = self.reviser.extend(document, found)
        if not (self._linker and extended.entities):
            return extended
        return self._linker.link(extended, () if self._links_given else set(document.entities))
