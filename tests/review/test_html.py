import pytest
from lxml import html

from patternner import Document, Entity
from patternner.cli import main
from tests.examples import tagged


def marks(root):
    return [(mark.text_content(), mark.get("data-type")) for mark in root.iter("mark")]


def test_annotate_writes_one_page_in_which_markup_is_text(folder, hostile, write, capsys):
    text = f"Then, Tom Shaw flew to Lima. {hostile}"
    files = [str(write(text, name)) for name in ("a.txt", "b.txt")]
    with pytest.raises(SystemExit) as ended:
        main(["annotate", *files, "--model", str(folder), "--from", "text", "--to", "html"])
    page = html.fromstring(capsys.readouterr().out)
    assert ended.value.code == 0
    assert [own.text_content() for own in page.find_class("text")] == [text, text]
    assert ("Lima", "loc") in marks(page)
    assert not page.xpath("//script | //img | //link")


def test_a_notebook_shows_nested_and_adjacent_entities():
    document = tagged("<org>Bank of <loc>Oslo</loc></org><pers>Ada</pers> left")
    cell = html.fromstring(document._repr_html_())
    assert marks(cell) == [("Bank of Oslo", "org"), ("Oslo", "loc"), ("Ada", "pers")]


def test_a_type_cannot_leave_its_attribute():
    name = '"><script>x</script>'
    cell = html.fromstring(Document("Ada", (Entity(0, 3, name),))._repr_html_())
    assert marks(cell) == [("Ada", name)]


def test_a_long_text_is_cut_even_inside_an_entity():
    cell = html.fromstring(Document("a" * 20_005, (Entity(19_998, 20_002, "x"),))._repr_html_())
    assert marks(cell) == [("aa", "x")]
    assert "5 more characters" in cell.text_content()


def test_the_weights_that_an_explanation_shows_add_up(mined):
    cell = html.fromstring(mined.explain("Then, Tom Shaw flew to Lima.")._repr_html_())
    headings = [heading.text_content().partition(",")[0] for heading in cell.iter("h3")]
    assert headings == ["Found: Tom Shaw at 6:14", "Found: Lima at 23:27"]
    for gap in cell.xpath("//div[@class='gap']"):
        weights = gap.xpath(".//div[@class='reason']/span/text()")
        assert sum(map(float, weights)) == pytest.approx(float(gap.xpath("h5/span")[1].text))


def test_a_book_shows_its_first_rules(mined):
    assert len(html.fromstring(mined._repr_html_()).find_class("rule")) == 20
