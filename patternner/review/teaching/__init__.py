"""Teaching a book from raw text: the user answers questions, and each round of mining uses them.

answers   the files that hold what the user has said
teacher   takes answers, and has the learner's questions
rounds    mines again in the background whenever the answers have changed
estimate  how good the book is, by the sentences that were drawn at random
"""
