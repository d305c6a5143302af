"""Rewrites the tables of the manual that come from the code. Each follows a line <!-- generated: NAME -->."""

import argparse
import re
import sys
from pathlib import Path

from manual import flags, limits, refusals
from manual.source import ROOT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a page is stale")
    args = parser.parse_args()
    tables = {
        "flags of the server": flags.of_the_server(args.program),
        "flags of other commands": flags.of_other_commands(args.program),
        "limits": limits.refused(),
        "what is kept": limits.kept(),
        "refusals": refusals.listed(),
    }
    stale = False
    for page in sorted(ROOT.glob("docs/*.md")):
        old = page.read_text()
        new = re.sub(
            r"(<!-- generated: (.+) -->\n)\n?(\|.*\n)*\n?", lambda at: f"{at[1]}\n{tables.pop(at[2])}\n", old
        )
        if new != old and args.check:
            print(f"docs/{page.name} is stale: run ./dev docs")
            stale = True
        elif new != old:
            page.write_text(new)
    if tables:
        print(f"No page has the table of: {', '.join(tables)}")
    return 1 if stale or tables else 0


if __name__ == "__main__":
    sys.exit(main())
