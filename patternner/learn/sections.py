"""The sections of a book as tasks to learn. A section is one level of one layer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from patternner.learn.assembly import BookParts, Learned
from patternner.learn.corpus import Corpus
from patternner.learn.cues.classes import induce_classes
from patternner.learn.cues.weigh import weigh_with_cues
from patternner.learn.evidence import Evidence, first_frames, gather_evidence
from patternner.learn.layer_methods import LayerMethod
from patternner.learn.lists.learned import LearnedLists
from patternner.learn.pairs.pair_set import PairSet
from patternner.learn.pairs.selection import PairSelection
from patternner.learn.pairs.token_tests import PairTests
from patternner.learn.reviewed import VerdictMatcher
from patternner.learn.selection import USUAL_SIZE, Selection
from patternner.learn.spans.second_pass import SecondPass
from patternner.learn.spans.selection import SpanSelection
from patternner.learn.spans.token_tests import TokenTests
from patternner.learn.thresholds import Thresholds
from patternner.learn.training_set import TrainingSet
from patternner.rules.rule import OUTERMOST, Rule, Section, items_in, lists_in
from patternner.settings import Progress
from patternner.text.kinds import OF_SEGMENT, TABLE_KINDS
from patternner.text.vocabulary import Item

_OF_NAMES = ("mask", "prefix", "suffix", "is")
"""Kinds of test that tell names apart. In a later layer they would only spell out a common word."""


@dataclass(frozen=True)
class SectionTask:
    """All that one section is learned from."""

    section: Section
    method: LayerMethod
    corpus: Corpus
    lists: LearnedLists
    training_set: TrainingSet
    verdicts: VerdictMatcher
    for_verdicts: TrainingSet
    """The training set again, with the items that the verdicts' rules test."""
    progress: Progress

    def new_selection(self) -> Selection:
        """One with no mined rule yet."""
        self.progress("Choosing rules")
        settings, training_set = self.corpus.inputs.settings, self.training_set
        reviewed = self.verdicts.match(self.section, self.for_verdicts)
        most = self._most_mined(len(reviewed.kept().verdicts))
        thresholds = Thresholds.of(settings)
        if "multi-token rules" in settings.without:
            thresholds = thresholds._replace(length=1)
        if isinstance(training_set, PairSet):
            pair_tests = PairTests(training_set, self.lists.by_name, settings.support)
            return PairSelection(training_set, pair_tests, thresholds, reviewed, most)
        # First, since it adds its items to the vocabulary, from which the tests are numbered.
        second_pass = self._second_pass()
        without = _OF_NAMES if self.section.spec.in_frames else ()
        tests = TokenTests(training_set, self.lists.by_name, settings.support, without)
        return SpanSelection(training_set, tests, thresholds, reviewed, most, second_pass)

    def without_cues(self, selection: Selection) -> list[Rule]:
        return [rule.rule_with_counts(self.training_set) for rule in selection.weighted_rules()]

    def with_cues(self, selection: Selection) -> list[Rule]:
        self.progress("Weighing the rules with the cues")
        assert self._budget
        training_set, reviewed = self.training_set, selection.reviewed
        if selection.findings:
            training_set = training_set.with_items(selection.findings)
        rules = selection.weighted_rules()
        mined = rules[: len(rules) - len(reviewed.kept().verdicts)]
        mined = [matched for matched in mined if matched.rule.steps]  # the fit has its intercepts
        training_set, cues, hyperparameters = self.method.cues(training_set)
        return weigh_with_cues(training_set, mined, cues, reviewed, hyperparameters, self._budget)

    @property
    def _budget(self) -> int | None:
        return self.method.budgets[self.section.level - 1]

    def _most_mined(self, kept: int) -> int | None:
        """How many rules may be mined beside those that verdicts keep; None for no bound."""
        if "rules" in self.corpus.inputs.settings.without:
            return 0
        if self._budget is None:
            return None
        most = min(self._budget, USUAL_SIZE) if self.method.has_cues else self._budget
        return max(most - kept, 1)

    def _second_pass(self) -> SecondPass | None:
        if self.section != OUTERMOST or "document" in self.corpus.inputs.settings.without:
            return None
        analysis = self.corpus.analysis
        firsts = first_frames(self.corpus.gold[self.section.layer], analysis.words.at)
        match_verdicts = partial(self.verdicts.match, self.section)
        return SecondPass(analysis, firsts, self.training_set, self.for_verdicts, match_verdicts)


class Sections:
    """Gathers the evidence that the sections of a corpus share, and hands out their tasks."""

    def __init__(self, corpus: Corpus, methods: Sequence[LayerMethod], lists: LearnedLists) -> None:
        self._corpus, self._methods, self._lists = corpus, methods, lists
        earlier, without = corpus.inputs.earlier, corpus.inputs.settings.without
        has_cues = any(method.has_cues for method in methods)
        self._given_lists = {} if "lists" in without else corpus.inputs.lists
        self._earlier_classes = earlier.classes if earlier and earlier.verdicts else None
        self._classes = None
        if has_cues and "classes" not in without:
            self._classes = induce_classes(corpus, self._earlier_classes)
        table = self._classes.table() if self._classes else None
        self._evidence = gather_evidence(corpus, self._given_lists, table, for_cues=has_cues)
        self._verdicts = VerdictMatcher(corpus, table or self._earlier_classes)
        for_verdicts = Evidence(self._verdicts.items, {}, self._verdicts.vocabulary)
        self._for_verdicts = lists.add_to(for_verdicts, corpus.gold)

    def tasks(self, progress: Progress) -> Iterator[SectionTask]:
        """In the order in which the sections run. Each is made only when it is wanted."""
        for method in self._methods:
            gold = method.gold
            training_sets = self._lists.add_to(self._evidence, [gold.layer]).training_sets(gold)
            both = zip(training_sets, self._for_verdicts.training_sets(gold), strict=True)
            for level, (training_set, for_verdicts) in enumerate(both, 1):
                yield SectionTask(
                    Section(gold.layer, level),
                    method,
                    self._corpus,
                    self._lists,
                    training_set,
                    self._verdicts,
                    for_verdicts,
                    _naming_layer(gold.layer, progress) if len(self._methods) > 1 else progress,
                )

    def book_parts(self, sections: Mapping[Section, Learned]) -> BookParts:
        """The learned rules, with the lists and the classes that they or any verdict need."""
        inputs = self._corpus.inputs
        mined = [rule for learned in sections.values() for rule in learned.rules]
        steps = {step for rule in (*self._verdicts.rules, *mined) for step in rule.steps}
        tested = {Item(kind.removeprefix(OF_SEGMENT), value) for kind, value in items_in(steps)}
        classes = None
        if self._classes:
            classes = self._classes.table(tested)
        elif any(item.kind in TABLE_KINDS for item in tested):
            classes = self._earlier_classes
        wanted = set(lists_in(steps))
        if inputs.earlier:
            wanted.update(name for name, _ in inputs.earlier.entry_verdicts)
        given = inputs.lists if inputs.grammar else self._given_lists  # it may need them all
        return BookParts(sections, {**given, **self._lists.texts(wanted)}, classes)


def _naming_layer(layer: str, progress: Progress) -> Progress:
    """One that says `Relations: choosing rules`."""
    return lambda stage: progress(f"{layer.capitalize()}: {stage[0].lower()}{stage[1:]}")
