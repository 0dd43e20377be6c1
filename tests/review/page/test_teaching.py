"""Teaching a book from raw text."""

import time
from threading import Event

import numpy as np
import pytest

import patternner
from patternner import ActiveLearner, Document, PatternnerError, Review
from patternner.files.resources import SAMPLE
from patternner.learn.raw.questions import NameSuggestion
from patternner.learn.raw.seeds import read_seeds
from patternner.review.page.server import create_app
from patternner.review.page.workspace import Workspace
from patternner.review.teaching import rounds
from patternner.review.teaching.estimate import f1_interval
from patternner.review.teaching.teacher import Teacher
from tests.examples import STAFF, quoted_entities, tagged
from tests.review.page.conftest import Site
from tests.review.page.steps import drag, expect, told
from tests.review.page.test_server import ask


@pytest.fixture(scope="module")
def learner(hostile):
    texts = [text.unannotated() for text in patternner.read(sorted(SAMPLE.glob("[a-b]*.txt")))]
    staff = Document(f"🙂 {tagged(STAFF).text} Washington, D.C. {hostile}", id="staff")
    return ActiveLearner([*texts, staff], "en")


@pytest.fixture
def teacher(learner, tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "PAUSE", 0)
    return Teacher(learner, tmp_path / "book", tmp_path / "answers")


@pytest.fixture
def may_mine(monkeypatch):
    """A round of mining is stuck until this is set."""
    mine, released, is_over = ActiveLearner.mine, Event(), []

    def stuck(*answers, **options):
        released.wait()
        if is_over:
            raise PatternnerError("the test is over.")
        return mine(*answers, **options)

    monkeypatch.setattr(ActiveLearner, "mine", stuck)
    yield released
    is_over.append(True)
    released.set()


@pytest.fixture
def client(teacher, learner, tmp_path):
    workspace = Workspace(tmp_path / "book", learner.documents, teacher=teacher)
    return create_app(workspace).test_client()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def settled(client):
    while (answer := ask(client, "teach/progress"))["pending"]:
        time.sleep(0.02)
    return answer["html"]


