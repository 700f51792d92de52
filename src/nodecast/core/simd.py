"""A cache line of numbers held in registers, for kernels that treat all the columns of a row alike.

Numba keeps the sums of a short inner loop in memory; these stay in vector registers, for any number of columns.
Lanes add, subtract and multiply, with each other or with a number on the right. Indexes count a contiguous array flat.
"""

import operator
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from nodecast.core.arrays import Array

LINE = 64  # bytes
_WORD = ir.IntType(32)


def aligned_zeros(rows: int, columns: int, dtype: Any) -> Array:
    """Zeros that start on a cache line, so that rows of 16, 32 or 64 bytes never straddle two."""
    size = np.dtype(dtype).itemsize
    spare = np.zeros(rows * columns + LINE // size, dtype)
    skip = -spare.ctypes.data % LINE // size
    return spare[skip : skip + rows * columns].reshape(rows, columns)


class _Lanes(numba.types.Type):
    def __init__(self, dtype: Any, count: int | None = None) -> None:
        self.dtype, self.count = dtype, count or LINE * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype}, {self.count})")


class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


register_model(_Lanes)(_Model)


def _spread(builder: Any, value: Any, count: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, _WORD(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_WORD, count)(None))


def _access(context: Any, builder: Any, array: Any, lanes: _Lanes, arguments: Any) -> tuple[Any, Any, str]:
    """The address of `array[index]`, the mask of the first `count` lanes, and LLVM's name for their type."""
    data = context.make_array(array)(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(data, [arguments[1]]), context.get_value_type(lanes).as_pointer())
    numbers = ir.VectorType(_WORD, lanes.count)(list(range(lanes.count)))
    mask = builder.icmp_signed("<", numbers, _spread(builder, builder.trunc(arguments[2], _WORD), lanes.count))
    return address, mask, f"v{lanes.count}f{array.dtype.bitwidth}.p0"


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _generate_load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address, mask, suffix = _access(context, builder, signature.args[0], signature.return_type, arguments)
    vector = context.get_value_type(signature.return_type)
    return _call(builder, f"llvm.masked.load.{suffix}", vector, address, _WORD(1), mask, vector(None))


def _load(typing_context: Any, array: Any, index: Any, count: Any) -> Any:
    return _Lanes(array.dtype)(array, numba.int64, numba.int64), _generate_load


def _load_span(typing_context: Any, array: Any, index: Any, count: Any, span: Any) -> Any:
    return _Lanes(array.dtype, len(span))(array, numba.int64, numba.int64, span), _generate_load


def _store(typing_context: Any, array: Any, index: Any, count: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, mask, suffix = _access(context, builder, array, lanes, arguments)
        # A masked store is slow on many processors, so a full line does without.
        with builder.if_else(builder.icmp_signed(">=", arguments[2], arguments[2].type(lanes.count))) as (full, part):
            with full:
                builder.store(arguments[3], address, align=1)
            with part:
                _call(builder, f"llvm.masked.store.{suffix}", ir.VoidType(), arguments[3], address, _WORD(1), mask)
        return context.get_dummy_value()

    return numba.void(array, numba.int64, numba.int64, _Lanes(array.dtype, lanes.count)), generate


def _arithmetic(function: Any, instruction: str) -> None:
    def typed(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            other = arguments[1] if right == left else _spread(builder, arguments[1], left.count)
            return getattr(builder, instruction)(arguments[0], other, flags=("contract",))

        return left(left, left if right == left else left.dtype), generate

    apply: Any = intrinsic(typed)
    overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, _Lanes) else None)


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")

load: Any = intrinsic(_load)
"""`load(array, index, count)`: as many of the `count` entries from `index` on as fill a line, then zeros."""
load_span: Any = intrinsic(_load_span)
"""`load` with as many lanes as a fourth argument, a tuple, is long. Even a masked lane makes its cache line load."""
store: Any = intrinsic(_store)
"""`store(array, index, count, lanes)` writes the entries that `load` reads."""
