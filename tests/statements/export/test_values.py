"""How each type is spelled in each format."""

import datetime
import json
import math
import struct
from decimal import Decimal

import fastavro
import pyarrow.parquet
import pytest
from exported import CODECS, read_rows, refusal

BIG = "-578960446186580977117854925043439539266.34992332820282019728792003956564819968"
SCALARS = f"""
    -9223372036854775808 AS i, 1.5 AS f, NUMERIC '-12.50' AS n, BIGNUMERIC '{BIG}' AS big,
    TRUE AS b, 'Zoë' AS s,
    b'\\x00\\xff' AS y, DATE '0001-01-02' AS d, TIME '03:04:05.6' AS t, DATETIME '2024-01-02 03:04:05' AS dt,
    TIMESTAMP '1969-12-31 23:59:59.8053' AS ts, JSON '{{"b": 1, "a": [null]}}' AS j,
    ST_GEOGFROMTEXT('POINT(30 10)') AS g, CAST(NULL AS INT64) AS nothing"""
INTERVAL = "INTERVAL '1-2 3 4:5:6' YEAR TO SECOND AS span"
RANGE = "RANGE<DATE> '[2020-01-01, UNBOUNDED)' AS r"
TYPED = {
    "i": -(2**63),
    "f": 1.5,
    "n": Decimal("-12.5"),
    "big": Decimal(BIG),
    "b": True,
    "s": "Zoë",
    "y": b"\x00\xff",
    "d": datetime.date(1, 1, 2),
    "t": datetime.time(3, 4, 5, 600_000),
    "j": '{"a":[null],"b":1}',
    "nothing": None,
}
MOMENT = datetime.datetime(1969, 12, 31, 23, 59, 59, 805_300)


def avro_types(file):
    with file.open("rb") as stream:
        schema = json.loads(fastavro.reader(stream).metadata["avro.schema"])
    assert schema["name"] == "Root"
    return {field["name"]: field["type"] for field in schema["fields"]}


def test_csv(bucket):
    assert bucket.text(f"SELECT {SCALARS}, {INTERVAL}, {RANGE}", header=False) == (
        f"-9223372036854775808,1.5,-12.5,{BIG},true,Zoë,AP8=,0001-01-02,03:04:05.600,2024-01-02 03:04:05,"
        '1969-12-31 23:59:59.8053 UTC,"{""a"":[null],""b"":1}",POINT(30 10),,1-2 3 4:5:6,'
        '"[2020-01-01, UNBOUNDED)"\n'
    )


def test_csv_quotes_only_what_needs_it(bucket):
    query = """SELECT '' AS `a|b`, CAST(NULL AS STRING) b, 'x,y' c, 'x|y' d, 'x"y' e, 'x\\ny' f, 'x\\ry' g"""
    assert (
        bucket.text(query, field_delimiter="|") == '"a|b"|b|c|d|e|f|g\n""||x,y|"x|y"|"x""y"|"x\ny"|"x\ry"\n'
    )


@pytest.mark.parametrize(
    ("delimiter", "line"),
    [
        ("\t", "1.5\t2024-01-02\t£\t§"),
        ("\\t", "1.5\t2024-01-02\t£\t§"),
        ("tab", "1.5\t2024-01-02\t£\t§"),
        (".", '"1.5".2024-01-02.£.§'),
        ("-", '1.5-"2024-01-02"-£-§'),
        ("§", '1.5§2024-01-02§£§"§"'),  # both start with the same byte
    ],
)
def test_csv_delimiters(bucket, delimiter, line):
    query = "SELECT 1.5, DATE '2024-01-02', '£', '§'"
    assert bucket.text(query, header=False, field_delimiter=delimiter) == line + "\n"


def test_json(bucket):
    assert bucket.text(f"SELECT {SCALARS}, {INTERVAL}", format="JSON") == (
        f'{{"i":"-9223372036854775808","f":1.5,"n":"-12.5","big":"{BIG}","b":true,"s":"Zoë","y":"AP8=",'
        '"d":"0001-01-02","t":"03:04:05.600","dt":"2024-01-02T03:04:05","ts":"1969-12-31 23:59:59.8053 UTC",'
        '"j":{"a":[null],"b":1},"g":"POINT(30 10)","span":"P1Y2M3DT4H5M6S"}\n'
    )


