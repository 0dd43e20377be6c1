"""One run of the benchmarks. It mines each book and fits each CRF once, for every section."""

import os
import platform
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import crf_analysed
from benchmarks.corpora.catalogue import CORPORA, Split
from benchmarks.output import progress
from patternner import Document, Settings, compare, mine
from patternner.book.contents import Book
from patternner.learn.corpus import Corpus, MiningInputs
from patternner.learn.cues.classes import induce_classes
from patternner.scoring import Report
from patternner.text.analysis import Analyser
from patternner.text.classes import ClassTable
from patternner.text.wordlists import pack_lists

LIBRARIES = ("numpy", "scikit-learn", "python-crfsuite", "mlxtend")
FORMS = {"short": "rules", "default": "default", "cues": "cues"}
"""The presets by which the layers after the entities are compared."""


class Outcome(NamedTuple):
    """What a system found in the held-out documents."""

    gold: list[Document]
    predicted: list[Document]

    def report(self, *, nested: bool = False) -> Report:
        return compare(self.gold, self.predicted, nested=nested)

    def f1(self, *, nested: bool = False) -> float:
        return self.report(nested=nested).overall.f1


class Mined(NamedTuple):
    book: Book
    outcome: Outcome

    @property
    def weights(self) -> int:
        return sum(rule.weight_count for rule in self.book.rules)


class Fitted(NamedTuple):
    seconds: float
    outcome: Outcome


class Run:
    def __init__(
        self, data: Path, split: str, scratch: Path, figures: Path, scale: float = 1.0
    ) -> None:
        self.data, self.split, self.scratch, self.figures = data, split, scratch, figures
        self.scale = scale
        self._splits: dict[str, Split] = {}
        self._mined: dict[tuple[str, str], Mined] = {}
        self._fitted: dict[str, Fitted] = {}
        self._fitted_with_classes: dict[str, Fitted | None] = {}

    def description(self) -> str:
        libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
        return (
            f"Scores are percentages on the {self.split} splits. F1 is for exact span and type, "
            "on outermost entities unless a row says otherwise. "
            f"Measured on one of {os.cpu_count()} cores ({_processor()}), "
            f"with Python {platform.python_version()}, {libraries}."
        )

    def documents(self, corpus: str) -> Split:
        if corpus not in self._splits:
            self._splits[corpus] = CORPORA[corpus].split(self.data, self.split)
        return self._splits[corpus]

    def mined(self, corpus: str, **settings: Any) -> Mined:
        key = corpus, repr(Settings(**settings))
        if key not in self._mined:
            progress(f"Mining {corpus} {settings or ''}")
            train, gold = self.documents(corpus)
            book = mine(train, language=CORPORA[corpus].language, **settings)
            self._mined[key] = Mined(book.contents, Outcome(gold, book.predict(gold)))
        return self._mined[key]

    def crf(self, corpus: str) -> Fitted:
        if corpus not in self._fitted:
            self._fitted[corpus] = self._fit_crf(corpus, None)
        return self._fitted[corpus]

    def crf_with_classes(self, corpus: str) -> Fitted | None:
        """None for a language that has no word classes."""
        if corpus not in self._fitted_with_classes:
            train, _ = self.documents(corpus)
            classes = _word_classes(train, Analyser(CORPORA[corpus].language))
            self._fitted_with_classes[corpus] = self._fit_crf(corpus, classes) if classes else None
        return self._fitted_with_classes[corpus]

    def _fit_crf(self, corpus: str, classes: ClassTable | None) -> Fitted:
        progress(f"Fitting CRFsuite to {corpus}{' with classes' if classes else ''}")
        train, gold = self.documents(corpus)
        analyser, model = Analyser(CORPORA[corpus].language), self.scratch / "analysed.crfsuite"
        start = time.perf_counter()
        crf_analysed.train(train, analyser, classes, model)
        seconds = time.perf_counter() - start
        return Fitted(seconds, Outcome(gold, crf_analysed.predict(gold, analyser, classes, model)))


def _word_classes(documents: list[Document], analyser: Analyser) -> ClassTable | None:
    """Every class that mining would make for a corpus."""
    inputs = MiningInputs(analyser, Settings(nested=False), pack_lists(analyser.language))
    classes = induce_classes(Corpus(documents, inputs))
    return classes.table(classes.items()) if classes else None


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())
