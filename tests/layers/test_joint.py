"""Entities and relations chosen together."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import patternner
from patternner import Document, Entity, PatternnerError, Relation, Review, Settings, Span
from patternner.book.contents import Book
from patternner.explain import joint as joint_remarks
from patternner.layers.relations.layer import WRONG_TYPES
from patternner.layers.summary import Summary
from patternner.repair.mending import mend
from patternner.rulebook import RuleBook
from patternner.rules.joint import FEATURES, key_of
from patternner.rules.parse import parse_rules
from patternner.rules.spell import rule_id, spell_line
from patternner.text.pack import Pack
from tests.examples import markup, tagged
from tests.layers.conftest import story

# By its markers alone, Jordan is a place with probability 0.73 and a person with 0.27.
LOCAL = """
<pers> -12
<org> -12
<loc> -12
<in pers> -30
<in org> -30
<in loc> -30
<pers> ("Ada" | "Ben") </pers> +12
<org> ("Acme" | "Hooli") </org> +12
<loc> ("Peru" | "Chile") </loc> +12
<loc> "Jordan" </loc> +12.5
<pers> "Jordan" </pers> +12
=> no relation +3
ARG1 ... join ... ARG2 => works_for +6
ARG1 ... know ... ARG2 => knows +6
"""
SIGNATURES = {"works_for": [["pers", "org"]], "knows": [["pers", "pers"]]}


def written(lines="joint:markers +1"):
    entities, layers = dict.fromkeys(("pers", "org", "loc"), 1), {"relations": {"knows": 1}}
    summary = Summary("", 0, 0, 0, entities, 0, 0, 0, layers, SIGNATURES)
    rules = list(parse_rules(LOCAL + lines, "cues.rules"))
    return RuleBook(Book("en", Settings(), summary, rules, Pack.of("en"), {"country": "Jordan"}))


def types(document):
    return " ".join(entity.type for entity in document.entities)


def facts(document):
    return [" ".join(document.triple(relation)) for relation in document.relations]


def test_a_relation_settles_the_type_of_its_entity():
    alone, together = written("")("Jordan joined Acme."), written()("Jordan joined Acme.")
    assert (types(alone), facts(alone)) == ("loc org", [])
    assert (types(together), facts(together)) == ("pers org", ["Jordan works_for Acme"])
    assert together.entities[0].score == pytest.approx(0.27, abs=0.01)
    assert types(written()("Jordan left Acme.")) == "loc org"


@pytest.mark.parametrize(
    ("line", "text", "before", "after"),
    [
        ("entity(pers) +3", "Jordan left.", "loc", "pers"),
        ("listed(loc, country) -3", "Jordan left Ada.", "loc pers", "pers"),
        ("case(pers, X) +3", "Jordan left.", "loc", "pers"),
        ("length(pers, 1) +3", "Jordan left.", "loc", "pers"),
        ("after(pers, edge) +3", "Jordan left Jordan.", "loc loc", "pers loc"),
        ("before(pers, PUNCT) +3", "Jordan left Jordan.", "loc loc", "loc pers"),
        ("opens(x, X) -3", "Jordan left Jordan.", "loc loc", "loc"),
        ("closes(X, x) -3", "Jordan left.", "loc", ""),
        ("same_name(differ) +3", "Jordan left Jordan.", "loc loc", "loc pers"),
        ("coordinated(agree) +3", "Ada and Jordan left Jordan.", "pers loc loc", "pers pers loc"),
        ("part_whole(of, agree) +3", "We saw Ada of Jordan.", "pers loc", "pers pers"),
        ("neighbours(pers, of, org) +3", "We saw Jordan of Acme.", "loc org", "pers org"),
        ("ends +3", "Jordan joined Acme.", "pers org", "loc org"),
    ],
)
def test_each_line_about_entities_changes_them(line, text, before, after):
    assert types(written()(text)) == before
    assert sorted(types(written(f"joint:{line}")(text)).split()) == sorted(after.split())


@pytest.mark.parametrize(
    ("line", "text", "before", "after"),
    [
        ("pairs -1", "Ada joined Acme.", 1, 0),
        ("relation(works_for) -4", "Ada joined Acme.", 1, 0),
        ("roles(works_for.head, works_for.head) -4", "Ada joined Acme and Hooli.", 2, 1),
        ("roles(works_for.head, works_for.head) -4", "Ada and Ben joined Acme.", 2, 2),
        ("two_roles(agree) -4", "Ada and Ben joined Acme.", 2, 1),
        ("coordinated_roles(agree) -4", "Ada and Ben joined Acme.", 2, 1),
        ("dependents(of, agree) -4", "Ada joined Acme of Hooli.", 2, 1),
        ("triangle(knows, knows, knows) -4", "Ada knows Ben knows Ada.", 3, 2),
        ("apart -4", "Ada joined Acme, Ben knows Ben.", 3, 2),
    ],
)
def test_each_line_about_relations_changes_them(line, text, before, after):
    assert len(written()(text).relations) == before
    assert len(written(f"joint:{line}")(text).relations) == after


def test_a_parse_ties_what_the_surface_does_not(tmp_path):
    rows = [("Ada", 0, "root"), (",", 3, "punct"), ("sadly", 1, "advmod"), (",", 3, "punct")]
    rows += [("and", 6, "cc"), ("Jordan", 1, "conj"), ("of", 9, "case"), ("old", 9, "amod")]
    rows += [("Acme", 6, "nmod:of")]
    lines = (f"{i}\t{w}\t_\t_\t_\t_\t{h}\t{d}\t_\t_\n" for i, (w, h, d) in enumerate(rows, 1))
    (tmp_path / "a.conllu").write_text("".join(lines))
    (parsed,) = patternner.read([tmp_path / "a.conllu"])
    for line in ("joint:coordinated(agree) +3", "joint:neighbours(pers, of, org) +3"):
        assert types(written(line)(parsed)) == "pers pers org"
        assert types(written(line)(parsed.text)) == "pers loc org"


@pytest.mark.parametrize(
    ("rule", "entities", "relations"),
    [
        ('never <pers> "Jordan" </pers>', "loc org", []),
        ('must <loc> "Jordan" </loc>', "loc org", []),
        ("never ARG1 join ARG2 => works_for", "loc org", []),
        ("must ARG1:loc join ARG2 => admits", "loc org", ["Jordan admits Acme"]),
        ('must <pers> "Jordan" </pers>', "pers org", ["Jordan works_for Acme"]),
    ],
)
def test_a_grammar_binds_the_search(tmp_path, rule, entities, relations):
    (tmp_path / "own.rules").write_text(rule + "\n")
    book = written("joint:ends +3" if "admits" in rule else "joint:markers +1")
    found = book.with_grammar(tmp_path / "own.rules")("Jordan joined Acme.")
    assert (types(found), facts(found)) == (entities, relations)


def test_what_the_input_has_stays():
    book = written()
    assert types(book(tagged("<loc>Jordan</loc> joined Acme."))) == "loc org"
    given = tagged("Jordan joined <org>Initech</org>.")
    assert facts(book(given)) == ["Jordan works_for Initech"]
    both = tagged("<pers>Eva</pers> joined <org>Initech</org>.")
    assert facts(book.predict([both], given_entities=True)[0]) == ["Eva works_for Initech"]
    assert facts(book(replace(both, relations=(Relation("owns", 1, 0),)))) == ["Initech owns Eva"]


def test_nested_levels_go_on_inside_what_the_search_chose():
    book = written("joint:markers +1\nlevel 2:\n<no entity> +1\n<name> within:pers </name> +5")
    assert types(book("Jordan joined Acme.")) == "pers name org"
    assert facts(book("Jordan joined Acme.")) == ["Jordan works_for Acme"]
    assert types(book("Jordan left Acme.")) == "loc org"


def test_renamed_types_and_a_minimum_score():
    found = written().renamed({"pers": "person"})("Jordan joined Acme.")
    assert (types(found), facts(found)) == ("person org", ["Jordan works_for Acme"])
    sure = written()("Jordan joined Acme.", min_score=0.5)
    assert (types(sure), facts(sure)) == ("org", [])


def test_a_long_list_has_a_bounded_number_of_terms():
    book = written("joint:triangle(knows, knows, knows) -0.1")
    sizes = []
    for count in (200, 400):
        text = " knows ".join(["Ada"] * count)
        (found,), _, search = book.annotator.trace([Document(text)])
        assert len(found.entities) == count < len(found.relations)
        sizes.append(len(search.problem.terms.value))
    assert sizes[1] < 2.2 * sizes[0]


def test_an_explanation_adds_up_and_names_what_the_markers_preferred():
    account = written("joint:entity(pers) +0.25").explain("Jordan joined Acme.")
    why = account.why(account.document.entities[0])
    assert [part.claim.type for part in why.contest.chosen] == ["pers", "works_for"]
    assert [part.claim.type for part in why.contest.rival] == ["loc"]
    assert why.contest.margin == pytest.approx((-1 + 0.25 + 3) - 1, abs=0.02)
    assert why.found
    assert not why.weights_agree
    assert [entity.type for entity in why.chosen.entities] == ["loc"]
    why_not = account.why_not(0, 6, "loc")
    assert (why_not.found, why_not.remark) == (False, "")
    assert why_not.contest.margin == why.contest.margin
    assert account.why_not(0, 6, "org").contest.remark == joint_remarks.UNLIKELY
    assert account.why(account.document.relations[0]).contest.margin == why.contest.margin


def test_why_a_relation_was_not_chosen():
    def why_not(line, text):
        account = written(line).explain(text)
        return account.why(Relation("works_for", 0, 1))

    outweighed = why_not("joint:relation(works_for) -4", "Ada joined Acme.")
    assert (outweighed.found, outweighed.weights_agree, outweighed.remark) == (False, True, "")
    assert outweighed.contest.margin == pytest.approx(1)
    assert why_not("joint:markers +1", "Ada left Acme.").contest.remark == joint_remarks.WEAK


def test_a_pair_of_the_wrong_types_is_said_to_be_so_though_no_relation_is_named():
    forward, backward = written().explain("Ada joined Acme.").ask(Span(0, 15), None, "relations")
    assert forward.found and (backward.remark, backward.contest) == (WRONG_TYPES, None)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("joint:coordinate(agree) +1", "Did you mean coordinated"),
        ("joint:coordinated(same) +1", "one of differ, agree"),
        ("joint:roles(knows, knows) +1", "such as works_for.head"),
        ("joint:case(pers) +1", r"joint:case\(type, cases\)"),
        ("joint:apart", "a weight"),
    ],
)
def test_a_faulty_line_is_named(line, message):
    with pytest.raises(PatternnerError, match=message):
        list(parse_rules(line, "own.rules"))


def test_the_order_of_roles_does_not_matter():
    first, second = parse_rules("joint:roles(a.head, b.tail) +1\njoint:roles(b.tail,a.head) -1", "")
    assert rule_id(first) == rule_id(second)


def test_too_few_documents_are_refused():
    with pytest.raises(PatternnerError, match="at least 4"):
        patternner.mine(list(story(0, 2)), language="en", joint=True)


def mined(**options):
    """Two sentences lack their entities, since the search learns only from mistakes."""
    documents = [replace(document, events=()) for document in story(0, 32)]
    documents += [document.with_entities(()) for document in story(1, 8) if not document.relations]
    options |= {"support": 3, "max_rules": 600, "without": ("classes", "lists")}
    return patternner.mine(documents, language="en", joint=True, **options)


@pytest.fixture(scope="module")
def joint_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("joint")
    mined().save(folder / "book")
    return folder


def test_a_mined_book_has_lines_that_read_back(joint_folder):
    book = patternner.load(joint_folder / "book")
    lines = [rule for rule in book.rules if rule.layer == "joint"]
    assert {FEATURES[key_of(rule)[0]].group for rule in lines} >= {"local", "segment"}
    assert len(book.rules) <= 600
    again = parse_rules("\n".join(map(spell_line, lines)), "")
    assert [line[:3] for line in again] == [line[:3] for line in lines]
    found = book("Ada works for Acme.")
    assert facts(found) == ["Ada works_for Acme"]
    assert Entity(*found.entities[0][:3]) == Entity(0, 3, "pers")


def test_a_verdict_holds_now_and_after_mining_again(joint_folder, tmp_path):
    review = Review(shutil.copytree(joint_folder / "book", tmp_path / "book"))
    review.add("joint:relation(works_for) -50")
    review.reject(rejected := rule_id(review.parse("joint:entity(pers) +1")))
    for book in (review.book, mined(earlier=review.book)):
        assert facts(book("Ada works for Acme.")) == []
        assert rejected not in map(rule_id, book.rules)


def test_the_commands_take_the_lines(joint_folder, run):
    shutil.copytree(joint_folder / "book", "joint")
    listed = run("rules list --model joint --layer joint --type pers --json")
    first = json.loads(listed.out.splitlines()[0])
    assert first["rule"] == "joint:entity(pers)"
    assert "any pers" in run(f"rules show {first['id']} --model joint dev.jsonl").out
    assert "joint:markers" in run("explain 'Ada works for Acme.' --model joint").out
    explained = run("annotate --model joint --explain --to jsonl", stdin="Ada works for Acme.")
    assert json.loads(explained.out)["explanations"][0]["joint"]["chosen"][0]["text"] == "Ada"
    run("rules export --model joint --cues dev.jsonl --out sheet.csv")
    assert "joint:markers" in Path("sheet.csv").read_text("utf-8-sig")


def test_a_fix_outweighs_the_joint_search():
    repairer = patternner.Repairer(written())
    text = "Jordan joined Acme."
    assert markup(repairer.book(text)).startswith("<pers>Jordan</pers>")
    wanted = "<loc>Jordan</loc> joined <org>Acme</org>."
    assert markup(mend(repairer, [repairer.correction(wanted)]).book(text)) == wanted
