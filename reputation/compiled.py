"""How loops are compiled: cached on disk, and without the GIL so that passes run beside the stream."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiler(**options: Any) -> Callable[[Function], Function]:
    """A decorator like `compiled`, with further Numba options."""

    def decorate(function: Function) -> Function:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))

    return decorate


def compiled(function: Function) -> Function:
    return compiler()(function)


def in_place(function: Function) -> Function:
    """Compile a function that makes no arrays, and so can skip counting references to those it is given."""
    return compiler(_nrt=False)(function)


def inlined(function: Function) -> Function:
    """Like `in_place`, for a helper in a hot loop. A call would copy every array's description."""
    return compiler(_nrt=False, forceinline=True)(function)
