"""Typing, editing and adding a rule."""

from tests.examples import tagged
from tests.review.page.steps import expect, keys_of, paste, told, type_rule


def test_a_typed_rule_shows_its_matches_and_its_faults(page):
    type_rule(page, "fly to <loc> _ </loc>")
    expect(page.locator("#trial .precision")).to_have_text("85.7%")
    expect(page.locator("#trial .recall")).to_have_text("100.0%")
    page.click("#trial [data-only=wrong]")
    expect(page.locator("#trial .line .answer")).to_have_text("The corpus has no entity")

    type_rule(page, "to <loc> @cty")
    expect(page.locator("#fault span")).to_contain_text("Did you mean @city?")
    assert page.text_content("#fault pre") == "to <loc> ▲"
    expect(page.locator("[name=add]")).to_be_disabled()


def test_whatever_is_typed_gets_a_hint(page):
    for text, hint in [
        ("<loc> frequency:to", "Did you mean frequency:top?"),
        ("frequency:to", "Did you mean frequency:top?"),
        ("<LOC>", "Did you mean loc?"),
        ("<loc>", "This rule tests no word"),
        ("gilets jaunes", "Nothing in the corpus passes the test gilets."),
        ("fly to <pers> weather", "has fly to 7 times, but never before weather."),
        ("<loc> límà </loc>", "Try <loc> lower:lima </loc>"),
        ("'ada' 'quill'", "Try <pers> lower:ada lower:quill </pers>"),
    ]:
        type_rule(page, text)
        expect(page.locator("#trial")).to_contain_text(hint)
    page.click("[data-suggestion]")
    expect(page.locator("#trial .precision")).to_have_text("100.0%")


def test_the_gloss_follows_the_weight(page):
    type_rule(page, "to <loc> _")
    expect(page.locator("#trial .gloss")).to_contain_text("Evidence that")
    page.fill("[name=weight]", "-2")
    expect(page.locator("#trial .gloss")).to_contain_text("less likely")
    page.fill("[name=weight]", "much")
    expect(page.locator("#fault")).to_contain_text("must be a number")


def test_only_the_rule_named_as_being_edited_is_replaced(page, site):
    (key,) = keys_of(page, 1)
    old = page.get_attribute(f"#r{key}", "data-text")
    page.keyboard.type("e")
    expect(page.locator("#editing code")).to_have_text(old)
    page.click("nav [data-view=scores]")
    type_rule(page, "to <loc> work </loc>")
    expect(page.locator("[name=replace]")).to_be_hidden()
    page.click("#draft .primary:visible")
    told(page, "Added to <loc> work </loc> +1.00")
    assert key not in site.verdicts()

    page.click("nav [data-view=rules]")
    page.click(f"#r{key}")
    page.keyboard.type("e")
    page.fill("#draft [name=text]", "flew to <loc> _")
    page.click("[name=replace]")
    told(page, f"and rejected {old}")
    assert site.verdicts()[key] == ("reject", "")


def test_a_wrong_match_says_what_the_corpus_has(site, visit):
    site.stop()
    site.corpus = [tagged("She left the <org>Bank of <loc>Oslo</loc></org> today.")]
    site.start()
    page = visit(site.address, "#list .row")
    for text, reason in [
        ("of <loc> _ </loc>", "loc “Oslo” at level 2, inside org “Bank of Oslo”"),
        ("the <pers> _", "org “Bank of Oslo”"),
        ("<org> today", "org “Bank of Oslo”"),
        ("<org> 'left'", "no entity"),
        ("<org> of", "org “Bank of Oslo”"),
    ]:
        type_rule(page, text)
        expect(page.locator("#trial .answer")).to_have_text(f"The corpus has {reason}")
    # The marker cuts the entity, which is shaded through it and named once.
    expect(page.locator("#trial .rest mark.continued .marker")).to_have_text("<org>")
    labels = page.locator("#trial mark[data-type=org]").evaluate_all(
        "marks => marks.map(mark => getComputedStyle(mark, '::after').content)"
    )
    assert labels == ["none", '"org"']


def test_markup_in_the_corpus_stays_text(page, hostile):
    type_rule(page, "work <loc> with")
    expect(page.locator("#trial .rest")).to_contain_text(hostile)
    expect(page.locator("#trial .line small span")).to_have_text(hostile)
    paste(page, hostile)
    page.click("nav [data-view=lists]")
    page.click("[data-list='@city']")
    expect(page.locator("#new-entry button")).to_have_text("Add to @city")
    page.fill("#new-entry input", hostile)
    page.keyboard.press("Enter")
    told(page, hostile)
    expect(page.locator("#entries .verdicts span")).to_have_text(hostile)
    assert page.locator("main script, main img").count() == 0
    assert page.title() == "book · patternner review"


def test_an_added_rule_changes_the_scores(page, site):
    type_rule(page, "to <loc> work </loc>")
    page.fill("[name=weight]", "20")
    page.click("[name=add]")
    page.click("nav [data-view=scores]")
    expect(page.locator("#status .loss")).to_be_visible()
    expect(page.locator("#scores")).to_contain_text("mined from this very corpus")
    expect(page.locator("#confusion [title='none read as <loc>']")).to_have_text("1")
    expect(page.locator(".curve circle")).to_have_count(6)
    page.keyboard.type("u")
    expect(page.locator("#status .loss")).to_have_count(0)
    assert site.verdicts() == {}
