"""Draws random NumPy programs, as source text, for `fuse` to run.

Each term is computed as it is drawn, so the next one knows its operands' shapes and dtypes.
Left out is what NumPy itself leaves to strides or to the CPU: a complex product or modulus, the
sign of a NaN, `exp` of a reversed view, and the cast of a float that the integer cannot hold.
"""

import math
import random
import textwrap
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace

import numpy as np

import padext

DTYPES = [
    *["f8"] * 7 + ["f4"] * 5 + ["u1"] * 3 + ["i8", "i4", "?"] * 2,
    *["i1", "i2", "u2", "u4", "u8", "f2", "c8", "c16", "g", ">f8", ">i2"],
]
NATIVE_DTYPES = [dtype for dtype in DTYPES if np.dtype(dtype).isnative]
MODES = ["constant", "constant", "edge", "reflect", "symmetric", "wrap"]
USUAL_SCALARS = ["0", "1", "2", "3", "7", "0.5", "0.1", "2.5", "(-1.5)", "True"]
UNUSUAL_SCALARS = [
    *["(-1)", "255", "300", "(2**31)", "(2**63)", "(2**70)", "(-0.0)", "1e300", "1e-320", "1e39"],
    *["np.inf", "np.nan", "1j", "np.float32(0.1)", "np.float64(0.1)", "np.float16(3)", "np.True_"],
    *["np.uint8(200)", "np.int8(-3)", "np.int64(5)", "np.uint64(9)", "np.array(1.5)"],
]
EXPONENTS = ["2", "2", "0.5", "(-1)", "3", "0", "1", "2.0", "1.5", "np.float32(2)", "np.int64(2)"]

# The operations of one or two operands, by the kinds of dtype that suit them.
UNARY = {
    "biufc": "-{} | +{} | np.sqrt({}) | np.exp({}) | np.isnan({}) | np.isfinite({}) | {}.conj()"
    " | {}.real | {}.imag | np.logical_not({})",
    "biuf": "abs({}) | np.square({}) | np.sign({}) | np.floor({}) | np.rint({}) | np.log({})"
    " | np.tanh({}) | np.sin({}) | {}.round(1) | np.nan_to_num({})",
    "biu": "~{}",
}
BINARY = {
    "biufc": "{} + {} | {} + {} | {} + {} | {} - {} | {} - {} | {} / {} | {} == {} | {} != {}"
    " | np.add({}, {}) | np.logical_and({}, {})",
    "biuf": "{} * {} | {} * {} | {} * {} | {} < {} | {} >= {} | {} > {} | {} <= {} | {} // {}"
    " | {} % {} | np.maximum({}, {}) | np.minimum({}, {}) | np.hypot({}, {}) | divmod({}, {})[1]"
    " | np.multiply({}, {}, dtype='f4') | np.subtract({}, {}, dtype='f8')",
    "biu": "{} & {} | {}|{} | {} ^ {} | {} << {} | {} >> {}",
}
UPDATES = {"biufc": "+= | += | -= | /=", "biuf": "*= | *= | //= | %=", "biu": "&= | |= | ^= | >>="}
REDUCTIONS = (
    "{}.max() | {}.min() | np.max({}) | np.min({}) | {}.any() | np.all({}) | np.count_nonzero({})"
    " | {}.sum() | np.mean({}) | {}.argmax() | {}.flat[0] | {}.item(-1)"
)
COPIES = (
    "{}.copy() | np.copy({}) | {}.copy('K') | np.zeros_like({}) | np.ones_like({})"
    " | np.full_like({}, 3) | np.zeros_like({}, 'f4') | {}[...] | {}.view()"
)
FORCING = (
    "np.asarray({}) | np.array({}) | np.ascontiguousarray({}) | np.cumsum({}, -1) | {}.cumsum(0)"
    " | np.stack([{}])[0] | np.concatenate([{}]) | np.atleast_1d({}) | {}.repeat(1, 0)"
)
QUESTIONS = (
    "{}.shape | {}.dtype | {}.ndim | {}.size | {}.nbytes | len({}) | np.shape({})"
    " | isinstance({}, np.ndarray) | np.result_type({}, 1.0) | {}.flags.writeable"
)
ERRSTATES = [
    *["all='raise'", "all='ignore'", "divide='raise'", "invalid='ignore'", "over='raise'"],
    *["under='warn'", "all='call', call=lambda kind, flag: log.append(kind)"],
]
IS_OLD_NUMPY = np.lib.NumpyVersion(np.__version__) < "2.3.0"
POOL_SIZE = 4099
LARGEST = 150_000  # elements of a padded array


