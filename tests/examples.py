"""Write examples as a linguist would: tagged text, and rule books made by hand."""

import re

from patternner.book.contents import MINED, Book
from patternner.document import Document, Entity
from patternner.formats.documents import inline
from patternner.layers.summary import Summary
from patternner.rulebook import RuleBook
from patternner.rules.parse import parse_rules
from patternner.settings import Settings
from patternner.text.pack import Pack

STAFF = """\
Yesterday, <pers>Ada Quill</pers> flew to <loc>Oslo</loc>.
Later, <pers>Ben Marsh</pers> flew to <loc>Lima</loc>.
Today, <pers>Eva Stone</pers> flew to <loc>Cairo</loc>.
Then, <pers>Tom Shaw</pers> flew to <loc>Madrid</loc>.
Meanwhile, <pers>Ivo Lund</pers> flew to <loc>Rome</loc>.
Finally, <pers>Ann Holt</pers> flew to <loc>Quito</loc>.
The weather was bad and the planes were late.
"""
"""A corpus just large enough to mine."""


def tagged(markup, id=""):
    """A document from inline tags, which may nest."""
    text, entities, starts = "", [], []
    for part in re.split(r"(</?\w+>)", markup):
        if part.startswith("</"):
            entities.append(Entity(starts.pop(), len(text), part[2:-1]))
        elif part.startswith("<"):
            starts.append(len(text))
        else:
            text += part
    return Document(text, tuple(entities), id)


def markup(document):
    return inline.dump(document, None, lambda *remark: None).decode()


def quoted_entities(document):
    return [(document.text[e.start : e.end], e.type) for e in document.entities]


def hand_made(rules, language="en", **lists):
    parsed = list(parse_rules(rules, MINED))
    layers = {rule.layer: {} for rule in parsed if rule.layer != "entities"}
    summary = Summary("", 0, 0, 0, {}, 0, 0, 0, layers)
    return RuleBook(Book(language, Settings(), summary, parsed, Pack.of(language), lists))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}
