"""The Python client and the CLI with a list of servers."""

import signal
import socket
import subprocess
import sys
import threading

import pytest

from harness import BUILD, ROOT, box, run
from postgres import free_port

sys.path.insert(0, str(ROOT / "client/python"))
import hitgrid  # noqa: E402


@pytest.fixture
def nodes(node, tmp_path, monkeypatch):
    (tmp_path / "token").write_text("secret-token-of-a-test\n")
    monkeypatch.setenv("HITGRID_TOKEN", "secret-token-of-a-test")
    servers = [node("--token-file", tmp_path / "token") for _ in range(3)]
    with hitgrid.connect(servers[0].address) as grid:
        grid.create("s")
        grid.put("s", [{"id": "z", "shape": box(0, 0, 2, 2)}])
    return servers


def listed(servers):
    return ", ".join([f"127.0.0.1:{free_port()}", *(server.address for server in servers)])


def test_python_retries_reads_and_finds_a_live_server_for_writes(nodes):
    with hitgrid.connect(listed(nodes)) as grid:
        watch = grid.watch("s", "s")
        nodes[0].kill()
        with grid.pipeline() as pipeline:
            answers = [pipeline.contains("s", (x, 1)) for x in (1, 3)]
        assert [answer.result() for answer in answers] == [["z"], []]
        with pytest.raises(hitgrid.TransportError):
            list(watch.events(1))
        nodes[1].kill()
        assert grid.put("s", [{"id": 1}]) == 1 and grid.sync() == 3
        nodes[2].kill()
        with pytest.raises(hitgrid.TransportError, match="no server answers"):
            grid.ping()


def test_python_never_repeats_a_write(nodes):
    with hitgrid.connect([server.address for server in nodes], timeout=2) as grid:
        nodes[0].process.send_signal(signal.SIGSTOP)
        with pytest.raises(hitgrid.TransportError), grid.batch() as batch:
            batch.info("s")
            batch.drop("s")
        nodes[0].kill()
        assert grid.sets() == ["s"]
        nodes[1].process.send_signal(signal.SIGSTOP)
        assert grid.sets() == ["s"]
        nodes[1].kill()
    with pytest.raises(hitgrid.TransportError, match="closed"):
        grid.sets()


def test_reads_fail_over_while_the_database_says_nothing(node, relay):
    servers = [node("--postgres-timeout", "60", conninfo=relay.conninfo) for _ in range(2)]
    servers[1].cli("create", "s")
    with hitgrid.connect(listed(servers), timeout=2) as grid:
        relay.silent = True
        servers[0].kill()
        assert grid.sets() == ["s"]
    relay.close()


def test_the_cli_takes_the_first_that_answers(nodes):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        servers = f"127.0.0.1:{mute.getsockname()[1]},{listed(nodes)}"
        assert run("hitgrid", "--timeout", 1, "-s", servers, "sets").stdout == "s\n"
    message = run("hitgrid", "-s", listed([]) + "," + listed([]), "ping", status=1).stderr
    assert "no server answers" in message and message.count("refused") == 2


def test_a_lookup_goes_on_when_its_server_dies(nodes):
    command = [BUILD / "hitgrid", "-s", listed(nodes), "lookup", "s", "-"]
    rows = [f"{number},{number % 4 + 0.5},1" for number in range(120000)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as cli:
        feeder = threading.Thread(target=lambda: (cli.stdin.write("\n".join(["n,x,y", *rows])),
                                                  cli.stdin.close()))
        feeder.start()
        assert cli.stdout.readline() == "n,x,y,match\n"
        nodes[0].kill()
        assert cli.stdout.read().splitlines() == [
            row + (",z" if number % 4 < 2 else ",") for number, row in enumerate(rows)]
        feeder.join()
    assert cli.returncode == 0


def test_the_cli_watches_afresh_on_the_next_server(nodes):
    nodes[0].cli("create", "movers")
    nodes[0].cli("put", "movers", '{"id": 1, "position": [1, 1]}')
    command = [BUILD / "hitgrid", "-s", listed(nodes), "watch", "s", "movers"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as cli:
        assert cli.stdout.readline() == "in\tz\t1\n"
        nodes[0].kill()
        assert cli.stdout.readline() == "in\tz\t1\n" and "afresh" in cli.stderr.readline()
        nodes[2].cli("move", "movers", 1, 9, 9)
        assert cli.stdout.readline() == "exit\tz\t1\n"
        cli.terminate()
