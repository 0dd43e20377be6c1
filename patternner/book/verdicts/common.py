"""What verdicts on rules and on list entries have in common."""

NOTE = "note"


def joined_notes(first: str, second: str) -> str:
    return first if second in first else f"{first} {second}".strip()
