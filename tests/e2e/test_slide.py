"""slide, the character mover."""

import math
import random

import numpy
import pytest
from shapely import vectorized
from shapely.geometry import MultiPoint, Point, shape as shape_of
from shapely.ops import unary_union

from harness import (SANITIZED, SEEDS, SHARED, all_bodies, circle, compound, corners, line,
                     needs_shared, polygon)
from movers import (C, DIAMOND, MEMORY, POINT, SQUARE, W, edges_of, random_convex, tiles, turned,
                    vertices_of)
from oracle import World, distance, solid_of, star

WALLS = {"against": ["s"]}
CAPSULE = {"type": "Capsule", "coordinates": [[-0.3, 0], [0.3, 0]], "radius": 0.5}
STEP = numpy.dtype([("id", "<u8"), ("way", "<f8", 2), ("angle", "<f8")])


@pytest.fixture
def ask(ask):
    """The movers go in "m"."""
    ask("create", "m", MEMORY)
    return ask


def put(ask, *shapes):
    ask("put", "s", [{"id": id, "shape": shape} for id, shape in enumerate(shapes)])


def slide(ask, shape, start, way, angle=0, turn=None, **options):
    ask("put", "m", [{"id": 1, "shape": shape, "position": start, "angle": angle}])
    return ask("slide", "m", [[1, *way, turn]], {**WALLS, **options})[0]


def near_number(value):
    return pytest.approx(value, abs=1e-9)


def near(*values, within=1e-9):
    return pytest.approx(list(values), abs=within)


def test_the_manuals_slides(ask):
    put(ask, W)
    assert slide(ask, C, [0, 1], [3, 3]) == [1.5, 4, [["s", 0, -1, 0]]]
    assert ask("get", "m", 1)["position"] == [1.5, 4]
    put(ask, *[corners(x, 0, x + 1, 1) for x in range(10)])
    assert slide(ask, C, [0.5, 1.5], [8, -1]) == [8.5, 1.5, [["s", 0, 0, 1]]]


def test_steps_are_taken_in_turn_as_one_write(ask):
    ask("put", "m", [{"id": id, "shape": C, "position": [2 * id, 0]} for id in range(3)])
    ask("put", "s", [{"id": "zone", "shape": corners(9, -1, 20, 1)}])
    watch, _ = ask("watch", "s", "m")
    steps = [[2, 6, 0], [1, 20, 0], ["nobody", 1, 1], [0, 20, 0], [2, 1, 0]]
    ends = [[10, 0, []], [9, 0, [["m", 2, -1, 0]]], None, [8, 0, [["m", 1, -1, 0]]], [11, 0, []]]
    assert ask("slide", "m", steps, {"commit": False}) == ends
    assert ask("get", "m", 2)["position"] == [4, 0]
    ask.send([0, 1, "batch", [[["slide", ["m", steps]], ["centroid", ["m", 0]]]]])
    assert ask.receive() == [2, "watch", [watch, 1, [["enter", "zone", 1], ["enter", "zone", 2]]]]
    assert ask.result() == [[None, ends], [None, [8, 0]]]


def test_a_set_with_no_bodies_stops_nothing(ask):
    assert slide(ask, C, [0, 0], [1, 0]) == [1, 0, []]
    put(ask, W)
    ask("delete", "s", [0])
    assert slide(ask, C, [1, 1], [1, 0]) == [2, 1, []]


def test_the_mask_picks_the_obstacles(ask):
    ask("put", "s", [{"id": "trigger", "shape": W, "mask": 2}])
    assert slide(ask, C, [0, 1], [5, 0], mask=1) == [5, 1, []]
    assert slide(ask, C, [0, 1], [5, 0], against=[]) == [5, 1, []]


@pytest.mark.parametrize("steps, options, code, words", [
    ([[1, 1, 0], [2, 1, 0]], {}, "unsupported", "slide 1, body 2: the shape must be convex"),
    ([[1, 1, 0], [1, math.nan, 0]], {}, "bad_geometry", "slide 1, body 1: dx is NaN"),
    ([[1, 1e15, 0], [1, 1e15, 0]], {"against": []}, "bad_geometry", "slide 1, body 1"),
    ([[1, 1, 0]], {"against": ["s", "none"]}, "no_such_set", 'against: there is no set "none"'),
    ([[1, 1, 0]], {"skin": -1}, "bad_geometry", "skin"),
])
def test_a_bad_slide_moves_nothing(ask, steps, options, code, words):
    ask("put", "m", [{"id": 1, "shape": C}, {"id": 2, "shape": compound(C, W), "position": [9, 9]}])
    before = all_bodies(ask, "m")
    refused, message = ask.refusal("slide", "m", steps, options)
    assert refused == code and words in message and all_bodies(ask, "m") == before
    assert ask("move", "m", [[1, 0, 0]]) == 1


