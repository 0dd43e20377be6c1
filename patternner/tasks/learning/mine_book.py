"""Learn a rule book from annotated documents: every layer that they have."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from patternner.document import Document
from patternner.formats.facts import Fact
from patternner.mining import descriptors, links
from patternner.mining.conjunctions import conjoined
from patternner.mining.paths import with_path_tests
from patternner.mining.template import Expansion
from patternner.model import paper, staged
from patternner.model.book import CUES, MINED, NAMES, Book, Learned, Summary
from patternner.model.reviewed import Reviewed, carried_over
from patternner.model.staged import Recipe
from patternner.rules.columns import Succession
from patternner.rules.grammar import Grammar
from patternner.rules.rule import (
    ARGUMENTS,
    DESCRIPTORS,
    ENTITIES,
    JOINT,
    OUTERMOST,
    RELATIONS,
    TRIGGERS,
    Rule,
    Section,
    items_in,
)
from patternner.settings import DEFAULT_BUDGET, Progress, Settings, require_room
from patternner.tasks.frames.gold import GoldLevel, Lesson, fingerprint
from patternner.tasks.learning.corpus import Corpus
from patternner.tasks.learning.evidence import gather_evidence
from patternner.tasks.learning.mine_joint import (
    beats_pipeline,
    held_out_folds,
    joint_lines,
    joint_room,
)
from patternner.text.analysis import Analyser
from patternner.text.classes import ClassTable
from patternner.text.vocabulary import Item, Vocabulary
from patternner.text.wordlists import WordLists, pack_lists

# Chosen on dev splits.
RECIPES = {
    ENTITIES: Recipe(),
    RELATIONS: Recipe(links.link_cues, links.link_rules, miss_margin=3.0, pace=1.3),
    DESCRIPTORS: Recipe(
        descriptors.descriptor_cues,
        descriptors.descriptor_rules,
        miss_margin=2.0,
        passes=12,
        dropout=0.6,
    ),
    TRIGGERS: Recipe(miss_margin=2.0, pace=0.55, passes=10),
    ARGUMENTS: Recipe(pace=0.55, passes=10),
}
TEMPLATED = (ENTITIES, TRIGGERS, ARGUMENTS)
CONJUNCTIONS = {
    RELATIONS: links.CONJUNCTIONS,
    DESCRIPTORS: descriptors.CONJUNCTIONS,
    ARGUMENTS: (
        *("side&distance", "side&commas", "side&between", "side&trigger", "side&event"),
        *("side&trigger&distance", "side&event&distance", "side&commas&between"),
        *("side&spelling", "side&word", "side&tag", "side&class 1", "side&word.class 1"),
        *("event&spelling", "event&word", "event&tag"),
    ),
}


@dataclass(frozen=True)
class _Outcome:
    sections: dict[Section, Learned]
    private: Container[Item]
    lists: Mapping[str, str] = field(default_factory=dict)
    classes: ClassTable | None = None


def mine_book(
    documents: Sequence[Document],
    analyser: Analyser,
    settings: Settings,
    lists: Mapping[str, str],
    grammar: Grammar | None,
    progress: Progress,
    earlier: Book | None = None,
    facts: Sequence[Fact] = (),
) -> Book:
    """The verdicts of an `earlier` book hold in the new one."""
    earlier = earlier if earlier and earlier.verdicts else None
    progress("Analysing the corpus")
    corpus = Corpus(documents, analyser, settings, lists, grammar, earlier, facts)
    method = _as_published if settings.preset == "paper" else _by_default
    room = joint_room(documents, settings) if RELATIONS in corpus.lessons else 0
    rest = replace(
        settings, joint=False, max_rules=settings.max_rules and settings.max_rules - room
    )
    outcome = method(corpus, rest, progress)
    rules = list(_filed(outcome))
    if room:
        mine = partial(
            mine_book,
            analyser=analyser,
            settings=rest,
            lists=lists,
            grammar=grammar,
            progress=lambda stage: None,
            earlier=earlier,
        )
        folds = list(held_out_folds(documents, mine, progress))
        learn = partial(
            joint_lines, room=room, verdicts=corpus.verdicts, is_secret=corpus.privacy.is_secret
        )
        is_reviewed = any(verdict.rule.layer == JOINT for verdict in corpus.verdicts)
        if settings.joint or is_reviewed or beats_pipeline(folds, learn):
            rules += learn(folds)
    book = Book(
        analyser.language,
        settings,
        _summary(documents, corpus, outcome),
        rules,
        analyser.pack,
        outcome.lists,
        outcome.classes,
        grammar,
        facts=corpus.facts if settings.names else (),
    )
    return carried_over(earlier.verdicts, book) if earlier else book


def word_classes(documents: Sequence[Document], analyser: Analyser) -> ClassTable | None:
    """Every word class that mining would make for a corpus."""
    lists = pack_lists(analyser.pack, analyser.language)
    classes = Corpus(documents, analyser, Settings(nested=False), lists).classes()
    return classes.table(classes.items()) if classes else None


def _as_published(corpus: Corpus, settings: Settings, progress: Progress) -> _Outcome:
    vocabulary = Vocabulary()
    columns = corpus.analysis.words.columns(vocabulary, ("lemma", "form"))
    private = corpus.privacy.private_items(vocabulary, columns)
    quoted = np.where(columns["lemma"] >= 0, columns["lemma"], columns["form"])
    hidden = private[quoted] & (not settings.names)
    spans, markers = corpus.lessons[ENTITIES].levels[0]
    locator, items = corpus.reviewed_items(None)
    reviewed = Reviewed.of(corpus.verdicts, locator, locator.fire(items), markers, OUTERMOST)
    learned = paper.learn(corpus.analysis, spans, markers, hidden, reviewed, settings, progress)
    return _Outcome({OUTERMOST: learned}, {vocabulary.items[i] for i in np.flatnonzero(private)})


def _by_default(corpus: Corpus, settings: Settings, progress: Progress) -> _Outcome:
    lessons, expansion = dict(corpus.lessons), Expansion.of(settings)
    for layer in lessons.keys() & TEMPLATED if expansion.has_bigrams else ():
        lessons[layer] = _with_bigrams(lessons[layer], settings.support)
    budgets = _budgets(lessons, settings.max_rules)
    progress("Making word classes")
    classes = None if "classes" in settings.without else corpus.classes()
    texts = {} if "lists" in settings.without else corpus.lists
    lists = WordLists(texts, corpus.analyser.splitter.tokeniser)
    table = classes.table() if classes else None
    chunks = DESCRIPTORS in corpus.lessons
    evidence = gather_evidence(
        corpus.analysis, lists, table, corpus.privacy, settings, corpus.cascade, chunks
    )
    private = {evidence.vocabulary.items[i] for i in np.flatnonzero(evidence.private)}
    locator, items = corpus.reviewed_items(table)
    for_verdicts = replace(evidence, items=items, layers={}, vocabulary=locator.vocabulary)
    sections = {}
    for layer, lesson in lessons.items():
        told = progress if len(corpus.lessons) == 1 else _about(layer, progress)
        lesson = lesson if settings.names else corpus.shared(lesson)
        sets = zip(*(own.training_sets(lesson) for own in (evidence, for_verdicts)), strict=True)
        for level, (training_set, own) in enumerate(sets, 1):
            section = Section(layer, level)
            firings = own.at_gaps(locator.fire(own.items), len(locator.marks))
            reviewed = Reviewed.of(corpus.verdicts, locator, firings, own.columns, section)
            training_set = conjoined(training_set, CONJUNCTIONS.get(layer, ()))
            if settings.paths and isinstance(training_set, links.PairSet):
                training_set = with_path_tests(training_set, settings.support)
            recipe = _recipe(layer, settings)
            if settings.features and layer in TEMPLATED:
                training_set = expansion.prepared(training_set)
                recipe = _templated(recipe, expansion, len(training_set.spans.start))
            sections[section] = staged.learn(
                training_set, recipe, reviewed, settings, budgets[section], told
            )
    rules = [*locator.rules, *(rule for own in sections.values() for rule in own.rules)]
    used = set(items_in({step for rule in rules for step in rule.steps}))
    private |= {
        own for own in used if own.kind == "trigger" and corpus.privacy.is_secret(own.value)
    }
    in_table = {Item(kind.removeprefix("word."), value) for kind, value in used}
    return _Outcome(sections, private, texts, classes.table(in_table) if classes else None)


def _templated(recipe: Recipe, expansion: Expansion, spans: int) -> Recipe:
    """From a few hundred spans, a book would find too few. Chosen on folds of CRF++'s examples."""
    miss_margin = np.interp(spans, (300, 3_000), (3.0, recipe.miss_margin))
    return recipe._replace(cues=expansion.cues, miss_margin=float(miss_margin))