def test_json_escapes(bucket):
    query = r"""SELECT '<a&b>"\\\n\x01' AS `x<y`"""
    expected = r'{"x\u003cy":"\u003ca\u0026b\u003e\"\\\n\u0001"}'
    assert bucket.text(query, format="NEWLINE_DELIMITED_JSON") == expected + "\n"
    assert bucket.text("SELECT NULL AS a", format="json") == "{}\n"


def test_floats(bucket):
    query = "SELECT 1.0 a, 1e20 b, CAST('nan' AS FLOAT64) c, CAST('-inf' AS FLOAT64) d"
    assert bucket.text(query, header=False) == "1,1e+20,NaN,-Infinity\n"
    assert bucket.text(query, format="JSON") == '{"a":1,"b":1e+20,"c":"NaN","d":"-Infinity"}\n'
    for kind in "AVRO", "PARQUET":
        [row] = read_rows(bucket.export(query, format=kind, overwrite=True)[0], kind)
        assert math.isnan(row["c"]) and row["d"] == -math.inf


def test_avro(bucket):
    [file] = bucket.export(f"SELECT {SCALARS}, {INTERVAL}", format="AVRO")
    texts = {"dt": "2024-01-02T03:04:05", "g": "POINT(30 10)", "span": "1-2 3 4:5:6"}
    assert read_rows(file, "AVRO") == [TYPED | texts | {"ts": MOMENT.replace(tzinfo=datetime.UTC)}]
    types = avro_types(file)
    assert types["big"] == ["null", {"type": "bytes", "logicalType": "decimal", "precision": 77, "scale": 38}]
    assert types["dt"] == ["null", {"type": "string", "logicalType": "datetime"}]
    assert types["j"] == ["null", {"type": "string", "sqlType": "JSON"}]


def test_avro_without_logical_types(bucket):
    [file] = bucket.export(f"SELECT {SCALARS}", format="AVRO", use_avro_logical_types=False)
    [row] = read_rows(file, "AVRO")
    assert [row[name] for name in ("d", "t", "ts")] == [
        "0001-01-02",
        "03:04:05.600",
        "1969-12-31 23:59:59.8053 UTC",
    ]
    assert row["n"] == Decimal("-12.5")
    assert avro_types(file)["dt"] == ["null", {"type": "string", "sqlType": "DATETIME"}]


def test_avro_names_nested_records_after_their_fields(bucket):
    [file] = bucket.export("SELECT STRUCT(STRUCT(1 AS x) AS part) AS whole", format="AVRO")
    whole = avro_types(file)["whole"][1]
    part = whole["fields"][0]["type"][1]
    assert [(record["name"], record["namespace"]) for record in (whole, part)] == [
        ("Whole", "root"),
        ("Part", "root.whole"),
    ]


@pytest.mark.parametrize("kind", ["AVRO", "PARQUET"])
def test_decimals_at_each_byte_boundary(bucket, kind):
    scaled = [sign * 2**bits + step for bits in range(7, 126, 8) for sign in (1, -1) for step in (-1, 0)]
    values = [Decimal(f"{number}e-9") for number in [0, 10**38 - 1, *scaled]]
    listed = ", ".join(f"'{value:f}'" for value in values)
    query = f"SELECT CAST(v AS NUMERIC) n, CAST(v AS BIGNUMERIC) b FROM UNNEST([{listed}]) v ORDER BY n"
    [file] = bucket.export(query, format=kind)
    assert read_rows(file, kind) == [{"n": value, "b": value} for value in sorted(values)]


def test_parquet(bucket):
    [file] = bucket.export(f"SELECT {SCALARS}", format="PARQUET")
    point = struct.pack("<BIdd", 1, 1, 30, 10)
    others = {"dt": datetime.datetime(2024, 1, 2, 3, 4, 5), "ts": MOMENT, "g": point}
    assert read_rows(file, "PARQUET") == [TYPED | others]
    metadata = pyarrow.parquet.read_metadata(file)
    columns = {column.name: column for column in metadata.schema}
    assert (columns["n"].physical_type, columns["n"].precision, columns["n"].scale) == (
        "FIXED_LEN_BYTE_ARRAY",
        38,
        9,
    )
    assert (columns["big"].precision, columns["big"].scale) == (76, 38)
    assert "isAdjustedToUTC=true" in str(columns["t"].logical_type)
    assert "isAdjustedToUTC=false" in str(columns["ts"].logical_type)
    assert str(columns["g"].logical_type).startswith("Geography")
    assert json.loads(metadata.metadata[b"geo"])["columns"]["g"]["edges"] == "spherical"


