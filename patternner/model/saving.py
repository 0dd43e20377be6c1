"""Write a rule book as a folder of text files."""

import os
from pathlib import Path

from patternner.files import replacing_folder
from patternner.formats.facts import facts_text
from patternner.model.book import CUES, MINED, NAMES, RULE_FILES, Book
from patternner.model.edits import key_line, sealed
from patternner.model.manifest import (
    AS_MINED,
    CLASSES,
    FACTS,
    GRAMMAR,
    MANIFEST,
    PACK,
    SHIPPED_COPY,
    Manifest,
    digests,
    libraries,
)
from patternner.model.overwriting import refuse_losses
from patternner.model.verdicts import (
    VERDICTS,
    verdict_files,
)
from patternner.rules.grammar import Grammar
from patternner.rules.spell import spell_lines
from patternner.text.pack import LISTS

_HEADINGS = {
    MINED: "Rules that meet the support and confidence, the most useful first.",
    NAMES: "These lines quote the corpus: names, numbers and words that no dictionary has.\n"
    "# Leave out the files called names.* when you share a book from private text.",
    CUES: "Small evidence that is held to no threshold, the most useful first.",
}


def save_book(book: Book, folder: Path, *, shipped: bool = False) -> None:
    """The folder is left as it was unless the book is written whole."""
    texts = {name: _rule_file(book, name) for name in RULE_FILES}
    copies_as_mined = {} if shipped else {name: sealed(text) for name, text in texts.items()}
    verdicts = {key: verdict._replace(over="") for key, verdict in book.verdicts.items()}
    roots, copies = _grammar_files(book.grammar, shipped)
    if not shipped:
        texts |= copies | {f"{LISTS}/{name}.txt": text for name, text in book.lists.items()}
    if book.facts and book.settings.names:
        texts[FACTS] = facts_text(book.facts)
    if book.classes:
        texts[CLASSES] = book.classes.text()
    with replacing_folder(folder) as draft:
        for name, data in ({} if shipped else book.pack.files).items():
            (draft / PACK).mkdir(exist_ok=True)
            (draft / PACK / name).write_bytes(data)
        for name, text in texts.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(text.encode())
        for name, data in copies_as_mined.items():
            (draft / AS_MINED).mkdir(parents=True, exist_ok=True)
            (draft / AS_MINED / f"{name}.z").write_bytes(data)
        for name, text in verdict_files(verdicts).items():
            if text.count("\n") > 1 or (name == VERDICTS and not shipped):
                (draft / name).write_bytes(text.encode(errors="replace"))
        about = book.language, book.settings, book.summary, shipped, roots
        manifest = Manifest(*about, libraries(book.language), digests(draft))
        (draft / MANIFEST).write_bytes(manifest.text().encode())
        # Last of all, since a review may have gone on while this book was mined and written.
        refuse_losses(book, folder)


def _grammar_files(grammar: Grammar | None, shipped: bool) -> tuple[list[str], dict[str, str]]:
    """Where a grammar's main files go, and the text of all, placed so that includes work."""
    if not grammar:
        return [], {}
    own = [path for path in grammar.sources if path not in grammar.borrowed]
    # An include may climb out of a folder and come back, so the copy starts at the highest.
    folders = [
        _plain(folder)
        for path in own
        for folder in path.parents
        if folder == path.parent or not any(folder in root.parents for root in grammar.roots)
    ]
    top = os.path.commonpath(folders) if own else ""

    def place(path: Path) -> str:
        if path in grammar.borrowed:
            return ("" if shipped else f"{SHIPPED_COPY}/") + grammar.borrowed[path].as_posix()
        return f"{GRAMMAR}/{_plain(path).relative_to(top).as_posix()}"

    roots = [place(root) for root in grammar.roots if root in grammar.sources]
    return roots, {place(path): text for path, text in grammar.sources.items()}


def _plain(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _rule_file(book: Book, name: str) -> str:
    lines = "\n".join([*spell_lines(rule for rule in book.rules if rule.file.endswith(name)), ""])
    key = [key_line(lines)] if name == NAMES else []
    return "\n".join([f"# {_HEADINGS[name]}", *key, lines])
