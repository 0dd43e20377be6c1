"""Find what decided any claim about a document."""

from itertools import permutations

import numpy as np

from patternner.document import Entity
from patternner.explain.case import Case
from patternner.explain.contests import CROWDED, UNLIKELY, UNLIKELY_PAIR, WEAK
from patternner.explain.contrast import Place, Stage
from patternner.explain.explanation import Contest, Explanation
from patternner.layers.events.arguments import REACH
from patternner.layers.findings import Anchors, Finding
from patternner.layers.joint.proposals import MARGIN_FLOOR
from patternner.layers.paths.fact_graph import Chain
from patternner.layers.relations.pairs import FURTHEST, MOST_BETWEEN
from patternner.rules.layers import ARGUMENTS, DESCRIPTORS, ENTITIES, RELATIONS, TRIGGERS
from patternner.rules.rule import OUTERMOST, items_in

GIVEN = "It was already in the input."
MARKED = "A rule of the grammar marks it."
FORBIDDEN = "A never rule forbids it."
OVERRULED = "A rule of the grammar marks something else there."
TOO_LOW = "It was found, but scores below the minimum."
UNMARKED = "No rule marks it."
OFF_TOKENS = "It does not start and end where tokens do."
OVER_THE_END = "It runs over the end of a sentence."
ELSEWHERE = "It is not in the sentence of its trigger, or of its pair."
TAKEN = "It overlaps an entity of the input or of a grammar."
IN_THE_INPUT = "The input already has something else there."
NOT_ENTITIES = "Its head or its tail is not among the entities that were found."
NOT_A_TRIGGER = "Its trigger was not found."
TOO_FAR = f"Its entities are more than {FURTHEST} tokens or {MOST_BETWEEN} entities apart."
APART = "Its entities are in different sentences."
OUT_OF_REACH = f"It reaches more than {REACH} tokens from its trigger."
WRONG_TYPES = "The corpus never had it between entities of these types, so it is not tried."
WRONG_ORDER = "The corpus had no descriptor for these types in this order, so none is tried."
REVERSED = "It gives way to a relation that runs the other way."


