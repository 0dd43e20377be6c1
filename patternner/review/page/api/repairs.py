"""Correcting the entities of a pasted text, and the repairs that make the book agree."""

from collections.abc import Iterable
from typing import Any

from flask import Blueprint, render_template

from patternner.document import Document, Entity, Span, outermost
from patternner.errors import PatternnerError
from patternner.render.html import document_html
from patternner.repair.corrections import Correction, sentences_around
from patternner.review.page.api.requests import Answer, change, current_session, field, spans_in
from patternner.review.page.api.stores import ENTRIES, EXAMPLES, RULES
from patternner.review.page.api.texts import pasted_text
from patternner.review.page.history import ChangeReport
from patternner.rules.spell import rule_id

api = Blueprint("repairs", __name__)


@api.post("/repairs")
def repairs() -> Answer:
    session, correction = current_session(), _correction()
    html = render_template(
        "repairs.html",
        passage=document_html(correction.example.passage, session.palette),
        proposals=session.repairer.propose(correction),
    )
    return {"html": html}


@api.post("/fix")
@change(RULES, ENTRIES, EXAMPLES)
def fix() -> ChangeReport:
    """The `chosen` repairs are spelled out, so that none is stored that the user has not seen."""
    session, correction = current_session(), _correction()
    proposals, wanted = session.repairer.propose(correction), field("chosen", list[Any]())
    offered = {str(repair): repair for proposal in proposals for repair in proposal.repairs}
    if len(wanted) != len(proposals) or not all(str(each) in offered for each in wanted):
        raise PatternnerError("the book has changed meanwhile, and so have its repairs. Pick anew.")
    chosen = [offered[each] for each in wanted]
    _, stored, left = session.review.fix(correction, session.repairer, chosen=chosen)
    if left:
        raise PatternnerError(f"no repair mends it all, so nothing was stored. {left[0].remark}")
    keys = tuple(rule_id(v.rule) for repair in stored for v in reversed(repair.verdicts))
    done = "; ".join(map(str, stored))
    return ChangeReport(f"Repaired: {done}" if done else "Kept the sentence as an example", keys)


def _correction() -> Correction:
    """The sentence of the last of the request's `edits`, with all the edits that lie in it."""
    session, text = current_session(), pasted_text()
    book, edits = session.review.book, spans_in(text, field("edits", list[Any]()))
    if not edits:
        raise PatternnerError("select some words, and say what they should be.")
    found = book(text).entities
    inner = {entity[:2] for entity in found} - {entity[:2] for entity in outermost(found)}
    nested = field("nested", False) or any(edit[:2] in inner for edit in edits)
    entities = list(found) if nested else outermost(found)
    for edit in edits:
        entities = _edited(entities, edit, nested=nested)
    document = Document(text, tuple(entities))
    sentence = sentences_around(document, Span(*edits[-1][:2]), book)
    if not (text[: sentence.start] + text[sentence.end :]).strip():
        # Alone, it may be a sentence of the corpus, where it must be mended too.
        return session.repairer.correction(document, nested=nested)
    return session.repairer.correction(document, within=sentence, nested=nested)


def _edited(entities: Iterable[Entity], edit: Entity, *, nested: bool) -> list[Entity]:
    """An edit takes the place of what it overlaps. If entities may be `nested`, those inside it
    and around it stay. One with no type only removes."""

    def stays(entity: Entity) -> bool:
        if entity.end <= edit.start or edit.end <= entity.start:
            return True
        is_inside = edit.start <= entity.start and entity.end <= edit.end
        is_around = entity.start <= edit.start and edit.end <= entity.end
        return nested and is_inside != is_around

    return [*filter(stays, entities), *([edit] if edit.type else [])]
