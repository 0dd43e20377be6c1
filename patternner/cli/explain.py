"""patternner explain"""

import json
from collections.abc import Sequence
from typing import Annotated

from patternner.cli import options
from patternner.cli.commands import Option, Positional
from patternner.cli.console import say
from patternner.cli.inputs import InputReader, open_book, stated_language
from patternner.errors import PatternnerError


def explain(
    text: Annotated[str, Positional(help="A sentence or more, in quotes; - reads standard input.")],
    model: options.Model = None,
    language: options.Language = None,
    grammars: options.Grammars = None,
    facts: options.Facts = None,
    fact_score: options.FactScore = None,
    why_not: Annotated[
        str | None,
        Option(metavar="SPAN", help="Why these words, or offsets START:END, were not marked."),
    ] = None,
    type_: Annotated[
        str | None,
        Option("--type", metavar="TYPE", help="For --why-not. [default: the closest]"),
    ] = None,
    layer: Annotated[
        str | None,
        Option("--layer", metavar="LAYER", help="Only entities, relations, triggers and so on."),
    ] = None,
    pair: Annotated[
        tuple[str, str] | None,
        Option(metavar="HEAD TAIL", help="Why two entities are related, or why not."),
    ] = None,
    trigger: Annotated[
        str | None, Option(metavar="SPAN", help="For --why-not: as an argument of this trigger.")
    ] = None,
    tagged: Annotated[
        bool, Option("--tagged", help="Take tags such as <org>Acme</org> as given entities.")
    ] = False,
    top: Annotated[
        int, Option(metavar="N", min=0, help="Rules to show for the decision, and at each gap.")
    ] = 3,
    as_json: options.AsJson = False,
) -> None:
    """Say why each entity, relation and event of a text was found, or why another was not."""
    from patternner.document import Document
    from patternner.explain.json import ExplanationRecords
    from patternner.explain.text import explanation_text
    from patternner.formats.documents.inline import parse_inline
    from patternner.rules.layers import ARGUMENTS, DESCRIPTORS, RELATIONS

    if (type_ and why_not is None and not pair) or (trigger and why_not is None):
        option = "--trigger joined" if trigger else "--type org"
        raise PatternnerError(
            f"{option.split()[0]} goes with --why-not, as in: --why-not Acme {option}"
        )
    anchors: Sequence[str]
    if trigger:
        implied, anchors = ARGUMENTS, [trigger]
    elif pair:
        implied, anchors = DESCRIPTORS if why_not else RELATIONS, pair
    else:
        implied, anchors = layer or "", []
    if (pair and trigger) or layer not in (None, implied):
        raise PatternnerError("--pair, --trigger and --layer ask about different layers. Give one.")
    language = stated_language(language, model, grammars)
    book = open_book(model, language, grammars) if model else None
    in_rows = bool(book and (book.settings.columns or book.settings.given_tokens))
    reader = InputReader("conll" if in_rows else "text", None, None, language)
    documents = list(reader.documents(["-"])) if text == "-" else [Document(text)]
    if in_rows and not tagged:  # rows come with their tags
        documents = [document.with_entities(()) for document in documents]
    elif tagged and not in_rows:
        documents = [parse_inline(document.text) for document in documents]
    book = book or open_book(None, reader.settle_language(documents)[0], grammars)
    book = book.with_facts(reader.facts(facts), fact_score=fact_score)
    verdicts = book.without_entries.verdicts
    records = ExplanationRecords(verdicts, top)
    for account in map(book.explain, documents):
        text = account.document.text
        if why_not is None and not pair:
            explanations = account.explanations(layer)
        else:
            explanations = account.about(why_not, type_, implied, anchors)
        if not explanations:
            say("Nothing was found. --why-not WORDS says what stood in the way.")
        for explanation in explanations:
            if as_json:
                print(json.dumps(records.of(explanation, text)))
            else:
                print(explanation_text(explanation, text, verdicts, top), end="")
