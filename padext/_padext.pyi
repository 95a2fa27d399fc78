from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from typing_extensions import TypeVar

__version__: str

# The scalar type of an ndarray argument, or Any for another array-like.
_T = TypeVar("_T", bound=np.generic, default=Any)
_ArrayT = TypeVar("_ArrayT", bound=NDArray[Any])
_T_co = TypeVar("_T_co", bound=np.generic, covariant=True)
_FilterT = TypeVar("_FilterT", np.float32, np.float64, np.complex64, np.complex128)

class _HasArray(Protocol[_T_co]):
    def __array__(self) -> NDArray[_T_co]: ...

class _Sliceable(Protocol[_T_co]):
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[_T_co]: ...
    def __getitem__(self, key: tuple[slice, ...], /) -> object: ...

class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> object: ...

class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...

class _Tensor(Protocol):
    def data_ptr(self) -> int: ...

_TotalT = TypeVar("_TotalT", bound=NDArray[Any] | _Tensor)

_Input: TypeAlias = _HasArray[_T] | Sequence[object] | complex
_Source: TypeAlias = _Input[_T] | _Sliceable[_T]
_Arrow: TypeAlias = _ArrowArray | _ArrowStream
_Items: TypeAlias = Iterable[_Input[_T]] | _Arrow
_DType: TypeAlias = type[_T] | np.dtype[_T] | str
_RealWeights: TypeAlias = (
    NDArray[np.bool | np.integer[Any] | np.floating[Any]] | Sequence[float | _RealWeights]
)

_StatMode: TypeAlias = Literal["maximum", "mean", "median", "minimum"]
_MirrorMode: TypeAlias = Literal["reflect", "symmetric"]
_BareFilterMode: TypeAlias = Literal["edge", "wrap"]  # these take no keyword
_BareMode: TypeAlias = _BareFilterMode | Literal["empty"]
_FilterMode: TypeAlias = Literal["constant"] | _BareFilterMode | _MirrorMode
_FillingMode: TypeAlias = _FilterMode | Literal["linear_ramp"] | _StatMode
_Mode: TypeAlias = _FillingMode | Literal["empty"]
_ModeT = TypeVar("_ModeT", bound=_Mode)
_EachAxis: TypeAlias = Sequence[_ModeT | Sequence[_ModeT]]
_FilterAxes: TypeAlias = (
    list[_FilterMode]
    | list[_FilterMode | tuple[_FilterMode, _FilterMode]]
    | list[tuple[_FilterMode, _FilterMode]]
    | tuple[_FilterMode | Sequence[_FilterMode], ...]
)
_LaneFunction: TypeAlias = Callable[[NDArray[Any], Any, int, dict[str, Any]], object]

_Int: TypeAlias = int | np.integer[Any]
_Ints: TypeAlias = Sequence[_Int] | NDArray[np.integer[Any]]
_PadWidth: TypeAlias = _Int | _Ints | Sequence[_Ints] | Mapping[int, _Int | _Ints]
_Indices: TypeAlias = _Int | _HasArray[np.integer[Any]] | Sequence[_Indices]
_Flags: TypeAlias = bool | _HasArray[np.bool] | Sequence[_Flags]
_PaddingConfig: TypeAlias = Iterable[_Ints]
_Lengths: TypeAlias = _Int | _Ints | Sequence[_Int | None] | Mapping[int, _Int | None]
_Alignment: TypeAlias = Literal["start", "center", "end", "fft"]

class _Arithmetic(TypedDict, total=False):
    scale: ArrayLike | None
    bias: ArrayLike | None

class _CropOptions(TypedDict, total=False):
    out: NDArray[Any] | None
    crop: bool

class _PadOptions(_CropOptions, _Arithmetic): ...

class _AdjointOptions(_CropOptions, total=False):
    array: ArrayLike | None

class _SizeOptions(_Arithmetic, total=False):
    axes: _Int | _Ints | None
    multiple_of: _Lengths | None
    align: _Alignment | Sequence[_Alignment]
    crop: bool | _Alignment
    out: NDArray[Any] | None

class _StackOptions(_SizeOptions, total=False):
    offsets: _Ints | _HasArray[np.integer[Any]] | None
    index: _Ints | _HasArray[np.integer[Any]] | None
    max_length: _Lengths | None

class _PlainStackOptions(_StackOptions, total=False):
    dtype: None
    return_mask: Literal[False]
    return_lengths: Literal[False]

