"""The entries of word lists on which a rule's match rested, and the words that a list lacked."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from patternner.explain.explanation import EntryUse, Gap, Reason
from patternner.explain.reasons import ReasonIndex
from patternner.layers.context import Decoding
from patternner.layers.entities.find import Draft
from patternner.rules.describe import describe
from patternner.rules.rule import Both, Choice, Not, Pattern, Repeat, Rule, Whole, is_test
from patternner.text.learned_lists import WORDS, WordTable
from patternner.text.vocabulary import Item, without_part

_Place = tuple[int, int]
"""In a match: 0 for its marker's gap or 1 for the end of its whole span, and how many tokens
further on."""


class _ListTests(NamedTuple):
    """The tests of word lists in one rule."""

    tests: list[tuple[int, str, bool]]
    """For each, its step, its list, and whether it wants the token to be in that."""
    places: dict[int, _Place] | None
    """Where those steps start and end. None if that takes another match to tell."""


class BookLists:
    """What explanations need of a book's word lists, which is little of their text. Rules and
    reasons are slow to hash, so they go by their identity, and must be those of an index."""

    def __init__(
        self, headers: Mapping[str, str], tables: Mapping[str, tuple[str, WordTable, int]]
    ) -> None:
        """`headers` has the first line of each list. For each learned list of single words,
        `tables` has its unit, the table of that unit, and its number there."""
        self.headers, self.tables = headers, tables
        self._tests: dict[int, _ListTests] = {}
        self._glosses: dict[int, str] = {}

    def gloss(self, rule: Rule) -> str:
        if (gloss := self._glosses.get(id(rule))) is None:
            gloss = self._glosses[id(rule)] = describe(rule, self.headers)
        return gloss

    def tests(self, reason: Reason) -> _ListTests:
        """Those of a rule, as seen from one of its markers."""
        if (known := self._tests.get(id(reason))) is None:
            steps = enumerate(reason.rule.steps)
            tests = [(number, *test) for number, step in steps for test in _lists_in(step, True)]
            places = self._places(reason)
            is_placed = all(number + side in places for number, *_ in tests for side in (0, 1))
            known = self._tests[id(reason)] = _ListTests(tests, places if is_placed else None)
        return known

    def entry(self, name: str, word: str) -> str | None:
        """That under which a list of single words has one."""
        _, table, number = self.tables[name]
        return table.entry_for(word, number)

    def _places(self, reason: Reason) -> dict[int, _Place]:
        """The gaps before and after steps, as far as steps of one token lead there."""
        rule, _, marked = reason
        if rule.spec.is_link:  # its marker stands at no gap
            return {}
        elastic = list(accumulate((not self._takes_one(step) for step in rule.steps), initial=0))
        return {
            number: (anchor, number - step)
            for anchor, step in enumerate([marked, rule.marks[-1].step] if rule.whole else [marked])
            for number in range(len(elastic))
            if elastic[number] == elastic[step]
        }

    def _takes_one(self, step: Pattern) -> bool:
        if isinstance(step, Whole):
            return step.kind == "list" and step.name in self.tables
        return is_test(step)


def _lists_in(pattern: Pattern, is_wanted: bool) -> Iterator[tuple[str, bool]]:
    """The lists that a step tests on its own tokens."""
    match pattern:
        case Item("list", value):
            yield without_part(value), is_wanted
        case Whole("list", name):
            yield name, is_wanted
        case Not(inner):
            yield from _lists_in(inner, not is_wanted)
        case Repeat(inner):
            yield from _lists_in(inner, is_wanted)
        case Both(tests):
            yield from (found for test in tests for found in _lists_in(test, is_wanted))
        case Choice(options):
            parts = (part for option in options for part in option)
            yield from (found for part in parts for found in _lists_in(part, is_wanted))


class EntryReader:
    """Says under which entries the tokens of one text are in the book's lists."""

    def __init__(self, lists: BookLists, draft: Draft, names: list[str]) -> None:
        """`names` are those of the lists that the draft's entries are numbered by."""
        self.lists, self._draft, self._names = lists, draft, names

    def uses(self, name: str, is_wanted: bool, positions: Iterable[int]) -> Iterator[EntryUse]:
        """For those tokens of the batch that are in a list, or that are not."""
        starts, ends, words = self._tokens
        for position in positions:
            if name in self.lists.tables:
                word = self._values[self.lists.tables[name][0]][words[position]]
                use = EntryUse(starts[position], ends[position], name, self.lists.entry(name, word))
            else:
                phrase = self._phrases.get((self._names.index(name), position))
                use = self.as_entry(name, *phrase or (position, position), is_listed=bool(phrase))
            if (use.entry is not None) == is_wanted:
                yield use

    def knows(self, name: str) -> bool:
        """A book without rules for entities has not looked for the entries of several words."""
        return name in self.lists.tables or name in self._names

    def as_entry(self, name: str, first: int, last: int, *, is_listed: bool) -> EntryUse:
        start, end = self._tokens[0][first], self._tokens[1][last]
        return EntryUse(
            start, end, name, self._draft.documents[0].text[start:end] if is_listed else None
        )

    @cached_property
    def _tokens(self) -> tuple[list[int], list[int], list[int]]:
        batch, words = self._draft.analysis.batch, self._draft.analysis.words
        origin = batch.origins[0]
        return (batch.starts - origin).tolist(), (batch.ends - origin).tolist(), words.at.tolist()

    @cached_property
    def _values(self) -> dict[str, list[str]]:
        """By unit, what each distinct word is looked up as."""
        words = self._draft.analysis.words
        return {
            unit: words.values("word" if words.language == "zh" and unit == WORDS else "form")
            for unit, *_ in self.lists.tables.values()
        }

    @cached_property
    def _phrases(self) -> dict[tuple[int, int], tuple[int, int]]:
        """By list and position, the first and the last token of the entry that covers it."""
        columns = (column.tolist() for column in self._draft.workings.in_lists.spans)
        return {
            (number, position): (start, end - 1)
            for start, end, number in zip(*columns, strict=True)
            for position in range(start, end)
        }


