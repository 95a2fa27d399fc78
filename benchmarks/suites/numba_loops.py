"""The filters as a careful Numba user writes them: borders apart, inner loops without branches.

The caller allocates `out` with NumPy, whose large arrays fault in far sooner than Numba's.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba  # type: ignore[import-untyped, import-not-found, unused-ignore]
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function")
njit: Callable[[Function], Function] = numba.njit


@njit
def periodic_laplacian_2d(a: Array, out: Array) -> Array:
    rows, n = a.shape
    for i in range(rows):
        up, row, down, result = a[i - 1], a[i], a[(i + 1) % rows], out[i]
        for j in range(n - 2):
            result[j + 1] = up[j + 1] + down[j + 1] + row[j] + row[j + 2] - 4 * row[j + 1]
        for j in (0, n - 1):
            result[j] = up[j] + down[j] + row[j - 1] + row[(j + 1) % n] - 4 * row[j]
    return out


@njit
def periodic_laplacian_3d(a: Array, out: Array) -> Array:
    planes, rows, n = a.shape
    for p in range(planes):
        for i in range(rows):
            front, back = a[p - 1, i], a[(p + 1) % planes, i]
            up, row, down, result = a[p, i - 1], a[p, i], a[p, (i + 1) % rows], out[p, i]
            for j in range(n - 2):
                across = front[j + 1] + back[j + 1] + up[j + 1] + down[j + 1]
                result[j + 1] = across + row[j] + row[j + 2] - 6 * row[j + 1]
            for j in (0, n - 1):
                across = front[j] + back[j] + up[j] + down[j]
                result[j] = across + row[j - 1] + row[(j + 1) % n] - 6 * row[j]
    return out


@njit
def difference_along_rows(a: Array, out: Array) -> Array:
    rows, n = a.shape
    for i in range(rows):
        row, result = a[i], out[i]
        for j in range(n - 2):
            result[j + 1] = row[j + 2] - row[j]
        result[0] = row[1] - row[0]
        result[n - 1] = row[n - 1] - row[n - 2]
    return out


@njit
def difference_across_rows(a: Array, out: Array) -> Array:
    planes, rows, n = a.shape
    for p in range(planes):
        for i in range(rows):
            up, down, result = a[p, max(i - 1, 0)], a[p, min(i + 1, rows - 1)], out[p, i]
            for j in range(n):
                result[j] = down[j] - up[j]
    return out


@njit
def reflected(index: int, length: int) -> int:
    return abs(index) if index < length else 2 * (length - 1) - index


def dense_filter(size: int) -> Callable[[Array, Array, Array], Array]:
    """A float32 filter with a reflected border, whose size the compiler knows and unrolls."""
    reach = size // 2

    @njit
    def dense(a: Array, weights: Array, out: Array) -> Array:
        rows, n = a.shape
        for i in range(rows):
            result = out[i]
            result[:] = 0
            for u in range(size):
                row, taps = a[reflected(i + u - reach, rows)], weights[u]
                for j in range(n - 2 * reach):
                    total = result[j + reach]
                    for v in range(size):
                        total += taps[v] * row[j + v]
                    result[j + reach] = total
                for step in range(reach):
                    for j in (step, n - 1 - step):
                        for v in range(size):
                            result[j] += taps[v] * row[reflected(j + v - reach, n)]
        return out

    return dense


dense_3x3 = dense_filter(3)
dense_5x5 = dense_filter(5)
