"""Results, messages, progress and tables on the terminal."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from patternner.files.terminal import safe
from patternner.settings import Progress

if TYPE_CHECKING:
    from rich import progress


def print_lines(lines: Iterable[str]) -> None:
    """Print results, with whatever could steer a terminal spelt out."""
    for line in lines:
        print(safe(line))


def say(message: str) -> None:
    """Print a message, which goes to standard error."""
    print(safe(message), file=sys.stderr, flush=True)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def note_suffix(note: str, lead: str) -> str:
    """A verdict's note on one line, after `lead`; or nothing, if there is none."""
    return f"{lead}note: {' '.join(note.split())}" if note else ""


@contextmanager
def stages() -> Iterator[Progress]:
    """A spinner on a terminal, and otherwise a line per stage."""
    if not sys.stderr.isatty():
        yield say
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda stage: status.update(Text(safe(stage)))


@contextmanager
def progress_bar(*, wanted: bool) -> Iterator[Callable[[int, float | None], None]]:
    """On a terminal, the documents so far, their rate and, where it is known, their share."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda documents, share: None
        return
    bar = _bar()
    task = bar.add_task("starting", total=None)
    first_report: tuple[float, int] | None = None

    def advance(documents: int, share: float | None) -> None:
        # From the first report on, so that neither start-up nor a resumed run's past counts.
        nonlocal first_report
        then, before = first_report = first_report or (time.monotonic(), documents)
        text = count(documents, "document")
        if documents > before:
            rate = (documents - before) / max(time.monotonic() - then, 0.001)
            text += f", {rate:,.{0 if rate >= 10 else 1}f} a second"
        total = None if share is None else 1
        bar.update(task, description=text, completed=share or 0, total=total)

    with bar:
        yield advance


@contextmanager
def stage_bar() -> Iterator[Callable[[str, float], None]]:
    """A bar for the current stage on a terminal, and otherwise a line per stage."""
    bar = _bar()
    task, current = bar.add_task("Starting", total=None, start=False), ""

    def advance(stage: str, share: float) -> None:
        nonlocal current
        if stage != current:
            current = stage
            bar.reset(task, total=1, description=stage)
            if not sys.stderr.isatty():
                say(stage)
        bar.update(task, completed=share)

    with bar if sys.stderr.isatty() else nullcontext():
        yield advance


def _bar() -> "progress.Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeRemainingColumn(compact=True),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The first column is text and the others are figures. Nothing is cut to fit the window."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for number, name in enumerate(header):
        table.add_column(Text(safe(name)), justify="right" if number else "left")
    for row in rows:
        table.add_row(
            *(Text(f"{cell:,}" if isinstance(cell, int) else safe(str(cell))) for cell in row)
        )
    console = Console(width=10_000)
    console.print(Text(safe(title), style="bold"))
    console.print(table, "")
