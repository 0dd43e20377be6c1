"""The default method, on the sample corpus and on small corpora made for one point each."""

import random
import shutil
from dataclasses import replace

import numpy as np
import pytest

import patternner
from patternner.book.contents import CUES, MINED, NAMES
from patternner.book.word_lists import NAME_LISTS
from patternner.rules.rule import Repeat
from patternner.rules.spell import rule_id, spell_rule
from tests.examples import contents, markup, quoted_entities, tagged

SYLLABLES = ("zor", "vek", "qua", "lix", "dru", "mof", "yel", "brak")
TOWNS = "Oslo Lima Cairo Rome Quito Paris Leeds Turin Porto Lyon Bonn Kiev"
NESTED = [
    text.format(f"<loc>{town}</loc>")
    for text in ("She joined the <org>University of {}</org> then.", "He flew to {} then.")
    for town in TOWNS.split()
]


def invented_names(count, seed=0):
    choose = random.Random(seed).choices
    return sorted({"".join(choose(SYLLABLES, k=3)).capitalize() for _ in range(count)})


def mine(markups, language="xx", **settings):
    """With no pack and no lists of names, which take seconds to load."""
    if language == "xx" and "lexicons" not in settings:
        settings["without"] = ["lists"]
    return patternner.mine([tagged(text) for text in markups], language=language, **settings)


def test_it_is_accurate_on_real_news(corpora):
    folder = corpora / "entities" / "conll2003-en"
    book = patternner.mine(folder / "train-40k.txt", language="en")
    assert patternner.evaluate(folder / "dev.txt", book).overall.f1 > 0.883


def test_it_is_well_ahead_of_the_paper(book, sample):
    paper = patternner.mine(sample[:45], language="en", preset="paper")
    ours, theirs = (patternner.evaluate(sample[45:], b).overall.f1 for b in (book, paper))
    assert ours > 0.85 and ours > theirs + 0.1


def test_the_text_on_disk_is_the_model(book, saved, sample):
    assert patternner.load(saved).predict(sample[45:]) == book.predict(sample[45:])


def test_the_same_corpus_gives_the_same_bytes(saved, sample, tmp_path):
    patternner.mine(sample[:45], language="en").save(tmp_path / "again")
    assert contents(tmp_path / "again") == contents(saved)


@pytest.mark.parametrize(("name", "support", "share"), [("book", 5, 0.5), ("with_cues", 7, 0.7)])
def test_every_rule_for_an_entity_meets_the_thresholds(name, support, share, request):
    book = request.getfixturevalue(name)
    rules = [rule for rule in book.rules if rule.support is not None]
    in_favour = [rule for rule in rules if rule.weight > 0]
    assert all(rule.support >= support and rule.confidence >= share for rule in in_favour)
    assert all(rule.confidence <= 0.5 for rule in rules if rule.weight < 0 and rule.steps)
    assert {rule.file for rule in rules} <= {MINED, NAMES}
    assert any(rule.whole and Repeat in map(type, rule.steps) for rule in in_favour)


def test_only_the_preset_has_cues(book, with_cues):
    assert all(rule.support is not None for rule in book.rules)
    assert {rule.file for rule in with_cues.rules if rule.support is None} == {CUES, NAMES}


@pytest.mark.parametrize("intercepts_too", [False, True])
def test_with_every_rule_rejected_nothing_is_found(saved, sample, tmp_path, intercepts_too):
    review = patternner.Review(shutil.copytree(saved, tmp_path / "book"))
    review.reject(*(key for key, rule in review.rules.items() if rule.steps or intercepts_too))
    assert not any(each.entities for each in patternner.load(tmp_path / "book").predict(sample))


def test_no_two_lines_say_the_same(book):
    assert len({spell_rule(rule) for rule in book.rules}) == len(book.rules)
    assert len(set(map(rule_id, book.rules))) == len(book.rules)


def test_scores_are_probabilities(book, sample):
    found = book.predict(sample[45:])
    scores, right = np.array(
        [
            (entity.score, entity[:3] in {e[:3] for e in gold.entities})
            for gold, document in zip(sample[45:], found, strict=True)
            for entity in document.entities
        ]
    ).T
    assert scores.mean() == pytest.approx(right.mean(), abs=0.08)
    strict, plain = (
        patternner.compare(sample[45:], own).overall
        for own in (book.predict(sample[45:], min_score=0.9), found)
    )
    assert strict.precision > plain.precision and strict.recall < plain.recall


