"""Builds the program and puts it in the wheel. Hatchling runs this for `pip install` and `./dev package`."""

import os
import platform
import re
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def least_glibc(bundle: Path) -> int:
    """The minor version of the newest symbol that is needed."""
    binaries = [bundle / "nearquery", *bundle.rglob("*.so*")]
    return max(int(minor) for file in binaries for minor in re.findall(rb"GLIBC_2\.(\d+)", file.read_bytes()))


class BundleHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # pip's build environment is not meant for the Pythons that ./dev runs.
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        subprocess.run([Path(self.root, "dev"), "bundle"], env=environment, check=True)
        bundle = Path(self.root, "build/bundle")
        build_data["force_include"][str(bundle)] = "nearquery/bundle"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-manylinux_2_{least_glibc(bundle)}_{platform.machine()}"
