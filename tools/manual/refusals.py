"""Lists what Unsupported, RefuseMembers and kRefused refuse, and what each comment `// Refuses: WHAT` says.

Such a comment stands in for the call of Unsupported that follows it, whose words may be known only at run time.
"""

import re
from collections.abc import Iterator

from manual.source import area_of, sources, table_by_area

# They refuse what other files name.
HELPERS = {"base/error.h", "base/error.cc", "base/json_fields.cc", "warehouse/options/option_schema.cc"}
STRING = r'"((?:[^"\\]|\\.)*)"'
COMMENT = r"// Refuses: (.+\n(?: *// (?!Refuses:).+\n)*)"
# A loop over names, of which each is refused in the same words.
LOOP = r"for \([^:)]*(?:::)?\w* \w+ :\s*\{([^}]*)\}\) \{[^;]*$"


def names(listed: str) -> str:
    quoted = [f"`{name}`" for name in re.findall(STRING, listed)]
    return " or ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))


def words_of(argument: str) -> str:
    """The text that an expression makes, with {} for each part that varies."""
    if formatted := re.match(rf"fmt::format\(\s*{STRING}", argument):
        return formatted[1]
    parts = re.match(rf"([^\",]*)(?:{STRING}(\s*\+)?)?", argument)
    assert parts
    return ("{}" if parts[1] else "") + (parts[2] or "") + ("{}" if parts[3] else "")


def refusals_in(text: str) -> Iterator[str]:
    yield from (re.sub(r"\n *// ", " ", comment).strip() for comment in re.findall(COMMENT, text))
    for call in re.finditer(r"\bUnsupported\(\s*([^;]*);", text):
        before = text[: call.start()]
        if not re.search(COMMENT + "[^;]*$", before):
            loop = re.search(LOOP, before)
            yield words_of(call[1]).replace("{}", names(loop[1]) if loop else "…").replace("\\\\", "\\")
    for owner, keys in re.findall(rf"RefuseMembers\([^;\"]*{STRING},\s*\{{([^}}]*)\}}", text):
        yield f"{owner} with {names(keys)}"
    if options := re.findall(r'("\w+"), kRefused\}', text):
        yield f"The option {names(''.join(options))}"


def as_markdown(refusal: str) -> str:
    """Quotes the names of fields, and starts with a capital."""
    text = re.sub(r"`.*?`|\(.*?\)|\b([a-z]+[A-Z_.]\w+)", lambda at: f"`{at[1]}`" if at[1] else at[0], refusal)
    return text[0].upper() + text[1:]


def listed() -> str:
    rows = (
        (area_of(path), as_markdown(refusal))
        for path, text in sources()
        if str(path) not in HELPERS
        for refusal in refusals_in(text)
    )
    return table_by_area(["Refused"], rows)
