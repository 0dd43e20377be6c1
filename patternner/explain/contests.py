"""Why the joint search chose a segment or a link, or why it did not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from patternner.document import Entity
from patternner.explain.explanation import Contest, Part, Reason
from patternner.kernels.joint_beam import NONE, WIDTH, best_parts
from patternner.layers.findings import Anchors, Finding
from patternner.layers.joint.proposals import MARGIN_FLOOR, MOST_LINKS, PAIR_FLOOR, SEGMENT_FLOOR
from patternner.layers.joint.search import JointSearch
from patternner.rules.joint import UNSTATED, Key, joint_line
from patternner.rules.rule import Rule

_LEFT_OUT = "The joint search was not offered it:"
UNLIKELY = f"{_LEFT_OUT} the markers give it a probability below {SEGMENT_FLOOR}."
UNLIKELY_PAIR = f"{_LEFT_OUT} its entities' probabilities multiply to less than {PAIR_FLOOR}."
WEAK = f"{_LEFT_OUT} it scores {-MARGIN_FLOOR:g} or more below no relation."
CROWDED = f"{_LEFT_OUT} one of its entities has {MOST_LINKS} better relations."
OFF_THE_BEAM = f"The other answer scores more, but it fell off the beam of {WIDTH} on the way."
_CERTAIN = 1e9


def by_themselves(claim: Finding) -> str:
    """What leads from a contest to the readings behind it."""
    source = "pair's rules" if claim.anchors else "markers"
    return f"By themselves, the {source} would decide as follows."


class Contests:
    """For a batch of one document. Claims have the types that the book was mined with."""

    def __init__(self, search: JointSearch, lines: Mapping[Key, list[Rule]]) -> None:
        self._search, self._lines = search, lines
        self._proposals, self._space, part, self._terms, self._keys = search.problem
        self._number = np.argsort(part)
        self._chosen = search.chosen[self._number]
        self._parts = dict(zip((own.bare for own in self._claims), part.tolist(), strict=True))

    def chose(self, claim: Finding) -> bool | None:
        """None if it had no choice to make."""
        part = self._parts.get(claim.bare)
        return None if part is None or self._space.forced[part] else bool(self._chosen[part])

    def judged(self, pair: Anchors) -> bool:
        """Whether the search, and not the pair's rules alone, decided how two are related."""
        parts = [self._parts.get(Finding(*own[:3]), NONE) for own in pair]
        if NONE in parts or not self._chosen[parts].all():
            return False
        return len(set(self._proposals.sentence[self._number[parts]].tolist())) == 1

    def proposed(self, claim: Finding) -> list[Finding]:
        """The proposals at the same place, with their probabilities; of its type, if it has one."""
        same = self._by_place.get(claim.untyped, ())
        return [own for own in same if claim.type in ("", own.type)]

    def contest(self, claim: Finding) -> Contest:
        """The chosen answer for a proposal's sentence, and the best that differs from it there."""
        space, terms, part = self._space, self._terms, self._parts[claim.bare]
        sentence = np.searchsorted(space.sentences, part, side="right")
        bounds, bonus = space.sentences[sentence - 1 : sentence + 1], np.zeros(len(self._chosen))
        if self._chosen[part]:
            bonus[part] = -np.inf
        else:
            own = slice(*terms.offsets[part : part + 2])
            bonus[terms.others[own, 1][terms.feature[own] == 0]] = -np.inf
            bonus[[own for own in (part, *space.needs[part]) if own != NONE]] = _CERTAIN
        weights = self._search.weights
        rival = best_parts(space._replace(sentences=bounds), terms, weights, bonus, WIDTH)
        parts = range(*bounds)
        contest = Contest(
            list(self._lead(self._chosen, rival, parts)),
            list(self._lead(rival, self._chosen, parts)),
        )
        return contest._replace(remark=OFF_THE_BEAM * (contest.margin < 0))

    def _lead(self, ours: np.ndarray, theirs: np.ndarray, parts: Sequence[int]) -> Iterator[Part]:
        """What only our answer holds, each with the terms that only it scores. A term of several
        such parts goes to the last."""
        terms, reasons = self._terms, {own: list[Reason]() for own in parts if ours[own]}
        for part in reasons:
            for term in range(*terms.offsets[part : part + 2]):
                held = [own for own in (part, *terms.others[term].tolist()) if own != NONE]
                if ours[held].all() and (only := [own for own in held if not theirs[own]]):
                    reasons[max(only)] += self._reasons(term)
        for part, own in reasons.items():
            if not theirs[part]:
                own.sort(key=lambda reason: -reason.weight)
                yield Part(self._claims[self._number[part]], own)

    def _reasons(self, term: int) -> list[Reason]:
        key, value = self._keys[self._terms.feature[term]], float(self._terms.value[term])
        unstated = [joint_line(key, UNSTATED[key])] if key in UNSTATED else []
        lines = self._lines.get(key, unstated)
        return [Reason(line, round((line.marker_weight or 0) * value, 6)) for line in lines]

    @cached_property
    def _claims(self) -> list[Finding]:
        (mentions, probability, *_), _, _, links, names = self._proposals
        _, start, end = (own.tolist() for own in self._search.context.batch.offsets(mentions.spans))
        types = [mentions.types[state] for state in mentions.spans.state.tolist()]
        spans = list(map(Entity, start, end, types, probability.round(4).tolist()))
        rows = zip(*(column.tolist() for column in links), strict=True)
        return [Finding(*own[:3], score=own.score) for own in spans] + [
            Finding.link(names[name], (spans[head], spans[tail]), share)
            for head, tail, name, _, share in rows
        ]

    @cached_property
    def _by_place(self) -> dict[Finding, list[Finding]]:
        places = defaultdict[Finding, list[Finding]](list)
        for claim in self._claims:
            places[claim.untyped].append(claim)
        return places
