"""Memory limits, crowds, slow clients and churn. `make soak` churns for ten minutes."""

import random
import resource
import select
import socket
import time

import msgpack
import pytest

from harness import (SANITIZED, SOAK, Refusal, await_rasters, box, circle, eventually, packed,
                     polygon)

MIB = 1 << 20


def padded(first, count):
    return [{"id": id, "position": [id, id % 13], "props": {"p": "x" * 500}}
            for id in range(first, first + count)]


def last_word(peer):
    message = peer.receive()
    assert peer.receive() is None
    return message[2][-2:]


@pytest.mark.parametrize("keep", ["memory", "disk"])
def test_at_the_memory_cap_queries_moves_and_deletes_go_on(start, keep):
    ask = start("--max-memory", "8M").connect()
    assert ask("stats")["memory_limit_bytes"] == 8 * MIB
    ask("create", "s", {"keep": keep})
    with pytest.raises(Refusal) as caught:
        for count in range(0, 100000, 100):
            ask("put", "s", padded(count, 100))
    assert caught.value.code == "no_memory" and "--max-memory" in caught.value.message
    assert ask("info", "s")["count"] == count
    assert 7.5 * MIB < ask("stats")["memory_bytes"] < 8.25 * MIB
    for method in "voronoi", "relax":
        assert ask.refusal(method, "s", "t")[0] == "no_memory"
    assert len(ask("within", "s", [0, 0], None)) == count
    assert ask("move", "s", [[id, 0, id] for id in range(count)]) == count
    assert ask("rename", "s", "t") and ask("delete", "t", list(range(count))) == count
    eventually(lambda: ask("stats")["memory_bytes"] < 4 * MIB)
    assert ask("put", "t", padded(0, 100)) == 100


def test_sets_and_jobs_stop_at_the_cap(start):
    ask = start("--max-memory", "4M").connect()
    ask("create", "s", {"keep": "memory"})
    ask("put", "s", [{"id": id, "position": [id, id * id % 101]} for id in range(3000)])
    assert ask.refusal("voronoi", "s", "t", {"range": 0.4})[0] == "no_memory"
    results = ask("batch", [["create", [str(i), {"keep": "memory"}]] for i in range(20000)])
    assert results[0] == [None, True] and results[-1][0][0] == "no_memory"
    assert ask("stats")["memory_bytes"] < 5 * MIB


def test_stored_sets_open_whole_under_a_cap_that_is_too_low(start, data):
    server = start("--data", data)
    ask = server.connect()
    ask("create", "s")
    ask("put", "s", padded(0, 5000) + [{"id": f"z{i}", "shape": box(0, 0, 1, i)} for i in range(9)])
    server.stop()
    server = start("--data", data, "--max-memory", "1M")
    ask = server.connect()
    eventually(lambda: "no memory for the raster" in server.logged())
    assert ask("info", "s")["count"] == 5009 and "more than --max-memory" in server.logged()
    assert ask("contains", "s", [0.5, 7.5]) == ["z8"]
    assert ask.refusal("watch", "s", "s")[0] == "no_memory"


def test_half_sent_requests_share_a_budget_and_the_largest_goes(start):
    server = start("--max-buffers", "8M")
    ask = server.connect()
    ask("create", "s")
    request = msgpack.packb([0, 7, "contains_many", ["s", bytes(7 * MIB)]])
    small = [server.connect() for _ in range(10)]
    for peer in small:
        peer.socket.sendall(request[:200000])
    large = server.connect()
    large.socket.sendall(request[:-1])
    code, message = last_word(large)
    assert code == "no_memory" and "--max-buffers" in message
    stats = ask("stats")
    assert stats["connections_shed"] == 1 and stats["buffer_bytes"] <= 8 * MIB
    assert not select.select([peer.socket for peer in small], [], [], 0)[0]


def test_a_request_too_large_to_decode_is_refused_and_the_connection_stays(start):
    ask = start("--max-buffers", "4M").connect()
    ask("create", "s")
    assert ask("hello")["limits"]["reply_bytes"] == 2 * MIB
    assert ask.refusal("delete", "s", [1] * 125000)[0] == "no_memory"
    assert ask("delete", "s", [1] * 115000) == 0


