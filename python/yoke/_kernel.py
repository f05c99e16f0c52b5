"""The user's own kernels."""

import functools
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, SupportsIndex

from . import _core, _pyopencl
from ._errors import ArgumentError
from ._kernel_arguments import LaunchData, Slot

Sizes = SupportsIndex | Sequence[SupportsIndex]
Path = str | os.PathLike[str]
Defines = Mapping[str, str | int | float]

# Ctrl-C can leave a running kernel only if that works on copies of its NumPy arrays. It does so where copying
# is cheap beside the build that comes with its first launch, or beside the time that its last launch took.
_ALWAYS_COPIED, _COPIED_AT_FIRST, _MOST_COPIED = 2**20, 2**26, 2**28
_COPIED_FOR_EACH_SECOND = 1e8


def _sizes(keyword: str, given: Any) -> list[int]:
    try:
        is_one = not isinstance(given, tuple | list) and getattr(given, "ndim", 0) == 0
        sizes = [operator.index(each) for each in ((given,) if is_one else given)]
    except TypeError:
        raise TypeError(f"'{keyword}' is {given!r}, but must be an integer or a tuple of them") from None
    if sizes and not 0 <= min(sizes) <= max(sizes) < 2**63:
        raise ArgumentError(f"'{keyword}' is {given!r}, but its numbers must be from 0 to 2**63 - 1")
    return sizes


def _new_grid(extents: Sizes, local: Sizes | None, offset: Sizes | None, round_up: bool) -> _core.Grid:
    return _core.Grid.of(
        _sizes("grid", extents),
        None if local is None else _sizes("local", local),
        None if offset is None else _sizes("global_offset", offset),
        bool(round_up),
    )


_known_grid = functools.lru_cache(maxsize=64, typed=True)(_new_grid)


def _grid(*request: Any) -> _core.Grid:
    try:
        return _known_grid(*request)
    except TypeError:  # a list has no hash
        pass
    return _new_grid(*request)


def _team_for(arguments: tuple[object, ...]) -> _core.Team:
    """A launch goes to where its arrays are. One with no axes may only be a value, so it counts last."""
    home = None
    for each in arguments:
        if isinstance(each, _core.Array):
            home = each.device
            if each.ndim > 0:
                break
    else:
        lent = next(filter(_pyopencl.is_pyopencl_array, arguments), None)
        home = home if lent is None else _pyopencl.team_of(lent)
    return _core.team_for(home) or _core.Team.current()


