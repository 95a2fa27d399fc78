"""For compiled code that tells a deferred array from a true ndarray."""

import inspect
import re
import sys
from typing import Any

import numpy as np

from padext._fuse.bytecode import names_in
from padext._fuse.names import find_torch_asarray

# How NumPy's generators, Cython, Numba, OpenCV and PyTorch refuse anything but a true ndarray.
_REFUSAL = re.compile(
    r"DeferredArray|unbox array|Supplied output array|only supported on ndarray"
    r"|(not|must be) an? (numpy[ .])?(nd)?array|could not retrieve buffer",
    re.I,
)
_NOTE = (
    "Inside a function that padext.fuse has wrapped, arrays are deferred. If this call insists on "
    "a true ndarray, np.asarray(x) gives one."
)


def explain_refusal(error: BaseException) -> None:
    is_refusal = any(isinstance(text, str) and _REFUSAL.search(text) for text in error.args)
    if is_refusal and _NOTE not in getattr(error, "__notes__", ()):
        error.add_note(_NOTE)


def may_misread_bytes() -> bool:
    """Whether the running function, which wants a deferred array's bytes, can call torch.asarray.

    That takes anything but a true ndarray for raw memory, whatever its dtype and shape.
    """
    misreader = find_torch_asarray()
    caller = sys._getframe().f_back
    if misreader is None or caller is None:
        return False
    names = names_in(caller.f_code)
    scope = {**caller.f_globals, **caller.f_locals}
    reached = [*caller.f_locals.values()]
    for path in names.paths:
        value = scope.get(path.name)
        for attribute in path.attributes:
            value = inspect.getattr_static(value, attribute, None)
        reached.append(value)
    return "asarray" in names.attributes or any(each is misreader for each in reached)


def assign_row(array: Any, index: int, content: Any, begun: tuple[Any, ...] | None) -> Any:
    """`array[index] = content`, when compiled code does that. Returns `begun` for the next time.

    NumPy's generators shuffle anything but a true ndarray by `x[i], x[j] = x[j], x[i]`. Rows are
    views, so that would lose row `i`. So if the same call goes straight on to assign that row back,
    it gets the row as it was.
    """
    row = array[index]
    caller = sys._getframe(1)
    call = id(caller), caller.f_lasti
    if not (isinstance(row, np.ndarray) and np.may_share_memory(array, content)):
        array[index] = content
        return None
    target, source = (repr(each.__array_interface__) for each in (row, content))
    if begun and begun[:-1] == (*call, target, source):
        row[...] = np.frombuffer(begun[-1], row.dtype).reshape(row.shape)
        return None
    displaced = row.tobytes()
    array[index] = content
    return *call, source, target, displaced
