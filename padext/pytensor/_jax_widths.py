"""Rewrites a graph for JAX, which must see widths and `stat_length` as plain numbers.

It sees shapes that way, but traces most arithmetic on them, and every input of a loop.
"""

# PyTensor is only partly annotated.
# mypy: allow-untyped-calls, allow-untyped-decorators

from collections.abc import Sequence
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.compile.mode import Mode, optdb
from pytensor.graph.basic import Apply, Constant
from pytensor.graph.op import Op
from pytensor.graph.replace import clone_replace
from pytensor.graph.rewriting.basic import dfs_rewriter, node_rewriter
from pytensor.graph.traversal import ancestors
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.shape import Shape, Shape_i

from padext.pytensor._ops import PaddingOp
from padext.pytensor._shared import shared_item


class FromShapes(Op):
    """An expression of nothing but shapes, which NumPy evaluates while JAX traces."""

    def __init__(self, shapes: Sequence[Any], expression: Any) -> None:
        self.shapes = [shape.type() for shape in shapes]
        self.expression: Any = clone_replace(
            expression, dict(zip(shapes, self.shapes, strict=True))
        )

    def make_node(self, *shapes: Any) -> Apply[Any]:
        return Apply(self, shapes, [self.expression.type()])

    def evaluate(self, *shapes: Any) -> Any:
        values = dict(zip(self.shapes, map(np.asarray, shapes), strict=True))
        return self.expression.eval(values, mode=Mode("py", "None"))

    def perform(self, node: Any, inputs: Sequence[Any], output_storage: Any) -> None:
        output_storage[0][0] = self.evaluate(*inputs)


class LoopWithSharedWidths(Op):
    """A Blockwise whose inputs at the places in `shared` have no batch axes. Only JAX runs it."""

    __props__ = ("loop", "shared")

    def __init__(self, loop: Blockwise, shared: frozenset[int]) -> None:
        self.loop = loop
        self.shared = shared
        looped = [axes for place, axes in enumerate(loop.inputs_sig) if place not in shared]
        self.signature = f"{_spelled(looped)}->{_spelled(loop.outputs_sig)}"

    def core_node(self, node: Any) -> Any:
        """The node that pads one item."""
        inputs = list(node.inputs)
        for place, axes in enumerate(self.loop.inputs_sig):
            if place not in self.shared:
                batch = inputs[place].type
                inputs[place] = pt.tensor(
                    dtype=batch.dtype, shape=batch.shape[batch.ndim - len(axes) :]
                )
        return self.loop.core_op.make_node(*inputs)

    def perform(self, node: Any, inputs: Sequence[Any], output_storage: Any) -> None:
        raise NotImplementedError("a graph that was rewritten for JAX runs only on JAX")


def _spelled(signature: Sequence[Sequence[str]]) -> str:
    return ",".join(f"({','.join(axes)})" for axes in signature)


def _places_of_counts(op: PaddingOp, node: Any) -> list[int]:
    _, widths, options = op.split(range(len(node.inputs)))
    return [*widths, *(options[name] for name in options if name == "stat_length")]


def _made_by(tensor: Any, *kinds: type) -> bool:
    return tensor.owner is not None and isinstance(tensor.owner.op, kinds)


def _untraced(count: Any) -> Any:
    """`count` as one FromShapes node, if it is arithmetic on shapes and constants."""
    if count.owner is None or _made_by(count, Shape, Shape_i, FromShapes):
        return count
    every_shape = [tensor for tensor in ancestors([count]) if _made_by(tensor, Shape, Shape_i)]
    terms = list(ancestors([count], blockers=every_shape))
    if any(term.owner is None and not isinstance(term, Constant) for term in terms):
        return count
    shapes = [term for term in terms if _made_by(term, Shape, Shape_i)]
    return FromShapes(shapes, count)(*shapes)


@node_rewriter([PaddingOp])
def _rewrite_padding(fgraph: Any, node: Any) -> list[Any] | None:
    inputs = list(node.inputs)
    for place in _places_of_counts(node.op, node):
        inputs[place] = _untraced(inputs[place])
    return None if inputs == node.inputs else _in_place_of(node, node.op, inputs)


@node_rewriter([Blockwise])
def _rewrite_loop(fgraph: Any, node: Any) -> list[Any] | None:
    if not isinstance(node.op.core_op, PaddingOp):
        return None
    batch_ndim, inputs = node.op.batch_ndim(node), list(node.inputs)
    places = _places_of_counts(node.op.core_op, node)
    for place in places:
        if not all(inputs[place].broadcastable[:batch_ndim]):
            return None
        inputs[place] = _untraced(shared_item(inputs[place], batch_ndim))
    return _in_place_of(node, LoopWithSharedWidths(node.op, frozenset(places)), inputs)


def _in_place_of(node: Any, op: Op, inputs: list[Any]) -> list[Any]:
    return Apply(op, inputs, [output.type() for output in node.outputs]).outputs


# After the rewrites that simplify, and before PyTensor's own for JAX, which would wrap the loop.
optdb.register("padext_widths", dfs_rewriter(_rewrite_padding, _rewrite_loop), "jax", position=99)
