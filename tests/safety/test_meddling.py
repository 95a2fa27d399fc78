"""Python code that runs in the middle of a call: it may raise, re-enter, or change the arguments.

Each part of each call's arguments is replaced in turn by a trap, which stands for the same value
but runs an action the first time that it is read, then the second time, and so on.
"""

import operator
import warnings
from itertools import count

import numpy as np
import pytest
from calls import MAKERS, Call, fingerprint, grid, variants
from isolation import isolated

import padext

each_function = pytest.mark.parametrize("name", MAKERS)
REFUSALS = (ValueError, TypeError, LookupError, RuntimeError, OverflowError)


class Fuse:
    """Runs `action` when it is lit for the nth time, counting from 0."""

    def __init__(self, action, nth):
        self.action, self.left = action, nth

    def __call__(self, *_):
        self.left -= 1
        if self.left == -1:
            self.action()

    @property
    def has_blown(self):
        return self.left < 0


def trap_type(name, base, **behaviours):
    def hook(behaviour):
        def method(self, *args, **kwargs):
            self.fuse()
            return behaviour(self.value, *args, **kwargs)

        return method

    methods = {f"__{key}__": hook(each) for key, each in behaviours.items()}
    return type(name, (base,), methods | {"__repr__": lambda self: repr(self.value)})


_COMPARING = {"eq": operator.eq, "hash": hash, "bool": bool}
_ITERATING = {"iter": iter, "len": len, "getitem": operator.getitem}
ArrayTrap = trap_type("ArrayTrap", object, array=np.asarray, **_COMPARING)
NumberTrap = trap_type("NumberTrap", object, index=operator.index, int=int, float=float, bool=bool)
StringTrap = trap_type("StringTrap", str, **_COMPARING)
ListTrap = trap_type("ListTrap", list, **_ITERATING)
SequenceTrap = trap_type("SequenceTrap", object, **_ITERATING)
CallableTrap = trap_type("CallableTrap", object, call=operator.call)


def trap_types(value):
    if isinstance(value, str):
        return [StringTrap]
    if isinstance(value, list):
        return [ListTrap, SequenceTrap, ArrayTrap]
    if isinstance(value, int | float):
        return [NumberTrap, ArrayTrap]
    if isinstance(value, np.ndarray | np.generic | complex):
        return [ArrayTrap]
    return [CallableTrap] if callable(value) else []


def plant(kind, fuse, container, key):
    value = container[key]
    trap = kind(value) if issubclass(kind, str | list) else kind()
    trap.value, trap.fuse = value, fuse
    container[key] = trap


def riggers(make):
    """Yields functions that make a fresh call in which something lights the given fuse."""

    def rig_warnings(fuse):
        warnings.simplefilter("always")
        warnings.showwarning = fuse
        return make(), lambda: None

    yield rig_warnings
    warnings.simplefilter("ignore")
    for index, (_, container, key) in enumerate(variants(make)):
        for kind in trap_types(container[key]):

            def rig(fuse, index=index, kind=kind):
                call = make()
                place = list(call.parts())[index]
                return call, lambda: plant(kind, fuse, *place)

            yield rig


def outcome(call):
    try:
        return fingerprint(call())
    except REFUSALS:
        return "refused"


def meddled_outcomes(rig, meddling):
    """Yields the outcome with `meddling(call)()` run at each chance in turn."""
    for nth in range(3):
        fuse = Fuse(None, nth)
        call, arm = rig(fuse)
        fuse.action = meddling(call)
        arm()
        result = outcome(call)
        if not fuse.has_blown:
            return
        yield result


def undisturbed(rig):
    call, arm = rig(Fuse(None, float("inf")))
    arm()
    return outcome(call)


class Sprung(BaseException):
    """Not an Exception, which NumPy may swallow while it looks for a way to read an object."""


def spring():
    raise Sprung


@each_function
@isolated()
def test_an_exception_passes_through(name):
    sprung = 0
    for make in MAKERS[name]:
        for rig in riggers(make):
            expected = undisturbed(rig)
            try:
                for result in meddled_outcomes(rig, lambda call: spring):
                    assert result in ("refused", expected), make()
            except Sprung:
                sprung += 1
    assert sprung > 2


