"""Emits the calls of the functions in src/numba/abi.h. Their arguments live on the stack."""

# Numba is not annotated.
# mypy: disable-error-code="import-untyped, import-not-found, untyped-decorator"

from collections.abc import Iterator, Sequence
from typing import Any

import llvmlite.binding
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.numpy_support import as_dtype, from_dtype

from padext import _padext
from padext._numba._arguments import is_none, is_omitted, item_dtypes, nested_shape

VALUE_ERROR, TYPE_ERROR, OVERFLOW_ERROR, MEMORY_ERROR = range(1, 5)
_MESSAGE_BYTES = 256

_POINTER, _SIZE = cgutils.voidptr_t, cgutils.intp_t
_ARRAY = ir.LiteralStructType([_POINTER] * 3 + [_SIZE] * 3)
_TEXT = ir.LiteralStructType([_POINTER, _SIZE, _SIZE])
_CALL_FIELDS = {
    "array": _POINTER,
    "pad_width": _POINTER,
    "out": _POINTER,
    "constant_values": _POINTER,
    "end_values": _POINTER,
    "stat_length": _POINTER,
    "reflect_type": _POINTER,
    "modes": _POINTER,
    "mode_count": _SIZE,
    "crops": _SIZE,
    "out_is_new": _SIZE,
}

# Code that calls by name, not by address, can be cached and loaded into another process.
for _name, _address in _padext._abi_addresses().items():
    llvmlite.binding.add_symbol(f"padext_{_name}", _address)

# A Numba type and a value of it.
Typed = tuple[Any, Any]


