"""patternner review"""

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from patternner.cli import options
from patternner.cli.commands import Option
from patternner.cli.console import say, stages
from patternner.cli.inputs import InputReader
from patternner.errors import PatternnerError

if TYPE_CHECKING:
    from patternner.document import Document
    from patternner.review.teaching.teacher import Teacher


def review(
    corpus: Annotated[
        list[options.Location],
        options.locations("CORPUS", "Files or folders. Annotated ones also give scores."),
    ],
    model: Annotated[
        Path, Option("--model", metavar="DIR", help="The book to review or to start.")
    ],
    texts: Annotated[
        list[Path] | None,
        Option("--text", metavar="PATH", help="Review the names of these texts. May be repeated."),
    ] = None,
    registers: options.Registers = None,
    language: options.Language = None,
    pack: options.PackFolder = None,
    port: Annotated[
        int,
        Option(min=0, max=65535, metavar="N", help="[default: one per book]"),
    ] = 0,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the page's address.")
    ] = False,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Review a book in a local web page: its rules, its lists and the names that it finds.

    Given raw text and a folder with no book yet, the page asks questions and mines one.
    """
    if not (find_spec("flask") and find_spec("waitress")):
        raise PatternnerError("the page needs a server. Run: pip install 'patternner[review]'")
    import webbrowser

    from patternner.book.folder.manifest import Manifest
    from patternner.formats import refuse_overwriting
    from patternner.review.page.server import serve
    from patternner.review.page.session import is_annotated
    from patternner.review.page.workspace import Workspace
    from patternner.rulebook import warn_of
    from patternner.text.language import language_code
    from patternner.text.pack import pack_language

    answers = Path(f"{model if model.name not in ('', '..') else model.resolve()}-answers")
    language = language or pack_language(pack)
    is_new = not model.is_file() and not any(model.glob("[!.]*"))
    manifest = None if is_new else Manifest.read(model)
    if manifest and language and language_code(language) != manifest.language:
        raise PatternnerError(f"{model} is a book for {manifest.language}. Leave out --lang.")
    reader = InputReader(from_, encoding, columns, manifest.language if manifest else language)
    with stages() as stage:
        stage("Reading the texts")
        documents, teacher = list(reader.documents(corpus)), None
        if (is_new or answers.is_dir()) and not is_annotated(documents):
            refuse_overwriting(model, corpus)
            teacher = _teacher(reader, documents, model, answers, pack)
        elif pack:
            raise PatternnerError("--pack is for a book that the page mines from raw text.")
        elif is_new:
            raise PatternnerError(
                f"{model} has no rule book, and these texts are annotated. "
                "`patternner mine` learns one from them. If they are raw text, give --from text."
            )
        reader.book_types = frozenset(manifest.summary.entities if manifest else ())
        unannotated, register = reader.documents(texts) if texts else (), registers or ()
        workspace = Workspace(
            model, documents, texts=unannotated, register=reader.register(register), teacher=teacher
        )
        if manifest:
            stage("Reading the book")
            warn_of(workspace.session.review.book.contents.warnings)
    reader.summarise()

    def announce(address: str) -> None:
        print(address, flush=True)
        if teacher:
            say(f"Your answers go to {answers}, and the book that is mined from them to {model}.")
        say(f"Each {'answer' if teacher else 'verdict'} is saved at once. Ctrl-C stops the page.")
        if not no_browser and sys.stdout.isatty():
            webbrowser.open(address)

    serve(workspace, port, announce)


def _teacher(
    reader: InputReader, texts: Sequence["Document"], model: Path, answers: Path, pack: Path | None
) -> "Teacher":
    from patternner.learn.raw.active import ActiveLearner
    from patternner.review.teaching.teacher import Teacher

    language, _ = reader.settle_language(texts)
    learner = ActiveLearner([text.unannotated() for text in texts], language, pack)
    return Teacher(learner, model, answers)
