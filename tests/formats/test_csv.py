import gzip
import math
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

PEOPLE = "id:INT64,name:STRING"
ROWS = [(1, "Zoë"), (2, "Bo, Jr.")]
CLEAN = 'id,name\n1,Zoë\n2,"Bo, Jr."\n'


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (CLEAN, {}),
        (CLEAN.rstrip(), {}),
        ("\ufeff" + CLEAN, {}),
        ('\ufeff"id","name"\n"1","Zoë"\n"2","Bo, Jr."\n', {}),
        (CLEAN.replace("\n", "\r\n"), {}),
        (CLEAN.replace("\n", "\r"), {}),
        (CLEAN.replace("\n", "\n\n"), {}),
        ("id\tname\n1\tZoë\n2\tBo, Jr.\n", {}),
        ("id|name\n1|Zoë\n2|Bo, Jr.\n", {}),
        ("id;name\n1;Zoë\n2;Bo, Jr.\n", {"fieldDelimiter": ";"}),
        ("id\tname\n1\tZoë\n2\tBo, Jr.\n", {"fieldDelimiter": "\\t"}),
        ("idþname\n1þZoë\n2þBo, Jr.\n".encode("latin-1"), {"fieldDelimiter": "þ", "encoding": "ISO-8859-1"}),
        (CLEAN.replace('"', "'"), {"quote": "'"}),
        ("A report\n\n" + CLEAN, {"skipLeadingRows": 3}),
        (gzip.compress(CLEAN.encode()), {}),
        (gzip.compress(CLEAN[:9].encode()) + gzip.compress(CLEAN[9:].encode()), {}),
        *[
            (("\ufeff" + CLEAN).encode(name), {"encoding": name})
            for name in ("UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE")
        ],
    ],
)
def test_files_as_people_save_them_load_as_the_clean_one(loader, data, options):
    assert loader.rows(data, autodetect=True, **options) == ROWS
    assert loader.columns() == PEOPLE


@pytest.mark.parametrize(
    ("data", "fragments"),
    [
        ("1;Ann\n", ["references column position 1, but line contains only 1 columns", "fieldDelimiter"]),
        ("A report\n1,Ann\n", ["line_number: 1 ", "skipLeadingRows"]),
        ("id,name\n1,Ann\n", ['value: "id"', "skipLeadingRows"]),
        ("1,Ann,x\n", ["Found 3 column(s) when expecting 2", "ignoreUnknownValues"]),
        ('1,"A\nnn"\n', ['Missing close quote character (")', "allowQuotedNewlines"]),
        ('1,"A"nn\n', ['Data between close quote character (") and field separator']),
        ("1,A\0nn\n", ["Bad character (ASCII 0)", "preserveAsciiControlCharacters"]),
        ("1,Ann\n".encode("utf-16"), ["Set the option encoding to UTF-16LE"]),
        ("1,Ann\n".encode("utf-16-be"), ["set encoding"]),
        ("1,Ann\nNA,Bo\n", ["nullMarkers"]),
        ('1,Ann\n"1,234",Bo\n', ["plain digits"]),
    ],
)
def test_a_refusal_names_the_cause_and_the_option(loader, data, fragments):
    message = loader.failure(data, PEOPLE)
    assert [fragment for fragment in fragments if fragment not in message] == []


def test_a_bad_row_is_reported_with_file_line_column_and_value(loader):
    good = "".join(f'a{n},"two\nlines",{n}\n' for n in range(5000))
    message = loader.failure(good + "b,c,oops\n", "a:STRING,b:STRING,n:INT64", allowQuotedNewlines=True)
    assert (
        "CSV processing encountered too many errors, giving up. Rows: 5001; errors: 1; max bad: 0" in message
    )
    assert (
        f"Unable to parse; line_number: 10001 byte_offset_to_start_of_line: {len(good)} column_index: 2 "
        f'column_name: "n" column_type: INT64 value: "oops" File: {loader.uri("data")}'
    ) in message


def test_max_bad_records_skips_and_lists_rows(loader):
    data = "1,a\nx,b\n3,c\n4\n"
    job = loader.load(data, PEOPLE, maxBadRecords=2)
    assert loader.read() == [(1, "a"), (3, "c")]
    assert job["statistics"]["load"] == {
        "inputFiles": "1",
        "inputFileBytes": "14",
        "outputRows": "2",
        "outputBytes": "22",
        "badRecords": "2",
    }
    assert ["line_number: 2 " in error["message"] for error in job["status"]["errors"]] == [True, False]
    assert "errors: 2; max bad: 1" in loader.failure(data, PEOPLE, maxBadRecords=1)


