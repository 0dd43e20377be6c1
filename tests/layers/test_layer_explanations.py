"""Why a relation, a trigger or an argument was found, and why not."""

import json
import math
import random
import re
from dataclasses import replace

import pytest

from patternner import Relation, Span
from patternner.explain import causes
from patternner.layers import why_not
from patternner.layers.findings import Finding
from patternner.layers.relations.layer import WRONG_TYPES
from tests.examples import hand_made, tagged

PAIR = tagged("<pers>Ada</pers> of <org>Acme</org>")
ADA, ACME = Span(0, 3), Span(7, 11)


def ask(book, name=None, pair=(ADA, ACME), document=PAIR, min_score=0.0):
    (explanation,) = book.explain(document, min_score=min_score).ask(ADA, name, "relations", pair)
    return explanation


def test_all_that_is_found_is_explained(book):
    account = book.explain("Hooli hired Eva today.")
    assert account.document == book("Hooli hired Eva today.")
    layers = [why.claim.layer for why in account.explanations()]
    assert layers == [*["entities"] * 2, "relations", "triggers", *["arguments"] * 2]
    assert all(why.found and why.margin > 0 for why in account.explanations())
    (relation,), (event,) = account.document.relations, account.document.events
    asked = [account.why(relation), account.why(event), account.why(event, event.arguments[0])]
    assert asked == account.explanations()[2:5]


def test_a_pair_gets_each_line_that_matches_it_once():
    """The oracle is Python's `re`, on sentences of letters in which H and T are the pair."""
    chance, steps = random.Random(0), {"a": "a", "b": "b", "_": ".", "...": ".*", "a+": "a+"}
    steps |= {"ARG1": "H", "ARG2": "T"}
    for _ in range(10):
        rules = [
            (chance.choices(list(steps), k=chance.randint(0, 3)), name, chance.uniform(-3, 3))
            for name in ("x", "y", "no relation") * 5
        ]
        rules = [rule for rule in rules if set(rule[0]) != {"..."}] + [([], "x", 0), ([], "y", 0)]
        lines = (f"{' '.join(parts)} => {name} {weight:+.3f}" for parts, name, weight in rules)
        letters = chance.sample([*chance.choices("ab", k=4), "H", "T"], 6)
        document = tagged(re.sub("[HT]", r"<e>\g<0></e>", " ".join(letters)))
        pair = [Span(2 * letters.index(letter), 2 * letters.index(letter) + 1) for letter in "HT"]
        sums = dict.fromkeys(("x", "y", "no relation"), 0.0)
        for parts, name, weight in rules:
            if re.search("".join(map(steps.get, parts)), "".join(letters)):
                sums[name] += round(weight, 3)
        book, (best, second, _) = hand_made("\n".join(lines)), sorted(sums, key=sums.get)[::-1]
        for name in "xy":
            why = ask(book, name, pair, document)
            assert why.chosen.score == pytest.approx(sums[best])
            assert why.rival.score == pytest.approx(sums[second if name == best else name])
            odds = math.exp(sums[name]) / sum(map(math.exp, sums.values()))
            assert why.claim.score == pytest.approx(odds, abs=1e-3)


def test_a_relation_that_loses_to_its_reverse():
    why = ask(hand_made("ARG1 of => owns +1\nARG2 of => employs +2"), "owns")
    assert (why.found, why.remark, why.instead.type) == (False, why_not.REVERSED, "employs")
    assert why.weights_agree and why.margin == 1


def test_what_else_keeps_a_pair_apart(book):
    plain = hand_made("ARG1 ... ARG2 => owns +1")
    assert ask(plain, min_score=0.9).remark == why_not.TOO_LOW
    assert ask(plain, pair=(ADA, Span(4, 6))).remark == why_not.NOT_ENTITIES
    assert ask(book, "works_for", (ACME, ADA)).remark == WRONG_TYPES
    given = replace(PAIR, relations=(Relation("likes", 1, 0),))
    assert ask(plain, document=given).remark == causes.IN_THE_INPUT
    for between, remark in ((" and" * 81, why_not.TOO_FAR), (" left.\n\n", why_not.APART)):
        far = tagged(f"<pers>Ada</pers>{between} <org>Acme</org>")
        assert ask(plain, None, (ADA, Span(*far.entities[1][:2])), far).remark == remark


def test_entities_may_be_renamed_or_end_inside_a_token():
    book = hand_made("ARG1:pers of ARG2 => owns +1").renamed({"pers": "P"})
    *_, why = book.explain(tagged("<P>Ada</P>m of <org>Acme</org>")).explanations()
    assert (why.claim.type, why.margin) == ("owns", 1)


