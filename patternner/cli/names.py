"""The commands under `patternner names`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from patternner.cli import options
from patternner.cli.commands import Commands, Option, Positional
from patternner.cli.console import count, note_suffix, print_lines, say
from patternner.cli.inputs import InputReader
from patternner.cli.options import BookUnderReview, VerdictNote
from patternner.files.terminal import safe_json

if TYPE_CHECKING:
    from patternner.names.verdicts import NameVerdict
    from patternner.review.name_list import FoundName, Mention
    from patternner.review.names import NameChanges, NameReview

app = Commands(help="Review the names that a book finds in some texts.")

Name = Annotated[str, Positional(metavar="NAME", help="As the text spells it, in quotes.")]
Texts = Annotated[list[options.Location], options.locations("FILE", "The texts: files or folders.")]
AnyTexts = Annotated[
    list[options.Location] | None,
    options.locations("[FILE]", "The texts. --mention needs them, and they give the type."),
]
Mentions = Annotated[
    list[str] | None,
    Option("--mention", metavar="ID", help="Only this one, from `names show`. May be repeated."),
]
_DONE = {"accept": "Accepted", "retype": "Retyped", "refuse": "Refused"}
_CONTEXT = 32


@app.add("list")
def list_names(
    files: Texts,
    model: BookUnderReview,
    type_: Annotated[
        str | None, Option("--type", metavar="TYPE", help="Only names that have this type.")
    ] = None,
    limit: options.Limit = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each name.")] = False,
    registers: options.Registers = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """List the names that are found, the doubtful and the inconsistent first."""
    reader = InputReader(from_, encoding, columns)
    names = _open(model, files, reader, registers or ()).names()
    names = [found for found in names if not type_ or type_ in found.types]
    shown = names[:limit]
    print_lines(map(_name_json, shown) if as_json else _name_lines(shown))
    doubtful, decided = sum(bool(n.doubts) for n in names), sum(not n.is_open for n in names)
    say(f"{count(len(names), 'name')}: {doubtful:,} with doubts, {decided:,} decided.")
    reader.finish()


@app.add()
def show(
    name: Name,
    files: Texts,
    model: BookUnderReview,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each.")] = False,
    registers: options.Registers = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Show each mention of a name in its context, with the id that --mention takes."""
    reader = InputReader(from_, encoding, columns)
    mentions = _open(model, files, reader, registers or ()).name(name).mentions
    print_lines(
        (safe_json(_mention_record(mention)) for mention in mentions)
        if as_json
        else _mention_lines(mentions)
    )
    reader.finish()


