"""The edits of word lists that are worth trying for one mistake."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from patternner.book.contents import Book
from patternner.book.verdicts.entries import ADD, REMOVE
from patternner.book.word_lists import matching_lines
from patternner.kernels.engine import escape_word, fold
from patternner.repair.candidates import RepairCandidate, Sentence, TokenSpan
from patternner.repair.repairs import EntryEdit
from patternner.rules.rule import Not, Rule, conjuncts, lists_in
from patternner.text.learned_lists import is_learned, unit_of
from patternner.text.simplified import compared_form
from patternner.text.vocabulary import Item, Vocabulary
from patternner.text.wordlists import entries

_LONGEST_NAME = 12


class ListEditor:
    """Knows which lists of a book speak for which type."""

    def __init__(self, book: Book, rules: Iterable[Rule], vocabulary: Vocabulary) -> None:
        """A trial cannot follow an edit through a grammar, to related tokens, or from Chinese
        words to their characters, so such lists are left alone."""
        in_grammar = (rule.steps for rule in book.grammar.rules) if book.grammar else ()
        lent = [value for _, value in vocabulary.items if isinstance(value, Item)]
        barred = {name for steps in (lent, *in_grammar) for name in lists_in(steps)}
        self._language = book.language
        self._lists = {
            name: text
            for name, text in book.lists.items()
            if name not in barred and not (book.language == "zh" and unit_of(text))
        }
        self._by_type = {
            type_: [name for name in names if name in self._lists]
            for type_, names in _lists_by_type(rules).items()
        }
        tested = {name for names in self._by_type.values() for name in names}
        self._lines = {
            n: self._by_key(self._lists[n]) for n in tested if not unit_of(self._lists[n])
        }
        """For each list of phrases, its lines by their entry in lower case."""

    def candidates(
        self, sentence: Sentence, phrases: Mapping[TokenSpan, str]
    ) -> list[RepairCandidate]:
        """Put the wanted entity in a list that speaks for its type, or take the wrong one out.
        `phrases` has each entity's words as they are written."""
        edits = [
            edit
            for kind, spans in ((ADD, sentence.wanted), (REMOVE, sentence.found))
            for span in spans
            if span[1] - span[0] <= _LONGEST_NAME
            for edit in (
                *self._of_phrase(kind, phrases[span], span[2]),
                *self._of_words(kind, sentence, span),
            )
        ]
        return [RepairCandidate("list", entries=together) for together in edits if together]

    def _of_phrase(self, kind: str, phrase: str, type_: str) -> Iterator[tuple[EntryEdit, ...]]:
        names = [name for name in self._by_type.get(type_, ()) if name in self._lines]
        if kind == ADD:  # a film is no @language, though both may speak for one type
            names = [name for name in names if is_learned(self._lists[name])] or names
        for name in names:
            alike = "\n".join(self._lines[name].get(self._key(phrase), ()))
            lines = matching_lines(alike, phrase, self._language)
            if kind == REMOVE:
                yield tuple(dict.fromkeys(EntryEdit(kind, name, line.entry) for line in lines))
            elif not lines and not phrase.startswith("#"):
                yield (EntryEdit(kind, name, phrase),)

    def _of_words(
        self, kind: str, sentence: Sentence, span: TokenSpan
    ) -> Iterator[tuple[EntryEdit, ...]]:
        """For a span's first word and its last: each list by itself, then all of a wrong type."""
        start, end, type_ = span
        for place in dict.fromkeys((start, end - 1)):
            rightly = [name for first, past, name in sentence.wanted if first <= place < past]
            if kind == REMOVE and type_ in rightly:
                continue
            stays_a_name = kind == REMOVE and rightly
            for_any = set(self._by_type.get("", ()))
            names = dict.fromkeys([*self._by_type.get(type_, ()), *sorted(for_any)])
            edits = [
                EntryEdit(kind, name, escape_word(sentence.forms[place]))
                for name in names
                if name not in self._lines
                and self._fits(name, type_, may_be_general=not stays_a_name)
            ]
            yield from zip(edits)
            if kind == REMOVE:
                yield tuple(edit for edit in edits if edit.list_name.endswith(f"_{type_}"))

    def _fits(self, name: str, type_: str, *, may_be_general: bool) -> bool:
        """A learned list's name ends in its type, if it has one. Rules for one type may well test
        the list of another, but nobody would mend that type there."""
        if name.endswith(f"_{type_}"):
            return True
        return may_be_general and not any(name.endswith(f"_{other}") for other in self._by_type)

    def _by_key(self, text: str) -> dict[str, list[str]]:
        lines, by_key = entries(text), defaultdict[str, list[str]](list)
        for line, key in zip(lines, self._key("\n".join(lines)).split("\n"), strict=False):
            by_key[key.strip()].append(line)
        return by_key

    def _key(self, words: str) -> str:
        return fold(compared_form(words, self._language))


def _lists_by_type(rules: Iterable[Rule]) -> dict[str, dict[str, None]]:
    """For each type, the lists that a rule for it tests on an entity's first or last word."""
    names = defaultdict[str, dict[str, None]](dict)
    for rule in rules:
        for step, marker in rule.marks if (rule.marker_weight or 0) > 0 else ():
            number = {"open": step, "close": step - 1}.get(marker.kind, -1)
            if 0 <= number < len(rule.steps):
                tests = [
                    test for test in conjuncts(rule.steps[number]) if not isinstance(test, Not)
                ]
                names[marker.type].update(dict.fromkeys(lists_in(tests)))
    return names
