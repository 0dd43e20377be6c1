from itertools import groupby
from random import Random

import pytest

from patternner.book.layout import in_order, rule_lines
from patternner.errors import InputError, PatternnerError
from patternner.kernels.engine import fold, has_letter
from patternner.rules.compile import compile_rules
from patternner.rules.lint import unknown_names
from patternner.rules.parse import parse_rules
from patternner.rules.rule import OUTSIDE, Both, Choice, Mark, Marker, Not, Repeat, Rule
from patternner.rules.spell import rule_id, spell_line, spell_rule
from patternner.text.places import RELATIVES
from patternner.text.spelling import normal
from patternner.text.vocabulary import ANY, END, START, Item

HOSTILE = [
    *["travel", "Paris", "NOUN", "must", "never", "level", "in", "no", "entity", "marker", "_"],
    *["__", "a_", "l'", "l’", "aujourd'hui", "U.S.", "a-", "-a", "creative-work", "pers.ind"],
    *[
        "股份",
        "हिन्दी",
        "İzmir",
        "ß",
        "ǅ",
        "e\u0301",
        "😀",
        "²",
        "1",
        "1.5",
        "+1.50",
        "1e5",
        "shape",
    ],
    *"#\"'\\<>{}[]()|&!?+*^$@~/:,.;−",
    *["a b", " ", "a\tb", "a\nb", "a\rb", "a\u2028b", "a\x85", "\x00", "\x1b[31m", "\u00a0"],
    *["\ud800", "<pers>", "no entity", "in pers", "shape:Xx", "a#b", '\\"', "# support 1"],
]


def parse(line):
    (rule,) = parse_rules(line, "people.rules")
    return rule


def random_item(random):
    kind = random.choice(["form", "lemma", "lower", "prefix", "suffix", "shape", "list", "class"])
    word = random.choice(HOSTILE)
    if kind in ("form", "prefix", "suffix", "lower", "lemma"):
        word = fold(normal(word)) if kind in ("lower", "lemma") else normal(word)
    word += ".word" * (kind == "list")
    item = Item("form" if kind == "lemma" and not has_letter(word) else kind, word)
    related, entity = Item(random.choice(RELATIVES), item), Item("entity", f"{word}.first")
    return random.choice([*[item] * 5, related, entity, Item("tag", "NUM"), ANY])


def random_test(random):
    item, second = random_item(random), random_item(random)
    either = Choice(((item,), (second,)))
    both = Both((Not(item), second, either))
    return random.choice([item, item, item, Not(item), either, both, Not(both), Not(Not(either))])


def random_pattern(random, depth=2):
    kind = random.randrange(4) if depth else 0
    if kind < 2:
        return random_test(random)
    inner = random_pattern(random, depth - 1)
    if kind == 2:
        return Choice(
            ((inner, random_test(random)), (random_test(random),))[: random.randint(1, 2)]
        )
    return Repeat(inner, *random.choice([(0, 1), (0, None), (1, None), (2, None), (1, 3), (2, 2)]))


def random_rule(random):
    def marker(*kinds):
        return Marker(random.choice(kinds), random.choice(HOSTILE))

    def number():
        return random.choice([0.0, 2.1, -0.05, 1e-7, -1e6, 1 / 3])

    def weight_list():
        gaps = [(), (marker("open", "close"),), (marker("close"), marker("open"))]
        return tuple((gap, number()) for gap in random.sample(gaps, random.randint(0, 3)))

    body = [random_pattern(random) for _ in range(random.randint(0, 3))]
    before, after = [START] * (random.random() < 0.2), [END] * (random.random() < 0.2)
    places = sorted(random.choices(range(len(body) + 1), k=random.randint(1, 3)))
    marks = tuple(
        Mark(len(before) + at, random.choice([OUTSIDE, *[marker("open", "close", "inside")] * 5]))
        for at in places
    )
    weight = random.choice([None, number(), tuple(weight_list() for _ in set(places))])
    counts = random.choice([(None, None), (41, 0.925), (5, 1.0)])
    return Rule((*before, *body, *after), marks, weight, *counts, level=random.randint(1, 3))


