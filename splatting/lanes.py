"""A SIMD value for numba: LANES float32 numbers that are computed on at once.

LLVM's loop vectoriser gives up on loops as short as a splat is wide, so the kernels spell their vectors out.
This is portable LLVM IR, which becomes NEON or AVX. `+ - * /` work on lanes, and spread plain numbers over them.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

LANES = 8
FLOATS: Any = ir.VectorType(ir.FloatType(), LANES)
_INTS: Any = ir.VectorType(ir.IntType(32), LANES)
# 2^x interpolated at the Chebyshev points of [-0.5, 0.5], highest power first.
_EXP2_POLYNOMIAL = (0.00133908634, 0.00967603192, 0.0555035711, 0.240221075, 0.693147188, 1.00000008)

Lanes = Any  # exists in compiled code only


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that only other compiled functions call; theirs is the cache that holds it."""
    options: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return numba.njit(error_model="numpy", **options)(function)


class _LanesType(types.Type):
    """The numba type of a SIMD value."""


lanes_type = _LanesType("Lanes")
extending.register_model(_LanesType)(lambda manager, kind: extending.models.PrimitiveModel(manager, kind, FLOATS))


def int32(index: int) -> Any:
    return ir.IntType(32)(index)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == lanes_type:
        return value
    single = builder.insert_element(FLOATS(None), context.cast(builder, value, kind, types.float32), int32(0))
    return builder.shuffle_vector(single, single, _INTS(None))


def _register(name: Any, emit: Callable[..., Any], arity: int, result: Any = lanes_type) -> None:
    """Make `name`, called on lanes and numbers, compile to what `emit` builds."""

    def infer(*kinds: Any) -> Any:
        return result if lanes_type in kinds else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_spread(context, builder, *pair) for pair in zip(values, signature.args, strict=True)))

    typers = {1: lambda a: infer(a), 2: lambda a, b: infer(a, b), 4: lambda a, b, c, d: infer(a, b, c, d)}
    extending.type_callable(name)(lambda _: typers[arity])
    for place in range(min(arity, 2)):
        kinds = [types.Number] * place + [_LanesType] + [types.Any] * (arity - place - 1)
        extending.lower_builtin(name, *kinds)(lower)


def _operation(arity: int, result: Any = lanes_type) -> Callable[[Callable[..., Any]], Any]:
    return lambda emit: _register(emit, emit, arity, result) or emit


def _llvm(builder: Any, name: str, *values: Any) -> Any:
    signature = ir.FunctionType(FLOATS, [FLOATS] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32"), values)


_register(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]), 2)
_register(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]), 2)
_register(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]), 2)
_register(operator.truediv, lambda builder, a, b: builder.fdiv(a, b), 2)
sqrt = _operation(1)(lambda builder, a: _llvm(builder, "sqrt", a))
floor = _operation(1)(lambda builder, a: _llvm(builder, "floor", a))
# These two return their other argument for a NaN.
minimum = _operation(2)(lambda builder, a, b: _llvm(builder, "minnum", a, b))
maximum = _operation(2)(lambda builder, a, b: _llvm(builder, "maxnum", a, b))


@_operation(4)
def if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@_operation(1, types.float32)
def total(builder: Any, a: Any) -> Any:
    """The sum over lanes, in an order that is fixed on compiling."""
    signature = ir.FunctionType(ir.FloatType(), [ir.FloatType(), FLOATS])
    reduce = cgutils.get_or_insert_function(builder.module, signature, f"llvm.vector.reduce.fadd.v{LANES}f32")
    return builder.call(reduce, [ir.FloatType()(-0.0), a], fastmath=["reassoc"])


@_operation(2)
def pair_sums(builder: Any, a: Any, b: Any) -> Any:
    """a0 + a1, a2 + a3, ..., b0 + b1, ..."""
    even, odd = (builder.shuffle_vector(a, b, _INTS(list(range(start, 2 * LANES, 2)))) for start in (0, 1))
    return builder.fadd(even, odd)


@_operation(1)
def negative(builder: Any, a: Any) -> Any:
    """-|a|"""
    return builder.bitcast(builder.or_(builder.bitcast(a, _INTS), _INTS([-(2**31)] * LANES)), FLOATS)


@_operation(1)
def exp2(builder: Any, x: Any) -> Any:
    """2^x = 2^round(x) p(x - round(x)), to 3e-7 for |x| < 126 and meaningless beyond."""
    rounder = FLOATS([1.5 * 2**23] * LANES)  # adding it leaves round(x) in the lowest bits
    rounded = builder.fadd(x, rounder)
    fraction = builder.fsub(x, builder.fsub(rounded, rounder))
    power = FLOATS([_EXP2_POLYNOMIAL[0]] * LANES)
    for coefficient in _EXP2_POLYNOMIAL[1:]:
        power = _llvm(builder, "fmuladd", power, fraction, FLOATS([coefficient] * LANES))
    exponent = builder.shl(builder.bitcast(rounded, _INTS), _INTS([23] * LANES))
    return builder.bitcast(builder.add(builder.bitcast(power, _INTS), exponent), FLOATS)


def intrinsic(function: Callable[..., Any]) -> Any:
    return extending.intrinsic(function)


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return lanes_type(number), lambda context, builder, _, values: _spread(context, builder, values[0], number)


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0, 1, 2, ..."""
    return lanes_type(), lambda *_: FLOATS([float(lane) for lane in range(LANES)])
