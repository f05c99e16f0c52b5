"""Histograms, and algorithms on values that have keys."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy

from . import _core
from ._core import Array
from ._creation import as_array, astype, plain_number, zeros
from ._errors import ArgumentError
from ._manipulation import reshape

Operation = Literal["add", "multiply", "minimum", "maximum"]


def add_at(x: Array, key: Any, values: Array | complex, /) -> None:
    """`numpy.add.at`: like `x[key] += values`, but an element that is named twice gets both."""
    _core.add_at(x, key, values)


def _weights_for(x: Array, weights: Array) -> Array:
    weights = as_array(weights, x)
    if weights.shape != x.shape:
        raise ArgumentError(f"the weights have the shape {weights.shape}, but must have the shape {x.shape}")
    return weights


def bincount(x: Array, /, weights: Array | None = None, minlength: int = 0) -> Array:
    """How often each integer from 0 on occurs, or the sum of its weights."""
    x = as_array(x)
    if x.ndim != 1 or x.dtype.kind not in "biu" or minlength < 0:
        raise ArgumentError(
            f"bincount takes integers along one axis and a minlength of 0 or more, but got {x.dtype} of "
            f"the shape {x.shape} and {minlength}"
        )
    if x.size == 0:
        return zeros(minlength, dtype=int if weights is None else float, device=x.device)
    if x.dtype.kind == "i" and (least := int(x.min())) < 0:
        raise ArgumentError(f"bincount got {least}, but takes no negative numbers")
    bins = max(int(x.max()) + 1, minlength)
    if weights is None:
        return _core.bin_counts(x, bins)
    sums = zeros(bins, device=x.device)
    add_at(sums, astype(x, int), _weights_for(x, weights))
    return sums


def histogram(
    x: Array,
    /,
    bins: int | Sequence[float] | Array = 10,
    range: tuple[float, float] | None = None,
    *,
    density: bool = False,
    weights: Array | None = None,
) -> tuple[Array, Array]:
    """NumPy's counts and edges, for a number of equal bins or for given edges."""
    x = as_array(x)
    if isinstance(bins, str):
        raise ArgumentError(f"histogram cannot choose bins by the rule {bins!r}; give their number or edges")
    given = numpy.asarray(bins)
    needs_ends = given.ndim == 0 and range is None and x.size != 0
    ends = numpy.array([x.min().item(), x.max().item()] if needs_ends else [], x.dtype)
    limits = None if range is None else (plain_number(range[0]), plain_number(range[1]))
    edges = as_array(numpy.histogram_bin_edges(ends, given, limits), x)
    count = edges.size - 1
    places = _core.places_among(edges, x, True) - astype(x == edges[-1], int)
    if weights is None:
        counts = _core.bin_counts(places - 1, count)
    else:
        weights = _weights_for(x, weights)
        with_outliers = zeros(count + 2, dtype=weights.dtype, device=x.device)
        add_at(with_outliers, reshape(places, -1), reshape(weights, -1))
        counts = with_outliers[1:-1].copy()
    return (counts / (edges[1:] - edges[:-1]) / counts.sum() if density else counts), edges


def sort_by_key(keys: Array, values: Array, /, *, descending: bool = False) -> tuple[Array, Array]:
    """The keys in order, stably and with NaNs last, and each value beside its key."""
    return _core.sorted_by_key(as_array(keys, values), as_array(values, keys), descending)


def reduce_by_key(keys: Array, values: Array, /, operation: Operation = "add") -> tuple[Array, Array]:
    """The key of each run of equal neighbouring keys, and what the run's values come to."""
    return _core.reduced_by_key(operation, as_array(keys, values), as_array(values, keys))


def scan_by_key(keys: Array, values: Array, /, operation: Operation = "add") -> Array:
    """What each value comes to with those before it in its run of equal neighbouring keys."""
    return _core.scanned_by_key(operation, as_array(keys, values), as_array(values, keys))
