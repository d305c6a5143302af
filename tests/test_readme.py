"""Runs what the README shows. `./dev example` is test_quickstart.py, and the wheel is tests/package."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from isolated import run_isolated
from server import PROGRAM

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text()


def test_the_python_sample_prints_the_export(tmp_path):
    [code] = re.findall(r"```python\n(.*?)```", README, re.S)
    printed = run_isolated(PROGRAM, "exec", "--", sys.executable, "-c", code, cwd=tmp_path).stdout
    assert printed.split() == ["id,total", "1,2.5", "2,5", "3,7.5"]


def test_the_query_prints_its_rows(run):
    [arguments] = re.findall(r"^\./dev run (query .*)", README, re.M)
    assert re.findall(r"(\w+) +\| +(\d)", run(*shlex.split(arguments)).stdout) == [
        ("near", "4"),
        ("query", "5"),
    ]


def test_every_dev_command_in_the_docs_exists():
    known = re.findall(r"^\./dev (\w+)", subprocess.check_output([ROOT / "dev", "help"], text=True), re.M)
    pages = README + "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    assert set(re.findall(r"\./dev (\w+)", pages)) <= {*known, "help"}


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_in_the_docs_leads_to_a_file_and_its_heading():
    for page in *ROOT.glob("*.md"), *ROOT.glob("docs/*.md"):
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {file}#{anchor}"
