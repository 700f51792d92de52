"""SIMD vectors of up to a cache line, for kernels that treat all the columns of a row alike.

Numba keeps the sums of a short inner loop in memory; these stay in registers, for any number of columns. The gain is
measured in docs/benchmarks.md. Vectors add, subtract and multiply, with each other or with a number on the right.
Indexes count a contiguous array flat.
"""

import operator
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, models, overload, register_model

from nodecast.core.arrays import Array
from nodecast.core.kernel import call_llvm
from nodecast.core.threads import over_range

LINE = 64  # bytes in a cache line
_POOLED = 1 << 28  # bytes
_INT32 = ir.IntType(32)


def aligned_empty(rows: int, columns: int, dtype: Any) -> Array:
    """An array that starts on a cache line, so that rows of 16, 32 or 64 bytes never straddle two.

    Arrow's pool reuses what was freed. NumPy takes fresh pages, whose faults cost more than a pass over them, but it
    gives them back at once, which matters more for the largest arrays.
    """
    import pyarrow as pa

    if (size := rows * columns * np.dtype(dtype).itemsize) <= _POOLED:
        return np.frombuffer(pa.allocate_buffer(size), dtype).reshape(rows, columns)
    buffer = np.empty(size + LINE, np.uint8)
    return buffer[-buffer.ctypes.data % LINE :][:size].view(dtype).reshape(rows, columns)


def aligned_zeros(rows: int, columns: int, dtype: Any) -> Array:
    zeros = aligned_empty(rows, columns, dtype)
    over_range(lambda start, stop: zeros[start:stop].fill(0), rows, 1 + columns // 16)
    return zeros


class _Vector(numba.types.Type):
    def __init__(self, dtype: Any, count: int | None = None) -> None:
        self.dtype, self.count = dtype, count or LINE * 8 // dtype.bitwidth
        super().__init__(f"Vector({dtype}, {self.count})")


class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.count))


register_model(_Vector)(_Model)


def _broadcast(builder: Any, value: Any, count: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, _INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, count)(None))


def _access(context: Any, builder: Any, array: Any, vector: _Vector, arguments: Any) -> tuple[Any, Any, str]:
    """The address of `array[index]`, the mask of the first `count` elements, and LLVM's name for their type."""
    data = context.make_array(array)(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(data, [arguments[1]]), context.get_value_type(vector).as_pointer())
    numbers = ir.VectorType(_INT32, vector.count)(list(range(vector.count)))
    mask = builder.icmp_signed("<", numbers, _broadcast(builder, builder.trunc(arguments[2], _INT32), vector.count))
    return address, mask, f"v{vector.count}f{array.dtype.bitwidth}.p0"


def _generate_load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address, mask, suffix = _access(context, builder, signature.args[0], signature.return_type, arguments)
    vector = context.get_value_type(signature.return_type)
    return call_llvm(builder, f"llvm.masked.load.{suffix}", vector, address, _INT32(1), mask, vector(None))


def _load(typing_context: Any, array: Any, index: Any, count: Any) -> Any:
    return _Vector(array.dtype)(array, numba.int64, numba.int64), _generate_load


def _load_span(typing_context: Any, array: Any, index: Any, count: Any, span: Any) -> Any:
    return _Vector(array.dtype, len(span))(array, numba.int64, numba.int64, span), _generate_load


def _store(typing_context: Any, array: Any, index: Any, count: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, mask, suffix = _access(context, builder, array, vector, arguments)
        # A masked store is slow on many processors, so a full line does without.
        is_full = builder.icmp_signed(">=", arguments[2], arguments[2].type(vector.count))
        with builder.if_else(is_full) as (full, part):
            with full:
                builder.store(arguments[3], address, align=1)
            with part:
                call_llvm(builder, f"llvm.masked.store.{suffix}", ir.VoidType(), arguments[3], address, _INT32(1), mask)
        return context.get_dummy_value()

    return numba.void(array, numba.int64, numba.int64, _Vector(array.dtype, vector.count)), generate


def _arithmetic(function: Any, opcode: str) -> None:
    def typed(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            other = arguments[1] if right == left else _broadcast(builder, arguments[1], left.count)
            return getattr(builder, opcode)(arguments[0], other, flags=("contract",))

        return left(left, left if right == left else left.dtype), generate

    apply: Any = intrinsic(typed)
    overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, _Vector) else None)


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")

load: Any = intrinsic(_load)
"""`load(array, index, count)`: as many of the `count` entries from `index` on as fill a cache line, then zeros."""
load_span: Any = intrinsic(_load_span)
"""`load` of a vector as long as a fourth argument, a tuple. Even a masked element makes its cache line load."""
store: Any = intrinsic(_store)
"""`store(array, index, count, vector)` writes the entries that `load` reads."""
