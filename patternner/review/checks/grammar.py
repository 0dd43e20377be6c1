"""Try a grammar on its own examples, and on a corpus."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from patternner.document import RELATED, Document, Entity
from patternner.explain.case import Case
from patternner.explain.explainer import Explainer
from patternner.layers.entities.cascade import Cascade
from patternner.layers.findings import Finding, findings_of
from patternner.rules.grammar import Grammar, GrammarExample, Stated
from patternner.rules.layers import ARGUMENTS, DESCRIPTOR, DESCRIPTORS, ENTITIES, RELATIONS
from patternner.rules.rule import Rule
from patternner.rules.scanner import did_you_mean
from patternner.text.analysis import Analyser

_DEAD = "dead: it matches nothing in this corpus"


def failed_examples(
    grammar: Grammar,
    annotate: Callable[[list[Document]], Iterable[Document]],
    types: Mapping[str, Collection[str]],
) -> Iterator[str]:
    """`match:` wants each tagged entity, or each fact. `no match:` wants none; with neither,
    nothing at all. `types` are those that some rule marks, by layer."""
    examples = [_with_descriptors(own) if DESCRIPTORS in types else own for own in grammar.examples]
    is_given = [bool(own.facts or (len(types) > 1 and not types[ENTITIES])) for own in examples]
    texts = [
        own.document if given else Document(own.document.text)
        for own, given in zip(examples, is_given, strict=True)
    ]
    for example, given, found in zip(examples, is_given, annotate(texts), strict=True):
        stated = [(fact.layer, fact.type) for parts in example.facts for fact in parts]
        stated = [(layer, name) for layer, name in stated if name not in ("", RELATED)]
        stated += [(ENTITIES, own.type) for own in example.document.entities if not given]
        unknown = [(name, types.get(layer, ())) for layer, name in sorted(stated)]
        unknown = [(name, known) for name, known in unknown if name not in known]
        fault = _wrong_facts(example, found) if given else _wrong_entities(example, found)
        if unknown and not fault:
            fault = (
                f"no rule marks {unknown[0][0]}, so this tests nothing.{did_you_mean(*unknown[0])}"
            )
        if fault:
            yield f"{example.file}:{example.line}: {fault}"


def _with_descriptors(example: GrammarExample) -> GrammarExample:
    """A tag <descriptor> states that its words are the descriptor of some pair."""
    document = example.document
    tagged = (document.words(own) for own in document.entities if own.type == DESCRIPTOR)
    facts = (*example.facts, *((Stated(DESCRIPTORS, "", words),) for words in tagged))
    return example._replace(document=document.renamed({DESCRIPTOR: ""}), facts=facts)


def _wrong_entities(example: GrammarExample, prediction: Document) -> str:
    document, wanted = example.document, example.wanted
    tagged = {entity[:3] for entity in document.entities}
    found = [e for e in prediction.entities if (not wanted and not tagged) or e[:3] in tagged]
    missing = [e for e in document.entities if e[:3] not in {own[:3] for own in found}]
    if wanted and missing:
        instead = _shown(prediction.entities, document) or "nothing"
        return f"did not find {_shown(missing, document)}; found {instead}"
    unwanted = _shown(found, document) or ("" if tagged else _later(prediction))
    return f"should not have found {unwanted}" if unwanted and not wanted else ""


def _wrong_facts(example: GrammarExample, prediction: Document) -> str:
    """A relation or an event counts as found when all its parts are."""
    found = {_as_fact(claim, prediction): claim for claim in findings_of(prediction)}
    for fact, claim in list(found.items()):
        if fact.layer == DESCRIPTORS:
            found[fact._replace(about=())] = found[Stated(RELATIONS, RELATED, "", fact.about)] = (
                claim
            )
    if not example.facts and example.wanted:
        return "no rule marks entities, so state what must be found: => works_for(Ada, Acme)"
    if not example.facts and (unwanted := _later(prediction)):
        return f"should not have found {unwanted}"
    for parts in example.facts:
        missing = [fact for fact in parts if fact not in found]
        if missing and example.wanted:
            return f"did not find {_spelled(missing[0])}; found {_later(prediction) or 'nothing'}"
        if not missing and not example.wanted:
            return f"should not have found {found[parts[-1]].named(prediction.text)}"
    return ""


def _as_fact(claim: Finding, document: Document) -> Stated:
    about = tuple(map(document.words, claim.anchors))
    about = (claim.anchors[0].type, *about) if claim.layer == ARGUMENTS else about
    words = document.words(Entity(*claim[:3])) * (claim.layer != RELATIONS)
    return Stated(claim.layer, claim.type, words, about)


def _spelled(fact: Stated) -> str:
    layer, name, words, about = fact
    if layer == ARGUMENTS:
        return f"{about[0]}({about[1]}, {name}: {words})"
    return (
        f"the descriptor {words}"
        if layer == DESCRIPTORS
        else f"{name}({words or ', '.join(about)})"
    )


def _later(document: Document) -> str:
    return ", ".join(
        own.named(document.text) for own in findings_of(document) if own.layer != ENTITIES
    )


def idle_later_rules(
    grammar: Grammar, explainer: Explainer, documents: Iterable[Document]
) -> Iterator[str]:
    """As `idle_rules`, for relations and events. A text's own entities are given."""
    proposed, won = Counter[Rule](), set[Rule]()
    for document in documents:
        proposals = Case(explainer, replace(document, relations=(), events=())).proposals
        for claim, rules in proposals.rules.items():
            proposed.update(rules)
            won.update(rules[:1] if proposals.ruling(claim).rule else ())
    for rule in grammar.later:
        if not proposed[rule]:
            yield f"{_place(rule)}: {_DEAD}"
        elif rule not in won and rule.force != "never":
            yield f"{_place(rule)}: shadowed: all of its {proposed[rule]:,} matches lose"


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
            yield f"{_place(rule)}: {_DEAD}"
        elif not won[number] and rule.force != "never":
            winner, times = rivals[number].most_common(1)[0]
            by = f"most often to {_place(cascade.rules[winner])}" if times else "to a never rule"
            yield f"{_place(rule)}: shadowed: all of its {proposed[number]:,} matches lose, {by}"


def _place(rule: Rule) -> str:
    return f"{rule.file}:{rule.line}"


def _shown(entities: Iterable[Entity], document: Document) -> str:
    return ", ".join(f"<{e.type}>{document.text[e.start : e.end]}</{e.type}>" for e in entities)
