"""How probable the tag of each token is."""

from collections.abc import Iterator, Sequence

import numpy as np

from patternner.document import Document, outermost
from patternner.errors import PatternnerError
from patternner.kernels.token_marginals import GOES_ON, OPENS, token_marginals
from patternner.layers.entities.find import EntityFinder


def tag_probabilities(
    finder: EntityFinder, given: Sequence[Document], found: Sequence[Document]
) -> Iterator[np.ndarray]:
    """For each token of each document that was `found`, the probability of its IOB2 tag. `given`
    are the same documents before they were annotated. A tag that no weight decided has 1."""
    if not finder.plan.has_weights:
        raise PatternnerError("probabilities come from weighted rules for entities. Here are none.")
    draft, decoder = finder.draft(given), finder.plan.book.decoder
    batch, names = draft.analysis.batch, np.array(finder.plan.types)[decoder.types]
    marginals = token_marginals(decoder.lattice, *draft.workings.decoded[1:3], batch.edges)
    outside = marginals[:, names == ""].sum(axis=(1, 2))
    positions = np.flatnonzero(batch.words)
    position_ends = batch.ends[positions]
    for document, origin in zip(found, batch.origins, strict=True):
        assert document.tokens
        starts, ends = document.tokens.starts, document.tokens.ends
        at = positions.take(position_ends.searchsorted(starts + origin, "right"), mode="clip")
        own = outside[at]
        for start, end, name, score, _ in outermost(document.entities):
            first, past = (
                ends.searchsorted(np.int32(start), "right"),
                starts.searchsorted(np.int32(end)),
            )
            typed = marginals[at[first:past]][:, names == name].sum(axis=1)
            own[first:past] = 1 if score is None else np.r_[typed[:1, OPENS], typed[1:, GOES_ON]]
        yield np.minimum(own, 1)
