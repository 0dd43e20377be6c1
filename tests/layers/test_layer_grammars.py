"""Hand-written rules for relations and events."""

import random
import re
from itertools import permutations
from pathlib import Path

import pytest

from patternner.errors import GrammarError
from tests.examples import tagged

ENTITIES = """\
language en
list people = Ada, Ben
list firms = Acme, Globex
<pers> @people </pers>
<org> @firms </org>
"""
RULES = """\
ARG1:pers , NOUN of ARG2:org => works_for
triggers:
<Hire> 'hired' </Hire>
<Employer> [org] </Employer> TRIGGER:Hire
TRIGGER:Hire <Person> [pers] </Person>
"""
FORCES = ["", "", "", "must ", "never "]


def facts(document):
    events = [
        (event.type, *((argument.role, document.words(argument)) for argument in event.arguments))
        for event in document.events
    ]
    return [*map(document.triple, document.relations), *events]


def test_a_grammar_alone(grammar):
    assert facts(grammar(ENTITIES + RULES)("Ada, director of Acme, left. Globex hired Ben.")) == [
        ("Ada", "works_for", "Acme"),
        ("Hire", ("Employer", "Globex"), ("Person", "Ben")),
    ]


def test_a_grammar_overrules_a_book_which_fills_in_the_rest(book, write):
    rules = "never ARG2 'hired' ARG1 => works_for\nARG1 'criticised' ARG2 => dislikes\n"
    rules += "TRIGGER:Hire <Recruit> [pers] </Recruit>\ntriggers:\n<Start> 'joined' </Start>"
    both = book.with_grammar(write(rules))
    assert facts(both("Hooli hired Eva today.")) == [
        ("Hire", ("Employer", "Hooli"), ("Recruit", "Eva"))
    ]
    assert facts(both("Tom criticised Acme.")) == [("Tom", "dislikes", "Acme")]
    relation, event = facts(both("Then Tom joined Acme."))
    assert (relation[1], event[0]) == ("works_for", "Start")


def test_random_rules_for_relations_agree_with_regular_expressions(grammar):
    """In a pair's sentence, H and T are a head and a tail of the type p; h and t, of q."""
    chance, related = random.Random(0), 0
    heads, tails = {"ARG1": "[Hh]", "ARG1:p": "H"}, {"ARG2": "[Tt]", "ARG2:q": "t"}
    fillers = {"a": "a", "b?": "b?", "_": ".", "...": ".*", "other:p": "P", "[q]": "Q", "": ""}
    steps = heads | tails | fillers
    for _ in range(25):
        rules = []
        for _ in range(6):
            first, second = chance.sample([chance.choice([*heads]), chance.choice([*tails])], 2)
            before, between = chance.choice(["", "", "a"]), chance.choice([*fillers])
            rules.append(
                (chance.choice(FORCES), [before, first, between, second], chance.choice("xy"))
            )
        book = grammar("\n".join(f"{force}{' '.join(parts)} => {to}" for force, parts, to in rules))
        letters = chance.choices("abPQ", k=7)
        places = [i for i, letter in enumerate(letters) if letter in "PQ"]
        expected = set()
        for head, tail in permutations(range(len(places)), 2):
            seen = letters.copy()
            seen[places[head]] = "Hh"[letters[places[head]] == "Q"]
            seen[places[tail]] = "Tt"[letters[places[tail]] == "Q"]
            fired = [r for r in rules if re.search("".join(map(steps.get, r[1])), "".join(seen))]
            barred = {name for force, _, name in fired if force == "never "}
            left = sorted((r for r in fired if r[2] not in barred), key=lambda r: r[0] != "must ")
            expected |= {(name, head, tail) for _, _, name in left[:1]}
        text = " ".join(letters).replace("P", "<p>P</p>").replace("Q", "<q>Q</q>")
        assert {relation[:3] for relation in book(tagged(text)).relations} == expected
        related += len(expected)
    assert related > 25


def marked(rules, letters):
    """By brute force: `never`, then `must`, then the rest; leftmost, longest, first."""
    spans = [
        (start, start + len(body), name, force)
        for force, before, body, name in rules
        for start in range(len(letters))
        if re.match(f"(?s:.{{{start}}})(?<={''.join(before)}){''.join(body)}", letters)
    ]
    barred, chosen = {span[:3] for span in spans if span[3] == "never "}, []
    for force in ("must ", ""):
        for start, end, name, strength in sorted(spans, key=lambda span: (span[0], -span[1])):
            is_free = all(end <= taken[0] or taken[1] <= start for taken in chosen)
            if strength == force and is_free and (start, end, name) not in barred:
                chosen.append((start, end, name))
    return sorted(chosen)


