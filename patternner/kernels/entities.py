"""From a batch's words to its outermost entities, in one call.

Precedence: tags already in the input, `never`, `must`, an unweighed grammar, the book, and last
the types that only the book's own grammar knows. Types are numbers here, and 0 is not output.
"""

from typing import NamedTuple

import numpy as np

from patternner.kernels.bonuses import added, no_bonuses
from patternner.kernels.constraints import decode_around
from patternner.kernels.context import Layout, as_written
from patternner.kernels.decode import Spans, best_spans, first_spans, room_for_spans
from patternner.kernels.entries import Entries
from patternner.kernels.findings import evidence_from_findings
from patternner.kernels.held import Held
from patternner.kernels.itemise import Reader, Share, read_items, share_of
from patternner.kernels.items import Clauses, derive, extended, word_items
from patternner.kernels.kernel import inlined, kernel, leaf, subkernel
from patternner.kernels.nesting import Decoded, Decoder
from patternner.kernels.passes import MUST, Findings, Passes, evidence, no_findings, run_passes
from patternner.kernels.ragged import Ragged, count_to, empty_rows, grouped
from patternner.kernels.score import Scorer, Weights, score
from patternner.kernels.spans import any_within
from patternner.kernels.tagger import best_tags

SCORE_UNITS, UNSCORED = 10_000, -1
DOCUMENT, START, END, TYPE, SCORE, COLUMNS = range(6)
"""A row for an entity. Its offsets are in the document's own text."""


class GrammarPart(NamedTuple):
    reader: Reader
    passes: Passes
    types: np.ndarray
    shown: np.ndarray
    """For each state."""
    parts: np.ndarray
    kin: np.ndarray
    """The book's items for its evidence. Without `parts`, the book does not weigh it."""


class BookPart(NamedTuple):
    tagger_words: Share
    """Empty if no tagger is to run."""
    tagger: Weights
    reader: Reader
    clauses: Clauses
    decoder: Decoder
    learned: np.ndarray
    """For each type, whether the book was mined with it."""
    from_findings: np.ndarray
    """The items that a first pass gives to the second. Without rows, there is only one pass."""
    second_scorer: Scorer
    second_clauses: Clauses


class Ruling(NamedTuple):
    """What the input and the grammars settle before the book has its say."""

    given: np.ndarray
    barred: Spans
    by_start: Ragged
    """The numbers of the barred spans that start at each position."""
    fixed: Spans


class Workings(NamedTuple):
    tags: np.ndarray
    findings: tuple[Findings, Findings]
    entries: tuple[Entries, Entries]
    """For the book's own grammar, and for the unweighed one."""
    ruling: Ruling
    decoded: Decoded
    in_lists: Entries
    """Those of the book's own word lists."""
    first_pass: Spans


@kernel
def find_outermost(
    book: Held[BookPart],
    weighed: Held[GrammarPart],
    unweighed: Held[GrammarPart],
    arrays: tuple[np.ndarray, ...],
    listed: np.ndarray,
    tags: np.ndarray,
    given: np.ndarray,
    of_input: np.ndarray,
    keep_workings: bool,
) -> tuple[np.ndarray, Workings | None]:
    """A row for each entity, and for the grammars' inner ones. `arrays` are a Layout's. Unless they
    are empty, `tags` are the input's, and `given` says which positions its entities hold.
    `of_input` has their starts, ends and types, as rows."""
    layout = Layout(*arrays)
    size = len(layout.words)
    free = np.zeros(size, np.bool_)
    given = given if len(given) else free
    tags = tags if len(tags) else _tags(book, layout, listed)
    first, first_entries = _run(weighed, layout, listed, tags, free)
    second, second_entries = _run(unweighed, layout, listed, tags, given)
    room = len(first.barred.start) + len(second.barred.start)
    barred = room_for_spans(room)
    _name(first.barred, weighed.value.types, barred, 0)
    _name(second.barred, unweighed.value.types, barred, len(first.barred.start))
    by_start = grouped(barred.start, count_to(room), size + 1)

    fixed, taken = room_for_spans(len(first.rule) + len(second.rule)), given.copy()
    count = _fix(weighed, first, MUST, barred, by_start, taken, fixed, 0)
    count = _fix(unweighed, second, -1, barred, by_start, taken, fixed, count)
    ruling = Ruling(given, barred, by_start, first_spans(fixed, count))
    findings = first, second
    settled, same = room_for_spans(count + of_input.shape[1]), count_to(len(book.value.learned))
    _name(ruling.fixed, same, settled, 0)
    _name(Spans(of_input[0], of_input[1], of_input[2]), same, settled, count)
    decoded, in_lists, first_pass = _decode(
        book, (weighed, unweighed), findings, layout, listed, tags, taken, barred, settled
    )
    rows = all_rows(
        book, weighed, layout, first.entities, ruling, decoded.found, decoded.probabilities
    )
    if keep_workings:
        entries = first_entries, second_entries
        return rows, Workings(tags, findings, entries, ruling, decoded, in_lists, first_pass)
    return rows, None


