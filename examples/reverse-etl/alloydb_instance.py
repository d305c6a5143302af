"""Lets a PostgreSQL server stand in for an AlloyDB instance."""

import contextlib
import json
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator

from scratch_postgres import Postgres

LOCATION = "projects/demo/locations/us-central1"
INSTANCE = f"{LOCATION}/clusters/shop/instances/primary"


@contextlib.contextmanager
def nearquery(program: str, postgres: Postgres) -> Iterator[str]:
    """Runs a server that finds the AlloyDB instance at our PostgreSQL, and gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    mapping = f"{INSTANCE}={postgres.host}:{postgres.port}"
    with subprocess.Popen(
        [program, "serve", "--port", str(port), "--grpc-port", "0", "--postgres-address", mapping]
    ) as server:
        try:
            while True:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                if server.poll() is not None:
                    sys.exit("nearquery did not start")
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def create_connection(endpoint: str, postgres: Postgres) -> None:
    """Sends the definition that production would use: it holds no local address."""
    configuration = {
        "connectorId": "google-alloydb",
        "asset": {
            "database": postgres.database,
            "googleCloudResource": f"//alloydb.googleapis.com/{INSTANCE}",
        },
        "authentication": {
            "usernamePassword": {"username": postgres.user, "password": {"plaintext": postgres.password}}
        },
    }
    request = urllib.request.Request(
        f"{endpoint}/v1/{LOCATION}/connections?connectionId=shop",
        json.dumps({"configuration": configuration}).encode(),
        {"Content-Type": "application/json"},
    )
    urllib.request.urlopen(request).close()
