"""A word's outline: what kernels know of its spelling, as a row of int32."""

ROLE, TRAITS, KEY, KEY_HIGH, OUTLINE_WIDTH = range(5)
"""The columns. The two halves of the key are the same for words that are the same in lower case."""

STOP, WIDE_STOP, ABBREVIATION, CLOSER, QUOTE, CONTINUER, STARTER, OTHER = range(8)
"""The roles in ending or starting a sentence."""

CAPITALISED, HAS_LOWER, SHOWS_CASE, IN_RUN, JOINS_RUN, BRACKET = (1 << n for n in range(6))
"""The traits. A word that is IN_RUN goes on with the run before it only if it JOINS_RUN."""
IS_WORD, LOWER_WORD, BULLET, COUNTER, COLON, STAMP = (1 << n for n in range(8, 14))
"""The traits that show a line's layout. A COUNTER can number an item, and a STAMP is a date or a
time in figures, as the lines of a log start with."""
FIGURES, SHORT_DATE = 1 << 14, 1 << 15
"""The word starts with a digit; it is one of the pack's short months and weekdays."""
