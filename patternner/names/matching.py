"""When two spellings are the same name, and when one is short for the other."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

PERSON = "pers"
_KINDS = {
    PERSON: re.compile(r"per(s|son|sname|sonne)?|people|peop|pessoa|character|人名"),
    "loc": re.compile(r"loc(al|ation)?|place(name)?|gpe|lieu|ort|地名"),
    "org": re.compile(r"org(name|ani[sz]ation|anizacao)?|机构名?"),
}
_ARTICLES = re.compile(r"(the|l[ea]?|les|der|die|das|den|dem|el|los|las|os?|het) (?=.)")
_WOMEN = (
    "mrs ms miss lady dame madam madame mme mademoiselle mlle frau fraulein frl sra srta senora "
    "senhora dona signora mevrouw"
)
_MEN = "mr mister sir lord monsieur herr herrn hr hrn sr senor senhor don dom signor dhr meneer"
_ANYONE = "dr doctor docteur doktor prof professor professeur rev captain capt president"
_TITLES = {
    title: sex
    for sex, titles in (("f", _WOMEN), ("m", _MEN), ("", _ANYONE))
    for title in titles.split()
}
_POSSESSIVE = re.compile(r"'s?$")
_WORD = re.compile(r"[^\W_]+")
_MARKS = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=1024)
def kind_of(type: str) -> str:
    """A type under one name, whatever a corpus or a register calls it: `PER` is `pers`."""
    name = unicodedata.normalize("NFKC", type).casefold().partition(".")[0]
    return next((kind for kind, names in _KINDS.items() if names.fullmatch(name)), name)


def unmatched_types(
    registered: Iterable[str], found: Collection[str], renames: Mapping[str, str]
) -> Iterator[str]:
    """A warning if a register has types that the book does not find."""
    kinds = {"", *(kind_of(renames.get(name, name)) for name in found)}
    others = sorted({name for name in registered if kind_of(renames.get(name, name)) not in kinds})
    if found and others:
        yield (
            f"the register has the type {', '.join(others)}, and the book finds only "
            f"{', '.join(sorted(found))}. If one means the other, give --map {others[0]}=TYPE."
        )


def loose_form(name: str) -> str:
    """Without letter case, accents, punctuation, a leading article and a possessive."""
    words = " ".join(_words(name))
    return words[article.end() :] if (article := _ARTICLES.match(words)) else words


class PersonalName(NamedTuple):
    """The words of a person's name in their loose form, without any title."""

    words: tuple[str, ...]
    sex: str = ""
    """As far as a title tells: `f` or `m`."""

    @classmethod
    def of(cls, name: str, language: str) -> "PersonalName":
        words, sex = _words(name), ""
        if language == "fr" and words[1:] and words[0] == "m":
            words[0] = "monsieur"
        while words[1:] and words[0] in _TITLES:
            sex = _TITLES[words.pop(0)] or sex
        return cls(tuple(words), sex)

    def could_be(self, full: "PersonalName") -> bool:
        """Whether it ends in the same word, and its other words or initials stand in the `full`
        name in the same order.

        A wife may go by her husband's name, so a woman's title needs a name known to be a woman's.
        """
        if self.words[-1:] != full.words[-1:] or not self.words:
            return False
        if self.sex and (self.sex == "f") != (full.sex == "f"):
            return False
        rest = iter(full.words[:-1])
        return all(any(word in (other, other[0]) for other in rest) for word in self.words[:-1])


def _words(name: str) -> list[str]:
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", _POSSESSIVE.sub("", name)))
    return _WORD.findall(bare.casefold())
