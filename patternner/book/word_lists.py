"""The entries of a book's word lists: which a list has, which lists hold a word, and whether a
new entry could match."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from patternner.errors import PatternnerError
from patternner.kernels.entries import LONGEST_ENTRY
from patternner.rules.grammar_warnings import tokens_apart
from patternner.rules.scanner import did_you_mean
from patternner.settings import Settings
from patternner.text.analysis import Analyser
from patternner.text.casing import USUAL_SPELLING
from patternner.text.learned_lists import (
    ENDING,
    LONGEST_ENDING,
    MARKS,
    NOT,
    SHAPE,
    UNITS,
    WORDS,
    WordTable,
    escape_word,
    is_learned,
    split_mark,
    unit_of,
)
from patternner.text.pack import Pack
from patternner.text.simplified import compared_form
from patternner.text.spelling import collapse, fold, long_shape, normal
from patternner.text.tokens import Tokeniser
from patternner.text.wordlists import entries

NAME_LISTS = "names.lists.tsv"
PRIVATE = f"# The entries that quote the corpus are in {NAME_LISTS}."
"""In a list's text, the line that they follow. In its file, they are left out."""


class ListLine(NamedTuple):
    mark: str
    """`not:`, `also:` or nothing."""
    entry: str
    """Empty for a comment."""
    id: str

    @classmethod
    def of(cls, line: str, *, of_words: bool) -> "ListLine":
        entry, _, rest = ("" if line.lstrip()[:1] == "#" else line).partition("\t")
        mark, entry = split_mark(entry.strip()) if of_words else ("", " ".join(entry.split()))
        return cls(mark, normal(entry.strip()), rest.strip())


def list_text(header: Iterable[str], public: Iterable[str], private: Iterable[str]) -> str:
    return "\n".join([*header, *public, PRIVATE, *private, ""])


def sides(text: str) -> tuple[list[str], list[str]]:
    """The public lines of a list's text, and the private ones."""
    public, line, private = text.rpartition(f"{PRIVATE}\n")
    return (public.splitlines(), private.splitlines()) if line else (text.splitlines(), [])


def list_named(lists: Mapping[str, str], typed: str) -> str:
    if (name := typed.removeprefix("@")) not in lists:
        hint = did_you_mean(name, lists) or " `patternner lists show` names them all."
        raise PatternnerError(f"this book has no word list named {name}.{hint}")
    return name


def entries_in(text: str) -> list[str]:
    """Those of the corpus come first: its names, and then the file, which starts with its words."""
    public, private = sides(text)
    listed = list(filter(None, map(str.strip, entries("\n".join([*private, *public])))))
    if unit_of(text) and (marked := [split_mark(e) for e in listed if e.startswith(MARKS)]):
        barred = {entry for mark, entry in marked if mark == NOT}
        listed = [entry for _, entry in map(split_mark, listed) if entry not in barred]
    return list(dict.fromkeys(listed))


def matching_lines(text: str, words: str, language: str) -> list[ListLine]:
    """Those of a list of phrases that match some words: one in lower case does in any case."""

    def key(entry: str) -> str:
        return fold(compared_form(entry, language))

    lines = (ListLine.of(line, of_words=False) for line in text.splitlines())
    wanted, has_capital = key(words), words[:1].isupper()
    return [
        line
        for line in lines
        if key(line.entry) == wanted and (has_capital or not line.entry[:1].isupper())
    ]


def lists_holding(lists: Mapping[str, str], words: str, language: str) -> Iterator[tuple[str, str]]:
    """Each list in which a word is found, with the entry under which it is."""
    words = normal(" ".join(words.split()))
    for unit in UNITS if " " not in words else ():
        names = [name for name, text in lists.items() if unit_of(text) == unit]
        table, form = WordTable.of([lists[name] for name in names]), compared_form(words, language)
        if unit == WORDS or len(form) == 1 or form.isascii():
            yield from ((names[number], entry) for number, entry in table.entries_for(form))
    for name, text in lists.items():
        if not unit_of(text):
            yield from ((name, line.entry) for line in matching_lines(text, words, language)[:1])


class EntryChecker:
    """For the entries that a person gives to a book's lists."""

    def __init__(
        self, lists: Mapping[str, str], language: str, pack: Pack, settings: Settings
    ) -> None:
        self._lists, self._language, self._pack, self._settings = lists, language, pack, settings

    def spelled(self, name: str, typed: str) -> str:
        """As the list must have it."""
        entry = normal(" ".join(typed.split()))
        if not unit_of(self._lists[name]):
            return entry
        return compared_form(
            entry if entry.startswith((SHAPE, "\\")) else escape_word(entry), self._language
        )

    def fault(self, name: str, entry: str) -> str:
        """Why an entry could never match, or nothing."""
        if not (unit := unit_of(self._lists[name])):
            if entry[0] == "#":
                return f"in @{name}, a line that starts with # is a comment, so {entry} cannot be."
            is_long = len(entry) >= LONGEST_ENTRY <= len(self._tokeniser.words(entry))
            return f"this entry has over {LONGEST_ENTRY} words. Give one at a time." * is_long
        if entry.startswith(SHAPE):
            return _fault_of_ending(entry)
        parts = entry.split()
        if len(parts) == 1 and not (self._language == "zh" and unit == WORDS):
            parts = tokens_apart(entry.removeprefix("\\"), self._tokeniser)
        # A corpus may have come with tokens that plain text never has.
        if len(parts) < 2 or any(f"\n{entry}\n" in text for text in self._of_words):
            return ""
        if " #" in entry:
            return f"the entry {entry} holds its comment. Give that a line of its own, above it."
        phrases = sorted(
            (
                other
                for other in self._lists
                if not unit_of(self._lists[other]) and other != USUAL_SPELLING
            ),
            key=lambda other: (not is_learned(self._lists[other]), not _is_kin(other, name)),
        )
        otherwise = (
            f", or add the whole to a list of names, such as @{phrases[0]}" if phrases else ""
        )
        return (
            f"@{name} holds single {unit}, and {entry} is {len(parts)}. "
            f"Add {' and '.join(parts)} one by one{otherwise}."
        )

    @property
    def _of_words(self) -> Iterator[str]:
        return filter(unit_of, self._lists.values())

    @cached_property
    def _tokeniser(self) -> Tokeniser:
        return Analyser(self._language, self._pack, self._settings).splitter.tokeniser


def _is_kin(first: str, second: str) -> bool:
    """The name of a learned list ends in its type."""
    return first.rpartition("_")[2] == second.rpartition("_")[2]


def _fault_of_ending(entry: str) -> str:
    shape, has_ending, ending = entry.removeprefix(SHAPE).partition(ENDING)
    is_shape = shape == collapse(long_shape(shape.replace("d", "0")))
    if (
        shape
        and is_shape
        and (not has_ending or (ending.isalpha() and not ending[LONGEST_ENDING:]))
    ):
        return ""
    return (
        f"no word is looked up under {entry}. Give a shape and up to {LONGEST_ENDING} letters, "
        f"as in {SHAPE}Xx{ENDING}son."
    )
