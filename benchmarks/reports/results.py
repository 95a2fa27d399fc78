"""The rows of the data file, joined again to the cases and targets that they measured."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from harness import scoring
from harness.model import OWN, Group
from harness.scoring import Times
from suites import catalog

from reports import data
from reports.data import Row


@dataclass(frozen=True)
class Results:
    group: Group
    rows: Sequence[Row]
    one_thread: Mapping[str, Times]  # by case
    all_threads: Mapping[str, Times]  # empty if only one thread was timed

    def over_limit(self) -> list[float]:
        """padext's time over the limit's on one thread, for each case that has one."""
        return [
            times[OWN] / times[each.name]
            for case in self.group.cases
            for times in [self.one_thread[case.name]]
            for each in case.contenders
            if each.role == "limit" and each.name in times
        ]

    def speed_ups(self, by_case: Mapping[str, Times], library: str | None = None) -> list[float]:
        """Over each case's fastest peer, or its fastest that uses `library`."""
        speed_ups = []
        for case in self.group.cases:
            times = by_case.get(case.name, {})
            allowed = {each.name for each in case.contenders if library in (None, each.library)}
            peers = [t for name, t in scoring.peer_times(case, times).items() if name in allowed]
            if peers:
                speed_ups.append(min(peers) / times[OWN])
        return speed_ups


def gather(groups: Mapping[str, Sequence[Row]], names: Iterable[str]) -> list[Results]:
    """The results of those of the named groups that have rows."""
    return [
        Results(
            catalog.group_with(name, [row["case"] for row in rows]),
            rows,
            {row["case"]: data.relative_times(row) for row in rows if row["threads"] == "1"},
            {row["case"]: data.relative_times(row) for row in rows if row["threads"] != "1"},
        )
        for name in names
        if (rows := groups.get(name))
    ]
