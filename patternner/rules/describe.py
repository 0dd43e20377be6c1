"""Rules in plain English."""

from collections.abc import Iterable, Sequence

from patternner.rules.joint import key_of, meaning
from patternner.rules.paths import edges_of
from patternner.rules.rule import (
    ARGUMENTS,
    DESCRIPTORS,
    ENTITIES,
    HEAD,
    JOINT,
    PATH,
    RELATIONS,
    SKIP,
    TAIL,
    TRIGGER,
    TRIGGERS,
    Both,
    Choice,
    Marker,
    Not,
    Pattern,
    Repeat,
    Rule,
    Whole,
)
from patternner.rules.spell import lone_paths, spell
from patternner.text.cells import COLUMN, is_column
from patternner.text.vocabulary import END, START, Item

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
_BY_VALUE = {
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
        "common": "a word that the dictionary has in lower case",
        "name": "a word that the dictionary has only with a capital",
        "unknown": "a word that the dictionary lacks",
    },
    "sentence": {
        "lower": "a token of a sentence with no capitalised word",
        "upper": "a token of a sentence with no lower case",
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
        for name, phrase in (("NP", "noun"), ("VP", "verb"), ("PP", "preposition's"))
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
_BY_KIND = {
    "any": "any token",
    "start": "the start of the sentence",
    "end": "the end of the sentence",
    "lemma": "a form of “{}”",
    "form": "“{}”",
    "lower": "“{}” in any letter case",
    "shape": "a token of the shape {}",
    "mask": "a token written like {}",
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
    "inner": "a word of an entity that the grammar found inside another ({})",
    "by": "a word of an entity that a rule of the grammar marked ({})",
    "word": "a character of the word “{}”",
    "word.class": "a character of a word like “{}”",
    "jieba": "a character whose word has the tag and place {}",
    "place": "a character whose place in its word is “{}”",
}
_LIKENESS = {"hint": "slightly", "maybe": "somewhat", "likely": "much", "surely": "very much"}
_KIN = {
    "head": "heads of {}",
    "tail": "tails of {}",
    "trigger": "{} triggers",
    "argument": "{} arguments",
    "descriptor": "descriptors",
}
_WHOLES = {"list": "an entry of the list “{}”", "entity": "an earlier {} entity"}
_PARTS = {"word": "a word of", "first": "the first word of", "last": "the last word of"}
_MARKERS = {
    "open": "{} starts",
    "close": "{} ends",
    "inside": "{} goes on",
    "follows": "{} starts just where one of the type {} ends",
}
_UNTYPED = {"outside": "there is no {}", "first": "the first {} of the sentence starts"}
_ANCHORS = {HEAD: "the head", TAIL: "the tail", TRIGGER: "a word of the trigger"}
NOUNS = {
    ENTITIES: "entity",
    RELATIONS: "relation",
    DESCRIPTORS: "descriptor",
    TRIGGERS: "trigger",
    ARGUMENTS: "argument",
}
_IN_A_PAIR = {
    "side": "a token {} the two entities",
    "distance": "a token of a pair with {} between them",
    "between": "a token of a pair with {} between them",
    **dict.fromkeys(("behind", "commas.behind"), "a token with {} since the last one of the pair"),
    **dict.fromkeys(("ahead", "commas.ahead"), "a token with {} before the next one of the pair"),
    "other": "another {} entity",
    "name": "one of a pair with {} names",
}
_AROUND_A_TRIGGER = {
    "side": "a token {} the trigger",
    "distance": "a token with {} between it and the trigger",
    "commas": "a token with {} between it and the trigger",
    "between": "a token with {} between it and the trigger",
    "event": "a token in the sentence of a trigger of {}",
    "trigger": "a token in the sentence of the trigger “{}”",
    "other": "a word of another trigger, of {}",
}
_AMOUNTS = {"0": "no", "1": "one", "2": "two", "more": "three or more", "far": "over 32"}


def describe(rule: Rule) -> str:
    """One sentence, such as: Evidence that a loc entity starts after a form of “to” and before
    a proper noun."""
    if rule.layer == JOINT:
        stance = "against" if (rule.own_weight or 0) < 0 else "for"
        return f"In the joint search, this counts {stance} {meaning(key_of(rule))}."
    words = _Words(rule)
    if rule.layer == RELATIONS:
        claim = words.relation()
    elif rule.balanced:
        claim = words.whole_spans()
    elif len(rule.marked_steps) == 1:
        step = rule.marks[0].step
        claim = f"{words.events(step)} {words.context(rule.steps[:step], rule.steps[step:])}"
    else:
        claim = f"{words.several_gaps()}, in this sequence: {words.sequence(rule.steps)}"
    nested = f" (for {rule.layer} at level {rule.level}, inside others)" * (rule.level > 1)
    return f"{_stance(rule)} {claim}{nested}."


def describe_intercept(rule: Rule) -> str:
    return "for every pair" if rule.layer == RELATIONS else "at every gap"


def _stance(rule: Rule) -> str:
    if rule.force:
        return "Requires that" if rule.force == "must" else "Rules out that"
    if (weight := rule.own_weight) is None:
        return "Says that"
    return "Evidence against the view that" if weight < 0 else "Evidence that"


def _a(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def _path(path: Item) -> str:
    return "by " + ", then ".join(name + " backwards" * back for name, back in edges_of(path))


class _Words:
    """The parts of one rule. What a marker or a test means depends on the rule's layer."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self._noun = rule, NOUNS[rule.layer]

    def relation(self) -> str:
        steps, name = self._rule.steps, self._rule.marks[0].marker.type
        claim = f"the head has {f'the relation {name}' if name else 'no relation'} to the tail"
        if paths := lone_paths(self._rule):
            ways = " and ".join(map(_path, paths))
            return f"{claim}, where known facts lead from the head to the tail {ways}"
        where = f"where the sentence has {self.sequence(steps)}" if steps else "whatever the words"
        return f"{claim}, {where}"

    def whole_spans(self) -> str:
        steps, marks = self._rule.steps, self._rule.marks
        parts, done = [], marks[0].step
        for opening, closing in zip(marks[::2], marks[1::2], strict=True):
            between = f"after {self.sequence(steps[done : opening.step])}, " * (done < opening.step)
            inside = self.sequence(steps[opening.step : closing.step])
            parts.append(f"{between}{self._span(opening.marker)} consists of {inside}")
            done = closing.step
        before, after = steps[: marks[0].step], steps[done:]
        return "; then ".join(parts) + f", {self.context(before, after)}" * bool(before or after)

    def several_gaps(self) -> str:
        places = {0: "at the beginning", len(self._rule.steps): "at the end"}
        return " and ".join(
            f"{self.events(step)} {places.get(step, f'after part {step}')}"
            for step in self._rule.marked_steps
        )

    def events(self, step: int) -> str:
        return " and ".join(
            _MARKERS[marker.kind].format(self._span(marker), marker.after)
            if marker.type
            else _UNTYPED[marker.kind].format(self._noun)
            for own, marker in self._rule.marks
            if own == step
        )

    def context(self, before: Sequence[Pattern], after: Sequence[Pattern]) -> str:
        sides = [
            f"{'at' if side[0] == edge and len(side) == 1 else word} {self.sequence(side)}"
            for word, side, edge in (("after", before, START), ("before", after, END))
            if side
        ]
        comma = "," * (len(before) > 1)
        return f"{comma} and ".join(sides) or "at any gap, whatever the words"

    def sequence(self, steps: Iterable[Pattern]) -> str:
        return ", then ".join(map(self._phrase, steps))

    def _span(self, marker: Marker) -> str:
        if self._rule.layer == DESCRIPTORS:
            return "the pair's descriptor"
        return _a(f"{marker.type} {self._noun}")

    def _phrase(self, pattern: Pattern) -> str:
        match pattern:
            case Item():
                return self._item(pattern)
            case Whole(kind, name):
                return _WHOLES[kind].format(name)
            case Not(test):
                return f"anything but {self._phrase(test)}"
            case Both(tests):
                return " that is also ".join(map(self._phrase, tests))
            case Choice(options):
                return f"(either {' or '.join(map(self.sequence, options))})"
            case Repeat() if pattern == SKIP:
                return "any tokens or none"
            case Repeat(inner, least, most):
                usual = {(0, 1): "optional", (1, None): "one or more", (0, None): "any number"}
                bounds = f"{least} or more" if most is None else f"{least} to {most}"
                count = str(least) if least == most else usual.get((least, most), bounds)
                return f"{self._phrase(inner)} ({count})"

    def _item(self, item: Item) -> str:
        kind, value = item
        if kind in _WHOLES:
            name, _, part = value.rpartition(".")
            return f"{_PARTS[part]} {_WHOLES[kind].format(name)}"
        if kind == PATH:
            return f"a token of a pair that known facts join {_path(item)}"
        if kind in _ANCHORS:
            typed = f"of {value}" if kind == TRIGGER else _a(f"{value} entity")
            return _ANCHORS[kind] + f" ({typed})" * bool(value)
        if phrase := _BY_VALUE.get(kind, {}).get(value) or self._placed(kind, value):
            return phrase
        if kind in _LIKENESS:
            name, _, part = value.rpartition(".")
            kin = _KIN[part].format(name) if part in _KIN else f"{value} entities"
            return f"a word {_LIKENESS[kind]} like those of {kin}"
        if kind.removeprefix("word.") in (*_LIKENESS, "frequency"):
            return f"a character of {self._item(Item(kind.removeprefix('word.'), value))}"
        if kind == "within":
            return f"a token inside an outer {value} {self._noun}"
        if is_column(kind):
            return f"a token with “{value}” in column {kind.removeprefix(COLUMN)}"
        if kind in _BY_KIND:
            return _BY_KIND[kind].format(self._item(value) if isinstance(value, Item) else value)
        return f"a token that passes the test {spell(item)}"

    def _placed(self, kind: str, value: str) -> str:
        """A test of where a token stands from the pair or the trigger."""
        paired = self._rule.layer in (RELATIONS, DESCRIPTORS)
        others = ("other entity", "other entities") if paired else ("trigger", "triggers")
        nouns = dict.fromkeys(("distance", "behind", "ahead"), ("token", "tokens"))
        nouns |= {"commas": ("comma", "commas"), "between": others}
        if noun := nouns.get(kind.partition(".")[0]):
            amount = _AMOUNTS.get(value, value.replace("-", " to "))
            value = f"{amount} {noun[value not in ('0', '1')]}"
        return (_IN_A_PAIR if paired else _AROUND_A_TRIGGER).get(kind, "").format(value)
