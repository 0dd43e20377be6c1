"""The two ways from a corpus to weighted rules: the published one, and the default."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from patternner.book.contents import CUES, MINED, NAMES, Learned
from patternner.book.layout import in_order
from patternner.book.privacy import Privacy
from patternner.layers.gold import LayerGold
from patternner.learn.corpus import Corpus
from patternner.learn.evidence import Evidence, gather_evidence
from patternner.learn.lists.learned import LearnedLists
from patternner.learn.paper import method as paper
from patternner.learn.recipes import with_bigrams
from patternner.learn.reviewed import Reviewed
from patternner.learn.sections import SectionLearner, has_cues, has_lists
from patternner.rules.layers import ENTITIES, RELATIONS
from patternner.rules.rule import OUTERMOST, Rule, Section, items_in, lists_in
from patternner.settings import DEFAULT_BUDGET, Progress, Settings, require_room
from patternner.text.classes import ClassTable
from patternner.text.kinds import TABLE_KINDS
from patternner.text.lexicon import number_items
from patternner.text.vocabulary import Item, Vocabulary
from patternner.text.wordlists import WordLists


@dataclass(frozen=True)
class Outcome:
    sections: dict[Section, Learned]
    lists: Mapping[str, str] = field(default_factory=dict)
    classes: ClassTable | None = None

    def rules(self, privacy: Privacy, *, names: bool) -> Iterator[Rule]:
        """Each with its section and its file. Without `names`, none that quotes the corpus."""
        for (layer, level), learned in self.sections.items():
            for rule in in_order(learned.rules):
                quotes = privacy.quotes(rule)
                file = NAMES if quotes else CUES if rule.support is None else MINED
                if names or not quotes:
                    yield rule._replace(layer=layer, level=level, file=file)


def as_published(corpus: Corpus, settings: Settings, progress: Progress) -> Outcome:
    vocabulary = Vocabulary()
    columns = number_items(corpus.analysis.words, vocabulary, ("lemma", "form"))
    private = corpus.privacy.private_items(vocabulary)
    quoted = np.where(columns["lemma"] >= 0, columns["lemma"], columns["form"])
    hidden = private[quoted] & (not settings.names)
    spans, markers = corpus.lessons[ENTITIES].levels[0]
    locator, items = corpus.reviewed_items(None)
    reviewed = Reviewed.of(corpus.verdicts, locator.fire(items), markers, OUTERMOST)
    learned = paper.learn(corpus.analysis, spans, markers, hidden, reviewed, settings, progress)
    return Outcome({OUTERMOST: learned})


def by_default(corpus: Corpus, settings: Settings, progress: Progress) -> Outcome:
    lessons = {layer: with_bigrams(own, settings) for layer, own in corpus.lessons.items()}
    if RELATIONS in lessons and settings.preset == "default":
        # A relation needs both its entities, and lost 3 F1 on dev when they had no cues.
        settings = replace(settings, preset="cues")
    budgets = _budgets(lessons, settings)
    cues = any(has_cues(layer, settings) for layer in lessons)
    progress("Learning word lists")
    for_lists = {layer: each for layer, each in lessons.items() if has_lists(layer, settings)}
    learned = LearnedLists(corpus, for_lists, names=settings.names)
    classes = corpus.classes() if cues and "classes" not in settings.without else None
    texts = {} if "lists" in settings.without else corpus.lists
    lists = WordLists(texts, corpus.analyser.splitter.tokeniser)
    table = classes.table() if classes else None
    evidence = gather_evidence(
        corpus.analysis,
        lists,
        table,
        corpus.privacy,
        settings,
        corpus.cascade,
        chunks=True,
        cues=cues,
    )
    locator, items = corpus.reviewed_items(table or corpus.earlier_classes)
    for_verdicts = learned.added_to(Evidence(items, {}, locator.vocabulary), lessons)
    learner = SectionLearner(corpus, settings, evidence, for_verdicts, locator, learned)
    sections: dict[Section, Learned] = {}
    for layer, lesson in lessons.items():
        told = progress if len(corpus.lessons) == 1 else _about(layer, progress)
        sections |= learner.learn(
            lesson if settings.names else corpus.shared(lesson), budgets, told
        )
    progress("Writing out the word lists")
    rules = [*locator.rules, *(rule for own in sections.values() for rule in own.rules)]
    steps = {step for rule in rules for step in rule.steps}
    in_table = {Item(kind.removeprefix("word."), value) for kind, value in items_in(steps)}
    table = classes.table(in_table) if classes else None
    if not classes and any(kind in TABLE_KINDS for kind, _ in in_table):
        table = corpus.earlier_classes
    texts = corpus.lists if corpus.cascade else texts  # the grammar may need them all
    return Outcome(
        sections, {**texts, **learned.texts({*lists_in(steps), *corpus.reviewed_lists})}, table
    )


def _about(layer: str, progress: Progress) -> Progress:
    return lambda stage: progress(f"{layer.capitalize()}: {stage[0].lower()}{stage[1:]}")


def _budgets(lessons: Mapping[str, LayerGold], settings: Settings) -> dict[Section, int | None]:
    """The layers share `--max-rules` equally, and a layer's levels by their size. A layer with cues
    has an intercept for each marker besides."""
    levels = {
        Section(layer, number): level
        for layer, lesson in lessons.items()
        for number, level in enumerate(lesson.levels, 1)
    }
    long = [s for s in levels if has_cues(s.layer, settings)]
    intercepts = sum(len(levels[section].columns) for section in long)
    total = settings.max_rules or DEFAULT_BUDGET * len(lessons)
    require_room(total, intercepts + 2 * len(levels) - len(long) - 1)
    share, budgets = (total - intercepts - len(levels)) // len(lessons), dict[Section, int | None]()
    for section, level in levels.items():
        size = sum(len(other.spans.start) for other in lessons[section.layer].levels)
        is_bound = settings.max_rules or section in long
        budgets[section] = 1 + share * len(level.spans.start) // size if is_bound else None
    return budgets
