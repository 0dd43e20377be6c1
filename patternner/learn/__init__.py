"""Learning a rule book from an annotated corpus. Start with `mine.py`, which is the method.

api, folds            what users call, and the checks on what they give
corpus, evidence      the corpus analysed, and as items that rules can test
layer_methods         what is done differently for each layer
sections              a task for each level of each layer
search, thresholds    the beam search for rules, and the filter
weigh                 where weights are fitted
selection, stepwise   which rules stay
spans/, pairs/        those steps for rules that mark spans, and for rules that relate pairs
lists/, cues/         word lists; cues and word classes
reviewed, assembly    an earlier book's verdicts; from learned rules to a book

`paper/`, `joint/` and `paths.py` are loaded only for a corpus or an option that needs them.
"""