class Inquiry:
    def __init__(self, case: Case) -> None:
        self._case = case

    def explain(self, claim: Finding) -> Explanation:
        """Why it was found, or why not. With no type, the type that comes closest is taken."""
        own = self._explain(claim._replace(type="") if claim.layer == DESCRIPTORS else claim)
        return own._replace(chains=self._chains(own)) if claim.layer == RELATIONS else own

    def frames_around(self, claim: Finding) -> list[Anchors]:
        """The triggers of an argument's sentence; or the pairs there that could have a descriptor,
        which are those that have one if any does."""
        near = [own for own in self._case.claims if self._case.together(claim, own)]
        if claim.layer == ARGUMENTS:
            return [(Entity(*own[:3]),) for own in near if own.layer == TRIGGERS]
        same = [own.anchors for own in near if own.layer == claim.layer and own[:2] == claim[:2]]
        entities = [Entity(*own[:3]) for own in near if own.layer == ENTITIES]
        pairs = (claim._replace(anchors=pair) for pair in permutations(entities, 2))
        return same or [own.anchors for own in pairs if any(self._case.places(own))]

    def _explain(self, claim: Finding) -> Explanation:
        if same := [own for own in self._case.at(claim) if claim.type in ("", own.type)]:
            return self._why(same[0])
        if remark := self._misplaced(claim):
            return Explanation(claim, False, remark=remark)
        rule, losers = self._case.ruling(claim)
        if rule and rule.force == "never":
            return Explanation(claim, False, remark=FORBIDDEN, rule=rule, losers=losers)
        own = self._why_unrelated(claim) if claim.layer == RELATIONS else self._why_not(claim)
        return own._replace(losers=losers)

    def _why(self, claim: Finding) -> Explanation:
        if claim.bare in self._case.given:
            return Explanation(claim, True, remark=GIVEN)
        if claim.score is not None and (own := self._jointly(claim, found=True)):
            return own
        if claim.layer == RELATIONS and claim.score is not None and (own := self._weighed(claim)):
            return own._replace(claim=claim)
        # A descriptor has the score of its relation, whoever marked it.
        may_be_weighed = claim.score is not None or claim.layer == DESCRIPTORS
        for stage, span in self._case.places(claim) if may_be_weighed else ():
            if stage.chose(span) and (readings := stage.contrast(span)):
                return Explanation(claim, True, *readings)
        rule, losers = self._case.ruling(claim)
        return Explanation(claim, True, remark=MARKED, rule=rule, losers=losers)

    def _why_not(self, claim: Finding) -> Explanation:
        if claim.layer == ENTITIES and (own := self._jointly(claim, found=False)):
            return own
        places, options = list(self._case.places(claim)), []
        if claim.layer == DESCRIPTORS and (decided := self._why_undescribed(claim, places)):
            return decided
        if any(stage.chose(span) for stage, span in places):
            return Explanation(claim, False, remark=TOO_LOW)
        for stage, span in places:
            if readings := stage.contrast(span):
                name = stage.types[span.state - 1] * (claim.layer != DESCRIPTORS)
                own = Explanation(claim._replace(type=name), False, *readings)
                if self._case.contests and stage.step.section == OUTERMOST:
                    own = own._replace(contest=Contest(remark=UNLIKELY))
                options.append(own)
        if options:
            return min(options, key=lambda own: own.margin)
        rivals = [
            own
            for own in self._case.claims
            if (own.layer, own.anchors) == (claim.layer, claim.anchors)
            and max(own.start, claim.start) < min(own.end, claim.end)
        ]
        if claim.layer == ENTITIES:
            return Explanation(claim, False, remark=TAKEN if rivals else UNMARKED)
        return self._obstructed(claim, rivals) or Explanation(claim, False, remark=UNMARKED)

    def _why_undescribed(
        self, claim: Finding, places: list[tuple[Stage, Place]]
    ) -> Explanation | None:
        """Two entities have one descriptor, whichever is the head."""
        linked = [own for own in self._case.claims if set(own.anchors) == set(claim.anchors)]
        if own := self._obstructed(claim, [own for own in linked if own.layer == DESCRIPTORS]):
            return own
        is_chosen = any(stage.chose(span) for stage, span in places)
        back = [own for own in linked if own.anchors != claim.anchors]
        if back and (is_chosen or not places):
            return Explanation(claim, False, remark=REVERSED, instead=back[0])
        is_tried = any(self._case.frames(claim))
        if self._case.plan.weighed(DESCRIPTORS) and (
            not is_tried or (is_chosen and not self._case.min_score)
        ):
            return Explanation(claim, False, remark=WRONG_ORDER)
        return None

    def _why_unrelated(self, claim: Finding) -> Explanation:
        back = self._case.at(claim._replace(anchors=claim.anchors[::-1]))
        given = [own for own in back if own.bare in self._case.given]
        if obstructed := self._obstructed(claim, [*self._case.at(claim), *given]):
            return obstructed
        was_searched = self._case.contests and self._case.contests.judged(
            self._case.seen(claim).anchors
        )
        if was_searched and (own := self._jointly(claim, found=False) or self._unoffered(claim)):
            return own
        if not (weighed := self._weighed(claim)):
            names = self._case.plan.weighed(RELATIONS)
            has_weights = claim.type in names or (names and not claim.type)
            return Explanation(claim, False, remark=WRONG_TYPES if has_weights else UNMARKED)
        if not weighed.found:
            return weighed
        if back and (back[0].score is None or back[0].score >= (weighed.claim.score or 0)):
            return weighed._replace(found=False, remark=REVERSED, instead=back[0])
        return weighed._replace(found=False, remark=TOO_LOW)

    def _jointly(self, claim: Finding, *, found: bool) -> Explanation | None:
        """The joint search's account, if a claim was offered to it and that decided."""
        if not (contests := self._case.contests):
            return None
        options = []
        name = (
            self._case.plan.as_mined.get(claim.type, claim.type)
            if claim.layer == ENTITIES
            else claim.type
        )
        for own in contests.proposed(self._case.seen(claim)._replace(type=name)):
            if (chose := contests.chose(own)) is None or (found and not chose):
                continue  # it is fixed, or was found inside another entity
            if local := self._alone(claim, own):
                remark = TOO_LOW * (chose and not found)
                local = local._replace(found=found, remark=remark, contest=contests.contest(own))
                options.append((not chose, local.contest.margin if local.contest else 0, local))
        return min(options, key=lambda own: own[:2])[2] if options else None

    def _alone(self, claim: Finding, proposal: Finding) -> Explanation | None:
        """What the markers or the pair's rules say of a proposal, without the joint search."""
        if claim.layer == RELATIONS:
            return self._weighed(claim._replace(type=proposal.type))
        for stage, span in self._case.places(claim):
            state = span.state - 1
            is_same = stage.level.columns.types[state] == proposal.type
            if stage.step.section == OUTERMOST and is_same and (readings := stage.contrast(span)):
                shown = claim._replace(type=stage.types[state], score=proposal.score)
                return Explanation(shown, False, *readings)
        return None

    def _unoffered(self, claim: Finding) -> Explanation | None:
        """For a relation between two entities that the joint search chose."""
        if weighed := self._weighed(claim):
            stage, frame = next(self._case.frames(claim))
            scores = stage.step.scores[frame]
            margin = scores[stage.types.index(weighed.claim.type) + 1] - scores[0]
            contest = Contest(remark=CROWDED if margin > MARGIN_FLOOR else WEAK)
            return weighed._replace(found=False, contest=contest)
        head, tail = (own.type for own in self._case.seen(claim).anchors)
        is_tried = any(
            one in ("", head) and other in ("", tail)
            for name, own in self._case.plan.scopes[RELATIONS].of_weights.items()
            for one, other in own
            if claim.type in ("", name)
        )
        return (
            Explanation(claim, False, contest=Contest(remark=UNLIKELY_PAIR)) if is_tried else None
        )

    def _weighed(self, claim: Finding) -> Explanation | None:
        """What the weights alone say of a relation, if they were asked."""
        for stage, frame in self._case.frames(claim):
            scores, names = stage.step.scores[frame], ["", *stage.types]
            best, *others = (k for k in np.argsort(-scores, kind="stable") if scores[k] > -np.inf)
            wanted = [k for k in (best, *others) if k and claim.type in ("", names[k])]
            if wanted:
                found = bool(wanted[0] == best)
                odds = np.exp(scores - scores[best], dtype=float)
                score = round(float(odds[wanted[0]] / odds.sum()), 4)
                chosen, rival = (
                    stage.link(frame, k) for k in (best, (others if found else wanted)[0])
                )
                claim = claim._replace(type=names[wanted[0]], score=score)
                return Explanation(claim, found, chosen, rival)
        return None

    def _chains(self, explanation: Explanation) -> tuple[Chain, ...]:
        claim, _, chosen, rival, _, rule, *_ = explanation
        if not (self._case.scene.paths and claim.anchors in self._case.near_pairs):
            return ()
        rules = [reason.rule for own in (chosen, rival) if own for reason in own.gaps[0].reasons]
        tested = items_in(step for own in (*rules, rule) if own for step in own.steps)
        paths = self._case.scene.paths.of_pair(0, *self._case.near_pairs[claim.anchors])
        return tuple(paths[item] for item in dict.fromkeys(tested) if item in paths)

    def _obstructed(self, claim: Finding, rivals: list[Finding]) -> Explanation | None:
        """The first of some claims that the weights could not overrule."""
        for rival in rivals:
            if rival.bare in self._case.given:
                return Explanation(claim, False, remark=IN_THE_INPUT, instead=rival)
            if rule := self._case.ruling(rival).rule:
                return Explanation(claim, False, remark=OVERRULED, rule=rule, instead=rival)
        return None

    def _misplaced(self, claim: Finding) -> str:
        """Why no rule could make a claim, if none could."""
        first, past = self._case.positions(claim)
        layer = TRIGGERS if claim.layer == ARGUMENTS else ENTITIES
        for anchor in claim.anchors:
            if anchor.type not in (own.type for own in self._case.at(Finding(*anchor[:3], layer))):
                return NOT_A_TRIGGER if layer == TRIGGERS else NOT_ENTITIES
        on_tokens = first < past and self._case.snapped(Entity(*claim[:3])) == Entity(*claim[:3])
        if claim.layer != RELATIONS and not on_tokens:
            return OFF_TOKENS
        if len(claim.anchors) == 2 and claim.anchors not in self._case.near_pairs:
            return TOO_FAR if self._case.together(*claim.anchors) else APART
        if claim.layer != RELATIONS and not self._case.together(claim, *claim.anchors[-1:]):
            return ELSEWHERE if self._case.together(claim) else OVER_THE_END
        if claim.layer != ARGUMENTS:
            return ""
        start, end = self._case.positions(claim.anchors[0])
        return OUT_OF_REACH if first < start - REACH or past > end + REACH else ""
