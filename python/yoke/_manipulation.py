"""Shapes, views and rearrangements. What is a view in NumPy is one here."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core
from ._core import Array
from ._creation import Shape, as_array, integers
from ._errors import ArgumentError

Axes = int | Sequence[int]


def chosen_axes(x: Array, axis: Axes | None) -> Sequence[int]:
    """Counted from 0; all of them for None."""
    return range(x.ndim) if axis is None else normalize_axis_tuple(integers(axis), x.ndim)


def along(axis: int, item: object) -> tuple[object, ...]:
    """The key that applies `item` to one axis."""
    return (*[slice(None)] * axis, item)


def only_axis(name: str, x: Array, axis: int | None) -> int:
    if axis is None and x.ndim != 1:
        raise ArgumentError(f"{name} needs an axis for the shape {x.shape}")
    return normalize_axis_index(axis or 0, x.ndim)


def reshape(x: Array, /, shape: Shape, *, copy: bool | None = None) -> Array:
    """The elements in another shape, of which one extent may be -1. It is a view if strides describe it."""
    x, extents = as_array(x), integers(shape)
    view = _core.reshaped(x.copy() if copy else x, extents)
    if view is None and copy is False:
        raise ArgumentError(f"no strides give this view the shape {extents}; leave out copy=False")
    return reshape(x, extents, copy=True) if view is None else view


def permute_dims(x: Array, /, axes: Sequence[int]) -> Array:
    """A view whose axis k is the axis `axes[k]`."""
    return _core.permuted(as_array(x), integers(axes))


def matrix_transpose(x: Array, /) -> Array:
    """A view with the last two axes exchanged."""
    return as_array(x).mT


def moveaxis(x: Array, source: Axes, destination: Axes, /) -> Array:
    """A view with some axes at other places."""
    x = as_array(x)
    moved, places = chosen_axes(x, source), chosen_axes(x, destination)
    if len(moved) != len(places):
        raise ArgumentError(f"moveaxis got {len(moved)} axes to move, but {len(places)} places for them")
    order = [k for k in range(x.ndim) if k not in moved]
    for place, k in sorted(zip(places, moved, strict=True)):
        order.insert(place, k)
    return _core.permuted(x, order)


def expand_dims(x: Array, /, axis: Axes = 0) -> Array:
    """A view that has axes of extent 1 at these places."""
    x = as_array(x)
    count = x.ndim + len(integers(axis))
    new, extents = normalize_axis_tuple(integers(axis), count), iter(x.shape)
    return reshape(x, [1 if k in new else next(extents) for k in range(count)])


def squeeze(x: Array, /, axis: Axes | None = None) -> Array:
    """A view without these axes of extent 1, or without all such."""
    x = as_array(x)
    dropped = [k for k in chosen_axes(x, axis) if axis is not None or x.shape[k] == 1]
    if any(x.shape[k] != 1 for k in dropped):
        raise ArgumentError(f"cannot squeeze axis {axis} of the shape {x.shape}: its extent must be 1")
    return reshape(x, [extent for k, extent in enumerate(x.shape) if k not in dropped])


def flip(x: Array, /, *, axis: Axes | None = None) -> Array:
    """A view in the opposite order along these axes, or along all."""
    x = as_array(x)
    turned = chosen_axes(x, axis)
    return x[tuple(slice(None, None, -1 if k in turned else 1) for k in range(x.ndim))]


def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view for each place along an axis."""
    return tuple(moveaxis(x, axis, 0))


def broadcast_shapes(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    """The shape that arrays of these shapes are broadcast to."""
    return numpy.broadcast_shapes(*shapes)


def broadcast_to(x: Array, /, shape: Shape) -> Array:
    """A view that repeats the elements, and so cannot be written."""
    return _core.broadcast(as_array(x), integers(shape))


def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]:
    """Views of one shape."""
    given = [as_array(each, arrays[0]) for each in arrays]
    shape = broadcast_shapes(*(each.shape for each in given))
    return tuple(broadcast_to(each, shape) for each in given)


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """The coordinates of a grid's points. With 'xy', the first two axes are exchanged."""
    if indexing not in ("xy", "ij"):
        raise ArgumentError(f"the indexing is {indexing!r}, but must be 'xy' or 'ij'")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    lines = [reshape(x, [-1] + [1] * (len(arrays) - 1 - k)) for x, k in zip(arrays, axes, strict=True)]
    return tuple(each.copy() for each in broadcast_arrays(*lines))


