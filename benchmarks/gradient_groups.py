"""The group that times `pad_adjoint`, and its targets."""

from dataclasses import replace

import peers
from inputs import COPY_MODES, COPY_WORKLOADS, Workload
from model import Case, Group, Target, copy_of, own


def gradient_case(work: Workload, mode: str) -> Case:
    shape = tuple(length + sum(pair) for length, pair in zip(work.shape, work.pairs, strict=True))
    forward = f"lambda a: jnp.pad(a, {work.pairs}, {mode!r})"
    return Case(
        f"{work.label} {mode}",
        # Small whole numbers sum exactly in any order, so every contender owes the same bytes.
        f"a = np.ones({work.shape}, np.float32, {work.order!r})\n"
        f"grad = sample({shape}, 'uint8', {work.order!r}).astype(np.float32)",
        f"oracles.pad_adjoint(grad, {work.pairs}, {mode!r})",
        (
            own(f"padext.pad_adjoint(grad, {work.width}, {mode!r})"),
            copy_of("grad"),
            *peers.torch_backward(work, mode),
            peers.jitted(f"jax.vjp({forward}, jnp.zeros(a.shape, a.dtype))[1](x)[0]", "grad"),
        ),
    )


GRADIENT = Group(
    "gradient",
    "`pad_adjoint` on the copy workloads in float32, against a copy of `grad` and the backward "
    "passes of PyTorch and JAX.",
    tuple(
        gradient_case(replace(work, dtype="float32"), mode)
        for work in COPY_WORKLOADS
        for mode in COPY_MODES
    ),
    (
        Target("within", "copy", worst=2),
        Target("faster", "PyTorch", worst=1),
        Target("faster", "JAX", worst=1),
    ),
)

GROUPS = (GRADIENT,)