def test_what_is_spelled_is_read_back():
    random = Random(0)
    rules = [random_rule(random) for _ in range(2000)]
    rules = [rule for _, run in groupby(rules, lambda r: r.section) for rule in in_order(list(run))]
    text = "\n".join(rule_lines(rules, {})).encode().decode()
    for read, rule in zip(parse_rules(text, ""), rules, strict=True):
        assert read._replace(line=0) == rule, spell_line(rule)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("  to\t<loc>PROPN   +2.1 # why not", "to <loc> PROPN +2.10"),
        ("to <loc> PROPN −2,5", "to <loc> PROPN -2.50"),
        ("<pers> PROPN , (of|from) +1", '<pers> PROPN "," (of | from) +1'),
        ("<amount> 100 +1", '<amount> "100" +1'),
        ("pre\u0301sident <pers> +1", "président <pers> +1"),
        ("l’ <org> +1", "l' <org> +1"),
        ("to\u00a0<loc>\u00a0+1", "to <loc> +1"),
    ],
)
def test_rules_as_people_type_them(typed, meant):
    assert parse(typed) == parse(meant)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_and_levels_followed(line_end):
    lines = ["# people", "", "<pers> PROPN +1", "level 2:  # inner", "<first> PROPN +1"]
    rules = parse_rules(line_end.join(lines), "")
    assert [(rule.line, rule.level) for rule in rules] == [(3, 1), (5, 2)]


def test_an_id_depends_on_what_a_rule_says_and_not_on_its_weight():
    rule = parse("to <loc> PROPN +1")
    assert rule_id(rule) == rule_id(parse("to  <loc> (PROPN) -3 # support 9, confidence 0.5"))
    assert len({rule_id(r) for r in (rule, rule._replace(level=2), parse("to <org> PROPN"))}) == 3


def test_an_error_shows_its_place_and_what_may_be_meant():
    with pytest.raises(InputError) as caught:
        list(parse_rules("# people\nmeet <pers> PROPM +1", "people.rules"))
    assert str(caught.value) == (
        "people.rules:2:13: there is no part of speech named PROPM. Did you mean PROPN? "
        'For the word itself, write "PROPM".\n'
        "    meet <pers> PROPM +1\n"
        "                ^"
    )


@pytest.mark.parametrize(
    ("line", "at", "cause"),
    [
        ("<pers> shap:Xx +1", "shap", "Did you mean shape:?"),
        ("to <loc> Paris +1", "Paris", 'write "Paris"'),
        ("to PROPN +1", "to", "no marker"),
        ("<pers> (a | b +1", "+1", "expected a test"),
        ("<pers> (a | b", "(", "never closed"),
        ("<pers> (a | ) +1", "(", "choice is empty"),
        ("(a <pers> b) +1", "<pers>", "inside a group"),
        ("<pers PROPN +1", "<pers", "expected a marker"),
        ('<pers> "Ada +1', '"Ada', "expected a test"),
        ("<pers> “Ada” +1", "“", "straight quotes"),
        ('<pers> "" +1', '""', "nothing between"),
        (r'<pers> "\d" +1', '"', "backslash"),
        ("<pers> a{3,2} +1", "{", "at least m"),
        ("<pers> !(a b) +1", "!", "one token"),
        ("<pers> a +1 b", "b", "follow the weight"),
        ("<pers> a +1e9", "+", "at most"),
        ("a ^ <pers> +1", "a", "must come first"),
        ("$ <pers> +1", "$", "must come last"),
        ("<pers> a {<in pers> +1}", "<in", "a list weighs"),
    ],
)
def test_mistakes_are_pointed_at(line, at, cause):
    with pytest.raises(InputError) as caught:
        parse(line)
    assert cause in caught.value.cause
    assert caught.value.column == line.index(at) + 1


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ("meet a @tittle <pers> +1", 8, "no word list named @tittle. Did you mean @title?"),
        ("@title !@titl <pers> +1", 9, "no word list named @titl."),
        ("~mayor <pers> +1", 1, "no word class named ~mayor."),
        ("<time> number:yaer +1", 8, "Did you mean number:year?"),
    ],
)
def test_unknown_names_are_refused(line, column, cause):
    (fault,) = unknown_names([parse(line)], {"people.rules": line}, ["title"], None, [])
    assert cause in fault.cause
    assert fault.column == column


def test_deep_nesting_is_refused_without_recursion():
    for opening in "(!":
        with pytest.raises(InputError, match="nested"):
            parse(f"<x> {opening * 5000}a")


def test_a_damaged_rule_either_loads_or_is_explained():
    random, refused = Random(1), 0
    for _ in range(1500):
        line = list(spell_line(random_rule(random)))
        for _ in range(random.randint(1, 2)):
            at = random.randrange(len(line))
            line[at : at + random.randrange(3)] = random.choice(["", *HOSTILE])
        try:
            rules = list(parse_rules("".join(line), "fuzz"))
            compile_rules(rules)
        except PatternnerError:
            refused += 1
        else:
            assert all(spell_rule(parse(spell_line(r))) == spell_rule(r) for r in rules)
    assert 0 < refused < 1500
