"""Reductions and scans. A NaN spreads, as in NumPy.

A reduction over all axes waits for its result. One along some axes only queues work.
"""

import math

from numpy.lib.array_utils import normalize_axis_index

from . import _core
from ._core import Array
from ._creation import as_array, astype, full, plain_number
from ._dtypes import DTypeLike
from ._errors import ArgumentError
from ._manipulation import Axes, along, broadcast_to, chosen_axes, concat, only_axis, reshape


def _line_length(x: Array, axis: Axes | None) -> int:
    return math.prod(x.shape[k] for k in chosen_axes(x, axis))


def sum(
    x: Array, /, axis: Axes | None = None, *, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    """The sum. Integers are added in 64 bits, and floating values in pairs."""
    return _core.reduced("sum", x, axis, keepdims, dtype)


def prod(
    x: Array, /, axis: Axes | None = None, *, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    """The product. Integers are multiplied in 64 bits."""
    return _core.reduced("prod", x, axis, keepdims, dtype)


def min(x: Array, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The least element."""
    return _core.reduced("min", x, axis, keepdims, None)


def max(x: Array, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The greatest element."""
    return _core.reduced("max", x, axis, keepdims, None)


def any(x: Array, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """Whether some element is true, or not zero."""
    return _core.reduced("any", x, axis, keepdims, None)


def all(x: Array, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """Whether every element is true, or not zero."""
    return _core.reduced("all", x, axis, keepdims, None)


def argmin(x: Array, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """The first index of the least element, along an axis or in row-major order."""
    return _core.reduced("argmin", x, axis, keepdims, None)


def argmax(x: Array, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """The first index of the greatest element, along an axis or in row-major order."""
    return _core.reduced("argmax", x, axis, keepdims, None)


def count_nonzero(x: Array, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """How many elements are true, or not zero."""
    return sum(astype(x, bool), axis, keepdims=keepdims)


def mean(x: Array, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The sum over the number of elements. Integers are taken as `float64`."""
    return _core.reduced("mean", x, axis, keepdims, None)


def var(x: Array, /, axis: Axes | None = None, *, correction: float = 0.0, keepdims: bool = False) -> Array:
    """The sum of the squared deviations from the mean, over their number less `correction`."""
    x = as_array(x)
    centre = mean(x, axis, keepdims=True)
    total = sum(_core.square(abs(x - centre)), axis, keepdims=keepdims)
    freedom = _line_length(x, axis) - plain_number(correction)
    return total / (freedom if freedom > 0 else 0)


def std(x: Array, /, axis: Axes | None = None, *, correction: float = 0.0, keepdims: bool = False) -> Array:
    """The square root of `var`."""
    return _core.sqrt(var(x, axis, correction=correction, keepdims=keepdims))


def _scanned(name: str, x: Array, axis: int | None, dtype: DTypeLike | None, initial: int | None) -> Array:
    x = as_array(x)
    x = reshape(x, 1) if x.ndim == 0 else x
    k = only_axis("a cumulative sum or product", x, axis)
    result = _core.scanned(name, x, k, dtype)
    if initial is None:
        return result
    first = full((*x.shape[:k], 1, *x.shape[k + 1 :]), initial, dtype=result.dtype, device=x.device)
    return concat([first, result], axis=k)


def cumulative_sum(
    x: Array, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """The sum of each element and those before it along an axis."""
    return _scanned("add", x, axis, dtype, 0 if include_initial else None)


def cumulative_prod(
    x: Array, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """The product of each element and those before it along an axis."""
    return _scanned("multiply", x, axis, dtype, 1 if include_initial else None)


def cumsum(x: Array, /, axis: int | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """NumPy's name for `cumulative_sum`. With no axis it takes all elements in row-major order."""
    return cumulative_sum(reshape(x, -1) if axis is None else x, axis=axis, dtype=dtype)


def diff(
    x: Array, /, *, axis: int = -1, n: int = 1, prepend: Array | None = None, append: Array | None = None
) -> Array:
    """The differences of neighbours along an axis, taken `n` times."""
    x = as_array(x)
    k = normalize_axis_index(axis, x.ndim)
    if n < 0:
        raise ArgumentError(f"the order of diff is {n}, but must not be negative")
    if n == 0:
        return x
    if prepend is not None or append is not None:
        pieces = [as_array(each, x) for each in (prepend, x, append) if each is not None]
        slab = (*x.shape[:k], 1, *x.shape[k + 1 :])
        x = concat([broadcast_to(each, slab) if each.ndim == 0 else each for each in pieces], axis=k)
    difference = _core.not_equal if x.dtype.kind == "b" else _core.subtract
    for _ in range(n):
        x = difference(x[along(k, slice(1, None))], x[along(k, slice(-1))])
    return x
