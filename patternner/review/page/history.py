"""The changes that the page has made to a book, each of which can be undone by itself.

A tab names each of its changes, and remembers the names. So it undoes only what it did, and a
request that it sends twice, not knowing whether the first arrived, is carried out once.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from patternner.book.verdicts.common import NOTE, K, V
from patternner.book.verdicts.entries import EntryKey, EntryVerdict
from patternner.book.verdicts.rules import Verdict
from patternner.review.page.notes import merge_notes
from patternner.review.verdicts import Review


class Outcome(NamedTuple):
    """What the page says of a change."""

    message: str
    """What was done and to what, such as: Rejected to <loc> PROPN."""
    keys: tuple[str, ...] = ()
    """The ids of the rules to show, the foremost first."""
    warning: str = ""
    can_undo: bool = True


class _Step(NamedTuple):
    outcome: Outcome
    rules: dict[str, tuple[Verdict | None, Verdict | None]]
    entries: dict[EntryKey, tuple[EntryVerdict | None, EntryVerdict | None]]
    """The verdicts that it changed, before and after."""


class History:
    def __init__(self, review: Review) -> None:
        self._review, self._steps = review, dict[str, _Step]()

    def run(self, name: str, change: Callable[[], Outcome]) -> Outcome:
        """Make a change, unless one of this name was made already."""
        if name not in self._steps:
            review = self._review
            rules, entries = review.verdicts, review.entry_verdicts
            outcome = change()
            changed = _changed(rules, review.verdicts), _changed(entries, review.entry_verdicts)
            self._steps[name] = _Step(outcome, *changed)
        return self._steps[name].outcome

    def undo(self, name: str) -> Outcome:
        """Take back one change, and leave all that others have done since."""
        if name not in self._steps:
            cause = "that was before the server was started again" if name else "this tab has none"
            return Outcome("", warning=f"No change was undone: {cause}.", can_undo=False)
        (outcome, rules, entries), review = self._steps[name], self._review
        if _is_overruled(rules, review.verdicts) or _is_overruled(entries, review.entry_verdicts):
            warning = f"Not undone, as it has been changed elsewhere since: {outcome.message}"
            return Outcome("", outcome.keys, warning, can_undo=False)
        if rules:
            review.restore(_reverted(rules, review.verdicts))
        if entries:
            review.restore_entries(_reverted(entries, review.entry_verdicts))
        return Outcome(f"Undone: {outcome.message}", outcome.keys, can_undo=False)


def _decision(verdict: V | None) -> object:
    return verdict.decision if verdict and verdict.kind != NOTE else None


def _note(verdict: V | None) -> str:
    return verdict.note if verdict else ""


def _changed(before: Mapping[K, V], after: Mapping[K, V]) -> dict[K, tuple[V | None, V | None]]:
    pairs = {key: (before.get(key), after.get(key)) for key in {**before, **after}}
    return {
        key: (old, new)
        for key, (old, new) in pairs.items()
        if (_decision(old), _note(old)) != (_decision(new), _note(new))
    }


def _is_overruled(changed: Mapping[K, tuple[V | None, V | None]], now: Mapping[K, V]) -> bool:
    return any(
        _decision(old) != _decision(new) != _decision(now.get(key))
        for key, (old, new) in changed.items()
    )


def _reverted(
    changed: Mapping[K, tuple[V | None, V | None]], now: Mapping[K, V]
) -> dict[K, V | None]:
    """A decision and its note go back separately, since another tab may have changed one."""
    verdicts: dict[K, V | None] = {}
    for key, (old, new) in changed.items():
        current = now.get(key)
        note = merge_notes(_note(new), _note(old), _note(current))
        decided = current if _decision(old) == _decision(new) else old
        if decided and decided.kind != NOTE:
            verdicts[key] = decided._replace(note=note)
        else:
            holder = current or old
            verdicts[key] = holder._replace(kind=NOTE, note=note) if holder and note else None
    return verdicts
