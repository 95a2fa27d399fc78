"""C does the work wherever that is promised: the generic path is idle and no Python runs."""

import sys
import threading
from fractions import Fraction

import numpy as np
import pytest
import strategies as gen
from strategies import sample

import padext
from padext import _padext

GRID = sample((4, 5))


def python_frames(function, *args, **kwargs):
    """The names of the Python functions that one call enters."""
    entered = []

    def record(frame, event, argument):
        if event == "call":
            entered.append(frame.f_code.co_qualname)

    previous = sys.getprofile()
    sys.setprofile(record)
    try:
        function(*args, **kwargs)
    finally:
        sys.setprofile(previous)
    return entered


def assert_runs_in_c(function, *args, **kwargs):
    before = _padext._generic_calls()
    function(*args, **kwargs)
    assert _padext._generic_calls() == before
    # The garbage collector may run Python callbacks during any one call.
    assert not (
        python_frames(function, *args, **kwargs) and python_frames(function, *args, **kwargs)
    )


@pytest.mark.parametrize(
    ("array", "mode"),
    [(GRID, lambda *lane: None), (np.array([Fraction(1), Fraction(2)]), "mean")],
)
def test_both_probes_notice_the_generic_path(array, mode):
    before = _padext._generic_calls()
    assert python_frames(padext.pad, array, 1, mode)
    assert _padext._generic_calls() == before + 1


@pytest.mark.parametrize("variant", gen.VARIANTS)
def test_every_mode_on_every_number_and_layout(variant):
    mode, kwargs = gen.VARIANTS[variant]
    for dtype in gen.NUMERIC_DTYPES + gen.SWAPPED_DTYPES:
        array = np.ones((4, 5), dtype)
        for layout in gen.LAYOUTS.values():
            assert_runs_in_c(padext.pad, layout(array), (2, 7), mode, **kwargs)


@pytest.mark.parametrize("mode", [*gen.COPY_MODES, "empty"])
def test_copy_modes_on_every_other_dtype(mode):
    for dtype in gen.OTHER_FIXED_DTYPES + gen.REFERENCE_DTYPES:
        array = sample((4, 5), dtype)
        kwargs = {"constant_values": array[0, 0]} if mode == "constant" else {}
        assert_runs_in_c(padext.pad, array, 2, mode, **kwargs)


@pytest.mark.parametrize(
    "pair",
    [2, np.int32(2), [1, 2], [[1], [2]], [(1, 2), (3, 4)], np.eye(2, dtype=int) + 1, range(1, 3)],
    ids=repr,
)
def test_every_spelling(pair):
    assert_runs_in_c(padext.pad, array=GRID, pad_width=pair)
    assert_runs_in_c(padext.pad, GRID, 1, constant_values=pair)
    assert_runs_in_c(padext.pad, GRID, 1, "linear_ramp", end_values=pair)
    assert_runs_in_c(padext.pad, GRID, 1, "median", stat_length=pair)


@pytest.mark.parametrize("variant", gen.FILLING_VARIANTS)
def test_every_function_that_takes_a_mode(variant):
    mode, kwargs = gen.VARIANTS[variant]
    array = GRID.copy()
    assert_runs_in_c(padext.pad, array.tolist(), {0: 1}, mode, **kwargs)
    assert_runs_in_c(padext.pad, array, (2, -2), mode, crop=True, out=array, **kwargs)
    assert_runs_in_c(padext.pad, array, 2, (mode, ("wrap", mode)), **kwargs)
    assert_runs_in_c(padext.pad_to, array, 8, mode, **kwargs)
    assert_runs_in_c(padext.pad_stack, [array, array[:2]], None, mode, return_mask=True, **kwargs)
    assert_runs_in_c(padext.fill_border, array, 1, mode, **kwargs)


def test_the_functions_without_a_mode():
    assert_runs_in_c(padext.lax_pad, GRID, 0.5, [(1, -1, 2), (0, 0, 1)])
    assert_runs_in_c(padext.pad_width_for, (4, 5), multiple_of=8)
    assert_runs_in_c(padext.unpad, GRID, 1)
    assert_runs_in_c(padext.pad_stack, [[1, 2], [3]])
    assert_runs_in_c(padext.roll, GRID, 3)
    assert_runs_in_c(padext.roll, GRID, (1, 2), (0, 1))


@pytest.mark.parametrize("variant", gen.FILLING_VARIANTS)
def test_the_adjoint(variant):
    mode, kwargs = gen.VARIANTS[variant]
    assert_runs_in_c(padext.pad_adjoint, sample((6, 7)), 1, mode, array=GRID, **kwargs)


def test_the_lax_adjoint_and_correlate():
    assert_runs_in_c(padext.lax_pad_adjoint, GRID, [(1, 0, 1), (0, 0, 1)])
    assert_runs_in_c(padext.correlate, GRID, np.ones((3, 3)), "wrap")


@pytest.mark.skipif(not getattr(sys, "_is_gil_enabled", lambda: True)(), reason="there is no GIL")
@pytest.mark.parametrize("mode", ["edge", "median"])
def test_other_threads_run_during_large_work(mode):
    array, out = np.ones((1000, 1000)), np.empty((1002, 1002))
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    # The interpreter now never takes the GIL away: only `pad` can give it up.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(200):
            padext.pad(array, 1, mode, out=out)
            if released := ran.is_set():
                break
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert released