def test_an_inner_argument_is_explained_at_its_own_level():
    book = hand_made(
        "triggers:\n<E> go </E> +9\narguments:\n<no entity> +1\nTRIGGER <x> a <in x> b </x> +9\n"
        "arguments level 2:\n<no entity> +1\n<y> b&within:x </y> +4"
    )
    *_, inner = book.explain("go a b").explanations()
    assert inner.claim[:3] == (5, 6, "y")
    assert (inner.chosen.score, inner.rival.score, inner.rival.entities[0][:2]) == (9, 4, (3, 6))


def test_a_path_shows_the_facts_that_it_followed():
    facts = [("Ada", "mother", "Eva"), ("Eva", "owns", "Acme")]
    book = hand_made("=> heir -1\nmother . owns => heir +3").with_facts(facts)
    assert (ask(book).margin, ask(book).chains) == (2, (tuple(facts),))
    assert "Eva → owns → Acme" in book.explain(PAIR)._repr_html_()
    assert not ask(book, pair=(ACME, ADA)).chains


def test_descriptors(grammar):
    rules = "ARG1 <descriptor> of </descriptor> +2\nARG2 <descriptor> of </descriptor> +1"
    account, words = grammar(rules).explain(PAIR), Span(4, 6)
    why = account.why(account.document.relations[0])
    assert (why.claim.layer, why.margin) == ("descriptors", 4)
    assert [why] == account.ask(words) == account.ask(ADA, None, "relations", (ADA, ACME))
    (back,) = account.ask(words, None, "descriptors", (ACME, ADA))
    assert (back.remark, back.instead) == (why_not.REVERSED, why.claim)
    ruled = grammar("ARG1 <descriptor> of </descriptor>\nARG1 <descriptor> _ </descriptor> ARG2")
    *_, why = ruled.explain(PAIR).explanations()
    assert (why.rule.line, [rule.line for rule in why.losers]) == (1, [2])


def test_a_grammar_names_its_winner_and_its_losers(grammar):
    book = grammar(
        "ARG1 of ARG2 => visits\nmust ARG1 ... ARG2:org => owns\nnever ARG1 ... ARG2 => hates\n"
        "triggers:\n<E> of </E>\n<F> of [org] </F>\nnever <F> of _ </F>\n"
        "TRIGGER <x> _ </x>\nTRIGGER <y> _ </y>"
    )
    account = book.explain(PAIR)
    lines = [(e.rule.line, [r.line for r in e.losers]) for e in account.explanations()[2:]]
    assert lines == [(2, [1]), (5, [6]), (8, [9])]
    assert (ask(book, "hates").remark, ask(book, "hates").rule.line) == (causes.FORBIDDEN, 3)
    assert (ask(book, "visits").remark, ask(book, "visits").rule.line) == (causes.OVERRULED, 2)
    assert account.why(Finding(4, 11, "F", "triggers")).rule.line == 7
    assert account.ask(ACME, "y")[0].instead.type == "x"


@pytest.mark.parametrize(
    ("asked", "status", "said"),
    [
        ("--layer relations", 0, "Found: works_for “Eva” → “Hooli”"),
        ("--pair Hooli Eva", 0, "between entities of these types"),
        ("--pair Tom Acme --type works_for", 0, "Asked for: works_for"),
        ("--why-not criticised --type Hire", 0, "Not found: trigger Hire “criticised”"),
        ("--why-not today --trigger hired", 0, "“today” of Hire “hired”"),
        ("--why-not Tom --trigger criticised", 0, "Its trigger was not found"),
        ("--why-not Tom --layer arguments", 0, "No trigger was found"),
        ("--why-not today --type Persn", 2, "Did you mean Person?"),
        ("--layer relation", 2, "Did you mean relations?"),
        ("--trigger hired", 2, "goes with --why-not"),
    ],
)
def test_the_command(run, asked, status, said):
    text = "Hooli hired Eva today. Tom criticised Acme."
    ran = run(f"explain '{text}' --model book {asked}", status=status)
    assert said in ran.out + ran.err


def test_annotate_explains_every_layer(run):
    record = json.loads(run("annotate --model book --explain", "Hooli hired Eva today.").out)
    assert record["relations"] and record["events"]
    relation, argument = record["explanations"][2], record["explanations"][-1]
    assert (relation["head"]["text"], argument["trigger"]["text"]) == ("Eva", "hired")
    (gap,) = relation["chosen"]["gaps"]
    total = sum(rule["weight"] for rule in gap["rules"])
    assert total == pytest.approx(relation["chosen"]["score"])


def test_an_argument_is_not_sought_in_another_sentence():
    book = hand_made("triggers:\n<Go> 'left' </Go> +9\narguments:\n<Who> 'she' </Who> +9")
    text = "She sang. Then he left."
    for span, remark in ((Span(0, 3), why_not.ELSEWHERE), (Span(4, 14), why_not.OVER_THE_END)):
        (why,) = book.explain(text).ask(span, "Who", "arguments", [Span(18, 22)])
        assert why.remark == remark
