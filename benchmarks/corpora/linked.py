"""The corpora of relations and events: each one's language and splits.

`python -m benchmarks.corpora.linked DATA OUT` writes them as OUT/NAME/{train,dev,test}.jsonl.
"""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpora import cec, conll04, culotta, fewfc, iberlef, ijcnlp, phee, semeval
from benchmarks.corpora.catalogue import DEV_SHARE, TEST_SHARE, Split, hold_out
from patternner import Document, read, write


@dataclass(frozen=True)
class LinkedCorpus:
    """`reader` takes the folder and "train", "test" or, if the corpus has one, "dev"."""

    folder: str
    language: str
    reader: Callable[[Path, str], Iterable[Document]]
    has_dev: bool = True

    def documents(self, data: Path, part: str) -> list[Document]:
        return list(self.reader(data / self.folder, part))

    def split(self, data: Path, name: str) -> Split:
        """Dev is never learned from, so that one model can be tuned on it and scored on test."""
        train = self.documents(data, "train")
        if not self.has_dev:
            train, dev = hold_out(train, DEV_SHARE)
            if name == "dev":
                return train, dev
        return train, self.documents(data, name)


def _rerelem(path: Path, part: str) -> list[Document]:
    train, test = hold_out(list(read([path])), TEST_SHARE)
    return train if part == "train" else test


EVENTS = {
    "cec": LinkedCorpus("events/cec", "zh", cec.read),
    "fewfc": LinkedCorpus("events/fewfc", "zh", fewfc.read, has_dev=False),
    "phee": LinkedCorpus("events/phee", "en", phee.read),
}
_DESCRIPTORS = "relations/descriptors-ijcnlp2011"
RELATIONS = {
    "conll04": LinkedCorpus("relations/conll04", "en", conll04.read),
    "semeval": LinkedCorpus("relations/semeval2010-task8", "en", semeval.read, has_dev=False),
    "descriptors-nyt": LinkedCorpus(f"{_DESCRIPTORS}/New York Times.txt", "en", ijcnlp.read),
    "descriptors-wikipedia": LinkedCorpus(f"{_DESCRIPTORS}/Wikipedia.txt", "en", ijcnlp.read),
    "iberlef": LinkedCorpus("relations/iberlef2019-task2", "pt", iberlef.read, has_dev=False),
    "culotta": LinkedCorpus("relations/culotta-wikipedia", "en", culotta.read, has_dev=False),
    "culotta-apart": LinkedCorpus("relations/culotta-wikipedia", "en", culotta.read_apart),
    "rerelem": LinkedCorpus(
        "relations/rerelem/CDSegundoHAREMReRelEM.xml", "pt", _rerelem, has_dev=False
    ),
}


def export(data: Path, out: Path) -> None:
    for name, corpus in (EVENTS | RELATIONS).items():
        (out / name).mkdir(parents=True, exist_ok=True)
        train, dev = corpus.split(data, "dev")
        parts = {"train": train, "dev": dev, "test": corpus.split(data, "test")[1]}
        for part, documents in parts.items():
            write(documents, "jsonl", out / name / f"{part}.jsonl")


if __name__ == "__main__":
    export(*map(Path, sys.argv[1:]))
