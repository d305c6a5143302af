"""Our TLS clients trust the system's authorities or SSL_CERT_FILE's. tests/package runs this too."""

import contextlib
import dataclasses
import datetime
import ipaddress
import select
import shlex
import socket
import socketserver
import ssl
import subprocess
import threading
from pathlib import Path

import pytest
import server as harness
from alloydb import connect, external
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from scratch_postgres import scratch_postgres
from server import PROGRAM, PROJECT, ApiError

SYSTEM_FILE = Path("/etc/ssl/certs/ca-certificates.crt")
OWN_MOUNTS = ["unshare", "--mount", "--map-root-user"]


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A file with a self-signed certificate for 127.0.0.1, and its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    file = tmp_path_factory.mktemp("tls") / "both.pem"
    file.write_bytes(
        builder.add_extension(address, critical=False).sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return file


@pytest.fixture
def front(certificate):
    """front(port) puts TLS before a server on loopback, and gives its own port."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)

    def start(port, postgres=False):
        def relay(client, *_):
            if postgres:  # whose clients first ask whether they may
                client.recv(8)
                client.sendall(b"S")
            with (
                contextlib.suppress(OSError),
                context.wrap_socket(client, server_side=True) as outer,
                socket.create_connection(("127.0.0.1", port)) as inner,
            ):
                while data := (ready := select.select([outer, inner], [], [])[0][0]).recv(1 << 16):
                    (inner if ready is outer else outer).sendall(data)

        listener = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay))
        listener.daemon_threads = True
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        stack.callback(listener.shutdown)
        return listener.server_address[1]

    with contextlib.ExitStack() as stack:
        yield start


@pytest.fixture(params=["system", "variable", "nobody"])
def truster(request):
    """Who trusts the certificate."""
    return request.param


@pytest.fixture
def program(truster, certificate, tmp_path):
    """Runs the program where the certificate is trusted in that way."""
    command = ["env", "-u", "SSL_CERT_FILE", "-u", "SSL_CERT_DIR"]
    if truster == "variable":
        command.append(f"SSL_CERT_FILE={certificate}")
    elif truster == "system":
        if not SYSTEM_FILE.exists() or subprocess.run([*OWN_MOUNTS, "true"]).returncode != 0:
            pytest.skip("Needs a mount namespace, and authorities where Debian has them")
        command += [
            *OWN_MOUNTS,
            "sh",
            "-c",
            f'mount --bind "$0" {SYSTEM_FILE} && exec "$@"',
            str(certificate),
        ]
    script = tmp_path / "nearquery"
    script.write_text(f'#!/bin/sh\nexec {shlex.join([*command, str(PROGRAM)])} "$@"\n')
    script.chmod(0o755)
    return script


@pytest.fixture
def check(program, truster, tmp_path):
    def run(*arguments, **variables):
        env = {"PATH": "/usr/bin:/bin"} | variables
        result = subprocess.run([program, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True)
        if truster == "nobody":
            assert result.returncode != 0 and "certificate" in result.stderr, result.stderr
        else:
            assert result.returncode == 0, result.stderr

    return run


def test_an_endpoint(check, front, server):
    check("query", f"--endpoint=https://127.0.0.1:{front(server.port)}", "SELECT 1")


def test_pull(check, front, server, dataset):
    check("pull", f"--from=https://127.0.0.1:{front(server.port)}", "--out=seeds", f"{PROJECT}.{dataset}")


def test_a_storage_server(check, front, server, dataset):
    (server.gcs_root / dataset).mkdir(parents=True)
    sql = f"EXPORT DATA OPTIONS (uri = 'gs://{dataset}/*', format = 'CSV') AS SELECT 1 AS n"
    check("query", sql, STORAGE_EMULATOR_HOST=f"https://127.0.0.1:{front(server.port)}")


@pytest.fixture(scope="module")
def postgres():
    with scratch_postgres() as running:
        yield running


def test_postgres(program, truster, front, postgres, start_server, monkeypatch):
    monkeypatch.setattr(harness, "PROGRAM", program)
    running = start_server()
    secured = dataclasses.replace(postgres, port=front(postgres.port, postgres=True))
    name = connect(running, secured, tls={"mode": "ENCRYPT_VERIFY_CA_AND_HOST"})
    refusal = (
        pytest.raises(ApiError, match="certificate") if truster == "nobody" else contextlib.nullcontext()
    )
    with refusal:
        assert running.rows("FROM " + external(name, "SELECT 1 AS n")) == [["1"]]
