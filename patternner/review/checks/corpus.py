"""What may be wrong with a corpus as a whole: slips in type names, and text that comes twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from hashlib import blake2b
from itertools import chain, combinations, pairwise
from pathlib import Path
from typing import NamedTuple

from patternner.document import Document, Span, outermost
from patternner.formats import Note
from patternner.formats.notes import Report
from patternner.review.checks.link_faults import event_faults, relation_faults

# A rough splitter will do, since it only has to cut the same text in the same way.
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_SHORTEST_SENTENCE = 30
"""In bytes without blanks. Shorter ones, such as "Thank you.", repeat in any corpus."""
_MOST_TYPES_COMPARED = 300
_MUCH_RARER = 10


class _CorpusPlace(NamedTuple):
    path: Path | str
    document: str
    offset: int | None = None

    def __str__(self) -> str:
        return f"document {self.document!r}" + ("" if self.offset is None else f" at {self.offset}")


class Overlap(NamedTuple):
    """How much of one part of the corpus is also in an earlier one."""

    part: str
    earlier: str
    documents: int
    sentences: int
    of_sentences: int


class _Repeats:
    """Remembers a digest of each text, with where it was first seen in each part."""

    def __init__(self) -> None:
        self._seen: dict[bytes, dict[str, tuple[_CorpusPlace, int]]] = {}
        self.totals, self.within = Counter[str](), Counter[str]()
        self.shared = Counter[tuple[str, str]]()

    def add(
        self, text: bytes, part: str, place: _CorpusPlace, marks: int
    ) -> tuple[_CorpusPlace, int] | None:
        """Gives the text's first place and its marks there, if it has been seen."""
        parts = self._seen.setdefault(blake2b(text, digest_size=12).digest(), {})
        first = next(iter(parts.values()), None)
        self.totals[part] += 1
        self.within[part] += part in parts
        self.shared.update((part, earlier) for earlier in parts if earlier != part)
        parts.setdefault(part, (place, marks))
        return first


