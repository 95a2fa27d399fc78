"""Fused functions beside libraries that look at an array's true type."""

import hashlib
import types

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


def _from_another_module(text):
    torch = pytest.importorskip("torch")
    backend = types.SimpleNamespace(xp=torch)
    names = {"torch": torch, "convert": torch.asarray, "backend": backend}
    return eval(text, names | {"np": np, "hashlib": hashlib})


@pytest.mark.parametrize(
    "text",
    [
        "lambda x: torch.asarray(x)",
        "lambda x: convert(x)",
        "lambda x: backend.xp.asarray(x)",
        "lambda x, xp=torch: xp.asarray(x)",
        "lambda x, given=convert: given(x)",
        "(lambda xp: lambda x: xp.asarray(x))(torch)",
        "lambda x: [torch.asarray(each) for each in [x]][0]",
    ],
)
def test_torch_asarray_out_of_sight_is_refused_the_bytes(text):
    helper = _from_another_module(text)
    helpers = [helper]
    with pytest.raises(RuntimeError, match="buffer") as caught:
        padext.fuse(lambda u: helpers[0](u * 2))(grid(6, 6))
    assert "np.asarray(x)" in caught.value.__notes__[0]
    check_fused(lambda u: helpers[0](np.asarray(u * 2)).numpy(), grid(6, 6))


@pytest.mark.parametrize(
    "text",
    [
        "lambda x: np.asarray(list(hashlib.sha256(x).digest()))",
        "lambda x: torch.frombuffer(x, dtype=torch.uint8).numpy().copy()",
    ],
)
def test_other_readers_get_the_bytes(text):
    helpers = [_from_another_module(text)]
    check_fused(lambda u: helpers[0](u * 2), grid(6, 6))


def test_a_conversion_gives_numba_a_true_ndarray():
    numba = pytest.importorskip("numba")
    total = numba.njit(lambda u: u.sum())
    check_fused(lambda u: u / total(np.asarray(u * 2)), grid(6, 6))


def test_cloudpickle_takes_a_local_function():
    cloudpickle = pytest.importorskip("cloudpickle")
    fused = padext.fuse(lambda u: np.asarray(u) * 2)
    fused(grid(3))
    assert_same(cloudpickle.loads(cloudpickle.dumps(fused))(grid(3)), grid(3) * 2)
