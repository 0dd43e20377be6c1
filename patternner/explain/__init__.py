"""Explanations: why a book found something in a text, or why it did not.

    account      the questions that a user can ask about one text
    causes       what decided each answer: the input, a grammar, the joint search or the weights
    trace        the text, annotated with every step kept. It draws on:
      readings     the decoder's choice beside the best other reading
      reasons      the lines of the book behind a reading's score
      entries      the entries of word lists that those lines used
      grammar      the matches of a grammar's rules
    joint        the joint search's choice beside the best other one
    explainer    what all the texts of one book share
    explanation  an answer, as plain data, which `json` prints
    wording      an answer in words, which `text` and `html` print

The obstacles that are peculiar to one layer are that layer's to name: see `layers.why_not`.
"""
