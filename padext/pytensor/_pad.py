"""The public function: turns a call, spelled as for `np.pad`, into the inputs of one node."""

# PyTensor is only partly annotated.
# mypy: allow-untyped-calls

from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.graph.basic import Variable
from pytensor.tensor.shape import specify_shape
from pytensor.tensor.variable import TensorVariable

import padext
from padext._spellings import read_array, read_axis, read_stat_length
from padext.pytensor._ops import VALUES_KEYWORD, Pad


def pad(
    x: Any, pad_width: Any, mode: str = "constant", *, crop: bool = False, **kwargs: Any
) -> TensorVariable[Any, Any]:
    """Pad a tensor as `np.pad` pads an array, in one differentiable node.

    `pad_width`, `constant_values`, `end_values` and `stat_length` may be symbolic, as a whole or
    entry by entry. With `crop=True` a negative width cuts.
    """
    x = pt.as_tensor_variable(x if _is_symbolic(x) else np.asarray(x))
    _check_mode_and_keywords(x, mode, kwargs)
    widths = _widths(pad_width, x.ndim)
    odd = bool(kwargs.pop("reflect_type", None) == "odd")
    if mode in VALUES_KEYWORD:
        kwargs.setdefault(VALUES_KEYWORD[mode], 0)
    elif kwargs.get("stat_length") is None:
        kwargs.clear()
    options = {name: _option(name, value, x) for name, value in kwargs.items()}
    op = Pad(str(mode), crop=bool(crop), odd=odd, keywords=tuple(options))
    padded: TensorVariable[Any, Any] = op.apply(x, widths, options)[0] if x.ndim else x.copy()
    return padded


def _is_symbolic(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_symbolic, value))
    return isinstance(value, Variable)


def _check_mode_and_keywords(x: Any, mode: Any, keywords: dict[str, Any]) -> None:
    """Makes the call on one element, so that a bad one fails now and not when it is evaluated."""
    if not isinstance(mode, str):
        raise ValueError(
            f"mode must be one name, not {mode!r}: for a mode on each axis, pad the axes in turn"
        )
    if "out" in keywords:
        raise ValueError("unsupported keyword argument for a PyTensor tensor: 'out'")
    if _is_symbolic(keywords.get("reflect_type")):
        raise TypeError("reflect_type must be 'even' or 'odd', and can't be symbolic")
    known = {name: 1 if _is_symbolic(value) else value for name, value in keywords.items()}
    call: Any = padext.pad
    call(np.zeros((1,) * x.ndim, x.dtype), 0, mode, **known)


def _with_static_shape(value: Any, name: str, ndim: int) -> Any:
    """PyTensor never broadcasts at run time, so an unknown length must be the full one."""
    tensor = pt.as_tensor_variable(value)
    if tensor.ndim > 2:
        raise ValueError(f"{name} has {tensor.ndim} axes, and must broadcast to ({ndim}, 2)")
    if None not in tensor.type.shape:
        return tensor
    lengths = zip(tensor.type.shape, (ndim, 2)[-tensor.ndim :], strict=True)
    return specify_shape(tensor, [full if known is None else known for known, full in lengths])


def _check_broadcasts(shape: tuple[int, ...], name: str, ndim: int) -> None:
    if shape[-1:] not in ((), (1,), (2,)) or shape[:-1] not in ((), (1,), (ndim,)):
        raise ValueError(f"{name} of shape {shape} does not broadcast to ({ndim}, 2)")


def _widths(pad_width: Any, ndim: int) -> list[Any]:
    """Scalars: before and after on the first axis, then on the second, and so on."""
    if isinstance(pad_width, dict):
        widths = [0, 0] * ndim
        for key, pair in pad_width.items():
            axis = read_axis(key, ndim)
            widths[2 * axis : 2 * axis + 2] = _widths(pair, 1)
        return widths

    scalars: list[Any] = []

    def numbered(entry: Any) -> Any:
        """`entry` with each scalar replaced by its place in `scalars`, for NumPy to broadcast."""
        if not _is_symbolic(entry):
            entry = read_array(entry, "pad_width")
        elif isinstance(entry, Variable):
            entry = _with_static_shape(entry, "pad_width", ndim)
        else:
            return [numbered(item) for item in entry]
        if np.dtype(entry.dtype).kind != "i":
            raise TypeError(f"pad_width must be of a signed integer type, not {entry.dtype}")
        places = np.empty(entry.type.shape if isinstance(entry, Variable) else entry.shape, int)
        for index in np.ndindex(places.shape):
            places[index] = len(scalars)
            scalars.append(entry[index] if index else entry)
        return places

    table = read_array(numbered(pad_width), "pad_width")
    _check_broadcasts(table.shape, "pad_width", ndim)
    return [scalars[place] for place in np.broadcast_to(table, (ndim, 2)).flat]


def _option(name: str, value: Any, x: Any) -> Any:
    """A keyword's value as a tensor. It keeps its shape, on which a ramp's precision depends."""
    if not _is_symbolic(value):
        if name == "constant_values":
            value = _converted_constants(value, x.dtype, x.ndim)
        elif name == "stat_length":
            value = read_stat_length(value).astype(np.int64)
    tensor = _stacked(value, name, x.ndim)
    _check_broadcasts(tensor.type.shape, name, x.ndim)
    if name == "stat_length" and np.dtype(tensor.dtype).kind not in "iu":
        raise TypeError(f"a symbolic stat_length must be of an integer type, not {tensor.dtype}")
    return tensor


def _stacked(value: Any, name: str, ndim: int) -> Any:
    if isinstance(value, Variable):
        return _with_static_shape(value, name, ndim)
    if _is_symbolic(value):
        items = [_stacked(item, name, ndim) for item in value]
        if len(shapes := {item.type.shape for item in items}) > 1:
            raise ValueError(f"{name} has entries of different shapes: {sorted(shapes)}")
        return pt.stack(items)
    # Through NumPy, since PyTensor would give a Python number the narrowest dtype that holds it.
    array = read_array(value, name)
    return pt.constant(array.astype(array.dtype.newbyteorder("=")))


def _converted_constants(values: Any, dtype: str, ndim: int) -> NDArray[Any]:
    """Converted once, by `padext.pad` itself, so that no backend has NumPy's rules to follow."""
    if np.ndim(values) == 0 or ndim == 0:
        first = np.ravel(values)[0]
        return padext.pad(np.empty(0, dtype), (1, 0), constant_values=first).reshape(())
    table = np.empty((ndim, 2), dtype)
    for axis in range(ndim):
        nothing = np.empty([int(other != axis) for other in range(ndim)], dtype)
        table[axis] = padext.pad(nothing, {axis: 1}, constant_values=values).ravel()
    return table
