"""The English that the table of kinds of test refers to, where it is too long for a row."""

from collections.abc import Callable

Gloss = str | Callable[[str], str]

TAGS = {
    "ADJ": "an adjective",
    "ADP": "a preposition",
    "ADV": "an adverb",
    "AUX": "an auxiliary verb",
    "CCONJ": "a coordinating conjunction",
    "DET": "a determiner",
    "INTJ": "an interjection",
    "NOUN": "a common noun",
    "NUM": "a number",
    "PART": "a particle",
    "PRON": "a pronoun",
    "PROPN": "a proper noun",
    "PUNCT": "a punctuation mark",
    "SCONJ": "a subordinating conjunction",
    "SYM": "a symbol",
    "VERB": "a verb",
    "X": "a word of no usual part of speech",
}
SHAPES = {
    "Xx": "a capitalised word",
    "x": "a word in lower case",
    "X": "a word in capitals",
    "d": "a token of digits",
}
NUMBERS = {
    "year": "a number like a year",
    "day": "a number from 1 to 31",
    "whole": "a whole number",
    "decimal": "a decimal number",
    "clock": "a time of day",
    "ordinal": "an ordinal number",
    "roman": "a Roman numeral",
    "date": "a date in digits",
    "range": "a range of numbers",
}
STATUSES = {
    "common": "a word that is in the dictionary, in lower case",
    "name": "a word that is in the dictionary, but only as a name",
    "unknown": "a word that is not in the dictionary",
}
CASES = {
    "capital": "a word that starts with a capital",
    "lower": "a word that starts with a small letter",
}
SENTENCE_CASES = {
    "lower": "a token in a sentence that is all in lower case",
    "upper": "a token in a sentence that is all in capitals",
}
DOCUMENT_CASES = {
    "lower": "a capitalised word that the document also has in lower case",
    "capital": "a word that the document also capitalises in mid-sentence",
    "longer": "a word that the document also has in a longer capitalised run",
    "alone": "a capitalised word that the document also has on its own",
}
RUNS = {
    "1": "a capitalised word with no other beside it",
    "long": "a word in a long run of capitalised words",
}
FREQUENCIES = {
    "top": "a very frequent word",
    "high": "a frequent word",
    "middle": "a fairly frequent word",
    "low": "an infrequent word",
    "rare": "a rare word",
}
CHUNKS = {
    name + part: f"{word} of a {phrase} phrase"
    for name, phrase in (("NP", "noun"), ("VP", "verb"), ("PP", "prepositional"))
    for part, word in (("", "a word"), (".first", "the first word"), (".last", "the last word"))
}
_GROUPS = {
    "head": "heads of {}",
    "tail": "tails of {}",
    "trigger": "{} triggers",
    "argument": "{} arguments",
    "descriptor": "descriptors",
}
_AMOUNTS = {"0": "no", "1": "one", "2": "two", "more": "three or more", "far": "over 32"}


def with_article(noun: str) -> str:
    is_vowel = noun.lower().startswith((*"aeiou", "hour"))
    return f"{'an' if is_vowel else 'a'} {noun}"


def shape(value: str) -> str:
    if not any(map(str.isalpha, value)):
        return f"“{value}”"
    return f"a token of the shape {value} (X is capitals, x small letters, d digits)"


def mask(value: str) -> str:
    if not any(map(str.isalpha, value)):
        return f"“{value}”"
    if len(set(value)) == 1 and value[0] in "Xd":
        noun = "capital" if value[0] == "X" else "digit"
        return f"a token of exactly {len(value)} {noun}" + "s" * (len(value) > 1)
    return f"a token written like {value} (X is a capital, d a digit)"


def guess(degree: str) -> Gloss:
    """For a likeness to the words of a type (`pers`), or of a role in it (`works_for.head`)."""

    def gloss(value: str) -> str:
        name, _, role = value.rpartition(".")
        group = _GROUPS[role].format(name) if role in _GROUPS else f"{value} entities"
        return f"a word {degree} like those of {group}"

    return gloss


def counting(text: str, noun: str, plural: str = "") -> Gloss:
    """For a count or a distance. `text` has a place for it, as in "3 to 4 tokens"."""

    def gloss(value: str) -> str:
        amount = _AMOUNTS.get(value, value.replace("-", " to "))
        return text.format(f"{amount} {noun if value in ('0', '1') else plural or noun + 's'}")

    return gloss


def typed_entity(anchor: str) -> Gloss:
    return lambda name: f"{anchor} ({with_article(name)} entity)"


def character_of(describe_word: Callable[[str], str]) -> Gloss:
    return lambda value: f"a character of {describe_word(value)}"
