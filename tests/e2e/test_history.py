"""history, tick and at, against copies of the world; and sight."""

import math
import random

import pytest
from shapely.geometry import box, mapping
from shapely.ops import unary_union


from harness import SEEDS, circle, corners, eventually, line, packed, polygon
from movers import C, MEMORY, SQUARE, W, tiles, turned
from oracle import World


def create(ask, name, ticks):
    ask("create", name, {**MEMORY, "history": ticks})


def test_the_manuals_rewound_shot(ask):
    create(ask, "h", 32)
    ask("put", "h", [{"id": 1, "shape": C, "position": [5, 0]}])
    assert ask("info", "h")["history"] == {"ticks": 32, "first": 0, "last": 0}
    assert ask("tick", "h", 10) is True
    ask("move", "h", [[1, 5, 2]])
    ask("tick", "h", 11)
    assert ask("raycast", "h", [0, 1], [9, 1], {"at": 10.5}) == [1, 4.5, 4.5, 1, -1, 0]
    assert ask("raycast", "h", [0, 1], [9, 1], {"at": 11}) is None
    assert ask("info", "h")["history"] == {"ticks": 32, "first": 10, "last": 11}
    ask("put", "s", [{"id": "wall", "shape": W}])
    assert ask("raycast", "h", [0, 1], [9, 1], {"at": 10.5, "also": ["s"]})[0] == "wall"


def answers(ask, name, chance, options):
    spots = [[chance.uniform(0, 50), chance.uniform(0, 50)] for _ in range(24)]
    ids = list(range(0, 60, 7))
    calls = [["contains_many", [spots]], ["closest_many", [spots, None]], ["collisions", []],
             ["within_many", [spots, 6]], ["raycast_many", [spots, spots[::-1]]],
             ["overlaps", [corners(10, 10, 30, 20)]], ["blast", [spots[0], 12]],
             ["sweep_many", [SQUARE, spots, spots[::-1]]], ["contacts", [circle(25, 25, 3)]],
             ["sight", [ids, 15]]]
    found = [ask(method, name, *params, {**options, "mask": 3, "props": True})
             for method, params in calls]
    # Exposure is sampled, and a past set offers more bodies as cover.
    found[6] = [[*hit[:4], pytest.approx(hit[4], abs=0.02) if options else hit[4]]
                for hit in found[6]]
    centroids = ask("batch", [["centroid", [name, id, options]] for id in ids])
    return *found, [result for _, result in centroids]


def between(before, after, renewed, share):
    posed = []
    for id, body in before.items():
        later = after.get(id) if id not in renewed else None
        if later and share > 0:
            turn = math.remainder(later["angle"] - body["angle"], 2 * math.pi)
            body = {**body, "angle": body["angle"] + share * turn, "position": [
                a + share * (b - a) for a, b in zip(body["position"], later["position"])]}
        posed.append(body)
    return posed


def rounded(value):
    if isinstance(value, (list, tuple)):
        return [rounded(each) for each in value]
    return round(value, 6) if isinstance(value, float) else value


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("kept", [1, 5])
def test_at_agrees_with_a_copy_of_the_world(ask, seed, kept):
    create(ask, "h", kept)
    world = World(lambda method, *params: method == "create" or ask(method, *params),
                  "h", seed, 60, 50)
    chance, ticks, number = world.chance, [], 0
    for _ in range(16):
        world.move(chance.choice([0, 5, 60]))
        world.delete(chance.choice([0, 6]))
        shapes = dict(world.bodies)
        world.put(chance.choice([0, 3, 20]) if ticks else 50)
        renewed = {id for id, body in world.bodies.items() if shapes.get(id) is not body}
        for id in chance.sample(sorted(world.bodies), 3):
            change = {"mask": chance.randrange(4), "props": {"tick": number}}
            ask("update", "h", [{"id": id, **change}])
            world.keep({**world.bodies[id], **change})
        number += chance.randint(1, 3)
        ask("tick", "h", number)
        ticks = [*ticks, (number, dict(world.bodies), renewed)][-kept:]
        world.move(4)
        place = chance.randrange(len(ticks))
        (first, before, _), (last, after, renewed) = (ticks + ticks[-1:])[place:place + 2]
        share = chance.choice([0, 0.25, 0.875]) if last > first else 0
        ask("drop", "copy")
        ask("create", "copy", MEMORY)
        ask("put", "copy", between(before, after, renewed, share))
        then = answers(ask, "h", random.Random(number), {"at": first + share * (last - first)})
        for past, copied in zip(then, answers(ask, "copy", random.Random(number), {})):
            assert rounded(past) == rounded(copied)


