"""The kinds of token test, one row for each.

A test such as `shape:Xx` has a kind and a value. The parser, the checks, the glosses, the lexicon,
privacy and mining all take what they know of a kind from its row. So a new test of a word's
spelling is one more row, and nothing else. Its name may have small letters and full stops:

    TokenKind("length", SPELLING, "a word of {} letters", value=lambda form: str(len(form)),
              quotes=False, mined_in=ALPHABETIC, ease=0.85)

Mining numbers items in the order of the rows, and breaks ties by those numbers. Moving a row, or
offering a new one to mining, changes the books that are mined.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

from patternner.kernels.engine import collapse, fold, long_shape
from patternner.text import english
from patternner.text.dictionary import dictionary_status, lemmatiser
from patternner.text.places import CHUNKS, DOCUMENT_CASES, RUN_LENGTHS, SENTENCE_CASES
from patternner.text.spelling import NUMBER_KINDS, first_case, normal, normal_lower, number_kind
from patternner.text.vocabulary import Item

# Where a token gets its item of a kind. The first seven depend on the word alone.
SPELLING = "a function of the word"
AFFIX = "the word's first or last letters"
EXPRESSION = "a regular expression that the word matches"
SEGMENT = "the Chinese word that the character is in"
COLUMN = "a column of the input"
CLASS_TABLE = "the book's classes.tsv"
WORD_LIST = "a word list"
CONTEXT = "the token's place in its sentence and its document"
RELATIVE = "the item of a related token"
FINDINGS = "what a first pass of the book found"
GRAMMAR = "what the book's grammar found"
ANCHOR = "the spans that a frame is about"
FRAME = "where the token stands from those spans"
FACTS = "the known facts that join a pair"

ALPHABETIC, CHINESE = ("alphabetic",), ("Chinese",)
ANY_SCRIPT = ALPHABETIC + CHINESE

PATH = "path"
"""The kind of test for a path of facts that leads from the head to the tail."""
SIDES, COUNTS = ("before", "after"), ("0", "1", "2", "more")
DISTANCES = ("0", "1", "2", "3-4", "5-8", "9-16", "17-32", "far")
"""How many tokens lie between two places."""
LIKENESSES = ("similar", "same")
"""Of a pair's names: they share their first or their last word, or both and their length."""
ELSEWHERE = Item("distance", "elsewhere")
"""What a subject and an entity of another sentence have in place of a distance."""
GUESSES = ("hint", "maybe", "likely", "surely")
"""How strongly words like this one belong to an entity type, as in `likely:pers`."""
OF_SEGMENT = "word."
"""Before a kind of the class table, it asks about a Chinese character's word."""
_COLUMN = "column"
_LONGEST_MASK = 10


class TokenKind(NamedTuple):
    """One kind of token test. By default it quotes the corpus, and mining does not use it."""

    name: str
    source: str
    gloss: english.Gloss = ""
    """The test in English: a text with `{}` for the value, or a function of the value."""
    glosses: Mapping[str, str] = {}
    """The English of the values that have their own."""
    pair_gloss: english.Gloss = ""
    """In place of `gloss`, in a rule about a pair of entities."""

    value: Callable[[str], str] | None = None
    """For a SPELLING: a word's value, or the empty string for none."""
    value_by_language: Callable[[str], Callable[[str], str]] | None = None
    """In place of `value`: given a language, it makes that function."""
    value_from: str = "form"
    """The kind whose value that function is given."""

    is_named: bool = True
    """Whether a rule may write it as `name:value`."""
    values: tuple[str, ...] = ()
    """The values that a rule may test, if there are only these."""
    value_noun: str = "test"
    """What a message calls a value that is not among those."""
    normalise: Callable[[str], str] = str
    """From a value as a rule spells it to the value as a token has it."""
    quotes: bool = True
    """Whether its values may quote the corpus, and so be private."""

    mined_in: tuple[str, ...] = ()
    """For a SPELLING or a SEGMENT: the scripts in which mining gives words such items."""
    ease: float = 0.0
    """How well it reads: the factor on the gain of a rule that uses it. With 0, only cues do."""
    is_far: bool = False
    """Whether cues also test it one token further from their gap."""
    ingredient: str = ""
    """The name by which `--without` takes it from mining."""

    @property
    def quotes_spelling(self) -> bool:
        """Whether its values are made of the letters of words."""
        return self.quotes and self.source in (SPELLING, AFFIX, EXPRESSION, SEGMENT)

    def describe(self, value: str, *, in_pair: bool = False) -> str:
        """A test in English, or the empty string if the row has no words for it."""
        gloss = (in_pair and self.pair_gloss) or self.gloss
        return self.glosses.get(value) or (gloss(value) if callable(gloss) else gloss.format(value))


# Shorthands for rows whose values owe nothing to the corpus's words.
_public = partial(TokenKind, quotes=False)
_frame = partial(TokenKind, source=FRAME, quotes=False, ease=1.0)
_run = partial(TokenKind, source=RELATIVE, is_named=False, ingredient="runs")
_doc = partial(TokenKind, source=RELATIVE, is_named=False, ingredient="document")

