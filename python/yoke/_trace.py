"""Records what ran where and when."""

import contextlib
import os
from collections.abc import Iterator
from typing import Self

from . import _core
from ._errors import ArgumentError


class Trace:
    """Records every build, transfer, kernel and wait of the process during a `with` block.

    Afterwards a notebook shows it as a timeline, and `print` as tables. With a `path` it is also kept there,
    as Chrome trace JSON for Perfetto or `yoke trace`. An array that has not been computed by the end of the
    block leaves nothing in it.
    """

    __module__ = "yoke"

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._path = path
        self._json: bytes | None = None
        self._block: contextlib.ExitStack | None = None

    def __enter__(self) -> Self:
        import shutil
        import tempfile

        if self._block is not None:
            raise ArgumentError("this trace is recording already; make another Trace for an inner block")
        with contextlib.ExitStack() as block:
            if self._path is None:
                folder = tempfile.mkdtemp(prefix="yoke-")
                block.callback(shutil.rmtree, folder, ignore_errors=True)
                path = os.path.join(folder, "trace.json")
            else:
                path = os.path.abspath(self._path)
            if "\0" in path:
                raise ArgumentError(f"the path of a trace cannot hold a null character, as {path!r} does")
            block.callback(self._finish, _core.Recorder(os.fsencode(path)), path)
            self._json, self._block = None, block.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        block, self._block = self._block, None
        if block is not None:
            block.close()

    def _finish(self, recorder: _core.Recorder, path: str) -> None:
        recorder.finish()
        if os.path.isfile(path):  # a stream such as /dev/stdout cannot be read back
            with open(path, "rb") as file:
                self._json = file.read()

    def _recorded(self) -> bytes:
        if self._json is None:
            raise ArgumentError("a trace can be read only after its 'with' block, and not from a stream")
        return self._json

    def json(self) -> str:
        """The events, in Chrome's trace format."""
        return self._recorded().decode()

    def svg(self) -> str:
        """The timeline, with a line for each worker and kind of work."""
        return _core.trace_timeline(self._recorded())

    def __repr__(self) -> str:
        return "<yoke.Trace, not finished>" if self._json is None else _core.trace_summary(self._json)

    def _repr_svg_(self) -> str | None:
        return None if self._json is None else self.svg()


@contextlib.contextmanager
def trace_label(text: str) -> Iterator[None]:
    """Puts `text` on all that this thread begins in a `with` block, in every trace that is on."""
    key = object()
    _core.begin_label(id(key), text)
    try:
        yield
    finally:
        _core.end_label(id(key))
