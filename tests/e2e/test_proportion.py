"""Work follows the answer, not the size of the set. It is counted in the server's own units."""

import math
import random

import pytest

from harness import box, circle, corners, packed, polygon

SIZE = 20000


def work_of(ask, *call):
    """Returns the work and the result. The call must cause no notifications."""
    before = ask("stats")["work_units"]
    result = ask(*call)
    return ask("stats")["work_units"] - before, result


def vehicle(id, place, rare):
    return {"id": id, "position": place, "mask": 2 if rare else 1,
            "props": {"kind": "ambulance" if rare else "car"}}


def scatter(chance, count):
    return [[chance.random(), chance.random()] for _ in range(count)]


def fleet(ask, space="plane", size=SIZE, name="fleet"):
    """In a square of side 1. The first five are rare."""
    places = scatter(random.Random(1), size)
    ask("create", name, {"keep": "memory", "space": space})
    ask("put", name, [vehicle(id, place, id < 5) for id, place in enumerate(places)])
    return places


RARE = [{"where": {"kind": "ambulance"}}, {"mask": 2}]


@pytest.mark.parametrize("rare", RARE, ids=["where", "mask"])
@pytest.mark.parametrize("space", ["plane", "earth"])
def test_the_nearest_rare_body_costs_about_what_the_nearest_does(ask, space, rare):
    fleet(ask, space)
    points = packed(scatter(random.Random(2), 1000))
    plain, _ = work_of(ask, "closest_many", "fleet", points)
    first, hits = work_of(ask, "closest_many", "fleet", points, None, rare)
    ask("move", "fleet", [[id, 0.5, 0.5] for id in range(5, 1000)])
    again, same = work_of(ask, "closest_many", "fleet", points, None, rare)
    assert hits == same and {hit[0] for hit in hits} == set(range(5))
    assert first < 20 * plain + 200 * SIZE and again < 5 * plain


def test_single_questions_earn_a_subset_but_one_that_is_asked_once_does_not(ask):
    fleet(ask)
    for number in range(20):
        assert ask("closest", "fleet", [0.5, 0.5], None, {"where": {"kind": number}}) is None
    assert ask("stats")["subsets_built"] == 0
    costs = [work_of(ask, "closest", "fleet", [0.5, 0.5], None, RARE[0])[0] for _ in range(20)]
    assert ask("stats")["subsets_built"] == 1 and costs[-1] < SIZE / 20


@pytest.mark.parametrize("rare", RARE, ids=["where", "mask"])
def test_subsets_follow_every_kind_of_change(ask, rare):
    chance = random.Random(3)
    model = {id: (place, id < 5) for id, place in enumerate(fleet(ask, size=3000))}
    for _ in range(40):
        points = scatter(chance, 60)
        wanted = {id: place for id, (place, is_rare) in model.items() if is_rare and id != 3}
        ranked = [sorted(wanted, key=lambda id: math.dist(wanted[id], point)) for point in points]
        options = {**rare, "exclude": [3]}
        assert [hit[0] for hit in ask("closest_many", "fleet", points, None, options)] == [
            ids[0] for ids in ranked]
        assert [hit[0] for hit in ask("within", "fleet", points[0], None, options)] == ranked[0]
        assert ask("overlaps", "fleet", box(0, 0, 1, 1), options) == sorted(wanted)
        assert ask("overlaps", "fleet", box(0, 0, 1, 0.9), {"limit": 3}) == sorted(
            id for id, (place, _) in model.items() if place[1] <= 0.9)[:3]
        put = {chance.randrange(40): (place, chance.random() < 0.6) for place in points[:4]}
        ask("put", "fleet", [vehicle(id, *body) for id, body in put.items()])
        model.update(put)
        moves = [[id, *at] for id, at in zip(chance.sample(sorted(model)[:40], 9), points[9:])]
        ask("move", "fleet", moves)
        model.update({id: (place, model[id][1]) for id, *place in moves})
        gone = chance.randrange(40)
        ask("delete", "fleet", [gone])
        model.pop(gone, None)
    assert ask("stats")["subsets_built"] >= 2


@pytest.mark.parametrize("space", ["plane", "earth"])
def test_overlaps_with_a_limit_does_not_list_all_that_it_touches(ask, space):
    fleet(ask, space)
    costs = [work_of(ask, "overlaps", "fleet", corners(-1, -1, 2, 2), {"limit": 10})
             for _ in range(4)]
    assert all(ids == list(range(10)) for _, ids in costs) and costs[-1][0] < costs[0][0] / 10


