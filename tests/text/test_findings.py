"""What a first pass tells the second, against a plain reading of what each test means."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from patternner.arrays.layout import evidence_from_findings
from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.document import Document
from patternner.kernels.engine import DISTANCE, VOTERS
from patternner.text.analysis import Analyser
from patternner.text.itemise import wanted_items
from patternner.text.places import NOTHING
from patternner.text.vocabulary import Vocabulary

TYPES = ["loc", "pers"]
COMMON = ["Ada", "Oslo", "oslo", "Bay", "of", "( Ada )", "( UN )", "UN", "(", ")", "of"]


def majority(votes):
    state, count = Counter(votes).most_common(1)[0] if votes else (None, 0)
    return state if 2 * count > len(votes) else None


def meaning(here, forms, document, spans, span_at):
    """The type that each kind of test finds for one token, or None."""

    def is_near(there):
        return abs(there - here) <= DISTANCE and document[there] == document[here]

    def state(position):
        return span_at.get(position, (0, 0, 0))[2]

    def is_defined(at):
        return forms[at][0].isupper() and forms[at - 1 : at + 2 : 2] == ["(", ")"] and forms[at - 2]

    same = [i for i, form in enumerate(forms) if form.lower() == forms[here].lower() and is_near(i)]
    rank, span = same.index(here), span_at.get(here)
    mentions = same[:rank][-VOTERS:] + same[rank + 1 :][:VOTERS]
    mentions = [i for i in mentions if not span or span_at.get(i) != span]
    length, is_capitalised = span[1] - span[0] if span else 1, forms[here][0].isupper()
    longer = [span_at[i] for i in mentions if i in span_at]
    longer = [state for start, end, state in longer if end - start > length]
    elsewhere, definitions = (
        majority(list(map(state, mentions))),
        filter(is_defined, same[: rank + 1]),
    )
    around = [s for s in spans if s[1] <= here][-VOTERS:] + [s for s in spans if s[0] > here][
        :VOTERS
    ]
    around = [state for start, _, state in around if is_near(start)]
    return {
        "elsewhere": elsewhere if is_capitalised or elsewhere else None,
        "part.of": majority(longer) if is_capitalised or elsewhere else None,
        "defined": [None, *(state(at - 2) for at in definitions)][-1],
        "nearby": majority(around) if is_capitalised and len(around) > 2 else None,
    }


@pytest.mark.parametrize("seed", range(4))
def test_each_test_holds_where_it_should(seed):
    random = Random(seed)
    texts = [" ".join(random.choices(COMMON, k=random.randint(1, 60))) for _ in range(12)]
    texts[3] += " x" * (DISTANCE - 30) + f" {texts[4]}"
    analysis, vocabulary = Analyser("xx").analyse(list(map(Document, texts))), Vocabulary()
    forms = [analysis.words.forms[word] for word in analysis.words.at]
    document, spans = analysis.batch.document_numbers(np.arange(len(forms))).tolist(), [(0, 0, 0)]
    for start in range(len(forms) - 3):
        end = start + random.choice([1, 1, 2, 3])
        if start >= spans[-1][1] and not {"", "x"} & {*forms[start:end]} and random.random() < 0.4:
            spans.append((start, end, random.randint(1, 2)))
    del spans[0]
    found = Spans(*map(ints, ints(spans).T))
    evidence = evidence_from_findings(analysis.layout, found, wanted_items(vocabulary, TYPES))
    span_at, seen = {at: span for span in spans for at in range(*span[:2])}, set()
    for here, form in enumerate(forms):
        states = meaning(here, forms, document, spans, span_at) if form not in ("", "x") else {}
        expected = {
            (k, [NOTHING, *TYPES][state]) for k, state in states.items() if state is not None
        }
        assert {vocabulary.items[item] for item in evidence.row(here)} == expected, (here, form)
        seen |= expected
    assert len(seen) == 10
