"""The page, in Chromium. The tests share one server, and each undoes its verdicts."""

import pytest

from patternner import Review

expect = pytest.importorskip("playwright.sync_api").expect


def verdicts(served):
    return {key: (own.kind, own.note) for key, own in Review(served[1]).verdicts.items()}


def type_rule(page, text):
    page.keyboard.press("2")
    page.fill("#draft [name=text]", text)


def test_verdicts_notes_and_undo_from_the_keyboard(page, served):
    rows = page.locator("#list .row")
    first, second = (rows.nth(i).get_attribute("data-key") for i in range(2))
    page.keyboard.type("ark")
    expect(page.locator(f"#rule [data-key='{second}'] .standing")).to_have_text("rejected")
    page.keyboard.type("nrather rare\n")
    expect(rows.nth(1)).to_contain_text("rather rare")
    assert verdicts(served) == {first: ("accept", ""), second: ("reject", "rather rare")}
    expect(page.locator("#status")).to_contain_text("2 of")

    page.reload()
    expect(rows.first).to_have_class("row unreviewed")
    page.keyboard.type("uuu")
    expect(page.locator("#status")).to_contain_text("0 of")
    expect(page.locator("#list [aria-selected]")).to_have_attribute("data-key", first)
    assert verdicts(served) == {}


def test_a_note_begun_before_its_rule_is_shown_goes_to_that_rule(page, served):
    second, held = page.locator("#list .row").nth(1), []
    page.route("**/api/rule", lambda route: held.append(route), times=1)
    page.keyboard.type("jnrare")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    key = second.get_attribute("data-key")
    expect(page.locator("#rule .source")).to_contain_text(key)
    page.keyboard.type(" here\n")
    expect(second).to_contain_text("rare here")
    assert verdicts(served) == {key: ("note", "rare here")}
    page.keyboard.press("u")
    expect(second).not_to_contain_text("rare")


def test_search_narrows_the_list(page):
    page.keyboard.type("/no such rule anywhere")
    expect(page.locator("#rule")).to_have_text("No rule fits this search.")
    page.fill("[name=words]", "</loc>")
    expect(page.locator("#list .row").first).to_contain_text("</loc>")
    assert all("</loc>" in row for row in page.locator("#list .row").all_inner_texts())


def test_scrolling_brings_more_rules_and_none_twice(page):
    rows = page.locator("#list .row")
    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_count(200)
    assert len(set(rows.evaluate_all("rows => rows.map(row => row.dataset.key)"))) == 200


def test_a_typed_rule_shows_its_matches_and_its_faults(page):
    type_rule(page, "fly to <loc> _ </loc>")
    expect(page.locator("#trial .precision")).to_have_text("85.7%")
    expect(page.locator("#trial .recall")).to_have_text("100.0%")
    page.click("#trial [data-only=wrong]")
    expect(page.locator("#trial .line")).to_have_count(1)

    page.fill("#draft [name=text]", "to <loc> @cty")
    expect(page.locator("#fault span")).to_contain_text("Did you mean @city?")
    assert page.text_content("#fault pre") == "to <loc> ▲"
    expect(page.locator("[name=add]")).to_be_disabled()
    page.click("[data-set='@month']")
    expect(page.locator("#members")).to_contain_text("January")


def test_markup_in_the_corpus_stays_text(page, hostile):
    type_rule(page, "work <loc> with")
    expect(page.locator("#trial .rest")).to_contain_text(hostile)
    expect(page.locator("#trial .line small")).to_have_text(hostile)
    page.click("nav [data-view=explain]")
    page.fill("#pasted", hostile)
    expect(page.locator("#marked")).to_have_text(hostile)
    assert page.locator("main script, main img").count() == 0
    assert page.title() == "book · patternner review"


def test_an_added_rule_changes_the_scores(page, served):
    type_rule(page, "to <loc> 'work' </loc>")
    page.fill("[name=weight]", "20")
    page.click("[name=add]")
    expect(page.locator("#list [aria-selected]")).to_contain_text("+20.00")
    assert list(verdicts(served).values()) == [("pin", "")]

    page.keyboard.press("4")
    expect(page.locator("#status .loss")).to_be_visible()
    expect(page.locator("#scores")).to_contain_text("mined from this very corpus")
    expect(page.locator("#confusion [title='none read as <loc>']")).to_have_text("1")
    expect(page.locator(".curve circle")).to_have_count(6)
    page.keyboard.type("1u")
    expect(page.locator("#status .loss")).to_have_count(0)
    assert verdicts(served) == {}


def test_why_and_why_not_after_an_emoji(page):
    page.keyboard.press("3")
    page.fill("#pasted", "🙂 Then, Tom Shaw flew to Lima.")
    page.click("#marked mark[data-type=loc]")
    expect(page.locator("#why h3")).to_contain_text("Found: Lima at")

    page.select_option("#wanted", "pers")
    expect(page.locator("#why h3")).to_contain_text("Not found: Lima at")
    page.evaluate("""() => {
        const words = document.querySelector("#marked mark[data-type=pers]").nextSibling;
        getSelection().setBaseAndExtent(words, 0, words, " flew ".length);
    }""")
    page.dispatch_event("#marked", "mouseup")
    expect(page.locator("#why h3")).to_contain_text("Not found: flew at")

    reason = page.locator("#why [data-rule]").first
    key = reason.get_attribute("data-rule")
    reason.click()
    expect(page.locator("#rule .source")).to_contain_text(key)
