"""Whatever was done to a rule file survives mining again, or the run is refused."""

import re

import pytest

from tests.examples import contents
from tests.verdicts.helpers import MINE_AGAIN, MINE_CUES_AGAIN, listed

EVERY_VERDICT = "--verdict accept --verdict reject --verdict pin --verdict note"


def rewrite(path, changes, extra=""):
    """`changes` has a function for some line numbers."""
    lines = path.read_text("utf-8").splitlines()
    lines = [changes.get(number, str)(line) for number, line in enumerate(lines, 1)]
    path.write_text("\n".join([*lines, extra]), "utf-8", newline="\r\n")
    return lines


def reweighed(line):
    return re.sub(r" [-+][\d.]+(?=   #|$)", "  +1.75", line)


def test_every_kind_of_edit_becomes_a_verdict(run, with_cues, book):
    before = listed(run)
    at = {(record["file"], record["line"]): key for key, record in before.items()}
    mined, cues, names = (
        sorted(line for file, line in at if file == f"{name}.rules")
        for name in ("mined", "cues", "names")
    )
    cue = (book / "cues.rules").read_text("utf-8").splitlines()[cues[38] - 1]
    changes = {
        mined[0]: lambda line: "",
        mined[1]: reweighed,
        mined[2]: lambda line: f"{line}; seems sound",
        mined[3]: lambda line: f"# {line} too loose",
        mined[5]: lambda line: f"# about the next line\n{line}",
        mined[6]: lambda line: f"on {line}",
        mined[7]: lambda line: f"{cue}\n{line}",
        mined[8]: lambda line: "<loc> the -3.00  # my own\n" + line,
    }
    rewrite(book / "mined.rules", changes, "# the last word")
    changes = {cues[0]: reweighed, cues[1]: lambda line: "", cues[38]: lambda line: ""}
    rewrite(book / "cues.rules", changes)
    rewrite(book / "names.rules", {names[0]: lambda line: ""})
    expected = {
        at["mined.rules", mined[0]]: ("reject", None),
        at["mined.rules", mined[1]]: ("pin", None),
        at["mined.rules", mined[2]]: (None, "seems sound"),
        at["mined.rules", mined[3]]: ("reject", "too loose"),
        at["mined.rules", mined[5]]: (None, "about the next line"),
        at["mined.rules", mined[6]]: ("reject", None),
        at["mined.rules", mined[-1]]: (None, "the last word"),
        at["cues.rules", cues[0]]: ("pin", None),
        at["cues.rules", cues[1]]: ("reject", None),
        at["cues.rules", cues[38]]: ("accept", None),
        at["names.rules", names[0]]: ("reject", None),
    }
    added = {"<loc> the": "my own", f"on {before[at['mined.rules', mined[6]]]['rule']}": None}
    for command in ("rules list --model book", MINE_CUES_AGAIN):
        run(command)
        judged, in_force = listed(run, EVERY_VERDICT), listed(run)
        old = {
            key: (record["verdict"], record["note"])
            for key, record in judged.items()
            if key in before
        }
        assert old == expected
        assert {
            record["rule"]: record["note"] for k, record in judged.items() if k not in before
        } == added
        assert [
            in_force[at[f, n]]["weight"]
            for f, n in (("mined.rules", mined[1]), ("cues.rules", cues[0]))
        ] == [1.75] * 2
        text = "".join(path.read_text("utf-8") for path in book.glob("*.rules"))
        assert re.search(r"^<loc> the +-3.00", text, re.MULTILINE)
        assert in_force.keys().isdisjoint(
            k for k, (kind, _) in expected.items() if kind == "reject"
        )


def test_of_an_edit_and_a_verdict_the_later_holds(run, book):
    (first, one), (second, two), *_ = ((key, rule["line"]) for key, rule in listed(run).items())
    run(f"rules accept {first} --note fine --model book")
    rewrite(book / "mined.rules", {one: lambda line: "", two: reweighed})
    assert "hand edit of mined.rules" in run(f"rules withdraw {first} --model book", status=2).err
    run(f"rules reject {second} --model book")
    rewrite(book / "mined.rules", {two: lambda line: f"{line} second thoughts"})
    notes = {key: record["note"] for key, record in listed(run, "--verdict reject").items()}
    assert notes == {first: "fine", second: "second thoughts"}


@pytest.mark.parametrize("change", [lambda line: "", "# {}".format, "#{}".format])
@pytest.mark.parametrize("with_gloss", [True, False])
def test_a_gloss_makes_no_note(run, book, change, with_gloss):
    key, rule = next(iter(listed(run).items()))
    lines = (book / "mined.rules").read_text("utf-8").splitlines()
    first = max(n for n in range(rule["line"]) if not lines[n]) + 2 if with_gloss else rule["line"]
    rewrite(book / "mined.rules", dict.fromkeys(range(first, rule["line"] + 1), change))
    judged = listed(run, EVERY_VERDICT)
    assert {k: (record["verdict"], record["note"]) for k, record in judged.items()} == {
        key: ("reject", None)
    }


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        ("mined.rules", lambda text: f"{text}<loc> PROPN PROPN\n", "no weight"),
        ("mined.rules", lambda text: f"{text}<loc> (PROPN +1\n", "mined.rules:"),
        ("mined.rules", lambda text: "# I dropped them all\n", "has no rules left"),
        ("names.rules", lambda text: re.sub("# Keep.*", "", text), "would lose, in names.rules"),
        ("classes.tsv", lambda text: f"{text}Zed\n", "would lose, in classes.tsv"),
        (
            "names.lists.tsv",
            lambda text: re.sub("# Keep.*", "", text),
            "would lose, in names.lists",
        ),
        ("verdicts.tsv", lambda text: f"{text}1\tmaybe\t1\t<loc> _\t+1\n", "verdicts.tsv:2"),
    ],
)
def test_an_edit_that_cannot_be_kept_stops_the_run(run, with_cues, book, name, change, said):
    (book / name).write_text(change((book / name).read_text("utf-8")), "utf-8")
    before = contents(book)
    assert said in run(MINE_AGAIN, status=2).err
    assert contents(book) == before
