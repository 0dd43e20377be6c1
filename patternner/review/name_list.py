"""The names of some texts with their mentions, in the order in which they are worth reviewing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from patternner.document import Document, Entity, Span, overlap_test
from patternner.formats.anchors import context
from patternner.names.revision import Reviser, containment_test, without_overlaps
from patternner.names.spelling import NameSearch, spell_name
from patternner.names.verdicts import RETYPE, NameVerdict

DOUBTFUL = 0.7
"""A mention that scores less is doubtful. In TEI its tag has cert="low"."""


class Mention(NamedTuple):
    """One place where a name stands, tagged or not."""

    name: str
    document: Document
    start: int
    end: int
    entity: Entity | None = None
    """Its tag, as the verdicts leave it."""
    proposal: Entity | None = None
    """What the book's rules alone find there."""
    verdict: NameVerdict | None = None
    """The one that holds here: on this mention, or else on the name."""
    is_given: bool = False
    """Whether a person tagged it in the input."""
    is_deleted: bool = False
    """Whether its added tag was deleted from the file."""
    ids: tuple[str, ...] = ()
    """Its id, or all those that it might have."""

    @property
    def id(self) -> str:
        return f"{self.document.id}:{self.start}"

    @property
    def context(self) -> tuple[str, str]:
        """Some words before it and after it, each on one line and with any blank beside it."""
        text = self.document.text
        before, after = context(text, self.start, self.end)
        return (
            before + " " * bool(before and text[self.start - 1].isspace()),
            " " * bool(after and text[self.end].isspace()) + after,
        )

    @property
    def is_open(self) -> bool:
        """Whether no person has decided on it."""
        has_verdict = self.verdict and (self.entity or self.verdict.kind != RETYPE)
        return not (has_verdict or self.is_given or self.is_deleted)

    @property
    def decision(self) -> str:
        """Who decided on it, if anybody did."""
        if self.is_given or self.is_deleted:
            return "in the input" if self.is_given else "tag deleted"
        if not (verdict := self.verdict) or self.is_open:
            return ""
        return f"{verdict.kind.removesuffix('e')}ed {'here' if verdict.mention else 'everywhere'}"

    @property
    def score(self) -> float | None:
        """A tag from an earlier run has the score that the book gives it now."""
        scored = (e for e in (self.entity, self.proposal) if e and e.score is not None)
        return next((e.score for e in scored if self.entity and e.type == self.entity.type), None)


class FoundName(NamedTuple):
    """A name, and every place where it stands outside a longer one."""

    name: str
    mentions: Sequence[Mention]
    verdict: NameVerdict | None
    """The verdict on it everywhere."""

    @property
    def types(self) -> dict[str, int]:
        """How often it is tagged with each type, the commonest first."""
        return dict(Counter(m.entity.type for m in self.mentions if m.entity).most_common())

    @property
    def untagged(self) -> int:
        """The mentions that have no tag, and that nobody refused."""
        return sum(mention.is_open and not mention.entity for mention in self.mentions)

    @property
    def score(self) -> float | None:
        """The lowest among its tags that nobody has decided on."""
        scores = (mention.score for mention in self.mentions if mention.is_open)
        return min((score for score in scores if score is not None), default=None)

    @property
    def ids(self) -> list[str]:
        return sorted({ref for mention in self.mentions for ref in mention.ids})

    @property
    def is_open(self) -> bool:
        """Whether it still needs a verdict."""
        return not self.verdict and any(mention.is_open for mention in self.mentions)

    @property
    def doubts(self) -> list[str]:
        """Why it deserves a look, in a few words for each reason."""
        score, has_refusals = self.score, any(not (m.is_open or m.entity) for m in self.mentions)
        reasons = {
            "several types": len(self.types) > 1,
            "not always tagged": self.untagged > 0 or has_refusals,
            "low score": score is not None and score < DOUBTFUL,
        }
        doubts = [reason for reason, holds in reasons.items() if holds and self.is_open]
        return doubts + ["ambiguous id"] * any(mention.ids[1:] for mention in self.mentions)

    @property
    def expected_errors(self) -> float:
        """How many of its open mentions are likely to be wrong: those that differ from the rest,
        and for the others, what their scores lack of certainty."""
        tags = Counter(mention.entity and mention.entity.type for mention in self.mentions)
        usual = tags.most_common(1)[0][0]
        return sum(
            1 if (mention.entity and mention.entity.type) != usual else 1 - (mention.score or 1)
            for mention in self.mentions
            if mention.is_open
        )


def in_review_order(names: Iterable[FoundName]) -> list[FoundName]:
    """The names with doubts first and those that are decided last, each by its likely errors."""
    return sorted(
        names,
        key=lambda found: (
            not found.doubts,
            not found.is_open,
            -found.expected_errors,
            -len(found.mentions),
            found.name,
        ),
    )


def mentions_in(
    given: Document,
    annotated: Document,
    found: Sequence[Entity],
    search: NameSearch,
    reviser: Reviser,
) -> Iterator[Mention]:
    """Each entity of a text, each that a verdict took away, and each other place of some names."""
    entities = {Span(*entity[:2]): entity for entity in reversed(annotated.entities)}
    proposals = {Span(*entity[:2]): entity for entity in reversed(found)}
    by_hand = {entity[:2] for entity in given.without_automatic().entities}
    is_inside = containment_test([*annotated.entities, *given.unannotated_passages])
    is_deleted, ambiguous = overlap_test(given.refused), dict(annotated.ambiguous)
    places = [span for span, _ in search.find(given.text) if not is_inside(span)]
    spans = {*entities, *without_overlaps(reviser.of_whole_tokens(given, places))}
    verdicts = reviser.verdicts_in(given, {*spans, *proposals})
    spans.update(span for span in proposals if span in verdicts or not is_inside(span))
    for span in sorted(spans):
        entity = entities.get(span)
        yield Mention(
            spell_name(given.text[span.start : span.end], reviser.language),
            annotated,
            *span,
            entity,
            proposals.get(span),
            None if span in by_hand else verdicts.get(span),
            is_given=span in by_hand,
            is_deleted=not entity and is_deleted(*span),
            ids=(entity.ref,) if entity and entity.ref else ambiguous.get(span, ()),
        )
