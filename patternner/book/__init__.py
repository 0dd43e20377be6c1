"""A rule book: its files, its verdicts and its compiled plan."""
