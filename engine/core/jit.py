"""Bach's dialect of Numba: the decorators, the records, and the instructions that Python lacks.

Every integer is an `int64`, bitboards included, so `>>` copies the sign bit and `lsr` is the
shift to use. Constants are made with `i64`: Numba compiles a function afresh for each bare
literal that it is called with, and a recursive function compiled twice crashes when cached.

The source is compiled twice: as it stands, and by `for_variants` with IN_VARIANT true. Numba drops
a branch that a constant rules out before it types it, so ordinary chess pays for no variant.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from llvmlite.binding import Linkage
from numba import types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import intrinsic

from engine import cache

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
# Leaving out the wrappers saves much compiling, but calling such a function from Python crashes.
_INNER = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_CACHE_LINE = 64

IN_VARIANT = False
"""Whether this is the code for king of the hill, three-check, atomic and crazyhouse."""

_sources: dict[int, tuple[Any, Callable[[Any], Any]]] = {}  # by the compiled function's id
_twins: dict[int, Any] = {}


def _compiler(decorator: Callable[[F], F]) -> Callable[[F], F]:
    """Have a decorator note what it compiles, so that `for_variants` can do the same again."""

    @functools.wraps(decorator)
    def noting(function: F) -> F:
        compiled = decorator(function)
        _sources[id(compiled)] = compiled, decorator
        return compiled

    return noting


def for_variants(function: F) -> F:
    """A compiled function's twin. IN_VARIANT is true in it, and in all that it calls by name."""
    if id(function) not in _twins:
        compiled, decorator = _sources[id(function)]
        source = compiled.py_func
        names = source.__globals__ | {"IN_VARIANT": True}
        twin = FunctionType(source.__code__, names)
        # Numba names its symbols and its cache files after this, and the twins' must not clash.
        twin.__qualname__ += "_in_variant"
        twin.__annotations__ = source.__annotations__
        _twins[id(function)] = decorator(twin)
        for name in source.__code__.co_names:
            if id(names.get(name)) in _sources:
                names[name] = for_variants(names[name])
    return cast(F, _twins[id(function)])


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only linked into its callers, and optimised and assembled as a part of them.

    Numba would do both for each function and all that it calls, again at every level of calls.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # a copy, which it keeps for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = Linkage.available_externally  # which is never assembled
        super()._finalize_final_module()


