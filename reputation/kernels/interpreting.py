"""Runs a kernel as plain Python, for as long as that is quicker than compiling it.

Compiling all that a score needs takes twenty times as long as interpreting it on a hundred rows. Numbers
are given the types that Numba would give them, and where Python would still differ, the kernel is compiled.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from types import FunctionType
from typing import Any

import numpy as np

MOST_ELEMENTS = 20_000
"""A call with a larger array is compiled at once."""
PATIENCE_SECONDS = 1
"""About what compiling a kernel takes. One that has been interpreted for this long is compiled after all."""

_spent: defaultdict[Any, float] | None = None
"""The seconds for which each kernel has been interpreted, while that is allowed."""
_within_kernel = ContextVar("within_kernel", default=False)


@contextmanager
def small_calls_interpreted() -> Iterator[None]:
    """For a command that will soon end. It holds for every thread, and for kernels that are not cached."""
    global _spent
    before, _spent = _spent, defaultdict(float)
    try:
        yield
    finally:
        _spent = before


def allow_interpreting(kernel: Any) -> None:
    """Numba asks `_compile_for_args` what to call, whenever it has no code for the arguments' types."""

    def choose(*arguments: Any) -> Any:
        if _within_kernel.get():
            return _as_python(kernel.py_func)
        if _spent is None or _spent[kernel] > PATIENCE_SECONDS or kernel._cache._cache_file._load_index():
            return compile_for(*arguments)
        is_small = all(array.size <= MOST_ELEMENTS for array in _arrays(arguments))
        return partial(_interpret, kernel, _spent) if is_small else compile_for(*arguments)

    compile_for, kernel._compile_for_args = kernel._compile_for_args, choose


def _interpret(kernel: Any, spent: defaultdict[Any, float], *arguments: Any) -> Any:
    saved = [(array, array.copy()) for array in _arrays(arguments) if array.flags.writeable]
    began, outside = time.thread_time(), _within_kernel.set(True)
    try:
        return _as_returned(_as_python(kernel.py_func)(*map(_as_in_numba, arguments)))
    except Exception:  # Python raises where compiled code gives NaN, or has widened an integer.
        spent[kernel] = math.inf
    finally:
        _within_kernel.reset(outside)
        spent[kernel] += time.thread_time() - began
    for array, before in saved:
        array[...] = before
    return kernel(*arguments)


@cache
def _as_python(function: FunctionType) -> Callable[..., Any]:
    """The function with Numba's types for its constants. Only hashes, in `uint64`, may overflow."""
    code = function.__code__.replace(co_consts=_as_in_numba(function.__code__.co_consts))
    names = {
        name: _as_in_numba(value) for name, value in function.__globals__.items() if name in code.co_names
    }
    names["prefetch"] = lambda array, index: None
    plain = FunctionType(code, names, function.__name__, function.__defaults__, function.__closure__)
    return np.errstate(all="ignore", over="ignore" if "uint64" in code.co_names else "raise")(plain)


def _as_in_numba(value: Any) -> Any:
    """NumPy gives a Python number the type of the other operand, where Numba takes it as 64 bits wide."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_as_in_numba, value))
    if isinstance(value, np.dtype) and value.names:
        return np.dtype((_Record, value))
    if isinstance(value, np.ndarray) and value.dtype.names:
        return value.view(_as_in_numba(value.dtype))
    return np.array(value)[()] if type(value) in (int, float) else value


def _as_returned(value: Any) -> Any:
    """Compiled code gives Python its own numbers."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_as_returned, value))
    return value.item() if isinstance(value, np.number | np.bool_) else value


def _arrays(value: Any) -> list[Any]:
    if isinstance(value, tuple):
        return [array for each in value for array in _arrays(each)]
    return [value] if isinstance(value, np.ndarray) else []


class _Record(np.void):  # type: ignore[misc]
    """Its fields are attributes, even one that has the name of a method, such as `item`."""

    def __getattribute__(self, name: str) -> Any:
        is_field = name in super().__getattribute__("dtype").fields
        return self[name] if is_field else super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value
