"""Writing a rule book as a folder of text files."""

import os
import shutil
from pathlib import Path

from patternner.book.contents import CUES, MINED, NAMES, RULE_FILES, Book
from patternner.book.folder.book_folder import BookFolder
from patternner.book.folder.list_files import list_file, split_lists
from patternner.book.folder.manifest import (
    CLASSES,
    FACTS,
    GRAMMAR,
    MANIFEST,
    NAME_IDS,
    NAME_VERDICTS,
    PACK,
    SHIPPED_COPY,
    Manifest,
    digest,
    libraries,
)
from patternner.book.folder.mined_copies import copy_of, encode_copy, key_line
from patternner.book.folder.overwriting import (
    as_successor,
    holds_book,
    refuse_taking_places,
    replaceable_book,
    replaced_files,
)
from patternner.book.folder.transaction import LOCK, locked, replace_files
from patternner.book.layout import rule_lines
from patternner.book.verdicts.common import forget_hand_edits
from patternner.book.verdicts.entries import ENTRY_VERDICTS
from patternner.book.verdicts.examples import EXAMPLES
from patternner.book.verdicts.rules import RULE_VERDICTS
from patternner.book.word_lists import NAME_LISTS
from patternner.files.atomic import folder_target, writing
from patternner.formats.tables.facts import facts_text
from patternner.rules.grammar import Grammar
from patternner.text.learned_lists import is_learned

_LEGEND = """Rules by type, the most useful first, and then their exceptions. Each adds its weight
# where it matches, and the reading of a sentence with the highest sum wins.
#
#   <T> </T> <in T>    an entity of the type T starts; ends; runs on. The type * is any type.
#   <whole T> ... </T> just these words are an entity
#   @name              a word of a list. lists/name.txt says what the list is, and
#                      `patternner lists show @name` prints it with its entries from the corpus.
#                      maybe_, likely_ and surely_ hold ever surer words.
#   town  "Town"  *ew  a lemma; an exact form; an ending
#   _  ^  $            any one token; the start and the end of the sentence
#   a&b  !a  a+        one token that is both; one that is not a; as many as there are
#
# `support` is how often the corpus had what a rule marks, and `confidence` the share of the rule's
# matches that this is. So the lower an exception's confidence, the better it holds."""
_HEADINGS = {
    MINED: _LEGEND,
    NAMES: "These lines quote the corpus: names, numbers and all but ordinary words.\n"
    "# Leave out the files called names.* when you share a book from private text.",
    CUES: "Small evidence that is held to no threshold, the most useful first.",
}


def save_book(book: Book, folder: Path, *, shipped: bool = False, any_types: bool = False) -> Book:
    """Write a book whole, or leave the folder as it was. Returns the book with any verdicts that
    were given there while it was mined. With `any_types`, it may replace one of other types."""
    files, is_new = _mined_files(book, shipped), not folder.exists()
    holds_book(folder)  # refuses any other folder before a lock is left in it
    with writing(folder):
        folder_target(folder).mkdir(exist_ok=True)
    try:
        with locked(folder):
            replaced = set[str]()
            types = None if any_types else book.summary.types
            if earlier := replaceable_book(folder, book.language, types):
                mined, book = book, as_successor(book, earlier, folder)
                replaced = replaced_files(BookFolder(folder))
                if book.lists != mined.lists:
                    files = _mined_files(book, shipped)
            files |= _verdict_files(book, shipped)
            refuse_taking_places(folder, files, replaced)
            replace_files(folder, files, sorted(replaced - files.keys()))
    finally:
        if is_new and list(folder.iterdir()) == [folder / LOCK]:
            shutil.rmtree(folder)
    return book


def _verdict_files(book: Book, shipped: bool) -> dict[str, bytes]:
    """Those that have a row. A book that can be reviewed has verdicts.tsv in any case."""
    texts = RULE_VERDICTS.texts(forget_hand_edits(book.verdicts))
    texts |= ENTRY_VERDICTS.texts(forget_hand_edits(book.entry_verdicts))
    texts[NAME_VERDICTS] = book.name_tables.get(NAME_VERDICTS, "")
    texts |= EXAMPLES.texts(book.examples)
    return {
        name: text.encode(errors="replace")
        for name, text in texts.items()
        if text.count("\n") > 1 or (name == RULE_VERDICTS.public and not shipped)
    }


def _mined_files(book: Book, shipped: bool) -> dict[str, bytes]:
    """By name, all that mining writes once and for all, and the manifest that lists it."""
    has_cues = any(rule.file.endswith(CUES) for rule in book.rules)
    texts = {name: _rule_file(book, name) for name in RULE_FILES if name != CUES or has_cues}
    lists, private = split_lists(
        {name: text for name, text in book.lists.items() if not shipped or is_learned(text)}
    )
    texts |= {list_file(name): text for name, text in lists.items()}
    if private:
        texts[NAME_LISTS] = f"{key_line(private)}\n{private}"
    files = {}
    roots, copies = _grammar_files(book.grammar, shipped)
    if not shipped:
        files = {copy_of(name): encode_copy(text) for name, text in texts.items()}
        files |= {f"{PACK}/{name}": data for name, data in book.pack.files.items()}
        texts |= copies
    if book.facts and book.settings.names:
        texts[FACTS] = facts_text(book.facts)
    if NAME_IDS in book.name_tables:
        texts[NAME_IDS] = book.name_tables[NAME_IDS].encode(errors="replace").decode()
    if book.classes:
        texts[CLASSES] = book.classes.text()
    files |= {name: text.encode() for name, text in texts.items()}
    digests = {name: digest(files[name]) for name in sorted(files)}
    versions = libraries(book.language)
    manifest = Manifest(
        book.language, book.settings, book.summary, shipped, roots, versions, digests
    )
    return files | {MANIFEST: manifest.text().encode()}


def _grammar_files(grammar: Grammar | None, shipped: bool) -> tuple[list[str], dict[str, str]]:
    """Where a grammar's main files go, and the text of all, placed so that includes work."""
    if not grammar:
        return [], {}
    written = [path for path in grammar.sources if path not in grammar.borrowed]
    # An include may climb out of a folder and come back, so the copy starts at the highest.
    folders = [
        _normalised(folder)
        for path in written
        for folder in path.parents
        if folder == path.parent or not any(folder in root.parents for root in grammar.roots)
    ]
    top = os.path.commonpath(folders) if written else ""

    def place(path: Path) -> str:
        if path in grammar.borrowed:
            return ("" if shipped else f"{SHIPPED_COPY}/") + grammar.borrowed[path].as_posix()
        return f"{GRAMMAR}/{_normalised(path).relative_to(top).as_posix()}"

    roots = [place(root) for root in grammar.roots if root in grammar.sources]
    return roots, {place(path): text for path, text in grammar.sources.items()}


def _normalised(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _rule_file(book: Book, name: str) -> str:
    rules = [rule for rule in book.rules if rule.file.endswith(name)]
    lines = "\n".join([*rule_lines(rules, book.lists), ""])
    key = [key_line(lines)] if name == NAMES else []
    return "\n".join([f"# {_HEADINGS[name]}", *key, lines])
