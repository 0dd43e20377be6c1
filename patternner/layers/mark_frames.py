"""Mark spans in frames: triggers, arguments or descriptors.

Precedence is that of entities: `never`, `must`, a grammar's other rules, then the weights.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from patternner.kernels.constraints import decode_around
from patternner.kernels.decode import Spans
from patternner.kernels.nesting import inner_levels
from patternner.kernels.score import score
from patternner.kernels.spans import among, covered, leftmost_longest, overlapping
from patternner.layers.context import Decoding, LayerContext
from patternner.layers.frames import Frames
from patternner.rules.rule import Section


class Marked(NamedTuple):
    frame: int
    document: int
    start: int
    end: int
    """In the document's text."""
    type: str
    score: float | None


def mark(
    layer: str,
    frames: Frames,
    taken: np.ndarray,
    scene: LayerContext,
    contest: np.ndarray | None = None,
    given: Spans | None = None,
) -> list[Marked]:
    """In the order of the frames. No span covers a position of the frames that is `taken`. In the
    frames of one `contest`, a grammar marks one span, by its first rule that matches, and then the
    weights mark none. The `given` spans are those of the input, with types for states."""
    fixed, barred = _by_grammar(layer, frames, taken, scene, contest)
    taken = taken | covered(fixed.start, fixed.end, len(taken))
    if contest is not None:
        taken |= frames.spread(np.isin(contest, contest[frames.frame_of(fixed.start)]) * 1) > 0
    marked = list(_marked(frames, fixed, None, scene))
    settled = Spans.joined([fixed, *filter(None, [given])])
    for spans, scores in _decoded(layer, frames, taken, settled, barred, scene):
        marked += _marked(frames, spans, scores, scene)
    return sorted(marked, key=lambda own: (own.frame, own.start, -own.end))


def _by_grammar(
    layer: str, frames: Frames, taken: np.ndarray, scene: LayerContext, contest: np.ndarray | None
) -> tuple[Spans, Spans]:
    """The spans that a grammar marks, and those that it forbids."""
    rules, (gap, slot) = scene.plan.unweighed, scene.fire_grammar(layer, frames)
    spans = Spans(gap[::2], gap[1::2], rules.type[slot[::2]])
    rule, force = rules.rule[slot[::2]], rules.force[slot[::2]]
    barred, fixed = spans.take(force == "never"), Spans.joined([])
    for kind in ("must", "") if len(gap) else ():
        fit = (force == kind) & (spans.start < spans.end) & ~among(spans, barred)
        fit &= ~overlapping(spans.start, spans.end, taken)
        own = spans.take(fit)
        if contest is None:
            own = own.take(leftmost_longest(own.start, own.end, rule[fit]))
        else:
            own = own.take(np.lexsort((-own.end, own.start, rule[fit])))
        fixed, taken = Spans.joined([fixed, own]), taken | covered(own.start, own.end, len(taken))
    if contest is not None:
        fixed = fixed.take(np.unique(contest[frames.frame_of(fixed.start)], return_index=True)[1])
    return fixed, barred


def _decoded(
    layer: str,
    frames: Frames,
    taken: np.ndarray,
    settled: Spans,
    barred: Spans,
    scene: LayerContext,
) -> Iterator[tuple[Spans, np.ndarray]]:
    """The outermost spans, then those inside them or on the same words, and so on."""
    if not (decoders := scene.plan.decoders[layer]):
        return
    outermost, items = decoders[0], scene.items(frames)
    scores, bonuses = score(outermost.scorer, scene.derived(items))
    bonuses, found, probabilities = decode_around(
        outermost, scores, bonuses, items.edges, taken, settled, Spans.joined([barred])
    )
    scene.record(
        Decoding(Section(layer), frames, np.arange(len(taken)), items, scores, bonuses, found)
    )
    yield outermost.named(found), probabilities
    levels = inner_levels(decoders, scene.plan.clauses, items, found, probabilities, barred)
    for depth, inner in enumerate(levels, 2):
        scene.record(Decoding(Section(layer, depth), frames, inner.source, *inner.decoded[:4]))
        yield inner.spans, inner.probabilities


def _marked(
    frames: Frames, spans: Spans, scores: np.ndarray | None, scene: LayerContext
) -> Iterator[Marked]:
    columns = frames.frame_of(spans.start), *scene.batch.offsets(frames.outward(spans))
    names = [scene.plan.types[state] for state in spans.state.tolist()]
    rounded = [None] * len(names) if scores is None else scores.round(4).tolist()
    return map(Marked, *(column.tolist() for column in columns), names, rounded)
