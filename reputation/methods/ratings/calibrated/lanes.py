"""A Numba type for sixteen single-precision numbers that are worked on at once, one per class of rater.

LLVM vectorises long loops by itself, but not well loops as short as these. It compiles this type to
whatever vector instructions the processor has. Plain numbers mix with it as they do with NumPy's arrays.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from reputation.compiled import Function

Lanes: TypeAlias = Any
WIDTH = 16
_SINGLES, _INTEGERS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.IntType(32), WIDTH)
_FAST = ("nnan", "ninf", "nsz", "contract", "reassoc")


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
extending.register_model(_LanesType)(
    lambda models, kind: extending.models.PrimitiveModel(models, kind, _SINGLES)
)


def with_lanes(function: Function) -> Function:
    """Like `compiled.inlined`, but with no entry from Python, so that it can take and return lanes."""
    return cast(
        Function, extending.register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function)
    )


def _lowered(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Hand `emit` an instruction builder and the arguments, with any number copied to every lane."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def spread(value: Any, kind: Any) -> Any:
            if kind == _LANES:
                return value
            single = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_SINGLES(None), single, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, _INTEGERS(None))

        return emit(builder, *map(spread, arguments, signature.args))

    return lower


def _operator(name: str, instruction: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        return _LANES if _LANES in (left, right) else None

    lower = _lowered(lambda builder, *both: getattr(builder, instruction)(*both, flags=_FAST))
    for function in (getattr(operator, name), getattr(operator, f"i{name}")):
        extending.type_callable(function)(lambda context: typer)
        for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
            extending.lower_builtin(function, *kinds)(lower)


_operator("add", "fadd")
_operator("sub", "fsub")
_operator("mul", "fmul")
_operator("truediv", "fdiv")


def _unary(emit: Callable[..., Any], result: Any = _LANES) -> Any:
    return extending.intrinsic(lambda context, x: (result(x), _lowered(emit)))


def _binary(emit: Callable[..., Any]) -> Any:
    return extending.intrinsic(lambda context, x, y: (_LANES(x, y), _lowered(emit)))


def _llvm(name: str, result: Any = _SINGLES, *first: Any) -> Callable[..., Any]:
    """Emits a call to one of LLVM's own functions."""

    def emit(builder: Any, *lanes: Any) -> Any:
        kind = ir.FunctionType(result, [each.type for each in (*first, *lanes)])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
        return builder.call(function, [*first, *lanes], fastmath=_FAST)

    return emit


absolute, floor, sqrt = _unary(_llvm("fabs")), _unary(_llvm("floor")), _unary(_llvm("sqrt"))
larger, smaller, copysign = _binary(_llvm("maxnum")), _binary(_llvm("minnum")), _binary(_llvm("copysign"))
total = _unary(_llvm("vector.reduce.fadd", ir.FloatType(), ir.FloatType()(0)), types.float32)
largest = _unary(_llvm("vector.reduce.fmax", ir.FloatType()), types.float32)
spread = _unary(lambda builder, x: x)


@_unary
def power_of_two(builder: Any, whole: Any) -> Any:
    biased = builder.add(builder.fptosi(whole, _INTEGERS), _INTEGERS([127] * WIDTH))
    return builder.bitcast(builder.shl(biased, _INTEGERS([23] * WIDTH)), _SINGLES)


@_unary
def exponent(builder: Any, x: Any) -> Any:
    """The base 2 logarithm, rounded down."""
    biased = builder.lshr(builder.bitcast(x, _INTEGERS), _INTEGERS([23] * WIDTH))
    return builder.sitofp(builder.sub(biased, _INTEGERS([127] * WIDTH)), _SINGLES)


@_unary
def mantissa(builder: Any, x: Any) -> Any:
    """From 1 up to 2."""
    fraction = builder.and_(builder.bitcast(x, _INTEGERS), _INTEGERS([(1 << 23) - 1] * WIDTH))
    return builder.bitcast(builder.or_(fraction, _INTEGERS([127 << 23] * WIDTH)), _SINGLES)


def _access(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Hand `emit` the address of a block of sixteen in a contiguous row of singles or doubles."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (row, block, *lanes), kind = arguments, signature.args[0]
        vector = ir.VectorType(context.get_data_type(kind.dtype), WIDTH)
        start = builder.bitcast(context.make_array(kind)(context, builder, row).data, vector.as_pointer())
        address = builder.gep(start, [block])
        return emit(builder, address, builder.load(address, align=4), *lanes)

    return lower


def _load(builder: Any, address: Any, stored: Any) -> Any:
    return builder.fptrunc(stored, _SINGLES)


def _store(builder: Any, address: Any, stored: Any, lanes: Any) -> None:
    builder.store(builder.fpext(lanes, stored.type), address, align=4)


def _accumulate(builder: Any, address: Any, stored: Any, lanes: Any) -> None:
    builder.store(builder.fadd(stored, builder.fpext(lanes, stored.type)), address, align=4)


load = extending.intrinsic(lambda context, row, block: (_LANES(row, block), _access(_load)))
store = extending.intrinsic(lambda context, row, block, x: (types.void(row, block, x), _access(_store)))
accumulate = extending.intrinsic(
    lambda context, row, block, x: (types.void(row, block, x), _access(_accumulate))
)
