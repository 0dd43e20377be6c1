"""The terms of the joint search: where each of its features would count, among some proposals.

A term names one to three parts, which are segments or links. An answer that has them all scores the
term's value times its feature's weight. `rules/joint.py` says what each feature means.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.arrays.joint import Terms
from patternner.arrays.ragged import ints, ranges
from patternner.arrays.spans import Spans, same_extent
from patternner.kernels.engine import NONE, fold, long_shape, scrambled
from patternner.layers.context import LayerContext
from patternner.layers.entities.find import Draft
from patternner.layers.joint.dependencies import COORDINATED, UNCONNECTED, connectors
from patternner.layers.joint.proposals import Proposals, index_pairs
from patternner.rules.joint import AGREEMENT, CASE_RUNS, CASES, EDGE, LENGTHS, SIDES, Key, canonical
from patternner.text.analysis import Analysis
from patternner.text.places import TAGS

FORBIDDEN: Key = ("",)
"""Feature 0: two relations of one pair that cannot both hold."""
SUREST = 0.999
"""Probabilities are clipped to this, so that their log odds are finite."""
_CLOSE_BY = 16
"""With how many later links each link is compared, for the feature `apart`."""
_LINKING_TAGS = (TAGS.index("ADP"), TAGS.index("PART"))

_Argument = tuple[Sequence[str], np.ndarray]
"""One argument of a feature: its possible values, and an index into them for each term."""


class _TermGroup(NamedTuple):
    """The terms of all the features that share a name. Each array has a cell for each term."""

    name: str
    parts: Sequence[np.ndarray]
    arguments: Sequence[_Argument] = ()
    value: np.ndarray | float = 1.0

    def features(self, numbers: dict[Key, int]) -> np.ndarray:
        """The number of each term's feature. New features are added to `numbers`."""
        code = np.zeros(len(self.parts[0]), np.int64)
        for values, column in self.arguments:
            code = code * len(values) + column
        _, examples, which = np.unique(code, return_index=True, return_inverse=True)
        distinct = []
        for term in examples.tolist():
            arguments = (values[column[term]] for values, column in self.arguments)
            key = canonical(self.name, *arguments) if self.name else FORBIDDEN
            distinct.append(numbers.setdefault(key, len(numbers)))
        return ints(distinct)[which]


def terms_of(
    proposals: Proposals, part: np.ndarray, context: LayerContext
) -> tuple[Terms, list[Key]]:
    """The terms by their last part, and the key of each feature. `part` numbers the proposals as
    `Proposals.space` does."""
    draft, analysis = context.draft, context.draft.analysis
    spans = proposals.segments.mentions.spans
    connector = connectors(analysis, draft.documents, spans, *proposals.near)
    numbers, rows = {FORBIDDEN: 0}, [np.full((0, 3), NONE)]
    features, values = [ints([])], [np.zeros(0)]
    for group in (
        *_of_one_segment(proposals, draft, context.finder.plan.lists),
        *_of_two_segments(proposals, connector, analysis),
        *_of_links(proposals, context.plan.mutual),
        *_of_links_that_meet(proposals, connector, analysis),
    ):
        if not (count := len(group.parts[0])):
            continue  # as most are for a single sentence, where NumPy's overhead is all the cost
        features.append(group.features(numbers))
        values.append(np.full(count, group.value, float))
        rows.append(np.full((count, 3), NONE))
        rows[-1][:, : len(group.parts)] = part[np.stack(group.parts, axis=1)]
    parts = np.sort(np.concatenate(rows), axis=1)
    order = np.argsort(parts[:, 2], kind="stable")
    offsets = ints(np.searchsorted(parts[order, 2], np.arange(len(part) + 1)))
    feature, value = np.concatenate(features)[order], np.concatenate(values)[order]
    return Terms(offsets, ints(parts[order, :2]), feature, value), list(numbers)


