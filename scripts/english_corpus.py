"""The documents that the English book is mined from. `build_books.py` calls `sources`.

They have only pers, loc and org, so the grammar's other types pass through the book.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import conllu

from patternner import Document, Entity, read
from patternner.arrays.ragged import ints, offsets_of
from patternner.document import Tokens
from patternner.files.resources import SAMPLE

TYPES = {"PER": "pers", "LOC": "loc", "ORG": "org"}
ODD_NAME = re.compile(r"(?i)(president|prince|princess|duke|duchess|pope|sir|dr|mrs?|u \.) ")

Words = list[conllu.Token]


def sources(data: Path, labelled: Path) -> list[list[Document]]:
    folder = data / "entities"
    others = [folder / "uner-en-ewt/en_ewt-ud-dev.iob2", folder / "wikigold-en/wikigold.conll.txt"]
    return [
        list(model_labelled(labelled)),
        *(list(map(names_only, read([path]))) for path in (*others, SAMPLE)),
        list(tweets(folder / "btc-en")),
    ]


def tweets(folder: Path) -> Iterator[Document]:
    """The Broad Twitter Corpus, without the tweets where a handle or a hashtag is a name, where a
    title is part of one, or where `U.S.` is spelled in four tokens."""
    for document in map(names_only, read(sorted(folder.glob("*.conll")))):
        tokens, text = document.tokens, document.text
        assert tokens is not None
        starts = tokens.starts[tokens.sentences].tolist()
        for start, end in pairwise([*starts, len(text)]):
            own = [e for e in document.entities if start <= e.start < end]
            is_tag = any({"@", "#"} & set(text[max(start, e.start - 2) : e.end]) for e in own)
            if not is_tag and not any(ODD_NAME.match(text[e.start : e.end]) for e in own):
                entities = (e._replace(start=e.start - start, end=e.end - start) for e in own)
                yield Document(text[start:end], tuple(entities), f"{document.id}@{start}")


def names_only(document: Document) -> Document:
    document = document.renamed(TYPES)
    return document.with_entities(e for e in document.entities if e.type in TYPES.values())


def model_labelled(path: Path) -> Iterator[Document]:
    """The output of `label_text.py`, cleaned with the treebank's own tags."""
    documents: dict[str, list[Words]] = {}
    for tokens in conllu.parse(path.read_text("utf-8")):
        if "newdoc id" in tokens.metadata:
            sentences = documents[tokens.metadata["newdoc id"]] = []
        sentences.append([word for word in tokens if isinstance(word["id"], int)])
    usual = usual_labels(words for sentences in documents.values() for words in sentences)
    for name, sentences in documents.items():
        forms = [word["form"] for words in sentences for word in words]
        bounds = offsets_of([len(form) + 1 for form in forms])
        firsts = offsets_of(list(map(len, sentences)))[:-1]
        entities = tuple(
            Entity(int(bounds[first + start]), int(bounds[first + end]) - 1, TYPES[label])
            for first, words in zip(firsts, sentences, strict=True)
            for start, end, own in names(words)
            if (label := usual.get(spelling(words[start:end]), own)) in TYPES
        )
        tokens = Tokens(ints(bounds[:-1]), ints(bounds[1:] - 1), ints(firsts))
        yield Document(" ".join(forms), entities, name, tokens=tokens)


def usual_labels(sentences: Iterable[Words]) -> dict[str, str]:
    """The label of each name that has the same one in most of its mentions. It overrules the
    model's slips, and its MISC for the country in "US forces"."""
    counts = defaultdict[str, Counter[str]](Counter)
    for words in sentences:
        for start, end, label in names(words):
            counts[spelling(words[start:end])][label] += 1
    return {
        name: label
        for name, labels in counts.items()
        for label, count in labels.items()
        if count > 0.6 * labels.total()
    }


def spelling(words: Words) -> str:
    return " ".join(word["form"].lower() for word in words)


def names(words: Words) -> Iterator[tuple[int, int, str]]:
    """The spans that hold a proper noun, without small words at their ends or e-mail addresses."""
    for start, end, label in labelled_spans(words):
        while start < end and words[start]["upos"] in ("DET", "ADP", "CCONJ", "PUNCT", "PART"):
            start += 1
        while start < end and words[end - 1]["upos"] in ("DET", "ADP", "CCONJ", "PUNCT"):
            end -= 1
        own = words[start:end]
        is_address = any("." in word["form"].partition("@")[2] for word in own)
        if any(word["upos"] == "PROPN" for word in own) and not is_address:
            yield start, end, label


def labelled_spans(words: Words) -> list[tuple[int, int, str]]:
    """The model's spans. A proper noun that it passed over is a span with the empty label, and a
    name that it cut in two is joined where the treebank has it as one."""
    spans: list[tuple[int, int, str]] = []
    for number, word in enumerate(words):
        place, _, label = (word["misc"] or {}).get("ModelLabel", "").partition("-")
        if not label and word["upos"] != "PROPN":
            continue
        start, end, before = spans[-1] if spans else (0, -1, "")
        is_flat = word["deprel"] == "flat" and word["upos"] == "PROPN" and word["head"] > start
        if end == number and before and (is_flat or (place == "I" and label == before)):
            spans[-1] = start, number + 1, before
        else:
            spans.append((number, number + 1, label))
    return spans
