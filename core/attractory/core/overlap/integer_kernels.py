"""Dot products of rows rounded to 16-bit integers, which run at up to twice float32's speed."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from attractory.core.arrays import Bools, Floats, Ints
from attractory.core.overlap.kernels import NO_NAN

# A patch is DOWN × ACROSS pairs, whose sums just fit the registers. Rows are padded to LANES.
DOWN, ACROSS, LANES = 4, 2, 16
COLUMNS_IN_CACHE = 128
# No entry overflows int16, and by Cauchy and Schwarz no product of two rows overflows int32.
LARGEST_ENTRY, LARGEST_NORM = 32_000, 46_000


@intrinsic
def _patch_products(_: Any, down: Any, across: Any, patch: Any) -> Any:
    """The products of the patch's DOWN rows of one table with its ACROSS rows of the other.

    Written as vectors, since the compiler does not find the paired multiply-add in a plain loop.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def vector(bits: int, lanes: int) -> Any:
            return ir.VectorType(ir.IntType(bits), lanes)

        def load(row: Any, step: Any) -> Any:
            held = builder.load(builder.gep(row, [step]), typ=vector(16, LANES), align=2)
            return builder.sext(held, vector(32, LANES))

        def every_other(products: Any, first: int) -> Any:
            lanes = vector(32, LANES // 2)(list(range(first, LANES, 2)))
            return builder.shuffle_vector(products, products, lanes)

        *tables, patch = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        width = builder.extract_value(tables[0].shape, 1)
        rows = []
        for place in range(DOWN + ACROSS):
            number = builder.load(builder.gep(patch.data, [width.type(place)]))
            start = builder.gep(
                tables[place >= DOWN].data, [builder.mul(builder.zext(number, width.type), width)]
            )
            rows.append(builder.bitcast(start, vector(16, LANES).as_pointer()))
        zero = vector(32, LANES // 2)(None)
        sums = [cgutils.alloca_once_value(builder, zero) for _ in range(DOWN * ACROSS)]
        with cgutils.for_range(builder, builder.udiv(width, width.type(LANES))) as loop:
            across = [load(row, loop.index) for row in rows[DOWN:]]
            for i, row in enumerate(rows[:DOWN]):
                down = load(row, loop.index)
                for other, total in zip(across, sums[i * ACROSS :], strict=False):
                    products = builder.mul(down, other)
                    paired = builder.add(every_other(products, 0), every_other(products, 1))
                    builder.store(builder.add(builder.load(total), paired), total)
        kind = ir.FunctionType(ir.IntType(32), [zero.type])
        reduce = cgutils.get_or_insert_function(
            builder.module, kind, f"llvm.vector.reduce.add.v{LANES // 2}i32"
        )
        totals = [builder.call(reduce, [builder.load(total)]) for total in sums]
        return context.make_tuple(builder, signature.return_type, totals)

    return types.UniTuple(types.int32, DOWN * ACROSS)(down, across, patch), generate


@njit(cache=True, nogil=True)
def add_products(
    a: Ints, units_a: Floats, b: Ints, units_b: Floats, patches: Ints, sums: Floats
) -> None:
    """Add each patch's products to its row of `sums`. A row's unit is what 1 is worth in it."""
    for p in range(len(patches)):
        # Numba supplies the first argument itself.
        products: Any = _patch_products(a, b, patches[p])  # type: ignore[call-arg]
        for i in range(DOWN):
            for j in range(ACROSS):
                unit = units_a[patches[p, i]] * units_b[patches[p, DOWN + j]]
                sums[p, i * ACROSS + j] += unit * products[i * ACROSS + j]


@njit(cache=True, nogil=True, fastmath=NO_NAN)
def round_rests(points: Floats, known: Floats, table: Ints, units: Floats, errors: Floats) -> None:
    """units × table ≈ points − known, row by row. Adds the squared misfit to `errors`."""
    rest = np.empty(points.shape[1])
    for i in range(len(points)):
        point, part, row = points[i], known[i], table[i]
        squares = largest = misfit = 0.0
        for n in range(len(rest)):
            rest[n] = point[n] - part[n]
            squares += rest[n] ** 2
            largest = np.fmax(largest, abs(rest[n]))
        units[i] = unit = max(np.sqrt(squares) / LARGEST_NORM, largest / LARGEST_ENTRY, 1e-300)
        per_unit = 1 / unit
        for n in range(len(rest)):
            rounded = np.rint(rest[n] * per_unit)
            row[n] = np.int32(rounded)
            misfit += (rest[n] - unit * rounded) ** 2
        errors[i] += misfit


@njit(cache=True, nogil=True)
def covering_patches(possible: Bools, order: Ints) -> Ints:
    """Patches (row numbers, then column numbers) that cover every possible pair.

    Rows that follow each other in the `order` share a patch, so they should want the same columns.
    """
    height, width = possible.shape
    most = (height // DOWN + 1) * (width // ACROSS + width // COLUMNS_IN_CACHE + 1)
    patches, count = np.empty((most, DOWN + ACROSS), np.int32), 0
    for first in range(0, width, COLUMNS_IN_CACHE):
        for top in range(0, height, DOWN):
            filled = 0
            for j in range(first, min(first + COLUMNS_IN_CACHE, width)):
                wanted = False
                for i in range(top, min(top + DOWN, height)):
                    wanted |= possible[order[i], j]
                if not wanted:
                    continue
                if filled % ACROSS == 0:
                    for i in range(DOWN):
                        patches[count, i] = order[min(top + i, height - 1)]
                    count += 1
                # Spare places repeat the last column.
                for place in range(filled % ACROSS, ACROSS):
                    patches[count - 1, DOWN + place] = j
                filled += 1
    return patches[:count]


@njit(cache=True, nogil=True)
def spread_products(patches: Ints, sums: Floats, known: Floats, products: Floats) -> None:
    """products = known + sums, for the pairs in the patches."""
    for p in range(len(patches)):
        for i in range(DOWN):
            for j in range(ACROSS):
                pair = patches[p, i], patches[p, DOWN + j]
                products[pair] = known[pair] + sums[p, i * ACROSS + j]
