"""A book's mistakes, by the rule that did most to cause them."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from patternner.document import Document, outermost
from patternner.explain.account import Account
from patternner.explain.explainer import Explainer
from patternner.explain.explanation import Explanation, Gap, Part
from patternner.layers.findings import Finding, findings_of, scored_as
from patternner.rules.layers import ARGUMENTS, ENTITIES, RELATIONS, TRIGGERS
from patternner.rules.rule import Rule
from patternner.scoring.report import judged, judged_layers
from patternner.scoring.slots import overlapping_groups

NO_EVIDENCE = "No rule spoke for the wrong reading; too few spoke for the right one."
UNKNOWN_TYPE = "The book does not have this type."
WRONG_ENTITY = "It rests on an entity that the corpus does not have."
WRONG_TRIGGER = "It rests on a trigger that the corpus does not have."


class Mistake(NamedTuple):
    """A place where the two sides differ in one layer, with what only one of them has."""

    document: Document
    gold: list[Finding]
    found: list[Finding]

    @property
    def layer(self) -> str:
        return (self.gold or self.found)[0].layer


class Blame(NamedTuple):
    cause: Rule | str
    """A rule, or why none is to blame."""
    mistakes: list[Mistake]
    """They are all of one layer."""


def blame(
    gold: Sequence[Document],
    found: Sequence[Document],
    explainer: Explainer,
    min_score: float,
    *,
    nested: bool,
    given_entities: bool = False,
) -> list[Blame]:
    """Rules first, and those with the most mistakes first. `found` is the explainer's own work.
    A layer that the gold lacks is not judged."""
    groups = defaultdict[tuple[str, Rule | str], list[Mistake]](list)
    layers = {claim.layer for document in gold for claim in findings_of(document)}
    for document, annotated in zip(gold, found, strict=True):
        mistakes = [own for own in _mistakes(document, annotated, nested) if own.layer in layers]
        if mistakes:
            entities = document.entities if given_entities else ()
            blank = replace(document, entities=entities, relations=(), events=())
            account, truth = (
                Account(explainer, blank, min_score),
                {c.bare for c in findings_of(document)},
            )
            for mistake in mistakes:
                cause = _cause(mistake, account, truth, explainer.types.get(mistake.layer, ()))
                groups[mistake.layer, cause].append(mistake)
    blames = [Blame(cause, mistakes) for (_, cause), mistakes in groups.items()]
    return sorted(blames, key=lambda own: (isinstance(own.cause, str), -len(own.mistakes)))


def _mistakes(gold: Document, found: Document, nested: bool) -> Iterator[Mistake]:
    wanted, given = (_judged(side, gold, nested) for side in (gold, found))
    places = defaultdict[Hashable, tuple[list[Finding], list[Finding]]](lambda: ([], []))
    for side, (own, others) in enumerate(((wanted, given), (given, wanted))):
        for claim in (claim for key, claim in own.items() if key not in others):
            # The wrong direction is one mistake, and so is the wrong type of trigger.
            places[claim.layer, frozenset(one[:2] for one in claim.anchors)][side].append(claim)
    for sides in places.values():
        yield from (Mistake(gold, *group) for group in overlapping_groups(*sides))


def _judged(side: Document, gold: Document, nested: bool) -> dict[Finding, Finding]:
    entities = judged(side, gold) if nested else outermost(judged(side, gold))
    later = (own for own in findings_of(judged_layers(side, gold)) if own.layer != ENTITIES)
    return {scored_as(own): own for own in (*findings_of(Document("", tuple(entities))), *later)}


def _cause(
    mistake: Mistake, account: Account, truth: Container[Finding], types: Container[str]
) -> Rule | str:
    if not mistake.gold:
        claim, is_argument = mistake.found[0], mistake.layer == ARGUMENTS
        layer = TRIGGERS if is_argument else ENTITIES
        if any(Finding(*anchor[:3], layer) not in truth for anchor in claim.anchors):
            return WRONG_TRIGGER if is_argument else WRONG_ENTITY
        return _culprit(account.why(claim))
    if by_grammar := [claim for claim in mistake.found if claim.score is None]:
        return _culprit(account.why(by_grammar[0]))
    if (name := mistake.gold[0].type) and name not in types:
        return UNKNOWN_TYPE
    explanation = account.why(mistake.gold[0].bare)
    # It may lie inside a wrong entity, or have lost to the relation that runs the other way.
    if mistake.found and (
        explanation.found or (explanation.instead and mistake.layer == RELATIONS)
    ):
        explanation = account.why(mistake.found[0])
    return _culprit(explanation)


def _culprit(explanation: Explanation) -> Rule | str:
    """The rule that gives the chosen reading most of its lead. An intercept is nobody's fault."""
    if explanation.remark or not explanation.chosen or not explanation.rival:
        remark = explanation.contest.remark if explanation.contest else ""
        return explanation.rule or explanation.remark or remark
    leads, contest = defaultdict[Rule, float](float), explanation.contest
    sides: tuple[Sequence[Gap | Part], ...] = explanation.chosen.gaps, explanation.rival.gaps
    if contest and explanation.weights_agree != explanation.found:  # the search overruled them
        sides = contest.chosen, contest.rival
    for sign, side in zip((1, -1), sides, strict=True):
        for rule, weight in (reason for own in side for reason in own.reasons):
            leads[rule] += sign * weight * bool(rule.steps)
    guilty = [rule for rule, lead in leads.items() if lead > 1e-9]
    return max(guilty, key=leads.__getitem__) if guilty else NO_EVIDENCE
