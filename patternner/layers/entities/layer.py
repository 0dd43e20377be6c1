"""The layer of entities. Its frames are the sentences themselves."""

from collections.abc import Sequence

from patternner.document import Document
from patternner.layers.context import LayerContext
from patternner.layers.findings import Finding
from patternner.layers.frames import Frames, Mentions
from patternner.layers.gold import AnnotatedBatch, LayerGold, gold_levels
from patternner.layers.layer import Layer
from patternner.layers.why_not import AnnotatedText, Obstacle, Standing
from patternner.rules.layers import ENTITIES

TAKEN = "It overlaps an entity of the input or of a grammar."


class Entities(Layer):
    name = ENTITIES

    def gold(self, corpus: AnnotatedBatch) -> LayerGold:
        mentions = Mentions.of(corpus.batch, [document.entities for document in corpus.documents])
        levels = gold_levels(mentions.spans, mentions.types, corpus.fewest_nested)
        return LayerGold(self.name, Frames.sentences(corpus.batch), levels)

    def annotate(self, documents: Sequence[Document], context: LayerContext) -> list[Document]:
        """The context's draft of these documents already has their outermost entities."""
        return context.finder.finish(context.draft, context.min_score)

    def why_not(self, claim: Finding, standing: Standing, text: AnnotatedText) -> Obstacle | None:
        return Obstacle(TAKEN) if standing < Standing.BEATEN and text.overlapping(claim) else None
