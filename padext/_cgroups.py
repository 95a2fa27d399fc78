"""The share of the processors that Linux's control groups, and so a container, allow."""

import math
from collections.abc import Iterator

# Where each version keeps a group, and the files that hold its quota and its period.
_UNIFIED = "sys/fs/cgroup", ("cpu.max",)
_VERSION_1 = "sys/fs/cgroup/cpu", ("cpu.cfs_quota_us", "cpu.cfs_period_us")


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.read()
    except OSError:
        return ""


def _quotas(root: str) -> Iterator[float]:
    for line in _read(f"{root}proc/self/cgroup").splitlines():
        controllers, _, group = line.partition(":")[2].partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        mount, names = _VERSION_1 if controllers else _UNIFIED
        # Every ancestor's quota applies, and a container may see its own group as the root.
        parts = group.rstrip("/").split("/")
        for depth in range(1, len(parts) + 1):
            folder = root + mount + "/".join(parts[:depth])
            words = " ".join(_read(f"{folder}/{name}") for name in names).split()
            if len(words) == 2 and all(word.isdigit() and int(word) > 0 for word in words):
                yield int(words[0]) / int(words[1])


def cpu_quota(root: str = "/") -> int | None:
    """The tightest quota in processors, rounded up; or None if there is none."""
    return min(map(math.ceil, _quotas(root)), default=None)
