"""Sockets: framing, pipelining, back-pressure, clients that misbehave, and stopping."""

import signal
import socket
import threading

import msgpack
import pytest

from harness import box, circle, eventually, packed, run


def has_ipv6():
    try:
        with socket.socket(socket.AF_INET6) as probe:
            probe.bind(("::1", 0))
    except OSError:
        return False
    return True


def start_long_query(server, ask):
    """A billion tests of a circle, which no test waits for."""
    ask("put", "s", [{"id": i, "shape": circle(0, 0, 1)} for i in range(10000)])
    peer = server.connect()
    before = ask("stats")["worker_steps"]
    peer.send([0, 1, "contains_many", ["s", bytes(16 * 100000), {"limit": 1}]])
    eventually(lambda: ask("stats")["worker_steps"] > before)
    return peer


def test_tcp_and_a_unix_socket_serve_the_same_sets(start, tmp_path):
    path = tmp_path / "hitgrid.sock"
    server = start(listen=["127.0.0.1:0", str(path)])
    server.connect(0)("create", "s")
    assert server.connect(1)("sets") == ["s"]
    assert run("hitgrid", "-s", path, "sets").stdout == "s\n"
    server.stop()
    assert not path.exists()


@pytest.mark.skipif(not has_ipv6(), reason="skipped: no IPv6 loopback")
def test_ipv6(start):
    server = start(listen=["[::1]:0"])
    assert server.address.startswith("[::1]:")
    assert server.cli("ping").stdout == "pong\n"


def test_a_dead_servers_socket_is_replaced_but_nothing_else(start, tmp_path):
    path = tmp_path / "hitgrid.sock"
    first = start(listen=[str(path)])
    assert "in use" in run("hitgridd", "--listen", path, status=1).stderr
    assert first.connect()("ping") == "pong"
    first.process.kill()
    first.process.wait()
    assert start(listen=[str(path)]).connect()("ping") == "pong"

    (tmp_path / "notes").write_text("mine")
    run("hitgridd", "--listen", tmp_path / "notes", status=1)
    assert (tmp_path / "notes").read_text() == "mine"


def test_the_server_says_why_it_cannot_start(server, tmp_path):
    for address, reason in [(server.address, "in use"), ("7420", "HOST:PORT"),
                            ("127.0.0.1:70000", "port"), ("::1:7420", "brackets"),
                            (tmp_path / "no" / "x.sock", "no such file")]:
        done = run("hitgridd", "--listen", address, status=1)
        assert reason in done.stderr and done.stdout == ""
    for words in ["--threads", "0"], ["--threads", "2x"], ["--nope"], ["extra"], ["--listen"]:
        assert words[0] in run("hitgridd", *words, status=2).stderr
    assert "--max-items" in run("hitgridd", "--help").stdout


def test_messages_may_be_split_at_any_byte(server, ask):
    body = {"id": "x" * 40, "shape": box(0.5, 0, 70000, 1)}
    data = msgpack.packb([0, 70000, "put", ["s", [body]]]) + msgpack.packb([0, 2, "ping", []])
    other = server.connect()
    for cut in range(1, len(data)):
        ask.socket.sendall(data[:cut])
        other("ping")  # By now the first part has been read on its own.
        ask.socket.sendall(data[cut:])
        assert (ask.result(70000), ask.result(2)) == (1, "pong")


def test_a_pipeline_is_answered_in_order_also_after_a_half_close(ask):
    requests = []
    for i in range(300):
        size = 2000 if i % 50 == 0 else 1
        requests += [[0, 2 * i, "put", ["s", [{"id": 1, "position": [i, 0]}] * size]],
                     [0, 2 * i + 1, "closest_many", ["s", bytes(16 * size), None]]]
    ask.send(*requests)
    ask.socket.shutdown(socket.SHUT_WR)
    for i in range(300):
        assert ask.result(2 * i) > 0
        assert ask.result(2 * i + 1)[-1] == [1, i, i, 0]
    assert ask.receive() is None


def test_notifications_run_silently_unless_they_fail(ask):
    ask.send([2, "put", ["s", [{"id": 1}]]], [2, b"nope", []], [2, "ping", []],
             [2, b"drop", []], [2, "get", ["s", 2]])
    assert ask.receive()[2][:2] == ["drop", "bad_request"]
    assert ask.receive() == [2, "error", ["get", "no_such_body", 'set "s" has no body 2']]
    assert ask("contains", "s", [0, 0]) == [1]


def test_notifications_take_effect_though_the_client_closes_at_once(server, ask):
    peer = server.connect()
    peer.send(*[[2, "put", ["s", [{"id": i}]]] for i in range(20000)])
    peer.socket.close()
    eventually(lambda: ask("stats")["bodies"] == 20000)


@pytest.mark.parametrize("data, msgid", [
    (b"GET / HTTP/1.1\r\n\r\n", 0), (b"\x90", 0), (b"\x94\x00\x07\xc1", 7),
    (msgpack.packb([0, 7, "ping"]), 7), (msgpack.packb([1, 7, None, None]), 0),
    (msgpack.packb([0, 2**32, "ping", []]), 0), (msgpack.packb([0, "7", "ping", []]), 0),
    (msgpack.packb([2, 7, []]), 0),
])
def test_bytes_that_are_no_message_get_one_error_and_a_close(ask, data, msgid):
    ask.socket.sendall(msgpack.packb([0, 1, "ping", []]) + data + msgpack.packb([0, 2, "ping", []]))
    assert ask.result() == "pong"
    reply = ask.receive()
    assert (reply[1], reply[2][0]) == (msgid, "bad_request")
    assert ask.receive() is None


