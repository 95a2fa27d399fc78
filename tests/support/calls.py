"""Small valid calls that between them take every route through the front end."""

from dataclasses import dataclass
from itertools import count

import numpy as np

import padext

STRINGS = np.dtypes.StringDType()
RECORDS = np.dtype([("n", "i4"), ("o", object)])


class Subclass(np.ndarray):
    pass


class Duck:
    def __array_function__(self, function, types, args, kwargs):
        return len(args) + len(kwargs)


def grid(dtype="f8", shape=(6, 6), order="C", kind=np.ndarray):
    """An array that owns its memory, and so can be resized. No two elements are equal."""
    array = kind(shape, dtype, order=order)
    values = (1000 + np.arange(array.size) * 7 % 1009).reshape(shape)
    array[...] = np.char.multiply(values.astype("U"), 9) if dtype is STRINGS else values
    return array


def interleaved():
    """Only an exact test can tell that its elements do not overlap."""
    return np.ndarray((3, 2), "f8", np.zeros(8), strides=(16, 24))


def mark_ends(lane, widths, axis, keywords):
    lane[: widths[0]] = keywords.get("value", 1)


@dataclass
class Call:
    function: object
    arguments: dict

    def __call__(self):
        return self.function(**self.arguments)

    def parts(self):
        """Yields `(container, key)` for each argument, and for all that is nested in them."""
        containers = [self.arguments]
        for container in containers:
            for key in list(container) if type(container) is dict else range(len(container)):
                if type(container[key]) in (list, dict):
                    containers.append(container[key])
                yield container, key

    def arrays(self):
        found = (container[key] for container, key in self.parts())
        return list({id(a): a for a in found if isinstance(a, np.ndarray)}.values())


def _pad():
    def call(array, pad_width=None, mode="constant", **rest):
        pad_width = [[1, 2], [2, 1]] if pad_width is None else pad_width
        return dict(array=array, pad_width=pad_width, mode=mode, **rest)

    yield lambda: call(grid(), constant_values=[[1, 2], [3, 4]])
    yield lambda: call(grid(), {0: [1, 2], 1: 3}, "edge", crop=False)
    yield lambda: call(grid(kind=Subclass), 2, "reflect", reflect_type="odd")
    yield lambda: call(grid(), np.array([1, 2], "i2"), "linear_ramp", end_values=np.float32(3))
    yield lambda: call(grid(), 1, [["mean", "wrap"], "median"], stat_length=[2.0, 3.0])
    yield lambda: call(grid(), 1, "mean", stat_length=0, out=grid(shape=(8, 8)))  # warns
    yield lambda: call(grid("f4"), constant_values=1e300)  # warns
    yield lambda: call(grid(), 1, "linear_ramp", end_values=np.inf)  # warns afterwards
    yield lambda: call(grid(), 1, "linear_ramp", end_values=1j)  # warns, on the generic path
    yield lambda: call(grid(">f8"), [3, -4], "maximum", crop=True, out=grid(">f8", (5, 5)))
    yield lambda: call(grid(), [7, -7], "linear_ramp", crop=True)
    yield lambda: call(a := grid(), [1, -1], "edge", crop=True, out=a)
    yield lambda: call(a := grid(shape=(3, 200)), [1, -1], "wrap", crop=True, out=a)
    yield lambda: call(grid(shape=(2, 1)), [1, 0], out=interleaved())
    yield lambda: call(grid(), 2, mark_ends, value=5)
    yield lambda: call(grid(kind=Subclass), mode=mark_ends)
    yield lambda: call(grid(object), constant_values=[2.5, None])
    yield lambda: call(grid(object), mode="wrap", out=grid(object, (9, 9)))
    yield lambda: call(grid(object), [2, -1], "linear_ramp", crop=True, end_values=4)
    yield lambda: call(grid(STRINGS), constant_values="a constant too long to be kept inline")
    yield lambda: call(a := grid(STRINGS), [1, -1], "reflect", crop=True, out=a)
    yield lambda: call(grid(RECORDS), mode="symmetric")
    yield lambda: call(grid("U40"), constant_values="wide")
    yield lambda: call(grid("M8[s]"), mode="maximum")
    yield lambda: call(grid("i2"), {0: 2}, dtype="f4", scale=grid(shape=6), bias=0.5, fill_value=1)
    yield lambda: call(grid("i2"), mode="mean", dtype="f4", scale=2, out=grid("f4", (9, 9)))
    yield lambda: call(grid(), {1: 1}, fill_value=[[1], [2], [3], [4], [5], [6]])
    yield lambda: call(grid("U4"), [1, -2], crop=True, dtype="f8", bias=np.array(1.0))
    yield lambda: call(grid(), dtype=object, fill_value="gap")
    yield lambda: call([[1, 2], [3, 4]])
    yield lambda: call(Duck())


def _lax_pad():
    def call(operand, padding_value, **rest):
        config = [[1, -1, 1], [0, 2, 0]]
        return dict(operand=operand, padding_value=padding_value, padding_config=config, **rest)

    yield lambda: call(grid(), 0.5)
    yield lambda: call(grid(kind=Subclass), 1j, out=grid(shape=(11, 8)))  # warns
    yield lambda: call(grid(object), None)
    yield lambda: call(grid(STRINGS), "gap")


