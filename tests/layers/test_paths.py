"""Paths through known facts, as evidence for relations."""

import json
import random
import shutil
from itertools import combinations, pairwise, permutations, product

import numpy as np
import pytest
from scipy.sparse import csc_array

import patternner
from patternner import PatternnerError
from patternner.formats.tables.facts import Fact, facts_text, read_facts
from patternner.layers.paths import fact_graph
from patternner.layers.paths.fact_graph import FactGraph
from patternner.learn.paths import conjunctions
from patternner.rules.grammar_warnings import unknown_relations
from patternner.rules.parse import parse_rules
from patternner.rules.paths import Edge, edges_of, path_item
from patternner.rules.spell import spell_rule
from tests.examples import markup
from tests.layers.stories import story
from tests.verdicts.helpers import listed

BROTHER = "[pers {}] was a biologist. His brother, [pers {}], was a poet."
COMPANION = "[pers {}] was a biologist. His companion, [pers {}], was a poet."
IN_COMMON = [("Bob Smith", "brother", "John"), ("Bill Smith", "brother", "John")]
BOB = story(COMPANION.format("Bob Smith", "Bill Smith"))


def families():
    """A companion is a brother only where the two have a brother in common."""
    for letters in map("".join, product("bdklmn", "aeiou")):
        one, two, three, *others = (f"{initial}{letters}x" for initial in "ABCDEFG")
        yield story(BROTHER.format(one, three), ("brother", 0, 1))
        yield story(BROTHER.format(two, three), ("brother", 0, 1))
        yield story(COMPANION.format(one, two), ("brother", 0, 1))
        for pair in pairwise(others):
            yield story(COMPANION.format(*pair))


def mine(**settings):
    chosen = {"language": "en", "given_entities": True, "max_rules": 300, "paths": True}
    return patternner.mine(families(), **chosen | settings)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paths") / "book"
    mine().save(folder)
    return folder


@pytest.fixture(scope="module")
def book(saved):
    return patternner.load(saved)


def types(document):
    return [relation.type for relation in document.relations]


def test_a_brother_in_common_settles_what_a_companion_is(book):
    """The implicit relation of Culotta, McCallum and Betz (2006), section 5.4."""
    assert types(book(story(BROTHER.format("Bob Smith", "Bill Smith")))) == ["brother"]
    assert types(book(BOB)) == []
    assert types(book.with_facts(IN_COMMON)(BOB)) == ["brother"]
    (explanation,) = book.with_facts(IN_COMMON).explain(BOB).explanations()[2:]
    assert explanation.chains == (tuple(IN_COMMON),)


def test_the_fact_that_is_being_judged_is_no_evidence(book):
    both_ways = [("Bob Smith", "brother", "Bill Smith"), ("Bill Smith", "brother", "Bob Smith")]
    assert types(book.with_facts([*both_ways, IN_COMMON[0]])(BOB)) == []


def test_the_first_pass_gives_facts_to_its_own_document_only(book):
    sure = story(BROTHER.format("Bob Smith", "John"))
    both = story(
        BROTHER.format("Bob Smith", "John") + "\n\n" + COMPANION.format("Bob Smith", "Bill Smith")
    )
    book = book.with_facts(IN_COMMON[1:])
    assert (2, 3) in [relation[1:3] for relation in book(both).relations]
    without_first_pass = book.with_facts(fact_score=1)(both)
    assert (2, 3) not in [relation[1:3] for relation in without_first_pass.relations]
    assert list(map(types, book.pipe([sure, BOB]))) == [["brother"], []]


def test_an_entity_is_known_by_its_ref_or_else_by_its_name(book):
    facts = [("BOB  smith", "Brother", "John"), ("Q7", "brother", "john")]
    linked = BOB.with_entities([BOB.entities[0], BOB.entities[1]._replace(ref="Q7")])
    assert types(book.with_facts(facts)(linked)) == ["brother"]
    assert types(book.with_facts(IN_COMMON)(linked)) == []


def test_only_a_names_file_has_the_facts_and_the_book_opens_without_it(saved, tmp_path):
    def quoting(folder):
        return {file.name for file in folder.glob("*.*") if "Abax" in file.read_text("utf-8")}

    assert (
        "names.facts.tsv" in quoting(saved) <= {"names.facts.tsv", "names.rules", "names.lists.tsv"}
    )
    mine(names=False, facts=IN_COMMON).save(tmp_path / "shared")
    assert not quoting(tmp_path / "shared")
    assert not patternner.load(tmp_path / "shared").contents.facts
    shutil.copytree(saved, tmp_path / "copy", ignore=shutil.ignore_patterns("names.*"))
    with pytest.warns(UserWarning, match="lacks its files names"):
        copy = patternner.load(tmp_path / "copy")
    assert types(copy.with_facts(IN_COMMON)(BOB)) == ["brother"]


