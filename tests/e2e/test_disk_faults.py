"""A disk that is slow, failing or full."""

import resource
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import zoo
from harness import BUILD, Refusal, all_bodies, eventually

WRITES = [("put", "s", [{"id": 1, "position": [5, 5]}]), ("move", "s", [[0, 5, 5]]),
          ("delete", "s", [0]), ("create", "new"), ("drop", "s"), ("rename", "s", "new"),
          ("rename", "light", "s"), ("rename", "s", "light"), ("voronoi", "light", "s"),
          ("relax", "s", "s"), ("backup", "b")]


def stock(server):
    ask = server.connect()
    for name, keep in ("s", "disk"), ("light", "memory"):
        ask("create", name, {"keep": keep})
        ask("put", name, [{"id": 0}, {"id": 2, "position": [1, 1]}])
    eventually(lambda: not ask("stats")["storage_sweeping"])
    return ask


def stored(start, data):
    return zoo.picture(start("--data", data).connect())


@pytest.fixture
def faulty(start, data, tmp_path):
    return start("--data", data, env={"LD_PRELOAD": str(BUILD / "tests/e2e/faulty_disk.so"),
                                      "ASAN_OPTIONS": "verify_asan_link_order=0",
                                      "FAULTS": str(tmp_path)})


def stall(server, tmp_path, *call):
    (tmp_path / "stall").touch()
    peer = server.connect()
    peer.send([0, 1, call[0], call[1:]])
    eventually((tmp_path / "stalled").exists)
    return peer


@pytest.mark.parametrize("call", WRITES, ids=lambda call: call[0])
def test_a_write_is_not_answered_or_seen_before_its_sync(faulty, tmp_path, call):
    ask = stock(faulty)
    before = zoo.picture(ask)
    writer = stall(faulty, tmp_path, *call)
    assert zoo.picture(ask) == before
    ask("create", "other", {"keep": "memory"})
    assert ask("put", "other", [{"id": 1}]) == 1
    assert not select.select([writer.socket], [], [], 0)[0]
    (tmp_path / "stall").unlink()
    assert writer.result()


def test_writes_that_wait_share_a_transaction_and_keep_their_order(faulty, start, data, tmp_path):
    ask = stock(faulty)
    before = ask("stats")["transactions"]
    writers = [stall(faulty, tmp_path, "delete", "s", [0])]
    for turn in range(20):
        writers.append(faulty.connect())
        writers[-1].send([0, 1, "move", ["s", [[2, turn, 0]]]])
        eventually(lambda: ask("stats")["commits_queued"] == len(writers))
    writers.pop().reset()
    (tmp_path / "stall").unlink()
    assert [writer.result() for writer in writers] == [1] * 20
    eventually(lambda: ask("get", "s", 2)["position"] == [19, 0])
    assert ask("stats")["transactions"] == before + 2
    faulty.kill()
    assert stored(start, data)["s"]["bodies"]["2"]["position"] == [19, 0]


def test_a_stop_finishes_a_write_however_long_the_disk_takes(faulty, start, data, tmp_path):
    stock(faulty)
    writer = stall(faulty, tmp_path, "put", "s", [{"id": "last"}])
    for _ in range(2):
        faulty.process.send_signal(signal.SIGTERM)
        time.sleep(0.1)
    (tmp_path / "stall").unlink()
    assert writer.result() == 1
    assert faulty.process.wait() == 0
    assert "'last'" in stored(start, data)["s"]["bodies"]


@pytest.mark.parametrize("calls", [WRITES[:1], WRITES], ids=["one", "all"])
def test_a_failed_sync_changes_nothing_even_after_a_kill(faulty, start, data, tmp_path, calls):
    ask = stock(faulty)
    before = zoo.picture(ask)
    (tmp_path / "fail").touch()
    assert {ask.refusal(*call)[0] for call in calls} == {"storage"}
    assert zoo.picture(ask) == before
    faulty.kill()
    assert stored(start, data) == {"s": before["s"]}


def test_expiry_waits_for_a_failing_disk_and_all_recovers(faulty, tmp_path):
    ask = stock(faulty)
    ask("put", "s", [{"id": "brief", "ttl": 1}])
    (tmp_path / "fail").touch()
    eventually(lambda: ask("stats")["storage_failing"])
    assert ask("get", "s", "brief")
    (tmp_path / "fail").unlink()
    eventually(lambda: "brief" not in all_bodies(ask, "s"))
    assert not ask("stats")["storage_failing"]
    assert faulty.logged().count("cannot write to the data folder") == 1
    assert "takes writes again" in faulty.logged()


def fill_up(ask):
    with pytest.raises(Refusal) as caught:
        for turn in range(1000):
            ask("put", "s", [{"id": f"{turn}-{i}", "props": {"p": "x" * 900}} for i in range(50)])
    assert caught.value.code == "storage" and ask("info", "s")["count"] == 2 + 50 * turn
    assert ask("put", "light", [{"id": 3}]) == 1
    return caught.value.message


def test_a_file_size_limit(start, data):
    server = start("--data", data)
    ask = stock(server)
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    assert "cannot write to the data folder" in fill_up(ask)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    assert ask("put", "s", [{"id": "after"}]) == 1
    before = zoo.picture(ask)
    server.kill()
    assert stored(start, data) == {"s": before["s"]}


def test_a_full_disk(start, data, tmp_path):
    data.mkdir()
    script = f"mount -t tmpfs -o size=4m none '{data}' && exec \"$@\""
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("skipped: no file system can be mounted here")
    server = start("--data", data, prefix=prefix)
    inside = Path(f"/proc/{server.process.pid}/root{data}")
    ask = stock(server)
    (inside / "ballast").write_bytes(bytes(3 << 20))
    assert "disk is full" in fill_up(ask)
    before = zoo.picture(ask)
    ask("put", "light", [{"id": id, "position": [id, id % 7]} for id in range(20000)])
    assert ask.refusal("rename", "light", "s")[0] == ask.refusal("backup", "b")[0] == "storage"
    assert zoo.picture(ask)["s"] == before["s"] and not list((inside / "backups").iterdir())
    (inside / "ballast").unlink()
    assert ask("put", "s", [{"id": "after"}]) == 1
    eventually(lambda: not ask("stats")["storage_sweeping"])
    copy = shutil.copytree(inside, tmp_path / "copy")
    assert stored(start, copy) == {"s": zoo.picture(ask)["s"]}


def test_writes_to_a_database_that_was_deleted_are_not_acknowledged(start, data):
    ask = stock(start("--data", data))
    (data / "hitgrid.db").unlink()
    assert ask.refusal(*WRITES[0]) == ("storage",
                                       "hitgrid.db was moved or deleted while the server ran")
