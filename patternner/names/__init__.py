"""What a book does with whole names once it has found its entities.

`verdicts` stores what a reviewer decided about a name or a mention, and `revision` applies that.
`ids` stores the ids of the corpus, and `linking` gives entities ids from there or from a register.
`step` joins the two. A book that has neither imports none of this.
"""
