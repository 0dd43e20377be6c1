"""The English for each test, marker and layer."""

from patternner.rules.layers import (
    ARGUMENTS,
    DESCRIPTORS,
    ENTITIES,
    HEAD,
    RELATIONS,
    TAIL,
    TRIGGER,
    TRIGGERS,
)

_TAGS = {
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
BY_VALUE = {
    "tag": _TAGS,
    "shape": {
        "Xx": "a capitalised word",
        "x": "a word in lower case",
        "X": "a word in capitals",
        "d": "a token of digits",
    },
    "number": {
        "year": "a number like a year",
        "day": "a number from 1 to 31",
        "whole": "a whole number",
        "decimal": "a decimal number",
        "clock": "a time of day",
        "ordinal": "an ordinal number",
        "roman": "a Roman numeral",
        "date": "a date in digits",
        "range": "a range of numbers",
    },
    "is": {
        "common": "a word that is in the dictionary, in lower case",
        "name": "a word that is in the dictionary, but only as a name",
        "unknown": "a word that is not in the dictionary",
    },
    "case": {
        "capital": "a word that starts with a capital",
        "lower": "a word that starts with a small letter",
    },
    "elsewhere": {"nothing": "a word that is not tagged elsewhere in the document"},
    "defined": {"nothing": "a short form, defined in brackets after words that are not tagged"},
    "sentence": {
        "lower": "a token in a sentence that is all in lower case",
        "upper": "a token in a sentence that is all in capitals",
    },
    "frequency": {
        "top": "a very frequent word",
        "high": "a frequent word",
        "middle": "a fairly frequent word",
        "low": "an infrequent word",
        "rare": "a rare word",
    },
    "distance": {"elsewhere": "a token of a pair whose subject stands in another sentence"},
    "chunk": {
        name + part: f"{word} of a {phrase} phrase"
        for name, phrase in (("NP", "noun"), ("VP", "verb"), ("PP", "prepositional"))
        for part, word in (("", "a word"), (".first", "the first word"), (".last", "the last word"))
    },
    "run": {
        "1": "a capitalised word with no other beside it",
        "long": "a word in a long run of capitalised words",
    },
    "doc": {
        "lower": "a capitalised word that the document also has in lower case",
        "capital": "a word that the document also capitalises in mid-sentence",
        "longer": "a word that the document also has in a longer capitalised run",
        "alone": "a capitalised word that the document also has on its own",
    },
}
BY_KIND = {
    "any": "any token",
    "start": "the start of the sentence",
    "end": "the end of the sentence",
    "lemma": "a form of “{}”",
    "form": "“{}”",
    "lower": "“{}” in any letter case",
    "shape": "a token of the shape {} (X is capitals, x small letters, d digits)",
    "mask": "a token written like {} (X is a capital, d a digit)",
    "prefix": "a word that starts with “{}”",
    "suffix": "a word that ends in “{}”",
    "regex": "a token that fits /{}/",
    "class": "a word like “{}”",
    "run": "a word in a run of {} capitalised words",
    "run.first": "a word whose capitalised run starts with {}",
    "run.last": "a word whose capitalised run ends with {}",
    "run.before": "a word whose capitalised run follows {}",
    "run.after": "a word whose capitalised run precedes {}",
    "doc.first": "a word that the document also has in a run that starts with {}",
    "doc.last": "a word that the document also has in a run that ends with {}",
    "doc.before": "a word that the document also has after {}",
    "doc.after": "a word that the document also has before {}",
    "elsewhere": "a word that is tagged {} elsewhere in the document",
    "part.of": "a word that is part of a longer {} elsewhere in the document",
    "defined": "a short form that is defined in brackets after an entity of the type {}",
    "nearby": "a capitalised word where most entities nearby have the type {}",
    "inner": "a word of an entity that the grammar found inside another ({})",
    "by": "a word of an entity that the grammar marked, in its pass or rule {}",
    "word": "a character of the word “{}”",
    "word.class": "a character of a word like “{}”",
    "jieba": "a character whose word has the tag and place {}",
    "place": "a character whose place in its word is “{}”",
}
LIKENESS = {"hint": "slightly", "maybe": "somewhat", "likely": "much", "surely": "very much"}
KIN = {
    "head": "heads of {}",
    "tail": "tails of {}",
    "trigger": "{} triggers",
    "argument": "{} arguments",
    "descriptor": "descriptors",
}
WHOLES = {"list": "an entry of the list “{}”", "entity": "an earlier {} entity"}
PARTS = {"word": "a word of", "first": "the first word of", "last": "the last word of"}
MARKERS = {
    "open": "{} starts",
    "close": "{} ends",
    "inside": "{} runs on",
    "follows": "{} starts just where one of the type {} ends",
}
UNTYPED = {"outside": "there is no {}", "first": "the first {} of the sentence starts"}
ANCHORS = {HEAD: "the head", TAIL: "the tail", TRIGGER: "a word of the trigger"}
NOUNS = {
    ENTITIES: "entity",
    RELATIONS: "relation",
    DESCRIPTORS: "descriptor",
    TRIGGERS: "trigger",
    ARGUMENTS: "argument",
}
IN_A_PAIR = {
    "side": "a token {} the two entities",
    "distance": "a token of a pair with {} between them",
    "between": "a token of a pair with {} between them",
    **dict.fromkeys(("behind", "commas.behind"), "a token with {} since the last one of the pair"),
    **dict.fromkeys(("ahead", "commas.ahead"), "a token with {} before the next one of the pair"),
    "other": "another {} entity",
    "name": "one of a pair with {} names",
}
AROUND_A_TRIGGER = {
    "side": "a token {} the trigger",
    "distance": "a token with {} between it and the trigger",
    "commas": "a token with {} between it and the trigger",
    "between": "a token with {} between it and the trigger",
    "event": "a token in the sentence of a trigger of {}",
    "trigger": "a token in the sentence of the trigger “{}”",
    "other": "a word of another trigger, of {}",
}
AMOUNTS = {"0": "no", "1": "one", "2": "two", "more": "three or more", "far": "over 32"}


def negated(meaning: str) -> str:
    """What the words outside a learned list do."""
    first, _, rest = meaning.partition(" ")
    if first in ("often", "usually"):
        verb, _, rest = rest.partition(" ")
        return f"does not {first} {verb.removesuffix('s')} {rest}"
    return {"is": "is not", "can": "is not known to"}.get(
        first, f"does not {first[:-1]}"
    ) + f" {rest}"
