"""Writers and large reads racing on the workers, through a stock msgpack-RPC client."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from pynvim.msgpack_rpc import socket_session, tcp_session

from harness import Refusal, await_rasters, box, packed

ZONES = 400
POINTS = packed([[i % ZONES + 0.5, 0.5] for i in range(4000)])


def stock_client(server):
    host, port = server.address.split(":")
    session = tcp_session(host, int(port))
    session.error_wrapper = Refusal
    return session


def generation(number):
    """One zone under each point. Which id is where tells the generation."""
    return [{"id": (i + number) % ZONES, "shape": box(i, 0, i + 1, 1)} for i in range(ZONES)]


def assert_one_generation(found):
    number = found[0][0]
    assert found == [[(i + number) % ZONES] for i in range(len(found))]
    return number


def test_a_stock_client_needs_no_handshake(start, tmp_path):
    server = start(listen=["127.0.0.1:0", str(tmp_path / "h.sock")])
    session = stock_client(server)
    assert session.request("create", "s") is True
    assert session.request("put", "s", [{"id": "a", "shape": box(0, 0, 4, 2)}]) == 1
    assert session.request("contains", "s", [1, 1]) == ["a"]
    assert session.request("closest", "s", [7, 6], 5) == ["a", 5, 4, 2]
    with pytest.raises(Refusal, match="no_such_body"):
        session.request("centroid", "s", "b")
    local = socket_session(server.addresses[1])
    assert local.request("centroid", "s", "a") == [2, 1]
    session.close()
    local.close()


def test_each_read_sees_one_whole_state_while_writers_race(start):
    server = start("--threads", "3")
    ask = server.connect()
    ask("create", "s")
    ask("put", "s", generation(0))

    def put_over(peer):
        for number in range(1, 40):
            assert peer("put", "s", generation(number)) == ZONES

    def swap_in(peer):
        for number in range(100, 125):
            peer("create", "spare", {"keep": "connection"})
            peer("put", "spare", generation(number))
            peer("rename", "spare", "s")

    def come_and_go(peer):
        for number in range(300):
            peer("put", "s", [{"id": "far", "shape": box(number, 50, number + 1, 51)}])
            peer("delete", "s", ["far"])

    def read_closest(peer):
        for _ in range(30):
            assert_one_generation([hit[:1] for hit in peer("closest_many", "s", POINTS, 1)])
            assert peer("info", "s")["count"] in (ZONES, ZONES + 1)
            assert len(peer("scan", "s")[1]) in (ZONES, ZONES + 1)

    session = stock_client(server)
    seen = set()
    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(job, server.connect())
                for job in (put_over, swap_in, come_and_go, read_closest)]
        while not all(job.done() for job in jobs):
            seen.add(assert_one_generation(session.request("contains_many", "s", POINTS)))
        for job in jobs:
            job.result()
    await_rasters(ask)
    seen.add(assert_one_generation(session.request("contains_many", "s", POINTS)))
    session.close()
    assert len(seen) > 1


def test_an_acknowledged_write_is_seen_by_every_connection(server, ask):
    reader = server.connect()
    for number in range(12):
        ask("put", "s", generation(number))
        assert assert_one_generation(reader("contains_many", "s", POINTS)) == number
        if number % 3 == 0:
            await_rasters(ask)


def test_renames_in_opposite_directions_do_not_deadlock(server, ask):
    ask("put", "s", generation(0))

    def shuttle(peer, source, target):
        for _ in range(100):
            peer("batch", [["rename", [source, target]], ["contains_many", [target, POINTS]]])

    with ThreadPoolExecutor(2) as pool:
        for job in [pool.submit(shuttle, server.connect(), *names) for names in ("st", "ts")]:
            job.result()
    (name,) = ask("sets")
    assert assert_one_generation(ask("contains_many", name, POINTS)) == 0
