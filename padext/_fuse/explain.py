"""Puts the recorder's log of one call into words."""

import collections
import linecache
import os
from types import CodeType
from typing import Any

# A code object and an offset in it.
Site = tuple[CodeType | None, int]
# Its kind, the line that was running, and details that depend on the kind.
Event = tuple[str, Site, tuple[Any, ...]]

_MOST_PARAGRAPHS = 40


def line_of(site: Site) -> tuple[str, int]:
    code, offset = site
    if code is None:
        return "<unknown>", 0
    lines = (line for start, stop, line in code.co_lines() if start <= offset < stop)
    return code.co_filename, next(lines, None) or code.co_firstlineno


def _place(site: Site) -> str:
    path, number = line_of(site)
    return f"{os.path.basename(path)}, line {number}"


def _is_own(site: Site) -> bool:
    """Whether it lies in fuse itself, as when the call has returned."""
    return os.path.dirname(line_of(site)[0]) == os.path.dirname(__file__)


def _describe_pass(
    site: Site, action: str, shape: tuple[int, ...], count: int, sites: list[Site]
) -> str:
    arrays = "an array" if count == 1 else f"{count} arrays"
    when = "at the end of the call" if _is_own(site) else f"at {_place(site)}"
    lines = [f"pass over {shape} {when}: {action} {arrays}"]
    by_line = {line_of(each): each for each in sites}
    for (path, number), each in sorted(by_line.items()):
        lines.append(f"    {_place(each)}: {linecache.getline(path, number).strip()}".rstrip(": "))
    return "\n".join(lines)


def _describe_store(site: Site, origin: Site, reason: str | None, consumer: Any) -> str | None:
    if reason is None:  # a result
        return None
    if name := getattr(consumer, "__name__", None):
        reason += f" by {name}"
    array = "a copy" if origin[0] is None else f"the array from {_place(origin)}"
    return f"  stored {array}, because {reason}" + ("" if _is_own(site) else f" ({_place(site)})")


def _describe_event(kind: str, site: Site, details: tuple[Any, ...]) -> str | None:
    if kind == "pass":
        return _describe_pass(site, *details)
    if kind == "stored":
        return _describe_store(site, *details)
    if kind == "copied":
        return (
            f"stored a copy at {_place(site)}, because the line overwrites what is yet to be read"
        )
    if kind == "unseen":
        return (
            f"not seen at {_place(site)}: an operand is a real array, which may be written later, "
            "so it is copied or read at once; pass it as an argument"
        )
    if kind == "exposed":
        return (
            f"not seen after {_place(site)}: np.asarray, or a library's own code, took a real "
            "array, and what is done with that is not fused"
        )
    if kind == "at once":
        return f"run at once at {_place(site)}, because of np.errstate or a filter for warnings"
    if kind == "eager":
        name = getattr(details[0], "__name__", "a call")
        return f"not fused at {_place(site)}: {name} ran on real arrays"
    array = f"an argument's {type(details[0]).__name__} of {details[0].dtype} {details[0].shape}"
    if kind == "aliased":
        return f"not seen: {array}, because the function can also reach its memory as a real array"
    return f"not seen: {array}, because only ndarrays and memmaps of numbers are deferred"


def describe(log: list[Event], obstacle: str = "") -> str:
    """What a loop repeats is said once. `obstacle` is why conversions gave real arrays."""
    passes = sum(kind == "pass" for kind, _, _ in log)
    counts = collections.Counter(text for event in log if (text := _describe_event(*event)))
    paragraphs = [f"{passes} {'pass' if passes == 1 else 'passes'} over memory"]
    for text, count in list(counts.items())[:_MOST_PARAGRAPHS]:
        first, newline, rest = text.partition("\n")
        paragraphs.append(f"{first} [{count} times]{newline}{rest}" if count > 1 else text)
    if len(counts) > _MOST_PARAGRAPHS:
        paragraphs.append(f"and {len(counts) - _MOST_PARAGRAPHS} more")
    if obstacle and any(kind == "exposed" for kind, _, _ in log):
        paragraphs.append(f"np.asarray ends fusing in this function, because it {obstacle}")
    return "\n".join(paragraphs)
