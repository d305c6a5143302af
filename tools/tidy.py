"""Runs clang-tidy on the C++ files that have changed since they last passed."""

import argparse
import hashlib
import itertools
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BATCH_FILES = 12
# These see only the file that clang-tidy is given, or would object to the batch itself.
CHECKS_OF_ONE_FILE = [
    "bugprone-suspicious-include",
    "misc-unused-using-decls",
    "readability-duplicate-include",
]


def fingerprint(source: Path) -> str:
    """Covers the settings, the file, and the headers of its own folder that it includes."""
    included = (ROOT / "src" / name for name in re.findall(r'#include "(.+)"', source.read_text()))
    headers = [header for header in included if header.parent == source.parent]
    return hashlib.sha256(
        b"".join(f.read_bytes() for f in [ROOT / ".clang-tidy", source, *headers])
    ).hexdigest()


def clang_flags(toolchain: Path) -> list[str]:
    """The toolchain's standard library, and one choice for each setting that a precompiled header fixes."""
    gcc = next(toolchain.glob("lib/gcc/*/*/crtbegin.o")).parent
    sysroot = next(toolchain.glob("*/sysroot"))
    return [
        f"--gcc-install-dir={gcc}",
        f"--sysroot={sysroot}",
        f"-idirafter{toolchain}/include",  # which the toolchain's GCC finds by itself
        *["-O1", "-fPIC", "-fvisibility=default", "-Wno-unknown-warning-option", "-Wno-error"],
    ]


def precompile_common_headers(build: Path, flags: list[str]) -> Path:
    """Parsing them takes most of the time for a file."""
    header, precompiled = build / "common_headers.h", build / "common_headers.pch"
    language = ["--no-default-config", "-xc++-header", "-std=gnu++20", "-DNDEBUG", "-DFMT_SHARED"]
    subprocess.run(
        ["clang", *language, *flags, "-fpch-instantiate-templates", header, "-o", precompiled], check=True
    )
    return precompiled


def batches(sources: list[Path], commands: dict[Path, str]) -> list[list[Path]]:
    """Files of one folder that are compiled with the same flags, the largest batches first."""
    alike = defaultdict(list)
    for source in sources:
        alike[source.parent, commands[source].split(" -o ")[0]].append(source)
    cut = [list(batch) for files in alike.values() for batch in itertools.batched(files, BATCH_FILES)]
    return sorted(cut, key=len, reverse=True)


def findings(command: list[str], checks: list[str], source: Path, *others: Path) -> str:
    """Empty if they are clean."""
    includes = [f"--extra-arg={flag}" for other in others for flag in ("-include", other)]
    result = subprocess.run(
        [*command, f"--checks={','.join(checks)}", *includes, source],
        capture_output=True,
        text=True,
        check=False,
    )
    return "" if result.returncode == 0 else result.stdout or result.stderr or f"{source}: clang-tidy died"


def clean_files(command: list[str], batch: list[Path]) -> Iterator[Path]:
    """Most of a file's time goes on walking its headers, which a batch does once.

    Each file is still parsed alone. If the batch has a finding, each file alone gets every check.
    """
    is_clean = len(batch) > 1 and not findings(command, [f"-{check}" for check in CHECKS_OF_ONE_FILE], *batch)
    for source in batch:
        if found := findings(command, ["-*", *CHECKS_OF_ONE_FILE] if is_clean else [], source):
            print(found, flush=True)
        else:
            yield source


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--toolchain", type=Path, required=True)
    parser.add_argument("--passed", type=Path, required=True, help="folder that remembers what passed")
    parser.add_argument("paths", type=Path, nargs="*", default=[ROOT / "src"], help="files or folders")
    args = parser.parse_args()
    args.passed.mkdir(parents=True, exist_ok=True)
    compiled = json.loads((args.build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in compiled}
    sources = sorted(f for f in commands if any(f.is_relative_to(path.resolve()) for path in args.paths))
    stamps = {source: args.passed / fingerprint(source) for source in sources}
    flags = clang_flags(args.toolchain)
    flags += ["-include-pch", str(precompile_common_headers(args.build, flags))]
    command = ["clang-tidy", "--quiet", "-p", str(args.build), *(f"--extra-arg={flag}" for flag in flags)]

    def check(batch: list[Path]) -> None:
        for source in clean_files(command, batch):
            stamps[source].touch()

    with ThreadPoolExecutor(int(os.environ.get("NEARQUERY_BUILD_JOBS", os.cpu_count() or 1))) as pool:
        list(pool.map(check, batches([f for f in sources if not stamps[f].exists()], commands)))
    clean = sum(stamp.exists() for stamp in stamps.values())
    print(f"clang-tidy: {clean} of {len(sources)} files are clean")
    return 0 if clean == len(sources) else 1


if __name__ == "__main__":
    sys.exit(main())
