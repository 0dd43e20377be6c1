"""Each corpus's language and splits. A split that its makers did not give is seeded."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpora import gum, msner
from patternner import Document, read
from patternner.learn.raw.sample import passages_of

Split = tuple[list[Document], list[Document]]
"""The documents to learn from, and those to score on."""

DEV_SHARE, TEST_SHARE = 0.1, 0.2


def _any_format(path: Path) -> Iterable[Document]:
    return read([path])


def _tweets(folder: Path) -> Iterable[Document]:
    """The files mark no documents, but each sentence is a tweet."""
    sections = [path.read_bytes().rstrip() for path in sorted(folder.glob("*.conll"))]
    with TemporaryDirectory() as scratch:
        marked = Path(scratch, "tweets.conll")
        marked.write_bytes(b"\n\n".join(sections).replace(b"\n\n", b"\n\n-DOCSTART-\tO\n\n"))
        return list(read([marked]))


def _pages(path: Path) -> Iterable[Document]:
    """The file marks neither documents nor sentences, so its text is split again, in passages."""
    (whole,) = read([path], language="fr")
    return [part.document for part in passages_of([replace(whole, tokens=None)])]


@dataclass(frozen=True)
class Corpus:
    """`train`, `dev` and `test` are paths in the folder, or slices of all that it holds."""

    folder: str
    language: str
    train: str | slice
    dev: str | slice | None = None
    test: str | slice | None = None
    reader: Callable[[Path], Iterable[Document]] = _any_format

    def train_path(self, data: Path) -> Path:
        assert isinstance(self.train, str)
        return data / "entities" / self.folder / self.train

    def split(self, data: Path, name: str) -> Split:
        folder = data / "entities" / self.folder

        def documents(part: str | slice) -> list[Document]:
            if isinstance(part, slice):
                return list(self.reader(folder))[part]
            return list(self.reader(folder / part))

        train = documents(self.train)
        if given := (self.dev if name == "dev" else self.test):
            return train, documents(given)
        if self.test is None:
            train, test = hold_out(train, TEST_SHARE)
            if name == "test":
                return train, test
        return hold_out(train, DEV_SHARE)


def hold_out(documents: list[Document], share: float) -> Split:
    count = len(documents)
    held = set(random.Random(0).sample(range(count), round(share * count)))
    rest = [document for i, document in enumerate(documents) if i not in held]
    return rest, [documents[i] for i in sorted(held)]


def _universal_ner(language: str, treebank: str) -> Corpus:
    files = (f"{language}_{treebank}-ud-{split}.iob2" for split in ("train", "dev", "test"))
    return Corpus(f"uner-{language}-{treebank}", language, *files)


def _hipe(name: str, language: str, splits: tuple[str, str, str]) -> Corpus:
    files = (f"HIPE-2022-v2.1-{name}-{split}-{language}.tsv" for split in splits)
    return Corpus(f"{name}-{language}", language, *files)


CONLL, CONLL_SAMPLE = "conll2003-en", "conll2003-en, train-40k"
WINER, WINER_SAMPLE = "winer-fr", "winer-fr, train-40k"

CORPORA = {
    CONLL: Corpus(CONLL, "en", "train.txt", "dev.txt", "test.txt"),
    CONLL_SAMPLE: Corpus(CONLL, "en", "train-40k.txt", "dev.txt", "test.txt"),
    WINER: Corpus(WINER, "fr", "train", "dev", "test"),
    WINER_SAMPLE: Corpus(WINER, "fr", "train-40k", "dev", "test"),
    "ncbi-disease-en": Corpus("ncbi-disease-en", "en", "train.tsv", "devel.tsv", "test.tsv"),
    "uner-pt-bosque": _universal_ner("pt", "bosque"),
    "uner-zh-gsdsimp": _universal_ner("zh", "gsdsimp"),
    "uner-da-ddt": _universal_ner("da", "ddt"),
    "litbank-en": Corpus("litbank-en/brat", "en", slice(80), slice(80, 90), slice(90, None)),
    "harem-pt": Corpus(
        "harem-pt",
        "pt",
        train="CDPrimeiroHAREMprimeiroevento.xml",
        test="CDPrimeiroHAREMMiniHAREM.xml",
    ),
    "msner-fr": Corpus(
        "msner-fr",
        "fr",
        train="transcript-fr-validation-ann.jsonl",
        test="transcript-fr-test-ann-ontonotes-v1.jsonl",
        reader=msner.read,
    ),
    "gum-en": Corpus("gum-en", "en", "open", reader=gum.read),
    "wikigold-en": Corpus("wikigold-en", "en", "wikigold.conll.txt"),
    "multileg-en": Corpus("multileg-en", "en", "train", test="test"),
    "btc-en": Corpus("btc-en", "en", ".", reader=_tweets),
    "ajmc-en": _hipe("ajmc", "en", ("train", "dev", "test")),
    # Its training file is not to be had, so the largest of the others takes its place.
    "newseye-de": _hipe("newseye", "de", ("test", "dev", "dev2")),
}
RAW_ONLY = {"europeana-fr": Corpus("europeana-fr", "fr", "enp_FR.bnf.bio", reader=_pages)}
"""Only for starting from raw text."""
