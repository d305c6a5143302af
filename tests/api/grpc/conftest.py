import pytest
from storage_calls import Storage, path_of


@pytest.fixture(scope="session")
def storage(server):
    return Storage(server)


@pytest.fixture
def create(server, dataset):
    """create("(n INT64)") or create("AS SELECT ...") makes the table t, and gives its path."""

    def run(definition):
        server.query(f"CREATE OR REPLACE TABLE t {definition}", dataset)
        return path_of(dataset, "t")

    return run
