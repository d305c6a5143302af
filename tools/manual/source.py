"""The C++ files, and the area of the manual that each belongs to."""

from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The longest folder that matches decides. One that none matches is an area of its own.
AREAS = {
    "SQL": ["sql", "statements", "warehouse/compiler", "warehouse/information_schema", "warehouse/options"],
    "Values": ["sql/functions", "geo", "s2_module"],
    "Tables": ["model", "types", "warehouse", "catalog", "storage"],
    "Models": ["learning", "warehouse/models"],
    "Requests": ["api", "base", "net", "cli", "jobs/faults.cc"],
    "Jobs": ["jobs", "formats"],
    "The Storage API": ["api/grpc", "formats/storage_api", "warehouse/streams"],
    "Cloud Storage": ["api/gcs", "stores"],
    "Other systems": ["connectors", "model/connection_codec.cc", "warehouse/connections"],
    "Scheduled queries": ["schedules", "api/transfers"],
    "`pull`": ["cli/pull"],
    "Testing": ["cli/testing", "api/rest/snapshots.cc"],
}


def area_of(path: Path) -> str:
    areas = {Path(folder): area for area, folders in AREAS.items() for folder in folders}
    return next((areas[place] for place in (path, *path.parents) if place in areas), path.parts[0].title())


def sources() -> Iterator[tuple[Path, str]]:
    """Each path below src/, with its text."""
    for file in sorted((ROOT / "src").rglob("*")):
        if file.suffix in (".cc", ".h") and not file.stem.endswith("_test"):
            yield file.relative_to(ROOT / "src"), file.read_text()


def table(head: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in [head, *rows]]
    return lines[0] + "|---" * len(head) + "|\n" + "".join(lines[1:])


def table_by_area(head: list[str], rows: Iterable[tuple[str, ...]]) -> str:
    """A row's first cell is its area, which is shown once."""
    groups: dict[str, list[tuple[str, ...]]] = {area: [] for area in AREAS}
    for row in dict.fromkeys(rows):
        groups.setdefault(row[0], []).append(row[1:])
    cells = ([area if n == 0 else "", *row] for area, group in groups.items() for n, row in enumerate(group))
    return table(["Area", *head], cells)
