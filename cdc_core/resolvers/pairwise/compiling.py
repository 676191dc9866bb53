"""How this package's loops are compiled. Unlike the streaming resolver's, they allocate arrays."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Any:
    try:
        return njit(cache=True)(function)
    except RuntimeError:  # there is no folder to cache the code in
        return njit(function)
