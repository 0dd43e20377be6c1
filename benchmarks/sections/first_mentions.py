"""What is kept of a corpus's worth when only the first mention of each name is tagged."""

import warnings
from collections.abc import Callable, Hashable, Iterator

from benchmarks.output import percent, progress, table
from benchmarks.run import Run
from patternner import Document, Entity, compare, mine, read
from patternner.learn.folds import runs_of_sentences

CORPUS, FOLDS = "tei-zola-fr", 4
Key = Callable[[Document, Entity], Hashable]
HABITS: dict[str, Key] = {
    "The first of each spelling": lambda document, entity: document.words(entity),
    "The first of each id or else of each spelling, whatever its case": (
        lambda document, entity: entity.ref or document.words(entity).lower()
    ),
}


def report(run: Run) -> Iterator[str]:
    whole = list(read(sorted((run.data / "entities" / CORPUS).glob("*.xml"))))
    parts = list(runs_of_sentences(whole, "fr", FOLDS))
    yield "## First mentions only"
    yield (
        f"{CORPUS} is one chapter, which is cut into {FOLDS} parts. Each part is scored against "
        "its full annotation, with a book mined from the others, which tag a name once in all. "
        f"With every mention tagged, F1 is {_f1(parts, None, None)}."
    )
    rows = ([name, _f1(parts, key, False), _f1(parts, key, None)] for name, key in HABITS.items())
    yield table(("Tagged", "`--all-mentions`", "Default"), rows)


def _f1(parts: list[Document], key: Key | None, first_mentions: bool | None) -> str:
    progress(f"Mining {FOLDS} folds of {CORPUS}")
    found = []
    for part in parts:
        train = [other for other in parts if other is not part]
        train = list(thinned(train, key)) if key else train
        with warnings.catch_warnings(action="ignore"):
            found += mine(train, language="fr", first_mentions=first_mentions).predict([part])
    return percent(compare(parts, found).overall.f1)


def thinned(documents: list[Document], key: Key) -> Iterator[Document]:
    seen = set()
    for document in documents:
        kept = []
        for entity in sorted(document.entities, key=lambda entity: entity.start):
            if key(document, entity) not in seen:
                seen.add(key(document, entity))
                kept.append(entity)
        yield document.with_entities(kept)
