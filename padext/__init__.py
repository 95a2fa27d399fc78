"""np.pad's exact results from C kernels, and the padding that np.pad cannot do."""

try:
    from padext._padext import (
        __version__,
        correlate,
        fill_border,
        get_num_threads,
        lax_pad,
        lax_pad_adjoint,
        pad,
        pad_adjoint,
        pad_stack,
        pad_to,
        pad_width_for,
        roll,
        set_num_threads,
        unpad,
    )
except ModuleNotFoundError as _error:
    if _error.name != "padext._padext":
        raise
    raise ImportError(
        f"padext's compiled module is missing from {__path__[0]}. If that is a source checkout, it "
        "hides the installed package: run Python from another directory, or install the checkout "
        "with `pip install --no-build-isolation -e .`"
    ) from _error

from padext import _environment, _imports, _threadpoolctl
from padext._config import show_config

__all__ = [
    "__version__",
    "correlate",
    "fill_border",
    "get_num_threads",
    "lax_pad",
    "lax_pad_adjoint",
    "pad",
    "pad_adjoint",
    "pad_stack",
    "pad_to",
    "pad_width_for",
    "roll",
    "set_num_threads",
    "show_config",
    "unpad",
]

_environment.apply()
_imports.when_imported("threadpoolctl", _threadpoolctl.register)
