"""Put a rule in plain English. The words for each test come from the row of its kind."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

from patternner.rules.joint import key_of, meaning
from patternner.rules.paths import edges_of
from patternner.rules.rule import (
    SKIP,
    Both,
    Choice,
    Marker,
    Not,
    Pattern,
    Repeat,
    Rule,
    Whole,
    is_test,
)
from patternner.rules.spell import lone_paths, spell
from patternner.text.english import with_article
from patternner.text.kinds import GRAMMAR_KINDS, PATH, kind_named
from patternner.text.learned_lists import meaning_of, unit_of
from patternner.text.vocabulary import ANY, END, PARTS, START, Item, without_part

_A_WORD = "a word that "
_PARTS = {"word": "a word of", "first": "the first word of", "last": "the last word of"}
_REPEATS = {(0, 1): "optional", (1, None): "one or more", (0, None): "any number"}
_MARKERS = {
    "open": "{span} starts",
    "close": "{span} ends",
    "inside": "{span} runs on",
    "follows": "{span} starts just where one of the type {after} ends",
    "outside": "there is no {noun}",
    "first": "the first {noun} of the sentence starts",
}


def describe(rule: Rule, lists: Mapping[str, str] | None = None) -> str:
    """One sentence, such as: Evidence that a loc entity starts with a proper noun, after a form of
    “to”. With the book's `lists`, a learned one is put in words too."""
    if rule.is_joint:
        stance = "against" if (rule.marker_weight or 0) < 0 else "for"
        return f"In the joint search, this counts {stance} {meaning(key_of(rule))}."
    claim = _Describer(rule, lists or {}).claim()
    if rule.level > 1:
        claim += f" (for {rule.layer} at level {rule.level}, inside others)"
    return f"{_stance(rule)} {claim}."


def describe_intercept(rule: Rule) -> str:
    return "for every pair" if rule.spec.is_link else "at every gap"


def _stance(rule: Rule) -> str:
    if rule.force:
        return "Requires that" if rule.force == "must" else "Rules out that"
    if (weight := rule.marker_weight) is None:
        return "Says that"
    return "Exception: it is less likely that" if weight < 0 else "Evidence that"


