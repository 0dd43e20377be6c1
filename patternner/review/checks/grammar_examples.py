"""Running the examples that a grammar states under `match:` and `no match:`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from patternner.document import RELATED, Document, Entity
from patternner.layers.findings import Finding, findings_of
from patternner.rules.grammar import Grammar, GrammarExample, Stated
from patternner.rules.layers import ENTITIES, LayerSpec, spec_of
from patternner.rules.scanner import did_you_mean

_Types = Mapping[str, Collection[str]]
"""The types that some rule marks, by layer."""


def failed_examples(
    grammar: Grammar, annotate: Callable[[list[Document]], Iterable[Document]], types: _Types
) -> Iterator[str]:
    """A message for each example that fails. `match:` wants each tagged entity, or each fact.
    `no match:` wants none of them; and if it states none, nothing at all."""
    examples = grammar.examples
    for spec in map(spec_of, types):
        if spec.sole_type:
            examples = [_with_tags_as_facts(example, spec) for example in examples]
    only_later_layers = len(types) > 1 and not types[ENTITIES]

    def gives_entities(example: GrammarExample) -> bool:
        """Whether its tags are input. Otherwise they are what must be found."""
        return bool(example.facts) or only_later_layers

    inputs = [e.document if gives_entities(e) else Document(e.document.text) for e in examples]
    for example, found in zip(examples, annotate(inputs), strict=True):
        if gives_entities(example):
            fault = _wrong_facts(example, found)
            stated = [(fact.layer, fact.type) for parts in example.facts for fact in parts]
            stated = [(layer, name) for layer, name in stated if name not in ("", RELATED)]
        else:
            fault = _wrong_entities(example, found)
            stated = [(ENTITIES, entity.type) for entity in example.document.entities]
        if fault := fault or _unknown_type(stated, types):
            yield f"{example.file}:{example.line}: {fault}"


def _with_tags_as_facts(example: GrammarExample, spec: LayerSpec) -> GrammarExample:
    """A tag <descriptor> states that its words are the descriptor of some pair."""
    document = example.document
    tagged = (document.words(tag) for tag in document.entities if tag.type == spec.sole_type)
    facts = (*example.facts, *((Stated(spec.name, "", words),) for words in tagged))
    return example._replace(document=document.renamed({spec.sole_type: ""}), facts=facts)


def _unknown_type(stated: Iterable[tuple[str, str]], types: _Types) -> str:
    for layer, name in sorted(stated):
        if name not in (known := types.get(layer, ())):
            return f"no rule marks {name}, so this tests nothing.{did_you_mean(name, known)}"
    return ""


def _wrong_entities(example: GrammarExample, prediction: Document) -> str:
    tagged, text = example.document.entities, example.document.text
    if example.wanted:
        found = {entity[:3] for entity in prediction.entities}
        if missing := _with_tags((entity for entity in tagged if entity[:3] not in found), text):
            instead = _with_tags(prediction.entities, text) or "nothing"
            return f"did not find {missing}; found {instead}"
        return ""
    if barred := {entity[:3] for entity in tagged}:
        unwanted = _with_tags((e for e in prediction.entities if e[:3] in barred), text)
    else:
        unwanted = _with_tags(prediction.entities, text) or _later_findings(prediction)
    return unwanted and f"should not have found {unwanted}"


def _wrong_facts(example: GrammarExample, prediction: Document) -> str:
    """A relation or an event counts as found when all its parts are."""
    later = _later_findings(prediction)
    if not example.facts and example.wanted:
        return "no rule marks entities, so state what must be found: => works_for(Ada, Acme)"
    if not example.facts:
        return later and f"should not have found {later}"
    found = {_as_fact(finding, prediction): finding for finding in findings_of(prediction)}
    for fact, finding in list(found.items()):
        if implied := finding.spec.implies:  # a descriptor may be stated without its pair
            found[fact._replace(about=())] = finding
            found[Stated(implied, RELATED, "", fact.about)] = finding
    for parts in example.facts:
        missing = [fact for fact in parts if fact not in found]
        if missing and example.wanted:
            return f"did not find {_spell_fact(missing[0])}; found {later or 'nothing'}"
        if not missing and not example.wanted:
            return f"should not have found {found[parts[-1]].named(prediction.text)}"
    return ""


def _as_fact(finding: Finding, document: Document) -> Stated:
    """A finding as an example would state it: by its words, not by its offsets."""
    spec, about = finding.spec, tuple(map(document.words, finding.anchors))
    if spec.scored_by_anchor_type:
        about = (finding.anchors[0].type, *about)
    words = "" if spec.is_link else document.words(Entity(*finding[:3]))
    return Stated(finding.layer, finding.type, words, about)


def _spell_fact(fact: Stated) -> str:
    layer, name, words, about = fact
    if spec_of(layer).scored_by_anchor_type:
        event_type, trigger = about
        return f"{event_type}({trigger}, {name}: {words})"
    if spec_of(layer).sole_type:
        return f"the {spec_of(layer).noun} {words}"
    return f"{name}({words or ', '.join(about)})"


def _later_findings(document: Document) -> str:
    """All that the document has beyond its entities."""
    return ", ".join(f.named(document.text) for f in findings_of(document) if f.spec.in_frames)


def _with_tags(entities: Iterable[Entity], text: str) -> str:
    return ", ".join(f"<{name}>{text[start:end]}</{name}>" for start, end, name, *_ in entities)
