"""Pairing predicted documents, as read from a file, with the gold ones."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import regex

from patternner.document import Argument, Document, Entity, Span
from patternner.errors import PatternnerError

Spanned = TypeVar("Spanned", Span, Entity, Argument)

# What a file with a token on each line loses: white space, and marks that only guide typesetting.
_BLANKS = r"\s\x1c-\x1f\p{Cf}\x00"
_INVISIBLE, _VISIBLE = regex.compile(f"[{_BLANKS}]+"), regex.compile(f"[^{_BLANKS}]")


def pair_documents(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> tuple[list[Document], list[Document]]:
    """Return both sides in the gold order and on the gold texts, as `compare` takes them.

    Documents pair by id if both sides have the same distinct ids, and otherwise by order.
    """
    require_same_count(gold, predicted)
    by_id = {document.id: document for document in predicted}
    if len(by_id) == len(gold) and by_id.keys() == {document.id for document in gold}:
        predicted = [by_id[document.id] for document in gold]

    paired = []
    for index, (reference, prediction) in enumerate(zip(gold, predicted, strict=True)):
        if reference.text == prediction.text:
            paired.append(prediction)
        elif _unspaced(reference.text) == _unspaced(prediction.text):
            paired.append(_carry_over(prediction, reference.text))
        else:
            raise text_mismatch(reference, prediction, index)
    return list(gold), paired


def require_same_count(gold: Sequence[Document], predicted: Sequence[Document]) -> None:
    if len(gold) == len(predicted):
        return
    shorter, longer = sorted((gold, predicted), key=len)
    # Ids say which document is left over only if the two sides share them.
    ids = {document.id for document in shorter}
    strangers = [index for index, document in enumerate(longer) if document.id not in ids]
    index = strangers[0] if len(strangers) == len(longer) - len(shorter) else len(shorter)
    raise PatternnerError(
        f"the numbers of documents differ ({len(gold)} gold, {len(predicted)} predicted): "
        f"{'gold' if longer is gold else 'predicted'} {_name(longer[index], index)} has no "
        "partner. Give one prediction for each gold document."
    )


def text_mismatch(gold: Document, predicted: Document, index: int) -> PatternnerError:
    """Say where two texts part, without quoting them: messages end up in shared logs."""
    if _unspaced(gold.text) == _unspaced(predicted.text):
        return PatternnerError(
            f"gold {_name(gold, index)} and its prediction differ in white space. "
            "Pass both sides through pair_documents first."
        )
    offset = _first_difference(gold.text, predicted.text)
    line = gold.text.count("\n", 0, offset) + 1
    column = offset - gold.text.rfind("\n", 0, offset)
    return PatternnerError(
        f"gold {_name(gold, index)} and predicted {_name(predicted, index)} have different "
        f"texts, from line {line}, column {column} of the gold text. "
        "Predict on the gold texts, and keep their ids or their order."
    )


def _name(document: Document, index: int) -> str:
    return f"document {document.id!r}" if document.id else f"document {index + 1}"


def _unspaced(text: str) -> str:
    return _INVISIBLE.sub("", text)


def _visible_offsets(text: str) -> list[int]:
    """The offset of each visible character, then the length of the text."""
    return [*(found.start() for found in _VISIBLE.finditer(text)), len(text)]


def _first_difference(gold: str, predicted: str) -> int:
    ours, theirs = _unspaced(gold), _unspaced(predicted)
    shared = min(len(ours), len(theirs))
    first = next((i for i in range(shared) if ours[i] != theirs[i]), shared)
    return _visible_offsets(gold)[first]


def _carry_over(document: Document, text: str) -> Document:
    """Move a document's spans to a text that differs from its text in white space only."""
    source, target = _visible_offsets(document.text), _visible_offsets(text)

    def move(span: Spanned) -> Spanned:
        first, past = bisect_left(source, span.start), bisect_left(source, span.end)
        # A span of white space alone becomes empty, and so still counts as a wrong prediction.
        end = target[past - 1] + 1 if past > first else target[first]
        return span._replace(start=target[first], end=end)

    return replace(
        document,
        text=text,
        tokens=None,
        entities=tuple(move(entity) for entity in document.entities),
        relations=tuple(
            relation._replace(descriptor=move(relation.descriptor))
            if relation.descriptor
            else relation
            for relation in document.relations
        ),
        events=tuple(
            event._replace(
                trigger=move(event.trigger),
                arguments=tuple(move(argument) for argument in event.arguments),
            )
            for event in document.events
        ),
    )
