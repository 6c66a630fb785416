"""Who gets in."""

import shutil
import signal
import subprocess

import msgpack
import pytest

from harness import BUILD, eventually, run

WRITE, READ = "write-secret-0123456789", "read-secret-0123456789"
WRITES = [["create", ["t"]], ["drop", ["s"]], ["rename", ["s", "t"]], ["put", ["s", [{"id": 2}]]],
          ["move", ["s", [[1, 2, 3]]]], ["delete", ["s", [1]]], ["voronoi", ["s", "t"]],
          ["relax", ["s", "t"]], ["backup", ["b"]]]
READS = [["sets", []], ["info", ["s"]], ["get", ["s", 1]], ["scan", ["s"]], ["stats", []],
         ["contains", ["s", [0, 0]]], ["closest", ["s", [0, 0]]], ["collisions", ["s"]],
         ["watch", ["s", "s"]], ["unwatch", [1]], ["measure", ["s", 1]]]


@pytest.fixture
def guard(start, tmp_path):
    (tmp_path / "write").write_text(WRITE + "\n")
    (tmp_path / "read").write_text(READ)

    def start_guarded(*options):
        return start("--token-file", tmp_path / "write", "--read-token-file", tmp_path / "read",
                     "--log-level", "debug", *options)

    return start_guarded


def enter(server, token):
    peer = server.connect()
    peer("auth", token)
    return peer


def test_only_ping_hello_and_auth_work_before_auth(guard):
    ask = guard().connect()
    assert ask("ping") == "pong" and ask("hello")["server"] == "hitgrid"
    for method, params in WRITES + READS + [["batch", [[["auth", [WRITE]]]]]]:
        assert ask.refusal(method, *params)[0] == "denied"
    ask.send([2, "create", ["s"]])
    assert ask.receive()[2][1] == "denied"
    assert ask("auth", WRITE.encode()) == "write" and ask("sets") == []


@pytest.mark.parametrize("token", ["", WRITE[:-1], WRITE + "\0", WRITE + "\n", WRITE.upper(),
                                   WRITE + "\0" * 2000, b"\xff"])
def test_a_wrong_token_is_denied_and_never_repeated(guard, token):
    server = guard()
    ask = server.connect()
    assert ask.refusal("auth", token) == ("denied", "the token is not one of this server's")
    assert ask.refusal("sets")[0] == "denied"
    assert enter(server, READ)("stats")["auth_failures"] == 1
    assert "wrong token" in server.logged() and "secret" not in server.logged().lower()


def test_a_read_token_only_queries_and_watches_also_in_a_batch(guard):
    server = guard()
    writer, reader = enter(server, WRITE), server.connect()
    writer("create", "s")
    writer("put", "s", [{"id": 1}])
    assert reader("auth", READ) == "read"
    assert {reader.refusal(method, *params)[0] for method, params in WRITES} == {"denied"}
    results = reader("batch", READS + WRITES)
    assert [error and error[0] for error, _ in results] == [None] * len(READS) + ["denied"] * 9
    reader("watch", "s", "s")
    writer("put", "s", [{"id": 2}])
    assert reader.receive()[1] == "watch"
    assert writer("sets") == ["s"] and writer("get", "s", 1)["position"] == [0, 0]


@pytest.mark.parametrize("limit", [4096, 100])
def test_messages_are_small_before_auth(guard, limit):
    server = guard(*[f"--max-unauthenticated-bytes={limit}"] * (limit != 4096))
    room = limit - len(msgpack.packb([0, 1, "auth", ["x" * (limit - 20)]])) + limit - 20
    ask = server.connect()
    assert ask.refusal("auth", "x" * room)[0] == "denied"
    assert ask.refusal("auth", "x" * (room + 1)) == (
        "too_large", f"a message may have at most {limit} bytes before auth")
    assert ask.receive() is None
    ask = server.connect()
    ask.send([0, 1, "auth", [WRITE]], [0, 2, "batch", [[["ping", []]] * 9000]])
    assert ask.result() == "write" and len(ask.result(2)) == 9000


