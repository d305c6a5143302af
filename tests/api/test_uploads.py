import io
import json
from datetime import UTC, date, datetime

import pandas
import pytest
import requests
from google.cloud import bigquery

CSV = b"1,Ann\r\n2,--cut\r\n"
ROWS = [(1, "Ann"), (2, "--cut")]


@pytest.fixture
def job(loader):
    fields = [{"name": "id", "type": "INT64"}, {"name": "name", "type": "STRING"}]
    return {"configuration": {"load": {"destinationTable": loader.reference, "schema": {"fields": fields}}}}


def start(loader, kind, **arguments):
    url = f"{loader.server.url}/upload/bigquery/v2/projects/{loader.reference['projectId']}/jobs"
    return requests.post(url, params={"uploadType": kind}, **arguments)


def put(location, data, content_range=None):
    headers = {"Content-Range": content_range} if content_range else {}
    return requests.put(location, data=data, headers=headers, allow_redirects=False)


def loaded(loader, reply):
    assert reply.status_code == 200, reply.text
    assert "errorResult" not in loader.server.wait(reply.json())["status"]
    return loader.read()


@pytest.mark.parametrize("size", [None, len(CSV)])
def test_the_python_client_uploads_a_file(loader, size):
    config = bigquery.LoadJobConfig(autodetect=True)
    job = loader.client.load_table_from_file(
        io.BytesIO(CSV), loader.name, size=size, job_config=config, job_id_prefix="mine"
    )
    assert (job.result().output_rows, job.input_file_bytes, job.job_id[:4]) == (2, len(CSV), "mine")
    assert loader.read() == ROWS


def test_the_python_client_uploads_frames_and_dicts(loader):
    row = (1, date(2024, 1, 2), datetime(2024, 1, 2, 3), datetime(2024, 1, 2, 3, tzinfo=UTC), ["a"])
    frame = pandas.DataFrame([row], columns=["n", "d", "dt", "ts", "l"])
    loader.client.load_table_from_dataframe(frame, loader.name).result()
    loader.client.load_table_from_json([{"n": 2}], loader.name).result()
    assert loader.read() == [row, (2, None, None, None, [])]


@pytest.mark.parametrize(
    ("boundary", "newline", "ending"),
    [('"cut"', b"\r\n", b"\r\n"), ("cut", b"\r\n", b""), ("'cut'", b"\n", b"\n")],
)
def test_multipart_bodies_of_each_client(loader, job, boundary, newline, ending):
    lines = [b"--cut", b"content-type: application/json", b"", json.dumps(job).encode(), b"--cut"]
    lines += [b"Content-Type: */*", b"Content-Transfer-Encoding: binary", b"", CSV, b"--cut--"]
    body = newline.join(lines) + ending
    pieces = (body[i : i + 7] for i in range(0, len(body), 7))
    headers = {"Content-Type": f"multipart/related; boundary={boundary}"}
    assert loaded(loader, start(loader, "multipart", data=pieces, headers=headers)) == ROWS
    cut_short = start(loader, "multipart", data=body[:-12], headers=headers)
    assert (cut_short.status_code, loader.read()) == (400, ROWS)


@pytest.mark.parametrize("content_range", [None, f"bytes 0-{len(CSV) - 1}/{len(CSV)}"])
def test_resumable_in_one_request(loader, job, content_range):
    location = start(loader, "resumable", json=job).headers["Location"]
    assert loaded(loader, put(location, CSV, content_range)) == ROWS


def test_resumable_in_chunks_with_repeats(loader, job):
    location = start(loader, "resumable", json=job).headers["Location"]
    assert "Range" not in put(location, b"", "bytes */*").headers
    first = put(location, CSV[:5], "bytes 0-4/*")
    assert (first.status_code, first.headers["Range"], "Location" in first.headers) == (
        308,
        "bytes=0-4",
        False,
    )
    assert put(location, CSV[8:], f"bytes 8-{len(CSV) - 1}/*").status_code == 400
    assert put(location, b"xx", "bytes 5-9/*").status_code == 400
    assert put(location, CSV[3:], f"bytes 3-{len(CSV) - 1}/*").status_code == 308
    for _ in range(2):
        assert loaded(loader, put(location, b"", f"bytes */{len(CSV)}")) == ROWS


def test_an_empty_upload_makes_an_empty_table(loader, job):
    location = start(loader, "resumable", json=job).headers["Location"]
    assert loaded(loader, put(location, b"", "bytes */0")) == []


def test_a_cancelled_upload_is_gone(loader, job):
    location = start(loader, "resumable", json=job).headers["Location"]
    assert requests.delete(location).status_code == 499
    assert put(location, CSV).status_code == 404


def test_an_upload_may_be_larger_than_other_requests(loader):
    data = io.BytesIO((b"1," + b"x" * 998 + b"\n") * 15_000)
    job = loader.client.load_table_from_file(
        data, loader.name, job_config=bigquery.LoadJobConfig(autodetect=True)
    )
    assert job.result().output_rows == 15_000
