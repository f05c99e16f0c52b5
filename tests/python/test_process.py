"""Importing, signals, threads, forks and exits."""

import os
import shutil
import signal
import subprocess
import threading
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
import yoke

SPIN = """
kernel void spin(global uint* x, long turns) {
    uint value = x[get_global_id(0)];
    for (long i = 0; i < turns; ++i) value = (value ^ value >> 7) * 1664525u + 1u;
    x[get_global_id(0)] = value;
}"""
spin = yoke.Kernel(SPIN, "spin")


def test_importing_is_quick_and_loads_no_driver(run_python):
    printed = run_python("""
        import os, time, numpy
        def loaded():
            names = {line.split()[-1] for line in open("/proc/self/maps") if ".so" in line}
            return names, len(os.listdir("/proc/self/task"))
        (libraries, threads), start = loaded(), time.thread_time()
        import yoke
        took = time.thread_time() - start
        yoke.Kernel("kernel void k() {}", "k")
        new = [name for name in loaded()[0] - libraries if "cpython" not in name]
        print(took, loaded()[1] - threads, *[os.path.basename(name).split(".")[0] for name in new])
    """)
    seconds, new_threads, *new_libraries = printed.split()
    assert set(new_libraries) <= {"libz", "libstdc++", "libgcc_s", "libm"}
    assert int(new_threads) == 0
    assert float(seconds) < 0.1


def test_with_no_driver_the_error_says_what_to_install(run_python, tmp_path):
    printed = run_python(
        """
        import os, yoke
        for name in "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES":
            os.environ.pop(name, None)
        os.environ["OCL_ICD_VENDORS"] = os.environ["OPENCL_VENDOR_PATH"]
        try:
            yoke.asarray([1, 2])
        except yoke.NoDeviceError as error:
            print(error)
        """,
        OPENCL_VENDOR_PATH=str(tmp_path),
    )
    assert "install your GPU's OpenCL driver" in printed
    assert "apt install pocl-opencl-icd" in printed


@pytest.fixture(scope="module")
def slow_turns(one):
    """Enough for one work-item to take about 0.4 s."""
    x, turns = yoke.zeros(1, dtype=yoke.uint32, device=one), 100_000

    def seconds():
        start = time.perf_counter()
        spin(x, turns, grid=1)
        x.wait()
        return time.perf_counter() - start

    while (took := min(seconds() for _ in range(3))) < 0.1:  # far more than the scheduler adds
        turns *= 4
    return int(turns * 0.4 / took)


class Alarm(KeyboardInterrupt):
    pass


@pytest.fixture
def ctrl_c():
    """Another thread sends the signal soon, which it can do only if the wait has released the GIL."""

    def handler(*_):
        raise Alarm

    old = signal.signal(signal.SIGINT, handler)
    timer = threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT))
    yield timer
    timer.cancel()
    signal.signal(signal.SIGINT, old)


@pytest.mark.parametrize(
    "wait",
    [np.asarray, yoke.Array.wait, lambda x: x.device.wait(), lambda x: yoke.asarray([1], device=x.device)],
)
def test_ctrl_c_ends_a_wait_and_the_work_goes_on(one, slow_turns, ctrl_c, wait):
    x = yoke.asarray(np.zeros(1, np.uint32), device=one)
    start = time.perf_counter()
    spin(x, slow_turns, grid=1)
    with pytest.raises(Alarm):
        ctrl_c.start()
        wait(x)
    answered = time.perf_counter() - start
    assert x.item() != 0
    assert answered < 0.75 * (time.perf_counter() - start)


def test_ctrl_c_leaves_a_kernel_on_small_numpy_arrays_which_it_then_never_writes(one, slow_turns, ctrl_c):
    x = np.zeros(1, np.uint32)
    with one:
        spin(np.zeros(1, np.uint32), 1, grid=1)
        with pytest.raises(Alarm):
            ctrl_c.start()
            spin(x, slow_turns, grid=1)
        spin(np.zeros(1, np.uint32), slow_turns, grid=1)  # by whose end the first has ended too
    assert x[0] == 0