# fmt: off
_OF_WORDS = (
    TokenKind("form", SPELLING, "“{}”", normalise=normal,
              mined_in=ANY_SCRIPT, ease=1.0, is_far=True, ingredient="words"),
    TokenKind("lower", SPELLING, "“{}” in any letter case", value=fold, normalise=normal_lower),
    TokenKind("lemma", SPELLING, "a form of “{}”", value_by_language=lemmatiser,
              normalise=normal_lower,
              mined_in=ALPHABETIC, ease=1.0, is_far=True, ingredient="words"),
    # No rule tests this. It is worked out once for the three kinds that follow from it.
    _public("long shape", SPELLING, value=long_shape, is_named=False),
    _public("shape", SPELLING, english.shape, english.SHAPES,
            value=collapse, value_from="long shape",
            mined_in=ALPHABETIC, ease=0.95, is_far=True),
    _public("mask", SPELLING, english.mask,
            value=lambda mask: mask if len(mask) <= _LONGEST_MASK else "", value_from="long shape",
            mined_in=ALPHABETIC, ease=0.85),
    _public("number", SPELLING, glosses=english.NUMBERS, value=number_kind,
            values=NUMBER_KINDS, value_noun="kind of number", mined_in=ANY_SCRIPT, ease=1.0),
    _public("is", SPELLING, glosses=english.STATUSES,
            value_by_language=dictionary_status, value_from="lower",
            values=tuple(english.STATUSES), mined_in=ALPHABETIC, ease=0.85),
    _public("case", SPELLING, glosses=english.CASES, value=first_case, value_from="long shape",
            values=tuple(english.CASES), mined_in=ALPHABETIC, ease=1.0),
    # Only the tagger tests this, to tell a verb from a noun.
    TokenKind("ending", SPELLING, value=lambda lemma: lemma[-3:], value_from="lemma",
              is_named=False),

    TokenKind("word", SEGMENT, "a character of the word “{}”",
              mined_in=CHINESE, ease=1.0, is_far=True),
    _public("jieba", SEGMENT, "a character whose word has the tag and place {}",
            mined_in=CHINESE, ease=0.85),
    _public("place", SEGMENT, "a character whose place in its word is “{}”",
            mined_in=CHINESE, ease=0.95),

    TokenKind("prefix", AFFIX, "a word that starts with “{}”", normalise=normal,
              ease=0.85, ingredient="affixes"),
    TokenKind("suffix", AFFIX, "a word that ends in “{}”", normalise=normal,
              ease=0.85, ingredient="affixes"),
    TokenKind("regex", EXPRESSION, "a token that fits /{}/", is_named=False),
    _public("list", WORD_LIST, "an entry of the list “{}”", is_named=False,
            value_noun="word list", ease=1.0),
)

_OF_CLASSES = (
    _public("class", CLASS_TABLE, "a word like “{}”", value_noun="word class", is_far=True),
    _public("hint", CLASS_TABLE, english.guess("slightly")),
    _public("maybe", CLASS_TABLE, english.guess("somewhat")),
    _public("likely", CLASS_TABLE, english.guess("much"), is_far=True),
    _public("surely", CLASS_TABLE, english.guess("very much")),
    _public("frequency", CLASS_TABLE, "a word of the frequency {}", english.FREQUENCIES),
)
_OF_SEGMENT_CLASSES = tuple(
    _public(OF_SEGMENT + kind.name, CLASS_TABLE, english.character_of(kind.describe),
            is_far=kind.name == "class")
    for kind in _OF_CLASSES
)

_OF_PLACES = (
    _public("any", CONTEXT, "any token", is_named=False),
    _public("start", CONTEXT, "the start of the sentence", is_named=False, is_far=True),
    _public("end", CONTEXT, "the end of the sentence", is_named=False, is_far=True),
    _public("tag", CONTEXT, glosses=english.TAGS, is_named=False,
            ease=1.0, is_far=True, ingredient="tags"),
    _public("chunk", CONTEXT, glosses=english.CHUNKS, values=CHUNKS,
            ease=0.95, ingredient="chunks"),
    _public("sentence", CONTEXT, glosses=english.SENTENCE_CASES, values=SENTENCE_CASES, ease=0.95),
    _public("run", CONTEXT, "a word in a run of {} capitalised words", english.RUNS,
            values=RUN_LENGTHS, ingredient="runs"),
    _public("doc", CONTEXT, glosses=english.DOCUMENT_CASES, values=DOCUMENT_CASES,
            ease=0.85, ingredient="document"),
    _public("within", CONTEXT, "a token inside an outer {}", ease=1.0),

    _run("run.first", gloss="a word whose capitalised run starts with {}"),
    _run("run.last", gloss="a word whose capitalised run ends with {}"),
    _run("run.before", gloss="a word whose capitalised run follows {}"),
    _run("run.after", gloss="a word whose capitalised run precedes {}"),
    _doc("doc.first", gloss="a word that the document also has in a run that starts with {}"),
    _doc("doc.last", gloss="a word that the document also has in a run that ends with {}"),
    _doc("doc.before", gloss="a word that the document also has after {}"),
    _doc("doc.after", gloss="a word that the document also has before {}"),

    _public("elsewhere", FINDINGS, "a word that is tagged {} elsewhere in the document",
            {"nothing": "a word that is not tagged elsewhere in the document"}, ease=1.0),
    _public("part.of", FINDINGS, "a word that is part of a longer {} elsewhere in the document",
            ease=1.0),
    _public("defined", FINDINGS,
            "a short form that is defined in brackets after an entity of the type {}",
            {"nothing": "a short form, defined in brackets after words that are not tagged"},
            ease=1.0),
    _public("nearby", FINDINGS, "a capitalised word where most entities nearby have the type {}",
            ease=1.0),

    _public("entity", GRAMMAR, "an entity that an earlier pass tagged {}", is_named=False,
            value_noun="type that a grammar rule finds", ease=1.0),
    _public("inner", GRAMMAR, "an entity that the grammar tagged {} inside another",
            ease=0.95),
    _public("by", GRAMMAR, "an entity from the grammar's pass or rule “{}”",
            ease=0.95),
)

