import os

import pytest

from patternner.files import cache


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path / "cache"))
    return cache.folder()


def test_an_entry_comes_back_and_only_its_owner_can_reach_it(home):
    cache.keep("one", b"contents")
    assert cache.fetch("one") == b"contents"
    assert cache.fetch("two") is None
    assert home.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("damage", [lambda data: data[:-1], bytes.upper, lambda data: b""])
def test_a_damaged_entry_counts_as_missing(home, damage):
    cache.keep("one", b"contents")
    (home / "one").write_bytes(damage((home / "one").read_bytes()))
    assert cache.fetch("one") is None


def test_a_value_in_another_format_is_made_again(home, monkeypatch):
    assert [cache.fetch_or_make("one", make) for make in (lambda: 1, lambda: 2)] == [1, 1]
    monkeypatch.setattr(cache, "FORMAT", cache.FORMAT + 1)
    assert cache.fetch_or_make("one", lambda: 3) == 3


def test_the_entries_unused_for_longest_go_first(home, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 250)
    used, idle, new = (cache.key([name]) for name in ("used", "idle", "new"))
    for age, name in enumerate((used, idle)):
        cache.keep(name, bytes(100))
        os.utime(home / name, (age, age))
    cache.fetch(used)
    (home / "foreign").write_bytes(bytes(300))
    cache.keep(new, bytes(100))
    assert {path.name for path in home.iterdir()} == {new, used, "foreign"}


def test_a_folder_that_cannot_be_written_gives_one_warning(home):
    home.parent.write_text("a file is in the way")
    with pytest.warns(UserWarning, match="Set PATTERNNER_CACHE") as caught:
        cache.keep("one", b"contents")
        cache.keep("two", b"contents")
    assert len(caught) == 1
    assert cache.fetch("one") is None
