"""The copies that a book keeps of its editable files as mined, to tell later what was edited.

A copy is compressed. The copy of a file of names is also encrypted, with a key that stands on a
line of that file, so it says nothing to someone who was given the book without its names.
"""

import hashlib
import re
import zlib

_FOLDER = "pack/as-mined/"
KEY_LINE = "# Keep this line, which unlocks the copy as mined: "
# A spreadsheet puts the line in quotes.
_KEY = re.compile(rf'^"?{KEY_LINE}(\w{{32}})', re.MULTILINE)


def copy_of(name: str) -> str:
    """Where in the book a file's copy is kept."""
    return f"{_FOLDER}{name}.z"


def original_of(name: str) -> str | None:
    """The file that this is the copy of, if it is a copy."""
    return name.removeprefix(_FOLDER).removesuffix(".z") if name.startswith(_FOLDER) else None


def key_line(text: str) -> str:
    return KEY_LINE + hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def encode_copy(text: str) -> bytes:
    return _xor_with_key(zlib.compress(text.encode(), 1), text)


def decode_copy(copy: bytes, edited: str) -> str | None:
    """The text as mined; None if the copy is damaged, or the `edited` text has lost its key."""
    try:
        return zlib.decompress(_xor_with_key(copy, edited)).decode()
    except (zlib.error, UnicodeError):
        return None


def _xor_with_key(data: bytes, text: str) -> bytes:
    """Encrypt or decrypt with the key in the text. A text with no key line holds no names."""
    if not (key := _KEY.search(text)):
        return data
    stream = hashlib.shake_256(key[1].encode()).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
