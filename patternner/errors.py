"""The errors that patternner raises on purpose."""

from collections.abc import Sequence
from pathlib import Path


class PatternnerError(Exception):
    """Something that the user can put right. The message gives the cause and the next step."""

    cuts_short = False
    """Whether an input was not read to its end, so that output made without it is partial."""
    documents = 1
    """How many documents it kept from being written."""

    @property
    def subject(self) -> str:
        """What failed, in a few words, for the list at the end of a run."""
        return str(self)


class Failure(PatternnerError):
    """The loss of a part of a run, which goes on. Its `args` are plain data, for storing."""

    def __init__(
        self, message: str, subject: str, cuts_short: bool = False, documents: int = 1
    ) -> None:
        super().__init__(message, subject, cuts_short, documents)
        self.cuts_short, self.documents = cuts_short, documents

    @classmethod
    def of(cls, error: PatternnerError) -> "Failure":
        return cls(str(error), error.subject, error.cuts_short, error.documents)

    @classmethod
    def of_document(cls, id: str, error: Exception, path: Path | None = None) -> "Failure":
        """For a document that could not be annotated."""
        cause = str(error) if isinstance(error, PatternnerError) else repr(error)
        place = f"{path}: " if path else ""
        return cls(f"{place}document {id!r} was left out: {cause}", f"document {id!r}")

    @property
    def subject(self) -> str:
        return self.args[1]

    def __str__(self) -> str:
        return self.args[0]


class InputError(PatternnerError):
    """A fault at a place in a file. Lines and columns count from 1."""

    def __init__(
        self,
        cause: str,
        path: Path | str,
        line: int | None = None,
        column: int | None = None,
        quote: str | None = None,
    ) -> None:
        super().__init__(cause, path, line, column, quote)
        self.cause, self.path, self.line, self.column, self.quote = cause, path, line, column, quote

    @property
    def subject(self) -> str:
        return f"{self.path}:{self.line}" if self.line else str(self.path)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line, self.column) if part)
        message = f"{place}: {self.cause}"
        if self.quote is not None and self.column:
            message += f"\n    {self.quote.expandtabs(1)}\n    {' ' * (self.column - 1)}^"
        return message


class EarlierOutputKept(PatternnerError):
    """Output from only a part of the input went beside an earlier file, and not over it."""

    def __init__(self, earlier: Path | str, partial: Path) -> None:
        super().__init__(earlier, partial)
        self.earlier, self.partial = earlier, partial

    def __str__(self) -> str:
        return (
            f"{self.earlier} was left as it was, because not all of the input could be read. "
            f"What was done is in {self.partial}. Mend the input and run again, or rename that."
        )


class GrammarError(PatternnerError):
    """All the faults of a grammar."""

    def __init__(self, faults: Sequence[InputError]) -> None:
        super().__init__(faults)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))
