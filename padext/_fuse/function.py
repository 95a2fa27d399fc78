"""What `padext.fuse` returns. Its base class, in C, makes each call by the route found here."""

import functools
import operator
import sys
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any, NamedTuple, Self

from padext import _padext
from padext._fuse.conversions import NotPlainError, Twins
from padext._fuse.explain import Event, describe
from padext._fuse.names import Place, reach_of, unbind


class Route(NamedTuple):
    """How a call is made. The C reads these fields by position."""

    function: Callable[..., Any]
    places: tuple[Place, ...] | None  # None leaves the arguments real
    is_method: bool = False


class Survey:
    """What reading a function's code has shown."""

    def __init__(self, function: Callable[..., Any], args: tuple[Any, ...]) -> None:
        scope = getattr(function, "__qualname__", "").rpartition(".")[0]
        places, self.misreader = reach_of(function, args)
        is_method = bool(scope) and not scope.endswith("<locals>")
        self.route = Route(function, None if self.misreader else places, is_method)
        self.twins: Twins | None = None
        self.not_plain = ""  # why a call does not go to a twin
        if isinstance(function, FunctionType) and not self.misreader:
            try:
                twins = Twins(function)
            except NotPlainError as cause:
                self.not_plain = str(cause)
            else:
                if twins.converts:
                    self.twins = twins
                    self.not_plain = "is given an object that may need a true ndarray"
                    self.twin_route = Route(twins.function, (*places, *twins.data), is_method)

    def route_for(self, args: tuple[Any, ...], kwargs: dict[str, Any] | None) -> Route:
        arguments = (*args, *kwargs.values()) if kwargs else args
        return self.twin_route if self.twins and self.twins.can_take(arguments) else self.route


def _of_wrapped(name: str) -> Any:
    return property(operator.attrgetter(f"__wrapped__.{name}"))


class FusedFunction(_padext._FusedBase):
    __slots__ = "__dict__", "__weakref__", "_bound", "_copy", "_route", "_survey"
    __wrapped__: Callable[..., Any]

    # With these, `inspect` takes it for a function.
    __code__, __globals__ = _of_wrapped("__code__"), _of_wrapped("__globals__")
    __defaults__, __kwdefaults__ = _of_wrapped("__defaults__"), _of_wrapped("__kwdefaults__")

    def __init__(self, function: Callable[..., Any]) -> None:
        self.__name__ = self.__qualname__ = "fused"
        is_function = isinstance(function, FunctionType | MethodType | FusedFunction)
        functools.update_wrapper(self, function, updated=["__dict__"] if is_function else [])
        self.explain = self._explain  # here, so that a further decorator copies it
        # These wait for the first call, since the helpers that it names may be defined after it.
        self._survey: Survey | None = None
        self._route: Route | None = None  # if it is the same for all calls
        self._copy: FunctionType | None = None
        # What a method or a partial holds is deferred as its arguments are.
        self._bound = bound = unbind(function)
        if bound.args or bound.keywords:
            self._bound = functools.partial(
                FusedFunction(bound.func), *bound.args, **bound.keywords
            )
            self._route = Route(self._bound, None)

    def _find_route(self, args: tuple[Any, ...], kwargs: dict[str, Any] | None = None) -> Route:
        survey = self._survey
        if survey is None or (survey.twins and survey.twins.is_outdated()):
            survey = self._survey = Survey(self._bound.func, args)
        if not survey.twins:
            self._route = survey.route
        return survey.route_for(args, kwargs)

    def _explain(self, /, *args: Any, **kwargs: Any) -> str:
        """Make the call, and say which passes it took, what was stored, and why."""
        args, kwargs = (*self._bound.args, *args), self._bound.keywords | kwargs
        survey = Survey(unbind(self._bound).func, args)
        log: list[Event] = []
        route = survey.route_for(args, kwargs)
        _padext._call_logged(route, args, kwargs, log)
        if survey.misreader:
            return f"{describe([])}\nnot fused: {survey.misreader} needs a true ndarray"
        return describe(log, survey.not_plain if route is survey.route else "")

    def __getattr__(self, name: str) -> Any:
        if name != "__annotations__":  # which Python 3.14 makes on demand, so they are not copied
            raise AttributeError(f"a fused function has no attribute {name!r}", name=name, obj=self)
        return self.__wrapped__.__annotations__

    def __repr__(self) -> str:
        return f"padext.fuse({self.__wrapped__!r})"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def _undecorated(self) -> FunctionType:
        """A copy of the function, under a name by which pickle can find it."""
        if self._copy is None:
            own: Any = self.__wrapped__
            copy = FunctionType(
                own.__code__, own.__globals__, self.__name__, own.__defaults__, own.__closure__
            )
            copy.__kwdefaults__, copy.__module__ = own.__kwdefaults__, self.__module__
            copy.__qualname__ = f"{self.__qualname__}._undecorated"
            self._copy = copy
        return self._copy

    def __reduce__(self) -> str | tuple[Any, ...]:
        if _look_up(self.__module__, self.__qualname__) is not self:
            return _fuse_again, (self.__wrapped__,)
        if self.__module__ == "__main__" and isinstance(self.__wrapped__, FunctionType):
            # cloudpickle sends a script's functions by value, and pickle by name. This suits both.
            return _fuse_again, (self._undecorated, self.__qualname__)
        return str(self.__qualname__)


def _look_up(module: str, qualified_name: str) -> Any:
    found: object = sys.modules.get(module)
    for name in qualified_name.split("."):
        found = getattr(found, name, None)
    return found


def _fuse_again(function: Callable[..., Any], qualified_name: str = "") -> Any:
    if qualified_name:
        found = _look_up(function.__module__, qualified_name)
        if isinstance(found, FusedFunction) and found._copy is function:
            return found
        function.__qualname__ = qualified_name
    return sys.modules["padext"].fuse(function)
