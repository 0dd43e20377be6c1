import re
import shutil
from pathlib import Path

import pytest

import patternner
from patternner import NameReview

BODY = (
    "<p>We went to Paris in May. Later we met Ada near Oslo.</p>\n<p>Then back to Paris again.</p>"
)
ANNOTATE = "annotate drafts --model hand --in-place"


def delete(path, words, number=0):
    """Delete one added tag, as an editor would."""
    text = path.read_text()
    tag = list(re.finditer(rf"<\w+ [^<>]*>{words}</\w+>", text))[number]
    path.write_text(text[: tag.start()] + words + text[tag.end() :])
    return path.read_text()


def test_added_tags_say_how_certain_they_are(run, folder, letter):
    path = letter(BODY)
    run(ANNOTATE)
    assert '<placeName cert="high" resp="#patternner">Paris</placeName> in' in path.read_text()
    assert '<placeName cert="low" resp="#patternner">Oslo' in path.read_text()


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_deleted_tag_never_returns(run, folder, letter, jobs):
    path = letter(BODY)
    run(ANNOTATE)
    corrected = delete(path, "Paris")
    for _ in range(2):
        assert "deleted or refused left out" in run(f"{ANNOTATE} --jobs {jobs}").err
        assert path.read_text() == corrected
    document = patternner.load(folder)(next(patternner.read(path)))
    assert [document.words(entity) for entity in document.entities] == ["Ada", "Oslo", "Paris"]


def test_it_stays_deleted_through_edits_and_verdicts(run, folder, letter):
    path = letter(BODY)
    run(ANNOTATE)
    path.write_text(delete(path, "Paris").replace("<p>We", "<p>First to Paris.</p> <p>\nAll"))
    NameReview(folder).accept("Paris", "loc")
    run(ANNOTATE)
    path.write_text(path.read_text().replace("in May", "last June"))
    run(ANNOTATE)
    assert "went to Paris last" in path.read_text()
    assert path.read_text().count("Paris</placeName>") == 2


def test_it_stays_deleted_when_both_sides_are_edited(run, folder, letter):
    path = letter(BODY)
    run(ANNOTATE)
    corrected = delete(path, "Ada").replace("in May", "in June").replace("back", "home")
    path.write_text(corrected.replace("<p>We", "<p>A few words first, before all the rest. We"))
    run(ANNOTATE)
    assert "met Ada near" in path.read_text()


def test_a_file_that_has_lost_its_few_tags_is_told_how_to_get_them_back(run, folder, letter):
    original = (path := letter(BODY)).read_text()
    run(ANNOTATE)
    path.write_text(original)
    ran = run(ANNOTATE)
    assert path.read_text() == original and "Skipped" not in ran.err
    Path(re.search(r"restored the file, delete (\S+)", ran.err)[1]).unlink()
    run(ANNOTATE)
    assert path.read_text().count("#patternner") == 4


def test_it_returns_if_that_mention_is_accepted(run, folder, letter):
    path = letter(BODY)
    run(ANNOTATE)
    tagged = path.read_text()
    delete(path, "Paris")
    assert "tag deleted" in run("names show Paris drafts --model hand").out
    run("names accept Paris drafts --model hand --mention letter:11")
    run(ANNOTATE)
    assert path.read_text() == tagged


@pytest.mark.parametrize("out", ["tagged", "tagged/letter.xml"])
def test_output_elsewhere_has_its_history_and_the_source_has_none(run, folder, letter, out):
    letter(BODY)
    for _ in range(2):
        run(f"annotate drafts --model hand --to tei --out {out}")
    corrected = delete(path := Path("tagged/letter.xml"), "Ada")
    run("annotate tagged --model hand --in-place")
    assert path.read_text() == corrected


def test_a_restored_file_is_tagged_again(run, folder, letter):
    path = letter(BODY * 3)
    original = path.read_text()
    run(ANNOTATE)
    tagged = path.read_text()
    path.write_text(original)
    assert "taken as undone" in run(ANNOTATE).err
    assert path.read_text() == tagged


def test_the_history_quotes_nothing_and_git_ignores_it(run, folder, letter):
    letter(BODY)
    run(ANNOTATE)
    history = Path("drafts/.patternner-added")
    assert not re.search("Paris|Ada|went", (history / "letter.xml.json").read_text())
    assert (history / ".gitignore").read_text() == "*\n"
    (history / "letter.xml.json").write_text("{")
    assert "damaged" in run(ANNOTATE).err


def test_deletions_can_be_stored_in_the_book(run, folder, letter):
    path = letter(BODY)
    run(ANNOTATE)
    corrected = delete(path, "Oslo")
    assert "1 more" in run("names refuse-deleted drafts --model hand").err
    assert "0 more" in run("names refuse-deleted drafts --model hand").err
    shutil.rmtree("drafts/.patternner-added")
    run(ANNOTATE)
    assert path.read_text() == corrected


def test_automatic_tags_obey_verdicts_and_others_do_not(run, folder, letter):
    path = letter(BODY + "<p>In <placeName>Paris</placeName> we met <hi>Old</hi> Tom Shaw.</p>")
    run(ANNOTATE)
    tagged, review = path.read_text(), NameReview(folder)
    undo = review.refuse("Paris") | review.retype("Ada", "org") | review.accept("Tom Shaw", "pers")
    run(ANNOTATE)
    revised = path.read_text()
    assert revised.count("Paris</placeName>") == revised.count("<placeName>Paris") == 1
    assert '<orgName cert="high" resp="#patternner">Ada</orgName>' in revised
    assert re.search("<hi>Old</hi> <persName [^>]*>Tom Shaw</persName>", revised)
    run(ANNOTATE)
    assert path.read_text() == revised
    review.restore(undo)
    run(ANNOTATE)
    assert path.read_text().count("Paris</placeName>") == tagged.count("Paris</placeName>")
