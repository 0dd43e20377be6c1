"""TEI, HAREM and other inline XML: read as running text, and tagged without being rewritten.

`tree` parses a file and keeps the place of each element. `flow` makes its running text, as the
file's `dialect` directs. `placing` and `sites` find where in the file a new entity's tags can go.
"""
