"""Installs the conda packages that an environment file lists. It runs on the machine's own Python."""

import argparse
import asyncio
import os
import platform
import sys
from pathlib import Path

import yaml
from rattler import (
    Client,
    Gateway,
    Override,
    Version,
    VirtualPackage,
    VirtualPackageOverrides,
    install,
    solve,
)
from rattler.exceptions import GatewayError, InstallerError, SolverError
from rattler.networking import RetryMiddleware

# What is built needs no newer glibc than this, however new the machine that builds it.
GLIBC = Version("2.34")


async def create(file: Path, prefix: Path, downloads: Path) -> None:
    environment = yaml.safe_load(file.read_text())
    client = Client([RetryMiddleware()])
    glibc = Override.string(str(min(GLIBC, Version(platform.libc_ver()[1]))))
    packages = await solve(
        [channel for channel in environment["channels"] if channel != "nodefaults"],
        environment["dependencies"],
        gateway=Gateway(downloads / "indexes", client=client, show_progress=True),
        virtual_packages=VirtualPackage.detect(VirtualPackageOverrides(libc=glibc)),
        add_pip_as_python_dependency=True,
    )
    megabytes = sum(package.size or 0 for package in packages) // 10**6
    print(f"  {len(packages)} packages, {megabytes} MB at most to download", flush=True)
    await install(packages, prefix, cache_dir=downloads / "packages", client=client)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--downloads", type=Path, required=True, help="keeps them, so that a later run goes on"
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("prefix", type=Path)
    args = parser.parse_args()
    try:
        asyncio.run(create(args.file, args.prefix, args.downloads))
    except (GatewayError, InstallerError, SolverError) as error:
        print(f"Could not install {args.file}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    # Rattler's threads cannot be joined, and may crash if they call into a Python that is shutting down.
    os._exit(main())
