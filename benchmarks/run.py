"""Time padext beside NumPy, the limits and the installed peers, and print the ratios.

Exits with 1 if padext failed or gave a wrong result. A missed target is only reported.
"""

import argparse
import json
import sys
from pathlib import Path

import scoring
from catalog import GROUPS
from environment import environment
from measure import ALWAYS_PRESENT, Measurement, measure
from model import OWN, Case, Group
from scoring import describe_threads, format_ratio
from timing import format_seconds, settle_allocator

import padext


def print_case(case: Case, measurement: Measurement, name_width: int) -> None:
    """One line: a limit as padext's time over its time, and a peer as padext's speed-up."""
    runs = [times for times in measurement["seconds"].values() if OWN in times]
    cells = [f"{case.name:{name_width}}"]
    cells.append(" |".join(f"{format_seconds(times[OWN]):>8}" for times in runs))
    for contender in case.contenders:
        name = contender.name
        if contender.role == "own" or not runs or name not in runs[0]:
            continue
        ratios = [times[OWN] / times[name] for times in runs]
        if contender.role == "limit":
            cells.append(f"{'|'.join(format_ratio(r) for r in ratios)} of {name}")
        else:
            cells.append(f"{name} {'|'.join(format_ratio(1 / r) for r in ratios)}x")
    cells += [f"[{name}: {reason}]" for name, reason in measurement["untimed"].items()]
    print("   ".join(cells), flush=True)


def print_summary(group: Group, results: dict[str, Measurement], threads: int) -> None:
    print(f"-- {group.name}, {describe_threads(threads)}")
    times = {name: result["seconds"][str(threads)] for name, result in results.items()}
    for target in group.targets:
        goal = f"{scoring.describe_ratio(target)} [{scoring.describe_bounds(target)}]"
        score = scoring.score(target, group, times)
        if score is None:
            print(f"   not run {goal}")
            continue
        print(
            f"   {'met' if score.met else 'MISSED':7} {goal}: mean {format_ratio(score.mean)} of "
            f"{score.cases}, worst {format_ratio(score.worst)} ({score.worst_case})"
        )
    for case in group.cases:
        for peer, lead in scoring.winners(case, times.get(case.name, {})).items():
            print(f"   {peer} wins by {format_ratio(lead)}x: {case.name}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}")
    parser.add_argument("-k", default="", metavar="SUBSTRING", help="only cases with this name")
    parser.add_argument(
        "--threads",
        type=int,
        default=padext.get_num_threads(),
        metavar="N",
        help="the thread count to time beside one thread (default: %(default)s)",
    )
    parser.add_argument("--no-peers", action="store_true", help="time only padext and NumPy")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save the times for report.py")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.groups if name not in GROUPS]:
        parser.error(f"unknown group {unknown[0]!r}: choose from {', '.join(GROUPS)}")
    if arguments.threads < 1:
        parser.error("--threads must be at least 1")
    arguments.groups = [GROUPS[name] for name in arguments.groups or GROUPS]
    if not any(arguments.k in case.name for group in arguments.groups for case in group.cases):
        parser.error(f"no case has {arguments.k!r} in its name")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    settle_allocator()
    thread_counts = sorted({1, arguments.threads})
    print(
        f"Figures are for {' | '.join(map(describe_threads, thread_counts))}. "
        "'1.10 of copy' is padext's time over a limit's; 'np.pad 40x' is its speed-up."
    )
    results: dict[str, dict[str, Measurement]] = {}
    failures = []
    for group in arguments.groups:
        cases = [case for case in group.cases if arguments.k in case.name]
        if not cases:
            continue
        print(f"\n== {group.name}: {group.summary}")
        results[group.name] = {}
        for case in cases:
            result = measure(case, thread_counts, peers=not arguments.no_peers)
            results[group.name][case.name] = result
            print_case(case, result, max(len(each.name) for each in cases))
            failures += [
                f"{group.name}: {case.name}: {each.name}: {result['untimed'][each.name]}"
                for each in case.contenders
                if each.library in ALWAYS_PRESENT and each.name in result["untimed"]
            ]
        for threads in thread_counts:
            print_summary(group, results[group.name], threads)
        if arguments.json:
            run = {**environment(), "threads": thread_counts, "groups": results}
            arguments.json.write_text(json.dumps(run, indent=1) + "\n")
    for failure in failures:
        print(f"FAILED {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
