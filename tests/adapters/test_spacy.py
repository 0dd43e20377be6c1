import os
import pickle
import shutil
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from patternner import PatternnerError, RuleBook, Settings
from patternner.adapters.spacy import EntityComponent
from tests.examples import hand_made, quoted_entities

ROOT = Path(__file__).parents[2]
TEXT = "Ada Quill joined the Bank of Oslo."
GRAMMAR = """
<pers> "Ada" "Quill" </pers>
<loc> ("Oslo" | "Lima") </loc>
pass companies:
<org> "Bank" of [loc] </org>
"""


def pipeline(book, **config):
    nlp = spacy.blank("en")
    component = nlp.add_pipe("patternner", config=config)
    assert isinstance(component, EntityComponent)
    component.book = book
    return nlp


def quoted(spans):
    return [(span.text, span.label_) for span in spans]


def test_nested_entities_go_to_a_span_group(grammar):
    nlp = pipeline(grammar(GRAMMAR))
    doc = nlp(TEXT)
    assert quoted(doc.ents) == [("Ada Quill", "pers"), ("Bank of Oslo", "org")]
    assert quoted(doc.spans["patternner"]) == [*quoted(doc.ents), ("Oslo", "loc")]
    assert nlp.pipe_labels["patternner"] == ["loc", "org", "pers"]
    assert nlp.evaluate([Example(nlp.make_doc(TEXT), doc)])["ents_f"] == 1


def test_earlier_entities_stay_unless_overwritten(grammar):
    for overwrite, first in ((False, ("Quill", "PEN", "q1")), (True, ("Ada Quill", "pers", ""))):
        nlp = pipeline(grammar(GRAMMAR), overwrite_ents=overwrite)
        ruler = nlp.add_pipe("entity_ruler", first=True)
        ruler.add_patterns([{"label": "PEN", "pattern": "Quill", "id": "q1"}])
        found = [(span.text, span.label_, span.id_) for span in nlp(TEXT).ents]
        assert found == [first, ("Bank of Oslo", "org", "")]


def test_entities_grow_to_spacys_tokens(grammar):
    nlp = pipeline(grammar(GRAMMAR))
    doc = nlp(Doc(nlp.vocab, ["To", "Lima/Lima"]))
    assert quoted(doc.ents) == [("Lima/Lima", "loc")]


def test_batches_give_what_the_book_gives(paper_book, sample, monkeypatch):
    texts = ["", " \n", *(document.text for document in sample[:4])]
    expected = list(paper_book.pipe(texts, min_score=0.6))
    book, sizes = RuleBook(paper_book.contents), []

    def pipe(documents, **options):
        sizes.append(len(documents))
        return paper_book.pipe(documents, **options)

    monkeypatch.setattr(book, "pipe", pipe)
    docs = list(pipeline(book, min_score=0.6).pipe(texts, batch_size=4))
    assert sizes == [4, 2]
    assert [quoted(doc.ents) for doc in docs] == list(map(quoted_entities, expected))
    scores = docs[-1].spans["patternner"].attrs["scores"]
    assert scores == [entity.score for entity in expected[-1].entities] != []


def test_a_given_tags_book_reads_the_docs_own():
    book = hand_made("<thing> zorp&VERB </thing> +5")
    nlp = pipeline(RuleBook(replace(book.contents, settings=Settings(given_tags=True))))
    words, lemmas = ["a", " ", "red car"], ["zorp"] * 3
    doc = Doc(nlp.vocab, words, lemmas=lemmas, pos=["DET", "SPACE", "VERB"])
    assert ("red car", "thing") in quoted(nlp(doc).ents)
    assert nlp("").ents == ()
    with pytest.raises(PatternnerError, match="after the components"):
        nlp("a red car")


def test_bytes_and_pickles_hold_the_book(paper_book, sample):
    nlp = pipeline(paper_book)
    copies = pipeline(None).from_bytes(nlp.to_bytes()), pickle.loads(pickle.dumps(nlp))
    for copy in copies:
        assert quoted(copy(sample[0].text).ents) == quoted_entities(paper_book(sample[0].text))


def test_a_saved_pipeline_opens_by_entry_point_without_the_books_folder(
    paper_book, sample, tmp_path, write
):
    paper_book.save(tmp_path / "book")
    nlp = spacy.blank("en")
    nlp.add_pipe("patternner", config={"book": str(tmp_path / "book")})
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "book")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    target = project["entry-points"]["spacy_factories"]["patternner"]
    write(f"[spacy_factories]\npatternner = {target}", "patternner-0.dist-info/entry_points.txt")
    program = (
        "import spacy, sys; spacy.blank('en').add_pipe('patternner'); "
        "assert 'patternner.rulebook' not in sys.modules; "
        "print(ascii([(e.text, e.label_) for e in spacy.load('pipeline')(sys.argv[1]).ents]))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", program, sample[0].text],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        text=True,
    )
    assert output.strip() == ascii(quoted_entities(paper_book(sample[0].text)))


def test_a_packaged_pipeline_requires_patternner(tmp_path, monkeypatch):
    from spacy.cli.package import get_third_party_dependencies

    builders = pytest.importorskip("hatchling.builders.wheel")
    (wheel,) = builders.WheelBuilder(str(ROOT)).build(
        directory=str(tmp_path), versions=["standard"]
    )
    monkeypatch.syspath_prepend(wheel)
    nlp = spacy.blank("en")
    nlp.add_pipe("patternner")
    assert [one.partition(">")[0] for one in get_third_party_dependencies(nlp.config)] == [
        "patternner"
    ]