def _of_one_segment(
    proposals: Proposals, draft: Draft, lists: Sequence[str]
) -> Iterator[_TermGroup]:
    """`lists` names the book's word lists."""
    mentions, probability, _, is_fixed = proposals.segments
    free = np.flatnonzero(~is_fixed)
    start, end, state = spans = mentions.spans.take(free)
    words, tags, typed = draft.analysis.words, draft.analysis.tags, (mentions.types, state)
    share = np.clip(probability[free], 1 - SUREST, SUREST)
    yield _TermGroup("markers", [free], (), np.log(share / (1 - share)))
    yield _TermGroup("entity", [free], [typed])
    length = LENGTHS, np.minimum(end - start, len(LENGTHS)) - 1
    yield _TermGroup("length", [free], [typed, length])
    for name, neighbour in (("after", start - 1), ("before", end)):
        known = (tags[neighbour] >= 0) | (words.at[neighbour] == 0)
        tag = (EDGE, *TAGS), tags[neighbour[known]] + 1
        yield _TermGroup(name, [free[known]], [(mentions.types, state[known]), tag])
    signs = {sign: number for number, sign in enumerate(CASES)}
    of_word = [len(CASES) - 1, *(signs.get(long_shape(form[0]), 3) for form in words.forms[1:])]
    case = ints(of_word)[words.at]
    yield _TermGroup("opens", [free], [(CASES, case[start - 1]), (CASES, case[start])])
    yield _TermGroup("closes", [free], [(CASES, case[end - 1]), (CASES, case[end])])
    yield _TermGroup("case", [free], [typed, _case_patterns(case, spans)])
    entries = draft.workings.in_lists.spans
    for number in np.unique(entries.state).tolist() if len(free) else ():
        is_entry = same_extent(spans, entries.take(entries.state == number))
        listed = [lists[number]], np.zeros(is_entry.sum(), np.int64)
        yield _TermGroup("listed", [free[is_entry]], [(mentions.types, state[is_entry]), listed])


def _case_patterns(case: np.ndarray, spans: Spans) -> _Argument:
    """`Bank of New York` is `XxX`: a sign for each of the first few runs of one case."""
    changes = np.diff(case, prepend=-1) != 0
    run, case_of_run = np.cumsum(changes) - 1, case[changes]
    runs = run[spans.start, None] + np.arange(CASE_RUNS)
    rows = np.where(runs <= run[spans.end - 1, None], case_of_run.take(runs, mode="clip"), -1)
    codes = rows @ (len(CASES) + 1) ** np.arange(CASE_RUNS)
    _, examples, which = np.unique(codes, return_index=True, return_inverse=True)
    return ["".join(CASES[k] for k in row if k >= 0) for row in rows[examples].tolist()], which


def _of_two_segments(
    proposals: Proposals, connector: np.ndarray, analysis: Analysis
) -> Iterator[_TermGroup]:
    (start, end, state), types, *_ = proposals.segments.mentions
    first, second = near = proposals.near
    agree = (state[first] == state[second]).astype(np.int64)
    name, last_word = _name_hashes(analysis, start, end)
    same = (name[first] == name[second]) | (name[first] == last_word[second])
    same |= last_word[first] == name[second]
    yield _TermGroup("same_name", list(near[:, same]), [(AGREEMENT, agree[same])])
    coordinated = connector == COORDINATED
    yield _TermGroup("coordinated", list(near[:, coordinated]), [(AGREEMENT, agree[coordinated])])
    joined = connector >= 0
    word = _lower_words(analysis, connector[joined])
    arguments = [(types, state[first[joined]]), word, (types, state[second[joined]])]
    yield _TermGroup("neighbours", list(near[:, joined]), arguments)
    joined &= np.isin(analysis.tags[np.maximum(connector, 0)], _LINKING_TAGS)
    arguments = [_lower_words(analysis, connector[joined]), (AGREEMENT, agree[joined])]
    yield _TermGroup("part_whole", list(near[:, joined]), arguments)