def test_half_a_message_before_a_half_close_is_reported_and_not_run(server, ask):
    peer = server.connect()
    peer.socket.sendall(msgpack.packb([0, 3, "put", ["s", [{"id": 1}, {"id": 2}]]])[:-1])
    peer.socket.shutdown(socket.SHUT_WR)
    assert peer.receive() == [1, 3, ["bad_request", "the input ended in the middle of a message"],
                              None]
    assert ask("info", "s")["count"] == 0


def test_a_client_that_never_reads_is_held_back_and_loses_nothing(server, ask):
    ask("put", "s", [{"id": 1, "props": {"k": "x" * 100000}}])
    peer = server.connect()
    peer.send(*[[0, i, "get", ["s", 1]] for i in range(1000)])
    for pings in range(1, 201):
        served = ask("stats")["requests"] - pings
    assert served < 500
    for i in range(1000):
        assert peer.result(i)["id"] == 1


def test_a_client_that_only_writes_fills_no_more_than_its_buffers(server, ask):
    peer = server.connect()
    peer.socket.settimeout(1)
    with pytest.raises(socket.timeout):
        for _ in range(2000):
            peer.socket.sendall(msgpack.packb([0, 1, "hello", []]) * 10000)
    assert ask("ping") == "pong"
    peer.reset()
    eventually(lambda: ask("stats")["connections"] == 1)


def test_clients_that_vanish_at_any_stage_leave_whole_writes_or_none(server, ask):
    for round_ in range(30):
        peer = server.connect()
        peer("create", f"own{round_}", {"keep": "connection"})
        bodies = [{"id": f"{round_}-{i}", "shape": box(i, 0, i + 1, 1)} for i in range(500)]
        data = b"".join(map(msgpack.packb, [
            [0, 1, "put", ["s", bodies]], [0, 2, "put", [f"own{round_}", bodies]],
            [0, 3, "rename", [f"own{round_}", f"next{round_}"]],
            [0, 4, "batch", [[["closest_many", ["s", packed([[0, 9]] * 5000), None]]] * 5]]]))
        peer.socket.sendall(data[:len(data) * (round_ % 5 + 1) // 5] if round_ < 10 else data)
        for _ in range(round_ % 4 if round_ >= 10 else 0):
            peer.receive()
        peer.reset()
    eventually(lambda: ask("stats")["connections"] == 1 and ask("sets") == ["s"])
    assert ask("info", "s")["count"] % 500 == 0


def test_a_long_query_stalls_no_one_else_and_stops_on_a_reset(start):
    server = start("--threads", "1")
    ask = server.connect()
    ask("create", "s")
    slow = start_long_query(server, ask)
    ask("create", "other")
    ask("put", "other", [{"id": i, "position": [i, 0]} for i in range(5000)])
    assert ask("closest_many", "other", bytes(16 * 5000), None)[-1] == [0, 0, 0, 0]
    assert ask("contains", "s", [5, 5]) == []
    slow.socket.setblocking(False)
    with pytest.raises(BlockingIOError):
        slow.socket.recv(1)
    slow.reset()
    assert ask("drop", "s") is True
    eventually(lambda: ask("stats")["connections"] == 1)


@pytest.mark.parametrize("path", [False, True], ids=["tcp", "unix"])
def test_a_query_stops_when_a_client_with_more_in_flight_goes(start, tmp_path, path):
    server = start(listen=[str(tmp_path / "h.sock") if path else "127.0.0.1:0"])
    ask = server.connect()
    ask("create", "s")
    slow = start_long_query(server, ask)
    slow.socket.settimeout(0.3)
    with pytest.raises(socket.timeout):
        slow.send(*[[0, 2, "contains_many", ["s", bytes(16 << 20)]]] * 3)
    slow.reset()
    assert ask("drop", "s") is True
    eventually(lambda: ask("stats")["connections"] == 1)


def test_a_stop_does_not_cut_the_reply_of_a_client_that_goes_on_sending(server, ask):
    ask("put", "s", [{"id": 1, "props": {"k": "x" * 1000000}}])
    idle = server.connect()
    idle("ping")
    ask.send([0, 1, "get", ["s", 1]])
    ask.socket.recv(1, socket.MSG_PEEK)
    server.process.send_signal(signal.SIGTERM)
    assert idle.receive() is None
    ask.send([0, 2, "ping", []])
    assert len(ask.result()["props"]["k"]) == 1000000
    ask.socket.close()
    assert server.process.wait(60) == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_closes_idle_clients_and_exits_cleanly(server, ask, number):
    server.process.send_signal(number)
    assert ask.receive() is None
    assert server.process.wait(60) == 0


def test_a_stop_lets_a_reply_finish_and_abandons_a_long_query(server, ask):
    start_long_query(server, ask)
    ask.send([0, 1, "scan", ["s", {"limit": 10000}]])
    ask.socket.recv(1, socket.MSG_PEEK)
    stopper = threading.Thread(target=server.stop)
    replies = []
    stopper.start()
    replies.append(ask.result())
    stopper.join()
    assert len(replies[0][1]) == 10000 and server.process.returncode == 0
