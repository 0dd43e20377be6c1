"""Add relations and events to documents whose entities have been found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from patternner.document import Document, Relation
from patternner.model.book import RULE_FILES, Book
from patternner.model.verdicts import ACCEPT, PIN
from patternner.rules.grammar import Grammar
from patternner.rules.rule import DESCRIPTORS, ENTITIES, JOINT, RELATIONS, TRIGGERS, Rule
from patternner.tasks.entities.find_entities import EntityFinder, Trace
from patternner.tasks.frames.fact_graph import FactGraph
from patternner.tasks.frames.paths import Paths, has_paths
from patternner.tasks.joint.find_jointly import JointRules, JointSearch
from patternner.tasks.layers.find_descriptors import Scope, described, find_descriptors
from patternner.tasks.layers.find_events import find_events
from patternner.tasks.layers.find_relations import (
    Constraints,
    Settled,
    Signature,
    find_relations,
    signature,
)
from patternner.tasks.layers.scene import LaterRules, Scene
from patternner.text.analysis import Analyser
from patternner.text.pack import read_conventions


class LayerFinder:
    def __init__(
        self, book: Book, unweighed: Grammar | None, renames: Mapping[str, str], analyser: Analyser
    ) -> None:
        grammars = [grammar for grammar in (unweighed, book.grammar) if grammar]
        written = [rule for own in grammars for rule in own.weighted if rule.layer != ENTITIES]
        weighted = [*(rule for rule in book.rules if rule.layer != ENTITIES), *written]
        joint = [rule for rule in weighted if rule.layer == JOINT]
        weighted = [rule for rule in weighted if rule.layer != JOINT]
        plain = [rule for grammar in grammars for rule in grammar.later]
        self.layers = {rule.layer for rule in (*weighted, *plain)}
        lists = {name: text for own in reversed(grammars) for name, text in own.lists.items()}
        both = lists | dict(book.lists), lists
        self.rules = LaterRules(weighted, plain, both, book.classes, analyser)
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
        self.joint = JointRules(joint, self.rules, self.constraints, self.as_mined)

    def annotate(
        self,
        finder: EntityFinder,
        documents: Sequence[Document],
        min_score: float = 0.0,
        trace: Trace | None = None,
    ) -> tuple[list[Document], Scene, JointSearch | None]:
        """Find the entities, and all that follows. With a `trace`, every step is kept."""
        traced, trace, search = trace is not None, trace or Trace(), None
        # A path is looked up by its entities' names, so they must be found first.
        if self.joint.lines and RELATIONS in self.layers and not self.has_paths:
            search = JointSearch(self.joint, documents, finder.lists, traced=traced)
            trace.choose = search.choose
        documents = finder.annotate(documents, min_score, trace)
        assert trace.analysis
        shared = search.scene if search and not traced else None
        scene = shared or Scene(self.rules, trace.analysis, traced=traced)
        settled = search.settled() if search else None
        return self._later(documents, scene, min_score, settled), scene, search

    def _later(
        self, documents: Sequence[Document], scene: Scene, min_score: float, settled: Settled | None
    ) -> list[Document]:
        """Relations and events that the documents already have stay."""
        seen = [own.renamed(self.as_mined) for own in documents] if self.as_mined else documents
        annotated = list(documents)
        if RELATIONS in self.layers:
            for i, relations in enumerate(self._relations(seen, scene, settled)):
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

    def _relations(
        self, documents: Sequence[Document], scene: Scene, settled: Settled | None
    ) -> list[list[Relation]]:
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
        return find_relations(documents, scene, self.constraints, settled)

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
    for rule in (own for own in written if own.layer == RELATIONS):
        name, named = rule.marks[0].marker.type, signature(rule)
        speaks_for = (rule.own_weight or 0) > 0
        if speaks_for and (all(named) or name not in book.summary.signatures):
            known.setdefault(name, set()).add(named)
    names = {rule.marks[0].marker.type for rule in weighted if rule.layer == RELATIONS}
    return {name: known.get(name) or {("", "")} for name in names}  # type: ignore[misc]