def test_only_a_query_is_allowed_on_a_disk_set_or_with_a_read_token(start, tmp_path):
    for kind in "rw":
        (tmp_path / kind).write_text(kind * 20)
    peer = start("--token-file", tmp_path / "w", "--read-token-file", tmp_path / "r").connect()
    peer("auth", "w" * 20)
    peer("create", "s")
    peer("put", "s", [{"id": 1}])
    code, message = peer.refusal("slide", "s", [[1, 1, 0]])
    assert code == "unsupported" and "keep" in message
    peer("auth", "r" * 20)
    assert peer.refusal("slide", "s", [[1, 1, 0]])[0] == "denied"
    assert peer("slide", "s", [[1, 1, 0]], {"commit": False}) == [[1, 0, []]]


def test_a_long_slide_can_be_given_up_and_holds_up_no_reader(server, ask):
    ask("put", "s", tiles([(x, y) for x in range(100) for y in range(100)]))
    ask("put", "m", [{"id": id, "shape": C, "position": [50, 50]} for id in range(20000)])
    ask.send([0, 1, "slide", ["m", [[id, 1, 1] for id in range(20000)],
                              {**WALLS, "deadline": 0.2}]])
    other = server.connect()
    assert other("centroid", "m", 0) == [50, 50] and other("delete", "s", ["t0,0"]) == 1
    assert ask.receive()[2][0] == "deadline_exceeded"
    assert other("centroid", "m", 0) == [50, 50] and other("delete", "m", [0]) == 1


def test_an_overlap_is_left_by_the_shortest_way_that_crosses_nothing_else(ask):
    put(ask, W)
    assert slide(ask, C, [2.25, 1], [0, 1]) == [1.5, 2, [["s", 0, -1, 0]]]
    put(ask, corners(0, -9, 3, 9), line([-0.1, -20], [-0.1, 20]))
    assert slide(ask, C, [1, 0], [0, 0])[:2] == [3.5, 0]
    put(ask, corners(0, -1, 3, 1),
        line([-.1, -1.1], [3.1, -1.1], [3.1, 1.1], [-.1, 1.1], [-.1, -1.1]))
    assert slide(ask, C, [1, 0], [5, 5]) == [1, 0, [["s", 0, 0, 0]]]
    ask("delete", "s", [0, 1])
    ask("put", "s", tiles([(x, y) for x in range(9) for y in range(9)]))
    assert slide(ask, SQUARE, [3.5, 4.5], [0, 0])[:2] == [-0.5, 4.5]


def test_a_wedged_body_that_overlaps_by_a_float32s_rounding_is_not_pushed_through_the_wall(ask):
    put(ask, corners(5, 0, 6, 5), corners(0, 4, 5, 5), circle(4.12, 2.96, 0.4000001))
    rounded = [4.600000381469727, 3.5999999046325684]
    assert slide(ask, circle(0, 0, 0.4), rounded, [1, 1])[:2] == near(4.6, 3.6, within=1e-6)
    put(ask, line([0, 0], [99, 0]), line([0, 0.9999999], [99, 0.9999999]))
    assert slide(ask, C, [50, 0.5], [2, 0])[:2] == near(52, 0.5, within=1e-6)


@pytest.mark.parametrize("skin", [0, 0.01, 0.3])
def test_a_long_body_that_a_float32_has_put_in_a_thin_wall_stays_on_its_side(ask, skin):
    put(ask, corners(990, 1999.85, 1010, 1999.9), corners(990, 2000.3, 1010, 2000.35))
    end = slide(ask, corners(-0.5, -0.2, 0.5, 0.2), [1000, 2000.0999755859375], [0, 0], skin=skin)
    assert end[:2] == near(1000, 2000.1)


FLOAT_WIDE = 0.4000000059604645


