"""What a command says when its options do not do what the user will have meant."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "command",
    [
        "convert corpus --to jsonl",
        "mine corpus --preset paper --out other",
        "annotate new.txt --model book",
        "evaluate corpus --model book",
        "evaluate corpus --predicted corpus",
    ],
)
def test_a_mistyped_name_in_map_is_pointed_out(run, command):
    ran = run(f"{command} --map PERS=person,loc=place")
    assert ran.status == 0 and ran.err.count("--map does nothing") == 1
    assert "with PERS, as no entity has that type. Did you mean pers?" in ran.err


def test_a_mistyped_command_is_pointed_out(run):
    ran = run("anotate new.txt")
    assert ran.status == 2 and "Did you mean 'annotate'?" in ran.err


def test_map_may_name_a_type_that_only_the_input_has(run):
    assert "warning" not in run("annotate --model book --map ship=", "<ship>Argo</ship> left.").err


def test_given_entities_that_are_missing_are_pointed_out(run):
    command = "annotate --model book --given-entities"
    assert "no entities were given" in run(command, "Mia left.").err
    assert run(command, "<pers>Mia</pers> left.").err == ""


def test_in_place_says_what_it_changed(run):
    Path("new.xml").write_text("<doc><p>Soon, Mia Dunn flew to Bern.</p></doc>")
    command = "annotate new.xml --model book --in-place"
    assert [run(command).err, run(command).err] == [
        "Changed the tags of 1 file.\n",
        "No file got a new tag.\n",
    ]


def test_the_folder_above_a_book_leads_to_the_book(run):
    assert "such as book." in run("annotate new.txt --model .").err
