"""Why the joint search chose an entity or a relation, or why it did not.

The search is run again on the sentence, with one proposal barred or forced, and the two answers
are compared. A *part* is the number that a proposal has in the search.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np

from patternner.document import Entity
from patternner.explain.explanation import Explanation, JointComparison, JointPart, Reason
from patternner.explain.trace import TracedText
from patternner.kernels.engine import BEAM_WIDTH, NONE, best_parts
from patternner.layers.findings import Finding
from patternner.layers.joint.proposals import MARGIN_FLOOR, MOST_LINKS, PAIR_FLOOR, SEGMENT_FLOOR
from patternner.layers.joint.search import JointSearch
from patternner.layers.why_not import TOO_LOW
from patternner.rules.joint import UNSTATED, joint_line
from patternner.rules.rule import OUTERMOST

_LEFT_OUT = "The joint search was not offered it:"
UNLIKELY = f"{_LEFT_OUT} the markers give it a probability below {SEGMENT_FLOOR}."
UNLIKELY_PAIR = f"{_LEFT_OUT} its entities' probabilities multiply to less than {PAIR_FLOOR}."
WEAK = f"{_LEFT_OUT} it scores {-MARGIN_FLOOR:g} or more below no relation."
CROWDED = f"{_LEFT_OUT} one of its entities has {MOST_LINKS} better relations."
OFF_THE_BEAM = f"The other answer scores more, but it fell off the beam of {BEAM_WIDTH} on the way."
_CERTAIN = 1e9


class JointChoices:
    """What the joint search was offered in one text, and what it chose."""

    def __init__(self, search: JointSearch, text: TracedText) -> None:
        self._text, self._weights = text, search.weights
        proposals, self._space, parts, self._terms, self._keys = search.problem
        numbers = np.argsort(parts)
        self._is_chosen = search.chosen[numbers]
        self._sentence = dict(zip(parts.tolist(), proposals.sentence.tolist(), strict=False))
        """For the parts that are entities, which come first among the proposals."""
        findings = _proposed_findings(search)
        self._findings = [findings[number] for number in numbers.tolist()]
        self._parts_at = defaultdict[Finding, list[int]](list)
        for finding, part in zip(findings, parts.tolist(), strict=True):
            self._parts_at[finding.untyped].append(part)

    def why(self, finding: Finding) -> Explanation | None:
        """None unless the search chose it: it may have been found inside another entity."""
        chosen = [part for part in self._open_parts(finding) if self._is_chosen[part]]
        return self._closest(finding, chosen, found=True)

    def why_not(self, finding: Finding) -> Explanation | None:
        """None unless it was for the search to decide."""
        if not finding.spec.is_link:
            return self._closest(finding, self._open_parts(finding), found=False)
        if not self._judged_pair(finding):
            return None
        offered = self._closest(finding, self._open_parts(finding), found=False)
        return offered or self._why_not_offered(finding)

    def _parts(self, finding: Finding) -> list[int]:
        """The proposals at a finding's place; of its type, if it has one."""
        parts = self._parts_at.get(finding.untyped, ())
        return [part for part in parts if finding.type in ("", self._findings[part].type)]

    def _open_parts(self, finding: Finding) -> list[int]:
        """Those of a finding's proposals that the search was free to leave out."""
        parts = self._parts(self._text.as_framed(finding))
        return [part for part in parts if not self._space.forced[part]]

    def _judged_pair(self, link: Finding) -> bool:
        """Whether the search chose both entities of a relation, in one sentence."""
        anchors = self._text.as_framed(link).anchors
        heads, tails = (self._parts(Finding(*anchor[:3])) for anchor in anchors)
        return any(
            self._is_chosen[[head, tail]].all() and self._sentence[head] == self._sentence[tail]
            for head, tail in product(heads, tails)
        )

    def _closest(self, finding: Finding, parts: list[int], *, found: bool) -> Explanation | None:
        """The explanation of the part that was chosen, or else of the one that came closest."""
        options = []
        for part in parts:
            if alone := self._without_search(finding, self._findings[part]):
                comparison, is_chosen = self._compare(part), bool(self._is_chosen[part])
                remark = TOO_LOW if is_chosen and not found else ""
                explanation = alone._replace(found=found, remark=remark, contest=comparison)
                options.append(((not is_chosen, comparison.margin), explanation))
        return min(options, key=lambda option: option[0])[1] if options else None

    def _without_search(self, finding: Finding, proposal: Finding) -> Explanation | None:
        """What the markers, or the pair's rules, say of a proposal by themselves."""
        if finding.spec.is_link:
            return self._text.weigh_link(finding._replace(type=proposal.type))
        for section, span in self._text.spans(finding):
            is_outermost = section.decoding.section == OUTERMOST
            mined_as = section.reasons.level.columns.types[span.state - 1]
            if is_outermost and mined_as == proposal.type and (readings := section.compare(span)):
                shown = finding._replace(type=section.types[span.state - 1], score=proposal.score)
                return Explanation(shown, False, *readings)
        return None

    def _why_not_offered(self, link: Finding) -> Explanation | None:
        """The bound that a relation missed, between two entities that the search chose."""
        if weighed := self._text.weigh_link(link):
            section, frame = next(self._text.frames(link))
            scores = section.decoding.scores[frame]
            margin = scores[section.types.index(weighed.claim.type) + 1] - scores[0]
            remark = CROWDED if margin > MARGIN_FLOOR else WEAK
            return weighed._replace(found=False, contest=JointComparison(remark=remark))
        head, tail = (anchor.type for anchor in self._text.as_framed(link).anchors)
        types_fit = any(
            head_type in ("", head) and tail_type in ("", tail)
            for name, signatures in self._text.plan.scopes[link.layer].of_weights.items()
            for head_type, tail_type in signatures
            if name and link.type in ("", name)  # "no relation" is tried on every pair
        )
        if types_fit:
            return Explanation(link, False, contest=JointComparison(remark=UNLIKELY_PAIR))
        return None

    def _compare(self, part: int) -> JointComparison:
        """The chosen answer for a part's sentence, and the best that differs from it there."""
        space, terms, chosen = self._space, self._terms, self._is_chosen
        bonus = np.zeros(len(chosen))
        if chosen[part]:
            bonus[part] = -np.inf
        else:  # force it and its entities, and bar the parts that exclude it
            rows = slice(*terms.offsets[part : part + 2])
            bonus[terms.others[rows, 1][terms.feature[rows] == 0]] = -np.inf
            bonus[[needed for needed in (part, *space.needs[part]) if needed != NONE]] = _CERTAIN
        sentence = np.searchsorted(space.sentences, part, side="right")
        bounds = space.sentences[sentence - 1 : sentence + 1]
        rival = best_parts(
            space._replace(sentences=bounds), terms, self._weights, bonus, BEAM_WIDTH
        )
        comparison = JointComparison(
            list(self._only_in(chosen, rival, range(*bounds))),
            list(self._only_in(rival, chosen, range(*bounds))),
        )
        return comparison._replace(remark=OFF_THE_BEAM) if comparison.margin < 0 else comparison

    def _only_in(self, ours: np.ndarray, theirs: np.ndarray, parts: range) -> Iterator[JointPart]:
        """What only our answer holds, each with the terms that only it scores. A term of several
        such parts goes to the last."""
        terms, reasons = self._terms, {part: list[Reason]() for part in parts if ours[part]}
        for part in reasons:
            for term in range(*terms.offsets[part : part + 2]):
                members = [k for k in (part, *terms.others[term].tolist()) if k != NONE]
                only_ours = [member for member in members if not theirs[member]]
                if only_ours and ours[members].all():
                    reasons[max(only_ours)] += self._reasons(term)
        for part in reasons:
            if not theirs[part]:
                strongest_first = sorted(reasons[part], key=lambda reason: -reason.weight)
                yield JointPart(self._findings[part], strongest_first)

    def _reasons(self, term: int) -> list[Reason]:
        key, value = self._keys[self._terms.feature[term]], float(self._terms.value[term])
        unstated = [joint_line(key, UNSTATED[key])] if key in UNSTATED else []
        lines = self._text.explainer.joint_lines.get(key, unstated)
        return [Reason(line, round((line.marker_weight or 0) * value, 6)) for line in lines]


def _proposed_findings(search: JointSearch) -> list[Finding]:
    """The entities that were proposed, then the relations, with their probabilities. They have the
    types that the book was mined with."""
    (mentions, probability, *_), _, _, links, names = search.problem[0]
    _, starts, ends = (column.tolist() for column in search.context.batch.offsets(mentions.spans))
    types = [mentions.types[state] for state in mentions.spans.state.tolist()]
    entities = list(map(Entity, starts, ends, types, probability.round(4).tolist()))
    rows = zip(*(column.tolist() for column in links), strict=True)
    return [Finding(*entity[:3], score=entity.score) for entity in entities] + [
        Finding.link(names[name], (entities[head], entities[tail]), share)
        for head, tail, name, _, share in rows
    ]
