"""Packed replies, pipelined blocks, workers and AVX2 all give what plain requests do."""

import random
import struct

import msgpack
import pytest

from harness import Refusal, await_rasters, box, circle, packed
from http_peer import Web, http_address
from oracle import World

BALL = circle(0, 0, 0.7)
WIDTHS = {"distances": 1, "points": 2, "normals": 2}


def furnished(server, seed=1):
    ask = server.connect()
    world = World(ask, "s", seed, 300, 100)
    world.churn()
    await_rasters(ask)
    return ask, world


def batches(world, count):
    """Each call, with no options."""
    starts, ends = (packed(world.spot() for _ in range(count)) for _ in range(2))
    shapes = [circle(*world.spot(), 3) for _ in range(count)]
    return [("contains_many", "s", starts), ("closest_many", "s", starts, 2),
            ("within_many", "s", starts, 6), ("overlaps_many", "s", shapes),
            ("raycast_many", "s", starts, ends), ("sweep_many", "s", BALL, starts, ends)]


def numbers(column, form):
    return [number for number, in struct.iter_unpack(form, column)]


def unpacked(columns):
    """For each question, its hits as lists."""
    ids = numbers(columns["ids"], "<Q")
    hits = [[columns["names"][id] if "names" in columns else id] for id in ids]
    for key, width in WIDTHS.items():
        values = numbers(columns.get(key, b""), "<d")
        assert key not in columns or len(values) == width * len(hits)
        for index, hit in enumerate(hits):
            hit += values[index * width:(index + 1) * width]
    ends = numbers(columns["ends"], "<I")
    assert [0, *ends][-1] == len(hits)
    return [hits[start:end] for start, end in zip([0, *ends], ends)]


def as_rows(method, results, options):
    if method in ("contains_many", "overlaps_many"):
        return [[[id] for id in ids] for ids in results]
    is_list = method == "within_many" or options.get("all")
    return [result if is_list else [result] * bool(result) for result in results]


@pytest.mark.parametrize("names", [[], ["pond"], ["pond", "12345678", "é" * 100]])
def test_a_packed_reply_holds_the_same_hits(server, names):
    ask, world = furnished(server)
    ask("put", "s", [{"id": id, "shape": circle(*world.spot(), 9)} for id in [*names, 2**64 - 1]])
    calls = batches(world, 400)
    for method, *params in calls:
        for options in {}, {"mask": 3}, *[{"all": True, "limit": 2}] * (method == "raycast_many"):
            columns = ask(method, *params, {**options, "packed": True})
            assert unpacked(columns) == as_rows(method, ask(method, *params, options), options)
            assert columns["ids"] and ("names" in columns) == bool(names)
    assert ask(*calls[0], {"packed": False}) == ask(*calls[0])


def test_the_manuals_packed_reply(ask):
    ask("put", "s", [{"id": 7, "position": [3, 4]}])
    assert ask("closest_many", "s", [[0, 0], [50, 0]], 10, {"packed": True}) == {
        "ends": struct.pack("<2I", 1, 1), "ids": struct.pack("<Q", 7),
        "distances": struct.pack("<d", 5), "points": struct.pack("<2d", 3, 4)}
    assert ask("contains_many", "s", [], {"packed": True}) == {"ends": b"", "ids": b""}


def test_a_packed_reply_of_the_past_names_a_body_that_has_gone(ask):
    ask("create", "match", {"keep": "memory", "history": 4})
    ask("put", "match", [{"id": "gone", "shape": box(0, 0, 2, 2)}])
    ask("tick", "match", 1)
    ask("delete", "match", ["gone"])
    ask("tick", "match", 2)
    columns = ask("contains_many", "match", [[1, 1], [5, 5], [1, 2]], {"at": 1, "packed": True})
    assert unpacked(columns) == [[["gone"]], [], [["gone"]]]


def test_what_has_no_column_is_refused(start):
    server = start("--http", "127.0.0.1:0")
    web, ask = Web(http_address(server)), server.connect()
    ask("create", "s")
    ask("create", "map")
    ray = "raycast_many", "s", [[0, 0]], [[1, 1]]
    assert ask.refusal(*ray, {"packed": True, "props": True}) == (
        "bad_request", "a packed reply has no column for props")
    assert "also" in ask.refusal(*ray, {"packed": True, "also": ["map"]})[1]
    assert ask.refusal(*ray, {"packed": 1})[0] == "bad_request"
    assert "unknown option" in ask.refusal("raycast", "s", [0, 0], [1, 1], {"packed": True})[1]
    assert web.refusal(*ray, {"packed": True})[1] == "unsupported"


