"""Lets fusing go on after `x = np.asarray(x)`, with which many functions open.

NumPy has no hook there. So the function runs as a *twin*: the same code, with globals in which the
conversions return deferred arrays. But a conversion is also the way to give compiled code a true
ndarray, so only a *plain* function gets a twin. That is one which can call nothing but NumPy's own
array functions, harmless builtins and other plain functions.
"""

import builtins
import functools
import itertools
import math
import warnings
from collections.abc import Mapping
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from padext import _padext
from padext._fuse.bytecode import Path, names_in
from padext._fuse.names import MISSING, Place, read_place

_CONVERSIONS = np.asarray, np.asanyarray, np.ascontiguousarray, np.asfortranarray, np.array
_STAND_INS = {id(each): functools.partial(_padext._hand_over_to, each) for each in _CONVERSIONS}

_HARMLESS_BUILTINS = """
    abs all any bool callable complex dict divmod enumerate float format hasattr int isinstance
    issubclass iter len list map max min next pow print range repr reversed round set slice sorted
    str sum tuple zip
"""
# Beside those that dispatch on their arguments.
_HARMLESS_IN_NUMPY = """
    arange dtype empty errstate eye finfo full iinfo indices isscalar issubdtype ndarray ndindex
    ones promote_types seterr zeros
"""
_HARMLESS = frozenset(
    map(
        id,
        [
            *(getattr(builtins, name) for name in _HARMLESS_BUILTINS.split()),
            *(getattr(np, name) for name in _HARMLESS_IN_NUMPY.split()),
            *filter(callable, vars(math).values()),
            *(itertools.chain, itertools.combinations, itertools.pairwise, itertools.product),
            *(itertools.combinations_with_replacement, functools.reduce),
            *(np.fft.fftfreq, np.fft.rfftfreq, np.s_, warnings.warn),
            *(_padext.pad, _padext.roll, _padext.pad_to, _padext.unpad, _padext.correlate),
        ],
    )
)
# As a method of a real array, each refuses a deferred array for its output.
_WITH_STRICT_OUT = frozenset(
    {"argmax", "argmin", "choose", "compress", "conj", "conjugate"}
    | {"cumprod", "cumsum", "dot", "round", "take", "trace"}
)
_DATA = frozenset(
    [
        *(bool, int, float, complex, str, range, slice, type(None), type(...)),
        *(np.ndarray, np.memmap, _padext._DeferredArray, *np.sctypeDict.values()),
    ]
)
_MOST_FUNCTIONS = _MOST_ITEMS = 64
_ABOUT_THE_MODULE = "__name__", "__loader__", "__spec__"  # for warnings and tracebacks


class NotPlainError(Exception):
    """Its text completes "because it", for explain."""


def _is_harmless(value: object) -> bool:
    return (
        id(value) in _HARMLESS
        or isinstance(value, np.ufunc | np.dtype)
        or type(value) is type(np.where)
        or (isinstance(value, type) and issubclass(value, np.generic | BaseException))
    )


def _is_inert(value: Any, depth: int = 3) -> bool:
    """Whether it leads to no code but NumPy's."""
    kind = type(value)
    if kind in _DATA:
        return True
    if kind not in (tuple, list, dict, set, frozenset):
        return _is_harmless(value)
    items = value.values() if kind is dict else value
    return depth > 0 and len(items) <= _MOST_ITEMS and all(_is_inert(i, depth - 1) for i in items)


def _is_namespace(value: object, attribute: str) -> bool:
    """Whether it merely holds this attribute, as a module or an object of settings does."""
    if isinstance(value, ModuleType):
        return True
    is_own = attribute in getattr(value, "__dict__", ()) and not hasattr(type(value), attribute)
    is_code = isinstance(value, type | FunctionType | _padext._FusedBase)
    return is_own and not is_code and not _is_inert(value)


class _Overlay(dict[str, Any]):
    """A twin's view of a namespace. What it lacks is read from the real one as that is now."""

    def __init__(self, real: Mapping[str, Any]) -> None:
        self.real = real

    def __missing__(self, name: str) -> Any:
        return self.real[name]


