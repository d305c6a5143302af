"""Lists the flags that the program's --help gives."""

import re
import subprocess
from pathlib import Path

from manual.source import table

HELP_COLUMN = 30


def section(program: Path, title: str, *command: str) -> str:
    text = subprocess.run([program, *command, "--help"], capture_output=True, text=True, check=True).stdout
    return text.partition(f"{title}:\n")[2].partition("\n\n")[0]


def as_markdown(text: str) -> str:
    return re.sub(r"--[a-z][\w-]*|\w+://\S*[\w/]|\w+://|\S*/\S*", r"`\g<0>`", text)


def flags_of(program: Path, command: str) -> dict[str, tuple[str, str]]:
    """By name, how each is written and what it means."""
    flags = {}
    for entry in re.split(r"\n(?= {,10}-)", section(program, "OPTIONS", command)):
        first, *rest = entry.splitlines()
        # The meaning starts on the next line if the flag reaches into its column.
        cut = len(first) if first.endswith(" ") else HELP_COLUMN
        name, value, choices, default = re.findall(
            r"(--[\w-]+) ?((?:[A-Z=](?![a-z])|:(?!\{))*)(?::\{(.*?)\})?(?: \[(.*?)\])?", first[:cut]
        )[0]
        meaning = as_markdown(" ".join(" ".join([first[cut:], *rest]).split()))
        if choices:
            meaning += ": " + ", ".join(f"`{choice}`" for choice in choices.split(","))
        if default:
            meaning += f" (default: `{default}`)"
        flags[name] = f"`{name}`" + (f" {value}" if value and not choices else ""), meaning
    del flags["--help"]
    return flags


def of_the_server(program: Path) -> str:
    return table(["Flag", "Meaning"], flags_of(program, "serve").values())


def of_other_commands(program: Path) -> str:
    """Those that the server lacks, or has in another sense."""
    server, rows = flags_of(program, "serve"), []
    for command in re.findall(r"^  (\w+)", section(program, "SUBCOMMANDS"), re.M):
        own = [flag for name, flag in flags_of(program, command).items() if flag != server.get(name)]
        rows += [[f"`{command}`" if n == 0 else "", *flag] for n, flag in enumerate(own)]
    return table(["Command", "Flag", "Meaning"], rows)
