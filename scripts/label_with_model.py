"""Label raw text with a Hugging Face token classifier, for `patternner mine` to learn from.

    python scripts/label_with_model.py TEXT... --out labelled.jsonl [--model NAME] [--lang en]

This needs PyTorch and transformers (the `packs` extra), and downloads the model.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

import patternner
from patternner import Document, Entity, Span
from patternner.text.analysis import Analyser

MODEL = "dslim/bert-base-NER"
BATCH = 32
MOST_WORDS = 150
"""A longer sentence is read in pieces, since the model takes only 512 parts of words."""


class Labeller:
    def __init__(self, name: str, language: str = "en") -> None:
        self._tokeniser = AutoTokenizer.from_pretrained(name)
        self._model = AutoModelForTokenClassification.from_pretrained(name).eval()
        self._splitter = Analyser(language).splitter

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        split = self._splitter.with_tokens(documents)
        sentences = [
            (n, words) for n, document in enumerate(split) for words in _sentences(document)
        ]
        tags = self.tags(
            [[split[n].text[start:end] for start, end in words] for n, words in sentences]
        )
        found: list[list[Entity]] = [[] for _ in documents]
        for (number, words), row in zip(sentences, tags, strict=True):
            found[number] += _entities(words, row)
        return list(map(Document.with_entities, documents, found))

    def tags(self, sentences: Sequence[list[str]]) -> list[list[str]]:
        """The IOB tag of each word, which is that of its first part."""
        tags = [["O"] * len(words) for words in sentences]
        order = sorted(
            range(len(sentences)), key=lambda n: len("".join(sentences[n]))
        )  # for little padding
        for first in range(0, len(order), BATCH):
            batch = order[first : first + BATCH]
            parts = self._tokeniser(
                [sentences[number] for number in batch],
                is_split_into_words=True,
                padding=True,
                truncation=True,
                return_tensors="pt",
            )
            with torch.inference_mode():
                best = self._model(**parts).logits.argmax(dim=-1).tolist()
            for row, number in enumerate(batch):
                for word in range(len(tags[number])):
                    if span := parts.word_to_tokens(row, word):
                        tags[number][word] = self._model.config.id2label[best[row][span.start]]
        return tags


def _sentences(document: Document) -> Iterator[list[Span]]:
    tokens = document.tokens
    words = list(map(Span, tokens.starts.tolist(), tokens.ends.tolist()))
    for first, past in pairwise([*tokens.sentences.tolist(), len(words)]):
        for start in range(first, past, MOST_WORDS):
            yield words[start : min(start + MOST_WORDS, past)]


def _entities(words: list[Span], tags: list[str]) -> list[Entity]:
    entities: list[Entity] = []
    for (start, end), (before, tag) in zip(words, pairwise(["O", *tags]), strict=True):
        if tag.startswith("I-") and before[2:] == tag[2:]:
            entities[-1] = entities[-1]._replace(end=end)
        elif tag != "O":
            entities.append(Entity(start, end, tag[2:]))
    return entities


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--lang", default="en")
    options = parser.parse_args()
    documents = [document.unannotated() for document in patternner.read(options.text)]
    patternner.write(Labeller(options.model, options.lang)(documents), "jsonl", options.out)


if __name__ == "__main__":
    main()
