"""Finds where a function can reach arrays by name, since it could write an argument that way."""

import builtins
import functools
from collections.abc import Iterator
from types import BuiltinMethodType, CellType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from padext._fuse.bytecode import names_in
from padext._padext import _FusedBase

# A namespace and a key in it, or the cell of a closure.
Place = tuple[Any, Any] | CellType

_MOST_FUNCTIONS = 32


def underlying_function(function: object) -> object:
    """The function that a method, a partial or a callable object runs."""
    while isinstance(function, MethodType | functools.partial):
        function = function.__func__ if isinstance(function, MethodType) else function.func
    if isinstance(function, _FusedBase):
        return underlying_function(vars(function)["__wrapped__"])
    return function if isinstance(function, FunctionType) else type(function).__call__


def _is_data(value: object) -> bool:
    """Whether it is, or might be rebound to, something that holds an array."""
    return not isinstance(value, ModuleType | type | FunctionType | _FusedBase | np.ufunc)


def _own_places(function: FunctionType) -> Iterator[tuple[Place, object]]:
    """Each place with its present value."""
    paths, names, *_ = names_in(function.__code__)
    namespace = function.__globals__
    for name in {path.name for path in paths if not path.is_free}:
        if name in namespace or not hasattr(builtins, name):
            value = namespace.get(name)
            yield (namespace, name), value
            if isinstance(value, ModuleType | type) and value is not np:
                members = vars(value)
                yield from (((members, key), members[key]) for key in names if key in members)
    for cell in function.__closure__ or ():
        try:
            yield cell, cell.cell_contents
        except ValueError:  # it is not assigned yet
            yield cell, None
    for default in *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values():
        if not isinstance(default, int | float | str | None):
            yield ((default,), 0), default


def _bound_values(function: object) -> Iterator[object]:
    while isinstance(function, MethodType | functools.partial):
        if isinstance(function, MethodType):
            yield function.__self__
            function = function.__func__
        else:
            yield from (*function.args, *function.keywords.values())
            function = function.func
    if not isinstance(function, FunctionType):
        yield function


def _class_places(function: FunctionType, owner: type) -> Iterator[tuple[Place, object]]:
    """The methods and class attributes that it might reach through an instance of `owner`."""
    for ancestor in owner.__mro__[:-1]:
        members = vars(ancestor)
        for key in names_in(function.__code__).words & members.keys():
            yield (members, key), members[key]


def captured_by(callback: object) -> tuple[object, ...]:
    """The data that a function, a method or a partial carries with it or names itself."""
    if isinstance(callback, BuiltinMethodType):
        return (callback.__self__,)
    function = underlying_function(callback)
    places = _own_places(function) if isinstance(function, FunctionType) else ()
    return (*_bound_values(callback), *(value for _, value in places if _is_data(value)))


class Reach(NamedTuple):
    places: tuple[Place, ...]
    # NumPy's generators warn when they shuffle anything but a true ndarray, and refuse an axis.
    shuffles: bool


def reach_of(function: object, args: tuple[object, ...]) -> Reach:
    """That of the function, of the helpers in its module, and of its first argument's methods."""
    bound = list(_bound_values(function))
    places: list[Place] = [((value,), 0) for value in bound]
    owners = [type(each) for each in (*bound, *args)[:1] if not isinstance(each, np.ndarray)]
    first = underlying_function(function)
    functions = [first] if isinstance(first, FunctionType) else []
    for each in functions:  # which grows meanwhile
        inherited = (found for owner in owners for found in _class_places(each, owner))
        for place, value in (*_own_places(each), *inherited):
            if _is_data(value):
                places.append(place)
            elif isinstance(value, FunctionType | _FusedBase) and len(functions) < _MOST_FUNCTIONS:
                value = getattr(value, "__wrapped__", value)
                if isinstance(value, FunctionType) and value not in functions:
                    is_helper = value.__globals__ is each.__globals__ or isinstance(place, CellType)
                    functions += [value] if is_helper else []
    shuffles = any("shuffle" in names_in(each.__code__).words for each in functions)
    return Reach(tuple(places), shuffles)
