"""The commands `patternner cache` and `patternner cache clear`."""

import click

from patternner.cli.commands import Commands
from patternner.cli.console import count
from patternner.files.terminal import safe


@click.group(cls=Commands, invoke_without_command=True)
@click.pass_context
def app(context: click.Context) -> None:
    """Show where compiled books are kept, or clear them."""
    from patternner.files import cache

    if not context.invoked_subcommand:
        sizes = [path.stat().st_size for path in cache.entries()]
        print(safe(f"{cache.folder()}: {_amount(sizes)}"))


@app.add()
def clear() -> None:
    """Delete them all, and with them the names that compiled books quote."""
    from patternner.files import cache

    print(safe(f"Deleted {_amount(cache.clear())}, from {cache.folder()}."))


def _amount(sizes: list[int]) -> str:
    return f"{count(len(sizes), 'entry', 'entries')}, {sum(sizes) / 1e6:,.1f} MB"
