"""What the API's modules share: reading a request, and answering one that changes something."""

import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar
from uuid import uuid4

from flask import abort, current_app, g, render_template, request

from patternner.document import Entity
from patternner.review.page.history import ChangeReport, Store
from patternner.review.page.session import ReviewSession
from patternner.review.page.workspace import Workspace

Answer = dict[str, Any]
T = TypeVar("T")


def current_workspace() -> Workspace:
    return current_app.config["WORKSPACE"]


def current_session() -> ReviewSession:
    """With the book as it is on disk. From here on, other requests for the book wait for this."""
    workspace = current_workspace()
    if "session_lock" not in g:
        workspace.session_lock.acquire()
        g.session_lock = workspace.session_lock
        workspace.session.refresh()
    return workspace.session


def release_session(_: BaseException | None) -> None:
    if lock := g.pop("session_lock", None):
        lock.release()


def field(name: str, default: T) -> T:
    """A field of the request's JSON, which must have the type of its default."""
    body = request.get_json()
    value = body.get(name, default) if isinstance(body, dict) else None
    if not isinstance(value, type(default)):
        abort(400, f"{name} must be of the type {type(default).__name__}.")
    return value


def spans_in(text: str, spelled: Iterable[Any]) -> list[Entity]:
    """From a request's lists of a start, an end and a type."""
    spans = []
    for each in spelled:
        match each:
            case [int(start), int(end), str(name)] if 0 <= start < end <= len(text):
                spans.append(Entity(start, end, name))
            case _:
                abort(400, "a span must be a start, an end and a type, and lie in its text.")
    return spans


def change(*stores: Store) -> Callable[[Callable[[], ChangeReport]], Callable[[], Answer]]:
    """For a view that writes to some stores. It runs once for each `id`, under which it can be
    undone."""

    def decorate(view: Callable[[], ChangeReport]) -> Callable[[], Answer]:
        @wraps(view)
        def answer() -> Answer:
            history = current_workspace().history
            outcome = history.run(field("id", "") or uuid4().hex, view, stores)
            rows = rows_of(*outcome.keys) if outcome.keys else {}
            shown = next((key for key in rows if rows[key]), "")
            return outcome._asdict() | {"rows": rows, "key": shown}

        return answer

    return decorate


def rows_of(*keys: str) -> dict[str, str]:
    """The rows of some rules in the list. One that the book no longer has gets an empty row."""
    catalogue = current_session().catalogue
    return {
        key: render_template("rows.html", entries=[catalogue.entry(key)])
        if key in catalogue.rules
        else ""
        for key in keys
    }


def sentence(message: str) -> str:
    """A message with a capital, unless it starts with a test or a path, whose case matters."""
    return message[0].upper() + message[1:] if re.match(r"[a-z]+ ", message) else message
