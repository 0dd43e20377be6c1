"""patternner rules: list, show, export and diff. Its other commands are in `verdicts`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from patternner.cli import options, verdicts
from patternner.cli.commands import Commands, Option, Positional
from patternner.cli.console import count, note_suffix, print_lines, say
from patternner.cli.inputs import InputReader, open_book
from patternner.errors import PatternnerError
from patternner.files.terminal import safe_json

if TYPE_CHECKING:
    from patternner.book.contents import Book
    from patternner.book.listing import ListedRule
    from patternner.review.concordances.survey import Survey

app = Commands(help="Read a rule book, and give verdicts on its rules.")

OnlyLayer = Annotated[
    str | None,
    Option("--layer", metavar="LAYER", help="Only rules for entities, relations, triggers…"),
]
OnlyType = Annotated[
    str | None, Option("--type", metavar="TYPE", help="Only rules that mark this.")
]
OnlyWord = Annotated[
    str | None,
    Option("--word", metavar="WORD", help="Only rules that test this, as in mr, PROPN or @city."),
]
MinSupport = Annotated[
    int, Option("--min-support", "--support", metavar="N", help="Only rules this often right.")
]
Unreviewed = Annotated[bool, Option("--unreviewed", help="Only rules that have no verdict.")]
Corpus = Annotated[
    list[options.Location] | None,
    options.locations("CORPUS", "Annotated text to take examples from."),
]
Examples = Annotated[
    int, Option("--examples", metavar="N", min=0, help="Examples, and as many counter-examples.")
]
_EXPORT_FORMATS = ("csv", "xlsx", "html")


def list_(
    model: options.Model = None,
    language: options.Language = None,
    layer: OnlyLayer = None,
    type_: OnlyType = None,
    word: OnlyWord = None,
    min_support: MinSupport = 0,
    unreviewed: Unreviewed = False,
    kinds: Annotated[
        list[str] | None,
        Option("--verdict", metavar="KIND", help="Only accept, reject, pin or note. Repeatable."),
    ] = None,
    order: Annotated[
        str, Option("--sort", metavar="BY", help="usefulness, support or weight.")
    ] = "usefulness",
    limit: options.Limit = None,
    as_json: options.AsJson = False,
) -> None:
    """List the rules, then the cues, the most useful first."""
    from patternner.book.listing import list_rules
    from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT

    book = open_book(model, language).without_entries
    wanted = [*(kinds or ()), ""] if unreviewed else kinds
    listed = list_rules(
        book,
        layer=layer,
        type=type_,
        word=word,
        min_support=min_support,
        verdicts=wanted or ["", ACCEPT, PIN],
        order=order,
    )
    print_lines(safe_json(entry.as_dict()) if as_json else _row(entry) for entry in listed[:limit])
    if not listed:
        say("No rule passes these filters.")
    elif limit is not None and limit < len(listed):
        cues = sum(entry.rule.support is None and not entry.verdict for entry in listed)
        split = f": {count(len(listed) - cues, 'rule')} and {count(cues, 'cue')}" if cues else ""
        say(f"These are the first {limit:,} of {len(listed):,}{split}.")
    rejected = sum(verdict.kind == REJECT for verdict in book.verdicts.values())
    if rejected and not wanted:
        say(f"Not listed: {count(rejected, 'rejected rule')}. See --verdict reject.")


def show(
    name: Annotated[
        str,
        Positional(metavar="ID", help="A rule's id; or a class or list, as '~president' or @city."),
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
    from patternner.cli.reports.rule import rule_details
    from patternner.rules.spell import spell_rule

    book = open_book(model, language).contents
    if rule := known_rules(book).get(plain_id(name)):
        entry = ListedRule.of(rule, book.verdicts)
        reader = InputReader(from_, encoding, columns, book.language)
        survey = _survey(book, [entry], reader, corpus, examples)
        print_lines(rule_details(entry, book.lists, survey))
        if not survey:
            say("Name a corpus after the id to see examples and counter-examples.")
    elif rule := grammar_rule(book, plain_id(name)):
        print_lines([f"{rule.file}:{rule.line}: {spell_rule(rule)}"])
    else:
        words = members(book, name)
        say(f"{name} has {count(len(words), 'entry', 'entries')}:")
        print_lines(words)


def export(
    corpus: Corpus = None,
    model: options.Model = None,
    language: options.Language = None,
    out: Annotated[
        Path | None, Option(metavar="PATH", help="Write here, not to standard output.")
    ] = None,
    to: Annotated[
        str | None, Option(metavar="FORMAT", help="csv, xlsx or html. [default: as --out ends]")
    ] = None,
    names: Annotated[
        bool, Option("--names", help="Include the rules that quote names of the corpus.")
    ] = False,
    cues: Annotated[bool, Option("--cues", help="Include the cues.")] = False,
    layer: OnlyLayer = None,
    type_: OnlyType = None,
    word: OnlyWord = None,
    min_support: MinSupport = 0,
    unreviewed: Unreviewed = False,
    limit: options.Limit = None,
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
    from patternner.review.html_report import as_html
    from patternner.review.sheet_import import refuse_losing_verdicts
    from patternner.review.sheets import as_csv, as_xlsx

    to = (to or (out.suffix[1:] if out else "") or "csv").lower()
    if to not in _EXPORT_FORMATS:
        known = ", ".join(_EXPORT_FORMATS)
        raise PatternnerError(f"rules cannot be exported as {to}. Use --to {known}.")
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
    reader = InputReader(from_, encoding, columns, book.language)
    survey = _survey(book, chosen, reader, corpus, examples)
    if to == "html":
        data = as_html(model.resolve().name if model else book.language, book, chosen, survey)
    else:
        data = (as_csv if to == "csv" else as_xlsx)(book, chosen, survey)
    with output_stream(out) as file:
        file.write(data)
    say(f"Exported {count(len(chosen), 'rule')}" + (f" to {out}." if out else "."))
    for option, number in left_out.items():
        say(f"Left out {count(number, 'line')} that --{option} would add.")
    if survey:
        say(f"The examples quote the corpus.\n{survey.caveat}")


def diff(
    paths: Annotated[
        list[Path], Positional(metavar="OLD NEW [TEXT]", help="Two books, then any text to tag.")
    ],
    model: Annotated[
        Path | None, Option("--model", metavar="DIR", help="The new book, in place of NEW.")
    ] = None,
    limit: Annotated[int, Option(metavar="N", min=0, help="Changes to show of each kind.")] = 10,
    as_json: options.AsJson = False,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Compare two books: their rules and word lists, and what they find in a text."""
    from patternner.cli.reports.diff import print_diff

    paths = [paths[0], model, *paths[1:]] if model else paths
    if len(paths) < 2:
        raise PatternnerError("name two books: patternner rules diff OLD NEW [TEXT]")
    old, new = map(open_book, paths[:2])
    reader = InputReader(from_, encoding, columns, new.language)
    texts = reader.documents(paths[2:]) if paths[2:] else ()
    documents = [document.renamed(new.contents.settings.renames) for document in texts]
    reader.summarise()
    print_diff(old, new, documents, limit, as_json=as_json)


