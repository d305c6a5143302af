"""Runs the black-box suites, which live outside the project, against the lists of known failures."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build/release/nearquery"
KNOWN_FAILURES = ROOT / "tests/conformance"
SUITES = [
    "recorded",
    "googlesql",
    "rest",
    "storage",
    "reported",
    "field",
    "strict",
    "stress",
    "endurance",
    "bigrquery",
]
OTHER_CASES = ["field", "strict"]  # which reported.py runs
# It compares two times taken a minute apart, between which a shared machine's speed can halve. A server that really
# slows down fails every try.
TIMED_CASE, TIMED_TRIES = "soak/cycles", 3


def command(suite: str, shared: Path, endpoint: str, grpc: str, gcs_root: Path) -> list[str | Path]:
    if suite == "bigrquery":  # has no list: every check must pass
        return [os.environ["RSCRIPT"], shared / "clients/bigrquery_jobs.R", endpoint]
    runner = "reported" if suite in OTHER_CASES else suite
    script: list[str | Path] = [sys.executable, "-B", shared / f"conformance/{runner}.py"]
    script += ["--known-failures", KNOWN_FAILURES / f"{suite}.txt"]
    if suite in ("stress", "endurance"):
        flags = "--port {port} --grpc-port {grpc_port} --data-dir {data_dir} --gcs-root {gcs_root}"
        return [*script, "--server", f"'{PROGRAM}' serve {flags}"]
    if suite in OTHER_CASES:
        script += ["--cases", shared / "conformance/cases" / suite]
    if runner in ("rest", "reported"):
        script += ["--gcs-root", gcs_root]
    if suite == "storage":
        script += ["--grpc", grpc]
    return [*script, "--endpoint", endpoint]


def succeeds(script: list[str | Path], options: list[str]) -> bool:
    for _ in range(TIMED_TRIES):
        run = subprocess.run([*script, *options], stdout=subprocess.PIPE, text=True, check=False)
        print(run.stdout, end="", flush=True)
        if re.findall(r"^newly failing: (\S+):", run.stdout, re.MULTILINE) != [TIMED_CASE]:
            break
        options = ["--only", TIMED_CASE]
    return run.returncode == 0


def passes(suite: str, shared: Path, options: list[str]) -> bool:
    """Runs one suite on a server of its own."""
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w+") as log:
        gcs_root = Path(scratch, "gcs")
        flags = ["--port", "0", "--grpc-port", "0", *(["--strict"] if suite == "strict" else [])]
        server = subprocess.Popen([PROGRAM, "serve", "--gcs-root", gcs_root, *flags], stderr=log)
        try:
            grpc, endpoint = wait_for_addresses(server, Path(log.name))
            print(f"== {suite}", flush=True)
            return succeeds(command(suite, shared, endpoint, grpc, gcs_root), options)
        finally:
            server.kill()
            server.wait()


def wait_for_addresses(server: subprocess.Popen[bytes], log: Path) -> tuple[str, str]:
    while not (found := re.search(r"Storage API on (\S+)\n.*Listening on (\S+)\n", log.read_text())):
        try:
            server.wait(0.05)
        except subprocess.TimeoutExpired:
            continue
        sys.exit(f"The server did not start: {log.read_text()}")
    return found[1], found[2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the suites.")
    parser.add_argument(
        "--shared", type=Path, default=ROOT.parent / "shared", help="the folder of the suites"
    )
    parser.add_argument("--suite", action="append", choices=SUITES, help="run only this one; repeatable")
    args, options = parser.parse_known_args()
    failed = [suite for suite in args.suite or SUITES if not passes(suite, args.shared, options)]
    print(f"Failed: {', '.join(failed)}" if failed else "Every suite is as its list says.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
