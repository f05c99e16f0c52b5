"""DLPack, by way of the host's memory.

An array may lie in pieces on several devices, which no DLPack device describes, and next to no library reads
OpenCL's buffers.
"""

import enum
from typing import Any

import numpy

from . import _core
from ._core import Array, Team
from ._creation import asarray


class DeviceType(enum.IntEnum):
    CPU = 1


_HOST = (DeviceType.CPU, 0)


def __dlpack_device__(self: Array) -> tuple[int, int]:
    return _HOST


def __dlpack__(
    self: Array,
    /,
    *,
    stream: Any = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    if copy is False:
        raise BufferError("a yoke array goes out as a copy on the host; leave out copy=False")
    if dl_device is not None and tuple(dl_device) != _HOST:
        raise BufferError(f"a yoke array goes only to the host, (1, 0), but dl_device is {dl_device}")
    if stream is not None:
        raise BufferError(f"the host has no streams, but stream is {stream!r}; leave it out")
    capsule = numpy.asarray(self).__dlpack__(max_version=max_version)
    _core.mark_as_copied(capsule)
    return capsule


def from_dlpack(x: Any, /, *, device: Team | None = None, copy: bool | None = None) -> Array:
    """A copy of another library's array, which that library brings to the host if it is elsewhere."""
    if isinstance(x, Array):
        if copy is False and device is not None and device != x.device:
            raise BufferError("another team needs a copy; leave out copy=False")
        return asarray(x, device=device, copy=copy)
    kind, _ = x.__dlpack_device__()
    if copy is False:
        raise BufferError("another library's array cannot become yoke's without a copy; leave out copy=False")
    return asarray(numpy.from_dlpack(x, device=None if kind == DeviceType.CPU else "cpu"), device=device)