def concat(arrays: Sequence[Array], /, *, axis: int | None = 0) -> Array:
    """The arrays joined along an axis. With None, all their elements in a row."""
    pieces = [as_array(each, arrays[0]) for each in arrays]
    if not pieces:
        raise ArgumentError("there are no arrays to join; give at least one")
    if axis is None:
        pieces = [reshape(each, -1) for each in pieces]
    return _core.joined(pieces, normalize_axis_index(axis or 0, pieces[0].ndim))


def stack(arrays: Sequence[Array], /, *, axis: int = 0) -> Array:
    """Arrays of one shape, joined along a new axis."""
    pieces = [as_array(each, arrays[0]) for each in arrays]
    if len(shapes := {each.shape for each in pieces}) > 1:
        raise ArgumentError(f"cannot stack the shapes {sorted(shapes)}: they must be the same")
    return concat([expand_dims(each, axis) for each in pieces], axis=axis)


def roll(x: Array, /, shift: Axes, *, axis: Axes | None = None) -> Array:
    """The elements moved round along axes, or in row-major order."""
    x = as_array(x)
    if axis is None:
        return reshape(roll(reshape(x, -1), shift, axis=0), x.shape)
    totals = [0] * x.ndim
    for steps, k in numpy.broadcast(numpy.array(integers(shift), object), numpy.array(integers(axis), int)):
        totals[normalize_axis_index(k, x.ndim)] += steps
    result = x
    for k, steps in enumerate(totals):
        if x.size != 0 and steps % x.shape[k] != 0:
            result = _core.rolled(result, steps % x.shape[k], k)
    return x.copy() if result is x else result


def tile(x: Array, repetitions: Shape, /) -> Array:
    """The whole array, so many times along each axis."""
    x, counts = as_array(x), integers(repetitions)
    counts = (1,) * (x.ndim - len(counts)) + counts
    pairs = list(zip(counts, (1,) * (len(counts) - x.ndim) + x.shape, strict=True))
    spaced = [(1, count) if k == 0 else (extent, extent) for count, extent in pairs for k in (0, 1)]
    spaced = [each for each in spaced if each != (1, 1)]
    copies = broadcast_to(reshape(x, [each[0] for each in spaced]), [each[1] for each in spaced])
    return reshape(copies, [math.prod(pair) for pair in pairs], copy=True)


def repeat(x: Array, repeats: int | Array, /, *, axis: int | None = None) -> Array:
    """Each element so many times along an axis, or in row-major order. With an array of counts it waits."""
    x = reshape(x, -1) if axis is None else as_array(x)
    k, counts = normalize_axis_index(axis or 0, x.ndim), as_array(repeats, x)
    if counts.dtype.kind not in "biu":
        raise TypeError(f"the counts of repeat must be integers, but are {counts.dtype}")
    if counts.size != 0 and (least := counts.min().item()) < 0:
        raise ArgumentError(f"a count of repeat is {least}, but none may be negative")
    before, extent, after = x.shape[:k], x.shape[k], x.shape[k + 1 :]
    if counts.size == 1:
        copies = broadcast_to(expand_dims(x, k + 1), (*before, extent, int(counts.item()), *after))
        return reshape(copies, (*before, extent * copies.shape[k + 1], *after), copy=True)
    ends = _core.scanned("add", broadcast_to(counts, extent), 0, "int64")
    places = _core.counting(x.device, int(ends[-1]) if extent != 0 else 0)
    return x[along(k, _core.places_among(ends, places, True))]


def _checked_indices(indices: Array, x: Array) -> Array:
    indices = as_array(indices, x)
    if indices.dtype.kind not in "iu":
        raise IndexError(f"indices must be integers, but are {indices.dtype}")
    return indices.copy() if _core.is_scalar(indices) else indices  # or it would choose a view


def take(x: Array, indices: Array, /, *, axis: int | None = None) -> Array:
    """The elements at `indices` along an axis, or in row-major order."""
    x = reshape(x, -1) if axis is None else as_array(x)
    return x[along(normalize_axis_index(axis or 0, x.ndim), _checked_indices(indices, x))]


def take_along_axis(x: Array, indices: Array, /, *, axis: int = -1) -> Array:
    """For each line along an axis, the elements at that line's own indices."""
    x = as_array(x)
    indices, k = _checked_indices(indices, x), normalize_axis_index(axis, x.ndim)
    if indices.ndim != x.ndim:
        raise ArgumentError(f"the indices have the shape {indices.shape}, but need as many axes as {x.shape}")
    key = [reshape(_core.counting(x.device, n), [n] + [1] * (x.ndim - 1 - i)) for i, n in enumerate(x.shape)]
    key[k] = indices
    return x[tuple(key)]