def _with_bigrams(lesson: Lesson, fewest: int) -> Lesson:
    levels = [
        GoldLevel(spans, Succession.seen(columns, spans, fewest))
        for spans, columns in lesson.levels
    ]
    return lesson._replace(levels=levels)


def _recipe(layer: str, settings: Settings) -> Recipe:
    recipe = RECIPES[layer]
    if layer == DESCRIPTORS:
        return recipe._replace(cues=partial(descriptors.descriptor_cues, without=settings.without))
    return recipe


def _about(layer: str, progress: Progress) -> Progress:
    return lambda stage: progress(f"{layer.capitalize()}: {stage[0].lower()}{stage[1:]}")


def _budgets(lessons: Mapping[str, Lesson], total: int | None) -> dict[Section, int]:
    """The layers share what the intercepts leave equally, and a layer's levels by their size."""
    total = total or DEFAULT_BUDGET * len(lessons)
    levels = [level for lesson in lessons.values() for level in lesson.levels]
    intercepts = sum(len(level.columns) for level in levels)
    require_room(total, intercepts + len(levels) - 1)
    share, budgets = (total - intercepts - len(levels)) // len(lessons), {}
    for layer, lesson in lessons.items():
        sizes = [len(level.spans.start) for level in lesson.levels]
        for level, size in enumerate(sizes, 1):
            budgets[Section(layer, level)] = 1 + share * size // sum(sizes)
    return budgets


