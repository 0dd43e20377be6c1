"""Why a book found an entity, a relation or a part of an event, or why it did not find another."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from patternner.document import RELATED, Argument, Document, Entity, Event, Relation, Span
from patternner.errors import PatternnerError
from patternner.explain.case import Case
from patternner.explain.explainer import Explainer
from patternner.explain.explanation import Explanation
from patternner.explain.inquiry import Inquiry
from patternner.layers.findings import Anchors, Finding
from patternner.rules.layers import (
    ARGUMENTS,
    DESCRIPTORS,
    ENTITIES,
    LAYER_NAMES,
    RELATIONS,
    TRIGGERS,
)
from patternner.rules.parse import layer_named
from patternner.rules.scanner import did_you_mean

NO_TRIGGER = "No trigger was found in its sentence."
NO_PAIR = "No pair of entities was tried in its sentence."
NO_WORDS = "No words were found to state it. Ask why some words are not its descriptor."


class Account:
    """One annotated document, ready to be asked why."""

    def _repr_html_(self) -> str:
        from patternner.render.notebook import show

        return show(self)

    def __init__(self, explainer: Explainer, document: Document, min_score: float = 0.0) -> None:
        self._case, self._types = Case(explainer, document, min_score), explainer.types
        self.document, self.claims = self._case.document, self._case.claims
        self._inquiry = Inquiry(self._case)

    def explanations(self, layer: str | None = None) -> list[Explanation]:
        """For the entities, then the relations, then each trigger and its arguments."""
        wanted = [self._layer(None, layer)] if layer else LAYER_NAMES
        return [self._inquiry.explain(own) for own in self.claims if own.layer in wanted]

    def why(
        self, found: Entity | Relation | Event | Finding, argument: Argument | None = None
    ) -> Explanation:
        """For an event, this explains its trigger, or the `argument` of it that is named."""
        if isinstance(found, Relation):
            pair = (self.document.entities[i] for i in (found.head, found.tail))
            link = Finding.link(found.type, pair)
            words = found.descriptor if found.type == RELATED else None
            found = Finding(*words, "", DESCRIPTORS, link.anchors) if words else link
        elif isinstance(found, Event) and argument:
            trigger = Entity(*found.trigger, found.type)
            found = Finding(argument.start, argument.end, argument.role, ARGUMENTS, (trigger,))
        elif isinstance(found, Event):
            found = Finding(*found.trigger, found.type, TRIGGERS)
        elif isinstance(found, Entity):
            found = Finding(*found[:3])
        return self._inquiry.explain(found)

    def why_not(self, start: int, end: int, name: str | None = None) -> Explanation:
        """Why a span is no entity. With no type named, the type that comes closest is taken."""
        return self.ask(Span(start, end), name, ENTITIES)[0]

    def ask(
        self, span: Span, name: str | None = None, layer: str | None = None, of: Sequence[Span] = ()
    ) -> list[Explanation]:
        """Why a span is, or is not, something of a layer; by default, of the first with the type.

        `of` is an argument's trigger, or the head and the tail of a pair. Without it, each trigger
        or pair of the sentence is tried; and for a relation, the span's first and last entity.
        """
        if layer == RELATIONS and RELATIONS not in self._types and DESCRIPTORS in self._types:
            return list(map(self._why_described, self._pairs(span, of)))
        layer = self._layer(name, layer)
        if layer in (ENTITIES, TRIGGERS):
            return [self._inquiry.explain(Finding(*span, name or "", layer))]
        if layer == RELATIONS:
            links = (Finding.link(name or "", pair) for pair in self._pairs(span, of))
            return list(map(self._inquiry.explain, links))
        claim = Finding(*span, name or "", layer)
        if layer == ARGUMENTS and of:
            frames: list[Anchors] = [(own,) for own in self._found_at(of[0], TRIGGERS)]
        else:
            frames = list(self._pairs(span, of) if of else self._inquiry.frames_around(claim))
        nothing = Explanation(claim, False, remark=NO_TRIGGER if layer == ARGUMENTS else NO_PAIR)
        return [self._inquiry.explain(claim._replace(anchors=own)) for own in frames] or [nothing]

    def about(
        self, words: str | None, name: str | None, layer: str | None, of: Sequence[str] = ()
    ) -> list[Explanation]:
        """`ask`, wherever the text has some words. A relation with its pair needs no `words`.
        Where the words stand together in some sentence, the other places are left out."""
        places = list(product(*map(self.spans_of, [*([] if words is None else [words]), *of])))
        if of:
            places = [own for own in places if self._case.together(*own)] or places[:1]
        return [
            explanation
            for own in places
            for explanation in self.ask(own[0], name, layer, own[len(own) - len(of) :])
        ]

    def spans_of(self, words: str) -> list[Span]:
        """Each place where the text has some words, or the one that `START:END` names."""
        text, batch = self.document.text, self._case.batch
        pattern = r"\s+".join(map(re.escape, words.split()))
        spans = [Span(*found.span()) for found in re.finditer(pattern, text)] if pattern else []
        if not spans and (offsets := re.fullmatch(r"(\d{1,12}):(\d{1,12})", words)):
            start, end = map(int, offsets.groups())
            spans = [Span(start, end)] * (start < end <= len(text))
        if not spans:
            raise PatternnerError(
                f"the text does not have {words!r}. Quote its words exactly, or give START:END."
            )
        whole = [own for own in spans if own.start in batch.starts and own.end in batch.ends]
        return whole or spans

    def _why_described(self, pair: Anchors) -> Explanation:
        found = [own for own in self.claims if (own.layer, own.anchors) == (DESCRIPTORS, pair)]
        nothing = Explanation(Finding.link("", pair), False, remark=NO_WORDS)
        return self._inquiry.explain(found[0]) if found else nothing

    def _layer(self, name: str | None, layer: str | None) -> str:
        if layer and (layer := layer_named(layer)) not in self._types:
            raise PatternnerError(f"this book has no rules for {layer}.")
        layers = [layer] if layer else [own for own in LAYER_NAMES if self._types.get(own)]
        having = [own for own in layers if not name or name in self._types[own]]
        if name and not having:
            types = [known for own in layers for known in self._types[own]]
            among = f" for {layer}" * (layer not in (None, ENTITIES))
            raise PatternnerError(
                f"this book has no type {name}{among}.{did_you_mean(name, types)}"
            )
        return having[0] if having else ENTITIES

    def _pairs(self, span: Span, of: Sequence[Span]) -> Iterator[Anchors]:
        if of:
            heads, tails = (self._found_at(own, ENTITIES) for own in of)
            yield from product(heads, tails)
            return
        inside = [e for e in self.document.entities if e.start < span.end and span.start < e.end]
        if len(inside) < 2:
            raise PatternnerError(
                "a relation joins two entities, and these words do not reach from one to another."
            )
        yield from ((inside[0], inside[-1]), (inside[-1], inside[0]))

    def _found_at(self, span: Span, layer: str) -> list[Entity]:
        """What was found on just these words, or else over them; or else they, with no type."""
        found = [Entity(*own[:3]) for own in self.claims if own.layer == layer]
        same = [own for own in found if own[:2] == span]
        around = [own for own in found if own.start <= span.start and span.end <= own.end]
        return same or around or [Entity(*span, "")]
