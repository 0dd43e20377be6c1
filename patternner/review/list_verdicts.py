"""Turning a reviewer's commands on word lists into verdicts on their entries."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from patternner.book.contents import Book
from patternner.book.folder.list_files import list_file
from patternner.book.verdicts.common import is_decided_by_edit, supersede
from patternner.book.verdicts.entries import ADD, EntryKey, EntryVerdict
from patternner.book.verdicts.entry_checker import EntryChecker
from patternner.book.word_lists import NAME_LISTS, list_named, matching_lines, sides
from patternner.errors import PatternnerError
from patternner.review.name_guesser import NameGuesser
from patternner.text.spelling import normal

EntryChanges = dict[EntryKey, EntryVerdict | None]
"""None withdraws a verdict."""


def entry_decisions(
    book: Book, kind: str, pattern: str, typed: Collection[str], note: str | None
) -> EntryChanges:
    """Verdicts on the `typed` entries, in each list whose name fits the pattern."""
    if not all(map(str.strip, typed)):
        raise PatternnerError("an entry cannot be empty.")
    checker = EntryChecker(book.lists, book.language, book.pack, book.settings)
    names = _fitting(pattern, book.lists) or [list_named(book.lists, pattern)]
    guesser, changes = NameGuesser(book), EntryChanges()
    for name in names:
        text = book.lists[name]
        public = {line.partition("\t")[0].strip() for line in sides(text)[0]}
        for entry in (checker.spell(name, words) for words in typed):
            # A removal from several lists need not suit them all.
            if (kind == ADD or len(names) == 1) and (cause := checker.fault(name, entry)):
                raise PatternnerError(cause)
            lines = [] if checker.is_of_words(name) else matching_lines(text, entry, book.language)
            if kind == ADD:
                spellings, ids = (
                    [entry],
                    "\n".join(line.id for line in lines if line.entry == entry),
                )
            else:  # a list of phrases may have the same words in another letter case
                spellings, ids = [line.entry for line in lines] or [entry], ""
            for spelling in spellings:
                stays_public = kind == ADD and spelling in public
                verdict = EntryVerdict(
                    kind, "", not stays_public and guesser.in_entry(spelling), ids
                )
                key = name, spelling
                earlier, edit = book.entry_verdicts.get(key), book.entry_edits.get(key)
                changes[key] = supersede(verdict, note, earlier, edit)
    return changes


def entry_withdrawals(book: Book, pattern: str, typed: Iterable[str]) -> EntryChanges:
    """The verdicts to take back. Their list need not be in the book any more."""
    names, changes = _fitting(pattern, {name for name, _ in book.entry_verdicts}), EntryChanges()
    checker = EntryChecker(book.lists, book.language, book.pack, book.settings)
    for words in typed:
        keys = [
            (name, checker.spell(name, words) if name in book.lists else normal(words))
            for name in names
        ]
        if not (keys := [key for key in keys if key in book.entry_verdicts]):
            raise PatternnerError(
                f"there is no verdict on {words} in {pattern}. `patternner lists verdicts` has all."
            )
        for key in keys:
            edit = book.entry_edits.get(key)
            if edit and is_decided_by_edit(book.entry_verdicts[key], edit):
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
