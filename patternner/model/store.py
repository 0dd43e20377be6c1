"""A rule book as a folder of text files."""

import hashlib
import os
import shutil
import tomllib
from collections.abc import Iterable
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomli_w

from patternner.errors import InputError, PatternnerError
from patternner.files import decode, read_text, reading, replacing_folder
from patternner.formats.facts import facts_text, read_facts
from patternner.model.book import CUES, MINED, NAMES, RULE_FILES, Book, Summary
from patternner.model.edits import hand_edits, has_stray_comment, key_line, merged, sealed, unsealed
from patternner.model.verdicts import (
    NAME_VERDICTS,
    NOTE,
    PIN,
    VERDICTS,
    Verdict,
    Verdicts,
    in_force,
    joined_notes,
    read_verdicts,
    verdict_files,
)
from patternner.resources import GRAMMARS, PACKS
from patternner.rules.compile import compile_rules
from patternner.rules.grammar import Grammar
from patternner.rules.grammar_files import read_grammar
from patternner.rules.lint import likely_slips, unknown_names
from patternner.rules.parse import parse_rules
from patternner.rules.spell import spell_lines
from patternner.settings import Settings
from patternner.text.classes import ClassTable
from patternner.text.pack import CONVENTIONS, LISTS, TAGGER
from patternner.text.wordlists import pack_lists, read_lists

FORMAT = 1
MANIFEST, CLASSES, PACK, GRAMMAR = "book.toml", "classes.tsv", "pack", "grammar"
FACTS = "names.facts.tsv"
SHIPPED_COPY, AS_MINED = "pack/grammars", "pack/as-mined"
_OPTIONAL = ("layers", "subjects", "signatures", "mutual", "described", "head_first")
_HEADINGS = {
    MINED: "Rules that meet the support and confidence, the most useful first.",
    NAMES: "These lines quote the corpus: names, numbers and words that no dictionary has.\n"
    "# Leave out the files called names.* when you share a book from private text.",
    CUES: "Small evidence that is held to no threshold, the most useful first.",
}


def save(book: Book, folder: Path, *, shipped: bool = False) -> None:
    """Write a book whole, or leave the folder as it was. A `shipped` book has no copy of the
    pack, the lists and the grammar: it uses those that ship with it."""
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
        for name in (CONVENTIONS, TAGGER):
            if (book.pack / name).exists() and not shipped:
                (draft / PACK).mkdir(exist_ok=True)
                shutil.copyfile(book.pack / name, draft / PACK / name)
        for name, text in texts.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(text.encode())
        for name, data in copies_as_mined.items():
            (draft / AS_MINED).mkdir(parents=True, exist_ok=True)
            (draft / AS_MINED / f"{name}.z").write_bytes(data)
        for name, text in verdict_files(verdicts).items():
            if text.count("\n") > 1 or (name == VERDICTS and not shipped):
                (draft / name).write_bytes(text.encode(errors="replace"))
        manifest = {
            "format": FORMAT,
            "language": book.language,
            "types": sorted(book.summary.entities),
            "shipped": shipped,
            "grammars": roots,
            "settings": {k: v for k, v in asdict(book.settings).items() if v is not None},
            "corpus": {k: v for k, v in asdict(book.summary).items() if v or k not in _OPTIONAL},
            "libraries": libraries(book.language),
            "files": _digests(draft),
        }
        (draft / MANIFEST).write_bytes(tomli_w.dumps(manifest).encode())
        # Last of all, since a review may have gone on while this book was mined and written.
        _refuse_losses(book, folder)


def _refuse_losses(book: Book, folder: Path) -> None:
    is_edited = _check_replaceable(folder, book.language, book.summary.types)
    earlier = load(folder).verdicts if is_edited else read_verdicts(folder, book.language)
    for key, verdict in earlier.items():
        if key not in book.verdicts or _decision(verdict) != _decision(book.verdicts[key]):
            raise PatternnerError(
                f"the book in {folder} has verdicts or hand edits that this one lacks. "
                "Mine with earlier=load(folder), or save to another folder."
            )


def load(folder: Path) -> Book:
    manifest = read_manifest(folder)
    language, digests = manifest["language"], manifest["files"]
    # Any of these may be deleted on purpose. Without the others, the rules would mean less.
    for name in sorted(digests.keys() - set(RULE_FILES) - {FACTS, f"{AS_MINED}/{NAMES}.z"}):
        if not (folder / name).exists():
            raise InputError(
                "this file of the book is missing. Restore it, or mine again.", folder / name
            )
    texts, edited = {}, set()
    for name in (*RULE_FILES, CLASSES):
        if (folder / name).exists():
            with reading(folder / name):
                data = (folder / name).read_bytes()
                texts[name] = decode(data, None, language)
            edited |= {name} if _digest(data) != digests.get(name) else set()
    classes = (
        ClassTable.parse(texts.pop(CLASSES), str(folder / CLASSES)) if CLASSES in texts else None
    )
    shipped = manifest["shipped"]
    pack = PACKS / language if shipped else folder / PACK
    lists = (pack_lists(pack, language) if shipped else {}) | read_lists(folder / LISTS, language)
    roots = [(GRAMMARS if shipped else folder) / root for root in manifest["grammars"]]
    grammar = (
        read_grammar(roots, language, lists, library=GRAMMARS if shipped else folder / SHIPPED_COPY)
        if roots
        else None
    )
    settings, summary = manifest["settings"], manifest["corpus"]
    rules, warnings, by_file = [], list[str](), list[Verdicts]()
    for name, text in texts.items():
        own = list(parse_rules(text, str(folder / name)))
        if edited:  # as mined, they need no check
            types = grammar.types if grammar else []
            for fault in unknown_names(own, {str(folder / name): text}, lists, classes, types):
                raise fault
        if name in edited:
            warnings += likely_slips(own, summary.types)
            if (mined := _as_mined(folder, name, text)) is not None:
                by_file.append(hand_edits(mined, text, own, name))
        rules += own
    warnings += [
        f"{path} is not read. Move its lines to {MINED}."
        for path in sorted(folder.glob("[!.]*.rules"))
        if path.name not in RULE_FILES
    ]
    warnings += [
        f"this book was mined with {name} {mined}, but {now} is installed, so some words may be "
        f"read otherwise. Mine again, or install {name}=={mined}."
        for name, now in libraries(language).items()
        if (mined := manifest["libraries"].get(name, now)) != now
    ]
    edits = merged(by_file)
    if written := [edit.rule for edit in edits.values() if edit.kind == PIN]:
        compile_rules(written)  # a line that cannot run must not become a verdict
    verdicts = standing(read_verdicts(folder, language), edits)
    parts = (pack, lists, classes, grammar, warnings, verdicts, edits)
    facts = read_facts(folder / FACTS, language=language) if (folder / FACTS).exists() else ()
    return Book(language, settings, summary, in_force(rules, verdicts), *parts, rules, facts)