class Kernel:
    """The `kernel` function `name` of some OpenCL C. Each device builds it when it first needs it.

    `defines` are macros, `include` names folders of headers, and `options` go to the compiler. Calling it
    runs it on all devices of a team, cut only where that is proved right.
    """

    __module__ = "yoke"

    def __init__(
        self,
        text: str,
        name: str,
        *,
        defines: Defines | None = None,
        include: Path | Iterable[Path] = (),
        options: str = "",
    ) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a kernel's text is a str, but got {type(text).__name__}; see Kernel.from_file")
        self._begin(_core.Source.from_string(text.encode(), "<string>"), name, defines, include, options)

    @classmethod
    def from_file(
        cls,
        path: Path,
        name: str,
        *,
        defines: Defines | None = None,
        include: Path | Iterable[Path] = (),
        options: str = "",
    ) -> Self:
        """Reads the file, and those that it includes, now."""
        os.stat(path)  # so that a missing file raises FileNotFoundError
        made = cls.__new__(cls)
        made._begin(_core.Source.from_file(os.fsencode(path)), name, defines, include, options)
        return made

    def _begin(
        self,
        source: _core.Source,
        name: str,
        defines: Defines | None = None,
        include: Path | Iterable[Path] = (),
        options: str = "",
    ) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a kernel's name is a str, but got {type(name).__name__}")
        for macro, value in (defines or {}).items():
            source = source.define(macro, str(int(value) if isinstance(value, bool) else value))
        for folder in [include] if isinstance(include, str | os.PathLike) else include:
            source = source.include_folder(os.fsencode(folder))
        source = source.options(options)
        self._code = _core.Code(source, name)
        self._whole_text = source.expanded()
        self._most_copied = _COPIED_AT_FIRST
        self._known: tuple[_core.Team, list[Slot]] | None = None

    @property
    def name(self) -> str:
        """The function's name."""
        return self._code.name

    def __call__(
        self,
        /,
        *arguments: object,
        grid: Sizes,
        local: Sizes | None = None,
        global_offset: Sizes | None = None,
        round_up: bool = False,
        **named: object,
    ) -> _core.Report:
        """Runs the kernel over `grid` work-items, with its arguments by position or by name.

        If all its arrays are yoke's it returns at once, and else when the results are in place.
        `local` is the size of a work-group, and `round_up` rounds the grid up to whole groups.
        """
        items = _grid(grid, local, global_offset, round_up)
        team, taken, data = self._prepare(items, arguments, named)
        report = self._code.launch(team, items, taken, self._most_copied)
        if seconds := report.seconds:
            self._most_copied = min(max(int(seconds * _COPIED_FOR_EACH_SECOND), _ALWAYS_COPIED), _MOST_COPIED)
        data.write_back()
        return report

    def explain(
        self,
        /,
        *arguments: object,
        grid: Sizes,
        local: Sizes | None = None,
        global_offset: Sizes | None = None,
        round_up: bool = False,
        **named: object,
    ) -> _core.Explanation:
        """Says what that call would read and write, and whether it could be split. It runs nothing."""
        items = _grid(grid, local, global_offset, round_up)
        team, taken, _ = self._prepare(items, arguments, named)
        return self._code.explain(team, items, taken)

    def _prepare(
        self, items: _core.Grid, arguments: tuple[object, ...], named: dict[str, object]
    ) -> tuple[_core.Team, list[object], LaunchData]:
        team = _team_for((*arguments, *named.values()) if named else arguments)
        slots = self._slots(team, items)
        if named or len(arguments) != len(slots):
            arguments = self._in_order(slots, arguments, named)
        data = LaunchData(team)
        taken: list[object] = []
        for slot, given in zip(slots, arguments, strict=True):
            if slot.kind == "value":
                taken.append(slot.value(given))
            elif slot.kind == "data":
                taken.append(data.argument(slot, given))
            elif slot.kind == "local":
                taken.append(slot.local_memory(given))
            else:
                raise slot.wrong_type(given, "only the C++ library and the command pass images and samplers")
        return team, taken, data

    def _slots(self, team: _core.Team, items: _core.Grid) -> list[Slot]:
        known = self._known
        if known is None or known[0] != team:
            label = f"{self._code.source_name}: {self.name}"
            slots = [Slot(label, k, *each) for k, each in enumerate(self._code.parameters(team, items))]
            known = self._known = team, slots
        return known[1]

    def _in_order(
        self, slots: list[Slot], arguments: tuple[object, ...], named: dict[str, object]
    ) -> tuple[object, ...]:
        names = [slot.name for slot in slots]
        rest = names[len(arguments) :]
        if len(arguments) > len(names):
            problem = f"got {len(arguments)} arguments"
        elif stray := [name for name in named if name not in rest]:
            problem = f"got '{stray[0]}' twice" if stray[0] in names else f"has no parameter '{stray[0]}'"
        elif missing := [name for name in rest if name not in named]:
            is_taken = missing[0] in ("grid", "global_offset", "round_up")
            problem = f"is missing '{missing[0]}'" + (", which must go by position" if is_taken else "")
        else:
            return (*arguments, *(named[name] for name in rest))
        raise TypeError(f"{self.name}({', '.join(names)}) {problem}")

    def __getstate__(self) -> tuple[int, bytes, str, str, str]:
        """Holds the headers' text too, so it needs no file where it is loaded. The number is its version."""
        return (1, *self._whole_text, self._code.source_name, self.name)

    def __setstate__(self, state: tuple[int, bytes, str, str, str]) -> None:
        if state[0] != 1:
            raise ArgumentError(f"this Kernel was pickled in format {state[0]}; load it with a newer yoke")
        _, text, options, source_name, name = state
        self._begin(_core.Source.from_string(text, source_name), name, options=options)

    def __repr__(self) -> str:
        return f"<yoke.Kernel {self.name} of {self._code.source_name}>"