def test_from_raw_text_to_a_verdict(teacher, learner, may_mine, visit, tmp_path, request):
    site = Site(tmp_path / "book", learner.documents, teacher=teacher)
    request.addfinalizer(site.stop)
    page, answers = visit(site.address, "#new-seeds"), teacher.answers.folder
    page.keyboard.type("pers\nada quill, Tom Shaw, Eva Stone\nloc\nOslo, Lima, Atlantis\n")
    told(page, "these texts do not have “Atlantis”")
    page.click("[aria-label='Remove Atlantis']")
    told(page, "Removed")
    seeds = dict.fromkeys(["Ada Quill", "Tom Shaw", "Eva Stone"], "pers")
    seeds |= {"Oslo": "loc", "Lima": "loc"}
    assert read_seeds(answers / "seeds.tsv") == seeds

    # Mining is stuck, and even the server is gone.
    page.click("#next-step button")
    name, asked = page.locator("#names .name"), []
    expect(name).to_be_visible()
    site.stop()
    for key in "2xs":
        asked.append(name.text_content())
        page.keyboard.type(key)
    site.start()
    told(page, "is not an entity")
    assert read_seeds(answers / "seeds.tsv") == seeds | {asked[0]: "loc", asked[1]: "-"}
    page.keyboard.type("u")
    expect(name).to_have_text(asked[1])
    assert read_seeds(answers / "seeds.tsv") == seeds | {asked[0]: "loc"}

    page.click("nav [data-view=sentences]")
    tokens = page.locator("#sentences [data-token]")
    drag(page, middle(tokens.last), middle(tokens.first))
    page.keyboard.type("x")
    expect(page.locator("#sentences .card mark")).to_have_count(0)
    for key in ("Escape", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "1"):
        page.keyboard.press(key)
    tokens.first.click()  # the entity is selected already, so this picks one word of it
    page.keyboard.type("x")
    expect(page.locator("#sentences .card mark [data-token]")).to_have_count(2)
    words = page.text_content("#sentences .card mark")
    page.reload()
    expect(page.locator("#sentences .card mark")).to_have_text(words)
    page.keyboard.press("Enter")
    expect(page.locator("#sentences .answered mark")).to_have_text(words)
    (sentence,) = patternner.read([answers / "sentences.jsonl"])
    assert quoted_entities(sentence) == [(words, "pers")]
    page.click("#sentences [data-remove]")
    told(page, "Removed")
    assert not (answers / "sentences.jsonl").exists()

    page.click("nav [data-view=check]")
    page.locator("#check [data-token]").first.click()
    expect(page.locator("#check .card mark")).to_have_count(0)
    page.click("#check [data-type=loc]")
    page.keyboard.press("Enter")
    told(page, "with 1 entity")
    expect(page.locator("#mining")).to_be_visible()
    expect(page.locator("#review")).to_be_hidden()

    may_mine.set()
    expect(page.locator("#estimate")).to_contain_text("so far they hold 1", timeout=120_000)
    expect(page.locator(".learned").first).to_be_visible()
    page.set_viewport_size({"width": 800, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") == 800
    page.click("#review")
    page.wait_for_selector("#rule .line")
    page.keyboard.type("r")
    told(page, "Rejected")
    assert [kind for kind, _ in site.verdicts().values()] == ["reject"]


def test_rounds_keep_verdicts_follow_the_files_and_are_measured(client, teacher, tmp_path):
    ask(client, "teach/seeds", type="town", names="Oslo, Lima, Cairo, Rome, Madrid, Quito")
    settled(client)
    key = Review(tmp_path / "book").add("<no entity> 'weather' +1")

    (teacher.answers.folder / "seeds.tsv").write_text("Oslo\tloc\nLima\tloc\nRome\tloc\n")
    sentence = {"view": "check", "words": "She flew to Oslo.", "entities": [[12, 16, "loc"]]}
    for number in range(10):
        ask(client, "teach/sentence", key=f"s{number}", **sentence)
    html, book = settled(client), patternner.load(tmp_path / "book")
    assert book.entity_types == {"loc"} and key in book.contents.verdicts
    report = patternner.evaluate(teacher.answers.folder / "held-out.jsonl", book)
    assert f"wrongly: F1 {round(100 * report.overall.f1)}." in html
    assert not Teacher(
        teacher._learner, tmp_path / "book", tmp_path / "answers"
    ).miner.has_new_answers


def test_a_later_type_is_unknown_in_earlier_sentences(client, teacher, may_mine):
    ask(client, "teach/seeds", type="loc", names="Washington, D.C.")
    ask(client, "teach/sentence", view="sentences", key="s", words="Ada left.", entities=[])
    ask(client, "teach/seeds", type="LOC", names="Oslo")
    assert teacher.answers.seeds() == {"Washington, D.C.": "loc", "Oslo": "loc"}
    ask(client, "teach/seeds", type="pers", names="Ada Quill", id="new")
    assert teacher.answers.sentences("sentences.jsonl")["s"].unannotated_types == ("pers",)
    ask(client, "undo", last="new")
    assert teacher.answers.sentences("sentences.jsonl")["s"].unannotated_types == ()


def test_a_name_is_shown_in_several_places_but_not_inside_longer_names(tmp_path):
    text = "We saw Bell ring. Then Ada Bell left for a long while. A bell rang. So did Bell, twice."
    teacher = Teacher(ActiveLearner([Document(text)], "en"), tmp_path / "book", tmp_path / "said")
    examples = teacher.examples(NameSuggestion("Bell", "pers", 0.5, 2, "We saw ", " ring."))
    assert [after for _, after in examples] == [" ring.", ", twice.…"]


def test_no_sentence_is_both_learned_from_and_held_out(client, may_mine):
    ask(client, "teach/seeds", type="loc", names="Oslo, Lima")
    for view, other in (("check", "sentences"), ("sentences", "check")):
        first = ask(client, "teach/questions", view=view)["questions"][0]
        ask(client, "teach/sentence", view=view, **first)
        for each in (view, other):
            asked = ask(client, "teach/questions", view=each)["questions"]
            assert first["words"] not in [question["words"] for question in asked]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("teach/seeds", {"type": "a <b>", "names": "Oslo"}, "A type is one word"),
        ("teach/seeds", {"type": "loc", "names": " , "}, "Give a few names"),
        ("teach/sentence", {"view": "check", "words": "Ada", "entities": [[0, 3, "x"]]}, "no type"),
        ("teach/questions", {"view": "other"}, "one of sentences, check"),
        ("rules", {}, "no book yet"),
    ],
)
def test_a_bad_answer_gets_its_cause(client, teacher, path, body, cause):
    assert cause in ask(client, path, **body)["error"]
    assert not teacher.answers.types()


@pytest.mark.parametrize(("sentences", "skill"), [(10, 0.95), (20, 0.7), (80, 0.5)])
def test_the_interval_holds_the_true_f1_about_nine_times_in_ten(sentences, skill):
    chance = np.random.default_rng(1)
    gold = chance.poisson(1.7, 5000)
    # A sentence is easy or hard as a whole.
    correct = chance.binomial(gold, chance.beta(3 * skill, 3 * (1 - skill), len(gold)))
    text = np.column_stack([gold, correct + chance.binomial(gold - correct, 0.7), correct])
    f1 = 2 * correct.sum() / text[:, :2].sum()
    intervals = [f1_interval(chance.choice(text, sentences)) for _ in range(300)]
    assert 0.88 < np.mean([low <= f1 <= high for low, high in intervals]) < 0.995
