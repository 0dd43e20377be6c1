"""Any amount of text that does not repeat, made from a corpus's sentences."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

Tagged = tuple[list[str], list[str]]
"""A sentence's forms and IOB2 tags."""

# New words keep coming, as they do in real text, so that no cache of words can hold them all.
SWAPPED_WORDS, INVENTED_WORDS, INVENTED_NAMES = 0.1, 0.01, 0.2
SENTENCES_PER_PARAGRAPH = 5
_BLANK_AT_PUNCTUATION = re.compile(r" (?=[.,;:!?)]|'s\b)|(?<=\() |(?<=\w['’]) ")


def recombined(corpus: Sequence[Tagged], tokens: int) -> Iterator[list[str]]:
    return (forms for forms, _ in recombined_with_tags(corpus, tokens))


def recombined_with_tags(corpus: Sequence[Tagged], tokens: int) -> Iterator[Tagged]:
    """Distinct sentences, with at least so many tokens in all. Each is the start of one sentence
    and the end of another, with every word of a name and some other words replaced."""
    chance = random.Random(0)
    pools = defaultdict[str, list[str]](list)
    for forms, tags in corpus:
        for form, tag in zip(forms, tags, strict=True):
            pools[tag] += [form] if form.isalpha() else []

    def vary(form: str, tag: str) -> str:
        swapped, invented = (SWAPPED_WORDS, INVENTED_WORDS) if tag == "O" else (1, INVENTED_NAMES)
        draw = chance.random()
        if not form.isalpha() or draw >= swapped:
            return form
        other = chance.choice(pools[tag])
        return other if draw >= invented else form[: len(form) // 2 + 1] + other[len(other) // 2 :]

    seen = set[tuple[str, ...]]()
    while tokens > 0:
        first, second = (list(zip(*chance.choice(corpus), strict=True)) for _ in range(2))
        spliced = first[: _middle(first)] + second[_middle(second) :]
        words = [vary(*word) for word in spliced]
        if tuple(words) not in seen:
            seen.add(tuple(words))
            tokens -= len(words)
            yield words, [tag for _, tag in spliced]


def _middle(sentence: Sequence[tuple[str, str]]) -> int:
    """The middle token, or the first of the entity that holds it."""
    return next(i for i in range(len(sentence) // 2, -1, -1) if sentence[i][1][0] != "I")


def as_written(words: Sequence[str]) -> str:
    return _BLANK_AT_PUNCTUATION.sub("", " ".join(words))


def paragraphs(sentences: Sequence[str]) -> str:
    firsts = range(0, len(sentences), SENTENCES_PER_PARAGRAPH)
    return "\n\n".join(" ".join(sentences[i : i + SENTENCES_PER_PARAGRAPH]) for i in firsts)
