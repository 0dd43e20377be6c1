"""A compiled book: plain data, which the cache can keep."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from patternner.arrays.entities import EntityPlan
    from patternner.files.serialisation import Deferred
    from patternner.layers.plan import LayerPlan
    from patternner.text.lexicon import Tables


class Plan(NamedTuple):
    """All that an Annotator runs."""

    tables: Tables
    """For the one lexicon that every layer reads."""
    of_entities: Deferred[EntityPlan]
    of_layers: Deferred[LayerPlan]
    has_layers: bool
    """Whether it has rules for more than entities."""
    has_paths: bool

    @property
    def entities(self) -> EntityPlan:
        return self.of_entities.value

    @property
    def layers(self) -> LayerPlan:
        return self.of_layers.value
