"""What a book records of the corpus that it was mined from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Summary:
    """What mining read and found."""

    fingerprint: str
    documents: int
    sentences: int
    tokens: int
    entities: Mapping[str, int]
    """Those that were learned from, by type."""
    entities_left_out: int
    """Those that cross another, or are nested deeper than the book goes."""
    rules_found: int
    """Rules that met the support and the confidence."""
    rules_informative: int
    """Those of them that passed the filter, and were weighed."""
    layers: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each layer after the entities, what was learned from, by type."""
    signatures: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    """For each relation, the types of head and tail that it had. It is tried on no others."""
    subjects: Mapping[str, str] = field(default_factory=dict)
    """The types that are related across sentences, and which entity of each: first or latest."""
    mutual: Sequence[str] = ()
    """The relations that may hold of a pair which is also related the other way."""
    described: Sequence[Sequence[str]] = ()
    """The types of head and tail that had a descriptor. Its weights are tried on no others."""
    head_first: bool = False
    """Whether the head always came before the tail in those pairs."""

    @property
    def types(self) -> set[str]:
        """Those of every layer."""
        return set(self.entities).union(*self.layers.values())
