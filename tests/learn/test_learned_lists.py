"""Learning word lists: no word may vouch for itself, and the text says what was learned."""

import random
from random import Random

import numpy as np
import pytest

from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.book.word_lists import list_text
from patternner.learn.lists import words as word_lists
from patternner.learn.lists.guesses import Endings, ridge
from patternner.learn.lists.roles import ALONE, ENDS, INSIDE, STARTS, lists_for
from patternner.learn.lists.words import CorpusWords, WordListLearner
from patternner.text.learned_lists import KNOWN, WORDS, WordTable, first_line
from patternner.text.pack import VECTORS, Pack
from patternner.text.spelling import normal
from patternner.text.vectors import Vectors
from tests.kernels.readings import TYPES, listed

seeds = pytest.mark.parametrize("seed", range(3))
INVENTED = [
    a + b for a in ("Zor", "Vek", "qua", "Lix", "dru", "Mof") for b in ("son", "ville", "k")
]
REAL = ["Paris", "London", "John", "Mary", "the", "of", "said", "in", "Smith", "bank"]
ODD = ["PARIS", "Paris-based", "ZORSON", "#1", "#", "shape:Xx", "\\n", "U.S.", "é"]


@seeds
def test_a_word_is_guessed_as_if_it_had_been_left_out(seed):
    random = np.random.default_rng(seed)
    features, shares = random.normal(size=(30, 5)).astype("f"), random.random((30, 3)).astype("f")
    weights = random.choice([0, 0.4, 1], 30)

    def fitted(weights):
        weighed = features.T * weights
        return np.linalg.solve(weighed @ features + 2 * np.eye(5), weighed @ shares)

    coefficients, left_out = ridge(features, shares, weights, 2.0)
    np.testing.assert_allclose(coefficients, fitted(weights), atol=1e-4)
    for word in range(30):
        expected = features[word] @ fitted(weights * (np.arange(30) != word))
        assert left_out[word] == pytest.approx(expected, abs=1e-4)


@seeds
def test_a_words_ending_is_judged_by_the_other_words(seed):
    random, every = np.random.default_rng(seed), np.ones(len(INVENTED), np.bool_)
    endings, shares = Endings(INVENTED, every), random.random((len(INVENTED), 2)).astype("f")
    _, guesses = endings.shares(shares, every)
    assert guesses.all()
    for word in range(len(INVENTED)):
        changed = shares.copy()
        changed[word] = 1 - changed[word]
        assert endings.shares(changed, every)[1][word] == pytest.approx(guesses[word], abs=1e-5)


