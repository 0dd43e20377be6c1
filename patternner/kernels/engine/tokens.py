"""The tokeniser. No token holds a blank, and at each place the first of these kinds that fits wins:

a web or mail address; a whole word, an abbreviation or an elision of the language; initials; the
first year of a range; a clitic; a word, with its inner hyphens and apostrophes; a run of full stops
or of hyphens; any other character that shows, with its accents.
"""

from typing import Any

import cython

from patternner.kernels.common.bits import bit
from patternner.kernels.common.buffers import IntList, zeros
from patternner.kernels.common.types import Bits, Flag, Index, Int, Ints
from patternner.kernels.engine.rows import Rows
from patternner.kernels.engine.strings import read_codes

BLANK, ALPHABETIC, IN_WORD, LETTER, UPPER, LOWER, ACCENT, DIGIT, UNSEEN, IN_ADDRESS = (
    1 << number for number in range(10)
)
"""The classes of a character. One that is ALPHABETIC is a LETTER and IN_WORD. The scripts that are
written without blanks are not IN_WORD, so each of their characters is a token."""
FOLDED = 10
"""Above so many bits of classes, a character has its code in lower case."""

_DOT, _DASH, _QUOTE, _AT, _AMPERSAND, _SLASH, _ONE, _TWO = map(ord, ".-'@&/12")
_COMMA, _SEMICOLON, _COLON, _PARENTHESIS, _PLUS = map(ord, ",;:)+")
_MOST_CLITICS, _MOST_INITIALS, _LONGEST_MAILBOX, _LONGEST_HOST = 3, 10, 64, 63


@cython.cfunc
def _plain_sign(code: Int) -> Int:
    """Apostrophes and hyphens each have three spellings."""
    if code < 0x2BC:
        return code
    return _QUOTE if code in (0x2BC, 0x2019) else _DASH if code in (0x2010, 0x2011) else code


@cython.final
@cython.cclass
class Spellings:
    """A few words that a text may go on with, the longest first."""

    words: Rows
    initials: Bits
    """A bit for each word's first code, modulo 64."""
    folds: Flag

    def __init__(self, words: Any, folds: Flag) -> None:
        """If it `folds`, the words are in lower case and fit any case."""
        self.words, self.folds = Rows(), folds
        for word in sorted(words, key=len, reverse=True):
            self.initials |= bit(ord(word[0]) & 63)
            for code in map(ord, word):
                self.words.add(code)
            self.words.end_row()


@cython.final
@cython.cclass
class TokenRules:
    """How a language is written. Threads may share this."""

    classify: Any
    classes: Ints
    """By code, what `classify` gave for the character, or 0 if it has not been met."""
    addresses: Spellings
    whole_words: Spellings
    abbreviations: Spellings
    elisions: Spellings
    clitics: Spellings
    splits_hyphens: Flag

    def __init__(self, classify: Any, conventions: Any) -> None:
        """All of the `conventions` but the abbreviations are in lower case."""
        self.classify, self.classes = classify, zeros(256, "i")
        self.addresses = Spellings(["http://", "https://", "www."], False)
        self.whole_words = Spellings(conventions.whole_words, True)
        self.abbreviations = Spellings(conventions.abbreviations, False)
        self.elisions = Spellings(conventions.elisions, True)
        self.clitics = Spellings(conventions.clitics, True)
        self.splits_hyphens = conventions.split_hyphens

    @cython.cfunc
    def learn(self, code: Int) -> Int:
        classes: Int = self.classify(chr(code))
        if code >= len(self.classes):
            larger: Ints = zeros(2 * code, "i")
            larger[: len(self.classes)] = self.classes
            self.classes = larger
        self.classes[code] = classes
        return classes


