"""spaCy's en_core_web_sm, which must be installed, with only `ner` loaded.

python -m benchmarks.spacy_small TEXT_FILE JSONL_FILE
"""

import json
import re
import sys
from pathlib import Path

import spacy

MODEL = "en_core_web_sm"
# Its `ner` has its own encoder, so it needs none of these.
_OTHERS = ("tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer")


def main() -> None:
    source, out = map(Path, sys.argv[1:])
    nlp, text = spacy.load(MODEL, exclude=_OTHERS), source.read_text("utf-8")
    paragraphs = ((line[0], line.start()) for line in re.finditer(".+", text))
    found = [
        {"start": at + e.start_char, "end": at + e.end_char, "type": e.label_, "text": e.text}
        for doc, at in nlp.pipe(paragraphs, as_tuples=True)
        for e in doc.ents
    ]
    out.write_text(json.dumps({"id": source.stem, "text": text, "entities": found}) + "\n")


if __name__ == "__main__":
    main()
