"""Markdown for the results, and progress for whoever waits."""

import sys
from collections.abc import Iterable, Sequence


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column names the rows, and the others hold figures."""
    alignment = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, alignment, *rows))


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def mebibytes(size: int) -> str:
    return f"{size / 2**20:,.0f} MiB"


def against(seconds: Iterable[float], peer: Iterable[float]) -> list[str]:
    """Each time, and in brackets how many times as fast as the peer's it is."""
    return [f"{own:.3g} ({theirs / own:.2f})" for own, theirs in zip(seconds, peer, strict=True)]