@app.add()
def accept(
    name: Name,
    model: BookUnderReview,
    files: AnyTexts = None,
    type_: Annotated[
        str | None, Option("--type", metavar="TYPE", help="[default: the one it has in the texts]")
    ] = None,
    mentions: Mentions = None,
    note: VerdictNote = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Tag a name wherever it stands, also where the book misses it."""
    review = _open(model, files, InputReader(from_, encoding, columns))
    _report(review, review.accept(name, type_, mentions=mentions or (), note=note), files)


@app.add()
def retype(
    name: Name,
    type_: Annotated[str, Positional(metavar="TYPE")],
    model: BookUnderReview,
    files: AnyTexts = None,
    mentions: Mentions = None,
    note: VerdictNote = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Give a name another type wherever the book finds it."""
    review = _open(model, files, InputReader(from_, encoding, columns))
    _report(review, review.retype(name, type_, mentions=mentions or (), note=note), files)


@app.add()
def refuse(
    name: Name,
    model: BookUnderReview,
    files: AnyTexts = None,
    mentions: Mentions = None,
    note: VerdictNote = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Never tag a name again."""
    review = _open(model, files, InputReader(from_, encoding, columns))
    _report(review, review.refuse(name, mentions=mentions or (), note=note), files)


@app.add()
def refuse_deleted(
    files: Texts,
    model: BookUnderReview,
    note: VerdictNote = None,
    encoding: options.Encoding = None,
) -> None:
    """Store the tags that you deleted from XML files as refusals, to hold in any copy of them."""
    changes = _open(model, files, InputReader(None, encoding, None)).refuse_deleted(note)
    say(f"Refused {count(len(changes), 'more mention')}.")


@app.add()
def withdraw(
    name: Name, model: BookUnderReview, files: AnyTexts = None, mentions: Mentions = None
) -> None:
    """Take back the verdicts on a name and its mentions."""
    review = _open(model, files, InputReader(None, None, None))
    changes = review.withdraw(name, mentions=mentions or ())
    say(f"Withdrew {count(len(changes), 'verdict')} on {name}.")


@app.add()
def verdicts(model: BookUnderReview) -> None:
    """List the verdicts on names and on mentions."""
    stored = _open(model, None, InputReader(None, None, None)).verdicts.values()
    print_lines(f"{v.kind:7} {_subject(v)}{note_suffix(v.note, '  ')}" for v in stored)
    if not stored:
        say("No name has a verdict.")


def _open(
    model: Path, files: Sequence[Path] | None, reader: InputReader, registers: Sequence[Path] = ()
) -> "NameReview":
    from patternner.book.folder.manifest import Manifest
    from patternner.review.names import NameReview

    manifest = Manifest.read(model)
    reader.language, reader.book_types = manifest.language, frozenset(manifest.summary.entities)
    documents = reader.documents(files, go_on=True) if files else ()
    return NameReview(model, documents, register=reader.register(registers))


def _subject(verdict: "NameVerdict") -> str:
    type_ = f" as {verdict.type}" if verdict.type else ""
    return f"{verdict.name}{type_} {f'at {verdict.mention}' if verdict.mention else 'everywhere'}"


def _report(review: "NameReview", changes: "NameChanges", files: Sequence[Path] | None) -> None:
    stored = [review.verdicts[key] for key in changes if key in review.verdicts]
    for verdict in stored:
        say(f"{_DONE[verdict.kind]} {_subject(verdict)}.")
    name = stored[0].name
    if found := next((found for found in review.names() if found.name == name), None):
        say(f"In these texts it is now: {_tally(found)}.")
    elif files:
        say("warning: these texts do not have that name. Its letter case counts.")


def _tally(found: "FoundName") -> str:
    refused = len(found.mentions) - sum(found.types.values()) - found.untagged
    counts = [*found.types.items(), ("untagged", found.untagged), ("refused", refused)]
    return ", ".join(f"{label} {number:,}" for label, number in counts if number)


def _name_lines(names: Sequence["FoundName"]) -> Iterator[str]:
    rows = [
        (
            found.name,
            _tally(found),
            _score(found.score),
            ", ".join(
                [*found.doubts, *([_DONE[found.verdict.kind].lower()] if found.verdict else [])]
            ),
            " or ".join(found.ids),
        )
        for found in names
    ]
    header = "name", "mentions", "score", "remark", "id" * any(found.ids for found in names)
    return _aligned([header, *rows] if rows else [])


def _mention_lines(mentions: Sequence["Mention"]) -> Iterator[str]:
    rows = []
    for mention in mentions:
        before, after = mention.context
        line = f"{before[-_CONTEXT:]:>{_CONTEXT}}[{mention.name}]{after[:_CONTEXT]}"
        type_, ids = mention.entity.type if mention.entity else "-", " or ".join(mention.ids)
        rows.append((mention.id, type_, _score(mention.score), line, mention.decision, ids))
    return _aligned(rows)


def _score(score: float | None) -> str:
    return "" if score is None else f"{score:.2f}"


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Cells in columns. The longest few may jut out, so that they do not widen every line."""
    from rich.cells import cell_len

    columns = (sorted(map(cell_len, column)) for column in zip(*rows, strict=True))
    widths = [lengths[len(lengths) * 49 // 50] for lengths in columns]
    for row in rows:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        yield "  ".join(cells).rstrip()


def _name_json(found: "FoundName") -> str:
    record = {
        "name": found.name,
        "types": found.types,
        "untagged": found.untagged,
        "score": found.score,
        "doubts": found.doubts,
        "ids": found.ids,
        "verdict": found.verdict and found.verdict.kind,
        "mentions": list(map(_mention_record, found.mentions)),
    }
    return safe_json(record)


def _mention_record(mention: "Mention") -> dict[str, object]:
    before, after = mention.context
    return {
        "id": mention.id,
        "document": mention.document.id,
        "start": mention.start,
        "end": mention.end,
        "type": mention.entity and mention.entity.type,
        "score": mention.score,
        "ids": mention.ids,
        "decision": mention.decision or None,
        "before": before,
        "after": after,
    }
