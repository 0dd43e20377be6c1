"""Libraries that are imported when they are first used.

Each takes longer to import than a short text takes to annotate, and plain text needs neither. The
modules that such a run imports take them from here, and keep them out of what runs at import.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

__all__ = ["np", "regex"]


class _LazyModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        """A name is looked up here only once."""
        value = vars(self)[name] = getattr(import_module(self.__name__), name)
        return value


if TYPE_CHECKING:
    import numpy as np
    import regex
else:
    np, regex = _LazyModule("numpy"), _LazyModule("regex")
