"""Mining a corpus that has relations: the default method, and then, if it pays, a joint search."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from patternner.book.contents import Book
from patternner.document import Document
from patternner.errors import PatternnerError
from patternner.learn.assembly import assemble_book
from patternner.learn.corpus import Corpus, MiningInputs
from patternner.learn.mine import learn_parts, mine_book
from patternner.settings import Progress, Settings, silently

# All of these were chosen on dev splits.
FOLDS = 4
FEWEST_RELATIONS = 200
"""With fewer, the search is learned only if it is asked for."""
MOST_LINES = 600


def mine_with_joint_search(
    documents: Sequence[Document], inputs: MiningInputs, progress: Progress
) -> Book:
    """The search's lines are kept if they were asked for, were reviewed, or beat the pipeline."""
    corpus, settings = Corpus(documents, inputs, progress), inputs.settings
    has_relations = any(gold.spec.is_link for gold in corpus.gold.values())
    room = joint_room(documents, settings) if has_relations else 0
    if not room:
        return assemble_book(corpus, learn_parts(corpus, settings, progress))

    from patternner.learn.joint.folds import held_out_folds
    from patternner.learn.joint.perceptron import beats_pipeline, joint_lines

    max_rules = settings.max_rules and settings.max_rules - room
    pipeline = replace(settings, joint=False, max_rules=max_rules)
    parts = learn_parts(corpus, pipeline, progress)
    for_folds = replace(inputs, settings=pipeline, only_for=documents)
    mine = partial(mine_book, inputs=for_folds, progress=silently)
    folds = list(held_out_folds(documents, FOLDS, mine, progress))
    earlier = inputs.earlier.verdicts.values() if inputs.earlier else ()
    verdicts = [verdict for verdict in earlier if verdict.rule.is_joint]
    learn = partial(joint_lines, room=room, verdicts=verdicts, is_secret=corpus.privacy.is_secret)
    is_kept = settings.joint or verdicts or beats_pipeline(folds, learn)
    return assemble_book(corpus, parts, learn(folds) if is_kept else ())


def joint_room(documents: Sequence[Document], settings: Settings) -> int:
    """How many weights the joint search gets; 0 if the book is to be a pipeline."""
    counts = [len(document.relations) for document in documents if document.relations]
    room = min(MOST_LINES, settings.max_rules // 20) if settings.max_rules else MOST_LINES
    if settings.joint is None:
        is_ruled_out = settings.preset == "rules" or settings.given_entities or settings.paths
        has_enough = sum(counts) >= FEWEST_RELATIONS and len(counts) >= FOLDS
        return room if has_enough and not is_ruled_out else 0
    if settings.joint and len(counts) < FOLDS:
        raise PatternnerError(
            f"--joint learns from documents that are held out in turn, so at least {FOLDS} must "
            f"have relations, and here {len(counts)} do. Split the documents, or leave it out."
        )
    return max(room, 1) if settings.joint else 0
