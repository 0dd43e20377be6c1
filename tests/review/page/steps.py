"""What a user does in the page."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

EDGES_OF_WORDS = """(words) => {
    const text = document.querySelector("#marked .text");
    const box = (offset) => {
        const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
        while (walker.nextNode().length <= offset) offset -= walker.currentNode.length;
        const range = new Range();
        range.setStart(walker.currentNode, offset);
        range.setEnd(walker.currentNode, offset + 1);
        return range.getBoundingClientRect();
    };
    const start = text.textContent.indexOf(words);
    const [first, last] = [box(start), box(start + words.length - 1)];
    return [[first.left + 1, first.bottom - 8], [last.right - 1, last.bottom - 8]];
}"""


def keys_of(page, count):
    """The ids of the first rules in the list."""
    return [page.locator("#list .row").nth(i).get_attribute("data-key") for i in range(count)]


def told(page, words):
    expect(page.locator("#message")).to_contain_text(words)


def type_rule(page, text):
    page.click("nav [data-view=write]")
    page.fill("#draft [name=text]", text)


def paste(page, text):
    page.click("nav [data-view=explain]")
    page.fill("#pasted", text)
    expect(page.locator("#marked .text")).to_have_text(text)


def ends_of(page, words):
    """Where on the screen some words of the pasted text start and end."""
    return page.evaluate(EDGES_OF_WORDS, words)


def drag(page, start, end):
    page.evaluate("getSelection().removeAllRanges()")
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
