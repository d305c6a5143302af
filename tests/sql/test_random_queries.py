"""A well-typed query ends in an answer or in one of BigQuery's run-time errors, whatever its values."""

import os
import re

from random_queries import Generator
from server import ApiError

# A longer search: NEARQUERY_RANDOM_SEEDS=1,2,3 NEARQUERY_RANDOM_QUERIES=5000
SEEDS = [int(seed) for seed in os.environ.get("NEARQUERY_RANDOM_SEEDS", "1,2").split(",")]
QUERIES = int(os.environ.get("NEARQUERY_RANDOM_QUERIES", "200"))
ENGINE_WORDS = re.compile(r"[A-Z][a-z]+ Error:|DuckDB|VARCHAR|BIGINT|HUGEINT|DECIMAL\(|\bnq_|lambda|LINE \d")
ILL_TYPED = re.compile(
    r"^Syntax error|No matching signature|Unrecognized name|Function not found|Invalid cast from"
)


def test_no_query_ends_in_an_internal_error_or_the_engines_words(server, dataset):
    faults = []
    answered = 0
    for seed in SEEDS:
        generator = Generator(seed)
        server.query(f"CREATE OR REPLACE TABLE t AS {generator.table()}", dataset)
        for _ in range(QUERIES):
            sql = generator.query()
            try:
                server.query(sql, dataset)
                answered += 1
            except ApiError as error:
                if (
                    error.status != 400
                    or ENGINE_WORDS.search(error.message)
                    or ILL_TYPED.search(error.message)
                ):
                    faults.append(f"seed {seed}: {sql}\n{error}")
    assert not faults, "\n\n".join(sorted(faults, key=len)[:10])
    assert answered > len(SEEDS) * QUERIES / 2, "too few queries get as far as an answer"
