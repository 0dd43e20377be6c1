"""What the user has said about a text, as spans: seeds' mentions, and annotated sentences."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.document import Entity, outermost
from patternner.kernels.engine import fold
from patternner.learn.raw.text import RawText, name_key
from patternner.learn.training_set import first_copies


def seed_mentions(text: RawText, seeds: Mapping[str, int]) -> tuple[Spans, set[str]]:
    """Where a text has some names, each with its state; and the names that it has.

    A name in lower case matches in any case, and any name matches in capitals. One that the text
    never spells as it was typed matches in any case too, unless it is an acronym such as WAS.
    """
    by_key = {name_key(name): name for name in seeds}
    by_lower = {fold(key): name for key, name in by_key.items()}
    sure, doubtful = [], []
    for start, end, lower in text.occurrences(list(by_lower)):
        written = "".join(text.written[start:end])
        has_capital = bool(text.is_capital[start:end].any())
        name = by_key.get(written if has_capital else lower) or by_key.get(lower)
        if name or (has_capital and written.isupper()):
            sure.append((start, end, name or by_lower[lower]))
        elif has_capital or not by_lower[lower].isupper():
            doubtful.append((start, end, by_lower[lower]))
    met = {name for *_, name in sure}
    found = sure + [mention for mention in doubtful if mention[2] not in met]
    rows = ints([(start, end, seeds[name]) for start, end, name in found]).reshape(-1, 3)
    return Spans(*rows.T), {name for *_, name in found}


def located(
    text: RawText, entities: Sequence[Sequence[Entity]], states: Mapping[str, int]
) -> Spans:
    """Each document's entities as spans, in the same order."""
    start, end = text.batch.locate(entities)
    state = [states[entity.type] for entity in chain.from_iterable(entities)]
    return Spans(ints(start), ints(end), ints(state))


def annotation(text: RawText, first: int, states: Mapping[str, int]) -> tuple[Spans, np.ndarray]:
    """The outermost entities of the documents from `first` on, and whether each sentence is
    annotated. An earlier sentence that one of those repeats has the same annotation."""
    entities = [outermost(document.entities) for document in text.documents]
    gold, edges = located(text, entities, states), text.edges
    gold = gold.take(gold.start < gold.end)
    group = first_copies(edges, text.batch.words)
    annotated = np.flatnonzero(text.document[edges[:-1] + 1] >= first)
    source = np.full(len(group), -1)
    source[group[annotated]] = annotated
    source = source[group]
    source[annotated] = annotated
    bounds, parts = gold.start.searchsorted(edges), []
    for sentence in np.flatnonzero(source >= 0).tolist():
        model = source[sentence]
        start, end, state = gold.take(np.arange(bounds[model], bounds[model + 1]))
        shift = edges[sentence] - edges[model]
        parts.append(Spans(start + shift, end + shift, state))
    return Spans.joined(parts), source >= 0
