"""Compiled rules against Python's `re`.

A token is a digit from 0 to 7, whose bits say which of the lemmas a, b and c it has.
"""

import re
from random import Random

import numpy as np
import pytest

from patternner.arrays.items import word_items
from patternner.arrays.ragged import ints
from patternner.arrays.score import score, sentence_scores
from patternner.errors import InputError
from patternner.rules.compile import compile_rules
from patternner.rules.parse import parse_rules
from patternner.rules.rule import SKIP, Both, Choice, Mark, Marker, Not, Repeat, Rule, is_test
from patternner.rules.spell import spell_rule
from patternner.text.vocabulary import ANY, END, START, Item, item_rows

LEMMAS = [Item("lemma", name) for name in "abc"]
A, B, C = "1", "2", "4"


def items_of(compiled, sentences):
    words = ints([0 if c == " " else int(c) + 1 for c in f" {' '.join(sentences)} "])
    edges = ints(np.flatnonzero(words == 0))
    a, b, c = (
        compiled.vocabulary.numbers("lemma", [name * (w - 1 >> bit & 1) for w in range(9)])
        for bit, name in enumerate("abc")
    )
    # Items reach the engine by word or by position, so use both ways.
    with_c = np.flatnonzero((words > 0) & (c[words] >= 0))
    return word_items(edges, words, item_rows([a, b], 9)).adding([(with_c, c[words[with_c]])])


def compiled_scores(rules, sentences):
    """For each rule, its score at each gap of each sentence. A rule opens a type of its own."""
    compiled = compile_rules(rules)
    level = compiled.levels[0]
    scores = score(level.scorer, items_of(compiled, sentences))[0][1:-1]
    return [scores[:, level.columns.of_marker(rule.marks[0].marker)[0]].tolist() for rule in rules]


def holds(test, token):
    match test:
        case Not(inner):
            return not holds(inner, token)
        case Both(tests):
            return all(holds(inner, token) for inner in tests)
        case Choice(options):
            return any(holds(option[0], token) for option in options)
    return test == ANY or bool(token >> LEMMAS.index(test) & 1)


def as_regex(pattern):
    if pattern in (START, END):
        return "<" if pattern == START else ">"
    if is_test(pattern):
        return f"[x{''.join(str(token) for token in range(8) if holds(pattern, token))}]"
    if isinstance(pattern, Choice):
        return f"(?:{'|'.join(''.join(map(as_regex, option)) for option in pattern.options)})"
    return f"(?:{as_regex(pattern.pattern)}){{{pattern.least},{pattern.most or ''}}}"


def naive_scores(rule, sentences):
    regex = re.compile("".join(f"({as_regex(step)})" for step in rule.steps) + "()")
    scores = []
    for sentence in sentences:
        text = f"<{sentence}>"
        spans = [(s, e) for e in range(len(text) + 1) for s in range(e)]
        matches = {span: m for span in spans if (m := regex.fullmatch(text, *span))}
        longest = [
            match
            for (start, end), match in matches.items()
            if sum(s <= start and end <= e for s, e in matches) == 1
        ]
        gaps = [match.start(mark.step + 1) for match in longest for mark in rule.marks]
        scores += [rule.weight * gaps.count(gap) for gap in range(1, len(text))]
    return scores


def random_test(random, depth=2):
    kind = random.randrange(8) if depth else 0
    if kind < 5:
        return random.choice([*LEMMAS, *LEMMAS, ANY])
    left, right = random_test(random, depth - 1), random_test(random, depth - 1)
    return [Not(left), Both((left, right)), Choice(((left,), (right,)))][kind - 5]


def random_pattern(random, depth=2):
    kind = random.randrange(4) if depth else 0
    if kind < 2:
        return random_test(random)
    if kind == 2:
        options = (
            tuple(random_pattern(random, depth - 1) for _ in range(random.randint(1, 2)))
            for _ in range(2)
        )
        return Choice(tuple(options))
    bounds = random.choice([(0, 1), (0, None), (1, None), (1, None), (2, None), (1, 3), (2, 2)])
    return Repeat(random_pattern(random, depth - 1), *bounds)


def random_rules(random, count, step):
    rules = []
    while len(rules) < count:
        body = [step(random) for _ in range(random.randint(1, 3))]
        before, after = [START] * (random.random() < 0.15), [END] * (random.random() < 0.15)
        steps = (*before, *body, *after)
        if re.fullmatch("".join(map(as_regex, steps)), ""):
            continue
        places = sorted(random.sample(range(len(body) + 1), random.randint(1, 2)))
        marks = tuple(Mark(len(before) + at, Marker("open", f"t{len(rules)}")) for at in places)
        rules.append(Rule(steps, marks, float(random.randint(1, 5))))
    return rules


def plain_step(random):
    test = random_test(random, 1)
    return Repeat(test) if random.random() < 0.3 else test


def wildcard_step(random):
    return random.choice([ANY, ANY, random_test(random)])


