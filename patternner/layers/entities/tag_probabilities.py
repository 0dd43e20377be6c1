"""The probability of each token's IOB2 tag, for output in columns."""

from collections.abc import Iterator, Sequence

import numpy as np

from patternner.arrays.decode import GOES_ON, OPENS, token_marginals
from patternner.document import Document, outermost
from patternner.errors import PatternnerError
from patternner.layers.entities.find import EntityFinder


def tag_probabilities(
    finder: EntityFinder, given: Sequence[Document], found: Sequence[Document]
) -> Iterator[np.ndarray]:
    """For each token of each document that was `found`, the probability of its IOB2 tag. `given`
    are the same documents before they were annotated. A tag that no weight decided has 1."""
    if not finder.plan.has_weights:
        raise PatternnerError("probabilities come from weighted rules for entities. Here are none.")
    draft, decoder = finder.draft(given), finder.plan.book.decoder
    batch, decoded = draft.analysis.batch, draft.workings.decoded
    type_of_state = np.array(finder.plan.types)[decoder.types]
    marginals = token_marginals(decoder.lattice, decoded.scores, decoded.bonuses, batch.edges)
    outside = marginals[:, type_of_state == ""].sum(axis=(1, 2))
    positions = np.flatnonzero(batch.words)
    position_ends = batch.ends[positions]
    for document, origin in zip(found, batch.origins, strict=True):
        assert document.tokens
        starts, ends = document.tokens.starts, document.tokens.ends
        position = positions.take(position_ends.searchsorted(starts + origin, "right"), mode="clip")
        probability = outside[position]
        for start, end, name, score, _ in outermost(document.entities):
            first = ends.searchsorted(np.int32(start), "right")
            past = starts.searchsorted(np.int32(end))
            if score is None:
                probability[first:past] = 1
            else:
                typed = marginals[position[first:past]][:, type_of_state == name].sum(axis=1)
                probability[first:past] = np.r_[typed[:1, OPENS], typed[1:, GOES_ON]]
        yield np.minimum(probability, 1)