@pytest.mark.parametrize("shape", [circle(0, 0, FLOAT_WIDE),
                                   corners(-FLOAT_WIDE, -FLOAT_WIDE, FLOAT_WIDE, FLOAT_WIDE)])
@pytest.mark.parametrize("fall", [0, -1e-9, -0.001, -1, 1])
def test_a_body_that_is_too_wide_by_a_float32s_rounding_passes_seams_and_sinks_no_deeper(
        ask, shape, fall):
    put(ask, corners(-9, 1.8, 50, 2.8), corners(41, 0, 42, 2), *[
        corners(x, 0, x + 1, 1) for x in range(-9, 50)])
    slide(ask, shape, [0, 1.4], [0, 0])
    for step, end in enumerate(ask("slide", "m", [[1, 0.1, fall]] * 450, WALLS), 1):
        assert end[:2] == near(min(0.1 * step, 40.6), 1.4, within=1e-7)


@pytest.mark.parametrize("shape", [
    circle(0, 0, 0.3), {**CAPSULE, "radius": 0.3}, corners(-0.3, -0.3, 0.3, 0.3)])
@pytest.mark.parametrize("skin", [0, 0.01])
def test_a_body_that_is_pressed_lightly_on_a_floor_leaves_a_seam(ask, shape, skin):
    floors = range(1, 21)
    put(ask, *[corners(left, floor - 0.1, left + 9, floor) for floor in floors for left in (-8, 1)])
    starts = [(x + past, floor + 0.3 + skin, fall) for floor in floors for x in (0.7, 1, 1.3)
              for past in (0, 1e-12, 1e-9, 1e-7, 1e-6, 1e-4, -1e-7) for fall in (1e-3, 0.01, 1)]
    ask("put", "m", [{"id": id, "shape": shape, "position": start[:2]}
                     for id, start in enumerate(starts)])
    ends = ask("slide", "m", [[id, 1, -start[2]] for id, start in enumerate(starts)],
               {**WALLS, "skin": skin})
    for (x, y, _), end in zip(starts, ends):
        assert end[:2] == near(x + 1, y, within=1e-6)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_steps_from_on_or_beside_a_seam_are_taken_whole_at_any_slope(ask, seed):
    chance = random.Random(seed)
    for _ in range(25):
        half, skin = chance.choice([0.15, 0.3, 0.45]), chance.choice([0, 0, 0.01])
        angle, floor = chance.choice([0, math.pi / 2, chance.uniform(0, 7)]), chance.choice([0, 11])
        level, has_ceiling = floor + half + skin, chance.random() < 0.4
        tile = chance.choice([corners(0, 0, 1, 1),
                              polygon([[0, 0], [1, 0], [1, 1], [0.3, 1], [0, 1]])])
        places = [(x, y) for y in [floor - 1, 2 * level - floor][:1 + has_ceiling]
                  for x in range(-16, 16)]
        ask("put", "s", [{"id": id, "shape": tile, "position": turned(place, angle), "angle": angle}
                         for id, place in enumerate(places)])
        shape = chance.choice([
            circle(0, 0, half), {**CAPSULE, "radius": half}, corners(-1, -half, 1, half),
            polygon([[0, -half], [half, 0], [0, half], [-half, 0]])])
        xs = [chance.randint(-2, 2) + chance.choice([0, 1, -1]) * 10 ** chance.uniform(-14, -3)
              for _ in range(100)]
        ask("put", "m", [{"id": id, "shape": shape, "position": turned((x, level), angle),
                          "angle": angle} for id, x in enumerate(xs)])
        ways = [(chance.choice([0.1, -0.5, 1, -3]),
                 chance.choice([-1, 1][:1 + has_ceiling]) * 10.0 ** chance.randint(-13, 0))
                for _ in xs]
        steps = [[id, *turned(way, angle)] for id, way in enumerate(ways)] * 3
        ends = ask("slide", "m", steps, {**WALLS, "skin": skin})[-len(xs):]
        for x, way, end in zip(xs, ways, ends):
            assert math.dist(end[:2], turned((x + 3 * way[0], level), angle)) < 1e-4, (x, way, end)
        ask("delete", "s", list(range(len(places))))


