"""Where each feature of the joint search would count, among some proposals."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patternner.kernels.decode import Spans
from patternner.kernels.joint_beam import NONE, Terms
from patternner.kernels.noise import scrambled
from patternner.kernels.ragged import ints, ranges
from patternner.kernels.spans import same_extent
from patternner.kernels.tagger import TAGS
from patternner.layers.entities.find import Draft
from patternner.layers.joint.dependencies import COORDINATED, UNTIED, ties
from patternner.layers.joint.proposals import Proposals, following
from patternner.rules.joint import AGREEMENT, CASE_RUNS, CASES, EDGE, LENGTHS, SIDES, Key, canonical
from patternner.text.analysis import Analysis
from patternner.text.spelling import fold, long_shape

FORBIDDEN: Key = ("",)
"""Feature 0: two relations of one pair that cannot both hold."""
SUREST = 0.999
_CLOSE_BY = 16
_LINKING = (TAGS.index("ADP"), TAGS.index("PART"))

Argument = tuple[Sequence[str], np.ndarray]
"""Some names, and an index into them for each term."""


class _Counted(NamedTuple):
    name: str
    parts: Sequence[np.ndarray]
    arguments: Sequence[Argument] = ()
    value: np.ndarray | float = 1.0


def terms_of(
    proposals: Proposals,
    part: np.ndarray,
    draft: Draft,
    lists: Sequence[str],
    mutual: Collection[str],
) -> tuple[Terms, list[Key]]:
    """`part` is as from `Proposals.space`, and `lists` names the book's word lists. Also returns
    the key of each feature."""
    spans, analysis = proposals.segments.mentions.spans, draft.analysis
    tie = ties(analysis, draft.documents, spans, *proposals.near)
    numbers, rows, features, values = {FORBIDDEN: 0}, [], [], []
    for name, parts, arguments, value in (
        *_of_segments(proposals, draft, lists),
        *_of_two_segments(proposals, tie, analysis),
        *_of_links(proposals, mutual),
        *_of_shared_segments(proposals, tie, analysis),
    ):
        code = np.zeros(len(parts[0]), np.int64)
        for names, column in arguments:
            code = code * len(names) + column
        _, examples, which = np.unique(code, return_index=True, return_inverse=True)
        keys = (
            canonical(name, *(names[own[i]] for names, own in arguments)) if name else FORBIDDEN
            for i in examples.tolist()
        )
        features.append(ints([numbers.setdefault(key, len(numbers)) for key in keys])[which])
        values.append(np.full(len(code), value, float))
        rows.append(np.full((len(code), 3), NONE))
        rows[-1][:, : len(parts)] = part[np.stack(parts, axis=1)]
    held = np.sort(np.concatenate(rows), axis=1)
    order = np.argsort(held[:, 2], kind="stable")
    offsets = ints(np.searchsorted(held[order, 2], np.arange(len(part) + 1)))
    columns = ints(held[order, :2]), np.concatenate(features)[order], np.concatenate(values)[order]
    return Terms(offsets, *columns), list(numbers)


def _of_segments(proposals: Proposals, draft: Draft, lists: Sequence[str]) -> Iterator[_Counted]:
    mentions, probability, _, is_fixed = proposals.segments
    free = np.flatnonzero(~is_fixed)
    spans = start, end, state = mentions.spans.take(free)
    words, tags, typed = draft.analysis.words, draft.analysis.tags, (mentions.types, state)
    share = np.clip(probability[free], 1 - SUREST, SUREST)
    yield _Counted("markers", [free], (), np.log(share / (1 - share)))
    yield _Counted("entity", [free], [typed])
    yield _Counted("length", [free], [typed, (LENGTHS, np.minimum(end - start, len(LENGTHS)) - 1)])
    for name, place in (("after", start - 1), ("before", end)):
        known = (tags[place] >= 0) | (words.at[place] == 0)
        tag = (EDGE, *TAGS), tags[place[known]] + 1
        yield _Counted(name, [free[known]], [(mentions.types, state[known]), tag])
    numbers = {sign: number for number, sign in enumerate(CASES)}
    of_word = [len(CASES) - 1, *(numbers.get(long_shape(own[0]), 3) for own in words.forms[1:])]
    case = ints(of_word)[words.at]
    yield _Counted("opens", [free], [(CASES, case[start - 1]), (CASES, case[start])])
    yield _Counted("closes", [free], [(CASES, case[end - 1]), (CASES, case[end])])
    yield _Counted("case", [free], [typed, _case_patterns(case, spans)])
    entries = draft.workings.in_lists.spans
    for number in np.unique(entries.state).tolist() if len(free) else ():
        whole = same_extent(spans, entries.take(entries.state == number))
        listed = [lists[number]], np.zeros(whole.sum(), np.int64)
        yield _Counted("listed", [free[whole]], [(mentions.types, state[whole]), listed])


def _case_patterns(case: np.ndarray, spans: Spans) -> Argument:
    """`Bank of New York` is `XxX`: a sign for each of the first few runs of one case."""
    changes = np.diff(case, prepend=-1) != 0
    run, of_run = np.cumsum(changes) - 1, case[changes]
    runs = run[spans.start, None] + np.arange(CASE_RUNS)
    rows = np.where(runs <= run[spans.end - 1, None], of_run.take(runs, mode="clip"), -1)
    codes = rows @ (len(CASES) + 1) ** np.arange(CASE_RUNS)
    _, examples, which = np.unique(codes, return_index=True, return_inverse=True)
    return ["".join(CASES[k] for k in row if k >= 0) for row in rows[examples].tolist()], which


def _of_two_segments(
    proposals: Proposals, tie: np.ndarray, analysis: Analysis
) -> Iterator[_Counted]:
    (start, end, state), types, *_ = proposals.segments.mentions
    near = first, second = proposals.near
    agree = (state[first] == state[second]).astype(np.int64)
    name, last_word = _names(analysis, start, end)
    same = (name[first] == name[second]) | (name[first] == last_word[second])
    same |= last_word[first] == name[second]
    yield _Counted("same_name", list(near[:, same]), [(AGREEMENT, agree[same])])
    both = tie == COORDINATED
    yield _Counted("coordinated", list(near[:, both]), [(AGREEMENT, agree[both])])
    joined = tie >= 0
    word = _words(analysis, tie[joined])
    around = (types, state[first[joined]]), word, (types, state[second[joined]])
    yield _Counted("neighbours", list(near[:, joined]), around)
    joined &= np.isin(analysis.tags[np.maximum(tie, 0)], _LINKING)
    arguments = _words(analysis, tie[joined]), (AGREEMENT, agree[joined])
    yield _Counted("part_whole", list(near[:, joined]), arguments)


def _names(analysis: Analysis, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for the words of each segment, in any case, and one for its last word alone."""
    words = analysis.words
    distinct, which = np.unique(words.at[ranges(start, end - start)], return_inverse=True)
    numbers: dict[str, int] = {}
    lower = (fold(words.forms[own]) for own in distinct.tolist())
    folded = [numbers.setdefault(word, len(numbers)) for word in lower]
    noise, past = scrambled(ints(folded))[which], np.cumsum(end - start)
    return np.diff(np.cumsum(noise)[past - 1], prepend=0), noise[past - 1]


