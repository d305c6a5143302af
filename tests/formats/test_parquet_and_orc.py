import io
import json
import random
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

PARQUET = {"sourceFormat": "PARQUET"}
MOMENT = datetime(2024, 1, 2, 3, 4, 5, 6000, UTC)


def parquet(columns, **options):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), out, **options)
    return out.getvalue()


def orc(columns, **options):
    out = io.BytesIO()
    pyarrow.orc.write_table(pa.table(columns), out, **options)
    return out.getvalue()


def test_parquet_scalars(loader):
    cases = [
        (pa.int8(), -1, "INT64"),
        (pa.uint32(), 2**32 - 1, "INT64"),
        (pa.float32(), 1.5, "FLOAT64"),
        (pa.bool_(), True, "BOOL"),
        (pa.large_string(), "a string of some length, é", "STRING"),
        (pa.dictionary(pa.int8(), pa.string()), "a", "STRING"),
        (pa.binary(), b"\xff", "BYTES"),
        (pa.binary(2), b"ab", "BYTES"),
        (pa.date32(), date(1, 1, 1), "DATE"),
        (pa.time32("ms"), time(3, 4, 5, 6000), "TIME"),
        (pa.timestamp("ms"), MOMENT, "TIMESTAMP"),
        (pa.timestamp("ns", "Asia/Tokyo"), MOMENT, "TIMESTAMP"),
        (pa.decimal128(5, 2), Decimal("-1.25"), "NUMERIC"),
        (pa.null(), None, "INT64"),
    ]
    data = parquet({f"c{i}": pa.array([value, None], kind) for i, (kind, value, _) in enumerate(cases)})
    assert loader.rows(data, **PARQUET) == [tuple(case[1] for case in cases), (None,) * len(cases)]
    assert loader.columns() == ",".join(f"c{i}:{case[2]}" for i, case in enumerate(cases))


@pytest.mark.parametrize("compression", ["gzip", "snappy", "zstd", "lz4"])
def test_parquet_codecs_and_row_groups(loader, compression):
    rows = [(n, None if n % 3 == 0 else {"a": [n] * (n % 4)}) for n in range(5000)]
    data = parquet(
        {"n": [n for n, _ in rows], "r": [r for _, r in rows]}, compression=compression, row_group_size=2100
    )
    assert loader.rows(data, parquetOptions={"enableListInference": True}, **PARQUET) == rows


def plain_columns(chance, count):
    def decimal(digits, scale):
        return Decimal(
            f"{chance.randrange(1 - 10**digits, 10**digits) // 10 ** chance.randrange(digits)}e-{scale}"
        )

    makers = [
        (pa.bool_(), lambda: chance.random() < 0.5),
        (pa.int32(), lambda: chance.randrange(-(2**31), 2**31)),
        (pa.int64(), lambda: chance.randrange(-(2**63), 2**63)),
        (pa.float32(), lambda: chance.randrange(1000) / 8),
        (pa.float64(), chance.random),
        (pa.string(), lambda: "".join(chance.choices("aé東", k=chance.randrange(12)))),
        (pa.binary(), lambda: chance.randbytes(chance.randrange(20))),
        (pa.date32(), lambda: date.fromordinal(chance.randrange(1, 3_000_000))),
        (pa.time32("ms"), lambda: time(chance.randrange(24), 4, 5, 6000)),
        (pa.time64("ns"), lambda: time(chance.randrange(24), 4, 5, 6)),
        (pa.timestamp("us"), lambda: MOMENT.replace(year=chance.randrange(1, 10000))),
        (pa.timestamp("ms"), lambda: MOMENT.replace(year=chance.randrange(1, 10000))),
        (pa.decimal128(5, 2), lambda: decimal(5, 2)),
        (pa.decimal128(17, 0), lambda: decimal(17, 0)),
        (pa.decimal128(25, 4), lambda: decimal(25, 4)),
        (pa.decimal128(38, 9), lambda: decimal(38, 9)),
    ]
    columns = []
    for kind, make in makers:
        nulls = chance.choice([0, 0.01, 0.5, 1])
        columns.append((kind, [None if chance.random() < nulls else make() for _ in range(count)]))
    return columns


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("nested", [False, True])
def test_plain_columns_load_alike_with_and_without_a_nested_one(loader, seed, nested):
    """A nested column sends the whole file through the reader's general path."""
    count = 5000
    columns = plain_columns(random.Random(seed), count)
    if nested:
        columns.append((pa.struct({"a": pa.int64()}), [{"a": 1}] * count))
    fields = [pa.field(f"c{i}", kind, None in values) for i, (kind, values) in enumerate(columns)]
    data = parquet(
        pa.table([values for _, values in columns], pa.schema(fields)),
        row_group_size=3000,
        data_page_size=700,
        write_batch_size=333,
        use_dictionary=seed < 2,
        data_page_version=f"{1 + seed % 2}.0",
        store_decimal_as_integer=seed % 2 == 0,
    )
    assert loader.rows(data, **PARQUET) == list(zip(*(values for _, values in columns), strict=True))


def test_a_row_group_too_large_to_hold_is_streamed(loader):
    loader.load(parquet({"n": pa.array(range(3_200_000))}, row_group_size=3_200_000), **PARQUET)
    assert loader.sql("SELECT COUNT(*), SUM(n) FROM t") == [(3_200_000, 3_200_000 * 3_199_999 // 2)]


def test_int96_timestamps(loader):
    old = datetime(1500, 1, 2, tzinfo=UTC)
    assert loader.rows(parquet({"t": [old]}, use_deprecated_int96_timestamps=True), **PARQUET) == [(old,)]


NESTED = {"l": [[1, 2], None], "m": pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int64()))}


