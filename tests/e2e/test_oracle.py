"""The queries against shapely, in seeded worlds whose bodies move, turn, come and go."""

import itertools
import math

import pytest
from pytest import approx

from harness import packed
from oracle import World, along_ray, distance, random_shape, solid_of, spot_solid


@pytest.fixture(params=range(2))
def ages(request, ask):
    """One world, after each round of changes, with a mask to ask by."""
    def grow(ids, side):
        world = World(ask, "s", request.param, ids, side)
        for mask in -1, 5, -1:
            world.churn()
            yield world, mask
    return grow


def test_within_gives_every_body_by_its_distance(ask, ages):
    for world, mask in ages(120, 100):
        points = [world.spot() for _ in range(12)]
        for radius, limit in (15, None), (None, 5), (15, 2):
            found = ask("within_many", "s", points, radius, {"mask": mask, "limit": limit})
            assert any(found)
            for point, hits in zip(points, found):
                every = sorted((distance(solid, spot_solid(point)), id)
                               for id, solid in world.matching(mask).items())
                expected = [pair for pair in every if pair[0] <= (radius or math.inf)][:limit]
                assert [hit[:2] for hit in hits] == [[id, approx(d)] for d, id in expected]
                for id, gap, *nearest in hits:
                    assert math.dist(nearest, point) == approx(gap)
                    assert distance(world.solids[id], spot_solid(nearest)) < 1e-12


def test_overlaps_gives_every_body_that_touches(ask, ages):
    for world, mask in ages(120, 60):
        shapes = [random_shape(world.chance, world.chance.choice([1, 4, 15]), world.spot()[0])
                  for _ in range(30)]
        found = ask("overlaps_many", "s", shapes, {"mask": mask})
        assert any(found) and found[0] == ask("overlaps", "s", shapes[0], {"mask": mask})
        for probe, ids in zip(map(solid_of, shapes), found):
            assert ids == [id for id, solid in world.matching(mask).items()
                           if distance(solid, probe) == 0]


def test_a_ray_stops_at_the_first_surface_and_its_normal_points_out(ask, ages):
    for world, mask in ages(100, 150):
        starts, ends = ([world.spot() for _ in range(25)] for _ in range(2))
        found = ask("raycast_many", "s", packed(starts), ends, {"mask": mask})
        assert any(found)
        for start, end, hit in zip(starts, ends, found):
            met = [(along_ray(solid, start, end), id) for id, solid in world.matching(mask).items()]
            first = min((pair for pair in met if pair[0] is not None), default=None)
            assert (hit and hit[:2]) == (first and [first[1], approx(first[0], abs=1e-7)])
            if hit and hit[1] > 0:
                id, length, x, y, nx, ny = hit
                assert math.dist(start, (x, y)) == approx(length)
                assert math.hypot(nx, ny) == approx(1)
                assert nx * (start[0] - x) + ny * (start[1] - y) > 0
                off = spot_solid((x + 1e-6 * nx, y + 1e-6 * ny))
                assert distance(world.solids[id], off) == approx(1e-6, rel=1e-5)


def test_collisions_are_all_touching_pairs(ask, ages):
    for world, mask in ages(100, 70):
        solids = world.matching(mask)
        pairs = [[a, b] for a, b in itertools.combinations(solids, 2)
                 if distance(solids[a], solids[b]) == 0]
        assert len(pairs) > 3 and ask("collisions", "s", {"mask": mask}) == pairs
        assert ask("collisions", "s", {"mask": mask, "limit": 3}) == pairs[:3]


@pytest.mark.parametrize("kind", ["inner", "min", "mean", "max", 0.25])
def test_collisions_by_circles_use_the_radii_of_measure(ask, ages, kind):
    for world, _ in ages(200, 80):
        circles = {}
        for id in world.matching():
            measures = ask("measure", "s", id)
            radii = measures["radius"]
            radii[0.25] = (3 * radii["mean"] + radii["max"]) / 4
            circles[id] = measures["centroid"], radii[kind]
        pairs = [[a, b] for (a, (p, r)), (b, (q, s)) in itertools.combinations(circles.items(), 2)
                 if math.dist(p, q) <= r + s]
        assert pairs and ask("collisions", "s", {"circle": kind}) == pairs


def test_measure_agrees_on_polygons(ask, ages):
    for world, _ in ages(40, 50):
        for id, ((figure, _), *others) in world.solids.items():
            if others or figure.geom_type != "Polygon":
                continue
            centre = figure.centroid
            radii = [math.dist(vertex, centre.coords[0]) for vertex in figure.exterior.coords[1:]]
            inner = figure.boundary.distance(centre) * figure.contains(centre)
            assert ask("measure", "s", id) == {
                "centroid": approx(centre.coords[0]), "area": approx(figure.area),
                "perimeter": approx(figure.length),
                "bounds": [approx(figure.bounds[:2]), approx(figure.bounds[2:])],
                "radius": approx({"inner": inner, "min": min(radii), "max": max(radii),
                                  "mean": sum(radii) / len(radii)})}


def exposure_by_rays(ask, world, id, centre, radius):
    """A fan of rays at the target alone, and again at everything that counts as cover."""
    rays = 3000
    measures = ask("measure", "s", id)
    offset = complex(*measures["centroid"]) - complex(*centre)
    reach = measures["radius"]["max"]
    half = math.asin(reach / abs(offset)) if reach < abs(offset) else math.pi
    tips = [complex(*centre) + radius * offset / abs(offset) * math.e ** (1j * half * step)
            for step in ((2 * k + 1) / rays - 1 for k in range(rays))]
    fan = packed([centre] * rays), packed((tip.real, tip.imag) for tip in tips)
    around = ask("contains", "s", centre)
    alone = ask("raycast_many", "s", *fan, {"exclude": list(world.bodies.keys() - {id})})
    cover = ask("raycast_many", "s", *fan, {"exclude": [id, *around]})
    met = [not other or other[1] >= hit[1] for hit, other in zip(alone, cover) if hit]
    return sum(met) / len(met) if len(met) > rays / 5 else None


def test_exposure_is_the_share_of_rays_that_get_through(ask, ages):
    shares = []
    for world, _ in ages(50, 50):
        centre = world.spot()
        hits = ask("blast", "s", centre, 22)
        assert [hit[:4] for hit in hits] == ask("within", "s", centre, 22)
        for id, gap, _, _, exposure in hits:
            expected = exposure_by_rays(ask, world, id, centre, 22) if gap > 0 else 1
            if expected is not None:
                assert exposure == approx(expected, abs=0.01), id
                shares.append(exposure)
    assert sum(0.05 < share < 0.95 for share in shares) >= 3
