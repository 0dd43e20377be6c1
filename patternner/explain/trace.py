"""One text, annotated with every step kept, so that each step can be asked about a finding."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from patternner.document import Document
from patternner.explain.entries import EntryReader
from patternner.explain.explainer import Explainer
from patternner.explain.explanation import Explanation
from patternner.explain.grammar import FrameMatches, GrammarDecision, entity_decision
from patternner.explain.readings import SectionReadings, StateSpan
from patternner.layers.context import Decoding
from patternner.layers.entities.cascade import Cascade, GrammarMatches
from patternner.layers.findings import Finding
from patternner.layers.frames import Frames
from patternner.layers.why_not import AnnotatedText
from patternner.rules.layers import ENTITIES
from patternner.rules.rule import Section


class TracedText(AnnotatedText):
    """An annotated text that also knows what the weights and the grammars said of it."""

    def __init__(self, explainer: Explainer, given: Document, min_score: float = 0.0) -> None:
        (document,), self.context, self.search = explainer.annotator.trace([given], min_score)
        super().__init__(given, document, self.context)
        self.explainer, self.given = explainer, given
        # The joint search's frames come first, since they are those that decided.
        searched = self.search.context.decodings if self.search else ()
        decodings = *searched, *self._entity_decodings(), *self.context.decodings
        names = explainer.annotator.plan.entities.lists
        entries = EntryReader(explainer.lists, self.context.draft, names)
        self.sections = [
            SectionReadings(decoding, explainer.reasons(decoding.section), self.batch, entries)
            for decoding in decodings
        ]
        self._spans: dict[tuple[object, ...], list[tuple[SectionReadings, StateSpan]]] = {}

    def prepare(self, claims: Iterable[Finding]) -> None:
        """Weigh some claims together, before they are asked about one by one."""
        spans = [pair for claim in claims if not claim.spec.is_link for pair in self.spans(claim)]
        for section in self.sections:
            section.prepare(span for holder, span in spans if holder is section)

    def spans(self, finding: Finding) -> list[tuple[SectionReadings, StateSpan]]:
        """Each section that could mark a finding's words, and their span there."""
        if (spans := self._spans.get(finding[:5])) is None:
            anchors = finding.anchors and self.as_framed(finding).anchors
            spans = self._spans[finding[:5]] = [
                (section, span)
                for section in self._sections_of(finding.layer)
                for span in section.spans(anchors, *self.positions(finding), finding.type)
            ]
        return spans

    def frames(self, finding: Finding) -> Iterator[tuple[SectionReadings, int]]:
        """Each section that has a frame about a finding's anchors, and the frame's number."""
        anchors = self.as_framed(finding).anchors
        for section in self._sections_of(finding.layer):
            if (frame := section.reader.numbers.get(anchors)) is not None:
                yield section, frame

    def weigh_link(self, link: Finding) -> Explanation | None:
        """What the weights alone say of a relation, if it was tried. Without a type, it takes
        the one that scores best."""
        for section, frame in self.frames(link):
            # Column 0 stands for no relation.
            scores, names = section.decoding.scores[frame], ["", *section.types]
            ranked = [k for k in np.argsort(-scores, kind="stable") if scores[k] > -np.inf]
            asked = next((k for k in ranked if k and link.type in ("", names[k])), None)
            if asked is None:
                continue
            best = ranked[0]
            odds = np.exp(scores - scores[best], dtype=float)
            link = link._replace(type=names[asked], score=round(float(odds[asked] / odds.sum()), 4))
            chosen, rival = section.links(frame, [best, ranked[1] if asked == best else asked])
            return Explanation(link, bool(asked == best), chosen, rival)
        return None

    def grammar_decision(self, finding: Finding) -> GrammarDecision:
        if finding.spec.in_frames:
            return self.frame_matches.decision(self.as_framed(finding))
        return entity_decision(self._entity_matches, *self.positions(finding), finding.type)

    @cached_property
    def frame_matches(self) -> FrameMatches:
        marked = {
            self.as_framed(finding)
            for finding in self.findings
            if may_be_by_grammar(finding) and not self.was_given(finding)
        }
        return FrameMatches(self.context, self.explainer.compiler.layers.unweighed, marked)

    @cached_property
    def _entity_matches(self) -> list[tuple[Cascade, GrammarMatches]]:
        cascades, draft = self.explainer.compiler.entities.cascades, self.context.draft
        matches = [
            (cascade, cascade.matches(found, len(draft.analysis.words.at)))
            for cascade, found in zip(cascades, draft.workings.findings, strict=True)
            if cascade.rules
        ]
        if late := self.context.finder.after_book:
            annotated = self.context.finder.by_book(draft, self.context.min_score)
            matches.append((late.cascade, late.matches(annotated, draft.analysis)))
        return matches

    def _entity_decodings(self) -> Iterator[Decoding]:
        """The levels of the entities, in the form that the later layers record for themselves."""
        annotator, draft = self.explainer.annotator, self.context.draft
        if not annotator.plan.entities.has_weights:
            return
        frames = Frames.sentences(self.batch)
        levels = [(np.arange(len(frames.source)), draft.workings.decoded)]
        levels += [
            (inner.source, inner.decoded) for inner in annotator.entities.inner_levels(draft)
        ]
        for level, (source, decoded) in enumerate(levels, 1):
            yield Decoding(Section(ENTITIES, level), frames, source, *decoded[:4])

    def _sections_of(self, layer: str) -> list[SectionReadings]:
        return [section for section in self.sections if section.decoding.section.layer == layer]


def may_be_by_grammar(finding: Finding) -> bool:
    """What a grammar marks has no score. But a descriptor has the score of its relation, whoever
    marked it."""
    return finding.score is None or bool(finding.spec.sole_type)
