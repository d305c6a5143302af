"""How rows are cut into files."""

import hashlib
import random

import duckdb
import pytest
from exported import CODECS, Bucket, numbers, peak_memory, read_rows, refusal, thousands, tree


def digests(count):
    return f"""SELECT n, SUBSTR(TO_HEX(MD5(CAST(n AS STRING))), 1, 1 + MOD(n, 32)) AS s
        FROM {numbers(count)} ORDER BY n"""


def assert_digests(files, kind, codec, count):
    rows = [(int(row["n"]), row["s"]) for file in files for row in read_rows(file, kind, codec)]
    assert rows == [(n, hashlib.md5(b"%d" % n).hexdigest()[: 1 + n % 32]) for n in range(1, count + 1)]


@pytest.mark.parametrize("seed", range(4))
def test_rows_survive_any_shard_size(start_server, seed):
    chance = random.Random(seed)
    limit = int(10 ** chance.uniform(seed * 1.25, (seed + 1) * 1.25))
    server = start_server("--export-shard-bytes", limit)
    alphabet = 'ab,"\n\r\t\\<é東😀 '
    for kind, codec in CODECS:
        lengths = chance.choices(
            [0, 1, 20, 300, 5000], [9, 9, 50, 9, 1], k=chance.randrange(1, 12 + 80 * seed)
        )
        texts = ["".join(chance.choices(alphabet, k=length)) for length in lengths]
        array = {"type": "ARRAY", "arrayType": {"type": "STRING"}}
        parameter = {"parameterType": array, "parameterValue": {"arrayValues": [{"value": t} for t in texts]}}
        bucket = Bucket(server, f"{kind}-{codec}")
        server.query(
            f"""EXPORT DATA OPTIONS (uri = '{bucket.uri}/*', format = '{kind}', compression = '{codec}') AS
                SELECT CAST(position AS STRING) AS n, s
                FROM UNNEST(?) AS s WITH OFFSET AS position ORDER BY position""",
            queryParameters=[parameter],
        )
        files = bucket.files()
        assert [file.name for file in files] == [f"{number:012}" for number in range(len(files))]
        shards = [read_rows(file, kind, codec) for file in files]
        assert [row for shard in shards for row in shard] == [
            {"n": str(n), "s": s} for n, s in enumerate(texts)
        ]
        for file, shard in zip(files, shards, strict=True):
            assert len(shard) == 1 or (shard and file.stat().st_size <= limit)


@pytest.mark.parametrize(("limit", "count"), [(4096, 3000), (300_000, 40_000)])
def test_files_are_filled(start_server, limit, count):
    server = start_server("--export-shard-bytes", limit)
    for kind, codec in CODECS:
        files = Bucket(server, f"{kind}-{codec}").export(digests(count), format=kind, compression=codec)
        assert_digests(files, kind, codec, count)
        assert len(files) > 1 and files[-1].stat().st_size <= limit
        for file, following in zip(files, files[1:], strict=False):
            if kind in ("CSV", "JSON") and codec == "NONE":
                next_row = following.read_bytes().splitlines(keepends=True)[kind == "CSV"]
                assert limit - len(next_row) < file.stat().st_size <= limit
            else:
                assert 0.85 * limit < file.stat().st_size <= limit


@pytest.mark.parametrize(("kind", "codec"), [("CSV", "GZIP"), ("AVRO", "SNAPPY"), ("PARQUET", "SNAPPY")])
def test_a_file_of_many_blocks(bucket, kind, codec):
    [file] = bucket.export(digests(130_000), format=kind, compression=codec)
    assert_digests([file], kind, codec, 130_000)
    if kind == "PARQUET":  # a second reader, which skips row groups by their statistics
        engine = duckdb.connect(config={"autoinstall_known_extensions": False})
        assert engine.execute("SELECT n FROM read_parquet(?) WHERE n > 129999", [str(file)]).fetchall() == [
            (130_000,)
        ]


def test_one_file_may_not_pass_the_limit(start_server):
    bucket = Bucket(start_server(env={"BQEMU_EXPORT_SHARD_THRESHOLD_BYTES": "8"}))
    bucket.export(f"SELECT n FROM {numbers(3)}", "fits.csv")
    before = tree(bucket.folder)
    message = refusal(bucket.export, f"SELECT n FROM {numbers(4)}", "large.csv").message
    assert "too large to be exported to a single file" in message and "gs://bucket/large.csv" in message
    assert tree(bucket.folder) == before


def test_overwrite_deletes_nothing(start_server):
    bucket = Bucket(start_server("--export-shard-bytes", 2))
    bucket.export(f"SELECT n FROM {numbers(3)} ORDER BY n", header=False)
    files = bucket.export("SELECT 9", header=False, overwrite=True)
    assert [file.read_text() for file in files] == ["9\n", "2\n", "3\n"]


def test_a_later_shard_that_exists_fails_the_whole_export(start_server):
    bucket = Bucket(start_server("--export-shard-bytes", 2))
    bucket.folder.mkdir(parents=True)
    (bucket.folder / "part-000000000002").write_text("old")
    assert "part-000000000002" in refusal(bucket.export, f"SELECT n FROM {numbers(3)}", header=False).message
    assert tree(bucket.folder) == {"part-000000000002": b"old"}


def test_memory_does_not_grow_with_the_rows(start_server):
    server = start_server()
    query = f"SELECT CONCAT(REPEAT('x', 200), CAST(n AS STRING)) AS s FROM {thousands(1500)}"
    before = peak_memory(server)
    [file] = Bucket(server).export(query)
    size = file.stat().st_size
    file.unlink()
    assert peak_memory(server) - before < size / 2
