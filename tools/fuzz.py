"""Runs fuzz targets, starting from the inputs in tests/fuzz. An input that finds a fault is saved there."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INPUTS = ROOT / "tests/fuzz"
BUILD = ROOT / "build/asan"


def add_sql_tests(corpus: Path) -> None:
    cases = (case for file in (ROOT / "tests/sql").rglob("*.sql") for case in file.read_text().split("\n\n"))
    for number, case in enumerate(cases):
        (corpus / f"test-{number}").write_text(case.partition("\n--")[0])


def finds_nothing(target: str, seconds: int) -> bool:
    corpus = BUILD / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    if target == "sql":
        add_sql_tests(corpus)
    options = [
        f"-max_total_time={seconds}",
        "-max_len=4096",
        "-timeout=20",
        "-print_final_stats=1",
        "-verbosity=0",
    ]
    command = [str(BUILD / "nearquery_fuzzer"), *options, f"-artifact_prefix={INPUTS / target}/"]
    print(f"== {target}", flush=True)
    environment = os.environ | {"NEARQUERY_FUZZ_TARGET": target}
    return subprocess.run([*command, corpus, INPUTS / target], env=environment, check=False).returncode == 0


def main() -> int:
    targets = sorted(folder.name for folder in INPUTS.iterdir() if folder.is_dir())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", action="append", choices=targets, help="run only this one; repeatable")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    args = parser.parse_args()
    failed = [target for target in args.target or targets if not finds_nothing(target, args.seconds)]
    print(f"Faults in: {', '.join(failed)}" if failed else "No faults.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
