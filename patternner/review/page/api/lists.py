"""Searching the word lists, and adding and removing entries. A word class can only be read."""

from collections import Counter
from collections.abc import Sequence

from flask import Blueprint, render_template

from patternner.book.listing import members
from patternner.book.verdicts.entries import ADD, REMOVE
from patternner.book.word_lists import list_named
from patternner.errors import PatternnerError
from patternner.review.page.api.requests import Answer, change, current_session, field
from patternner.review.page.api.stores import ENTRIES
from patternner.review.page.history import ChangeReport
from patternner.review.page.word_search import search, searchable
from patternner.rules.rule import lists_in
from patternner.text.learned_lists import meaning_of

SHOWN = 200

api = Blueprint("lists", __name__)


@api.post("/lists")
def lists() -> Answer:
    """The lists that have some `words`, and the entries of the one with the `name`."""
    session, name, query = current_session(), field("name", ""), field("words", "").strip()
    book = session.review.book.contents
    found = session.list_index.search(book.lists, query)
    # A learned list also holds the unknown words that end as one of its entries says.
    by_ending = session.review.lists_with(query) if query and not any(found.values()) else {}
    found |= {holder: [entry] for holder, entry in by_ending.items()}
    uses = Counter(each for rule in book.rules for each in set(lists_in(rule.steps)))
    names = [each for each in found if found[each] or not query or f"@{each}" == name]
    names.sort(key=lambda each: (-uses[each], each))
    name = name or "".join(f"@{each}" for each in names[:1])
    entries = render_template("entries.html", name=name, query=query, **_entries(name, found))
    sizes = [(each, len(found[each]), uses[each]) for each in names]
    return {
        "name": name,
        "lists": render_template("lists.html", lists=sizes, chosen=name, query=query),
        "entries": entries,
    }


@api.post("/entry")
@change(ENTRIES)
def entry() -> ChangeReport:
    review, words, kind = current_session().review, field("entry", ""), field("kind", "")
    name = list_named(review.book.contents.lists, field("name", ""))
    if kind == ADD:
        review.add_entries(name, words)
        return ChangeReport(f"Added “{words}” to @{name}")
    if kind == REMOVE:
        review.remove_entries(name, words)
        return ChangeReport(f"Removed “{words}” from @{name}")
    if kind:
        raise PatternnerError(f"there is no verdict {kind!r}. Use {ADD} or {REMOVE}.")
    review.withdraw_entries(name, words)
    return ChangeReport(f"Withdrew the verdict on “{words}” in @{name}")


def _entries(name: str, found: dict[str, Sequence[str]]) -> Answer:
    """What the template shows of one list or class."""
    book, count = current_session().review.book.contents, SHOWN * (1 + field("more", 0))
    if name.startswith("@"):
        name = list_named(book.lists, name)
        entries, meaning = found[name], meaning_of(book.lists[name])
    else:
        words = members(book, name) if name else []
        numbers = search(field("words", ""), list(map(searchable, words)))
        entries, meaning = [words[number] for number in numbers], ""
    verdicts = {
        words: verdict.kind
        for (owner, words), verdict in book.entry_verdicts.items()
        if owner == name and verdict.kind in (ADD, REMOVE)
    }
    total = len(entries)
    return {"entries": entries[:count], "total": total, "meaning": meaning, "verdicts": verdicts}
