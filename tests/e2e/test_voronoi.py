"""voronoi, in the plane and on the sphere."""

import math
import random

import pytest
from pytest import approx
from shapely.geometry import shape

from cells import check_cells
from globe import GEOD, RADIUS, anywhere
from harness import (SEEDS, all_bodies, box, circle, compound, corners, eventually, line, polygon,
                     put_sites, ring)
from oracle import star

U_SHAPE = polygon([[0, 0], [9, 0], [9, 9], [6, 9], [6, 3], [3, 3], [3, 9], [0, 9]])
WORLD = corners(-180, -90, 180, 90)


def around(count, radius, x=0, y=0):
    return [[x + radius * math.cos(2 * math.pi * k / count),
             y + radius * math.sin(2 * math.pi * k / count)] for k in range(count)]


@pytest.mark.parametrize("sites, clip, areas", [
    ([[2, 5], [2, 5], [8, 5]], box(0, 0, 10, 10), [50, 50, 50]),
    ([[1, 1], [3, 3], [5, 5]], box(0, 0, 6, 6), [8, 20, 8]),
    ([[1, 1]], box(0, 0, 6, 6), [36]),
    (around(4, 5), box(-20, -20, 20, 20), [400] * 4),
    ([[1, 2], [1, 8]], U_SHAPE, [39, 24]),
    ([[1, 2], [1, 4]], U_SHAPE, [27, 36]),
    ([[1, 1], [99, 1]], box(0, 0, 6, 6), [36]),
    ([[0, 5], [10, 5]], polygon(ring(0, 0, 10, 10), ring(1, 1, 2, 2), ring(4, 4, 6, 6)), [47, 48]),
])
def test_known_areas(ask, sites, clip, areas):
    cells = check_cells(ask, sites, clip)
    assert [shape(cells[id]["shape"]).area for id in sorted(cells)] == approx(areas, rel=1e-13)


def test_a_concave_clip_leaves_separate_parts_and_no_bridge(ask):
    cells = check_cells(ask, [[1, 2], [1, 8]], U_SHAPE)
    assert [part.area for part in shape(cells[1]["shape"]).geoms] == approx([12, 12])
    assert ask("contains", "cells", [4.5, 5]) == []


