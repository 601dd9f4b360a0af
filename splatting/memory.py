"""Moves lanes from and to arrays."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .lanes import FLOATS, LANES, int32, intrinsic, lanes_type


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), index)


def _run(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first = _address(context, builder, signature.args[0], values[0], cgutils.unpack_tuple(builder, values[1]))
    return builder.bitcast(first, FLOATS.as_pointer())


def _column(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    kind, (table, first, column) = signature.args[0], values[:3]
    last = builder.sub(builder.extract_value(context.make_array(kind)(context, builder, table).shape, 0), first.type(1))
    rows = [builder.add(first, first.type(lane)) for lane in range(LANES)]
    rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
    return [_address(context, builder, kind, table, [row, column]) for row in rows]


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """LANES neighbours in a contiguous float32 array, from a tuple index on. Bounds are not checked."""
    signature = lanes_type(array, types.UniTuple(types.intp, array.ndim))
    return signature, lambda context, builder, *call: builder.load(_run(context, builder, *call), align=4)


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _run(context, builder, signature, values), align=4)

    return types.void(array, types.UniTuple(types.intp, array.ndim), value), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Starts to bring an element into the cache. It may lie outside the array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_run(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[ir.IntType(32)] * 3])
        to_read, to_keep, as_data = map(int32, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, to_read, to_keep, as_data])

    return types.void(array, types.UniTuple(types.intp, array.ndim)), emit


@intrinsic
def gather(_: Any, table: Any, first: Any, column: Any) -> Any:
    """table[first : first + LANES, column]; lanes past the end stand for the last row."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = FLOATS(None)
        for lane, address in enumerate(_column(context, builder, signature, values)):
            result = builder.insert_element(result, builder.load(address), int32(lane))
        return result

    return lanes_type(table, types.intp, types.intp), emit


@intrinsic
def scatter(_: Any, table: Any, first: Any, column: Any, value: Any) -> Any:
    """The inverse of `gather`; lanes past the end have no effect."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for lane, address in reversed(list(enumerate(_column(context, builder, signature, values)))):
            builder.store(builder.extract_element(values[3], int32(lane)), address)

    return types.void(table, types.intp, types.intp, value), emit