def test_a_path_is_listed_and_takes_a_verdict_and_a_hand_edit(saved, tmp_path, run):
    shutil.rmtree("book")
    shutil.copytree(saved, "book")
    patternner.write([BOB], "jsonl", tmp_path / "bob.jsonl")
    (tmp_path / "facts.csv").write_text("\n".join(map(",".join, IN_COMMON)))

    def found():
        record = json.loads(run("annotate bob.jsonl --model book --facts facts.csv").out)
        return [relation["type"] for relation in record.get("relations", ())]

    assert found() == ["brother"]
    asked = f"explain '{markup(BOB)}' --tagged --model book --layer relations"
    assert "Found: brother" in run(f"{asked} --facts facts.csv").out
    assert "Found: brother" not in run(asked).out
    ids = {line["rule"]: key for key, line in listed(run).items()}
    for answer in ("brother", "no relation"):
        run(f"rules reject {ids[f'brother . ^brother => {answer}']} --model book")
    assert found() == []
    with (tmp_path / "book" / "mined.rules").open("a") as file:
        file.write("brother . ^brother => twin +30\n")
    assert found() == ["twin"]


def test_facts_that_would_change_nothing_are_refused(book, grammar):
    with pytest.raises(PatternnerError, match="Mine with --paths"):
        grammar("ARG1 of ARG2 => x").with_facts(IN_COMMON)
    with pytest.raises(PatternnerError, match="is no fact"):
        book.with_facts(IN_COMMON[0])
    with pytest.raises(PatternnerError, match="evidence for relations"):
        patternner.mine([BOB], language="en", facts=IN_COMMON)


@pytest.mark.parametrize(
    "line",
    [
        "father . sibling . son => cousin",
        '^"works for" . "must" => no relation',
        "father . ^father & mother . ^mother => brother",
        'ARG1&path:"a . ^b" ... companion ARG2 => c',
        'ARG1 "." ARG2 => c',
    ],
)
def test_a_path_has_one_spelling(line):
    assert [spell_rule(rule) for rule in parse_rules(f"{line} +1", "")] == [line]


@pytest.mark.parametrize("line", ["a . b . c . d => e +1", 'ARG1&path:"a" => b +1'])
def test_a_path_has_two_or_three_edges(line):
    with pytest.raises(PatternnerError, match="two or three"):
        list(parse_rules(line, ""))


def test_a_misspelt_relation_in_a_path_is_pointed_out():
    (slip,) = unknown_relations(next(parse_rules("fathr . ^owns => son +1", "")), ["father", "son"])
    assert "Did you mean father?" in slip


def test_odd_names_survive_the_book(tmp_path):
    facts = [Fact("=1", 'a "b" . c', "#x"), Fact("é, è; |", "^r", "'q")]
    (tmp_path / "facts.tsv").write_bytes(facts_text(facts).encode())
    assert read_facts(tmp_path / "facts.tsv") == facts
    edges = [Edge(facts[0].relation, True), Edge(facts[1].relation)]
    assert edges_of(path_item(edges)) == edges


def all_paths(facts, head, tail, most):
    """Every run of facts through distinct entities."""
    steps = [(h, Edge(r), t) for h, r, t in facts] + [(t, Edge(r, True), h) for h, r, t in facts]
    names = {start for start, _, _ in steps}
    hubs = {name for name in names if len({t for h, _, t in steps if h == name != t}) > most}
    if head == tail or {head, tail} <= hubs:
        return
    for size in (1, 2):
        for through in permutations(names - hubs - {head, tail}, size):
            hops = pairwise((head, *through, tail))
            yield from product(*([e for h, e, t in steps if (h, t) == hop] for hop in hops))


@pytest.mark.parametrize("seed", range(12))
def test_paths_are_those_of_a_plain_search(seed, monkeypatch):
    chance, most = random.Random(seed), (3, 4, 100)[seed % 3]
    monkeypatch.setattr(fact_graph, "MOST_NEIGHBOURS", most)
    facts = [Fact(*map(chance.choice, ("abcdefg", "rs", "abcdefg"))) for _ in range(15)]
    graph, count = FactGraph(facts[seed:], FactGraph(facts[:seed])), 0
    for head, tail in product("abcdefgh", repeat=2):
        found = graph.paths(head, tail)
        assert set(found) == set(map(path_item, all_paths(facts, head, tail, most)))
        for path, chain in found.items():
            assert tuple(edges_of(path)) in set(all_paths(chain, head, tail, 100))
        count += len(found)
    assert count


@pytest.mark.parametrize("seed", range(4))
def test_conjunctions_are_those_of_a_plain_search(seed):
    chance = np.random.default_rng(seed)
    has, relation = chance.random((70, 5)) < 0.6, chance.integers(3, size=70)

    def pairs(paths):
        return np.flatnonzero(has[:, paths].all(axis=1))

    def is_wanted(paths, state):
        right = relation[pairs(paths)] == state
        parts = (part for size in range(1, len(paths)) for part in combinations(paths, size))
        best = max((relation[pairs(part)] == state).mean() for part in parts)
        return right.sum() >= 7 and right.mean() > best

    sets = [paths for size in (2, 3) for paths in combinations(range(5), size)]
    wanted = {
        paths: list(pairs(paths)) for paths in sets if is_wanted(paths, 1) or is_wanted(paths, 2)
    }
    found = conjunctions(csc_array(has.astype(np.int8)), relation, 7)
    assert {paths: list(numbers) for paths, numbers in found} == wanted != {}
