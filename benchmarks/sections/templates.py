"""The examples that come with CRF++: CRFsuite and patternner, given the same template."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks import crf_template
from benchmarks.crf_template import VARIANTS, Rows
from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from patternner import Document, compare, mine, read

ENCODINGS = {"basenp": "utf-8", "chunking": "utf-8", "seg": "utf-8", "JapaneseNE": "euc_jp"}
FOLDS = 4
HEADER = (
    "Example",
    *(f"CRFsuite, {variant}" for variant in VARIANTS),
    "patternner, no template",
    "patternner",
)

Split = tuple[list[Rows], list[Rows]]


def report(run: Run) -> Iterator[str]:
    yield "## CRF++ templates"
    yield (
        "F1 on whole spans. CRFsuite has the template's features, under three penalties. "
        "patternner has them beside its own evidence, and without the template it sees only the "
        f"tokens. Settings were chosen on {FOLDS} folds of train."
    )
    yield table(HEADER, [[name, *_row(run, name)] for name in ENCODINGS])


def _row(run: Run, name: str) -> Iterator[str]:
    progress(f"Learning {name}")
    folder = run.data / "formats" / "crfpp" / name
    splits = list(splits_of(folder, run.split))
    gold = [as_document(test, run.scratch) for _, test in splits]
    template = folder / "template"
    for variant in VARIANTS:
        found = [by_crfsuite(template, variant, split, run.scratch) for split in splits]
        yield percent(compare(gold, found).overall.f1)
    for own in (None, template):
        books = (mine([as_document(train, run.scratch)], template=own) for train, _ in splits)
        found = [book.predict([test])[0] for book, test in zip(books, gold, strict=True)]
        yield percent(compare(gold, found).overall.f1)


def splits_of(folder: Path, split: str) -> Iterator[Split]:
    train = _sentences(folder / "train.data")
    if split == "test":
        yield train, _sentences(folder / "test.data")
        return
    for fold in range(FOLDS):
        first, past = (len(train) * n // FOLDS for n in (fold, fold + 1))
        yield train[:first] + train[past:], train[first:past]


def by_crfsuite(template: Path, variant: str, split: Split, scratch: Path) -> Document:
    tags = crf_template.tags(template.read_text(), variant, *split, scratch / "template.crf")
    tagged = (
        [[*row[:-1], tag] for row, tag in zip(rows, own, strict=True)]
        for rows, own in zip(split[1], tags, strict=True)
    )
    return as_document(tagged, scratch)


def as_document(sentences: Iterable[Rows], scratch: Path) -> Document:
    path = scratch / "template.conll"
    path.write_text("\n\n".join("\n".join(map("\t".join, rows)) for rows in sentences), "utf-8")
    return next(iter(read(path)))


def _sentences(path: Path) -> list[Rows]:
    blocks = path.read_text(ENCODINGS[path.parent.name]).strip("\n").split("\n\n")
    return [[re.split("[ \t]", line) for line in block.split("\n")] for block in blocks]
