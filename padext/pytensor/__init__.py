"""Padding as one differentiable PyTensor Op."""

from padext._extras import needs_extra

with needs_extra("pytensor"):
    from padext.pytensor import _vectorize  # noqa: F401 (registers itself)
    from padext.pytensor._pad import pad

from padext.pytensor._lazy import import_after

__all__ = ["pad"]

import_after("pytensor.link.numba.dispatch", "padext.pytensor._numba")
import_after("pytensor.link.jax.dispatch", "padext.pytensor._jax")
