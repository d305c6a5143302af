"""A join on a geography predicate gives the rows that testing every pair gives."""

import random

import pytest
from server import ApiError

# Corners and edges of S2's faces, a pole, the antimeridian, and an ordinary place.
PLACES = [(0, 0), (45, 35.26), (45, 0), (0, 88), (179.9, 10), (-179.9, 10), (13.4, 52.5)]
PREDICATES = [
    *(f"ST_{name}(a.g, b.g)" for name in ("INTERSECTS", "TOUCHES", "COVERS", "CONTAINS", "EQUALS")),
    "ST_WITHIN(b.g, a.g)",
    "ST_COVEREDBY(b.g, a.g)",
    "ST_DWITHIN(a.g, b.g, 0)",
    "ST_DWITHIN(a.g, b.g, 30000, TRUE)",
    "ST_DWITHIN(a.g, b.g, a.reach)",
    "ST_DWITHIN(a.g, b.g, b.reach)",
    "ST_DWITHIN(a.g, b.g, a.reach + b.reach)",
    "ST_DISTANCE(ST_CENTROID(a.g), b.g) < 50000",
]
FORMS = [
    "SELECT a.id, b.id FROM a JOIN b ON {}",
    "SELECT a.id, b.id FROM a, b, UNNEST([1]) WHERE a.id > 3 AND {}",
    "SELECT a.id, b.id FROM a LEFT JOIN b ON {} AND b.id > 3",
    "SELECT a.id, b.id FROM a RIGHT JOIN b ON {}",
    "SELECT a.id, b.id FROM a, b WHERE b.half = a.half AND {}",
    "SELECT a.id, b.id FROM a LEFT JOIN b ON a.half = b.half AND {}",
    "SELECT a.id, EXISTS (FROM b |> WHERE a.half = b.half AND {}) FROM a",
    "SELECT a.id, (SELECT COUNT(*) FROM b WHERE a.id - a.id = b.id * 0 AND {}) FROM a",
]


def shape(chance):
    x, y = chance.choice(PLACES)

    def vertex(east, north):
        return f"{(x + east / 10 + 180) % 360 - 180:.2f} {y + north / 10:.2f}"

    i, j, size = chance.randint(-2, 2), chance.randint(-2, 2), chance.choice([1, 2, 9])
    corners = [vertex(i, j), vertex(i + size, j), vertex(i + size, j + size), vertex(i, j + size)]
    return chance.choice(
        [f"'POINT({corners[0]})'"] * 6
        + [f"'POLYGON(({', '.join([*corners, corners[0]])}))'"] * 4
        + [f"'LINESTRING({corners[0]}, {corners[1]})'", f"'MULTIPOINT({corners[0]}, 100 -40)'"]
        + ["'POINT EMPTY'", "NULL"]
    )


@pytest.mark.parametrize("predicate", PREDICATES)
def test_a_join_finds_each_pair_once(server, dataset, predicate):
    chance = random.Random(predicate)
    for name in "ab":
        rows = ", ".join(
            f"({i}, {shape(chance)}, {chance.choice(['-1', '0', '12000', '4e6', '1e9', 'NULL'])})"
            for i in range(60)
        )
        server.query(
            f"CREATE TABLE {name} AS SELECT id, ST_GEOGFROMTEXT(wkt) AS g, reach, MOD(id, 2) AS half "
            f"FROM UNNEST(ARRAY<STRUCT<id INT64, wkt STRING, reach FLOAT64>>[{rows}])",
            dataset,
        )
    for form in FORMS:
        query = form + " ORDER BY 1, 2"
        expected = server.rows(query.format(f"IF({predicate}, 1, 0) + a.id > a.id"), dataset)
        assert expected
        assert server.rows(query.format(predicate), dataset) == expected, form


def test_a_bad_geography_fails_only_where_the_predicate_meets_it(server, dataset):
    server.query(
        "CREATE TABLE a AS SELECT lat FROM UNNEST([1, 2, 200, NULL]) AS lat;"
        "CREATE TABLE b AS SELECT ST_GEOGPOINT(0, lat) AS g, 90 AS most FROM UNNEST([2, 3]) AS lat",
        dataset,
    )
    query = "SELECT lat FROM a, b WHERE {} ST_DWITHIN(ST_GEOGPOINT(0, lat), g, 10)"
    assert server.rows(query.format("lat <= most AND"), dataset) == [["2"]]
    with pytest.raises(ApiError, match="atitude"):
        server.rows(query.format(""), dataset)
