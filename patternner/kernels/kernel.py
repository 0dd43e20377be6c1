"""The one way that hot loops are compiled, and kept from one run to the next."""

import logging
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache as remembered
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from patternner.files import cache

P = ParamSpec("P")
R = TypeVar("R")

# Sums may be reordered so that they vectorise, but infinities keep their meaning.
_FAST = {"reassoc", "contract", "nsz"}
_OPTIONS = {"error_model": "numpy", "fastmath": _FAST, "no_cfunc_wrapper": True}
_IMPORT = re.compile(r"^from (patternner[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = _Cache(function)
    return compiled


def subkernel(function: Callable[P, R]) -> Callable[P, R]:
    """A part of a kernel. It compiles sooner, since it needs no way in from Python."""
    return register_jitable(**_OPTIONS)(function)


def leaf(function: Callable[P, R]) -> Callable[P, R]:
    """A subkernel that makes no array and returns none, and so need not count references."""
    return register_jitable(_nrt=False, **_OPTIONS)(function)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A step of a kernel that runs so often that a call would cost more than its work, or that
    only calls large kernels, which each further level of calls would compile again."""
    return numba.njit(inline="always")(function)


class _Cache(caching.NullCache):
    """Numba's own cache looks only at a kernel's own file, so it misses a change to a kernel that
    this one calls. It also imports the whole compiler before it loads anything."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module, self._name = function.__module__, function.__name__
        # Now, because the files may be edited or upgraded before the kernel is first called.
        self._sources = list(map(_source, sorted(_depended_on(self._module))))

    def load_overload(self, signature: Any, context: Any) -> Any:
        if data := cache.fetch(self._entry(signature, context)):
            rtsys.initialize(context)
            # A signature names its tuples' classes but not their modules, which upgrades move.
            with suppress(ImportError, AttributeError):
                return compiler.CompileResult._rebuild(context, *pickle.loads(data))
        _announce()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # these are addresses in this process
            entry = self._entry(signature, result.target_context)
            cache.keep(entry, serialize.dumps(result._reduce()))

    def _entry(self, signature: Any, context: Any) -> str:
        machine = sys.version, numba.__version__, context.codegen().magic_tuple()
        parts = [self._module, repr((signature, machine)), *self._sources]
        return f"{self._name}-{cache.key(parts)}"


@remembered
def _announce() -> None:
    message = "Compiling the engine for this task. It takes up to a minute, the first time only."
    logging.getLogger("patternner").warning(message)


@remembered
def _depended_on(module: str) -> frozenset[str]:
    """A module with kernels, what it imports, and the same for those that have kernels too."""
    imported = {
        name
        for home, names in _IMPORT.findall(_source(module))
        for name in (home, *(f"{home}.{part}" for part in re.findall(r"\w+", names)))
        if name in sys.modules and not hasattr(sys.modules[name], "__path__")
    }
    further = (_depended_on(name) for name in imported if __name__ in _source(name))
    return frozenset({module, *imported}.union(*further))


@remembered
def _source(module: str) -> str:
    return Path(str(sys.modules[module].__file__)).read_text("utf-8")
