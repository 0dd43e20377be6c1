"""Searching and editing word lists."""

from patternner import Review
from tests.review.page.steps import expect, told, type_rule


def test_an_entry_is_found_removed_added_and_brought_back(page, site):
    entries = page.locator("#entries .entries li span")
    type_rule(page, "<loc> @city </loc>")
    matches = int(page.text_content("#trial [data-only=''] b"))
    page.click("#trial [data-set='@city']")
    expect(entries).to_have_count(200)
    page.click("#entries [data-more]")
    expect(entries).to_have_count(400)

    page.fill("#list-query input", "sao paulo")
    expect(entries.first).to_have_text("São Paulo")
    page.fill("#list-query input", "oslo")
    page.click("[aria-label='Remove Oslo']")
    told(page, "Removed “Oslo” from @city")
    expect(entries).to_have_count(0)
    assert "Oslo" not in Review(site.folder).entries("city")
    page.go_back()
    expect(page.locator("#trial [data-only=''] b")).to_have_text(str(matches - 1))

    page.go_forward()
    page.fill("#new-entry input", "Little Oslo")
    page.keyboard.press("Enter")
    expect(entries).to_have_text(["Little Oslo"])
    page.click("[aria-label='Withdraw the verdict on Oslo']")
    expect(entries).to_have_text(["Oslo", "Little Oslo"])
    page.keyboard.type("uuu")
    told(page, "Undone: Removed")
    assert not Review(site.folder).entry_verdicts


def test_a_word_that_no_rule_has_is_looked_up_in_the_lists(page):
    page.keyboard.type("/zurich")
    page.click("#search-lists")
    page.click("[data-list='@city']")
    expect(page.locator("#entries li").first).to_contain_text("Zürich")