def standing(stored: Verdicts, edits: Verdicts) -> dict[str, Verdict]:
    """Of a verdict and a hand edit of the same rule, the later holds."""
    verdicts = dict(stored)
    for key, edit in edits.items():
        verdict = stored.get(key, edit)
        later = verdict if edit.kind == NOTE or verdict.over == edit.state else edit
        verdicts[key] = later._replace(
            note=joined_notes(verdict.note, edit.note), private=verdict.private or edit.private
        )
    return verdicts


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        inner = min(folder.glob(f"[!.]*/{MANIFEST}"), default=None)
        raise PatternnerError(
            f"{folder} is not a rule book, as it has no {MANIFEST}. Name a folder that "
            f"`patternner mine` wrote{f', such as {inner.parent}' if inner else ''}."
        )
    with reading(path):
        try:
            manifest = tomllib.loads(decode(path.read_bytes()))
            if manifest["format"] != FORMAT:
                raise PatternnerError(
                    f"this book has format {manifest['format']}, and this version of patternner "
                    f"reads format {FORMAT}. Upgrade patternner."
                )
            return {
                "language": str(manifest["language"]),
                "settings": Settings(**manifest["settings"]),
                "corpus": Summary(**manifest["corpus"]),
                "shipped": bool(manifest["shipped"]),
                "grammars": list(map(str, manifest["grammars"])),
                "libraries": dict(manifest["libraries"]),
                "files": dict(manifest["files"]),
            }
        except (ValueError, KeyError, TypeError) as error:
            raise PatternnerError(
                f"this is damaged ({error}). Restore it, or mine again."
            ) from None


def replaceable_book(folder: Path, language: str, types: Iterable[str]) -> Book | None:
    """The book in a folder, if it has been reviewed. Refuses a folder that `save` would."""
    is_edited = _check_replaceable(folder, language, types)
    return load(folder) if is_edited or read_verdicts(folder, language) else None


def _check_replaceable(folder: Path, language: str, types: Iterable[str]) -> bool:
    """Refuse a folder that holds anything but a book for the same job, or changes that cannot be
    kept as verdicts. Returns whether its rule files were edited by hand."""
    with reading(folder):
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return False
        if not (folder / MANIFEST).is_file():
            raise PatternnerError("this exists and is not a rule book. Give --out a new folder.")
        manifest = read_manifest(folder)
        earlier = manifest["corpus"].types
        changed = {name for name, _ in _digests(folder).items() ^ manifest["files"].items()}
        edited = {name for name in changed if name in RULE_FILES and (folder / name).exists()}
        edited = {n for n in edited if _can_be_kept(folder, n, language)}
        if manifest["language"] != language:
            cause = f"is for the language {manifest['language']}, not {language}"
        elif earlier.isdisjoint(types):
            cause = f"has none of this corpus's types, but {', '.join(sorted(earlier))}"
        elif changed - edited:
            cause = f"has changes that mining would lose, in {', '.join(sorted(changed - edited))}"
        else:
            cause = ""
        if cause:
            raise PatternnerError(f"the rule book here {cause}. Give --out another folder.")
    return bool(edited)


def _can_be_kept(folder: Path, name: str, language: str) -> bool:
    text = read_text(folder / name, None, language)
    mined = _as_mined(folder, name, text)
    return mined is not None and not has_stray_comment(mined, text)


def _as_mined(folder: Path, name: str, text: str) -> str | None:
    copy = folder / AS_MINED / f"{name}.z"
    return unsealed(copy.read_bytes(), text) if copy.exists() else None


def _decision(verdict: Verdict) -> tuple[object, ...]:
    return verdict.kind, verdict.note, verdict.kind == PIN and verdict.rule.weight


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


def libraries(language: str) -> dict[str, str]:
    name = "rjieba" if language == "zh" else "simplemma"
    return {name: version(name)}


def _digests(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    names = {path: path.relative_to(folder).as_posix() for path in files}
    return {
        name: _digest(path.read_bytes())
        for path, name in names.items()
        if name not in (MANIFEST, VERDICTS, NAME_VERDICTS) and not path.name.startswith(".")
    }


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
