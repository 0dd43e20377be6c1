"""Small made-up corpora of relations and events, in a notation that reads like the text.

`[pers Ada Quill]` is an entity, `[Buy! bought]` a trigger and `[Buy.buyer Acme]` its argument.
"""

import random
import re
from collections import defaultdict

import patternner
from patternner.document import Argument, Document, Entity, Event, Relation, Span

PEOPLE = ["Ada Quill", "Ben Marsh", "Eva Stone", "Tom Shaw", "Ivo Lund", "Ann Holt", "Zev Orlo"]
FIRMS = ["Acme", "Zorbix", "Quillco", "Vantor", "Brelco", "Numex"]
PLACES = ["Oslo", "Lima", "Cairo", "Madrid", "Rome", "Quito"]


def story(markup, *relations):
    """Relations are triples of a type and the numbers of two entities."""
    text, entities, triggers, arguments = "", [], {}, defaultdict(list)
    for plain, names, words in re.findall(r"([^\[]*)(?:\[(\S+) ([^\]]+)\])?", markup):
        span = Span(len(text + plain), len(text + plain + words))
        text += plain + words
        for name in filter(None, names.split("+")):
            if name.endswith("!"):
                triggers[name[:-1]] = span
            elif "." in name:
                arguments[name.split(".")[0]].append(Argument(name.split(".")[1], *span))
            else:
                entities.append(Entity(*span, name))
    events = tuple(Event(name, span, tuple(arguments[name])) for name, span in triggers.items())
    links = tuple(Relation(*relation) for relation in relations)
    return Document(text, tuple(entities), relations=links, events=events)


def filled(frames, count, **words):
    choose = random.Random(0).choice
    for number in range(count):
        markup, *relations = frames[number % len(frames)]
        yield story(re.sub(r"\{(\w+)\}", lambda slot: choose(words[slot[1]]), markup), *relations)


def staff():
    frames = [
        ("[pers {p}], director of [org {o}], spoke today.", ("works_for", 0, 1)),
        ("Last year [org {o}] hired [pers {p}].", ("works_for", 1, 0)),
        ("[pers {p}] often criticised [org {o}].",),
        ("[pers {p}] was born in [loc {l}] and sued [org {o}].", ("born_in", 0, 1)),
        ("[pers {p}] once visited [loc {l}].",),
        ("[pers {p}] proudly succeeded [pers {p}].", ("follows", 0, 1)),
        ("[pers {p}] made way for [pers {p}].", ("follows", 1, 0)),
    ]
    return list(filled(frames, 140, p=PEOPLE, o=FIRMS, l=PLACES))


def deals():
    frames = [
        ("[Buy.buyer+Invest.backer {o}]今天[Buy!+Invest! 收购]了[Buy.target+Invest.target {o}]。",),
        (
            "[Sue.plaintiff+Sell.seller {o}][Sue! 起诉]了[Sue.defendant {o}]，"
            "并[Sell! 出售][Sell.goods {g}]。",
        ),
        ("[Sell.goods {g}]已经被[Sell.seller {o}][Sell! 出售]。",),
        ("{o}的天气很好。",),
    ]
    firms = ["青石公司", "蓝河集团", "白云银行", "红山科技", "金田公司", "绿洲集团"]
    return list(filled(frames, 120, o=firms, g=["土地", "股份", "厂房", "设备"]))


def mined(corpus, **settings):
    """Word classes would take most of the time."""
    return patternner.mine(corpus, language="en", without=["classes"], **settings)


def triples(document):
    return sorted(map(document.triple, document.relations))


def happenings(document):
    return [
        (
            name,
            document.words(trigger),
            {argument.role: document.words(argument) for argument in arguments},
        )
        for name, trigger, arguments, _ in document.events
    ]
