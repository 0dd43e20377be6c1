"""Rules in plain English."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce

from patternner.rules import phrases
from patternner.rules.joint import key_of, meaning
from patternner.rules.layers import DESCRIPTORS, JOINT, RELATIONS, TRIGGER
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
from patternner.text.cells import COLUMN
from patternner.text.english import with_article
from patternner.text.kinds import PATH, is_column
from patternner.text.learned_lists import meaning_of, unit_of
from patternner.text.vocabulary import ANY, END, START, Item, without_part

_A_WORD = "a word that "


def describe(rule: Rule, lists: Mapping[str, str] | None = None) -> str:
    """One sentence, such as: Evidence that a loc entity starts with a proper noun, after a form of
    “to”. With the book's `lists`, a learned one is put in words too."""
    if rule.layer == JOINT:
        stance = "against" if (rule.marker_weight or 0) < 0 else "for"
        return f"In the joint search, this counts {stance} {meaning(key_of(rule))}."
    words = _Words(rule, lists or {})
    if rule.layer == RELATIONS:
        claim = words.relation()
    elif rule.balanced:
        claim = words.whole_spans()
    elif len(rule.marked_steps) == 1:
        claim = words.one_gap()
    else:
        claim = f"{words.several_gaps()}, in this sequence: {words.sequence(rule.steps)}"
    nested = f" (for {rule.layer} at level {rule.level}, inside others)" * (rule.level > 1)
    return f"{_stance(rule)} {claim}{nested}."


def describe_intercept(rule: Rule) -> str:
    return "for every pair" if rule.layer == RELATIONS else "at every gap"


def _stance(rule: Rule) -> str:
    if rule.force:
        return "Requires that" if rule.force == "must" else "Rules out that"
    if (weight := rule.marker_weight) is None:
        return "Says that"
    return "Exception: it is less likely that" if weight < 0 else "Evidence that"


def _starts_with_a_word(phrase: str) -> bool:
    return phrase.startswith(_A_WORD)


def _both(first: str, second: str) -> str:
    """One token, from two phrases for it."""
    if not _starts_with_a_word(second):
        return f"{first} that is also {second}"
    return f"{first} {'and that' if ' that ' in first else 'that'} {second.removeprefix(_A_WORD)}"


def _path(path: Item) -> str:
    return "by " + ", then ".join(name + " backwards" * back for name, back in edges_of(path))


