"""Making raw text fit to learn from, whatever the method: it is labelled, and joins the corpus."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from patternner.book.contents import Book
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.learn.raw.labelling import Labelling
from patternner.learn.raw.questions import tagged_sentences
from patternner.learn.raw.sample import Passage, sample
from patternner.learn.raw.seeds import NOT_AN_ENTITY
from patternner.learn.raw.text import RawText
from patternner.rulebook import RuleBook
from patternner.settings import Progress, Settings
from patternner.text.analysis import Analyser

MOST_READ = 3_000_000
"""Characters of raw text that are labelled. Of more, a sample is."""
SEED_SENTENCES = 2_000
"""At most so many sentences are added to a sample that is mined, so that it has each seed."""
FEWEST_ENTITIES = 30
"""From so many annotated entities on, a book mined from them helps to label the raw text."""


class Budget(NamedTuple):
    """How much is mined by default. More gained nothing on dev splits."""

    characters: int
    rules: int


FROM_SEEDS, FROM_SENTENCES = Budget(400_000, 100), Budget(1_200_000, 200)
"""Labels that only seeds gave are simpler, and soon learned."""


def settings_for_raw_text(settings: Settings, annotated: Sequence[Document]) -> Settings:
    """Its labels are flat, so an inner level would learn to find nothing."""
    is_short = settings.preset in ("default", "rules") and not settings.features
    rules = (FROM_SENTENCES if are_enough(annotated) else FROM_SEEDS).rules if is_short else None
    return replace(settings, nested=False, max_rules=settings.max_rules or rules)


def first_book_settings(settings: Settings) -> Settings:
    """Nobody reads the book that only labels the raw text, so it has cues, which gain 2 F1."""
    return replace(settings, preset="cues", max_rules=None, names=True, nested=False)


def raw_passages(documents: Sequence[Document]) -> list[Passage]:
    """The raw text that is used, without any annotation."""
    if not any(document.text.strip() for document in documents):
        raise PatternnerError("there is no raw text to learn from.")
    plain = [Document(d.text, id=d.id, tokens=d.tokens, language=d.language) for d in documents]
    return sample(plain, MOST_READ)


def with_labelled_text(
    annotated: Sequence[Document],
    raw: Sequence[Document],
    seeds: Mapping[str, str],
    analyser: Analyser,
    mine: Callable[[Sequence[Document]], Book],
    progress: Progress,
) -> list[Document]:
    """The documents of `raw_passages` with labels, and then the annotated ones."""
    if any(document.relations or document.events for document in annotated):
        raise PatternnerError(
            "raw text teaches only entities, and this corpus has relations or events. Mine it "
            "without the raw text."
        )
    findings, most_mined = list[Document](), FROM_SEEDS.characters
    if are_enough(annotated):
        most_mined = FROM_SENTENCES.characters
        progress("Mining the annotated text")
        findings = RuleBook(mine(annotated)).without_names().annotator.annotate(raw, 0.0)
    progress("Labelling the raw text")
    labels = Labelling(RawText([*raw, *annotated], analyser), len(raw), seeds, findings)
    _warn_of_absent_seeds(seeds, labels.seeds_met)
    passages = sample(labelled := labels.documents(), most_mined)
    documents = [passage.document for passage in passages]
    if sum(len(document.text) for document in labelled) > most_mined:
        start = labels.names.examples.start[labels.is_seed][:SEED_SENTENCES]
        documents += tagged_sentences(labels, labels.text.sentence[start], [0] * len(raw), set())
    return [*documents, *annotated]


def are_enough(annotated: Sequence[Document]) -> bool:
    return sum(len(document.entities) for document in annotated) >= FEWEST_ENTITIES


def _warn_of_absent_seeds(seeds: Mapping[str, str], met: set[str]) -> None:
    for type in sorted(set(seeds.values()) - {seeds[name] for name in met} - {NOT_AN_ENTITY}):
        warnings.warn(
            f"no seed of the type {type!r} occurs in the text, so they teach nothing. Give names "
            "that it has; `patternner suggest --names` lists some.",
            stacklevel=4,
        )
