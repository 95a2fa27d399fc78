"""What stays deferred gives NumPy's bits, in one pass."""

import operator

import numpy as np
import pytest
from engines import ENGINES, running_on
from fusing import check_fused, check_one_pass, count_passes, grid, heat, laplacian, peak_bytes

import padext

MIB = 1 << 20
MODES = "constant", "edge", "wrap", "reflect", "symmetric"
# Large enough that nothing is stored for being small.
SHAPE = 70, 90


@pytest.mark.parametrize(
    "function",
    [
        heat,
        lambda u: np.pad(u, ((1, 2), (3, 0)), constant_values=((1, 2), (3, 4))) * 2,
        lambda u: padext.pad(u, ((0, 0), (1, -1)), crop=True) - u,
        lambda u: padext.pad(u, 2, ("edge", ("wrap", "constant"))) + 1,
        lambda u: np.roll(np.roll(u, 1, 0), -1, 1) + padext.roll(u, (2, 3), (0, 1)),
        lambda u: np.flip(u + 1, 0) - np.fliplr(u * 2),
        lambda u: (u * 2)[::-3, None, 4:],
        lambda u: (u + 1).T.swapaxes(0, 1)[..., 3] / 2,
        lambda u: np.diff(u * u, 2, axis=0),
        lambda u: np.roll(u, 3) - np.roll(u.T, -200).T + np.roll(u * 2, 90),
        lambda u: np.diff(u > 5),
        lambda u: np.diff(u[1:-1, ::2], prepend=0.5),
        lambda u: np.pad(array=u, pad_width=1)[1:-1, 2:] - np.roll(a=u, shift=1, axis=0),
        lambda u: np.where(u[:, :3] > 5, u[:, :3] * (0.3, 0.5, 2), [1, 2, 3]),
        lambda u: np.astype(u * 2, "f4") + u.astype("i2", casting="unsafe", subok=False),
        lambda u: np.copy(u, subok=True) + np.ones_like(u, subok=False),
        lambda u: (u + 1).max(axis=(0, -1)),
        lambda u: np.diff(u, append=u[:, -1:]) + np.diff(u, axis=0, prepend=0),
        lambda u: np.hypot(*np.gradient(u, 0.5, 2)),
        lambda u: np.gradient(u.astype("u1"), axis=1, edge_order=2),
        lambda u: (u + 1).reshape(70, 1, 90) * 2,
        lambda u: np.sqrt(u * u + 1).reshape(35, 2, -1)[:, 1] + u.reshape(2, 35, 90)[0],
        lambda u: np.diff((u + 1).ravel()),
        lambda u: np.exp(-(u**2)) + u**0.5 + u**-1 + u**1.5,
        lambda u: np.float32(2) * u.astype("f4") + np.float64(1),
        lambda u: (np.float64(3) < u) & ~(u > 7),
        lambda u: np.where(u > 5, u, 0),
        lambda u: np.clip(u, 2, 7) + u.clip(max=3),
        lambda u: (u * 20).astype("u1").copy() // 3,
        lambda u: np.zeros_like(u) + np.full_like(u, 3, "i2") - np.ones_like(u, bool),
        lambda u: abs(u * 2j + 1),
        lambda u: (u - 5).max(),
        lambda u: np.min(np.abs(u - u)),
        lambda u: (u > 9).any(),
        lambda u: np.all(u + 1),
        lambda u: np.count_nonzero(u > 5),
    ],
)
def test_this_stays_deferred(function):
    check_one_pass(function, grid(*SHAPE))


@pytest.mark.parametrize("shape", [(40, 1200), (3, 90_000)])
@pytest.mark.parametrize("mode", MODES)
def test_long_rows_are_right_up_to_their_ends(shape, mode):
    check_one_pass(lambda u: (laplacian(u, mode), laplacian(u, mode)[::-1, ::-1] + u), grid(*shape))
    check_one_pass(lambda u: laplacian(u, mode)[:, ::2].max(), grid(*shape))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(30, 400, 3), (12, 9, 700), (700, 9, 12)])