class _ModeKeywords(TypedDict, total=False):
    constant_values: object
    end_values: ArrayLike
    stat_length: ArrayLike | None
    reflect_type: Literal["even", "odd"]

class _FillKeywords(_ModeKeywords, total=False):
    fill_value: object

class _AnyPadOptions(_PadOptions, _FillKeywords): ...
class _AnyAdjointOptions(_AdjointOptions, _ModeKeywords): ...
class _AnySizeOptions(_SizeOptions, _FillKeywords): ...
class _AnyStackOptions(_StackOptions, _FillKeywords): ...

@overload
def pad(
    array: _Source[_T],
    pad_width: _PadWidth,
    mode: Literal["constant"] = "constant",
    *,
    constant_values: object = 0,
    fill_value: object = None,
    **options: Unpack[_PadOptions],
) -> NDArray[_T]: ...
@overload
def pad(
    array: _Source[_T],
    pad_width: _PadWidth,
    mode: _BareMode,
    **options: Unpack[_PadOptions],
) -> NDArray[_T]: ...
@overload
def pad(
    array: _Source[_T],
    pad_width: _PadWidth,
    mode: Literal["linear_ramp"],
    *,
    end_values: ArrayLike = 0,
    **options: Unpack[_PadOptions],
) -> NDArray[_T]: ...
@overload
def pad(
    array: _Source[_T],
    pad_width: _PadWidth,
    mode: _StatMode,
    *,
    stat_length: ArrayLike | None = None,
    **options: Unpack[_PadOptions],
) -> NDArray[_T]: ...
@overload
def pad(
    array: _Source[_T],
    pad_width: _PadWidth,
    mode: _MirrorMode,
    *,
    reflect_type: Literal["even", "odd"] = "even",
    **options: Unpack[_PadOptions],
) -> NDArray[_T]: ...
@overload
def pad(
    array: _Source[_T],
    pad_width: _PadWidth,
    mode: _EachAxis[_Mode],
    **options: Unpack[_AnyPadOptions],
) -> NDArray[_T]: ...
@overload
def pad(
    array: _Source[Any],
    pad_width: _PadWidth,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: _DType[_T] | type[complex] | None,
    **options: Unpack[_AnyPadOptions],
) -> NDArray[_T]: ...
@overload
def pad(
    array: _Input[_T], pad_width: _PadWidth, mode: _LaneFunction, **kwargs: object
) -> NDArray[_T]: ...
def lax_pad(
    operand: _Input[_T],
    padding_value: object,
    padding_config: _PaddingConfig,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[_T]: ...
def pad_width_for(
    shape: _Ints,
    target: _Lengths | None = None,
    *,
    axes: _Int | _Ints | None = None,
    multiple_of: _Lengths | None = None,
    align: _Alignment | Sequence[_Alignment] = "start",
    crop: bool | _Alignment = False,
) -> tuple[tuple[int, int], ...]: ...
def unpad(padded: _Input[_T], pad_width: _PadWidth) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None = None,
    mode: Literal["constant"] = "constant",
    *,
    constant_values: object = 0,
    fill_value: object = None,
    **options: Unpack[_SizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None,
    mode: _BareMode,
    **options: Unpack[_SizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None = None,
    *,
    mode: _BareMode,
    **options: Unpack[_SizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None,
    mode: Literal["linear_ramp"],
    *,
    end_values: ArrayLike = 0,
    **options: Unpack[_SizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None = None,
    *,
    mode: Literal["linear_ramp"],
    end_values: ArrayLike = 0,
    **options: Unpack[_SizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None,
    mode: _StatMode,
    *,
    stat_length: ArrayLike | None = None,
    **options: Unpack[_SizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None = None,
    *,
    mode: _StatMode,
    stat_length: ArrayLike | None = None,
    **options: Unpack[_SizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None,
    mode: _MirrorMode,
    *,
    reflect_type: Literal["even", "odd"] = "even",
    **options: Unpack[_SizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None = None,
    *,
    mode: _MirrorMode,
    reflect_type: Literal["even", "odd"] = "even",
    **options: Unpack[_SizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None,
    mode: _EachAxis[_Mode],
    **options: Unpack[_AnySizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[_T],
    target: _Lengths | None = None,
    *,
    mode: _EachAxis[_Mode],
    **options: Unpack[_AnySizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_to(
    array: _Source[Any],
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: _DType[_T] | type[complex] | None,
    **options: Unpack[_AnySizeOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None = None,
    mode: Literal["constant"] = "constant",
    *,
    constant_values: object = 0,
    fill_value: object = None,
    **options: Unpack[_PlainStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None,
    mode: _BareMode,
    **options: Unpack[_PlainStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None = None,
    *,
    mode: _BareMode,
    **options: Unpack[_PlainStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None,
    mode: Literal["linear_ramp"],
    *,
    end_values: ArrayLike = 0,
    **options: Unpack[_PlainStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None = None,
    *,
    mode: Literal["linear_ramp"],
    end_values: ArrayLike = 0,
    **options: Unpack[_PlainStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None,
    mode: _StatMode,
    *,
    stat_length: ArrayLike | None = None,
    **options: Unpack[_PlainStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None = None,
    *,
    mode: _StatMode,
    stat_length: ArrayLike | None = None,
    **options: Unpack[_PlainStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None,
    mode: _MirrorMode,
    *,
    reflect_type: Literal["even", "odd"] = "even",
    **options: Unpack[_PlainStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None = None,
    *,
    mode: _MirrorMode,
    reflect_type: Literal["even", "odd"] = "even",
    **options: Unpack[_PlainStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None,
    mode: _EachAxis[_Mode],
    *,
    dtype: None = None,
    return_mask: Literal[False] = False,
    return_lengths: Literal[False] = False,
    **options: Unpack[_AnyStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None = None,
    *,
    mode: _EachAxis[_Mode],
    dtype: None = None,
    return_mask: Literal[False] = False,
    return_lengths: Literal[False] = False,
    **options: Unpack[_AnyStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: None = None,
    return_mask: Literal[True],
    return_lengths: Literal[False] = False,
    **options: Unpack[_AnyStackOptions],
) -> tuple[NDArray[_T], NDArray[np.bool]]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: None = None,
    return_mask: Literal[False] = False,
    return_lengths: Literal[True],
    **options: Unpack[_AnyStackOptions],
) -> tuple[NDArray[_T], NDArray[np.intp]]: ...
@overload
def pad_stack(
    arrays: _Items[_T],
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: None = None,
    return_mask: Literal[True],
    return_lengths: Literal[True],
    **options: Unpack[_AnyStackOptions],
) -> tuple[NDArray[_T], NDArray[np.bool], NDArray[np.intp]]: ...
@overload
def pad_stack(
    arrays: Iterable[ArrayLike] | _Arrow,
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: _DType[_T],
    return_mask: Literal[False] = False,
    return_lengths: Literal[False] = False,
    **options: Unpack[_AnyStackOptions],
) -> NDArray[_T]: ...
@overload
def pad_stack(
    arrays: Iterable[ArrayLike] | _Arrow,
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: _DType[_T],
    return_mask: Literal[True],
    return_lengths: Literal[False] = False,
    **options: Unpack[_AnyStackOptions],
) -> tuple[NDArray[_T], NDArray[np.bool]]: ...
@overload
def pad_stack(
    arrays: Iterable[ArrayLike] | _Arrow,
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: _DType[_T],
    return_mask: Literal[False] = False,
    return_lengths: Literal[True],
    **options: Unpack[_AnyStackOptions],
) -> tuple[NDArray[_T], NDArray[np.intp]]: ...
@overload
def pad_stack(
    arrays: Iterable[ArrayLike] | _Arrow,
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: _DType[_T],
    return_mask: Literal[True],
    return_lengths: Literal[True],
    **options: Unpack[_AnyStackOptions],
) -> tuple[NDArray[_T], NDArray[np.bool], NDArray[np.intp]]: ...
@overload
def pad_stack(
    arrays: Iterable[ArrayLike] | _Arrow,
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: DTypeLike | None = None,
    return_mask: bool,
    return_lengths: bool = False,
    **options: Unpack[_AnyStackOptions],
) -> Any: ...
@overload
def pad_stack(
    arrays: Iterable[ArrayLike] | _Arrow,
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: DTypeLike | None = None,
    return_mask: bool = False,
    return_lengths: bool,
    **options: Unpack[_AnyStackOptions],
) -> Any: ...
@overload
def pad_stack(
    arrays: Iterable[ArrayLike] | _Arrow,
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    dtype: DTypeLike,
    return_mask: bool = False,
    return_lengths: bool = False,
    **options: Unpack[_AnyStackOptions],
) -> Any: ...
@overload
def pad_stack(
    arrays: Iterable[ArrayLike] | _Arrow,
    target: _Lengths | None = None,
    mode: _Mode | _EachAxis[_Mode] = "constant",
    *,
    out: _Tensor,
    **options: object,
) -> Any: ...

class _WindowPositions(TypedDict, total=False):
    axes: _Int | _Ints | None
    index: _Indices | None
    flip: _Flags | None

class _WindowOptions(_WindowPositions, _Arithmetic, total=False):
    offsets: _Ints | _HasArray[np.integer[Any]] | None
    out: NDArray[Any] | None
    fill_value: object
    constant_values: object
    reflect_type: Literal["even"]

@overload
def windows(
    array: Sequence[NDArray[_T]],
    starts: _Indices,
    shape: _Int | _Ints,
    mode: _FilterMode | _EachAxis[_FilterMode] = "constant",
    *,
    dtype: None = None,
    return_mask: Literal[False] = False,
    **options: Unpack[_WindowOptions],
) -> NDArray[_T]: ...
@overload
def windows(
    array: _Source[_T],
    starts: _Indices,
    shape: _Int | _Ints,
    mode: _FilterMode | _EachAxis[_FilterMode] = "constant",
    *,
    dtype: None = None,
    return_mask: Literal[False] = False,
    **options: Unpack[_WindowOptions],
) -> NDArray[_T]: ...
@overload
def windows(
    array: _Source[Any],
    starts: _Indices,
    shape: _Int | _Ints,
    mode: _FilterMode | _EachAxis[_FilterMode] = "constant",
    *,
    dtype: _DType[_T] | type[complex],
    return_mask: Literal[False] = False,
    **options: Unpack[_WindowOptions],
) -> NDArray[_T]: ...
@overload
def windows(
    array: Sequence[NDArray[_T]],
    starts: _Indices,
    shape: _Int | _Ints,
    mode: _FilterMode | _EachAxis[_FilterMode] = "constant",
    *,
    dtype: None = None,
    return_mask: Literal[True],
    **options: Unpack[_WindowOptions],
) -> tuple[NDArray[_T], NDArray[np.bool]]: ...
@overload
def windows(
    array: _Source[_T],
    starts: _Indices,
    shape: _Int | _Ints,
    mode: _FilterMode | _EachAxis[_FilterMode] = "constant",
    *,
    dtype: None = None,
    return_mask: Literal[True],
    **options: Unpack[_WindowOptions],
) -> tuple[NDArray[_T], NDArray[np.bool]]: ...
@overload
def windows(
    array: _Source[Any],
    starts: _Indices,
    shape: _Int | _Ints,
    mode: _FilterMode | _EachAxis[_FilterMode] = "constant",
    *,
    dtype: _DType[_T] | type[complex],
    return_mask: Literal[True],
    **options: Unpack[_WindowOptions],
) -> tuple[NDArray[_T], NDArray[np.bool]]: ...
@overload
def windows(
    array: _Source[Any],
    starts: _Indices,
    shape: _Int | _Ints,
    mode: _FilterMode | _EachAxis[_FilterMode] = "constant",
    *,
    dtype: _DType[Any] | type[complex] | None = None,
    return_mask: bool,
    **options: Unpack[_WindowOptions],
) -> Any: ...
def add_windows(
    array: _TotalT,
    windows: ArrayLike,
    starts: _Indices,
    mode: _FilterMode | _EachAxis[_FilterMode] = "constant",
    *,
    weights: ArrayLike | None = None,
    **options: Unpack[_WindowPositions],
) -> _TotalT: ...
@overload
def fill_border(
    padded: _ArrayT,
    pad_width: _PadWidth,
    mode: Literal["constant"] = "constant",
    *,
    constant_values: object = 0,
    fill_value: object = None,
) -> _ArrayT: ...
@overload
def fill_border(padded: _ArrayT, pad_width: _PadWidth, mode: _BareMode) -> _ArrayT: ...
@overload
def fill_border(
    padded: _ArrayT,
    pad_width: _PadWidth,
    mode: Literal["linear_ramp"],
    *,
    end_values: ArrayLike = 0,
) -> _ArrayT: ...
@overload
def fill_border(
    padded: _ArrayT, pad_width: _PadWidth, mode: _StatMode, *, stat_length: ArrayLike | None = None
) -> _ArrayT: ...
@overload
def fill_border(
    padded: _ArrayT,
    pad_width: _PadWidth,
    mode: _MirrorMode,
    *,
    reflect_type: Literal["even", "odd"] = "even",
) -> _ArrayT: ...
@overload
def fill_border(
    padded: _ArrayT,
    pad_width: _PadWidth,
    mode: _EachAxis[_Mode],
    *,
    fill_value: object = None,
    **options: Unpack[_ModeKeywords],
) -> _ArrayT: ...
def roll(
    a: _Input[_T],
    shift: _Int | _Ints,
    axis: _Int | _Ints | None = None,
    *,
    out: NDArray[Any] | None = None,
) -> NDArray[_T]: ...
@overload
def pad_adjoint(
    grad: _Input[_T],
    pad_width: _PadWidth,
    mode: Literal["constant"] = "constant",
    *,
    constant_values: object = 0,
    return_values: Literal[False] = False,
    **options: Unpack[_AdjointOptions],
) -> NDArray[_T]: ...
@overload
def pad_adjoint(
    grad: _Input[_T],
    pad_width: _PadWidth,
    mode: _BareFilterMode,
    *,
    return_values: Literal[False] = False,
    **options: Unpack[_AdjointOptions],
) -> NDArray[_T]: ...
@overload
def pad_adjoint(
    grad: _Input[_T],
    pad_width: _PadWidth,
    mode: Literal["linear_ramp"],
    *,
    end_values: ArrayLike = 0,
    return_values: Literal[False] = False,
    **options: Unpack[_AdjointOptions],
) -> NDArray[_T]: ...
@overload
def pad_adjoint(
    grad: _Input[_T],
    pad_width: _PadWidth,
    mode: _StatMode,
    *,
    stat_length: ArrayLike | None = None,
    return_values: Literal[False] = False,
    **options: Unpack[_AdjointOptions],
) -> NDArray[_T]: ...
@overload
def pad_adjoint(
    grad: _Input[_T],
    pad_width: _PadWidth,
    mode: _MirrorMode,
    *,
    reflect_type: Literal["even", "odd"] = "even",
    return_values: Literal[False] = False,
    **options: Unpack[_AdjointOptions],
) -> NDArray[_T]: ...
@overload
def pad_adjoint(
    grad: _Input[_T],
    pad_width: _PadWidth,
    mode: _EachAxis[_FillingMode],
    *,
    return_values: Literal[False] = False,
    **options: Unpack[_AnyAdjointOptions],
) -> NDArray[_T]: ...
@overload
def pad_adjoint(
    grad: _Input[_T],
    pad_width: _PadWidth,
    mode: Literal["constant"] = "constant",
    *,
    constant_values: object = 0,
    return_values: Literal[True],
    **options: Unpack[_AdjointOptions],
) -> tuple[NDArray[_T], NDArray[_T]]: ...
@overload
def pad_adjoint(
    grad: _Input[_T],
    pad_width: _PadWidth,
    mode: Literal["linear_ramp"],
    *,
    end_values: ArrayLike = 0,
    return_values: Literal[True],
    **options: Unpack[_AdjointOptions],
) -> tuple[NDArray[_T], NDArray[_T]]: ...
@overload
def pad_adjoint(
    grad: _Input[_T],
    pad_width: _PadWidth,
    mode: _EachAxis[_FillingMode],
    *,
    return_values: Literal[True],
    **options: Unpack[_AnyAdjointOptions],
) -> tuple[NDArray[_T], NDArray[_T]]: ...
def lax_pad_adjoint(grad: _Input[_T], padding_config: _PaddingConfig) -> tuple[NDArray[_T], _T]: ...

# Real weights keep these dtypes. Any other result dtype is left to run time.
@overload
def correlate(
    array: NDArray[_FilterT],
    weights: _RealWeights,
    mode: Literal["constant"] = "constant",
    *,
    axes: _Int | _Ints | None = None,
    out: NDArray[Any] | None = None,
    constant_values: object = 0,
) -> NDArray[_FilterT]: ...
@overload
def correlate(
    array: NDArray[_FilterT],
    weights: _RealWeights,
    mode: _BareFilterMode,
    *,
    axes: _Int | _Ints | None = None,
    out: NDArray[Any] | None = None,
) -> NDArray[_FilterT]: ...
@overload
def correlate(
    array: NDArray[_FilterT],
    weights: _RealWeights,
    mode: _MirrorMode,
    *,
    axes: _Int | _Ints | None = None,
    out: NDArray[Any] | None = None,
    reflect_type: Literal["even"] = "even",
) -> NDArray[_FilterT]: ...
@overload
def correlate(
    array: NDArray[_FilterT],
    weights: _RealWeights,
    mode: _FilterAxes,
    *,
    axes: _Int | _Ints | None = None,
    out: NDArray[Any] | None = None,
    constant_values: object = 0,
    reflect_type: Literal["even"] = "even",
) -> NDArray[_FilterT]: ...
@overload
def correlate(
    array: ArrayLike,
    weights: ArrayLike,
    mode: Literal["constant"] = "constant",
    *,
    axes: _Int | _Ints | None = None,
    out: NDArray[Any] | None = None,
    constant_values: object = 0,
) -> NDArray[Any]: ...
@overload
def correlate(
    array: ArrayLike,
    weights: ArrayLike,
    mode: _BareFilterMode,
    *,
    axes: _Int | _Ints | None = None,
    out: NDArray[Any] | None = None,
) -> NDArray[Any]: ...
@overload
def correlate(
    array: ArrayLike,
    weights: ArrayLike,
    mode: _MirrorMode,
    *,
    axes: _Int | _Ints | None = None,
    out: NDArray[Any] | None = None,
    reflect_type: Literal["even"] = "even",
) -> NDArray[Any]: ...
@overload
def correlate(
    array: ArrayLike,
    weights: ArrayLike,
    mode: _FilterAxes,
    *,
    axes: _Int | _Ints | None = None,
    out: NDArray[Any] | None = None,
    constant_values: object = 0,
    reflect_type: Literal["even"] = "even",
) -> NDArray[Any]: ...
def set_num_threads(n: SupportsIndex) -> None: ...
def get_num_threads() -> int: ...
def _get_config() -> dict[str, Any]: ...
def _source_runs(
    length: int, start: int, extent: int, before: str, after: str, /
) -> list[tuple[int, int, int, int]] | None: ...
def read_request(
    array: tuple[Sequence[int], np.dtype[Any]],
    pad_width: Any,
    mode: Any = "constant",
    **kwargs: Any,
) -> tuple[Any, ...]: ...
def _abi_address() -> int: ...

# For padext._fuse. Those that record return NotImplemented where NumPy must do the work.
_DeferredArray: type[Any]

def _prepare_fusion(tools: object, /) -> None: ...

class _FusedBase:
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    def __get__(self, instance: object, owner: type | None = None, /) -> Any: ...

def _call_logged(
    route: tuple[Any, ...], args: tuple[Any, ...], kwargs: dict[str, Any], log: list[Any], /
) -> Any: ...

# Calls it on real arrays, and defers its result.
def _hand_over_to(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any: ...

# A new array with the shape of `like`, which holds `content`: that array itself, or a scalar.
def _deferred_copy(like: Any, content: Any, dtype: np.dtype[Any], order: str, /) -> Any: ...

# The maximum or the minimum; or for None, the count of what is not zero. An extreme that is a zero
# of unknown sign comes as None.
def _deferred_reduce(array: Any, ufunc: np.ufunc | None, /) -> Any: ...
def _deferred_reshape(array: Any, shape: Sequence[int], /) -> Any: ...
def _deferred_transpose(array: Any, axes: Sequence[int], /) -> Any: ...

# The real array, once the call has ended.
def _settle(array: Any, /) -> Any: ...
def _has_deferred_arrays(recording: object, /) -> bool: ...

# The deferred array itself, now with memory.
def _compute(array: Any, /) -> Any: ...
def _is_view(array: Any, /) -> bool: ...

# Hooks for the tests.
def _set_kept_limit(bytes: int, /) -> int: ...
def _recycles(bytes: int, /) -> bool: ...
def _kept_bytes() -> int: ...
def _fail_after(count: int, /) -> int: ...
def _refuse_huge_pages() -> None: ...
def _generic_calls() -> int: ...
def _set_tier(name: str, /) -> str: ...
def _set_thresholds(stream_bytes: int, thread_work: int, /) -> tuple[int, int]: ...
