"""Importing the libraries that only some formats need, and that are installed as extras."""

from importlib import import_module
from typing import Any

from patternner.errors import PatternnerError


def import_extra(module: str, extra: str, otherwise: str = "") -> Any:
    """The module, or an error that names its extra. `otherwise` says how to do without it."""
    try:
        return import_module(module)
    except ImportError:
        raise PatternnerError(
            f"this format needs {module.partition('.')[0]}. Run: pip install 'patternner[{extra}]'"
            + (f", or {otherwise}." if otherwise else "")
        ) from None
