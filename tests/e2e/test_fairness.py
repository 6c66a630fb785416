"""Long reads beside other requests. No test waits for an endless read, or reads a clock."""

import os
import random
import select
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BUILD, Peer, Refusal, box, circle, eventually, line, packed, ring

PILE = 40000
# It runs close around a circle of radius 1, but does not touch it.
FENCE = line(*ring(-1.01, -1.01, 1.01, 1.01))
# Each would take minutes on a pile of circles that lie on each other.
ENDLESS = {
    "contains_many": ["s", bytes(16 * 100000), {"limit": 1}],
    "closest_many": ["s", packed([[9, 9]] * 100000), None, {}],
    "within_many": ["s", packed([[9, 9]] * 100000), None, {"limit": 1}],
    "raycast_many": ["s", packed([[-9, 0]] * 100000), packed([[9, 0]] * 100000), {}],
    "overlaps_many": ["s", [circle(1.9, 1.9, 1.5)] * 100000, {}],
    "blast": ["s", [9, 9], None, {}],
    "watch": ["s", "apart", {}],
}


def pile_up(ask, keep="memory"):
    for name, shape in ("s", circle(0, 0, 1)), ("apart", FENCE):
        ask("create", name, {"keep": keep})
        ask("put", name, [{"id": id, "shape": shape} for id in range(PILE)])


def begin(server, ask, method, *params):
    peer = server.connect()
    before = ask("stats")["worker_steps"]
    peer.send([0, 1, method, params or ENDLESS[method]])
    eventually(lambda: ask("stats")["worker_steps"] > before)
    return peer


def is_answered(peer):
    return bool(select.select([peer.socket], [], [], 0)[0])


def write_until_passed(ask, *call):
    """A write may come between two steps of a read, and then needs no snapshot."""
    before = ask("stats")["snapshots"]
    eventually(lambda: ask(*call) and ask("stats")["snapshots"] > before)


@pytest.mark.parametrize("method", ENDLESS)
def test_no_read_holds_up_a_write_or_another_read(start, method):
    server = start("--threads", "1")
    ask = server.connect()
    pile_up(ask)
    slow = begin(server, ask, method)
    write_until_passed(ask, "move", "s", [[7, 50, 50]])
    assert ask("contains", "s", [50, 50]) == [7]
    assert ask("delete", "s", list(range(100, PILE))) == PILE - 100
    assert ask("drop", "s") and not is_answered(slow)
    slow.reset()
    assert ask("drop", "apart")
    eventually(lambda: ask("stats")["memory_bytes"] < 1 << 20)


def test_long_reads_do_not_keep_the_workers_from_others(start):
    server = start("--threads", "1")
    ask = server.connect()
    pile_up(ask)
    slow = [begin(server, ask, "watch") for _ in range(3)]
    ask("create", "other", {"keep": "memory"})
    assert ask("put", "other", [{"id": id, "position": [id, 0]} for id in range(5000)]) == 5000
    assert ask("closest_many", "other", bytes(16 * 5000))[-1] == [0, 0, 0, 0]
    assert ask("stats")["relief_threads"] > 0 and not any(map(is_answered, slow))
    for peer in slow:
        peer.reset()


def test_a_read_that_writes_have_passed_still_sees_one_state(server):
    ask = server.connect()
    ask("create", "s", {"keep": "memory"})
    ask("put", "s", [{"id": id, "shape": circle(0, 0, 1)} for id in range(1000)])
    steps = iter(range(1, 10**9))

    def read_beside_writes():
        slow = server.connect()
        slow.send([0, 1, "closest_many", ["s", packed([[-9, 0]] * 2000)]])
        while not is_answered(slow):
            step = next(steps)
            ask("move", "s", [[id, step, 0] for id in range(1000)])
            ask("put", "s", [{"id": 0, "shape": circle(0, 0, 1), "position": [step, 0]}])
        hits = slow.result()
        assert hits == [hits[0]] * 2000 and hits[0][0] == 0
        return ask("stats")["snapshots"] >= 3

    eventually(read_beside_writes)


