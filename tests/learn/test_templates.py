import json
import random
import shlex
from collections import defaultdict
from itertools import product

import numpy as np
import pytest

import patternner
from benchmarks.crf_template import expand
from patternner import Document, PatternnerError
from patternner.arrays.bonuses import no_bonuses
from patternner.arrays.decode import GOES_ON, OPENS, best_spans, token_marginals
from patternner.arrays.ragged import ints
from patternner.arrays.spans import Spans
from patternner.cli import main
from patternner.learn.corpus import Corpus, MiningInputs
from patternner.learn.cues.candidates import Cues, pad_steps
from patternner.learn.cues.template import Expansion
from patternner.learn.evidence import gather_evidence
from patternner.rules.columns import Succession
from patternner.rules.describe import describe
from patternner.rules.layers import ENTITIES
from patternner.rules.parse import parse_rules
from patternner.rules.rule import Marker
from patternner.rules.spell import spell_rule
from patternner.rules.template import TemplateFeature
from patternner.settings import Settings
from patternner.text.analysis import Analyser

TEMPLATE = "# Unigram\nU01:%x[0,1]\nU02:%x[-1,0]/%x[0,1]\nU03:%x[0,0]/%x[0,1]\n\nB\nB01:%x[0,1]\n"
TAGS = {"n": "B-NP", "m": "I-NP", "v": "B-VP", "x": "O"}
WORDS = ["ba", "ko", "lu", "mi", "ne", "so"]


def sentences(count, seed):
    """Only the second column tells the tags."""
    rng = random.Random(seed)
    shapes = ("".join(rng.choices(["n", "nm", "v", "nv", "x"], k=4)) for _ in range(count))
    return [[[rng.choice(WORDS), kind, TAGS[kind]] for kind in shape] for shape in shapes]


def written(path, rows, encoding="utf-8"):
    path.write_text("\n\n".join("\n".join(map("\t".join, own)) for own in rows), encoding)
    return path


def mined(folder, rows, template=TEMPLATE, **options):
    (folder / "template").write_text(template)
    corpus = written(folder / "train.data", rows)
    return patternner.mine(corpus, language="xx", template=folder / "template", **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    mined(folder, sentences(300, 0)).save(folder / "book")
    written(folder / "test.data", sentences(10, 1))
    return folder


@pytest.fixture
def run(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)

    def run(command):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(command))
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("cutoff", [1, 3])
def test_a_cue_fires_just_where_its_feature_has_one_value(tmp_path, cutoff):
    rng = random.Random(cutoff)
    rows = [
        [[f"s{n}", "p", "a", "B-x"], *([*rng.choices("abc", k=3), "O"] for _ in range(n % 5))]
        for n in range(30)
    ]
    cells = list(product(range(-3, 4), range(3)))
    macros = (rng.sample(cells, rng.randint(1, 3)) for _ in range(40))
    lines = [
        "U:%x[0,0]/%x[0,1]/%x[0,2]",
        *("U:" + "/".join(f"%x[{r},{c}]" for r, c in own) for own in macros),
    ]
    settings = Settings(features=tuple(lines), columns=(2, 3), cutoff=cutoff)
    analyser = Analyser("xx", settings=settings)
    documents = list(patternner.read(written(tmp_path / "a.conll", rows)))
    corpus = Corpus(documents, MiningInputs(analyser, settings, {}))
    evidence = gather_evidence(corpus, {}, None, for_cues=True)
    expansion = Expansion.of(settings)
    level = expansion.add_tests(next(evidence.training_sets(corpus.gold[ENTITIES])))
    gaps = sorted(np.flatnonzero(level.items.words).tolist(), key=level.source.__getitem__)
    tokens = [(sentence, token) for sentence in rows for token in range(len(sentence))]
    for line in lines:
        expected, fired = defaultdict(list), defaultdict(list)
        steps, slot = expansion.patterns(TemplateFeature.parse(line), level)
        by_gap = Cues.of(pad_steps(steps, 8), slot, level).by_gap
        for gap, place in zip(gaps, tokens, strict=True):
            expected[expand(line, *place)].append(gap)
            for cue in by_gap.row(gap).tolist():
                fired[cue].append(gap)
        frequent = [own for own in expected.values() if len(own) >= cutoff]
        assert sorted(fired.values()) == sorted(frequent), line


