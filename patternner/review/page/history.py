"""The changes that the page has made, each of which can be undone by itself.

A tab names each of its changes, and remembers the names. So it undoes only what it did, and a
request that it sends twice, not knowing whether the first arrived, is carried out once.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

from patternner.book.verdicts.common import NOTE, AnyVerdict
from patternner.review.page.notes import merge_notes

_Changes = dict[Any, tuple[Any, Any]]
"""By key, the value before and after. None stands for no value."""


class ChangeReport(NamedTuple):
    """What the page says of a change."""

    message: str
    """What was done and to what, such as: Rejected to <loc> PROPN."""
    keys: tuple[str, ...] = ()
    """The ids of the rules to show, the foremost first."""
    warning: str = ""
    can_undo: bool = True
    name: str = ""
    """The name to show."""


@dataclass(frozen=True)
class Store:
    """Values on disk, by key, which a change may add, replace or remove."""

    read: Callable[[], Mapping[Any, Any]]
    write: Callable[[dict[Any, Any]], object]
    """Takes new values for some keys. None removes one."""

    def changes_since(self, before: Mapping[Any, Any]) -> _Changes:
        after = self.read()
        pairs = {key: (before.get(key), after.get(key)) for key in {**before, **after}}
        return {key: (old, new) for key, (old, new) in pairs.items() if self._differ(old, new)}

    def is_overruled(self, changes: _Changes) -> bool:
        now = self.read()
        return any(self._is_overruled(*pair, now.get(key)) for key, pair in changes.items())

    def revert(self, changes: _Changes) -> None:
        now = self.read()
        self.write({key: self._reverted(*pair, now.get(key)) for key, pair in changes.items()})

    def _differ(self, old: Any, new: Any) -> bool:
        return bool(old != new)

    def _is_overruled(self, old: Any, new: Any, now: Any) -> bool:
        return self._differ(new, now)

    def _reverted(self, old: Any, new: Any, now: Any) -> Any:
        return old


class VerdictStore(Store):
    """A decision and its note go back separately, since another tab may have changed one."""

    def _differ(self, old: AnyVerdict | None, new: AnyVerdict | None) -> bool:
        return (_decision(old), _note(old)) != (_decision(new), _note(new))

    def _is_overruled(self, old: Any, new: Any, now: Any) -> bool:
        return _decision(old) != _decision(new) != _decision(now)

    def _reverted(self, old: Any, new: Any, now: Any) -> Any:
        note = merge_notes(_note(new), _note(old), _note(now))
        decided = now if _decision(old) == _decision(new) else old
        if _decision(decided):
            return decided._replace(note=note)
        holder = now or old
        return holder._replace(kind=NOTE, note=note) if holder and note else None


class _Step(NamedTuple):
    outcome: ChangeReport
    changes: dict[Store, _Changes]


class History:
    def __init__(self) -> None:
        self._steps, self._lock = dict[str, _Step](), Lock()

    def run(
        self, name: str, change: Callable[[], ChangeReport], stores: Sequence[Store]
    ) -> ChangeReport:
        """Make a change to some stores, unless one of this name was made already."""
        with self._lock:
            if name not in self._steps:
                before = {store: dict(store.read()) for store in stores}
                outcome = change()
                changes = {store: store.changes_since(before[store]) for store in stores}
                self._steps[name] = _Step(outcome, {s: c for s, c in changes.items() if c})
            return self._steps[name].outcome

    def undo(self, name: str) -> ChangeReport:
        """Take back one change, and leave all that others have done since."""
        if name not in self._steps:
            cause = "that was before the server was started again" if name else "this tab has none"
            return ChangeReport("", warning=f"No change was undone: {cause}.", can_undo=False)
        outcome, changes = self._steps[name]
        if any(store.is_overruled(changed) for store, changed in changes.items()):
            warning = f"Not undone, as it has been changed elsewhere since: {outcome.message}"
            return outcome._replace(message="", warning=warning, can_undo=False)
        for store, changed in changes.items():
            store.revert(changed)
        return outcome._replace(message=f"Undone: {outcome.message}", warning="", can_undo=False)


def _decision(verdict: AnyVerdict | None) -> object:
    return verdict.decision if verdict and verdict.kind != NOTE else None


def _note(verdict: AnyVerdict | None) -> str:
    return verdict.note if verdict else ""
