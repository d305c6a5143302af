"""Lists every constant of src/base/limits.h, and each other one that has one of these comments above it:

// Limit: WHAT              more is refused
// Google's limit: WHAT     the same, and Google has it too
// Kept: WHAT               past it, the oldest goes
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from manual.source import area_of, sources, table_by_area

CENTRAL = Path("base/limits.h")
MARK = r"// (?P<kind>Limit|Google's limit|Kept): (?P<what>.+)\n *"
CONSTANT = (
    r"(?:\w+ )*constexpr (?P<type>\S+) k(?P<name>\w+)(?: = |\{)(?P<value>[^;]+?)\}?;(?: +// (?P<remark>.+))?"
)


class Limit(NamedTuple):
    kind: str
    area: str
    what: str
    amount: str


def number(expression: str) -> int:
    """Of a product of numbers and kMiB, which may be shifted."""
    plain = re.sub(r"\w+\{|[}']", "", re.sub(r"(limits::)?kMiB", str(1 << 20), expression))
    product, _, shift = plain.partition("<<")
    return math.prod(int(factor) for factor in product.split("*")) << int(shift or 0)


def amount(constant: re.Match[str]) -> str:
    value = number(constant["value"])
    if constant["type"].startswith("std::chrono::"):
        return f"{value:,} {constant['type'].removeprefix('std::chrono::')}"
    if not constant["name"].endswith(("Bytes", "Memory")):
        return f"{value:,}"
    for unit, size in ("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10):
        if value % size == 0:
            return f"{value // size:,} {unit}"
    return f"{value:,} bytes"


def limit_of(constant: re.Match[str], area: str) -> Limit:
    words = re.sub(r"\B(?=[A-Z])", " ", constant["name"]).capitalize()
    what = constant["what"] or ": ".join(filter(None, [words, constant["remark"]]))
    return Limit(constant["kind"] or "Limit", area, what[0].upper() + what[1:], amount(constant))


def central_limits(text: str) -> Iterator[Limit]:
    """A comment that starts a paragraph names an area. One that is a sentence starts constants that users never meet."""
    area = ""
    for paragraph in text.split("\n\n"):
        if not re.match(MARK, paragraph) and (heading := re.match("// (.+)", paragraph)):
            area = "" if heading[1].endswith(".") else heading[1]
        if area:
            yield from (limit_of(found, area) for found in re.finditer(f"(?:{MARK})?{CONSTANT}", paragraph))


def all_limits() -> Iterator[Limit]:
    texts = dict(sources())
    yield from central_limits(texts.pop(CENTRAL))
    for path, text in texts.items():
        found = list(re.finditer(MARK + CONSTANT, text))
        if len(found) != len(re.findall(MARK, text)):
            raise SystemExit(f"src/{path}: the comment of a limit has no constant below it.")
        yield from (limit_of(constant, area_of(path)) for constant in found)


def refused() -> str:
    rows = (
        (each.area, each.what, each.amount + ("" if each.kind == "Limit" else " ●"))
        for each in all_limits()
        if each.kind != "Kept"
    )
    return table_by_area(["What", "At most"], rows)


def kept() -> str:
    return table_by_area(["What", "Bound"], (each[1:] for each in all_limits() if each.kind == "Kept"))
