"""Compares padext.pad with np.pad on seeded random calls, valid and invalid.

    python tools/differential.py --calls 1000000 --seed 0

The comparison is the test suite's: bytes, dtype, shape, memory order, warnings and errors.
"""

import argparse
import importlib
import random
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import padext

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))
compare, oracles, strategies = map(importlib.import_module, ["compare", "oracles", "strategies"])

LAYOUTS = list(strategies.LAYOUTS.values())
DTYPES = 2 * strategies.NUMERIC_DTYPES + strategies.ALL_DTYPES
POOL_SIZE = 8192
KINDS = ["padded", "refused", "excused", "mismatched"]

USUAL_VALUES = [0, 1, 2, 7, 100, 0.0, 0.1, 2.5, 99.9]
UNUSUAL_VALUES = [
    *[-1, -0.0, -2.5, 300, 70000, 2**31, 2**53 + 1, 2**63, -(2**63), 2**70, 1e-320, 1e-40, 1e300],
    *[np.nan, np.inf, True, 1j, 2 + 0j, None, "2", "x", b"3"],
    *[np.uint8(200), np.int8(-3), np.int32(5), np.uint64(2**63), np.bool_(True), np.float16(0.1)],
    *[np.float32(0.1), np.float64(0.1), np.longdouble(1) / 3, np.complex64(1 + 2j)],
    *[np.datetime64(3, "s"), np.timedelta64(3, "ms")],
]
UNUSUAL_WIDTHS = [-1, 2.0, True, None, "1", 2**63, np.uint8(1), np.int8(2), np.int32(3)]
UNUSUAL_LENGTHS = [0, -1, 1.5, 2.5, 0.4, True, 2**62, np.uint8(2), np.float32(3), "1", None]
MISSHAPEN = [(), [[]], (1, 2, 3), [[1, 2], [3]], [[[1, 2]]], [[1, 2]] * 7, [[1]] * 7]
BAD_MODES = ["", "Edge", "nearest", None, 3]
KEYWORDS = ["constant_values", "end_values", "stat_length", "reflect_type", "unknown"]


