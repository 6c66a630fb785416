"""Each limit, at its value and just past it."""

import msgpack
import pytest

from harness import SANITIZED, eventually, packed, polygon


@pytest.fixture
def limited(start):
    def connect(option, value):
        peer = start(f"--max-{option}", str(value)).connect()
        assert peer("hello")["limits"][option.replace("-", "_")] == value
        peer("create", "s")
        return peer

    return connect


def assert_last_word(peer, msgid, code):
    kind, answered, error, result = peer.receive()
    assert (kind, answered, error[0], result) == (1, msgid, code, None)
    assert peer.receive() is None


def put_with_props(value):
    return [0, 1, "put", ["s", [{"id": 1, "props": {"k": value}}]]]


@pytest.mark.parametrize("header, msgid", [
    (b"\xdd\xff\xff\xff\xff", 0),
    (b"\x94\x00\x09\xa4ping\xdd\xff\xff\xff\xff", 9),
    (b"\x94\x00\x09\xa4ping\x91\xdf\xff\xff\xff\xff", 9),
    (b"\x94\x00\x09\xa4ping\xdd\x00\xf4\x24\x00", 9),
    (b"\x94\x00\x09\xa4ping\x91\xc6\x04\x00\x00\x00", 9),
    (b"\x94\x00\x09\xa4ping" + b"\x91" * 32, 9),
])
def test_a_header_that_claims_too_much_is_refused_before_its_content(server, header, msgid):
    peer = server.connect()
    peer.socket.sendall(header)
    assert_last_word(peer, msgid, "too_large")


def test_a_client_that_sends_all_of_a_huge_message_still_hears_why(ask):
    ask.send([0, 5, "contains_many", ["s", bytes(70 << 20)]])
    assert_last_word(ask, 5, "too_large")


def test_headers_within_the_limits_reserve_nothing(server, ask):
    before = server.resident_bytes()
    for _ in range(20):
        server.connect().socket.sendall(b"\x94\x00\x01\xa4ping\xdd\x00\xf0\x00\x00")
    eventually(lambda: ask("stats")["connections"] == 21)
    assert server.resident_bytes() - before < 16 << 20


def test_message_bytes(limited):
    peer = limited("message-bytes", 1000)
    room = 1000 - len(msgpack.packb(put_with_props("x" * 300))) + 300
    peer.send(put_with_props("x" * room), put_with_props("x" * (room + 1)))
    assert peer.result() == 1
    assert_last_word(peer, 1, "too_large")


def test_message_values(limited):
    peer = limited("message-values", 100)
    peer.send(put_with_props([0] * 86), put_with_props([0] * 87))
    assert peer.result() == 1
    assert_last_word(peer, 1, "too_large")


def test_message_depth(ask):
    value = 0
    for _ in range(27):
        value = [value]
    ask.send(put_with_props(value))
    assert ask.result() == 1
    assert ask("get", "s", 1)["props"] == {"k": value}
    ask.send(put_with_props([value]))
    assert_last_word(ask, 1, "too_large")


def test_items(limited):
    peer = limited("items", 3)
    for make in (lambda n: ["contains_many", "s", [[0, 0]] * n],
                 lambda n: ["closest_many", "s", packed([[0, 0]] * n), None],
                 lambda n: ["put", "s", [{"id": 1}] * n],
                 lambda n: ["delete", "s", [1] * n],
                 lambda n: ["contains", "s", [0, 0], {"exclude": [1] * n}],
                 lambda n: ["batch", [["ping", []]] * n]):
        peer(*make(3))
        assert peer.refusal(*make(4))[0] == "too_large"


@pytest.mark.skipif(SANITIZED, reason="skipped: sanitizers hold on to freed memory")
def test_a_list_past_the_limit_is_refused_before_it_is_decoded(server, ask):
    ask.socket.sendall(b"\x94\x00\x01\xa6delete\x92\xa1s\xdd\x00\xe0\x00\x00" + bytes(0xe00000))
    assert ask.receive()[2][0] == "too_large" and ask("ping") == "pong"
    assert server.peak_bytes() < 100 << 20


def test_the_default_limit_on_points(ask):
    assert len(ask("closest_many", "s", bytes(16 << 20), 1)) == 1 << 20
    assert ask.refusal("closest_many", "s", bytes(16 + (16 << 20)), 1)[0] == "too_large"


def test_vertices_add_up_over_a_bodys_parts(limited):
    peer = limited("vertices", 7)
    corners = [[0, 0], [1, 0], [1, 1], [0, 1]]
    assert peer("put", "s", [{"id": 1, "shape": polygon(corners, corners[:3])}] * 2) == 2
    code, message = peer.refusal("put", "s", [{"id": "big", "shape": polygon(corners, corners)}])
    assert code == "too_large" and '"big"' in message


def test_props_bytes(ask):
    room = (1 << 20) - 8
    ask.send(put_with_props("x" * room))
    assert ask.result() == 1
    assert ask.refusal("put", "s", [{"id": 1, "props": {"k": "x" * (room + 1)}}])[0] == "too_large"


def test_reply_bytes(limited):
    peer = limited("reply-bytes", 2000)
    assert peer("contains_many", "s", bytes(16 * 1993)) == [[]] * 1993
    assert peer.refusal("contains_many", "s", bytes(16 * 1994))[0] == "too_large"
    results = peer("batch", [["contains_many", ["s", bytes(16 * 2000)]], ["ping", []]])
    assert (results[0][0][0], results[1]) == ("too_large", [None, "pong"])
    code, message = peer.refusal("batch", [["nope", []]] * 200)
    assert code == "too_large" and "after running" in message


def test_a_scan_makes_its_pages_fit_the_reply_limit(limited):
    peer = limited("reply-bytes", 2000)
    peer("put", "s", [{"id": i, "props": {"k": "x" * 500}} for i in range(20)])
    seen, cursor = [], None
    while cursor or not seen:
        cursor, bodies = peer("scan", "s", {"cursor": cursor})
        seen += [body["id"] for body in bodies]
    assert seen == list(range(20))


def test_connections(start):
    server = start("--max-connections", "2")
    first, second = server.connect(), server.connect()
    assert first("ping") == second("ping") == "pong"
    for _ in range(50):
        assert_last_word(server.connect(), 0, "too_large")
    assert "limit of 2 connections" in server.cli("ping", status=1).stderr
    second.socket.close()
    eventually(lambda: first("stats")["connections"] == 1)
    assert server.connect()("ping") == "pong"
