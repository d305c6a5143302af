"""What is exported loads back to the same rows, for random schemas."""

import random

import pytest

TEXTS = [
    "''",
    "'a,b'",
    "'\"'",
    r"'\r\n'",
    r"'x\ny'",
    "' pad '",
    "'Zoë 東京 🙂'",
    "'NULL'",
    r"'\\N'",
    "'<&>'",
    "REPEAT('é', 3000)",
]
SCALARS = {
    "INT64": ["0", "-9223372036854775808", "9223372036854775807"],
    "FLOAT64": ["0.1", "-1e308", "5e-324", "1e20", "'nan'", "'-inf'"],
    "NUMERIC": ["'-0.000000001'", "'99999999999999999999999999999.999999999'", "100"],
    "BIGNUMERIC": ["'-1e-38'", "'12345678901234567890123456789012345678.5'", "0"],
    "BOOL": ["TRUE", "FALSE"],
    "STRING": TEXTS,
    "BYTES": ["b''", r"b'\xff\x00,\n'"],
    "DATE": ["'0001-01-01'", "'9999-12-31'", "'1969-12-31'"],
    "TIME": ["'00:00:00'", "'23:59:59.999999'"],
    "DATETIME": ["'0001-01-01 00:00:00'", "'9999-12-31 23:59:59.999999'", "'1969-12-31 23:59:59.5'"],
    "TIMESTAMP": ["'0001-01-01 00:00:00'", "'9999-12-31 23:59:59.999999'", "'1969-12-31 23:59:59.5'"],
    "JSON": ["JSON 'null'", "JSON '\"a\"'", "JSON '{\"a\": [1, 2.5, null]}'"],
    "GEOGRAPHY": ["ST_GEOGFROMTEXT('POINT(1 2)')", "ST_GEOGFROMTEXT('LINESTRING(0 0, 1.5 1)')"],
    "INTERVAL": ["'1-2 -3 4:5:6.7'", "'0-0 0 0:0:0'"],
    "RANGE<DATE>": ["'[2024-01-02, UNBOUNDED)'", "'[UNBOUNDED, 2024-01-02)'"],
}
# The types that each format cannot be exported with.
LACKS = {
    "CSV": [],
    "JSON": ["RANGE<DATE>"],
    "AVRO": ["RANGE<DATE>", "INTERVAL"],
    "PARQUET": ["RANGE<DATE>", "INTERVAL"],
}


def random_column(chance, kinds, depth, may_repeat=True):
    """Returns a type, and a function that spells a random value of it that is not NULL."""
    shape = chance.random() if depth else 1
    if shape < 0.25 and may_repeat:
        kind, value = random_column(chance, kinds, depth, may_repeat=False)
        return (
            f"ARRAY<{kind}>",
            lambda: f"ARRAY<{kind}>[{', '.join(value() for _ in range(chance.randrange(3)))}]",
        )
    if 0.25 <= shape < 0.5:
        fields = [random_column(chance, kinds, depth - 1) for _ in range(chance.randint(1, 3))]
        kind = f"STRUCT<{', '.join(f'f{i} {field[0]}' for i, field in enumerate(fields))}>"
        return kind, lambda: f"{kind}({random_row(chance, fields)})"
    kind = chance.choice(kinds)
    return kind, lambda: f"CAST({chance.choice(SCALARS[kind])} AS {kind})"


def random_row(chance, columns):
    return ", ".join(f"CAST(NULL AS {kind})" if chance.random() < 0.2 else value() for kind, value in columns)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", LACKS)
def test_exported_rows_load_back(loader, kind, seed):
    chance = random.Random(f"{kind}{seed}")
    kinds = [scalar for scalar in SCALARS if scalar not in LACKS[kind]]
    columns = [random_column(chance, kinds, 0 if kind == "CSV" else 2) for _ in range(1 + seed)]
    loader.sql(f"CREATE TABLE source ({', '.join(f'c{i} {column[0]}' for i, column in enumerate(columns))})")
    loader.sql(f"INSERT source VALUES {', '.join(f'({random_row(chance, columns)})' for _ in range(12))}")
    loader.sql(
        f"EXPORT DATA OPTIONS (uri = '{loader.uri('out-*')}', format = '{kind}') AS SELECT * FROM source"
    )

    options = {
        "CSV": {"skipLeadingRows": 1, "allowQuotedNewlines": True},
        "JSON": {"sourceFormat": "NEWLINE_DELIMITED_JSON"},
        "AVRO": {"sourceFormat": "AVRO", "useAvroLogicalTypes": True},
        "PARQUET": {"sourceFormat": "PARQUET", "parquetOptions": {"enableListInference": True}},
    }[kind]
    loader.load({}, loader.table("source")["schema"]["fields"], sourceUris=[loader.uri("out-*")], **options)
    loaded, source = (loader.server.rows(f"SELECT * FROM {name}", loader.dataset) for name in ("t", "source"))
    assert loaded == source
