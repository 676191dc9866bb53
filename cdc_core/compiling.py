"""Compiling the inner loops of extraction and the resolvers."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any], **options: object) -> Any:
    """The code is cached beside the package, or in the user's cache."""
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # neither folder can be written to
        return njit(**options)(function)
