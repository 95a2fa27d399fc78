"""What `import padext` adds to `import numpy`, in fresh interpreters. The target is 10 ms."""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from reports import data, page

RUNS = 15
PROGRAM = """
from time import perf_counter
start = perf_counter()
import numpy
between = perf_counter()
import padext
print(between - start, perf_counter() - between)
"""


def import_seconds() -> list[float]:
    # -P keeps a checkout in the working directory from shadowing the installed package.
    output = subprocess.check_output([sys.executable, "-P", "-c", PROGRAM], text=True)
    return [float(number) for number in output.split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    page.add_option(parser)
    options = parser.parse_args()
    import_seconds()  # writes the bytecode caches
    runs = [import_seconds() for _ in range(RUNS)]
    numpy, padext = (statistics.median(column) for column in zip(*runs, strict=True))
    print(f"import numpy: {numpy * 1e3:.1f} ms (median of {RUNS})")
    print(f"import padext adds: {padext * 1e3:.2f} ms, {padext / numpy:.1%} of that")
    if options.update_docs:
        figures = {"seconds": padext, "vs import numpy": numpy / padext}
        page.update([data.make_row("import", "import padext", figures)])


if __name__ == "__main__":
    main()
