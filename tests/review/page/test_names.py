"""Review by name, in texts that are not annotated."""

import pytest

import patternner
from patternner import Document, NameReview
from patternner.formats.register import RegisterEntry
from tests.examples import markup
from tests.names.conftest import folder  # noqa: F401
from tests.review.page.conftest import Site
from tests.review.page.steps import expect, told

REGISTER = [
    RegisterEntry("#lima", "loc", ("Lima",)),
    RegisterEntry("#ada", "pers", ("Ada Quill",)),
    RegisterEntry("#ben", "pers", ("Ben Quill",)),
]


@pytest.fixture
def texts(hostile):
    return [
        Document("We went to Paris. We met Paris there. Paris was wet.", id="trip"),
        Document(f"We went to Lima and met Quill. We went to Zed. {hostile}", id=hostile),
    ]


@pytest.fixture
def site(folder, texts):  # noqa: F811
    yield (site := Site(folder, texts, register=REGISTER))
    site.stop()


def test_a_name_is_judged_everywhere_and_then_at_one_mention(site, visit, texts):
    def tagged():
        return markup(patternner.load(site.folder)(texts[0])).count

    page = visit(site.address, "#mentions .line")
    rows = page.locator("#name-list .row")
    expect(rows.first).to_contain_text("several types, not always tagged")
    page.keyboard.type("tta")
    told(page, "Accepted “Paris” as pers everywhere")
    assert tagged()("<pers>Paris") == 3
    expect(rows.first).to_have_class("row accepted")  # it keeps its place

    page.keyboard.type("k")
    page.click("#mentions [data-mention='trip:11']")
    expect(page.locator("#only-here")).to_be_visible()
    page.keyboard.type("r")
    expect(page.locator("#mentions .rejected")).to_contain_text("refused here")
    assert tagged()("<pers>Paris") == 2

    page.keyboard.press("Escape")
    page.keyboard.type("/zed\n")
    expect(page.locator("#name h2")).to_have_text("Zed")
    page.dblclick("#name-actions [data-kind=refuse]")
    told(page, "Refused “Zed” everywhere")
    page.keyboard.type("uuu")
    told(page, "Undone: Accepted “Paris”")
    expect(page.locator("#name h2")).to_have_text("Paris")
    assert not NameReview(site.folder).verdicts


def test_ids_are_shown_and_the_other_views_need_no_annotation(site, visit, hostile):
    page = visit(site.address, "#mentions .line")
    page.click("#name-list [data-name=Quill]")
    expect(page.locator("#name .warning")).to_contain_text("several fit: #ada, #ben")
    page.fill("#name-query input", "#lima")
    expect(page.locator("#name .gloss")).to_have_text("Linked to #lima")
    expect(page.locator("#mentions .rest")).to_contain_text(hostile)
    page.keyboard.type("\nlx")
    expect(page.locator("#marked .text")).to_have_text("We went to Lima and met Quill.")
    expect(page.locator("#why h3")).to_contain_text("Found: Lima")

    page.click("nav [data-view=rules]")
    page.keyboard.type("/to whole\n")
    expect(page.locator("#matches .line")).to_have_count(3)
    expect(page.locator("#matches :is(.right, .wrong, .precision)")).to_have_count(0)
    page.keyboard.type("r4")
    expect(page.locator("#scores")).to_contain_text("Scores need annotated texts")
    page.keyboard.type("6/")
    page.keyboard.press("Backspace")
    expect(page.locator("#name-list .name")).to_have_text(["Paris", "Quill"])
    assert page.locator("main script, main img").count() == 0