def _words(analysis: Analysis, positions: np.ndarray) -> Argument:
    """In lower case."""
    distinct, which = np.unique(analysis.words.at[positions], return_inverse=True)
    return [fold(analysis.words.forms[own]) for own in distinct.tolist()], which


def _of_links(proposals: Proposals, mutual: Collection[str]) -> Iterator[_Counted]:
    head, tail, relation, margin, _ = proposals.links
    names, probability = proposals.relations, proposals.segments.probability
    link = np.arange(len(head)) + len(probability)
    yield _Counted("pairs", [link], (), margin)
    yield _Counted("relation", [link], [(names, relation)])
    both = np.maximum(probability[head] * probability[tail], 1 - SUREST)
    yield _Counted("ends", [link], (), np.log(both))
    pair = _pair_keys(head, tail)
    order = np.argsort(pair, kind="stable")
    one, two = order[following(np.searchsorted(pair[order], pair[order], side="right"))]
    is_mutual = np.array([name in mutual for name in names], np.bool_)[relation]
    allowed = (head[one] != head[two]) & is_mutual[one] & is_mutual[two]
    yield _Counted("", [link[one[~allowed]], link[two[~allowed]]])
    one, two = one[allowed], two[allowed]
    yield _Counted(
        "both_ways", [link[one], link[two]], [(names, relation[one]), (names, relation[two])]
    )
    sentence = proposals.sentence[head[order]]
    past = np.searchsorted(sentence, sentence, side="right")
    one, two = order[following(np.minimum(past, np.arange(len(past)) + 1 + _CLOSE_BY))]
    apart = (head[one] != head[two]) & (head[one] != tail[two])
    apart &= (tail[one] != head[two]) & (tail[one] != tail[two])
    yield _Counted("apart", [link[one[apart]], link[two[apart]]])


def _of_shared_segments(
    proposals: Proposals, tie: np.ndarray, analysis: Analysis
) -> Iterator[_Counted]:
    """Each link has two ends. These terms are for two ends that meet at one segment."""
    head, tail, relation, *_ = proposals.links
    names, count = proposals.relations, len(proposals.sentence)
    at, far = np.append(head, tail), np.append(tail, head)
    link, role = np.tile(np.arange(len(head)), 2), np.append(2 * relation, 2 * relation + 1)
    order = np.argsort(at, kind="stable")
    ends = order[following(np.searchsorted(at[order], at[order], side="right"))]
    ends = one, two = ends[:, far[ends[0]] != far[ends[1]]]
    parts, roles = link[ends] + count, [f"{name}.{side}" for name in names for side in SIDES]
    agree = (role[one] == role[two]).astype(np.int64)
    yield _Counted("roles", list(parts), [(roles, role[one]), (roles, role[two])])
    yield _Counted("two_roles", list(parts), [(AGREEMENT, agree)])
    third_side = _pair_keys(far[one], far[two])
    tied = _pair_keys(*proposals.near)  # these are in order
    place = np.searchsorted(tied, third_side)
    own = np.where(np.append(tied, -1)[place] == third_side, np.append(tie, UNTIED)[place], UNTIED)
    both, joined = own == COORDINATED, own >= 0
    yield _Counted("coordinated_roles", list(parts[:, both]), [(AGREEMENT, agree[both])])
    arguments = _words(analysis, own[joined]), (AGREEMENT, agree[joined])
    yield _Counted("dependents", list(parts[:, joined]), arguments)
    pair = _pair_keys(head, tail)
    order = np.argsort(pair, kind="stable")
    first, past = (np.searchsorted(pair[order], third_side, side) for side in ("left", "right"))
    is_first_corner = at[one] < np.minimum(far[one], far[two])
    corner, third = following(past * is_first_corner, first)
    sides = [link[one[corner]], link[two[corner]], order[third]]
    yield _Counted(
        "triangle", [own + count for own in sides], [(names, relation[own]) for own in sides]
    )


def _pair_keys(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)
