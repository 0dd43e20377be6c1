"""The names that the book finds in the texts, their mentions, and verdicts on either."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, render_template

from patternner.document import Span
from patternner.errors import PatternnerError
from patternner.names.verdicts import ACCEPT, REFUSE, RETYPE
from patternner.repair.corrections import sentences_around
from patternner.review.name_list import FoundName, Mention
from patternner.review.page.api.requests import Answer, change, current_session, field
from patternner.review.page.api.stores import NAMES
from patternner.review.page.history import ChangeReport
from patternner.review.page.word_search import search, searchable

ROWS, LINES = 100, 50
_LONGEST_SENTENCE = 600
"""In characters, on each side of a mention."""
_STANDINGS: dict[str, Callable[[FoundName], bool]] = {
    "": lambda found: True,
    "open": lambda found: found.is_open,
    "doubtful": lambda found: bool(found.doubts),
    "decided": lambda found: not found.is_open,
    "unlinked": lambda found: len(found.ids) != 1,
}

api = Blueprint("names", __name__)


@api.post("/names")
def names() -> Answer:
    """The `shown` names keep their places, so that no row moves under the reviewer's hands."""
    review, shown = current_session().names, list(map(str, field("shown", list[Any]())))
    by_name = {found.name: found for found in review.names()}
    fitting = _fitting(list(by_name.values()))
    order = dict.fromkeys([*shown, *(found.name for found in fitting)])
    rows = [by_name[name] for name in order if name in by_name]
    count = max(len(shown) + ROWS * field("more", False), ROWS)
    return {
        "html": render_template("name_rows.html", names=rows[:count]),
        "total": len(rows),
        "open": sum(found.is_open for found in fitting),
    }


@api.post("/name")
def name() -> Answer:
    found = current_session().names.name(field("name", ""))
    # Those that differ from the name's usual tag are the ones to look at.
    usual = next(iter(found.types), None)
    mentions = sorted(found.mentions, key=lambda m: bool(m.proposal and m.proposal.type == usual))
    shown = mentions[: LINES * (1 + field("more", 0))]
    sentences = list(map(_sentence_of, shown))
    lines = render_template(
        "mentions.html", mentions=shown, sentences=sentences, total=len(mentions)
    )
    return {"about": render_template("name.html", found=found), "mentions": lines}


@api.post("/name-verdict")
@change(NAMES)
def verdict() -> ChangeReport:
    """On one `mention`, or everywhere. With no `kind`, the verdict is withdrawn."""
    session, name, kind = current_session(), field("name", ""), field("kind", "")
    if cause := session.review.why_read_only():
        raise PatternnerError(cause)
    review, type_, mention = session.names, field("type", ""), field("mention", "")
    mentions, place = ([mention], f"at {mention}") if mention else ([], "everywhere")
    if kind == ACCEPT:
        review.accept(name, type_, mentions=mentions)
        message = f"Accepted “{name}” as {type_} {place}"
    elif kind == RETYPE:
        review.retype(name, type_, mentions=mentions)
        message = f"Retyped “{name}” as {type_} {place if mention else 'wherever it is found'}"
    elif kind == REFUSE:
        review.refuse(name, mentions=mentions)
        message = f"Refused “{name}” {place}"
    elif not kind:
        review.withdraw(name, mentions=mentions)
        message = f"Withdrew the verdict on “{name}” {place}"
    else:
        raise PatternnerError(f"there is no verdict {kind!r}. Use {ACCEPT}, {RETYPE} or {REFUSE}.")
    return ChangeReport(message, name=name)


def _sentence_of(mention: Mention) -> tuple[str, Span]:
    """And where in that it stands."""
    origin = max(mention.start - _LONGEST_SENTENCE, 0)
    near = mention.document.excerpt(origin, mention.end + _LONGEST_SENTENCE)
    span = Span(mention.start - origin, mention.end - origin)
    # That book is compiled already, and the session's is anew after each verdict.
    start, end = sentences_around(near, span, current_session().names.book)
    return near.text[start:end], Span(span.start - start, span.end - start)


def _fitting(names: list[FoundName]) -> list[FoundName]:
    """Those that the search form asks for. The search looks in names and ids."""
    words, type_ = field("words", ""), field("type", "")
    is_wanted = _STANDINGS.get(field("standing", ""), _STANDINGS[""])
    names = [found for found in names if is_wanted(found) and (not type_ or type_ in found.types)]
    if not words.strip():
        return names
    spellings = [searchable(" ".join([found.name, *found.ids])) for found in names]
    return [names[number] for number in search(words, spellings)]
