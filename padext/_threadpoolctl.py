"""Makes padext obey threadpoolctl, whichever is imported first, without importing it."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from padext import _padext


def _register(threadpoolctl: Any) -> None:
    if not hasattr(threadpoolctl, "register"):  # before 3.2
        return

    class PadextController(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = "padext"
        internal_api = "padext"
        filename_prefixes = ("_padext",)
        check_symbols = ("PyInit__padext",)

        def get_num_threads(self) -> int:
            return _padext.get_num_threads()

        def set_num_threads(self, num_threads: int) -> None:
            _padext.set_num_threads(max(num_threads, 1))

        def get_version(self) -> str:
            return _padext.__version__

    threadpoolctl.register(PadextController)


class _RegisteringLoader:
    """Runs the real loader, which the module keeps as its own, and then registers."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _register(module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "threadpoolctl":
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None and spec.loader is not None:
                spec.loader = _RegisteringLoader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


def register_when_imported() -> None:
    if "threadpoolctl" in sys.modules:
        _register(sys.modules["threadpoolctl"])
    else:
        sys.meta_path.insert(0, _Finder())
