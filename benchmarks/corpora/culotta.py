"""The Wikipedia paragraphs of Culotta, McCallum and Betz, in which a link may have a label: what
its target is to the article's subject."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import networkx

from benchmarks.corpora.spans import trimmed
from patternner.document import Document, Entity, Relation

_SHARES = {"train": 0.63, "dev": 0.07, "test": 0.3}


def read(folder: Path, part: str) -> Iterator[Document]:
    """The released split. Each paragraph is headed by its article's title, as an entity that is
    the head of every relation."""
    _, *records = re.split(
        r"^url=", (folder / f"wikipedia.{part}").read_text("utf-8"), flags=re.MULTILINE
    )
    for number, record in enumerate(records, 1):
        url, _, markup = record.partition("\n")
        subject = _article(url.removeprefix("http://en.wikipedia.org"))
        paragraph = _Paragraph(subject)
        paragraph.feed(markup.strip())
        paragraph.close()
        yield Document(
            paragraph.text,
            tuple(paragraph.links),
            f"{part}-{number}",
            tuple(paragraph.relations),
            extra={"subject": subject},
        )


def read_apart(folder: Path, part: str) -> list[Document]:
    """A split like the paper's, in which connected people stay on one side."""
    documents = [*read(folder, "train"), *read(folder, "test")]
    paragraphs = Counter(document.extra["subject"] for document in documents)
    sizes, chosen = Counter[str](), set()
    for group in _groups(documents):
        emptiest = min(_SHARES, key=lambda name: sizes[name] / _SHARES[name])
        sizes[emptiest] += sum(paragraphs[subject] for subject in group)
        chosen |= group if emptiest == part else set()
    return [document for document in documents if document.extra["subject"] in chosen]


def _groups(documents: Sequence[Document]) -> list[set[str]]:
    """The subjects that labelled links join, the largest group first."""
    graph = networkx.Graph()
    graph.add_nodes_from(sorted({document.extra["subject"] for document in documents}))
    for document in documents:
        targets = (document.entities[relation.tail].ref for relation in document.relations)
        graph.add_edges_from((document.extra["subject"], own) for own in targets if own in graph)
    groups = sorted(networkx.connected_components(graph), key=min)
    random.Random(0).shuffle(groups)
    return sorted(groups, key=len, reverse=True)


def _article(href: str) -> str:
    """The title that a link leads to, even if it has no article yet; or an outside address."""
    if href.startswith("/w/"):
        return parse_qs(urlsplit(href).query)["title"][0]
    return unquote(href.removeprefix("/wiki/"))


class _Paragraph(HTMLParser):
    def __init__(self, subject: str) -> None:
        super().__init__()
        title = subject.replace("_", " ")
        self.text, self.relations = f"{title}\n\n", list[Relation]()
        self.links = [Entity(0, len(title), "subject", ref=subject)]
        self._start, self._attributes = 0, dict[str, str | None]()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._start, self._attributes = len(self.text), dict(attrs)
        elif tag == "br":
            self.text += "\n"

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self.text[self._start :].strip():
            if label := self._attributes.get("relation"):
                self.relations.append(Relation(label, 0, len(self.links)))
            link = trimmed(self.text, self._start, len(self.text), "link")
            self.links.append(link._replace(ref=_article(self._attributes.get("href") or "")))

    def handle_data(self, data: str) -> None:
        self.text += data