def _pad_width_for():
    yield lambda: dict(shape=[500, 700], target=[900, None], align=["end", "center"])
    yield lambda: dict(shape=np.array([5, 7]), target={0: 2}, multiple_of=4, crop="end")


def _pad_to():
    yield lambda: dict(array=grid(), target=[8, 4], mode="edge", align="center", crop=True)
    yield lambda: dict(array=grid(), multiple_of={1: 4}, constant_values=3, out=grid(shape=(6, 8)))
    yield lambda: dict(array=grid(), target=8, mode=mark_ends, out=grid(shape=(8, 8)))
    yield lambda: dict(array=grid(object), target=7, mode="maximum")
    yield lambda: dict(array=grid("i4"), target=8, axes=[1], dtype="f8", scale=2, fill_value=np.nan)


def _unpad():
    yield lambda: dict(padded=grid(), pad_width=[[1, 2], [0, 1]])
    yield lambda: dict(padded=grid(object, kind=Subclass), pad_width={1: 2})


def _pad_stack():
    def items(dtype="f8"):
        return [grid(dtype, (2, 9)), grid(dtype, (5, 3), kind=Subclass), grid(dtype, (3, 4))]

    yield lambda: dict(arrays=items(), return_mask=True, return_lengths=True, constant_values=2)
    yield lambda: dict(arrays=items(), target=[4, 6], crop=True, out=grid(shape=(3, 4, 6)))
    yield lambda: dict(arrays=[*items("i4"), [[1.5]]], mode="median", multiple_of=2, align="end")
    yield lambda: dict(arrays=[[1, 2, 3], [], [1e300], grid("i2", (2,))], dtype="f4")  # warns
    yield lambda: dict(arrays=items(), mode=mark_ends, value=2, out=grid(shape=(3, 5, 9)))
    yield lambda: dict(arrays=items(object), return_mask=True)
    yield lambda: dict(arrays=items(STRINGS), mode="edge", return_lengths=True)
    yield lambda: dict(arrays=items(), axes=[1, 0], max_length=[4, None], return_mask=True)
    yield lambda: dict(arrays=grid(), offsets=[1, 2, 5], axes=0, return_lengths=True)
    yield lambda: dict(arrays=grid(object), offsets=np.array([0, 1, 3], "u1"), mode="maximum")
    yield lambda: dict(arrays=[1, 2, 3], offsets=np.array([0, 1, 3], object), dtype="f4")


def _collate():
    def rows(dtype="f8"):
        return [{"x": grid(dtype, (n, 3)), "ids": [n] * n, "y": n, "name": "a"} for n in (2, 5)]

    yield lambda: dict(rows=rows(), fields={"x": {"axes": [0], "mask": "m"}}, multiple_of=2)
    yield lambda: dict(rows=rows(object), fields={"y": {"dtype": "f4"}}, index=[1, 0, 1])
    yield lambda: dict(rows=[{"inner": row} for row in rows()], fill_value=7)


def _windows():
    def call(array, **rest):
        return dict(array=array, starts=[[-1, 2], [3, 4]], shape=[3, 4]) | rest

    def items(dtype="f8"):
        return [grid(dtype, (2, 9)), grid(dtype, (5, 3), kind=Subclass)]

    yield lambda: call(grid(), constant_values=2, flip=[True, False])
    yield lambda: call(grid(kind=Subclass), mode=["wrap", ["edge", "reflect"]], axes=[1, 0])
    yield lambda: call(grid(), starts=np.array([1, 5], ">i2"), shape=3, index=np.array([0, -1]))
    yield lambda: call(grid("i2"), starts=[5], shape=2, dtype="f4", scale=grid(shape=6), bias=1)
    yield lambda: call(grid(), starts=np.array([4]), shape=3, fill_value=[1, 2, 3, 4, 5, 6])
    yield lambda: call(items(), index=[1, 0], flip=np.eye(2) > 0, out=grid(shape=(2, 3, 4)))
    yield lambda: call(a := grid(), starts=-1, shape=6, mode="symmetric", out=a)
    yield lambda: call(grid("c16"), dtype="f4")  # warns
    yield lambda: call(items(object), index=[0, 1], mode="edge")
    yield lambda: call(grid(object), dtype="f8", fill_value=0.5)
    yield lambda: call(grid(STRINGS), fill_value="a constant too long to be kept inline")


def _add_windows():
    def call(array, windows, **rest):
        return dict(array=array, windows=windows, starts=[[-1, 2], [3, 4]]) | rest

    yield lambda: call(grid(), grid(shape=(2, 3, 4)), flip=[True, False], weights=[1, 2, 3, 4])
    yield lambda: call(grid(">c8"), grid("i2", (2, 7, 2)), mode=["wrap", "edge"], axes=[1, 0])
    yield lambda: call(grid(kind=Subclass), [[1], [2]], starts=np.array([1, 5]), index=[0, -1])
    yield lambda: call(a := grid(), a, starts=2, mode="reflect", weights=a)
    yield lambda: call(grid("f4"), grid(shape=(2, 3, 4)), weights=np.array(1e38))  # warns