def test_the_rim_of_a_large_volume_is_right(shape, order):
    def step(u):
        p = np.pad(u, [(1, 1), (2, 0), (0, u.shape[2] > 3)], "reflect")[:, :, -u.shape[2] :]
        return p[2:, 2:] - np.exp(p[:-2, :-2]) * u

    check_one_pass(step, np.asarray(grid(*shape), order=order))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("width", [1, ((0, 3), (2, 0)), (90, 3)])
def test_a_computed_array_can_be_padded(mode, width):
    check_one_pass(lambda u: np.pad(np.sqrt(u) + 1, width, mode) * 2, grid(*SHAPE))


@pytest.mark.parametrize("mode", MODES)
def test_a_long_signal_is_right_up_to_its_ends(mode):
    check_one_pass(lambda u: np.diff(np.pad(u, (5, 2), mode), 2)[::-1], grid(100_000))


@pytest.mark.parametrize("shape", [(3, 4), (1, 5), (5, 1), (2, 3, 4), (3, 1, 2), (2, 2, 2, 2)])
def test_a_roll_with_no_axis_runs_on_from_row_to_row(shape):
    for u in grid(*shape), np.asfortranarray(grid(*shape)):
        check_fused(lambda u: [np.roll(u, shift) for shift in (*range(-26, 27), (1, 2))], u)


def test_operands_broadcast():
    check_one_pass(lambda a, b, c: a * b + c, grid(9, 8, 3), grid(3), grid(9, 1, 1, dtype="i2"))


@pytest.mark.parametrize("a", "?bBhiLqefdFD")
@pytest.mark.parametrize("b", [*"?BhLfD", 3, 2.5, 1j, True, np.int8(3), np.float32(2.5)], ids=repr)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_types_are_promoted_as_in_numpy(a, b):
    other = grid(4, 40, dtype=b, seed=1) if isinstance(b, str) else b
    check_fused(lambda u, v: (u + v, v / u, u < v, np.where(u, u, v)), grid(4, 40, dtype=a), other)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c16", "i4", "u1"])
@pytest.mark.parametrize(
    "exponent", [0, 1, 2, 2.0, 0.5, -1.0, 3, np.float64(2), np.int64(2)], ids=repr
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_powers_take_the_short_cuts_that_numpy_takes(dtype, exponent):
    check_fused(lambda u: (u**exponent, np.power(u, exponent), 2**u), grid(50, dtype=dtype))


@pytest.mark.parametrize("dtype", [">f8", "g", "G"])
def test_unusual_dtypes_are_left_to_numpy(dtype):
    u = grid(5, 5, dtype=dtype)
    assert np.array_equal(padext.fuse(heat)(u), heat(u))


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1,), (1, 1), (2,) * 7])
def test_any_shape_will_do(shape):
    check_fused(lambda u: (u + 1, np.pad(u, 1) * 2, u[...] * u, u.copy()), np.ones(shape))


def test_an_empty_mask_is_still_a_mask():
    check_fused(lambda u: np.zeros((0, 2))[u[:0] > 1], grid(3, 2))


