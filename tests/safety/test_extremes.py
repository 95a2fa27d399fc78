"""Sizes near the limits, and arguments with no end: the right result or an exception, promptly."""

import itertools
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import oracles
import pytest
from calls import MAKERS, variants
from compare import assert_same, outcome_of
from isolation import isolated
from strategies import COPY_MODES, FILLING_VARIANTS, STAT_MODES, VARIANTS, sample
from system import SLOWDOWN

import padext

each_function = pytest.mark.parametrize("name", MAKERS)

MOST = 2**63 - 1
HUGE = 2**50  # can be indexed, but never allocated
REFUSALS = (ValueError, TypeError, LookupError, OverflowError, MemoryError)
ODD = {"reflect_type": "odd"}


@contextmanager
def promptly(what=None):
    """Within a second of the processor's time, which a loaded machine does not stretch."""
    start = time.process_time()
    yield
    assert time.process_time() - start < SLOWDOWN, what


def outcome(call):
    with promptly(call.function):
        try:
            return call()
        except REFUSALS as error:
            assert str(error) or isinstance(error, MemoryError)
            return None


def stretched(*shape, dtype="f4"):
    return np.broadcast_to(np.ones((), dtype), shape)


@each_function
@isolated()
def test_any_integer_may_be_huge(name):
    sizes = [2**31, 2**32 + 1, HUGE, 2**61, 2**62, MOST - 6, MOST, 2**63, 2**64 + 1, 10**400]
    # Where the cap on memory is ignored, the first two would be allocated and filled.
    positive = sizes if outcome_of(np.empty, 2**32, "u1").error else sizes[2:]
    refusals = 0
    for make in MAKERS[name]:
        for call, container, key in variants(make):
            if type(container[key]) is int:
                for container[key] in [*positive, *(-size for size in sizes)]:
                    refusals += outcome(call) is None
    assert refusals > 0


# A fused function hands such a list to NumPy, which fills the memory with it.
@pytest.mark.parametrize("name", [name for name in MAKERS if name != "fuse"])
@isolated()
def test_any_argument_may_contain_itself(name):
    once, twice, mapping = [], [], {}
    once.append(once)
    twice += [twice, twice]
    mapping[0] = mapping
    deep = [1]
    # The repr of so deep a list gives up. From Python 3.14 that takes quadratic time, and on 3.11.2
    # it leaves the error with no message.
    for _ in range(100_000 if (3, 11, 7) <= sys.version_info < (3, 14) else 100):
        deep = [deep]
    for make in MAKERS[name]:
        for call, container, key in variants(make):
            for container[key] in [once, twice, [1, twice], (twice, twice), mapping, deep]:
                try:
                    outcome(call)
                except RecursionError:  # from the repr in a message
                    assert container[key] is deep
    with pytest.raises(ValueError, match="contains itself"):
        padext.pad(twice, 1)


@each_function
@isolated()
def test_any_argument_may_be_endless(name):
    refusals = 0
    for make in MAKERS[name]:
        for call, container, key in variants(make):
            if key not in ("arrays", "rows"):  # test_long_calls.py interrupts that
                for container[key] in [itertools.repeat(0), itertools.count(), range(HUGE)]:
                    refusals += outcome(call) is None
    assert refusals > 0


@isolated()
def test_a_result_too_large_is_refused_as_in_numpy():
    for mode, keywords in VARIANTS.values():
        for dtype in ["u1", "f8", object]:
            array = np.ones((2, 2, 2), dtype)
            for width in [MOST, (MOST, MOST), 2**62, 2**31, 2**21 - 1, {0: (0, MOST - 2)}]:
                with promptly(), pytest.raises(ValueError, match=r"too (large|big)"):
                    padext.pad(array, width, mode, **keywords)
            with promptly(), pytest.raises(MemoryError):
                padext.pad(array, {1: HUGE}, mode, **keywords)


