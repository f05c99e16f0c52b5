"""Runs the blocks of Python in the manual. Those of one page share their names."""

import importlib.util
import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")] if BLOCK.search(page.read_text())
]


def test_the_pages_that_must_have_python_do():
    assert {"README.md", "python.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_the_code_of_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names, missing = page.read_text(), {}, set()
    for block in BLOCK.finditer(text):
        modules = re.findall(r"^(?:import|from) (\w+)", block[1], re.MULTILINE)
        if absent := {module for module in modules if importlib.util.find_spec(module) is None}:
            missing |= absent
            continue
        same_lines = "\n" * text.count("\n", 0, block.start(1)) + block[1]
        exec(compile(same_lines, page, "exec"), names)
    if missing:
        pytest.skip(f"some blocks need {', '.join(sorted(missing))}")
