"""Write the times saved by `run.py --json` into the performance page, and draw its chart."""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import scoring
from harness.model import OWN, Group
from harness.scoring import Times, describe_threads, format_ratio
from harness.timing import format_seconds
from reports import page
from suites.catalog import FIXED as GROUPS

CHART = "images/performance.png"


@dataclass(frozen=True)
class Results:
    """One group's times, by thread count and then by case."""

    group: Group
    times: Mapping[int, Mapping[str, Times]]
    untimed: Mapping[str, Mapping[str, str]]


def merge(runs: Sequence[Mapping[str, Any]]) -> list[Results]:
    """A case that several runs hold takes its times from the last."""
    threads = [1]
    if any(run["cpu"] != runs[0]["cpu"] for run in runs):
        raise ValueError("the runs differ in their thread counts or their CPU")
    merged = []
    for name, group in GROUPS.items():
        cases = {case: found for run in runs for case, found in run["groups"].get(name, {}).items()}
        times = {n: {case: cases[case]["seconds"][str(n)] for case in cases} for n in threads}
        if cases:
            merged.append(Results(group, times, {case: cases[case]["untimed"] for case in cases}))
    return merged


def summary_rows(results: Results) -> Iterator[list[str]]:
    group = results.group
    for target in group.targets:
        row = [group.name, scoring.describe_ratio(target), scoring.describe_bounds(target)]
        for times in results.times.values():
            score = scoring.score(target, group, times)
            if score is None:
                row.append("not run")
                continue
            figures = f"{format_ratio(score.mean)} ({format_ratio(score.worst)})"
            row.append(figures if score.met else f"**{figures} missed**")
        yield row


def wins(results: Results) -> Iterator[list[str]]:
    for case in results.group.cases:
        leads = [scoring.winners(case, by.get(case.name, {})) for by in results.times.values()]
        if any(leads):
            cells = (", ".join(f"{p} {format_ratio(x)}" for p, x in by.items()) for by in leads)
            yield [results.group.name, case.name, *cells]


def case_table(results: Results) -> str:
    group = results.group
    cases = [case for case in group.cases if case.name in results.untimed]
    columns = {c.name: c.role for case in cases for c in case.contenders if c.name != OWN}
    rows = []
    for case in cases:
        runs = [times[case.name] for times in results.times.values()]
        row = [case.name, " / ".join(format_seconds(t[OWN]) for t in runs if OWN in t) or "failed"]
        for name, role in columns.items():
            ratios = [t[OWN] / t[name] for t in runs if OWN in t and name in t]
            cell = " / ".join(format_ratio(r if role == "limit" else 1 / r) for r in ratios)
            reason = results.untimed[case.name].get(name, "")
            row.append(cell or ("missing" if reason.startswith("missing") else reason and "failed"))
        rows.append(row)
    titles = (
        f"time / {name}" if role == "limit" else f"vs {name}" for name, role in columns.items()
    )
    return (
        f"<details><summary>{group.name}: {len(cases)} of {len(group.cases)} cases</summary>\n\n"
        f"{group.summary}\n\n{page.table(['Case', 'padext', *titles], rows)}\n\n</details>"
    )


def draw_chart(merged: Sequence[Results], path: Path) -> None:
    """Every case as a dot: padext on one thread against the fastest peer, and against the limit."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 1.2 + 0.3 * len(merged)), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for row, results in enumerate(merged):
        for index, case in enumerate(results.group.cases):
            times = results.times[1].get(case.name, {})
            if OWN not in times:
                continue
            height = row + 0.5 * ((index + 0.5) / len(results.group.cases) - 0.5)
            if peers := scoring.peer_times(case, times):
                colour = "tab:red" if scoring.winners(case, times) else "tab:blue"
                left.plot(min(peers.values()) / times[OWN], height, ".", color=colour)
            for limit in (c.name for c in case.contenders if c.role == "limit" and c.name in times):
                right.plot(times[OWN] / times[limit], height, ".", color="tab:green")
    left.set_yticks(range(len(merged)), [results.group.name for results in merged])
    left.invert_yaxis()
    left.set_title("Speed-up over the fastest peer (red: it wins)")
    right.set_title("Time over the group's limit (lower is better)")
    for axes in (left, right):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.axvline(1, color="black", linewidth=0.8)
        axes.grid(alpha=0.3)
    figure.supxlabel("One dot for each case; padext on one thread", fontsize="medium")
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=100)


def write_page(runs: Sequence[Mapping[str, Any]], path: Path) -> None:
    merged = merge(runs)
    threads = [describe_threads(count) for count in [1]]
    versions = {name: number for run in runs for name, number in run["versions"].items()}
    commands = "`, `".join(run["command"] for run in runs)
    rows = [row for results in merged for row in summary_rows(results)]
    summary = (
        page.provenance({**runs[-1], "versions": versions, "command": commands}),
        f"![Each case against its fastest peer and its limit]({CHART})",
        page.table(["Group", "Ratio", "Target", *threads], rows),
    )
    won = [row for results in merged for row in wins(results)]
    won_text = page.table(["Group", "Case", *threads], won) if won else "No peer won a case."
    draw_chart(merged, path.parent / CHART)
    page.replace_section("summary", "\n\n".join(summary), path)
    page.replace_section("wins", won_text, path)
    page.replace_section("cases", "\n\n".join(map(case_table, merged)), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, metavar="FILE", help="later files win")
    parser.add_argument("--page", type=Path, default=page.PAGE, help="the page to rewrite")
    arguments = parser.parse_args()
    write_page([json.loads(path.read_text()) for path in arguments.runs], arguments.page)


if __name__ == "__main__":
    main()
