"""The layers, as the rule language knows them: one row of plain attributes for each.

A layer is a kind of thing that rules find. Code that treats layers differently reads an attribute
here, and never compares names. The code that runs each layer is in `patternner.layers`.
"""

from typing import NamedTuple

from patternner.text.places import FINDING_KINDS

ENTITIES = "entities"
RELATIONS = "relations"
DESCRIPTORS = "descriptors"
TRIGGERS = "triggers"
ARGUMENTS = "arguments"
JOINT = "joint"
"""In place of a layer, the heading of the lines that choose entities and relations together."""

DESCRIPTOR = "descriptor"
"""The one type that the rules for descriptors mark."""
HEAD, TAIL, TRIGGER = ANCHORS = ("ARG1", "ARG2", "TRIGGER")
"""The tests for anchors: the spans that a frame is about. Each may name a type: `ARG1:pers`."""


class LayerSpec(NamedTuple):
    """What the rules of one layer may say, and what its findings are called."""

    name: str
    """Its heading in a rule file. Rules, sections and findings name their layer by this."""
    noun: str
    """One of the things that it finds."""
    in_frames: bool = True
    """Whether it runs after the entities, on frames, and so needs a heading. Otherwise it reads
    the text itself, and a grammar's rules for it run in passes."""
    anchors: tuple[str, ...] = ()
    """The tests for the spans that each frame is about. With none, a frame is a sentence."""
    anchor_layer: str = ""
    """The layer that found those spans."""
    is_link: bool = False
    """Whether a rule gives its whole frame a type, as in `=> works_for`, and marks no span."""
    sole_type: str = ""
    """If a frame holds at most one span, the type that its markers name. Findings show none."""
    implies: str = ""
    """A layer of links. A finding of this one also links its anchors, though with no type."""
    tests: tuple[str, ...] = ()
    """The kinds of test (`side`) and single tests (`side:between`) that it has and some other
    layers lack."""
    prefix: str = ""
    """What stands before a finding's type in a message, as in: trigger Hire “joined”."""
    scored_by_anchor_type: bool = False
    """Whether a finding is right with any anchor of the right type, wherever that stands."""

    @property
    def is_paired(self) -> bool:
        """Whether each frame is about two entities."""
        return len(self.anchors) == 2

    @property
    def nests(self) -> bool:
        """Whether it marks any number of spans, which may have further levels inside them."""
        return not (self.is_link or self.sole_type)


_AROUND_ANCHORS = ("distance", "between", "other")

LAYER_SPECS = (
    LayerSpec(ENTITIES, "entity", in_frames=False, tests=("inner", "by", *FINDING_KINDS)),
    LayerSpec(
        RELATIONS,
        "relation",
        anchors=(HEAD, TAIL),
        anchor_layer=ENTITIES,
        is_link=True,
        tests=(*_AROUND_ANCHORS, "distance:elsewhere", "name", "path"),
    ),
    LayerSpec(
        DESCRIPTORS,
        "descriptor",
        anchors=(HEAD, TAIL),
        anchor_layer=ENTITIES,
        sole_type=DESCRIPTOR,
        implies=RELATIONS,
        tests=(
            *(*_AROUND_ANCHORS, "name", "side", "side:between"),
            *("ahead", "behind", "commas.ahead", "commas.behind"),
        ),
    ),
    LayerSpec(TRIGGERS, "trigger", prefix="trigger "),
    LayerSpec(
        ARGUMENTS,
        "argument",
        anchors=(TRIGGER,),
        anchor_layer=TRIGGERS,
        tests=(*_AROUND_ANCHORS, "side", "commas", "event", "trigger"),
        scored_by_anchor_type=True,
    ),
)
"""In the order in which the layers run."""
LAYER_NAMES = tuple(spec.name for spec in LAYER_SPECS)

_BY_NAME = {spec.name: spec for spec in (*LAYER_SPECS, LayerSpec(JOINT, "joint line"))}


def spec_of(layer: str) -> LayerSpec:
    """The row of a layer. JOINT has one too, so that any line of a book can be asked."""
    return _BY_NAME[layer]


def layers_with_test(kind: str, value: object) -> tuple[str, ...]:
    """The names of the layers in which a test can hold."""
    for test in (f"{kind}:{value}", kind):
        if names := tuple(spec.name for spec in LAYER_SPECS if test in spec.tests):
            return names
    return LAYER_NAMES
