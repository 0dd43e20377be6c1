"""What docs/rules.md says of grammars, word lists and ids."""

import pytest

from tests.examples import markup, tagged

EXAMPLES = {
    "context": (
        'list title = mr, dr\n@title "."? <pers> shape:Xx+ </pers>',
        "Then Dr <pers>Ada Quill</pers> met Ben.",
    ),
    "several words in quotes": (
        "<func> 'chief executive' </func>",
        "The <func>Chief  Executive</func> is a chief.",
    ),
    "the leftmost wins": ("<y> b c d </y>\n<x> a b </x>", "<x>a b</x> c d"),
    "then the longest": ("<y> a </y>\n<x> a b </x>", "<x>a b</x>"),
    "then the first in the file": ("<y> a </y>\n<x> a </x>", "<y>a</y>"),
    "context may be shared": ("<x> a </x> b\nb <y> c </y>", "<x>a</x> b <y>c</y>"),
    "entities side by side": ("<x> a </x> <y> b </y>", "<x>a</x> <y>b</y> b"),
    "an empty span is no entity": ("a <x> b? </x> c", "a c a <x>b</x> c"),
    "a pattern stays in its sentence": ('<x> "Go" _{0,3} "On" </x>', "Go now. On we go."),
    "the edges of a sentence": ("^ <x> a </x>\n<y> a </y> $", "<x>a</x> a <y>a</y>"),
    "a later pass wraps": (
        '<org> "Acme" </org>\npass two:\n<func> head of [org] </func>',
        "the <func>head of <org>Acme</org></func>",
    ),
    "it retypes": ("<x> a </x>\npass two:\nb <y> [x] </y>", "<x>a</x> b <y>a</y>"),
    "it cannot cut": ("<x> a b </x>\npass two:\n<y> _ c </y>", "<x>a b</x> c"),
    "it no longer sees the words": ("<x> a </x>\npass two:\na <y> b </y>", "<x>a</x> b"),
    "but they pass negated tests": ("<x> a </x>\npass two:\n!a <y> b </y>", "<x>a</x> <y>b</y>"),
    "a step is never output": ("<_n> a </_n>\npass two:\n<y> [_n] b </y>", "a <y>a b</y>"),
    "must comes before the first pass": (
        "<x> a b </x>\npass two:\nmust <y> b c </y>",
        "a <y>b c</y>",
    ),
    "must is not retyped": ("must <x> a </x>\n<y> [x] </y>", "<x>a</x>"),
    "never beats must": ("must <x> a </x>\nnever <x> a </x> b", "a b <x>a</x>"),
    "never bars whole spans": (
        '<pers> shape:Xx+ </pers>\nnever <pers> "May" </pers>',
        "in May we saw <pers>Theresa May</pers>",
    ),
    "never lets the next rule in": ("<x> a </x>\n<y> a </y>\nnever <x> a </x>", "<y>a</y>"),
    "never may test entities": (
        "<x> a </x>\n<y> b </y>\npass two:\nnever <x> [x] </x> [y]",
        "a <y>b</y> <x>a</x>",
    ),
    "continued lines": (
        "list m = a,  # one\n  b\n$n = c\n  | d\n<x> @m \\\n  ($n  # two\n  e) </x>",
        "<x>b d e</x>",
    ),
    "a closing marker is no regular expression": (
        "<x> a </x> # and/or (b\n  <y> c </y>",
        "<x>a</x> <y>c</y>",
    ),
    "a repeat of commas": ("<x> a ,* b </x>", "<x>a,, b</x> <x>a b</x>"),
    "a regular expression with a curly apostrophe": ("<x> /O’\\w+/ </x>", "<x>O’Neil</x>"),
    "a line with a weight is scored": ("<no entity> +1\n<x> a </x> +5", "b <x>a</x> b"),
    "and sees the grammar's entities": (
        "<y> b </y>\n<no entity> +1\n[y] <x> _ </x> +5",
        "a <y>b</y> <x>a</x> a",
    ),
    "a listed word in lower case matches in any": (
        "list m = red sea\n<loc> @m </loc>",
        "<loc>Red SEA</loc> or <loc>red sea</loc>",
    ),
    "so does an abbreviation": ("list m = dr.\n@m <pers> _ </pers>", "Ask Dr. <pers>Quill</pers>"),
    "a capitalised one needs its capital": (
        "list m = Bath\n<loc> @m </loc>",
        "a bath in <loc>Bath</loc>",
    ),
    "unless the sentence has none": ("list m = Bath\n<loc> @m </loc>", "off to <loc>bath</loc>"),
    "entries overlap": ("list m = a, a b, b c\n<x> @m </x>", "<x>a b</x> c"),
    "entries side by side": ("list m = a b\n<x> @m </x>", "<x>a b</x> <x>a b</x>"),
    "a list takes in another": ("list m = a\nlist n = @m, b\n<x> @n </x>", "<x>a</x> <x>b</x>"),
    "a list that ships": ("<time> @month </time>", "in <time>March</time>"),
    "a list of its own takes its place": (
        "list month = Thermidor\n<time> @month </time>",
        "March or <time>Thermidor</time>",
    ),
}


@pytest.mark.parametrize(("rules", "expected"), EXAMPLES.values(), ids=EXAMPLES)
def test_examples(grammar, rules, expected):
    assert markup(grammar(rules)(tagged(expected).text)) == expected


def test_each_included_file_is_a_pass_and_is_read_once(grammar, write):
    write('include "../main.rules"\n$one = a\n<x> $one </x>', "parts/first.rules")
    book = grammar('include "parts/first.rules"\ninclude "parts/first.rules"\n<y> [x] b </y>')
    assert markup(book("a b")) == "<y><x>a</x> b</y>"


def test_an_entry_gives_its_id_only_to_the_entity_that_it_is(grammar, write):
    write("# towns\r\nOslo\tQ585\r\n\r\nSt. Ives\tQ2\r\nLima\r\nOslo\tQ585", "towns.txt")
    book = grammar(
        'list town from "towns.txt"\nlist place = @town\n'
        '<org> @town fc </org>\nname <pers> "Oslo" </pers>\n<loc> @place </loc>'
    )
    entities = book("Oslo, St. Ives, Lima, Oslo FC and a dog named Oslo").entities
    assert [e.ref for e in entities] == ["Q585", "Q2", None, None, None]
    assert {e.score for e in entities} == {None}


def test_entities_of_the_input_stay_and_leave_room_for_a_shorter_match(grammar):
    book = grammar("must <x> a b </x>\n<y> a </y>")
    assert markup(book(tagged("a <z>b</z>"))) == "<y>a</y> <z>b</z>"


def test_types_are_renamed_and_dropped(grammar):
    book = grammar("<x> a </x>\n<y> b </y>\npass two:\n<z> [x] c </z>")
    swapped = book.renamed({"x": "y", "y": "x", "z": ""})
    assert markup(swapped("a c b")) == "<y>a</y> c <x>b</x>"


def test_long_input_needs_no_recursion_and_no_backtracking(grammar):
    book = grammar(f"<x> a {'_? ' * 12} z </x>\n<y> ((a | a a)+)+ b </y>")
    text = "a " * 100_000 + "b"
    assert [entity[:3] for entity in book(text).entities] == [(0, len(text), "y")]
