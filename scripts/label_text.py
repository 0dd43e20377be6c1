"""Label the names in an English treebank with a public model, for `build_books.py`.

    python scripts/label_text.py en_ewt-ud-train.conllu build/ewt-model-labelled.conllu

The output is the treebank with `ModelLabel=B-PER` and the like in its last column. No person has
checked these labels. This needs PyTorch and a model download (the `packs` extra).
"""

import argparse
from pathlib import Path

import conllu
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

MODEL = "dslim/bert-base-NER"
BATCH = 32


def edited_form(word: conllu.Token) -> str:
    """The word as a newspaper would print it. The model learned from news and leans on capitals,
    while the treebank's proper nouns are known in any case."""
    form = word["form"][:30]
    if word["upos"] == "PROPN" and (form.islower() or (form.isupper() and len(form) > 4)):
        return form.capitalize()
    return form


def label(sentences: list[list[conllu.Token]], name: str) -> None:
    """Give each word the label of its first piece."""
    tokeniser = AutoTokenizer.from_pretrained(name)
    model = AutoModelForTokenClassification.from_pretrained(name).eval()
    model = torch.ao.quantization.quantize_dynamic(
        model, {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    )
    sentences = sorted(sentences, key=len)  # so that batches need little padding
    for first in range(0, len(sentences), BATCH):
        batch = sentences[first : first + BATCH]
        pieces = tokeniser(
            [list(map(edited_form, words)) for words in batch],
            is_split_into_words=True,
            padding=True,
            truncation=True,
            return_tensors="pt",
        )
        with torch.inference_mode():
            best = model(**pieces).logits.argmax(dim=-1).tolist()
        for row, words in enumerate(batch):
            for number, word in enumerate(words):
                span = pieces.word_to_tokens(row, number)
                if span and (tag := model.config.id2label[best[row][span.start]]) != "O":
                    word["misc"] = {**(word["misc"] or {}), "ModelLabel": tag}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default=MODEL)
    options = parser.parse_args()
    parsed = conllu.parse(options.treebank.read_text("utf-8"))
    sentences = [[word for word in tokens if isinstance(word["id"], int)] for tokens in parsed]
    named = [words for words in sentences if any(word["upos"] == "PROPN" for word in words)]
    label(named, options.model)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    options.out.write_text("".join(tokens.serialize() for tokens in parsed), "utf-8")


if __name__ == "__main__":
    main()
