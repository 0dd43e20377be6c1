"""Facts as a graph, and the paths of two and three edges between two of its entities."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product

from patternner.document import Document, Entity
from patternner.formats.tables.facts import Fact
from patternner.kernels.engine import fold
from patternner.rules.paths import Edge, path_item
from patternner.text.spelling import normal
from patternner.text.vocabulary import Item

MOST_NEIGHBOURS = 100
"""An entity with more is a hub, such as a country, which joins everything to everything. No path
passes through a hub, and none joins two. This bounds the search for each pair."""

Chain = tuple[Fact, ...]
"""The facts along a path."""
_Edges = Mapping[Edge, Fact]
"""The edges from one entity to another, each with the first fact that states it."""


def name_of(entity: Entity, document: Document) -> str:
    """What facts call an entity: its id, or else its words."""
    return " ".join((entity.ref or "").split()) or document.words(entity)


def facts_of(document: Document, min_score: float = 0.0) -> Iterator[Fact]:
    """A document's relations, but for those that score less than `min_score`."""
    for name, head, tail, _, score in document.relations:
        head_name, tail_name = (name_of(document.entities[i], document) for i in (head, tail))
        if head_name and tail_name and (score is None or score >= min_score):
            yield Fact(head_name, name, tail_name)


def respell_relations(facts: Iterable[Fact], relations: Collection[str]) -> Iterator[Fact]:
    """The facts with `Works for` as `works_for`, if that is how a corpus spells it."""
    known = {_key(name): name for name in sorted(relations)}
    for head, name, tail in facts:
        yield Fact(head, name if name in relations else known.get(_key(name), name), tail)


@lru_cache(maxsize=1 << 14)
def _key(name: str) -> str:
    """Letter case, the encoding of accents, and blanks or underscores make no difference."""
    return " ".join(fold(normal(name)).replace("_", " ").split())


class FactGraph:
    """Each fact is an edge from its head to its tail, and a backward one from its tail."""

    def __init__(self, facts: Iterable[Fact], base: "FactGraph | None" = None) -> None:
        """These facts are added to a `base`, which is shared and not copied, so that is cheap."""
        self._base = base
        self._added: dict[str, dict[str, dict[Edge, Fact]]] = {}
        self._merged: dict[str, Mapping[str, _Edges] | None] = {}
        for fact in facts:
            head, tail = _key(fact.head), _key(fact.tail)
            if head == tail:
                continue
            for start, end, backwards in ((head, tail, False), (tail, head, True)):
                edges = self._added.setdefault(start, {}).setdefault(end, {})
                edges.setdefault(Edge(fact.relation, backwards), fact)

    def paths(self, head: str, tail: str) -> dict[Item, Chain]:
        """Each kind of path between two names, with one example. A path visits no entity twice,
        so it never uses a fact that relates the two themselves."""
        start, end = _key(head), _key(tail)
        from_tail = self._neighbours(start) is None  # a hub is too costly to search from
        found: dict[tuple[Edge, ...], Chain] = {}
        for route in self._routes(end, start) if from_tail else self._routes(start, end):
            for steps in product(*(edges.items() for edges in route)):
                path, chain = zip(*steps, strict=True)
                if from_tail:
                    path = tuple(Edge(name, not backwards) for name, backwards in reversed(path))
                    chain = chain[::-1]
                found.setdefault(path, chain)
        return {path_item(path): found[path] for path in sorted(found)}

    def _routes(self, start: str, end: str) -> Iterator[list[_Edges]]:
        """For each way through one or two other entities, the edges of each of its steps."""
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

    def _neighbours(self, node: str) -> Mapping[str, _Edges] | None:
        """None for a hub."""
        added = self._added.get(node, {})
        base = self._base._neighbours(node) if self._base else {}
        if base is None or len(added) > MOST_NEIGHBOURS:
            return None
        if not (added and base):
            return added or base
        if node not in self._merged:
            both = {end: {**added.get(end, {}), **base.get(end, {})} for end in {*added, *base}}
            self._merged[node] = both if len(both) <= MOST_NEIGHBOURS else None
        return self._merged[node]
