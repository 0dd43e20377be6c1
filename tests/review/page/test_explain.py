"""Asking about a pasted text."""

from patternner import Review
from patternner.layers.relations.layer import WRONG_TYPES
from patternner.rules.spell import rule_id
from tests.layers.conftest import story
from tests.layers.test_joint import written
from tests.review.page.conftest import Site
from tests.review.page.steps import drag, ends_of, expect, paste


def test_why_and_why_not_after_an_emoji(page):
    heading = page.locator("#why h3")
    paste(page, "🙂 Then, Tom Shaw flew to Lima.")
    page.click("#marked mark[data-type=loc]")
    expect(heading).to_contain_text("Found: Lima at")
    page.select_option("#wanted", "pers")
    expect(heading).to_contain_text("Not found: Lima at")

    reason = page.locator("#why [data-rule]").first
    key = reason.get_attribute("data-rule")
    reason.click()
    expect(page.locator("#rule .source")).to_contain_text(key)


def test_any_selection_is_answered_for_whole_words(page):
    heading = page.locator("#why h3")
    paste(page, "The weather was bad and Tom flew to Lima")
    drag(page, *ends_of(page, "ther wa"))
    expect(heading).to_contain_text("Not found: weather was at")
    assert page.evaluate("String([...CSS.highlights.get('asked')][0])") == "weather was"

    drag(page, ends_of(page, "bad")[1], (2, 2))  # backwards, and out of the text
    expect(heading).to_contain_text("Not found: The weather was bad at")
    page.mouse.click(*ends_of(page, "and")[0], click_count=3)
    expect(heading).to_contain_text("The weather was bad and Tom flew to Lima at")

    page.fill("#pasted", "a " * 20_000)
    expect(page.locator("#why")).to_contain_text("Paste at most 20,000")
    expect(page.locator("#marked")).to_be_empty()


def test_the_keyboard_reaches_entities_and_selects_words(page):
    heading = page.locator("#why h3")
    paste(page, "Then, Tom Shaw flew to Lima.")
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(heading).to_contain_text("Found: Lima at")
    for key in ("Shift+Tab", "Home", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect(heading).to_contain_text("Not found: Then at")


def test_a_click_on_any_part_of_an_arc_explains_it(linked_site, visit):
    page = visit(linked_site.address, "#list .row")
    heading = page.locator("#why h3")
    paste(page, "Ada works for Acme. Globex hired Ben today.")
    page.click("#marked b[data-label=Person]")
    expect(heading).to_contain_text("Found: Ben of hired")
    page.click("#marked mark[data-start='0']")
    expect(heading).to_contain_text("Found: Ada at")

    line = page.locator("#marked .over[data-arc='0:3 14:18']").bounding_box()
    page.mouse.click(line["x"] + line["width"] / 2, line["y"] + 1)
    expect(heading).to_contain_text("Found: Ada works_for → Acme")
    expect(page.locator("#findings [aria-pressed=true]")).to_have_text("Ada works_for → Acme")


def test_a_finding_that_goes_is_answered_with_why_not(linked_site, visit):
    page = visit(linked_site.address, "#list .row")
    paste(page, "Globex hired Ben today. Acme hired Ada today.")
    page.locator("#findings button", has_text="Ben of hired").click()
    expect(page.locator("#why h3")).to_contain_text("Found: Ben of hired")

    review = Review(linked_site.folder)
    for layer in ("arguments", "triggers"):
        review.reject(*(rule_id(r) for r in review.book.rules if r.layer == layer and r.steps))
        page.click("nav [data-view=rules]")
        page.select_option("#query [name=layer]", layer)
        expect(page.locator("#list .rejected").first).to_be_visible()
        page.click("nav [data-view=explain]")
        expect(page.locator("#why:not(.stale) h3")).to_contain_text("Not found: Ben of hired")


def test_a_joint_book_gives_the_true_reason_when_no_type_is_named(visit, tmp_path, request):
    written().save(tmp_path / "joint")
    site = Site(tmp_path / "joint", list(story(1, 4)))
    request.addfinalizer(site.stop)
    page = visit(site.address, "#list .row")
    paste(page, "Ada of Peru left.")
    page.select_option("#wanted", label="a relation")
    drag(page, *ends_of(page, "Ada of Peru"))
    expect(page.locator("#why .explanation")).to_contain_text([WRONG_TYPES] * 2)
    expect(page.locator("#why")).not_to_contain_text("probabilit")
    expect(page.locator("#correct")).to_be_hidden()


def test_every_view_fits_a_narrow_and_a_wide_window(linked_site, visit):
    page = visit(linked_site.address, "#list .row")
    page.keyboard.type("e")
    paste(page, "Globex hired Ben today.")
    page.click("#marked mark[data-type=pers]")
    expect(page.locator("#why h3")).to_be_visible()
    expect(page.locator("#status .score b")).to_have_count(4)
    beyond_the_edge = """() => [...document.querySelectorAll("main > *, button, input, select")]
        .filter(part => part.getBoundingClientRect().right > innerWidth + 1)
        .map(part => part.outerHTML.slice(0, 80))"""
    for width in (800, 1280):
        page.set_viewport_size({"width": width, "height": 600})
        for tab in page.locator("nav button").all():
            tab.click()
            expect(page.locator("main:visible > *").first).to_be_visible()
            assert page.evaluate(beyond_the_edge) == []
            assert page.evaluate("document.documentElement.scrollWidth") == width
