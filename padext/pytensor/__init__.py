"""Padding as one differentiable PyTensor Op."""

from importlib import import_module as _load

from padext._extras import needs_extra
from padext._imports import when_imported

with needs_extra("pytensor"):
    from padext.pytensor import _jax_widths, _vectorize  # noqa: F401 (they register themselves)
    from padext.pytensor._pad import pad

__all__ = ["pad"]

# PyTensor has no hook for the loading of a backend.
when_imported("pytensor.link.numba.dispatch", lambda _: _load("padext.pytensor._numba"))
when_imported("pytensor.link.jax.dispatch", lambda _: _load("padext.pytensor._jax"))
