"""NumPy's habits on every OpenCL device of the machine."""

import typing as _typing

from ._core import Explanation as Explanation
from ._core import Report as Report
from ._core import Team as Team
from ._core import Worker as Worker
from ._core import version as _version
from ._dlpack import from_dlpack as from_dlpack
from ._errors import ArgumentError as ArgumentError
from ._errors import BuildError as BuildError
from ._errors import Error as Error
from ._errors import LaunchError as LaunchError
from ._errors import NoDeviceError as NoDeviceError
from ._errors import OutOfMemoryError as OutOfMemoryError
from ._kernel import Kernel as Kernel
from ._kernel_arguments import LocalMemory as LocalMemory
from ._namespace import *  # noqa: F403
from ._pyopencl import adopt as adopt
from ._pyopencl import lend as lend
from ._pyopencl import remove as remove
from ._trace import Trace as Trace
from ._trace import trace_label as trace_label

__version__ = _version()

if not _typing.TYPE_CHECKING:  # or a checker would accept any name

    def __getattr__(name: str) -> _typing.NoReturn:
        raise AttributeError(
            f"yoke has no '{name}', and never computes on the host instead. It has the names of the Array "
            "API standard, but for linalg; for NumPy's others, copy the array there with numpy.asarray(x)",
            name=name,
        )
