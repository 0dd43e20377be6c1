"""Learn the rules of each level of one layer."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from patternner.book.contents import Learned
from patternner.kernels.decode import Spans
from patternner.kernels.findings import evidence_from_findings
from patternner.kernels.items import extended
from patternner.kernels.ragged import Ragged, group, ints
from patternner.layers.gold import LayerGold
from patternner.learn.corpus import Corpus
from patternner.learn.cues.weigh import weigh_with_cues
from patternner.learn.evidence import Evidence, copies_in
from patternner.learn.lists.learned import LearnedLists
from patternner.learn.matches import counted
from patternner.learn.pairs.cues import PairSet
from patternner.learn.pairs.draft import PairSelection
from patternner.learn.pairs.token_tests import PairTests
from patternner.learn.paper.search import Thresholds
from patternner.learn.recipes import TEMPLATED, prepared
from patternner.learn.reviewed import Reviewed
from patternner.learn.spans.draft import SecondPass, Selection
from patternner.learn.spans.grow import USUAL_SIZE, select_rules
from patternner.learn.spans.token_tests import TokenTests
from patternner.learn.training_set import TrainingSet
from patternner.rules.layers import DESCRIPTORS, ENTITIES
from patternner.rules.locate import Locator
from patternner.rules.rule import OUTERMOST, Section
from patternner.settings import Progress, Settings
from patternner.text.itemise import wanted_items

SHORT_BY_DEFAULT = (ENTITIES,)
"""Without cues, each other layer loses more than 1.5 F1 on some dev split."""
_OF_NAMES = ("mask", "prefix", "suffix", "is")
"""Kinds of test that tell names apart. In a later layer they would only spell out a common word."""


def has_cues(layer: str, settings: Settings) -> bool:
    if settings.preset == "rules" or "cues" in settings.without:
        return False
    is_templated = bool(settings.features) and layer in TEMPLATED
    return settings.preset == "cues" or is_templated or layer not in SHORT_BY_DEFAULT


def has_lists(layer: str, settings: Settings) -> bool:
    """Beside their cues, descriptors gained nothing from learned lists on dev splits."""
    is_needless = layer == DESCRIPTORS and has_cues(layer, settings)
    return not is_needless and "learned lists" not in settings.without


class SectionLearner:
    def __init__(
        self,
        corpus: Corpus,
        settings: Settings,
        evidence: Evidence,
        for_verdicts: Evidence,
        locator: Locator,
        lists: LearnedLists,
    ) -> None:
        """The locator has the rules of the corpus's verdicts, and `for_verdicts` their items."""
        self._corpus, self._settings, self._lists = corpus, settings, lists
        self._evidence, self._for_verdicts, self._locator = evidence, for_verdicts, locator
        self._thresholds = Thresholds.of(settings)
        if "multi-token rules" in settings.without:
            self._thresholds = self._thresholds._replace(length=1)

    def learn(
        self, lesson: LayerGold, budgets: Mapping[Section, int | None], progress: Progress
    ) -> dict[Section, Learned]:
        evidence = self._lists.added_to(self._evidence, [lesson.layer])
        sets = (each.training_sets(lesson) for each in (evidence, self._for_verdicts))
        sections = {}
        for level, (corpus, judged) in enumerate(zip(*sets, strict=True), 1):
            section = Section(lesson.layer, level)
            sections[section] = self._learn(section, corpus, judged, budgets[section], progress)
        return sections

    def _learn(
        self,
        section: Section,
        corpus: TrainingSet,
        judged: TrainingSet,
        budget: int | None,
        progress: Progress,
    ) -> Learned:
        settings, with_cues = self._settings, has_cues(section.layer, self._settings)
        reviewed = self._reviewed(judged, section)
        kept = len(reviewed.kept().verdicts)
        most = min(budget, USUAL_SIZE) if budget and with_cues else budget
        most = 0 if "rules" in settings.without else most and max(most - kept, 1)
        if isinstance(corpus, PairSet):
            progress("Choosing rules")
            of_pairs = PairTests(corpus, self._lists.by_name, settings.support)
            choice = PairSelection(corpus, of_pairs, self._thresholds, reviewed)
            rules = choice.select(USUAL_SIZE if most is None else most)
            found = len(choice.search.sound)
        else:
            has_two_passes = section == OUTERMOST and "document" not in settings.without
            second_pass = self._second_pass(corpus, judged) if has_two_passes else None
            without = () if section.layer == ENTITIES else _OF_NAMES
            tests = TokenTests(corpus, self._lists.by_name, settings.support, without)
            selection = Selection(corpus, tests, self._thresholds, reviewed, second_pass)
            rules, found = select_rules(selection, most, progress), len(selection.search.sound)
            reviewed = selection.reviewed
            if with_cues and selection.findings:
                corpus = replace(corpus, items=extended(corpus.items, selection.findings))
        if not with_cues:
            return Learned([counted(each, corpus) for each in rules], found, found)
        progress("Weighing the rules with the cues")
        assert budget
        corpus, recipe = prepared(corpus, section.layer, settings)
        mined = [each for each in rules[: len(rules) - kept] if each.rule.steps]
        lines = weigh_with_cues(corpus, mined, recipe.cues(corpus), reviewed, recipe, budget)
        return Learned(lines, found, found)

    def _reviewed(self, judged: TrainingSet, section: Section) -> Reviewed:
        firings = judged.at_gaps(self._locator.fire(judged.items), len(self._locator.marks))
        return Reviewed.of(self._corpus.verdicts, firings, judged.columns, section)

    def _second_pass(self, corpus: TrainingSet, judged: TrainingSet) -> SecondPass:
        """The corpus is shuffled and has each sentence once, but evidence needs the documents."""
        analysis, types = self._corpus.analysis, corpus.columns.types
        edges, copies = (
            analysis.batch.edges,
            copies_in(self._corpus.lessons[ENTITIES], analysis.words.at),
        )
        tables = [wanted_items(each.vocabulary, types) for each in (corpus, judged)]

        def second_pass(found: Spans) -> tuple[Ragged, Reviewed]:
            start = corpus.source[found.start]
            sentence = np.searchsorted(edges, start) - 1
            order = np.argsort(start)
            of_copies = group(sentence[order], order, len(copies)).take(copies)
            which = of_copies.values
            start = start[which] + edges[of_copies.row_numbers()] - edges[sentence[which]]
            spans = Spans(
                ints(start), ints(start + (found.end - found.start)[which]), found.state[which]
            )
            items, *others = (
                evidence_from_findings(analysis.layout, spans, table).take(corpus.source)
                for table in tables
                if len(table)
            )
            seen = replace(judged, items=extended(judged.items, others[0])) if others else judged
            return items, self._reviewed(seen, OUTERMOST)

        return second_pass
