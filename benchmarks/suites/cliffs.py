"""The kinds of array on which a padding kernel most easily falls far behind the copy."""

from dataclasses import replace

from harness.inputs import VALUE_MODES, mode_family
from harness.model import Case, Group, Target

from suites.drawing import Layout, c_layout
from suites.survey import NEVER_SLOWER, Problem, over_copy, pad_case

STATISTICS = ("mean", "maximum", "minimum", "median")


def cliff_cases(
    shape: tuple[int, ...], dtype: str, modes: tuple[str, ...], layout: Layout | None = None
) -> list[Case]:
    problems = [Problem(shape, dtype, layout or c_layout(len(shape)), mode) for mode in modes]
    return [
        replace(pad_case(problem, ((2, 2),) * len(shape)), tags=(mode_family(problem.mode),))
        for problem in problems
    ]


TRANSPOSED = Layout("permuted", (1, 2, 0), (1, 1, 1))
CLIFFS = Group(
    "cliffs",
    "Big-endian, float16 and complex values, short lanes and transposed bytes, all with width 2.",
    (
        *cliff_cases((512, 512), ">f4", STATISTICS),
        *cliff_cases((512, 512), ">i2", STATISTICS),
        *cliff_cases((662_020,), "float16", VALUE_MODES),
        *cliff_cases((1025, 2, 2, 2), "float16", VALUE_MODES),
        *cliff_cases((512, 512), "complex64", ("maximum", "minimum", "median")),
        *cliff_cases((100_000,), "complex128", ("maximum", "minimum", "median")),
        *cliff_cases((50_000, 3), "uint8", VALUE_MODES),
        *cliff_cases((2000, 3, 2, 4), "uint8", VALUE_MODES),
        *cliff_cases((68, 448, 23), "bool", ("constant", "reflect"), TRANSPOSED),
        *cliff_cases((13, 3, 8, 3, 3), "uint8", ("constant", "edge", "reflect", "wrap")),
    ),
    (
        over_copy(worst=5, tag=mode_family("constant")),
        over_copy(worst=8, tag=mode_family("linear_ramp")),
        over_copy(worst=12, tag=mode_family("mean")),
        Target("faster", "np.pad", worst=2, tag="median"),
        NEVER_SLOWER,
    ),
)

GROUPS = (CLIFFS,)
