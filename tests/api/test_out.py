"""`out=` means the same in every function that has it."""

import numpy as np
import oracles
import pytest
import strategies as gen
from compare import assert_same, check_pad, raises_naming
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided
from strategies import sample

import padext

# Each takes a (5, 7) float64 array.
CALLS = {
    "pad": lambda a, **out: padext.pad(a, (1, 2), "reflect", **out),
    "pad_mean": lambda a, **out: padext.pad(a, (1, 2), "mean", **out),
    "pad_crop": lambda a, **out: padext.pad(a, (2, -2), "edge", crop=True, **out),
    "lax_pad": lambda a, **out: padext.lax_pad(a, 9, [(1, 0, 1), (-1, 2, 0)], **out),
    "pad_to": lambda a, **out: padext.pad_to(a, (8, 9), align="center", **out),
    "pad_stack": lambda a, **out: padext.pad_stack([a[2:], a, a[:, :3]], None, "wrap", **out),
    "roll": lambda a, **out: padext.roll(a, (1, 3), (0, 1), **out),
    "roll_flat": lambda a, **out: padext.roll(a, 9, **out),
    "pad_adjoint": lambda a, **out: padext.pad_adjoint(a, 1, "wrap", **out),
    "correlate": lambda a, **out: padext.correlate(a, sample((3, 3)), "wrap", **out),
}
SOURCE = sample((5, 7))


@pytest.fixture(params=CALLS)
def call(request):
    return CALLS[request.param]


@pytest.fixture
def expected(call):
    return call(SOURCE)


def test_none_allocates(call, expected):
    assert_same(call(SOURCE, out=None), expected)


def test_any_strides_are_written_and_returned(call, expected):
    for layout in gen.WRITABLE_LAYOUTS.values():
        out = layout(np.full_like(expected, np.nan))
        assert call(SOURCE, out=out) is out
        assert_same(out, expected, layout=False)


def test_the_gaps_of_a_strided_out_are_left_alone(call, expected):
    for step in (1, 2):
        room = np.full([step * n + 2 for n in expected.shape], 77.0)
        out = room[(slice(1, -1, step),) * room.ndim]
        call(SOURCE, out=out)
        out[...] = 77
        assert (room == 77).all()


def test_a_memory_map_is_written_and_returned(call, expected, tmp_path):
    SOURCE.tofile(tmp_path / "source")
    source = np.memmap(tmp_path / "source", float, "r", shape=SOURCE.shape)
    out = np.memmap(tmp_path / "out", float, "w+", shape=expected.shape)
    assert call(source, out=out) is out
    out.flush()
    assert (tmp_path / "out").read_bytes() == expected.tobytes()


@pytest.mark.parametrize("flipped", [False, True])
def test_overlap_with_the_input_changes_nothing(call, expected, flipped):
    for offset in [*range(0, 200, 13), 149, 150, 151, 184, 185]:
        room = np.zeros(400)
        source = room[150:185].reshape(5, 7)
        source[...] = SOURCE
        out = room[offset : offset + expected.size].reshape(expected.shape)
        assert_same(call(source, out=np.flip(out) if flipped else out), expected, layout=False)


def test_a_wrong_shape_is_never_broadcast_or_resized(call, expected):
    for shape in [(1, *expected.shape), expected.shape[::-1], (expected.size,), ()]:
        out = sample(shape)
        with raises_naming(ValueError, "out", expected.shape, shape, untouched=out):
            call(SOURCE, out=out)


def test_a_wrong_dtype_is_never_cast(call, expected):
    for dtype in [*map(np.dtype, ["f4", "i8", "c16", "O"]), expected.dtype.newbyteorder()]:
        out = sample(expected.shape, dtype)
        with raises_naming(TypeError, "out", "float64", dtype, untouched=out):
            call(SOURCE, out=out)


def test_anything_but_an_array_is_a_type_error(call, expected):
    for out in (expected.tolist(), (expected,), memoryview(expected)):
        with raises_naming(TypeError, "out", type(out).__name__):
            call(SOURCE, out=out)


