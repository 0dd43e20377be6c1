"""Guessing whether a rule or a list entry that a reviewer typed quotes a name.

Its verdict then goes to a file called names.*, which is left out when the book is shared. The
corpus is not at hand during a review, so any word but a plainly common one is taken for a name.
"""

from collections.abc import Iterable
from functools import cached_property

from patternner.book.contents import NAMES, RULE_FILES, Book
from patternner.book.folder.list_files import split_lists
from patternner.book.ordinary_words import CommonWords
from patternner.book.privacy import quotations
from patternner.kernels.engine import ENDING, SHAPE, fold
from patternner.rules.rule import Pattern, Rule
from patternner.text.learned_lists import split_mark

_HARMLESS_ENDING_BYTES = 2


class NameGuesser:
    def __init__(self, book: Book) -> None:
        self._book = book

    def in_rule(self, rule: Rule) -> bool:
        """Mining has already placed a rule of the book's files. In any other, a word is harmless
        if the shared rules quote it too, or if it is common and names.rules lacks it."""
        if rule.file.endswith(RULE_FILES):
            return rule.file.endswith(NAMES)
        shared, private = self._words_of_rules
        words = _quoted_words(rule.steps) - shared
        return any(fold(word) in private or not self._common.is_plain(word) for word in words)

    def in_entry(self, entry: str) -> bool:
        if fold(entry) in self._private_entries:
            return True
        if entry.startswith(SHAPE):
            return len(entry.partition(ENDING)[2].encode()) > _HARMLESS_ENDING_BYTES
        return not all(map(self._common.is_plain, entry.removeprefix("\\").split()))

    @cached_property
    def _common(self) -> CommonWords:
        return CommonWords(self._book.language, self._book.pack)

    @cached_property
    def _words_of_rules(self) -> tuple[set[str], set[str]]:
        """The words of the files that may be shared, and in lower case those of names.rules."""
        shared, private = set[Pattern](), set[Pattern]()
        for rule in self._book.lines:
            (private if rule.file.endswith(NAMES) else shared).update(rule.steps)
        return _quoted_words(shared), set(map(fold, _quoted_words(private)))

    @cached_property
    def _private_entries(self) -> set[str]:
        _, table = split_lists(self._book.lists)
        return {split_mark(row.partition("\t")[2])[1] for row in fold(table).splitlines()}


def _quoted_words(steps: Iterable[Pattern]) -> set[str]:
    return {item.value for item in quotations(steps)}
