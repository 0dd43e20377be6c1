"""Rebuild the rule books that ship, from openly licensed corpora only. NOTICE credits them.

    python scripts/build_books.py DATA --labelled build/ewt-model-labelled.conllu
    python scripts/build_books.py DATA pt zh --out build/books

DATA has the corpora in entities/ and the Universal Dependencies treebanks in treebanks/. The
English book also needs the file that `label_text.py` writes.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import conllu
import english_corpus
import french_corpus
import numpy as np

from patternner import Document, mine, read
from patternner.arrays.ragged import ints, offsets_of
from patternner.book.folder.manifest import MANIFEST
from patternner.book.folder.saving import save_book
from patternner.document import Tokens
from patternner.files.resources import BOOKS

LANGUAGES = ("en", "fr", "pt", "zh")
WITH_GRAMMAR = ("en", "fr")  # the Portuguese grammar finds descriptors, and only on request
SPLITS = ("train", "dev")


def universal_ner(data: Path, name: str, split: str) -> Iterator[Document]:
    for document in read((data / "entities" / name).glob(f"*-{split}.iob2")):
        yield document.renamed(english_corpus.TYPES)


def surface_forms(treebank: Path) -> Iterator[str]:
    """A form for each word. A contraction stands at its first word, and the others are empty."""
    for tokens in conllu.parse(treebank.read_text("utf-8")):
        forms = {token["id"]: token["form"] for token in tokens if isinstance(token["id"], int)}
        for token in tokens:
            match token["id"]:
                case (first, "-", last):
                    forms |= dict.fromkeys(range(first, last + 1), "") | {first: token["form"]}
        yield from forms.values()


def contracted(document: Document, forms: Iterator[str]) -> Document:
    """The document in the next of `forms`: with `do` for `de o`, as people write it."""
    tokens = document.tokens
    assert tokens is not None
    own = [next(forms) for _ in tokens.starts]
    kept = list(filter(None, own))
    holder = np.cumsum(list(map(bool, own))) - 1
    bounds = offsets_of([len(form) + 1 for form in kept])
    starts, ends = ints(bounds[:-1]), ints(bounds[1:] - 1)
    entities = []
    for entity in document.entities:
        first, last = tokens.starts.searchsorted(entity.start), tokens.ends.searchsorted(entity.end)
        # The article of `da Folha` may be part of the name, but its preposition is not.
        start, end = int(starts[holder[first] + (not own[first])]), int(ends[holder[last]])
        if start < end:
            entities.append(entity._replace(start=start, end=end))
    tokens = Tokens(starts, ends, ints(holder[tokens.sentences]))
    return replace(document, text=" ".join(kept), entities=tuple(entities), tokens=tokens)


def portuguese(data: Path, split: str) -> list[Document]:
    """Universal NER has the treebank's sentences, in the same order."""
    forms = surface_forms(data / "treebanks" / "pt-bosque" / f"pt_bosque-ud-{split}.conllu")
    documents = [contracted(d, forms) for d in universal_ner(data, "uner-pt-bosque", split)]
    if next(forms, None) is not None:
        raise SystemExit(f"pt-bosque and uner-pt-bosque differ in their {split} files.")
    return documents


def corpus(language: str, data: Path, labelled: Path) -> list[Document]:
    match language:
        case "en":
            return english_corpus.corpus(data, labelled)
        case "fr":
            return french_corpus.corpus(data)
        case "pt":
            return [d for split in SPLITS for d in portuguese(data, split)]
    return [d for split in SPLITS for d in universal_ner(data, "uner-zh-gsdsimp", split)]


def build(language: str, documents: list[Document], folder: Path) -> None:
    """The earlier book goes only once the new one is written."""
    grammars = [language] if language in WITH_GRAMMAR else []
    book = mine(documents, language=language, grammars=grammars)
    with tempfile.TemporaryDirectory() as draft:
        save_book(book.contents, Path(draft) / language, shipped=True)
        if (folder / MANIFEST).exists():
            shutil.rmtree(folder)
        shutil.copytree(Path(draft) / language, folder, ignore=shutil.ignore_patterns(".*"))
    print(f"{folder}: {book}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("languages", nargs="*", help=f"default: {' '.join(LANGUAGES)}")
    parser.add_argument("--labelled", type=Path, default=Path("build/ewt-model-labelled.conllu"))
    parser.add_argument("--out", type=Path, default=BOOKS, help="default: mined_rules")
    options = parser.parse_intermixed_args()
    languages = options.languages or LANGUAGES
    if unknown := set(languages) - set(LANGUAGES):
        parser.error(f"no book ships for {', '.join(sorted(unknown))}.")
    if "en" in languages and not options.labelled.is_file():
        parser.error(f"{options.labelled} is missing. Write it with scripts/label_text.py.")
    for language in languages:
        build(language, corpus(language, options.data, options.labelled), options.out / language)


if __name__ == "__main__":
    main()
