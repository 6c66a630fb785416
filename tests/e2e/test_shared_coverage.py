"""Earth sets and cells on public hard cases and real data, where the shared folder exists."""

import csv
import json
import random

from pytest import approx

from cells import check_cells
from globe import metres
from harness import SHARED, box, corners, needs_shared, packed, put_sites

pytestmark = needs_shared


def places(name, column, skip=0):
    with open(SHARED / "data" / name, encoding="utf-8") as file:
        return [[float(row[column]), float(row[column + 1])]
                for row in list(csv.reader(file))[skip:]]


def test_the_hard_site_sets_of_other_projects(ask):
    cases = [json.loads(line) for line in (SHARED / "cases/voronoi.jsonl").read_text().splitlines()]
    assert len(cases) > 20
    for case in cases:
        sites = case["sites"]
        xs, ys = zip(*sites)
        margin = max(max(xs) - min(xs), max(ys) - min(ys)) / 10 or 1
        clip = box(min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin)
        put_sites(ask, sites)
        neighbours = ask("within_many", "s", sites, 1e-8 * margin)
        apart = all(hit[1] == 0 for hits in neighbours for hit in hits)
        assert len(check_cells(ask, sites, clip, valid=apart, samples=200)) == len(sites)


def test_the_countries_on_the_earth(server, ask):
    loaded = server.cli("--json", "load", "w", SHARED / "data/world-countries.geojson", "--space",
                        "earth")
    assert json.loads(loaded.stdout)["loaded"] == 255
    found = ask("contains_many", "w",
                [[134, -25], [0, -89], [-175, 67], [0, -16.5], [28.2, -29.6], [0, -90]],
                {"props": True})
    assert [[props["name"] for _, props in row] for row in found] == [
        ["Australia"], ["Antarctica"], ["Russia"], [], ["Lesotho"], ["Antarctica"]]
    (west, _), (east, _) = ask("measure", "w", "643")["bounds"]
    assert (west, east) == approx((19.6, -169), abs=0.1)
    assert ask("measure", "w", "010")["area"] == approx(12.3e12, rel=0.02)


def test_countries_that_are_cut_at_the_antimeridian(server, ask):
    server.cli("load", "six", SHARED / "data/samples/ne-six.geojsons", "--space", "earth")
    fiji = [[180, -16.4], [-180, -16.4], [-179.95, -16.4], [179.9, -16.4]]
    for points in fiji, [[0, -90], [77, -89]]:
        found = ask("contains_many", "six", points)
        assert len(found[0]) == 1 and found == found[:1] * len(points)


def test_the_towers_of_real_lists_serve_their_nearest_points(ask):
    for name in "opencellid-312.csv", "opencellid-313-first4500.csv":
        towers = places(f"samples/{name}", 6)
        assert len(check_cells(ask, towers, corners(-180, 5, -50, 75), "earth",
                               samples=100)) == len(towers)


def test_a_real_border_that_is_not_valid_gives_right_lookups(ask):
    features = json.loads((SHARED / "data/world-countries.geojson").read_text())["features"]
    (russia,) = [feature["geometry"] for feature in features if feature.get("id") == "643"]
    sites = [place for place in places("cities.csv", -3, 1)[::50] if place[1] > 45]
    check_cells(ask, sites, russia, "earth", valid=False, samples=200)


def test_every_city_of_the_world_gets_its_cell(ask):
    cities = places("cities.csv", -3, 1)
    chance = random.Random(1)
    put_sites(ask, cities, "earth")
    assert ask("voronoi", "s", "cells", {"clip": corners(-180, -90, 180, 90)}) == len(cities)
    points = [[chance.uniform(-180, 180), chance.uniform(-90, 90)] for _ in range(1000)]
    points += [[x + chance.uniform(-0.05, 0.05), y + 0.01] for x, y in chance.sample(cities, 3000)]
    nearest = ask("closest_many", "s", packed(points))
    for point, hit in list(zip(points, nearest))[::500]:
        assert hit[1] == approx(metres(point, cities).min())
    for point, hit, ids in zip(points, nearest, ask("contains_many", "cells", packed(points))):
        assert ids and max(metres(point, [cities[id] for id in ids])) <= hit[1] + 2
