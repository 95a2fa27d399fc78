"""The command, machine and versions that a figure was measured with."""

import os
import platform
import shlex
import sys
from pathlib import Path
from typing import Any

import numpy as np

import padext

PEER_MODULES = {
    "cv2": "OpenCV",
    "torch": "PyTorch",
    "jax": "JAX",
    "scipy": "SciPy",
    "numba": "Numba",
}


def cpu_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def environment() -> dict[str, Any]:
    versions = {
        "padext": padext.__version__,
        "Python": platform.python_version(),
        "NumPy": np.__version__,
    }
    for module, name in PEER_MODULES.items():
        if module in sys.modules:
            versions[name] = sys.modules[module].__version__
    return {
        "command": shlex.join(["python", f"benchmarks/{Path(sys.argv[0]).name}", *sys.argv[1:]]),
        "cpu": f"{cpu_name()}, {os.cpu_count()} logical CPUs, {platform.system()}",
        "config": padext.show_config("dicts"),
        "versions": versions,
    }
