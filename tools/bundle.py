"""Copies the program and all that it needs but glibc into one folder, which runs from anywhere."""

import argparse
import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# Compiled into the program, or data, so that no library's file leads to them.
OTHER_PACKAGES = {"cli11", "cpp-httplib", "eigen", "libboost-headers", "nlohmann_json", "quickjs", "tzdata"}
LICENSE_INDEX = """Nearquery's own licence is ../LICENSE. These come with it, changed only by the removal of
their debugging symbols. DuckDB and the console's libraries are from npm.
The others are conda-forge's builds, whose recipes name their source code.

"""


def libraries_of(binary: Path) -> dict[str, Path]:
    """By the name that the loader asks for."""
    listing = subprocess.run(["ldd", binary], capture_output=True, text=True, check=True).stdout
    if "not found" in listing:
        raise SystemExit(f"{binary} lacks a library:\n{listing}")
    return {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (.+) \(0x", listing)}


def packages_of(prefix: Path, libraries: set[Path]) -> list[dict[str, Any]]:
    """Conda's records of the packages that the libraries are from."""
    wanted = {str(library.relative_to(prefix)) for library in libraries if library.is_relative_to(prefix)}
    records = (json.loads(file.read_text()) for file in sorted(prefix.glob("conda-meta/*.json")))
    return [r for r in records if r["name"] in OTHER_PACKAGES or not wanted.isdisjoint(r["files"])]


def console_libraries(build: Path) -> set[Path]:
    """The folders of the npm packages that have code in the console's page."""
    outputs = json.loads((build / "console/inputs.json").read_text())["outputs"].values()
    files = (file for output in outputs for file, use in output["inputs"].items() if use["bytesInOutput"])
    folders = (re.match(r".*node_modules/(@[^/]+/)?[^/]+", file) for file in files)
    return {build / folder[0] for folder in folders if folder}


def copy_npm_license(library: Path, folder: Path) -> str:
    """Returns its line in the index."""
    package = json.loads((library / "package.json").read_text())
    name = f"{package['name'].lstrip('@').replace('/', '-')}-{package['version']}"
    texts = list(library.glob("licen[cs]e*", case_sensitive=False))
    if not texts:
        raise SystemExit(f"No licence in {library}.")
    (folder / name).mkdir(exist_ok=True)
    for text in texts:
        shutil.copy(text, folder / name)
    return f"{name}: {package['license']}"


def copy_licenses(
    packages: list[dict[str, Any]], npm_libraries: set[Path], duckdb_license: Path, folder: Path
) -> None:
    (folder / "duckdb").mkdir(parents=True)
    shutil.copy(duckdb_license, folder / "duckdb")
    lines = {"duckdb: MIT", *(copy_npm_license(library, folder) for library in npm_libraries)}
    for package in packages:
        name = f"{package['name']}-{package['version']}"
        unpacked = Path(package["extracted_package_dir"])
        texts = list(unpacked.glob("*/licenses"))  # info/ or share/
        if not texts:
            raise SystemExit(f"No licence in {unpacked}. If conda's cache was cleaned, remove ./dev's too.")
        for place in texts:
            shutil.copytree(place, folder / name, dirs_exist_ok=True)
        lines.add(f"{name}: {package['license']}")
    (folder / "README").write_text(LICENSE_INDEX + "".join(f"{line}\n" for line in sorted(lines)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--duckdb", type=Path, required=True, help="the folder of its library")
    parser.add_argument("--duckdb-license", type=Path, required=True)
    parser.add_argument("--environments", type=Path, nargs="+", required=True)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    environments = [prefix.resolve() for prefix in args.environments]
    shutil.rmtree(args.out, ignore_errors=True)
    (args.out / "lib").mkdir(parents=True)

    # Where two environments have a library of one name, a process holds the program's.
    libraries: dict[str, Path] = {}
    for binary in args.build / "nearquery", *sorted(args.build.glob("libnearquery_*.so")):
        libraries = libraries_of(binary) | libraries
        copy = shutil.copy(binary, args.out)
        # An RPATH, unlike a RUNPATH, outranks the user's LD_LIBRARY_PATH and serves the libraries' needs too.
        subprocess.run(["patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/lib", copy], check=True)
    strip = next(environments[0].glob("bin/*-conda-linux-gnu-strip"))
    for name, library in libraries.items():
        if any(library.is_relative_to(folder) for folder in [*environments, args.duckdb.resolve()]):
            subprocess.run([strip, "--strip-unneeded", library, "-o", args.out / "lib" / name], check=True)

    shutil.copytree(args.build / "zoneinfo", args.out / "zoneinfo")
    shutil.copy(ROOT / "LICENSE", args.out)
    packages = [
        package for prefix in environments for package in packages_of(prefix, set(libraries.values()))
    ]
    copy_licenses(packages, console_libraries(args.build), args.duckdb_license, args.out / "licenses")
    # GCC's libraries come with their exception to the GPL, but without its text.
    ccache = json.loads(next(environments[0].glob("conda-meta/ccache-*.json")).read_text())
    shutil.copy(Path(ccache["extracted_package_dir"], "info/licenses/GPL-3.0.txt"), args.out / "licenses")


if __name__ == "__main__":
    main()
