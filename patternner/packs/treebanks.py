"""The words and tags of Universal Dependencies treebanks."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from patternner.errors import InputError
from patternner.files.reading import read_text
from patternner.text.places import TAGS

TaggedSentence = list[tuple[str, str]]
"""Each word's form and tag."""


def read_treebanks(
    paths: Iterable[Path], *, contractions: bool = False
) -> Iterator[TaggedSentence]:
    """A path is a CoNLL-U file or a folder of them. With `contractions`, a sentence that has `du`
    for `de le` comes both ways, as raw text has the one and tokenised corpora often the other."""
    for given in paths:
        files = sorted(given.glob("*.conllu")) if given.is_dir() else [given]
        if not files:
            raise InputError("this folder has no .conllu file.", given)
        for tokens in (tokens for path in files for tokens in _parse(path)):
            words = {t["id"]: (t["form"], t["upos"]) for t in tokens.filter(id=_is_word)}
            yield list(words.values())
            if contractions and (written := _as_written(tokens, words)) != words:
                yield list(written.values())


def _is_word(number: object) -> bool:
    return isinstance(number, int)


def _parse(path: Path) -> list[conllu.TokenList]:
    try:
        parsed = conllu.parse("\n".join(read_text(path).splitlines()))
    except ParseException as error:
        raise InputError(f"a treebank must be CoNLL-U: {error}", path) from None
    sentences = [tokens for tokens in parsed if tokens.filter(id=_is_word)]
    if not sentences:
        raise InputError("this treebank has no sentences.", path)
    for word in (word for tokens in sentences for word in tokens.filter(id=_is_word)):
        if word.get("upos") not in TAGS:
            cause = f"{word.get('form')!r} has no universal tag, such as NOUN, in column 4."
            raise InputError(cause, path)
    if not any(word["form"] != "_" for tokens in sentences for word in tokens):
        raise InputError("this treebank comes without its words. Its README says why.", path)
    return sentences


def _as_written(
    tokens: conllu.TokenList, words: dict[int, tuple[str, str]]
) -> dict[int, tuple[str, str]]:
    """A contraction has the tag of its first part."""
    written = dict(words)
    for token in tokens:
        if isinstance(token["id"], tuple) and token["id"][1] == "-":
            parts = [part for part in words if token["id"][0] <= part <= token["id"][2]]
            if parts and "".join(words[part][0] for part in parts) != token["form"]:
                written = {i: word for i, word in written.items() if i not in parts[1:]}
                written[parts[0]] = token["form"], words[parts[0]][1]
    return written
