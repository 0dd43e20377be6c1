"""What a book records of the corpus that it was mined from."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from patternner.document import Document


@dataclass(frozen=True)
class Summary:
    """What mining read and found."""

    fingerprint: str
    documents: int
    sentences: int
    tokens: int
    entities: Mapping[str, int]
    """How many entities of each type were learned from."""
    entities_left_out: int
    """How many were not, as they cross another or are nested deeper than the book goes."""
    rules_found: int
    """How many rules met the support and the confidence."""
    rules_informative: int
    """How many of those passed the filter, and were weighed."""
    layers: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each layer after the entities, how many findings of each type were learned from."""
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
        """The types of every layer."""
        return set(self.entities).union(*self.layers.values())


def fingerprint(documents: Sequence[Document]) -> str:
    """A digest of a corpus's texts and entities, by which a book knows the corpus again."""
    digest = hashlib.sha256()
    for document in documents:
        entities = sorted(entity[:3] for entity in document.entities)
        digest.update(f"{document.text}\0{entities}\0".encode(errors="surrogatepass"))
    return digest.hexdigest()[:16]