@pytest.mark.parametrize("in_batch", [False, True])
def test_a_watch_that_writes_have_passed_catches_up(server, in_batch):
    ask = server.connect()
    for name, shape in ("z", FENCE), ("s", circle(0, 0, 1)):
        ask("create", name, {"keep": "memory"})
        ask("put", name, [{"id": id, "shape": shape} for id in range(700)])
    ask("put", "z", [{"id": "depot", "shape": box(100, 0, 110, 10)}])
    chance, inside = random.Random(1), set()

    def watch_beside_writes():
        peer, pairs, sequence = server.connect(), set(), 0
        before = ask("stats")["snapshots"]
        call = ["watch", ["z", "s"]]
        peer.send([0, 1, *(["batch", [[call]]] if in_batch else call)])
        while not is_answered(peer):
            id = chance.randrange(20)
            inside.symmetric_difference_update({id})
            ask("move", "s", [[id, 105 * (id in inside), 5 * (id in inside)]])
        peer.send([0, 2, "ping", []])
        messages = list(iter(peer.receive, [1, 2, None, "pong"]))
        assert in_batch or messages[0][0] == 1
        for message in sorted(messages, key=lambda message: message[0]):
            if message[0] == 1:
                pairs = set(map(tuple, (message[3][0][1] if in_batch else message[3])[1]))
                continue
            sequence += 1
            assert message[2][1] == sequence
            for kind, *pair in message[2][2]:
                assert (tuple(pair) in pairs) == (kind == "exit")
                pairs ^= {tuple(pair)}
        assert pairs == {("depot", id) for id in inside}
        peer.reset()
        return ask("stats")["snapshots"] > before and sequence > 0

    eventually(watch_beside_writes)


def test_a_long_read_on_one_node_does_not_stop_it_following_the_others(node):
    writer, server = node().connect(), node()
    ask = server.connect()
    writer("create", "s")
    writer("put", "s", [{"id": id, "shape": circle(0, 0, 1)} for id in range(10000)])
    ask("sync")
    slow = begin(server, ask, "closest_many")
    eventually(lambda: writer("move", "s", [[7, 50, 50]]) and ask("sync")
               and ask("stats")["snapshots"] > 0)
    assert ask("contains", "s", [50, 50]) == [7] and ask("create", "other")
    assert not is_answered(slow)
    slow.reset()


@pytest.mark.parametrize("method", ENDLESS)
def test_a_query_past_its_deadline_is_an_error_and_the_connection_goes_on(server, method):
    ask = server.connect()
    pile_up(ask)
    *params, options = ENDLESS[method]
    assert ask.refusal(method, *params, {**options, "deadline": 0.05}) == (
        "deadline_exceeded", f"{method} did not finish within 0.05 seconds")
    assert ask("centroid", "s", 1, {"deadline": 100}) == [0, 0]
    assert ask("stats")["watches"] == 0


def test_a_job_past_its_deadline_changes_nothing(ask):
    ask("put", "s", [{"id": id, "position": [id, id * id % 1009]} for id in range(20000)])
    options = {"iterations": 10000, "deadline": 0.05}
    assert ask.refusal("relax", "s", "t", options)[0] == "deadline_exceeded"
    assert ask("sets") == ["s"] and ask("voronoi", "s", "t", {"deadline": 1000}) == 20000


def test_the_server_caps_the_deadline_of_each_query_but_not_of_jobs(start):
    ask = start("--max-query-seconds", "0.002").connect()
    pile_up(ask)
    *params, _ = ENDLESS["closest_many"]
    results = ask("batch", [["closest_many", params],
                            ["closest_many", [*params, {"deadline": 999}]], ["ping", []]])
    message = "closest_many did not finish within 0.002 seconds, the server's --max-query-seconds"
    assert results == [[["deadline_exceeded", message], None]] * 2 + [[None, "pong"]]
    ask("put", "s", [{"id": id, "position": [id, id * id % 1009]} for id in range(PILE)])
    assert ask("voronoi", "s", "t") == PILE


@pytest.mark.parametrize("deadline", [0, -1, "soon", float("nan")])
def test_a_deadline_must_be_a_positive_number(ask, deadline):
    code, message = ask.refusal("contains", "s", [0, 0], {"deadline": deadline})
    assert code == "bad_request" and "deadline" in message


