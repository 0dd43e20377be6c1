"""Join the halves of a word that is broken at a line's end, with or without its hyphen."""

from __future__ import annotations

import re
from functools import cache

from patternner.kernels.engine import fold
from patternner.lazy import regex
from patternner.text.dictionary import LONGEST_WORD, dictionary
from patternner.text.edits import Edit
from patternner.text.spelling import normal

_SOFT_HYPHEN = "\xad"
_SIGNS = f"-‐‑¬⸗{_SOFT_HYPHEN}"
# These follow a hyphen that waits for a later word: "pre- and post-war".
_CONJUNCTIONS = frozenset(("and", "or", "to", "et", "ou", "und", "oder", "bis", "og", "och"))
_NAME_PREFIXES = ("Mc", "Mac", "Fitz", "De", "Di", "La", "Le")
# These are words too, and the dictionaries lack many of the adverbs that they end.
_SUFFIXES = ("ment", "ments", "mente", "mento")
_AFTER_NAME = re.compile(
    r"\w{2,}[^e]ed|\w{4,}ing|born|bound|built|era|held|led|made|run|style|wide"
)


@cache
def _broken_word() -> regex.Pattern[str]:
    half = rf"[\p{{Lu}}\p{{Ll}}\p{{M}}\d{_SOFT_HYPHEN}]{{1,{LONGEST_WORD}}}"
    line_end = r"[ \t]*+(?:\r*+\n|\r)[ \t\f>]*+"
    return regex.compile(
        rf"(?<=(?P<head>{half}))"
        # Text whose lines were run together still has the signs that can only be breaks.
        rf"(?:{_SOFT_HYPHEN}?[{_SIGNS}]{line_end}(?P<blank>{line_end})?|[¬{_SOFT_HYPHEN}] )"
        # Portuguese and Polish repeat a true hyphen on the next line.
        rf"(?P<repeated>-(?=\p{{Ll}}))?(?=(?P<tail>{half})(?P<more>-)?)"
    )


def mend_broken_word(text: str, at: int, language: str) -> Edit | None:
    """If the character at an offset breaks a word, the edit that makes the word whole."""
    if text[at] not in _SIGNS or not (found := _broken_word().match(text, at)):
        return None
    head, tail = normal(found["head"]), normal(found["tail"])
    if found["blank"] and not tail.islower():
        return None
    if text[at] == _SOFT_HYPHEN:
        keeps_hyphen = False
    elif head.islower() and tail in _CONJUNCTIONS and not _is_word(head + tail, language):
        if not found["more"]:
            return None
        keeps_hyphen = True
    else:
        keeps_hyphen = bool(found["repeated"]) or _is_compound(
            head, tail, bool(found["more"]), language
        )
    return Edit(at, found.end(), "-" * keeps_hyphen, joins_lines=True)


def _is_compound(head: str, tail: str, has_more_parts: bool, language: str) -> bool:
    """Whether the word has a hyphen between these halves wherever it stands."""
    if not (head + tail).isalpha() or min(len(head), len(tail)) == 1:
        return True
    if tail[0].isupper() != head[-1].isupper() or tail.istitle():
        return head not in _NAME_PREFIXES
    is_solid = _is_word(head + tail, language)
    # The dictionary has both "wellknown" and "re-ally".
    if _is_word(f"{head}-{tail}", language) and (not is_solid or len(head) > 3):
        return True
    if is_solid or not _is_word(tail, language) or tail in _SUFFIXES:
        return False
    if has_more_parts or _AFTER_NAME.fullmatch(fold(tail)):
        return True
    # Many names are two words run together, and the dictionary has few of them.
    return head[0].islower() and _is_word(head, language)


def _is_word(word: str, language: str) -> bool:
    """Whether the dictionary has it, in either case."""
    look_up, lower = dictionary(language), fold(word)
    return bool(look_up(lower) or look_up(lower.title()))
