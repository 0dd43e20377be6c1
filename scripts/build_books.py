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
from patternner.book.contents import Book
from patternner.book.folder.manifest import MANIFEST
from patternner.book.folder.saving import save_book
from patternner.book.word_lists import PRIVATE
from patternner.document import Tokens
from patternner.files.resources import BOOKS
from patternner.settings import Choices
from patternner.text.analysis import Analyser
from patternner.text.casing import USUAL_SPELLING
from patternner.text.learned_lists import lists_of_words
from patternner.text.vectors import Vectors

LANGUAGES = ("en", "fr", "pt", "zh")
WITH_GRAMMAR = ("en", "fr")  # the Portuguese grammar finds descriptors, and only on request
SPLITS = ("train", "dev")
# The lists have endings already. In a rule, one mostly stands for a name: `*hat` for Snapchat.
SETTINGS: Choices = {"without": ("affixes",)}
# Without cues, the Chinese book is 1 to 5 F1 worse, even with twice the usual number of rules.
OWN_SETTINGS: dict[str, Choices] = {"zh": {"preset": "cues", "max_rules": 10_000}}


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


def interleaved(sources: list[list[Document]]) -> list[Document]:
    """Each source in its order, spread evenly. Mining judges the lists and the book's size on parts
    of the corpus, so each part needs every genre."""
    placed = [(n / len(source), each) for source in sources for n, each in enumerate(source)]
    return [document for _, document in sorted(placed, key=lambda pair: pair[0])]


def partly_in_one_case(documents: list[Document]) -> list[Document]:
    """One document in 12 in lower case and one in capitals, so that the book learns how far to
    trust respelled words. Copies would not teach that: the usual spellings would know them."""
    mixed = list(documents)
    for first, case in ((3, str.lower), (9, str.upper)):
        for number in range(first, len(mixed), 12):
            if len(text := case(mixed[number].text)) == len(mixed[number].text):
                mixed[number] = replace(mixed[number], text=text)
    return mixed


def corpus(language: str, data: Path, labelled: Path) -> list[Document]:
    match language:
        case "en":
            return partly_in_one_case(interleaved(english_corpus.sources(data, labelled)))
        case "fr":
            return interleaved(french_corpus.sources(data))
        case "pt":
            return [d for split in SPLITS for d in portuguese(data, split)]
    return [d for split in SPLITS for d in universal_ner(data, "uner-zh-gsdsimp", split)]


def without_rare_words(book: Book, documents: list[Document]) -> Book:
    """The book without its guesses for the rarer half of the pack's words, which are then looked up
    by their endings. That halves the lists, and costs about 0.3 F1 on dev splits."""
    words = Analyser(book.language, settings=book.settings).analyse(documents).words
    seen = {*words.forms, *(words.segments.words if words.segments else ())}
    vectors = book.pack.vectors_path(book.language)
    assert vectors is not None
    by_frequency = Vectors.load(vectors).words
    rare = set(by_frequency[len(by_frequency) // 2 :]) - seen
    lists = dict(book.lists)
    for name in lists_of_words(lists):
        public, line, private = lists[name].rpartition(PRIVATE)
        entries = (entry for entry in public.split("\n") if entry not in rare)
        lists[name] = "\n".join(entries) + line + private
    return replace(book, lists=lists)


def with_pronoun_us(book: Book) -> Book:
    """The English corpus has `US` more often than `us`, but a chat or a notice does not."""
    spellings = book.lists[USUAL_SPELLING].replace("\nUS\n", "\nthe US\n")
    return replace(book, lists={**book.lists, USUAL_SPELLING: spellings})


def build(language: str, documents: list[Document], folder: Path) -> None:
    """The earlier book goes only once the new one is written."""
    grammars = [language] if language in WITH_GRAMMAR else []
    settings = SETTINGS | OWN_SETTINGS.get(language, {})
    book = mine(documents, language=language, grammars=grammars, **settings)
    contents = without_rare_words(book.contents, documents)
    if language == "en":
        contents = with_pronoun_us(contents)
    with tempfile.TemporaryDirectory() as draft:
        save_book(contents, Path(draft) / language, shipped=True)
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
