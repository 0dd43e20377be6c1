import os
import shutil
import stat
import threading

import pytest

from patternner.book.folder.transaction import replace_files
from patternner.errors import InputError, PatternnerError
from patternner.files.atomic import draft_folder, replacing
from patternner.files.decoding import decode
from patternner.files.reading import read_text

FRENCH = "Zoé a quitté Besançon — “déjà” ?\r\nÇa coûte 5 €.\r\n"
CHINESE = "王小明昨天去了北京，在那里见到了他的老朋友。"


@pytest.mark.parametrize("language", [None, "en", "zh", "ru"])
@pytest.mark.parametrize(
    "text", ["", "a", "é", "É", "😀", "Ã©", "§¶†", "\x1b[31m", "İ", "\0", "# coding: cp1252\né"]
)
def test_valid_utf8_is_always_utf8(text, language):
    assert decode(text.encode(), language=language) == text


@pytest.mark.parametrize("language", [None, "fr"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_files_saved_on_windows(encoding, language):
    assert decode(FRENCH.encode(encoding), language=language) == FRENCH


@pytest.mark.parametrize("language", [None, "zh"])
def test_chinese_legacy_encoding(language):
    assert decode(CHINESE.encode("gbk"), language=language) == CHINESE


@pytest.mark.parametrize("language", [None, "fr", "zh"])
@pytest.mark.parametrize("stray", [b"\x92", b"\x81", b"\x93Oh\x94"])
@pytest.mark.parametrize("text", [FRENCH, CHINESE + "\n\n"])
def test_a_stray_byte_in_utf8_is_refused_with_its_line(tmp_path, text, stray, language):
    (tmp_path / "a.txt").write_bytes(text.encode() + b"It" + stray + b"s")
    with pytest.raises(InputError, match=r"a\.txt:3: this is UTF-8 but for"):
        read_text(tmp_path / "a.txt", language=language)


def test_legacy_bytes_that_happen_to_be_utf8_are_no_damage():
    text = "«\u00a0liberté\u00a0»"
    assert decode(text.encode("cp1252"), language="fr") == text


def test_one_utf8_letter_is_damage_among_few_stray_bytes_and_chance_among_many():
    with pytest.raises(PatternnerError, match="UTF-8 but for 2 stray bytes"):
        decode("Zoé said ".encode() + "“no”.".encode("cp1252"))
    text = "Он долго жил в Москве, а потом уехал на север. " * 5 + "Журнал «СССР» закрыт."
    assert decode(text.encode("cp1251"), language="ru") == text


def test_a_named_encoding_wins():
    assert decode("Łódź".encode("iso8859-2"), "iso8859-2", "en") == "Łódź"
    assert decode("Zoé".encode("utf-8-sig"), "utf-8") == "Zoé"


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [
        (None, "--encoding"),
        ("utf-8", "not utf-8"),
        ("utf-9", "no encoding"),
        ("hex", "no encoding"),
    ],
)
def test_undecodable_file_is_named(tmp_path, encoding, cause):
    (tmp_path / "a.txt").write_bytes(b"\x81 \x81")
    with pytest.raises(InputError, match=rf"a\.txt:.*{cause}"):
        read_text(tmp_path / "a.txt", encoding)


def test_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.txt: cannot be read"):
        read_text(tmp_path / "a.txt")


def test_replacing_keeps_permissions_and_links(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    with replacing(link) as file:
        file.write(b"new")
        assert target.read_text() == "old"
    assert link.is_symlink()
    assert target.read_text() == "new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


@pytest.fixture
def marked(tmp_path):
    """A private file of another owner, if that can be had, with an extended attribute."""
    path = tmp_path / "folder" / "marked"
    path.parent.mkdir()
    path.write_text("the old text")
    path.chmod(0o640)
    if os.getuid() == 0:
        os.chown(path, 1234, 5678)
    try:
        os.setxattr(path, "user.checked", b"yes")
    except (OSError, AttributeError):
        pytest.skip("needs extended attributes")
    return path


def attributes(path):
    status = path.stat()
    return status.st_uid, status.st_gid, status.st_mode, os.getxattr(path, "user.checked")


@pytest.mark.parametrize("new", ["new", "a text that is longer than the old one"])
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_file_keeps_its_owner_attributes_and_hard_links(marked, is_linked, new):
    before, names = attributes(marked), [marked]
    if is_linked:
        names.append(marked.with_name("twin"))
        names[1].hardlink_to(marked)
    with replacing(marked) as file:
        file.write(new.encode())
    assert attributes(marked) == before
    assert {path: path.read_text() for path in marked.parent.iterdir()} == dict.fromkeys(names, new)


def test_the_draft_of_a_private_file_is_private(marked):
    with replacing(marked):
        assert [attributes(path) for path in marked.parent.iterdir()] == [attributes(marked)] * 2


def test_a_file_of_a_book_keeps_its_attributes(marked):
    before = attributes(marked)
    replace_files(marked.parent, {marked.name: b"new"}, [])
    assert (attributes(marked), marked.read_text()) == (before, "new")


@pytest.mark.parametrize(("call", "left"), [(1, "old"), (2, "newer")])
def test_a_linked_file_is_never_left_half_written(tmp_path, monkeypatch, call, left):
    def copy_until_stopped(source, target, calls=[], copy=shutil.copyfileobj):  # noqa: B006
        calls.append(source)
        if len(calls) == call:
            target.write(source.read(1))
            raise KeyboardInterrupt
        copy(source, target)

    (target := tmp_path / "out").write_text("old")
    (tmp_path / "twin").hardlink_to(target)
    monkeypatch.setattr(shutil, "copyfileobj", copy_until_stopped)
    with pytest.raises(KeyboardInterrupt), replacing(target) as file:
        file.write(b"newer")
    assert [path.read_text() for path in tmp_path.iterdir()] == [left, left]


def test_a_full_disk_leaves_the_earlier_file(tmp_path):
    target = tmp_path / "out"
    target.write_text("old")
    with pytest.raises(PatternnerError, match="No space"), replacing(target) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_text() == "old"


def test_a_fifo_is_written_through(tmp_path):
    fifo, received = tmp_path / "fifo", []
    os.mkfifo(fifo)
    reader = threading.Thread(target=lambda: received.append(fifo.read_bytes()), daemon=True)
    reader.start()
    with replacing(fifo) as file:
        file.write(b"new")
    reader.join()
    assert received == [b"new"]
    assert fifo.is_fifo()


def test_standard_output_is_written_through(capfd):
    with replacing("/dev/stdout") as file:
        file.write(b"new")
    assert capfd.readouterr().out == "new"


def test_the_wrong_kind_of_target_is_refused(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.chdir(tmp_path)
    for context, cause in [
        (replacing(tmp_path), "is a folder"),
        (replacing("file/below"), "cannot be written"),
        (draft_folder(tmp_path / "file"), "is a file"),
    ]:
        with pytest.raises(PatternnerError, match=cause):
            context.__enter__()
