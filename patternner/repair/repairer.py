"""`Repairer`, which proposes repairs for a passage and ranks them by what they do to a corpus."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from threading import Lock
from typing import NamedTuple

from patternner.book.verdicts.examples import PassageVerdict
from patternner.book.verdicts.rules import PIN, REJECT, Verdict
from patternner.document import Document, Entity, Span
from patternner.errors import PatternnerError
from patternner.explain.account import Account
from patternner.explain.explanation import Explanation
from patternner.layers.findings import Finding
from patternner.repair import candidates as make
from patternner.repair.candidates import RepairCandidate, Sentence, TokenSpan
from patternner.repair.corrections import (
    Correction,
    PassageMistake,
    PassageSite,
    by_level,
    example_of,
    mistakes_at,
    sentences_around,
    site_in,
    sites_in_corpus,
)
from patternner.repair.documents import ReadDocuments
from patternner.repair.judging import CorpusJudge
from patternner.repair.list_edits import ListEditor
from patternner.repair.repairs import Repair, RepairProposal
from patternner.repair.trial import NO_SHIFT, Change
from patternner.repair.weighing import MistakeTrial, scaled
from patternner.rulebook import RuleBook
from patternner.rules.rule import OUTERMOST
from patternner.rules.spell import rule_id

MOST_REPAIRS = 5
NOT_LEARNED = "The book has no rules with weights for this type at this depth."
NOTHING_WORKS = "No weight mends it, against a grammar or without spoiling an example of the book."
FIRST_STEP = "No one repair mends it and leaves the rest right, so applying one brings on another."
NO_TOKENS = "It is not made of whole tokens of one sentence, so no rule can mark it."
MARKERS_ONLY = "Gains and losses are those of the markers, before the joint search."

_MOST_BLAMED, _MOST_OF_FAMILY = 2, 2
_HEAVY = 5.0
"""A name that needs more weight than this is usually something else, so its rule should have a
context."""


class _Option(NamedTuple):
    """A repair, and how many more places it must gain than another to be preferred."""

    repair: Repair
    doubt: float

    @property
    def merit(self) -> float:
        gains, losses = len(self.repair.gains), len(self.repair.losses)
        # The lists know the words that they were mined from, so there a rule for other words seems
        # only to do harm. On new text, rejections that seemed to gain lost as much.
        if self.repair.kind == "rejection" and losses:
            gains = 0
        return gains - 2 * losses - self.doubt


class Repairer:
    """Proposes repairs to one state of a book. It reads the corpus once, when it first needs it."""

    def __init__(
        self, book: RuleBook, corpus: Iterable[Document] = (), *, only_adds: bool = False
    ) -> None:
        """The corpus has the book's names for types. If it has no entities, its changes are only
        counted. One that `only_adds` rules leaves the book's lines and lists as they are."""
        if not book.annotator.plan.entities.has_weights:
            raise PatternnerError("this book has no weighted rules for entities to repair.")
        self.book, self.corpus, self._only_adds = book, list(corpus), only_adds
        self._rules = book.explainer.compiler.entities
        self.types = {
            n for level in self._rules.compiled.levels for n in self._rules.types_of(level)
        }
        """Those that the book has weights for, and so can be repaired."""
        self._lock = Lock()

    def for_book(self, book: RuleBook) -> "Repairer":
        """For another state of the book, with the same corpus."""
        return Repairer(book, self.corpus, only_adds=self._only_adds)

    def prepare(self) -> "Repairer":
        """Do now all the work that the first proposal would wait for."""
        with self._lock:
            self.book.explainer.reasons(OUTERMOST)
            self._judge.prepare()
            _ = self._list_editor, self._weights
        return self

    def correction(
        self, passage: Document | str, *, within: Span | None = None, nested: bool = False
    ) -> Correction:
        """A passage with the entities that it should have, as a document or with inline tags. With
        `within`, the passage is the sentences at that place of a longer document. With `nested`,
        an entity that has none inside it should have none."""
        if within is None or isinstance(passage, str):
            example = example_of(passage, self.book, nested=nested)
            return Correction.of(example, sites_in_corpus(example, self.corpus, self.book))
        span = sentences_around(passage, within, self.book)
        example = example_of(passage.excerpt(*span), self.book, nested=nested)
        correction = Correction.of(example, [site_in(passage, span.start, example)])
        return correction._replace(focus=Span(within.start - span.start, within.end - span.start))

    def propose(self, passage: Correction | Document | str) -> list[RepairProposal]:
        """For each mistake in a passage, a few repairs, the best first. None spoils one of the
        book's examples."""
        correction = passage if isinstance(passage, Correction) else self.correction(passage)
        focus = correction.focus or (0, len(correction.example.passage.text))
        if not (mistakes := [m for m in self.mistakes(correction.sites) if m.touches(*focus)]):
            return []
        text, examples = correction.example.passage.text, self.book.contents.examples
        others = [
            PassageSite(other, other.passage) for key, other in examples.items() if key != text
        ]
        sites = [*correction.sites, *others]
        with self._lock:
            documents = ReadDocuments(self.book, [site.document for site in sites])
            return [
                RepairProposal(
                    correction.example.passage,
                    mistake.wanted,
                    mistake.found,
                    *self._repairs(mistake, sites, documents),
                )
                for mistake in mistakes
            ]

    def mistakes(self, sites: Sequence[PassageSite]) -> list[PassageMistake]:
        """What the book gets wrong at any of the sites of one passage."""
        found = self.book.annotator.annotate([site.document.unannotated() for site in sites])
        return mistakes_at(sites, found, self.types)

    def failing(
        self, examples: Sequence[PassageVerdict]
    ) -> Iterator[tuple[PassageVerdict, list[PassageMistake]]]:
        """The examples in which the book makes mistakes, with those."""
        found = self.book.annotator.annotate([e.passage.unannotated() for e in examples])
        for example, document in zip(examples, found, strict=True):
            if mistakes := mistakes_at(
                [PassageSite(example, example.passage)], [document], self.types
            ):
                yield example, mistakes

    def _repairs(
        self,
        mistake: PassageMistake,
        sites: Sequence[PassageSite],
        documents: ReadDocuments,
    ) -> tuple[list[Repair], str]:
        """The repairs of one mistake, and a remark."""
        levels = self._rules.compiled.levels
        if not 0 < mistake.level <= len(levels) or not (trial := documents.trial(mistake.level)):
            return [], NOT_LEARNED
        level = levels[mistake.level - 1]
        names = self._rules.types_of(level)
        if any(entity.type not in names for entity in (*mistake.wanted, *mistake.found)):
            return [], NOT_LEARNED
        wanted = [self._wanted(site.example, mistake.level) for site in sites]
        trial.handicap = NO_SHIFT
        case = MistakeTrial(
            mistake, sites, wanted, documents, trial, documents.outer(mistake.level)
        )
        is_joint = self.book.annotator.plan.layers.searches_jointly and mistake.level == 1
        if is_joint:
            case.demand_margin(names)
        if not (located := case.sentence(dict(zip(names, level.columns.types, strict=True)))):
            return [], NO_TOKENS
        sentence, phrases, number = located
        if not case.is_of_weights:
            return [], self._explain(mistake, sites[number]).remark or NOTHING_WORKS
        families = list(make.rules_on_spans(sentence))
        if not self._only_adds:
            why = self._explain(mistake, sites[number])
            families += self._other_families(sentence, phrases, why)
        remark = MARKERS_ONLY if is_joint and self.corpus else ""
        for _ in range(2):
            options = self._options(families, case, documents)
            if not any(not option.repair.losses and option.doubt < 1 for option in options):
                options += self._options([make.rules_on_every_gap(sentence)], case, documents)
            if options:
                return _best_of_each_kind(options), remark
            case.settle_for(number)
            remark = FIRST_STEP
        return [], NOTHING_WORKS

    def _wanted(self, example: PassageVerdict, level: int) -> set[Entity]:
        levels = by_level(example.passage.entities, self.types, nested=example.nested)
        return levels[level] if level < len(levels) else set()

    def _explain(self, mistake: PassageMistake, site: PassageSite) -> Explanation:
        start, end, name, *_ = (mistake.wanted or mistake.found)[0]
        account = Account(self.book.explainer, site.document.unannotated())
        return account.explain([Finding(start + site.offset, end + site.offset, name)])[0]

    def _other_families(
        self, sentence: Sentence, phrases: dict[TokenSpan, str], why: Explanation
    ) -> Iterator[list[RepairCandidate]]:
        """Edits of lists, rules on edges, and changes to the rules that are most to blame. A rule
        that a reviewer has kept, or that a grammar holds, is left alone."""
        book = self.book.contents
        yield self._list_editor.candidates(sentence, phrases)
        yield make.rules_on_edges(sentence)
        leading = (rule for rule, lead, _ in why.leads() if lead > 0 and rule.steps)
        free = (
            rule
            for rule in leading
            if rule.level == sentence.level and (key := rule_id(rule)) in self._weights
            if not (key in book.verdicts and book.verdicts[key].keeps_rule)
        )
        blamed = list(islice(free, _MOST_BLAMED))
        yield [c for rule in blamed for c in make.narrowings(sentence, rule, book.lists)]
        yield [RepairCandidate("rejection", old=rule, is_general=True) for rule in blamed]

    def _options(
        self,
        families: Sequence[Sequence[RepairCandidate]],
        case: MistakeTrial,
        documents: ReadDocuments,
    ) -> list[_Option]:
        """The best few of each family that mend the mistake."""
        families = [list(filter(self._is_allowed, dict.fromkeys(family))) for family in families]
        by_rules = [candidate for candidate in chain(*families) if not candidate.entries]
        changes = dict(zip(by_rules, documents.changes_by_rules(by_rules, case.trial), strict=True))
        fixed = [c for c in by_rules if not c.needs_weight and not case.is_mended_by(changes[c])]
        in_corpus = self._judge.changes([c for c in by_rules if c not in fixed], case.mistake.level)
        options = []
        for family in families:
            left = self._judge.worth_trying([c for c in family if c not in fixed], in_corpus)
            working = self._working(left, changes, case, documents)
            for count, (candidate, weight) in enumerate(working, 1):
                repair = self._repair(candidate, weight)
                change = in_corpus.get(candidate)
                change = change and scaled(change, weight)
                repair = self._judge.judged(repair, change, case.mistake.level)
                options.append(option := _Option(repair, _doubt(candidate, weight)))
                if candidate.needs_weight and not candidate.is_general:
                    if not repair.losses and option.doubt < 0.5:  # a narrower one gains no more
                        break
                elif count == _MOST_OF_FAMILY:
                    break
        return options

    def _working(
        self,
        family: Iterable[RepairCandidate],
        changes: dict[RepairCandidate, Change],
        case: MistakeTrial,
        documents: ReadDocuments,
    ) -> Iterator[tuple[RepairCandidate, float]]:
        """Those that mend the mistake, each with the factor on its weight."""
        for candidate in family:
            if candidate.entries:
                if case.is_mended_by(documents.change_by_entries(candidate.entries, case.trial)):
                    yield (
                        candidate._replace(
                            entries=documents.effective(candidate.entries, case.trial)
                        ),
                        1.0,
                    )
            elif not candidate.needs_weight:
                yield candidate, 1.0
            elif weight := case.least_weight(changes[candidate]):
                yield candidate, weight

    def _is_allowed(self, candidate: RepairCandidate) -> bool:
        """No repair undoes a verdict, or turns a rule of the book into its opposite."""
        book = self.book.contents
        for kind, name, entry in candidate.entries:
            if (earlier := book.entry_verdicts.get((name, entry))) and earlier.kind != kind:
                return False
        if not (new := candidate.new):
            return bool(candidate.entries or candidate.old)
        key = rule_id(new)
        if key in book.verdicts and book.verdicts[key].kind == REJECT:
            return False
        if (weight := self._weights.get(key)) is None:
            return True
        return (
            candidate.needs_weight
            and isinstance(weight, float)
            and weight * (new.marker_weight or 0) > 0
        )

    def _repair(self, candidate: RepairCandidate, factor: float) -> Repair:
        kind, new, old, entries, _ = candidate
        verdicts = [Verdict(REJECT, old)] if old else []
        if new and not old:
            earlier = self._weights.get(rule_id(new), 0.0)
            assert isinstance(earlier, float)
            kind = "weight" if earlier else kind
            new = new._replace(weight=round(earlier + factor * (new.marker_weight or 0), 6))
        if new:
            verdicts.append(Verdict(PIN, new, private=True))
        return Repair(kind, tuple(verdicts), entries)

    @cached_property
    def _judge(self) -> CorpusJudge:
        return CorpusJudge(self.book, self.corpus, self.types)

    @cached_property
    def _weights(self) -> dict[str, object]:
        """Of the book's lines for entities, by id."""
        return {rule_id(r): r.weight for r in self.book.rules if not r.spec.in_frames}

    @cached_property
    def _list_editor(self) -> ListEditor:
        return ListEditor(self.book.contents, self._rules.rules, self._rules.compiled.vocabulary)


def _doubt(candidate: RepairCandidate, weight: float) -> float:
    """With equal gains, an entry is better than a rule, and a short rule than a long one. What
    reaches beyond the mistake's words must gain a few places more, or that may be chance."""
    if candidate.entries:
        return 0.01 * len(candidate.entries) - 0.1
    if candidate.is_general:
        return 3.5 if candidate.old else 2.5
    if not candidate.new or candidate.old:
        return 0.45
    steps, marks = candidate.new.steps, candidate.new.marks
    context = len(steps) - (marks[-1].step - marks[0].step)
    is_rash = weight > _HEAVY and not context
    return (
        0.6 * is_rash
        + 0.01 * min(context, 20)
        + 0.2 * (candidate.kind == "exception")
        + weight / 1000
    )


def _best_of_each_kind(options: Iterable[_Option]) -> list[Repair]:
    """The best of each kind, and then the best of the rest, in the order of their merit."""
    ranked = sorted(options, key=lambda option: -option.merit)
    firsts = {option.repair.kind: number for number, option in reversed(list(enumerate(ranked)))}
    numbers = dict.fromkeys([*sorted(firsts.values()), *range(len(ranked))])
    return [ranked[number].repair for number in sorted(islice(numbers, MOST_REPAIRS))]
