"""Some documents as a book has read them, and what each candidate would change in them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from patternner.arrays.itemise import find_entries
from patternner.arrays.items import Items, marked
from patternner.arrays.ragged import Ragged, group, ints, side_by_side
from patternner.arrays.spans import Spans
from patternner.book.verdicts.entries import ADD
from patternner.document import Document
from patternner.kernels.engine import leftmost_longest, other_spelling
from patternner.repair.candidates import RepairCandidate
from patternner.repair.repairs import EntryEdit
from patternner.repair.trial import Change, Place, Shift, Trial, row_digests
from patternner.rulebook import RuleBook
from patternner.rules.locate import Locator
from patternner.rules.rule import Rule
from patternner.text.learned_lists import WordTable, unit_of
from patternner.text.vocabulary import Item, Vocabulary
from patternner.text.wordlists import WordLists, entries


class ReadDocuments:
    """Documents with every step of their annotation kept."""

    def __init__(self, book: RuleBook, documents: Sequence[Document]) -> None:
        self._book, self._finder = book, book.annotator.entities
        self._compiled = book.explainer.compiler.entities.compiled
        self.draft = self._finder.draft([document.unannotated() for document in documents])
        self._words, self._trials = self.draft.analysis.words, dict[int, Trial | None]()
        self._by_value: dict[str, dict[str, list[int]]] = {}
        self._alike: dict[str, list[int]] = {}

    def trial(self, level: int) -> Trial | None:
        if level not in self._trials:
            self._trials[level] = Trial.of(self._finder, self.draft, level)
        return self._trials[level]

    def outer(self, level: int) -> set[Place]:
        """The entities around those of a level, which that may not repeat."""
        trials = filter(None, map(self.trial, range(1, level)))
        return set().union(*(trial.places for trial in trials))

    def prepare(self) -> None:
        """Work out now what the first candidates would need."""
        if trial := self.trial(1):
            trial.prepare()
        for kind in ("form", "shape"):
            self._words_with(Item(kind))

    def changes_by_rules(self, candidates: Sequence[RepairCandidate], trial: Trial) -> list[Change]:
        """For candidates of one level, whose rules are all matched at once."""
        rules = [rule for pair in candidates for rule in (pair.old, pair.new) if rule]
        if not (rules := list(dict.fromkeys(rules))):
            return []
        gaps = dict(zip(rules, self._matches(rules, trial), strict=True))
        columns = self._compiled.levels[rules[0].level - 1].columns
        shifts = (Shift.of(_signed(candidate, gaps), columns) for candidate in candidates)
        return [Change(shift.gaps, trial.items, shift) for shift in shifts]

    def _matches(self, rules: Sequence[Rule], trial: Trial) -> Iterable[np.ndarray]:
        """For each rule, the gap of each marker of each match."""
        known = self._compiled.vocabulary
        vocabulary = Vocabulary(lists_of_words=known.lists_of_words)
        for item in known.items:
            vocabulary.add(item)
        locator = Locator(rules, vocabulary)
        new = enumerate(vocabulary.items[len(known) :], len(known))
        pairs = [(number, item) for number, item in new if item.kind != "condition"]
        holders = [(number, self._words_with(item)) for number, item in pairs]
        gap, slot = locator.fire(_with_word_items(trial.items, holders))
        by_rule = group(locator.rule[slot], gap, len(rules))
        return (by_rule.row(i).reshape(-1, len(rule.marks)) for i, rule in enumerate(rules))

    def _words_with(self, item: Item) -> list[int]:
        """The distinct words that pass a test of their spelling."""
        if item.kind == "suffix":
            return [i for i, form in enumerate(self._words.forms) if form.endswith(item.value)]
        if item.kind not in self._by_value:
            by_value: dict[str, list[int]] = {}
            for word, value in enumerate(self._words.values(item.kind)):
                by_value.setdefault(value, []).append(word)
            self._by_value[item.kind] = by_value
        return self._by_value[item.kind].get(item.value, [])

    def change_by_entries(self, edits: Sequence[EntryEdit], trial: Trial) -> Change:
        """The edits are of one phrase in one list, or of one word in some lists."""
        kind, name, entry = edits[0]
        if not unit_of(self._book.contents.lists[name]):
            return self._change_by_phrase(edits, trial)
        items, words = trial.items, ints(self._words_under(entry.removeprefix("\\")))
        parts = self._compiled.vocabulary.parts("list", [edit.list_name for edit in edits])
        parts, held = parts[parts >= 0], items.of_word.take(words)
        has_part = np.isin(held.values, parts)
        counts = np.bincount(held.row_numbers()[has_part], minlength=len(words))
        if not len(words := words[counts == 0 if kind == ADD else counts > 0]):
            return Change(words, items)
        is_changed = np.zeros(len(items.of_word.lengths), np.bool_)
        is_changed[words] = True
        if kind == ADD:
            items = _with_word_items(items, [(part, words.tolist()) for part in parts.tolist()])
        else:
            items = items._replace(of_word=_without(items.of_word, is_changed, parts))
        return Change(np.flatnonzero(is_changed[items.words]), items)

    def effective(self, edits: Sequence[EntryEdit], trial: Trial) -> tuple[EntryEdit, ...]:
        """Of several edits, those that change anything here."""
        if len({edit.list_name for edit in edits}) == 1:
            return tuple(edits)
        return tuple(edit for edit in edits if len(self.change_by_entries([edit], trial).gaps))

    def _words_under(self, entry: str) -> list[int]:
        """A word, and the unknown ones whose usual spelling it is."""
        if entry not in self._alike:
            known, core = self._known_words, entry.lower()
            self._alike[entry] = [
                word
                for word, bare in enumerate(self._bare_forms)
                if core in bare or entry == self._words.forms[word]
                if (form := self._words.forms[word]) == entry
                or (form not in known and other_spelling(known, form) == entry)
            ]
        return self._alike[entry]

    @cached_property
    def _bare_forms(self) -> list[str]:
        return [form.lower().replace(".", "") for form in self._words.forms]

    @cached_property
    def _known_words(self) -> WordTable:
        tables = self._book.annotator.plan.tables.lists
        return WordTable(next(iter(tables.values()))[1] if tables else {})

    def _change_by_phrase(self, edits: Sequence[EntryEdit], trial: Trial) -> Change:
        """Entries of one list may not overlap, so one that goes may uncover shorter ones."""
        (kind, name, phrase), (listed, line_numbers) = edits[0], self.draft.workings.in_lists
        is_of_list = listed.state == self._finder.plan.lists.index(name)
        kept = before = listed.take(is_of_list)
        more = [phrase]
        if kind != ADD:
            lines, gone = entries(self._book.contents.lists[name]), {edit.entry for edit in edits}
            is_kept = [lines[number] not in gone for number in line_numbers[is_of_list].tolist()]
            kept, whole = before.take(np.array(is_kept, np.bool_)), phrase.lower()
            more = [line for line in lines if line.lower() in whole and line not in gone]
        offered = Spans.joined([kept, self._entries_among(more)])
        after = offered.take(leftmost_longest(*offered[:2], np.zeros_like(offered.state)))
        parts, size = self._compiled.vocabulary.parts("list", [name]), len(self._words.at)
        old, new = (marked(s.typed(0), parts, size).take(trial.source) for s in (before, after))
        touched = np.flatnonzero(row_digests(old) != row_digests(new))
        others = _without(trial.items.of_position, np.ones(len(trial.source), np.bool_), parts)
        return Change(touched, trial.items._replace(of_position=side_by_side(others, new)))

    def _entries_among(self, lines: Sequence[str]) -> Spans:
        """Where a list of just these lines has its entries."""
        lists = WordLists({"": "\n".join(lines)}, self._finder.analyser.splitter.tokeniser)
        layout, listed = self.draft.analysis.layout, lists.listed(self._words)
        return find_entries(lists.trie, layout, listed, 1).spans


def _signed(
    candidate: RepairCandidate, matches: Mapping[Rule, np.ndarray]
) -> list[tuple[Rule, np.ndarray, int]]:
    """The matches that go and those that come. Most of a narrowed rule's are in both, and stay."""
    _, new, old, *_ = candidate
    if not (old and new and len(matches[new])):
        return [(rule, matches[rule], sign) for rule, sign in ((old, -1), (new, 1)) if rule]
    before, after = matches[old], matches[new]
    order = np.argsort(after[:, 0], kind="stable")  # a marker falls at most once on a gap
    twin = order.take(after[order, 0].searchsorted(before[:, 0]), mode="clip")
    stays = (after[twin] == before).all(axis=1)
    return [(old, before[~stays], -1), (new, np.delete(after, twin[stays], axis=0), 1)]


def _with_word_items(items: Items, holders: Sequence[tuple[int, Sequence[int]]]) -> Items:
    """Each item comes with the distinct words that get it."""
    words = ints([word for _, having in holders for word in having])
    numbers = ints([number for number, having in holders for _ in having])
    more = group(words, numbers, len(items.of_word.lengths))
    return items._replace(of_word=side_by_side(items.of_word, more))


def _without(rows: Ragged, is_changed: np.ndarray, items: np.ndarray) -> Ragged:
    """With some items taken from some rows."""
    is_kept = ~(np.repeat(is_changed, rows.lengths) & np.isin(rows.values, items))
    return Ragged(np.append(0, np.cumsum(is_kept))[rows.offsets], rows.values[is_kept])
