"""The command line. Each command imports what it needs when it runs, so that --help is quick."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from patternner.cli import (
    annotate,
    cache,
    check,
    convert,
    evaluate,
    explain,
    fix,
    lists,
    mine,
    names,
    review,
    rules,
    suggest,
)
from patternner.cli.console import say
from patternner.cli.outcome import reporting
from patternner.errors import PatternnerError

app = typer.Typer(
    help="Learn readable extraction rules from annotated text, and apply them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (mine.mine, annotate.annotate, evaluate.evaluate, convert.convert, check.check):
    app.command()(command)
app.command()(explain.explain)
app.command()(fix.fix)
app.command()(suggest.suggest)
app.command()(review.review)
app.add_typer(rules.app, name="rules")
app.add_typer(lists.app, name="lists")
app.add_typer(names.app, name="names")
app.add_typer(cache.app, name="cache")


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe would get a code page
    # Books and corpora are many small objects with no cycles, which the collector would rescan.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # nor need it free them one by one at the end
    try:
        with _stopping_cleanly(), warnings.catch_warnings(), reporting(), _flushing():
            warnings.showwarning = lambda message, *_: say(f"warning: {message}")
            app(arguments, prog_name="patternner")
    except BrokenPipeError:
        return  # the reader has seen enough, as with `| head`
    except (PatternnerError, OSError) as error:
        say(f"error: {error}")
        sys.exit(2)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Let SIGTERM and a closed terminal unwind the command, as Ctrl-C does, so that its drafts,
    temporary folders and workers go with it. A signal that is ignored, as under nohup, stays so."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    taken = [n for n in numbers if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, lambda received, frame: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def _flushing() -> Iterator[None]:
    """Flush standard output while a failure can still be explained."""
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # Python would try again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise
