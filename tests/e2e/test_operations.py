"""Options, logs, metrics, and what systemd sees."""

import http.client
import os
import re
import resource
import socket
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness import PATIENCE, ROOT, eventually, run


def fetch(server, path, method="GET"):
    connection = http.client.HTTPConnection(server.metrics, timeout=PATIENCE)
    connection.request(method, path)
    response = connection.getresponse()
    return response.status, response.read().decode()


def samples(server):
    families = text_string_to_metric_families(fetch(server, "/metrics")[1])
    return {(sample.name, *sample.labels.values()): sample.value
            for family in families for sample in family.samples}


def test_every_option_is_a_variable_and_is_in_the_manual():
    options = re.findall(r"^  --([a-z-]+) ([A-Z]*)", run("hitgridd", "--help").stdout, re.M)
    manual = (ROOT / "docs/operations.md").read_text() + (ROOT / "docs/protocol.md").read_text()
    assert len(options) >= 27
    for option, argument in options:
        assert f"--{option}" in manual or f"`{option[4:].replace('-', '_')}`" in manual
        if argument in ("N", "SIZE", "SECONDS", "LEVEL") or option == "no-auth":
            name = "HITGRID_" + option.upper().replace("-", "_")
            assert name in run("hitgridd", env={name: "nonsense"}, status=2).stderr


def test_an_option_beats_its_variable(start, tmp_path):
    (tmp_path / "token").write_text("0123456789abcdefg")
    ask = start("--max-items", "7", env={
        "HITGRID_MAX_ITEMS": "8", "HITGRID_MAX_PROPS_BYTES": "2KiB", "HITGRID_MAX_MEMORY": "1g",
        "HITGRID_LISTEN": "nonsense", "HITGRID_TOKEN_FILE": str(tmp_path / "token")}).connect()
    assert ask("auth", "0123456789abcdefg") == "write"
    limits = ask("hello")["limits"]
    assert (limits["items"], limits["props_bytes"]) == (7, 2048)
    assert ask("stats")["memory_limit_bytes"] == 1 << 30


@pytest.mark.parametrize("size", ["1.5G", "-1", "0", "12X", "99999999999T", " 8M", ""])
def test_a_size_that_is_none_is_refused(size):
    assert "--max-memory must be" in run("hitgridd", "--max-memory", size, status=2).stderr


def test_the_default_memory_cap_leaves_room(ask):
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert 0 < ask("stats")["memory_limit_bytes"] <= 0.6 * machine


def test_log_levels_and_users_text(start):
    quiet, usual = start("--log-level", "warning"), start()
    for server in quiet, usual:
        server.connect()("backup", 'x" %s%n \x7f')
    assert quiet.logged() == ""
    assert 'hitgridd: info: wrote the backup "x\\" %s%n \\x7f"\n' in usual.logged()


def test_metrics(start):
    server = start("--metrics", "127.0.0.1:0")
    ask = server.connect()
    ask("create", "secret")
    ask("put", "secret", [{"id": 1}, {"id": 2}])
    ask("batch", [["contains", ["secret", [0, 0]]], ["contains", ["none", [0, 0]]]])
    ask.refusal('secret"} 1\nx')
    found = samples(server)
    assert "secret" not in str(found)
    assert found["hitgrid_requests_total", "contains"] == 2
    assert found["hitgrid_requests_total", "batch"] == 1
    assert found["hitgrid_errors_total", "contains", "no_such_set"] == 1
    assert found["hitgrid_errors_total", "unknown", "unknown_method"] == 1
    buckets = [value for key, value in found.items()
               if key[:2] == ("hitgrid_request_seconds_bucket", "put")]
    assert buckets == sorted(buckets) and (buckets[0], buckets[-1]) == (0, 1)
    assert found["hitgrid_request_seconds_sum", "put"] > 0
    assert [found[f"hitgrid_{name}", ] for name in ("connections", "bodies", "commits_total")] == [
        1, 2, 2]
    assert found["hitgrid_memory_bytes", ] > 0
    assert fetch(server, "/other")[0] == 404 and fetch(server, "/metrics", "DELETE")[0] == 405


def test_health(start):
    server = start("--metrics", "127.0.0.1:0", "--log-level", "error")
    ask = server.connect()
    host, port = server.metrics.split(":")
    idlers = [socket.create_connection((host, int(port))) for _ in range(40)]
    assert ask("create", "s")
    for idler in idlers:
        idler.close()
    assert fetch(server, "/healthz") == (200, "ok\n")
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    assert ask.refusal("create", "t")[0] == "storage"
    assert fetch(server, "/healthz") == (200, "degraded: writes to the store fail\n")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    assert "already in use" in run("hitgridd", "--listen", "127.0.0.1:0", "--metrics",
                                   server.metrics, status=1).stderr


def test_readiness_the_watchdog_and_a_passed_socket(start, tmp_path):
    supervisor = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    supervisor.bind(str(tmp_path / "notify"))
    supervisor.settimeout(PATIENCE)
    activate = ("import os, socket, sys; s = socket.create_server(('127.0.0.1', 0)); "
                "assert s.fileno() == 3; s.set_inheritable(True); "
                "os.environ.update(LISTEN_FDS='1', LISTEN_PID=str(os.getpid())); "
                "os.execv(sys.argv[1], sys.argv[1:])")
    server = start(prefix=[sys.executable, "-c", activate], listen=[str(tmp_path / "own.sock")],
                   env={"NOTIFY_SOCKET": str(tmp_path / "notify"), "WATCHDOG_USEC": "200000"})
    assert server.address.startswith("127.0.0.1:") and server.connect()("ping") == "pong"
    assert [supervisor.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
    server.process.terminate()
    eventually(lambda: supervisor.recv(99) == b"STOPPING=1")
    assert server.process.wait() == 0
