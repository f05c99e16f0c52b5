"""NumPy's habits on every OpenCL device of the machine."""

from ._core import ArgumentError as ArgumentError
from ._core import BuildError as BuildError
from ._core import Error as Error
from ._core import LaunchError as LaunchError
from ._core import NoDeviceError as NoDeviceError
from ._core import OutOfMemoryError as OutOfMemoryError
from ._core import Team as Team
from ._core import Worker as Worker
from ._core import __version__ as __version__
