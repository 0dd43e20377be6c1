"""A book's mistakes, grouped by the rule that did most to cause them."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from patternner.document import Document, outermost
from patternner.explain.account import Account
from patternner.explain.explainer import Explainer
from patternner.explain.explanation import Explanation
from patternner.layers.findings import Finding, findings_of, scored_as
from patternner.rules.rule import Rule
from patternner.scoring.report import scorable
from patternner.scoring.slots import overlapping_groups

NO_EVIDENCE = "No rule spoke for the wrong reading; too few spoke for the right one."
UNKNOWN_TYPE = "The book does not have this type."
WRONG_ENTITY = "It rests on an entity that the corpus does not have."
WRONG_TRIGGER = "It rests on a trigger that the corpus does not have."

Cause = Rule | str
"""The rule that is to blame, or why none is."""


class Mistake(NamedTuple):
    """A place where the two sides differ in one layer, with what only one of them has."""

    document: Document
    gold: list[Finding]
    found: list[Finding]

    @property
    def layer(self) -> str:
        return (self.gold or self.found)[0].layer


class Blame(NamedTuple):
    """The mistakes of one layer that have one cause."""

    layer: str
    cause: Cause
    mistakes: list[Mistake]


def blame(
    gold: Sequence[Document],
    found: Sequence[Document],
    explainer: Explainer,
    min_score: float,
    *,
    nested: bool,
    given_entities: bool = False,
) -> list[Blame]:
    """Rules first, and those with the most mistakes first. `found` is the explainer's work.
    A layer that the gold lacks is not judged."""
    groups = defaultdict[tuple[str, Cause], list[Mistake]](list)
    layers = {finding.layer for document in gold for finding in findings_of(document)}
    for document, annotated in zip(gold, found, strict=True):
        mistakes = [m for m in _mistakes(document, annotated, nested) if m.layer in layers]
        if not mistakes:
            continue
        entities = document.entities if given_entities else ()
        blank = replace(document, entities=entities, relations=(), events=())
        causes = _causes(mistakes, Account(explainer, blank, min_score), explainer.types)
        for mistake, cause in zip(mistakes, causes, strict=True):
            groups[mistake.layer, cause].append(mistake)
    blames = [Blame(layer, cause, mistakes) for (layer, cause), mistakes in groups.items()]
    return sorted(blames, key=lambda group: (isinstance(group.cause, str), -len(group.mistakes)))


def _mistakes(gold: Document, found: Document, nested: bool) -> Iterator[Mistake]:
    wanted, given = (_scored_findings(side, gold, nested) for side in (gold, found))
    frames = defaultdict[Hashable, tuple[list[Finding], list[Finding]]](lambda: ([], []))
    for side, (ours, theirs) in enumerate(((wanted, given), (given, wanted))):
        for key, finding in ours.items():
            if key not in theirs:
                # The wrong direction is one mistake, and so is the wrong type of trigger.
                anchors = frozenset(anchor[:2] for anchor in finding.anchors)
                frames[finding.layer, anchors][side].append(finding)
    for sides in frames.values():
        yield from (Mistake(gold, *group) for group in overlapping_groups(*sides))


def _scored_findings(side: Document, gold: Document, nested: bool) -> dict[Finding, Finding]:
    """The findings of one side that count, each under what has to be right of it."""
    side = scorable(side, gold)
    entities = Document("", side.entities if nested else tuple(outermost(side.entities)))
    later = (finding for finding in findings_of(side) if finding.spec.in_frames)
    return {scored_as(finding): finding for finding in (*findings_of(entities), *later)}


def _causes(
    mistakes: Sequence[Mistake], account: Account, types: Mapping[str, Container[str]]
) -> list[Cause]:
    """For the mistakes of one document, whose explanations are asked for together."""
    truth = {finding.bare for finding in findings_of(mistakes[0].document)}
    questions = [_question(mistake, truth, types.get(mistake.layer, ())) for mistake in mistakes]
    asked = {i: claim for i, claim in enumerate(questions) if isinstance(claim, Finding)}
    answers = dict(zip(asked, account.explain(asked.values()), strict=True))
    # What is missing may lie inside a wrong entity, or have lost to a relation that runs the
    # other way. The question is then why that one was found.
    asked_next = {
        i: mistakes[i].found[0]
        for i, why in answers.items()
        if mistakes[i].found
        and asked[i] not in mistakes[i].found
        and (why.found or (why.instead and why.claim.spec.is_link))
    }
    answers.update(zip(asked_next, account.explain(asked_next.values()), strict=True))
    return [
        question if isinstance(question, str) else _cause_in(answers[i])
        for i, question in enumerate(questions)
    ]


def _question(mistake: Mistake, truth: Container[Finding], types: Container[str]) -> Finding | str:
    """The finding to ask about, or else a cause that is plain without asking."""
    if not mistake.gold:
        wrong = mistake.found[0]
        anchors = (Finding(*anchor[:3], wrong.spec.anchor_layer) for anchor in wrong.anchors)
        if any(anchor not in truth for anchor in anchors):
            return WRONG_ENTITY if wrong.spec.is_paired else WRONG_TRIGGER
        return wrong
    if by_grammar := [finding for finding in mistake.found if finding.score is None]:
        return by_grammar[0]
    missed = mistake.gold[0]
    return UNKNOWN_TYPE if missed.type and missed.type not in types else missed.bare


def _cause_in(explanation: Explanation) -> Cause:
    """The rule that gives the chosen reading most of its lead. An intercept is nobody's fault."""
    chosen, rival, joint = explanation.chosen, explanation.rival, explanation.contest
    if explanation.remark or not chosen or not rival:
        return explanation.rule or explanation.remark or (joint.remark if joint else "")
    leading = (rule for rule, lead, _ in explanation.leads() if rule.steps and lead > 0)
    return next(leading, NO_EVIDENCE)
