"""The count that ends a command: the documents that were done, skipped and failed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from patternner.cli.console import say
from patternner.errors import PatternnerError

if TYPE_CHECKING:
    from patternner.formats import Note

_MOST_FAILURES = 20
"""So many are named again at the end. Each was named with its cause when it happened."""
_MOST_ALIKE = 3
"""Of more skipped files with one suffix, only the first is named."""

_outcomes = ContextVar[list["InputOutcome"]]("outcomes")


@dataclass
class InputOutcome:
    """What became of the documents in one set of paths. Each is reported when the command ends."""

    paths: Sequence[Path | str]
    done: int = 0
    failed: int = 0
    skipped: list["Note"] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    is_finished: bool = False
    remark: str = ""

    def __post_init__(self) -> None:
        _outcomes.get([]).append(self)

    def fail(self, error: PatternnerError) -> None:
        self.failed += error.documents
        self.failures.append(error.subject)

    def lines(self, *, is_labelled: bool, is_counted: bool) -> Iterator[str]:
        yield from _skipped_lines(self.skipped)
        if not is_counted or (self.done + self.failed < 2 and not self.skipped):
            return
        if self.failures:
            more = len(self.failures) - _MOST_FAILURES
            names = ", ".join(self.failures[:_MOST_FAILURES])
            yield f"Failed: {names}" + (f" and {more:,} more, named above" if more > 0 else "")
        label = f" of {', '.join(map(str, self.paths[:3]))}" if is_labelled else ""
        counts = f"{self.done:,} done, {len(self.skipped):,} skipped, {self.failed:,} failed"
        yield f"Documents{label}: {counts}. {self.remark}".rstrip()


def _skipped_lines(notes: Sequence["Note"]) -> Iterator[str]:
    alike: dict[tuple[str, str], list[Note]] = {}
    for note in notes:
        alike.setdefault((Path(str(note.path)).suffix.lower(), note.what), []).append(note)
    for group in alike.values():
        if len(group) > _MOST_ALIKE:
            group = [group[0]._replace(path=f"{group[0].path} and {len(group) - 1:,} like it")]
        yield from (f"Skipped {note}" for note in group)


def report_outcomes(status: int = 0) -> None:
    """Print the outcomes not yet reported, given the command's exit status. After a signal, or an
    error that was no document's, nothing can be called done."""
    outcomes = _outcomes.get([])
    for outcome in outcomes:
        is_counted = outcome.is_finished and (status < 2 or (status == 2 and outcome.failed > 0))
        for line in outcome.lines(is_labelled=len(outcomes) > 1, is_counted=is_counted):
            say(line)
    outcomes.clear()


@contextmanager
def reporting() -> Iterator[None]:
    """Collect the outcomes of a command, and report them however it ends."""
    token, status = _outcomes.set([]), 2
    try:
        yield
    except SystemExit as ending:
        status = int(ending.code or 0)
        raise
    finally:
        report_outcomes(status)
        _outcomes.reset(token)