app.add("list")(list_)
for command in (show, verdicts.accept, verdicts.reject, verdicts.withdraw):
    app.add()(command)
for typed in (verdicts.edit, verdicts.add):  # a weight such as -1.5 is no option
    app.add(context_settings={"ignore_unknown_options": True})(typed)
app.add()(export)
app.add("import")(verdicts.import_)
app.add()(diff)


def _survey(
    book: "Book",
    entries: Sequence["ListedRule"],
    reader: InputReader,
    corpus: Sequence[Path] | None,
    examples: int,
) -> "Survey | None":
    """How some rules fare on the corpus, if one was named."""
    if not corpus:
        return None
    from patternner.review.concordances.survey import survey

    result = survey(book, [entry.rule for entry in entries], reader.documents(corpus), examples)
    reader.summarise()
    return result


def _row(entry: "ListedRule") -> str:
    from patternner.book.listing import section_note
    from patternner.rules.spell import spell_rule

    rule = entry.rule
    cells = [entry.id, f"{spell_rule(rule):44} {rule.marker_weight:+6.2f}"]
    if rule.support is not None:
        cells.append(f"support {rule.support:<4} conf {rule.confidence:.2f}")
    row = "  ".join(filter(None, [*cells, section_note(rule), entry.verdict]))
    return row + note_suffix(entry.note, f"\n{'':12}")
