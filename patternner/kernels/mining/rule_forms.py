"""The numbers by which the rule search names the parts of a rule: slots, tests and kinds."""

BEFORE_LAST, BEFORE, FIRST, SECOND, LAST, AFTER, AFTER_NEXT = SLOTS = range(7)
"""The tokens that a rule can test. A marker is like a span with no tokens."""
SLOT_COUNT = len(SLOTS)
OFFSETS = (-2, -1, 0, 1, -1, 0, 1)
"""Where each slot is: from the span's start up to SECOND, and from its end after that."""
TOKEN, EDGE = 0, 1
"""The first two tests: any token, and the start or the end of a sentence."""
INSIDE, OPEN, CLOSE, WHOLE = range(4)
"""What a rule weighs: one of three kinds of marker, or a whole span."""
ANY_TYPE = 0
"""In place of a state, for a rule that speaks of every type."""