@isolated()
def test_every_function_refuses_a_result_too_large():
    array, vast = np.ones((2, 2), "f4"), stretched(2**25, 2**25)
    overflowing = [
        lambda: padext.lax_pad(array, 0, [(0, 0, 2**32)] * 2),
        lambda: padext.lax_pad([1, 2, 3], 0, [(0, 0, 2**62)]),
        lambda: padext.lax_pad([1, 2], 0, [(0, -MOST, MOST)]),
        lambda: padext.pad_to(array, 2**32),
        lambda: padext.pad_to(array, MOST, multiple_of=2),
        lambda: padext.pad_stack([array] * 4, 2**30),
        lambda: padext.pad_adjoint(array, -(2**32), crop=True),
        lambda: padext.pad_adjoint(array, -MOST, crop=True),
        lambda: padext.lax_pad_adjoint(array, [(-(2**32), 0, 0)] * 2),
        lambda: padext.unpad(array, MOST),
        lambda: padext.fill_border(array, MOST),
    ]
    unallocatable = [
        lambda: padext.pad(vast, 1),
        lambda: padext.lax_pad(vast, 0, [(0, 0, 0)] * 2),
        lambda: padext.pad_stack([array, vast]),
        lambda: padext.roll(vast, 1),
        lambda: padext.roll(vast, 1, 0),
        lambda: padext.pad_adjoint(vast, 1),
        lambda: padext.correlate(vast, array),
        lambda: padext.correlate(array, vast),
    ]
    for kind, calls in [(ValueError, overflowing), (MemoryError, unallocatable)]:
        for call in calls:
            with promptly(), pytest.raises(kind):
                call()


@isolated()
def test_an_empty_array_costs_nothing_however_wide():
    for dtype in ["f4", ">f4", object]:
        empty, wide = np.empty((0, 3), dtype), np.empty((0, HUGE), dtype)
        for mode, keywords in VARIANTS.values():
            with promptly(mode):
                padded = padext.pad(empty, {1: HUGE}, mode, **keywords)
                assert padded.shape == (0, 2 * HUGE + 3)
                assert padext.pad(wide.T, {0: 1}, mode, **keywords).shape == (HUGE + 2, 0)
                assert padext.pad_to(empty, {1: HUGE}, mode, **keywords).shape == wide.shape
                assert padext.pad_stack([empty, wide], None, mode, **keywords).size == 0
                assert padext.fill_border(padded, {1: HUGE}, mode, **keywords) is padded
                if dtype is not object and mode != "empty":
                    folded = padext.pad_adjoint(padded, {1: HUGE}, mode, array=empty, **keywords)
                    assert folded.shape == empty.shape
    for wide in [np.empty((0, HUGE)), np.empty((HUGE, 0))]:
        with promptly():
            assert padext.lax_pad(wide, 0, [(0, 0, 1)] * 2).size == 0
            assert padext.lax_pad_adjoint(wide, [(0, 0, 0)] * 2)[0].shape == wide.shape
            assert padext.correlate(wide, np.ones((3, 3)), "wrap").shape == wide.shape
            assert padext.pad_stack([wide], return_mask=True)[1].size == 0
            for array in [wide, wide.view(np.recarray)]:
                assert padext.roll(array, 5).shape == padext.roll(array, 5, (0, 1)).shape


@isolated()
def test_elements_of_no_bytes_cost_nothing():
    for mode in COPY_MODES[1:]:
        with promptly(mode):
            assert padext.pad(np.empty(3, []), HUGE, mode).shape == (2 * HUGE + 3,)


