"""What decided that a text has a finding, or lacks it.

The possible causes are tried in the order of their precedence: the input, a verdict on a name, a
grammar, the joint search, the weights. Before and after the weights, the finding's layer may name
an obstacle.
"""

from collections.abc import Iterable

from patternner.book.folder.manifest import NAME_VERDICTS
from patternner.document import Span, overlap_test
from patternner.explain.explanation import Explanation, JointComparison
from patternner.explain.joint import UNLIKELY, JointChoices
from patternner.explain.trace import TracedText
from patternner.layers.findings import Finding
from patternner.layers.table import layer_called
from patternner.layers.why_not import TOO_LOW, Standing
from patternner.rules.rule import OUTERMOST, items_in

GIVEN = "It was already in the input."
MARKED = "A rule of the grammar marks it."
FORBIDDEN = "A never rule forbids it."
OVERRULED = "A rule of the grammar marks something else there."
IN_THE_INPUT = "The input already has something else there."
UNMARKED = "No rule marks it."
DELETED = "An earlier run added a tag there, and it was deleted from the file."
_BY_VERDICT = {"accept": "accepted as", "retype": "retyped as", "refuse": "refused"}


class CauseFinder:
    """Makes the explanations of one text."""

    def __init__(self, text: TracedText) -> None:
        self._text = text
        self._joint = JointChoices(text.search, text) if text.search else None

    def explain(self, claims: Iterable[Finding]) -> list[Explanation]:
        """Why each was found, or why not. One with no type takes the type that comes closest."""
        claims = list(claims)
        self._text.prepare(claims)
        return [self._with_chains(self._explain(claim)) for claim in claims]

    def _explain(self, claim: Finding) -> Explanation:
        if claim.spec.sole_type:
            claim = claim._replace(type="")
        found = [finding for finding in self._text.at(claim) if claim.type in ("", finding.type)]
        is_given = found and self._text.was_given(found[0])
        if not is_given and (remark := self._reviewed(claim, is_found=bool(found))):
            return Explanation(found[0] if found else claim, bool(found), remark=remark)
        if found:
            return self._why(found[0])
        if remark := layer_called(claim.layer).why_impossible(claim, self._text):
            return Explanation(claim, False, remark=remark)
        rule, losers = self._text.grammar_decision(claim)
        if rule and rule.force == "never":
            return Explanation(claim, False, remark=FORBIDDEN, rule=rule, losers=losers)
        return self._why_not(claim)._replace(losers=losers)

    def _reviewed(self, claim: Finding, *, is_found: bool) -> str:
        """What a person decided about an entity's name or its tag, if that settles the claim."""
        if claim.spec.in_frames:
            return ""
        span, given = Span(*claim[:2]), self._text.given
        names = self._text.explainer.annotator.names
        verdict = names and names.reviser.verdicts_in(given, [span]).get(span)
        is_deleted = not is_found and overlap_test(given.refused)(*span)
        if is_deleted and not (verdict and verdict.mention):
            return DELETED
        if not verdict or not (
            is_found or not verdict.type or claim.type not in ("", verdict.type)
        ):
            return ""
        subject = "This mention" if verdict.mention else "This name"
        decision = f"{_BY_VERDICT[verdict.kind]} {verdict.type}".rstrip()
        return f"{subject} was {decision} by a reviewer, in {NAME_VERDICTS}."

    def _why(self, finding: Finding) -> Explanation:
        if self._text.was_given(finding):
            return Explanation(finding, True, remark=GIVEN)
        has_score = finding.score is not None
        if has_score and self._joint and (by_search := self._joint.why(finding)):
            return by_search
        if finding.spec.is_link:
            if has_score and (weighed := self._text.weigh_link(finding)):
                return weighed._replace(claim=finding)
        # A descriptor has the score of its relation, so it may lack one and yet be weighed.
        elif has_score or finding.spec.sole_type:
            for section, span in self._text.spans(finding):
                if section.chose(span) and (readings := section.compare(span)):
                    return Explanation(finding, True, *readings)
        rule, losers = self._text.grammar_decision(finding)
        return Explanation(finding, True, remark=MARKED, rule=rule, losers=losers)

    def _why_not(self, claim: Finding) -> Explanation:
        layer, text = layer_called(claim.layer), self._text
        if overruled := self._overruled(claim, layer.competitors(claim, text)):
            return overruled
        if self._joint and (by_search := self._joint.why_not(claim)):
            return by_search
        weigh = self._weigh_link if claim.spec.is_link else self._weigh_span
        standing, explanation = weigh(claim)
        if obstacle := layer.why_not(explanation.claim, standing, text):
            return explanation._replace(remark=obstacle.remark, instead=obstacle.instead)
        if standing == Standing.CHOSEN:
            retyped = self._overruled(claim, text.at(claim))  # by a pass after the book
            return retyped or explanation._replace(remark=TOO_LOW)
        if standing == Standing.BEATEN:
            return explanation
        overruled = self._overruled(claim, text.overlapping(claim))
        return overruled or explanation._replace(remark=UNMARKED)

    def _weigh_link(self, claim: Finding) -> tuple[Standing, Explanation]:
        """How far a missing relation got with the weights, and the readings that show it."""
        if not (weighed := self._text.weigh_link(claim)):
            return Standing.UNTRIED, Explanation(claim, False)
        return Standing.CHOSEN if weighed.found else Standing.BEATEN, weighed._replace(found=False)

    def _weigh_span(self, claim: Finding) -> tuple[Standing, Explanation]:
        """How far a missing span got with the weights. If it was beaten, the readings are those
        of the level and the type with which it came closest."""
        spans, no_readings = self._text.spans(claim), Explanation(claim, False)
        if not spans:
            is_tried = not claim.anchors or any(self._text.frames(claim))
            return Standing.OUTSIDE if is_tried else Standing.UNTRIED, no_readings
        if any(section.chose(span) for section, span in spans):
            return Standing.CHOSEN, no_readings
        options = []
        for section, span in spans:
            if readings := section.compare(span):
                name = "" if claim.spec.sole_type else section.types[span.state - 1]
                option = Explanation(claim._replace(type=name), False, *readings)
                if self._joint and section.decoding.section == OUTERMOST:
                    option = option._replace(contest=JointComparison(remark=UNLIKELY))
                options.append(option)
        if not options:
            return Standing.BARRED, no_readings
        return Standing.BEATEN, min(options, key=lambda option: option.margin)

    def _overruled(self, claim: Finding, rivals: list[Finding]) -> Explanation | None:
        """Blames the first rival that the weights have no say over: the input's or a grammar's."""
        for rival in rivals:
            if self._text.was_given(rival):
                return Explanation(claim, False, remark=IN_THE_INPUT, instead=rival)
            if rule := self._text.grammar_decision(rival).rule:
                return Explanation(claim, False, remark=OVERRULED, rule=rule, instead=rival)
        return None

    def _with_chains(self, explanation: Explanation) -> Explanation:
        """Adds the known facts along each path that a relation's rules follow."""
        claim, paths = explanation.claim, self._text.context.paths
        if not (paths and claim.spec.is_link and claim.anchors in self._text.near_pairs):
            return explanation
        readings = filter(None, (explanation.chosen, explanation.rival))
        rules = [reason.rule for reading in readings for reason in reading.gaps[0].reasons]
        rules += [explanation.rule] if explanation.rule else []
        tested = dict.fromkeys(items_in(step for rule in rules for step in rule.steps))
        chains = paths.of_pair(0, *self._text.near_pairs[claim.anchors])
        return explanation._replace(chains=tuple(chains[item] for item in tested if item in chains))
