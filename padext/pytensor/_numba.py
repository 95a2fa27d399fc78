"""The Ops on the Numba backend: a compiled call of the C core, and object mode for the adjoint."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any

import numba  # type: ignore[import-untyped, import-not-found, unused-ignore]
from pytensor.link.numba.cache import compile_numba_function_src
from pytensor.link.numba.dispatch.basic import (
    get_numba_type,
    numba_njit,
    register_funcify_and_cache_key,
)

import padext
from padext.pytensor._ops import Pad, PadAdjoint, PaddingOp

_PAD = """
def pad({parameters}):
    return padext.pad({arguments})
"""

_ADJOINT = """
def pad_adjoint({parameters}):
    with objmode(result=result_type):
        result = padext.pad_adjoint({arguments})
    return result
"""


def _funcify_pad(op: Pad, node: Any, **kwargs: Any) -> tuple[Callable[..., Any], str]:
    source = _fill_in(_PAD, op, node, op.fixed_keywords)
    # PyTensor's cache on disk outlives an upgrade, and never expires by itself.
    key = sha256(f"padext {padext.__version__} {source}".encode()).hexdigest()
    return _compile("pad", source), key


def _funcify_adjoint(op: PadAdjoint, node: Any, **kwargs: Any) -> tuple[Callable[..., Any], None]:
    types = [get_numba_type(output.type) for output in node.outputs]
    with_values = len(types) > 1
    source = _fill_in(_ADJOINT, op, node, {**op.fixed_keywords, "return_values": with_values})
    result_type = numba.types.Tuple(types) if with_values else types[0]
    # No cache key: a caller of object-mode code fails when another process loads it from disk.
    return _compile("pad_adjoint", source, objmode=numba.objmode, result_type=result_type), None


def _fill_in(template: str, op: PaddingOp, node: Any, fixed_keywords: dict[str, Any]) -> str:
    """Generated, because Numba must see the keywords and the number of widths in the source."""
    parameters = [f"input_{place}" for place in range(len(node.inputs))]
    array, widths, options = op.split(parameters)
    sides = zip(widths[::2], widths[1::2], strict=True)
    pairs = "".join(f"({before}.item(), {after}.item()), " for before, after in sides)
    arguments = [array, f"({pairs})", repr(op.mode)]
    arguments += [f"{name}={value!r}" for name, value in fixed_keywords.items()]
    arguments += [f"{name}={parameter}" for name, parameter in options.items()]
    return template.format(parameters=", ".join(parameters), arguments=", ".join(arguments))


def _compile(name: str, source: str, **names: Any) -> Any:
    return numba_njit(compile_numba_function_src(source, name, {"padext": padext, **names}))


register_funcify_and_cache_key(Pad)(_funcify_pad)  # type: ignore[no-untyped-call]
register_funcify_and_cache_key(PadAdjoint)(_funcify_adjoint)  # type: ignore[no-untyped-call]
