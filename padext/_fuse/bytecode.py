"""Reads from a function's bytecode what it can reach by name."""

import dis
import functools
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

# Each leads to names that cannot be listed.
_OPEN_ENDED = frozenset(["IMPORT_NAME", "LOAD_NAME", "LOAD_BUILD_CLASS"])


class Path(NamedTuple):
    """A name, and the attributes that are taken of it in a row, as in `np.fft.rfft`."""

    name: str
    is_free: bool  # it is in the closure, and no global
    attributes: tuple[str, ...] = ()


class Names(NamedTuple):
    """Those of a function and of the functions that it defines."""

    paths: frozenset[Path]
    words: frozenset[str]  # all its globals and attributes
    attributes: frozenset[str]  # those that it takes of anything but a path
    rebound: frozenset[str]  # the globals that it assigns or deletes
    is_closed: bool  # it reaches nothing else, and rebinds nothing outside


def _nested_codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested_codes(constant)


@functools.lru_cache(maxsize=256)
def names_in(code: CodeType) -> Names:
    paths: list[Path] = []
    words: set[str] = set()
    attributes: set[str] = set()
    rebound: set[str] = set()
    is_closed = True
    for each in _nested_codes(code):
        words.update(each.co_names)
        is_in_path = False
        for instruction in dis.get_instructions(each):
            kind, name = instruction.opname, instruction.argval
            is_free = kind.endswith("_DEREF") and name in code.co_freevars
            takes_attribute = kind in ("LOAD_ATTR", "LOAD_METHOD")
            if kind == "LOAD_GLOBAL" or (is_free and kind == "LOAD_DEREF"):
                paths.append(Path(name, is_free))
                is_in_path = True
            elif is_in_path and takes_attribute:
                paths[-1] = paths[-1]._replace(attributes=(*paths[-1].attributes, name))
            elif takes_attribute:
                attributes.add(name)
            elif kind != "EXTENDED_ARG":
                is_in_path = False
                rebound.update([name] if kind.endswith("_GLOBAL") else [])
                is_closed = is_closed and not (is_free or rebound or kind in _OPEN_ENDED)
    return Names(
        frozenset(paths), frozenset(words), frozenset(attributes), frozenset(rebound), is_closed
    )
