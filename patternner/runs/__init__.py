"""Annotating many files: on several cores, again after a kill, and on several machines."""