def test_bodies_that_spawn_on_one_spot_come_apart(ask):
    ask("put", "m", [{"id": id, "shape": C} for id in range(40)])
    for _ in range(5):
        ask("slide", "m", [[id, 0, 0] for id in range(40)])
    assert all(row[2] < 1e-9 for row in ask("collisions", "m", {"contacts": True}))


def test_a_turn_that_would_overlap_is_not_made(ask):
    put(ask, line([1, -9], [1, 9]))
    for shape, turn, angle in ((corners(-0.1, -2, 0.1, 2), 0.2, 0.2),
                               (corners(-0.1, -2, 0.1, 2), 1, 0),
                               (circle(-3, 0, 0.5), math.pi, 0)):
        assert slide(ask, shape, [0, 0], [0, 1], turn=turn) == [0, 1, []]
        assert ask("get", "m", 1)["angle"] == angle


def test_a_skin_keeps_a_body_clear_but_never_traps_it(ask):
    put(ask, W, corners(-9, 0, -3, 5), corners(-1.95, 0, -1, 5))
    assert slide(ask, C, [0, 1], [3, 3], skin=0.25)[:2] == [1.25, 4]
    assert slide(ask, C, [1.5, 1], [0, 1], skin=0.25)[:2] == [1.25, 2]
    assert slide(ask, C, [-2.475, 2], [0, 1], skin=0.25)[:2] == [-2.475, 3]


@pytest.mark.parametrize("angle", [0, 0.3, math.pi / 4])
@pytest.mark.parametrize("shape, width, skin", [
    (C, 1, 0), (SQUARE, 1, 0), (DIAMOND, 1, 0), (CAPSULE, 1, 0), (circle(0, 0, 0.25), 0.5, 0.25),
    (corners(-1, -0.4, 1, 0.4), 0.8, 0.1), (POINT, 0, 0.5)])
def test_a_gap_of_just_the_width_lets_a_body_through(ask, shape, width, skin, angle):
    chance = random.Random(1)
    origin = (1234.5, -6.7) if angle else (0, 0)
    ask("put", "s", tiles([(x, y) for x in range(30) for y in (-1, 1)], 1, angle, origin))
    for _ in range(100):
        lean = chance.choice([0, chance.uniform(-9, 9)])
        inside = slide(ask, shape, turned((3, 0.5), angle, origin), turned((20, lean), angle),
                       angle, skin=skin)
        assert inside[:2] == near(*turned((23, 0.5), angle, origin), within=1e-6)
    start, way = turned((-3, 0.5), angle, origin), turned((40, 0), angle)
    beyond = turned((37, 0.5), angle, origin)
    assert slide(ask, shape, start, way, angle, skin=skin) == [*map(near_number, beyond), []]
    assert math.dist(slide(ask, shape, start, way, angle, skin=skin + 1e-4)[:2], beyond) > 30


def test_a_round_body_finds_its_way_into_a_gap_of_just_its_width(ask):
    ask("put", "s", tiles([(x, y) for x in range(30) for y in (-1, 1)]))
    for k in range(-30, 31):
        x, y, _ = slide(ask, C, [-1, 0.5 + k / 100], [20, 0])
        assert x > 17 and y == pytest.approx(0.5, abs=1e-9)


