"""Batch axes: more axes of the same node where that gives the same result, else a loop."""

# PyTensor is only partly annotated.
# mypy: allow-untyped-calls

from collections.abc import Sequence
from typing import Any

import pytensor.tensor as pt
from pytensor.graph.replace import _vectorize_node
from pytensor.tensor.blockwise import vectorize_node_fallback

from padext.pytensor._ops import VALUES_KEYWORD, PadAdjoint, PaddingOp, with_known_shape
from padext.pytensor._shared import shared_item


@_vectorize_node.register(PaddingOp)
def _vectorize(op: PaddingOp, node: Any, *inputs: Any) -> list[Any]:
    inputs = _without_needless_batches(op, node, inputs)
    array, widths, options = op.split(inputs)
    extra_axes = [new.ndim - old.ndim for new, old in zip(inputs, node.inputs, strict=True)]
    batch_ndim, extra_of_widths, extra_of_options = op.split(extra_axes)
    extra_of_options.pop("array", None)
    if any(extra_of_widths) or any(extra_of_options.values()) or _mixes_items(op):
        return _loop(op, node, inputs) if any(extra_axes) else op.apply(array, widths, options)

    if "array" in options:
        array, options["array"] = _broadcast_batches(array, options["array"], node.inputs[0].ndim)
        batch_ndim = array.ndim - node.inputs[0].ndim
    for name in extra_of_options:
        options[name] = _with_batch_rows(options[name], batch_ndim)
    return op.apply(array, [0, 0] * batch_ndim + list(widths), options)


def _without_needless_batches(op: PaddingOp, node: Any, inputs: Sequence[Any]) -> tuple[Any, ...]:
    """A width that comes from a shape arrives batched, though all the items share it."""
    array, *rest = inputs
    core_ndim = node.inputs[0].ndim
    for place, (tensor, core) in enumerate(zip(rest, node.inputs[1:], strict=True)):
        batch_ndim = tensor.ndim - core.ndim
        if batch_ndim and (item := shared_item(tensor, batch_ndim)) is not None:
            rest[place] = item
            array = _spanning(array, core_ndim, tensor, batch_ndim)
    return array, *rest


def _spanning(array: Any, core_ndim: int, batch: Any, batch_ndim: int) -> Any:
    """`array`, repeated along those batch axes of `batch` that it lacks."""
    array = pt.atleast_Nd(array, n=core_ndim + batch_ndim)
    shape = list(array.shape)
    lacking = [
        axis
        for axis in range(batch_ndim)
        if array.broadcastable[axis - batch_ndim - core_ndim] and not batch.broadcastable[axis]
    ]
    for axis in lacking:
        shape[axis - batch_ndim - core_ndim] = batch.shape[axis]
    return pt.broadcast_to(array, shape) if lacking else array


def _mixes_items(op: PaddingOp) -> bool:
    """The values' gradient sums over a whole face, and a ramp's rounding depends on one."""
    return op.mode in VALUES_KEYWORD if isinstance(op, PadAdjoint) else op.mode == "linear_ramp"


def _loop(op: PaddingOp, node: Any, inputs: tuple[Any, ...]) -> list[Any]:
    """Blockwise hides the widths from the Op, so the static shape has to be put back."""
    first, *rest = vectorize_node_fallback(op, node, *inputs).outputs
    core = node.outputs[0]
    if inputs[0].type.shape[-core.ndim :] == node.inputs[0].type.shape:
        first = with_known_shape(first, first.type.shape[: -core.ndim] + core.type.shape)
    return [first, *rest]


def _broadcast_batches(first: Any, second: Any, core_ndim: int) -> list[Any]:
    corners = [tensor[(..., *[slice(1)] * core_ndim)] for tensor in (first, second)]
    batch_shape = tuple(pt.broadcast_shape(*corners))[:-core_ndim]
    return [
        pt.broadcast_to(tensor, (*batch_shape, *tuple(tensor.shape)[-core_ndim:]))
        for tensor in (first, second)
    ]


def _with_batch_rows(option: Any, batch_ndim: int) -> Any:
    """A table needs a row for each new axis. It is never used, but must be valid."""
    if option.ndim < 2 or option.type.shape[0] == 1:
        return option
    return pt.concatenate([option[:1]] * batch_ndim + [option])
