"""The score in the header, and the view of all the scores."""

from flask import Blueprint, render_template

from patternner.review.page.api.requests import Answer, current_session, current_workspace, field
from patternner.review.page.scores import PageScores, curve_positions

api = Blueprint("scores", __name__)


@api.post("/scores")
def scores() -> Answer:
    session, in_full = current_session(), field("in_full", False)
    latest, pending = (
        session.scorer.latest(curve=in_full) if session.scorer else (PageScores(), False)
    )
    teacher = current_workspace().teacher
    curve = curve_positions(latest)
    facts = {"scores": latest, "stale": latest.book is not session.review.book, "curve": curve}
    return {
        "status": render_template("status.html", progress=session.catalogue.progress(), **facts),
        "html": render_template("scores.html", pending=pending, **facts) if in_full else "",
        "pending": pending or bool(teacher and teacher.miner.catch_up()),
        "edition": session.edition,
    }
