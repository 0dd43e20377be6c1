"""Try a grammar on its own examples, and on a corpus."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from patternner.document import Document, Entity
from patternner.rules.grammar import Grammar
from patternner.rules.rule import DESCRIPTOR, DESCRIPTORS, ENTITIES, Rule
from patternner.rules.scanner import did_you_mean
from patternner.tasks.cascade import Cascade
from patternner.text.analysis import Analyser


def failed_examples(grammar: Grammar, predict: Callable[..., list[Document]]) -> Iterator[str]:
    """`match:` wants each tagged entity. `no match:` wants none; with no tags, nothing at all.
    `predict` is a book's."""
    rules = [*grammar.rules, *grammar.weighted, *grammar.later]
    types = {mark.marker.type for rule in rules for mark in rule.marks}
    for (_, wanted, file, line), (document, prediction) in zip(
        grammar.examples, _tried(grammar, {rule.layer for rule in rules}, predict), strict=True
    ):
        tagged = {entity[:3] for entity in document.entities}
        found = [
            entity
            for entity in prediction.entities
            if (not wanted and not tagged) or entity[:3] in tagged
        ]
        missing = [e for e in document.entities if e[:3] not in {own[:3] for own in found}]
        if wanted and missing:
            instead = _shown(prediction.entities, document) or "nothing"
            yield f"{file}:{line}: did not find {_shown(missing, document)}; found {instead}"
        elif found and not wanted:
            yield f"{file}:{line}: should not have found {_shown(found, document)}"
        elif unknown := sorted({entity.type for entity in document.entities} - types):
            hint = did_you_mean(unknown[0], types)
            yield f"{file}:{line}: no rule marks {unknown[0]}, so this tests nothing.{hint}"


def _tried(
    grammar: Grammar, layers: set[str], predict: Callable[..., list[Document]]
) -> Iterator[tuple[Document, Document]]:
    """What each example tags, and what is found. One that tags a descriptor tests only that, and
    its entities are given; so are they in a grammar that finds descriptors and no entities."""
    documents = [example.document for example in grammar.examples]
    given = [own.renamed({DESCRIPTOR: ""}) for own in documents]
    related = predict(given, given_entities=True) if DESCRIPTORS in layers else given
    for document, found, own in zip(documents, predict(documents), related, strict=True):
        tagged = tuple(entity for entity in document.entities if entity.type == DESCRIPTOR)
        if DESCRIPTORS in layers and (tagged or ENTITIES not in layers):
            spans = tuple(Entity(*r.descriptor, DESCRIPTOR) for r in own.relations if r.descriptor)
            yield replace(document, entities=tagged), Document(document.text, spans)
        else:
            yield document, found


def idle_rules(grammar: Grammar, batches: Iterable[Sequence[Document]]) -> Iterator[str]:
    """The rules that match nothing in a corpus, and those that always lose to another."""
    analyser = Analyser(grammar.language)
    cascade = Cascade(grammar, analyser.splitter.tokeniser, None, {})
    proposed, won = np.zeros((2, len(cascade.rules)), np.int64)
    rivals = [Counter[int]() for _ in cascade.rules]
    for documents in batches:
        analysis = analyser.analyse(documents)
        matches = cascade.run(analysis)
        owner = np.full(len(analysis.words.at) + 1, -1)
        for start, end, rule in zip(
            matches.entities.start, matches.entities.end, matches.rule, strict=True
        ):
            owner[start:end] = rule
        for spans, numbers, _, winners in matches.proposals:
            proposed += np.bincount(numbers, minlength=len(proposed))
            won += np.bincount(numbers[winners], minlength=len(won))
            owners = np.where(owner[spans.start] >= 0, owner[spans.start], owner[spans.end - 1])
            for loser, winner in zip(numbers.tolist(), owners.tolist(), strict=True):
                rivals[loser][winner] += winner >= 0
    for number, rule in enumerate(cascade.rules):
        if not proposed[number]:
            yield f"{_place(rule)}: dead: it matches nothing in this corpus"
        elif not won[number] and rule.force != "never":
            winner, times = rivals[number].most_common(1)[0]
            by = f"most often to {_place(cascade.rules[winner])}" if times else "to a never rule"
            yield f"{_place(rule)}: shadowed: all of its {proposed[number]:,} matches lose, {by}"


def _place(rule: Rule) -> str:
    return f"{rule.file}:{rule.line}"


def _shown(entities: Iterable[Entity], document: Document) -> str:
    return ", ".join(f"<{e.type}>{document.text[e.start : e.end]}</{e.type}>" for e in entities)
