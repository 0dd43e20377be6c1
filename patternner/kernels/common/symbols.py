"""The numbers that mean the same in every vocabulary and every pattern."""

ANY, START, END = range(3)
"""Every token has the item ANY. An edge has START and END instead, and is word 0."""
NO_STEP = -1
"""What pads a pattern's steps."""
ROOT = 0
"""The state in which an automaton or a trie starts."""