class _Call:
    """Fills in an AbiCall, and passes it to a function."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder
        self.fields = {name: kind(None) for name, kind in _CALL_FIELDS.items()}

    def _on_stack(self, kind: Any, values: Sequence[Any]) -> Any:
        slot = cgutils.alloca_once(self.builder, ir.ArrayType(kind, len(values)), zfill=False)
        for index, value in enumerate(values):
            self.builder.store(value, cgutils.gep_inbounds(self.builder, slot, 0, index))
        return self.builder.bitcast(slot, _POINTER)

    def _struct(self, kind: Any, members: Sequence[Any]) -> Any:
        return cgutils.make_anonymous_struct(self.builder, members, kind)

    def _items(self, kind: Any, value: Any) -> list[Typed]:
        return list(zip(kind, cgutils.unpack_tuple(self.builder, value, len(kind)), strict=True))

    def _leaves(self, kind: Any, value: Any) -> Iterator[Typed]:
        if isinstance(kind, types.BaseTuple):
            for item in self._items(kind, value):
                yield from self._leaves(*item)
        else:
            yield kind, value

    def _describe(
        self, data: Any, shape: Sequence[Any], strides: Sequence[Any], dtype: np.dtype[Any]
    ) -> Any:
        pointers = [data, self._on_stack(_SIZE, shape), self._on_stack(_SIZE, strides)]
        sizes = [_SIZE(size) for size in (len(shape), ord(dtype.kind), dtype.itemsize)]
        return self._on_stack(_ARRAY, [self._struct(_ARRAY, pointers + sizes)])

    def _array(self, kind: Any, value: Any, element: Any) -> Any:
        array = self.context.make_array(kind)(self.context, self.builder, value)
        return self._describe(
            self.builder.bitcast(array.data, _POINTER),
            cgutils.unpack_tuple(self.builder, array.shape, kind.ndim),
            cgutils.unpack_tuple(self.builder, array.strides, kind.ndim),
            as_dtype(element),
        )

    def _element(self, kind: Any, value: Any, target: Any) -> Any:
        element = self.context.cast(self.builder, value, kind, target)
        return self.context.get_value_as_data(self.builder, target, element)

    def _numbers(self, name: str, kind: Any, value: Any) -> Any:
        """What `np.array` would make of the argument."""
        if isinstance(kind, types.Array):
            # Numba makes the index of a prange unsigned, and so its negation too.
            is_signed = name == "pad_width" and kind.dtype == types.uint64
            return self._array(kind, value, types.int64 if is_signed else kind.dtype)
        dtypes = [np.dtype(np.int64)] if name == "pad_width" else item_dtypes(kind, name)
        layout = np.empty(nested_shape(kind, name), np.result_type(*dtypes))
        target = from_dtype(layout.dtype)
        elements = [self._element(*leaf, target) for leaf in self._leaves(kind, value)]
        return self._describe(
            self._on_stack(self.context.get_data_type(target), elements),
            [_SIZE(length) for length in layout.shape],
            [_SIZE(stride) for stride in layout.strides],
            layout.dtype,
        )

    def _texts(self, strings: Sequence[Typed]) -> Any:
        texts = []
        for kind, value in strings:
            value = self.context.cast(self.builder, value, kind, types.unicode_type)
            string = self.context.make_helper(self.builder, types.unicode_type, value)
            # Python numbers the kinds of string by the size of their characters.
            size = self.context.cast(self.builder, string.kind, types.int32, types.intp)
            texts.append(self._struct(_TEXT, [string.data, string.length, size]))
        return self._on_stack(_TEXT, texts)

    def _set_modes(self, kind: Any, value: Any) -> None:
        names = [(kind, value)]
        if isinstance(kind, types.BaseTuple):
            entries = [list(self._leaves(*entry)) for entry in self._items(kind, value)]
            names = [entry[side] for entry in entries for side in (0, -1)]
        self.fields.update(modes=self._texts(names), mode_count=_SIZE(len(names)))

    def set(self, name: str, kind: Any, value: Any) -> None:
        if is_omitted(kind):
            return
        if name == "modes":
            self._set_modes(kind, value)
        elif name == "reflect_type":
            self.fields[name] = self._texts([(kind, value)])
        elif name in ("crops", "out_is_new"):
            flag = self.context.cast(self.builder, value, kind, types.boolean)
            self.fields[name] = self.builder.zext(flag, _SIZE)
        elif name == "stat_length" and is_none(kind):
            self.fields[name] = self._numbers(name, types.intp, _SIZE(types.intp.maxval))
        else:
            self.fields[name] = self._numbers(name, kind, value)

    def _string(self, letters: Any) -> Any:
        """A copy of a message as a Numba string."""
        context, builder = self.context, self.builder
        strlen = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_SIZE, [_POINTER]), "strlen"
        )
        string = context.make_helper(builder, types.unicode_type)
        string.meminfo = context.nrt.meminfo_alloc(builder, _SIZE(_MESSAGE_BYTES))
        string.data = context.nrt.meminfo_data(builder, string.meminfo)
        string.length = builder.call(strlen, [letters])
        string.kind = string.kind.type(1)
        string.is_ascii = string.is_ascii.type(1)
        string.hash = string.hash.type(-1)
        cgutils.raw_memcpy(builder, string.data, letters, _SIZE(_MESSAGE_BYTES), 1)
        return string._getvalue()

    def invoke(self, function: str, *results: Any) -> list[Any]:
        """Returns the error, and a string that is valid only if the error is not 0."""
        builder = self.builder
        layout = ir.LiteralStructType(_CALL_FIELDS.values())
        call = self._on_stack(layout, [self._struct(layout, list(self.fields.values()))])
        # Not alloca_once, which would clear the buffer on every call.
        with builder.goto_entry_block():
            letters = builder.alloca(cgutils.int8_t, _MESSAGE_BYTES)
        arguments = [builder.bitcast(pointer, _POINTER) for pointer in (call, letters, *results)]
        prototype = ir.FunctionType(cgutils.int32_t, [_POINTER] * len(arguments))
        callee = cgutils.get_or_insert_function(builder.module, prototype, f"padext_{function}")
        error = builder.call(callee, arguments)
        message = cgutils.alloca_once_value(
            builder, self.context.get_constant_null(types.unicode_type)
        )
        with builder.if_then(cgutils.is_not_null(builder, error), likely=False):
            builder.store(self._string(letters), message)
        return [error, builder.load(message)]


def _start(context: Any, builder: Any, names: Sequence[str], kinds: Any, values: Any) -> _Call:
    call = _Call(context, builder)
    for name, kind, value in zip(names, kinds, values, strict=True):
        call.set(name, kind, value)
    return call


@intrinsic
def result_shape(_: Any, array: Any, pad_width: Any, crop: Any) -> Any:
    """`(error, message, shape)`"""
    shape_type = types.UniTuple(types.intp, array.ndim)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        call = _start(context, builder, ("array", "pad_width", "crops"), signature.args, values)
        shape = cgutils.alloca_once(builder, context.get_value_type(shape_type))
        outcome = call.invoke("result_shape", shape)
        return context.make_tuple(builder, signature.return_type, [*outcome, builder.load(shape)])

    returned = types.Tuple([types.int32, types.unicode_type, shape_type])
    return returned(array, pad_width, crop), emit


def _writer(function: str, *own_names: str) -> Any:
    """An intrinsic from one tuple of arguments to `(error, message)`."""
    names = (*own_names, "modes", "constant_values", "end_values", "stat_length", "reflect_type")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = cgutils.unpack_tuple(builder, values[0], len(names))
        call = _start(context, builder, names, signature.args[0], arguments)
        return context.make_tuple(builder, signature.return_type, call.invoke(function))

    def write(_: Any, arguments: Any) -> Any:
        return types.Tuple([types.int32, types.unicode_type])(arguments), emit

    return intrinsic(write)


pad = _writer("pad", "array", "pad_width", "out", "out_is_new", "crops")
fill_border = _writer("fill_border", "array", "pad_width")
