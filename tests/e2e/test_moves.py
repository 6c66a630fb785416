"""move and ttl."""

import math
import struct

import pytest

from harness import await_rasters, box, eventually

LONG = 1e6


def records(*moves):
    return b"".join(struct.pack("<Qddd", *move) for move in moves)


def pose(ask, id):
    body = ask("get", "s", id)
    return [*body["position"], body["angle"]]


def test_a_move_keeps_the_angle_unless_it_gives_one_and_skips_strangers(ask):
    ask("put", "s", [{"id": "7", "angle": 1}, {"id": "a"}])
    assert ask("move", "s", [[7, 1, 2], ["nobody", 0, 0], ["a", 9, 9, 2], ["a", 3, 4, None]]) == 3
    assert (pose(ask, 7), pose(ask, "a")) == ([1, 2, 1], [3, 4, 2])
    assert ask("move", "s", records((7, 5, 6, 0.5), (8, 0, 0, 0))) == 1
    assert ask("closest", "s", [5, 6]) == ["7", 0, 5, 6] and pose(ask, 7) == [5, 6, 0.5]
    assert ask("move", "s", []) == ask("move", "s", b"") == 0


def test_a_zone_leaves_the_raster_when_it_moves_and_comes_back(ask):
    ask("put", "s", [{"id": i, "shape": box(i, 0, i + 1, 1)} for i in range(50)])
    for x, here, there in (0, [3], []), (100, [], [3]), (0, [3], []):
        ask("move", "s", [[3, x, 0]])
        for _ in "before the rebuild", "after it":
            assert ask("contains_many", "s", [[3.5, 0.5], [103.5, 0.5]]) == [here, there]
            await_rasters(ask)


@pytest.mark.parametrize("moves, code, cause", [
    ([[1, 5, 5], [2, 0, math.nan]], "bad_geometry", "move 1, body 2: y is NaN"),
    ([[1, 5, 5], [2, 0]], "bad_request", "move 1"),
    ([[1, 5, 5], [-2, 0, 0]], "bad_request", "move 1"),
    ([[1, 5, 5], ["nobody", "east", 0]], "bad_request", '"nobody"'),
    (records((1, 5, 5, 0), (2, 0, 0, math.inf)), "bad_geometry", "move 1, body 2: angle"),
    (records((1, 5, 5, 0)) + b"x", "bad_request", "32 bytes each"),
    ({}, "bad_request", "moves"),
])
def test_one_bad_move_rejects_them_all(ask, moves, code, cause):
    ask("put", "s", [{"id": 1}, {"id": 2}])
    refusal = ask.refusal("move", "s", moves)
    assert refusal[0] == code and cause in refusal[1]
    assert pose(ask, 1) == [0, 0, 0]


def test_a_body_goes_when_its_ttl_ends_unless_it_was_put_again(ask):
    ask("put", "s", [{"id": "kept", "ttl": 0.01}, {"id": "kept"}, {"id": "brief", "ttl": 0.02},
                     {"id": "slow", "ttl": LONG}])
    ask("rename", "s", "t")
    eventually(lambda: ask("contains", "t", [0, 0]) == ["kept", "slow"])
    assert ask("get", "t", "slow")["ttl"] == LONG and "ttl" not in ask("get", "t", "kept")


def test_a_move_restarts_the_ttl(ask):
    """The two are a second apart, as bodies that expire close together share a notification."""
    ask("create", "zones")
    ask("put", "zones", [{"id": "z", "shape": box(-1, -1, 1, 1)}])
    ask("watch", "zones", "s")
    ask.send([2, "put", ["s", [{"id": "moved", "ttl": 4}, {"id": "still", "ttl": 4},
                               {"id": "timer", "ttl": 1}]]])
    assert len(ask.receive()[2][2]) == 3
    assert ask.receive()[2][2] == [["exit", "z", "timer"]]
    ask.send([2, "move", ["s", [["moved", 0, 0]]]])
    assert ask.receive()[2][2] == [["exit", "z", "still"]]
    assert ask.receive()[2][2] == [["exit", "z", "moved"]]


@pytest.mark.parametrize("ttl", [0, -1, math.nan, math.inf, "soon"])
def test_a_ttl_must_be_a_positive_number(ask, ttl):
    code, message = ask.refusal("put", "s", [{"id": 1}, {"id": 2, "ttl": ttl}])
    assert code == "bad_request" and "body 2" in message and "ttl" in message
    assert ask("info", "s")["count"] == 0


def test_memory_levels_off_under_fresh_ids_and_passing_matches(server, ask):
    def play(number):
        match = server.connect()
        match("create", f"match {number}", {"keep": "connection"})
        match("put", f"match {number}", [{"id": 1, "shape": box(0, 0, 1, 1), "ttl": LONG}])
        match("watch", f"match {number}", "s")
        ask("put", "s", [{"id": f"{number}/{i}", "position": [number * 500 + i % 70, i // 70],
                          "ttl": 0.001} for i in range(3000)])
        match.reset()
        eventually(lambda: {"sets": 1, "bodies": 0, "watches": 0}.items() <= ask("stats").items())

    play(0)
    first = ask("stats")["memory_bytes"]
    for number in range(1, 25):
        play(number)
    eventually(lambda: ask("stats")["memory_bytes"] < 1.5 * first)
