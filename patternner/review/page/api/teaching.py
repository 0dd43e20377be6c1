"""Teaching a book from raw text. No request here uses the session, so none waits for the book."""

from collections.abc import Mapping
from functools import partial
from textwrap import shorten
from typing import Any

from flask import Blueprint, abort, render_template

from patternner.book.layout import by_usefulness
from patternner.document import Document, outermost
from patternner.errors import PatternnerError
from patternner.learn.raw.seeds import NOT_AN_ENTITY
from patternner.render.html import document_html
from patternner.review.page.api.requests import Answer, change, current_workspace, field, spans_in
from patternner.review.page.history import ChangeReport, Store
from patternner.review.teaching.answers import HELD_OUT, SENTENCES
from patternner.review.teaching.estimate import FEWEST_ENTITIES
from patternner.review.teaching.teacher import Teacher
from patternner.rules.spell import rule_id

QUESTIONS, RULES = 30, 40
_FILES = {"sentences": SENTENCES, "check": HELD_OUT}
"""By the view that asks for them."""

api = Blueprint("teaching", __name__)


def _teacher() -> Teacher:
    return current_workspace().teacher or abort(404)


def _sentences(file: str) -> Mapping[str, Document]:
    return _teacher().answers.sentences(file)


def _store_sentences(file: str, changes: dict[str, Document | None]) -> None:
    _teacher().answers.store_sentences(file, changes)


_SEEDS = Store(lambda: _teacher().answers.seeds(), lambda new: _teacher().answers.store_seeds(new))
_SENTENCES = [Store(partial(_sentences, f), partial(_store_sentences, f)) for f in _FILES.values()]


@api.post("/teach/answers")
def answers() -> Answer:
    """All that was answered so far, and the types in the order of their keys."""
    teacher, palette = _teacher(), current_workspace().palette
    seeds, types = teacher.answers.seeds(), teacher.answers.types()
    palette.add(types)
    types.sort(key=list(palette).index)  # which stays the same as names come and go
    names = {
        kind: [n for n in reversed(seeds) if seeds[n] == kind] for kind in (*types, NOT_AN_ENTITY)
    }
    sentences = {view: list(_sentences(file).values())[::-1] for view, file in _FILES.items()}
    return {
        "types": [{"name": name, "colour": palette[name]} for name in types],
        "seeds": render_template("teach/seeds.html", names=names),
        "done": {"names": list(seeds)} | {v: [d.text for d in s] for v, s in sentences.items()},
        "sentences": {
            view: render_template(
                "teach/answered.html", sentences=[(d, document_html(d, palette)) for d in documents]
            )
            for view, documents in sentences.items()
        },
    }


@api.post("/teach/questions")
def questions() -> Answer:
    """The next ones for a `view`, but for those whose `words` are in `skip`."""
    teacher, skip = _teacher(), list(map(str, field("skip", list[Any]())))
    if field("view", "") == "names":
        asked = teacher.name_questions(QUESTIONS, skip)
        return {
            "questions": [
                {
                    "words": each.name,
                    "type": each.type,
                    "count": each.count,
                    "examples": teacher.examples(each),
                }
                for each in asked
            ]
        }
    return _with_tokens(teacher.sentence_questions(_file(), QUESTIONS, skip))


@api.post("/teach/reopen")
def reopen() -> Answer:
    """A sentence that was answered, as a question."""
    if not (sentence := _sentences(_file()).get(field("key", ""))):
        raise PatternnerError("this sentence has been taken out meanwhile.")
    return _with_tokens([sentence])


@api.post("/teach/progress")
def progress() -> Answer:
    miner = _teacher().miner
    if field("again", False):
        miner.mine_again()
    pending, is_mining, latest = miner.catch_up(), miner.has_new_answers, miner.round
    book = latest.book
    rules = [r for r in by_usefulness(book.contents, book.rules) if r.steps] if book else []
    html = render_template(
        "teach/progress.html",
        round=latest,
        is_mining=is_mining and bool(_teacher().answers.types()),
        pending=pending,
        fewest=FEWEST_ENTITIES,
        total=len(rules),
        rules=[(rule, rule_id(rule) in latest.new_rules) for rule in rules[:RULES]],
    )
    return {"html": html, "pending": pending, "has_book": current_workspace().has_book}


@api.post("/teach/seeds")
@change(_SEEDS, *_SENTENCES)
def seeds() -> ChangeReport:
    """Some `names` as the user typed them, all of one `type`."""
    teacher = _teacher()
    if not (counts := teacher.typed_names(field("names", ""))):
        raise PatternnerError("give a few names of this type, with commas between them.")
    type_ = teacher.answer_names(counts, field("type", ""))
    added = ", ".join(f"{name} ({count:,}×)" for name, count in counts.items())
    absent = ", ".join(f"“{name}”" for name, count in counts.items() if not count)
    warning = absent and f"Added, but these texts do not have {absent}. Frequent names teach most."
    return _answered(f"Added as {_label(type_)}: {added}", warning)


@api.post("/teach/name")
@change(_SEEDS, *_SENTENCES)
def name() -> ChangeReport:
    """With no `type`, the answer is taken back."""
    teacher, words, type_ = _teacher(), " ".join(field("words", "").split()), field("type", "")
    if not words:
        raise PatternnerError("a name cannot be empty.")
    if not type_:
        teacher.answers.store_seeds({words: None})
        return _answered(f"Removed “{words}”")
    return _answered(f"“{words}” is {_label(teacher.answer_names([words], type_))}")


@api.post("/teach/sentence")
@change(*_SENTENCES)
def sentence() -> ChangeReport:
    """With no `words`, the answer is taken back."""
    teacher, key, text = _teacher(), field("key", ""), field("words", "")
    if not text:
        teacher.answers.store_sentences(_file(), {key: None})
        return _answered(f"Removed the sentence {key}")
    entities = sorted(spans_in(text, field("entities", list[Any]())))
    teacher.answer_sentence(_file(), Document(text, tuple(entities), key))
    marked = "1 entity" if len(entities) == 1 else f"{len(entities) or 'no'} entities"
    return _answered(f"Saved “{shorten(text, 50, placeholder='…')}” with {marked}")


def _answered(message: str, warning: str = "") -> ChangeReport:
    _teacher().miner.catch_up()
    return ChangeReport(message, warning=warning)


def _label(type_: str) -> str:
    return "not an entity" if type_ == NOT_AN_ENTITY else type_


def _file() -> str:
    return _FILES.get(field("view", "")) or abort(400, f"the view is one of {', '.join(_FILES)}.")


def _with_tokens(sentences: list[Document]) -> Answer:
    asked = [
        {
            "key": each.id,
            "words": each.text,
            "entities": [entity[:3] for entity in outermost(each.entities)],
            "tokens": list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True)),
            **dict(zip(("before", "after"), _teacher().context(each), strict=True)),
        }
        for each in _teacher().with_tokens(sentences)
        if (tokens := each.tokens)
    ]
    return {"questions": asked}