def hard_sites(chance):
    """Each within 0 to 10, and whether they are far enough apart for valid cells."""
    def nudged(x):
        return x + chance.randrange(-3, 4) * math.ulp(x)

    step = chance.choice([1, 0.5, 0.7, 2, 10 / 3])
    lattice = [[x * step, y * step] for x in range(int(10 / step) + 1)
               for y in range(int(10 / step) + 1)]
    spread = [[chance.uniform(0, 10), chance.uniform(0, 10)]
              for _ in range(chance.choice([2, 9, 200]))]
    yield spread + spread[:3], True
    yield lattice, True
    yield chance.sample(lattice, len(lattice) // 2), True
    yield [[nudged(x + 0.5), nudged(y + 0.5)] for x, y in lattice], True
    yield around(chance.choice([3, 12, 500]), 4, 5, 5) + [[5, 5]] * chance.randrange(2), True
    yield [[k / 7, 0.3 * k / 7 + 1] for k in range(60)], True
    yield [[5 + 10 ** chance.uniform(-7, 0.5) * x, 5 + 10 ** chance.uniform(-7, 0.5) * y]
           for x, y in around(80, 1)], True
    yield [[nudged(x), nudged(y)] for x, y in spread[:3] for _ in range(20)], False


def hard_clips(chance):
    """Their edges and corners often lie on borders between cells."""
    squares = [ring(x, y, x + 1, y + 1) for x in range(1, 9) for y in range(1, 9) if (x + y) % 2]
    yield box(0, 0, 10, 10), True
    yield U_SHAPE, True
    yield polygon([[5, 0], [10, 5], [5, 10], [0, 5]], [[5, 2], [7.5, 2.5], [5, 5]],
                  ring(3.5, 5, 4.5, 6)), True
    yield {"type": "MultiPolygon", "coordinates": [[square] for square in squares]}, True
    yield polygon(*[[[x + 5, y + 5] for x, y in star(chance, *form)]
                    for form in ((90, 3, 5), (7, 1, 2))]), True
    yield polygon([[chance.randrange(11), chance.randrange(11)] for _ in range(25)]), False
    tangles = [[[chance.randrange(11) * 0.9, chance.randrange(11) * 0.9] for _ in range(5)]
               for _ in range(6)]
    yield compound(*map(polygon, tangles)), False


def transformed(value, change):
    if isinstance(value, dict):
        return {key: item if key == "type" else transformed(item, change)
                for key, item in value.items()}
    if isinstance(value[0], (int, float)):
        return change(*value)
    return [transformed(item, change) for item in value]


# In seed 52 an edge crosses a spike of the clip, whose two sides lie on each other.
@pytest.mark.parametrize("seed", sorted({*range(SEEDS), 52}))
def test_hard_sites_in_hard_clips(ask, seed):
    chance = random.Random(seed)
    changes = [
        lambda x, y: [x, y], lambda x, y: [0.6 * x - 0.8 * y, 0.8 * x + 0.6 * y],
        lambda x, y: [612345.1 + 1e3 * x, 6543210.7 + 1e3 * y], lambda x, y: [x * 1e-60, y * 1e-60],
        lambda x, y: [x * 9e13, y * -9e13], lambda x, y: [x * 0.1, y * 0.1]]
    for sites, apart in hard_sites(chance):
        for clip, valid in chance.sample(list(hard_clips(chance)), 3):
            change = chance.choice(changes)
            clip = transformed(clip, change)
            check_cells(ask, transformed(sites, change), clip,
                        valid=apart and valid and shape(clip).is_valid, samples=100)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_hard_sites_in_hard_clips_on_the_sphere(ask, seed):
    chance = random.Random(seed)
    changes = [lambda x, y: [175 + x, y - 5], lambda x, y: [x * 16 - 80, 80 + y],
               lambda x, y: [x / 1e3 + 10, y / 1e3 + 60], lambda x, y: [x * 9 + 140, y * 17 - 90]]
    for sites, apart in hard_sites(chance):
        clip, valid = chance.choice(list(hard_clips(chance)))
        change = chance.choice(changes)
        sites = [[lon, max(-90, min(lat, 90))] for lon, lat in transformed(sites, change)]
        spots = {(lon * (abs(lat) < 90), lat) for lon, lat in sites}
        clip = transformed(clip, change)
        apart &= len(spots) == len(set(map(tuple, sites)))
        apart &= min(math.dist(a, b) for a in sites for b in sites if a != b) > 1e-6
        check_cells(ask, sites, clip, "earth", apart and valid and shape(clip).is_valid, 60)


@pytest.mark.parametrize("sites", [
    [[5, 5]], [[5, 5], [5, 5]], [[0, 90], [0, -90]], [[0, 0], [180, 0]], [[-10, 0], [10, 0]],
    [[170, 40], [-170, 40]], [[lon, 0] for lon in range(-150, 181, 30)],
    [[lon, 45] for lon in range(-135, 180, 90)], [[20, lat] for lat in range(-90, 91, 30)],
    [[lon, lat] for lon in range(-135, 181, 45) for lat in (-60, 0, 60)],
    [anywhere(random.Random(seed)) for seed in range(60)]])
def test_cells_cover_the_whole_globe(ask, sites):
    check_cells(ask, sites, WORLD, "earth", samples=150)
    assert all(ask("contains_many", "cells", [[0, 90], [0, -90], [180, 0], [-180, 33]]))


def test_the_nearest_tower_in_metres_is_not_the_nearest_in_degrees(ask):
    put_sites(ask, [[10.03, 60], [10, 60.02]], "earth")
    assert ask("voronoi", "s", "cells") == 2
    assert ask("contains", "cells", [10, 60]) == [0]
    assert [hit[1] for hit in ask("within", "s", [10, 60])] == approx([1667.93, 2223.90], abs=0.005)


@pytest.mark.parametrize("space, sites, bounds", [
    ("plane", [[0, 0], [20, 10]], [[-2, -2], [22, 12]]),
    ("plane", [[3, 4]], [[2, 3], [4, 5]]),
    ("earth", [[170, 89], [-170, 80]], [[168, 78], [-168, 90]]),
    ("earth", [[lon, 0] for lon in range(-170, 180, 10)], [[-180, -34], [180, 34]]),
])
def test_the_default_clip_is_a_tenth_larger_than_the_sites(ask, space, sites, bounds):
    put_sites(ask, sites, space)
    assert ask("voronoi", "s", "s") == len(sites)
    assert ask("info", "s").items() >= {"space": space, "bounds": bounds}.items()


def test_sites_a_few_ulps_apart_all_get_a_cell(ask):
    put_sites(ask, [[1 + x * 2 ** -52, 1 + y * 2 ** -52] for x in range(5) for y in range(5)])
    assert ask("voronoi", "s", "cells") == 25 and ask("contains", "cells", [1, 1])


def test_cells_carry_the_ids_masks_and_props_of_the_chosen_centroids(ask):
    ask("put", "s", [
        {"id": "a", "shape": box(0, 0, 2, 2), "mask": 6, "props": {"n": 1}, "ttl": 1e6},
        {"id": 7, "position": [5, 1], "mask": 2}, {"id": "out", "position": [3, 1]}])
    assert ask("voronoi", "s", "cells", {"mask": 2, "clip": box(0, 0, 6, 2)}) == 2
    cell = ask("get", "cells", "a")
    assert shape(cell.pop("shape")).bounds == approx((0, 0, 3, 2))
    assert cell == {"id": "a", "mask": 6, "props": {"n": 1}, "position": [0, 0], "angle": 0}


def test_a_range_cuts_each_cell_to_a_circle(ask):
    put_sites(ask, [[0, 0], [3, 0], [50, 0], [500, 0]])
    assert ask("voronoi", "s", "cells", {"range": 2, "clip": circle(0, 0, 99)}) == 3
    assert ask("contains_many", "cells", [[1.4, 1], [1.6, 1], [1.5, 1.5]]) == [[0], [1], []]
    assert ask("contains_many", "cells",
               around(99, 1.99, 50) + around(99, 2.01, 50)) == [[2]] * 99 + [[]] * 99


@pytest.mark.parametrize("site, reach", [([179.99, 60], 5e3), ([0, 89.9], 1e5),
                                         ([9, -5], 2.5 * RADIUS), ([0, 0], 0.5)])
def test_a_range_on_the_sphere_is_in_metres(ask, site, reach):
    put_sites(ask, [site], "earth")
    ask("voronoi", "s", "cells", {"range": reach, "clip": WORLD})
    for share, expected in (0.3, [0]), (0.995, [0]), (1.005, []):
        rim = [GEOD.fwd(*site, heading, share * reach)[:2] for heading in range(0, 360, 7)]
        assert ask("contains_many", "cells", rim) == [expected] * len(rim)


def test_the_target_keeps_its_keeping_and_watchers_hear_of_the_swap(server, ask):
    ask("put", "s", [{"id": 1}])
    ask("create", "old", {"keep": "memory"})
    watcher = server.connect()
    watcher("watch", "old", "s")
    other = server.connect()
    for target, keep, expected in [("old", None, "memory"), ("new", None, "disk"),
                                   ("own", "connection", "connection")]:
        other("voronoi", "s", target, {"keep": keep})
        assert ask("info", target)["keep"] == expected
    assert watcher.receive()[2][2] == [["enter", 1, 1]]
    other.reset()
    eventually(lambda: ask("sets") == ["new", "old", "s"])


@pytest.mark.parametrize("method, options, code, cause", [
    ("voronoi", {"mask": 8}, "bad_request", "no body passes"),
    ("voronoi", {"clip": line([0, 0], [1, 1])}, "bad_geometry", "no area"),
    ("voronoi", {"clip": box(0, 0, 5, 0), "mask": 2}, "bad_geometry", "no area"),
    ("voronoi", {"clip": box(0, 0, 5, math.nan)}, "bad_geometry", "clip, ring 0"),
    ("voronoi", {"range": 0}, "bad_request", "range"),
    ("voronoi", {"mask": 3}, "too_large", "at most 3 sites"),
    ("voronoi", {"mask": 2, "range": 1e-3}, "too_large", "60 vertices"),
    ("relax", {"iterations": 10001}, "too_large", "10000"),
    ("relax", {"step": 1.5}, "bad_request", "step"),
    ("relax", {"tolerance": -1}, "bad_request", "tolerance"),
])
def test_a_job_that_cannot_be_done_leaves_the_target_as_it_was(start, method, options, code, cause):
    ask = start("--max-sites", "3", "--max-coverage-vertices", "60").connect()
    for name in "s", "cells", "empty":
        ask("create", name)
    ask("put", "cells", [{"id": "old"}])
    ask("put", "s", [{"id": id, "position": [id, 0], "mask": 1 + id % 2} for id in range(4)])
    refusal = ask.refusal(method, "s", "cells", {"mask": 1, **options})
    assert refusal[0] == code and cause in refusal[1]
    assert "empty" in ask.refusal(method, "empty", "cells")[1]
    assert list(all_bodies(ask, "cells")) == ["old"]
