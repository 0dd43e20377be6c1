"""However a text is cut up, remembered or shared among threads, its entities are the same."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import pytest
import regex

import patternner
from patternner.book.compiled.compiler import Compiler
from patternner.document import Document
from patternner.formats.standoff import jsonl
from patternner.layers.entities import find as find_entities
from patternner.text import memo
from patternner.text.expressions import Expressions, ways_through
from patternner.text.itemise import itemise
from tests.examples import hand_made

# Each entity's score depends on what the document says of its word elsewhere.
RULES = """
<no entity> +1
<name> shape:Xx +2
shape:Xx </name> +2
<name> doc:lower -1.5
<name> doc:longer +0.7
<name> doc.before:the +0.4
<name> doc.after:say +0.9
<name> PROPN +0.3
"""


@pytest.fixture(scope="module")
def book():
    return hand_made(RULES)


@pytest.fixture(scope="module")
def long(sample):
    texts = [document.text for document in sample]
    return Document("\n\n".join([*texts, *texts[::-1], *texts[::2]]))


@pytest.mark.parametrize("given", ["nothing", "tokens", "entities"])
def test_a_long_document_reads_the_same_in_excerpts(book, long, given, monkeypatch):
    if given == "tokens":
        (long,) = book.annotator.analyser.splitter.with_tokens([long])
    elif given == "entities":
        long = replace(long, entities=book(long).entities[::3])
    documents = [Document("Ada Quill said no."), long, Document("")]
    whole = book.annotator.annotate(documents)
    assert len(whole[1].entities) > 500
    monkeypatch.setattr(find_entities, "EXCERPT_CHARACTERS", 5_000)
    assert book.annotator.annotate(documents) == whole


def test_threads_share_a_book_whose_memory_keeps_filling(book, sample, monkeypatch):
    texts = [document.text for document in sample]
    alone = list(book.pipe(texts))
    monkeypatch.setattr(memo, "ROOM", 2_000)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(hand_made(RULES), texts)) == alone


def test_a_memo_is_bounded_and_keeps_what_it_knew(monkeypatch):
    monkeypatch.setattr(memo, "ROOM", 1_000)
    lengths = memo.Memo(len, {"known": -1})
    assert [lengths["a" * n] for n in range(2_000)] == list(range(2_000))
    assert lengths == {"known": -1}


@pytest.mark.parametrize(("language", "text"), [("en", None), ("zh", "李明在北京大学工作了12年。")])
def test_annotation_sees_the_items_that_mining_would(language, text, sample):
    book = patternner.load(language)
    draft = book.annotator.entities.draft([Document(text or sample[0].text)])
    rules = Compiler(book.contents, None, {}).entities
    vocabulary, classes = rules.compiled.vocabulary, book.contents.classes
    mined = itemise(draft.analysis, vocabulary, rules.lists, classes).items.of_word
    seen = draft.workings.decoded.items.of_word
    for word in range(len(mined.lengths)):
        assert sorted(seen.row(word)) == sorted(mined.row(word))


def test_the_kernel_reads_plain_text_as_the_analyser_does(book, long):
    pieces = [
        *long.text[:9_000].split(),
        "*",
        "**",
        "&amp;",
        "\u200b",
        "-\n",
        "\n",
        "\n\n",
        "<br>",
        "é",
    ]
    random, finder = Random(0), book.annotator.entities
    texts = [" ".join(random.choices(pieces, k=random.randrange(60))) for _ in range(60)]
    documents = [Document(case(text)) for text in texts for case in (str, str.upper, str.lower)]
    analysed = finder.finish(finder.draft(documents), 0.0)
    assert finder.annotate(documents) == list(map(book, documents)) == analysed


def test_no_expression_is_passed_over_for_a_word_that_it_matches():
    random = Random(0)
    parts = [*"abA.1", r"\d", r"\p{Lu}", "[ab]", "(a|1b)", "(?!ab)", "(?=.b)", r"\b", "$", "(?i)"]
    words = ["".join(random.choices("abA1-", k=random.randint(1, 3))) for _ in range(100)]

    def part():
        part = random.choice(parts)
        return part + ("" if part == "(?i)" else random.choice(["", "", "?", "*", "+?", "{2}"]))

    drawn = ("".join(part() for _ in range(random.randint(1, 3))) for _ in range(300))
    sources = list(dict.fromkeys(drawn))
    expressions = Expressions({source: source for source in sources})
    for word in words:
        assert expressions.matching(word) == [
            source for source in sources if regex.fullmatch(source, word)
        ]


def test_many_entities_are_written_as_few_would_be(book, long, monkeypatch):
    document = book(long)
    whole = jsonl.dump(document, None, print)
    monkeypatch.setattr(jsonl, "_ENTITIES_AT_A_TIME", 7)
    monkeypatch.setattr(jsonl, "_CHARACTERS_AT_A_TIME", 100)
    assert jsonl.dump(document, None, print) == whole
    assert len(json.loads(whole)["entities"]) == len(document.entities)


@pytest.mark.parametrize(
    ("source", "ways"),
    [
        (r"\d{4}", 1),
        ("(a|bc)d?", 4),
        (r"\p{Lu}+[a-z]*", 32 * 33),
        ("(a|b){1,3}", 2 + 4 + 8),
        (r"(a)\1", float("inf")),
        ("(?=a)a", float("inf")),
    ],
)
def test_the_ways_through_an_expression_are_counted(source, ways):
    assert ways_through(source) == ways


@pytest.mark.parametrize("source", ["(a+)+b", "(a|aa)+b", "(a*){9}b", ".*.*.*.*.*.*x"])
def test_an_expression_that_may_run_long_has_many_ways(source):
    assert ways_through(source) > 10**9
