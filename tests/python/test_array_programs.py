"""Random programs with views and in-place changes, run line by line on NumPy's arrays and on yoke's.

The elements are integers, so results are exact. Values are compared only now and then, since reading one
computes it. Nearly every line needs a kernel of its own, so YOKE_TEST_LARGE runs far more programs.
"""

import os
import random

import numpy as np
import pytest
import yoke

LARGE = "YOKE_TEST_LARGE" in os.environ


class Program:
    def __init__(self, seed, team, shape, kinds):
        self.random = random.Random(seed)
        self.kinds = kinds
        self.lines = []
        first = np.random.default_rng(seed).integers(-99, 99, (2, *shape))
        self.host = {"xp": np, "a": first[0].copy(), "b": first[1].copy()}
        self.device = {"xp": yoke} | {name: yoke.asarray(self.host[name], device=team) for name in "ab"}
        # Results are laid out in rows, where NumPy's follow their operands; a later reshape could tell. And
        # NumPy's own assignment goes wrong where one axis overlaps itself with another step.
        self.host["new"], self.device["new"] = (lambda x: x.copy() if hasattr(x, "copy") else x), lambda x: x

    def name(self):
        return self.random.choice([name for name in "abcdef" if name in self.host])

    def array(self):
        """A name that has at least one axis."""
        return self.random.choice([name for name in "abcdef" if np.ndim(self.host.get(name, 0)) != 0])

    def new_name(self):
        return self.random.choice("cdef")

    def shape_of(self, text):
        return np.shape(eval(text, self.host))

    def slice_of(self, extent, length):
        steps = [step for step in (1, 1, 1, -1, 2, -3) if (length - 1) * abs(step) < extent]
        step = self.random.choice(steps)
        low = self.random.randrange(extent - (length - 1) * abs(step))
        high = low + (length - 1) * abs(step)
        return f"{low}:{high + 1}:{step}" if step > 0 else f"{high}:{low - 1 if low else ''}:{step}"

    def view(self):
        name = self.array()
        items = []
        for extent in self.host[name].shape:
            choice = self.random.random()
            if extent == 0 or choice < 0.3:
                items.append(":")
            elif choice < 0.5:
                items.append(str(self.random.randrange(-extent, extent)))
            else:
                items.append(self.slice_of(extent, self.random.randint(1, extent)))
        return f"{name}[{', '.join(items)}]" + self.random.choice(
            ["", "", "", ".T", "[None]", ".reshape(-1)"]
        )

    def fitting(self, shape):
        """Something that can be broadcast to `shape`. It may overlap anything."""
        for _ in range(20):
            name = self.name() + self.random.choice(["", "", ".T"])
            own = self.shape_of(name)
            wanted = shape[len(shape) - len(own) :]
            if own == wanted:
                return name
            if len(own) <= len(shape) and all(0 < w <= n for w, n in zip(wanted, own, strict=True)):
                return f"{name}[{', '.join(map(self.slice_of, own, wanted))}]"
        return "7"

    def integers(self, extent):
        return [self.random.randrange(-extent, extent) for _ in range(4)] if extent else []

    def line(self, kind):
        part, whole, choice = self.view(), self.array(), self.random.choice
        target = choice([part, part + "[...]" if self.shape_of(part) else part, whole + "[...]"])
        if not target.endswith("]") or (target.endswith("[None]") and self.shape_of(target) == (1,)):
            target = whole + "[...]"
        shape = self.shape_of(target)
        rows = f"{whole}[{self.integers(len(self.host[whole]))}]"
        match kind:
            case "view":
                return f"{self.new_name()} = {part}"
            case "copy":
                return f"{self.new_name()} = {choice([part, whole])}.copy()"
            case "store":
                return f"{target} = new({choice([self.fitting(shape), self.random.randrange(99)])})"
            case "compute":
                return f"{self.new_name()} = new({target} {choice('+*')} {self.fitting(shape)})"
            case "costly":
                return f"{self.new_name()} = new({whole} % 11 + {self.fitting(self.shape_of(whole))})"
            case "stencil":
                return f"{target} = {self.fitting(shape)} + {self.fitting(shape)}"
            case "update":
                name = choice([target, self.name()])
                return f"{name} += {choice([self.fitting(self.shape_of(name)), 3])}"
            case "mask":
                mask = f"{whole} > {self.random.randrange(50)}"
                return choice([f"{whole}[{mask}] = 1", f"{whole}[{mask}] += 2", f"c = {whole}[{mask}]"])
            case "rows":
                return choice([f"d = new({rows})", f"{rows} = new({self.fitting(self.shape_of(rows))})"])
            case "sum":
                return f"{self.new_name()} = new(xp.sum({whole}, axis={choice([None, 0, -1])}))"

    def compare(self, name):
        story = "\n".join([*self.lines, f"# {name} differs"])
        np.testing.assert_array_equal(np.asarray(self.device[name]), self.host[name], story, strict=True)

    def run(self, length):
        for _ in range(length):
            line = self.line(self.random.choice(self.kinds))
            self.lines.append(line)
            exec(line, self.host)
            exec(line, self.device)
            if self.random.random() < 0.1:
                self.compare(self.name())
        for name in "abcdef":
            if name in self.host:
                self.compare(name)


MOVES = ["view", "view", "copy", "store", "store"]
EVERYTHING = [*MOVES, "compute", "compute", "costly", "stencil", "update", "update", "mask", "rows", "sum"]


@pytest.mark.parametrize("seed", range(200 if LARGE else 30))
def test_programs_that_only_move_elements_give_numpys_values(one, several, seed):
    Program(seed, several if seed % 2 else one, (30,), MOVES).run(40)


@pytest.mark.parametrize("seed", range(150 if LARGE else 2))
def test_programs_of_every_kind_give_numpys_values(one, several, seed):
    shape = [(1100,), (34, 33), (5, 6), (3, 4, 5)][seed % 4]
    Program(seed, several if seed % 3 == 2 else one, shape, EVERYTHING).run(40 if LARGE else 14)
