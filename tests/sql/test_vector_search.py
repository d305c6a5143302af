"""The search rules pairs out in single precision, so it is checked on vectors that defeat that."""

import io

import numpy as np
import pyarrow as pa
import pytest
from google.cloud import bigquery
from pyarrow import parquet

SHAPES = {
    "plain": lambda vectors, _: vectors,
    "close_together": lambda vectors, _: 1 + vectors * 1e-5,
    "of_every_size": lambda vectors, random: vectors * 10.0 ** random.integers(-60, 60, (len(vectors), 1)),
    "full_of_ties": lambda vectors, _: np.sign(vectors),
}


def distances(metric, base, query):
    if metric == "EUCLIDEAN":
        return np.linalg.norm(base - query, axis=1)
    if metric == "COSINE":
        return 1 - base @ query / np.linalg.norm(base, axis=1) / np.linalg.norm(query)
    return -(base @ query)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_nearest_are_those_that_numpy_finds(client, dataset, shape):
    random = np.random.default_rng(1)
    vectors = SHAPES[shape](random.normal(size=(7001, 37)), random)
    file = io.BytesIO()
    parquet.write_table(pa.table({"id": range(len(vectors)), "e": list(vectors)}), file)
    options = bigquery.LoadJobConfig.from_api_repr(
        {"load": {"sourceFormat": "PARQUET", "parquetOptions": {"enableListInference": True}}}
    )
    client.load_table_from_file(file, f"{dataset}.t", rewind=True, job_config=options).result()
    for metric in ("EUCLIDEAN", "COSINE", "DOT_PRODUCT"):
        found = client.query_and_wait(f"""
            SELECT query.id, ARRAY_AGG(base.id ORDER BY distance), ARRAY_AGG(distance ORDER BY distance)
            FROM VECTOR_SEARCH(TABLE {dataset}.t, 'e', (SELECT * FROM {dataset}.t WHERE id < 35),
                               top_k => 7, distance_type => '{metric}')
            GROUP BY 1""")
        assert found.total_rows == 35
        for query, rows, given in found:
            measured = distances(metric, vectors, vectors[query])
            near = {"rel": 1e-12, "abs": 2e-15 if metric == "COSINE" else 0}
            assert given == pytest.approx(np.sort(measured)[:7], **near)
            assert given == pytest.approx(measured[rows], **near)
            assert len(set(rows)) == 7
