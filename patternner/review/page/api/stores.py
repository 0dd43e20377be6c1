"""What a change can write in a book's folder, in the form that undoing it needs."""

from patternner.review.page.api.requests import current_session
from patternner.review.page.history import Store, VerdictStore

RULES = VerdictStore(
    lambda: current_session().review.verdicts,
    lambda verdicts: current_session().review.restore(verdicts),
)
ENTRIES = VerdictStore(
    lambda: current_session().review.entry_verdicts,
    lambda verdicts: current_session().review.restore_entries(verdicts),
)
EXAMPLES = Store(
    lambda: {
        text: example._replace(place="")  # its line changes with the others
        for text, example in current_session().review.book.contents.examples.items()
    },
    lambda examples: current_session().review.restore_examples(examples),
)
NAMES = Store(
    lambda: current_session().names.verdicts,
    lambda verdicts: current_session().names.restore(verdicts),
)
