"""The scanner: a cursor over one statement of the rule language, which reports where faults are."""

import difflib
import json
import re
from collections.abc import Collection
from typing import NoReturn

from patternner.errors import InputError
from patternner.rules.spell import WORD

QUOTED = r'"(?:[^"\\\n]|\\.)*"'
NAME = rf"(?:{WORD}|{QUOTED})"
_NAME = re.compile(NAME)
# A grammar's statement may go on over several lines, each with its own comment.
_BLANKS = re.compile(r"(?:\s|#.*\n)*")


def did_you_mean(word: str, known: Collection[str], spelled: str = "{}") -> str:
    """A hint to end a message with, or nothing. `spelled` says how a name is written."""
    folded = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), folded, n=1)
    return f" Did you mean {spelled.format(folded[close[0]])}?" if close else ""


class Scanner:
    """`at` is the cursor in `text`, which starts on line `number` of `file`."""

    def __init__(self) -> None:
        self.file, self.text, self.number, self.at = "", "", 0, 0

    def start(self, text: str, file: str, number: int) -> None:
        """`number` is that of the statement's first line."""
        self.text, self.file, self.number, self.at = text, file, number, 0

    def peek(self) -> str:
        """Skip blanks and give the next character."""
        self.at = _BLANKS.match(self.text, self.at).end()  # type: ignore[union-attr]
        return self.text[self.at : self.at + 1]

    def at_end(self) -> bool:
        return self.peek() in ("", "#")

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self.at += found
        return found

    def expect(self, syntax: re.Pattern[str], what: str) -> re.Match[str]:
        self.peek()
        found = syntax.match(self.text, self.at)
        if not found:
            self.fail(f"expected {what}.")
        self.at = found.end()
        return found

    def read_name(self, what: str) -> str:
        """A word, or any text in quotes."""
        return self.unquoted(self.expect(_NAME, what)[0])

    def unquoted(self, text: str) -> str:
        """The value of a NAME that has just been read."""
        start = self.at - len(text)
        try:
            value = json.loads(text) if text[0] == '"' else text
        except ValueError:
            self.fail('in quotes, write \\\\ for a backslash and \\" for a quote.', start)
        if not value:
            self.fail("there is nothing between these quotes.", start)
        return value

    def fail(self, cause: str, at: int | None = None) -> NoReturn:
        *above, before = self.text[: self.at if at is None else at].split("\n")
        line = self.text.split("\n")[len(above)]
        raise InputError(cause, self.file, self.number + len(above), len(before) + 1, line)
