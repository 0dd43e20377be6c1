"""Add relations and events to documents whose entities have been found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from patternner.document import Document, Relation
from patternner.model.book import RULE_FILES, Book
from patternner.model.verdicts import ACCEPT, PIN
from patternner.rules.grammar import Grammar
from patternner.rules.rule import DESCRIPTORS, ENTITIES, RELATIONS, TRIGGERS, Rule
from patternner.tasks.fact_graph import FactGraph
from patternner.tasks.find_descriptors import Scope, described, find_descriptors
from patternner.tasks.find_events import find_events
from patternner.tasks.find_relations import Constraints, Signature, find_relations, signature
from patternner.tasks.paths import Paths, has_paths
from patternner.tasks.scene import LaterRules, Scene
from patternner.text.analysis import Analyser, Analysis
from patternner.text.pack import read_conventions


class LayerFinder:
    def __init__(
        self, book: Book, unweighed: Grammar | None, renames: Mapping[str, str], analyser: Analyser
    ) -> None:
        grammars = [grammar for grammar in (unweighed, book.grammar) if grammar]
        written = [rule for own in grammars for rule in own.weighted if rule.layer != ENTITIES]
        weighted = [*(rule for rule in book.rules if rule.layer != ENTITIES), *written]
        plain = [rule for grammar in grammars for rule in grammar.later]
        self.layers = {rule.layer for rule in (*weighted, *plain)}
        lists = {name: text for own in reversed(grammars) for name, text in own.lists.items()}
        both = lists | dict(book.lists), lists
        self.rules = LaterRules(weighted, plain, both, book.classes, analyser.splitter.tokeniser)
        written += _by_verdict(book, weighted)
        self.constraints = Constraints(
            _signatures(book, weighted, written),
            {signature(rule) for rule in plain if rule.layer == RELATIONS},
            book.summary.mutual,
            book.summary.subjects,
        )
        self.has_paths, self._book = has_paths([*weighted, *plain]), book
        self._scope = _scope(book, weighted, written, plain)
        self._conventions = read_conventions(analyser.pack)
        # The rules know the entities by the names that they had before `renames`.
        self.as_mined = {
            new: old for old, new in renames.items() if new not in book.summary.entities
        }

    def annotate(
        self, documents: Sequence[Document], analysis: Analysis, min_score: float = 0.0
    ) -> list[Document]:
        return self.annotate_scene(documents, Scene(self.rules, analysis), min_score)

    def annotate_scene(
        self, documents: Sequence[Document], scene: Scene, min_score: float
    ) -> list[Document]:
        """Relations and events that the documents already have stay."""
        seen = [own.renamed(self.as_mined) for own in documents] if self.as_mined else documents
        annotated = list(documents)
        if RELATIONS in self.layers:
            for i, relations in enumerate(self._relations(seen, scene)):
                if new := [own for own in relations if own.score is None or own.score >= min_score]:
                    annotated[i] = replace(annotated[i], relations=(*annotated[i].relations, *new))
        if DESCRIPTORS in self.layers:
            related = [
                replace(own, relations=done.relations) if done.relations else own
                for own, done in zip(seen, annotated, strict=True)
            ]
            for i, found in enumerate(find_descriptors(related, scene, self._scope)):
                if new := [own for own in found if own.score is None or own.score >= min_score]:
                    annotated[i] = described(annotated[i], new, self._conventions)
        if TRIGGERS in self.layers:
            for i, events in enumerate(find_events(seen, scene)):
                if events:
                    sure = Document("", events=tuple(events)).above(min_score).events
                    annotated[i] = replace(annotated[i], events=(*annotated[i].events, *sure))
        return annotated

    def _relations(self, documents: Sequence[Document], scene: Scene) -> list[list[Relation]]:
        """With paths there are two passes: what the first is sure of is a fact for the second."""
        if self.has_paths:
            scene.paths, steps = Paths(self._facts, documents), scene.steps
            scene.steps = None  # only the second pass decides, so only it is explained
            first = find_relations(documents, scene, self.constraints)
            related = [
                replace(document, relations=(*document.relations, *found))
                for document, found in zip(documents, first, strict=True)
            ]
            scene.paths = Paths(self._facts, related, self._book.settings.fact_score)
            scene.steps = steps
        return find_relations(documents, scene, self.constraints)

    @cached_property
    def _facts(self) -> FactGraph:
        return FactGraph(self._book.facts)


def _scope(
    book: Book, weighted: Sequence[Rule], written: Sequence[Rule], plain: Sequence[Rule]
) -> Scope:
    """As `_signatures`, for descriptors."""
    known = {(head, tail) for head, tail in book.summary.described}
    named = {signature(rule) for rule in written if rule.layer == DESCRIPTORS}
    known |= {own for own in named if all(own) or not known}
    return Scope(
        known if any(rule.layer == DESCRIPTORS for rule in weighted) else (),
        book.summary.head_first and not named,
        {signature(rule) for rule in plain if rule.layer == DESCRIPTORS},
    )


def _by_verdict(book: Book, weighted: Sequence[Rule]) -> list[Rule]:
    """The later rules that a reviewer wrote or weighed. Accepting a mined one changes nothing."""
    own = [verdict for verdict in book.verdicts.values() if verdict.rule.layer != ENTITIES]
    lines = (rule for rule in weighted if rule.support != 0 and rule.file.endswith(RULE_FILES))
    mined = {rule[:2] for rule in lines} if own else set()
    return [r for kind, r, *_ in own if kind == PIN or (kind == ACCEPT and r[:2] not in mined)]


def _signatures(
    book: Book, weighted: Sequence[Rule], written: Sequence[Rule]
) -> dict[str, set[Signature]]:
    """Those of the corpus, and those that a person's own rules name. A relation that has neither
    is tried on every pair."""
    known = {name: set(map(tuple, own)) for name, own in book.summary.signatures.items()}
    for rule in written:
        name, named = rule.marks[0].marker.type, signature(rule)
        speaks_for = rule.layer == RELATIONS and (rule.own_weight or 0) > 0
        if speaks_for and (all(named) or name not in book.summary.signatures):
            known.setdefault(name, set()).add(named)
    names = {rule.marks[0].marker.type for rule in weighted if rule.layer == RELATIONS}
    return {name: known.get(name) or {("", "")} for name in names}  # type: ignore[misc]
