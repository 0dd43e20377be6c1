"""The phrases of a text that may be names: runs of capitals, runs of figures, and noun phrases."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans, overlapping
from patternner.kernels.engine import fold
from patternner.learn.raw.text import RawText
from patternner.text.dictionary import dictionary
from patternner.text.german import GERMAN

LONGEST = 8
USUAL = 0.25
"""A word goes on with another if it does so in this share of its places."""
VAGUE, TECHNICAL = 8_000, 30_000
"""Ranks in the language. A commoner adjective starts no term; a rarer word may be a noun."""
_PARTICLES = (
    *("&", "de", "van", "von", "der", "den", "da", "di", "du", "del", "dos", "das", "do"),
    *("la", "le", "bin", "al", "el", "ten", "ter", "d'"),
)
_HYPHENS = "-", "‐", "‑"

Extent = tuple[int, int]


def spans_of(extents: Iterable[Extent]) -> Spans:
    """Spans with no type. Those that are too long for a name are left out."""
    start, end = ints([(s, e) for s, e in extents if e - s <= LONGEST]).reshape(-1, 2).T
    return Spans(start, end, np.zeros_like(start))


def capitalised_phrases(text: RawText, examples: Spans) -> Spans:
    """Runs of capitalised words, without the title or the nationality before a person's name.
    A title stays if the `examples` of entities have it inside more often than outside."""
    is_capital = text.is_capital
    if text.analyser.language == GERMAN:
        is_capital = is_capital & ~_german_nouns(text)
    is_name = is_capital & (text.where(lambda word: len(word) > 1) | _beside(is_capital))
    found = _runs(is_name | _joins(text, is_name))
    inside, outside = (Counter(text.at[examples.start - n].tolist()) for n in (0, 1))
    titles = {word for word in _titles(text, found) if inside[word] <= outside[word]}
    return spans_of(_without_prefixes(text, found, titles))


def numeric_phrases(text: RawText) -> Spans:
    """Runs of numbers, months and weekdays."""
    return spans_of(_runs((text.has_digit | text.is_date)[text.at]))


def noun_phrases(text: RawText) -> Spans:
    """Each noun with its modifiers, but for vague ones such as `other`. Phrases overlap:
    `breast`, `breast cancer` and `breast cancer gene` are all there. Runs of capitals are not."""
    at, is_hyphen = text.at, text.where(_HYPHENS.__contains__)
    has_letter = text.where(lambda word: any(map(str.isalpha, word)))
    is_noun = text.tagged("NOUN", "PROPN") | text.is_capital | ~text.is_common[at]
    # The tagger often errs on technical words, so a word's usual tag and its rarity count too.
    is_noun |= (np.bincount(at, is_noun) > 0.7 * text.counts)[at]
    is_noun |= (text.ranks > TECHNICAL)[at] & ~text.tagged("ADV", "VERB") & text.is_content[at]
    is_noun &= has_letter
    is_adjective = text.tagged("ADJ") & has_letter & ~text.is_capital
    is_vague = is_adjective & (text.ranks < VAGUE)[at]
    inside = ((is_noun | is_adjective) & ~is_vague | _beside(is_hyphen) & (at > 0)) & ~is_hyphen
    inside |= is_hyphen & _between(inside)
    is_head = (is_noun & inside & ~np.roll(is_hyphen & inside, -1)).tolist()
    is_final = heads_come_last(text)
    found = spans_of(
        (start, head + 1) if is_final else (head, end)
        for start, end in _runs(inside)
        for head in range(start, end)
        if is_head[head]
    )
    return found.take(overlapping(found.start, found.end, ~text.is_capital))


def heads_come_last(text: RawText) -> bool:
    """Whether adjectives mostly precede their nouns."""
    is_noun, is_adjective = text.tagged("NOUN"), text.tagged("ADJ")
    return bool((is_adjective[:-1] & is_noun[1:]).sum() >= (is_noun[:-1] & is_adjective[1:]).sum())


def _german_nouns(text: RawText) -> np.ndarray:
    """The nouns whose capital shows no name. One that follows a capitalised adjective or a part of
    a name may end that name: Rotes Kreuz, Karl Müller."""
    is_noun = text.tagged("NOUN")
    is_noun &= (text.is_common | (np.bincount(text.at, is_noun) > 0.7 * text.counts))[text.at]
    look_up = dictionary(GERMAN)
    may_be_adjective = text.where(
        lambda word: (
            word.endswith(("e", "en", "er", "es")) and (look_up(fold(word)) or "").islower()
        )
    )
    is_adjective = text.tagged("ADJ") | may_be_adjective & np.roll(is_noun, -1)
    leads = text.is_capital & (is_adjective | text.tagged("PROPN"))
    return is_noun & ~leads & ~np.roll(leads, 1)


def _joins(text: RawText, is_name: np.ndarray) -> np.ndarray:
    """The words without a capital that belong to a name all the same."""
    between, at = ~is_name & _between(is_name), text.at
    is_particle = text.where(_PARTICLES.__contains__)
    # Where `de` is an everyday word, it stands between names as well as inside them.
    is_foreign = is_particle & (text.counts[at] < max(text.size / 500, 3))
    touches = text.batch.starts == np.roll(text.batch.ends, 1)
    # An ordinary word keeps what usually follows it: Bank of Japan, Assemblée nationale.
    may_join = between & (text.tagged("ADP") | is_particle)
    if not heads_come_last(text):
        may_join |= text.tagged("ADJ") & ~is_name & np.roll(is_name, 1)
    before = np.roll(at, 1)
    pair = np.unique(before * len(text.words) + at, return_inverse=True)[1]
    times = np.bincount(pair, may_join)[pair]
    is_usual = (times > np.maximum(USUAL * text.counts[before], 1)) & text.is_common[before]
    is_hyphen = text.where(_HYPHENS.__contains__)
    return between & (is_foreign | is_hyphen & touches) | may_join & is_usual


def is_person(text: RawText, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Whether each of some pairs of words looks like a given name or an initial, and a surname."""
    is_surname = ~text.is_common | (text.listed("surname") & ~text.is_date)
    is_surname &= [word[:1].isupper() for word in text.words]
    is_initial = [len(word) == 2 and word[0].isupper() and word[1] == "." for word in text.words]
    return (text.listed("given_name") | is_initial)[first] & is_surname[last]


