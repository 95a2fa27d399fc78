"""Turns times into ratios, and holds the ratios against the targets."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from harness.model import FASTEST_PEER, NOISE, OWN, Case, Group, Target

Times = Mapping[str, float]  # seconds, by contender


def peer_times(case: Case, times: Times) -> dict[str, float]:
    peers = (contender.name for contender in case.contenders if contender.role == "peer")
    return {name: times[name] for name in peers if name in times}


def winners(case: Case, times: Times) -> dict[str, float]:
    """The peers that beat padext by more than noise, and by what factor."""
    if OWN not in times:
        return {}
    leads = {name: times[OWN] / time for name, time in peer_times(case, times).items()}
    return {name: lead for name, lead in leads.items() if lead > NOISE}


def ratio(target: Target, case: Case, times: Times) -> float | None:
    if target.reference == FASTEST_PEER:
        reference = min(peer_times(case, times).values(), default=None)
    else:
        reference = times.get(target.reference)
    if reference is None or OWN not in times:
        return None
    return reference / times[OWN] if target.kind == "faster" else times[OWN] / reference


@dataclass(frozen=True)
class Score:
    mean: float
    p90: float
    worst: float
    worst_case: str
    cases: int
    misses: list[tuple[str, float, float]]  # which figure, its value and its bound

    @property
    def met(self) -> bool:
        return not self.misses


def ranked_ratios(target: Target, group: Group, times: Mapping[str, Times]) -> dict[str, float]:
    """The ratio of each case that bears on `target`, by its name and worst first."""
    ratios = {
        case.name: value
        for case in group.cases
        if case.name in times
        and (target.tag is None or target.tag in case.tags)
        and (value := ratio(target, case, times[case.name])) is not None
    }
    return dict(sorted(ratios.items(), key=lambda item: item[1], reverse=target.kind == "within"))


def score(target: Target, group: Group, times: Mapping[str, Times]) -> Score | None:
    """How the cases in `times` stand against `target`, or None if none of them bears on it."""
    ratios = ranked_ratios(target, group, times)
    if not ratios:
        return None
    sign = 1 if target.kind == "faster" else -1
    worst_case = next(iter(ratios))
    mean, worst = statistics.geometric_mean(ratios.values()), ratios[worst_case]
    p90 = float(np.quantile(list(ratios.values()), 0.1 if target.kind == "faster" else 0.9))
    figures = (
        ("mean", mean, target.mean),
        ("90%", p90, target.p90),
        ("worst", worst, target.worst),
    )
    misses = [
        (what, value, bound)
        for what, value, bound in figures
        if bound is not None and sign * value < sign * bound
    ]
    return Score(mean, p90, worst, worst_case, len(ratios), misses)


def format_ratio(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def describe_ratio(target: Target) -> str:
    what = "speed-up over" if target.kind == "faster" else "time /"
    return f"{what} {target.reference}" + (f" ({target.tag})" if target.tag else "")


def describe_bounds(target: Target) -> str:
    relation = "≥" if target.kind == "faster" else "≤"
    bounds = (("mean", target.mean), ("90%", target.p90), ("worst", target.worst))
    return ", ".join(f"{what} {relation} {round(bound, 2):g}" for what, bound in bounds if bound)


def describe_threads(count: int | str) -> str:
    return "1 thread" if int(count) == 1 else f"{count} threads"
