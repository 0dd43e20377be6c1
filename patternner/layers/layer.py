"""The interface that every layer has.

To add a layer, give it a row in `rules/layers.py`, subclass `Layer`, and list it in `table.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from patternner.document import Document
from patternner.layers.context import LayerContext
from patternner.layers.gold import AnnotatedBatch, LayerGold
from patternner.layers.plan import LayerRules
from patternner.layers.signatures import Scope
from patternner.rules.layers import LayerSpec, spec_of


class Layer(ABC):
    """One kind of thing that a book learns from a corpus and finds in text."""

    name: ClassVar[str]

    @property
    def spec(self) -> LayerSpec:
        """Its plain attributes, such as its noun and its anchors."""
        return spec_of(self.name)

    @abstractmethod
    def gold(self, corpus: AnnotatedBatch) -> LayerGold:
        """Its frames in a corpus, and what the corpus marks in them."""

    @abstractmethod
    def annotate(self, documents: Sequence[Document], context: LayerContext) -> list[Document]:
        """Add its findings to documents that have those of the layers before it. Whatever the
        input had stays."""

    def summarise(self, corpus: AnnotatedBatch, counts: Mapping[str, int]) -> dict[str, Any]:
        """The fields of `Summary` that only this layer fills. `counts` are those of its gold, and
        are empty if it was not learned."""
        return {}

    def scope(self, rules: LayerRules) -> Scope | None:
        """The pairs of entities on which its rules are tried, if its frames are about pairs."""
        return None
