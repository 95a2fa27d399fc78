"""The modes and inputs that the PyTensor tests share. Tables are for three axes."""

import numpy as np
import pytest

TABLE = ((1, 2), (3, 4), (5, 6))
LENGTHS = ((1, 2), (3, 9), (4, 2))

LINEAR = {
    "constant": ("constant", {"constant_values": TABLE}),
    "edge": ("edge", {}),
    "wrap": ("wrap", {}),
    "reflect": ("reflect", {}),
    "symmetric": ("symmetric", {}),
    "odd reflect": ("reflect", {"reflect_type": "odd"}),
    "odd symmetric": ("symmetric", {"reflect_type": "odd"}),
    "linear_ramp": ("linear_ramp", {"end_values": TABLE}),
    "mean": ("mean", {"stat_length": LENGTHS}),
}
SELECTING = {
    "maximum": ("maximum", {}),
    "minimum": ("minimum", {"stat_length": 2}),
    "median": ("median", {}),
    "short median": ("median", {"stat_length": LENGTHS}),
}
CASES = LINEAR | SELECTING


def each(cases):
    return pytest.mark.parametrize(("mode", "keywords"), cases.values(), ids=cases)


def sample(shape, dtype="float64"):
    values = np.random.default_rng(0).uniform(0, 100, (2, *shape))
    if np.dtype(dtype).kind == "c":
        return (values[0] + 1j * values[1]).astype(dtype)
    return np.asarray(values[0] > 50 if dtype == "bool" else values[0], dtype)
