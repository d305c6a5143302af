"""Shows how the time and the memory of exports, reads and loads grow with ten times the rows."""

import argparse
import fnmatch
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from scratch_postgres import scratch_postgres
from served import Server, serving
from workloads import Workload, Workloads

TURNS = 5


def sample(server: Server, workload: Workload) -> tuple[float, float]:
    """The seconds of one run, and the MiB by which it grew the server."""
    workload.reset()
    server.forget_peak_memory()
    before, start = server.memory_mib(), time.perf_counter()
    workload.run()
    return time.perf_counter() - start, max(0, server.peak_memory_mib() - before)


def prepare(stack: ExitStack, rows: int) -> list[tuple[Server, Workload]]:
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    server = stack.enter_context(serving(scratch))
    work = Workloads(server, stack.enter_context(scratch_postgres()), scratch / "b", rows)
    return [(server, workload) for workload in (*work.exports(), *work.reads(), *work.loads())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="in the smaller run")
    parser.add_argument("--only", default="*", metavar="GLOB", help="of the workloads' names")
    args = parser.parse_args()
    print(
        f"| Workload | Times as long | MiB at {args.rows:,} | MiB at {10 * args.rows:,} |\n|---|--:|--:|--:|"
    )
    with ExitStack() as stack:
        for small, large in zip(prepare(stack, args.rows), prepare(stack, 10 * args.rows), strict=True):
            name = small[1].name
            if not fnmatch.fnmatch(name, args.only):
                continue
            # In turns, as the machine's speed drifts.
            turns = [(sample(*small), sample(*large)) for _ in range(TURNS)]
            ratio = statistics.median(many[0] / few[0] for few, many in turns)
            growths = (f"{max(turn[side][1] for turn in turns):,.0f}" for side in (0, 1))
            print(f"| {name} | {ratio:.1f} | {' | '.join(growths)} |", flush=True)


if __name__ == "__main__":
    main()
