"""Each is a `yoke.Error`, and also the built-in exception that a caller would expect."""


class Error(Exception):
    """The base of yoke's own exceptions."""

    __module__ = "yoke"


class ArgumentError(Error, ValueError):
    """The call or its input is wrong. Nothing has run."""

    __module__ = "yoke"


class BuildError(Error, RuntimeError):
    """A kernel did not compile. The message holds the compiler's log."""

    __module__ = "yoke"


class LaunchError(Error, RuntimeError):
    """Work failed on a device, and what it was writing is lost."""

    __module__ = "yoke"


class OutOfMemoryError(Error, MemoryError):
    """A device cannot hold what was asked for."""

    __module__ = "yoke"


class NoDeviceError(Error, RuntimeError):
    """There is no device, or none that matches."""

    __module__ = "yoke"
