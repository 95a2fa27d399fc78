"""Step the heat equation on a periodic grid with np.pad, then with padext.pad."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import padext

STEPS = 5000


def diffuse(pad: Callable[..., NDArray[Any]]) -> tuple[NDArray[Any], float, float]:
    """The final grid, the seconds spent padding, and the seconds spent in all."""
    grid = np.random.default_rng(0).random((32, 32))
    padding = 0.0
    start = time.perf_counter()
    for _ in range(STEPS):
        before = time.perf_counter()
        p = pad(grid, 1, "wrap")
        padding += time.perf_counter() - before
        grid = 0.2 * (grid + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:])
    return grid, padding, time.perf_counter() - start


expected, numpy_padding, numpy_total = diffuse(np.pad)
result, padext_padding, padext_total = diffuse(padext.pad)
if result.tobytes() != expected.tobytes():
    raise SystemExit("padext.pad and np.pad gave different results")

print(f"{STEPS} steps on a 32x32 grid gave the same bits with both.")
print(f"np.pad:     {numpy_padding / STEPS * 1e6:6.2f} us a call")
print(f"padext.pad: {padext_padding / STEPS * 1e6:6.2f} us a call")
print(f"Padding is {numpy_padding / padext_padding:.1f} times as fast,", end=" ")
print(f"and the whole loop {numpy_total / padext_total:.1f} times.")
