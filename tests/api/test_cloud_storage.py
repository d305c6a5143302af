import base64
import hashlib
import io
import random
import uuid

import pytest
import requests
from google.api_core import exceptions
from google.auth.credentials import AnonymousCredentials
from google.cloud import storage

DATA = random.Random(1).randbytes(600_000)


@pytest.fixture
def bucket(loader):
    client = storage.Client("p", AnonymousCredentials(), client_options={"api_endpoint": loader.server.url})
    return client.create_bucket(uuid.uuid4().hex)


def test_buckets(bucket):
    client = bucket.client
    assert bucket.name in [found.name for found in client.list_buckets()]
    with pytest.raises(exceptions.Conflict):
        client.create_bucket(bucket.name)
    with pytest.raises(exceptions.BadRequest):
        client.create_bucket("Not Valid")
    bucket.labels = {"team": "a"}
    bucket.patch()
    assert client.get_bucket(bucket.name).labels == {"team": "a"}
    bucket.blob("a/b").upload_from_string("x")
    with pytest.raises(exceptions.Conflict):
        bucket.delete()
    bucket.delete(force=True)
    assert not bucket.exists()
    with pytest.raises(exceptions.NotFound):
        bucket.blob("a").upload_from_string("x")


@pytest.mark.parametrize("way", ["media", "multipart", "resumable"])
def test_each_way_to_upload(loader, bucket, way):
    name = "földer/a b+%?*.bin"
    if way == "media":
        url = f"{loader.server.url}/upload/storage/v1/b/{bucket.name}/o"
        requests.post(
            url, DATA, params={"uploadType": "media", "name": name}, headers={"Content-Type": "a/b"}
        )
    else:
        size = len(DATA) if way == "multipart" else None
        bucket.blob(name, chunk_size=2**18).upload_from_file(
            io.BytesIO(DATA), size=size, content_type="a/b", checksum="crc32c"
        )
    blob = bucket.get_blob(name)
    assert (blob.size, blob.content_type) == (len(DATA), "a/b")
    assert base64.b64decode(blob.md5_hash) == hashlib.md5(DATA).digest()
    assert blob.download_as_bytes(checksum="crc32c") == DATA
    assert (loader.server.gcs_root / bucket.name / name).read_bytes() == DATA


def test_ranges(bucket):
    blob = bucket.blob("data")
    blob.upload_from_string(DATA)
    assert blob.download_as_bytes(start=5, end=9) == DATA[5:10]
    assert blob.download_as_bytes(start=-4) == DATA[-4:]
    with blob.open("rb", chunk_size=2**18) as file:
        assert b"".join(iter(lambda: file.read(100_000), b"")) == DATA
    with pytest.raises(exceptions.RequestRangeNotSatisfiable):
        blob.download_as_bytes(start=len(DATA))
    blob.upload_from_string(b"")
    assert blob.download_as_bytes() == b""


def test_a_wrong_checksum_stores_nothing(bucket):
    blob = bucket.blob("data")
    blob.md5_hash = base64.b64encode(hashlib.md5(b"other").digest()).decode()
    with pytest.raises(exceptions.BadRequest, match="md5Hash"):
        blob.upload_from_string("x", checksum=None)
    assert not blob.exists()


def test_listing(bucket):
    names = ["a", "b/1", "b/2/x", "b/2/y", "b/3", "c/1"]
    for name in names:
        bucket.blob(name).upload_from_string(name)
    assert [blob.name for blob in bucket.list_blobs(page_size=2)] == names
    listing = bucket.list_blobs(prefix="b/", delimiter="/", page_size=1)
    assert ([blob.name for blob in listing], listing.prefixes) == (["b/1", "b/3"], {"b/2/"})
    assert [blob.name for blob in bucket.list_blobs(start_offset="b/3", end_offset="c/1")] == ["b/3"]


def test_copy_rewrite_compose_patch_and_delete(bucket):
    source = bucket.blob("in/a")
    source.metadata = {"k": "v", "gone": "soon"}
    source.upload_from_string("ab")
    source.metadata = {"gone": None}
    source.patch()
    copy = bucket.copy_blob(source, bucket, "out/b")
    assert (source.metageneration, copy.metadata, copy.download_as_text()) == (2, {"k": "v"}, "ab")
    assert bucket.blob("out/c").rewrite(source) == (None, 2, 2)
    joined = bucket.blob("joined")
    joined.compose([source, copy])
    assert joined.download_as_text() == "abab"
    source.delete()
    with pytest.raises(exceptions.NotFound):
        source.download_as_bytes()


def test_preconditions(bucket):
    blob = bucket.blob("once")
    blob.upload_from_string("a", if_generation_match=0)
    with pytest.raises(exceptions.PreconditionFailed):
        bucket.blob("once").upload_from_string("b", if_generation_match=0)
    with pytest.raises(exceptions.PreconditionFailed):
        blob.delete(if_generation_match=blob.generation + 1)
    assert blob.download_as_text() == "a"


def test_loads_and_exports_share_the_objects(loader, bucket):
    bucket.blob("in.csv").upload_from_string("1\n")
    loader.load({}, "n:INT64", sourceUris=[f"gs://{bucket.name}/in.csv"])
    loader.sql(
        f"EXPORT DATA OPTIONS (uri = 'gs://{bucket.name}/out/*.csv', header = false) AS SELECT n + 1 AS n FROM t"
    )
    assert [blob.download_as_text() for blob in bucket.list_blobs(prefix="out/")] == ["2\n"]


def test_no_name_leaves_the_root(loader, bucket):
    url = f"{loader.server.url}/upload/storage/v1/b/{bucket.name}/o"
    reply = requests.post(url, b"x", params={"uploadType": "media", "name": "../../escaped"})
    assert reply.status_code in (400, 403)
    assert not (loader.server.gcs_root.parent / "escaped").exists()


def test_a_linked_object_is_changed_without_its_target(bucket, loader):
    folder = loader.server.gcs_root / bucket.name
    (folder / "target").write_text("kept")
    for name in "deleted", "replaced", "exported":
        (folder / name).symlink_to("target")
    bucket.blob("deleted").delete()
    bucket.blob("replaced").upload_from_string("new")
    loader.sql(
        f"EXPORT DATA OPTIONS (uri = 'gs://{bucket.name}/exported', overwrite = TRUE) AS SELECT 1 AS n"
    )
    found = {file.name: file.read_text() for file in folder.iterdir()}
    assert found == {"target": "kept", "replaced": "new", "exported": "n\n1\n"}


def test_a_reset_leaves_objects_as_they_are(start_server):
    server = start_server()
    server.call("POST", "/storage/v1/b", {"name": "bucket"})
    server.send("POST", "/upload/storage/v1/b/bucket/o?name=x&contentEncoding=gzip", b"bytes")
    server.send("POST", "/nearquery/v1/reset")
    assert server.call("GET", "/storage/v1/b/bucket/o/x")["contentEncoding"] == "gzip"
