"""fracture."""

import math
import random

import pytest
from pytest import approx
from shapely.geometry import Polygon

from harness import SEEDS, box, circle, compound, line, polygon, ring, run
from oracle import random_shape, star

SHAPES = [
    box(0, 0, 10, 10), polygon([[0, 0], [10, 0], [10, 1], [1, 1], [1, 10], [0, 10]]),
    polygon(ring(0, 0, 10, 10), ring(2, 2, 6, 6), [[6, 6], [9, 7], [7, 9]]),
    polygon([[0, 0], [8, 8], [8, 0], [0, 8]]), circle(1, 2, 5),
    compound(box(0, 0, 6, 6), box(3, 3, 9, 9), box(6, 0, 9, 3), line([0, 0], [-9, 0]),
             {"type": "Capsule", "coordinates": [[0, 0], [0, 9]], "radius": 1}),
    polygon(star(random.Random(1), 200, 2, 6), star(random.Random(2), 30, 0.5, 1.5)),
]


def vertices_of(shard):
    (closed,) = shard["shape"]["coordinates"]
    assert shard["shape"]["type"] == "Polygon" and closed[0] == closed[-1]
    return closed[:-1]


def width_of(vertices):
    points = [complex(*vertex) for vertex in vertices]
    return min(max(((p - a) / (b - a) * abs(b - a)).imag for p in points)
               for a, b in zip(points, points[1:] + points[:1]))


def check_shards(ask, shards, most=8):
    """Convex, about their centroids, and each point of body 1 in just one."""
    for shard in shards:
        points = [complex(*vertex) for vertex in vertices_of(shard)]
        assert 3 <= len(points) <= most
        assert all(((b - a).conjugate() * (c - b)).imag > 0
                   for a, b, c in zip(points, points[1:] + points, points[2:] + points))
        figure = Polygon(vertices_of(shard))
        assert figure.area == approx(shard["area"], abs=1e-12)
        assert figure.centroid.coords[0] == approx((0, 0), abs=1e-6)
    ask("drop", "shards")
    ask("create", "shards")
    ask("put", "shards", [{"id": id, "shape": shard["shape"], "position": shard["position"]}
                          for id, shard in enumerate(shards)])
    chance = random.Random(1)
    low, high = ask("measure", "s", 1)["bounds"]
    points = [[chance.uniform(a, b) for a, b in zip(low, high)] for _ in range(1500)]
    found = zip(points, ask("contains_many", "s", points), ask("contains_many", "shards", points))
    for point, in_body, in_shards in found:
        if in_body and not in_shards and "radius" in str(ask("get", "s", 1)):
            assert ask("closest", "shards", point, 0.02)
        else:
            assert len(in_shards) == len(in_body)


def test_a_ring_of_sites_gives_convex_pieces_that_add_up(ask):
    ask("put", "s", [{"id": 1, "shape": box(0, 0, 10, 10)}])
    sites = [[5 + 2 * math.cos(k * math.pi / 6), 5 + 2 * math.sin(k * math.pi / 6)]
             for k in range(12)]
    shards = ask("fracture", "s", 1, {"sites": [[5, 5], [5, 5], [99, 99], *sites]})
    check_shards(ask, shards)
    assert sum(shard["area"] for shard in shards) == approx(100, rel=1e-13)
    assert ask("get", "s", 1)["shape"] == box(0, 0, 10, 10)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_shards_tile_any_body_and_box2d_takes_them(ask, seed):
    chance = random.Random(seed)
    wide = []
    for shape in SHAPES + [compound(random_shape(chance, 4), box(0, 0, 2, 2))]:
        ask("put", "s", [{"id": 1, "shape": shape, "position": [700, -3], "angle": seed}])
        most = chance.choice([3, 4, 8, 8])
        lattice = [[700 + 2 * x, 2 * y - 4] for x in range(-5, 6) for y in range(-5, 6)]
        for options in {"count": chance.choice([1, 6, 90]), "seed": seed}, {"sites": lattice}:
            shards = ask("fracture", "s", 1, {"max_vertices": most, **options})
            check_shards(ask, shards, most)
            wide += [shard for shard in shards if width_of(vertices_of(shard)) > 0.005]
    text = "\n".join(f"{len(vertices)} " + " ".join(f"{x!r} {y!r}" for x, y in vertices)
                     for vertices in map(vertices_of, wide))
    taken = run("tests/e2e/box2d_takes", stdin=text).stdout.splitlines()
    assert [float(row.split()[1]) for row in taken] == approx([shard["area"] for shard in wide],
                                                              abs=0.02)


def test_a_round_body_keeps_its_area_to_half_a_percent(ask):
    ask("put", "s", [{"id": 1, "shape": circle(0, 0, 2)}])
    area = sum(shard["area"] for shard in ask("fracture", "s", 1, {"count": 9}))
    assert area == approx(4 * math.pi, rel=0.005)


def test_a_seed_repeats_and_drawn_shards_are_plump_and_smaller_near_the_impact(start, ask):
    other = start().connect()
    other("create", "s")
    for peer in ask, other:
        peer("put", "s", [{"id": 1, "shape": box(0, 0, 10, 10), "position": [50, 0]}])
    options = {"count": 200, "seed": 5, "impact": [51, 1]}
    shards = ask("fracture", "s", 1, options)
    assert shards == other("fracture", "s", 1, options)
    assert shards != ask("fracture", "s", 1, {**options, "seed": 6})
    whole = ask("fracture", "s", 1, {**options, "max_vertices": 99})
    assert len(whole) == 200 and min(width_of(vertices_of(shard)) for shard in shards) > 0.02
    near, far = (sum(math.dist(shard["position"], spot) < 3 for shard in whole)
                 for spot in ([51, 1], [59, 9]))
    assert near > 4 * far > 0


@pytest.mark.parametrize("id, options, code, cause", [
    (1, {}, "bad_request", "either sites or count"),
    (1, {"count": 2, "sites": [[0, 0]]}, "bad_request", "either sites or count"),
    (1, {"sites": []}, "bad_request", "empty"),
    (1, {"sites": [[0, 0], [math.nan, 0]]}, "bad_geometry", "site 1"),
    (1, {"count": 100001}, "too_large", "100000"),
    (1, {"count": 2, "max_vertices": 2}, "bad_request", "max_vertices"),
    (1, {"count": 2, "seed": "x"}, "bad_request", "seed"),
    (2, {"count": 2}, "bad_geometry", "body 2 has no area"),
    (3, {"count": 2}, "no_such_body", "3"),
])
def test_a_bad_fracture_names_its_fault(ask, id, options, code, cause):
    ask("put", "s", [{"id": 1, "shape": box(0, 0, 1, 1)}, {"id": 2, "shape": line([0, 0], [1, 1])}])
    refusal = ask.refusal("fracture", "s", id, options)
    assert refusal[0] == code and cause in refusal[1]
