"""What a book records of its corpus."""

from collections import Counter
from collections.abc import Collection, Sequence

from patternner.book.contents import Learned
from patternner.document import Document
from patternner.layers.gold import fingerprint
from patternner.layers.summary import Summary
from patternner.learn.corpus import Corpus
from patternner.rules.layers import DESCRIPTORS, ENTITIES, RELATIONS


def summary_of(corpus: Corpus, learned: Collection[Learned]) -> Summary:
    documents = corpus.documents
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
        rules_found=sum(own.found for own in learned),
        rules_informative=sum(own.informative for own in learned),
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
