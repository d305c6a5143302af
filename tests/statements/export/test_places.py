"""Where a URI may lead."""

import pytest
from exported import Bucket, refusal, statement, tree


@pytest.fixture
def places(tmp_path):
    folders = {name: tmp_path / name for name in ("temporary", "allowed", "outside")}
    for folder in folders.values():
        folder.mkdir()
    return folders.values()


def test_local_paths(start_server, places):
    _, allowed, _ = places
    server = start_server("--allow-path", allowed)
    for folder in allowed, server.gcs_root:
        server.query(statement(uri=f"file://{folder}/new/a-*.csv"))
        server.query(statement(uri=f"{folder}/new/b.csv"))
        assert tree(folder / "new") == {"a-000000000000.csv": b"n\n1\n", "b.csv": b"n\n1\n"}


def test_no_uri_leaves_the_allowed_folders(start_server, places):
    temporary, allowed, outside = places
    server = start_server("--allow-path", allowed, env={"TMPDIR": str(temporary)})
    (outside / "old").write_text("old")
    (server.gcs_root / "b").mkdir(parents=True)
    for folder in server.gcs_root / "b", allowed:
        (folder / "link").symlink_to(outside)
        (folder / "file").symlink_to(outside / "old")
        (folder / "dangling").symlink_to(outside / "missing")
    (server.gcs_root / "b/allowed").symlink_to(allowed)
    for uri in [
        "gs://b/../../../outside/x",
        "gs://../../outside/x",
        f"gs://{outside}/x",
        "gs://b/link/x",
        "gs://b/file",
        "gs://b/dangling/x",
        "gs://b/allowed/x",
        "gs://b/.nearquery-x",
        f"{outside}/x",
        f"{temporary}/x",
        f"file://{allowed}/../outside/x",
        f"{allowed}/missing/../link/x",
        f"{allowed}/file",
        f"{allowed}-too/x",
        "../outside/x",
    ]:
        assert uri in refusal(server.query, statement(uri=uri, overwrite=True)).message
    assert tree(outside) == {"old": b"old"}


def test_the_data_folder_is_out_of_reach_but_for_its_gcs_root(start_server, tmp_path):
    data = tmp_path / "data"
    server = start_server("--data-dir", data, "--allow-path", tmp_path)
    server.query(statement(uri="gs://b/x"))
    assert (data / "gcs/b/x").exists()
    for uri in f"{data}/x", f"{data}/gcs/../x":
        assert refusal(server.query, statement(uri=uri)).reason == "accessDenied"


def test_cloud_storage_can_be_turned_off(start_server):
    server = start_server("--gcs-root", "")
    assert "--gcs-root" in refusal(server.query, statement(uri="gs://b/*")).message


def test_another_server_as_cloud_storage(server, start_server):
    remote = Bucket(server, "remote")
    remote.folder.mkdir(parents=True)
    near = start_server("--export-shard-bytes", 4, env={"STORAGE_EMULATOR_HOST": server.url})
    export = statement("SELECT n FROM UNNEST([1, 2]) n ORDER BY n", uri="gs://remote/a b/é&?-*")
    near.query(export)
    shards = {"a b": None, "a b/é&?-000000000000": b"n\n1\n", "a b/é&?-000000000001": b"n\n2\n"}
    assert tree(remote.folder) == shards and not near.gcs_root.exists()

    assert "already exists" in refusal(near.query, export).message
    assert "too far" in refusal(near.query, statement("SELECT ERROR('too far')", uri="gs://remote/x")).message
    assert refusal(near.query, statement(uri="gs://no-such-bucket/x")).reason == "notFound"
    assert tree(remote.folder) == shards

    near.query("CREATE SCHEMA d")
    load = {"destinationTable": {"datasetId": "d", "tableId": "t"}, "autodetect": True}
    assert "errorResult" not in near.job({"load": load | {"sourceUris": ["gs://remote/a b/*"]}})["status"]
    assert near.rows("SELECT n FROM d.t ORDER BY n") == [["1"], ["2"]]
    missing = near.job({"load": load | {"sourceUris": ["gs://remote/missing"]}})
    assert missing["status"]["errorResult"]["reason"] == "notFound"


def test_a_failed_upload_takes_back_the_others(server, start_server):
    remote = Bucket(server, "blocked")
    (remote.folder / "000000000001/in-the-way").mkdir(parents=True)
    near = start_server("--export-shard-bytes", 4, env={"STORAGE_EMULATOR_HOST": f"127.0.0.1:{server.port}"})
    error = refusal(near.query, statement("SELECT n FROM UNNEST([1, 2]) n", uri="gs://blocked/*"))
    assert "STORAGE_EMULATOR_HOST" in error.message and remote.files() == []
