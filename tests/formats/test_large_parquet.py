"""A large Parquet load is cut into parts that are stored side by side. It must behave as if it were not."""

import io

import pyarrow as pa
import pyarrow.parquet
import pytest
from server import Server

PARQUET = {"sourceFormat": "PARQUET"}
ROWS = 700_000
GROUP = 25_000


@pytest.fixture(scope="module", params=[2, 4])
def server(request, tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("server"), "--threads", str(request.param))
    yield running
    assert running.stop() == 0, running.log


@pytest.fixture
def client(server):
    return server.client()


def parquet(columns, group=GROUP):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), out, row_group_size=group, use_dictionary=False)
    return out.getvalue()


def numbers(start=0, stop=ROWS):
    return pa.arange(start, stop)


def assert_counts_up(loader, rows=ROWS):
    places = range(0, rows, 49_999)
    assert [next(loader.client.list_rows(loader.name, start_index=i, max_results=1)).n for i in places] == [
        *places
    ]
    assert loader.sql("SELECT COUNT(*), COUNT(DISTINCT n) FROM t") == [(rows, rows)]


def test_rows_keep_their_order_when_later_parts_end_first(loader):
    slow = pa.concat_arrays([pa.repeat("x" * 400, ROWS // 8), pa.nulls(ROWS - ROWS // 8, pa.string())])
    job = loader.load(parquet({"n": numbers(), "s": slow}), **PARQUET)
    assert_counts_up(loader)
    assert job["statistics"]["load"]["outputRows"] == str(ROWS)
    assert job["statistics"]["load"]["outputBytes"] == str(8 * ROWS + 402 * (ROWS // 8))


@pytest.mark.parametrize(
    "edges", [(0, 350_000, ROWS), (0, 10, 10, 500_000, ROWS), tuple(range(0, ROWS + 1, 20_000))], ids=len
)
@pytest.mark.parametrize("group", [GROUP, ROWS])
def test_files_of_any_sizes_keep_their_order_and_their_partition_keys(loader, edges, group):
    spans = list(zip(edges, edges[1:], strict=False))
    files = {f"start={a}/{b}": parquet({"n": numbers(a, b)}, group) for a, b in spans}
    hive = {"mode": "AUTO", "sourceUriPrefix": loader.uri("")}
    loader.load(files | {"start=0/_SUCCESS": b""}, hivePartitioningOptions=hive, **PARQUET)
    assert_counts_up(loader)
    found = loader.sql("SELECT MIN(n), MAX(n) + 1 FROM t GROUP BY start ORDER BY start")
    assert found == [(a, b) for a, b in spans if a < b]


def test_rows_that_a_new_column_moves_keep_their_order_too(loader):
    loader.load(parquet({"n": numbers()}), **PARQUET)
    more = parquet({"n": numbers(ROWS, 2 * ROWS), "m": numbers()})
    loader.load(more, schemaUpdateOptions=["ALLOW_FIELD_ADDITION"], **PARQUET)
    assert_counts_up(loader, 2 * ROWS)


def days_with(bad):
    days = [0] * ROWS
    for row, day in bad.items():
        days[row] = day
    return {"day": pa.array(days, pa.date32())}


@pytest.mark.parametrize(
    "bad",
    [{0: 7_000_001}, {ROWS - 1: 7_000_001}, {170_000: 7_000_001, 350_000: 7_000_002, 525_000: 7_000_003}],
)
def test_the_first_bad_value_fails_the_load_and_no_part_is_kept(loader, bad):
    loader.load(parquet({"day": pa.array([1], pa.date32())}), **PARQUET)
    assert "Invalid DATE value for field 'day': 7000001" in loader.failure(parquet(days_with(bad)), **PARQUET)
    assert loader.sql("SELECT COUNT(*) FROM t") == [(1,)]


@pytest.mark.parametrize("row", [0, 340_000, ROWS - 1])
def test_a_null_in_a_required_column_fails_the_load_from_any_part(loader, row):
    schema = [{"name": "day", "type": "DATE", "mode": "REQUIRED"}]
    assert "day" in loader.failure(parquet(days_with({row: None})), schema, **PARQUET)
    assert loader.sql("SELECT COUNT(*) FROM INFORMATION_SCHEMA.TABLES") == [(0,)]
