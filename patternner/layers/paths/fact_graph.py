"""Facts as a graph, and the paths of two and three edges between two of its entities."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product

from patternner.document import Document, Entity
from patternner.formats.tables.facts import Fact
from patternner.rules.paths import Edge, path_item
from patternner.text.spelling import fold, normal
from patternner.text.vocabulary import Item

MOST_NEIGHBOURS = 100
"""An entity with more is a hub, such as a country, which joins everything to everything. No path
passes through a hub, and none joins two. This bounds the search for each pair."""

Chain = tuple[Fact, ...]
"""The facts along a path."""
_Links = Mapping[Edge, Fact]


def name_of(entity: Entity, document: Document) -> str:
    """What facts call an entity."""
    return " ".join((entity.ref or "").split()) or document.words(entity)


def facts_of(document: Document, min_score: float = 0.0) -> Iterator[Fact]:
    for name, head, tail, _, score in document.relations:
        ends = [name_of(document.entities[own], document) for own in (head, tail)]
        if all(ends) and (score is None or score >= min_score):
            yield Fact(ends[0], name, ends[1])


@lru_cache(maxsize=1 << 14)
def identity(name: str) -> str:
    """Letter case, the encoding of accents, and blanks or underscores make no difference."""
    return " ".join(fold(normal(name)).replace("_", " ").split())


def respelled(facts: Iterable[Fact], relations: Collection[str]) -> Iterator[Fact]:
    """With `Works for` as `works_for`, if that is how a corpus spells it."""
    known = {identity(name): name for name in sorted(relations)}
    for head, name, tail in facts:
        yield Fact(head, name if name in relations else known.get(identity(name), name), tail)


class FactGraph:
    def __init__(self, facts: Iterable[Fact], under: "FactGraph | None" = None) -> None:
        """A graph `under` these facts is shared, not copied, so adding a few is cheap."""
        self._under, self._own = under, dict[str, dict[str, dict[Edge, Fact]]]()
        self._merged: dict[str, Mapping[str, _Links] | None] = {}
        for fact in facts:
            head, tail = identity(fact.head), identity(fact.tail)
            for start, end, back in ((head, tail, False), (tail, head, True)) * (head != tail):
                links = self._own.setdefault(start, {}).setdefault(end, {})
                links.setdefault(Edge(fact.relation, back), fact)

    def paths(self, head: str, tail: str) -> dict[Item, Chain]:
        """Each kind of path between two names, with one example. A path visits no entity twice,
        so it never uses a fact that relates the two themselves."""
        start, end, found = identity(head), identity(tail), dict[tuple[Edge, ...], Chain]()
        if flipped := self._neighbours(start) is None:
            start, end = end, start
        for links in self._routes(start, end):
            for steps in product(*(own.items() for own in links)):
                edges, chain = zip(*steps, strict=True)
                if flipped:
                    edges = tuple(Edge(name, not back) for name, back in reversed(edges))
                found.setdefault(edges, chain[::-1] if flipped else chain)
        return {path_item(edges): found[edges] for edges in sorted(found)}

    def _routes(self, start: str, end: str) -> Iterator[list[_Links]]:
        first, last = self._neighbours(start) or {}, self._neighbours(end)
        if start == end or last == {}:
            return
        for one in sorted(first.keys() - {end}):
            second = self._neighbours(one) or {}
            if end in second:
                yield [first[one], second[end]]
            for two in sorted(second.keys() if last is None else second.keys() & last.keys()):
                if two not in (start, end) and end in (third := self._neighbours(two) or {}):
                    yield [first[one], second[two], third[end]]

    def _neighbours(self, node: str) -> Mapping[str, _Links] | None:
        """None for a hub."""
        own, under = self._own.get(node, {}), self._under._neighbours(node) if self._under else {}
        if under is None or len(own) > MOST_NEIGHBOURS:
            return None
        if not (own and under):
            return own or under
        if node not in self._merged:
            both = {end: {**own.get(end, {}), **under.get(end, {})} for end in {*own, *under}}
            self._merged[node] = both if len(both) <= MOST_NEIGHBOURS else None
        return self._merged[node]