def _fill_border():
    yield lambda: dict(padded=grid(), pad_width=[1, 2], constant_values=[3, 4])
    yield lambda: dict(padded=grid(kind=Subclass), pad_width=1, mode="mean", stat_length=0)  # warns
    yield lambda: dict(padded=grid(">f8"), pad_width=1, mode="median", stat_length=3)
    yield lambda: dict(padded=grid(), pad_width=1, mode=mark_ends)
    yield lambda: dict(padded=grid(object), pad_width=1, mode="linear_ramp", end_values=2)
    yield lambda: dict(padded=grid(STRINGS), pad_width=2, mode=["wrap", "constant"])


def _roll():
    yield lambda: dict(a=grid(), shift=[1, -2], axis=[0, 1])
    yield lambda: dict(a=grid()[::2, ::-1], shift=np.uint8(1), axis=1)
    yield lambda: dict(a=grid(), shift=31, out=grid(order="F"))
    yield lambda: dict(a=grid(order="F"), shift=31)
    yield lambda: dict(a=(a := grid(order="F")), shift=5, out=a)
    yield lambda: dict(a=(a := grid(shape=(200, 6))), shift=1, axis=1, out=a)
    yield lambda: dict(a=grid(kind=Subclass), shift=5)
    yield lambda: dict(a=grid(object, order="F"), shift=5)
    yield lambda: dict(a=(a := grid(STRINGS)), shift=1, axis=0, out=a)


def _pad_adjoint():
    def call(grad, mode, **rest):
        return dict(grad=grad, pad_width=[1, 1], mode=mode, **rest)

    yield lambda: call(grid(), "constant", return_values=True, constant_values=1)
    yield lambda: call(grid(kind=Subclass), "wrap", crop=True, out=grid(shape=(4, 4)))
    yield lambda: call(grid("f2"), "linear_ramp", return_values=True, out=grid("f2", (4, 4)))
    yield lambda: call(grid("c16"), "reflect", reflect_type="odd")
    yield lambda: call(grid(), "maximum", array=grid(shape=(4, 4)), stat_length=3)
    yield lambda: call(grid("f4"), ["median", "mean"], array=grid(shape=(4, 4)), stat_length=3)


def _lax_pad_adjoint():
    yield lambda: dict(grad=grid(), padding_config=[[1, 0, 1], [-1, 2, 0]])
    yield lambda: dict(grad=grid(">c8"), padding_config=[[0, 0, 0], [1, 1, 2]])


def _correlate():
    yield lambda: dict(array=grid(), weights=grid(shape=(3, 3)), constant_values=2)
    yield lambda: dict(array=grid("i2"), weights=[[1, 2j]], mode=["wrap", "edge"])
    yield lambda: dict(array=(a := grid()), weights=grid(shape=(2, 2)), mode="reflect", out=a)
    yield lambda: dict(array=grid("f4"), weights=[[1e300]], out=grid("f4"))  # warns


@padext.fuse
def fused_step(fields, pad_width, mode="wrap", rate=0.5):
    u, v = fields
    p = np.pad(u, pad_width, mode)
    change = np.sqrt(np.diff(p, axis=0)[:6, :6] ** 2) * rate + np.sort(v)
    change[0] = change.max()
    return change / 2, (change > 3).astype("u1")[::2]


def _fuse():
    yield lambda: dict(fields=[grid(), grid("f4")], pad_width=[[1, 2], [2, 1]], rate=0.25)
    yield lambda: dict(fields=[a := grid("i2"), a[::-1]], pad_width=1, mode="edge", rate=grid())
    yield lambda: dict(fields=[grid(), grid(kind=Subclass)], pad_width=1, mode="mean")
    yield lambda: dict(fields=[grid(), grid()], pad_width=1, rate=1e308)  # warns


def _makers(name):
    function = fused_step if name == "fuse" else getattr(padext, name)
    return [lambda each=each: Call(function, each()) for each in globals()[f"_{name}"]()]


_SETTINGS = {"__version__", "get_num_threads", "patch_numpy", "set_num_threads", "show_config"}

# For each function on arrays, ways to make a fresh Call. A new function needs its calls above.
MAKERS = {name: _makers(name) for name in padext.__all__ if name not in _SETTINGS}


def variants(make):
    """Yields a fresh `(call, container, key)` for each part of the call's arguments."""
    for index in count():
        call = make()
        parts = list(call.parts())
        if index == len(parts):
            return
        yield call, *parts[index]


def fingerprint(result):
    """A value that is equal for equal results, and that outlives their memory."""
    if isinstance(result, tuple):
        return tuple(map(fingerprint, result))
    if isinstance(result, dict):
        return {key: fingerprint(value) for key, value in result.items()}
    if isinstance(result, list):
        return [type(value) for value in result]  # the caller's own objects, which may be anything
    if not isinstance(result, np.ndarray):
        return result
    contents = repr(result.tolist()) if result.dtype.hasobject else result.tobytes()
    return result.dtype, result.shape, contents
