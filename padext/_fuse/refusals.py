"""For compiled code that tells a deferred array from a true ndarray."""

import re
import threading
from typing import Any

import numpy as np

# How NumPy's generators, Cython, Numba, OpenCV and PyTorch refuse anything but a true ndarray.
_REFUSAL = re.compile(
    r"DeferredArray|unbox array|Supplied output array|only supported on ndarray"
    r"|(not|must be) an? (numpy[ .])?(nd)?array",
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


_swap = threading.local()


def assign_row(array: Any, index: int, content: Any) -> None:
    """`array[index] = content`, when compiled code does that.

    NumPy's generators shuffle anything but a true ndarray by `x[i], x[j] = x[j], x[i]`. Rows are
    views, so that would lose row `i`. The second assignment therefore gets that row as it was.
    """
    row = array[index]
    if not (isinstance(row, np.ndarray) and np.may_share_memory(array, content)):
        array[index] = content
        return
    move = row.__array_interface__, content.__array_interface__
    undoing, displaced = vars(_swap).pop("begun", (None, None))
    if move == undoing:
        content = displaced
    else:
        _swap.begun = move[::-1], row.copy()
    array[index] = content
