"""A rule book. `contents.Book` is one in memory, and each of three packages does one job with it.

- `folder` reads and writes it as text files.
- `verdicts` keeps what a reviewer decided about its rules and list entries.
- `compiled` turns it into a plan of arrays, and annotates with that.
"""