def test_the_decoder_and_the_marginals_agree_with_every_sequence():
    columns = Succession("ab", [Marker("follows", "b", "a"), Marker("follows", "a", "a")])
    edges, rng = ints([0, 4]), np.random.default_rng(0)
    for _ in range(10):
        scores = rng.normal(size=(6, len(columns))).astype(np.float32)
        expected, odds = np.zeros((5, 3, 2)), {}
        for tags in product([(0, OPENS), *product((1, 2), (OPENS, GOES_ON))], repeat=3):
            spans = []
            for at, (state, place) in enumerate(tags, 1):
                if place == GOES_ON and not (spans and spans[-1][1:] == (at, state)):
                    break
                spans += [(spans.pop()[0] if place else at, at + 1, state)] if state else []
            else:
                gold = columns.gold(Spans(*ints(spans).reshape(-1, 3).T), edges)
                own = np.exp(sum(scores[g, k] for g in range(1, 5) for k in gold[g] if k >= 0))
                odds[tuple(spans)] = own
                expected[(1, 2, 3), *zip(*tags, strict=True)] += own
        marginals = token_marginals(columns.lattice(), scores, no_bonuses(), edges)
        marginals[:, 0] = marginals[:, 0].sum(axis=1, keepdims=True) * [1, 0]
        assert marginals == pytest.approx(expected / sum(odds.values()), abs=1e-5)
        best = best_spans(columns.lattice(), scores, no_bonuses(), edges)
        assert tuple(zip(*best, strict=True)) == max(odds, key=odds.get)


def test_a_book_learns_from_the_columns_in_lines_that_read_back(folder):
    book = patternner.load(folder / "book")
    assert patternner.evaluate(folder / "test.data", book).overall.f1 == 1
    lines = set(map(spell_rule, book.rules))
    assert {"<VP> column2:v", "<VP after NP>", "<VP after NP> column2:v"} <= lines
    assert {'"ba" <VP> column2:v', '<VP> "ba"&column2:v'} <= lines
    assert not [line for line in lines if " after " in line and '"' in line]


def test_the_new_tests_and_markers_are_described():
    (rule,) = parse_rules('<VP after "a b"> column2:v +1', "")
    assert spell_rule(rule) == '<VP after "a b"> column2:v'
    assert describe(rule) == (
        "Evidence that a VP entity starts just where one of the type a b ends "
        "before a token with “v” in column 2."
    )


def test_probabilities_stand_between_the_columns_and_the_tag(run):
    status, out, _ = run("annotate test.data --model book --replace --to conll --probabilities")
    rows = [line.split("\t") for line in out.splitlines() if "\t" in line]
    assert status == 0
    assert [[*row[:2], row[3]] for row in rows] == [row for own in sentences(10, 1) for row in own]
    assert all(0.5 < float(row[2]) <= 1 for row in rows)
    assert len({row[2] for row in rows}) > 5


def test_explanations_add_up_the_lines_for_pairs_of_types(run):
    assert "<VP after NP>" in run("annotate test.data --model book --replace --explain")[1]


def test_folds_and_excerpts_keep_the_columns(run, folder):
    status, out, _ = run("evaluate train.data --folds 2 --template template --lang xx --json")
    assert status == 0
    assert json.loads(out)["overall"]["f1"] > 0.95
    (document,) = patternner.read(folder / "test.data")
    assert document.excerpt(3, 8).tokens.cells == {2: document.tokens.cells[2][1:3]}


def test_input_without_the_columns_is_refused(folder, tmp_path):
    book = patternner.load(folder / "book")
    tagged = written(tmp_path / "a.conll", [[row[::2] for row in own] for own in sentences(5, 2)])
    for document in (Document("ba ko"), *patternner.read(tagged)):
        with pytest.raises(PatternnerError, match="lacks column 2"):
            book.predict([document])


