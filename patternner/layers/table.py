"""The layers, in the order in which they run."""

from patternner.layers.descriptors.layer import Descriptors
from patternner.layers.entities.layer import Entities
from patternner.layers.events.arguments import Arguments
from patternner.layers.events.triggers import Triggers
from patternner.layers.layer import Layer
from patternner.layers.relations.layer import Relations

LAYERS: tuple[Layer, ...] = (Entities(), Relations(), Descriptors(), Triggers(), Arguments())


def layer_called(name: str) -> Layer:
    return next(layer for layer in LAYERS if layer.name == name)