def test_ctrl_c_ends_a_loop_that_is_far_ahead_of_the_device(one, slow_turns, ctrl_c):
    x = yoke.asarray(np.zeros(1, np.uint32), device=one)
    start = time.perf_counter()
    spin(x, slow_turns, grid=1)
    with pytest.raises(Alarm):
        ctrl_c.start()
        for _ in range(100_000):
            spin(x, 0, grid=1)
    answered = time.perf_counter() - start
    x.wait()
    assert answered < 0.75 * (time.perf_counter() - start)


def test_threads_may_share_arrays_and_kernels(one):
    from test_kernels import add

    total = yoke.zeros(8, dtype=yoke.float32, device=one)

    def count():
        for _ in range(100):
            add(total, total, None, 1, grid=8)

    threads = [threading.Thread(target=count) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert total.tolist() == [400] * 8


def test_a_fork_before_use_works_and_one_after_names_spawn(run_python):
    printed = run_python("""
        import os, sys, warnings, numpy, yoke
        warnings.simplefilter("ignore")  # about forking with threads
        def in_a_fork(*actions):
            if os.fork() == 0:
                for action in actions:
                    try:
                        print(action())
                    except RuntimeError as error:
                        print("spawn" in str(error))
                sys.exit()
            assert os.wait()[1] == 0
        make = lambda: yoke.asarray([7], device=yoke.Team("best")).tolist()
        in_a_fork(make)
        x = yoke.asarray([1, 2], device=yoke.Team("best"))
        kernel = yoke.Kernel("kernel void k(global int* x) {}", "k")
        in_a_fork(make, x.tolist, lambda: x + 1, x.device.wait, lambda: kernel(numpy.zeros(1, "i4"), grid=1))
        print(x.tolist())
    """)
    assert printed.splitlines() == ["[7]", *["True"] * 5, "[1, 2]"]


def test_the_process_ends_cleanly_with_work_queued_and_a_daemon_thread_waiting(run_python, slow_turns):
    printed = run_python(f"""
        import atexit, threading, yoke
        spin = yoke.Kernel({SPIN!r}, "spin")
        yoke.Team("best").__enter__()
        x, y = yoke.zeros(1, dtype=yoke.uint32), yoke.zeros(1, dtype=yoke.uint32)
        has_begun = threading.Event()
        def work():
            while True:
                spin(y, {slow_turns // 100}, grid=1)
                y.wait()
                has_begun.set()
        threading.Thread(target=work, daemon=True).start()
        has_begun.wait()
        atexit.register(lambda: print(x.item(), spin(x, {slow_turns // 4}, grid=1).workers[0].items))
    """)
    assert printed == "0 1\n"


def test_what_a_wheel_holds_needs_nothing_of_the_build_and_splits_a_launch(run_python, tmp_path):
    """Lays the package out as scikit-build-core does, which saves compiling it again."""
    if "YOKE_TEST_BUILD" not in os.environ:
        pytest.skip("YOKE_TEST_BUILD is not set")
    checkout = Path(__file__).parents[2]
    settings = tomllib.loads((checkout / "pyproject.toml").read_text())["tool"]["scikit-build"]
    (sources,), (component,) = settings["wheel"]["packages"], settings["install"]["components"]
    shutil.copytree(checkout / sources, tmp_path / "yoke")
    cmake = [os.environ.get("YOKE_TEST_CMAKE", "cmake"), "--install", os.environ["YOKE_TEST_BUILD"]]
    subprocess.run([*cmake, "--component", component, "--prefix", tmp_path], check=True, capture_output=True)
    assert {"_core.pyi", "py.typed", "yoke-analyser"} <= {path.name for path in (tmp_path / "yoke").iterdir()}
    (module,) = tmp_path.glob("yoke/_core*.so")
    dynamic = subprocess.run(["readelf", "-d", module], check=True, capture_output=True, text=True).stdout
    assert not any(name in dynamic for name in ("OpenCL", "libfmt", "libyoke", os.environ["YOKE_TEST_BUILD"]))
    printed = run_python(
        f"""
        import os, numpy, yoke
        os.environ.pop("YOKE_ANALYSER", None)
        with yoke.Team("best"):
            found = yoke.Kernel({SPIN!r}, "spin").explain(numpy.zeros(64, "u4"), 1, grid=64, local=1)
        print(yoke.__file__, found.arguments[0].is_sliced)
        """,
        PYTHONPATH=str(tmp_path),
        YOKE_CACHE="off",
    )
    assert printed == f"{tmp_path}/yoke/__init__.py True\n"