def test_random_rules_for_events_agree_with_brute_force(grammar):
    """In a trigger's sentence, its words are capitals."""
    chance, arguments = random.Random(0), 0
    spelled = {"[aA]": "a", "[bB]": "b", ".": "_", "[AB]": "TRIGGER", "[ab]": "!TRIGGER"}
    for _ in range(25):
        layers = {
            layer: [
                (
                    chance.choice(FORCES),
                    chance.choices(tests, k=chance.randint(0, 1)),
                    chance.choices(tests, k=chance.randint(1, 2)),
                    chance.choice("xy"),
                )
                for _ in range(4)
            ]
            for layer, tests in (("triggers", [*spelled][:3]), ("arguments", [*spelled]))
        }
        layers["triggers"].append(("", [], ["[aA]"], "x"))
        lines = []
        for layer, rules in layers.items():
            lines.append(f"{layer}:")
            for force, *parts, name in rules:
                before, body = (" ".join(map(spelled.get, tests)) for tests in parts)
                lines.append(f"{force}{before} <{name}> {body} </{name}>")
        letters = "".join(chance.choices("abb", k=6))
        expected = [
            (
                s,
                e,
                name,
                marked(layers["arguments"], letters[:s] + letters[s:e].upper() + letters[e:]),
            )
            for s, e, name in marked(layers["triggers"], letters)
        ]
        found = [
            (s // 2, (e + 1) // 2, name, [(a.start // 2, (a.end + 1) // 2, a.role) for a in roles])
            for name, (s, e), roles, _ in grammar("\n".join(lines))(" ".join(letters)).events
        ]
        assert found == expected
        arguments += sum(len(event[3]) for event in found)
    assert arguments > 25


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("relations level 2:\nARG1 of ARG2 => x", "do not nest"),
        ("<x> side:after </x>", "and this one is for entities. A heading"),
        ("ARG1&commas:0 of ARG2 => x", "holds only in rules for arguments"),
        ("TRIGGER <x> side:left </x>", "comes one of before, after"),
        ("match: Ada left => x(Ben, Ada)", "does not have “Ben”"),
        ("match: Ada left => x(Role: Ada)", "write relation(head, tail)"),
        ("match: Ada left => x(Ada, left", "write relation(head, tail)"),
    ],
)
def test_faults(grammar, line, said):
    with pytest.raises(GrammarError, match=re.escape(said)):
        grammar(line)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("ARG1:per of ARG2 => x", "no entity of the type per is found. Did you mean pers?"),
        ("ARG1 of ARG1 => x", "cannot stand twice"),
        ("ARG1 works ARG2 => x", "the lemma of works is work"),
        ("TRIGGER <x> _ </x>", "no rule finds a trigger"),
        ("triggers:\n<E> a </E>\nTRIGGER:F <x> _ </x>", "no trigger of the type F"),
    ],
)
def test_warnings(grammar, line, said):
    with pytest.warns(UserWarning, match=re.escape(said)):
        grammar(ENTITIES + line)


def test_examples_state_relations_and_events(run):
    examples = """\
match: Ada, director of Acme => works_for(Ada, Acme)
match: <pers>Zed, Jr</pers>, boss of <org>Zork</org> => works_for("Zed, Jr", Zork)
match: Acme hired Ada. => Hire(hired, Employer: Acme), Hire(hired, Person: Ada)
no match: Acme hired Ada. => Hire(hired, Person: Acme)
match: Ada left Acme => works_for(Ada, Acme)
no match: Acme hired Ada. => Hire(hired, Person: Ada)
no match: they hired us
no match: Ada left Acme => work_for(Ada, Acme)
"""
    Path("g.rules").write_text(examples + ENTITIES + RULES)
    assert run("check g.rules", status=1).out.splitlines() == [
        "g.rules:5: did not find works_for(Ada, Acme); found nothing",
        "g.rules:6: should not have found Person “Ada” of Hire “hired”",
        "g.rules:7: should not have found trigger Hire “hired”",
        "g.rules:8: no rule marks work_for, so this tests nothing. Did you mean works_for?",
        "6 rules, 8 examples, 4 failed",
    ]


def test_dead_and_shadowed_rules_beside_a_book(run):
    rules = "ARG1 'joined' ARG2 => x\nARG1:pers 'joined' ARG2 => y\nARG1 'left' ARG2 => z\n"
    Path("g.rules").write_text(rules + "match: Then Tom joined Acme. => x(Tom, Acme)")
    out = run("check g.rules dev.jsonl --model book").out
    assert "g.rules:2: shadowed" in out and "g.rules:3: dead" in out and "g.rules:1" not in out
