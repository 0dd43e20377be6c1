"""The command `patternner pack`."""

import shlex
from pathlib import Path
from typing import Annotated

from patternner.cli.commands import Option, Positional
from patternner.cli.console import count, say, stage_bar
from patternner.errors import PatternnerError
from patternner.packs.defaults import ENCODER, WORDS


def pack(
    language: Annotated[str, Positional(metavar="LANG", help="A language code, such as da.")],
    out: Annotated[Path, Option(metavar="DIR", help="The pack's folder.")],
    treebanks: Annotated[
        list[Path] | None,
        Option("--treebank", metavar="PATH", help="CoNLL-U for a tagger. May be repeated."),
    ] = None,
    test: Annotated[
        Path | None, Option(metavar="PATH", help="Other CoNLL-U, to score the tagger on.")
    ] = None,
    encoders: Annotated[
        list[str] | None,
        Option(
            "--encoder",
            metavar="NAME",
            help=f"A Hugging Face model or its folder. May be repeated.  [default: {ENCODER}]",
        ),
    ] = None,
    words: Annotated[
        int, Option(metavar="N", min=0, help="How many words get a vector. 0 builds no vectors.")
    ] = WORDS,
) -> None:
    """Build a language pack: word lists, word vectors and, from a treebank, a tagger."""
    from patternner.packs.building import build_pack
    from patternner.packs.tagger import accuracy
    from patternner.packs.treebanks import read_treebanks
    from patternner.text.language import language_code
    from patternner.text.pack import LISTS, TAGGER, VECTORS, Pack
    from patternner.text.tagger import Tagger
    from patternner.text.vectors import Vectors

    language = language_code(language)
    if test and not (treebanks or (out / TAGGER).exists()):
        raise PatternnerError("--test scores a tagger, and that needs a --treebank to learn from.")
    held_out = list(read_treebanks([test] if test else []))
    with stage_bar() as progress:
        build_pack(
            language,
            out,
            treebanks=treebanks or (),
            encoders=encoders or [ENCODER],
            words=words,
            progress=progress,
        )
    lists = len(list((out / LISTS).glob("*.txt")))
    vectors = len(Vectors.load(out / VECTORS).words) if (out / VECTORS).exists() else 0
    say(
        f"\nThe pack in {out} has {count(lists, 'word list')}, {count(vectors, 'word vector')} "
        f"and {'a' if (out / TAGGER).exists() else 'no'} tagger."
    )
    if test:
        share = accuracy(Tagger.load(Pack.read(out)), held_out, language)
        say(f"It tags {share:.1%} of {count(sum(map(len, held_out)), 'word')} in {test} right.")
        learned = set(map(tuple, read_treebanks(treebanks or ())))
        if 2 * sum(tuple(sentence) in learned for sentence in held_out) > len(held_out):
            say("warning: it learned from most of those sentences, so that figure is too high.")
    say(f"\nNext:\n  patternner mine --pack {shlex.quote(str(out))} CORPUS")