@pytest.mark.parametrize("step", [random_pattern, plain_step, wildcard_step])
@pytest.mark.parametrize("count", [2, 80])
def test_rules_score_the_gaps_that_re_finds(step, count):
    for seed in range(400 // count):
        random = Random(seed)
        rules = random_rules(random, count, step)
        sentences = ["".join(random.choices("01234567", k=random.randint(1, 7))) for _ in range(4)]
        for rule, scores in zip(rules, compiled_scores(rules, sentences), strict=True):
            assert scores == naive_scores(rule, sentences), (spell_rule(rule), sentences)


@pytest.mark.parametrize("seed", range(10))
def test_a_fixed_pattern_is_found_wherever_the_windows_are_cut(seed):
    random = Random(seed)
    rules = [
        rule._replace(steps=(*rule.steps[:-1], *[ANY] * random.randrange(12), rule.steps[-1]))
        for rule in random_rules(random, 12, wildcard_step)
        if START not in rule.steps[-1:]
    ]
    lengths = [random.choice([1, 20, 61, 62, 63, 64, 65, 115, 200]) for _ in range(6)]
    sentences = ["".join(random.choices("01234567", k=length)) for length in lengths]
    for rule, scores in zip(rules, compiled_scores(rules, sentences), strict=True):
        regex, expected = re.compile(f"(?={''.join(map(as_regex, rule.steps))})"), []
        for sentence in sentences:
            starts = [found.start() for found in regex.finditer(f"<{sentence}>")]
            gaps = [start + mark.step for start in starts for mark in rule.marks]
            expected += [rule.weight * gaps.count(gap) for gap in range(1, len(sentence) + 2)]
        assert scores == expected, spell_rule(rule)


def first_start_and_last_end(before, repeated, after, text):
    """For each run of the repeated test that has a match: where the repeat starts and ends."""
    for run in re.finditer(f"{repeated}+", text):
        starts = [i for i in range(*run.span()) if re.search(f"{before}$", text[:i])]
        ends = [i + 1 for i in range(*run.span()) if re.match(after, text[i + 1 :])]
        if starts and ends and starts[0] < ends[-1]:
            yield starts[0], ends[-1]


@pytest.mark.parametrize("seed", range(20))
def test_one_repeat_is_found_wherever_the_windows_are_cut(seed):
    random, rules = Random(seed), []
    for number in range(12):
        before, after = (random.choices([*LEMMAS, ANY], k=random.randrange(4)) for _ in range(2))
        marks = (Mark(len(before) + side, Marker("open", f"t{number}")) for side in (0, 1))
        rules.append(Rule((*before, Repeat(random.choice(LEMMAS)), *after), tuple(marks), 1.0))
    lengths = [1, 2, 3, 7, 55, 64, 130]
    sentences = [
        "".join(random.choice("01234567") * random.choice(lengths) for _ in range(6))
        for _ in range(4)
    ]
    for rule, scores in zip(rules, compiled_scores(rules, sentences), strict=True):
        at, expected = rule.marks[0].step, []
        before, after = ("".join(map(as_regex, s)) for s in (rule.steps[:at], rule.steps[at + 1 :]))
        for sentence in sentences:
            runs = first_start_and_last_end(
                before, as_regex(rule.steps[at].pattern), after, sentence
            )
            gaps = [gap for run in runs for gap in run]
            expected += [gaps.count(gap) for gap in range(len(sentence) + 1)]
        assert scores == expected, spell_rule(rule)


def scores_of(line, *sentences):
    return compiled_scores(list(parse_rules(f"{line} +1", "test")), sentences)[0]


def test_a_repeat_takes_its_longest_match():
    assert scores_of("<x> a+", B + A + A + B + A) == [0, 1, 0, 0, 1, 0]


def test_a_pattern_stays_inside_its_sentence():
    assert scores_of("a <x> _* b", A, B) == [0, 0, 0, 0]


def test_the_start_of_a_sentence_alone_loses_to_a_longer_match():
    assert scores_of("^ (a)* <x>", A + B, B) == [0, 1, 0, 1, 0]


def test_a_repeat_over_a_hundred_thousand_tokens():
    scores = scores_of("<x> (a | a b)+ <x> c", A * 100_000 + C)
    assert np.flatnonzero(scores).tolist() == [0, 100_000]


def test_a_dozen_optional_wildcards():
    scores = scores_of(f"a {'_? ' * 12} <x> b", A * 50_000 + B)
    assert np.flatnonzero(scores).tolist() == [50_000]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("<x> a? _*", "optional"),
        ("<x> (a{100}){100}", "too large"),
        ("<x> a{999999999}", "too large"),
        ("<x> " + "&".join(["(a|b|c)"] * 9), "too many choices"),
    ],
)
def test_rules_that_cannot_be_compiled_are_refused_with_their_line(line, cause):
    with pytest.raises(InputError, match=f"test:1: .*{cause}"):
        scores_of(line, A)


def skipping_step(random):
    return SKIP if random.random() < 0.3 else random_test(random, 1)


@pytest.mark.parametrize("step", [random_pattern, skipping_step])
@pytest.mark.parametrize("count", [8, 600])  # many rules make wide nodes
def test_a_relation_s_rule_counts_once_for_a_sentence_that_has_it(step, count):
    random = Random(count)
    rules = [
        Rule(steps, (Mark(len(steps) - (END in steps), Marker("link", f"r{i % 7}")),), weight)
        for i, (steps, _, weight, *_) in enumerate(random_rules(random, count, step))
    ]
    compiled = compile_rules([rule._replace(layer="relations") for rule in rules])
    sentences = ["".join(random.choices("01234567", k=random.randint(1, 7))) for _ in range(10)]
    if step is skipping_step:  # around the border between a place's two words, and up to the end
        sentences += ["0" * before + own for before in (58, 61, 62, 119) for own in sentences[:4]]
    (level,) = compiled.levels
    wanted = np.zeros((len(sentences), len(level.columns)))
    for rule in rules:
        regex = re.compile("".join(map(as_regex, rule.steps)))
        has = [bool(regex.search(f"<{sentence}>")) for sentence in sentences]
        wanted[has, level.columns.of_marker(rule.marks[0].marker)[0]] += rule.weight
    scores = sentence_scores(level.scorer, compiled.plain_links, items_of(compiled, sentences))
    assert scores.tolist() == wanted.tolist()
