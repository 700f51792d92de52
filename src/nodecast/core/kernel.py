"""The one decorator behind every compiled function, and the machine instructions that kernels may use.

Kernels release the GIL and run on `threads`; Numba's own `parallel=True` aborts when two threads call it.
Pass them arrays, numbers and named tuples of those: a function or a jitclass as an argument defeats the disk cache.
Numba mistypes `:=`, so kernels do without it.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeVar, overload

import numba
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic

from nodecast.core.numba_internals import cache_on_disk, supported_options, widen_integer_arguments

F = TypeVar("F", bound=Callable[..., Any])

_FASTMATH = ("afn", "arcp", "contract", "nsz", "reassoc")  # all but the flags that assume away inf and NaN


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(*, allocates: bool = True, fastmath: bool = False) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, *, allocates: bool = True, fastmath: bool = False) -> Any:
    """Compile on first call, and cache on disk.

    `allocates=False` promises that the kernel neither makes nor returns an array. That drops reference counting,
    which compiles faster and can dominate a hot loop that passes arrays to helpers.
    """

    def compiled(function: Any) -> Any:
        options = supported_options(no_cfunc_wrapper=True, _nrt=allocates)
        options |= {"nogil": True, "error_model": "numpy", "fastmath": fastmath and set(_FASTMATH)}
        _jit.on_start()
        dispatcher = numba.njit(**options)(function)
        _jit.on_end()
        cache_on_disk(dispatcher, function)
        widen_integer_arguments(dispatcher)
        return dispatcher

    return compiled if function is None else compiled(function)


class _JitEnabled(event.Listener):
    """Lifts `NUMBA_DISABLE_JIT` while a kernel is declared or compiled. The user's own functions still obey it.

    Kernels cannot run as Python: Numba computes with int32 entries in 64 bits, and NumPy would silently overflow.
    """

    def __init__(self) -> None:
        self._lock, self._depth, self._disabled = threading.Lock(), 0, numba.config.DISABLE_JIT  # type: ignore[attr-defined]
        if self._disabled:
            event.register("numba:compiler_lock", self)

    def on_start(self, _: object = None) -> None:
        self._nest(1)

    def on_end(self, _: object = None) -> None:
        self._nest(-1)

    def _nest(self, step: int) -> None:
        with self._lock:
            self._depth += step
            numba.config.DISABLE_JIT = self._disabled and not self._depth  # type: ignore[attr-defined]


_jit = _JitEnabled()


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call of the LLVM intrinsic `name`, whose result has the type `result`."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=signature), arguments)


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        read, keep_in_all_caches, data_cache = map(ir.IntType(32), (0, 3, 1))
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep_in_all_caches, data_cache)
        return context.get_dummy_value()

    return numba.void(array, index), generate


def _leading_zeros(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctlz(arguments[0], ir.IntType(1)(0))


def _trailing_zeros(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.cttz(arguments[0], ir.IntType(1)(0))


leading_zeros: Any = intrinsic(_leading_zeros)
"""In a kernel, the number of zeros above an integer's highest set bit; its width if none is set."""
trailing_zeros: Any = intrinsic(_trailing_zeros)
"""In a kernel, the number of zeros below an integer's lowest set bit; its width if none is set."""
prefetch: Any = intrinsic(_prefetch)
"""In a kernel, `prefetch(array, i)` starts loading element `i` of a contiguous array, counted flat. Any `i` is safe."""