def _name_hashes(
    analysis: Analysis, start: np.ndarray, end: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A hash of the words of each segment, in any case, and one of its last word alone."""
    lower, which = _lower_words(analysis, ranges(start, end - start))
    numbers: dict[str, int] = {}
    hashes = scrambled(ints([numbers.setdefault(word, len(numbers)) for word in lower]))[which]
    last = np.cumsum(end - start) - 1
    return np.diff(np.cumsum(hashes)[last], prepend=0), hashes[last]


def _lower_words(analysis: Analysis, positions: np.ndarray) -> _Argument:
    distinct, which = np.unique(analysis.words.at[positions], return_inverse=True)
    return [fold(analysis.words.forms[word]) for word in distinct.tolist()], which


def _of_links(proposals: Proposals, mutual: Collection[str]) -> Iterator[_TermGroup]:
    """The terms of one link, of two links on one pair, and of two that share no segment."""
    head, tail, relation, margin, _ = proposals.links
    names, probability = proposals.relations, proposals.segments.probability
    link = np.arange(len(head)) + len(probability)
    yield _TermGroup("pairs", [link], (), margin)
    yield _TermGroup("relation", [link], [(names, relation)])
    of_both = np.maximum(probability[head] * probability[tail], 1 - SUREST)
    yield _TermGroup("ends", [link], (), np.log(of_both))
    pair = _pair_keys(head, tail)
    one, two = _with_equal_keys(pair)
    is_mutual = np.array([name in mutual for name in names], np.bool_)[relation]
    allowed = (head[one] != head[two]) & is_mutual[one] & is_mutual[two]
    yield _TermGroup("", [link[one[~allowed]], link[two[~allowed]]])
    one, two = one[allowed], two[allowed]
    arguments = (names, relation[one]), (names, relation[two])
    yield _TermGroup("both_ways", [link[one], link[two]], arguments)
    order = np.argsort(pair, kind="stable")
    sentence = proposals.sentence[head[order]]
    past = np.searchsorted(sentence, sentence, side="right")
    one, two = order[index_pairs(np.minimum(past, np.arange(len(past)) + 1 + _CLOSE_BY))]
    apart = (head[one] != head[two]) & (head[one] != tail[two])
    apart &= (tail[one] != head[two]) & (tail[one] != tail[two])
    yield _TermGroup("apart", [link[one[apart]], link[two[apart]]])


def _of_links_that_meet(
    proposals: Proposals, connector: np.ndarray, analysis: Analysis
) -> Iterator[_TermGroup]:
    """Each link has two ends. These terms are for two ends that meet at one segment."""
    head, tail, relation, *_ = proposals.links
    names, segment_count = proposals.relations, len(proposals.sentence)
    # For each end: its segment, the segment at the link's far end, its link, and its role.
    segment, far = np.append(head, tail), np.append(tail, head)
    link, role = np.tile(np.arange(len(head)), 2), np.append(2 * relation, 2 * relation + 1)
    ends = _with_equal_keys(segment)
    one, two = ends = ends[:, far[ends[0]] != far[ends[1]]]
    parts, roles = (
        link[ends] + segment_count,
        [f"{name}.{side}" for name in names for side in SIDES],
    )
    agree = (role[one] == role[two]).astype(np.int64)
    yield _TermGroup("roles", list(parts), [(roles, role[one]), (roles, role[two])])
    yield _TermGroup("two_roles", list(parts), [(AGREEMENT, agree)])

    third_side, near = _pair_keys(far[one], far[two]), _pair_keys(*proposals.near)
    place = np.searchsorted(near, third_side)
    is_near = np.append(near, -1)[place] == third_side
    across = np.where(is_near, np.append(connector, UNCONNECTED)[place], UNCONNECTED)
    coordinated, joined = across == COORDINATED, across >= 0
    arguments: list[_Argument] = [(AGREEMENT, agree[coordinated])]
    yield _TermGroup("coordinated_roles", list(parts[:, coordinated]), arguments)
    arguments = [_lower_words(analysis, across[joined]), (AGREEMENT, agree[joined])]
    yield _TermGroup("dependents", list(parts[:, joined]), arguments)

    pair = _pair_keys(head, tail)
    order = np.argsort(pair, kind="stable")
    first, past = (np.searchsorted(pair[order], third_side, side) for side in ("left", "right"))
    is_first_corner = segment[one] < np.minimum(far[one], far[two])  # each triangle counts once
    corner, third = index_pairs(past * is_first_corner, first)
    sides = [link[one[corner]], link[two[corner]], order[third]]
    arguments = [(names, relation[side]) for side in sides]
    yield _TermGroup("triangle", [side + segment_count for side in sides], arguments)


def _pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each pair of segments, whichever way round."""
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)


def _with_equal_keys(keys: np.ndarray) -> np.ndarray:
    """(2, pairs): every two indices whose keys are equal."""
    order = np.argsort(keys, kind="stable")
    return order[index_pairs(np.searchsorted(keys[order], keys[order], side="right"))]