def _titles(text: RawText, runs: list[Extent]) -> list[int]:
    """The words such as `Mr` and `President`: where a name goes on after one, it is a person's."""
    at, size = text.at.tolist(), len(text.words)
    rests = {tuple(at[i:end]) for start, end in runs for i in range(start, end - 1)}
    word, second, last, length = ints([(r[0], r[1], r[-1], len(r)) for r in rests]).reshape(-1, 4).T
    is_full = (length == 3) & is_person(text, second, last)
    surnames = last[is_full | (length == 2) & is_person(text, word, last)]
    announces = np.bincount(word, is_full | (length == 2) & np.isin(last, surnames), size)
    full, total = np.bincount(word, is_full, size), np.bincount(word, minlength=size)
    abbreviations = {fold(short).rstrip(".") for short in text.analyser.conventions.abbreviations}
    is_short = np.array([fold(word).rstrip(".") in abbreviations for word in text.words])
    is_title = is_short & (full > 0) & (announces >= total / 2)
    is_title |= text.is_common & (full >= 2) & (announces >= total / 4)
    is_plain = is_short | text.is_common & ~text.listed("given_name")
    is_title |= is_plain & (announces >= np.maximum(2, total / 2))
    is_adjective = np.bincount(text.at, text.tagged("ADJ")) > text.counts / 2
    is_title &= ~(is_adjective | text.is_date | text.listed("language"))
    is_title &= [word.istitle() and len(word.rstrip(".")) > 1 for word in text.words]
    return np.flatnonzero(is_title).tolist()


def _without_prefixes(text: RawText, runs: list[Extent], titles: set[int]) -> Iterator[Extent]:
    """`Russian President Boris Yeltsin` is `Russian` and `Boris Yeltsin`."""
    at, is_common = text.at.tolist(), text.is_common.tolist()
    is_given, is_date = text.listed("given_name").tolist(), text.is_date.tolist()
    is_personal = (text.listed("given_name", "surname") | ~text.is_common).tolist()
    starts_person = is_person(text, text.at, np.roll(text.at, -1)).tolist()
    alone = np.bincount(ints([at[s] for s, e in runs if e - s == 1]), minlength=len(is_common))
    is_name = (text.listed("country", "language") | (alone > 2)).tolist()
    for start, end in runs:
        if end - start > 1 and is_date[at[end - 1]] and not is_given[at[end - 1]]:
            end -= 1
        for cut in range(end - 1, start, -1):
            before, word, left = at[cut - 1], at[cut], cut
            if before in titles and word not in titles and is_personal[word]:
                left -= 1
                while left > start and is_common[at[left - 1]] and not is_name[at[left - 1]]:
                    left -= 1
            elif not (
                cut == end - 2 and starts_person[cut] and is_name[before] and not is_given[before]
            ):
                continue
            if left > start:
                yield start, left
            start = cut
            break
        yield start, end


def _runs(mask: np.ndarray) -> list[Extent]:
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def _between(mask: np.ndarray) -> np.ndarray:
    return np.roll(mask, 1) & np.roll(mask, -1)


def _beside(mask: np.ndarray) -> np.ndarray:
    return np.roll(mask, 1) | np.roll(mask, -1)
