"""The value modes do NumPy's arithmetic, in NumPy's order."""

import numpy as np
import pytest
from compare import assert_same, check_pad
from strategies import COMPLEX_DTYPES, FLOAT_DTYPES, INTEGER_DTYPES, LAYOUTS, sample

import padext

INEXACT_DTYPES = FLOAT_DTYPES + COMPLEX_DTYPES


def border(array, mode, **kwargs):
    """The checked value that `mode` puts just before a 1-d array."""
    return check_pad(array, 1, mode, **kwargs)[0]


class TestMean:
    @pytest.mark.parametrize("dtype", [*INEXACT_DTYPES, np.dtype("i8")], ids=str)
    def test_the_fastest_axis_is_summed_pairwise(self, dtype):
        values = sample(1100, dtype, extreme=dtype.kind == "i")
        for length in [*range(1, 20), 63, 64, 65, 127, 128, 129, 135, 136, 137, 257, 1023, 1100]:
            check_pad(values[:length], 1, "mean")

    @pytest.mark.parametrize("layout", LAYOUTS)
    @pytest.mark.parametrize("shape", [(150, 3), (3, 150), (20, 30, 9)], ids=str)
    def test_other_axes_are_summed_in_sequence_whatever_the_layout(self, shape, layout):
        for dtype in ("f4", "f8", "c8"):
            check_pad(LAYOUTS[layout](sample(shape, dtype)), 1, "mean")

    @pytest.mark.parametrize("shape", [(150, 1), (1, 150), (150, 1, 1), (2, 150, 1), (1, 150, 2)])
    @pytest.mark.parametrize("order", "CF")
    def test_axes_of_length_one_do_not_count_until_they_are_padded(self, shape, order):
        array = sample(shape, "f4").copy(order)
        check_pad(array, 1, "mean")
        check_pad(array, 1, "mean", stat_length=(140, 17))
        check_pad(array, [(int(n > 1), 0) for n in shape], "mean")

    @pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8", ">f4", ">f8", ">c8", "i8", "u8"])
    @pytest.mark.parametrize("length", [8191, 8192, 8193, 16385, 30000])
    def test_long_lanes_are_summed_in_blocks_where_numpy_buffers(self, dtype, length):
        array = sample((2, length), dtype, extreme=dtype in ("i8", "u8"))
        check_pad(array[0], 1, "mean")
        check_pad(array, 1, "mean")

    def test_the_sum_starts_from_positive_zero(self):
        assert not np.signbit(border([-0.0, -0.0], "mean"))
        check_pad(np.full((9, 9), -0.0), 1, "mean")

    def test_integers_are_summed_without_wrapping(self):
        assert border(np.full(1000, 255, "u1"), "mean") == 255
        assert check_pad(np.full((70000, 2), 65535, "u2"), 1, "mean")[0, 0] == 65535

    def test_float16_is_summed_in_float32(self):
        assert border(np.full(100, 60000, "f2"), "mean") == 60000

    def test_float32_is_summed_in_float32(self):
        assert border(np.full(2, 3e38, "f4"), "mean") == np.inf

    @pytest.mark.parametrize(("pair", "mean"), [((0, 1), 0), ((1, 2), 2), ((-3, -2), -2)])
    def test_integers_round_half_to_even(self, pair, mean):
        assert border(pair, "mean") == mean

    def test_a_boolean_is_true_unless_the_mean_is_zero(self):
        assert border([False] * 9 + [True], "mean")
        assert not border([False] * 9, "mean")

    def test_a_complex_sum_is_multiplied_by_the_reciprocal(self):
        for dtype in COMPLEX_DTYPES:
            check_pad(sample((49, 40), dtype), 1, "mean")
            check_pad(np.array([complex(np.inf, 1), 2, 3], dtype), 1, "mean")

    def test_dates_have_no_mean(self):
        with pytest.raises(TypeError):
            padext.pad(sample(3, "M8[s]"), 1, "mean")


@pytest.mark.parametrize("mode", ["maximum", "minimum", "median"])
class TestOrder:
    @pytest.mark.parametrize("dtype", INEXACT_DTYPES, ids=str)
    def test_a_nan_anywhere_in_the_lane_gives_nan(self, mode, dtype):
        array = sample((41, 40), dtype)
        np.fill_diagonal(array, np.nan)
        result = check_pad(array, 1, mode)
        assert np.isnan(result[0]).all() and np.isnan(result[:-2, 0]).all()

    def test_a_nan_beyond_stat_length_is_not_seen(self, mode):
        assert border([1.0, np.nan], mode, stat_length=1) == 1

    def test_complex_numbers_go_by_real_part_then_imaginary(self, mode):
        expected = {"maximum": 2 - 5j, "minimum": 1 + 1j, "median": 1 + 9j}[mode]
        assert border([1 + 9j, 2 - 5j, 1 + 1j], mode) == expected

    @pytest.mark.parametrize("dtype", ["M8[s]", "m8[s]"])
    def test_dates_and_durations_with_not_a_time(self, mode, dtype):
        array = sample((3, 5), dtype)
        array[1, 1] = "NaT"
        check_pad(array, 1, mode)


