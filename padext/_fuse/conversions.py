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
from collections.abc import Callable, Mapping
from types import CellType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from padext import _padext
from padext._fuse.bytecode import Path, names_in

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
# As a method of a real array, each refuses a deferred `out`.
_WITH_STRICT_OUT = frozenset(
    ["argmax", "argmin", "choose", "compress", "cumprod", "cumsum", "dot", "round", "take", "trace"]
)
_DATA = frozenset(
    [
        *(bool, int, float, complex, str, range, slice, type(None), type(...)),
        *(np.ndarray, np.memmap, _padext._DeferredArray, *np.sctypeDict.values()),
    ]
)
_MOST_FUNCTIONS = _MOST_ITEMS = 64
_ABOUT_THE_MODULE = "__name__", "__loader__", "__spec__"  # for warnings and tracebacks
_MISSING = object()


class NotPlainError(Exception):
    """Its text completes "because it", for explain."""


def _is_harmless(value: object) -> bool:
    return (
        id(value) in _HARMLESS
        or isinstance(value, np.ufunc | np.dtype)
        or type(value) is type(np.where)
        or (isinstance(value, type) and issubclass(value, np.generic | BaseException))
    )


def _is_data(value: Any, depth: int = 3) -> bool:
    """Whether it leads to no code but NumPy's."""
    kind = type(value)
    if kind in _DATA:
        return True
    if kind not in (tuple, list, dict, set, frozenset):
        return _is_harmless(value)
    items = value.values() if kind is dict else value
    return depth > 0 and len(items) <= _MOST_ITEMS and all(_is_data(i, depth - 1) for i in items)


def _is_constant(value: Any) -> bool:
    """An empty list or dict is there to be filled, perhaps with arrays that should be real."""
    return _is_data(value) and not (type(value) in (list, dict) and not value)


def _is_namespace(value: object, attribute: str) -> bool:
    """Whether it merely holds this attribute, as a module or an object of settings does."""
    if isinstance(value, ModuleType):
        return True
    is_own = attribute in getattr(value, "__dict__", ()) and not hasattr(type(value), attribute)
    return is_own and not isinstance(value, type) and not _is_harmless(value)


def _content_of(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return _MISSING


class Twins:
    """The twins of a function and of its helpers. Raises NotPlainError if there can be none."""

    def __init__(self, function: FunctionType) -> None:
        self.converts = False
        self._twins: dict[FunctionType, FunctionType] = {}
        # The code that was found plain: each place, and what it held.
        self._code: list[tuple[Callable[[], object], object]] = []
        # The data, which may change between calls: each place, and where a twin has a copy.
        self._data: list[tuple[Callable[[], object], dict[str, Any], str]] = []
        self.function = self._twin_of(function)

    def is_outdated(self) -> bool:
        """Whether a name has been given to other code."""
        return any(read() is not held for read, held in self._code)

    def get_ready(self, arguments: tuple[object, ...]) -> bool:
        """Brings the twins' data up to date. Returns whether they can take this call."""
        for read, copies, name in self._data:
            if not _is_constant(value := read()):
                return False
            copies[name] = value
        return all(map(_is_data, arguments))

    def _twin_of(self, function: FunctionType) -> FunctionType:
        if function in self._twins:
            return self._twins[function]
        names = names_in(function.__code__)
        defaults = function.__defaults__, function.__kwdefaults__
        if len(self._twins) == _MOST_FUNCTIONS or not names.is_closed or not _is_data(defaults):
            raise NotPlainError(f"runs {function.__name__}, whose reach cannot be listed")
        if "out" in names.keywords and names.words & _WITH_STRICT_OUT:
            raise NotPlainError("may pass `out` to a method of a real array")
        real = function.__globals__
        own: dict[str, Any] = {key: real[key] for key in _ABOUT_THE_MODULE if key in real}
        own["__builtins__"] = function.__builtins__
        own["__warningregistry__"] = real.setdefault("__warningregistry__", {})
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        own_cells = {
            name: cell if _is_constant(_content_of(cell)) else CellType()
            for name, cell in cells.items()
        }
        twin = FunctionType(function.__code__, own, None, defaults[0], tuple(own_cells.values()))
        twin.__kwdefaults__ = defaults[1]
        self._twins[function] = twin
        for name in "__code__", "__defaults__", "__kwdefaults__":
            self._watch(functools.partial(getattr, function, name))
        free: dict[str, Any] = {}
        for path in names.paths:
            if path.is_free:
                self._copy(path, functools.partial(_content_of, cells[path.name]), free)
            else:
                self._copy_global(path, real, own)
        for name, value in free.items():
            if own_cells[name] is not cells[name]:
                own_cells[name].cell_contents = value
        return twin

    def _watch(self, read: Callable[[], object]) -> None:
        self._code.append((read, read()))

    def _copy_global(self, path: Path, real: Mapping[str, Any], copies: dict[str, Any]) -> None:
        builtin = getattr(builtins, path.name, _MISSING)
        self._copy(path, functools.partial(real.get, path.name, builtin), copies)

    def _copy(self, path: Path, read: Callable[[], object], copies: dict[str, Any]) -> None:
        """Puts what a twin should find along a path in `copies`."""
        value, name = read(), path.name
        if path.attributes and _is_namespace(value, path.attributes[0]):
            inner = Path(path.attributes[0], False, path.attributes[1:])
            members = vars(copies.setdefault(name, SimpleNamespace()))
            self._copy(inner, functools.partial(getattr, value, inner.name, _MISSING), members)
        elif id(value) in _STAND_INS:
            self.converts = True
            copies[name] = _STAND_INS[id(value)]
        elif _is_harmless(value) and not (value is np.ndarray and path.attributes):
            copies[name] = value
        elif isinstance(value, FunctionType) and not path.attributes:
            copies[name] = self._twin_of(value)
        elif isinstance(value, _padext._FusedBase) and not path.attributes:
            self._copy(path, functools.partial(getattr, value, "__wrapped__"), copies)
        elif _is_constant(value) and value is not np.ndarray:
            self._data.append((read, copies, name))
            return
        else:
            raise NotPlainError(f"names {name}, which may need a true ndarray")
        self._watch(read)
