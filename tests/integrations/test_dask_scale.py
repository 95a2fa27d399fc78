"""What lets padext.dask.pad, and a memory-mapped pad, handle arrays that don't fit in memory."""

import importlib
import tracemalloc

import numpy as np
import pytest
from compare import assert_same
from strategies import FILLING_VARIANTS, sample

import padext

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
padext_dask = importlib.import_module("padext.dask")

each_variant = pytest.mark.parametrize(
    ("mode", "kwargs"), FILLING_VARIANTS.values(), ids=FILLING_VARIANTS
)


def spy_on(array, chunks):
    """A Dask array, and a dict in which it records each chunk that it is asked for."""
    made = {}

    def record(chunk, block_id=None):
        made[block_id] = chunk.copy()
        return made[block_id]

    return da.from_array(array, chunks).map_blocks(record, meta=array[:0, :0]), made


def largest_task(lazy):
    """Runs every task alone. Returns the most bytes that one was given and allocated."""
    largest = 0

    class Meter(dask.callbacks.Callback):
        def _pretask(self, key, graph, state):
            self.given = sum(state["cache"][need].nbytes for need in state["dependencies"][key])
            tracemalloc.start()

        def _posttask(self, key, result, graph, state, worker):
            nonlocal largest
            allocated = max(tracemalloc.get_traced_memory()[1], result.nbytes)
            tracemalloc.stop()
            largest = max(largest, self.given + allocated)

    with Meter():
        dask.get(lazy.dask, lazy.__dask_keys__())
    return largest


@each_variant
def test_nothing_is_computed_until_asked(mode, kwargs):
    source, made = spy_on(sample((6, 6)), 2)
    padded = padext_dask.pad(source, 3, mode, **kwargs)
    assert not made
    padded.compute(scheduler="sync")
    assert len(made) == 9


@each_variant
def test_interior_chunks_pass_through_untouched(mode, kwargs):
    source, made = spy_on(sample((6, 7)), ((1, 3, 2), (4, 3)))
    padded = padext_dask.pad(source, 1, mode, **kwargs)
    assert padded.chunks == ((1, 1, 3, 2, 1), (1, 4, 3, 1))
    for row, column in np.ndindex(source.numblocks):
        made.clear()
        key = (padded.name, row + 1, column + 1)
        chunk = dask.get(padded.dask.cull({key}), key)
        assert list(made) == [(row, column)]
        assert chunk is made[row, column]


@pytest.mark.parametrize(
    ("mode", "kwargs", "needed"),
    [
        ("constant", {}, []),
        ("edge", {}, [(0, 1)]),
        ("reflect", {"reflect_type": "odd"}, [(0, 1)]),
        ("wrap", {}, [(2, 1)]),
        ("median", {"stat_length": 4}, [(0, 1), (1, 1)]),
    ],
)
def test_a_border_chunk_reads_only_what_it_depends_on(mode, kwargs, needed):
    source, made = spy_on(sample((9, 9)), 3)
    padext_dask.pad(source, 2, mode, **kwargs).blocks[0, 2].compute(scheduler="sync")
    assert sorted(made) == needed


@each_variant
def test_a_wide_border_is_chunked_like_the_input(mode, kwargs):
    padded = padext_dask.pad(da.ones((40, 30), chunks=(10, 15)), 120, mode, **kwargs)
    assert padded.chunksize == (10, 15)
    if mode != "reflect":  # which leaves out the edge, and so shortens some chunks by one
        assert padded.chunks == ((10,) * 28, (15,) * 18)
    assert np.all(np.less_equal(padded.numblocks, (30, 20)))


def test_the_border_of_an_empty_axis_gets_chunks_of_dasks_usual_size():
    with dask.config.set({"array.chunk-size": "8000 B"}):
        padded = padext_dask.pad(da.ones((0, 20), chunks=10), ((1000, 0), (0, 0)))
    assert padded.chunksize == (100, 10)


@each_variant
@pytest.mark.parametrize("axis", [0, 1])
def test_no_task_holds_more_than_a_few_chunks(axis, mode, kwargs):
    # A lane crosses 12 chunks, and each border is as long as 15.
    chunks = (100, 100)
    shape = [1200 if other == axis else 100 for other in range(2)]
    source = da.random.default_rng(0).integers(1000, size=shape, chunks=chunks)
    padded = padext_dask.pad(source, {axis: (1500, 1500)}, mode, **kwargs)
    assert largest_task(padded) <= 7 * np.prod(chunks) * source.itemsize


@pytest.mark.parametrize("mode", ["maximum", "mean"])
@pytest.mark.parametrize("dtype", ["i8", "f8"])
@pytest.mark.parametrize(("shape", "chunks"), [((400_000,), 10_000), ((40, 10_000), (1, -1))])
def test_no_task_holds_a_whole_lane_but_for_the_median(shape, chunks, dtype, mode):
    source = da.random.default_rng(0).integers(1000, size=shape, chunks=chunks).astype(dtype)
    assert largest_task(padext_dask.pad(source, {0: 1}, mode)) <= 7 * 10_000 * source.itemsize


@each_variant
@pytest.mark.parametrize("dtype", ["f8", "i8"])
@pytest.mark.parametrize("axis", [0, 1])
def test_the_graph_has_a_few_tasks_for_each_chunk_however_many_there_are(axis, dtype, mode, kwargs):
    for count in (16, 256):
        shape = [200 * (count if other == axis else 1) for other in range(2)]
        padded = padext_dask.pad(da.ones(shape, chunks=200, dtype=dtype), {axis: 1}, mode, **kwargs)
        assert len(padded.dask) <= 12 * count


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_median_that_is_regrouped_in_several_steps(axis):
    array = np.moveaxis(sample((150, 7, 5), ">f4"), 0, axis)
    chunks = [(3, 1, 0, 2) * 25 if other == axis else -1 for other in range(3)]
    padded = padext_dask.pad(da.from_array(array, chunks), 1, "median", stat_length=(150, 77))
    expected = np.pad(array, 1, "median", stat_length=(150, 77))
    np.testing.assert_array_equal(padded.compute(scheduler="sync"), expected)


def test_every_mode_on_a_cluster_of_two_processes():
    distributed = pytest.importorskip("distributed")
    array = sample((23, 19), "i8")
    widths = ((30, 2), (5, 21))
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            # The scheduler serves HTTP even without a dashboard: keep that on loopback too.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        source = da.from_array(array, chunks=(12, 7)).persist()
        for mode, kwargs in FILLING_VARIANTS.values():
            padded = padext_dask.pad(source, widths, mode, **kwargs)
            assert_same(padded.compute(), np.pad(array, widths, mode, **kwargs), layout=False)
        tasks_run = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(tasks_run) == 2
    assert all(tasks_run.values())


@each_variant
def test_a_memory_mapped_file_is_padded_into_another_without_a_copy(tmp_path, mode, kwargs):
    array = sample((1000, 1000), "f4")
    np.save(tmp_path / "input.npy", array)
    source = np.load(tmp_path / "input.npy", mmap_mode="r")
    out = np.lib.format.open_memmap(tmp_path / "padded.npy", "w+", source.dtype, (1016, 1016))

    tracemalloc.start()
    try:
        returned = padext.pad(source, 8, mode, out=out, **kwargs)
        allocated = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    out.flush()

    assert returned is out
    assert allocated < array.nbytes / 4
    assert_same(np.load(tmp_path / "padded.npy"), np.pad(array, 8, mode, **kwargs))
