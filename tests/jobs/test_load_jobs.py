import gzip
import io
import random
from datetime import date

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

N = "n:INT64"


def test_dispositions(loader):
    assert "Not found: Table" in loader.failure("1", N, reason="notFound", createDisposition="CREATE_NEVER")
    assert loader.rows("1", N, writeDisposition="WRITE_EMPTY") == [(1,)]
    assert loader.rows("2") == [(1,), (2,)]
    assert "Already Exists" in loader.failure("3", reason="duplicate", writeDisposition="WRITE_EMPTY")
    assert loader.rows("4", writeDisposition="WRITE_TRUNCATE_DATA") == [(4,)]
    assert loader.rows("a", "s:STRING", writeDisposition="WRITE_TRUNCATE") == [("a",)]


def test_a_failed_load_leaves_the_table_untouched(loader):
    late_fault = "1\n" * 50_000 + "x\n"
    loader.failure(late_fault, N)
    assert "tables" not in loader.server.call("GET", f"datasets/{loader.dataset}/tables")
    loader.load("7", N)
    for disposition in "WRITE_APPEND", "WRITE_TRUNCATE":
        loader.failure(late_fault, N, writeDisposition=disposition)
    assert (loader.read(), loader.table()["numRows"]) == ([(7,)], "1")


def test_schema_update_options(loader):
    loader.load("1", [{"name": "n", "type": "INT64", "mode": "REQUIRED"}])
    assert "changed mode from REQUIRED to NULLABLE" in loader.failure("2", N)
    loader.load("2", N, schemaUpdateOptions=["ALLOW_FIELD_RELAXATION"])
    assert "changed type from INTEGER to FLOAT" in loader.failure("2", "n:FLOAT64")
    assert "Cannot add fields (field: s)" in loader.failure("3,a", "n:INT64,s:STRING")
    rows = loader.rows("3,a", "n:INT64,s:STRING", schemaUpdateOptions=["ALLOW_FIELD_ADDITION"])
    assert rows == [(1, None), (2, None), (3, "a")]


def test_several_uris_wildcards_and_manifests(loader):
    uris = [
        loader.put(name, text)
        for name, text in {"in/a.csv": "h\n1", "in/deep/b.csv": "h\n2", "in/c.txt": "h\n3"}.items()
    ]
    options = {"skipLeadingRows": 1, "writeDisposition": "WRITE_TRUNCATE"}
    assert loader.rows({}, N, sourceUris=[uris[2], loader.uri("in/*.csv")], **options) == [(3,), (1,), (2,)]
    options |= {"fileSetSpecType": "FILE_SET_SPEC_TYPE_NEW_LINE_DELIMITED_MANIFEST"}
    assert loader.rows("\n".join(uris[1:]), N, **options) == [(2,), (3,)]


def test_missing_files(loader):
    for name, words in ("none", "URI"), ("none*", "Uris"):
        uri = loader.uri(name)
        assert f"Not found: {words} {uri}" in loader.failure({}, N, reason="notFound", sourceUris=[uri])


@pytest.mark.parametrize(
    ("options", "fragment"),
    [
        ({"sourceUris": ["https://googleapis.com/bigtable/projects/p/instances/i/tables/t"]}, "Bigtable"),
        ({"sourceUris": ["gs://bucket/*/*"]}, "multiple asterisks"),
        ({"sourceFormat": "XML"}, "sourceFormat: 'XML'"),
        ({"encoding": "EBCDIC"}, "encoding: 'EBCDIC'"),
        ({"nullMarker": "a", "nullMarkers": ["b"]}, "cannot both be set"),
        ({"maxBadRecords": -1}, "maxBadRecords"),
        ({"timeZone": "Mars/Base"}, "Invalid time zone"),
        ({"copyFilesOnly": True}, "copyFilesOnly"),
        ({"sourceColumnMatch": "NAME"}, "skipLeadingRows"),
    ],
)
def test_refused_options(loader, options, fragment):
    assert fragment in loader.failure("1", N, **options)


def test_a_schema_is_needed(loader):
    assert "No schema specified on job or table" in loader.failure("1")
    assert "Schema has no fields" in loader.failure("", autodetect=True)


def test_gzip_and_plain_files_do_not_mix(loader):
    assert "cannot be read together" in loader.failure({"a": "1", "b": gzip.compress(b"2")}, N)


HIVE = {
    "h/day=2024-01-02/k=07/s=a%2Fb/f": "1",
    "h/day=2024-01-03/k=__HIVE_DEFAULT_PARTITION__/s=c/f": "2",
    "h/_SUCCESS": "",
}


@pytest.mark.parametrize(
    ("mode", "keys", "rows"),
    [
        ("AUTO", "", [(1, date(2024, 1, 2), 7, "a/b"), (2, date(2024, 1, 3), None, "c")]),
        ("STRINGS", "", [(1, "2024-01-02", "07", "a/b"), (2, "2024-01-03", None, "c")]),
        (
            "CUSTOM",
            "/{day:DATE}/{k:STRING}/{s:STRING}",
            [(1, date(2024, 1, 2), "07", "a/b"), (2, date(2024, 1, 3), None, "c")],
        ),
    ],
)
def test_hive_partitions(loader, mode, keys, rows):
    assert (
        loader.rows(
            HIVE, N, hivePartitioningOptions={"mode": mode, "sourceUriPrefix": loader.uri("h") + keys}
        )
        == rows
    )


def test_hive_keys_must_agree_and_not_be_columns(loader):
    hive = {"hivePartitioningOptions": {"mode": "AUTO", "sourceUriPrefix": loader.uri("")}}
    assert "invariant" in loader.failure({"a=1/f": "1", "b=1/f": "1"}, N, **hive)
    assert "also a column" in loader.failure({"n=1/f": "n\n1"}, autodetect=True, **hive)


def sample(kind):
    table = pa.table({"n": range(300), "l": [[f"word {n}"] for n in range(300)]})
    out = io.BytesIO()
    if kind == "PARQUET":
        pyarrow.parquet.write_table(table, out, compression="none")
    elif kind == "ORC":
        pyarrow.orc.write_table(table, out)
    elif kind == "AVRO":
        fields = [{"name": "n", "type": "long"}, {"name": "l", "type": {"type": "array", "items": "string"}}]
        fastavro.writer(out, {"type": "record", "name": "R", "fields": fields}, table.to_pylist())
    else:
        line = "{0},word {0}\n" if kind == "CSV" else '{{"n": {0}}}\n'
        out.write(gzip.compress("".join(map(line.format, range(300))).encode()))
    return out.getvalue()


@pytest.mark.parametrize("kind", ["CSV", "NEWLINE_DELIMITED_JSON", "AVRO", "PARQUET", "ORC"])
def test_damaged_files_are_refused_or_read_but_never_our_fault(loader, kind):
    whole, chance = sample(kind), random.Random(1)
    options = {"sourceFormat": kind, "autodetect": True, "writeDisposition": "WRITE_TRUNCATE"}
    assert len(loader.rows(whole, **options)) == 300
    for length in 10, len(whole) // 2, len(whole) - 1:
        assert "Error while reading data" in loader.failure(whole[:length], **options)
    for _ in range(30):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[chance.randrange(-400, len(whole))] = chance.randrange(256)
        status = loader.run(bytes(damaged), **options)["status"]
        assert status.get("errorResult", {"reason": "invalid"})["reason"] == "invalid", status