class _Describer:
    """Words the parts of one rule. What a marker or a test means depends on the rule's layer."""

    def __init__(self, rule: Rule, lists: Mapping[str, str]) -> None:
        self._rule, self._spec, self._lists = rule, rule.spec, lists

    def claim(self) -> str:
        """What the rule says, and where."""
        if self._spec.is_link:
            return self._relation()
        if self._rule.balanced:
            return self._whole_spans()
        return self._one_gap() if len(self._rule.marked_steps) == 1 else self._several_gaps()

    def _relation(self) -> str:
        steps, name = self._rule.steps, self._rule.marks[0].marker.type
        claim = f"the head has {f'the relation {name}' if name else 'no relation'} to the tail"
        if paths := lone_paths(self._rule):
            ways = " and ".join(map(_path, paths))
            return f"{claim}, where known facts lead from the head to the tail {ways}"
        where = f"where the sentence has {self._sequence(steps)}" if steps else "whatever the words"
        return f"{claim}, {where}"

    def _whole_spans(self) -> str:
        steps, marks = self._rule.steps, self._rule.marks
        spans, done = [], marks[0].step
        for opening, closing in zip(marks[::2], marks[1::2], strict=True):
            inside = self._sequence(steps[opening.step : closing.step])
            span = f"{self._span(opening.marker)} consists of {inside}"
            between = steps[done : opening.step]
            spans.append(f"after {self._sequence(between)}, {span}" if between else span)
            done = closing.step
        return "; then ".join(spans) + self._beside(steps[: marks[0].step], steps[done:])

    def _one_gap(self) -> str:
        """The tokens that belong to the span come first."""
        (step, marker), *further = self._rule.marks
        event, before, after = self._markers(step), self._rule.steps[:step], self._rule.steps[step:]
        has_left, has_right = before not in ((), (START,)), after not in ((), (END,))
        match "" if further else marker.kind:
            case "open" if has_right:
                return f"{event} with {self._right(after)}" + self._beside(before, ())
            case "close" if has_left:
                return f"{event} with {self._left(before)}" + self._beside((), after)
            case "inside" if has_left and has_right:
                return f"{event} from {self._left(before)} into {self._right(after)}"
            case "inside" if has_left:
                return f"{event} past {self._left(before)}"
            case "inside" if has_right:
                return f"{event} into {self._right(after)}"
        return f"{event} {self._context(before, after) or 'at any gap, whatever the words'}"

    def _several_gaps(self) -> str:
        places = {0: "at the beginning", len(self._rule.steps): "at the end"}
        events = " and ".join(
            f"{self._markers(step)} {places.get(step, f'after part {step}')}"
            for step in self._rule.marked_steps
        )
        return f"{events}, in this sequence: {self._sequence(self._rule.steps)}"

    def _markers(self, gap: int) -> str:
        """What happens after so many steps."""
        noun = self._spec.noun
        return " and ".join(
            _MARKERS[marker.kind].format(span=self._span(marker), after=marker.after, noun=noun)
            for step, marker in self._rule.marks
            if step == gap
        )

    def _span(self, marker: Marker) -> str:
        noun = self._spec.noun
        if self._spec.sole_type:
            return f"the pair's {noun}"
        return with_article(f"{marker.type} {noun}" if marker.type else f"{noun} of any type")

    def _beside(self, before: Sequence[Pattern], after: Sequence[Pattern]) -> str:
        return f", {self._context(before, after)}" if before or after else ""

    def _context(self, before: Sequence[Pattern], after: Sequence[Pattern]) -> str:
        sides = []
        if before == (START,):
            sides.append("at the start of the sentence")
        elif before:
            sides.append(f"after {self._left(before)}")
        if after == (END,):
            sides.append("at the end of the sentence")
        elif after:
            sides.append(f"before {self._right(after)}")
        return " and ".join(sides)

    def _left(self, steps: Sequence[Pattern]) -> str:
        """The token before a gap, by itself and by what it follows."""
        *earlier, last = steps
        if not earlier:
            return self._phrase(last)
        opens, rest = earlier == [START], self._sequence(earlier)
        if last == ANY:
            return "the sentence's first word" if opens else f"whatever word follows {rest}"
        where = "opening the sentence" if opens else f"following {rest}"
        return f"{self._phrase(last)} (that word {where})"

    def _right(self, steps: Sequence[Pattern]) -> str:
        """The token after a gap, by itself and by what it precedes."""
        first, *later = steps
        if not later:
            return self._phrase(first)
        closes, rest = later == [END], self._sequence(later)
        if first == ANY:
            return "the sentence's last word" if closes else f"whatever word precedes {rest}"
        where = "closing the sentence" if closes else f"being followed by {rest}"
        return f"{self._phrase(first)} (that word {where})"

    def _sequence(self, steps: Iterable[Pattern]) -> str:
        """`a a+` is read as two or more."""
        joined: list[Pattern] = []
        for step in steps:
            is_longer = bool(joined) and step == Repeat(joined[-1])
            joined.append(Repeat(joined.pop(), 2) if is_longer else step)
        return ", then ".join(map(self._phrase, joined))

    def _phrase(self, pattern: Pattern) -> str:
        match pattern:
            case Item():
                return self._item(pattern)
            case Whole(kind, name):
                return self._entry(kind, name)
            case Not(Item("list", value)) if self._is_list_of_words("list", without_part(value)):
                text = self._lists[without_part(value)]
                return f"a {_entry_noun(text)} that {_negate(meaning_of(text))}"
            case Not(test):
                return f"anything but {self._phrase(test)}"
            case Both(tests):
                return reduce(_both, sorted(map(self._phrase, tests), key=_starts_with_a_word))
            case Choice(options):
                return f"(either {' or '.join(map(self._sequence, options))})"
            case Repeat():
                return "any tokens or none" if pattern == SKIP else self._repeat(pattern)

    def _repeat(self, repeat: Repeat) -> str:
        inner, least, most = repeat.pattern, repeat.least, repeat.most
        phrase = self._phrase(inner)
        is_word = isinstance(inner, Whole) and self._is_list_of_words(inner.kind, inner.name)
        if least in (1, 2) and most is None and (is_word or is_test(inner)):
            count = "one" if least == 1 else "two"
            if _starts_with_a_word(phrase):
                return f"{count} or more words, each of which {phrase.removeprefix(_A_WORD)}"
            return f"{count} or more tokens, each {phrase}"
        bounds = f"{least} or more" if most is None else f"{least} to {most}"
        return f"{phrase} ({least if least == most else _REPEATS.get((least, most), bounds)})"

    def _is_list_of_words(self, kind: str, name: str) -> bool:
        return kind == "list" and bool(unit_of(self._lists.get(name, "")))

    def _entry(self, kind: str, name: str) -> str:
        """An entry of a word list, or an entity of an earlier pass."""
        text = self._lists.get(name, "") if kind == "list" else ""
        if does := meaning_of(text):
            return f"a {_entry_noun(text)} that {does}"
        return kind_named(kind).describe(name)

    def _item(self, item: Item) -> str:
        kind, value = item
        if kind in ("list", *GRAMMAR_KINDS) and value.endswith(PARTS):
            name, _, part = value.rpartition(".")
            entry = self._entry(kind, name)
            return entry if self._is_list_of_words(kind, name) else f"{_PARTS[part]} {entry}"
        if isinstance(value, Item):
            value = self._item(value)
        elif kind == PATH:
            value = _path(item)
        elif kind == "within":
            value = f"{value} {self._spec.noun}"
        phrase = kind_named(kind).describe(value, in_pair=self._spec.is_paired)
        return phrase or f"a token that passes the test {spell(item)}"


def _starts_with_a_word(phrase: str) -> bool:
    return phrase.startswith(_A_WORD)


def _both(first: str, second: str) -> str:
    """One token, from two phrases for it."""
    if not _starts_with_a_word(second):
        return f"{first} that is also {second}"
    return f"{first} {'and that' if ' that ' in first else 'that'} {second.removeprefix(_A_WORD)}"


def _path(path: Item) -> str:
    return "by " + ", then ".join(name + " backwards" * back for name, back in edges_of(path))


def _entry_noun(learned_list: str) -> str:
    return (unit_of(learned_list) or "name").removesuffix("s")


def _negate(does: str) -> str:
    """From what the words of a learned list do, what those outside it do."""
    verb, _, rest = does.partition(" ")
    if verb in ("often", "usually"):
        adverb, (verb, _, rest) = verb, rest.partition(" ")
        return f"does not {adverb} {verb.removesuffix('s')} {rest}"
    negation = {"is": "is not", "can": "is not known to"}.get(verb, f"does not {verb[:-1]}")
    return f"{negation} {rest}"