@pytest.mark.parametrize(
    ("data", "options", "rows"),
    [
        ('1,"a ""b"""\n2,\n3,""\n"",x"y\n', {}, [(1, 'a "b"'), (2, None), (3, ""), (None, 'x"y')]),
        ('1,"a"\n', {"quote": ""}, [(1, '"a"')]),
        (
            '1,"a\r\nb"\r\n2,5" nail\n3,c\n',
            {"allowQuotedNewlines": True},
            [(1, "a\r\nb"), (2, '5" nail'), (3, "c")],
        ),
        ("1\n", {"allowJaggedRows": True}, [(1, None)]),
        ("1,a,b\n", {"ignoreUnknownValues": True}, [(1, "a")]),
        ("\\N,\\N\n1,\n", {"nullMarker": "\\N"}, [(None, None), (1, "")]),
        ("NA,\n,NA\n", {"nullMarkers": ["NA", ""]}, [(None, None), (None, None)]),
        ("1,a\0b\n", {"preserveAsciiControlCharacters": True}, [(1, "a\0b")]),
        (b"1,Zo\xeb\n", {}, [(1, "Zo\ufffd")]),
        ("NAME,id\na,1\n", {"skipLeadingRows": 1, "sourceColumnMatch": "NAME"}, [(1, "a")]),
        ("a title\nb\n", {"skipLeadingRows": 9}, []),
        ("", {}, []),
    ],
)
def test_options(loader, data, options, rows):
    assert loader.rows(data, PEOPLE, **options) == rows


def test_an_empty_line_is_null_in_a_table_of_one_column(loader):
    assert loader.rows("1\n\n2\n", "n:INT64") == [(1,), (None,), (2,)]


def test_with_a_null_marker_an_empty_number_is_an_error(loader):
    assert 'column_name: "id"' in loader.failure(",a\n", PEOPLE, nullMarker="?")


MOMENT = datetime(2024, 1, 2, 3, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("kind", "texts", "value"),
    [
        ("BOOL", ["true", "T", "Yes", "y", "1"], True),
        ("BOOL", ["FALSE", "f", "no", "N", "0"], False),
        ("INT64", ["1", "+1", '"1"', " 1 "], 1),
        ("FLOAT64", ["-inf", "-Infinity"], -math.inf),
        ("NUMERIC", ["1e3", "1000.000000000"], Decimal(1000)),
        ("BIGNUMERIC", ["1e-38"], Decimal("1e-38")),
        ("BYTES", ["/wA="], b"\xff\0"),
        ("DATE", ["2024-01-02", "2024-1-2"], date(2024, 1, 2)),
        ("TIME", ["03:04:05.5"], time(3, 4, 5, 500000)),
        ("DATETIME", ["2024-01-02 03:04:00", "2024-01-02T03:04:00"], MOMENT.replace(tzinfo=None)),
        (
            "TIMESTAMP",
            ["2024-01-02 03:04", "2024/01/02 03:04:00", "2024-01-02T03:04Z", "2024-01-02 03:04:00 UTC"]
            + ["2024-01-02 05:34:00+02:30", "1704164640", "1.70416464e9"],
            MOMENT,
        ),
        ("JSON", ['"{""b"": 1, ""a"": [true]}"'], {"a": [True], "b": 1}),
        ("GEOGRAPHY", ["POINT(1 2)", '"{""type"": ""Point"", ""coordinates"": [1, 2]}"'], "POINT(1 2)"),
        (
            "RANGE",
            ['"[2024-01-02, UNBOUNDED)"', '"[2024-01-02,NULL)"'],
            {"start": date(2024, 1, 2), "end": None},
        ),
    ],
)
def test_spellings(loader, kind, texts, value):
    schema = [
        {"name": "v", "type": kind} | ({"rangeElementType": {"type": "DATE"}} if kind == "RANGE" else {})
    ]
    assert loader.rows("\n".join(texts), schema) == [(value,)] * len(texts)


@pytest.mark.parametrize(
    ("kind", "text", "fragment"),
    [
        ("INT64", "1.5", "Unable to parse"),
        ("INT64", "9223372036854775808", "Unable to parse"),
        ("NUMERIC", "0.0123456789", "Invalid NUMERIC value: 0.0123456789"),
        ("DATE", "2024/01/02", "dateFormat"),
        ("DATE", "2023-02-29", "Unable to parse"),
        ("TIMESTAMP", "2024-01-02", "Could not parse '2024-01-02' as a timestamp"),
        ("JSON", "{a}", "Unable to parse"),
    ],
)
def test_bad_spellings(loader, kind, text, fragment):
    assert fragment in loader.failure(text, f"v:{kind}")


