"""Like the C++ tests, these run on three PoCL devices and whatever else the machine has."""

import os
import subprocess
import sys
import textwrap

import pytest

os.environ.setdefault("POCL_DEVICES", "pthread pthread pthread")

import yoke


def pytest_terminal_summary(terminalreporter):
    """Gives each skip one line with its reason, which `./dev test` collects."""
    for report in terminalreporter.stats.get("skipped", []):
        name = report.nodeid.replace(" ", "_").replace("::", ".")
        terminalreporter.write_line(f"skipped {name}: {report.longrepr[2].removeprefix('Skipped: ')}")


@pytest.fixture(scope="session")
def one():
    """A team of the best device."""
    return yoke.Team("best")


@pytest.fixture(scope="session")
def several():
    """A team of all devices with equal, fixed shares, so that even small work is split."""
    workers = yoke.Team().workers
    if len(workers) < 2:
        pytest.skip("needs two devices")
    return yoke.Team(workers, weights=[1] * len(workers))


@pytest.fixture(scope="session")
def run_python():
    """Runs a program in a new interpreter with more environment variables, and gives what it printed."""

    def run(program, **environment):
        ended = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(program)],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (ended.returncode, ended.stderr) == (0, "")
        return ended.stdout

    return run