@each_function
@isolated()
def test_a_call_may_run_inside_another(name):
    for make in MAKERS[name]:
        inner = make()
        for rig in riggers(make):
            expected = undisturbed(rig)
            for result in meddled_outcomes(rig, lambda call, inner=inner: inner):
                assert result == expected, make()


@each_function
@isolated()
def test_lists_may_be_emptied_while_they_are_read(name):
    def emptying(call):
        found = [container[key] for container, key in call.parts()]
        containers = [each for each in found if type(each) in (list, dict)]
        return lambda: [container.clear() for container in containers]

    chances = 0
    for make in MAKERS[name]:
        for rig in riggers(make):
            chances += len(list(meddled_outcomes(rig, emptying)))
    assert chances > 2


# ---- Changes to an array ----

_LITTER = []


def spoil_freed_memory(size):
    _LITTER[:] = [np.full(size, 0x5A, np.uint8) for _ in range(4)]


def reshape(array):
    array.shape = (1, *array.shape[::-1])


def reinterpret(array):
    array.dtype = np.uint8


def shrink(array):
    array.resize((1,) * array.ndim, refcheck=False)


def move(array):
    shape = array.shape
    array.resize(array.size + 50_000, refcheck=False)
    array.resize(shape, refcheck=False)


def unpickle(array):
    state = array.__reduce__()[2]
    array.__setstate__(np.zeros(1).__reduce__()[2])
    spoil_freed_memory(array.itemsize * np.prod(state[1]))
    array.__setstate__(state)


def freeze(array):
    array.flags.writeable = False


def change(how, array):
    size = array.nbytes
    try:
        how(array)
    except (AttributeError, ValueError, TypeError):
        return  # NumPy does not allow this change of this array
    spoil_freed_memory(size)


def rightful_outcomes(make, how, index):
    """The change may count as made before the call, or after it."""
    call = make()
    change(how, call.arrays()[index])
    earlier = outcome(call)
    call = make()
    result = call()
    unchanged = fingerprint(result)
    if result is call.arrays()[index]:
        change(how, result)
        return ["refused", earlier, unchanged, fingerprint(result)]
    return ["refused", earlier, unchanged]


# A fused function's one limit is that hidden code must leave its arguments' memory alone.
@pytest.mark.parametrize("name", [name for name in MAKERS if name != "fuse"])
@isolated()
def test_arrays_may_change_while_other_arguments_are_read(name):
    chances = 0
    for make in MAKERS[name]:
        plain = outcome(make())
        changes = [
            (how, index, rightful_outcomes(make, how, index))
            for how in [reshape, reinterpret, shrink, move, unpickle, freeze]
            for index in range(len(make().arrays()))
        ]
        for rig in riggers(make):
            if undisturbed(rig) != plain:
                continue
            for how, index, rightful in changes:

                def meddling(call, how=how, index=index):
                    array = call.arrays()[index]
                    return lambda: change(how, array)

                for result in meddled_outcomes(rig, meddling):
                    chances += 1
                    assert result in rightful, (make(), how.__name__, index, result)
    assert chances > 2


@isolated()
def test_the_error_says_that_the_input_changed():
    call = Call(padext.pad, {"array": (array := grid()), "pad_width": 1})
    plant(ArrayTrap, lambda: shrink(array), call.arguments, "pad_width")
    with pytest.raises(RuntimeError, match="input array changed"):
        call()


@each_function
@isolated()
def test_endless_reentry_is_a_recursion_error(name):
    call = MAKERS[name][0]()
    in_place = {"add_windows": "windows", "fill_border": "pad_width"}
    key = in_place.get(name, next(iter(call.arguments)))
    plant(trap_types(call.arguments[key])[0], call, call.arguments, key)
    with pytest.raises(RecursionError):
        call()
    MAKERS[name][0]()()


@isolated()
def test_a_callable_mode_may_pad_but_not_without_end():
    depths = count()

    def nest(lane, widths, axis, keywords):
        if next(depths) < keywords["depth"]:
            lane[:] = padext.pad(lane[1:-1], 1, nest, **keywords)
        lane[0] += 1

    assert padext.pad([5], 1, nest, depth=10).tolist() == [11, 5, 0]
    with pytest.raises(RecursionError):
        padext.pad([5], 1, nest, depth=np.inf)
