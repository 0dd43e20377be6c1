"""patternner review"""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from patternner.cli import options
from patternner.cli.console import say, stages
from patternner.cli.inputs import InputReader
from patternner.cli.verdicts import open_review
from patternner.errors import PatternnerError


def review(
    corpus: Annotated[
        list[options.Location],
        options.locations("CORPUS", "Annotated files or folders, for examples and scores."),
    ],
    model: Annotated[Path, Option("--model", metavar="DIR", help="The rule book to review.")],
    port: Annotated[
        int,
        Option(min=0, max=65535, metavar="N", show_default=False, help="[default: one per book]"),
    ] = 0,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the page's address.")
    ] = False,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Read, accept, reject and write rules beside their examples, in a local web page."""
    if not (find_spec("flask") and find_spec("waitress")):
        raise PatternnerError("the page needs a server. Run: pip install 'patternner[review]'")
    import webbrowser

    from patternner.review.page.server import serve
    from patternner.review.page.session import ReviewSession

    with stages() as stage:
        stage("Reading the book")
        under_review = open_review(model)
        stage("Reading the corpus")
        reader = InputReader(from_, encoding, columns, under_review.book.language)
        session = ReviewSession(under_review, reader.documents(corpus))
    reader.summarise()

    def announce(address: str) -> None:
        print(address, flush=True)
        say("Each verdict is saved as you give it. Ctrl-C stops the page.")
        if not no_browser and sys.stdout.isatty():
            webbrowser.open(address)

    serve(session, port, announce)
