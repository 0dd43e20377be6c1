"""Word lists: text files with an entry per line. An entry may have several words.

A word in lower case matches in any case, and a capitalised word only with a capital, unless
the sentence has none at all. A tab may follow an entry, and then its id.
"""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from patternner.errors import InputError
from patternner.files.reading import read_text
from patternner.files.resources import PACKS
from patternner.kernels.automaton import NO_STEP, hash_table, trie
from patternner.kernels.entries import LONGEST_ENTRY, Trie
from patternner.kernels.ragged import Ragged, from_rows, group, ints
from patternner.text.casing import USUAL_SPELLING
from patternner.text.learned_lists import UNITS, WORDS, WordTable, unit_of
from patternner.text.markup import may_have_markup, plain
from patternner.text.pack import LISTS
from patternner.text.simplified import compared_form
from patternner.text.spelling import code_points, cut_out, fold, normal, number_tokens
from patternner.text.tokens import Tokeniser
from patternner.text.vocabulary import Vocabulary, item_rows
from patternner.text.words import Words


def read_lists(folder: Path, language: str) -> dict[str, str]:
    """The text of each list in a folder, by name."""
    return {path.stem: read_text(path, None, language) for path in sorted(folder.glob("*.txt"))}


def pack_lists(language: str) -> dict[str, str]:
    """A pack's lists, and the lists of names that serve every language."""
    common, own = (read_lists(PACKS / name / LISTS, language) for name in ("common", language))
    return common | own


def entries(text: str) -> list[str]:
    """A line for each line of a list, empty where that is a comment. A tab ends an entry."""
    return ["" if line[:1] == "#" else line.partition("\t")[0] for line in text.splitlines()]


class WordLists:
    """Finds the entries of several lists at once."""

    def __init__(self, texts: Mapping[str, str], tokeniser: Tokeniser) -> None:
        self.texts, self._tokeniser = texts, tokeniser

    @property
    def trie(self) -> Trie:
        return self._compiled[0]

    @property
    def vocabulary(self) -> Vocabulary:
        """The entries' words, as items of the kind `lower`."""
        return self._compiled[1]

    def listed(self, words: Words) -> Ragged:
        """Each word's items in the lists' vocabulary."""
        return item_rows(list(words.columns(self.vocabulary, ("lower",)).values()), len(words))

    def learned(self, words: Words, vocabulary: Vocabulary) -> Ragged:
        """Each word's items from the learned lists of single words, which need no trie."""
        rows: list[list[int]] = [[] for _ in words.forms]
        for unit, (names, table) in self._tables.items():
            parts = vocabulary.parts("list", names)
            items = [[item for item in row if item >= 0] for row in parts.tolist()]
            forms = words.segments.words if words.segments and unit == WORDS else words.forms
            for row, form in zip(rows[1:], forms[1:], strict=True):
                row += (item for number in table.lists_of(form) for item in items[number])
        return from_rows(rows)

    @cached_property
    def _tables(self) -> dict[str, tuple[list[str], WordTable]]:
        units = {
            u: [name for name, text in self.texts.items() if unit_of(text) == u] for u in UNITS
        }
        return {
            unit: (names, WordTable.of([self.texts[name] for name in names]))
            for unit, names in units.items()
            if names
        }

    def ids(self) -> list[list[str]]:
        """For each list, the id on each line. A list that has no ids has no lines."""
        return [
            [line.partition("\t")[2].partition("\t")[0].strip() for line in text.splitlines()]
            if "\t" in text
            else []
            for text in self.texts.values()
        ]

    @cached_property
    def _compiled(self) -> tuple[Trie, Vocabulary]:
        vocabulary = Vocabulary()
        texts = {
            name: "" if unit_of(text) or name == USUAL_SPELLING else text
            for name, text in self.texts.items()
        }
        tables = [self._steps(name, text, vocabulary) for name, text in texts.items()]
        vocabulary.close()
        owner = np.repeat(np.arange(len(tables)), [len(lines) for _, lines in tables] or 0)
        longest = max((own.shape[1] for own, _ in tables), default=1)
        steps, line = (
            np.full((len(owner), longest), NO_STEP, np.int32),
            np.empty(len(owner), np.int32),
        )
        for number, (own, lines) in enumerate(tables):
            steps[owner == number, : own.shape[1]], line[owner == number] = own, lines
        graph = trie(steps)
        # Of the same entry twice in a list, the first line counts.
        order = np.argsort(line, kind="stable")
        keys = (graph.final_state * len(tables) + owner)[order]
        kept = order[np.unique(keys, return_index=True)[1]]
        finals = group(graph.final_state[kept], kept, len(graph.step))
        moves = hash_table(graph.source, graph.item, graph.target)
        return Trie(moves, finals, ints(owner), line), vocabulary

    def _steps(self, name: str, text: str, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
        """A row of keys for each entry, and its line."""
        listed, language = entries(text), self._tokeniser.language
        if may_have_markup(text):
            listed = [plain(entry, language) for entry in listed]
        # Whether a full stop stays with its word depends on the letter case, as in `Mr.`.
        others = [
            (number, cased)
            for number, entry in enumerate(listed)
            if "." in entry
            for cased in (entry.title(), entry.lower(), entry.upper())
            if cased != entry and len(cased) == len(entry)
        ]
        origin = np.append(np.arange(len(listed)), ints([number for number, _ in others]))
        text = "\n".join([*listed, *(listed[number] for number, _ in others)])
        as_split = "\n".join([*listed, *(cased for _, cased in others)]) if others else text
        codes = code_points(text)
        starts, ends = self._tokeniser.spans(as_split, code_points(as_split) if others else codes)
        forms, words = number_tokens(cut_out(text, starts, ends))
        lower = [fold(compared_form(normal(form), language)) for form in forms]
        keys = 2 * vocabulary.numbers("lower", lower)
        keys += [form[:1].isupper() for form in forms]
        line = np.searchsorted(np.flatnonzero(codes == ord("\n")), starts)
        lines, first, entry = np.unique(line, return_index=True, return_inverse=True)
        place = np.arange(len(line)) - first[entry]
        if place.max(initial=0) >= LONGEST_ENTRY:
            cause = f"this entry has over {LONGEST_ENTRY} words. Put one entry on each line."
            raise InputError(cause, f"word list {name}", int(origin[line[place.argmax()]]) + 1)
        steps = np.full((len(first), place.max(initial=0) + 1), NO_STEP, np.int32)
        steps[entry, place] = keys[words]
        return steps, origin[lines]
