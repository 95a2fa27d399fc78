"""`pad_adjoint` agrees with PyTorch's autograd, and `pad_stack` with its `pad_sequence`."""

import pytest
from compare import assert_same
from numpy.testing import assert_allclose
from strategies import sample

import padext

torch = pytest.importorskip("torch")

TORCH_MODES = {
    "constant": "constant",
    "edge": "replicate",
    "reflect": "reflect",
    "wrap": "circular",
}


def check_against_autograd(mode, spatial):
    array = sample((2, 3, *(5, 6, 7)[: len(spatial)]))
    width = [(0, 0), (0, 0), *spatial]
    tensor = torch.tensor(array, requires_grad=True)
    last_axis_first = [side for pair in spatial[::-1] for side in pair]
    padded = torch.nn.functional.pad(tensor, last_axis_first, TORCH_MODES[mode])
    assert_same(padext.pad(array, width, mode, crop=True), padded.detach().numpy())
    grad = sample(tuple(padded.shape), seed=1)
    padded.backward(torch.tensor(grad))
    actual = padext.pad_adjoint(grad, width, mode, crop=True)
    assert_allclose(actual, tensor.grad.numpy(), atol=1e-12, strict=True)


@pytest.mark.parametrize("mode", TORCH_MODES)
@pytest.mark.parametrize("axes", [1, 2, 3])
def test_pad_adjoint(mode, axes):
    check_against_autograd(mode, [(4, 1), (0, 3), (2, 2)][:axes])


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect"])
def test_pad_adjoint_with_cropping(mode):
    check_against_autograd(mode, [(2, -1), (-2, 1)])


def test_pad_stack():
    items = [sample((length, 3), "f4", length) for length in (4, 1, 6)]
    tensors = [torch.tensor(item) for item in items]
    expected = torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=-1)
    assert_same(padext.pad_stack(items, constant_values=-1), expected.numpy())