def test_required_and_bounded_columns_make_bad_rows(loader):
    schema = [
        {"name": "s", "type": "STRING", "mode": "REQUIRED", "maxLength": 2},
        {"name": "n", "type": "NUMERIC", "precision": 3, "scale": 1},
    ]
    assert loader.rows(",1\nabc,1\na,99.95\néé,1.25\n", schema, maxBadRecords=3) == [("éé", Decimal("1.3"))]


def test_formats_and_time_zone(loader):
    options = {"dateFormat": "DD.MM.YYYY", "timestampFormat": "MM/DD/YYYY HH24:MI", "timeZone": "Asia/Tokyo"}
    rows = loader.rows("d,t\n02.01.2024,01/02/2024 12:04\n", autodetect=True, **options)
    assert rows == [(date(2024, 1, 2), MOMENT)]
    assert "with the dateFormat 'DD.MM.YYYY'" in loader.failure("2024-01-02", "d:DATE", **options)
    assert "Invalid dateFormat" in loader.failure("1", "d:DATE", dateFormat="HH24")


@pytest.mark.parametrize(
    ("data", "options", "columns", "count"),
    [
        (
            "b,i,f,d,t,ts,s,e\nyes,0,1,2024-01-02,03:04:05,2024-01-02 03:04:05,x,\nno,1,1.5,,,,1,\n",
            {},
            "b:BOOL,i:INT64,f:FLOAT64,d:DATE,t:TIME,ts:TIMESTAMP,s:STRING,e:STRING",
            2,
        ),
        ("7,oak,1.5\n8,elm,2\n", {}, "int64_field_0:INT64,string_field_1:STRING,double_field_2:FLOAT64", 2),
        ("x,y\n1,2\n", {}, "x:INT64,y:INT64", 1),
        (",n,n\n0,1,2\n", {}, "int64_field_0:INT64,n:INT64,n_1:INT64", 1),
        ("n\n1\n", {"skipLeadingRows": 0}, "string_field_0:STRING", 2),
        ("5\n6\n", {"skipLeadingRows": 1}, "int64_field_0:INT64", 1),
        ('n,s\n1,"a\nb"\n', {}, "n:INT64,s:STRING", 1),
        ("unit price,n\n1,2\n", {}, "unit price:INT64,n:INT64", 1),
        ("a.b c,n\n1,2\n", {"columnNameCharacterMap": "V2"}, "a_b c:INT64,n:INT64", 1),
        ("a.b c,n\n1,2\n", {"columnNameCharacterMap": "V1"}, "a_b_c:INT64,n:INT64", 1),
    ],
)
def test_autodetection(loader, data, options, columns, count):
    assert len(loader.rows(data, autodetect=True, **options)) == count
    assert loader.columns() == columns


def test_the_strict_character_map_refuses(loader):
    assert "Field name 'a.b' is not supported by the current character map" in loader.failure(
        "a.b\n1\n", autodetect=True
    )


@pytest.mark.parametrize(
    ("data", "option"),
    [
        ("id;name\n1;Ann\n", "Set fieldDelimiter to ';'"),
        ("name,city\nAnn,Oslo\n", "skipLeadingRows"),
        ("id,day\n1,31/12/2024\n", "dateFormat"),
        ("id,n\n1,2\n2,NA\n", "nullMarker"),
        ("id,zip\n1,01234\n", "give a schema"),
        (b"id,name\n1,Zo\xeb\n", "Set encoding"),
    ],
)
def test_what_bigquery_misreads_is_logged_with_the_option(loader, data, option):
    before = len(loader.server.log)
    loader.load(data, autodetect=True)
    assert option in loader.server.log[before:]


def test_each_file_is_matched_by_its_own_header(loader):
    files = {"a.csv": "id,name\n1,Ann\n3,Cy\n", "b.csv": "name,id\nBo,2\n"}
    assert loader.rows(files, autodetect=True) == [(1, "Ann"), (3, "Cy"), (2, "Bo")]
    assert "names '4'" in loader.failure(files | {"c.csv": "4,Di\n"}, autodetect=True)


def test_records_across_block_boundaries(loader):
    rows = [(n, "x" * (n % 97) + '"\r\n' * (n % 3) + "y" * 300_000 * (n % 4001 == 0)) for n in range(12_000)]
    data = "".join('{},"{}"\r\n'.format(n, text.replace('"', '""')) for n, text in rows)
    assert (
        loader.rows(
            gzip.compress(data.encode("utf-16-le"), 1), PEOPLE, allowQuotedNewlines=True, encoding="UTF-16LE"
        )
        == rows
    )