def test_a_rule_for_a_column_that_is_not_read_is_refused(run, folder, tmp_path):
    status, _, err = run("rules add '<NP> column3:n </NP> +1' --model book")
    assert (status, "tests column3:" in err) == (2, True)
    (tmp_path / "a.rules").write_text("<NP> column3:n </NP>")
    with pytest.raises(PatternnerError, match="tests column3:"):
        patternner.load(folder / "book").with_grammar(tmp_path / "a.rules")("")


def test_cells_that_quote_names_or_records_are_private(tmp_path):
    names = [f"Zu{own}" for own in "abcdefghijkl"]
    rows = [
        [
            ["see", "VB", "see", f"case{n % 2}", "O"],
            [name, "NNP", f"r{n}", f"case{n % 2}", "B-pers"],
        ]
        for n, name in enumerate(names)
    ]
    rows += [[*own, [".", ".", ".", own[0][3], "O"]] for own in rows]
    template = "U1:%x[0,1]\nU2:%x[0,2]\nU3:%x[0,3]"
    shared = [rule for rule in mined(tmp_path, rows, template).rules if rule.file != "names.rules"]
    for rules in (shared, mined(tmp_path, rows, template, names=False).rules):
        text = " ".join(map(spell_rule, rules))
        assert "column2:NNP" in text
        assert not [own for own in ("column3:r", "column4:", "Zu") if own in text]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("u01:%x[0,0]", "Open it with U or B"),
        ("U01:%x[0]", "is not a cell"),
        ("U01:x[0,1]", "names no cell"),
        ("U01:%x[-9,0]", "too far away"),
        ("U01:%x[0,2]", "no column 2 to test .* are: 0, 1"),
    ],
)
def test_a_faulty_template_is_refused_with_its_line(tmp_path, line, cause):
    with pytest.raises(PatternnerError, match=f"template:3: .*{cause}"):
        mined(tmp_path, sentences(3, 0), f"\ufeff# Unigram\r\nU00:%x[0,0]\r\n{line}\r\n")


def test_chinese_words_stay_whole_for_triggers_and_arguments(tmp_path):
    people, verbs = ["警察", "司机", "医生", "学生"], ["到达", "离开", "赶到"]
    rows = [
        [[who, "A_Person"], ["已经", "O"], [verb, "T_Move"], [where, "O"]]
        for who, verb, where in product(people, verbs, ["现场", "医院"])
    ]
    (tmp_path / "template").write_text("U1:%x[0,0]/%x[2,0]\nU2:%x[-2,0]/%x[0,0]")
    corpus = written(tmp_path / "train.txt", rows)
    book = patternner.mine(
        corpus, template=tmp_path / "template", without=("classes", "lists", "learned lists")
    )
    lines = {(rule.layer, spell_rule(rule)) for rule in book.rules}
    assert ("triggers", '"警察" _ <Move> "到达"') in lines
    assert ("arguments", '<Person> "警察" _ "到达"') in lines
    assert patternner.evaluate(corpus, book).headlines["arguments"].f1 == 1
    with pytest.raises(PatternnerError, match="not split into words"):
        book("警察已经到达现场")


def test_japanese_columns_need_neither_a_language_nor_an_encoding(tmp_path):
    words = ["\u3000", "わたし", "は", "東京", "の", "学校", "に", "行き", "ました", "。"]
    rows = [[[word, "名詞", "B-loc" if word == "東京" else "O"] for word in words]] * 5
    corpus = written(tmp_path / "train.data", rows, "euc_jp")
    assert next(iter(patternner.read(corpus))).text.startswith("".join(words))
    assert patternner.mine(corpus).language == "ja"


def test_a_column_of_word_boundaries_is_not_taken_for_the_tags(tmp_path):
    rows = [[["ba", "B", "B-x"], ["ko", "I", "O"], ["lu", "B", "O"]]] * 3
    (document,) = patternner.read(written(tmp_path / "a.conll", rows))
    assert ({own.type for own in document.entities}, list(document.tokens.cells)) == ({"x"}, [2])
    (bare,) = patternner.read(tmp_path / "a.conll", columns=(1, 0))
    assert (bare.entities, list(bare.tokens.cells)) == ((), [2, 3])
