"""An entry of a register, whatever its format."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_SEXES = {"f": "f", "w": "f", "2": "f", "m": "m", "h": "m", "1": "m"}


class RegisterEntry(NamedTuple):
    """One person, place or other thing."""

    id: str
    type: str
    """Empty if the register does not say."""
    names: tuple[str, ...]
    """Its variants, each as running text would have it."""
    surnames: tuple[str, ...] = ()
    """Those that the register marks as such."""
    sex: str = ""
    """`f`, `m`, or empty."""


def entry_of(
    id: str, type: str, names: Iterable[str], surnames: Iterable[str], sex: str
) -> RegisterEntry:
    """An entry whose names are tidied, and are also given in the order of running text."""

    def distinct(spellings: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (" ".join(name.split()) for name in spellings))))

    variants, marked = list(names), list(surnames)
    # "Lovelace, Ada (1815-1852)" is how a catalogue sorts a name, and not how a text has it.
    variants += [re.sub(r"\s*[(\[][^()\[\]]*[)\]]", "", name) for name in variants]
    if not re.match("loc|pla|org|gpe", type, re.IGNORECASE):
        for name in distinct(variants):
            if parts := re.fullmatch(r"([^,()\[\]]+), ([^,\d()\[\]]+)(?:, [^()]*)?", name):
                variants.append(f"{parts[2]} {parts[1]}")
                marked.append(parts[1])
    sex = _SEXES.get(sex.strip()[:1].lower(), "")
    return RegisterEntry(id.strip(), type, distinct(variants), distinct(marked), sex)
