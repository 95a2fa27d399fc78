"""After a call, replaces the deferred arrays that lie deep in what can be reached from outside."""

import collections
import itertools
import operator
from collections.abc import Callable, Iterator
from types import CellType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np

from padext import _padext
from padext._fuse.names import Place, read_place

# A deferred array may be out of reach. So the search ends after this many steps without a find.
_MOST_FRUITLESS_STEPS = 20_000
_ITEMS_PER_STEP = 256
_OPAQUE = type, ModuleType, FunctionType, np.ndarray, np.generic, str, bytes, int, float, type(None)
_COMMONEST_OPAQUE = frozenset([np.ndarray, np.float64, np.float32, str, int, float, type(None)])

# Some keys of a holder, their items, and the function that replaces one.
Part = tuple[Any, Any, Callable[[Any, Any], object]]


def _parts_of(holder: Any) -> Iterator[Part]:
    """The latest items come first, since a call appends to a history."""
    kind = type(holder)
    if kind.__dictoffset__:
        yield [None], [object.__getattribute__(holder, "__dict__")], lambda key, item: None
    for ancestor in kind.__mro__:
        for name, slot in vars(ancestor).items() if "__slots__" in vars(ancestor) else ():
            if isinstance(slot, MemberDescriptorType):
                yield [name], [getattr(holder, name, None)], object.__setattr__.__get__(holder)
    base: Any = next((b for b in (list, collections.deque, dict) if issubclass(kind, b)), None)
    if base:
        stop = base.__len__(holder)
        keys = reversed(dict.keys(holder) if base is dict else range(stop))
        try:
            items = reversed(dict.values(holder)) if base is dict else base.__reversed__(holder)
            while some := list(itertools.islice(keys, _ITEMS_PER_STEP)):
                yield (
                    some,
                    list(itertools.islice(items, len(some))),
                    base.__setitem__.__get__(holder),
                )
        except RuntimeError:  # another thread is changing it
            return


class _Search:
    """Takes a part of each holder in turn, so that a long one does not keep the others waiting."""

    def __init__(self) -> None:
        self._waiting: collections.deque[Iterator[Part]] = collections.deque()
        self._seen: dict[int, object] = {}
        self._fruitless_steps = 0

    def settled(self, value: Any, depth: int = 0) -> Any:
        """`value` with real arrays. A holder that can be changed in place waits for its turn."""
        kind = type(value)
        if kind is _padext._DeferredArray:
            self._fruitless_steps = 0
            return _padext._settle(value)
        if issubclass(kind, tuple) and (kind is tuple or hasattr(kind, "_make")) and depth < 100:
            items = [self.settled(item, depth + 1) for item in value]
            if any(map(operator.is_not, items, value)):
                return tuple(items) if kind is tuple else value._make(items)
        elif not issubclass(kind, _OPAQUE) and id(value) not in self._seen:
            self._seen[id(value)] = value
            self._waiting.append(_parts_of(value))
        return value

    def step(self) -> bool:
        """Returns whether there may be more to find."""
        if not self._waiting:
            return False
        self._fruitless_steps += 1
        parts = self._waiting.popleft()
        if part := next(parts, None):
            keys, items, replace = part
            self._waiting.append(parts)
            if not _COMMONEST_OPAQUE.issuperset(map(type, items)):
                for key, item in zip(keys, items, strict=False):
                    if (real := self.settled(item)) is not item:
                        replace(key, real)
        return self._fruitless_steps < _MOST_FRUITLESS_STEPS


def restore_deeply(
    recording: object,
    result: Any,
    args: tuple[Any, ...],
    kwargs: dict[str, Any] | None,
    places: tuple[Place, ...],
) -> Any:
    """Returns the result, which is a new one if it is a tuple with deferred arrays."""
    search = _Search()
    result = search.settled(result)
    search.settled((*args, *(kwargs or {}).values()))
    for place in places:
        _restore_place(search, place)
    while _padext._has_deferred_arrays(recording) and search.step():
        pass
    return result


def _restore_place(search: _Search, place: Place) -> None:
    value = read_place(place)
    if (real := search.settled(value)) is not value:
        if isinstance(place, CellType):
            place.cell_contents = real
        elif isinstance(place[0], dict):
            place[0][place[1]] = real
