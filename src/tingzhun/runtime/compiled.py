"""Compiling the inner loops with Numba."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import config, njit

from tingzhun.runtime.cache import cache_root

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba keeps its machine code beside the source or, failing that, in a folder of its own.
if not os.access(Path(__file__).parent, os.W_OK):
    vars(config)["CACHE_DIR"] = vars(config)["CACHE_DIR"] or str(cache_root() / "numba")


def compiled(function: Function) -> Function:
    """Compile a function at its first call, and keep the result if any folder can be written."""
    try:
        return cast(Function, njit(cache=True, nogil=True)(function))
    except RuntimeError:
        return cast(Function, njit(nogil=True)(function))
