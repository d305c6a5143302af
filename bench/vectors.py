"""Times VECTOR_SEARCH, in turns with scikit-learn's exact search of the same vectors in memory."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet
from served import Server, serving
from sklearn.neighbors import NearestNeighbors

NEIGHBOURS = 10
Vectors = NDArray[np.float64]


def load(server: Server, gcs_root: Path, name: str, vectors: Vectors) -> None:
    (gcs_root / "b").mkdir(exist_ok=True)
    parquet.write_table(pa.table({"id": range(len(vectors)), "e": list(vectors)}), gcs_root / "b" / name)
    files = f"format = 'PARQUET', uris = ['gs://b/{name}'], enable_list_inference = TRUE"
    server.query(f"LOAD DATA INTO b.{name} FROM FILES ({files})")


def compare(server: Server, base: Vectors, queries: Vectors, metric: str) -> tuple[float, float]:
    start = time.perf_counter()
    rows = server.query(f"""SELECT query.id, base.id, distance
        FROM VECTOR_SEARCH(TABLE b.base, 'e', TABLE b.queries, top_k => {NEIGHBOURS}, distance_type => '{metric}')""")
    middle = time.perf_counter()
    search = NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute", metric=metric).fit(base)
    _, nearest = search.kneighbors(queries)
    end = time.perf_counter()
    if {(int(q), int(b)) for q, b, _ in rows} != {(q, b) for q, found in enumerate(nearest) for b in found}:
        sys.exit("The two searches found different rows")
    # The threads of scikit-learn's libraries spin for a while, and would take the cores from the next turn.
    time.sleep(0.3)
    return middle - start, end - middle


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--dimensions", type=int, default=256)
    parser.add_argument("--repeat", type=int, default=7)
    given = parser.parse_args()
    random = np.random.default_rng(1)
    base, queries = (random.normal(size=(count, given.dimensions)) for count in (given.rows, given.queries))
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as server:
        server.query("CREATE SCHEMA b")
        load(server, Path(scratch), "base", base)
        load(server, Path(scratch), "queries", queries)
        print("| Distance | ms | scikit-learn, ms | Ratio |\n|---|--:|--:|--:|")
        for metric in ("euclidean", "cosine"):
            turns = [compare(server, base, queries, metric) for _ in range(given.repeat)]
            ours, other = map(statistics.median, zip(*turns, strict=True))
            print(f"| {metric} | {ours * 1000:.0f} | {other * 1000:.0f} | {ours / other:.2f} |", flush=True)


if __name__ == "__main__":
    main()
