"""Merging the notes that two tabs, or a tab and a command, have written on one rule."""

_BETWEEN = " | "


def merge_notes(base: str, mine: str, theirs: str) -> str:
    """`theirs`, with the change from `base` to `mine`. Each writer's words are one part of it."""
    if theirs == base:
        return mine
    old, new, stored = (note.split(_BETWEEN) for note in (base, mine, theirs))
    kept = [part for part in stored if part in new or part not in old]
    added = [part for part in new if part not in old and part not in stored]
    return _BETWEEN.join(filter(None, kept + added))
