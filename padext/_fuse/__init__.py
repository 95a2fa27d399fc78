"""`padext.fuse`. The recorder and the passes are in C: see docs/architecture.md."""

import inspect
from collections.abc import Callable
from typing import Any

from padext import _padext
from padext._fuse import tools
from padext._fuse.function import FusedFunction
from padext._fuse.names import unbind

_padext._prepare_fusion(tools)

_RUNS_LATER: dict[str, Callable[[Any], bool]] = {
    "a generator function": inspect.isgeneratorfunction,
    "a coroutine function": inspect.iscoroutinefunction,
    "an asynchronous generator function": inspect.isasyncgenfunction,
}


def _check_fusable(function: object) -> None:
    if not callable(function):
        raise TypeError(f"fuse needs a function, not {type(function).__name__}")
    for kind, is_of_kind in _RUNS_LATER.items():
        if is_of_kind(function) or is_of_kind(unbind(function).func):
            raise TypeError(
                f"fuse cannot take {kind}, whose body runs after the call has returned; "
                "fuse the function that computes each step"
            )


def fuse(function: Callable[..., Any]) -> Any:
    if isinstance(function, staticmethod | classmethod):
        return type(function)(fuse(function.__func__))
    _check_fusable(function)
    return FusedFunction(function)