def test_a_slow_request_is_logged_with_its_method_and_set(start):
    server = start("--slow-seconds", "0.04")
    ask = server.connect()
    pile_up(ask)
    ask("rename", "s", "two\nlines")
    with pytest.raises(Refusal):
        ask("blast", "two\nlines", [9, 9], None, {"deadline": 0.05})
    assert 'slow request: blast on set "two\\x0alines" took ' in server.logged()
    assert ask("stats")["slow_requests"] >= 1


def test_a_log_that_nobody_reads_does_not_block_the_server(tmp_path):
    with subprocess.Popen([BUILD / "hitgridd", "--listen", "127.0.0.1:0", "--data", tmp_path / "d",
                           "--log-level", "debug", "--token-file", "/dev/stdin"], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        try:
            process.stdin.write("secret" * 4)
            process.stdin.close()
            peer = Peer(process.stdout.readline().split()[-1])
            for _ in range(300):
                peer.send(*[[0, 1, "auth", ["wrong"]]] * 100)
                assert all(peer.receive()[2][0] == "denied" for _ in range(100))
            peer.socket.close()
        finally:
            process.terminate()
        assert process.stderr.read().count("wrong token") < 30000 and process.wait() == 0


def test_it_starts_and_stops_with_standard_input_and_error_closed(start):
    server = start(prefix=["sh", "-c", 'exec "$@" <&- 2>&-', "sh"])
    assert server.connect()("create", "s")
    server.stop()


def test_sets_lists_one_state_while_names_change(server):
    ask, lister = server.connect(), server.connect()
    names = sorted(f"set {i}" for i in range(30000))
    ask("create", "a", {"keep": "memory"})
    ask("batch", [["create", [name, {"keep": "memory"}]] for name in names])
    ask.send(*[[2, "rename", pair] for pair in [["a", "z"], ["z", "a"]] * 3000])
    for _ in range(5):
        assert lister("sets") in (["a", *names], [*names, "z"])


def test_a_body_whose_move_waits_behind_a_long_request_does_not_expire(server):
    ask = server.connect()
    pile_up(ask)
    ask("create", "fleet", {"keep": "memory"})
    peer = server.connect()
    peer.send([0, 1, "put", ["fleet", [{"id": "van", "ttl": 0.5}]]],
              [0, 2, "blast", ["s", [9, 9], None, {"deadline": 1}]],
              [0, 3, "move", ["fleet", [["van", 1, 1]]]])
    assert peer.result() == 1 and peer.receive()[2][0] == "deadline_exceeded"
    assert peer.result(3) == 1
    eventually(lambda: ask("info", "fleet")["count"] == 0)


def test_a_long_request_does_not_keep_other_bodies_from_expiring(server):
    ask = server.connect()
    pile_up(ask)
    slow = begin(server, ask, "blast")
    ask("put", "s", [{"id": "van", "position": [50, 50], "ttl": 0.01}])
    eventually(lambda: ask("contains", "s", [50, 50]) == [])
    slow.reset()


def test_a_body_whose_move_arrived_while_the_server_stood_still_does_not_expire(server):
    ask = server.connect()
    ask("create", "fleet", {"keep": "memory"})

    def stand_still():
        """False if this test was itself too slow to send the move in time."""
        began = time.time()
        ask("put", "fleet", [{"id": "van", "ttl": 0.3}])
        os.kill(server.process.pid, signal.SIGSTOP)
        ask.send([0, 1, "move", ["fleet", [["van", 1, 1]]]])
        in_time = time.time() < began + 0.3
        time.sleep(0.4)
        os.kill(server.process.pid, signal.SIGCONT)
        assert ask.result() == 1 or not in_time
        return in_time

    eventually(stand_still)


def test_bodies_expire_while_new_connections_keep_writing_to_their_set(server, ask):
    ask("put", "s", [{"id": "van"}, {"id": "gone", "ttl": 0.2}])
    expired = []

    def keep_reporting():
        while not expired:
            peer = Peer(server.address)
            assert peer("move", "s", [["van", 1, 1]]) == 1
            peer.reset()

    with ThreadPoolExecutor(16) as pool:
        jobs = [pool.submit(keep_reporting) for _ in range(16)]
        try:
            eventually(lambda: ask("info", "s")["count"] == 1)
        finally:
            expired.append(True)
    assert not any(job.result() for job in jobs)
