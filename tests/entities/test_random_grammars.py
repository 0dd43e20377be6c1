"""Seeded random grammars against a cascade that is built on Python's `re`.

For `re`, each token is one character, which stands for the set of tests that it passes.
"""

import re
from functools import cache
from itertools import combinations
from random import Random
from typing import NamedTuple

import pytest

from patternner.document import Document

WORDS, TYPES = "abcd", ["x", "y", "_z"]
pytestmark = pytest.mark.filterwarnings("ignore:.*no earlier pass")


class Written(NamedTuple):
    text: str
    regex: object
    """From the states of a sentence's tokens, to a regular expression over their letters."""


def letter(position):
    return chr(0x100 + position)


def token_test(text, holds):
    def regex(states):
        return f"[#{''.join(letter(i) for i, state in enumerate(states) if holds(state))}]"

    return Written(text, regex)


def random_test(random, depth=2):
    kind = random.randrange(10 if depth else 7)
    if kind < 7:
        word, part = random.choice(WORDS), random.choice(["word", "first", "last"])
        entity = f"[{random.choice(TYPES)}.{part}]"
        text = [word, word, word, f'"{word}"', "_", f"@m.{part}", entity][kind]
        return text, lambda state: text.strip('"') in state
    (left, a), (right, b) = random_test(random, depth - 1), random_test(random, depth - 1)
    return [
        (f"!({left})", lambda state: not a(state)),
        (f"({left})&({right})", lambda state: a(state) and b(state)),
        (f"({left} | {right})", lambda state: a(state) or b(state)),
    ][kind - 7]


def whole(text, name):
    def regex(states):
        spans = [
            (first, next(i for i in range(first, len(states)) if name("last") in states[i]))
            for first, state in enumerate(states)
            if name("first") in state and any(name("last") in s for s in states[first:])
        ]
        intact = [s for s in spans if all(name("word") in states[i] for i in range(s[0], s[1] + 1))]
        runs = ("".join(map(letter, range(first, last + 1))) for first, last in intact)
        return f"(?:{'|'.join(['#', *runs])})"

    return Written(text, regex)


def random_pattern(random, depth=2):
    """It takes at least one token."""
    kind = random.randrange(8 if depth else 5)
    if kind < 3:
        return token_test(*random_test(random))
    if kind == 3:
        return whole("@m", "@m.{}".format)
    if kind == 4:
        name = random.choice(TYPES)
        return whole(f"[{name}]", f"[{name}.{{}}]".format)
    a, b, c = (random_pattern(random, depth - 1) for _ in range(3))
    if kind == 5:
        text = f"({a.text} {b.text} | {c.text})"
        return Written(text, lambda s: f"(?:{a.regex(s)}{b.regex(s)}|{c.regex(s)})")
    if kind == 6:
        sign = random.choice(["+", "{1,2}", "{2}"])
        return Written(f"({a.text}){sign}", lambda s: f"(?:{a.regex(s)}){sign}")
    sign = random.choice(["?", "*", "{0,2}"])
    text = f"({a.text} ({b.text}){sign})"
    return Written(text, lambda s: f"{a.regex(s)}(?:{b.regex(s)}){sign}")


class Line(NamedTuple):
    force: str
    left: Written
    body: Written
    right: Written
    type: str

    def __str__(self):
        marked = f"<{self.type}> {self.body.text} </{self.type}>"
        return f"{self.force} {self.left.text} {marked} {self.right.text}".strip()

    def spans(self, states):
        left, body, right = (part.regex(states) for part in self[1:4])
        regex, text = re.compile(f"{left}({body}){right}"), "".join(map(letter, range(len(states))))
        found = {
            span: match.span(1)
            for span in combinations(range(len(text) + 1), 2)
            if (match := regex.fullmatch(text, *span))
        }
        return [
            (*marked, self.type)
            for (start, end), marked in found.items()
            if sum(s <= start and end <= e for s, e in found) == 1
        ]


def random_line(random):
    left, right = (
        random_pattern(random, 1) if random.random() < 0.35 else Written("", lambda _: "")
        for _ in range(2)
    )
    force = random.choice(["", "", "", "", "must", "never"])
    return Line(force, left, random_pattern(random), right, random.choice(TYPES))


def apart(spans):
    kept = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or kept[-1][1] <= span[0]:
            kept.append(span)
    return kept


def token_states(words, listed, entities):
    def mark(name, start, end):
        states[start].add(name("first"))
        states[end - 1].add(name("last"))
        for state in states[start:end]:
            state.add(name("word"))

    states = [{"_", word} for word in words]
    spans = combinations(range(len(words) + 1), 2)
    for start, end in apart(span for span in spans if words[slice(*span)] in listed):
        mark("@m.{}".format, start, end)
    for start, end, name in apart(entities):
        states[start:end] = [{"_"} for _ in range(start, end)]
        mark(f"[{name}.{{}}]".format, start, end)
    return states


def naive_cascade(passes, listed, words):
    binding = [[line for line in in_pass if line.force] for in_pass in passes]
    rounds = [[line for in_pass in binding for line in in_pass if "[" not in str(line)]]
    for in_pass, bound in zip(passes, binding, strict=True):
        rounds += [
            [line for line in bound if "[" in str(line)],
            [x for x in in_pass if not x.force],
        ]
    entities, barred, bound = {}, set(), set()
    for lines in rounds:
        earlier = [(*extent, name) for extent, name in entities.items()]
        states = token_states(words, listed, earlier)
        found = [(*span, line.force) for line in lines for span in line.spans(states)]
        barred |= {span[:3] for span in found if span[3] == "never"}
        inside = {gap for start, end, _ in earlier for gap in range(start + 1, end)}
        for start, end, name, force in apart(
            span
            for span in found
            if span[:3] not in (*barred, *earlier)
            and span[:2] not in bound
            and inside.isdisjoint(span[:2])
        ):
            entities[start, end] = name
            bound |= {(start, end)} if force else set()
    return {(*extent, name) for extent, name in entities.items() if name != "_z"} - barred


@cache
def sentences():
    random = Random(0)
    return ["".join(random.choices(WORDS, k=random.randint(1, 8))) for _ in range(10)]


@pytest.mark.parametrize("first_seed", range(0, 120, 30))
def test_a_cascade_finds_what_re_finds(grammar, first_seed):
    total = 0
    for seed in range(first_seed, first_seed + 30):
        random = Random(seed)
        listed = ["".join(random.choices(WORDS, k=random.randint(1, 3))) for _ in range(4)]
        passes = [[random_line(random) for _ in range(3)] for _ in range(random.randint(1, 3))]
        text = "\n".join(
            [
                f"list m = {', '.join(map(' '.join, listed))}",
                *(f"<{name}> unheard </{name}>" for name in TYPES),
                *(f"pass p:\n{chr(10).join(map(str, in_pass))}" for in_pass in passes),
            ]
        )
        found = grammar(text, "xx").pipe(Document(" ".join(words)) for words in sentences())
        for words, document in zip(sentences(), found, strict=True):
            spans = [(e.start // 2, e.end // 2 + 1, e.type) for e in document.entities]
            assert sorted(spans) == sorted(naive_cascade(passes, listed, words)), (words, text)
            total += len(spans)
    assert total > 200
