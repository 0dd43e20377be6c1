"""What the API's modules share: reading a request, and answering one that changes the book."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar
from uuid import uuid4

from flask import abort, current_app, render_template, request

from patternner.review.page.history import Outcome
from patternner.review.page.session import ReviewSession

Answer = dict[str, Any]
T = TypeVar("T")


def current_session() -> ReviewSession:
    return current_app.config["REVIEW_SESSION"]


def field(name: str, default: T) -> T:
    """A field of the request's JSON, which must have the type of its default."""
    body = request.get_json()
    value = body.get(name, default) if isinstance(body, dict) else None
    if not isinstance(value, type(default)):
        abort(400, f"{name} must be of the type {type(default).__name__}.")
    return value


def change(view: Callable[[], Outcome]) -> Callable[[], Answer]:
    """For a view that writes. It runs once for each `id`, under which it can be undone."""

    @wraps(view)
    def answer() -> Answer:
        outcome = current_session().history.run(field("id", "") or uuid4().hex, view)
        rows = rows_of(*outcome.keys)
        shown = next((key for key in rows if rows[key]), "")
        return outcome._asdict() | {"rows": rows, "key": shown}

    return answer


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
