"""Borrows PyOpenCL's queues and arrays. PyOpenCL is never imported: whoever has one of those has done so."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

from . import _core
from ._core import Array, Team, Worker
from ._errors import ArgumentError

# By the queue's address, which stays its own while the worker holds it.
_adopted: dict[int, Worker] = {}
_adopting = threading.Lock()


def _is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_pyopencl_array(value: object) -> bool:
    return _is_a(value, "pyopencl.array", "Array")


def _address_of(queue: Any) -> int:
    if not _is_a(queue, "pyopencl", "CommandQueue"):
        raise TypeError(f"the queue is {type(queue).__name__}, but must be a pyopencl.CommandQueue")
    return int(queue.int_ptr)


def adopt(queue: Any) -> Team:
    """A team of one that works on a PyOpenCL queue, after what is on it. yoke holds it until `remove`."""
    address = _address_of(queue)
    with _adopting:
        if address not in _adopted:
            _adopted[address] = _core.adopt(address)
        return Team([_adopted[address]])


def remove(queue: Any) -> None:
    """Waits for yoke's work on an adopted queue, and lets go of the queue and its context.

    Raises `yoke.Error`, and changes nothing, while an array or a `with` block uses it.
    """
    address = _address_of(queue)
    with _adopting:
        if address not in _adopted:
            raise ArgumentError("yoke has not adopted this queue, or has given it back already")
        _core.remove(_adopted[address])
        del _adopted[address]


def team_of(array: Any) -> Team:
    """That of the innermost `with` block if it has the array's queue, and else that queue alone."""
    if array.queue is None:
        raise ArgumentError("this PyOpenCL array has no queue; pass its with_queue(queue)")
    own, entered = adopt(array.queue), _core.team_for(None)
    return entered if entered is not None and own.workers[0] in entered.workers else own


def place_of(array: Any, team: Team) -> tuple[int, int]:
    """The buffer's address and the array's first element. The team's work comes after the array's events."""
    if not _is_a(array.base_data, "pyopencl", "MemoryObjectHolder"):
        raise ArgumentError("this PyOpenCL array is in shared virtual memory, but must be in a Buffer")
    if not array.flags.c_contiguous or array.offset % array.dtype.itemsize or not array.dtype.isnative:
        raise ArgumentError(
            f"this PyOpenCL array has the strides {array.strides}, the offset {array.offset} and the dtype "
            f"{array.dtype}, but must be in C order, aligned, and in the machine's byte order"
        )
    if array.queue is None or _adopted.get(array.queue.int_ptr) not in team.workers:
        array.finish()
        if array.queue is not None:
            array.queue.finish()
    elif array.events:
        sys.modules["pyopencl"].enqueue_barrier(array.queue, wait_for=array.events)
    return array.base_data.int_ptr, array.offset // array.dtype.itemsize


def _over(array: Any) -> Array:
    team = team_of(array)
    if array.size == 0:
        return _core.filled(team, array.dtype, array.shape, 0)
    if array.dtype.kind == "b":  # any byte may stand for true
        return _core.over_buffer(team, *place_of(array, team), array.shape, "uint8") != 0
    return _core.over_buffer(team, *place_of(array, team), array.shape, array.dtype)


def copy_of(array: Any) -> Array:
    return _over(array).wait()


@contextlib.contextmanager
def lend(array: Any) -> Iterator[Array]:
    """Gives a `with` block a PyOpenCL array as a yoke array, whose changes are in the buffer when it ends.

    Nothing passes through the host. Within the block, leave the PyOpenCL array alone.
    """
    if not is_pyopencl_array(array):
        raise TypeError(f"lend takes a pyopencl.array.Array, but got {type(array).__name__}")
    borrowed = _over(array)
    try:
        yield borrowed
    finally:
        if array.size > 0:
            _core.write_buffer(borrowed, *place_of(array, borrowed.device))
