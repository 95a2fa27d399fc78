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
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    if "model name" not in facts:
        return platform.processor() or platform.machine()
    # A virtual machine may give one name to several generations.
    family = f" (family {facts['cpu family']})" if "cpu family" in facts else ""
    return facts["model name"] + family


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