_FROM_TRIGGER = "a token with {} between it and the trigger"
_IN_PAIR = "a token of a pair with {} between them"
_BEHIND = "a token with {} since the last one of the pair"
_AHEAD = "a token with {} before the next one of the pair"
_OF_FRAMES = (
    _public("ARG1", ANCHOR, english.typed_entity("the head"), {"": "the head"}, ease=1.0),
    _public("ARG2", ANCHOR, english.typed_entity("the tail"), {"": "the tail"}, ease=1.0),
    _public("TRIGGER", ANCHOR, "a word of the trigger (of {})", {"": "a word of the trigger"},
            ease=1.0),

    _frame("side", gloss="a token {} the trigger", pair_gloss="a token {} the two entities",
           values=(*SIDES, "between")),
    _frame("distance", gloss=english.counting(_FROM_TRIGGER, "token"),
           pair_gloss=english.counting(_IN_PAIR, "token"),
           glosses={"elsewhere": "a token of a pair whose subject stands in another sentence"},
           values=(*DISTANCES, ELSEWHERE.value)),
    _frame("commas", gloss=english.counting(_FROM_TRIGGER, "comma"), values=COUNTS),
    _frame("between", gloss=english.counting(_FROM_TRIGGER, "trigger"),
           pair_gloss=english.counting(_IN_PAIR, "other entity", "other entities"), values=COUNTS),
    _frame("event", gloss="a token in the sentence of a trigger of {}"),
    _frame("trigger", gloss="a token in the sentence of the trigger “{}”",
           normalise=normal_lower, quotes=True),
    _frame("other", gloss="a word of another trigger, of {}", pair_gloss="another {} entity"),
    _frame("name", gloss="one of a pair with {} names", values=LIKENESSES),
    _frame("ahead", gloss=english.counting(_AHEAD, "token"), values=DISTANCES),
    _frame("behind", gloss=english.counting(_BEHIND, "token"), values=DISTANCES),
    _frame("commas.ahead", gloss=english.counting(_AHEAD, "comma"), values=COUNTS),
    _frame("commas.behind", gloss=english.counting(_BEHIND, "comma"), values=COUNTS),

    _public(PATH, FACTS, "a token of a pair that known facts join {}", is_named=False, ease=1.0),
)
# fmt: on

KINDS = {
    kind.name: kind
    for kind in (*_OF_WORDS, *_OF_CLASSES, *_OF_SEGMENT_CLASSES, *_OF_PLACES, *_OF_FRAMES)
}


@cache
def kind_named(name: str) -> TokenKind:
    """The row of any item's kind. Each column of the input has one. What has none, such as a
    condition on several items, gets one that is private and never mined."""
    if is_column(name):
        gloss = f"a token with “{{}}” in column {name.removeprefix(_COLUMN)}"
        return TokenKind(name, COLUMN, gloss, normalise=normal, ease=1.0)
    return KINDS.get(name) or TokenKind(name, "", is_named=False)


def kinds_from(*sources: str) -> tuple[str, ...]:
    """The names of the kinds that have one of these sources, in the table's order."""
    return tuple(name for name, kind in KINDS.items() if kind.source in sources)


def mined_kinds(*, chinese: bool) -> tuple[str, ...]:
    """The kinds of SPELLING and SEGMENT that mining gives to the words of a corpus."""
    (script,) = CHINESE if chinese else ALPHABETIC
    return tuple(name for name, kind in KINDS.items() if script in kind.mined_in)


def column_kind(number: int) -> str:
    return f"{_COLUMN}{number}"


def is_column(kind: str) -> bool:
    return kind.startswith(_COLUMN) and kind.removeprefix(_COLUMN).isdecimal()


TABLE_KINDS = tuple(kind.name for kind in _OF_CLASSES)
"""The kinds that may head a column of classes.tsv."""
FRAME_KINDS, GRAMMAR_KINDS = kinds_from(FRAME), kinds_from(GRAMMAR)
