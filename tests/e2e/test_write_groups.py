"""Consecutive writes of one connection share commits, and are still whole and in order."""

import contextlib
import random

import pytest

from harness import all_bodies

pytestmark = pytest.mark.parametrize("store", ["folder", "postgres"], indirect=True)
WAYS = ["pipelined", "batch"]


def send_all(peer, calls, way):
    """Returns `[error, result]` for each call."""
    if way == "batch":
        return peer("batch", calls)
    peer.send(*[[0, number, *call] for number, call in enumerate(calls)])
    replies = [peer.receive() for _ in calls]
    assert [reply[1] for reply in replies] == list(range(len(calls)))
    return [reply[2:] for reply in replies]


@pytest.mark.parametrize("way", WAYS + ["notifications"])
def test_single_writes_share_transactions(start, store, way):
    ask = start(*store).connect()
    for name in "ab":
        ask("create", name)
        ask("put", name, [{"id": id} for id in range(500)])
    calls = [["move", ["ab"[i % 2], [[i // 2, i, 1]]]] for i in range(1000)]
    before = ask("stats")
    if way == "notifications":
        ask.send(*[[2, *call] for call in calls])
    else:
        assert send_all(ask, calls, way) == [[None, 1]] * 1000
    after = ask("stats")
    assert after["commits"] - before["commits"] == 1000
    assert after["transactions"] - before["transactions"] < 50
    assert ask("get", "b", 499)["position"] == [999, 1]


def random_call(chance):
    name = chance.choice(["a", "a", "a", "b", "b", "light", "missing"])
    ids = [chance.randrange(12) for _ in range(chance.randrange(4))]
    y = chance.choice([1, 2, 3, 4, 5, 6, 7, 95, "north"])
    return chance.choice(
        [["put", [name, [{"id": id, "position": [chance.random(), y]} for id in ids]]]] * 8
        + [["move", [name, [[id, chance.random(), y] for id in ids]]]] * 12
        + [["delete", [name, ids]]] * 4
        + [["get", [name, 1]], ["move", [name]], ["delete", [name, ids, {}]]]
        + [["rename", ["a", "b"]], ["create", ["a", {"space": "earth"}]]] * (chance.random() < 0.2))


@pytest.mark.parametrize("way", WAYS)
def test_they_end_just_as_if_each_had_been_sent_alone(start, store, way):
    server = start(*store)
    ask, alone = server.connect(), start().connect()
    for peer in ask, alone:
        peer("create", "a", {"space": "earth"})
        peer("create", "b")
        peer("create", "light", {"keep": "memory"})
    chance = random.Random(1)
    calls = [random_call(chance) for _ in range(600)] + [["create", ["a"]]]
    assert send_all(ask, calls, way) == [alone("batch", [call])[0] for call in calls]
    assert all_bodies(ask, "light") == all_bodies(alone, "light")
    server.stop()
    stored = start(*store).connect()
    assert all(all_bodies(stored, name) == all_bodies(alone, name) for name in "ab")


def test_others_see_them_in_order_across_sets(start, store):
    server = start(*store)
    ask, reader = server.connect(), server.connect()
    for name in "ab":
        ask("create", name)
        ask("put", name, [{"id": 0}] + [{"id": id, "position": [0, 99]} for id in range(1, 300)])
    slow = server.connect()
    slow.send(*[[2, "closest_many", ["a", bytes(16 * 2000), None, {"exclude": [0]}]]] * 5)
    ask.send(*[[2, "move", [name, [[0, x, 0]]]] for x in range(1, 1001) for name in "ab"])
    later = 0
    while later < 1000:
        later = reader("centroid", "b", 0)[0]
        assert reader("centroid", "a", 0)[0] >= later


def test_at_a_stop_every_write_that_was_carried_out_is_answered(start, store):
    server = start(*store)
    ask = server.connect()
    ask("create", "s")
    ask.send(*[[0, id, "put", ["s", [{"id": id}]]] for id in range(5000)])
    assert ask.result(0) == 1
    server.process.terminate()
    answered = 1
    # Closing on requests that were never read resets the connection, after the last reply.
    with contextlib.suppress(ConnectionResetError):
        while reply := ask.receive():
            assert reply == [1, answered, None, 1]
            answered += 1
    assert server.process.wait() == 0
    server.kill()
    assert set(all_bodies(start(*store).connect(), "s")) == set(range(answered))
