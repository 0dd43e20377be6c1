"""Find the typed relations between the entities of some documents.

Precedence: relations already in the input, `never`, `must`, a grammar's other rules, the weights.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from patternner.document import Document, Relation
from patternner.engine.decode import Spans
from patternner.engine.links import by_sentence, sentence_scores
from patternner.engine.match import Firings
from patternner.engine.ragged import ints
from patternner.rules.locate import Locator
from patternner.rules.rule import HEAD, RELATIONS, TAIL, Both, Rule, Section, items_in
from patternner.tasks.frames import Frames
from patternner.tasks.pairs import ELSEWHERE, Candidates, Line, are_apart
from patternner.tasks.scene import Scene, Step
from patternner.tasks.subjects import Subjects
from patternner.text.vocabulary import Item

# Pairs are judged this many at a time, so that memory stays flat.
_CHUNK = 20_000

Signature = tuple[str, str]
"""The types of a head and a tail. The empty one stands for any."""


class Constraints(NamedTuple):
    signatures: Mapping[str, Collection[Signature]]
    """For each relation that has weights, the pairs on which it is tried."""
    of_grammar: Collection[Signature]
    mutual: Collection[str]
    subjects: Subjects


def signature(rule: Rule) -> Signature:
    """The types that a rule asks of its pair, where it asks for just one."""
    tests = (
        test for step in rule.steps for test in (step.tests if isinstance(step, Both) else [step])
    )
    asked = {test.kind: test.value for test in tests if isinstance(test, Item) and test.value}
    return asked.get(HEAD, ""), asked.get(TAIL, "")


def find_relations(
    documents: Sequence[Document], scene: Scene, constraints: Constraints
) -> list[list[Relation]]:
    """For each document, its new relations. A pair that is already related gets none."""
    line = Line(scene.batch, documents, constraints.subjects)
    pairs, types = line.candidates(), line.mentions.types
    levels = scene.rules.compiled.of_layer(RELATIONS)
    names = levels[0].columns.types if levels else []
    allowed = np.stack(
        [_table([("", "")], types), *(_table(constraints.signatures[own], types) for own in names)],
        axis=1,
    )
    wanted = allowed[:, 1:].any(axis=1) | _table(constraints.of_grammar, types)
    pairs = pairs.take(wanted[pairs.signatures()])
    found: dict[tuple[int, int, int], tuple[str, float | None]] = {}
    for first in range(0, len(pairs.head), _CHUNK):
        own = pairs.take(np.arange(first, min(first + _CHUNK, len(pairs.head))))
        frames = scene.paths.added(line.frames(own), own) if scene.paths else line.frames(own)
        found |= _judged(own, frames, allowed[own.signatures()], names, scene)
    given = {
        (number, *ends)
        for number, document in enumerate(documents)
        for relation in document.relations
        for ends in ((relation.head, relation.tail), (relation.tail, relation.head))
    }
    relations: list[list[Relation]] = [[] for _ in documents]
    for key, (name, score) in found.items():
        number, head, tail = key
        rival = found.get((number, tail, head))
        if key not in given and not (
            rival and _loses((name, score), rival, head > tail, constraints)
        ):
            relations[number].append(Relation(name, head, tail, None, score))
    return relations


def applicable(firings: Firings, frames: Frames, locator: Locator) -> Firings:
    """A grammar's rule that gives a relation is written for one sentence, unless it asks for a
    subject that stands elsewhere."""
    asks = np.array([r.force == "never" or ELSEWHERE in items_in(r.steps) for r in locator.rules])
    kept = asks[locator.rule[firings.slot]] | ~are_apart(frames)[frames.frame_of(firings.gap)]
    return Firings(firings.gap[kept], firings.slot[kept])


def _judged(
    pairs: Candidates, frames: Frames, allowed: np.ndarray, names: Sequence[str], scene: Scene
) -> dict[tuple[int, int, int], tuple[str, float | None]]:
    """`allowed` is (pairs, 1 + names). Gives a relation and its score, by pair."""
    ruled, barred = _by_grammar(frames, scene)
    decided: dict[int, tuple[str, float | None]] = {}
    if names:
        for pair, name in barred:
            allowed[pair, 1:] &= np.array(names) != name
        items = scene.items(frames)
        (level, *_) = scene.rules.compiled.of_layer(RELATIONS)
        scores = np.where(allowed, sentence_scores(level.scorer, scene.derived(items)), -np.inf)
        linked = np.flatnonzero(best := scores.argmax(axis=1))
        odds = np.exp(scores[linked] - scores[linked].max(axis=1, keepdims=True), dtype=float)
        chosen = zip(best[linked].tolist(), (1 / odds.sum(axis=1)).round(4).tolist(), strict=True)
        decided = dict(zip(linked.tolist(), ((names[k - 1], p) for k, p in chosen), strict=True))
        found = Spans(ints(linked + 1), ints(linked + 2), ints(best[linked]))
        source = np.arange(len(frames.source))
        scene.record(
            Step(Section(RELATIONS), frames, items, source, scores, Spans.joined([]), found)
        )
    decided |= {pair: (name, None) for pair, name in ruled.items()}
    order = sorted(decided)
    return dict(zip(pairs.take(ints(order)).keys(), map(decided.__getitem__, order), strict=True))


def _by_grammar(frames: Frames, scene: Scene) -> tuple[dict[int, str], set[tuple[int, str]]]:
    """The relation that a grammar gives to each pair, and those that it forbids."""
    locator, firings = scene.rules.grammar, scene.fire_grammar(RELATIONS, frames)
    if not len(firings.gap):
        return {}, set()
    gap, slot = by_sentence(applicable(firings, frames, locator), frames.edges, len(locator.marks))
    fired = [
        (locator.rules[locator.rule[own]].force, pair - 1, locator.marks[own].marker.type)
        for own, pair in sorted(zip(slot.tolist(), gap.tolist(), strict=True))
    ]
    barred, ruled = {own[1:] for own in fired if own[0] == "never"}, dict[int, str]()
    for _, pair, name in sorted(fired, key=lambda own: own[0] != "must"):
        if (pair, name) not in barred:
            ruled.setdefault(pair, name)
    return ruled, barred


def _loses(
    own: tuple[str, float | None],
    rival: tuple[str, float | None],
    is_later: bool,
    constraints: Constraints,
) -> bool:
    """Whether a relation gives way to one that runs the other way. A grammar's never does."""
    (name, score), (other, theirs) = own, rival
    if score is None or (name in constraints.mutual and other in constraints.mutual):
        return False
    return theirs is None or (score, not is_later) < (theirs, is_later)


def _table(signatures: Iterable[Signature], types: Sequence[str]) -> np.ndarray:
    """For each head's type and tail's type, as one number, whether a signature admits them."""
    admitted, names = np.zeros((len(types), len(types)), np.bool_), np.array(types, str)
    for head, tail in signatures:
        admitted |= np.outer((names == head) | (not head), (names == tail) | (not tail))
    return admitted.ravel()
