"""How OpenCV, PyTorch and JAX spell a pad of the array `a`, where they can do it.

Each gets its own array type ready-made, over the same memory layout where it has one.
"""

from dataclasses import replace

from harness.inputs import COPY_MODES, Workload
from harness.model import Contender

OPENCV_BORDERS = {
    "constant": "cv2.BORDER_CONSTANT",
    "edge": "cv2.BORDER_REPLICATE",
    "reflect": "cv2.BORDER_REFLECT_101",
    "symmetric": "cv2.BORDER_REFLECT",
    "wrap": "cv2.BORDER_WRAP",
}
TORCH_MODES = {
    "constant": "constant",
    "edge": "replicate",
    "reflect": "reflect",
    "wrap": "circular",
}
JAX_IMPORTS = "import jax, jax.numpy as jnp\njax.config.update('jax_enable_x64', True)\n"


def opencv_pad(work: Workload, mode: str, fill: int = 0) -> list[Contender]:
    pairs = work.pairs
    has_channels = len(pairs) == 3 and pairs[2] == (0, 0) and work.shape[2] <= 4
    fits = (len(pairs) <= 2 or has_channels) and work.dtype != "int64"  # it narrows int64
    if mode not in OPENCV_BORDERS or not fits:
        return []
    (top, bottom), (left, right) = ((0, 0), *pairs) if len(pairs) == 1 else pairs[:2]
    value = f", value={fill}" if fill else ""
    return [
        Contender(
            "OpenCV",
            "peer",
            f"cv2.copyMakeBorder(x, {top}, {bottom}, {left}, {right}, border{value})",
            f"import cv2\nx = np.atleast_2d(a)\nborder = {OPENCV_BORDERS[mode]}",
            "cv2",
            actual="result.reshape(expected.shape)",
        )
    ]


def torch_pad(work: Workload, mode: str, fill: int = 0) -> list[Contender]:
    pairs = work.pairs
    axes = list(range(len(pairs)))
    if work.order == "F":
        axes.reverse()
    padded, new_axes = axes, 0
    if mode != "constant":
        # These modes pad the last one to three axes, behind a batch and a channel axis.
        padded = [axis for axis in axes if any(pairs[axis])] or axes[-3:]
        axes = [axis for axis in axes if axis not in padded] + padded
        new_axes = len(padded) + 2 - len(axes)
        slack = min(work.shape[axis] - max(pairs[axis]) for axis in padded)
        too_wide = (mode == "reflect" and slack < 1) or (mode == "wrap" and slack < 0)
        if mode not in TORCH_MODES or len(padded) > 3 or too_wide:
            return []
    widths = tuple(width for axis in reversed(padded) for width in pairs[axis])
    shape = (1,) * new_axes + tuple(work.shape[axis] for axis in axes)
    value = f", {fill}" if fill else ""
    return [
        Contender(
            "PyTorch",
            "peer",
            f"F.pad(x, {widths}, {TORCH_MODES[mode]!r}{value})",
            "import torch, torch.nn.functional as F\n"
            f"x = torch.from_numpy(a.transpose({axes}).reshape({shape}))",
            "torch",
            actual=f"result.numpy()[{(0,) * new_axes}].transpose(np.argsort({axes}))",
        )
    ]


def jitted(function: str, argument: str = "a", tolerance: float = 0.0) -> Contender:
    """JAX running the expression `function` of `x`, compiled beforehand and waited for."""
    return Contender(
        "JAX",
        "peer",
        "f(x).block_until_ready()",
        f"{JAX_IMPORTS}x = jnp.array({argument})\nf = jax.jit(lambda x: {function})",
        "jax",
        tolerance=tolerance,
    )


def jax_pad(work: Workload, mode: str, arguments: str) -> Contender:
    # JAX rounds its means and ramps otherwise than NumPy; that does not disqualify it.
    rounding = 1e-4 if work.dtype.startswith("float") else 2
    return jitted(
        f"jnp.pad(x, {work.pairs}, {arguments})", "a", rounding * (mode not in COPY_MODES)
    )


def torch_backward(work: Workload, mode: str) -> list[Contender]:
    """The backward pass alone, from `grad`, through a graph that is built beforehand."""
    return [
        replace(
            forward,
            statement="torch.autograd.grad(y, x, g, retain_graph=True)[0]",
            setup=f"{forward.setup}.requires_grad_()\ny = {forward.statement}\n"
            "result = g = torch.empty_like(y)\n"
            f"{forward.actual}[...] = grad",
        )
        for forward in torch_pad(work, mode)
    ]