def _summary(documents: Sequence[Document], corpus: Corpus, outcome: _Outcome) -> Summary:
    counts = {layer: lesson.counts() for layer, lesson in corpus.lessons.items()}
    entities, sentences = counts.pop(ENTITIES, {}), len(corpus.analysis.batch.edges) - 1
    left_out = sum(len(own.entities) for own in documents) - sum(entities.values())
    signatures = {
        (relation.type, own.entities[relation.head].type, own.entities[relation.tail].type)
        for own in documents
        for relation in own.relations
    }
    described = [
        (own.entities[relation.head], own.entities[relation.tail])
        for own in documents
        for relation in own.relations
        if relation.descriptor and DESCRIPTORS in counts
    ]
    return Summary(
        fingerprint=fingerprint(documents),
        documents=len(documents),
        sentences=sentences,
        tokens=len(corpus.analysis.words.at) - sentences - 1,
        entities=entities,
        entities_left_out=left_out if entities else 0,
        rules_found=sum(own.found for own in outcome.sections.values()),
        rules_informative=sum(own.informative for own in outcome.sections.values()),
        layers=counts,
        signatures={
            name: [list(own[1:]) for own in sorted(signatures) if own[0] == name]
            for name in counts.get(RELATIONS, ())
        },
        subjects=corpus.subjects,
        mutual=_mutual(documents),
        described=list(map(list, sorted({(head.type, tail.type) for head, tail in described}))),
        head_first={head.start < tail.start for head, tail in described} == {True},
    )


def _mutual(documents: Sequence[Document]) -> list[str]:
    """The relations of which a quarter or more have another that runs the other way."""
    balance = Counter[str]()
    for document in documents:
        pairs = {(relation.head, relation.tail) for relation in document.relations}
        for name, head, tail, *_ in document.relations:
            balance[name] += 3 if (tail, head) in pairs else -1
    return sorted(name for name, own in balance.items() if own >= 0)


def _filed(outcome: _Outcome) -> Iterator[Rule]:
    """Give each rule its section and its file."""
    for (layer, level), learned in outcome.sections.items():
        for rule in learned.rules:
            quotes = any(item in outcome.private for item in items_in(rule.steps))
            file = NAMES if quotes else CUES if rule.support is None else MINED
            yield rule._replace(layer=layer, level=level, file=file)
