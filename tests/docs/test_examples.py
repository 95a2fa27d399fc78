"""The examples in the README, the manual and the docstrings do what they show."""

import doctest
import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import padext

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("README.md"), *sorted((ROOT / "docs").rglob("*.md"))]
PYCON_BLOCK = re.compile(r"^```pycon\n(.*?)^```", re.MULTILINE | re.DOTALL)
SECTION_START = re.compile(r"^(?=## )", re.MULTILINE)
IMPORT = re.compile(r"^>>> (?:import|from) (?:padext\.(?!_))?(\w+)", re.MULTILINE)
OPTIONAL_LIBRARIES = set(
    ["cv2", "dask", "distributed", "jax", "numba", "pytensor", "scipy", "threadpoolctl", "torch"]
)


def missing_libraries(text):
    imported = OPTIONAL_LIBRARIES.intersection(IMPORT.findall(text))
    return sorted(name for name in imported if importlib.util.find_spec(name) is None)


def run_examples(text, name, namespace, first_line=0):
    """Run `text` as a doctest, and return the names that it leaves defined."""
    test = doctest.DocTestParser().get_doctest(text, namespace, name, name, first_line)
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    outcome = runner.run(test, out=report.append, clear_globs=False)
    assert not outcome.failed, "".join(report)
    return test.globs


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if PYCON_BLOCK.search(page.read_text(encoding="utf-8"))],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_page(page, tmp_path, monkeypatch):
    """A page is one session. A library that its opening imports is needed by all of it."""
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    if missing := missing_libraries(PYCON_BLOCK.findall(text)[0]):
        pytest.skip(f"needs {', '.join(missing)}")
    namespace, skipped, offset = {"__name__": "__main__"}, [], 0
    for section in SECTION_START.split(text):
        if missing := missing_libraries(section):
            skipped += missing
        else:
            for block in PYCON_BLOCK.finditer(section):
                first_line = text.count("\n", 0, offset + block.start(1))
                namespace = run_examples(block[1], str(page), namespace, first_line)
        offset += len(section)
    if skipped:
        pytest.skip(f"passed, but for the sections that need {', '.join(skipped)}")


def test_no_example_hides_outside_a_pycon_block():
    for page in PAGES:
        rest = PYCON_BLOCK.sub("", page.read_text(encoding="utf-8"))
        assert not re.search(r"^\s*>>> ", rest, re.MULTILINE), page


@pytest.mark.parametrize("name", [n for n in padext.__all__ if callable(getattr(padext, n))])
def test_docstring(name):
    docstring = getattr(padext, name).__doc__
    assert docstring
    run_examples(docstring, f"padext.{name}", {"np": np, "padext": padext})


def test_reference_names_everything_public():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in padext.__all__ if not re.search(rf"(?m)^{name}\b", reference)] == []


def test_hot_loop_example(tmp_path):
    command = [sys.executable, ROOT / "examples" / "hot_loop.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert "the same bits" in done.stdout
    assert re.search(r"Padding is [\d.]+ times as fast", done.stdout)
