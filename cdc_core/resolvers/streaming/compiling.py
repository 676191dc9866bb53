"""How the inner loops are compiled. They allocate nothing, so they run without reference counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Callable[..., Any]) -> Any:
    """For a function that Python calls. The code is cached beside the package, or in the user's cache."""
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither folder can be written to
        return njit(**_OPTIONS)(function)


def inner(function: Callable[..., Any]) -> Any:
    """For a function that only compiled code may call. It compiles sooner, and is cached with its caller."""
    return njit(no_cpython_wrapper=True, **_OPTIONS)(function)


@intrinsic
def lowest_bit(_context: Any, _word: Any) -> Any:
    """The position of the lowest set bit of an int64."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


@inner
def scramble(value: int) -> int:
    """SplitMix64's output function: 63 well-mixed bits."""
    bits: Any = np.uint64(value) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed: Any = np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))
    return mixed
