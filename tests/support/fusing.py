"""Runs a function plainly and fused, and compares all that can be seen of the two calls."""

import copy
import tracemalloc

import numpy as np
from compare import assert_same

import padext


def grid(*shape, dtype="f8", seed=0):
    """Numbers from 0.5 to 9.5, or their whole parts."""
    return np.random.default_rng(seed).uniform(0.5, 9.5, shape).astype(dtype)


def assert_alike(actual, expected):
    assert type(actual) is type(expected)
    if isinstance(expected, np.ndarray):
        assert_same(np.asarray(actual), np.asarray(expected))
    elif isinstance(expected, np.generic):
        assert actual.tobytes() == expected.tobytes()
    elif isinstance(expected, tuple | list):
        for pair in zip(actual, expected, strict=True):
            assert_alike(*pair)
    elif isinstance(expected, dict):
        assert_alike(list(actual.items()), list(expected.items()))
    elif hasattr(expected, "__dict__"):
        assert_alike(vars(actual), vars(expected))
    else:
        assert actual == expected


def check_fused(function, *args, make=None):
    """Compares the results and the arguments. `make` builds arguments that a copy would spoil."""
    plain_args, fused_args = (make() if make else copy.deepcopy(args) for _ in range(2))
    expected = function(*plain_args)
    actual = padext.fuse(function)(*fused_args)
    assert_alike(actual, expected)
    assert_alike(fused_args, plain_args)
    return actual


def count_passes(function, *args):
    return int(padext.fuse(function).explain(*copy.deepcopy(args)).split()[0])


def check_one_pass(function, *args):
    """The call is right, and all of it is one pass."""
    check_fused(function, *args)
    report = padext.fuse(function).explain(*copy.deepcopy(args))
    assert report.startswith("1 pass "), report
    assert "stored" not in report and "not fused" not in report, report


def peak_bytes(function, *args):
    """The most memory that a fused call holds at once, on one thread."""
    fused = padext.fuse(function)
    threads = padext.get_num_threads()
    padext.set_num_threads(1)
    tracemalloc.start()
    try:
        fused(*args)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        padext.set_num_threads(threads)


def true_array(u):
    """np.asarray, where `fuse` cannot prove that a deferred array would do as well."""
    array = np.asarray(u)
    assert type(array) is np.ndarray
    return array


def laplacian(u, mode="wrap"):
    p = np.pad(u, 1, mode)
    return p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u


def heat(u, rate=0.1):
    return u + rate * laplacian(u)
