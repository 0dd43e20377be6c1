"""The names that brat allows, and the configuration that it needs to open a collection."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from patternner.formats.unicode import character_of

_NOT_ALLOWED = re.compile(r"[^A-Za-z0-9_-]|_(?=x[0-9A-F]{4})|\A-(?=-*\Z)|\A[0-9](?=[0-9]*\Z)")
_ESCAPE = re.compile(r"_x([0-9A-F]{4,6})_")
_DIGITS = "0123456789"
_HEADING = "# Written by patternner, which updates it for as long as nobody else changes it."


def escape_name(name: str) -> str:
    """A type or role in ASCII letters, digits, _ and -, as brat demands. Other characters are
    escaped as in XML names, so that `pers.ind` is `pers_x002E_ind` and can be read back."""
    return _NOT_ALLOWED.sub(lambda found: f"_x{ord(found[0]):04X}_", name)


def unescape_name(name: str) -> str:
    return _ESCAPE.sub(lambda escape: character_of(int(escape[1], 16)) or escape[0], name)


class BratSchema:
    """The types, roles and attributes that some .ann files use, and the files that declare them."""

    def __init__(self) -> None:
        self._spans: set[str] = set()
        self._relations = defaultdict[tuple[str, ...], set[str]](set)
        """By type and the labels of its two ends, the kinds of annotation that it links."""
        self._equivalences: set[str] = set()
        self._roles = defaultdict[str, set[str]](set)
        self._values = defaultdict[str, set[str]](set)

    def add(self, lines: Iterable[str]) -> None:
        triggers, ends = set[str](), list[tuple[set[str], str]]()
        for line in lines:
            key, _, rest = line.partition("\t")
            if not key or not (words := rest.partition("\t")[0].split()):
                continue
            name, pairs = (
                escape_name(unescape_name(words[0])),
                [w.rpartition(":")[::2] for w in words],
            )
            if key[0] == "T":
                self._spans.add(name)
            elif key[0] == "R" and len(pairs) == 3:
                labels = [label for label, _ in pairs[1:]]
                labels = sorted(labels) if labels == ["Arg2", "Arg1"] else labels
                ends += [(self._relations[name, *labels], end) for _, end in pairs[1:]]
            elif key[0] == "E" and pairs[0][0]:
                triggers.add(pairs[0][1])
                self._roles[escape_name(unescape_name(pairs[0][0]))].update(
                    _role_declarations({role for role, _ in pairs[1:] if role.rstrip(_DIGITS)})
                )
            elif key[0] in "AM":
                self._values[name].update(v for v in words[2:] if not re.search("[,|<>]", v))
            elif key == "*":
                self._equivalences.add(name)
        for kinds, end in ends:
            kinds.add("<EVENT>" if end in triggers or end.startswith("E") else "<ENTITY>")

    @property
    def types(self) -> list[str]:
        relations = (name for name, *_ in self._relations)
        return sorted({*self._spans, *relations, *self._equivalences, *self._roles, *self._values})

    def annotation_conf(self) -> str:
        lines = [_HEADING, "[entities]", *sorted(self._spans - self._roles.keys()), "[relations]"]
        lines.append("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>")
        for (name, *labels), kinds in sorted(self._relations.items()):
            targets = "|".join(sorted(kinds))
            lines.append(f"{name}\t{labels[0]}:{targets}, {labels[1]}:{targets}")
        both_ways = "Arg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric-transitive"
        lines += [f"{name}\t{both_ways}" for name in sorted(self._equivalences)]
        lines.append("[events]")
        for name, roles in sorted(self._roles.items()):
            arguments = ", ".join(f"{role}:<ENTITY>|<EVENT>" for role in sorted(roles))
            lines.append(f"{name}\t{arguments}".rstrip())
        lines.append("[attributes]")
        for name, values in sorted(self._values.items()):
            choice = f", Value:{'|'.join(sorted(values))}" if values else ""
            lines.append(f"{name}\tArg:<ANY>{choice}")
        return "\n".join([*lines, ""])

    def visual_conf(self) -> str | None:
        """Labels that show the escaped names as they were. None if no name is escaped."""
        roles = {role[:-1] for roles in self._roles.values() for role in roles}
        labels = [
            # brat would take these signs for a separator, a macro or a switch.
            f"{name} | " + (re.sub(r"[|<>\s]|\A!", " ", unescape_name(name)).strip() or name)
            for name in sorted({*self.types, *roles})
            if unescape_name(name) != name
        ]
        drawing = "SPAN_DEFAULT\tfgColor:black, bgColor:lightgreen, borderColor:darken"
        lines = [_HEADING, "[labels]", *labels, "[drawing]", drawing, "ARC_DEFAULT\tcolor:black"]
        return "\n".join([*lines, ""]) if labels else None


def _role_declarations(roles: set[str]) -> Iterator[str]:
    """Roles as `annotation.conf` must list them. brat checks a role without its last digits, and
    lets none that ends in a digit repeat."""
    for role in roles:
        yield f"{(plain := role.rstrip(_DIGITS))}*"
        if plain not in roles:
            yield f"{role}?"