def test_connections_that_do_not_authenticate_time_out(guard):
    server = guard("--auth-timeout", "1")
    member, silent, chatty = enter(server, READ), server.connect(), server.connect()

    def is_dismissed():
        chatty.send([0, 1, "ping", []])
        return chatty.receive()[2]

    eventually(is_dismissed)
    assert silent.receive()[2] == ["denied", "no token was accepted within 1 seconds"]
    assert silent.receive() is None
    eventually(lambda: member("stats")["connections"] == 1)


def test_sighup_rereads_the_tokens_and_dismisses_the_withdrawn(guard, tmp_path):
    server = guard()
    writer, reader = enter(server, WRITE), enter(server, READ)
    (tmp_path / "write").write_text("")
    server.process.send_signal(signal.SIGHUP)
    eventually(lambda: "stay as they were" in server.logged())
    assert writer("auth", WRITE) == "write"
    (tmp_path / "write").write_bytes(
        b"\xef\xbb\xbffirst-0123456789ab \r\n\r\nsecond 0123456789\r\n")
    server.process.send_signal(signal.SIGHUP)
    assert writer.receive()[2] == ["denied", "this connection's token has been withdrawn"]
    assert writer.receive() is None and reader("sets") == []
    assert reader.refusal("auth", WRITE)[0] == "denied"
    (tmp_path / "read").write_text("")
    server.process.send_signal(signal.SIGHUP)
    assert "withdrawn" in reader.receive()[2][1]
    reader = server.connect()
    assert reader("auth", "first-0123456789ab") == reader("auth", "second 0123456789") == "write"


def test_with_no_tokens_any_is_taken_and_sighup_does_no_harm(server, ask):
    server.process.send_signal(signal.SIGHUP)
    eventually(lambda: "reread the tokens" in server.logged())
    assert ask("auth", "anything") == "write"


@pytest.mark.parametrize("content, cause", [
    (None, "No such file"), (b" \n\n", "holds no token"), (b"x" * 1025, "at most 1024 bytes"),
    ("secret".encode("utf-16"), "not UTF-8")])
def test_a_token_file_that_is_no_use_stops_the_start(tmp_path, content, cause):
    if content:
        (tmp_path / "secret").write_bytes(content)
    message = run("hitgridd", "--listen", "127.0.0.1:0", "--token-file", tmp_path / "secret",
                  status=1).stderr
    assert cause in message and "secret" not in message


@pytest.mark.parametrize("options", [
    "--listen 0.0.0.0:0", "--listen [::]:0", "--listen 127.0.0.1:0,0.0.0.0:0",
    "--listen 127.0.0.1:0 --metrics 0.0.0.0:0", "--listen 0.0.0.0:0 --read-token-file x"])
def test_other_addresses_need_a_token_file_or_no_auth(options, data):
    message = run("hitgridd", *options.split(), "--data", data, status=1).stderr
    assert "--token-file" in message and "--no-auth" in message and not data.exists()


def test_with_either_it_listens_anywhere(start, tmp_path):
    alone = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"]).returncode:
        pytest.skip("skipped: no network namespace can be made here")
    (tmp_path / "token").write_text(WRITE)
    for options in ["--no-auth"], ["--token-file", tmp_path / "token"]:
        assert start(*options, listen=["0.0.0.0:0"], prefix=alone).address.startswith("0.0.0.0:")
    run("hitgridd", "--no-auth", "--token-file", tmp_path / "token", status=2)


def test_the_cli_and_the_library_send_tokens(guard, tmp_path):
    server = guard()
    assert "set HITGRID_TOKEN" in server.cli("sets", status=1).stderr
    assert server.cli("--token-file", tmp_path / "write", "auth").stdout == "write\n"
    assert "token's file" in server.cli("--token-file", tmp_path, "auth", status=1).stderr
    for env in {"HITGRID_TOKEN": READ}, {"HITGRID_TOKEN_FILE": str(tmp_path / "read")}:
        refused = run("hitgrid", "-s", server.address, "create", "s", env=env, status=1)
        assert "needs a token that may write" in refused.stderr
    nearest = run(BUILD / "examples/nearest", server.address, env={"HITGRID_TOKEN": WRITE})
    assert nearest.stdout.startswith("crate is 3 away")
