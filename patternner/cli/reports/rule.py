"""What `patternner rules show` prints."""

import shutil
import textwrap
from collections.abc import Iterator, Mapping

from patternner.book.listing import ListedRule
from patternner.cli.console import count
from patternner.review.concordances.survey import Survey
from patternner.rules.describe import describe
from patternner.rules.spell import spell_rule, spell_weight


def rule_details(
    entry: ListedRule, lists: Mapping[str, str], survey: Survey | None
) -> Iterator[str]:
    """The lines of `rules show`. A survey is of just this rule."""
    rule = entry.rule
    yield f"{entry.place}: {spell_rule(rule)}  {spell_weight(rule)}\n"
    yield from textwrap.wrap(describe(rule, lists), min(shutil.get_terminal_size().columns, 100))
    if rule.support is not None:
        yield (
            f"Where it was mined, it was right {count(rule.support, 'time')} (its support), "
            f"in {rule.confidence:.0%} of its matches."
        )
    note = f". Note: {entry.note}" if entry.note else ""
    yield f"Verdict: {entry.verdict or 'none yet'}{note}"
    if survey and rule.is_joint:
        yield "\nIt has no pattern to look up. `patternner explain` shows where it counts."
    elif survey:
        yield from _examples(survey)


def _examples(survey: Survey) -> Iterator[str]:
    (usage,) = survey.usages
    precision = f": precision {usage.precision:.0%}" if usage.matches else ""
    yield (
        f"\nIn this corpus it has {count(usage.matches, 'match', 'matches')}, "
        f"{usage.right:,} with its markers{precision}."
    )
    yield survey.caveat
    sides = {"Examples": usage.examples, "Counter-examples": usage.counter_examples}
    for title, quotations in sides.items():
        if quotations:
            yield f"\n{title}:"
        for quotation in quotations:
            yield f"  {quotation._replace(annotation='')}"
            if quotation.annotation:
                yield f"      {quotation.document} has {quotation.annotation}"
