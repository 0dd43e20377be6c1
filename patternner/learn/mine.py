"""The default method: analyse, list, and then in rounds search, filter, weigh and select."""

from collections.abc import Sequence

from patternner.book.contents import Book
from patternner.document import Document
from patternner.learn.assembly import BookParts, Learned, assemble_book
from patternner.learn.corpus import Corpus, MiningInputs
from patternner.learn.layer_methods import layer_methods
from patternner.learn.lists.learned import LearnedLists
from patternner.learn.sections import Sections, SectionTask
from patternner.learn.selection import Round, Selection
from patternner.settings import Progress, Settings


def mine_book(documents: Sequence[Document], inputs: MiningInputs, progress: Progress) -> Book:
    """Learn a rule book from annotated documents: every layer that they have."""
    corpus = Corpus(documents, inputs, progress)  # analyse
    return assemble_book(corpus, learn_parts(corpus, inputs.settings, progress))


def learn_parts(corpus: Corpus, settings: Settings, progress: Progress) -> BookParts:
    """Learn the word lists, and then the rules of each section: each level of each layer."""
    methods = layer_methods(corpus, settings)
    lists = LearnedLists(corpus, methods, progress)  # list
    sections = Sections(corpus, methods, lists)
    learned = {task.section: learn_section(task) for task in sections.tasks(progress)}
    progress("Writing out the word lists")
    return sections.book_parts(learned)


def learn_section(task: SectionTask) -> Learned:
    """Grow a short book in rounds. Some layers then weigh its rules again beside many cues."""
    selection = task.new_selection()
    for next_round in selection.rounds(task.progress):
        run_round(selection, next_round)
    selection.settle()
    rules = task.with_cues(selection) if task.method.has_cues else task.without_cues(selection)
    return Learned(rules, found=len(selection.search.sound))


def run_round(selection: Selection, limits: Round) -> None:
    """Add rules where the book errs, fit all the weights, and drop the rules that do least."""
    errors = selection.errors()
    proposals = selection.search.propose(errors)  # search: search.py
    proposals = selection.search.keep_sound(proposals)  # filter: thresholds.py
    selection.add_best(proposals, errors, limits.additions)  # select: stepwise.py
    selection.weigh(limits.steps)  # weigh: weigh.py
    selection.drop_weakest(limits.size)  # select again
