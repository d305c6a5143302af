"""Runs clang-tidy on the C++ files that have changed since they last passed."""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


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


def passes(source: Path, args: argparse.Namespace, flags: list[str]) -> bool:
    stamp = args.passed / fingerprint(source)
    if stamp.exists():
        return True
    command = ["clang-tidy", "--quiet", "-p", args.build, *(f"--extra-arg={flag}" for flag in flags), source]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--toolchain", type=Path, required=True)
    parser.add_argument("--passed", type=Path, required=True, help="folder that remembers what passed")
    parser.add_argument("paths", type=Path, nargs="*", default=[ROOT / "src"], help="files or folders")
    args = parser.parse_args()
    args.passed.mkdir(parents=True, exist_ok=True)
    compiled = {
        Path(entry["file"]) for entry in json.loads((args.build / "compile_commands.json").read_text())
    }
    sources = sorted(f for f in compiled if any(f.is_relative_to(path.resolve()) for path in args.paths))
    flags = clang_flags(args.toolchain)
    flags += ["-include-pch", str(precompile_common_headers(args.build, flags))]
    with ThreadPoolExecutor(int(os.environ.get("NEARQUERY_BUILD_JOBS", os.cpu_count() or 1))) as pool:
        results = list(pool.map(lambda source: passes(source, args, flags), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
