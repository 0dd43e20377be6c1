"""The web server, which answers this computer's browser and no other site or machine."""

import gc
import logging
import re
import sys
from collections.abc import Callable
from functools import partial

from flask import Flask, Response, abort, render_template, request, send_file, send_from_directory
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from patternner.book.listing import section_note
from patternner.errors import InputError, PatternnerError
from patternner.render.html import STYLE, marker_html, rule_html
from patternner.review.page.session import ReviewSession
from patternner.review.page.views import Answer, api
from patternner.review.verdicts import TYPED
from patternner.rules.layers import spec_of

LOOPBACK = "127.0.0.1"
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


def create_app(session: ReviewSession) -> Flask:
    app = Flask(__package__)
    app.config.update(REVIEW_SESSION=session, MAX_CONTENT_LENGTH=2**20)
    app.jinja_env.globals.update(page=session, spec_of=spec_of)
    app.jinja_env.filters.update(
        rule=partial(rule_html, palette=session.palette),
        marker=partial(marker_html, palette=session.palette),
        section_note=section_note,
        count="{:,}".format,
        percent=lambda share: "–" if share is None else f"{100 * share:.1f}",
    )
    app.add_url_rule("/", "page", lambda: render_template("page.html"))
    app.add_url_rule("/marks.css", "marks", lambda: send_file(STYLE))
    # The registry of Windows often has the wrong type for scripts.
    app.add_url_rule(
        "/scripts/<name>",
        "scripts",
        lambda name: send_from_directory("scripts", name, mimetype="text/javascript"),
    )
    app.register_blueprint(api)
    app.before_request(_refuse_other_sites)
    app.after_request(_add_security_headers)
    for kind in (PatternnerError, OSError, HTTPException):
        app.register_error_handler(kind, _error_answer)
    return app


def serve(session: ReviewSession, port: int, announce: Callable[[str], None]) -> None:
    """Run until interrupted. `announce` gets the address; with port 0, any free one is taken."""
    try:
        server = create_server(create_app(session), host=LOOPBACK, port=port)
    except OSError as error:
        raise PatternnerError(
            f"cannot listen on port {port}: {error.strerror}. Give --port another, or leave it out."
        ) from None
    # Waitress warns whenever a request has to queue.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # While scoring runs, a request waits this long for Python's lock after each system call.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    announce(f"http://{LOOPBACK}:{server.effective_port}/")
    server.run()


def _refuse_other_sites() -> None:
    """The host stops a site that points its name at this computer; the origin, any other."""
    host, headers = request.headers.get("Host", ""), request.headers
    is_same_origin = headers.get("Origin", f"http://{host}") == f"http://{host}"
    is_same_site = headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    follows_link = request.endpoint == "page" and headers.get("Sec-Fetch-Dest") == "document"
    if not (_LOCAL_HOST.fullmatch(host) and is_same_origin and (is_same_site or follows_link)):
        abort(403, "this page answers only itself. Open the address that the command printed.")


def _add_security_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _error_answer(error: Exception) -> tuple[Answer, int]:
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 500
    if isinstance(error, InputError) and error.path == TYPED:
        return {"error": error.cause, "column": error.column}, 400
    return {"error": str(error)}, 400
