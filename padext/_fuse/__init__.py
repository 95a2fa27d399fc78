"""`padext.fuse`. The recorder and the passes are in C: see docs/architecture.md."""

import functools
import inspect
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

from padext import _padext
from padext._fuse import tools
from padext._fuse.conversions import NotPlainError, Twins
from padext._fuse.explain import Event, describe
from padext._fuse.names import Place, reach_of, underlying_function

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
        if is_of_kind(function) or is_of_kind(underlying_function(function)):
            raise TypeError(
                f"fuse cannot take {kind}, whose body runs after the call has returned; "
                "fuse the function that computes each step"
            )


class Route(NamedTuple):
    """How a call is made. The C reads these fields by position."""

    function: Callable[..., Any]
    places: tuple[Place, ...] | None  # None leaves the arguments real
    is_method: bool


class FusedFunction(_padext._FusedBase):
    __slots__ = "__dict__", "__weakref__", "_plain_route", "_renamed", "_route", "_twins"
    __wrapped__: Callable[..., Any]
    __qualname__: str

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        # These wait for the first call, since the helpers that it names may be defined after it.
        self._route: Route | None = None  # if it is the same for all calls
        self._plain_route: Route | None = None
        self._twins: Twins | None = None
        self._renamed: FunctionType | None = None

    def _find_route(self, args: tuple[Any, ...], kwargs: dict[str, Any] | None = None) -> Route:
        route, twins = self._plain_route, self._twins
        if route is None or twins is None or twins.is_outdated():
            route, twins, _ = _survey(self.__wrapped__, args)
            self._twins, self._plain_route = twins, route
        if twins is None:
            self._route = route
        elif twins.get_ready((*args, *kwargs.values()) if kwargs else args):
            return Route(twins.function, route.places, route.is_method)
        return route

    def explain(self, /, *args: Any, **kwargs: Any) -> str:
        """Make the call, and say which passes it took, what was stored, and why."""
        route, twins, obstacle = _survey(self.__wrapped__, args)
        if twins and twins.get_ready((*args, *kwargs.values())):
            route = route._replace(function=twins.function)
        elif twins:
            obstacle = "is given an object that may need a true ndarray"
        log: list[Event] = []
        _padext._call_logged(route, args, kwargs, log)
        if route.places is None:
            return describe([]) + "\nnot fused: it calls shuffle, which needs a true ndarray"
        return describe(log, obstacle)

    def __reduce__(self) -> str | tuple[Any, ...]:
        function = self.__wrapped__
        if not _is_found_by_name(self):
            return fuse, (function,)
        if self.__module__ != "__main__" or not isinstance(function, FunctionType):
            return self.__qualname__
        # cloudpickle sends a script's functions by value, and pickle by name. A copy suits both.
        renamed = self._renamed = self._renamed or _copy_of(function)
        renamed.__qualname__ = f"{self.__qualname__}._renamed"
        return fuse, (renamed,)

    def __repr__(self) -> str:
        return f"padext.fuse({self.__wrapped__!r})"


def _is_found_by_name(fused: FusedFunction) -> bool:
    found: object = sys.modules.get(fused.__module__)
    for name in vars(fused).get("__qualname__", "").split("."):
        found = getattr(found, name, None)
    return found is fused


def _copy_of(function: FunctionType) -> FunctionType:
    code, namespace = function.__code__, function.__globals__
    copy = FunctionType(code, namespace, None, function.__defaults__, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _survey(function: Callable[..., Any], args: tuple[Any, ...]) -> tuple[Route, Twins | None, str]:
    """The route without twins; the twins, if they are of use; and what rules them out."""
    scope = getattr(function, "__qualname__", "").rpartition(".")[0]
    places, shuffles = reach_of(function, args)
    is_method = bool(scope) and not scope.endswith("<locals>")
    route = Route(function, None if shuffles else places, is_method)
    if shuffles or not isinstance(function, FunctionType):
        return route, None, ""
    try:
        twins = Twins(function)
    except NotPlainError as obstacle:
        return route, None, str(obstacle)
    return route, twins if twins.converts else None, ""


def fuse(function: Callable[..., Any]) -> Any:
    if isinstance(function, staticmethod | classmethod):
        return type(function)(fuse(function.__func__))
    _check_fusable(function)
    return FusedFunction(function)
