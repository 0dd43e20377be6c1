"""What every command does about signals, terminals and the files that it writes over."""

import os
import signal
import sys
from pathlib import Path

import pytest

from patternner.files import cache
from tests.examples import contents

HOSTILE = "Mia Dunn \x1b]0;title\x07 \x9b2J \u202egnp.exe \u2066x"
STEERING = "\x1b\x07\x9b\u202e\u2066"


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize(
    "command",
    [
        "mine corpus --lang en --preset paper --support 2 --out book",
        "convert corpus --to jsonl --out earlier.jsonl",
        "annotate new.txt --model book --out earlier.jsonl",
        "rules export --model book --out rules.csv",
    ],
)
def test_a_signal_leaves_no_draft(run, monkeypatch, command, name):
    Path("earlier.jsonl").write_text("earlier")
    before, number = contents(Path()), getattr(signal, name)
    earlier = signal.signal(number, signal.SIG_DFL)

    def stop(*_, **__):
        assert signal.getsignal(number) != signal.SIG_DFL
        signal.raise_signal(number)

    monkeypatch.setattr(os, "fsync", stop)  # every draft ends with it
    assert run(command).status == 128 + number
    assert signal.signal(number, earlier) == signal.SIG_DFL
    assert contents(Path()) == before and not list(Path().glob(".*"))


@pytest.mark.parametrize("to", ["inline", "conll", "jsonl", "text", "csv", "html"])
def test_a_terminal_gets_no_escapes_and_a_pipe_gets_the_text(run, monkeypatch, to):
    Path("new.txt").write_text(HOSTILE)
    command = f"annotate new.txt --model book --to {to}"
    assert "\u202e" in run(command).out
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True)
    shown = run(command).out
    assert r"\u202e" in shown and not set(shown) & set(STEERING)


def test_a_terminal_named_as_out_gets_no_escapes(run):
    screen, terminal = os.openpty()
    Path("new.txt").write_text(HOSTILE)
    run(f"convert new.txt --to text --out {os.ttyname(terminal)}")
    shown = os.read(screen, 1000).decode()
    os.close(screen), os.close(terminal)
    assert "Mia Dunn" in shown and not set(shown) & set(STEERING)


@pytest.mark.parametrize(
    "command",
    [
        "annotate new.txt --model book --explain",
        f"explain '{HOSTILE}' --model book",
        f"annotate '{HOSTILE}' --model book",
    ],
)
def test_the_coloured_view_and_messages_hold_no_escapes(run, monkeypatch, command):
    Path("new.txt").write_text(HOSTILE)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    _, out, err = run(command)
    assert out + err and not set(out + err) & set(STEERING)


@pytest.mark.parametrize("out", ["found://folder/name", "memory:/found", "~/found"])
@pytest.mark.parametrize(
    "command",
    ["annotate new.txt --model book", "convert corpus --to brat", "mine corpus", "rules export"],
)
def test_an_address_that_cannot_be_used_makes_no_folder(run, command, out):
    before = set(Path().iterdir())
    ran = run(f"{command} --out {out}")
    assert ran.status == 2 and "found" in ran.err and set(Path().iterdir()) == before


def test_clearing_the_cache_deletes_its_entries_and_nothing_else(run, monkeypatch):
    monkeypatch.setenv(cache.VARIABLE, "elsewhere")
    cache.keep(f"books/{cache.key(['book'])}", b"Mia Dunn")
    cache.keep(f"engine.match-{cache.key(['kernel'])}", b"code")
    (thesis := cache.folder() / "thesis.pdf").touch()
    assert "2 entries" in run("cache").out
    assert "Deleted 2 entries" in run("cache clear").out
    assert [path for path in cache.folder().rglob("*") if path.is_file()] == [thesis]


def test_in_place_tags_a_file_once_under_all_of_its_names(run):
    Path("a.xml").write_text("<doc><p>Soon, Mia Dunn flew to Bern.</p></doc>")
    Path("b.xml").hardlink_to("a.xml")
    ran = run("annotate a.xml b.xml --model book --in-place")
    assert ran.status == 0 and "Changed the tags of 1 file" in ran.err
    assert Path("a.xml").samefile("b.xml") and ">Mia Dunn</" in Path("b.xml").read_text()
