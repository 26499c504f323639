"""The loop through which every snapshot is read."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import float32, float64, njit, types, void
from numba.core import cgutils
from numba.extending import intrinsic

from attractory.core.arrays import Floats
from attractory.core.overlap.pool import CACHE_LINE, VECTOR

# Rows shorter than a VECTOR are done column by column, this many at a time.
ROWS_IN_CACHE = 128
# A panel's rows lie too far apart for the processor to foresee them.
ROWS_AHEAD, LINES_AHEAD = 4, 32

# One signature for each precision serves every layout, writable or not.
_BLOCKS: list[Any] = [types.Array(kind, 2, "A", readonly=True) for kind in (float32, float64)]
_ROW, _TABLE = float64[::1], float64[:, ::1]


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    """A hint that this address will be read. It does no harm if the address is not valid."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.PointerType(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), flag(0), flag(2), flag(1)])

    return void(address), generate


@njit([void(block, _ROW, _ROW, _TABLE) for block in _BLOCKS], cache=True, nogil=True)
def weigh(block: Floats, origin: Floats, roots: Floats, points: Floats) -> None:
    """points = √w (block − origin)."""
    (rows, width), start, stride = block.shape, np.int64(block.ctypes.data), block.strides[0]
    if width < VECTOR:
        for top in range(0, rows, ROWS_IN_CACHE):
            given, found = block[top : top + ROWS_IN_CACHE], points[top:]
            for n in range(width):
                ahead = start + (top + ROWS_IN_CACHE) * stride + n * ROWS_IN_CACHE * block.itemsize
                for offset in range(0, ROWS_IN_CACHE * block.itemsize, CACHE_LINE):
                    _prefetch(ahead + offset)  # type: ignore[call-arg]
                zero, root = origin[n], roots[n]
                for i in range(len(given)):
                    found[i, n] = (given[i, n] - zero) * root
        return
    lines = min(width * block.itemsize // CACHE_LINE + 1, LINES_AHEAD)
    for i in range(rows):
        ahead = start + (i + ROWS_AHEAD) * stride
        for line in range(lines):
            # Numba supplies the first argument itself.
            _prefetch(ahead + line * CACHE_LINE)  # type: ignore[call-arg]
        row = np.ascontiguousarray(block[i])
        for n in range(width):
            points[i, n] = (row[n] - origin[n]) * roots[n]
