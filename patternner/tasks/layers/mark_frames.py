"""Mark spans in frames: triggers, arguments or descriptors.

Precedence is that of entities: `never`, `must`, a grammar's other rules, then the weights.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.engine.decode import Spans
from patternner.engine.nesting import Interior
from patternner.engine.ragged import ints
from patternner.engine.score import gap_scores
from patternner.engine.spans import among, covered, decode, leftmost_longest, overlapping
from patternner.rules.rule import Section
from patternner.tasks.frames.frames import Frames
from patternner.tasks.layers.scene import Scene, Step


class Marked(NamedTuple):
    frame: int
    document: int
    start: int
    end: int
    """In the document's text."""
    type: str
    score: float | None


def mark(
    layer: str, frames: Frames, taken: np.ndarray, scene: Scene, contest: np.ndarray | None = None
) -> list[Marked]:
    """In the order of the frames. No span covers a position of the frames that is `taken`. In the
    frames of one `contest`, a grammar marks one span, by its first rule that matches, and then the
    weights mark none."""
    types = _types(layer, scene)
    fixed, barred = _by_grammar(layer, frames, taken, scene, types, contest)
    taken = taken | covered(fixed.start, fixed.end, len(taken))
    if contest is not None:
        taken |= frames.spread(np.isin(contest, contest[frames.frame_of(fixed.start)]) * 1) > 0
    marked = list(_marked(frames, fixed, None, types, scene))
    for spans, scores in _decoded(layer, frames, taken, barred, scene, types):
        marked += _marked(frames, spans, scores, types, scene)
    return sorted(marked, key=lambda own: (own.frame, own.start, -own.end))


def _types(layer: str, scene: Scene) -> list[str]:
    rules = scene.rules
    own = {name for level in rules.compiled.of_layer(layer) for name in level.columns.types}
    return sorted(own | {mark.marker.type for mark in rules.grammar.marks})


def _by_grammar(
    layer: str,
    frames: Frames,
    taken: np.ndarray,
    scene: Scene,
    types: list[str],
    contest: np.ndarray | None,
) -> tuple[Spans, Spans]:
    """The spans that a grammar marks, and those that it forbids."""
    locator, (gap, slot) = scene.rules.grammar, scene.fire_grammar(layer, frames)
    state = ints([types.index(mark.marker.type) for mark in locator.marks])
    spans, rule = Spans(gap[::2], gap[1::2], state[slot[::2]]), locator.rule[slot[::2]]
    force = np.array([own.force for own in locator.rules], str)[rule]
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
    layer: str, frames: Frames, taken: np.ndarray, barred: Spans, scene: Scene, types: list[str]
) -> Iterator[tuple[Spans, np.ndarray]]:
    """The outermost spans, then those inside them or on the same words, and so on."""
    compiled = scene.rules.compiled
    if not (levels := compiled.of_layer(layer)):
        return
    items = whole = scene.items(frames)
    interior, outer_scores, seen = None, np.ones(0), barred
    for depth, level in enumerate(levels, 1):
        names = ints([-1, *map(types.index, level.columns.types)])
        scores, own = gap_scores(level.scorer, scene.derived(items)), Spans.joined([])
        if not interior:
            scores[np.flatnonzero(taken)[:, None], level.columns.entering] = -np.inf
            own = barred.take(np.isin(barred.state, names))
            own = own._replace(state=ints(np.searchsorted(names, own.state)))
        found, probabilities = decode(level.lattice, scores, items.edges, own)
        source = interior.source if interior else np.arange(len(taken))
        scene.record(Step(Section(layer, depth), frames, items, source, scores, own, found))
        if interior:
            found, parent = interior.outward(found)
            probabilities = probabilities * outer_scores[parent]
        named = found._replace(state=names[found.state])
        new = ~among(named, seen)
        yield named.take(new), probabilities[new]
        if depth == len(levels) or not new.any():
            return
        found, outer_scores, seen = found.take(new), probabilities[new], Spans.joined([seen, named])
        interior, within = (
            Interior.of(found),
            compiled.vocabulary.numbers("within", level.columns.types),
        )
        items = interior.items(whole, within[found.state - 1])


def _marked(
    frames: Frames, spans: Spans, scores: np.ndarray | None, types: Sequence[str], scene: Scene
) -> Iterator[Marked]:
    columns = frames.frame_of(spans.start), *scene.batch.offsets(frames.outward(spans))
    names = [types[state] for state in spans.state.tolist()]
    rounded = [None] * len(names) if scores is None else scores.round(4).tolist()
    return map(Marked, *(column.tolist() for column in columns), names, rounded)