def test_a_body_that_expired_is_still_there_in_the_past(ask):
    create(ask, "h", 4)
    ask("batch", [["put", ["h", [{"id": 1, "ttl": 1}]]], ["tick", ["h", 1]]])
    ask("update", "h", [{"id": 1, "ttl": 0.01}])
    eventually(lambda: ask("info", "h")["count"] == 0)
    ask("tick", "h", 2)
    assert [ask("contains", "h", [0, 0], {"at": at}) for at in (1, 1.9, 2)] == [[1], [1], []]


def test_memory_follows_what_changed(ask):
    create(ask, "h", 64)
    ask("put", "h", [{"id": id, "position": [id % 100, id // 100]} for id in range(10000)])
    ask("tick", "h", 1)
    at_first = ask("info", "h")["bytes"]
    for number in range(2, 400):
        ask("batch", [["move", ["h", [[10 * (number // 40) + id, number, 0] for id in range(10)]]],
                      ["put", ["h", [{"id": f"shot {number}"}]]], ["tick", ["h", number]],
                      ["delete", ["h", [f"shot {number}"]]]])
    assert ask("info", "h")["bytes"] < 1.05 * at_first


def test_a_long_query_keeps_its_moment_while_ticks_go_on(server, ask):
    create(ask, "h", 1000)
    ask("put", "h", [{"id": id, "shape": line([0, id], [3000, 3000 - id])} for id in range(3000)])
    ask("tick", "h", 1)
    points = packed([(k / 2, 1000) for k in range(1500)])
    expected = ask("closest_many", "h", points)
    snapshots = ask("stats")["snapshots"]
    ask.send([0, 1, "closest_many", ["h", points, None, {"at": 1}]])
    writer = server.connect()
    for number in range(2, 30):
        writer("move", "h", [[id, number, number] for id in range(3000)])
        writer("tick", "h", number)
    assert ask.result() == expected and ask("stats")["snapshots"] > snapshots


def test_what_history_refuses(ask):
    create(ask, "h", 2)
    assert "none yet" in ask.refusal("contains", "h", [0, 0], {"at": 1})[1]
    for number in 3, 5, 8:
        ask("tick", "h", number)
    for method, params, code, words in [
            ("tick", ["h", 8], "bad_request", "not later than the last one, 8"),
            ("tick", ["h", 9.5], "bad_request", "whole number"),
            ("tick", ["s", 1], "bad_request", "history"),
            ("tick", ["none", 1], "no_such_set", "none"),
            ("centroid", ["h", 1, {"at": 4.9}], "bad_request", "from 5 to 8"),
            ("closest", ["h", [0, 0], None, {"at": 8.1}], "bad_request", "from 5 to 8"),
            ("closest", ["h", [0, 0], None, {"at": math.nan}], "bad_request", "at must be"),
            ("contains", ["s", [0, 0], {"at": 1}], "bad_request", "history"),
            ("create", ["d", {"history": 2}], "unsupported", "keep"),
            ("create", ["d", {**MEMORY, "history": 2, "space": "earth"}], "unsupported", "history"),
            ("create", ["d", {**MEMORY, "history": 1025}], "too_large", "1024"),
            ("create", ["h", {**MEMORY, "history": 3, "exist_ok": True}], "exists", "history"),
            ("rename", ["h", "s"], "unsupported", "keep")]:
        refused, message = ask.refusal(method, *params)
        assert refused == code and words in message, (method, params)
    ask("rename", "h", "s", MEMORY)
    assert ask("contains", "s", [0, 0], {"at": 6}) == []


def test_sight_has_a_radius_a_field_and_cover(ask):
    ask("create", "walls")
    ask("put", "walls", tiles([(2, y) for y in range(-3, 3)]))
    ask("put", "s", [{"id": id, "shape": C, "position": place} for id, place in [
        ("me", [0, 0]), ("hidden", [5, 0]), ("peeking", [4, 5.9]), ("behind", [-3, 0]),
        ("shadowed", [-6, 0]), ("far", [0, -10.6])]] + [{"id": "dot", "position": [1, 0.1]}])
    cover = {"cover": ["s", "walls"]}
    assert ask("sight", "s", ["me", "nobody"], 10, cover) == [["behind", "dot", "peeking"], None]
    assert ask("sight", "s", ["me"], 10, {**cover, "width": 1}) == [["dot"]]
    assert ask("sight", "s", ["me"], 10, {"width": 0}) == [["hidden"]]
    assert ask("sight", "s", ["me"], None, {"cover": [], "limit": 2}) == [["behind", "dot"]]
    assert "shadowed" in ask("sight", "s", ["me"], 10, {"exclude": ["behind"]})[0]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_sight_agrees_with_dense_rays(ask, seed):
    world = World(ask, "s", seed, 70, 60)
    world.churn()
    chance, seen_in_all, glimpses = world.chance, 0, 0
    for _ in range(12):
        eye, facing, width = world.spot(), chance.uniform(-9, 9), chance.choice([1, 4, 2 * math.pi])
        holders = ask("contains", "s", eye)
        ask("put", "s", [{"id": "eye", "shape": C, "position": eye, "angle": facing}])
        seen, = ask("sight", "s", ["eye"], 25, {"width": width})
        ask("delete", "s", ["eye"])
        tips = [turned((25, 0), facing + width * (k / 6000 - 0.5), eye) for k in range(6001)]
        hits = ask("raycast_many", "s", packed([eye] * 6001), packed(tips), {"exclude": holders})
        by_rays = {hit[0] for hit in hits if hit} | set(holders)
        assert by_rays <= set(seen)
        # Rays miss points, and now and then a sliver.
        for id in set(seen) - by_rays:
            points = [point for core, radius in world.solids[id] if "Point" in core.geom_type
                      and not radius for point in getattr(core, "geoms", [core])]
            rays = [ask("raycast", "s", eye, point.coords[0], {"exclude": [id, *holders]})
                    for point in points if math.dist(eye, point.coords[0]) <= 25]
            glimpses += None not in rays
        seen_in_all += len(seen)
    assert seen_in_all > 30 and glimpses <= 2


def test_a_long_list_at_a_past_time_has_the_answers_of_short_ones(ask):
    create(ask, "h", 4)
    world = World(lambda method, *params: method == "create" or ask(method, *params),
                  "h", 0, 200, 80)
    world.put(200)
    for number in range(1, 5):
        world.churn()
        ask("tick", "h", number)
    spots = [world.spot() for _ in range(3000)]
    options = {"at": 2.25, "mask": 3, "props": True}
    for method, params in (("contains_many", lambda spots: [spots]),
                           ("closest_many", lambda spots: [spots, None]),
                           ("within_many", lambda spots: [spots, 4]),
                           ("raycast_many", lambda spots: [spots, [[y, x] for x, y in spots]])):
        short = [answer for first in range(0, 300, 3)
                 for answer in ask(method, "h", *params(spots[first:first + 3]), options)]
        assert any(short) and ask(method, "h", *params(spots), options)[:300] == short


@pytest.mark.parametrize("seed", range(SEEDS))
def test_sight_among_tiles_and_discs_that_touch_agrees_with_blast(ask, seed):
    chance = random.Random(seed)
    cells = chance.sample([(x, y) for x in range(16) for y in range(16)], 110)
    ask("put", "s", [{"id": id, "shape": corners(0, 0, 1, 1), "position": cell}
                     for id, cell in enumerate(cells[40:])])
    ask("create", "m", MEMORY)
    ask("put", "m", [{"id": id, "shape": circle(0, 0, 0.4), "position": [x + 0.5, y + 0.5]}
                     for id, (x, y) in enumerate(cells[:40])])
    ends = ask("slide", "m", [[id, chance.uniform(-2, 2), chance.uniform(-2, 2)]
                              for id in range(40)], {"against": ["s", "m"]})
    cover = {"cover": ["s", "m"]}
    hidden = 0
    for id, seen in enumerate(ask("sight", "m", list(range(40)), 7, cover)):
        for hit in ask("blast", "m", ends[id][:2], 7, {**cover, "exclude": [id]}):
            assert hit[0] in seen or hit[4] < 1e-6
            hidden += hit[0] not in seen
            assert hit[4] > 0 or hit[0] not in seen or sliver(ask, id, ends, hit[0])
    assert hidden > 100


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("width", [2, 7])
def test_boxes_hide_just_what_other_polygons_in_their_place_do(ask, seed, width):
    """Some look from inside a tile, or from its side or corner."""
    chance = random.Random(seed)
    cells = chance.sample([(x, y) for x in range(16) for y in range(16)], 60)
    pentagon = polygon([[0, 0], [0.5, 0], [1, 0], [1, 1], [0, 1]])
    for name, shape in ("boxes", corners(0, 0, 1, 1)), ("pentagons", pentagon):
        ask("create", name, MEMORY)
        ask("put", name, [{"id": id, "shape": shape, "position": cell}
                          for id, cell in enumerate(cells)])
    ask("put", "s", [{"id": id, "shape": chance.choice([C, SQUARE]), "angle": chance.uniform(0, 7),
                      "position": [round(chance.uniform(0, 16), chance.choice([0, 9]))
                                   for _ in "xy"]} for id in range(90)])
    by_boxes, by_pentagons, by_none = (
        ask("sight", "s", list(range(90)), 9, {"cover": cover, "width": width})
        for cover in (["boxes"], ["pentagons"], []))
    assert by_boxes == by_pentagons
    assert 100 < sum(map(len, by_boxes)) < 0.8 * sum(map(len, by_none))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_one_large_polygon_is_the_same_cover_as_its_tiles(ask, seed):
    """The targets have slid up to it, and many touch it."""
    chance = random.Random(seed)
    cells = chance.sample([(x, y) for x in range(20) for y in range(20)], 150)
    angle = chance.choice([0, chance.uniform(0, 7)])
    whole = unary_union([box(x, y, x + 1, y + 1) for x, y in cells[50:]])
    ask("put", "s", tiles(cells[50:], 1, angle, (7, 3)))
    ask("create", "whole", MEMORY)
    ask("put", "whole", [{"id": 1, "shape": mapping(whole), "position": [7, 3], "angle": angle}])
    ask("create", "m", MEMORY)
    ask("put", "m", [{"id": id, "shape": chance.choice([circle(0, 0, 0.4), circle(0, 0, 0.2)]),
                      "position": turned((x + 0.5, y + 0.5), angle, (7, 3))}
                     for id, (x, y) in enumerate(cells[:50])])
    ends = ask("slide", "m", [[id, chance.uniform(-2, 2), chance.uniform(-2, 2)]
                              for id in range(50)], {"against": ["s", "m"]})
    by_tiles, by_whole = (ask("sight", "m", list(range(50)), 9, {"cover": [name]})
                          for name in ("s", "whole"))
    assert by_tiles == by_whole and any(by_whole)
    partial = 0
    for x, y, _ in ends[:10]:
        for hit in ask("blast", "m", [x, y], 30, {"cover": ["whole"]}):
            share = open_share(ask, [x, y], hit[0])
            assert hit[1] == 0 or hit[4] == pytest.approx(share, abs=0.01)
            partial += 0.1 < share < 0.9
    assert partial > 0


def open_share(ask, eye, target):
    """Of an even fan of rays across a disc, those that reach it past the tiles."""
    body = ask("get", "m", target)
    (x, y), radius = body["position"], body["shape"]["radius"]
    distance = max(math.dist(eye, (x, y)), radius)
    ahead, half = math.atan2(y - eye[1], x - eye[0]), math.asin(radius / distance)
    asides = [half * (k + 0.5) / 200 for k in range(-200, 200)]
    tips = [turned((distance * math.cos(aside)
                    - math.sqrt(radius ** 2 - (distance * math.sin(aside)) ** 2), 0),
                   ahead + aside, eye) for aside in asides]
    return ask("raycast_many", "s", packed([eye] * 400), packed(tips)).count(None) / 400


def test_a_thin_box_that_is_seen_end_on_does_not_hide_itself(ask):
    ask("put", "s", [{"id": 1, "shape": C, "position": [-5, 0.0005]},
                     {"id": 2, "shape": corners(0, 0, 100, 0.001)}])
    assert ask("sight", "s", [1], None, {"width": 0}) == ask("sight", "s", [1], 5) == [[2]]


def sliver(ask, looker, ends, target):
    """Whether any of many rays across the target reaches it."""
    eye, (x, y, _) = ends[looker][:2], ends[target]
    aside = math.atan2(y - eye[1], x - eye[0]) + math.pi / 2
    tips = [turned((k / 10000, 0), aside, (x, y)) for k in range(-5000, 5001)]
    hits = ask("raycast_many", "m", packed([eye] * len(tips)), packed(tips),
               {"also": ["s"], "exclude": [looker]})
    return any(hit and (hit[0], hit[-1]) == (target, "m") for hit in hits)
