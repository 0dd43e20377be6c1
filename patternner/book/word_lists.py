"""The text of a book's word lists: its lines, its entries, and the lists that hold a word.

In memory a list is one text: the public lines, the line `PRIVATE`, and then the lines that quote
the corpus. On disk those stand in a file of their own.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from patternner.errors import PatternnerError
from patternner.kernels.engine import MARKS, NOT, fold
from patternner.rules.scanner import did_you_mean
from patternner.text.learned_lists import UNITS, WORDS, WordTable, split_mark, unit_of
from patternner.text.simplified import compared_form
from patternner.text.spelling import normal
from patternner.text.wordlists import entries

NAME_LISTS = "names.lists.tsv"
PRIVATE = f"# The entries that quote the corpus are in {NAME_LISTS}."


class ListLine(NamedTuple):
    """A line of a word list, parsed."""

    mark: str
    """`not:`, `also:` or nothing. Only a list of single words has marks."""
    entry: str
    """Empty for a comment."""
    id: str

    @classmethod
    def of(cls, line: str, *, of_words: bool) -> "ListLine":
        if line.lstrip().startswith("#"):
            return cls("", "", "")
        entry, _, rest = line.partition("\t")
        mark, entry = split_mark(entry.strip()) if of_words else ("", " ".join(entry.split()))
        return cls(mark, normal(entry.strip()), rest.strip())


def list_text(header: Iterable[str], public: Iterable[str], private: Iterable[str]) -> str:
    return "\n".join([*header, *public, PRIVATE, *private, ""])


def sides(text: str) -> tuple[list[str], list[str]]:
    """The public lines of a list's text, and the private ones."""
    public, line, private = text.rpartition(f"{PRIVATE}\n")
    return (public.splitlines(), private.splitlines()) if line else (text.splitlines(), [])


def list_named(lists: Mapping[str, str], typed: str) -> str:
    """The name of the list that somebody typed, with or without its @."""
    if (name := typed.removeprefix("@")) not in lists:
        hint = did_you_mean(name, lists) or " `patternner lists show` names them all."
        raise PatternnerError(f"this book has no word list named {name}.{hint}")
    return name


def entries_in(text: str) -> list[str]:
    """A list's entries. The corpus's come first: the private ones, and the first public ones."""
    public, private = sides(text)
    listed = list(filter(None, map(str.strip, entries("\n".join([*private, *public])))))
    if unit_of(text) and (marked := [split_mark(e) for e in listed if e.startswith(MARKS)]):
        barred = {entry for mark, entry in marked if mark == NOT}
        listed = [entry for _, entry in map(split_mark, listed) if entry not in barred]
    return list(dict.fromkeys(listed))


def matching_lines(text: str, words: str, language: str) -> list[ListLine]:
    """The lines of a list of phrases that match some words. One in lower case matches any case."""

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
    """Each list in which a word or a phrase is found, with the entry under which it is."""
    words = normal(" ".join(words.split()))
    form = compared_form(words, language)
    for unit in UNITS:
        if " " not in words and (unit == WORDS or len(form) == 1 or form.isascii()):
            names = [name for name, text in lists.items() if unit_of(text) == unit]
            table = WordTable.of([lists[name] for name in names])
            yield from ((names[number], entry) for number, entry in table.entries_for(form))
    for name, text in lists.items():
        if not unit_of(text) and (lines := matching_lines(text, words, language)):
            yield name, lines[0].entry
