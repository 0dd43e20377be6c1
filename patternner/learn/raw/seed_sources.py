"""Word lists and grammars as seeds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from patternner.document import Document, outermost
from patternner.files.reading import read_text
from patternner.formats.register import is_register
from patternner.learn.raw.seeds import read_seeds
from patternner.learn.raw.training import raw_passages
from patternner.names.spelling import NameSearch
from patternner.rulebook import load_grammar
from patternner.text.wordlists import entries


def seeds_from(
    lexicons: Sequence[Path],
    grammars: Sequence[Path | str],
    texts: Sequence[Document],
    language: str,
) -> dict[str, str]:
    """The type of each name. The entries of a word list have its name for their type."""
    found: dict[str, str] = {}
    if grammars:
        read = (passage.document for passage in raw_passages(texts))
        found |= _names_found(list(load_grammar(*grammars, language=language).pipe(read)))
    for path in lexicons:
        if is_register(path, language):
            found |= read_seeds(path, language)
        else:
            listed = entries(read_text(path, None, language))
            found |= dict.fromkeys(filter(str.strip, listed), path.stem)
    return found


def _names_found(documents: Sequence[Document]) -> dict[str, str]:
    """The names that a grammar tagged, each with its commonest type. One without a
    capital counts only if it was tagged in most of its places, as `5` or `may` will not be."""
    types = defaultdict[str, Counter[str]](Counter)
    for document in documents:
        for entity in outermost(document.entities):
            types[document.words(entity)][entity.type] += 1
    search = NameSearch(name for name in types if not name[:1].isupper())
    places = Counter(name for document in documents for _, name in search.find(document.text))
    return {
        n: tally.most_common(1)[0][0] for n, tally in types.items() if 2 * tally.total() > places[n]
    }
