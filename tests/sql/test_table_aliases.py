"""A path in one pair of backticks is one identifier, and so is its implicit alias."""

import pytest
from server import ApiError


def test_the_last_identifier_names_the_table(server, dataset):
    server.query("CREATE TABLE tide AS SELECT 31 AS tide, 2 AS port", dataset)
    assert server.rows(f"SELECT tide, `{dataset}.tide`.port FROM `{dataset}.tide`") == [["31", "2"]]
    assert server.rows(f"SELECT tide.port FROM `{dataset}`.`tide`") == [["2"]]
    with pytest.raises(ApiError, match="Cannot access field port"):
        server.query(f"DELETE `{dataset}.tide` WHERE tide.port = 2")