def test_clients_that_never_read_are_shed_and_others_are_served(start):
    server = start("--max-buffers", "32M")
    ask = server.connect()
    ask("create", "s", {"keep": "memory"})
    ask("put", "s", [{"id": id, "props": {"p": "x" * 100000}} for id in range(120)])
    for _ in range(30):
        server.connect().send(*[[0, 1, "scan", ["s"]]] * 3)
        assert ask("info", "s")["count"] == 120
    eventually(lambda: ask("stats")["connections_shed"] >= 25)
    eventually(lambda: ask("stats")["buffer_bytes"] <= 32 * MIB)
    assert SANITIZED or server.peak_bytes() < 200 * MIB


def test_slow_and_stalled_clients_hold_up_no_writer_and_lose_nothing(server, ask):
    ask("put", "s", padded(0, 20000))
    stalled, dripping = server.connect(), server.connect()
    stalled.send([0, 1, "scan", ["s", {"limit": 20000}]], [0, 2, "ping", []])
    select.select([stalled.socket], [], [])
    for byte in msgpack.packb([0, 1, "put", ["s", [{"id": "drip"}]]]):
        assert ask("move", "s", [[0, byte, 0]]) == 1
        dripping.socket.sendall(bytes([byte]))
    assert dripping.result() == 1
    assert len(stalled.result()[1]) == 20000 and stalled.result(2) == "pong"


def test_ten_thousand_connections(start):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if hard < 10200:
        pytest.skip("skipped: the limit on open files is too low")
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    server = start(prefix=["sh", "-c", 'ulimit -Sn 1024; exec "$@"', "sh"])
    ask = server.connect()
    ask("create", "s")
    before = server.resident_bytes()
    host, port = server.address.split(":")
    crowd = [socket.create_connection((host, int(port))) for _ in range(9999)]
    for id, client in enumerate(crowd):
        client.sendall(msgpack.packb([0, 1, "put", ["s", [{"id": id, "position": [id, 0]}]]]))
    assert {client.recv(99) for client in crowd} == {msgpack.packb([1, 1, None, 1])}
    assert ask("info", "s")["count"] == 9999
    assert last_word(server.connect())[0] == "too_large"
    grown = server.resident_bytes() - before
    transactions = ask("stats")["transactions"]
    print(f"\n10,000 connections: {grown / 1e6:.0f} MB, {transactions} transactions")
    assert SANITIZED or grown < 200 * MIB
    for client in crowd:
        client.close()
    eventually(lambda: ask("stats")["connections"] == 1)


def churn(server, ask, dice):
    """Leaves as much behind as the last call did, under new ids and in new places."""
    first, x = dice.randrange(10**12), dice.uniform(-1e6, 1e6)
    visitor = server.connect()
    visitor("create", "match", {"keep": "connection"})
    visitor("watch", "zones", "movers")
    ask("create", "spare", {"keep": "memory"})
    ask("put", "spare", [{"id": first + i, "shape": polygon(
        [[x + 9 * i + dice.random(), dice.uniform(0, 50)] for _ in range(8)])} for i in range(200)])
    ask("rename", "spare", "zones")
    ids = [f"m{first + i}" for i in range(500)]
    ask("put", "movers", [{"id": id, "shape": circle(0, 0, 1), "ttl": 0.05 if i % 2 else None}
                          for i, id in enumerate(ids)])
    for _ in range(3):
        ask("move", "movers", [[id, x + dice.uniform(0, 1800), dice.uniform(0, 50)] for id in ids])
    ask("voronoi", "movers", "cells")
    ask("contains_many", "cells", packed([x + i, 9] for i in range(1000)))
    ask("delete", "movers", ids[::2])
    visitor.reset()
    server.peers.pop()
    eventually(lambda: "match" not in ask("sets"))


def test_memory_and_disk_stay_level_under_churn(start, data):
    server = start("--data", data)
    ask = server.connect()
    ask("create", "zones")
    ask("create", "movers")
    dice = random.Random(1)
    levels = []
    rounds = 0
    for _ in range(10 if SOAK else 3):
        until = time.monotonic() + (60 if SOAK else 0)
        least = rounds + 15
        while rounds < least or time.monotonic() < until:
            churn(server, ask, dice)
            rounds += 1
        eventually(lambda: ask("info", "movers")["count"] == 0)
        await_rasters(ask)
        disk = sum(path.stat().st_size for path in data.iterdir())
        levels.append((ask("stats")["memory_bytes"], server.resident_bytes(), disk))
    print(f"\n{rounds} rounds; counted, resident and disk MB:",
          [[round(size / 1e6, 1) for size in level] for level in levels])
    counted, resident, disk = (last - first for first, last in zip(levels[0], levels[-1]))
    assert counted < MIB and disk < 4 * MIB and (SANITIZED or resident < 16 * MIB)
