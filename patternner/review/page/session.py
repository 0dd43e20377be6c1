"""A review session, which is all that the page works on: a book, a corpus, and the verdicts that
can still be undone."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from threading import Lock

from patternner.book.contents import Book
from patternner.book.verdicts.common import NOTE
from patternner.book.verdicts.rules import Verdict
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.layers.findings import findings_of
from patternner.layers.summary import fingerprint
from patternner.render.markup import Palette
from patternner.review.concordances.search import Concordance
from patternner.review.page.catalogue import Catalogue
from patternner.review.page.scores import BackgroundScorer
from patternner.review.verdicts import Review
from patternner.rules.layers import DESCRIPTOR, ENTITIES, LAYER_NAMES
from patternner.rules.spell import rule_id, spell_rule, spell_weight


class ReviewSession:
    def __init__(self, review: Review, documents: Iterable[Document]) -> None:
        book = review.book.contents
        corpus = [document.renamed(book.settings.renames) for document in documents]
        if not any(document.entities or document.events for document in corpus):
            raise PatternnerError(
                "this corpus has no entities or events to judge rules by. Name annotated text; "
                "`patternner check` shows how a file is read."
            )
        self.review, self.name = review, Path(review.folder).resolve().name
        self.layers = _types_by_layer(book, corpus)
        self.types = list(dict.fromkeys(name for names in self.layers.values() for name in names))
        self.palette = Palette(self.types)
        self.mined_from_corpus = fingerprint(corpus) == book.summary.fingerprint
        self.catalogue, self.scorer = Catalogue(review), BackgroundScorer(review, corpus)
        self.concordance = Concordance(book, corpus)
        self._history: list[dict[str, Verdict | None]] = []
        self._writing = Lock()

    def decide(self, key: str, kind: str | None) -> None:
        """Give a verdict. With no `kind`, withdraw it but leave its note."""
        with self._writing:
            earlier = self.review.verdicts
            noted = key in earlier and earlier[key].note
            self.review.decide({key: (kind or (NOTE if noted else None), None)})
            self._remember(earlier, key)

    def set_note(self, key: str, note: str) -> None:
        with self._writing:
            earlier = self.review.verdicts
            kind = earlier[key].kind if key in earlier else NOTE
            self.review.decide({key: (kind if note or kind != NOTE else None, note)})
            self._remember(earlier, key)

    def add(
        self, text: str, weight: str, level: int, layer: str = "", instead_of: str = ""
    ) -> list[str]:
        """Add a rule, with `weight` if it has none. Returns its id, then that of the old one."""
        with self._writing:
            earlier, rule = self.review.verdicts, self.review.parse(text, level, layer)
            if weight and not weight.startswith(("+", "-", "−")):
                weight = f"+{weight}"
            line = f"{spell_rule(rule)} {spell_weight(rule) or weight}"
            if instead_of:
                self.review.edit(instead_of, line, section=rule.section)
            else:
                self.review.add(line, layer=rule.layer, level=level)
            keys = list(filter(None, (rule_id(rule), instead_of)))
            self._remember(earlier, *keys)
            return keys

    def undo(self) -> list[str]:
        """Take back the last change. Returns the ids of the rules that it was about."""
        with self._writing:
            if not self._history:
                raise PatternnerError("there is nothing to undo.")
            self.review.restore(self._history[-1])
            return list(self._history.pop())

    def _remember(self, verdicts: Mapping[str, Verdict], *keys: str) -> None:
        self._history.append({key: verdicts.get(key) for key in keys})


def _types_by_layer(book: Book, corpus: Iterable[Document]) -> dict[str, list[str]]:
    """The types of each layer that the book or the corpus has."""
    learned = {ENTITIES: book.summary.entities, **book.summary.layers}
    types = {layer: set(names) for layer, names in learned.items() if names}
    for document in corpus:
        for finding in findings_of(document):
            types.setdefault(finding.layer, set()).add(finding.type)
    return {name: sorted(types[name] - {"", DESCRIPTOR}) for name in LAYER_NAMES if name in types}
