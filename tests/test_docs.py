"""Each page's commands and programs, run in order in a folder with the files that they name."""

import io
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import click
import pytest

import patternner
import patternner.adapters.spacy  # a checkout that is not installed has no entry point
from patternner.cli import app, main
from tests.layers.conftest import story
from tests.verdicts.conftest import FILES, mine_small, mine_with_few_words

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
NOT_RUN = {"tutorial.md", "raw-text.md", "benchmarks.md", "design.md"}
"""The first two have tests of their own."""
BLOCK = re.compile(r"(?:as `(\S+)`:\n\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
ONLY_PARSED = re.compile(
    r"patternner review|first-book|://|\.iob2|\.zip|trigger_|--mention|<MISC>|packs/da"
)
"""These wait for a browser, or need a server, a model or a corpus that is not here."""
CHUNKS = "Otters NNS B-NP\nswim VBP B-VP\n\nThe DT B-NP\nriver NN I-NP\nruns VBZ B-VP\n\n"
SMALL_FILES = {
    "letters/ada.txt": "Ada Quill, director of Acme, flew to Oslo on Monday.",
    "letters.csv": "id,body\n1,Ada Quill flew to Oslo.\n",
    "letter.txt": "Dear Ada,\n\nCome to Oslo.",
    "family.csv": "Bob,father,Tom\n",
    "people.xml": '<TEI xmlns="http://www.tei-c.org/ns/1.0"><listPerson><person xml:id="ada">'
    "<persName>Ada Quill</persName></person></listPerson></TEI>",
    "drafts/trip.xml": '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>'
    "<p>We went to Paris with Mr Gavard.</p></body></text></TEI>",
    "template": "U01:%x[0,1]\nB\n",
    "train.data": CHUNKS * 10,
    "test.data": CHUNKS,
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    for name, text in SMALL_FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    texts = {"corpus/train": FILES[:6], "corpus/test": FILES[6:8], "records": FILES[:3]}
    for name, paths in texts.items():
        (folder / name).mkdir(parents=True)
        for path in paths:
            shutil.copy(path, folder / name)
    patternner.write(patternner.read(FILES[:3]), "tei", folder / "finished")
    patternner.write(patternner.read(FILES[:3]), "jsonl", folder / "labelled.jsonl")
    stories = list(story(0, 40))
    patternner.write([replace(d, events=()) for d in stories], "jsonl", folder / "staff.jsonl")
    patternner.write([replace(d, relations=()) for d in stories], "jsonl", folder / "deals.jsonl")
    mine_small(folder / "corpus/train", folder / "my-book", max_rules=60)
    shutil.copytree(folder / "my-book", folder / "mined_rules/sample")
    return folder


def commands(kind, block):
    """Each command line of a block, with the output that the page shows under it."""
    block = block.replace("\\\n", "")
    if kind == "console":
        return [part.partition("\n")[::2] for part in re.split(r"(?m)^\$ ", block)[1:]]
    return [(line, "") for line in block.splitlines()]


def parse(arguments):
    command = app
    while isinstance(command, click.Group):
        command = command.get_command(None, arguments.pop(0))
    command.make_parser(click.Context(command)).parse_args(arguments)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in NOT_RUN], ids=lambda page: page.name
)
def test_the_examples_run(page, files, tmp_path, monkeypatch, capsys):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("patternner.files.cache.clear", list)  # other tests share the cache
    mine_with_few_words(monkeypatch)
    variables = {"patternner": patternner}
    for name, kind, block in BLOCK.findall(page.read_text("utf-8")):
        if name:
            Path(name).write_text(block, "utf-8")
        elif kind == "python" and page.name != "formats.md":  # there, parts of a module
            exec(block, variables)
        elif kind in ("sh", "console") or block.startswith("patternner "):
            for line, shown in commands(kind, block):
                match shlex.split(line, comments=True):
                    case ["echo", text, "|", "patternner", *arguments]:
                        monkeypatch.setattr(
                            "sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode()))
                        )
                    case ["patternner", *arguments]:
                        shown = ""  # that of a corpus which is not here
                    case _:
                        continue
                if ONLY_PARSED.search(line):
                    parse(arguments)
                    continue
                capsys.readouterr()
                with pytest.raises(SystemExit) as ended:
                    main(arguments)
                out, err = capsys.readouterr()
                assert not ended.value.code, f"{line}\n{err}"
                assert re.search(re.escape(shown.strip()).replace("…", ".*"), out), line


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def is_broken(path, anchor):
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`.*?`", "", prose(page)))
    assert [link for link in links if is_broken(*link)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in readme] == []
