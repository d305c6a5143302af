"""Times the training of models in turns with scikit-learn's, and ML.PREDICT in turns with its formula in SQL."""

import argparse
import math
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet
from served import Server, serving
from sklearn.linear_model import LinearRegression

Numbers = NDArray[np.float64]


def seconds(work: Callable[[], object]) -> float:
    # The threads of scikit-learn's libraries spin for a while, and would take the cores from the next turn.
    time.sleep(0.3)
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(name: str, ours: Callable[[], object], other: Callable[[], object], repeat: int) -> None:
    turns = [(seconds(ours), seconds(other)) for _ in range(repeat)]
    own, theirs = map(statistics.median, zip(*turns, strict=True))
    print(f"| {name} | {own * 1000:.0f} | {theirs * 1000:.0f} | {own / theirs:.2f} |", flush=True)


def load(server: Server, gcs_root: Path, features: Numbers, labels: Numbers) -> None:
    columns = {f"x{i}": column for i, column in enumerate(features.T)}
    (gcs_root / "b").mkdir()
    parquet.write_table(pa.table(columns | {"label": labels}), gcs_root / "b/rows")
    server.query(
        "CREATE SCHEMA b; LOAD DATA INTO b.t FROM FILES (format = 'PARQUET', uris = ['gs://b/rows'])"
    )


def measure(server: Server, features: Numbers, labels: Numbers, repeat: int) -> None:
    train = "CREATE OR REPLACE MODEL b.m OPTIONS (model_type = 'LINEAR_REG') AS SELECT * FROM b.t"
    other = LinearRegression()
    print("| Work | ms | The other, ms | Ratio |\n|---|--:|--:|--:|")
    compare(
        "Training, against scikit-learn",
        lambda: server.query(train),
        lambda: other.fit(features, labels),
        repeat,
    )

    *weights, (_, intercept) = server.query("SELECT processed_input, weight FROM ML.WEIGHTS(MODEL b.m)")
    if not np.allclose([float(weight) for _, weight in weights], other.coef_, atol=0.01):
        sys.exit("The two models differ")
    formula = " + ".join([intercept, *(f"{weight} * {name}" for name, weight in weights)])
    predicted, written = (
        "SELECT SUM(predicted_label) FROM ML.PREDICT(MODEL b.m, TABLE b.t)",
        f"SELECT SUM({formula}) FROM b.t",
    )
    if not math.isclose(*(float(server.query(sql)[0][0]) for sql in (predicted, written))):
        sys.exit("The two predictions differ")
    compare(
        "Prediction, against the formula",
        lambda: server.query(predicted),
        lambda: server.query(written),
        repeat,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--features", type=int, default=20)
    parser.add_argument("--repeat", type=int, default=7)
    given = parser.parse_args()
    random = np.random.default_rng(1)
    features = random.normal(size=(given.rows, given.features))
    labels = features @ random.normal(size=given.features) + 10 + random.normal(size=given.rows)
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as server:
        load(server, Path(scratch), features, labels)
        measure(server, features, labels, given.repeat)


if __name__ == "__main__":
    main()
