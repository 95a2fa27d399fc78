"""The benchmark's cases build and match their oracles, and its tools run. No time is asserted."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BENCHMARKS = ROOT / "benchmarks"


def python(*arguments):
    """A process of its own, so that the benchmark's modules stay off the tests' path."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=BENCHMARKS, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


CHECK_SMALL_CASES = r"""
import math, re
from suites.catalog import FIXED as GROUPS
from harness.measure import check

def is_small(case):
    shapes = re.findall(r"sample\(\(([\d, ]+)\)", case.setup)
    sizes = [math.prod(map(int, re.findall(r"\d+", shape))) for shape in shapes]
    return max(sizes, default=0) <= 2**16 and not case.name.startswith(("width 8", "width (0"))

for group in GROUPS.values():
    names = [case.name for case in group.cases]
    assert len(set(names)) == len(names), f"{group.name} names a case twice"
    for case in filter(is_small, group.cases):
        entrants, untimed = check(case, [1], peers=False)
        assert entrants and not untimed, (group.name, case.name, untimed)
        print(group.name)
"""


def test_small_cases_match_their_oracles():
    checked = set(python("-c", CHECK_SMALL_CASES).split())
    assert {"tiny", "copy", "value", "crop", "pad_stack", "gradient", "filter"} <= checked


def test_wrong_result_is_reported_and_not_timed():
    script = """
from harness.measure import measure
from harness.model import COPY, Case, own
result = measure(Case("", "a = np.zeros(3)", "a", (own("-a"), COPY)), [1], peers=False)
print(list(result["seconds"]["1"]), result["untimed"]["padext"])
"""
    assert python("-c", script).startswith("['copy'] WrongResultError")


def test_targets_are_met_or_missed_by_the_mean_and_the_worst_case():
    script = """
from harness.model import Case, Group, Target
from harness.scoring import score
group = Group("", "", (Case("a", "", "", ()), Case("b", "", "", ())), ())
times = {"a": {"padext": 1, "other": 2}, "b": {"padext": 1, "other": 8}}
for kind, mean, worst in [
    ("faster", 3.9, 2), ("faster", 4.1, 2), ("faster", 3.9, 2.1),
    ("within", 0.26, 0.5), ("within", 0.24, 0.5), ("within", 0.26, 0.4),
]:
    result = score(Target(kind, "other", mean, worst), group, times)
    print(result.met, result.worst_case)
"""
    assert python("-c", script).splitlines() == ["True a", "False a", "False a"] * 2


def test_run_becomes_the_performance_page(tmp_path):
    saved, page = tmp_path / "run.json", tmp_path / "performance.md"
    printed = python("run.py", "tiny", "-k", "4x4x4", "--no-peers", "--threads=2", "--json", saved)
    assert "speed-up over np.pad" in printed
    case = json.loads(saved.read_text())["groups"]["tiny"]["4x4x4 float64 wrap"]
    assert {n: set(times) for n, times in case["seconds"].items()} == {
        n: {"padext", "copy", "np.pad"} for n in ("1", "2")
    }

    pytest.importorskip("matplotlib")
    shutil.copy(ROOT / "docs" / "performance.md", page)
    python("report.py", saved, "--page", page)
    text = page.read_text(encoding="utf-8")
    assert "tiny: 2 of" in text
    assert "## Method" in text
    assert (tmp_path / "images" / "performance.png").stat().st_size
