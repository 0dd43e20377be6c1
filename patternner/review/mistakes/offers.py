"""The repairs that gain most on a corpus, for the mistakes that a book makes in it.

Trying every mistake would take minutes. A repair gains most where one mistake is repeated, so those
are tried whose first or last word is wrong in the same way most often.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from patternner.document import Document, Span, outermost
from patternner.repair.corrections import Correction, sentences_around
from patternner.repair.repairer import Repairer
from patternner.repair.repairs import Repair
from patternner.review.mistakes.blame import Mistake

_TRIES_PER_OFFER, _MOST_COMPARED = 2, 10


class Offer(NamedTuple):
    repair: Repair
    passage: Document
    """A sentence of the corpus, for which `fix` proposes it first."""


def best_repairs(
    repairer: Repairer, mistakes: Iterable[Mistake], most: int, *, nested: bool = False
) -> list[Offer]:
    """The greatest net gain first. The mistakes are the repairer's book's, in its corpus."""
    offers, gained, tries = list[Offer](), set[tuple[int, int]](), _TRIES_PER_OFFER * most
    mendable = (m for m in mistakes if all(finding.type in repairer.types for finding in m.gold))
    for alike in _by_words(mendable):
        if not tries or (len(offers) == most and offers[-1].repair.net_gain >= len(alike)):
            break
        if any((id(m.document), _span(m).start) in gained for m in alike[:_MOST_COMPARED]):
            continue
        tries -= 1
        correction = _shortest(repairer, alike[:_MOST_COMPARED], nested=nested)
        for proposal in repairer.propose(correction):
            for repair in proposal.repairs[:1]:
                if repair.net_gain > 0 and all(str(repair) != str(o.repair) for o in offers):
                    offers.append(Offer(repair, proposal.passage))
                    gained |= {
                        (id(document), min(entity.start for entity in (*before, *after)))
                        for document, before, after in repair.gains
                    }
        gained |= {(id(mistake.document), _span(mistake).start) for mistake in alike}
        offers = sorted(offers, key=lambda offer: -offer.repair.net_gain)[:most]
    return offers


def _by_words(mistakes: Iterable[Mistake]) -> list[list[Mistake]]:
    """Groups of mistakes in entities, the largest first. One may be in two."""
    groups = defaultdict[tuple[str, str], list[Mistake]](list)
    for mistake in mistakes:
        document, gold, found = mistake
        first, span = (gold or found)[0], _span(mistake)
        # An example says that its passage has no other entities, which is not known of these.
        is_partial = document.unannotated_types or document.unannotated_passages
        if not (first.spec.in_frames or is_partial):
            words = document.words(span).split()
            for word in dict.fromkeys(words[:1] + words[-1:]):
                if word == words[0] == words[-1] or not word.islower():
                    groups[word, first.type if gold else ""].append(mistake)
    return sorted(groups.values(), key=len, reverse=True)


def _span(mistake: Mistake) -> Span:
    findings = [*mistake.gold, *mistake.found]
    return Span(min(f.start for f in findings), max(f.end for f in findings))


def _shortest(repairer: Repairer, mistakes: Iterable[Mistake], *, nested: bool) -> Correction:
    """The shortest of the mistakes' sentences, as it would be typed for `fix`."""
    sentence, focus = min(_sentences(repairer, mistakes), key=lambda pair: len(pair[0].text))
    entities = [entity for entity in sentence.entities if entity.type in repairer.types]
    passage = Document(
        sentence.text.replace("\n", " "), tuple(entities if nested else outermost(entities))
    )
    return repairer.correction(passage, nested=nested)._replace(focus=focus)


def _sentences(repairer: Repairer, mistakes: Iterable[Mistake]) -> Iterator[tuple[Document, Span]]:
    for mistake in mistakes:
        start, end = _span(mistake)
        first, past = sentences_around(mistake.document, Span(start, end), repairer.book)
        yield mistake.document.excerpt(first, past), Span(start - first, end - first)
