"""NumPy's own tests, from the installed NumPy, pass with our functions swapped in."""

import re
from pathlib import Path

import numpy as np
import pytest
from engines import run_python

RUN_SWAPPED = """
    import os, sys
    import numpy, padext, pytest

    name, target = sys.argv[1:]
    ours, calls = getattr(padext, name), []
    setattr(numpy, name, lambda *args, **kwargs: calls.append(1) or ours(*args, **kwargs))
    options = ["-q", "--assert=plain", "--noconftest", "-c", os.devnull, "-p", "no:cacheprovider"]
    status = pytest.main([*options, "--rootdir=.", target])
    print(len(calls), "calls")
    sys.exit(status)
"""


@pytest.mark.parametrize(
    ("name", "target"),
    [("pad", "lib/tests/test_arraypad.py"), ("roll", "_core/tests/test_numeric.py::TestRoll")],
)
def test_numpys_own_tests_pass(name, target):
    path = Path(np.__file__).parent / target
    report = run_python(RUN_SWAPPED, name, str(path), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    passed, calls = (int(re.search(rf"(\d+) {word}", report)[1]) for word in ("passed", "calls"))
    assert calls >= passed > 0
