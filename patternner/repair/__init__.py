"""Repairs: small changes to a book that make it tag a passage as it should be.

mending      repairs a whole passage, and holds a book to its examples
repairer     proposes and ranks the repairs of each mistake. It draws on:
  corrections  the passage, the documents that it stands in, and its mistakes
  candidates   the rules that are worth trying for a mistake
      list_edits   the same for word lists
  weighing     whether a change mends it, and with which least weight
  judging      what a change gains and loses on a corpus
documents    turns a candidate into other items or added weights, for a
trial        which reads documents again without compiling the book
repairs      the results, as plain data
"""
