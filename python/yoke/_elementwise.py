"""The elementwise functions that are not in the compiled module."""

from . import _core
from ._core import Array
from ._creation import as_array, astype
from ._dtypes import iinfo


def clip(x: Array, /, min: float | Array | None = None, max: float | Array | None = None) -> Array:
    """The elements brought within limits. The type is that of `x`, unless a limit is of a later kind."""
    x = result = as_array(x)
    if x.dtype.kind in "iu":
        limits = iinfo(x)
        min = None if isinstance(min, int) and min <= limits.min else min
        max = None if isinstance(max, int) and max >= limits.max else max
    if min is not None:
        result = _core.maximum(result, min)
    if max is not None:
        result = _core.minimum(result, max)
    keeps_kind = (result.dtype.kind == "f") == (x.dtype.kind == "f") and x.dtype.kind != "b"
    return astype(result, x.dtype if keeps_kind else result.dtype, copy=result is x)


def real(x: Array, /) -> Array:
    """A view of the real parts."""
    return as_array(x).real


def imag(x: Array, /) -> Array:
    """A view of the imaginary parts."""
    return as_array(x).imag
