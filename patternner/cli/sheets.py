"""patternner rules export and import"""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from patternner.cli import options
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
from patternner.cli.verdicts import Model, open_review
from patternner.errors import PatternnerError

_FORMATS = ("csv", "xlsx", "html")


def export(
    corpus: Corpus = None,
    model: options.Model = None,
    language: options.Language = None,
    out: options.Out = None,
    to: Annotated[
        str | None, Option(metavar="FORMAT", help="csv, xlsx or html. [default: as --out ends]")
    ] = None,
    names: Annotated[
        bool, Option("--names", help="Include the rules that quote names of the corpus.")
    ] = False,
    cues: Annotated[bool, Option("--cues", help="Include the cues.")] = False,
    layer: Layer = None,
    type_: Type = None,
    word: Word = None,
    min_support: MinSupport = 0,
    unreviewed: Unreviewed = False,
    limit: Limit = None,
    examples: Examples = 3,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Write a spreadsheet for verdicts, or an HTML report.

    It quotes no text unless you name a corpus or give --names.
    """
    from patternner.book.listing import for_export, list_rules
    from patternner.formats import refuse_overwriting
    from patternner.formats.writing import output_stream
    from patternner.review import html_report as report
    from patternner.review import sheets
    from patternner.review.sheet_import import refuse_losing_verdicts

    to = (to or (out.suffix[1:] if out else "") or "csv").lower()
    if to not in _FORMATS:
        raise PatternnerError(f"rules cannot be exported as {to}. Use --to {', '.join(_FORMATS)}.")
    if to == "xlsx" and not out:
        raise PatternnerError("name the workbook, as in --out rules.xlsx.")
    refuse_overwriting(out, [*(corpus or ()), *([model] if model else [])])
    book = open_book(model, language).contents
    if out and model:
        refuse_losing_verdicts(model, out)
    wanted = [""] if unreviewed else None
    listed = list_rules(
        book, layer=layer, type=type_, word=word, min_support=min_support, verdicts=wanted
    )
    chosen, left_out = for_export(listed, names=names, cues=cues)
    chosen = chosen[:limit]
    survey = surveyed(book, [e.rule for e in chosen], corpus, examples, from_, encoding, columns)
    if to == "html":
        data = report.as_html(
            model.resolve().name if model else book.language, book, chosen, survey
        )
    else:
        data = (sheets.as_csv if to == "csv" else sheets.as_xlsx)(book, chosen, survey)
    with output_stream(out) as file:
        file.write(data)
    say(f"Exported {count(len(chosen), 'rule')}" + (f" to {out}." if out else "."))
    for option, number in left_out.items():
        say(f"Left out {count(number, 'line')} that --{option} would add.")
    if survey:
        say(f"The examples quote the corpus.\n{survey.caveat}")


def import_verdicts(
    sheet: Annotated[Path, Argument(metavar="FILE", help="An exported xlsx or CSV, filled in.")],
    model: Model,
    encoding: options.Encoding = None,
) -> None:
    """Take the verdicts and notes from a spreadsheet."""
    from patternner.review.sheet_import import read_sheet

    review = open_review(model)
    decisions, ignored = read_sheet(review, sheet, encoding)
    review.record(decisions)
    kinds = Counter(decision.kind or "withdraw" for decision in decisions)
    tally = ", ".join(f"{kind} {number:,}" for kind, number in sorted(kinds.items()))
    say(f"Imported {count(len(decisions), 'change')}{f': {tally}' if tally else ''}.")
    if ignored:
        say(
            f"warning: ignored {count(len(ignored), 'changed weight')}, the first in row "
            f"{ignored[0]}. A weight is taken only with the verdict pin."
        )
