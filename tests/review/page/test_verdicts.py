"""The list of rules, verdicts and notes."""

import os

import pytest

import patternner
from patternner import Review
from tests.review.page.steps import expect, keys_of, told, type_rule


def test_verdicts_notes_and_undo_from_the_keyboard(page, site):
    rows, (first, second) = page.locator("#list .row"), keys_of(page, 2)
    page.keyboard.type("arknrather rare\n")
    expect(rows.nth(1)).to_contain_text("rather rare")
    assert site.verdicts() == {first: ("accept", ""), second: ("reject", "rather rare")}
    expect(page.locator("#status")).to_contain_text("2 of")

    page.reload()
    expect(rows.first).to_have_class("row unreviewed")
    page.keyboard.type("uuu")
    expect(page.locator("#status")).to_contain_text("0 of")
    expect(page.locator("#list [aria-selected]")).to_have_attribute("data-key", first)
    assert site.verdicts() == {}


def test_letters_typed_at_a_control_are_never_verdicts(page, site):
    page.focus("[name=order]")
    page.keyboard.press("Shift+Tab")
    page.keyboard.type("pers")
    expect(page.locator("#query [name=type]")).to_have_value("pers")
    expect(page.locator("#query [name=type]")).to_be_focused()
    expect(page.locator("#list .row").first).to_contain_text("pers")

    # The keys after `e` and `n` come before any answer of the server.
    page.keyboard.type("\njnrare")
    expect(page.locator("#note")).to_have_value("rare")
    page.keyboard.type("\ne rare")
    told(page, "Saved the note")
    assert page.input_value("#draft [name=text]").endswith(" rare")
    assert list(site.verdicts().values()) == [("note", "rare")]


def test_two_tabs_keep_both_notes_and_undo_only_their_own_steps(page, site, visit):
    other, (key,) = visit(site.address), keys_of(page, 1)
    other.keyboard.type("nsecond")
    page.keyboard.type("nfirst\n")
    told(page, "Saved the note")
    other.keyboard.type("\n")
    told(other, "Both are kept")
    other.keyboard.type("r")
    told(other, "Rejected")
    assert site.verdicts() == {key: ("reject", "first | second")}

    page.keyboard.type("u")
    told(page, f"Undone: Saved the note on {page.get_attribute(f'#r{key}', 'data-text')}")
    assert site.verdicts() == {key: ("reject", "second")}

    page.keyboard.type("a")
    told(page, "Accepted")
    other.keyboard.type("u")
    told(other, "Not undone")
    assert site.verdicts() == {key: ("accept", "second")}


def test_what_commands_and_mining_do_to_the_book_is_shown(page, site, corpus):
    score, (key,) = page.locator("#status .score b"), keys_of(page, 1)
    expect(score).to_have_text("100.0")
    page.keyboard.type("r")
    told(page, "Rejected")
    harmful = Review(site.folder).add("<no entity> _ +90")
    page.reload()
    expect(score).to_have_text("0.0")

    Review(site.folder).reject(harmful)
    earlier = patternner.load(site.folder)
    again = patternner.mine(corpus, support=3, preset="cues", max_rules=150, earlier=earlier)
    again.save(site.folder)
    page.reload()
    expect(page.locator("#total")).to_have_text(f"{len(again.rules) + 2} lines")
    expect(score).to_have_text("100.0")
    page.keyboard.type("u")
    told(page, "Undone: Rejected")
    assert key not in site.verdicts()


def test_a_double_click_acts_once(page, site):
    (first,) = keys_of(page, 1)
    page.dblclick("[data-action=accept]")
    type_rule(page, "to <loc> work </loc>")
    page.dblclick("[name=add]")
    told(page, "Added to <loc> work </loc> +1.00")
    page.click("#message button")
    told(page, "Undone: Added")
    assert site.verdicts() == {first: ("accept", "")}


def test_a_pinned_weight_outlasts_a_rejection_and_an_added_rule_outlasts_clear(page, site):
    (key,) = keys_of(page, 1)
    page.keyboard.type("e")
    page.fill("[name=weight]", "7.5")
    page.click("[name=replace]")
    told(page, "Pinned")
    page.click("nav [data-view=rules]")
    page.keyboard.type("rka")
    told(page, "Accepted")
    assert Review(site.folder).verdicts[key].state == "pin +7.50"

    type_rule(page, "to <loc> work </loc>")
    page.click("[name=add]")
    told(page, "Added")
    page.click("nav [data-view=rules]")
    page.keyboard.type("c")
    told(page, "exists only as your verdict, so it stays")
    assert len(site.verdicts()) == 2
    page.click("[data-action=delete]")
    told(page, "Deleted to <loc> work </loc>")
    assert list(site.verdicts()) == [key]


def test_a_read_only_book_says_so_and_keeps_the_note(site, visit, monkeypatch):
    # Permissions would not stop the superuser.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    page = visit(site.address)
    expect(page.locator("#read-only")).to_contain_text("is read-only")
    page.keyboard.type("nkeep me\n")
    told(page, "is read-only")
    page.keyboard.type("rk")
    expect(page.locator("#note")).to_have_value("keep me")
    expect(page.locator("#list .rejected")).to_have_count(0)
    assert site.verdicts() == {}


@pytest.mark.filterwarnings("ignore:.*as one token")
def test_search_finds_whole_words_whatever_their_accents(page, site):
    for rule in ("président <pers> _", '"l\'" <loc> _', "'an' <loc> _", "'Œuvre' <loc> _"):
        Review(site.folder).add(f"{rule} +1")
    for words, rule in [
        ("president", "président"),
        ("l’", "l'"),
        ("AN", "lower:an"),
        ("oeu", "œuvre"),
    ]:
        page.fill("#query [name=words]", words)
        expect(page.locator("#list .row")).to_contain_text([rule])
        expect(page.locator("#total")).to_have_text("1 line")
    page.fill("#query [name=words]", "no such rule anywhere")
    expect(page.locator("#about")).to_contain_text("No rule fits this search.")


def test_scrolling_brings_more_rules_and_none_twice(page):
    rows = page.locator("#list .row")
    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_count(200)
    assert len(set(rows.evaluate_all("rows => rows.map(row => row.dataset.key)"))) == 200


def test_the_keyboard_reaches_and_opens_the_lines_of_a_concordance(page):
    lines, (key,) = page.locator("#rule .line"), keys_of(page, 1)
    page.keyboard.press("l")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(lines.nth(1)).to_have_attribute("aria-expanded", "true")
    expect(page.locator("#list [aria-selected]")).to_have_attribute("data-key", key)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Tab")
    expect(lines.nth(1)).to_be_focused()