def test_lists_and_maps_keep_their_wrappers_by_default(loader):
    assert loader.rows(parquet(NESTED), **PARQUET) == [
        ({"list": [{"element": 1}, {"element": 2}]}, {"key_value": [{"key": "k", "value": 1}]}),
        (None, None),
    ]


def test_list_inference_and_map_target(loader):
    options = {"enableListInference": True, "mapTargetType": "ARRAY_OF_STRUCT"}
    assert loader.rows(parquet(NESTED), parquetOptions=options, **PARQUET) == [
        ([1, 2], [{"key": "k", "value": 1}]),
        ([], []),
    ]
    assert "null element" in loader.failure(parquet({"l": [[1, None]]}), parquetOptions=options, **PARQUET)


@pytest.mark.parametrize(
    ("kind", "targets", "column", "value"),
    [
        (pa.decimal128(38, 9), ["STRING", "BIGNUMERIC", "NUMERIC"], "NUMERIC", Decimal("-0.5")),
        (pa.decimal128(38, 10), ["STRING", "BIGNUMERIC", "NUMERIC"], "BIGNUMERIC", Decimal("-0.5")),
        (pa.decimal256(76, 38), ["BIGNUMERIC"], "BIGNUMERIC", Decimal("-0.5")),
        (pa.decimal256(76, 40), ["NUMERIC", "STRING"], "STRING", "-0.5"),
        (pa.decimal256(76, 40), [], "NUMERIC", Decimal("-0.5")),
    ],
)
def test_decimal_targets(loader, kind, targets, column, value):
    data = parquet({"d": pa.array([Decimal("-0.5")], kind)})
    assert loader.rows(data, decimalTargetTypes=targets, **PARQUET) == [(value,)]
    assert loader.columns() == f"d:{column}"


@pytest.mark.parametrize(
    ("array", "schema", "fragment"),
    [
        (pa.array([2**63], pa.uint64()), None, "Invalid INT64 value for field 'v': 9223372036854775808"),
        (pa.array([Decimal(10**30)]), None, "decimalTargetTypes"),
        (pa.array([3_000_000], pa.date32()), None, "Invalid DATE value"),
        (pa.array([b"\xc3", b"\xa9"]), "v:STRING", "Invalid STRING value"),
        (pa.array([1.5]), "v:INT64", "Field 'v' has type FLOAT64 in the file"),
        (pa.array([1, None]), [{"name": "v", "type": "INT64", "mode": "REQUIRED"}], "v"),
    ],
)
def test_values_that_do_not_fit(loader, array, schema, fragment):
    assert fragment in loader.failure(parquet({"v": array}), schema, **PARQUET)


def test_a_schema_picks_columns_by_name_and_settles_their_types(loader):
    data = parquet({"extra": [1], "AT": [MOMENT], "j": ['{"a": 1}']})
    assert loader.rows(data, "j:JSON,at:DATETIME,missing:STRING", **PARQUET) == [
        ({"a": 1}, MOMENT.replace(tzinfo=None), None)
    ]


def test_geoparquet(loader):
    wkb = bytes.fromhex("0101000000000000000000f03f0000000000000040")
    table = pa.table({"g": [wkb]}, metadata={"geo": json.dumps({"columns": {"g": {"encoding": "WKB"}}})})
    assert loader.rows(parquet(table), **PARQUET) == [("POINT(1 2)",)]


def test_the_schema_is_the_last_files_or_the_reference_files(loader):
    files = {"a": parquet({"x": [1], "y": [2]}), "b": parquet({"y": [3]}), "c/_SUCCESS": b""}
    assert loader.rows(files, **PARQUET) == [(2,), (3,)]
    rows = loader.rows(
        files, referenceFileSchemaUri=loader.uri("a"), writeDisposition="WRITE_TRUNCATE", **PARQUET
    )
    assert rows == [(1, 2), (None, 3)]


def test_parquet_names_follow_the_character_map(loader):
    data = parquet({"a.b": [1]})
    assert "character map" in loader.failure(data, **PARQUET)
    assert loader.rows(data, columnNameCharacterMap="V2", **PARQUET) == [(1,)]
    assert loader.columns() == "a_b:INT64"


@pytest.mark.parametrize("compression", ["uncompressed", "zlib", "snappy", "lz4", "zstd"])
def test_orc(loader, compression):
    columns = NESTED | {
        "n": pa.array([1, None], pa.int16()),
        "t": [MOMENT.replace(tzinfo=None), None],
        "d": [date(2024, 1, 2), None],
        "wide": pa.array([Decimal("1.5"), None], pa.decimal128(38, 20)),
        "r": [{"s": "é"}, None],
        "u": pa.UnionArray.from_sparse(
            pa.array([0, 1], pa.int8()), [pa.array([7, None]), pa.array([None, "x"])]
        ),
    }
    assert loader.rows(orc(columns, compression=compression), sourceFormat="ORC") == [
        (
            [1, 2],
            [{"key": "k", "value": 1}],
            1,
            MOMENT,
            date(2024, 1, 2),
            "1.5",
            {"s": "é"},
            {"field_0": 7, "field_1": None},
        ),
        ([], [], None, None, None, None, None, {"field_0": None, "field_1": "x"}),
    ]


def test_orc_refuses_lists_of_lists(loader):
    assert "Nested lists" in loader.failure(orc({"l": [[[1]]]}), sourceFormat="ORC")
