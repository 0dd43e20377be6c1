"""Learn a rule book from annotated documents: every layer that they have."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from patternner.book.contents import Book
from patternner.book.verdicts.migration import carry_over_verdicts
from patternner.document import Document
from patternner.learn.corpus import Corpus, MiningInputs
from patternner.learn.joint import (
    Fold,
    beats_pipeline,
    held_out_folds,
    joint_lines,
    joint_room,
)
from patternner.learn.methods import as_published, by_default
from patternner.learn.summary import summary_of
from patternner.rules.layers import JOINT, RELATIONS
from patternner.rules.rule import Rule
from patternner.settings import Progress, silently


def mine_book(
    documents: Sequence[Document], inputs: MiningInputs, progress: Progress = silently
) -> Book:
    progress("Analysing the corpus")
    corpus, settings = Corpus(documents, inputs), inputs.settings
    room = joint_room(documents, settings) if RELATIONS in corpus.lessons else 0
    rest = replace(
        settings, joint=False, max_rules=settings.max_rules and settings.max_rules - room
    )
    outcome = (as_published if settings.preset == "paper" else by_default)(corpus, rest, progress)
    rules = list(outcome.rules(corpus.privacy, names=settings.names))
    if room:
        mine = partial(mine_book, inputs=replace(inputs, settings=rest))
        folds = list(held_out_folds(documents, mine, progress))
        rules += _joint_lines(corpus, folds, room, is_asked_for=bool(settings.joint))
    book = Book(
        inputs.analyser.language,
        settings,
        summary_of(corpus, outcome.sections.values()),
        rules,
        inputs.analyser.pack,
        outcome.lists,
        outcome.classes,
        inputs.grammar,
        facts=corpus.facts if settings.names else (),
    )
    earlier = inputs.earlier
    return carry_over_verdicts(earlier, book, corpus.privacy.quotes) if earlier else book


def _joint_lines(
    corpus: Corpus, folds: Sequence[Fold], room: int, *, is_asked_for: bool
) -> list[Rule]:
    """None, if the pipeline does as well and nobody has reviewed any."""
    verdicts = [verdict for verdict in corpus.verdicts if verdict.rule.layer == JOINT]
    learn = partial(joint_lines, room=room, verdicts=verdicts, is_secret=corpus.privacy.is_secret)
    return learn(folds) if is_asked_for or verdicts or beats_pipeline(folds, learn) else []