@pytest.mark.parametrize(("preset", "most"), [("default", 30), ("cues", 200)])
def test_the_budget_bounds_every_weight(sample, preset, most):
    small = patternner.mine(sample[:45], language="en", max_rules=most, preset=preset)
    assert 0.75 * most < sum(rule.weight_count for rule in small.rules) <= most
    assert patternner.evaluate(sample[45:], small).overall.f1 > 0.6


@pytest.mark.parametrize("most", [4, 5, 7])
def test_the_budget_holds_for_all_levels_together(most):
    book = mine(NESTED, max_rules=most)
    assert {rule.level for rule in book.rules} == {1, 2}
    assert len(book.rules) <= most


def test_a_budget_below_the_intercepts_is_refused(sample):
    with pytest.raises(patternner.PatternnerError, match="leaves no room"):
        patternner.mine(sample, language="en", max_rules=10, preset="cues")


def test_a_class_can_be_listed(with_cues, tmp_path, capsys):
    from patternner.cli import main

    with_cues.save(saved := tmp_path / "book")
    name = next(
        word for rule in with_cues.rules for word in spell_rule(rule).split() if word[0] == "~"
    )
    with pytest.raises(SystemExit):
        main(["rules", "show", name, "--model", str(saved)])
    members = capsys.readouterr().out.split("\n")
    assert name[1:] in members and len(members) > 5


def test_names_of_any_length():
    names = invented_names(300)
    people = [" ".join(names[i : i + 1 + i % 3]) for i in range(60)]
    book = mine([f"We met <pers>{name}</pers> again." for name in people], max_rules=40)
    long = " ".join(names[100:107])
    assert quoted_entities(book(f"We met {long} again.")) == [(long, "pers")]


def test_a_lexicon_reaches_words_that_the_corpus_lacks(tmp_path):
    words = [name.lower() for name in invented_names(400)]
    random.Random(1).shuffle(words)
    drugs, others = words[:80], words[80:160]
    (tmp_path / "drugs.txt").write_text("\n".join(drugs))
    corpus = [f"She took <drug>{a}</drug> daily." for a in drugs[:60]]
    corpus += [f"She took {b} daily." for b in others[:60]]
    mine(corpus, lexicons=[tmp_path / "drugs.txt"]).save(tmp_path / "book")
    (tmp_path / "drugs.txt").unlink()
    book = patternner.load(tmp_path / "book")
    found = [bool(book(f"She took {word} daily.").entities) for word in drugs[60:] + others[60:]]
    assert found == [True] * 20 + [False] * 20


def test_the_rest_of_the_document_is_evidence():
    names = invented_names(400)
    random.Random(2).shuffle(names)
    text = "We saw Mr {0} there. It rained all day long. We liked {0} a lot."
    firm = "We saw the firm {0} there. It rained all day long. We liked {0} a lot."
    corpus = [text.format(f"<pers>{name}</pers>") for name in names[:50]]
    corpus += [firm.format(f"<org>{name}</org>") for name in names[50:100]]
    book, new = mine(corpus), names[100:140]
    for form, expected in ((text, "pers"), (firm, "org")):
        found = map(quoted_entities, book.pipe(map(form.format, new)))
        assert (
            sum(each == [(name, expected)] * 2 for each, name in zip(found, new, strict=True)) > 36
        )


def test_nested_entities_are_learned_by_default(tmp_path):
    mine(NESTED, "en").save(tmp_path / "book")
    text = "She joined the University of Madrid then."
    assert markup(patternner.load(tmp_path / "book")(text)) == (
        "She joined the <org>University of <loc>Madrid</loc></org> then."
    )
    assert quoted_entities(mine(NESTED, nested=False)(text)) == [("University of Madrid", "org")]


def test_a_repeated_sentence_counts_once():
    corpus = [f"Mr <pers>{name}</pers> left." for name in invented_names(12)]
    repeated = mine(corpus + ["Call <org>Acme</org> today."] * 50)
    supports = [rule.support for rule in repeated.rules if rule.support]
    assert max(supports) == len(corpus) + 1  # a rule for any type counts Acme too
    assert not any(m.marker.type == "org" for r in repeated.rules if r.weight > 0 for m in r.marks)


def test_chinese_spans_need_not_follow_words():
    towns = ["北京", "南京", "武汉", "厦门", "四川", "浙江", "山东", "吉林", "云南", "兰州"]
    book = mine([f"他在<loc>{town}</loc>大学读书。" for town in towns], language="zh")
    assert markup(book("他在重庆大学读书。")) == "他在<loc>重庆</loc>大学读书。"