class _WholeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """An entry with all that it calls. LLVM inlines more, knowing that there is no other caller."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                # An `internal` one would keep its name, and code that is loaded later would link
                # to it, though LLVM may have changed its arguments.
                function.linkage = Linkage.private
        super()._optimize_final_module()


class _EntryCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _WholeLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _InnerCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _NoAliasCompiler(_InnerCompiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.flags.noalias = True
        return super().compile_extra(function)


_OUTER = _OPTIONS | {"cache": True, "pipeline_class": _EntryCompiler}


@_compiler
def native(function: F) -> F:
    """Compile a function for other compiled functions to call."""
    return cast(F, numba.njit(pipeline_class=_InnerCompiler, **_INNER)(function))


@_compiler
def unaliased(function: F) -> F:
    """Like `native`, with a promise that the records passed in do not overlap.

    LLVM can then keep the fields of one in registers while it writes to another.
    """
    return cast(F, numba.njit(pipeline_class=_NoAliasCompiler, **_INNER)(function))


@_compiler
def inline(function: F) -> F:
    """Compile a small function into each of its callers."""
    return cast(F, numba.njit(pipeline_class=_InnerCompiler, forceinline=True, **_INNER)(function))


@_compiler
def step(function: F) -> F:
    """Paste a function into its caller, before either is compiled.

    Numba can cache a function that calls itself, but not two that call each other. It also
    compiles all that a function calls over again, so a layer less above the search saves seconds.
    """
    return cast(F, numba.njit(inline="always", **_INNER)(function))


@contextmanager
def _our_cache() -> Iterator[None]:
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache.folder())
    try:
        yield
    finally:
        numba.config.CACHE_DIR = usual


@_compiler
def entry(function: F) -> F:
    """Compile a function for Python to call. It is cached on disk and releases the GIL."""
    with _our_cache():
        return cast(F, numba.njit(nogil=True, no_cfunc_wrapper=True, **_OUTER)(function))


def _parameter_types(function: Any) -> tuple[Any, ...]:
    hints = get_type_hints(function.py_func)
    del hints["return"]
    return tuple(
        types.int64 if kind is int else numba.typeof(allocate(kind)) for kind in hints.values()
    )


def precompile(function: Callable[..., Any]) -> None:
    """Compile an entry of records and integers without calling it."""
    cast(Any, function).compile(_parameter_types(function))


@functools.cache
def _c_function(function: Any) -> Any:
    signature = types.int64(*_parameter_types(function))
    with _our_cache():
        return numba.cfunc(signature, **_OUTER)(function.py_func)


def address_of(function: Callable[[Any, Any], int]) -> int:
    """Compile a function of two records for `call_at`, which keeps it out of its caller's code.

    Two processes can then compile the two at once.
    """
    return int(_c_function(function).address)


class Array(Protocol[T]):
    """A NumPy array or a bare pointer, as compiled code sees it."""

    def __getitem__(self, index: Any) -> T: ...
    def __setitem__(self, index: Any, value: T) -> None: ...


def layout(record: type) -> np.dtype[np.void]:
    """The dtype that a class of annotations describes.

    A field is an `int`, another such class, or `Annotated[Array[...], element, shape]`. Compiled
    code gets a record as a bare pointer, and mypy checks its fields against the class.
    """

    def dtype(kind: Any) -> Any:
        if hasattr(kind, "__metadata__"):
            element, shape = kind.__metadata__
            return np.dtype((dtype(element), shape))
        if kind is int:
            return np.int64
        return kind if issubclass(kind, np.generic) else layout(kind)

    hints = get_type_hints(record, include_extras=True)
    return np.dtype([(name, dtype(kind)) for name, kind in hints.items()], align=True)


def allocate(record: type[T]) -> T:
    """A zeroed record, whose fields Python too can reach as attributes. It starts a cache line."""
    dtype = np.dtype((np.record, layout(record)))
    memory = np.zeros(dtype.itemsize + _CACHE_LINE, np.uint8)
    return cast(T, memory[-memory.ctypes.data % _CACHE_LINE :][: dtype.itemsize].view(dtype)[0])


def constants(values: Any) -> Array[int]:
    """A table to be frozen into the code. Bitboards may be given unsigned."""
    wrapped = np.array(values, dtype=object) & 0xFFFF_FFFF_FFFF_FFFF
    return cast(Array[int], wrapped.astype(np.uint64).view(np.int64))


def signed(bits: int) -> int:
    """A 64-bit pattern as a constant."""
    return i64(bits - (1 << 64) if bits >> 63 else bits)


if TYPE_CHECKING:
    i64 = int

    def lsr(bits: int, places: int) -> int: ...
    def popcount(bits: int) -> int: ...
    def lsb(bits: int) -> int: ...
    def flip_ranks(bits: int) -> int: ...
    def words_at(address: int) -> Array[int]: ...
    def load_shared(address: int) -> int: ...
    def prefetch(address: int) -> None: ...
    def copy(target: T, source: T) -> None: ...
    def call_at(address: int, first: object, second: object) -> int: ...

else:
    i64 = np.int64
    _WORD = ir.IntType(64)

    @intrinsic
    def lsr(_context, bits, places):
        """Shift right, filling with zeros."""
        return types.int64(types.int64, types.int64), lambda _c, b, _s, args: b.lshr(*args)

    @intrinsic
    def popcount(_context, bits):
        """How many bits are set."""
        return types.int64(types.int64), lambda _c, b, _s, args: b.ctpop(*args)

    @intrinsic
    def lsb(_context, bits):
        """The index of the lowest set bit, of which there must be one."""
        return types.int64(types.int64), lambda _c, b, _s, args: b.cttz(*args, cgutils.true_bit)

    @intrinsic
    def flip_ranks(_context, bits):
        """A bitboard as seen from the other side."""
        return types.int64(types.int64), lambda _c, b, _s, args: b.bswap(*args)

    @intrinsic
    def words_at(_context, address):
        """The 64-bit words at an address. Unlike an array, an address fits in a record."""

        def emit(_context, builder, _signature, args):
            return builder.inttoptr(args[0], _WORD.as_pointer())

        return types.CPointer(types.int64)(types.int64), emit

    @intrinsic
    def load_shared(_context, address):
        """Read a word that another thread writes. LLVM may hoist a plain read out of a loop."""

        def emit(_context, builder, _signature, args):
            pointer = builder.inttoptr(args[0], _WORD.as_pointer())
            return builder.load_atomic(pointer, "monotonic", 8)

        return types.int64(types.int64), emit

    @intrinsic
    def prefetch(_context, address):
        """Start to bring an address into the processor's cache."""

        def emit(context, builder, _signature, args):
            option = cgutils.int32_t
            kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, option, option, option])
            function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            pointer = builder.inttoptr(args[0], cgutils.voidptr_t)
            builder.call(function, [pointer, option(0), option(3), option(1)])
            return context.get_dummy_value()

        return types.none(types.int64), emit

    @intrinsic
    def copy(_context, target, source):
        """Copy a record as one block. LLVM sometimes does an assignment a byte at a time."""

        def emit(context, builder, _signature, args):
            cgutils.raw_memcpy(builder, *args, _WORD(target.size), 1)
            return context.get_dummy_value()

        return types.none(target, target), emit

    @intrinsic
    def call_at(_context, address, first, second):
        """Call the function of two records whose `address_of` this is."""

        def emit(_context, builder, _signature, args):
            kind = ir.FunctionType(_WORD, [record.type for record in args[1:]])
            return builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])

        return types.int64(types.int64, first, second), emit
