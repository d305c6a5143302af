"""Readers stay inside their folders and their memory."""

import gzip

import fastavro
import pyarrow
import pyarrow.orc
import pyarrow.parquet
import pytest
from exported import peak_memory, refusal

ROWS, LENGTH = 3000, 200_000


def write_repetitive(file, kind):
    text = "x" * LENGTH
    table = pyarrow.concat_tables([pyarrow.table({"s": [text] * 50})] * (ROWS // 50))
    if kind == "PARQUET":
        pyarrow.parquet.write_table(table, file)
    elif kind == "ORC":
        pyarrow.orc.write_table(table, file, compression="zstd", batch_size=50)
    elif kind == "AVRO":
        schema = {"type": "record", "name": "Root", "fields": [{"name": "s", "type": "string"}]}
        with file.open("wb") as stream:
            fastavro.writer(stream, schema, [{"s": text}] * ROWS, codec="zstandard")
    else:
        file.write_bytes(gzip.compress(f"{text}\n".encode()) * ROWS)


@pytest.mark.parametrize("kind", ["CSV", "AVRO", "PARQUET", "ORC"])
def test_a_small_file_that_unpacks_to_much_is_streamed(start_server, tmp_path, kind):
    write_repetitive(tmp_path / "data", kind)
    server = start_server("--threads", 2, "--allow-path", tmp_path)
    options = f"format = '{kind}', uris = ['{tmp_path}/data']"
    server.query(f"CREATE SCHEMA d; CREATE EXTERNAL TABLE d.t (s STRING) OPTIONS ({options})")
    before = peak_memory(server)
    assert server.rows("SELECT SUM(BYTE_LENGTH(s)) FROM d.t") == [[str(ROWS * LENGTH)]]
    assert peak_memory(server) - before < ROWS * LENGTH / 3


def test_a_row_that_unpacks_past_the_limit_is_refused(loader):
    endless = gzip.compress(b"x" * 2**20) * 1000
    for kind in "CSV", "NEWLINE_DELIMITED_JSON":
        assert "Row size is larger than" in loader.failure(endless, "s:STRING", sourceFormat=kind)


def test_no_source_is_read_from_outside_the_allowed_folders(start_server, tmp_path):
    outside, scratch = tmp_path / "outside", tmp_path / "scratch"
    outside.mkdir()
    scratch.mkdir()
    (outside / "secret").write_text("1\n")
    server = start_server("--allow-path", scratch)
    bucket = server.gcs_root / "bucket"
    bucket.mkdir(parents=True)
    (bucket / "plain").write_text("2\n")
    (bucket / "file").symlink_to(outside / "secret")
    (bucket / "folder").symlink_to(outside)
    server.query("CREATE SCHEMA d")

    def load(**options):
        table = {"destinationTable": {"datasetId": "d", "tableId": "t"}, "autodetect": True}
        return server.job({"load": table | options})["status"]["errorResult"]["message"]

    for uri in (
        f"{outside}/secret",
        f"file://{outside}/*",
        f"{scratch}/../outside/secret",
        "gs://bucket/file",
        "gs://bucket/folder/secret",
        "gs://bucket/folder/*",
    ):
        (bucket / "list").write_text(uri)
        files = f"(format = 'CSV', uris = ['{uri}'])"
        for message in (
            load(sourceUris=[uri]),
            load(
                sourceUris=["gs://bucket/list"],
                fileSetSpecType="FILE_SET_SPEC_TYPE_NEW_LINE_DELIMITED_MANIFEST",
            ),
            load(sourceUris=["gs://bucket/plain"], sourceFormat="AVRO", referenceFileSchemaUri=uri),
            refusal(server.query, f"LOAD DATA INTO d.t FROM FILES {files}").message,
            refusal(
                server.query, f"CREATE OR REPLACE EXTERNAL TABLE d.e (n INT64) OPTIONS {files}; FROM d.e"
            ).message,
        ):
            assert "outside the allowed folders" in message, uri
    (bucket / "list").unlink()
    server.query("LOAD DATA INTO d.t (n INT64) FROM FILES (format = 'CSV', uris = ['gs://bucket/*'])")
    assert server.rows("FROM d.t") == [["2"]]