class CorpusCheck:
    """Counts a corpus's annotation and reports its doubts about it. It is given the documents one
    by one, each with its *part*: train, test, or any path that was named."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.totals, self.entities, self.outermost = Counter[str](), Counter[str](), Counter[str]()
        self.relations, self.descriptors = Counter[str](), Counter[str]()
        self.events, self.roles = Counter[str](), Counter[str]()
        self.arguments = Counter[str]()
        """By event type."""
        self._firsts = defaultdict[str, dict[str, _CorpusPlace]](dict)
        """Where each name first comes, by the kind of name."""
        self._signatures = defaultdict[tuple[str, str, str], list[_CorpusPlace]](list)
        """The relations of each type, head's type and tail's type."""
        self._documents, self._sentences = _Repeats(), _Repeats()

    def add(self, document: Document, path: Path | str, part: str) -> None:
        self.totals.update(
            document=1,
            character=len(document.text),
            relation=len(document.relations),
            event=len(document.events),
        )
        for entity in document.entities:
            self.entities[entity.type] += 1
            self._firsts["type"].setdefault(
                entity.type, _CorpusPlace(path, document.id, entity.start)
            )
        self.outermost.update(entity.type for entity in outermost(document.entities))
        place, text = _CorpusPlace(path, document.id), _unspaced(document.text)
        self._add_links(document, place)
        first = self._documents.add(text, part, place, 0) if text else None
        if first:
            self._report_repeat("duplicate document", place, first[0])
        for span, marks in _sentences(document):
            if len(text := _unspaced(document.text[span.start : span.end])) >= _SHORTEST_SENTENCE:
                here = place._replace(offset=span.start)
                seen = self._sentences.add(text, part, here, marks)
                if seen and seen[1] != marks and not document.unannotated_passages:
                    self._report_repeat("same sentence annotated differently", here, seen[0])
                elif seen and not first:
                    self._report_repeat("duplicate sentence", here, seen[0])

    def _add_links(self, document: Document, place: _CorpusPlace) -> None:
        for relation in document.relations:
            head, tail = document.entities[relation.head], document.entities[relation.tail]
            here = place._replace(offset=head.start)
            self.relations[relation.type] += 1
            self.descriptors[relation.type] += relation.descriptor is not None
            self._firsts["relation type"].setdefault(relation.type, here)
            self._signatures[relation.type, head.type, tail.type].append(here)
        for event in document.events:
            here = place._replace(offset=event.trigger.start)
            self.events[event.type] += 1
            self.arguments[event.type] += len(event.arguments)
            self._firsts["event type"].setdefault(event.type, here)
            for argument in event.arguments:
                self.roles[argument.role] += 1
                self._firsts["role"].setdefault(argument.role, here)
        for what, name, offset in chain(relation_faults(document), event_faults(document)):
            detail = f"{name!r} in {place._replace(offset=offset)}"
            self._doubt(place, what, detail)

    def _doubt(self, place: _CorpusPlace, what: str, detail: str) -> None:
        self._report(Note(place.path, None, "doubt", what, detail))

    def _report_repeat(self, what: str, place: _CorpusPlace, first: _CorpusPlace) -> None:
        where = "" if first.path == place.path else f" of {first.path}"
        self._doubt(place, what, f"{place} repeats {first}{where}")

    def report_slips(self) -> None:
        """Point out each name that is spelt nearly like a more common one, and each relation
        whose entity types nearly always come the other way round."""
        self._report_names("type", self.entities)
        self._report_names("relation type", self.relations)
        self._report_names("event type", self.events)
        self._report_names("role", self.roles)
        for (name, head, tail), places in self._signatures.items():
            usual = len(self._signatures.get((name, tail, head), ()))
            for place in places if _MUCH_RARER * len(places) <= usual else ():
                detail = f"{name!r} from {head} to {tail} in {place}; {usual:,} go the other way"
                self._doubt(place, "relation likely reversed", detail)

    def _report_names(self, kind: str, counts: Counter[str]) -> None:
        for (usual, many), (rare, few) in combinations(counts.most_common(_MOST_TYPES_COMPARED), 2):
            if _is_slip(rare, usual, is_much_rarer=_MUCH_RARER * few <= many):
                place = self._firsts[kind][rare]
                detail = f"{rare!r} ({few:,}) beside {usual!r} ({many:,}), first in {place}"
                detail += f"; --map {rare}={usual} joins them" if kind == "type" else ""
                what = f"likely slip in {'an' if kind[0] == 'e' else 'a'} {kind}"
                self._doubt(place, what, detail)

    def duplicates(self) -> tuple[int, int]:
        """How many documents, and how many sentences, repeat one of the same part."""
        return self._documents.within.total(), self._sentences.within.total()

    def overlaps(self) -> list[Overlap]:
        documents, sentences = self._documents, self._sentences
        return [
            Overlap(
                *pair, documents.shared[pair], sentences.shared[pair], sentences.totals[pair[0]]
            )
            for pair in {**sentences.shared, **documents.shared}
        ]


def _unspaced(text: str) -> bytes:
    """The text without blanks, so that it matches a tokenised copy."""
    return re.sub(r"\s+", "", text).encode(errors="replace")


def _sentences(document: Document) -> Iterator[tuple[Span, int]]:
    """Each sentence, with a hash of the entities and triggers that open in it."""
    text, tokens = document.text, document.tokens
    if tokens and tokens.sentences is not None:
        starts = tokens.starts[tokens.sentences].tolist()
    else:
        starts = [sentence.start() for sentence in _SENTENCE.finditer(text)]
    triggers = {(*event.trigger, event.type) for event in document.events}
    waiting = sorted([*(entity[:3] for entity in document.entities), *triggers], reverse=True)
    for start, end in pairwise([*starts, len(text)]):
        marks = []
        while waiting and waiting[-1][0] < end:
            first, last, name = waiting.pop()
            marks.append((_unspaced(text[first : min(last, end)]), name))
        yield Span(start, end), hash(tuple(marks))


def _is_slip(rare: str, usual: str, *, is_much_rarer: bool) -> bool:
    """Whether a rare name looks like a misspelling of a usual one."""
    rare_key, usual_key = (re.sub(r"^[bi]-|[\W_]", "", name.casefold()) for name in (rare, usual))
    if rare_key == usual_key:
        return True
    # `pers.ind` beside `pers`, and `date2` beside `date`, are meant.
    if not is_much_rarer or re.search(r"[.\d]", rare + usual):
        return False
    shorter, longer = sorted((rare_key, usual_key), key=len)
    is_cut_short = len(shorter) >= 3 and longer.startswith(shorter) and (rare + usual).isalpha()
    is_shuffled = sorted(rare_key) == sorted(usual_key)
    is_similar = SequenceMatcher(None, rare_key, usual_key).ratio() >= 0.85
    return is_cut_short or is_shuffled or is_similar