class _Words:
    """The parts of one rule. What a marker or a test means depends on the rule's layer."""

    def __init__(self, rule: Rule, lists: Mapping[str, str]) -> None:
        self._rule, self._noun, self._lists = rule, phrases.NOUNS[rule.layer], lists

    def one_gap(self) -> str:
        """The tokens that belong to the span come first."""
        (step, marker), *others = self._rule.marks
        event, before, after = self.events(step), self._rule.steps[:step], self._rule.steps[step:]
        has_left, has_right = before not in ((), (START,)), after not in ((), (END,))
        kind = "" if others else marker.kind
        if kind == "open" and has_right:
            return f"{event} with {self._right(after)}" + self._beside(before, ())
        if kind == "close" and has_left:
            return f"{event} with {self._left(before)}" + self._beside((), after)
        if kind == "inside" and has_left and has_right:
            return f"{event} from {self._left(before)} into {self._right(after)}"
        if kind == "inside" and has_left != has_right:
            return (
                f"{event} past {self._left(before)}"
                if has_left
                else f"{event} into {self._right(after)}"
            )
        return f"{event} {self.context(before, after)}"

    def _left(self, steps: Sequence[Pattern]) -> str:
        """The token before a gap, by itself and by what it follows."""
        *earlier, last = steps
        if earlier == [START]:
            return (
                "the sentence's first word"
                if last == ANY
                else f"{self._phrase(last)} (that word opening the sentence)"
            )
        if earlier and last == ANY:
            return f"whatever word follows {self.sequence(earlier)}"
        return self._phrase(last) + f" (that word following {self.sequence(earlier)})" * bool(
            earlier
        )

    def _right(self, steps: Sequence[Pattern]) -> str:
        """The token after a gap, by itself and by what it precedes."""
        first, *later = steps
        if later == [END]:
            return (
                "the sentence's last word"
                if first == ANY
                else f"{self._phrase(first)} (that word closing the sentence)"
            )
        if later and first == ANY:
            return f"whatever word precedes {self.sequence(later)}"
        return self._phrase(
            first
        ) + f" (that word being followed by {self.sequence(later)})" * bool(later)

    def _beside(self, before: Sequence[Pattern], after: Sequence[Pattern]) -> str:
        return f", {self.context(before, after)}" * bool(before or after)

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
        return "; then ".join(parts) + self._beside(before, after)

    def several_gaps(self) -> str:
        places = {0: "at the beginning", len(self._rule.steps): "at the end"}
        return " and ".join(
            f"{self.events(step)} {places.get(step, f'after part {step}')}"
            for step in self._rule.marked_steps
        )

    def events(self, step: int) -> str:
        return " and ".join(
            phrases.MARKERS[marker.kind].format(self._span(marker), marker.after)
            if marker.kind in phrases.MARKERS
            else phrases.UNTYPED[marker.kind].format(self._noun)
            for own, marker in self._rule.marks
            if own == step
        )

    def context(self, before: Sequence[Pattern], after: Sequence[Pattern]) -> str:
        sides = []
        if before:
            sides.append(
                "at the start of the sentence"
                if before == (START,)
                else f"after {self._left(before)}"
            )
        if after:
            sides.append(
                "at the end of the sentence" if after == (END,) else f"before {self._right(after)}"
            )
        return " and ".join(sides) or "at any gap, whatever the words"

    def sequence(self, steps: Iterable[Pattern]) -> str:
        joined: list[Pattern] = []
        for step in steps:
            is_longer = bool(joined) and step == Repeat(joined[-1])
            joined.append(Repeat(joined.pop(), 2) if is_longer else step)
        return ", then ".join(map(self._phrase, joined))

    def _span(self, marker: Marker) -> str:
        if self._rule.layer == DESCRIPTORS:
            return "the pair's descriptor"
        return with_article(
            f"{marker.type} {self._noun}" if marker.type else f"{self._noun} of any type"
        )

    def _phrase(self, pattern: Pattern) -> str:
        match pattern:
            case Item():
                return self._item(pattern)
            case Whole(kind, name):
                return self._entry(kind, name)
            case Not(Item("list", value)) if unit_of(
                text := self._lists.get(without_part(value), "")
            ):
                noun = unit_of(text).removesuffix("s")
                return f"a {noun} that {phrases.negated(meaning_of(text))}"
            case Not(test):
                return f"anything but {self._phrase(test)}"
            case Both(tests):
                return reduce(_both, sorted(map(self._phrase, tests), key=_starts_with_a_word))
            case Choice(options):
                return f"(either {' or '.join(map(self.sequence, options))})"
            case Repeat() if pattern == SKIP:
                return "any tokens or none"
            case Repeat(inner, 1 | 2 as least, None) if self._is_one_token(inner):
                count, phrase = ("one", "two")[least - 1], self._phrase(inner)
                if (rest := phrase.removeprefix(_A_WORD)) != phrase:
                    return f"{count} or more words, each of which {rest}"
                return f"{count} or more tokens, each {phrase}"
            case Repeat(inner, least, most):
                usual = {(0, 1): "optional", (1, None): "one or more", (0, None): "any number"}
                bounds = f"{least} or more" if most is None else f"{least} to {most}"
                count = str(least) if least == most else usual.get((least, most), bounds)
                return f"{self._phrase(inner)} ({count})"

    def _is_one_token(self, pattern: Pattern) -> bool:
        if isinstance(pattern, Whole):
            return pattern.kind == "list" and bool(unit_of(self._lists.get(pattern.name, "")))
        return is_test(pattern)

    def _entry(self, kind: str, name: str) -> str:
        text = self._lists.get(name, "") if kind == "list" else ""
        if meaning := meaning_of(text):
            return f"a {(unit_of(text) or 'name').removesuffix('s')} that {meaning}"
        return phrases.WHOLES[kind].format(name)

    def _item(self, item: Item) -> str:
        kind, value = item
        if kind in phrases.WHOLES:
            name, _, part = value.rpartition(".")
            if kind == "list" and unit_of(self._lists.get(name, "")):
                return self._entry(kind, name)
            return f"{phrases.PARTS[part]} {self._entry(kind, name)}"
        if kind == PATH:
            return f"a token of a pair that known facts join {_path(item)}"
        if kind in phrases.ANCHORS:
            typed = f"of {value}" if kind == TRIGGER else with_article(f"{value} entity")
            return phrases.ANCHORS[kind] + f" ({typed})" * bool(value)
        if phrase := phrases.BY_VALUE.get(kind, {}).get(value) or self._placed(kind, value):
            return phrase
        if kind in phrases.LIKENESS:
            name, _, part = value.rpartition(".")
            kin = phrases.KIN[part].format(name) if part in phrases.KIN else f"{value} entities"
            return f"a word {phrases.LIKENESS[kind]} like those of {kin}"
        if kind.removeprefix("word.") in (*phrases.LIKENESS, "frequency"):
            return f"a character of {self._item(Item(kind.removeprefix('word.'), value))}"
        if kind in ("shape", "mask") and not any(map(str.isalpha, value)):
            return f"“{value}”"
        if kind == "mask" and len(set(value)) == 1 and value[0] in "Xd":
            noun = "capital" if value[0] == "X" else "digit"
            return f"a token of exactly {len(value)} {noun}" + "s" * (len(value) > 1)
        if kind == "within":
            return f"a token inside an outer {value} {self._noun}"
        if is_column(kind):
            return f"a token with “{value}” in column {kind.removeprefix(COLUMN)}"
        if kind in phrases.BY_KIND:
            return phrases.BY_KIND[kind].format(
                self._item(value) if isinstance(value, Item) else value
            )
        return f"a token that passes the test {spell(item)}"

    def _placed(self, kind: str, value: str) -> str:
        """A test of where a token stands from the pair or the trigger."""
        paired = self._rule.layer in (RELATIONS, DESCRIPTORS)
        others = ("other entity", "other entities") if paired else ("trigger", "triggers")
        nouns = dict.fromkeys(("distance", "behind", "ahead"), ("token", "tokens"))
        nouns |= {"commas": ("comma", "commas"), "between": others}
        if noun := nouns.get(kind.partition(".")[0]):
            amount = phrases.AMOUNTS.get(value, value.replace("-", " to "))
            value = f"{amount} {noun[value not in ('0', '1')]}"
        return (
            (phrases.IN_A_PAIR if paired else phrases.AROUND_A_TRIGGER).get(kind, "").format(value)
        )