class SectionEntries:
    """The same for the reasons of one section, whose tokens are copies of the text's."""

    def __init__(self, reader: EntryReader, decoding: Decoding, index: ReasonIndex) -> None:
        self._reader, self._decoding, self._index = reader, decoding, index

    def gloss(self, rule: Rule) -> str:
        return self._reader.lists.gloss(rule)

    def uses(self, reason: Reason, gap: Gap) -> Iterator[EntryUse]:
        (tests, places), (firsts, lasts) = self._reader.lists.tests(reason), self._sources
        if places is None:
            steps = {number + side for number, *_ in tests for side in (0, 1)}
            gaps = self._index.match(reason, steps, self._decoding.items, gap.position)
            places = {step: (0, position - gap.position) for step, position in gaps.items()}
        anchors = gap.position, gap.span_end
        for number, name, is_wanted in tests:
            (left, start), (right, end) = places[number], places[number + 1]
            tokens = [t for t in range(anchors[left] + start, anchors[right] + end) if lasts[t]]
            if self._reader.knows(name):
                for token in tokens:
                    positions = range(firsts[token], lasts[token] + 1)
                    yield from self._reader.uses(name, is_wanted, positions)
            elif (
                tokens and self._index.is_listed(name, self._decoding.items, tokens[0]) == is_wanted
            ):
                first, last = firsts[tokens[0]], lasts[tokens[-1]]
                yield self._reader.as_entry(name, first, last, is_listed=is_wanted)

    @cached_property
    def _sources(self) -> tuple[list[int], list[int]]:
        """For each position, the first and the last of the batch that it stands for."""
        frames, source = self._decoding.frames, self._decoding.source
        return frames.first[source].tolist(), frames.source[source].tolist()
