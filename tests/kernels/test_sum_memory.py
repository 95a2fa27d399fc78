"""Filters and gradients keep their scratch small, whatever the shape and the dtype."""

import tracemalloc

import numpy as np
import pytest
from strategies import sample

import padext

MIB = 2**20


@pytest.fixture(autouse=True)
def two_threads(restore_threads):
    padext.set_num_threads(2)


def with_scratch(function, *args, **kwargs):
    """The result, and the most memory that the call held beside it."""
    tracemalloc.start()
    try:
        result = function(*args, **kwargs)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    return result, peak - kept


@pytest.mark.parametrize("mode", ["constant", "wrap"])
@pytest.mark.parametrize(
    ("shape", "extent", "dtype", "computed"),
    [
        ((2,) * 20, (2,) * 20, "f8", "f8"),
        ((3,) * 9, (3,) * 9, ">f4", "f4"),
        ((1500, 1500), (701, 701), "f4", "f4"),
        ((100, 100, 100), (61, 61, 61), "u1", "f8"),
    ],
    ids=["20 axes", "9 axes", "wide", "wide and cast"],
)
def test_two_distant_taps_need_no_halo(shape, extent, dtype, computed, mode):
    array = (sample(shape, "u1") % 16).astype(dtype)
    weights, expected = np.zeros(extent, computed), 0
    for corner, weight in (0, 2), (-1, 3):
        weights[(corner,) * len(shape)] = weight
        shifts = [k // 2 - corner % k for k in extent]
        expected += weight * padext.pad(array, [(s, -s) for s in shifts], mode, crop=True)
    result, scratch = with_scratch(padext.correlate, array, weights, mode)
    assert np.array_equal(result, expected)
    assert scratch < MIB