class _Members:
    """The same for the attributes of a module or an object."""

    def __init__(self, real: object) -> None:
        self.__real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__real, name)


class Twins:
    """The twins of a function and of its helpers. Raises NotPlainError if there can be none."""

    def __init__(self, function: FunctionType) -> None:
        self.converts = False
        self.data: list[Place] = []  # which may change between calls
        self._code: list[tuple[Place, object]] = []  # what was found plain, and where
        self._twins: dict[FunctionType, FunctionType] = {}
        self.function = self._twin_of(function)

    def is_outdated(self) -> bool:
        """Whether a name has been given to other code, or a function has been changed."""
        return any(read_place(place) is not held for place, held in self._code) or any(
            own.__code__ is not twin.__code__
            or own.__defaults__ is not twin.__defaults__
            or own.__kwdefaults__ is not twin.__kwdefaults__
            for own, twin in self._twins.items()
        )

    def can_take(self, arguments: tuple[object, ...]) -> bool:
        return all(map(_is_inert, (*arguments, *map(read_place, self.data))))

    def _twin_of(self, function: FunctionType) -> FunctionType:
        if function in self._twins:
            return self._twins[function]
        code, defaults = function.__code__, (function.__defaults__, function.__kwdefaults__)
        names = names_in(code)
        if len(self._twins) == _MOST_FUNCTIONS or not names.is_closed or not _is_inert(defaults):
            raise NotPlainError(f"runs {function.__name__}, whose reach cannot be listed")
        if getattr(function, "__builtins__", None) is not vars(builtins):
            raise NotPlainError("has builtins of its own")
        _check_methods(names.attributes)
        real = function.__globals__
        own = _Overlay(real)
        own.update({key: real[key] for key in _ABOUT_THE_MODULE if key in real})
        own["__builtins__"] = vars(builtins)
        own["__warningregistry__"] = real.setdefault("__warningregistry__", {})
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        own_cells = {
            name: cell if _is_inert(read_place(cell)) else CellType()
            for name, cell in cells.items()
        }
        twin = FunctionType(code, own, None, defaults[0], tuple(own_cells.values()))
        twin.__kwdefaults__ = defaults[1]
        self._twins[function] = twin
        free: dict[str, Any] = {}
        for path in names.paths:
            if path.is_free:
                self._follow(path, cells[path.name], free)
            elif path.name in real:
                self._follow(path, (real, path.name), own)
            else:
                self._code.append(((real, path.name), MISSING))
                self._follow(path, (vars(builtins), path.name), own)
        for name, value in free.items():
            if own_cells[name] is not cells[name]:
                own_cells[name].cell_contents = value
        return twin

    def _follow(self, path: Path, place: Place, overlay: dict[str, Any]) -> None:
        """Checks what lies along a path, and puts in `overlay` what a twin should find instead."""
        value, name = read_place(place), path.name
        if path.attributes and _is_namespace(value, path.attributes[0]):
            inner = Path(path.attributes[0], False, path.attributes[1:])
            members = vars(overlay.setdefault(name, _Members(value)))
            self._follow(inner, (vars(value), inner.name), members)
        elif id(value) in _STAND_INS and not path.attributes:
            self.converts = True
            overlay[name] = _STAND_INS[id(value)]
        elif _is_harmless(value) and not (value is np.ndarray and path.attributes):
            overlay[name] = value
        elif isinstance(value, FunctionType) and not path.attributes:
            overlay[name] = self._twin_of(value)
        elif isinstance(value, _padext._FusedBase) and not path.attributes:
            self._follow(path, (vars(value), "__wrapped__"), overlay)
        elif _is_inert(value) and value is not np.ndarray:
            _check_methods(frozenset(path.attributes))
            self.data.append(place)
            return
        else:
            raise NotPlainError(f"names {name}, which may need a true ndarray")
        self._code.append((place, value))


def _check_methods(names: frozenset[str]) -> None:
    if strict := names & _WITH_STRICT_OUT:
        raise NotPlainError(f"calls the method {min(strict)}, whose output must be a true ndarray")
