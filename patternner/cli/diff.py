"""patternner rules diff"""

import json
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

from patternner.cli import options
from patternner.cli.inputs import InputReader, open_book
from patternner.errors import PatternnerError
from patternner.files.terminal import safe

if TYPE_CHECKING:
    from patternner.review.diff import ClaimChange, ListChange, RuleChange

T = TypeVar("T")


def diff(
    paths: Annotated[
        list[Path], Argument(metavar="OLD NEW [TEXT]", help="Two books, then any text to tag.")
    ],
    model: Annotated[
        Path | None, Option("--model", metavar="DIR", help="The new book, in place of NEW.")
    ] = None,
    limit: Annotated[int, Option(metavar="N", min=0, help="Changes to show of each kind.")] = 10,
    as_json: options.AsJson = False,
    from_: options.From = None,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
) -> None:
    """Compare two books: their rules and word lists, and what they find in a text."""
    from patternner.book.contents import CUES
    from patternner.review.diff import claim_changes, list_changes, rule_changes
    from patternner.rules.layers import ENTITIES, LAYER_NAMES
    from patternner.scoring import compare

    paths = [paths[0], model, *paths[1:]] if model else paths
    if len(paths) < 2:
        raise PatternnerError("name two books: patternner rules diff OLD NEW [TEXT]")
    old, new = map(open_book, paths[:2])
    reader = InputReader(from_, encoding, columns, new.language)
    texts = reader.documents(paths[2:]) if paths[2:] else ()
    documents = [document.renamed(new.contents.settings.renames) for document in texts]
    reader.summarise()
    found = [book.predict(documents) for book in (old, new)]
    rules, changes = rule_changes(old.rules, new.rules), list(claim_changes(documents, *found))
    lists = list(list_changes(old.contents.lists, new.contents.lists))
    before, after = (compare(documents, own).headlines for own in found)
    f1 = {name: [before[name].f1, after[name].f1] for name in before}
    layers = {rule.layer for book in (old, new) for rule in book.rules}
    layers |= {change.claim.layer for change in changes}
    by_layer = {
        own: [c for c in changes if c.claim.layer == own] for own in LAYER_NAMES if own in layers
    }
    if as_json:
        record = {
            "rules": [*map(_rule_record, rules)],
            "lists": [*map(_list_record, lists)],
            ENTITIES: [],
        }
        record |= {layer: [*map(_record, own)] for layer, own in by_layer.items()}
        print(json.dumps(record | {"f1": f1.get(ENTITIES), "f1_by_measure": f1}))
        return
    has_cues = any(rule.file.endswith(CUES) for book in (old, new) for rule in book.rules)
    lines = "Rules and cues" if has_cues else "Rules"
    for kind in ("added", "removed", "reweighed"):
        _print(f"{lines} {kind}", [c for c in rules if c.kind == kind], _rule_line, limit)
    for kind in ("added", "removed", "changed"):
        _print(f"Word lists {kind}", [c for c in lists if c.kind == kind], _list_line, limit)
    for layer, kind in product(by_layer if documents else (), ("gained", "lost")):
        own = [change for change in by_layer[layer] if change.kind == kind]
        judged = [change.right for change in own if change.right is not None]
        right = f" ({sum(judged):,} right)" * bool(judged)
        _print(f"{layer.capitalize()} {kind}", own, _claim_line, limit, right)
    for name, (first, second) in f1.items():
        of = f" of {name}" * (list(f1) != [ENTITIES])
        print(f"F1{of} went from {100 * first:.1f} to {100 * second:.1f}.")


def _print(
    title: str, changes: Sequence[T], line: Callable[[T], str], limit: int, remark: str = ""
) -> None:
    more = [f"and {len(changes) - limit:,} more; see --limit"] * (len(changes) > limit)
    lines = [f"{title}: {len(changes):,}{remark}", *map(line, changes[:limit]), *more]
    print(safe("\n  ".join(lines)), end="\n\n")


def _rule_line(change: "RuleChange") -> str:
    from patternner.book.listing import section_note
    from patternner.rules.spell import spell_rule

    weights = " → ".join(f"{weight:+.3f}" for weight in change.weights if weight is not None)
    return (
        f"{change.id}  {spell_rule(change.rule):52} {weights}  {section_note(change.rule)}".rstrip()
    )


def _list_line(change: "ListChange") -> str:
    parts = (
        f"{sign}{len(entries):,} ({', '.join(entries[:3])}{', …' * (len(entries) > 3)})"
        for sign, entries in (("+", change.gained), ("-", change.lost))
        if entries
    )
    return f"@{change.name:22} {'  '.join(parts)}".rstrip()


def _list_record(change: "ListChange") -> dict[str, Any]:
    name, kind, gained, lost = change
    return {"change": kind, "list": name, "gained": gained, "lost": lost}


def _claim_line(change: "ClaimChange") -> str:
    from patternner.review.concordances.survey import quote_claims
    from patternner.rules.layers import RELATIONS

    judged = {True: "right  ", False: "wrong  ", None: ""}[change.right]
    claim = change.claim
    relation = f"{claim.type}: " * (claim.layer == RELATIONS)
    return f"{judged}{relation}{quote_claims(change.document, [claim])}"


def _rule_record(change: "RuleChange") -> dict[str, Any]:
    from patternner.rules.spell import spell_rule

    before, after = change.weights
    rule = {"id": change.id, "rule": spell_rule(change.rule), "layer": change.rule.layer}
    return {"change": change.kind, **rule, "before": before, "after": after}


def _record(change: "ClaimChange") -> dict[str, Any]:
    from patternner.explain.json import claim_record

    kind, document, claim, right = change
    record = claim_record(claim, document.text)
    return {"change": kind, "document": document.id, **record, "right": right}