@pytest.mark.parametrize("language", ["da", "xx"])
def test_a_language_needs_no_pack(language, tmp_path):
    names = invented_names(40)
    mine([f"Vi mødte <pers>{name}</pers> i går." for name in names[1:]], language=language).save(
        tmp_path / "b"
    )
    found = patternner.load(tmp_path / "b")(f"Vi mødte {names[0]} i går.")
    assert quoted_entities(found) == [(names[0], "pers")]


@pytest.mark.parametrize(
    "settings", [{}, {"preset": "cues"}, {"max_length": 1}, {"support": 10**6}]
)
@pytest.mark.parametrize(
    "text", ["<pers>Ada</pers>", "Mr <pers>Ada</pers> left.", "<n>1</n> <n>2</n>"]
)
def test_a_corpus_of_one_sentence(text, settings, tmp_path):
    mine([text], "xx" if settings else "en", **settings).save(tmp_path / "book")
    book = patternner.load(tmp_path / "book")
    assert book.summary.sentences == 1 and book("").entities == ()


def test_one_document_of_one_type():
    names = invented_names(40)
    book = mine([" ".join(f"We met <pers>{name}</pers> again." for name in names[1:])])
    assert quoted_entities(book(f"We met {names[0]} again.")) == [(names[0], "pers")]


def test_types_that_are_too_rare_still_teach_where_entities_are():
    names = invented_names(40)
    book = mine([f"We met <t{i % 12}>{name}</t{i % 12}> again." for i, name in enumerate(names)])
    assert all(rule.support >= 5 for rule in book.rules if rule.weight > 0)
    assert {words for words, _ in quoted_entities(book("We met Zed again."))} <= {"Zed"}


def test_two_hundred_types(tmp_path):
    names, cues = invented_names(60), [name.lower() for name in invented_names(2_000)[:200]]
    choose = random.Random(0).choice
    corpus = [f"The {cue} <{cue}>{choose(names)}</{cue}> left." for cue in cues * 8]
    mine(corpus).save(tmp_path / "book")
    found = patternner.load(tmp_path / "book").pipe(f"The {cue} Zed left." for cue in cues)
    right = [quoted_entities(d) == [("Zed", cue)] for d, cue in zip(found, cues, strict=True)]
    assert sum(right) >= 190


def test_very_long_entities():
    words, choose = [name.lower() for name in invented_names(30)], random.Random(0)

    def quotation(length):
        return f"She wrote <quote>[ {' '.join(choose.choices(words, k=length))} ]</quote> to us."

    book = mine([quotation(choose.randint(60, 120)) for _ in range(20)])
    assert markup(book(tagged(text := quotation(150)).text)) == text


class TestPrivacy:
    NAMES = ("Zorvexia", "Quillabeth", "MRN-48151623", "90210447", "Thrandwick")

    @pytest.fixture
    def corpus(self, sample):
        first, last, record, number, untagged = self.NAMES
        planted = [
            f"On visit {n} Mrs <pers>{first} {last}</pers> showed card <id>{record}</id> and "
            f"file {number} to {untagged} <pers>{last}</pers>."
            for n in range(12)
        ]
        return [*sample[:20], *(replace(tagged(text), id=first) for text in planted)]

    def leaks(self, folder):
        # Four letters of a name, or of a record number, are enough to count as quoting it.
        parts = [name.lower() for name in self.NAMES] + [
            "*exia",
            "zorv*",
            "*1623",
            "9021*",
            "*0447",
        ]
        texts = {
            str(name): data.decode(errors="replace").lower()
            for name, data in contents(folder).items()
        }
        return {name for name, text in texts.items() if any(part in text for part in parts)}

    @pytest.mark.parametrize("preset", ["default", "cues", "paper"])
    def test_only_the_names_file_quotes_the_corpus(self, corpus, preset, tmp_path):
        patternner.mine(corpus, language="en", preset=preset).save(tmp_path / "book")
        leaks = self.leaks(tmp_path / "book")
        assert leaks <= {NAMES, NAME_LISTS} and (leaks or preset == "paper")

    @pytest.mark.parametrize("preset", ["default", "paper"])
    def test_no_names_quotes_nothing(self, corpus, preset, tmp_path):
        book = patternner.mine(corpus, language="en", preset=preset, names=False)
        book.save(tmp_path / "book")
        assert not self.leaks(tmp_path / "book")
        assert all(rule.file != NAMES for rule in book.rules)
