"""`Teacher`, which joins the questions about a raw text, the answers, and the rounds of mining."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import regex

from patternner.document import Document, nesting_levels
from patternner.errors import PatternnerError
from patternner.learn.raw.active import ActiveLearner
from patternner.learn.raw.questions import NameSuggestion
from patternner.learn.raw.seeds import NOT_AN_ENTITY
from patternner.review.teaching.answers import HELD_OUT, SENTENCES, Answers
from patternner.review.teaching.rounds import BackgroundMiner
from patternner.text.analysis import Analyser
from patternner.text.spelling import normal

_CONTEXT = 90
_LETTER = re.compile(r"[^\W\u3040-\u9fff]")  # Chinese has no blanks between its words
_CAPITAL_BEFORE, _CAPITAL_AFTER = regex.compile(r"\p{Lu}\w* $"), regex.compile(r" \p{Lu}")
_TYPE = re.compile(r"\w[\w.-]*")


class Teacher:
    def __init__(self, learner: ActiveLearner, book_folder: Path, answers_folder: Path) -> None:
        self.language, self._learner = learner.language, learner
        self.answers = Answers(answers_folder, learner.language)
        self.miner = BackgroundMiner(learner, self.answers, book_folder)
        self._splitter = Analyser(learner.language, learner.pack).splitter
        self._texts = {document.id: document.text for document in learner.documents}
        words = " ".join(document.text for document in learner.documents).split()
        self._text = normal(" ".join(["", *words]))

    def name_questions(self, count: int, skip: Iterable[str]) -> list[NameSuggestion]:
        seeds, sentences = self.answers.seeds(), self.answers.sentences(SENTENCES).values()
        return self._learner.suggest_names(count, seeds, sentences, skip=skip)

    def examples(self, question: NameSuggestion) -> list[tuple[str, str]]:
        """The words on each side of a few mentions: the question's own, and others from all over
        the text. One beside a capitalised word is left out, as it may be part of a longer name."""
        own, others = (question.before, question.after), []
        for place in self._places(question.name):
            before = self._text[max(place.start() - _CONTEXT // 2, 0) : place.start()]
            after = self._text[place.end() : place.end() + _CONTEXT // 2]
            is_own = normal(own[0])[-10:] in before[-10:] and normal(own[1])[:10] in after[:10]
            if not (is_own or _CAPITAL_BEFORE.search(before) or _CAPITAL_AFTER.match(after)):
                others.append((f"…{before}", f"{after}…"))
        return [own, *others[len(others) // 4 :: max(len(others) // 2, 1)][:2]]

    def sentence_questions(self, file: str, count: int, skip: Iterable[str]) -> list[Document]:
        """For one of the two files, but none whose text is in `skip`. Those to hold out come
        untagged: a person lets wrong tags pass, and that would flatter the estimate."""
        seeds, sentences = self.answers.seeds(), self.answers.sentences(SENTENCES).values()
        asked = [*self.answers.sentences(HELD_OUT).values(), *map(Document, skip)]
        if file == SENTENCES:
            guide = self.miner.round.guide
            guide = guide if guide and guide.entity_types <= set(self.answers.types()) else None
            return self._learner.suggest_sentences(count, seeds, sentences, skip=asked, book=guide)
        drawn = self._learner.random_sentences(count, seeds, sentences, skip=asked)
        return [sentence.unannotated() for sentence in drawn]

    def with_tokens(self, sentences: Iterable[Document]) -> list[Document]:
        return self._splitter.with_tokens([replace(each, tokens=None) for each in sentences])

    def context(self, sentence: Document) -> tuple[str, str]:
        """Some words on each side of a sentence. Its id is its document's, an @ and its offset."""
        name, _, offset = sentence.id.rpartition("@")
        text = self._texts.get(name, "")
        if not (offset.isdecimal() and text.startswith(sentence.text, start := int(offset))):
            return "", ""
        end = start + len(sentence.text)
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        return "…" * (start > _CONTEXT) + before, after + "…" * (end + _CONTEXT < len(text))

    def typed_names(self, typed: str) -> dict[str, int]:
        """The names in a line that a user has typed, as the text spells them, with how often it
        has each. Commas part names, unless the text has the whole line."""
        name, count = self._as_in_text(typed)
        if count and "," in name:
            return {name: count}
        return dict(
            self._as_in_text(part) for part in re.split(r"[,;，、\t\n]", typed) if part.strip()
        )

    def answer_names(self, names: Iterable[str], type: str) -> str:
        """Give some names a type, or `-` for none. Returns the type as it is stored."""
        type, types = type.strip(), self.answers.types()
        if type != NOT_AN_ENTITY and type not in types:
            type = next((known for known in types if known.casefold() == type.casefold()), type)
        is_new = type not in (*types, NOT_AN_ENTITY)
        if is_new and not _TYPE.fullmatch(type):
            raise PatternnerError("a type is one word, such as person or work-of-art.")
        self.answers.store_seeds(dict.fromkeys(names, type))
        for file in (SENTENCES, HELD_OUT) if is_new else ():
            # Nobody looked for this type in them, so its absence must not be learned or scored.
            if earlier := self.answers.sentences(file):
                self.answers.store_sentences(
                    file, {k: _lacking(d, type) for k, d in earlier.items()}
                )
        return type

    def answer_sentence(self, file: str, sentence: Document) -> None:
        if unknown := {entity.type for entity in sentence.entities} - set(self.answers.types()):
            raise PatternnerError(f"there is no type {min(unknown)!r} any more. Add it first.")
        if sum(map(len, nesting_levels(sentence.entities))) < len(sentence.entities):
            raise PatternnerError("two entities of this sentence cross.")
        self.answers.store_sentences(file, {sentence.id: sentence})

    def _places(self, name: str, flags: int = 0) -> list[re.Match[str]]:
        """Where the text has a name as whole words."""
        found = re.finditer(re.escape(normal(name)), self._text, flags) if name else ()
        return [
            place
            for place in found
            if not any(_LETTER.match(self._text, at) for at in (place.start() - 1, place.end()))
        ]

    def _as_in_text(self, typed: str) -> tuple[str, int]:
        """Where the text lacks a name as typed, its commonest spelling in any letter case."""
        name = " ".join(typed.split())
        spellings = Counter(place[0] for place in self._places(name, re.IGNORECASE))
        if not spellings or normal(name) in spellings:
            return name, spellings[normal(name)]
        return spellings.most_common(1)[0]


def _lacking(sentence: Document, type: str) -> Document:
    types = [*sentence.unannotated_types, type]
    return replace(sentence, unannotated_types=tuple(dict.fromkeys(types)))
