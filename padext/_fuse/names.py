"""Finds where a function can reach arrays by name, since it could write an argument that way."""

import builtins
import functools
import sys
from collections.abc import Iterator, Mapping
from types import BuiltinMethodType, CellType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from padext._fuse.bytecode import names_in
from padext._padext import _FusedBase

# A namespace and a key in it, or the cell of a closure.
Place = tuple[Mapping[str, Any], str] | CellType

MISSING = object()
_MOST_FUNCTIONS = 32
_CODE = ModuleType, type, FunctionType, staticmethod, classmethod, _FusedBase, np.ufunc


def read_place(place: Place) -> Any:
    """What it holds, or MISSING."""
    if not isinstance(place, CellType):
        return place[0].get(place[1], MISSING)
    try:
        return place.cell_contents
    except ValueError:
        return MISSING


def unbind(function: Any) -> "functools.partial[Any]":
    """The function that a method, a partial or a callable object runs, with what that holds."""
    args: tuple[Any, ...] = ()
    keywords: dict[str, Any] = {}
    while True:
        if isinstance(function, MethodType):
            function, args = function.__func__, (function.__self__, *args)
        elif type(function) is functools.partial:
            args, keywords = (*function.args, *args), function.keywords | keywords
            function = function.func
        elif isinstance(function, _FusedBase):
            function = vars(function)["__wrapped__"]
        elif isinstance(call := _class_member(type(function), "__call__"), FunctionType):
            function, args = call, (function, *args)
        else:
            return functools.partial(function, *args, **keywords)


def _class_member(owner: type, name: str) -> object:
    return next((vars(each)[name] for each in owner.__mro__ if name in vars(each)), None)


def _may_hold_arrays(value: object) -> bool:
    """Or whether its place might be given to something that does."""
    return not isinstance(value, _CODE)


def _members_named(owner: type | ModuleType, words: frozenset[str]) -> Iterator[Place]:
    for each in owner.__mro__[:-1] if isinstance(owner, type) else [owner]:
        yield from ((vars(each), word) for word in words if word in vars(each))


def _own_places(function: FunctionType) -> Iterator[Place]:
    names = names_in(function.__code__)
    namespace = function.__globals__
    keys = {path.name for path in names.paths if not path.is_free} | names.rebound
    places: list[Place] = [
        (namespace, key) for key in keys if key in namespace or not hasattr(builtins, key)
    ]
    places += function.__closure__ or ()
    for place in places:
        yield place
        if isinstance(value := read_place(place), ModuleType | type) and value is not np:
            yield from _members_named(value, names.words)
    for default in *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values():
        if not isinstance(default, int | float | str | None):
            yield CellType(default)
    if not names.words.isdisjoint(["globals", "eval", "exec", "modules"]):
        yield CellType(namespace)


def captured_by(callback: Any) -> tuple[object, ...]:
    """The data that a function, a method or a partial carries with it or names itself."""
    bound = unbind(callback)
    found = [*bound.args, *bound.keywords.values()]
    if isinstance(bound.func, FunctionType):
        found += map(read_place, _own_places(bound.func))
    elif isinstance(bound.func, BuiltinMethodType):
        found.append(bound.func.__self__)
    return tuple(filter(_may_hold_arrays, found))


def find_torch_asarray() -> object:
    """None, unless the program has imported PyTorch."""
    return getattr(sys.modules.get("torch"), "asarray", None)


class Reach(NamedTuple):
    places: tuple[Place, ...]
    # The name of a function in it that takes a deferred array for something else, or "". NumPy's
    # generators shuffle it as a list, and torch.asarray reads it as raw bytes.
    misreader: str


def reach_of(function: object, args: tuple[object, ...]) -> Reach:
    """That of the function, of the helpers in its module, and of the methods that it may call."""
    if not isinstance(function, FunctionType):
        return Reach((CellType(function),), "")
    places: list[Place] = []
    functions = [function]
    owners = [type(each) for each in args[:1] if not isinstance(each, np.ndarray)]
    torch_asarray = find_torch_asarray()
    for each in functions:  # which grows meanwhile
        words = names_in(each.__code__).words
        if "shuffle" in words:
            return Reach((), "shuffle")
        if {"torch", "asarray"} <= words:  # even if it imports them itself
            return Reach((), "torch.asarray")
        found = list(_own_places(each))
        kinds = [type(value) for value in map(read_place, found)]
        owners += [kind for kind in kinds if kind.__module__ == each.__module__]
        for owner in set(owners):
            found += _members_named(owner, words | {"__call__"})
        for place in found:
            value = read_place(place)
            if torch_asarray and value is torch_asarray:
                return Reach((), "torch.asarray")
            if _may_hold_arrays(value):
                places.append(place)
                continue
            helper = (
                value if isinstance(value, ModuleType) else getattr(value, "__wrapped__", value)
            )
            if isinstance(helper, FunctionType) and helper not in functions:
                is_near = helper.__globals__ is each.__globals__ or isinstance(place, CellType)
                functions += [helper] if is_near and len(functions) < _MOST_FUNCTIONS else []
    return Reach(tuple(places), "")
