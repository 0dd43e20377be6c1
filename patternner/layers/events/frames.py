"""A frame for each trigger, in which its arguments are marked."""

import numpy as np

from patternner.kernels.decode import Spans
from patternner.kernels.spans import painted
from patternner.layers.frames import (
    Frames,
    Label,
    Mentions,
    commas_in,
    distance_band,
    end_to_end,
)
from patternner.rules.layers import TRIGGER
from patternner.text.batch import Batch
from patternner.text.kinds import COUNTS, DISTANCES, SIDES
from patternner.text.simplified import compared_form
from patternner.text.spelling import cut_out, fold, normal

REACH = 120
"""How many tokens from its trigger an argument may end."""


def trigger_frames(batch: Batch, triggers: Mentions) -> Frames:
    start, end, state = triggers.spans
    sentence = np.searchsorted(batch.edges, start)
    first = np.maximum(batch.edges[sentence - 1] + 1, start - REACH)
    past = np.minimum(batch.edges[sentence], end + REACH)
    edges, places = end_to_end([(first, past - first)])
    frames = Frames(edges, np.maximum(places, 0), {})
    source, is_token = frames.source, places >= 0
    start, end = frames.spread(start), frames.spread(end)
    is_anchor, after = is_token & (start <= source) & (source < end), source >= end
    # The tokens that lie between each position and the trigger.
    low, high = np.where(after, end, source + 1), np.where(after, source, start)

    def around(values: np.ndarray) -> np.ndarray:
        return np.where(is_token & ~is_anchor, values, -1)

    def count_between(where: np.ndarray) -> np.ndarray:
        before = np.append(0, np.cumsum(where))
        return np.clip(before[high] - before[low], 0, len(COUNTS) - 1)

    others = painted(triggers.spans, len(batch.words))
    opens = np.zeros(len(batch.words), np.bool_)
    opens[triggers.spans.start] = True
    words, word = np.unique(trigger_words(batch, triggers.spans), return_inverse=True)
    event = frames.spread(state)
    labels = {
        "anchor": Label.of(TRIGGER, [""], np.where(is_anchor, 0, -1)),
        "typed anchor": Label.of(TRIGGER, triggers.types, np.where(is_anchor, event, -1)),
        "event": Label.of("event", triggers.types, event),
        "trigger": Label.of("trigger", words.tolist(), frames.spread(word)),
        "side": Label.of("side", SIDES, around(after)),
        "distance": Label.of("distance", DISTANCES, around(distance_band(high - low))),
        "commas": Label.of("commas", COUNTS, around(count_between(commas_in(batch)))),
        "between": Label.of("between", COUNTS, around(count_between(opens))),
        "other": Label.of("other", triggers.types, around(others[source])),
    }
    return frames._replace(labels=labels)


def trigger_words(batch: Batch, spans: Spans) -> list[str]:
    """As `trigger:` tests them: in lower case, with single blanks."""
    bounds = batch.plain.from_original(batch.starts[spans.start], batch.ends[spans.end - 1])
    return [
        fold(compared_form(normal(" ".join(words.split())), batch.language))
        for words in cut_out(batch.plain.text, *bounds)
    ]