class TestLinearRamp:
    def test_one_flat_lane_changes_the_rounding_of_the_whole_face(self):
        width = ((49, 0), (0, 0))
        assert check_pad([[49, 1]], width, "linear_ramp")[:4, 0].tolist() == [0, 1, 2, 3]
        assert check_pad([[49, 0]], width, "linear_ramp")[:4, 0].tolist() == [0, 0, 1, 3]

    @pytest.mark.parametrize("dtype", ["u1", "i4", "f4", "f8", "c16"])
    @pytest.mark.parametrize("flat", [(0, 0, 0), (-1, -1, -1), (2, 0, 3), (2, 3, -1), (2, 3, 3)])
    def test_each_face_decides_for_itself(self, dtype, flat):
        array = np.full((5, 6, 7), 49, dtype)
        array[flat] = 0
        check_pad(array, ((49, 7), (7, 49), (49, 49)), "linear_ramp")

    def test_a_step_that_underflows_counts_as_flat(self):
        check_pad([[5e-324, 49.0]], ((49, 3), (0, 0)), "linear_ramp")

    def test_integers_are_floored(self):
        assert check_pad([-1], (4, 0), "linear_ramp").tolist() == [0, -1, -1, -1, -1]

    def test_an_infinite_edge_gives_nan_at_the_outside(self):
        assert_same(check_pad([np.inf], 2, "linear_ramp")[:2], np.array([np.nan, np.inf]))


@pytest.mark.parametrize("mode", ["reflect", "symmetric"])
class TestOddReflection:
    @pytest.mark.parametrize("dtype", INTEGER_DTYPES, ids=str)
    def test_integers_wrap(self, mode, dtype):
        limits = np.iinfo(dtype)
        check_pad(np.array([limits.max, 1, limits.min], dtype), 9, mode, reflect_type="odd")

    def test_booleans_go_through_int64(self, mode):
        for code in range(8):
            check_pad([bool(code >> bit & 1) for bit in range(3)], 9, mode, reflect_type="odd")

    def test_float16_rounds_after_each_operation(self, mode):
        assert border(np.full(2, 40000, "f2"), mode, reflect_type="odd") == np.inf

    def test_a_complex_infinity_is_doubled_as_a_complex_product(self, mode):
        check_pad([complex(np.inf, 1), 2j, complex(-0.0, -0.0)], 2, mode, reflect_type="odd")

    def test_dates_are_a_type_error(self, mode):
        with pytest.raises(TypeError):
            padext.pad(sample(3, "M8[s]"), 1, mode, reflect_type="odd")

    @pytest.mark.parametrize("length", [2, 3, 4, 7])
    def test_a_wide_border_is_built_in_rounds(self, mode, length):
        array = sample(length, "f4")
        for before in (0, 1, 2, 3, 5, 8, 13, 30, 200):
            for after in (0, 1, 4, 7, 19, 200):
                check_pad(array, (before, after), mode, reflect_type="odd")


@pytest.mark.parametrize(
    ("array", "mode", "kwargs"),
    [
        (np.full(2, 3e38, "f4"), "mean", {}),
        (np.full(2, 3e38, "f4"), "median", {}),
        (np.array([np.inf, -np.inf]), "mean", {}),
        (np.array([np.inf]), "linear_ramp", {}),
        (np.full(2, 1e308), "reflect", {"reflect_type": "odd"}),
        (np.full(2, 6e4, "f2"), "reflect", {"reflect_type": "odd"}),
        (np.ones(2, "f4"), "constant", {"constant_values": 1e300}),
    ],
)
def test_floating_point_errors_obey_errstate(array, mode, kwargs):
    with pytest.warns(RuntimeWarning):
        padext.pad(array, 2, mode, **kwargs)
    with np.errstate(all="raise"), pytest.raises(FloatingPointError):
        padext.pad(array, 2, mode, **kwargs)
    with np.errstate(all="ignore"):
        check_pad(array, 2, mode, **kwargs)


@pytest.mark.parametrize("mode", ["mean", "median", "maximum", "linear_ramp"])
def test_a_flag_left_by_earlier_code_is_not_reported(mode):
    array, huge = sample(5), 1e308
    with np.errstate(all="raise"):
        assert huge * 10 == np.inf
        padext.pad(array, 2, mode)
