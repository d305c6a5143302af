"""Functions agree with Python's own on seeded random arguments."""

import base64
import calendar
import datetime as dt
import decimal
import hashlib
import ipaddress
import json
import math
import random
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

ROWS = 400
WIDE = decimal.Context(prec=200, rounding=decimal.ROUND_HALF_UP, Emax=10**9, Emin=-(10**9))
ZONES = ["America/Los_Angeles", "Europe/London", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Apia"]
LAST_DAY = dt.date.max.toordinal()


def digits(r, whole, fraction):
    number = r.randrange(10 ** r.randint(1, whole + fraction)) * r.choice([1, 1, -1])
    text = str(abs(number)).zfill(fraction + 1)
    kept = r.randint(0, fraction)
    return Decimal(f"{'-' * (number < 0)}{text[:-fraction]}.{text[-fraction:][:kept]}0")


def word(r, longest=8):
    return "".join(r.choices("aab é😀ßZ", k=r.randint(0, longest)))


# A kind of argument: its type, and how to make one.
KINDS = {
    "n": ("NUMERIC", lambda r: digits(r, 29, 9)),
    "small": ("NUMERIC", lambda r: digits(r, 2, 9)),
    "big": ("BIGNUMERIC", lambda r: digits(r, 38, 38)),
    "fine": ("BIGNUMERIC", lambda r: digits(r, 2, 38)),
    "f": ("FLOAT64", lambda r: r.choice([r.randint(-9999, 9999) / 8, r.randint(-9999, 9999) / 1000])),
    "wide": ("FLOAT64", lambda r: r.uniform(-1, 1) * 10.0 ** r.randint(-30, 30)),
    "i": ("INT64", lambda r: r.randint(-(2**63), 2**63 - 1) >> r.randrange(64)),
    "k": ("INT64", lambda r: r.randint(-4, 4)),
    "count": ("INT64", lambda r: r.randint(1, 9)),
    "months": ("INT64", lambda r: r.randint(-3000, 3000)),
    "s": ("STRING", word),
    "part": ("STRING", lambda r: word(r, 1) + r.choice("ab😀")),
    "like": ("STRING", lambda r: "".join(r.choices("%%_aé", k=r.randint(0, 4)))),
    "y": ("BYTES", lambda r: r.randbytes(r.randint(0, 20))),
    "ip": ("BYTES", lambda r: r.choice([r.randbytes(4), b"\1" + bytes(r.choices([0, 0, 0, 171], k=15))])),
    "d": ("DATE", lambda r: dt.date.fromordinal(r.randint(400_000, LAST_DAY - 400))),
    "t": (
        "DATETIME",
        lambda r: (
            dt.datetime(2011, 1, 1)
            + dt.timedelta(days=r.choice([71, 85, 92, 274, 302, 309, 363]), minutes=15 * r.randint(-96, 96))
        ),
    ),
    "z": ("STRING", lambda r: r.choice(ZONES)),
}


def fitted(scale, limit):
    def fit(value):
        rounded = value.quantize(Decimal(10) ** -scale) if abs(value) < 10 * limit else value
        return rounded if abs(rounded) < limit else None

    return fit


numeric = fitted(9, 10**29)
bignumeric = fitted(38, WIDE.scaleb(Decimal(2**255), -38))


def int64(value):
    return value if -(2**63) <= value < 2**63 else None


def places(value, count, rounding=decimal.ROUND_HALF_UP):
    return Decimal(value).quantize(Decimal(1).scaleb(-count), rounding)


def add_months(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return dt.date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def sunday(day):
    return day - dt.timedelta(day.isoweekday() % 7)


def edit_distance(a, b):
    costs = range(len(b) + 1)
    for i, x in enumerate(a, 1):
        above, costs = costs, [i]
        for j, y in enumerate(b):
            costs.append(min(above[j] + (x != y), above[j + 1] + 1, costs[j] + 1))
    return costs[-1]


def nth_start(text, part, position, occurrence):
    starts = [i + 1 for i in range(len(text)) if text.startswith(part, i)]
    found = (
        [s for s in starts if s >= position]
        if position > 0
        else [s for s in starts[::-1] if s <= len(text) + position + 1]
    )
    return None if position == 0 else found[occurrence - 1] if occurrence <= len(found) else 0


STRFTIME = "%a %A %b %B %C %d %D %e %F %g %G %j %m %u %U %V %w %W %y %Y"

# The SQL over a, b, c and d; their kinds; Python's answer, which is None or a fault where SAFE gives NULL.
CASES = [
    ("SAFE_MULTIPLY(a, b)", "n n", lambda a, b: numeric(a * b)),
    ("SAFE_DIVIDE(a, b)", "n n", lambda a, b: numeric(a / b)),
    ("SAFE_MULTIPLY(a, b)", "big big", lambda a, b: bignumeric(a * b)),
    ("SAFE_DIVIDE(a, b)", "big big", lambda a, b: bignumeric(a / b)),
    ("SAFE.MOD(a, b)", "n n", lambda a, b: a % b),
    ("SAFE.DIV(a, b)", "big big", lambda a, b: bignumeric(a // b)),
    ("SAFE.SQRT(a)", "big", lambda a: bignumeric(a.sqrt())),
    ("SAFE.POW(a, b)", "big count", lambda a, b: bignumeric(a**b)),
    ("SAFE.LN(a)", "n", lambda a: numeric(a.ln())),
    ("SAFE.EXP(a)", "fine", lambda a: bignumeric(a.exp())),
    ("SAFE.POW(a, b)", "small small", lambda a, b: numeric(a**b if b else Decimal(1))),
    (
        "SAFE.ROUND(a, b, 'ROUND_HALF_EVEN')",
        "n k",
        lambda a, b: numeric(places(a, b, decimal.ROUND_HALF_EVEN)),
    ),
    ("SAFE_CAST(a AS NUMERIC)", "wide", lambda a: numeric(Decimal(a))),
    ("CAST(a AS FLOAT64)", "n", float),
    ("SAFE_CAST(a AS INT64)", "wide", lambda a: int64(int(places(a, 0)))),
    ("ROUND(a, b)", "f k", lambda a, b: float(places(a, b))),
    ("TRUNC(a, b)", "f k", lambda a, b: float(places(a, b, decimal.ROUND_DOWN))),
    ("CBRT(a * a * a)", "months", float),
    ("SAFE_MULTIPLY(a, b)", "i i", lambda a, b: int64(a * b)),
    ("SAFE.DIV(a, b)", "i i", lambda a, b: int64(math.trunc(Fraction(a, b)))),
    (
        "FORMAT('%+012.3f|%-12e|%.*g|%#G', a, a, b, a, a)",
        "wide count",
        lambda a, b: f"{a:+012.3f}|{a:<12e}|{a:.{b}g}|{a:#G}",
    ),
    ('FORMAT("%\'d|% 7d", a, a)', "i", lambda a: f"{a:,}|{a: 7}"),
    ("SAFE.FORMAT('%x|%o', a, a)", "i", lambda a: f"{a:x}|{a:o}" if a >= 0 else None),
    ("FORMAT('%.*f', b, a)", "small count", lambda a, b: f"{a:.{b}f}" if a else f"{0:.{b}f}"),
    ("STRPOS(a, b)", "s part", lambda a, b: a.find(b) + 1),
    ("SUBSTR(a, b, c)", "s k count", lambda a, b, c: a[b - 1 if b > 0 else b :][:c]),
    ("LPAD(a, b, c)", "s count part", lambda a, b, c: (c * b)[: max(b - len(a), 0)] + a[:b]),
    (
        "SAFE.INSTR(a, b, c, MOD(d, 2) + 1)",
        "s part k count",
        lambda a, b, c, d: nth_start(a, b, c, d % 2 + 1),
    ),
    (
        "ARRAY_TO_STRING(SPLIT(a, b), '|') || REPLACE(a, b, '-')",
        "s part",
        lambda a, b: "|".join(a.split(b)) + a.replace(b, "-"),
    ),
    ("CONCAT(TRIM(a, b), REVERSE(a), UPPER(a))", "s part", lambda a, b: a.strip(b) + a[::-1] + a.upper()),
    ("NORMALIZE_AND_CASEFOLD(a, NFKD)", "s", lambda a: unicodedata.normalize("NFKD", a).casefold()),
    ("a LIKE b", "s like", lambda a, b: bool(re.fullmatch(b.replace("%", ".*").replace("_", "."), a))),
    ("EDIT_DISTANCE(a, b, max_distance => c)", "s s count", lambda a, b, c: min(edit_distance(a, b), c)),
    ("TO_JSON_STRING([a, b])", "s s", lambda a, b: json.dumps([a, b], ensure_ascii=False, separators=",:")),
    (
        "TO_BASE32(a) || TO_HEX(SHA256(FROM_BASE32(TO_BASE32(a))))",
        "y",
        lambda a: base64.b32encode(a).decode() + hashlib.sha256(a).hexdigest(),
    ),
    ("NET.IP_TO_STRING(a)", "ip", lambda a: str(ipaddress.ip_address(a))),
    (f"FORMAT_DATE('{STRFTIME}', a)", "d", lambda a: a.strftime(STRFTIME)),
    *(
        (f"PARSE_DATE('{f}', FORMAT_DATE('{f}', a))", "d", lambda a: a)
        for f in ["%G %V %u", "%J %G", "%Y %U %a", "%W %w %Y", "%Y%j"]
    ),
    ("SAFE.DATE_ADD(a, INTERVAL b MONTH)", "d months", add_months),
    ("DATE_DIFF(a, b, WEEK)", "d d", lambda a, b: (sunday(a) - sunday(b)).days // 7),
    ("DATE_TRUNC(a, ISOYEAR)", "d", lambda a: dt.date.fromisocalendar(a.isocalendar().year, 1, 1)),
    (
        "LAST_DAY(a, QUARTER)",
        "d",
        lambda a: add_months(a.replace(day=1), 3 - (a.month - 1) % 3) - dt.timedelta(1),
    ),
    ("EXTRACT(WEEK FROM a) * 100 + EXTRACT(ISOWEEK FROM a)", "d", lambda a: int(a.strftime("%U%V"))),
    ("UNIX_SECONDS(TIMESTAMP(a, b))", "t z", lambda a, b: int(a.replace(tzinfo=ZoneInfo(b)).timestamp())),
    (
        "FORMAT_TIMESTAMP('%F %T %z', TIMESTAMP(a), b)",
        "t z",
        lambda a, b: a.replace(tzinfo=dt.UTC).astimezone(ZoneInfo(b)).strftime("%F %T %z"),
    ),
]


def read_as(expected, text):
    read = {bool: "true".__eq__, dt.date: dt.date.fromisoformat}.get(type(expected), type(expected))
    return text if expected is None or text is None else read(text)


def array_parameter(name, type_name, values):
    texts = (base64.b64encode(v).decode() if isinstance(v, bytes) else str(v) for v in values)
    return {
        "name": name,
        "parameterType": {"type": "ARRAY", "arrayType": {"type": type_name}},
        "parameterValue": {"arrayValues": [{"value": text} for text in texts]},
    }


@pytest.mark.parametrize(
    ("sql", "kinds", "oracle"), CASES, ids=[f"{sql} of {kinds}" for sql, kinds, _ in CASES]
)
def test_a_function_agrees_with_python(server, sql, kinds, oracle):
    generator = random.Random(1)
    columns = dict(zip("abcd", (KINDS[kind] for kind in kinds.split()), strict=False))
    values = {name: [make(generator) for _ in range(ROWS)] for name, (_, make) in columns.items()}
    joins = "".join(
        f" JOIN UNNEST(@{name}) AS {name} WITH OFFSET USING (offset)" for name in list(columns)[1:]
    )
    answers = server.rows(
        f"SELECT {sql} FROM UNNEST(@a) AS a WITH OFFSET{joins} ORDER BY offset",
        parameterMode="NAMED",
        queryParameters=[array_parameter(name, columns[name][0], values[name]) for name in columns],
    )
    for arguments, [answer] in zip(zip(*values.values(), strict=True), answers, strict=True):
        with decimal.localcontext(WIDE):
            try:
                expected = oracle(*arguments)
            except (ArithmeticError, ValueError):
                expected = None
        assert read_as(expected, answer) == expected, arguments
