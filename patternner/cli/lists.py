"""patternner lists"""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from patternner.cli import options
from patternner.cli.commands import Commands, Option, Positional
from patternner.cli.console import count, note_suffix, print_lines, say
from patternner.cli.inputs import open_book
from patternner.cli.options import BookUnderReview, VerdictNote
from patternner.cli.verdicts import open_review
from patternner.files.terminal import safe_json

if TYPE_CHECKING:
    from patternner.book.contents import Book
    from patternner.review.list_verdicts import EntryChanges

app = Commands(help="Read a book's word lists, and add or remove entries.")

Name = Annotated[
    str, Positional(metavar="LIST", help="As `lists show` names it. '*_pers' is all that end so.")
]
Entries = Annotated[
    list[str], Positional(metavar="ENTRY", help="A word, or in quotes a name of several words.")
]


@app.add()
def show(
    name: Annotated[str | None, Positional(metavar="[LIST]", help="[default: all lists]")] = None,
    model: options.Model = None,
    language: options.Language = None,
    limit: options.Limit = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each list.")] = False,
) -> None:
    """Give the size and meaning of each list, or one list's entries, the corpus's first."""
    from patternner.book.word_lists import entries_in, list_named

    book = open_book(model, language).contents
    if not name:
        print_lines(_sizes(book, limit, as_json=as_json))
        return
    entries = entries_in(book.lists[name := list_named(book.lists, name)])
    meaning = _meaning(book.lists[name])
    if as_json:
        print(safe_json({"list": name, "meaning": meaning, "entries": entries[:limit]}))
        return
    size = count(len(entries), "entry", "entries")
    say(f"@{name} has {size}: {meaning}." if meaning else f"@{name} has {size}.")
    print_lines(entries[:limit])


@app.add()
def find(words: Entries, model: options.Model = None, language: options.Language = None) -> None:
    """Name the lists that hold a word, by its spelling or by its ending."""
    from patternner.book.word_lists import lists_holding

    book = open_book(model, language).contents
    for word in words:
        holders = dict(lists_holding(book.lists, word, book.language))
        lines = [f"{word} is in {count(len(holders), 'list')}{':' if holders else '.'}"]
        for name, entry in holders.items():
            under = "" if entry == word else f"  (as {entry})"
            lines.append(f"  @{name:23} {_meaning(book.lists[name])}{under}".rstrip())
        print_lines(lines)


@app.add()
def add(name: Name, entries: Entries, model: BookUnderReview, note: VerdictNote = None) -> None:
    """Put entries in a list now, and keep them there when you mine again."""
    review = open_review(model)
    _report(review.add_entries(name, *entries, note=note), review.book.contents)


@app.add()
def remove(name: Name, entries: Entries, model: BookUnderReview, note: VerdictNote = None) -> None:
    """Take entries out of a list now, and keep them out when you mine again."""
    review = open_review(model)
    _report(review.remove_entries(name, *entries, note=note), review.book.contents)


@app.add()
def withdraw(name: Name, entries: Entries, model: BookUnderReview) -> None:
    """Take back the verdicts on some entries."""
    for list_name, entry in open_review(model).withdraw_entries(name, *entries):
        say(f"No verdict on {entry} in @{list_name}. It is as the list's files have it.")


@app.add()
def verdicts(model: BookUnderReview) -> None:
    """List the entries that were added or removed, by a command or by hand."""
    book = open_book(model, None).contents
    for (name, entry), verdict in book.entry_verdicts.items():
        remark = "" if name in book.lists else "  (this book lacks the list)"
        note = note_suffix(verdict.note, "  ")
        print_lines([f"{verdict.kind:7} @{name:23} {entry}{remark}{note}"])
    if not book.entry_verdicts:
        say("No entry has a verdict.")


def _sizes(book: "Book", limit: int | None, *, as_json: bool) -> Iterator[str]:
    """A line for each list, those that the most rules test first."""
    from patternner.book.word_lists import entries_in
    from patternner.rules.rule import lists_in

    uses = Counter(name for rule in book.rules for name in set(lists_in(rule.steps)))
    if not as_json:
        yield f"{'list':24} {'entries':>8} {'rules':>6}  meaning"
    for name in sorted(book.lists, key=lambda name: (-uses[name], name))[:limit]:
        size, meaning = len(entries_in(book.lists[name])), _meaning(book.lists[name])
        record = {"list": name, "meaning": meaning, "size": size, "rules": uses[name]}
        line = f"@{name:23} {size:8,} {uses[name]:6,}  {meaning}".rstrip()
        yield safe_json(record) if as_json else line


def _meaning(text: str) -> str:
    from patternner.text.learned_lists import meaning_of

    return f"each {meaning}" if (meaning := meaning_of(text)) else ""


def _report(changes: "EntryChanges", book: "Book") -> None:
    from patternner.book.verdicts.entries import ADD
    from patternner.rules.rule import lists_in

    for (name, entry), verdict in changes.items():
        is_added = verdict and verdict.kind == ADD
        say(f"Added {entry} to @{name}." if is_added else f"{entry} is out of @{name}.")
    grammar = book.grammar
    written = [*grammar.rules, *grammar.weighted, *grammar.later] if grammar else []
    used = lists_in(step for rule in (*book.rules, *written) for step in rule.steps)
    if {name for name, _ in changes}.isdisjoint(used):
        say("No rule tests that list at present, so the book finds what it did.")
