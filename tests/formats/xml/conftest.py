import re

import pytest

import patternner
from patternner import Entity
from patternner.formats import write

ADDED = re.compile(r'<([\w:]+)[^<>]* (?:resp|COMENT)="#patternner">')


class File:
    """An XML file, saved and read."""

    def __init__(self, path, data, **options):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        self.path, self.notes = path, []
        self.documents = list(patternner.read([path], report=self.notes.append, **options))
        self.text = self.documents[0].text

    @property
    def entities(self):
        return [(d.text[e.start : e.end], e.type) for d in self.documents for e in d.entities]

    @property
    def losses(self):
        return [note.what for note in self.notes if note.kind == "loss"]

    def written(self, documents):
        out = self.path.with_name("out.xml")
        write(documents, "xml", out, report=self.notes.append)
        return out.read_bytes()

    def tagged(self, words, name="pers", ref=None):
        """The file with one more entity."""
        start = self.text.index(words)
        entity = Entity(start, start + len(words), name, ref=ref)
        return self.written([self.documents[0].extended([entity])])


@pytest.fixture
def xml(tmp_path):
    return lambda data, name="letter.xml", **options: File(tmp_path / name, data, **options)


@pytest.fixture
def tei():
    return lambda body, prolog="": (
        f'{prolog}<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>To '
        f"<persName>Nobody</persName></title></teiHeader><text><body>{body}</body></text></TEI>"
    )


@pytest.fixture
def untagged():
    """Take out the added tags, given that no other has the name of one."""

    def untagged(markup):
        for name in set(ADDED.findall(markup)):
            markup = markup.replace(f"</{name}>", "")
        return ADDED.sub("", markup)

    return untagged