def count_up(lane: Any, widths: Any, axis: int, keywords: dict[str, Any]) -> None:
    """A callable mode whose result shows all that it is given."""
    lane[: widths[0]] = lane[len(lane) // 2]
    lane[len(lane) - widths[1] :] = axis + len(keywords) + isinstance(widths, tuple)


@dataclass
class Call:
    array: Any
    pad_width: Any
    mode: Any
    keywords: dict[str, Any]
    oddities: int  # each may or may not be a fault

    def __str__(self) -> str:
        array = np.asarray(self.array)
        shown = f"<{array.dtype}, shape {array.shape}, strides {array.strides}>"
        return f"pad({shown}, {self.pad_width!r}, {self.mode!r}, **{self.keywords})"


@cache
def pool(dtype: int, extreme: bool) -> Any:
    return strategies.sample(POOL_SIZE, DTYPES[dtype], dtype, extreme=extreme)


class Generator:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.oddities = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def is_odd(self, probability: float) -> bool:
        is_chosen = self.chance(probability)
        self.oddities += is_chosen
        return is_chosen

    def array(self) -> Any:
        draw = self.random
        ndim = draw.choice([1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4]) - self.chance(0.03)
        shape = [0 if self.is_odd(0.015) else draw.randint(1, 5) for _ in range(ndim)]
        if 0 < ndim < 4 and self.chance(0.3):
            shape[draw.randrange(ndim)] = draw.randint(6, 300 if ndim < 3 else 40)
        values = pool(draw.randrange(len(DTYPES)), self.chance(0.3))
        self.oddities += values.dtype.kind not in "biufc"
        size = int(np.prod(shape))
        start = draw.randrange(POOL_SIZE - size)
        array = draw.choice(LAYOUTS)(values[start : start + size].reshape(shape))
        return array.tolist() if values.dtype.kind in "bif" and self.chance(0.02) else array

    def entry(self, usual: Callable[[], Any], unusual: list[Any], share: float) -> Any:
        return self.random.choice(unusual) if self.is_odd(share) else usual()

    def pairs(self, entry: Callable[[], Any], ndim: int) -> Any:
        """A value for each side of each axis, in one of the spellings that NumPy takes."""
        if self.is_odd(0.01):
            return self.random.choice(MISSHAPEN)
        shape = self.random.choice(
            [(), (), (2,), (2,), (ndim, 2), (ndim, 2), (ndim, 2), (1,), (1, 1), (1, 2), (ndim, 1)]
        )

        def nest(lengths: tuple[int, ...]) -> Any:
            if not lengths:
                return entry()
            items = [nest(lengths[1:]) for _ in range(lengths[0])]
            return items if self.chance(0.3) else tuple(items)

        nested = nest(shape)
        return np.array(nested) if self.chance(0.1) else nested

    def pad_width(self, ndim: int) -> Any:
        most = self.random.choice([1, 3, 3, 8, 60 if ndim < 3 else 8])

        def width() -> int:
            return self.random.randint(0, most)

        if ndim > 0 and self.chance(0.05):
            axes = self.random.sample(range(-ndim, ndim), self.random.randint(0, ndim))
            return {axis: (width(), width()) if self.chance(0.5) else width() for axis in axes}
        return self.pairs(lambda: self.entry(width, UNUSUAL_WIDTHS, 0.015), ndim)

    def keyword(self, name: str, ndim: int) -> Any:
        draw = self.random
        if name == "reflect_type":
            return draw.choice(["odd", "odd", "odd", "even", "other", None])
        if name == "stat_length":
            return self.pairs(
                lambda: self.entry(lambda: draw.randint(1, 12), UNUSUAL_LENGTHS, 0.05), ndim
            )
        share = draw.choice([0, 0.5])
        return self.pairs(
            lambda: self.entry(lambda: draw.choice(USUAL_VALUES), UNUSUAL_VALUES, share), ndim
        )

    def call(self) -> Call:
        array = self.array()
        ndim = np.ndim(array)
        mode = self.random.choice([*strategies.MODES, "constant", "linear_ramp"])
        names = [name for name in [oracles.KEYWORD_OF_MODE[mode]] if name and self.chance(0.7)]
        if self.is_odd(0.01):
            names.append(self.random.choice(KEYWORDS))
        if self.is_odd(0.01):
            mode = self.random.choice(BAD_MODES)
        elif ndim < 3 and self.chance(0.02):
            mode = count_up
        pad_width = self.pad_width(ndim)
        keywords = {name: self.keyword(name, ndim) for name in names}
        return Call(array, pad_width, mode, keywords, self.oddities)


def depends_on_numpy_loop(call: Call, actual: Any, expected: Any) -> bool:
    """Whether the outcomes differ only where NumPy's own depends on the loop that it picks."""
    array = np.asarray(call.array)
    if array.dtype.kind == "c" and call.keywords.get("reflect_type") == "odd":
        # A fused multiply-add raises no overflow flag for a product that it adds to a NaN.
        compare.assert_same(actual.value, expected.value)
        return bool(np.isnan(expected.value).any()) and actual.warnings == {RuntimeWarning}
    if array.dtype.kind == "c" and call.mode == "median":
        # Any of the NaNs that tie may be picked, whether its other part is 0 or -0.
        compare.assert_same(actual.value, expected.value, zero_sign=False)
        compare.assert_same(actual.value, expected.value, defined=~np.isnan(expected.value))
        return bool(actual.warnings == expected.warnings)
    if array.dtype.kind == "u" and call.mode in ("mean", "median"):
        # The mean of no elements is a NaN, and that is cast.
        lengths = call.keywords.get("stat_length")
        is_nan = lengths is not None and bool((np.round(lengths) == 0).any())
        return is_nan and actual.warnings == expected.warnings
    return False


def check(call: Call) -> str:
    """Raises if padext and NumPy disagree. Returns what kind of call it was."""
    arguments = (call.array, call.pad_width, call.mode)
    expected = compare.outcome_of(oracles.pad, *arguments, **call.keywords)
    actual = compare.outcome_of(padext.pad, *arguments, **call.keywords)
    if expected.error is not None:
        compare.assert_same_error(actual, expected, several_faults=call.oddities > 1)
        return "refused"
    if expected.value.shape == () and isinstance(nested := expected.value[()], np.ndarray):
        expected.value = nested  # np.pad puts a 0-d object array inside its copy
    try:
        compare.assert_same_padding(actual, expected, *arguments, call.keywords)
    except AssertionError:
        if depends_on_numpy_loop(call, actual, expected):
            return "excused"
        raise
    return "padded"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the number of the first call")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    for number in range(options.first, options.first + options.calls):
        call = Generator(f"{options.seed}/{number}").call()
        try:
            tally[check(call)] += 1
        except Exception as mismatch:
            tally["mismatched"] += 1
            print(f"call {number}: {call}\n    {mismatch!r}")
    counts = ", ".join(f"{tally[kind]} {kind}" for kind in KINDS)
    print(f"{options.calls} calls on NumPy {np.__version__}, seed {options.seed}: {counts}")
    return int(tally["mismatched"] > 0)


if __name__ == "__main__":
    sys.exit(main())