@cython.final
@cython.cclass
class TokenScanner:
    """Finds the tokens of one text after another."""

    rules: TokenRules
    codes: IntList
    classes: IntList
    """For each character. One more, a blank, ends the text, so no test need look for its end."""
    starts: IntList
    ends: IntList

    def __init__(self, rules: TokenRules) -> None:
        self.rules, self.codes, self.classes = rules, IntList(), IntList()
        self.starts, self.ends = IntList(), IntList()

    def spans(self, text: Any) -> Any:
        """The starts and the ends of a text's tokens."""
        self.scan(text)
        return self.starts.array(), self.ends.array()

    @cython.cfunc
    def scan(self, text: Any) -> None:
        size, rules = read_codes(text, self.codes), self.rules
        self.classes.resize(size + 1)
        for i in range(size):
            code = self.codes.values[i]
            known = rules.classes[code] if code < len(rules.classes) else 0
            self.classes.values[i] = known or rules.learn(code)
        self.classes.values[size] = BLANK
        self.starts.size = self.ends.size = 0
        at: Index = 0
        while at < size:
            end = at if self._is(at, BLANK) else self._token_end(at)
            if end > at:
                self.starts.append(at)
                self.ends.append(end)
            at = max(end, at + 1)

    @cython.cfunc
    def _token_end(self, at: Index) -> Index:
        """Where the token that starts here ends. If none does, that is here."""
        end = self._past(at, ALPHABETIC)
        if end > at and (at == 0 or self._is(at - 1, BLANK)):  # most tokens are just this
            code = self.codes.values[end]
            if self._is(end + (code in (_COMMA, _SEMICOLON, _COLON, _PARENTHESIS)), BLANK):
                return end
        end = self._web_address(at) or self._mail_address(at) or self._listed(at)
        end = end or self._initials(at) or self._first_year(at) or self._clitic(at)
        return end or self._word(at) or self._signs(at)

    # Each kind of token gives its end, or 0 if it does not start here.

    @cython.cfunc
    def _web_address(self, at: Index) -> Index:
        number = self._next_word(self.rules.addresses, at, 0)
        if number < 0:
            return 0
        first = last = self._word_end(self.rules.addresses, at, number)
        while 32 < self.codes.values[last] < 127:
            last += 1
        while last >= first and not (self._is(last, IN_ADDRESS) or self._sign(last) == _SLASH):
            last -= 1
        return last + 1 if last >= first else 0

    @cython.cfunc
    def _mail_address(self, at: Index) -> Index:
        sign = at
        while sign < at + _LONGEST_MAILBOX and (
            self.codes.values[sign] in (_DOT, _PLUS, _DASH)
            or (self.codes.values[sign] < 128 and self._is(sign, IN_ADDRESS))
        ):
            sign += 1
        if sign == at or self.codes.values[sign] != _AT:
            return 0
        end = host = self._past_label(sign + 1)
        while self.codes.values[end] == _DOT and self._past_label(end + 1) > end + 1:
            end = self._past_label(end + 1)
        return end if end > host and 0 < host - sign - 1 <= _LONGEST_HOST else 0

    @cython.cfunc
    def _listed(self, at: Index) -> Index:
        """A whole word, an abbreviation or an elision."""
        rules = self.rules
        number = self._next_word(rules.whole_words, at, 0)
        while number >= 0:
            end = self._word_end(rules.whole_words, at, number)
            if not self._is(end, IN_WORD):
                return end
            number = self._next_word(rules.whole_words, at, number + 1)
        number = self._next_word(rules.abbreviations, at, 0)
        while number >= 0:
            end = self._word_end(rules.abbreviations, at, number)
            if self.codes.values[end] != _DOT:
                return end
            number = self._next_word(rules.abbreviations, at, number + 1)
        number = self._next_word(rules.elisions, at, 0)
        return self._word_end(rules.elisions, at, number) if number >= 0 else 0

    @cython.cfunc
    def _initials(self, at: Index) -> Index:
        """Such as J.-P. or e.g. They stop short of an ellipsis, and of a last capital alone."""
        in_capitals = self._is(at, UPPER)
        found: Index = 0
        end = at
        for count in range(_MOST_INITIALS):
            end += in_capitals and count > 0 and self._sign(end) == _DASH
            if not self._is(end, UPPER if in_capitals else LOWER):
                break
            end = self._past(end + 1, ACCENT) if in_capitals else end + 1
            if self.codes.values[end] != _DOT:
                break
            end += 1
            is_cut = self._is(end, UPPER) and not self._is(self._past(end + 1, ACCENT), LETTER)
            if (in_capitals or count > 0) and not is_cut and self.codes.values[end] != _DOT:
                found = end
        return found

    @cython.cfunc
    def _first_year(self, at: Index) -> Index:
        if self._is_year(at) and self._sign(at + 4) == _DASH and self._is_year(at + 5):
            return at + 4
        return 0

    @cython.cfunc
    def _clitic(self, at: Index) -> Index:
        if at == 0 or not (self._is(at - 1, IN_WORD) or self.codes.values[at - 1] == _DOT):
            return 0
        if not self._ends_in_clitics(at, _MOST_CLITICS):
            return 0
        return self._word_end(self.rules.clitics, at, self._next_word(self.rules.clitics, at, 0))

    @cython.cfunc
    def _word(self, at: Index) -> Index:
        if not self._is(at, IN_WORD):
            return 0
        end = at + 1
        while not self._ends_in_clitics(end, _MOST_CLITICS):
            if self._is(end, IN_WORD):
                end += 1
            elif self._joins(end) and self._is(end + 1, IN_WORD):
                end += 2
            else:
                break
        return end

    @cython.cfunc
    def _signs(self, at: Index) -> Index:
        code, end = self.codes.values[at], at + 1
        if code in (_DOT, _DASH) and self.codes.values[end] == code:
            while self.codes.values[end] == code:
                end += 1
            return end
        return at if self._is(at, UNSEEN) else self._past(end, ACCENT)

    @cython.cfunc
    def _joins(self, at: Index) -> Flag:
        """Whether a sign may stand inside a word."""
        sign = self._sign(at)
        if sign == _QUOTE or (sign == _DASH and not self.rules.splits_hyphens):
            return True
        if sign == _AMPERSAND:
            return self._is(at - 1, UPPER) and self._is(at + 1, UPPER)
        is_separator = sign in (_DASH, _DOT, _COMMA, _COLON, _SLASH)
        return is_separator and self._is(at - 1, DIGIT) and self._is(at + 1, DIGIT)

    @cython.cfunc
    def _ends_in_clitics(self, at: Index, most: Index) -> Flag:
        """Whether the rest of a word is one clitic or a few."""
        number = self._next_word(self.rules.clitics, at, 0)
        while number >= 0:
            end = self._word_end(self.rules.clitics, at, number)
            if not self._is(end + (self._sign(end) == _DASH), IN_WORD):
                return True
            if most > 1 and self._ends_in_clitics(end, most - 1):
                return True
            number = self._next_word(self.rules.clitics, at, number + 1)
        return False

    @cython.cfunc
    def _next_word(self, spellings: Spellings, at: Index, first: Index) -> Index:
        """The number of the next word, from the `first` on, that the text has here; or -1."""
        initial = self._compared(spellings, at)
        if not spellings.initials & bit(initial & 63):
            return -1
        for number in range(first, spellings.words.count):
            start, end = spellings.words.offsets[number], spellings.words.offsets[number + 1]
            if spellings.words.values[start] == initial:
                i = start + 1
                while i < end and spellings.words.values[i] == self._compared(
                    spellings, at + i - start
                ):
                    i += 1
                if i == end:
                    return number
        return -1

    @cython.cfunc
    def _compared(self, spellings: Spellings, at: Index) -> Int:
        if self._is(at, BLANK):
            return -2
        return _plain_sign(self.classes.values[at] >> FOLDED) if spellings.folds else self._sign(at)

    @cython.cfunc
    def _word_end(self, spellings: Spellings, at: Index, number: Index) -> Index:
        return at + spellings.words.offsets[number + 1] - spellings.words.offsets[number]

    @cython.cfunc
    def _past_label(self, at: Index) -> Index:
        """Past one part of a host's name."""
        while (
            self._is(at, DIGIT)
            or self.codes.values[at] == _DASH
            or (self.codes.values[at] < 128 and self._is(at, LETTER))
        ):
            at += 1
        return at

    @cython.cfunc
    def _is_year(self, at: Index) -> Flag:
        if self.codes.values[at] not in (_ONE, _TWO):
            return False
        end = at + 1
        while end < at + 5 and self._is(end, DIGIT):
            end += 1
        return end == at + 4

    @cython.cfunc
    def _past(self, at: Index, classes: Int) -> Index:
        while self.classes.values[at] & classes:
            at += 1
        return at

    @cython.cfunc
    def _is(self, at: Index, classes: Int) -> Flag:
        return self.classes.values[at] & classes != 0

    @cython.cfunc
    def _sign(self, at: Index) -> Int:
        return _plain_sign(self.codes.values[at])