def learner_of(seed, vectors=None):
    random, forms = Random(seed), ["", *INVENTED, *REAL, *ODD]
    at, spans = [0], []
    for _ in range(40):
        for _ in range(random.randint(1, 3)):
            words = random.choices(range(1, len(forms)), k=random.randint(1, 3))
            if forms[words[0]][0].isupper():
                spans.append((len(at), len(at) + len(words), 1 + words[0] % 2))
            at += words
        at.append(0)
    at += [*range(1, len(forms)), 0]
    is_private = np.array([form[:1].isupper() for form in forms])
    tokens = CorpusWords(forms, ints(at), np.arange(len(at)) * 5 // len(at), is_private)
    spans, lists = Spans(*map(ints, ints(spans).T)), lists_for(TYPES, "entity", WORDS)
    return WordListLearner(tokens, spans, lists, vectors, [], names=True), tokens, spans


@seeds
def test_a_words_shares_leave_out_its_own_part_of_the_corpus(seed):
    learner, (forms, at, part, _), spans = learner_of(seed)
    roles = np.zeros((len(at), 4, len(TYPES)))
    for start, end, state in listed(spans):
        roles[start:end, INSIDE, state - 1] = 1
        roles[start, ALONE if end == start + 1 else STARTS, state - 1] = 1
        roles[end - 1, ALONE if end == start + 1 else ENDS, state - 1] = 1
    roles, shares = roles.reshape(len(at), -1), learner._shares
    trust, width = word_lists.INSIDE_A_SPAN.trust, roles.shape[1]

    def blended(form, places):
        guess = shares.guessed[forms.index(form), :width]
        if usual := {"PARIS": "Paris", "Paris-based": "Paris", "ZORSON": "Zorson"}.get(form):
            guess = blended(usual, places)
        places = places & (at == forms.index(form))
        return (roles[places].sum(axis=0) + trust * guess) / (places.sum() + trust)

    for position in np.flatnonzero(at):
        form, left_out = forms[at[position]], shares.left_out[learner._pair_at[position], :width]
        assert left_out == pytest.approx(blended(form, part != part[position]), abs=1e-5)
        assert shares.of_forms[at[position], :width] == pytest.approx(
            blended(form, at > 0), abs=1e-5
        )


@pytest.mark.parametrize("has_pack", [False, True])
def test_the_written_lists_hold_what_was_learned_of_each_word(has_pack):
    vectors = Vectors.load(Pack.of("en").folder / VECTORS) if has_pack else None
    learner, tokens, _ = learner_of(0, vectors)
    chosen = [i for i, each in enumerate(learner.lists) if each.knows_words or i % 9 == 0]
    lists = [learner.lists[i] for i in chosen]
    entries = learner.entries({each.name for each in lists})
    table = WordTable.of([list_text(each.header(), *entries[each.name]) for each in lists])
    learned = learner._members(learner._shares.of_forms)[:, chosen]
    for form, is_member in zip(tokens.forms[1:], learned[1:], strict=True):
        assert sorted(table.lists_of(form)) == np.flatnonzero(is_member).tolist(), form


@pytest.mark.parametrize(
    ("word", "lists"),
    [
        ("Oslo", ["known", "town"]),
        ("Mason", ["known"]),
        ("OSLO", ["known", "town"]),
        ("Oslo-based", ["known", "town"]),
        ("l'Aquila", ["town"]),
        ("Larson", ["known", "person"]),
        ("Tucson", ["known", "town"]),
        ("Hudson", ["known", "person", "town"]),
        ("Zed", ["known", "person", "town"]),
        ("larson", []),
        ("#1", ["town"]),
        ("shape:Xx", []),
    ],
)
def test_a_word_is_looked_up_as_it_is_then_as_usually_spelled_then_by_its_ending(word, lists):
    texts = {
        # As mined, each ending stands in a list that makes it known, and so hides shorter ones.
        "known": f"{KNOWN}\nOslo\nMason\nshape:Xx\nshape:Xx&*son\nshape:Xx&*cson",
        "person": "shape:Xx&*son\nshape:Xx",
        "town": " Oslo \r\nHudson\r\nl’Aquila\r\n\r\n# Mason\r\n\\#1\r\nshape:Xx&*cson\r\nshape:Xx",
    }
    table = WordTable.of([f"{first_line(WORDS, 'is one')}\n{text}" for text in texts.values()])
    assert sorted(list(texts)[number] for number in table.lists_of(word)) == lists


def test_a_table_of_random_lists_agrees_with_each_list_read_alone():
    chance, words = random.Random(0), ["Ada", "Oslo", "é", "e\u0301", "l’eau", "Benson", "of"]
    for _ in range(30):
        lines = [chance.choices([*words, "", "# Ada", " of "], k=4) for _ in range(11)]
        barred = [chance.choices(words, k=chance.randint(0, 1)) for _ in lines]
        texts = [
            "\n".join([first_line(WORDS, "is one"), *listed, *(f"not:{word}" for word in bars)])
            for listed, bars in zip(lines, barred, strict=True)
        ]
        table = WordTable.of(texts)
        for word in map(normal, words):
            having = [
                number
                for number, (listed, bars) in enumerate(zip(lines, barred, strict=True))
                if word in map(normal, map(str.strip, listed)) and word not in map(normal, bars)
            ]
            assert sorted(table.lists_of(word)) == having
            assert [n for n in range(len(texts)) if table.entry_for(word, n) == word] == having
