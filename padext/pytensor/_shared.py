"""Finds the one value behind a batch whose items are all the same."""

# PyTensor is only partly annotated.
# mypy: allow-untyped-calls

from typing import Any

import pytensor.tensor as pt
from pytensor.graph.basic import Constant
from pytensor.tensor.basic import Alloc, Join
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import CAReduce, DimShuffle, Elemwise
from pytensor.tensor.subtensor import Subtensor

from padext.pytensor._ops import constant_width


def shared_item(batch: Any, batch_ndim: int) -> Any | None:
    """The value of every item, if the graph of `batch` proves that they are equal.

    PyTensor vectorizes a shape by broadcasting it, so this follows arithmetic back to broadcasts.
    """
    if batch_ndim == 0:
        return batch
    if batch.owner and (item := _from_inputs(batch, batch_ndim)) is not None:
        return item
    if not all(batch.broadcastable[:batch_ndim]):
        return None
    if isinstance(batch, Constant):
        return pt.constant(batch.data[(0,) * batch_ndim])
    return batch.squeeze(tuple(range(batch_ndim)))


def _from_inputs(batch: Any, batch_ndim: int) -> Any | None:
    """Repeats the node that made `batch` on one item of its inputs."""
    op, (first, *rest) = batch.owner.op, batch.owner.inputs
    if isinstance(op, Alloc):
        item = shared_item(first, max(first.ndim - batch.ndim + batch_ndim, 0))
        if item is None or item.broadcastable == batch.broadcastable[batch_ndim:]:
            return item
        return pt.alloc(item, *rest[batch_ndim:])

    if isinstance(op, DimShuffle):
        outer = [axis for axis in op.new_order[:batch_ndim] if axis != "x"]
        if sorted(outer) != list(range(len(outer))):
            return None
        item = shared_item(first, len(outer))
        order = [axis if axis == "x" else axis - len(outer) for axis in op.new_order[batch_ndim:]]
        if item is None or order == list(range(item.ndim)):
            return item
        return item.dimshuffle(order)

    if isinstance(op, Elemwise | Blockwise) and batch_ndim <= _loop_ndim(batch):
        items = _shared_items([first, *rest], batch_ndim)
        core = op.core_op if isinstance(op, Blockwise) and batch_ndim == _loop_ndim(batch) else op
        return items and core.make_node(*items).outputs[batch.index]

    if isinstance(op, Subtensor) and tuple(op.idx_list[:batch_ndim]) == (slice(None),) * batch_ndim:
        item = shared_item(first, batch_ndim)
        return None if item is None else Subtensor(op.idx_list[batch_ndim:])(item, *rest)

    if isinstance(op, Join):
        # In PyTensor 3.0 the axis is the first input.
        axis = op.axis if hasattr(op, "axis") else constant_width(first)
        if axis is None or axis % batch.ndim < batch_ndim:
            return None
        items = _shared_items([first, *rest] if hasattr(op, "axis") else rest, batch_ndim)
        return items and pt.join(axis % batch.ndim - batch_ndim, *items)

    if isinstance(op, CAReduce) and op.axis and min(op.axis) >= batch_ndim:
        item = shared_item(first, batch_ndim)
        axes = tuple(axis - batch_ndim for axis in op.axis)
        return None if item is None else op.clone(axis=axes)(item)
    return None


def _shared_items(batches: list[Any], batch_ndim: int) -> list[Any] | None:
    items = [shared_item(batch, batch_ndim) for batch in batches]
    return None if any(item is None for item in items) else items


def _loop_ndim(batch: Any) -> int:
    """How many leading axes the Elemwise or Blockwise that made `batch` loops over."""
    op = batch.owner.op
    return int(op.batch_ndim(batch.owner) if isinstance(op, Blockwise) else batch.ndim)