@kernel
def all_rows(
    book: Held[BookPart],
    weighed: Held[GrammarPart],
    layout: Layout,
    proposed: Spans,
    ruling: Ruling,
    decoded: Spans,
    probabilities: np.ndarray,
) -> np.ndarray:
    """The fixed entities, the decoded ones, and those of the book's grammar that fit in."""
    fixed = len(ruling.fixed.start)
    found = room_for_spans(fixed + len(probabilities) + len(proposed.start))
    _name(ruling.fixed, count_to(len(book.value.learned)), found, 0)
    _name(decoded, book.value.decoder.types, found, fixed)
    count = _pass_on(
        weighed, proposed, book.value.learned, ruling, found, fixed + len(probabilities)
    )
    return entity_rows(layout, first_spans(found, count), probabilities, fixed)


@kernel
def entity_rows(layout: Layout, found: Spans, scores: np.ndarray, first_scored: int) -> np.ndarray:
    """The `scores` are those of the spans from `first_scored` on, as far as they go."""
    rows, count = np.empty((len(found.start), COLUMNS), np.int32), 0
    for i in range(len(found.start)):
        start, document, past = layout.starts[found.start[i]], 0, len(layout.origins)
        while document + 1 < past:
            middle = (document + past) // 2
            document, past = (
                (middle, past) if layout.origins[middle] <= start else (document, middle)
            )
        rows[count, DOCUMENT], rows[count, START] = document, start - layout.origins[document]
        rows[count, END] = layout.ends[found.end[i] - 1] - layout.origins[document]
        rows[count, TYPE], rows[count, SCORE] = found.state[i], UNSCORED
        if 0 <= i - first_scored < len(scores):
            rows[count, SCORE] = round(scores[i - first_scored] * SCORE_UNITS)
        count += found.state[i] > 0
    return rows[:count]


@subkernel
def _tags(book: Held[BookPart], layout: Layout, listed: np.ndarray) -> np.ndarray:
    share = book.value.tagger_words
    if share.first == share.past:
        return np.full(len(layout.words), -1, np.int32)
    of_word = share_of(listed, share, len(layout.outlines))
    return best_tags(book.value.tagger, layout.edges, layout.words, of_word)


@inlined
def _run(
    grammar: Held[GrammarPart],
    layout: Layout,
    listed: np.ndarray,
    tags: np.ndarray,
    taken: np.ndarray,
) -> tuple[Findings, Entries]:
    if not len(grammar.value.passes.force):
        nothing = no_findings()
        return nothing, Entries(nothing.entities, nothing.rule)
    items, entries = read_items(grammar.value.reader, as_written(layout), listed, tags)
    return run_passes(grammar.value.passes, items, taken), entries


@leaf
def _name(spans: Spans, types: np.ndarray, named: Spans, first: int) -> None:
    """Copy spans into `named` from `first` on, with types for their states."""
    for i in range(len(spans.start)):
        named.start[first + i], named.end[first + i] = spans.start[i], spans.end[i]
        named.state[first + i] = types[spans.state[i]]


@leaf
def _is_among(spans: Spans, by_start: Ragged, start: int, end: int, state: int) -> bool:
    for i in range(by_start.offsets[start], by_start.offsets[start + 1]):
        if spans.end[by_start.values[i]] == end and spans.state[by_start.values[i]] == state:
            return True
    return False


