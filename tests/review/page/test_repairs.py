"""Correcting a text, and picking a repair."""

import patternner
from patternner import Review
from tests.examples import markup
from tests.review.page.steps import drag, ends_of, expect, paste, told
from tests.review.page.test_server import ask

TEXT = "The weather was bad. Then, Tom Shaw flew to Lima."


def examples_in(folder):
    return [markup(kept.passage).strip() for kept in Review(folder).book.contents.examples.values()]


def test_two_corrections_are_repaired_kept_as_an_example_and_undone(page, site):
    paste(page, TEXT)
    page.click("#marked mark[data-type=loc]")
    page.click("#correct [data-type=pers]")
    expect(page.locator("#repairs legend")).to_have_text("Wanted pers “Lima”, found loc “Lima”.")
    expect(page.locator(".repair .tally").first).to_have_text("gains 0 loses 0")

    drag(page, *ends_of(page, "Sha"))
    expect(page.locator("#correct q")).to_have_text("Shaw")
    for key in ("f", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.reload()
    expect(page.locator("#repairs legend")).to_have_count(2)

    second = page.locator("[name=mistake2]").nth(1)
    second.check()
    picked = second.get_attribute("value")
    page.dblclick("#repairs [name=apply]")
    told(page, picked)
    wanted = "Then, Tom <pers>Shaw</pers> flew to <pers>Lima</pers>."
    assert markup(patternner.load(site.folder)(TEXT)).strip().endswith(wanted)
    assert examples_in(site.folder) == [wanted]
    expect(page.locator("#marked mark[data-type=pers]")).to_have_text(["Shaw", "Lima"])
    expect(page.locator("#repairs")).to_be_hidden()

    page.keyboard.type("u")
    told(page, "Undone: Repaired")
    review = Review(site.folder)
    assert not (review.verdicts or review.entry_verdicts or examples_in(site.folder))


def test_only_a_repair_that_was_shown_is_stored(client, folder):
    correction = {"text": TEXT, "edits": [[44, 48, ""]]}
    assert "Wanted no entity, found loc" in ask(client, "repairs", **correction)["html"]
    assert "Pick anew" in ask(client, "fix", **correction, chosen=["Reject all"])["error"]
    assert "lie in its text" in ask(client, "repairs", text=TEXT, edits=[[44, 480, ""]])["error"]
    assert not examples_in(folder)


def test_an_example_is_the_sentence_of_the_last_edit_and_may_nest(client, folder):
    edits = [[4, 11, "loc"], [44, 48, "loc"]]
    assert "as an example" in ask(client, "fix", text=TEXT, edits=edits)["message"]
    assert examples_in(folder) == ["Then, <pers>Tom Shaw</pers> flew to <loc>Lima</loc>."]
    html = ask(client, "repairs", text=TEXT, edits=[[31, 35, "loc"]], nested=True)["html"]
    assert html.count("<mark") == 3 and "at this depth" in html and "apply" not in html