@pytest.mark.parametrize("shape", [POINT, line([-0.5, 0], [0, 0])])
def test_what_has_no_width_passes_neither_a_seam_nor_a_line(ask, shape):
    put(ask, corners(2, -1, 3, 0), corners(2, 0, 3, 1), line([2, 5], [2, 6], [2, 7]))
    for y in 0, 6, 6.5:
        assert slide(ask, shape, [0, y], [1e6, 0])[:2] == near(2, y)
        for _ in range(20):
            assert ask("slide", "m", [[1, 1e-11, 0], [1, 3, 0]], WALLS)[1][0] < 2
        assert ask("slide", "m", [[1, -1, 0]], WALLS)[0] == [near_number(1), near_number(y), []]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_slope_of_tiles_is_as_smooth_as_one_box(ask, seed):
    chance = random.Random(seed)
    angle, origin = chance.uniform(0, 7), (chance.uniform(-1e5, 1e5), 0.1)
    ask("put", "s", tiles([(x, -1) for x in range(-300, 300)], 0.7, angle, origin))
    for shape, height in (C, 0.5), (SQUARE, 0.5), (DIAMOND, 0.5), (POINT, 0), (CAPSULE, 0.5):
        ways = [(chance.choice([0.7, -0.35, 10 ** chance.uniform(-9, 0.5)
                                * chance.choice([1, -1])]),
                 chance.choice([0, -0.1, -10 ** chance.uniform(-14, 2)])) for _ in range(800)]
        slide(ask, shape, turned((0, height), angle, origin), [0, 0], angle)
        x = 0
        for way, end in zip(ways, ask("slide", "m", [[1, *turned(w, angle)] for w in ways], WALLS)):
            x += way[0]
            assert end[:2] == near(*turned((x, height), angle, origin), within=1e-4)
            assert all(stop[2:] == near(*turned((0, 1), angle), within=1e-6) for stop in end[2])


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_body_comes_to_rest_in_a_corner(ask, seed):
    chance = random.Random(seed)
    for _ in range(150):
        opening, angle = 10 ** chance.uniform(-2, 0.45), chance.uniform(0, 7)
        tips = [turned((999, 0), angle + side * opening / 2) for side in (1, -1)]
        put(ask, line(tips[0], [0, 0], tips[1]))
        shape = random_convex(chance, 0.5)
        way = turned((-chance.choice([500, 1e4]), 0), angle + chance.uniform(-0.1, 0.1))
        rest = slide(ask, shape, turned((200, 0), angle), [30 * way[0], 30 * way[1]])
        assert distance(solid_of(shape, rest[:2]), solid_of(line(tips[0], [0, 0]))) < 1e-7
        assert distance(solid_of(shape, rest[:2]), solid_of(line(tips[1], [0, 0]))) < 1e-7
        for end in ask("slide", "m", [[1, *way]] * 5, WALLS):
            assert end[:2] == near(*rest[:2], within=1e-6)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_crowd_among_all_kinds_of_shapes_never_overlaps(ask, seed):
    world = World(ask, "s", seed, 40, 70)
    world.churn()
    chance = world.chance
    shapes = [random_convex(chance) for _ in range(40)]
    ask("put", "m",
        [{"id": id, "shape": s, "position": world.spot()} for id, s in enumerate(shapes)])
    for _ in range(60):
        steps = [[id, *turned((10 ** chance.uniform(-2, 1), 0), chance.uniform(0, 7)),
                  chance.choice([None, chance.uniform(0, 7)])] for id in range(40)]
        ends = ask("slide", "m", steps, {"against": ["s", "m"], "skin": 0.01})
    bodies = all_bodies(ask, "m")
    free = [solid_of(shapes[id], end[:2], bodies[id]["angle"]) for id, end in enumerate(ends)
            if [0, 0] not in [stop[2:] for stop in end[2]]]
    assert len(free) > 35
    for i, solid in enumerate(free):
        assert all(distance(solid, other) > 0 for other in [*world.solids.values(), *free[:i]])


@pytest.mark.parametrize("seed", range(SEEDS))
def test_short_steps_of_a_disc_end_where_those_of_a_nearly_round_capsule_do(ask, seed):
    """The disc takes a short cut that the capsule cannot."""
    chance = random.Random(seed)
    cells = chance.sample([(x, y) for x in range(14) for y in range(14)], 150)
    kinds = [corners(0, 0, 1, 1), polygon([[1, 1], [1, 0], [0, 0], [0, 1]]), corners(0, 0, 1, 0.1),
             circle(0.5, 0.5, 0.5), line([0, 0], [1, 1]), polygon([[0, 0], [1, 0], [0, 1]])]
    ask("put", "s", [{"id": id, "shape": chance.choice(kinds) if id % 2 else kinds[0],
                      "position": cell} for id, cell in enumerate(cells[70:])])
    capsule = {"type": "Capsule", "coordinates": [[0, 0], [1e-11, 0]], "radius": 0.4}
    places = [[x + 0.5, y + 0.5] for x, y in cells[:70]]
    headings = [chance.uniform(0, 7) for _ in places]
    stops = 0
    for _ in range(40):
        steps = [[id, *turned((chance.uniform(0.01, 1.5), 0), heading + chance.uniform(-1, 1))]
                 for id, heading in enumerate(headings)]
        ends = []
        for shape in capsule, circle(0, 0, 0.4):
            ask("put", "m", [{"id": id, "shape": shape, "position": place}
                             for id, place in enumerate(places)])
            ends.append(ask("slide", "m", steps, WALLS))
        for general, short in zip(*ends):
            assert short[:2] == near(*general[:2], within=1e-5)
        places = [end[:2] for end in ends[1]]
        stops += sum(bool(end[2]) for end in ends[1])
    assert stops > 500


