"""Mark spans in frames. Descriptors, triggers and arguments are all found this way.

Precedence is that of entities: `never`, `must`, a grammar's other rules, then the weights.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from patternner.arrays.nesting import decode_around, inner_levels
from patternner.arrays.spans import Spans, among, covered, overlapping
from patternner.document import Entity
from patternner.kernels.engine import leftmost_longest
from patternner.layers.context import Decoding, LayerContext
from patternner.layers.frames import Frames
from patternner.rules.rule import Section

_NO_SPANS = Spans.joined([])


class MarkedSpan(NamedTuple):
    frame: int
    document: int
    span: Entity
    """In the document's text. It has no score if a grammar marked it."""


def mark_spans(
    layer: str,
    frames: Frames,
    context: LayerContext,
    *,
    blocked: np.ndarray,
    given: Spans = _NO_SPANS,
    groups: np.ndarray | None = None,
) -> list[MarkedSpan]:
    """The new spans of a layer, at all levels, in the order of the frames.

    No span covers a position of the frames that is `blocked`. The `given` spans are the input's,
    and their states index the plan's types. `groups` has a number for each frame: a grammar marks
    at most one span in a group, by its first rule that matches, and then the weights mark none.
    """
    fixed, barred = _grammar_spans(layer, frames, context, blocked, groups)
    blocked = blocked | covered(fixed.start, fixed.end, len(blocked))
    if groups is not None:
        is_settled = np.isin(groups, groups[frames.frame_of(fixed.start)])
        blocked |= frames.spread(is_settled.astype(int)) > 0
    marked = list(_in_text(frames, context, fixed, [None] * len(fixed.start)))
    settled = Spans.joined([fixed, given])
    for spans, probabilities in _decode(layer, frames, context, blocked, settled, barred):
        marked += _in_text(frames, context, spans, probabilities.round(4).tolist())
    return sorted(marked, key=lambda found: (found.frame, found.span.start, -found.span.end))


def _grammar_spans(
    layer: str,
    frames: Frames,
    context: LayerContext,
    blocked: np.ndarray,
    groups: np.ndarray | None,
) -> tuple[Spans, Spans]:
    """The spans that a grammar marks, and those that it forbids."""
    gap, slot = context.fire_grammar(layer, frames)
    if not len(gap):
        return _NO_SPANS, _NO_SPANS
    rules, opening = context.plan.unweighed, slot[::2]  # each match opens a span and closes it
    spans = Spans(gap[::2], gap[1::2], rules.type[opening])
    rule, force = rules.rule[opening], rules.force[opening]
    fixed, barred = _NO_SPANS, Spans.joined([spans.take(force == "never")])
    for strength in ("must", ""):
        fits = (force == strength) & (spans.start < spans.end) & ~among(spans, barred)
        fits &= ~overlapping(spans.start, spans.end, blocked)
        new = spans.take(fits)
        if groups is None:
            new = new.take(leftmost_longest(new.start, new.end, rule[fits]))
        else:
            new = new.take(np.lexsort((-new.end, new.start, rule[fits])))
        fixed = Spans.joined([fixed, new])
        blocked = blocked | covered(new.start, new.end, len(blocked))
    if groups is not None:
        _, first_of_group = np.unique(groups[frames.frame_of(fixed.start)], return_index=True)
        fixed = fixed.take(first_of_group)
    return fixed, barred


def _decode(
    layer: str,
    frames: Frames,
    context: LayerContext,
    blocked: np.ndarray,
    settled: Spans,
    barred: Spans,
) -> Iterator[tuple[Spans, np.ndarray]]:
    """The spans that the weights choose and their probabilities, from the outermost level in."""
    decoders = context.plan.decoders[layer]
    if not decoders:
        return
    outermost, items = decoders[0], context.items(frames)
    _, scores, bonuses, found, probabilities = decode_around(
        outermost, items, blocked, settled, barred
    )
    source = np.arange(len(blocked))
    context.record(Decoding(Section(layer), frames, source, items, scores, bonuses, found))
    yield outermost.named(found), probabilities
    nested = inner_levels(decoders, items, found, probabilities, barred)
    for level, inner in enumerate(nested, 2):
        context.record(Decoding(Section(layer, level), frames, inner.source, *inner.decoded[:4]))
        yield inner.spans, inner.probabilities


def _in_text(
    frames: Frames, context: LayerContext, spans: Spans, scores: list[float | None]
) -> Iterator[MarkedSpan]:
    document, start, end = context.batch.offsets(frames.outward(spans))
    names = [context.plan.types[state] for state in spans.state.tolist()]
    in_text = map(Entity, start.tolist(), end.tolist(), names, scores)
    return map(MarkedSpan, frames.frame_of(spans.start).tolist(), document.tolist(), in_text)
