"""Help with a rule that is being typed: why it matches nothing, and what would match."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from patternner.errors import PatternnerError
from patternner.kernels.engine import fold
from patternner.review.concordances.search import Concordance, Hits
from patternner.review.page.word_search import searchable
from patternner.review.verdicts import Review
from patternner.rules.rule import OUTSIDE, Choice, Mark, Marker, Pattern, Rule
from patternner.rules.spell import spell, spell_marker
from patternner.text.vocabulary import END, START, Item

_WORD_KINDS = ("form", "lower", "lemma")


def why_unmatched(rule: Rule, concordance: Concordance) -> str:
    """Names the first test at which a rule with no match loses its last."""
    matches = 0
    for number, step in enumerate(rule.steps):
        if (longer := _count(rule, rule.steps[: number + 1], concordance)) != 0:
            matches = longer or 0
        elif not number or _count(rule, [step], concordance) == 0:
            return f"Nothing in the corpus passes the test {spell(step)}."
        else:
            before = " ".join(map(spell, rule.steps[:number]))
            times = {0: "", 1: " once"}.get(matches, f" {matches:,} times")
            return f"The corpus has {before}{times}, but never before {spell(step)}."
    return ""


def respelled(rule: Rule, concordance: Concordance) -> Rule:
    """The rule with each bare word as the corpus spells it, in any case and with any accents."""

    def as_in_corpus(step: Pattern) -> Pattern:
        if not (isinstance(step, Item) and step.kind in _WORD_KINDS):
            return step
        wanted = searchable(step.value)
        spellings = {fold(word) for word in concordance.words if searchable(word) == wanted}
        tests = [Item("lower", spelling) for spelling in sorted(spellings)] or [step]
        return tests[0] if len(tests) == 1 else Choice(tuple((test,) for test in tests))

    return rule._replace(steps=tuple(map(as_in_corpus, rule.steps)))


def with_markers(text: str, types: Sequence[str], review: Review) -> Iterator[Rule]:
    """For a pattern that lacks markers, a rule that marks all its words with each type."""
    for name in types:
        opening, closing = (spell_marker(Marker(kind, name)) for kind in ("open", "close"))
        with suppress(PatternnerError):
            if len((rule := review.parse(f"{opening} {text} {closing}")).marks) == 2:
                yield rule


def best_of(rules: Sequence[Rule], concordance: Concordance, most: int = 3) -> list[Hits]:
    """Those that match, the most often right first."""
    matching = [hits for hits in concordance.find(rules) if len(hits.right)]
    matching.sort(key=lambda hits: -hits.right.sum())
    return [hits for hits in matching if hits.right.any()][:most] or matching[:most]


def _count(rule: Rule, steps: Sequence[Pattern], concordance: Concordance) -> int | None:
    """The matches of some of a rule's steps, or None if they make no pattern by themselves."""
    if all(step in (START, END) for step in steps):
        return None
    marker = rule.marks[0].marker if rule.spec.is_link else OUTSIDE
    part = rule._replace(
        steps=tuple(steps), marks=(Mark(int(steps[0] == START), marker),), weight=None, whole=False
    )
    try:
        return len(concordance.find([part])[0].right)
    except PatternnerError:  # every step is optional
        return None
