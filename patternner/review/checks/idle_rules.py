"""The rules of a grammar that do nothing in a corpus: the *dead* never match, and the *shadowed*
always lose to another."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from patternner.document import Document
from patternner.explain.explainer import Explainer
from patternner.explain.trace import TracedText
from patternner.layers.entities.cascade import Cascade, GrammarMatches
from patternner.layers.entities.find import EntityFinder
from patternner.rules.grammar import Grammar
from patternner.rules.rule import Rule
from patternner.text.analysis import Analyser


def idle_entity_rules(grammar: Grammar, batches: Iterable[Sequence[Document]]) -> Iterator[str]:
    """A message for each idle rule of the passes."""
    analyser = Analyser(grammar.language)
    cascade = Cascade(grammar, analyser.splitter.tokeniser, None, {})
    runs = (cascade.run(analyser.analyse(documents)) for documents in batches)
    return _idle_in_cascade(cascade, runs, cascade.rules)


def idle_rules_after_book(
    grammar: Grammar, finder: EntityFinder, batches: Iterable[Sequence[Document]]
) -> Iterator[str]:
    """The same for the rules that build on what a book finds in the bare texts."""
    if after_book := finder.after_book:
        drafts = (finder.draft(list(map(Document.unannotated, batch))) for batch in batches)
        runs = (after_book.matches(finder.by_book(draft, 0.0), draft.analysis) for draft in drafts)
        late = [rule for _, rules in grammar.after_book for rule in rules]
        yield from _idle_in_cascade(after_book.cascade, runs, late)


def _idle_in_cascade(
    cascade: Cascade, runs: Iterable[GrammarMatches], judged: Iterable[Rule]
) -> Iterator[str]:
    places = set(map(_place, judged))
    matched, won = np.zeros((2, len(cascade.rules)), np.int64)
    lost_to = [Counter[int]() for _ in cascade.rules]
    for matches in runs:
        marked_by = np.full(matches.size + 1, -1)  # the rule of each position's entity
        for start, end, _, number in zip(*matches.entities, matches.rule, strict=True):
            marked_by[start:end] = number
        for spans, numbers, _, winners in matches.proposals:
            matched += np.bincount(numbers, minlength=len(matched))
            won += np.bincount(numbers[winners], minlength=len(won))
            at_start, at_end = marked_by[spans.start], marked_by[spans.end - 1]
            rivals = np.where(at_start >= 0, at_start, at_end)
            for loser, winner in zip(numbers.tolist(), rivals.tolist(), strict=True):
                lost_to[loser][winner] += winner >= 0
    for number, rule in enumerate(cascade.rules):
        winner, times = (lost_to[number].most_common(1) or [(-1, 0)])[0]
        whom = f"most often to {_place(cascade.rules[winner])}" if times else "to a never rule"
        if _place(rule) in places:
            yield from _if_idle(rule, matched[number], bool(won[number]), f", {whom}")


def idle_later_rules(
    grammar: Grammar, explainer: Explainer, documents: Iterable[Document]
) -> Iterator[str]:
    """A message for each idle rule for relations and events. A text's entities are given."""
    matched, winners = Counter[Rule](), set[Rule]()
    for document in documents:
        matches = TracedText(explainer, replace(document, relations=(), events=())).frame_matches
        for finding, rules in matches.rules.items():
            matched.update(rules)
            if winner := matches.decision(finding).rule:
                winners.add(winner)
    for rule in grammar.later:
        yield from _if_idle(rule, matched[rule], rule in winners)


def _if_idle(rule: Rule, matches: int, has_won: bool, to_whom: str = "") -> Iterator[str]:
    if not matches:
        yield f"{_place(rule)}: dead: it matches nothing in this corpus"
    elif not has_won and rule.force != "never":
        yield f"{_place(rule)}: shadowed: all of its {matches:,} matches lose{to_whom}"


def _place(rule: Rule) -> str:
    return f"{rule.file}:{rule.line}" if rule.file else "an entity of the book"
