"""Hand edits to a book's rule files, as verdicts: a deleted line is rejected, an added one or a
changed weight pinned, and a comment kept as a note."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from patternner.book.contents import NAMES
from patternner.book.folder.list_files import KEY
from patternner.book.folder.manifest import Manifest, copy_of
from patternner.book.verdicts.common import NOTE, joined_notes
from patternner.book.verdicts.entries import EntryVerdict
from patternner.book.verdicts.rules import ACCEPT, PIN, REJECT, Verdict, Verdicts
from patternner.errors import InputError
from patternner.formats.source import split_lines
from patternner.rules.parse import parse_rules
from patternner.rules.patterns import LITERALS
from patternner.rules.rule import Rule
from patternner.rules.spell import rule_id

K = TypeVar("K")
V = TypeVar("V", Verdict, EntryVerdict)

# A spreadsheet puts the line in quotes.
_KEY = re.compile(rf'^"?{KEY}(\w{{32}})', re.MULTILINE)
_COUNTS = re.compile(r"^#\s*support \d+, confidence [\d.]+")


def key_line(lines: str) -> str:
    """The copy of a file of names must say nothing to someone who was not given that file."""
    key = hashlib.blake2b(lines.encode(), digest_size=16).hexdigest()
    return KEY + key


def sealed(text: str) -> bytes:
    """A file as mined, to tell later what was changed."""
    return _locked(zlib.compress(text.encode(), 1), text)


def unsealed(copy: bytes, edited: str) -> str | None:
    """None if the copy is damaged, or the edited file has lost its key."""
    try:
        return zlib.decompress(_locked(copy, edited)).decode()
    except (zlib.error, UnicodeError):
        return None


def as_mined(folder: Path, name: str, text: str) -> str | None:
    """What a file with this text held before it was edited, if that is still known."""
    if (copy := folder / copy_of(name)).exists():
        return unsealed(copy.read_bytes(), text)
    return None if name in Manifest.read(folder).files else ""


def hand_edits(mined: str, edited: str, rules: Sequence[Rule], name: str) -> dict[str, Verdict]:
    """`rules` are those of the `edited` text. A comment goes to the rule on its line, or else to
    the next, or else to the last."""
    untouched, lines, private = (
        set(split_lines(mined)),
        _without_glosses(edited, mined),
        name == NAMES,
    )
    original = {rule_id(rule): rule for rule in parse_rules(mined, name)}
    verdicts = {key: Verdict(REJECT, rule, "", private) for key, rule in original.items()}
    for number, line in enumerate(lines):
        if line not in untouched and (key := _commented_out(line)) in original:
            verdicts[key] = verdicts[key]._replace(note=_comment(line.lstrip("# \t")))
            lines[number] = ""
    done, seen = 0, dict[str, Rule]()
    for rule in rules:
        last = len(lines) if rule is rules[-1] else rule.line
        comments = (_comment(line) for line in lines[done:last] if line not in untouched)
        key, note, done = rule_id(rule), " ".join(filter(None, comments)), rule.line
        twin = seen.get(key)
        if twin and isinstance(twin.weight, float) and isinstance(rule.weight, float):
            rule = rule._replace(weight=round(twin.weight + rule.weight, 6))  # both lines count
        seen[key] = rule
        changed = key not in original or original[key].weight != rule.weight
        verdicts[key] = Verdict(PIN if changed else NOTE, rule, note, private)
    return {key: own for key, own in verdicts.items() if own.kind != NOTE or own.note}


def merged(edits: Iterable[Verdicts]) -> dict[str, Verdict]:
    """The edits of several files. A line that moved to another file was not rejected."""
    verdicts: dict[str, Verdict] = {}
    for own in edits:
        for key, edit in own.items():
            other = verdicts.setdefault(key, edit)
            if {edit.kind, other.kind} == {REJECT, PIN}:
                gone, moved = (edit, other) if edit.kind == REJECT else (other, edit)
                kind = ACCEPT if gone.rule.weight == moved.rule.weight else PIN
                verdicts[key] = moved._replace(kind=kind, private=gone.private or moved.private)
            elif other is not edit:
                decisive = other if edit.kind == NOTE else edit
                verdicts[key] = decisive._replace(note=joined_notes(other.note, edit.note))
    return verdicts


def standing(stored: Mapping[K, V], edits: Mapping[K, V]) -> dict[K, V]:
    """Of a verdict and a hand edit of the same rule or entry, the later holds."""
    verdicts = dict(stored)
    for key, edit in edits.items():
        verdict = stored.get(key, edit)
        later = verdict if edit.kind == NOTE or verdict.over == edit.state else edit
        verdicts[key] = later._replace(
            note=joined_notes(verdict.note, edit.note), private=verdict.private or edit.private
        )
    return verdicts


def has_stray_comment(mined: str, edited: str) -> bool:
    """Whether a comment was written in a file that has no rule left to carry it."""
    untouched, lines = set(split_lines(mined)), _without_glosses(edited, mined)
    known = set(map(rule_id, parse_rules(mined, "")))
    new = [line for line in lines if line not in untouched and _commented_out(line) not in known]
    return any(map(_comment, new)) and not any(parse_rules(edited, ""))


def _without_glosses(edited: str, mined: str) -> list[str]:
    """The lines, blank where they hold a comment that mining wrote. An editor may have indented
    it, or commented it out along with its rule."""
    written = {line.strip("# \t") for line in split_lines(mined) if line[:1] == "#"}
    return ["" if line.strip("# \t") in written else line for line in split_lines(edited)]


def _commented_out(line: str) -> str:
    """The id of the rule that a comment line spells, if it spells one."""
    try:
        rules = parse_rules(line.lstrip("# \t") if line.lstrip().startswith("#") else "", "")
        return next((rule_id(rule) for rule in rules if rule.weight is not None), "")
    except InputError:
        return ""


def _comment(line: str) -> str:
    comment = next((found[0] for found in LITERALS.finditer(line) if found[0][0] == "#"), "")
    return _COUNTS.sub("", comment).strip(" #,;")


def _locked(data: bytes, text: str) -> bytes:
    """Its own inverse. A file with no key line needs no lock."""
    if not (key := _KEY.search(text)):
        return data
    stream = hashlib.shake_256(key[1].encode()).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
