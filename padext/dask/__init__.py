"""Lazy padding of Dask arrays, equal to `np.pad` of the whole array."""

from padext._extras import needs_extra

with needs_extra("dask", "dask[array]"):
    from padext.dask._pad import pad

__all__ = ["pad"]
