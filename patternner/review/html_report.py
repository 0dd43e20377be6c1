"""The report of `rules export --to html`: rules and examples as one page that loads nothing."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from html import escape

from patternner.book.contents import Book
from patternner.book.listing import ListedRule, section_note
from patternner.render.html import rule_figures
from patternner.review.concordances.quotations import Quotation, spell_piece
from patternner.review.concordances.survey import Survey, Usage
from patternner.rules.describe import describe
from patternner.rules.spell import spell_rule

_STYLE = """
:root { color-scheme: light dark; --soft: #6b7280; --line: #8884; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 82rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th { position: sticky; top: 0; background: Canvas; text-align: left }
th, td { padding: .5rem .6rem; border-bottom: 1px solid var(--line); vertical-align: top }
code { font: 14px ui-monospace, monospace; overflow-wrap: anywhere }
td > code { font-weight: 600 }
td p, ul { margin: .25rem 0 0 }
ul { padding-left: 1.2rem; font-size: 14px }
li.right { list-style: "✓ " }
li.wrong { list-style: "✗ " }
mark { background: #3b82f630; color: inherit; border-radius: 3px; padding: 0 2px }
li.wrong mark { background: #ef444430 }
.figure { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.soft { color: var(--soft) }
.id { font: 13px/1.7 ui-monospace, monospace; color: var(--soft) }
.accept, .pin { color: #16a34a; font-weight: 600 }
.reject { color: #dc2626; font-weight: 600 }
"""


def as_html(title: str, book: Book, entries: Sequence[ListedRule], survey: Survey | None) -> bytes:
    summary, verdicts = book.summary, Counter(entry.verdict or "unreviewed" for entry in entries)
    facts = [
        f"Mined from {summary.tokens:,} tokens in the language {book.language}, for the types "
        f"{', '.join(sorted(summary.types))}.",
        f"This report has {len(entries):,} of the book's lines: "
        f"{', '.join(f'{kind} {number:,}' for kind, number in verdicts.most_common())}.",
        "Support is how often a rule was right where it was mined, and confidence what share of "
        "its matches that was.",
        f"Examples quote the corpus that was named. {survey.caveat}" if survey else "",
    ]
    figures = ["weight", "support", "confidence", *(["precision"] if survey else [])]
    usages = survey.usages if survey else [None] * len(entries)
    page = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">",
        '<meta name="viewport" content="width=device-width">',
        f"<title>Rules of {escape(title)}</title><style>{_STYLE}</style>",
        f"<h1>Rules of {escape(title)}</h1><p>{escape(' '.join(facts))}</p>",
        "<table><thead><tr><th>id<th>rule",
        *(f'<th class="figure">{name}' for name in figures),
        "<th>verdict</thead><tbody>",
        *map(partial(_row, book), entries, usages),
        "</tbody></table></html>\n",
    ]
    return "\n".join(page).encode(errors="replace")


def _row(book: Book, entry: ListedRule, usage: Usage | None) -> str:
    rule, figures, quotations = entry.rule, rule_figures(entry.rule), ""
    if usage:
        counts = f'<br><span class="soft">{usage.right:,} of {usage.matches:,}</span>'
        figures.append(f"{usage.precision:.0%}{counts}" if usage.matches else "no match")
        items = [_quotation(example, "right") for example in usage.examples]
        items += [_quotation(example, "wrong") for example in usage.counter_examples]
        quotations = f"<ul>{''.join(items)}</ul>" if items else ""
    return (
        f'<tr id="r{entry.id}"><td class="id">{entry.id}<td><code>{escape(spell_rule(rule))}</code>'
        f'<span class="soft"> {section_note(rule)}</span>'
        f'<p class="soft">{escape(describe(rule, book.lists))}</p>{quotations}'
        + "".join(f'<td class="figure">{figure}' for figure in figures)
        + f'<td><span class="{entry.verdict}">{entry.verdict}</span><p>{escape(entry.note)}</p>'
    )


def _quotation(quotation: Quotation, side: str) -> str:
    text = "".join(
        escape(piece) if isinstance(piece, str) else f"<mark>{escape(spell_piece(piece))}</mark>"
        for piece in quotation.pieces
    )
    if quotation.annotation:
        text += f' <span class="soft">corpus: {escape(quotation.annotation)}</span>'
    return f'<li class="{side}" title="{escape(quotation.document)}">{text}'
