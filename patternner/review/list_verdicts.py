"""Turn what a reviewer asks of a book's word lists into verdicts on their entries."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from patternner.book.contents import Book
from patternner.book.folder.list_files import list_file, split_lists
from patternner.book.ordinary_words import CommonWords
from patternner.book.verdicts.common import NOTE
from patternner.book.verdicts.entries import ADD, EntryVerdict
from patternner.book.word_lists import NAME_LISTS, EntryChecker, list_named, matching_lines, sides
from patternner.errors import PatternnerError
from patternner.text.learned_lists import ENDING, SHAPE, split_mark, unit_of
from patternner.text.spelling import fold, normal

EntryChanges = dict[tuple[str, str], EntryVerdict | None]
"""By list and entry. None withdraws a verdict."""


def decided(
    book: Book, kind: str, pattern: str, typed: Collection[str], note: str | None
) -> EntryChanges:
    """No `note` keeps the earlier one."""
    if not all(map(str.strip, typed)):
        raise PatternnerError("an entry cannot be empty.")
    checker = EntryChecker(book.lists, book.language, book.pack, book.settings)
    privacy, changes = _Privacy(book), EntryChanges()
    for name in _fitting(pattern, book.lists) or [list_named(book.lists, pattern)]:
        text = book.lists[name]
        public = {line.partition("\t")[0].strip() for line in sides(text)[0]}
        for entry in (checker.spelled(name, words) for words in typed):
            is_meant = kind == ADD or len(_fitting(pattern, book.lists)) == 1
            if is_meant and (cause := checker.fault(name, entry)):
                raise PatternnerError(cause)
            lines = [] if unit_of(text) else matching_lines(text, entry, book.language)
            ids = "\n".join(line.id for line in lines if line.entry == entry and kind == ADD)
            # A list of phrases may have the same words in another letter case.
            others = [line.entry for line in lines if kind != ADD]
            for spelling in others or [entry]:
                earlier = book.entry_verdicts.get(key := (name, spelling))
                edit, stays = book.entry_edits.get(key), kind == ADD and spelling in public
                changes[key] = EntryVerdict(
                    kind,
                    (earlier.note if earlier else "") if note is None else note,
                    earlier.private if earlier else not stays and privacy.may_be_name(spelling),
                    ids,
                    edit.state if edit else "",
                )
    return changes


def withdrawn(book: Book, pattern: str, typed: Iterable[str]) -> EntryChanges:
    """The list need not be in the book any more."""
    names, changes = _fitting(pattern, {name for name, _ in book.entry_verdicts}), EntryChanges()
    checker = EntryChecker(book.lists, book.language, book.pack, book.settings)
    for words in typed:
        keys = [
            (name, checker.spelled(name, words) if name in book.lists else normal(words))
            for name in names
        ]
        if not (keys := [key for key in keys if key in book.entry_verdicts]):
            raise PatternnerError(
                f"there is no verdict on {words} in {pattern}. `patternner lists verdicts` has all."
            )
        for key in keys:
            edit = book.entry_edits.get(key)
            if edit and edit.kind != NOTE and book.entry_verdicts[key].over != edit.state:
                file = NAME_LISTS if edit.private else list_file(key[0])
                raise PatternnerError(
                    f"the verdict on {words} is a hand edit of {file}. "
                    "Undo it there, or add or remove the entry."
                )
        changes |= dict.fromkeys(keys)
    return changes


def _fitting(pattern: str, names: Collection[str]) -> list[str]:
    pattern = pattern.removeprefix("@")
    return [pattern] if pattern in names else sorted(n for n in names if fnmatchcase(n, pattern))


class _Privacy:
    """There is no corpus here to ask, so an entry is taken for a name unless it has only common
    words, never names, that the private rows lack too."""

    def __init__(self, book: Book) -> None:
        self._common = CommonWords(book.language, book.pack.conventions())
        rows = fold(split_lists(book.lists)[1]).splitlines()
        self._private = {split_mark(row.partition("\t")[2])[1] for row in rows}

    def may_be_name(self, entry: str) -> bool:
        if fold(entry) in self._private:
            return True
        if entry.startswith(SHAPE):
            return len(entry.partition(ENDING)[2].encode()) > 2
        return not all(map(self._common.is_plain, entry.removeprefix("\\").split()))