@pytest.mark.parametrize("kind", ["JSON", "AVRO", "PARQUET"])
def test_nested_values(bucket, kind):
    query = """
        SELECT IF(n = 2, NULL, STRUCT(CAST(n AS STRING) AS name, [STRUCT(['a', 'b'] AS tags)] AS parts)) AS s,
            CASE n WHEN 1 THEN [0.5, 1.5] WHEN 2 THEN [] END AS list
        FROM UNNEST([1, 2, 3]) AS n ORDER BY n"""
    parts = [{"tags": ["a", "b"]}]
    assert read_rows(bucket.export(query, format=kind)[0], kind) == [
        {"s": {"name": "1", "parts": parts}, "list": [0.5, 1.5]},
        {"list": []} if kind == "JSON" else {"s": None, "list": []},
        {"s": {"name": "3", "parts": parts}, "list": []},
    ]


def test_geography_inside_a_parquet_list(bucket):
    [file] = bucket.export("SELECT [STRUCT(ST_GEOGFROMTEXT('POINT(1 2)') AS g)] AS places", format="PARQUET")
    assert read_rows(file, "PARQUET") == [{"places": [{"g": struct.pack("<BIdd", 1, 1, 1, 2)}]}]


@pytest.mark.parametrize(("kind", "codec"), CODECS)
def test_no_rows_make_one_file_that_names_its_codec(bucket, kind, codec):
    [file] = bucket.export("SELECT 1 AS n LIMIT 0", format=kind, compression=codec)
    assert read_rows(file, kind, codec) == []
    [file] = bucket.export(format=kind, compression=codec, overwrite=True)
    if kind == "AVRO":
        with file.open("rb") as stream:
            assert fastavro.reader(stream).codec == codec.lower().replace("none", "null")
    elif kind == "PARQUET":
        column = pyarrow.parquet.read_metadata(file).row_group(0).column(0)
        assert column.compression == codec.replace("NONE", "UNCOMPRESSED")
    else:
        assert file.read_bytes().startswith(b"\x1f\x8b") == (codec == "GZIP")


@pytest.mark.parametrize(
    ("kind", "column", "message"),
    [
        ("CSV", "[1] AS list", "Only simple types may be exported as CSV but list has type ARRAY<INT64>"),
        ("CSV", "STRUCT(1 AS a) AS s", "but s has type STRUCT<a INT64>"),
        (
            "PARQUET",
            f"STRUCT({INTERVAL}) AS s",
            "Type INTERVAL is not currently supported for parquet exports",
        ),
        ("PARQUET", RANGE, "Type RANGE<DATE> is not currently supported"),
        ("JSON", RANGE, "Type RANGE<DATE> is not currently supported"),
        ("AVRO", RANGE, "Type RANGE<DATE> is not currently supported"),
        ("AVRO", "1 AS `a b`", "'a b' cannot be exported to Avro"),
        ("JSON", "[1, NULL] AS list", "Array cannot have a null element"),
    ],
)
def test_what_a_format_cannot_hold(bucket, kind, column, message):
    assert message in refusal(bucket.export, f"SELECT {column}", format=kind).message
    assert not bucket.folder.exists()


def test_special_bytes_are_found_at_every_place_in_a_string(server, bucket):
    """The encoders look at many bytes at once. Here the same is done one at a time."""
    texts = [
        "a" * before + special + "é" * after
        for special in ["", *',"\r\n\\<>&\0\x1f\x7f']
        for before in range(36)
        for after in (0, 1, 2, 4, 9)
    ]
    query = f"SELECT s FROM UNNEST({json.dumps(texts)}) s WITH OFFSET place ORDER BY place"

    def cell(text):
        return '"' + text.replace('"', '""') + '"' if not text or set(text) & set(',"\r\n') else text

    def line(text):
        plain = json.dumps({"s": text}, ensure_ascii=False, separators=(",", ":"))
        return "".join(f"\\u{ord(letter):04x}" if letter in "<>&" else letter for letter in plain)

    assert bucket.text(query, header=False) == "".join(cell(text) + "\n" for text in texts)
    assert bucket.text(query, format="JSON") == "".join(line(text) + "\n" for text in texts)
    assert server.rows(query) == [[text] for text in texts]
