"""Fused functions beside libraries that look at an array's true type."""

import numpy as np
import pytest
from compare import assert_same
from fusing import check_fused, grid

import padext


def test_torch_reads_the_numbers_and_not_their_bytes():
    torch = pytest.importorskip("torch")
    namespace = {"torch": torch, "asarray": torch.asarray}
    for convert in "torch.asarray", "asarray", "torch.as_tensor":
        check_fused(eval(f"lambda u: {convert}(u * 2).numpy()", namespace), grid(6, 6))


def test_a_conversion_gives_numba_a_true_ndarray():
    numba = pytest.importorskip("numba")
    total = numba.njit(lambda u: u.sum())
    check_fused(lambda u: u / total(np.asarray(u * 2)), grid(6, 6))


def test_cloudpickle_takes_a_local_function():
    cloudpickle = pytest.importorskip("cloudpickle")
    fused = padext.fuse(lambda u: np.asarray(u) * 2)
    fused(grid(3))
    assert_same(cloudpickle.loads(cloudpickle.dumps(fused))(grid(3)), grid(3) * 2)
