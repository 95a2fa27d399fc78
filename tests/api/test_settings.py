"""Thread counts, SIMD caps, `show_config` and what the package exports."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import threadpoolctl
from compare import assert_same, raises_naming
from engines import ENGINES, TIERS, run_python, running_on
from strategies import sample

import padext

pytestmark = pytest.mark.usefixtures("restore_threads")

REPORT_IMPORT = """
    import json, sys, warnings
    import numpy, system
    if sys.argv[1:]:
        system.keep_to_one_cpu()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        import padext
    print(json.dumps({
        "threads": padext.get_num_threads(),
        "tier": padext.show_config("dicts")["simd"]["in_use"],
        "warnings": [f"{w.category.__name__}: {w.message}" for w in caught],
        "modules": list(sys.modules),
    }))
"""


def imported_with(*arguments, **environment):
    return json.loads(run_python(REPORT_IMPORT, *arguments, **environment))


@pytest.fixture(scope="module")
def default():
    return imported_with()


def test_the_public_names_are_the_documented_ones():
    functions = {
        *("pad", "lax_pad", "pad_to", "pad_width_for", "unpad", "pad_stack", "fill_border"),
        *("roll", "pad_adjoint", "lax_pad_adjoint", "correlate", "windows", "add_windows"),
        *("collate", "set_num_threads", "get_num_threads", "show_config", "patch_numpy"),
        "fuse",
    }
    assert set(padext.__all__) - {"__version__"} == functions
    assert all(getattr(padext, name).__doc__ for name in functions)


def test_importing_loads_no_optional_library_and_warns_of_nothing(default):
    optional = {"numba", "pytensor", "dask", "scipy", "jax", "torch", "threadpoolctl"}
    assert not optional & set(default["modules"])
    assert default["warnings"] == []


def test_the_thread_count_can_be_set_and_read():
    for count in (1, 3, np.int64(2)):
        padext.set_num_threads(count)
        assert padext.get_num_threads() == padext.show_config("dicts")["threads"] == count


@pytest.mark.parametrize(
    ("count", "error"),
    [(0, ValueError), (-1, ValueError), (2.0, TypeError), ("2", TypeError), (None, TypeError)],
)
def test_a_bad_thread_count_is_refused_and_changes_nothing(count, error):
    padext.set_num_threads(3)
    with pytest.raises(error):
        padext.set_num_threads(count)
    assert padext.get_num_threads() == 3


def test_show_config_returns_or_prints_the_same_facts(capsys):
    config = padext.show_config(mode="dicts")
    assert capsys.readouterr().out == ""
    assert config["version"] == padext.__version__
    assert config["simd"]["in_use"] in TIERS and "baseline" in TIERS
    assert config["cache"]["l2"] > 0
    assert padext.show_config() is None
    printed = capsys.readouterr().out
    for fact in (config["version"], config["compiler"], *config["simd"]["built"]):
        assert fact in printed


def test_show_config_refuses_an_unknown_mode():
    with raises_naming(ValueError, "yaml"):
        padext.show_config("yaml")


@pytest.mark.skipif(sys.platform == "darwin", reason="needs CPU affinity")
def test_the_default_is_the_cpus_that_the_process_may_use(default):
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    assert 1 <= default["threads"] <= usable
    assert imported_with("on one CPU")["threads"] == 1


def test_the_default_tier_is_the_best_that_the_cpu_has(default):
    assert default["tier"] == TIERS[-1]


def test_padext_num_threads_comes_before_omp_num_threads():
    assert imported_with(PADEXT_NUM_THREADS="5", OMP_NUM_THREADS="7")["threads"] == 5
    assert imported_with(OMP_NUM_THREADS="7")["threads"] == 7


@pytest.mark.parametrize("value", ["0", "-2", "3 threads"])
def test_a_bad_padext_num_threads_warns_and_is_ignored(value):
    report = imported_with(PADEXT_NUM_THREADS=value, OMP_NUM_THREADS="7")
    (warning,) = report["warnings"]
    assert warning.startswith("RuntimeWarning") and "PADEXT_NUM_THREADS" in warning
    assert report["threads"] == 7


@pytest.mark.parametrize("tier", TIERS)
def test_padext_simd_caps_the_tier(tier):
    report = imported_with(PADEXT_SIMD=tier)
    assert (report["tier"], report["warnings"]) == (tier, [])


@pytest.mark.skipif("neon" not in TIERS, reason="needs AArch64")
def test_a_cap_above_the_best_tier_changes_nothing(default):
    report = imported_with(PADEXT_SIMD="avx2")
    assert (report["tier"], report["warnings"]) == (default["tier"], [])


def test_a_bad_padext_simd_warns_and_is_ignored(default):
    report = imported_with(PADEXT_SIMD="mmx")
    (warning,) = report["warnings"]
    assert warning.startswith("RuntimeWarning") and "PADEXT_SIMD" in warning and "mmx" in warning
    assert report["tier"] == default["tier"]


def test_threadpoolctl_limits_and_restores_the_thread_count():
    padext.set_num_threads(4)
    with threadpoolctl.threadpool_limits(limits=1):
        assert padext.get_num_threads() == 1
    assert padext.get_num_threads() == 4


@pytest.mark.parametrize("modules", ["padext, threadpoolctl", "threadpoolctl, padext"])
def test_threadpoolctl_may_be_imported_first_or_last(modules):
    source = f"""
        import {modules}
        threadpoolctl.threadpool_limits(limits=2)
        print(padext.get_num_threads())
    """
    assert run_python(source, PADEXT_NUM_THREADS="5").strip() == "2"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_still_work_after_a_fork():
    source = """
        import os, signal
        import numpy as np, padext
        padext._padext._set_thresholds(0, 0)
        array = np.random.default_rng(0).random((300, 300))
        expected = padext.pad(array, 2, "median")
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(0 if (padext.pad(array, 2, "median") == expected).all() else 1)
        print(os.wait()[1])
    """
    assert run_python(source, PADEXT_NUM_THREADS="3").strip() == "0"


def test_python_threads_may_pad_at_once():
    array = sample((200, 300))
    modes = ["median", "mean", "linear_ramp", "reflect"] * 6
    with running_on(ENGINES[-1]), ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda mode: padext.pad(array, 5, mode), modes))
    for mode, result in zip(modes, results, strict=True):
        assert_same(result, np.pad(array, 5, mode))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, None),
        ({"proc/self/cgroup": "0::/", "sys/fs/cgroup/cpu.max": "max 100000"}, None),
        ({"proc/self/cgroup": "0::/", "sys/fs/cgroup/cpu.max": "150000 100000"}, 2),
        ({"proc/self/cgroup": "0::/host/path", "sys/fs/cgroup/cpu.max": "50000 100000"}, 1),
        (
            {
                "proc/self/cgroup": "0::/pod/box",
                "sys/fs/cgroup/pod/cpu.max": "300000 100000",
                "sys/fs/cgroup/pod/box/cpu.max": "800000 100000",
            },
            3,
        ),
        (
            {
                "proc/self/cgroup": "5:cpuset:/other\n4:cpu,cpuacct:/box",
                "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1",
                "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
                "sys/fs/cgroup/cpu/box/cpu.cfs_quota_us": "400000",
                "sys/fs/cgroup/cpu/box/cpu.cfs_period_us": "100000",
            },
            4,
        ),
    ],
)
def test_the_quota_of_a_control_group(tmp_path, files, expected):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert padext._cgroups.cpu_quota(f"{tmp_path}/") == expected


def test_a_quota_limits_the_default_thread_count_but_not_a_chosen_one():
    script = """
        import padext
        padext._environment.cpu_quota = lambda: 1
        padext.set_num_threads(8)
        padext._environment.apply()
        print(padext.get_num_threads())
    """
    assert run_python(script).split() == ["1"]
    assert run_python(script, PADEXT_NUM_THREADS="3").split() == ["3"]


def test_the_import_hook_leaves_once_it_has_fired():
    run_python("""
        import sys, numpy
        before = list(sys.meta_path)
        import padext
        assert sys.meta_path != before
        import threadpoolctl
        assert sys.meta_path == before
        assert "padext" in [info["user_api"] for info in threadpoolctl.threadpool_info()]
    """)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize(("mode", "is_negative"), [("maximum", False), ("minimum", True)])
def test_the_zero_that_wins_a_tie_is_the_same_on_every_tier(dtype, mode, is_negative):
    for shape in (3,), (40,), (1001,), (37, 3), (20, 70):
        array = np.random.default_rng(0).choice([0.0, -0.0], shape).astype(dtype)
        array[:2] = np.reshape([0.0, -0.0], (2,) + (1,) * (array.ndim - 1))
        for engine in ENGINES:
            with running_on(engine):
                border = padext.pad(array, {0: 1}, mode)[0]
            assert np.all(np.signbit(border.real) == is_negative)
