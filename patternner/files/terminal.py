"""Escaping the control characters in text, so that a terminal shows them and does not obey."""

import json
import re
from typing import BinaryIO, cast

# Control characters, lone surrogates, and the embeddings, overrides and isolates that reorder text.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def safe(text: str) -> str:
    """Text that cannot steer the terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def safe_json(value: object) -> str:
    """JSON in which letters stay readable, and whatever could steer a terminal is escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return _CONTROLS.sub(lambda found: json.dumps(found[0])[1:-1], text)


def guard_terminal(stream: BinaryIO) -> BinaryIO:
    """The stream itself, unless it is a terminal: a file or a pipe gets the bytes as they are."""
    return cast(BinaryIO, _EscapingStream(stream)) if stream.isatty() else stream


class _EscapingStream:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.flush = stream, stream.flush

    def write(self, data: bytes) -> int:
        self._stream.write(safe(str(data, "utf-8", "backslashreplace")).encode())
        return len(data)