@subkernel
def _fix(
    grammar: Held[GrammarPart],
    findings: Findings,
    force: int,
    barred: Spans,
    by_start: Ragged,
    taken: np.ndarray,
    found: Spans,
    count: int,
) -> int:
    """Add to `found` the entities that the decoder must leave alone, and take their positions.
    Those are all, or if there is a `force`, those of its rules. Returns the new count."""
    types, shown, forces = grammar.value.types, grammar.value.shown, grammar.value.passes.force
    first, (starts, ends, states) = count, findings.entities
    for i in range(len(starts)):
        start, end, own = starts[i], ends[i], types[states[i]]
        found.start[count], found.end[count], found.state[count] = start, end, own
        if shown[states[i]] and (force < 0 or forces[findings.rule[i]] == force):
            count += not (
                _is_among(barred, by_start, start, end, own) or any_within(taken, start, end)
            )
    for i in range(first, count):
        for position in range(found.start[i], found.end[i]):
            taken[position] = True
    return count


@inlined
def _decode(
    book: Held[BookPart],
    grammars: tuple[Held[GrammarPart], Held[GrammarPart]],
    findings: tuple[Findings, Findings],
    layout: Layout,
    listed: np.ndarray,
    tags: np.ndarray,
    taken: np.ndarray,
    barred: Spans,
    settled: Spans,
) -> tuple[Decoded, Entries, Spans]:
    _, _, reader, clauses, decoder, _, from_findings, second_scorer, second_clauses = book.value
    size, none = len(layout.words), room_for_spans(0)
    if reader.words.first == reader.words.past:  # a grammar runs alone
        items = word_items(layout.edges, layout.words, empty_rows(len(layout.outlines)))
        nothing = Decoded(items, np.empty((0, 0), np.float32), no_bonuses(), none, np.empty(0))
        return nothing, Entries(none, none.start), none
    items, entries = read_items(reader, layout, listed, tags)
    for i in range(len(grammars)):
        parts, kin = grammars[i].value.parts, grammars[i].value.kin
        if len(parts) and len(findings[i].rule):
            items = extended(items, evidence(findings[i], parts, kin, size))
    scores, bonuses = score(decoder.scorer, derive(items, clauses))
    first = none
    if len(from_findings):
        # The first pass is free of constraints, so that they change nothing far from them.
        first = best_spans(decoder.lattice, scores, bonuses, layout.edges)
        items = extended(items, evidence_from_findings(layout, first, from_findings))
        more, more_bonuses = score(second_scorer, derive(items, second_clauses))
        scores += more
        bonuses = added(bonuses, more_bonuses)
    bonuses, found, probabilities = decode_around(
        decoder, scores, bonuses, layout.edges, taken, settled, barred
    )
    return Decoded(items, scores, bonuses, found, probabilities), entries, first


@subkernel
def _pass_on(
    grammar: Held[GrammarPart],
    proposed: Spans,
    learned: np.ndarray,
    ruling: Ruling,
    found: Spans,
    count: int,
) -> int:
    """Add to `found` the entities of the types that the book did not learn, unless they would cut
    one that is there, or have its extent. Returns the new count."""
    types, shown = grammar.value.types, grammar.value.shown
    (starts, ends, states), (given, barred, by_start, _) = proposed, ruling
    if not len(starts):
        return count
    cuts, end_of = np.zeros(len(given) + 1, np.bool_), np.full(len(given) + 1, 0, np.int32)
    for i in range(count):
        if found.state[i]:
            end_of[found.start[i]] = max(end_of[found.start[i]], found.end[i])
            for gap in range(found.start[i] + 1, found.end[i]):
                cuts[gap] = True
    for i in range(len(starts)):
        start, end, own = starts[i], ends[i], types[states[i]]
        found.start[count], found.end[count], found.state[count] = start, end, own
        if shown[states[i]] and not (
            learned[own] or cuts[start] or cuts[end] or end_of[start] == end
        ):
            count += not (
                _is_among(barred, by_start, start, end, own) or any_within(given, start, end)
            )
    return count
