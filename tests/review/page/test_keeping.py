"""Nothing that was typed is lost to a reload, to Back, or with the server."""

from tests.review.page.steps import expect, keys_of, paste, told, type_rule

HOLD_THE_NEXT_LIST = """() => {
    const send = fetch;
    window.fetch = async (address, request) => {
        const response = await send(address, request);
        if (address === "/api/rules" && !window.release) {
            await new Promise((resolve) => (window.release = resolve));
        }
        return response;
    };
}"""


def test_a_draft_a_text_and_a_half_typed_note_outlast_a_reload_and_back(page, site):
    _, key = keys_of(page, 2)
    type_rule(page, "fly to <loc>")
    paste(page, "Tom flew to Lima.")
    page.click("nav [data-view=rules]")
    page.keyboard.type("jnhalf a no")
    page.reload()
    expect(page.locator("#list [aria-selected] .note")).to_have_text("half a no")
    assert site.verdicts() == {key: ("note", "half a no")}

    page.goto(f"{site.address}marks.css")
    page.go_back()
    page.go_back()
    expect(page.locator("#marked")).to_have_text("Tom flew to Lima.")
    page.go_back()
    expect(page.locator("#draft [name=text]")).to_have_value("fly to <loc>")
    expect(page.locator("#trial .line").first).to_be_visible()


def test_changes_wait_for_a_lost_server(page, site):
    first, second = keys_of(page, 2)
    site.stop()
    page.keyboard.type("nask Noor\njr")
    expect(page.locator("#unsent")).to_contain_text("2 changes are not saved yet")
    page.keyboard.type("kk")
    expect(page.locator("#note")).to_have_value("ask Noor")
    site.start()
    expect(page.locator("#unsent")).to_be_hidden()
    assert site.verdicts() == {first: ("note", "ask Noor"), second: ("reject", "")}


def test_a_change_whose_answer_is_lost_is_made_once_even_after_a_reload(page, site):
    # Set early, since a request made at once can slip past a new route.
    page.route("**/api/undo", lambda route: (route.fetch(), route.abort()), times=1)
    first, _ = keys_of(page, 2)
    page.keyboard.type("aa")
    expect(page.locator("#list .accepted")).to_have_count(2)
    page.keyboard.type("u")
    expect(page.locator("#unsent")).to_be_visible()
    page.reload()
    page.wait_for_function("() => !Object.values(sessionStorage).join().includes('\"undo\"')")
    assert site.verdicts() == {first: ("accept", "")}
    page.keyboard.type("u")
    expect(page.locator("#status")).to_contain_text("0 of")
    told(page, "Undone: Accepted")


def test_a_list_that_was_on_its_way_does_not_hide_a_saved_note(page):
    keys_of(page, 1)
    page.evaluate(HOLD_THE_NEXT_LIST)
    page.dispatch_event("#query", "input")
    page.wait_for_function("() => 'release' in window")
    page.keyboard.type("nlater\n")
    told(page, "Saved the note")
    row = page.query_selector("#list [aria-selected]")
    page.evaluate("() => release()")
    page.wait_for_function("row => !row.isConnected", arg=row)
    expect(page.locator("#list [aria-selected] .note")).to_have_text("later")


def test_a_note_saved_before_the_list_arrives_keeps_the_selection(page):
    _, key = keys_of(page, 2)
    page.keyboard.type("jnhalf a no")
    page.add_init_script(f"({HOLD_THE_NEXT_LIST})()")
    page.reload()
    told(page, "Saved the note")
    page.wait_for_function("() => 'release' in window")
    page.evaluate("() => release()")
    expect(page.locator("#list [aria-selected]")).to_have_attribute("data-key", key)