def test_a_read_only_out_is_a_value_error(call, expected):
    out = gen.LAYOUTS["read_only"](sample(expected.shape))
    with raises_naming(ValueError, "out", "read-only", untouched=out):
        call(SOURCE, out=out)


def test_a_self_overlapping_out_is_a_value_error(call, expected):
    room = sample(expected.size)
    *outer, rows, step = expected.strides
    for strides in [(*outer, 0, step), (*outer, rows - step, step), (*outer, rows, step // 2)]:
        with raises_naming(ValueError, "out", "overlap", untouched=room):
            call(SOURCE, out=as_strided(room, expected.shape, strides))


def test_interleaved_axes_that_never_meet_are_not_self_overlap():
    check_pad(np.ones((1, 1)), ((1, 1), (0, 1)), out=as_strided(np.zeros(8), (3, 2), (16, 24)))


def test_a_zero_stride_on_an_axis_of_one_is_not_self_overlap():
    check_pad(np.ones((1, 2)), {1: 1}, out=np.zeros(4)[None])


@pytest.mark.parametrize(
    "kwargs",
    [
        {"mode": "nearest"},
        {"mode": "edge", "constant_values": 1},
        {"mode": ("edge", "nearest")},
        {"constant_values": ((1, 2), (3, np.nan))},
        {"mode": "maximum", "stat_length": ((1, 1), (1, 0))},
        {"mode": "mean", "stat_length": ((1, 1), (1, -1))},
        {"mode": "linear_ramp", "end_values": ((1, 2), (3, None))},
    ],
    ids=str,
)
def test_out_is_untouched_after_an_argument_error(kwargs):
    out = sample((4, 4), "i4")
    with raises_naming((TypeError, ValueError), untouched=out):
        padext.pad(np.ones((2, 2), "i4"), 1, out=out, **kwargs)


def test_out_is_untouched_when_the_dtype_has_no_mean():
    out = sample(5, "M8[s]")
    with raises_naming(TypeError, untouched=out):
        padext.pad(sample(3, "M8[s]", seed=1), 1, "mean", out=out)


@pytest.mark.parametrize("layout", gen.WRITABLE_LAYOUTS)
@pytest.mark.parametrize("order", "CF")
def test_the_layout_of_out_does_not_change_a_sum(layout, order):
    out = gen.LAYOUTS[layout](np.zeros((42, 52), "f4"))
    check_pad(sample((40, 50), "f4").copy(order), 1, "mean", out=out)


def test_zero_is_written_even_where_a_fresh_result_would_have_it_already():
    check_pad(np.ones((8, 8)), 300, out=np.full((608, 608), np.nan))


@pytest.mark.parametrize("variant", gen.FILLING_VARIANTS)
def test_the_input_may_be_the_interior_of_out(variant):
    mode, kwargs = gen.VARIANTS[variant]
    out = sample((9, 9))
    check_pad(out[2:-1, 2:-1], (2, 1), mode, out=out, **kwargs)
    check_pad(out[2:-1, 2:-1], (1, 2), mode, out=out, **kwargs)


def test_widths_and_values_may_live_in_out():
    out = np.array([1, 2, 7, 8, 9])
    padext.pad([3, 4], out[:2], constant_values=out[2:4], out=out)
    assert out.tolist() == [7, 3, 4, 8, 8]


def test_arrays_without_axes_or_elements():
    check_pad(np.array(2.5), 1, out=np.zeros(()))
    check_pad(np.zeros((0, 2)), {1: 1}, "edge", out=np.zeros((0, 4)))


@given(st.data(), gen.arrays(gen.NUMERIC_DTYPES + gen.SWAPPED_DTYPES), st.booleans())
def test_any_call_into_any_layout(data, array, crop):
    mode = data.draw(gen.modes(array.ndim))
    width = data.draw(gen.crop_widths(array.shape) if crop else gen.pad_widths(array.ndim))
    shape = oracles.pad(array, width, crop=crop).shape
    out = data.draw(gen.layouts(gen.WRITABLE_LAYOUTS))(sample(shape, array.dtype))
    check_pad(array, width, mode, crop=crop, out=out, **data.draw(gen.keywords(mode, array.ndim)))
