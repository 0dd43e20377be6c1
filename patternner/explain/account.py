"""The questions that a user can ask about one annotated text: why this, and why not that?

Each is turned into findings of some layer, which `causes` then explains.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import permutations, product

from patternner.document import RELATED, Argument, Document, Entity, Event, Relation, Span
from patternner.errors import PatternnerError
from patternner.explain.causes import CauseFinder
from patternner.explain.explainer import Explainer
from patternner.explain.explanation import Explanation
from patternner.explain.trace import TracedText
from patternner.layers.findings import Anchors, Finding
from patternner.rules.layers import (
    ARGUMENTS,
    DESCRIPTORS,
    ENTITIES,
    LAYER_NAMES,
    TRIGGERS,
    spec_of,
)
from patternner.rules.parse import layer_named
from patternner.rules.scanner import did_you_mean

NO_TRIGGER = "No trigger was found in its sentence."
NO_PAIR = "No pair of entities was tried in its sentence."
NO_WORDS = "No words were found to state it. Ask why some words are not its descriptor."


class Account:
    """One annotated document, ready to be asked why."""

    def __init__(self, explainer: Explainer, document: Document, min_score: float = 0.0) -> None:
        self._text, self._types = TracedText(explainer, document, min_score), explainer.types
        self._causes = CauseFinder(self._text)
        self.document, self.findings = self._text.document, self._text.findings

    def explain(self, claims: Iterable[Finding]) -> list[Explanation]:
        """Why the text has, or lacks, each of some findings. All other questions come to this."""
        return self._causes.explain(claims)

    def explanations(self, layer: str | None = None) -> list[Explanation]:
        """For the entities, then the relations, then each trigger and its arguments."""
        wanted = [self._layer(None, layer)] if layer else LAYER_NAMES
        return self.explain(finding for finding in self.findings if finding.layer in wanted)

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
        return self.explain([found])[0]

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
        implied = {spec_of(known).implies for known in self._types} - {"", *self._types}
        if layer in implied:  # in this book, a pair is related only by having a descriptor
            pairs = self._named_anchors(ENTITIES, of) if of else self._outer_pairs(span)
            return list(map(self._why_described, pairs))
        spec, name = spec_of(self._layer(name, layer)), name or ""
        claim = Finding(*span, name, spec.name)
        if not spec.anchors:
            return self.explain([claim])
        if of:
            frames = self._named_anchors(spec.anchor_layer, of[: len(spec.anchors)])
        else:
            frames = self._outer_pairs(span) if spec.is_link else self._anchors_around(claim)
        if spec.is_link:
            return self.explain(Finding.link(name, pair) for pair in frames)
        if not frames:
            return [Explanation(claim, False, remark=NO_PAIR if spec.is_paired else NO_TRIGGER)]
        return self.explain(claim._replace(anchors=anchors) for anchors in frames)

    def about(
        self, words: str | None, name: str | None, layer: str | None, of: Sequence[str] = ()
    ) -> list[Explanation]:
        """`ask`, wherever the text has some words. A relation with its pair needs no `words`.
        Where the words stand together in some sentence, the other places are left out."""
        quoted = of if words is None else [words, *of]
        places = list(product(*map(self.spans_of, quoted)))
        if of:
            places = [spans for spans in places if self._text.in_one_sentence(*spans)] or places[:1]
        return [
            explanation
            for spans in places
            for explanation in self.ask(spans[0], name, layer, spans[len(quoted) - len(of) :])
        ]

    def spans_of(self, words: str) -> list[Span]:
        """Each place where the text has some words, or the one that `START:END` names."""
        text, batch = self.document.text, self._text.batch
        pattern = r"\s+".join(map(re.escape, words.split()))
        spans = [Span(*found.span()) for found in re.finditer(pattern, text)] if pattern else []
        if not spans and (offsets := re.fullmatch(r"(\d{1,12}):(\d{1,12})", words)):
            start, end = map(int, offsets.groups())
            spans = [Span(start, end)] if start < end <= len(text) else []
        if not spans:
            raise PatternnerError(
                f"the text does not have {words!r}. Quote its words exactly, or give START:END."
            )
        whole = [span for span in spans if span.start in batch.starts and span.end in batch.ends]
        return whole or spans

    def _repr_html_(self) -> str:
        from patternner.explain.html import notebook_html  # only a notebook needs it

        return notebook_html(self.document, self.findings, self.explain)

    def _layer(self, name: str | None, layer: str | None) -> str:
        """The layer that was named, or else the first that has the type `name`."""
        if layer and (layer := layer_named(layer)) not in self._types:
            raise PatternnerError(f"this book has no rules for {layer}.")
        layers = [layer] if layer else list(filter(self._types.get, LAYER_NAMES))
        having = [known for known in layers if not name or name in self._types[known]]
        if name and not having:
            hint = did_you_mean(name, [kind for known in layers for kind in self._types[known]])
            among = f" for {layer}" if layer and spec_of(layer).in_frames else ""
            raise PatternnerError(f"this book has no type {name}{among}.{hint}")
        return having[0] if having else ENTITIES

    def _named_anchors(self, layer: str, spans: Sequence[Span]) -> list[Anchors]:
        """Each way to take one finding of a layer for each span: what was found on just those
        words, or else over them; or else the words themselves, with no type."""
        found = [Entity(*finding[:3]) for finding in self.findings if finding.layer == layer]
        choices = []
        for start, end in spans:
            around = [anchor for anchor in found if anchor.start <= start and end <= anchor.end]
            exact = [anchor for anchor in around if anchor[:2] == (start, end)]
            choices.append(exact or around or [Entity(start, end, "")])
        return list(product(*choices))

    def _outer_pairs(self, span: Span) -> list[Anchors]:
        """The first and the last entity that a span touches, in both directions."""
        inside = [e for e in self.document.entities if e.start < span.end and span.start < e.end]
        if len(inside) < 2:
            raise PatternnerError(
                "a relation joins two entities, and these words do not reach from one to another."
            )
        return [(inside[0], inside[-1]), (inside[-1], inside[0])]

    def _anchors_around(self, claim: Finding) -> list[Anchors]:
        """The triggers of a span's sentence. Or the pairs there for which it was found, or
        failing that, could have been."""
        spec, text = claim.spec, self._text
        near = [finding for finding in self.findings if text.in_one_sentence(claim, finding)]
        spans = [Entity(*finding[:3]) for finding in near if finding.layer == spec.anchor_layer]
        frames = list(permutations(spans, len(spec.anchors)))
        if not spec.is_paired:
            return frames
        found_for = [f.anchors for f in near if f.layer == claim.layer and f[:2] == claim[:2]]
        return found_for or [
            pair for pair in frames if any(text.spans(claim._replace(anchors=pair)))
        ]

    def _why_described(self, pair: Anchors) -> Explanation:
        for finding in self.findings:
            if finding.spec.implies and finding.anchors == pair:
                return self.why(finding)
        return Explanation(Finding.link("", pair), False, remark=NO_WORDS)
