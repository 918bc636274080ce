"""How loops are compiled: cached on disk, and without the GIL so that passes run beside the stream."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from reputation.kernels.interpreting import allow_interpreting

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _sources_digest() -> str:
    """A digest of the whole package, since a kernel may hold code and constants from any module of it."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def compiler(**options: Any) -> Callable[[Function], Function]:
    """A decorator like `compiled`, with further Numba options."""

    def decorate(function: Function) -> Function:
        kernel = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
        # Numba watches only the kernel's own file. It drops a cache of another version before unpickling
        # it, which matters because an old one may name types that are gone.
        kernel._cache._cache_file._version += f"+{_sources_digest()}"
        allow_interpreting(kernel)
        return cast(Function, kernel)

    return decorate


def compiled(function: Function) -> Function:
    return compiler()(function)


def in_place(function: Function) -> Function:
    """Compile a function that makes no arrays, and so can skip counting references to those it is given."""
    return compiler(_nrt=False)(function)


def summing(function: Function) -> Function:
    """Like `in_place`, but sums may be taken in any order, so the compiler can use vector instructions."""
    return compiler(_nrt=False, fastmath={"reassoc", "contract", "arcp", "nsz", "nnan"})(function)


def inlined(function: Function) -> Function:
    """Like `in_place`, for a helper in a hot loop. A call would copy every array's description."""
    return compiler(_nrt=False, forceinline=True)(function)


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        row = context.cast(builder, arguments[1], index, numba.intp)
        offset = builder.mul(row, builder.extract_value(view.strides, 0))
        address = builder.gep(builder.bitcast(view.data, cgutils.voidptr_t), [offset])
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # To read, into every level of cache, as data.
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *flags]
        )

    return numba.void(array, index), generate


prefetch: Callable[[Any, Any], None] = _prefetch
"""In compiled code, start fetching `array[index]` from memory. It changes nothing, even out of bounds."""
