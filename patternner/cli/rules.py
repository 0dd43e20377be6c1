"""patternner rules"""

import shutil
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from patternner.cli import diff, options, sheets, verdicts
from patternner.cli.console import count, say
from patternner.cli.inputs import open_book
from patternner.cli.selection import (
    Corpus,
    Examples,
    Layer,
    Limit,
    MinSupport,
    Type,
    Unreviewed,
    Word,
    surveyed,
)
from patternner.files.terminal import safe, safe_json

if TYPE_CHECKING:
    from patternner.book.listing import ListedRule
    from patternner.review.concordances.survey import Survey

app = Typer(help="Read a rule book, and give verdicts on its rules.", no_args_is_help=True)


@app.command("list")
def list_rules(
    model: options.Model = None,
    language: options.Language = None,
    layer: Layer = None,
    type_: Type = None,
    word: Word = None,
    min_support: MinSupport = 0,
    unreviewed: Unreviewed = False,
    kinds: Annotated[
        list[str] | None,
        Option("--verdict", metavar="KIND", help="Only accept, reject, pin or note. Repeatable."),
    ] = None,
    order: Annotated[
        str, Option("--sort", metavar="BY", help="usefulness, support or weight.")
    ] = "usefulness",
    limit: Limit = None,
    as_json: options.AsJson = False,
) -> None:
    """List the rules, then the cues, the most useful first."""
    from patternner.book.listing import list_rules
    from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT

    book = open_book(model, language).contents
    wanted = [*(kinds or ()), *[""] * unreviewed] or ["", ACCEPT, PIN]
    listed = list_rules(
        book,
        layer=layer,
        type=type_,
        word=word,
        min_support=min_support,
        verdicts=wanted,
        order=order,
    )
    for entry in listed[:limit]:
        print(safe_json(entry.as_dict()) if as_json else safe(_line(entry)))
    if not listed:
        say("No rule passes these filters.")
    elif limit is not None and limit < len(listed):
        cues = sum(entry.rule.support is None and not entry.verdict for entry in listed)
        split = f": {count(len(listed) - cues, 'rule')} and {count(cues, 'cue')}"
        say(f"These are the first {limit:,} of {len(listed):,}{split if cues else ''}.")
    rejected = sum(verdict.kind == REJECT for verdict in book.verdicts.values())
    if rejected and not kinds and not unreviewed:
        say(f"Not listed: {count(rejected, 'rejected rule')}. See --verdict reject.")


@app.command()
def show(
    name: Annotated[
        str,
        Argument(metavar="ID", help="A rule's id; or a class or list, as '~president' or @city."),
    ],
    corpus: Corpus = None,
    model: options.Model = None,
    language: options.Language = None,
    examples: Examples = 5,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Read a rule in plain words, with examples from a corpus.

    Given a word class or a word list, this lists its words.
    """
    from patternner.book.listing import ListedRule, grammar_rule, known_rules, members, plain_id
    from patternner.rules.spell import spell_rule

    book = open_book(model, language).contents
    if rule := known_rules(book).get(plain_id(name)):
        survey = surveyed(book, [rule], corpus, examples, from_, encoding, columns)
        _print_rule(ListedRule.of(rule, book.verdicts), book.lists, survey)
    elif rule := grammar_rule(book, plain_id(name)):
        print(safe(f"{rule.file}:{rule.line}: {spell_rule(rule)}"))
    else:
        words = members(book, name)
        say(f"{name} has {count(len(words), 'entry', 'entries')}:")
        print(safe("\n".join(words)))


for command in (verdicts.accept, verdicts.reject, verdicts.withdraw):
    app.command()(command)
for typed in (verdicts.edit, verdicts.add):  # a weight such as -1.5 is no option
    app.command(context_settings={"ignore_unknown_options": True})(typed)
app.command()(sheets.export)
app.command("import")(sheets.import_verdicts)
app.command()(diff.diff)


def _line(entry: "ListedRule") -> str:
    from patternner.book.listing import section_note
    from patternner.rules.spell import spell_rule

    rule = entry.rule
    line = f"{entry.id}  {spell_rule(rule):44} {rule.marker_weight:+6.2f}"
    if rule.support is not None:
        line += f"  support {rule.support:<4} conf {rule.confidence:.2f}"
    line += "".join(f"  {own}" for own in (section_note(rule), entry.verdict) if own)
    return line + f"\n{'':12}note: {' '.join(entry.note.split())}" * bool(entry.note)


def _print_rule(entry: "ListedRule", lists: Mapping[str, str], survey: "Survey | None") -> None:
    from patternner.rules.describe import describe
    from patternner.rules.layers import JOINT
    from patternner.rules.spell import spell_rule, spell_weight

    rule, width = entry.rule, min(shutil.get_terminal_size().columns, 100)
    lines = [f"{entry.place}: {spell_rule(rule)}  {spell_weight(rule)}", ""]
    lines += textwrap.wrap(describe(rule, lists), width)
    if rule.support is not None:
        lines.append(
            f"Where it was mined, it was right {count(rule.support, 'time')} (its support), "
            f"in {rule.confidence:.0%} of its matches."
        )
    lines.append(
        f"Verdict: {entry.verdict or 'none yet'}" + f". Note: {entry.note}" * bool(entry.note)
    )
    if survey and rule.layer == JOINT:
        lines.append("\nIt has no pattern to look up. `patternner explain` shows where it counts.")
    elif survey:
        (usage,) = survey.usages
        precision = f": precision {usage.precision:.0%}" if usage.matches else ""
        lines += [
            f"\nIn this corpus it has {count(usage.matches, 'match', 'matches')}, "
            f"{usage.right:,} with its markers{precision}.",
            survey.caveat,
        ]
        sides = {"Examples": usage.examples, "Counter-examples": usage.counter_examples}
        for title, quotations in sides.items():
            lines += [f"\n{title}:"] if quotations else []
            for quotation in quotations:
                lines.append(f"  {quotation._replace(annotation='')}")
                if quotation.annotation:
                    lines.append(f"      {quotation.document} has {quotation.annotation}")
    print(safe("\n".join(lines)))
    if not survey:
        say("Name a corpus after the id to see examples and counter-examples.")