@pytest.mark.parametrize("threads", [1, 3])
def test_a_packed_reply_obeys_the_reply_limit(start, threads):
    ask = start("--max-reply-bytes", 100000, "--threads", threads).connect()
    ask("create", "s", {"keep": "memory"})
    ask("put", "s", [{"id": id, "position": [id, 0]} for id in range(100)])
    assert len(ask("within_many", "s", [[0, 0]] * 30, None, {"packed": True})["ids"]) == 24000
    code, _ = ask.refusal("within_many", "s", [[0, 0]] * 9000, None, {"packed": True})
    assert code == "too_large"


def outcome(ask, msgid=1):
    try:
        return ask.result(msgid)
    except Refusal as refusal:
        return refusal.args


@pytest.mark.parametrize("seed", range(3))
def test_pipelined_queries_are_answered_as_each_alone(start, seed):
    chance = random.Random(seed)
    piped, world = furnished(start(), seed)
    alone, _ = furnished(start(), seed)
    kinds = [("contains", 1), ("contains", 1, {"props": True}), ("closest", 1), ("closest", 1, 3),
             ("within", 1, 5, {"limit": 2}), ("raycast", 2), ("raycast", 2, {"all": True})]
    odd_points = [[float("nan"), 0], [1e16, 0], [1], "x", None, [5, 5, "more"], [7, 9]]
    calls = []
    for _ in range(30):
        method, points, *rest = chance.choice(kinds)
        for _ in range(chance.choice([1, 2, 5, 64, 150])):
            places = [chance.choice(odd_points) if chance.random() < 0.02 else world.spot()
                      for _ in range(points)]
            calls.append((method, ["s" if chance.random() < 0.99 else "none", *places, *rest]))
        calls.append(("move", ["s", [[id, *world.spot()] for id in world.some_ids(20)]]))
    msgids = [chance.getrandbits(chance.choice([4, 8, 16, 32])) for _ in calls]
    before = piped("stats")
    piped.send(*([0, msgid, *call] for msgid, call in zip(msgids, calls)))
    for msgid, call in zip(msgids, calls):
        alone.send([0, 1, *call])
        assert outcome(piped, msgid) == outcome(alone), call
    assert piped("stats")["requests"] - before["requests"] == len(calls) + 1


def test_a_pipelined_query_may_be_cut_anywhere_and_a_notification_gets_no_reply(ask):
    ask("put", "s", [{"id": 7, "shape": box(0, 0, 2, 2)}])
    call = "contains", ["s", [1.5, 1.5]]
    request, notification = msgpack.packb([0, 1, *call]), msgpack.packb([2, *call])
    for cut in range(len(request)):
        ask.socket.sendall(notification + request * 3 + request[:cut])
        assert [ask.result() for _ in range(3)] == [[7]] * 3
        ask.socket.sendall(request[cut:] + notification + request)
        assert [ask.result() for _ in range(2)] == [[7]] * 2
    assert ask("ping") == "pong"


def test_a_batch_is_the_same_with_one_worker_or_several(start):
    one, world = furnished(start("--threads", 1))
    several, _ = furnished(start("--threads", 3))
    for ask in one, several:
        ask("put", "s", [{"id": "pond", "shape": circle(50, 50, 1)}])
    for method, *params in batches(world, 12000):
        assert several(method, *params) == one(method, *params), method
    for method, *params in batches(world, 3000):
        packed_rows = unpacked(several(method, *params, {"packed": True}))
        assert packed_rows == as_rows(method, one(method, *params), {}), method
    lookers = [*world.some_ids(40), "nobody"] * 60
    seen = several("sight", "s", lookers, 15, {"width": 3})
    assert seen == one("sight", "s", lookers, 15, {"width": 3}) and any(seen)
    assert f"id {len(lookers)}" in several.refusal("sight", "s", [*lookers, 1.5], 15)[1]


def test_a_shared_batch_fails_whole_and_leaves_the_workers_free(start):
    ask, world = furnished(start("--threads", 3))
    points = [world.spot() for _ in range(9000)]
    code, message = ask.refusal("within_many", "s", [*points, [1e16, 0]], 6)
    assert code == "bad_geometry" and "9000" in message
    endless = packed(points) * 100
    assert ask.refusal("within_many", "s", endless, None, {"limit": 3, "deadline": 0.01})[0] == (
        "deadline_exceeded")
    assert len(ask("closest_many", "s", points)) == 9000


@pytest.mark.parametrize("seed", range(2))
def test_the_portable_code_gives_the_same_bits(start, seed):
    (usual, world), (portable, _) = furnished(start(), seed), furnished(start("--no-avx2"), seed)
    steps = [[id, world.chance.uniform(-9, 9), world.chance.uniform(-9, 9)] for id in range(50)]
    for ask in usual, portable:
        ask("put", "s", [{"id": id, "shape": BALL, "position": [2 * id, 50]} for id in range(50)])
    games = ("slide", "s", steps, {"commit": False}), ("sight", "s", list(range(50)), 20)
    for call in *batches(world, 1000), *games:
        assert msgpack.packb(usual(*call)) == msgpack.packb(portable(*call)), call[0]
