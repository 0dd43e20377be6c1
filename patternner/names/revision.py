"""Revising the entities that a book found by the verdicts on names.

A verdict on one mention prevails over a deleted tag, and that over a verdict on the name
everywhere. None of them changes an entity that a person put in the input.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from patternner.document import Document, Entity, Span, overlap_test
from patternner.formats.anchors import WIDTH, Anchor, pair_up
from patternner.names.spelling import NameSearch, spell_name
from patternner.names.verdicts import ACCEPT, NameVerdict
from patternner.text.batch import Splitter

CERTAIN = 1.0
"""The score of an entity that a verdict vouches for."""


class Reviser:
    """Applies some verdicts to one document after another."""

    def __init__(self, verdicts: Iterable[NameVerdict], splitter: Splitter, language: str) -> None:
        self._splitter, self.language = splitter, language
        self._everywhere: dict[str, NameVerdict] = {}
        self._on_mentions = defaultdict[str, list[NameVerdict]](list)
        for verdict in verdicts:
            if verdict.mention:
                self._on_mentions[verdict.name].append(verdict)
            else:
                self._everywhere[verdict.name] = verdict
        accepted = (name for name, verdict in self._everywhere.items() if verdict.kind == ACCEPT)
        self._search = NameSearch({*accepted, *self._on_mentions})

    def verdicts_in(self, document: Document, spans: Iterable[Span]) -> dict[Span, NameVerdict]:
        """The verdict that holds for each of some spans, and wherever else one asks for a tag."""
        text, names = document.text, dict(self._search.find(document.text))
        for span in spans:
            name = spell_name(text[span.start : span.end], self.language)
            if name in self._everywhere or name in self._on_mentions:
                names[span] = name
        verdicts, places = {}, defaultdict[str, list[Span]](list)
        for span, name in names.items():
            if name in self._everywhere:
                verdicts[span] = self._everywhere[name]
            if name in self._on_mentions:
                places[name].append(span)
        for name, present in places.items():
            verdicts |= _locate(self._on_mentions[name], sorted(present), document)
        return verdicts

    def extend(self, document: Document, found: Iterable[Entity]) -> Document:
        """As `Document.extended`, with what was found revised, and so are automatic tags."""
        if not (self._everywhere or self._on_mentions):
            return document.extended(found)
        found, earlier = list(found), _automatic(document)
        verdicts = self.verdicts_in(document, {_span(entity) for entity in (*found, *earlier)})
        if not verdicts:
            return document.extended(found)
        wanted = {span for span, verdict in verdicts.items() if verdict.mention and verdict.type}
        deleted = document.refused - wanted
        given = document.without_automatic()
        standing = [entity for entity in earlier if _stands(entity, verdicts)]
        retyped = [entity for entity in earlier if not _stands(entity, verdicts)]
        is_hidden = overlap_test([*standing, *deleted, *_revised(retyped, verdicts)])
        new = _revised(retyped, verdicts)
        new += (e for e in _revised(found, verdicts) if not is_hidden(e.start, e.end))
        additions = self._additions(given, deleted, [*standing, *new], verdicts)
        is_displaced = overlap_test(additions)
        standing = [entity for entity in standing if not is_displaced(entity.start, entity.end)]
        new = [entity for entity in new if not is_displaced(entity.start, entity.end)]
        removed = set(earlier).difference(standing)
        kept = document.with_entities(e for e in document.entities if e not in removed)
        kept = replace(kept, automatic=frozenset(), refused=frozenset())
        return replace(
            kept.extended([*new, *additions]),
            automatic=frozenset(map(_span, standing)),
            refused=deleted.union(map(_span, removed)),
        )

    def _additions(
        self,
        given: Document,
        deleted: Iterable[Span],
        found: Sequence[Entity],
        verdicts: Mapping[Span, NameVerdict],
    ) -> list[Entity]:
        """The mentions that verdicts ask for and the book missed. One that is accepted everywhere
        stays a part of any longer name that was found around it."""
        is_barred = overlap_test([*given.entities, *given.unannotated_passages, *deleted])
        is_inside, is_decided = containment_test(found), _decided_test(found, verdicts)
        spans = set(map(_span, found))
        missed = [
            span
            for span, verdict in verdicts.items()
            if verdict.type and span not in spans and not is_barred(*span)
            if verdict.mention
            or (verdict.kind == ACCEPT and not is_inside(span) and not is_decided(*span))
        ]
        whole = self.of_whole_tokens(given, [s for s in missed if not verdicts[s].mention])
        chosen = without_overlaps([span for span in missed if verdicts[span].mention])
        is_chosen = overlap_test(chosen)
        chosen += without_overlaps([span for span in whole if not is_chosen(*span)])
        return [Entity(*span, verdicts[span].type, CERTAIN) for span in chosen]

    def of_whole_tokens(self, document: Document, spans: Sequence[Span]) -> list[Span]:
        """The spans that cut no token, as `Denis` would cut `Saint-Denis`."""
        if not spans:
            return []
        tokens = document.tokens or self._splitter.with_tokens([Document(document.text)])[0].tokens
        assert tokens
        starts, ends = set(tokens.starts.tolist()), set(tokens.ends.tolist())
        return [span for span in spans if span.start in starts and span.end in ends]


def containment_test(spans: Iterable[Span | Entity]) -> Callable[[Span], bool]:
    """A function that says whether a span lies within any of these."""
    ordered = sorted((span.start, span.end) for span in spans)
    starts = [start for start, _ in ordered]
    reach = [0, *accumulate((end for _, end in ordered), max)]
    return lambda span: reach[bisect_right(starts, span.start)] >= span.end


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Of spans that overlap, the leftmost wins, and then the longest."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or kept[-1].end <= span.start:
            kept.append(span)
    return kept


def _decided_test(
    found: Iterable[Entity], verdicts: Mapping[Span, NameVerdict]
) -> Callable[[int, int], bool]:
    """Whether some text overlaps an entity that has a verdict on that very mention."""
    spans = filter(verdicts.__contains__, map(_span, found))
    return overlap_test(span for span in spans if verdicts[span].mention)


def _locate(
    verdicts: Sequence[NameVerdict], spans: Sequence[Span], document: Document
) -> dict[Span, NameVerdict]:
    """Which of a name's mentions each verdict is about. In a document of the same id, the text on
    one side may have been edited."""
    earlier = [verdict.anchor for verdict in verdicts]
    present = [Anchor.at(document.text, *span) for span in spans]
    by_one_side = [
        verdict.document == document.id and len(anchor.before + anchor.after) > WIDTH
        for verdict, anchor in zip(verdicts, earlier, strict=True)
    ]
    pairs = pair_up(earlier, present, by_one_side=by_one_side)
    return {spans[place]: verdicts[number] for number, place in pairs.items()}


def _span(entity: Entity) -> Span:
    return Span(entity.start, entity.end)


def _automatic(document: Document) -> list[Entity]:
    return [entity for entity in document.entities if entity[:2] in document.automatic]


def _stands(entity: Entity, verdicts: Mapping[Span, NameVerdict]) -> bool:
    return not (verdict := verdicts.get(_span(entity))) or verdict.type == entity.type


def _revised(entities: Iterable[Entity], verdicts: Mapping[Span, NameVerdict]) -> list[Entity]:
    """An entity that changes its type loses its id, which was that of something else."""
    revised = {}
    for entity in entities:
        if verdict := verdicts.get(_span(entity)):
            if not verdict.type:
                continue
            ref = entity.ref if verdict.type == entity.type else None
            entity = Entity(entity.start, entity.end, verdict.type, CERTAIN, ref)
        revised[entity[:3]] = entity
    return list(revised.values())
