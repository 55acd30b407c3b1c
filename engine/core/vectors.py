"""A network's arithmetic, on whole rows at once.

Given a loop over a short row, LLVM unrolls it and then leaves it scalar. Given its vector types,
it uses the widest instructions that the processor has, or plain ones if it has none.
"""

from typing import TYPE_CHECKING

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from engine.core.jit import Array, T

if TYPE_CHECKING:

    def add_row(total: object, rows: Array[T], row: int, times: T) -> None: ...
    def squares_times_row(
        sums: object, shift: int, most: int, rows: Array[int], row: int
    ) -> int: ...

else:

    class _Rows:
        """Emits code for rows as wide as the last axis of a record's array."""

        def __init__(self, context, builder, array):
            self.context, self.builder = context, builder
            self.vector = ir.VectorType(context.get_value_type(array.dtype), array.shape[-1])
            self.align = array.dtype.bitwidth // 8

        def start(self, kind, value):
            array = self.context.make_array(kind)(self.context, self.builder, value)
            return self.builder.bitcast(array.data, self.vector.as_pointer())

        def load(self, kind, value, row=None):
            start = self.start(kind, value)
            address = start if row is None else self.builder.gep(start, [row])
            return self.builder.load(address, align=self.align)

        def repeated(self, number):
            first = self.builder.insert_element(self.vector(None), number, cgutils.int32_t(0))
            zeros = ir.VectorType(cgutils.int32_t, self.vector.count)(None)
            return self.builder.shuffle_vector(first, first, zeros)

    @intrinsic
    def add_row(_context, total, rows, row, times):
        """`total += rows[row] * times`. `rows` is an array in a record, of integers or floats."""

        def emit(context, builder, _signature, args):
            code = _Rows(context, builder, rows)
            operands = code.load(rows, args[1], args[2]), code.repeated(args[3])
            if isinstance(rows.dtype, types.Float):
                product = builder.fmul(*operands, flags=["contract"])
                result = builder.fadd(code.load(total, args[0]), product, flags=["contract"])
            else:
                result = builder.add(code.load(total, args[0]), builder.mul(*operands))
            builder.store(result, code.start(total, args[0]), align=code.align)
            return context.get_dummy_value()

        return types.none(total, rows, types.int64, rows.dtype), emit

    @intrinsic
    def squares_times_row(_context, sums, shift, most, rows, row):
        """`clip(sums >> shift, 0, most) ** 2 @ rows[row]`. A weight times `most` fits 16 bits."""

        def emit(context, builder, _signature, args):
            code = _Rows(context, builder, rows)
            clipped = builder.ashr(code.load(sums, args[0]), code.repeated(args[1]))
            for beyond, bound in ("<", code.vector(None)), (">", code.repeated(args[2])):
                clipped = builder.select(
                    builder.icmp_signed(beyond, clipped, bound), bound, clipped
                )
            weighted = builder.mul(clipped, code.load(rows, args[3], args[4]))
            wide = ir.VectorType(cgutils.int32_t, code.vector.count)
            products = builder.mul(builder.sext(weighted, wide), builder.sext(clipped, wide))
            kind = ir.FunctionType(cgutils.int32_t, [wide])
            name = f"llvm.vector.reduce.add.v{wide.count}i32"
            total = cgutils.get_or_insert_function(builder.module, kind, name)
            return builder.sext(builder.call(total, [products]), ir.IntType(64))

        return types.int64(sums, types.int16, types.int16, rows, types.int64), emit
