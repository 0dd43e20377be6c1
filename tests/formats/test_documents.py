"""Word, PDF and HTML files are read as the text that their reader sees."""

import io
import sys
from zipfile import ZipFile

import pytest

from patternner.errors import InputError

for library in ("mammoth", "pypdfium2", "html_text"):
    pytest.importorskip(library)

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def words(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(body, **parts):
    with ZipFile(data := io.BytesIO(), "w") as archive:
        document = f"<w:document {W}><w:body>{body}</w:body></w:document>"
        for name, xml in {"document": document, **parts}.items():
            archive.writestr(f"word/{name}.xml", xml)
    return data.getvalue()


def pdf(*pages):
    """Each page is a list of lines."""
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        shown = "BT /F 12 Tf 14 TL 50 700 Td " + "".join(f"({line})' " for line in lines) + "ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<<{font}>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(shown)}>>stream\n{shown}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{value}\nendobj\n" for number, value in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def text_of(loaded):
    [document] = loaded.documents
    return document.text


@pytest.mark.parametrize("name", ["a.docx", "download"])
def test_word(load, name):
    cells = "".join(f"<w:tc><w:p>{words(city)}</w:p></w:tc>" for city in ("Oslo", "Bern"))
    body = (
        f"<w:p>{words('Zo')}{words('é ')}<w:del><w:r><w:delText>Old</w:delText></w:r></w:del>"
        f"<w:ins>{words('Li')}</w:ins><w:r><w:footnoteReference w:id='2'/><w:br/></w:r>"
        f"{words('left')}<w:r><w:tab/></w:r>{words('R&amp;D')}</w:p><w:p/>"
        f"<w:tbl><w:tr>{cells}</w:tr></w:tbl><w:p><w:fldSimple>{words('x')}</w:fldSimple></w:p>"
    )
    note = f"<w:footnote w:id='2'><w:p>{words('Note')}</w:p></w:footnote>"
    note = f"<w:footnotes {W}>{note}</w:footnotes>"
    header = f"<w:hdr {W}><w:p>{words('Acme ')}{words('Ltd')}</w:p></w:hdr>"
    loaded = load(name, docx(body, footnotes=note, header1=header, header2=header))
    assert text_of(loaded) == "Zoé Li\nleft\tR&D\n\nOslo\n\nBern\n\nNote\n\nAcme Ltd"
    assert loaded.detail("part of the text not read") == "w:fldSimple"


@pytest.mark.parametrize("name", ["a.pdf", "download"])
def test_pdf(load, name):
    loaded = load(name, pdf(["Zoé met Jean-", "Paul in", "Oslo."], [], ["The end."]))
    assert text_of(loaded) == "Zoé met Jean-\nPaul in\nOslo.\n\nThe end."
    assert loaded.detail("page without text, which may need OCR") == "2"


@pytest.mark.parametrize("name", ["a.html", "a.txt"])
def test_html(load, name):
    page = (
        "<!-- saved --><!DOCTYPE html><title>News</title><style>p {}</style><script>x()</script>"
        "<p><b>P</b>aris &amp; <a href=x>Zo&eacute;</a>,\n  here<br>there<!-- no -->"
        "<table><tr><td>Oslo<td>Bern</table><pre>a\x0c\n<i>b</i></pre>" + "<div>" * 400 + "deep"
    )
    assert (
        text_of(load(name, page))
        == "News\n\nParis & Zoé, here\nthere\n\nOslo\nBern\n\na\nb\n\ndeep"
    )


@pytest.mark.parametrize("encoding", ["windows-1251", "utf-8"])
def test_a_page_s_declared_encoding_serves_unless_it_is_utf8(load, encoding):
    page = '<html><meta charset="windows-1251"><p>Иван Петров'
    assert text_of(load("a.htm", page.encode(encoding))) == "Иван Петров"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf([]), "OCR"),
        ("a.pdf", b"%PDF-1.4 cut", "not a PDF file that can be opened"),
        ("a.docx", docx("")[:-30], "not a whole .docx"),
        ("a.docx", docx("<w:p>"), "not a whole .docx"),
        ("a.html", "<div>" * 5000 + "lost", "to its end"),
    ],
    ids=lambda value: value[:10] if isinstance(value, str) else "",
)
def test_a_file_that_gives_no_text_or_not_all_is_refused(load, name, content, cause):
    with pytest.raises(InputError, match=cause):
        load(name, content)


def test_a_missing_extra_is_named(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match=r"patternner\[pdf\]"):
        load("a.pdf", pdf(["Hi"]))