@isolated()
def test_a_small_window_of_a_vast_input_is_cheap():
    for length in [HUGE, MOST // 4 - 8]:
        for mode, keywords in FILLING_VARIANTS.values():
            if mode in STAT_MODES:
                keywords = {"stat_length": 5}
            expected = np.pad(np.ones(9, "f4"), 2, mode, **keywords)
            with promptly(mode):
                start = padext.pad(stretched(length), (2, 3 - length), mode, crop=True, **keywords)
                end = padext.pad_to(stretched(length), 5, mode, crop="end", **keywords)
            assert_same(start, expected[:5])
            assert end.tolist() == [1] * 5
    with promptly():
        assert padext.unpad(stretched(HUGE), HUGE // 2 - 1).tolist() == [1, 1]
        assert padext.pad_stack([stretched(HUGE)], 2, crop=True).tolist() == [[1, 1]]
        assert padext.lax_pad(stretched(HUGE), 0, [(0, 4 - 2 * HUGE, 1)]).tolist() == [1, 0, 1]


@isolated()
def test_a_huge_width_that_is_cut_back_is_cheap():
    line = np.array([0, 1, 2, 3, 4], "i8")
    for width in [2**31 + 3, HUGE + 1, 2**62 + 7, MOST - 5]:
        for widths in [(width, -width), (-width, width)]:
            places = [index - widths[0] for index in range(5)]
            expected = {
                "constant": [0] * 5,
                "edge": [4 * (place > 0) for place in places],
                "wrap": [place % 5 for place in places],
                "reflect": [min(place % 8, -place % 8) for place in places],
                "symmetric": [min(place % 10, (-1 - place) % 10) for place in places],
                "maximum": [4] * 5,
                "minimum": [0] * 5,
                "mean": [2] * 5,
                "median": [2] * 5,
                "linear_ramp": [0] * 5,
            }
            with promptly(widths):
                for mode, values in expected.items():
                    assert padext.pad(line, widths, mode, crop=True).tolist() == values, mode
                # An odd reflection continues a straight line.
                assert padext.pad(line, widths, "reflect", crop=True, **ODD).tolist() == places
                assert padext.lax_pad(line, 7, [(*widths, 0)]).tolist() == [7] * 5
                for mode in ["edge", "wrap", "reflect", "symmetric", "mean"]:
                    folded = padext.pad_adjoint(np.ones(5), widths, mode, crop=True)
                    assert folded.sum() == pytest.approx(5)


@isolated()
def test_huge_widths_may_be_cut_back_on_several_axes():
    array = sample((4, 5, 3))
    for mode, keywords in FILLING_VARIANTS.values():
        for widths in [(HUGE, -HUGE), (-(2**62), 2**62)]:
            with promptly(mode):
                assert padext.pad(array, widths, mode, crop=True, **keywords).shape == array.shape
                folded = padext.pad_adjoint(array, widths, mode, array=array, crop=True, **keywords)
                assert folded.shape == array.shape


def check_64_axes():
    """Axes of length 1 that are not padded change nothing, so three axes are the oracle."""
    busy = (0, 31, 63)
    small = sample((3, 2, 4))

    def spread(values, rest):
        return [dict(zip(busy, values, strict=True)).get(axis, rest) for axis in range(64)]

    def lifted(array):
        return array.reshape(spread(array.shape, 1))

    array, few = lifted(small), [(1, 2), (5, 0), (1, 1)]
    widths = spread(few, (0, 0))
    for mode, keywords in FILLING_VARIANTS.values():
        expected = lifted(padext.pad(small, few, mode, **keywords))
        assert_same(padext.pad(array, widths, [mode] * 64, **keywords), expected)
        assert_same(padext.fill_border(expected.copy(), widths, mode, **keywords), expected)
        assert_same(padext.unpad(expected, widths), array, layout=False)
        grad = sample(expected.squeeze().shape)
        np.testing.assert_allclose(
            padext.pad_adjoint(lifted(grad), widths, mode, array=array, **keywords).squeeze(),
            padext.pad_adjoint(grad, few, mode, array=small, **keywords),
        )
        shifted = padext.pad(array, (1, -1), mode, crop=True, **keywords)
        assert shifted.shape == array.shape
    triples = [(1, 0, 1)] * 3
    dilated = padext.lax_pad(array, 0, spread(triples, (0, 0, 0)))
    assert_same(dilated, lifted(oracles.lax_pad(small, 0, triples)))
    assert_same(padext.lax_pad_adjoint(dilated, spread(triples, (0, 0, 0)))[0], array)
    assert_same(padext.pad_to(array, {63: 6}), lifted(oracles.pad_to(small, {2: 6})))
    assert_same(padext.roll(array, 1, range(64)), lifted(np.roll(small, 1, (0, 1, 2))))
    assert_same(padext.roll(array.T, 5), lifted(np.roll(small.T, 5)).reshape(array.T.shape))
    assert_same(padext.pad_stack(list(array)), array)
    np.testing.assert_allclose(
        padext.correlate(array, array, "wrap").squeeze(), padext.correlate(small, small, "wrap")
    )
    objects = padext.pad(array.astype(object), widths, "edge")
    assert objects.squeeze().tolist() == np.pad(small, few, "edge").tolist()


@isolated()
def test_64_axes():
    with promptly():
        check_64_axes()
    with pytest.raises(ValueError, match=r"64"):
        padext.pad_stack([np.ones((1,) * 64)])
    with pytest.raises(ValueError, match=r"64"):
        padext.pad_width_for((1,) * 65)


@isolated()
def test_a_thread_with_a_small_stack_is_enough():
    passed = []
    threading.stack_size(512 * 1024)
    thread = threading.Thread(target=lambda: passed.append(check_64_axes()))
    thread.start()
    thread.join()
    assert passed
