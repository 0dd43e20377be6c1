import pytest

from patternner import InputError
from patternner.learn.raw.seeds import read_seeds, seeds_bytes

SEEDS = {"Zoë Quill": "pers", "Oslo": "loc", "Lima": "loc", "Monday": "-"}
PLAIN = "Zoë Quill\tpers\nOslo\tloc\nLima\tloc\nMonday\t-\n"


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        "My seeds\n\nName\tType\n" + PLAIN + "\t\n",
        "# first try\n" + PLAIN.replace("\t", " \t\t"),
        PLAIN.replace("\t", ";"),
        "name,type\n" + PLAIN.replace("\t", ","),
        "Naam;Aard\n" + PLAIN.replace("\t", ";"),
        "Name\tKategorie\n" + PLAIN,
        PLAIN.replace("-", "–").replace("Lima\tloc", "Lima\tLOC"),
        "Oslo\tpers\n" + PLAIN + "name\ttype\tmentions\nBern\t\t3\n",
        "type\tname\npers\tZoë Quill\nloc\tOslo\nloc\tLima\n'-\tMonday\n",
    ],
)
def test_a_file_is_read_as_people_save_it(write, text):
    assert read_seeds(write(text, "seeds.txt"), "en") == SEEDS


def test_what_is_written_is_read_back_and_runs_no_formula(tmp_path):
    seeds = SEEDS | {"=1+1": "sum", '"Q" Branch': "org", "#metoo": "event", "@ada": "pers"}
    (path := tmp_path / "seeds.tsv").write_bytes(seeds_bytes(seeds))
    assert read_seeds(path) == seeds
    assert b"\n'=1+1\t" in path.read_bytes()
    assert seeds_bytes(SEEDS).decode() == PLAIN


def test_a_first_row_that_may_be_a_header_is_kept_and_pointed_out(write):
    notes = []
    seeds = read_seeds(write("Navn\tArt\n" + PLAIN, "seeds.tsv"), report=notes.append)
    assert seeds == {"Navn": "Art"} | SEEDS
    assert [note.line for note in notes if "header" in note.what] == [1]


def test_an_empty_file_has_no_seeds(write):
    assert read_seeds(write("", "seeds.tsv")) == {}


def test_a_line_without_its_type_is_named(write):
    with pytest.raises(InputError, match=r"seeds.tsv:2: expected a name, a tab and a type"):
        read_seeds(write("Oslo\tloc\nLima loc\n", "seeds.tsv"))


def test_a_word_list_is_named_after_its_type(write):
    path = write("# mine\ngout\nanaemia, aplastic\n", "disease.txt")
    assert read_seeds(path) == {"gout": "disease", "anaemia, aplastic": "disease"}


def test_a_register_gives_its_variants(write):
    path = write("id;name;type\np1;Quill, Ada;pers\nl1;Oslo;loc\n", "register.csv")
    assert read_seeds(path, "en").items() >= {"Ada Quill": "pers", "Oslo": "loc"}.items()
