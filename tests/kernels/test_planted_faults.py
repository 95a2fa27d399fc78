"""Cases for planted faults (tools/plant_faults.py) that other tests missed or met only by luck."""

import numpy as np
import pytest
from compare import check_pad


@pytest.mark.parametrize("mode", ["maximum", "minimum", "mean"])
@pytest.mark.parametrize(
    ("dtype", "length"),
    [(dtype, length) for dtype in ("i1", "u1") for length in (256, 257, 258)]
    + [(dtype, length) for dtype in ("i2", "u2") for length in (32768, 32769)]
    + [("i4", 3), ("u4", 3)],
)
def test_lanes_full_of_an_end_of_the_range(mode, dtype, length):
    """They reach the starting value of an extreme, and the limit of a narrow sum."""
    lanes = np.tile(np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype), (length, 1))
    check_pad(lanes, 1, mode)
    check_pad(lanes.T.copy(), 1, mode)
