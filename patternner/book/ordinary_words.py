"""Which words of a corpus are ordinary, and so may be quoted in a book that is shared.

A word is ordinary if the language is known to have it as a common word, and the corpus uses it as
one. Any other word may be a name, whether or not it is annotated.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from patternner.kernels.engine import MIXED_CASE, fold, sentence_cases
from patternner.text.analysis import Analysis
from patternner.text.dictionary import dictionary
from patternner.text.pack import Pack
from patternner.text.places import TAGS
from patternner.text.vectors import Vectors
from patternner.text.wordlists import entries, pack_lists

NAME_CAPITALS = 0.4
"""A type holds names if this share of its words have a capital. Others hold words: "last year"."""
INFLECTIONS = 3
"""Where a script has no capitals, a dictionary lists names like other words. So many forms of one
lemma in the corpus show that it is none."""
FREQUENT = 10_000
"""So many of a pack's most frequent words count as words of the language."""
CONTEXTS = 20
"""With no tagger, a short word is a function word if it has so many neighbours on each side."""
_NAME_LISTS = ("given_name", "surname", "city", "us_state", "country")
_CALENDAR_LISTS = ("month", "weekday")
_GRAMMATICAL = [TAGS.index(tag) for tag in ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")]
_PROPER_NOUN = TAGS.index("PROPN")
_JOINERS = re.compile(r"[-'/]")
_QUOTES = frozenset("\"'`“”„«»‘‚")
# German gives every noun a capital, so it is the determiner that tells a noun from a name.
_DETERMINERS = {
    "de": re.compile(
        r"d(er|ie|as|es|em|en)|(k?ein|[mds]ein|ihr|unser)(e[rsmn]?)?|(dies|jed|all)e[rsmn]?"
        r"|im|ins|am|ans|zum|zur|vom|beim"
    )
}
_TITLES = {"de": ("herr", "herrn", "frau", "dr.", "prof."), "fr": ("m.",)}
"""Those that no pack lists among its abbreviations."""


class CommonWords:
    """What is known of a language's words without a corpus. All are in lower case."""

    def __init__(self, language: str, pack: Pack) -> None:
        self.language, self._look_up = language, dictionary(language)
        lists = _pack_entries(language, pack.folder)
        conventions, self._vectors = pack.conventions(), pack.vectors_path(language)
        self.given_names, self.surnames = lists["given_name"], lists["surname"]
        self.calendar = set[str]().union(*(lists.get(name, ()) for name in _CALENDAR_LISTS))
        self._names = set[str]().union(*(lists.get(name, ()) for name in _NAME_LISTS))
        self._fragments = set(map(fold, conventions.clitics | conventions.elisions))
        titles = [*map(fold, conventions.abbreviations), *_TITLES.get(language, ())]
        self.titles = {
            spelling
            for title in titles
            for spelling in (title, title.rstrip("."))
            if title.rstrip(".") not in self._names or len(title) <= 3
        }

    def is_word(self, word: str) -> bool:
        """Whether the dictionary has the word, or each part of it, without a capital."""
        if any(map(str.isnumeric, word)):
            return False
        if lemma := self._look_up(word):
            return not (lemma[0].isupper() and self.language in _DETERMINERS)
        if word in self._fragments:
            return True
        parts = _JOINERS.split(word)
        return len(parts) > 1 and all(map(self._look_up, parts))

    def is_frequent(self, word: str) -> bool:
        """The dictionaries lack many words that never change their form, such as "très". The
        pack's most frequent words have those, but famous names too."""
        return word in self._frequent and not any(map(str.isnumeric, word))

    @cached_property
    def _frequent(self) -> set[str]:
        return set(Vectors.load(self._vectors).words[:FREQUENT]) if self._vectors else set()

    def is_plural(self, word: str) -> bool:
        """Whether it is the plural of a capitalised noun. Names have none, but take an s."""
        return fold(self._look_up(word.capitalize()) or word) != word and word[-1] != "s"

    def is_noun(self, word: str) -> bool:
        """Whether it may be a common noun of a language that gives those a capital."""
        return self.language in _DETERMINERS and bool(self._look_up(word.capitalize()))

    def may_be_name(self, word: str) -> bool:
        if any(len(part) > 2 and part in self._names for part in (word, *_JOINERS.split(word))):
            return True
        lemma = self._look_up(word.capitalize()) or ""
        return len(word) > 2 and lemma[:1].isupper() and self.language not in _DETERMINERS

    def is_only_name(self, word: str) -> bool:
        return not (self._look_up(word) or "").islower()

    def is_plain(self, word: str) -> bool:
        """Whether a word that no corpus speaks for is a sign, or a common word and never a name."""
        if not any(map(str.isalnum, word)):
            return True
        if self.language == "zh":
            import rjieba  # loading its dictionary is slow

            return all(_is_common_in_chinese(*segment) for segment in rjieba.tag(word))
        return word.islower() and self.is_word(word) and not self.may_be_name(word)


@cache
def _pack_entries(language: str, pack: Path) -> Mapping[str, frozenset[str]]:
    """The pack's lists, and not the book's, which a user may have replaced."""
    lists = pack_lists(language, pack)
    return {name: frozenset(entries(fold(text))) for name, text in lists.items()}


def word_keys(analysis: Analysis) -> list[str]:
    """For each distinct word, its spelling in lower case; in Chinese, the word that holds it."""
    words = analysis.words
    return list(map(fold, words.segments.words)) if words.segments else words.lower


def ordinary_words(
    analysis: Analysis, states: np.ndarray, common: CommonWords
) -> tuple[np.ndarray, np.ndarray]:
    """For each distinct word, whether it is ordinary in lower case, and whether also as it is
    spelled: "brown" may be, where "Brown" is not. `states` has the type of the entity at each
    position, or 0."""
    usage = _WordUsage(analysis, states, common)
    in_any_case, as_spelled = usage.in_chinese() if analysis.words.segments else usage.by_case()
    signs = np.array([not any(map(str.isalnum, key)) for key in usage.keys])
    return in_any_case | signs, as_spelled | signs


class _WordUsage:
    """Counts, for each word, the places that use it as a name and those that use it as a word."""

    def __init__(self, analysis: Analysis, states: np.ndarray, common: CommonWords) -> None:
        self.analysis, self.common, self.keys = analysis, common, word_keys(analysis)
        self.at = analysis.words.at
        self._key_of = np.unique(np.array(self.keys, object), return_inverse=True)[1]
        self.capital = analysis.words.capitalised[self.at]
        self.states = states

    def by_case(self) -> tuple[np.ndarray, np.ndarray]:
        """For scripts with words between blanks. Arrays named `is_` or `doubtful` have a value for
        each word, and the others one for each position."""
        at, common, capital, tags = self.at, self.common, self.capital, self.analysis.tags
        shows_case, in_name = self._shows_case, self._in_name()
        mid_capital = capital & shows_case & ~self._opens_sentence()
        lower = ~capital & shows_case
        is_word, doubtful = self._words_that(common.is_word), self._words_that(common.may_be_name)
        is_frequent = self._words_that(common.is_frequent) & ~is_word
        doubtful |= is_frequent
        is_title = self._is_title(mid_capital | ~shows_case)
        as_noun = self._after_determiner() | self._words_that(common.is_plural)[at]
        as_noun &= (self._words_that(common.is_noun) & ~doubtful)[at] & ~in_name
        is_upper = np.array([form.isupper() for form in self.analysis.words.forms])
        as_noun &= ~is_upper[at] | ~shows_case
        is_noun = self._count(as_noun) > 1
        in_person = self._in_person(is_title, shows_case, is_word & ~doubtful)
        is_date = self._words_that(common.calendar.__contains__)

        # These places do not make a name of their word, even with a capital.
        excused = self._is_grammatical & ~(in_name & capital) | as_noun
        excused |= is_date[at] & ~in_person & ~(in_name & np.roll(mid_capital, -1))
        as_name = (mid_capital | in_name | in_person | (tags == _PROPER_NOUN) & ~lower) & ~excused
        as_word = (lower | excused) & ~as_name
        # A place that says neither counts for a word which nothing makes out to be a name.
        unsuspected = ~doubtful & (self._count(mid_capital & as_name) == 0)
        as_word |= ~as_name & (unsuspected | is_date)[at]

        names, words = self._count(as_name), self._count(as_word)
        known = (is_word & self._dictionary_can_tell()) | is_frequent | is_noun | is_date
        ordinary = known & np.where(doubtful, words > 2 * names, 2 * words > names) | is_title
        # A capitalised spelling is also judged by itself.
        names, total = (np.bincount(at, where, len(self.keys)) for where in (as_name, at > 0))
        is_name = self.analysis.words.capitalised & (np.where(doubtful, 4, 2) * names > total)
        return ordinary, ordinary & (~is_name | is_title)

    def in_chinese(self) -> tuple[np.ndarray, np.ndarray]:
        """With no capitals, it goes by jieba's dictionary and tags."""
        words, at = self.analysis.words, self.at
        assert words.segments
        known = np.array(list(map(_is_common_in_chinese, *words.segments[:2])))
        # jieba often leaves a character of an unknown name to stand alone.
        is_name = np.array([tag.startswith("nr") for tag in words.segments.tags])[at]
        is_single = self._words_that(lambda key: len(key) == 1)[at]
        stray = is_single & np.roll(is_name, 1)
        # A given name may be a word too, and then only the surname before it shows what it is.
        given = np.roll(is_single & self._words_that(self.common.surnames.__contains__)[at], 1)
        given &= np.roll(np.array([tag[:1] in ("n", "q") for tag in words.segments.tags])[at], 1)
        given |= np.roll(given & ~is_single, 1)
        as_name = (self.states > 0) | (stray | given) & ~self._is_grammatical
        ordinary = known & (3 * self._count(as_name) < 2 * self._count(at > 0))
        ordinary |= self._words_that(self.common.calendar.__contains__)
        # A token that came with the input may be more than its first word.
        is_part = [len(form) <= len(key) for form, key in zip(words.forms, self.keys, strict=True)]
        return ordinary, ordinary & is_part

    def _words_that(self, test: Callable[[str], object]) -> np.ndarray:
        """For each word, whether it passes a test in lower case."""
        return np.array([bool(test(key)) for key in self.keys])

    def _count(self, places: np.ndarray) -> np.ndarray:
        """For each word, how many of the places have it, in any case."""
        return np.bincount(self._key_of[self.at[places]], minlength=len(self.keys))[self._key_of]

    @cached_property
    def _is_grammatical(self) -> np.ndarray:
        """The places of articles, prepositions and the like."""
        if (tags := self.analysis.tags).max() >= 0:
            return np.isin(tags, _GRAMMATICAL)
        size, keys = len(self.keys), self._key_of[self.at]
        sides = np.divmod(np.unique(keys[:-1].astype(np.int64) * size + keys[1:]), size)
        contexts = np.minimum(*(np.bincount(side, minlength=size) for side in sides))
        is_short = self._words_that(lambda key: len(key) <= 4)[self.at]
        return is_short & (contexts[keys] >= CONTEXTS) & ~(self.capital & self._shows_case)

    def _opens_sentence(self) -> np.ndarray:
        """The first word of a sentence or a quotation has a capital whatever it is."""
        seen = np.cumsum(self._words_that(lambda key: any(map(str.isalpha, key)))[self.at])
        at_edge = np.maximum.accumulate(np.where(self.at == 0, seen, 0))
        return (seen - at_edge <= 1) | np.roll(self._words_that(_QUOTES.__contains__)[self.at], 1)

    @cached_property
    def _shows_case(self) -> np.ndarray:
        """The places where a name would have a capital: the sentence has both cases, and the
        document has capitals that do not just open sentences."""
        mixed = (sentence_cases(self.analysis.layout) == MIXED_CASE) & (self.at > 0)
        documents = self.analysis.batch.document_numbers(np.arange(len(self.at)))
        inner = mixed & self.capital & ~self._opens_sentence()
        inner &= self._words_that(lambda key: len(key) > 1)[self.at]
        return mixed & np.isin(documents, documents[inner])

    def _in_name(self) -> np.ndarray:
        """In an entity of a type that holds names. With no capitals to tell by, any type may."""
        states = self.states
        shares = np.bincount(states, self.capital) / np.maximum(np.bincount(states), 1)
        return (states > 0) & ((shares[states] >= NAME_CAPITALS) | ~self._shows_case)

    def _is_title(self, may_be_name: np.ndarray) -> np.ndarray:
        """For each word: an abbreviation that mostly comes before a name, as "Dr." does and
        "Calif." does not."""
        stop = self._words_that(".".__eq__)[self.at]
        leads = np.where(
            np.roll(stop, -1), np.roll(self.capital | may_be_name, -2), np.roll(may_be_name, -1)
        )
        return self._words_that(self.common.titles.__contains__) & (
            2 * self._count(leads) > self._count(self.at > 0)
        )

    def _after_determiner(self) -> np.ndarray:
        """Next to it, or beyond one word in lower case."""
        if not (determiner := _DETERMINERS.get(self.common.language)):
            return np.zeros(len(self.at), np.bool_)
        is_determiner = self._words_that(determiner.fullmatch)[self.at]
        is_adjective = self._words_that(lambda key: key.endswith(("e", "en", "er", "es", "em")))[
            self.at
        ]
        return np.roll(is_determiner | np.roll(is_determiner, 1) & is_adjective & ~self.capital, 1)

    def _in_person(
        self, is_title: np.ndarray, shows_case: np.ndarray, is_plain: np.ndarray
    ) -> np.ndarray:
        """The places that look like a part of a person's name, where capitals do not settle it:
        after a title or a given name, or as a given name before a surname."""
        at, could_be = self.at, self.capital | ~shows_case
        given = self._words_that(lambda key: len(key) > 2 and key in self.common.given_names)[at]
        surname = self._words_that(lambda key: len(key) > 2 and key in self.common.surnames)[at]
        given &= could_be & ~self._is_grammatical & ~is_plain[at]
        is_only_name = given & self._words_that(self.common.is_only_name)[at]
        follows = np.roll(is_title[at] | is_only_name, 1) | np.roll(given, 1) & surname
        return could_be & follows | given & np.roll(surname & could_be, -1)

    def _dictionary_can_tell(self) -> np.ndarray:
        """For each word, whether a dictionary's entry shows that it is no name."""
        lemmas = self.analysis.words.lemmas
        forms = Counter(lemma for lemma, _ in set(zip(lemmas, self.keys, strict=True)))
        is_inflected = np.array([forms[lemma] >= INFLECTIONS for lemma in lemmas])
        return is_inflected | self._words_that(lambda key: len(key) <= 2 or _has_case(key))


def _has_case(word: str) -> bool:
    """Georgian has capitals in Unicode, but gives none to a word's first letter."""
    return word.title() != word


def _is_common_in_chinese(word: str, tag: str) -> bool:
    """jieba's tags nr, ns, nt, nz and j are for names, and m and t for numbers and times."""
    import rjieba

    is_number = tag[:1] in ("m", "t") and any(map(str.isnumeric, word.removeprefix("一") or word))
    is_name = tag.startswith(("nr", "ns", "nt", "nz", "j", "eng"))
    return not any(map(str.isalnum, word)) or (rjieba.has_word(word) and not (is_name or is_number))
