"""Discrete Fourier transforms of any length, with NumPy's signs, scales and types."""

import math
from collections.abc import Sequence
from typing import Literal

from . import _core
from ._core import Array, Team
from ._creation import arange, as_array, astype, integers, zeros
from ._dtypes import DTypeLike
from ._errors import ArgumentError
from ._manipulation import Axes, along, chosen_axes, concat, roll

Norm = Literal["backward", "ortho", "forward"] | None
Numbers = Sequence[int] | None

_FORWARD_POWERS = {None: 0, "backward": 0, "ortho": 0.5, "forward": 1}


def _resized(x: Array, axis: int, length: int) -> Array:
    missing = length - x.shape[axis]
    if missing <= 0:
        return x[along(axis, slice(length))]
    shape = (*x.shape[:axis], missing, *x.shape[axis + 1 :])
    return concat([x, zeros(shape, dtype=x.dtype, device=x.device)], axis=axis)


def _transformed(kind: str, x: Array, s: Numbers, axes: Numbers, norm: Norm) -> Array:
    x = as_array(x)
    if norm not in _FORWARD_POWERS:
        raise ArgumentError(f"the norm is {norm!r}, but must be 'backward', 'ortho' or 'forward'")
    chosen = chosen_axes(x, range(-len(s), 0) if axes is None and s is not None else axes)
    if s is not None and len(s) != len(chosen):
        raise ArgumentError(f"there are {len(s)} lengths for {len(chosen)} axes, but must be one for each")
    lengths = [x.shape[k] for k in chosen]
    if kind == "irfft" and s is None and lengths:
        lengths[-1] = 2 * (lengths[-1] - 1)
    if s is not None:
        lengths = [old if new == -1 else new for old, new in zip(lengths, integers(s), strict=True)]
    if min(lengths, default=0) < 1:
        raise ArgumentError(f"a transform needs an axis, and lengths of 1 or more, but has {lengths}")
    for k, length in zip(chosen[:-1] if kind == "irfft" else chosen, lengths, strict=False):
        x = _resized(x, k, length)
    result = _core.fourier(kind, x, chosen, lengths[-1] if kind == "irfft" else None)
    power = _FORWARD_POWERS[norm]
    return result * math.prod(lengths) ** (power if kind.startswith("i") else -power) if power else result


def _along_one(kind: str, x: Array, n: int | None, axis: int, norm: Norm) -> Array:
    if n is not None and n < 1:
        raise ArgumentError(f"the length of a transform is {n}, but must be at least 1")
    return _transformed(kind, x, None if n is None else [n], [axis], norm)


def _opposite(norm: Norm) -> Norm:
    return "forward" if norm in (None, "backward") else "backward" if norm == "forward" else norm


def fft(x: Array, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The transform along an axis, which is first cut or filled with zeros to `n` elements."""
    return _along_one("fft", x, n, axis, norm)


def ifft(x: Array, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `fft`."""
    return _along_one("ifft", x, n, axis, norm)


def rfft(x: Array, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The first `n // 2 + 1` elements of the `fft` of real numbers."""
    return _along_one("rfft", x, n, axis, norm)


def irfft(x: Array, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `rfft`, with `n` elements."""
    return _along_one("irfft", x, n, axis, norm)


def hfft(x: Array, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The real transform of a signal with Hermitian symmetry, given its first half."""
    return irfft(_core.conj(x), n, axis, _opposite(norm))


def ihfft(x: Array, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `hfft`."""
    return _core.conj(rfft(x, n, axis, _opposite(norm)))


def fftn(x: Array, /, s: Numbers = None, axes: Numbers = None, norm: Norm = "backward") -> Array:
    """`fft` along several axes, or along all, with the lengths `s`."""
    return _transformed("fft", x, s, axes, norm)


def ifftn(x: Array, /, s: Numbers = None, axes: Numbers = None, norm: Norm = "backward") -> Array:
    """The inverse of `fftn`."""
    return _transformed("ifft", x, s, axes, norm)


def rfftn(x: Array, /, s: Numbers = None, axes: Numbers = None, norm: Norm = "backward") -> Array:
    """`fftn` of real numbers, with half of the axis that is named last."""
    return _transformed("rfft", x, s, axes, norm)


def irfftn(x: Array, /, s: Numbers = None, axes: Numbers = None, norm: Norm = "backward") -> Array:
    """The inverse of `rfftn`."""
    return _transformed("irfft", x, s, axes, norm)


def fftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: Team | None = None
) -> Array:
    """The frequency of each element of an `fft` of `n` samples that are `d` apart."""
    places = arange(n, device=device)
    return astype(
        _core.where(places < (n + 1) // 2, places, places - n), float if dtype is None else dtype
    ) * (1 / (n * d))


def rfftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: Team | None = None
) -> Array:
    """The frequency of each element of an `rfft` of `n` samples that are `d` apart."""
    return arange(n // 2 + 1, dtype=float if dtype is None else dtype, device=device) * (1 / (n * d))


def fftshift(x: Array, /, axes: Axes | None = None) -> Array:
    """The elements moved round so that frequency 0 is in the middle."""
    x = as_array(x)
    chosen = chosen_axes(x, axes)
    return roll(x, [x.shape[k] // 2 for k in chosen], axis=chosen)


def ifftshift(x: Array, /, axes: Axes | None = None) -> Array:
    """The inverse of `fftshift`."""
    x = as_array(x)
    chosen = chosen_axes(x, axes)
    return roll(x, [-(x.shape[k] // 2) for k in chosen], axis=chosen)