@pytest.mark.parametrize("space", ["plane", "earth"])
def test_a_thin_corridor_costs_far_less_than_its_bounds(ask, space):
    places = fleet(ask, space, 100000)
    corridor = polygon([[0, -0.001], [1, 0.999], [1, 1.001], [0, 0.001]])
    work, ids = work_of(ask, "overlaps", "fleet", corridor)
    assert ids == [id for id, (x, y) in enumerate(places) if abs(x - y) <= 0.001]
    assert work < work_of(ask, "overlaps", "fleet", corners(0, 0, 1, 1))[0] / 5


def test_a_filtered_watch_of_a_set_against_itself_is_linear(server, ask):
    costs = []
    for size in 1000, 10000:
        places = fleet(ask, size=size, name=str(size))
        options = {"range": 0.1, **RARE[0]}
        begun, _ = work_of(server.connect(), "watch", str(size), str(size), options)
        moved, _ = work_of(ask, "move", str(size), [[id, *at] for id, at in enumerate(places)])
        costs.append((begun, moved))
    assert costs[1][0] < 15 * costs[0][0] and costs[1][1] < 15 * costs[0][1]


def test_a_thousand_watches_of_one_zone_cost_about_what_one_of_them_all_does(server, ask):
    moves = [[id, *place] for id, place in enumerate(fleet(ask, size=5000))]
    ask("put", "s", [{"id": id, "position": place, "shape": circle(0, 0, 0.004), "props": {"n": id}}
                     for id, place in enumerate(scatter(random.Random(2), 1000))])
    watcher = server.connect()
    id, pairs = watcher("watch", "s", "fleet")
    one, _ = work_of(ask, "move", "fleet", moves)
    watcher("unwatch", id)
    begun = watcher("batch", [["watch", ["s", "fleet", {"where": {"n": n}}]] for n in range(1000)])
    assert [pair for _, (_, found) in begun for pair in found] == pairs
    assert work_of(ask, "move", "fleet", moves)[0] < 3 * one


def test_more_queries_than_there_are_subsets_can_each_want_one_at_once(server, ask):
    fleet(ask, size=200000)
    peers = [server.connect() for _ in range(24)]
    for number, peer in enumerate(peers):
        peer.send([0, 1, "closest_many", ["fleet", bytes(16 * 50), None, {"mask": 2 + 4 * number}]])
    assert all(peer.result()[0][0] < 5 for peer in peers) and ask("stats")["subsets_built"] > 16


@pytest.mark.parametrize("where", [{"kind": "x" * 2000}, {str(key): 1 for key in range(9)}],
                         ids=["long", "many keys"])
def test_a_large_filter_gets_no_subset_for_puts_to_pay_for(ask, where):
    fleet(ask, size=2000)
    for _ in range(3):
        assert ask("closest_many", "fleet", bytes(16 * 9), None, {"where": where}) == [None] * 9
    assert ask("stats")["subsets_built"] == 0


@pytest.mark.parametrize("west, south", [(-0.5, -0.5), (179.5, 45), (20, -69.5), (-100, 88.9)])
@pytest.mark.parametrize("posed", [False, True])
def test_skipping_cells_loses_no_hit_anywhere_on_the_earth(server, ask, west, south, posed):
    places = scatter(random.Random(4), 20000)
    for name in "fleet", "road":
        ask("create", name, {"keep": "memory", "space": "earth"})
    ask("put", "fleet", [{"id": id, "position": [west + x, south + y]}
                         for id, (x, y) in enumerate(places)])
    x0, y0 = (0, 0) if posed else (west, south)
    road = polygon([[x0, y0 - 0.005], [x0 + 1, y0 + 0.995], [x0 + 1, y0 + 1.005], [x0, y0 + 0.005]])
    ask("put", "road", [{"id": 0, "shape": road, "position": [west - x0, south - y0]}])
    on_it = [id for id, (x, y) in enumerate(places) if abs(x - y) <= 0.005]
    assert posed or ask("overlaps", "fleet", road) == on_it
    near = ask("closest_many", "road", [[west + x, south + y] for x, y in places], 900)
    for metres, ids in (0, on_it), (900, [id for id, hit in enumerate(near) if hit]):
        assert server.connect()("watch", "road", "fleet", {"range": metres})[1] == [
            [0, id] for id in ids]
