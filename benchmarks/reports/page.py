"""Writes Markdown between the marker comments of the performance page."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance.md"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def provenance(environment: Mapping[str, Any]) -> str:
    config = environment["config"]
    versions = ", ".join(f"{name} {number}" for name, number in environment["versions"].items())
    return (
        f"Measured by `{environment['command']}` on {environment['cpu']} "
        f"(L2 {config['cache']['l2'] // 2**10} KiB, L3 {config['cache']['l3'] // 2**20} MiB), "
        f"with the {config['simd']['in_use']} kernels built by {config['compiler']}. {versions}."
    )


def replace_section(name: str, text: str, page: Path = PAGE) -> None:
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    head, _, rest = page.read_text(encoding="utf-8").partition(begin)
    if end not in rest:
        raise ValueError(f"{page} lacks the markers {begin} and {end}")
    page.write_text(f"{head}{begin}\n{text}\n{rest[rest.index(end) :]}", encoding="utf-8")
