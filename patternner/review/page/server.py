"""The web server, which answers this computer's browser and no other site or machine."""

import gc
import logging
import re
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flask import (
    Flask,
    Response,
    abort,
    redirect,
    render_template,
    request,
    send_file,
    send_from_directory,
)
from flask.typing import ResponseReturnValue
from waitress.server import create_server
from werkzeug.exceptions import HTTPException, InternalServerError
from werkzeug.local import LocalProxy

from patternner.book.listing import section_note
from patternner.errors import InputError, PatternnerError
from patternner.render.html import STYLE, marker_html, rule_html
from patternner.repair.repairs import named
from patternner.review.page.api import BLUEPRINTS
from patternner.review.page.api.requests import (
    Answer,
    current_session,
    current_workspace,
    release_session,
    sentence,
)
from patternner.review.page.api.texts import LONGEST_TEXT
from patternner.review.page.examples import in_context
from patternner.review.page.scores import INTERNAL_FAULT
from patternner.review.page.workspace import Workspace
from patternner.review.verdicts import TYPED
from patternner.rules.layers import spec_of
from patternner.rules.spell import spell_rule

LOOPBACK = "127.0.0.1"
_PORTS = range(20_000, 30_000)
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # the corpus may be confidential
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(workspace: Workspace) -> Flask:
    app = Flask(__package__)
    app.config.update(WORKSPACE=workspace, MAX_CONTENT_LENGTH=2**20)
    app.jinja_env.globals.update(
        workspace=workspace,
        page=LocalProxy(current_session),
        named=named,
        spec_of=spec_of,
        longest_text=LONGEST_TEXT,
    )
    app.jinja_env.filters.update(
        rule=partial(rule_html, palette=workspace.palette),
        marker=partial(marker_html, palette=workspace.palette),
        spelled=spell_rule,
        in_context=partial(in_context, palette=workspace.palette),
        section_note=section_note,
        sentence=sentence,
        count="{:,}".format,
        percent=lambda share: "–" if share is None else f"{100 * share:.1f}",
    )
    app.add_url_rule("/", "page", _page)
    app.add_url_rule("/marks.css", "marks", lambda: send_file(STYLE))
    # The registry of Windows often has the wrong type for scripts.
    app.add_url_rule(
        "/scripts/<name>",
        "scripts",
        lambda name: send_from_directory("scripts", name, mimetype="text/javascript"),
    )
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint, url_prefix="/api")
    if workspace.teacher:
        from patternner.review.page.api import teaching  # it imports all of mining

        app.add_url_rule("/teach", "teach", lambda: render_template("teach/page.html"))
        app.register_blueprint(teaching.api, url_prefix="/api")
    app.before_request(_refuse_other_sites)
    app.before_request(_refuse_other_books)
    app.teardown_request(release_session)
    app.after_request(_add_security_headers)
    for kind in (PatternnerError, OSError, HTTPException):
        app.register_error_handler(kind, _error_answer)
    return app


def serve(workspace: Workspace, port: int, announce: Callable[[str], None]) -> None:
    """Run until interrupted. `announce` gets the address. With port 0, the server chooses one."""
    listener = _listen(port, workspace.book_id)
    server = create_server(create_app(workspace), sockets=[listener], threads=8)
    # Waitress warns whenever a request has to queue.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # While scoring runs, a request waits this long for Python's lock after each system call.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    path = "teach" if workspace.teacher else ""
    announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/{path}")
    server.run()


def _listen(port: int, book_id: str) -> socket.socket:
    """A book gets the same port each time if that is free, so that an open tab finds it again."""
    if not port:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, _PORTS[int(book_id, 16) % len(_PORTS)]))
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise PatternnerError(
            f"cannot listen on port {port}: {error.strerror}. Give --port another, or leave it out."
        ) from None


def _page() -> ResponseReturnValue:
    if not current_workspace().has_book:
        return redirect("/teach")
    with suppress(PatternnerError):  # the page's first request shows a fault in the book's files
        current_session()
    return render_template("page.html")


def _refuse_other_sites() -> None:
    """The host stops a site that points its name at this computer; the origin, any other."""
    host, headers = request.headers.get("Host", ""), request.headers
    is_same_origin = headers.get("Origin", f"http://{host}") == f"http://{host}"
    is_same_site = headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    follows_link = (
        request.endpoint in ("page", "teach") and headers.get("Sec-Fetch-Dest") == "document"
    )
    if not (_LOCAL_HOST.fullmatch(host) and is_same_origin and (is_same_site or follows_link)):
        abort(403, "this page answers only itself. Open the address that the command printed.")


def _refuse_other_books() -> None:
    """A tab may outlive its server, and must not then send its verdicts to another book."""
    workspace = current_workspace()
    if request.headers.get("X-Book", workspace.book_id) != workspace.book_id:
        abort(503, f"this address now serves another book, {workspace.name}.")


def _add_security_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _error_answer(error: Exception) -> tuple[Answer, int]:
    if isinstance(error, InternalServerError):
        return {"error": INTERNAL_FAULT}, 500
    if isinstance(error, HTTPException):
        return {"error": sentence(error.description or error.name)}, error.code or 500
    is_typed = isinstance(error, InputError) and error.path == TYPED
    return {"error": sentence(error.args[0] if is_typed else str(error))}, 400
