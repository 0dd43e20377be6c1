"""The public function `build_pack`."""

from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np

from patternner.errors import InputError, PatternnerError
from patternner.files.atomic import replacing, writing
from patternner.packs.conventions import conventions_text
from patternner.packs.defaults import ENCODER, FEWEST_WORDS, WORDS
from patternner.packs.tagger import train_tagger
from patternner.packs.treebanks import read_treebanks
from patternner.packs.vectors import compress
from patternner.text.language import language_code
from patternner.text.pack import CONVENTIONS, LISTS, TAGGER, VECTORS, Pack
from patternner.text.vectors import Vectors

_LEAST_KNOWN = 0.8
"""An encoder knows a language if it has pieces for this share of its words."""


class WordEncoder(Protocol):
    def encode(self, words: Sequence[str], advance: Callable[[int], None]) -> np.ndarray:
        """A row for each word, of zeros if it is unknown. `advance` is told how many more words
        are done."""


def build_pack(
    language: str,
    out: Path | str,
    *,
    treebanks: Iterable[Path | str] = (),
    encoders: Sequence[Path | str | WordEncoder] = (ENCODER,),
    words: int = WORDS,
    progress: Callable[[str, float], None] = lambda stage, share: None,
) -> Path:
    """Build a language pack in the folder `out`, for `mine(..., pack=out)`.

    The tagger learns from `treebanks`, which are CoNLL-U. `encoders` are models on the Hugging Face
    Hub, or their folders; they give vectors to so many `words`, which may be 0. `progress` is told
    the stage, and what share of it is done.

    In an earlier pack, only the tagger and the vectors that are built now are replaced: the
    conventions and the lists may have been edited.
    """
    language, out = language_code(language), Path(out)
    _require("babel", *["wordfreq"] * bool(words))
    from patternner.packs.lists import locale_lists

    if words and (words < FEWEST_WORDS or not encoders):
        raise PatternnerError(f"vectors need an encoder and at least {FEWEST_WORDS:,} words.")
    _refuse_other_folder(out, language)
    # Whatever may be refused is read before anything is written.
    sentences = list(read_treebanks(map(Path, treebanks), contractions=True))
    forms = _vocabulary(language, words)
    loaded = [_loaded(encoder) for encoder in encoders if forms]

    shipped = Pack.of(language).files.get(CONVENTIONS)
    texts = {CONVENTIONS: shipped.decode() if shipped else conventions_text(language, sentences)}
    texts |= {f"{LISTS}/{name}.txt": text for name, text in locale_lists(language).items()}
    with writing(out):
        (out / LISTS).mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        if not (out / name).exists():
            with replacing(out / name) as file:
                file.write(text.encode())
    if sentences:
        tagger = train_tagger(sentences, language, lambda s: progress("Training the tagger", s))
        with replacing(out / TAGGER) as file:
            tagger.save(file)
    if forms:
        vectors = _vectors(forms, loaded, progress)
        with replacing(out / VECTORS) as file:
            vectors.save(file)
    return out


def _require(*modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise PatternnerError(
            f"building a pack needs {' and '.join(missing)}. Run: pip install 'patternner[packs]'"
        )


def _refuse_other_folder(out: Path, language: str) -> None:
    if (out / CONVENTIONS).exists():
        Pack.chosen(out, language)
    elif out.is_file() or any(not path.name.startswith(".") for path in out.glob("*")):
        raise InputError("this is in use, and is not a language pack. Name a new folder.", out)


def _vocabulary(language: str, count: int) -> list[str]:
    if not count:
        return []
    from patternner.packs.vocabulary import common_words

    return common_words(language, count)


def _loaded(encoder: Path | str | WordEncoder) -> WordEncoder:
    if not isinstance(encoder, Path | str):
        return encoder
    _require("torch", "transformers")
    from patternner.packs.encoder import Encoder

    return Encoder(str(encoder))


def _vectors(
    words: list[str], encoders: list[WordEncoder], progress: Callable[[str, float], None]
) -> Vectors:
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        progress(f"Encoding {len(words):,} words", done / (len(words) * len(encoders)))

    encoded = [encoder.encode(words, advance) for encoder in encoders]
    known = np.flatnonzero(np.all([part.any(axis=1) for part in encoded], axis=0))
    if len(known) < _LEAST_KNOWN * len(words):
        raise PatternnerError(
            f"the encoder knows only {len(known):,} of this language's {len(words):,} words, so "
            "the pack has no new vectors. Name another with --encoder."
        )
    progress("Compressing the vectors", 0)
    return compress([words[row] for row in known], [part[known] for part in encoded])
