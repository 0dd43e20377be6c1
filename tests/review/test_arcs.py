import random
from itertools import combinations

from lxml import html

from patternner.cli.colour import show_in_colour
from patternner.document import Argument, Document, Entity, Event, Relation, Span
from patternner.render.lanes import MOST_LANES, assign_lanes

NEWS = Document(
    "Rui, chefe da Casa Sol, saiu ontem",
    (Entity(0, 3, "pers"), Entity(14, 22, "org")),
    relations=(Relation("related", 0, 1, Span(5, 13), 0.5), Relation("employs", 1, 0)),
    events=(Event("Quit", Span(24, 28), (Argument("Who", 0, 3), Argument("When", 29, 34, 0.25))),),
)


def shown(document):
    return html.fromstring(document._repr_html_())


def test_an_arc_points_at_its_tail_and_passes_over_what_lies_between():
    cell = shown(NEWS)
    assert [
        (foot.text_content(), sorted(foot.xpath(".//b/@data-label")))
        for foot in cell.find_class("foot")
    ] == [
        ("Rui", ["Who", "employs"]),
        ("Casa Sol", ["chefe da"]),
        ("saiu", []),
        ("ontem", ["When"]),
    ]
    assert "Rui → chefe da → Casa Sol · 0.50" in cell.xpath("//b/@title")
    [descriptor], [trigger] = cell.find_class("descriptor"), cell.find_class("trigger")
    assert (descriptor.text, trigger.text, trigger.get("data-type")) == ("chefe da", "saiu", "Quit")
    assert sum("over" in span.classes for span in descriptor.iterancestors()) == 3


def test_an_arc_across_paragraphs_is_listed():
    entities = (Entity(0, 3, "pers"), Entity(5, 8, "org"))
    cell = shown(Document("Rui\n\nSol", entities, relations=(Relation("at", 0, 1),)))
    assert [item.text_content() for item in cell.iter("li")] == ["Rui at Sol"]
    assert not cell.find_class("foot")


def test_any_spans_leave_the_text_whole_and_each_arc_is_drawn_or_listed():
    rng = random.Random(0)
    for _ in range(100):
        text = "".join(rng.choices(["Ada ", "<b>", "&", "北京", " ", "\n", "x" * 40], k=20))
        spans = [Span(*sorted(rng.choices(range(len(text) + 1), k=2))) for _ in range(8)]
        names = [f'"><script>{number}' for number in range(20)]
        document = Document(
            text,
            tuple(Entity(*span, "x") for span in spans[:5]),
            relations=tuple(
                Relation(name, *rng.choices(range(5), k=2), rng.choice(spans))
                for name in names[:15]
            ),
            events=(
                Event("e", spans[5], tuple(Argument(n, *rng.choice(spans)) for n in names[15:])),
            ),
        )
        cell = shown(document)
        assert cell.find_class("text")[0].text_content() == text
        assert sorted(cell.xpath("//b/@data-label | //li/b/text()")) == sorted(names)
        assert not cell.xpath("//script")


def test_arcs_share_a_lane_only_apart_or_back_to_back():
    rng = random.Random(0)
    for _ in range(200):
        arcs = [tuple(rng.sample(range(10), 2)) for _ in range(8)]
        lanes = assign_lanes(arcs)
        assert set(lanes) == set(range(1, max(lanes) + 1))
        for (one, lane), (other, other_lane) in combinations(zip(arcs, lanes, strict=True), 2):
            left, right = sorted((one, other), key=min)
            is_clear = max(left) < min(right) or max(left) == left[0] == right[0] == min(right)
            assert lane != other_lane or is_clear
    assert assign_lanes([(0, 1)] * (MOST_LANES + 1))[-2:] == [MOST_LANES, None]


def test_the_terminal_lists_triples_and_events(capsys):
    show_in_colour([NEWS])
    assert [line.rstrip() for line in capsys.readouterr().out.splitlines()] == [
        "[Rui pers], chefe da [Casa Sol org], saiu ontem",
        "  (Rui, chefe da, Casa Sol)  0.50",
        "  (Casa Sol, employs, Rui)",
        "  Quit “saiu”",
        "    Who: Rui",
        "    When: ontem  0.25",
    ]