def rooms_of(walls, shape, bounds):
    """Where a slightly smaller shape's origin is free: a polygon for each separate room."""
    (core, radius), = solid_of(shape)
    inner = [(0.999999 * x, 0.999999 * y) for x, y in vertices_of(core)]
    blocked = unary_union([wall for wall in walls if wall.area > 0] + [
        MultiPoint([(x - u, y - v) for x, y in edge for u, v in inner]).convex_hull.buffer(
            0.999999 * radius, 8) for wall in walls for edge in edges_of(wall)])
    free = bounds.difference(blocked)
    return list(getattr(free, "geoms", [free]))


def wander(ask, walls, shape, width, slides, seed):
    """Each body slides at random. None may leave its room, go back, or go farther than asked."""
    chance = numpy.random.default_rng(seed)
    x0, y0, x1, y1 = unary_union([wall.envelope for wall in walls]).bounds
    fence = shape_of(polygon([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]))
    ask("put", "s", [{"id": "fence", "shape": line(*fence.exterior.coords)}])
    rooms = rooms_of([*walls, fence.exterior], shape, fence)
    spots = chance.uniform((x0, y0), (x1, y1), (2000, 2))
    homes = [spots[vectorized.contains(room.buffer(-0.1 * width), *spots.T)] for room in rooms]
    starts = numpy.concatenate(homes)
    count, rounds = len(starts), slides // len(starts) + 1
    ask("drop", "m")
    ask("create", "m", MEMORY)
    ask("put", "m",
        [{"id": id, "shape": shape, "position": list(p)} for id, p in enumerate(starts)])
    steps = numpy.zeros((rounds, count), STEP)
    headings = chance.uniform(0, 2 * math.pi, steps.shape)
    headings = numpy.where(chance.random(steps.shape) < 0.3, headings.round() * math.pi / 4,
                           headings)
    lengths = width * 10 ** numpy.where(chance.random(steps.shape) < 0.2,
                                        chance.uniform(-9, 0, steps.shape),
                                        chance.uniform(0, 2, steps.shape))
    steps["id"] = numpy.arange(count)
    steps["way"] = numpy.stack([numpy.cos(headings), numpy.sin(headings)], -1) * lengths[..., None]
    rows = ask("slide", "m", steps.tobytes(), WALLS)
    ends = numpy.array([row[:2] for row in rows]).reshape(rounds, count, 2)
    stopped = numpy.array([bool(row[2]) for row in rows]).reshape(rounds, count)
    shifts = numpy.diff(numpy.concatenate([starts[None], ends]), axis=0)
    assert stopped.mean() > 0.2
    assert numpy.abs(shifts - steps["way"])[~stopped].max() < 1e-7
    assert (numpy.linalg.norm(shifts, axis=-1) <= lengths + 1e-7).all()
    assert ((shifts * steps["way"]).sum(-1) / lengths >= -1e-7).all()
    first = 0
    for room, home in zip(rooms, homes):
        places = ends[:, first:first + len(home)].reshape(-1, 2)
        assert len(home) == 0 or vectorized.contains(room, *places.T).all()
        first += len(home)


SLIDES = 5000 if SANITIZED else 100000


@needs_shared
@pytest.mark.parametrize("file, options, shape, width", [
    ("tosios/gigantic.json", ["--walls", "all", "--layer", "collisions"], circle(0, 0, 8), 16),
    ("tosios/gigantic.json", ["--walls", "all", "--layer", "collisions"], corners(-8, -8, 8, 8),
     16),
    ("thicket/Forest.tmx", ["--walls", "shapes", "--layer", "Collision"], circle(0, 0, 6), 12),
    ("ldtk/Typical_TopDown_example.ldtk", ["--walls", "walls"], corners(-4, -6, 4, 6), 8),
    ("aurora/walls.geojson", ["--space", "plane"], circle(0, 0, 0.4), 0.8)])
