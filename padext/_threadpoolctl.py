"""Makes padext obey threadpoolctl's limits."""

from typing import Any

from padext import _padext


def register(threadpoolctl: Any) -> None:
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
