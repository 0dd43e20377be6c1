"""A first `language.toml`, from what a treebank shows of how its language is written."""

from collections import Counter
from collections.abc import Sequence
from textwrap import fill

import tomli_w

from patternner.packs.treebanks import TaggedSentence

_FEWEST = 2
_STARTERS = 15


def conventions_text(language: str, sentences: Sequence[TaggedSentence]) -> str:
    inside = Counter(form for sentence in sentences for form, _ in sentence[1:])
    before_end = Counter(form for sentence in sentences for form, _ in sentence[:-1])
    abbreviations = [
        form
        for form, count in sorted(before_end.items())
        if count >= _FEWEST and len(form) > 2 and form[-1] == "." and form[:-1].isalpha()
        # Otherwise the full stop more often ends a sentence.
        if inside[form[:-1]] < count
    ]
    first = Counter(
        form for (form, tag), *_ in sentences if tag in ("DET", "PRON") and form.istitle()
    )
    starters = [form for form, count in first.most_common(_STARTERS) if count > 4 * inside[form]]
    table = {"abbreviations": abbreviations, "starters": starters}
    lines = {key: fill(" ".join(words), 80) for key, words in table.items()}
    return tomli_w.dumps({"language": language} | lines, multiline_strings=True)