@cache
def _pool(dtype, special):
    rng = np.random.default_rng(0)
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(POOL_SIZE) < 0.5
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        pool = rng.integers(max(limits.min, -20), 21, POOL_SIZE).astype(dtype)
        extremes = [0, 1, limits.min, limits.max, limits.max - 1]
    else:
        limits = np.finfo(dtype)
        real, imaginary = rng.normal(2, 4, (2, POOL_SIZE))
        pool = (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)
        extremes = [0.0, -0.0, np.nan, np.inf, -np.inf, limits.max, limits.smallest_subnormal]
    if special:
        places = rng.choice(POOL_SIZE, POOL_SIZE // 4)
        pool[places] = rng.choice(np.array(extremes, dtype), len(places))
    return pool


def sample(shape, dtype, start, special=False, order="C"):
    """A new array, the same each time. `special` mixes in zeros, NaN and the dtype's extremes."""
    places = np.arange(start, start + math.prod(shape)).reshape(shape)
    return np.array(_pool(dtype, special).take(places, mode="wrap"), dtype, order=order)


def read_only(array):
    array.flags.writeable = False
    return array


GLOBALS = {"np": np, "padext": padext, "sample": sample, "read_only": read_only}
GLOBALS["Holder"] = SimpleNamespace


@dataclass
class Program:
    """`arguments()` makes the inputs, and `f` is the function to fuse."""

    setup: list[str]
    parameters: list[str]
    statements: list[str]
    returned: list[str]
    one_order: bool  # all its arrays agree on a memory order

    def __str__(self):
        parameters = ", ".join(self.parameters)
        lines = [
            "def arguments():",
            textwrap.indent("\n".join(["global G", *self.setup, f"return [{parameters}]"]), "    "),
            f"def f(log, {parameters}):",
            textwrap.indent("\n".join(self.statements), "    "),
            f"    return [{', '.join(self.returned)}]",
        ]
        return "\n".join(lines)


@dataclass(slots=True)
class Term:
    text: str
    value: object


class RefusedError(Exception):
    """NumPy raised for this source text."""


class RedrawError(Exception):
    """The statement is not one to run."""


def may_crash_numpy(template, terms):
    """NumPy 2.0 can crash when it compares a view with an int that its dtype cannot hold."""
    if not IS_OLD_NUMPY or template[3:5].strip() not in ("<", "<=", ">", ">=", "==", "!="):
        return False
    number, array = sorted((term.value for term in terms), key=lambda x: type(x) is not int)
    if type(number) is not int or np.asarray(array).dtype.kind not in "iu":
        return False
    limits = np.iinfo(np.asarray(array).dtype)
    return not limits.min <= number <= limits.max


@cache
def _compiled(template, count, is_statement):
    names = [f"x{position}" for position in range(count)]
    body = template.format(*names)
    scope = dict(GLOBALS)
    exec(f"def run({', '.join(names)}): {'' if is_statement else 'return '}{body}", scope)
    return scope["run"]


def apply(template, *operands, is_statement=False):
    """The term that fills `template` with these terms and literals."""
    terms = [each if type(each) is Term else Term(repr(each), each) for each in operands]
    text = template.format(*[term.text for term in terms])
    if may_crash_numpy(template, terms):
        raise RedrawError
    try:
        value = _compiled(template, len(terms), is_statement)(*[term.value for term in terms])
    except Exception as error:
        raise RefusedError(text) from error
    is_operator = not is_statement and (template[0] in "-+~" or template[2:3] in (" ", "|"))
    return Term(f"({text})" if is_operator else text, value)


@cache
def constant(text):
    return Term(text, eval(text, GLOBALS))


def index_term(entries):
    def spell(entry):
        if type(entry) is not slice:
            return "..." if entry is ... else repr(entry)
        parts = ("" if part is None else str(part) for part in (entry.start, entry.stop))
        return ":".join(parts) + ("" if entry.step is None else f":{entry.step}")

    return Term(", ".join(map(spell, entries)) or "()", tuple(entries))


@cache
def options(table):
    return table.split(" | ")


def kind_of(term):
    return np.asarray(term.value).dtype.kind


@np.errstate(all="ignore")
def casts_alike_everywhere(term, dtype):
    """False where C leaves the cast to an integer undefined."""
    if np.dtype(dtype).kind not in "iu" or kind_of(term) not in "fc":
        return True
    limits, values = np.iinfo(dtype), np.asarray(term.value).real
    return bool(np.all((values >= limits.min / 2) & (values <= limits.max / 2) & (values < 6e4)))


def forwards(term):
    """With AVX-512, NumPy's `exp` and its kin round otherwise where a stride is negative."""
    return apply("{}.copy('K')", term) if min(term.value.strides, default=0) < 0 else term


class Author:
    """Writes one program."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.chance = lambda probability: rng.random() < probability
        self.pick = lambda items: items[int(rng.random() * len(items))]
        self.below = lambda limit: int(rng.random() * limit)
        self.shape = self.draw_shape()
        # From 256 KiB NumPy computes into a temporary operand, and so keeps its byte order.
        self.all_dtypes = DTYPES if math.prod(self.shape) < 1000 else NATIVE_DTYPES
        self.dtypes = [self.pick(self.all_dtypes) for _ in range(self.pick([1, 1, 2, 4]))]
        self.special = self.chance(0.3)
        self.orders = self.pick(["C", "C", "C", "F", "CF"])
        self.one_order = self.orders == "C"
        # Half of the programs avoid what computes a real array, so that their graphs grow deep.
        self.is_lazy = self.chance(0.5)
        self.terms = self.LAZY_TERMS + self.OTHER_TERMS * (not self.is_lazy)
        self.statements = self.LAZY_STATEMENTS + self.OTHER_STATEMENTS * (not self.is_lazy)
        self.arrays = {}  # by the text that names each
        self.scalars = []
        self.kept = []  # the names that are always returned
        self.count = 0

    def draw_shape(self):
        shape = [self.pick([1, 2, 3, 3, 4, 5, 6, 8, 9]) for _ in range(self.pick([1, 2, 2, 2, 3]))]
        if self.chance(0.3):
            shape[-1] += self.below(70)
        if self.chance(0.05):  # many blocks
            size = self.pick([1500, 3000, 3000, 10000, 10000, 40000])
            while math.prod(shape) < size:
                axis = self.below(len(shape))
                shape[axis] += 1 + self.below(shape[axis])
        if self.chance(0.01):
            shape[self.below(len(shape))] = 0
        return tuple(shape)

    def template(self, table, *operands):
        kinds = set(map(kind_of, operands))
        suited = [each for key in table if kinds <= set(key) for each in options(table[key])]
        return self.pick(suited or options(table["biufc"]))

    def new_name(self, letter="v"):
        self.count += 1
        return f"{letter}{self.count}"

    # Arguments

    def fresh(self, shape):
        how = self.pick(self.dtypes), self.below(POOL_SIZE), self.special, self.pick(self.orders)
        return apply("sample({}, {}, {}, {}, {})", shape, *how)

    def argument(self):
        if self.arrays and self.chance(0.25):  # the same memory as an earlier one
            other = self.variable()
            return other if self.chance(0.3) else self.any_view(other)
        if self.chance(0.2):
            larger, index = self.larger(self.shape)
            return apply("{}[{}]", self.fresh(larger), index)
        term = self.fresh(self.shape if self.chance(0.9) else self.broadcastable(self.shape))
        return apply("read_only({})", term) if self.chance(0.03) else term

    def draw_arguments(self):
        holders = {
            "s": ("Holder(u={})", "s.u"),
            "d": ("dict(u={})", "d['u']"),
            "l": ("[{}, 1]", "l[0]"),
            "t": ("({},)", "t[0]"),
        }
        names = ["a", "b", "c"][: 1 + self.below(3)]
        names += [name for name in holders if self.chance(0.1)]
        setup = []
        for name in names:
            term = self.argument()
            holding, place = holders.get(name, ("{}", name))
            setup.append(f"{name} = {holding.format(term.text)}")
            self.arrays[place] = term.value
        if not self.is_lazy and self.chance(0.25):
            term = self.variable() if self.chance(0.5) else self.argument()
            setup.append(f"G = {term.text}")
            self.arrays["G"] = term.value
        return setup, names

    # Shapes and views

    def broadcastable(self, shape):
        shape = shape[self.below(len(shape)) :]
        return tuple(1 if self.chance(0.3) else length for length in shape)

    def slice_of(self, length, count):
        """Some spelling of a slice that takes `count` of `length` elements."""
        step = self.pick([1, 1, 1, 1, 1, 1, -1, 2, -2, 3])
        if (count - 1) * abs(step) >= length:
            step = 1
        if count == 0:
            return slice(0, 0)
        span = (count - 1) * abs(step) + 1
        low = self.below(length - span + 1)
        if step < 0:
            return slice(low + span - 1, low - 1 if low else None, step)
        return slice(low or None, (low + span - length) or None, None if step == 1 else step)

    def larger(self, shape):
        """A larger shape, and the index that cuts `shape` from it."""
        lengths = [count + self.pick([0, 1, 2, 2, min(count, 9)]) for count in shape]
        return tuple(lengths), index_term(list(map(self.slice_of, lengths, shape)))

    def any_index(self, shape):
        entries = []
        for length in shape:
            if length and self.chance(0.1):
                entries.append(self.below(2 * length + self.chance(0.1)) - length)
            else:
                entries.append(self.slice_of(length, max(length - self.pick([0, 0, 1, 2]), 0)))
        if self.chance(0.1):
            cut = self.below(len(entries) + 1)
            entries = self.pick([entries[:cut], [..., *entries[cut:]], [None, *entries]])
        return index_term(entries)

    def any_view(self, term):
        if self.chance(0.8):
            view = apply("{}[{}]", term, self.slices(term.value.shape))
            return view if isinstance(view.value, np.ndarray) else term
        self.one_order = False
        return apply(self.pick(["{}.T", "np.flip({})", "{}.reshape(-1)"]), term)

    def slices(self, shape):
        return index_term([self.slice_of(n, max(n - self.below(3), min(n, 1))) for n in shape])

    # Terms

    def variable(self):
        names = list(self.arrays)
        name = self.pick(names[-2:] if self.chance(0.4) else names)
        return Term(name, self.arrays[name])

    def scalar(self):
        if self.scalars and self.chance(0.3):
            return self.pick(self.scalars)
        return constant(self.pick(USUAL_SCALARS if self.chance(0.85) else UNUSUAL_SCALARS))

    def leaf(self, shape):
        """A variable, cut or padded to `shape`."""
        term = self.variable()
        if term.value.shape != shape and self.chance(0.5):
            term = self.variable()
        if term.value.shape == shape:
            return term
        is_real = not self.is_lazy and self.chance(0.1)
        if term.value.ndim != len(shape) or not term.value.size or is_real:
            return self.fresh(shape)
        missing = [max(want - have, 0) for want, have in zip(shape, term.value.shape, strict=True)]
        if any(missing):
            term = self.pad(term, tuple((n - n // 2, n // 2) for n in missing))
        if term.value.shape == shape:
            return term
        return apply("{}[{}]", term, index_term(list(map(self.slice_of, term.value.shape, shape))))

    def operand(self, shape, depth):
        if self.chance(0.3):
            return self.scalar()
        return self.term(self.broadcastable(shape) if self.chance(0.12) else shape, depth)

    def term(self, shape, depth):
        """An array of this shape."""
        if depth <= 0 or not shape or self.chance(0.2):
            return self.leaf(shape)
        if self.chance(0.02):
            return self.rearranged(shape, depth - 1)
        return self.pick(self.terms)(self, shape, depth - 1)

    def pad(self, term, widths):
        if math.prod(map(sum, zip(term.value.shape, map(sum, widths), strict=True))) > LARGEST:
            raise RedrawError
        mode = self.pick(MODES)
        if min(map(min, widths)) < 0 or self.chance(0.1):
            if self.chance(0.3):
                mode = tuple(self.pick([self.pick(MODES), ("edge", "constant")]) for _ in widths)
            return apply("padext.pad({}, {}, {}, crop=True)", term, widths, mode)
        if len(set(widths)) == 1:
            widths = widths[0][0] if widths[0][0] == widths[0][1] else widths[0]
        library = self.pick(["np", "padext"])
        if mode == "constant" and self.chance(0.5):
            fill = self.pick([1, 7, 2.5, (1, 2)])
            return apply(library + ".pad({}, {}, constant_values={})", term, widths, fill)
        if self.chance(0.03):
            mode = "maximum"
        return apply(library + ".pad({}, {}, {})", term, widths, mode)

    def padded(self, shape, depth):
        sides = [0, 1, 1, 2, 5, -1, -2] if self.chance(0.3) else [0, 1, 1, 1, 2, 3]
        widths = [(self.pick(sides), self.pick(sides)) for _ in shape]
        widths = [pair if sum(pair) < n else (0, 0) for n, pair in zip(shape, widths, strict=True)]
        inner = tuple(length - sum(pair) for length, pair in zip(shape, widths, strict=True))
        return self.pad(self.term(inner, depth), tuple(widths))

    def shifted(self, shape, depth):
        width = self.pick([1, 1, 1, 2, 4, 11 if len(shape) < 3 else 1])
        padded = self.pad(self.term(shape, depth), ((width, width),) * len(shape))
        index = index_term(list(map(self.slice_of, padded.value.shape, shape)))
        return apply("{}[{}]", padded, index)

    def sliced(self, shape, depth):
        larger, index = self.larger(shape)
        return apply("{}[{}]", self.term(larger, depth), index)

    def rolled(self, shape, depth):
        term, axis = self.term(shape, depth), self.below(2 * len(shape)) - len(shape)
        shift = self.pick([1, -1, 1, -1, 0, 2, -3, 100])
        if self.chance(0.2):
            shift, axis = self.pick([(shift, None), ((shift, 1), (axis, 0))])
        return apply(self.pick(["np", "np", "padext"]) + ".roll({}, {}, {})", term, shift, axis)

    def flipped(self, shape, depth):
        axis = self.pick([None, self.below(len(shape)), -1])
        return apply("np.flip({}, {})", self.term(shape, depth), axis)

    def rearranged(self, shape, depth):
        if self.chance(0.5):
            self.one_order = False
            template = self.pick(["{}.T", "np.transpose({})"])
            return apply(template, self.term(shape[::-1], depth))
        if self.chance(0.3) and math.prod(shape) < 3000:
            return apply("{}[..., {}]", self.term((*shape, 2), depth), self.pick([0, -1]))
        inner = self.pick([(math.prod(shape),), shape[::-1], (1, *shape)])
        return apply("{}.reshape({})", self.term(inner, depth), shape)

    def differenced(self, shape, depth):
        axis, times = self.below(len(shape)), self.pick([1, 1, 1, 2])
        if self.chance(0.5):
            how = self.pick([1.0, 0.3, 2]), axis, times
            return apply(
                "np.gradient({}, {}, axis={}, edge_order={})", self.term(shape, depth), *how
            )
        if self.chance(0.3):
            edge = (*shape[:axis], times, *shape[axis + 1 :])
            end = (
                self.term(edge, 0)
                if times > 1 or self.chance(0.6)
                else constant(self.pick(["0", "0.5"]))
            )
            how = times, axis, self.pick(["prepend", "append"])
            return apply(
                "np.diff({{}}, {}, {}, {}={{}})".format(*how), self.term(shape, depth), end
            )
        longer = (*shape[:axis], shape[axis] + times, *shape[axis + 1 :])
        return apply("np.diff({}, {}, {})", self.term(longer, depth), times, axis)

    def unary(self, shape, depth):
        term = forwards(self.term(shape, depth))
        if kind_of(term) != "c" and self.chance(0.3):
            return apply("{} ** {}", term, constant(self.pick(EXPONENTS)))
        return apply(self.template(UNARY, term), term)

    def binary(self, shape, depth):
        operands = [self.term(shape, depth), self.operand(shape, depth)]
        if self.chance(0.3):
            operands.reverse()
        return apply(self.template(BINARY, *operands), *operands)

    def mask(self, shape, depth):
        return apply(self.pick(["{} > {}", "{} != {}"]), self.term(shape, depth), self.scalar())

    def chosen(self, shape, depth):
        if self.chance(0.3):
            bounds = self.pick([(0, 5), (-1.5, 2.5), (None, 3), (1, None), (4, 2)])
            template = self.pick(["np.clip({}, {}, {})", "{}.clip({}, {})"])
            return apply(template, self.term(shape, depth), *bounds)
        condition = self.mask(shape, depth - 1) if self.chance(0.8) else self.term(shape, depth)
        choices = self.operand(shape, depth), self.operand(shape, depth)
        return apply("np.where({}, {}, {})", condition, *choices)

    def cast(self, shape, depth):
        term, dtype = (
            self.term(shape, depth),
            self.pick(self.all_dtypes if self.chance(0.5) else self.dtypes),
        )
        if not casts_alike_everywhere(term, dtype):
            dtype = "f4"
        return apply(self.pick(["{}.astype({})", "{}.astype({}, copy=False)"]), term, dtype)

    def copied(self, shape, depth):
        return apply(self.pick(options(COPIES)), self.term(shape, depth))

    def forced(self, shape, depth):
        if self.chance(0.2):
            self.one_order = False
            return apply("{}[np.arange({})[::-1]]", self.term(shape, depth), shape[0])
        if self.chance(0.2) and math.prod(shape) < 3000:
            return apply("{}.sum(-1)", self.term((*shape, 9), depth))
        return apply(self.pick(options(FORCING)), self.term(shape, depth))

    LAZY_TERMS = (
        *[binary] * 10 + [unary, shifted] * 3 + [padded, sliced, rolled, chosen] * 2,
        *[flipped, differenced, cast, copied],
    )
    OTHER_TERMS = (forced, forced, rearranged)

    # Statements

    def bind(self, name, term):
        if isinstance(term.value, np.ndarray) and term.value.ndim:
            self.arrays[name] = term.value
        else:
            self.arrays.pop(name, None)
            self.scalars.append(Term(name, term.value))
        return f"{name} = {term.text}"

    def some_shape(self):
        return self.shape if self.chance(0.6) else self.variable().value.shape

    def assign(self):
        name = self.variable().text if self.chance(0.2) else self.new_name()
        term = self.term(self.some_shape(), self.pick([1, 2, 2, 3]))
        return self.bind(self.new_name() if name in ("G", "t[0]") else name, term)

    def name_a_pad(self):
        term = self.term(self.shape, self.below(2))
        return self.bind(self.new_name(), self.pad(term, ((1, 1),) * len(self.shape)))

    def name_a_view(self):
        term = self.variable()
        if self.chance(0.5):
            return self.bind(self.new_name(), self.any_view(term))
        return self.bind(self.new_name(), apply("{}[{}]", term, self.any_index(term.value.shape)))

    def name_a_real_array(self):
        return self.bind(self.new_name("r"), self.fresh(self.some_shape()))

    def reduce(self):
        term = self.term(self.some_shape(), self.below(3))
        return self.bind(self.new_name("x"), apply(self.pick(options(REDUCTIONS)), term))

    def target(self):
        """A variable or a part of one, to write to."""
        term = self.variable()
        if self.chance(0.5) or term.text in ("G", "t[0]"):
            return term, self.any_index(term.value.shape)
        return term, None

    def storable(self, term, target):
        return term if casts_alike_everywhere(term, target.value.dtype) else constant("3")

    def store(self):
        target = self.variable()
        index = self.any_index(target.value.shape) if self.chance(0.8) else index_term([...])
        shape = np.shape(apply("{}[{}]", target, index).value)
        source = self.storable(self.operand(shape, self.below(3)), target)
        return apply("{}[{}] = {}", target, index, source, is_statement=True).text

    def store_under_mask(self):
        target = self.variable()
        mask = self.mask(target.value.shape, self.below(2))
        if self.chance(0.6):
            template = self.pick(["{}[{}] = {}", "{}[{}] = {}", "{}[{}] += {}"])
            source = self.scalar()
        else:
            template = self.pick(["{0}[{1}] = {2}[{1}]", "np.copyto({0}, {2}, where={1})"])
            source = self.term(target.value.shape, 1)
        if not casts_alike_everywhere(source, target.value.dtype):
            source = target
        return apply(template, target, mask, source, is_statement=True).text

    def update(self):
        target, index = self.target()
        part = target if index is None else apply("{}[{}]", target, index)
        source = self.operand(np.shape(part.value), self.below(3))
        operator = self.template(UPDATES, part, source)
        if not isinstance(part.value, np.ndarray) and kind_of(part) in "iu":
            operator, source = "+=", constant("1")  # one element is cast as `store` casts it
        if index is None:
            return apply("{} " + operator + " {}", target, source, is_statement=True).text
        return apply("{}[{}] " + operator + " {}", target, index, source, is_statement=True).text

    def write_by_call(self):
        target = self.variable()
        shape = target.value.shape
        first, second = self.term(shape, 1), self.operand(shape, 1)
        template = self.pick(
            [
                "np.add({1}, {2}, out={0})",
                "np.subtract({2}, {1}, {0})",
                "np.add({0}, {2}, out={0}, where={1} > 1)",
                "np.clip({1}, 0, 5, out={0})",
                "np.copyto({0}, {2})",
                "{0}.fill(1)",
                "{0}.flat[::2] = 1",
                "np.asarray({0})[..., :1] = 2",
                "np.add.at({0}, [0, 0], 1)",
                "padext.fill_border({0}, 1, 'edge')",
                "padext.roll({0}, 1, 0, out={0})",
            ]
        )
        return apply(template, target, first, second, is_statement=True).text

    def loop(self):
        """Values change from turn to turn, so the body has no cast that depends on them."""
        target = self.variable()
        if target.text in ("G", "t[0]"):
            return "pass"
        shifted = self.pick([self.shifted, self.rolled])(target.value.shape, 0)
        template = self.pick(["{0} = {0} + {1}", "{0} += {1}", "{0} = np.roll({0}, 1, 0) - {1}"])
        text = f"for _ in range({self.pick([2, 3, 5, 40 * self.chance(0.2)])}):\n    "
        text += template.format(target.text, shifted.text)
        self.run(text)
        return text

    def run(self, text):
        """Runs a statement that no template can, and takes in the names that it binds."""
        scope = GLOBALS | {term.text: term.value for term in self.scalars} | self.arrays
        held = self.arrays.get
        scope |= {"s": SimpleNamespace(u=held("s.u")), "d": {"u": held("d['u']")}}
        scope |= {"l": [held("l[0]")], "t": (held("t[0]"),)}
        try:
            exec(text, scope)
        except Exception as error:
            raise RefusedError(text) from error
        for name in self.arrays:
            self.arrays[name] = scope[name] if name.isidentifier() else eval(name, scope)

    def branch(self):
        test = apply(self.pick(["{}.any()", "np.all({})"]), self.mask(self.some_shape(), 1))
        return f"if {test.text}:\n    log.append('taken')"

    def ask(self):
        question = apply(self.pick(options(QUESTIONS)), self.term(self.some_shape(), 2))
        return f"log.append({question.text})"

    def forget(self):
        name = self.variable().text
        if name[0] not in "vr" or len(self.arrays) == 1:
            return "pass"
        del self.arrays[name]
        return f"del {name}"

    def must_warn(self):
        """Every element of this result is returned, so no warning of its line may be missed."""
        term = forwards(self.variable())
        template = self.pick(["{} / 0", "np.log({})", "np.sqrt({})", "{0} / {0}", "np.exp({})"])
        text = apply(template, term).text
        self.kept.append(self.new_name("warns"))
        return f"{self.kept[-1]} = {text}"

    def mismatch(self):
        shape = self.some_shape()
        template = self.pick(["{} + {}", "{}[...] = {}", "np.where(True, {}, {})"])
        other = self.term((*shape[:-1], shape[-1] + 2), 1)
        if not casts_alike_everywhere(other, "i1"):
            template = "{} - {}"
        return apply(template, self.variable(), other, is_statement=True).text

    LAZY_STATEMENTS = (
        *[assign] * 12 + [store, update] * 4 + [name_a_pad, name_a_view, reduce] * 2,
        *[store_under_mask, store_under_mask, loop, branch, ask, forget, must_warn, mismatch],
    )
    OTHER_STATEMENTS = (name_a_real_array, write_by_call) * 2

    def statement(self):
        """One statement, and whether it ends the program by raising."""
        errstate = self.pick(ERRSTATES) if self.chance(0.08) else ""
        raising = {errstate.partition("=")[0]: "raise"} if "raise" in errstate else {}
        raises = False
        try:
            with np.errstate(**raising):
                text = self.pick(self.statements)(self)
        except RedrawError:
            return self.statement()
        except RefusedError as refused:
            text, raises = refused.args[0], True
            # A line that raises a floating-point error has already written its result.
            if not isinstance(refused.__cause__, FloatingPointError) and self.chance(0.7):
                return self.statement()
        if errstate:
            text = f"with np.errstate({errstate}):\n{textwrap.indent(text, '    ')}"
        if raises and self.chance(0.7):
            handler = "except Exception as error:\n    log.append(error)"
            return f"try:\n{textwrap.indent(text, '    ')}\n{handler}", False
        return text, raises

    def program(self):
        setup, parameters = self.draw_arguments()
        # Where a function names `type`, its conversions give true ndarrays.
        statements = ["type(log)"] if self.chance(0.5) else []
        for _ in range(2 + self.below(6)):
            text, raises = self.statement()
            statements.append(text)
            if raises:
                break
        names = [*self.arrays, *(term.text for term in self.scalars)]
        returned = [name for name in names if self.chance(0.6) or name == f"v{self.count}"]
        return Program(setup, parameters, statements, returned + self.kept, self.one_order)


def draw_program(seed):
    """The caller silences warnings, since drawing runs the program."""
    with np.errstate(all="ignore"):
        return Author(seed).program()