def special_values(dtype):
    if dtype.kind == "f":
        info = np.finfo(dtype)
        sizes = [0, 1, 3, 0.1, np.inf, info.max, info.tiny, info.smallest_subnormal, info.eps]
        return np.array([*sizes, *(-np.array(sizes, dtype)), np.nan], dtype)
    info = np.iinfo(dtype)
    return np.array(
        [0, 1, 2, 77, info.min, info.min + 1, info.max, info.max - 1, info.max // 2], dtype
    )


BINARY = [operator.add, operator.sub, operator.mul]
FOR_INTEGERS = [operator.and_, operator.or_, operator.xor, np.maximum, np.minimum]


@pytest.mark.parametrize(
    "engine", [each for each in ENGINES if each[1:3] == ENGINES[0][1:3]], ids=str
)
@pytest.mark.parametrize("dtype", [np.dtype(code) for code in "bBhHiIqQfd"], ids=str)
def test_every_own_loop_matches_its_ufunc_on_special_values(engine, dtype):
    values = special_values(dtype)
    own = [operator.truediv] if dtype.kind == "f" else FOR_INTEGERS

    def links(a, b):
        results = [a * a, np.square(a), -a, abs(a), np.where(a > b, a, b), np.count_nonzero(a != b)]
        results += [np.sqrt(a), np.sqrt(a * b) - a]
        for operate in BINARY + own:
            results += [operate(a, b), operate(b, -a)]
            results += [each for s in values for each in (operate(a, s), operate(s, a))]
        for s in values:
            results += [-a + s * b, -a - b * s, np.where(a > b, s, b), np.full_like(a, s) - s]
        return results

    a, b = (each.ravel() for each in np.meshgrid(values, values))
    with running_on(engine), np.errstate(all="ignore"):
        check_fused(links, a, b)


@pytest.mark.parametrize(
    "engine", [each for each in ENGINES if each[1:3] == ENGINES[0][1:3]], ids=str
)
@pytest.mark.parametrize("dtype", ["u1", "i1", "?"])
def test_every_comparison_of_bytes_matches_its_ufunc(engine, dtype):
    """As booleans, the bytes above 1 are true too."""
    ufuncs = [np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal]
    ufuncs += [np.logical_and, np.logical_or, np.bitwise_and, np.bitwise_or]

    def links(a, b):
        results = [a.astype("u1"), (a > b).astype("i1") - b]
        for ufunc in ufuncs:
            results += [ufunc(a, b), ufunc(b, a * b)]
            results += [each for s in scalars for each in (ufunc(a, s), ufunc(s, a))]
        return results

    values = np.array([0, 1, 2, 77, 127, 128, 129, 254, 255], "u1").view(dtype)
    scalars = list(values)
    a, b = (each.ravel() for each in np.meshgrid(values, values))
    with running_on(engine):
        check_fused(links, a, b)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_division_by_any_power_of_two_is_exact(dtype):
    info = np.finfo(dtype)
    powers = np.ldexp(np.ones((), dtype), np.arange(info.minexp - info.nmant, info.maxexp))
    u = np.tile(special_values(np.dtype(dtype)), 3)
    with np.errstate(all="ignore"):
        check_fused(lambda u: [u / (sign * p) for p in powers for sign in (1, -1)], u)


@pytest.mark.parametrize("dtype", [np.dtype(code) for code in "bBhHiIlLqQ"], ids=repr)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_any_shift_and_any_remainder_by_a_power_of_two_is_exact(dtype):
    values = special_values(dtype)
    powers = np.ones((), dtype) << np.arange(8 * dtype.itemsize, dtype=dtype)
    constants = [*np.arange(-2, 67).astype(dtype), *powers, *-powers, *values]
    u = np.tile(np.concatenate([values, -values]), 4)
    check_fused(lambda u: [(u << c, u % c, c << u, c % u) for c in constants], u)
    check_fused(lambda u: ((u > 1) << 3, (u > 1) % 2, u.astype("f4") % 4), u)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_the_root_of_a_negative_number_warns(dtype):
    u = grid(*SHAPE, dtype=dtype)
    with pytest.warns(RuntimeWarning, match="invalid value encountered in sqrt"):
        padext.fuse(lambda u: np.sqrt(u - 5) * 2)(u)


@pytest.mark.parametrize("dtype", ["f4", "u1", "?"])
@pytest.mark.parametrize(
    "ends",
    [
        lambda u: dict(prepend=0),
        lambda u: dict(append=0.5, n=2),
        lambda u: dict(prepend=u[:2], append=np.ones((1, 6), "i2"), axis=0),
        lambda u: dict(append=u[:, :0]),
        lambda u: dict(append=[[1]] * 5),
        lambda u: dict(prepend=np.float32(1), axis=-2),
    ],
)
def test_diff_takes_its_ends_as_numpy_does(dtype, ends):
    for u in grid(5, 6, dtype=dtype), np.asfortranarray(grid(5, 6, dtype=dtype)):
        check_fused(lambda u: np.diff(u, **ends(u)), u)


@pytest.mark.parametrize("engine", ENGINES, ids=str)
def test_results_do_not_depend_on_tiers_or_threads(engine):
    def step(u):
        v = heat(np.sqrt(heat(u)))
        return v, v.astype("u1") * 3, (v - u).max(), np.count_nonzero(v > 2)

    with running_on(engine):
        check_fused(step, grid(301, 517, dtype="f4"))


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
def test_rows_of_every_length_are_computed_whole(dtype):
    for length in [*range(1, 70), 127, 129, 255, 257, 290]:
        check_fused(laplacian, grid(3, length, dtype=dtype))


@pytest.mark.parametrize("values", [[0.0, -0.0], [-0.0, 0.0], [1, np.nan, -np.nan]])
def test_an_extreme_has_numpys_sign(values):
    check_fused(lambda u: ((u * 1).max(), (u * 1).min()), np.repeat(values, 5000))


def test_an_extreme_of_zero_stores_nothing():
    u = grid(1000, 1000)
    for function in (lambda u: np.maximum(u - 5, 0).min()), (lambda u: (u * 0).max()):
        check_fused(function, u)
        assert peak_bytes(function, u) < MIB


def test_memory_is_the_result_and_a_little_scratch():
    u = grid(1000, 1000)
    assert peak_bytes(lambda u: np.exp(heat(heat(u))), u) < u.nbytes + MIB
    assert peak_bytes(lambda u: laplacian(u).max(), u) < MIB


def repeat(step, count):
    def loop(u):
        v = u
        for _ in range(count):
            v = step(v, u)
        return v

    return loop


def relax(v, u):
    v = v.copy()
    v[1:-1] = 0.5 * (v[2:] + v[:-2])
    return v


@pytest.mark.parametrize(
    "step",
    [
        lambda v, u: heat(v),
        lambda v, u: 0.5 * v + u,
        lambda v, u: 0.25 * (np.roll(v, 1, 0) + np.roll(v, -1, 1)) + v / 2,
        lambda v, u: v + u.cumsum(0),
        lambda v, u: v + np.ones(u.shape),
        relax,
    ],
)
def test_a_long_loop_holds_at_most_four_arrays(step):
    u = grid(400, 400)
    check_fused(repeat(step, 300), u[:80, :80])
    assert peak_bytes(repeat(step, 300), u) < 4 * u.nbytes + MIB


def test_a_long_chain_neither_overflows_the_stack_nor_grows():
    loop = repeat(lambda v, u: (v + 1)[::-1], 50_000)
    check_fused(loop, grid(3))
    assert peak_bytes(loop, grid(3)) < MIB


def test_shared_values_are_not_computed_again_and_again():
    check_fused(repeat(lambda v, u: (v + v[::-1]) / 2 + v * 0, 200), grid(*SHAPE))
    check_fused(repeat(lambda v, u: v[1:] + v[:-1], 60), grid(5000))


def test_results_of_one_shape_share_a_pass():
    assert count_passes(lambda u, v: (heat(u) * v, heat(v) * u), grid(*SHAPE), grid(*SHAPE)) == 1


def passes_with(function, text, *args):
    return padext.fuse(function).explain(*args).count(text)


def test_a_slow_named_value_is_computed_once():
    def normalise(u):
        magnitude = np.hypot(u, u[::-1])
        return magnitude / magnitude.max()

    def fill_gaps(u):
        angle = np.arctan2(u, u[::-1])
        u[angle > 1] = 0
        return (angle * 2).cumsum(), angle + 1

    for function, text in (normalise, "np.hypot"), (fill_gaps, "np.arctan2"):
        check_fused(function, grid(*SHAPE))
        assert passes_with(function, text, grid(*SHAPE)) == 1


def test_but_a_slow_temporary_is_not_stored():
    def add(u):
        u += np.exp(-u)

    u = grid(1000, 1000)
    for function in add, lambda u: np.exp(-u).max(), lambda u: np.max(np.exp(-u)):
        assert peak_bytes(function, u) < MIB


def test_a_test_for_convergence_shares_the_pass_of_its_step():
    def iterate(u):
        for _ in range(10):
            new = heat(u)
            change = np.abs(new - u).max()
            u = new
        return u, change

    check_fused(iterate, grid(*SHAPE))
    assert count_passes(iterate, grid(*SHAPE)) == 11
