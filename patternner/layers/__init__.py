"""The kinds of thing that a book finds: entities, relations, descriptors, triggers and arguments.

Start at `layer.py`, which says what a layer does, and `table.py`, which lists them. `pipeline.py`
runs them in turn. Two optional ways to find relations have packages of their own, which nothing
here imports unless a book uses them: `paths` and `joint`.
"""