def test_random_slides_on_real_maps(server, ask, file, options, shape, width):
    server.cli("load", "s", SHARED / "data/maps" / file, *options)
    bodies = ask("scan", "s", {"world": True, "limit": 10**6})[1]
    walls = unary_union([shape_of(body["shape"]).buffer(0) for body in bodies]).simplify(0)
    wander(ask, list(getattr(walls, "geoms", [walls])), shape, width, SLIDES, 0)


@pytest.mark.parametrize("shape", [C, SQUARE, DIAMOND, CAPSULE, circle(0, 0, 0.001)])
def test_random_slides_among_acute_corners_thin_lines_and_tight_gaps(ask, shape):
    chance = random.Random(5)
    ask("put", "s", tiles([(x, y) for x in range(20) for y in range(20) if chance.random() < 0.3]))
    spikes = [[x + 40, y + 10] for x, y in star(chance, 30, 1, 14)]
    put(ask, line(*spikes, spikes[0]), polygon([[20, 20], [55, 24], [20, 21]]),
        *[line([chance.uniform(0, 55), -15], [chance.uniform(0, 55), 30]) for _ in range(8)])
    walls = [shape_of(body["shape"]) for body in ask("scan", "s", {"world": True})[1]]
    wander(ask, walls, shape, 1, SLIDES, 1)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_point_never_leaves_a_ring_of_lines(ask, seed):
    chance = random.Random(seed + 3)
    ring = star(chance, 40, 1, 30)
    put(ask, line(*ring, ring[0]))
    slide(ask, POINT, [0, 0], [0, 0])
    steps = [[1, *turned((10 ** chance.uniform(-12, 3), 0), chance.uniform(0, 7))]
             for _ in range(SLIDES // 8)]
    places = numpy.array([row[:2] for row in ask("slide", "m", steps, WALLS)])
    room = shape_of(polygon(ring))
    assert vectorized.contains(room, *places.T).all()
    assert min(room.exterior.distance(Point(p)) for p in places[:100]) < 1e-8


@pytest.mark.parametrize("mover", [POINT, line([-0.5, 0], [0.5, 0])])
@pytest.mark.parametrize("tip", [(0, 0), (20, 0), (4, 3), (3, 4), (4, 1), (5, 2)])
def test_what_is_thin_rests_on_what_is_round_and_leaves_it_again(ask, mover, tip):
    ends = [[-tip[0], -tip[1]], list(tip)]
    put(ask, {"type": "Capsule", "coordinates": ends, "radius": 0.5})
    for x in (0, 2) if tip[0] else (0,):
        ask("put", "m", [{"id": 1, "shape": mover, "position": [x, 5]}])
        places = [[x, 5]] + [ask("slide", "m", [[1, 0, -1]], {"against": ["s"]})[0][:2]
                             for _ in range(6)]
        assert max(map(math.dist, places, places[1:])) <= 1 + 1e-9
        x, y = places[-1]
        assert y > (x * tip[1] / tip[0] if tip[0] else 0)
        assert ask("sweep", "s", mover, [x, y], [x, y + 5]) is None
        assert ask("slide", "m", [[1, 0, 5]], {"against": ["s"]}) == [[x, pytest.approx(y + 5), []]]


@pytest.mark.parametrize("mover", [POINT, line([-0.5, 0], [0.5, 0])])
def test_what_is_thin_and_touches_a_circle_sweeps_away_from_it(ask, mover):
    put(ask, circle(0, 0, 1))
    assert ask("sweep", "s", mover, [0, 1], [0, 5]) is None
    assert ask("sweep", "s", mover, [0, 1], [0, -5])[1] == 0


@pytest.mark.parametrize("bodies", [[{}, {}], [
    {"shape": line([0, 0], [0.5, -0.5], [-1, -3]), "position": [0, 3]},
    {"shape": polygon([[0, 0], [2, 0], [0.5, 2], [0, 0]]), "angle": 0.7853981633974483,
     "position": [-0.9142135623730951, 1.0857864376269055]}]])
def test_bodies_that_barely_collide_have_a_contact(ask, bodies):
    ask("put", "s", [{"id": id, **body} for id, body in enumerate(bodies)])
    (_, _, depth, _, _, *normal), = ask("collisions", "s", {"contacts": True})
    assert depth == pytest.approx(0, abs=1e-9) and math.hypot(*normal) == pytest.approx(1)
