"""Products of vectors, matrices and tensors."""

import math
from collections.abc import Sequence

from . import _core
from ._core import Array
from ._creation import as_array
from ._dtypes import result_type
from ._errors import ArgumentError
from ._manipulation import chosen_axes, moveaxis, reshape
from ._statistics import sum


def matmul(x1: Array, x2: Array, /) -> Array:
    """`x1 @ x2`: the last two axes are those of the matrices, and earlier ones are broadcast."""
    return as_array(x1, x2) @ as_array(x2, x1)


def tensordot(x1: Array, x2: Array, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2) -> Array:
    """The sums of products over pairs of axes, or over the last `axes` of `x1` and the first of `x2`."""
    a, b = as_array(x1, x2), as_array(x2, x1)
    left, right = axes if isinstance(axes, Sequence) else (range(-axes, 0), range(axes))
    left, right = chosen_axes(a, left), chosen_axes(b, right)
    summed = [a.shape[k] for k in left]
    if summed != [b.shape[k] for k in right]:
        raise ArgumentError(f"the axes {left} of {a.shape} and {right} of {b.shape} differ in extent")
    a, b = moveaxis(a, left, range(-len(left), 0)), moveaxis(b, right, range(len(right)))
    rows, columns, terms = a.shape[: a.ndim - len(left)], b.shape[len(right) :], math.prod(summed)
    product = reshape(a, (math.prod(rows), terms)) @ reshape(b, (terms, math.prod(columns)))
    return reshape(product, rows + columns)


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The sums of `conj(x1) * x2` along an axis. The other axes are broadcast."""
    a, b = moveaxis(as_array(x1, x2), axis, -1), moveaxis(as_array(x2, x1), axis, -1)
    if a.shape[-1] != b.shape[-1]:
        raise ArgumentError(f"the vectors have {a.shape[-1]} and {b.shape[-1]} elements, but need as many")
    a = _core.conj(a) if a.dtype.kind == "c" else a
    return sum(a * b, -1, dtype=result_type(a, b))
