"""The commands `patternner cache` and `patternner cache clear`."""

import typer

from patternner.cli.console import count
from patternner.files.terminal import safe

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    """Show where compiled books and kernels are kept, or clear them."""
    from patternner.files import cache

    if not context.invoked_subcommand:
        sizes = [path.stat().st_size for path in cache.entries()]
        print(safe(f"{cache.folder()}: {_amount(sizes)}"))


@app.command()
def clear() -> None:
    """Delete them all, and with them the names that compiled books quote."""
    from patternner.files import cache

    print(safe(f"Deleted {_amount(cache.clear())}, from {cache.folder()}."))


def _amount(sizes: list[int]) -> str:
    return f"{count(len(sizes), 'entry', 'entries')}, {sum(sizes) / 1e6:,.1f} MB"
