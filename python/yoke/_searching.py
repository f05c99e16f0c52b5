"""Sorts, searches and sets. Those whose result has a size that depends on the elements wait for it."""

import math
from typing import Literal, NamedTuple

from numpy.lib.array_utils import normalize_axis_index

from . import _core
from ._core import Array
from ._creation import as_array, astype, full, full_like
from ._dtypes import result_type
from ._errors import ArgumentError
from ._manipulation import concat, reshape, take


def sort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """Each line along an axis in order, with NaNs last. The sort is always stable."""
    x = as_array(x)
    return _core.sorted_along(x, normalize_axis_index(axis, x.ndim), descending)


def argsort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """For each line along an axis, the indices of its elements in the order of `sort`."""
    x = as_array(x)
    return _core.sorting_order(x, normalize_axis_index(axis, x.ndim), descending)


def searchsorted(
    x1: Array, x2: Array | float, /, *, side: Literal["left", "right"] = "left", sorter: Array | None = None
) -> Array:
    """Where each of `x2` would go in the sorted `x1`: before or after the elements that equal it."""
    if side not in ("left", "right"):
        raise ArgumentError(f"the side is {side!r}, but must be 'left' or 'right'")
    return _core.places_among(as_array(x1, x2) if sorter is None else take(x1, sorter), x2, side == "right")


def _true_places(mask: Array) -> Array:
    return _core.counting(mask.device, mask.size)[reshape(mask, -1)]


def nonzero(x: Array, /) -> tuple[Array, ...]:
    """For each axis, the indices of the elements that are not zero."""
    x = astype(x, bool, copy=False)
    if x.ndim == 0:
        raise ArgumentError("nonzero needs an array with at least one axis")
    places = _true_places(x)
    if x.ndim == 1:
        return (places,)
    return tuple(places // math.prod(x.shape[k + 1 :]) % extent for k, extent in enumerate(x.shape))


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


class _Runs:
    """All elements in order, as runs of equal ones. Complex numbers go by their real parts first."""

    def __init__(self, x: Array, *, with_order: bool) -> None:
        x = as_array(x)
        self.shape, flat = x.shape, reshape(x, -1)
        if x.dtype.kind == "c":
            by_imaginary = argsort(flat.imag)
            self.order = _core.taken(by_imaginary, argsort(_core.taken(flat.real, by_imaginary)))
            self.sorted = _core.taken(flat, self.order).compute()
        elif with_order:
            self.sorted, self.order = _core.sorted_by_key(flat, _core.counting(x.device, x.size), False)
        else:
            self.sorted = sort(flat)
        first = full(min(x.size, 1), True, device=x.device)
        self.is_head = concat([first, self.sorted[1:] != self.sorted[:-1]])

    def values(self) -> Array:
        return self.sorted[self.is_head]

    def counts(self) -> Array:
        starts = concat([_true_places(self.is_head), full(1, self.sorted.size, device=self.sorted.device)])
        return starts[1:] - starts[:-1]

    def inverse(self) -> Array:
        run_of_each = _core.scanned("add", self.is_head, 0, None) - 1
        return reshape(_core.sorted_by_key(self.order, run_of_each, False)[1], self.shape)


def unique_values(x: Array, /) -> Array:
    """The distinct elements, in order. Each NaN is distinct."""
    return _Runs(x, with_order=False).values()


def unique_counts(x: Array, /) -> UniqueCounts:
    """`unique_values`, and how often each occurs."""
    runs = _Runs(x, with_order=False)
    return UniqueCounts(runs.values(), runs.counts())


def unique_inverse(x: Array, /) -> UniqueInverse:
    """`unique_values`, and the index among them of each element."""
    runs = _Runs(x, with_order=True)
    return UniqueInverse(runs.values(), runs.inverse())


def unique_all(x: Array, /) -> UniqueAll:
    """`unique_values`, where each first occurs, the index among them of each element, and their counts."""
    runs = _Runs(x, with_order=True)
    return UniqueAll(runs.values(), runs.order[runs.is_head], runs.inverse(), runs.counts())


def isin(x1: Array | complex, x2: Array | complex, /, *, invert: bool = False) -> Array:
    """Whether each element of `x1` equals some element of `x2`."""
    if not isinstance(x2, Array) and isinstance(x2, int | float | complex):
        return _core.not_equal(x1, x2) if invert else _core.equal(x1, x2)
    table = reshape(as_array(x2, x1), -1)
    if not isinstance(x1, Array) and isinstance(x1, int | float | complex):
        return (table != x1).all() if invert else (table == x1).any()
    wanted = as_array(x1, table)
    if table.size == 0:
        return full_like(wanted, invert, dtype=bool)
    if result_type(wanted, table).kind == "c":
        numbers = unique_inverse(concat([table, wanted], axis=None)).inverse_indices
        table, wanted = numbers[: table.size], reshape(numbers[table.size :], wanted.shape)
    keys, sought = table, wanted
    if {table.dtype.kind, wanted.dtype.kind} == {"i", "u"}:  # their common type may be float64
        keys, sought = astype(table, "u8"), astype(wanted, "u8")
    keys = sort(keys)
    nearest = astype(
        _core.taken(keys, _core.minimum(searchsorted(keys, sought), keys.size - 1)), table.dtype, copy=False
    )
    return nearest != wanted if invert else nearest == wanted
