"""Public test suites and real data, where the shared folder exists."""

import json
import random

from pytest import approx

from harness import SHARED, await_rasters, box, needs_shared, packed

pytestmark = needs_shared


def cases(name):
    with open(SHARED / "cases" / f"{name}.jsonl") as lines:
        return [json.loads(line) for line in lines]


def positions(value):
    if isinstance(value, dict):
        return positions(value.get("coordinates", value.get("geometries")))
    if isinstance(value[0], (int, float)):
        return [value]
    return [position for member in value for position in positions(member)]


def magnitude(*values):
    return max(abs(number) for value in values for point in positions(value) for number in point)


def answer_each(ask, all_cases, query, swap=False):
    """Puts each shape alone into a set, and asks. A swap gives the set its raster first."""
    calls = []
    for case in all_cases:
        # Copies, so that even a triangle makes a set large enough for a raster.
        bodies = [{"id": i, "shape": case["shape"]} for i in range(4 if swap else 1)]
        calls += [["put", ["s", bodies]], ["rename", ["s", "s"]] if swap else ["ping", []],
                  query(case)]
    results = ask("batch", calls)
    assert [error for error, _ in results if error] == []
    return [result for _, result in results[2::3]]


def test_every_contains_case_through_slots_and_through_the_raster(ask):
    all_cases = cases("contains")
    for swap in False, True:
        ask("delete", "s", [0, 1, 2, 3])
        found = answer_each(ask, all_cases, lambda case: ["contains", ["s", case["point"]]], swap)
        assert [case["source"] for case, ids in zip(all_cases, found)
                if ids != list(range(4 if swap else 1)) * case["expect"]] == []
    assert ask("stats")["rasters_built"] >= len(all_cases) > 1900


def test_every_distance_case(ask):
    all_cases = cases("distance")
    hits = answer_each(ask, all_cases, lambda case: ["closest", ["s", case["point"], None]])
    assert len(hits) > 600
    for case, (_, distance, x, y) in zip(all_cases, hits):
        slack = 1e-9 * case["expect"] + 1e-14 * magnitude(case["shape"], case["point"])
        assert distance == approx(case["expect"], abs=slack, rel=0), case["source"]
        assert abs(complex(x, y) - complex(*case["point"])) == approx(distance, abs=slack, rel=0)


def test_every_centroid_case(ask):
    all_cases = cases("centroid")
    centroids = answer_each(ask, all_cases, lambda case: ["centroid", ["s", 0]])
    assert len(centroids) > 400
    for case, centroid in zip(all_cases, centroids):
        extent = max(max(axis) - min(axis) for axis in zip(*positions(case["shape"])))
        slack = 1e-9 * extent + 1e-13 * magnitude(case["shape"])
        assert centroid == approx(case["expect"], abs=slack, rel=0), case["source"]


def test_every_overlaps_case_in_both_orders_and_as_a_collision(ask):
    all_cases = cases("overlaps")
    calls = [call for case in all_cases for call in (
        ["put", ["s", [{"id": key, "shape": case[key]} for key in "ab"]]],
        ["overlaps", ["s", case["a"], {"exclude": ["a"]}]],
        ["overlaps", ["s", case["b"], {"exclude": ["b"]}]], ["collisions", ["s"]])]
    results = ask("batch", calls)
    assert len(all_cases) > 500 and [error for error, _ in results if error] == []
    assert [case["source"] for i, case in enumerate(all_cases)
            if {bool(found) for _, found in results[4 * i + 1:4 * i + 4]} != {case["expect"]}] == []


def test_the_counties_answer_the_three_queries(server):
    loaded = server.cli("load", "c", SHARED / "data/us-counties.geojson", "--space", "plane")
    assert "3231 bodies" in loaded.stdout and loaded.stderr == ""
    assert server.cli("contains", "c", "-122.42", "37.77").stdout == "06075\n"
    hit = server.cli("closest", "c", "-123.5", "37.7", "2").stdout.split()
    assert hit[0] == "06041" and float(hit[1]) == approx(0.5759058795)
    centroid = server.cli("centroid", "c", "06075").stdout.split()
    assert list(map(float, centroid)) == approx([-122.4400486551, 37.7545842960], abs=1e-9, rel=0)


def test_the_countries_keep_all_255_and_the_raster_agrees_with_the_slots(server, ask):
    path = SHARED / "data/world-countries.geojson"
    loaded = server.cli("--json", "load", "w", path, "--space", "plane")
    assert json.loads(loaded.stdout) == {"loaded": 255, "skipped": 0, "numbered": 16, "renamed": 1,
                                         "replaced": 0, "space": "plane"}
    assert '"036-2"' in loaded.stderr
    assert ask("contains", "w", [28.2, -29.6], {"props": True}) == [["426", {"name": "Lesotho"}]]

    # A part that is no polygon keeps a body out of the raster.
    _, bodies = ask("scan", "w")
    vertices = [point for body in bodies for point in positions(body["shape"])]
    far = {"type": "Point", "coordinates": [0, 500]}
    for body in bodies:
        body["shape"] = {"type": "GeometryCollection", "geometries": [body["shape"], far]}
    ask("put", "s", bodies + [{"id": "pad", "shape": box(0, 500, 1, 501)}])
    await_rasters(ask)
    chance = random.Random(1)
    points = chance.sample(vertices, 3000)
    assert all(ask("contains_many", "w", packed(points)))
    points += [[x + chance.uniform(-0.01, 0.01), y] for x, y in points]
    points += [[chance.randrange(-2880, 2880) / 16, chance.randrange(-1440, 1440) / 16]
               for _ in range(3000)]
    assert ask("contains_many", "w", packed(points)) == ask("contains_many", "s", packed(points))


def test_real_geojson_samples_load_whole(server):
    for name, count in ("milwaukee.geojson", 190), ("ne-six.geojsons", 6):
        path = SHARED / "data/samples" / name
        loaded = json.loads(server.cli("--json", "load", "x", path).stdout)
        assert (loaded["loaded"], loaded["skipped"]) == (count, 0)
