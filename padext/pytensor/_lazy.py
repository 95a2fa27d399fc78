"""Loads a backend's dispatch when PyTensor loads that backend, for which it has no hook."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _FollowingLoader:
    """Runs the real loader, which the module keeps as its own, and then imports the follower."""

    def __init__(self, loader: Any, follower: str) -> None:
        self._loader = loader
        self._follower = follower

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        import_module(self._follower)


class _Finder:
    def __init__(self, leader: str, follower: str) -> None:
        self._leader = leader
        self._follower = follower

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self._leader:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None and spec.loader is not None:
                loader: Any = _FollowingLoader(spec.loader, self._follower)
                spec.loader = loader
                return spec
        return None


def import_after(leader: str, follower: str) -> None:
    """Import the module `follower` once `leader` has been imported, which may be now."""
    if leader in sys.modules:
        import_module(follower)
    else:
        sys.meta_path.insert(0, _Finder(leader, follower))
