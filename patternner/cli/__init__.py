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

import click

from patternner.cli.commands import Commands
from patternner.cli.console import say
from patternner.cli.outcome import reporting
from patternner.errors import PatternnerError

_COMMANDS = (
    "mine",
    "annotate",
    "evaluate",
    "convert",
    "check",
    "explain",
    "fix",
    "suggest",
    "review",
    "pack",
)
_GROUPS = ("rules", "lists", "names", "cache")

app = Commands(
    {
        name: f"{__name__}.{name}:{'app' if name in _GROUPS else name}"
        for name in _COMMANDS + _GROUPS
    },
    help="Learn readable extraction rules from annotated text, and apply them.",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe would get a code page
    # Books and corpora are many small objects with no cycles, which the collector would rescan.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # nor need it free them one by one at the end
    try:
        with _stopping_cleanly(), warnings.catch_warnings(), reporting(), _flushing():
            warnings.showwarning = lambda message, *_: say(f"warning: {message}")
            _run(arguments)
    except BrokenPipeError:
        return  # the reader has seen enough, as with `| head`
    except (PatternnerError, OSError) as error:
        say(f"error: {error}")
        sys.exit(2)


def _run(arguments: list[str] | None) -> None:
    try:
        sys.exit(app.main(arguments, "patternner", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:  # Ctrl-C
        sys.exit(128 + signal.SIGINT)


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
