"""The kernel that reads plain text, and what it asks of Python: the rows of words that are new."""

from collections.abc import Iterable, Sequence

from patternner.kernels.engine import RowMap, TextReader
from patternner.text.analysis import Analyser
from patternner.text.casing import Respeller
from patternner.text.lexicon import Lexicon, Tables
from patternner.text.spelling import normal
from patternner.text.words import WordValues


class WordRows:
    def __init__(self, lexicon: Lexicon, analyser: Analyser) -> None:
        self._lexicon, self._analyser = lexicon, analyser

    def of(self, spellings: Sequence[str]) -> list[bytes]:
        """Each word's outline and then its items."""
        forms = list(map(normal, spellings))
        items = self._lexicon.look_up(WordValues(self._analyser.language, {"form": forms}))
        return self._analyser.splitter.outliner.before(forms, items)

    def table(self, spellings: Iterable[str]) -> RowMap:
        keys = list(dict.fromkeys(filter(None, spellings)))
        (edge,) = self._analyser.splitter.outliner.before([""], [self._lexicon.tables.edge])
        return RowMap.of({"": edge, **dict(zip(keys, self.of(keys) if keys else (), strict=True))})


def with_known_words(tables: Tables, analyser: Analyser, forms: Iterable[str]) -> Tables:
    """The tables, with these words looked up beforehand."""
    return tables._replace(
        known=WordRows(Lexicon(tables, analyser.language), analyser).table(forms)
    )


def text_reader(lexicon: Lexicon, analyser: Analyser) -> TextReader:
    rows, respell = WordRows(lexicon, analyser), None
    if lexicon.spellings is not None:
        respeller = Respeller(lexicon.spellings, analyser.language)

        def respell(written: list[str]) -> list[str]:
            return respeller.respell(list(map(normal, written)))

    known = lexicon.tables.known or rows.table(())
    return TextReader(analyser.splitter.tokeniser.rules, known, rows.of, respell)
