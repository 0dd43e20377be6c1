"""The interface that every layer has.

To add a layer, give it a row in `rules/layers.py`, subclass `Layer`, and list it in `table.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from patternner.document import Document
from patternner.layers.context import LayerContext
from patternner.layers.findings import Finding
from patternner.layers.gold import AnnotatedBatch, LayerGold
from patternner.layers.plan import LayerRules
from patternner.layers.signatures import Scope
from patternner.layers.why_not import AnnotatedText, Obstacle, Standing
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

    # "Why not?" `explain` asks these in turn about a finding that a text lacks.

    def why_impossible(self, claim: Finding, text: AnnotatedText) -> str:
        """Why no rule could find it there; or the empty string, if one could."""
        return text.off_tokens(claim) or text.off_sentence(claim)

    def competitors(self, claim: Finding, text: AnnotatedText) -> list[Finding]:
        """The findings that keep it out before the weights are asked, if they come from the input
        or from a grammar."""
        return []

    def why_not(self, claim: Finding, standing: Standing, text: AnnotatedText) -> Obstacle | None:
        """What kept it out, given how far it got with the weights, if that is peculiar to this
        layer. A relation comes with the type and the score that the weights gave it."""
        return None
