"""Long moves, big puts and sweeps in a data folder, judged by the transactions in SQLite's log."""

import random
import resource
import shutil
import sqlite3
import struct
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from harness import BUILD, all_bodies, corners, eventually

COUNT = 10000
IDS = ["%08x" % (number * 2654435761 % 2**32) for number in range(COUNT)]
MOVES = [[id, 5, 5] for id in IDS]
LOG_HEADER, FRAME = 32, 24 + 4096


class History:
    """Every transaction from now on. An open reader keeps SQLite from reusing its log."""

    def __init__(self, data):
        self.data, self.log = data, data / "hitgrid.db-wal"
        self.reader = sqlite3.connect(data / "hitgrid.db", isolation_level=None)
        assert self.reader.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
        self.before = data.with_name("before")
        with closing(sqlite3.connect(self.before)) as copy:
            self.reader.backup(copy)
        self.reader.execute("BEGIN")
        self.reader.execute("SELECT * FROM progress").fetchall()

    def ends(self):
        """How many pages had been logged at the end of each transaction."""
        log = self.log.read_bytes()
        return [frame + 1 for frame in range((len(log) - LOG_HEADER) // FRAME)
                if struct.unpack_from(">I", log, LOG_HEADER + frame * FRAME + 4)[0]]

    def pages(self):
        ends = self.ends()
        return [end - start for start, end in zip([0] + ends, ends)]

    def folders(self):
        """The data folder as a kill after each transaction would have left it."""
        log = self.log.read_bytes()
        for end in self.ends():
            folder = self.data.with_name(f"after{end}")
            folder.mkdir()
            shutil.copy(self.before, folder / "hitgrid.db")
            (folder / "hitgrid.db-wal").write_bytes(log[:LOG_HEADER + end * FRAME])
            yield folder


def select(folder, query):
    with closing(sqlite3.connect(folder / "hitgrid.db")) as database:
        return database.execute(query).fetchone()[0]


def await_sweep(ask):
    eventually(lambda: not ask("stats")["storage_sweeping"])


@contextmanager
def recording(ask, data):
    await_sweep(ask)
    history = History(data)
    with closing(history.reader):
        yield history


@pytest.fixture
def server(start, data, tmp_path):
    return start("--data", data, "--threads", "2",
                 env={"LD_PRELOAD": str(BUILD / "tests/e2e/faulty_disk.so"),
                      "ASAN_OPTIONS": "verify_asan_link_order=0", "FAULTS": str(tmp_path)})


def stock(server, space="plane", step=COUNT):
    ask = server.connect()
    ask("create", "big", {"space": space})
    bodies = [{"id": id, "props": {"p": "x" * 100}} for id in IDS]
    ask("batch", [["put", ["big", bodies[i:i + step]]] for i in range(0, COUNT, step)])
    for name in "small", "other":
        ask("create", name)
        ask("put", name, [{"id": name}])
    return ask


def positions(ask):
    bodies = all_bodies(ask, "big")
    assert len(bodies) == COUNT
    return {tuple(body["position"]) for body in bodies.values()}


@pytest.mark.parametrize("space", ["plane", "earth"])
def test_a_long_move_is_all_or_nothing_after_each_of_its_transactions(server, start, data, space):
    ask = stock(server, space)
    with recording(ask, data) as history:
        assert ask("move", "big", [[id, 1, 1] for id in IDS[:99]] + MOVES) == COUNT + 99
        folders = list(history.folders())
    assert len(folders) >= 3
    for folder in folders:
        wanted = (5, 5) if folder == folders[-1] else (0, 0)
        restarted = start("--data", folder, "--threads", "1")
        assert positions(restarted.connect()) == {wanted}
        restarted.connect()("put", "small", [{"id": 1}])
        restarted.kill()
        assert select(folder, "PRAGMA user_version") == 1
        assert select(folder, "SELECT count(*) FROM sqlite_master WHERE type = 'table'") == 4
        assert select(folder, "SELECT sum(x) FROM bodies") == wanted[0] * COUNT


def test_only_writes_to_other_sets_from_other_connections_pass_a_long_move(server, data, tmp_path):
    ask = stock(server)
    mover, passer, behind = server.connect(), server.connect(), server.connect()
    with recording(ask, data) as history:
        (tmp_path / "stall").touch()
        mover.send([0, 1, "batch", [[["move", ["big", MOVES]],
                                     ["move", ["other", [["other", 7, 7]]]]]]])
        eventually((tmp_path / "stalled").exists)
        queued = ask("stats")["commits_queued"]
        behind.send([0, 1, "move", ["big", [[max(IDS), 7, 7]]]])
        passer.send([0, 1, "move", ["small", [["small", 7, 7]]]])
        eventually(lambda: ask("stats")["commits_queued"] == queued + 2)
        (tmp_path / "stall").unlink()
        assert mover.result() == [[None, COUNT], [None, 1]]
        assert passer.result() == behind.result() == 1
        states = [(select(folder, "PRAGMA user_version"),
                   select(folder, "SELECT group_concat(id) FROM bodies WHERE x = 7"))
                  for folder in history.folders()]
        assert history.pages()[1] < 40
    assert states[:3] == [(1001, None), (1001, "small"), (1001, "small")]
    assert {moved for version, moved in states[1:] if version != 1} == {"small"}
    assert set(states[-1][1].split(",")) == {max(IDS), "small", "other"}
    assert ask("get", "big", max(IDS))["position"] == [7, 7]


def test_long_moves_to_several_sets_at_once_are_all_stored(server, start, data):
    ask = stock(server)
    ask("put", "other", [{"id": id} for id in IDS])
    peers = [server.connect() for _ in range(4)]
    for number, peer in enumerate(peers):
        moves = [[id, number, 1] for id in IDS[:5000]]
        peer.send([0, 1, "move", [["big", "other"][number % 2], moves]])
    assert [peer.result() for peer in peers] == [5000] * 4
    before = [all_bodies(ask, name) for name in ("big", "other")]
    server.kill()
    ask = start("--data", data).connect()
    assert [all_bodies(ask, name) for name in ("big", "other")] == before


def test_a_long_move_that_the_disk_cuts_short_is_undone(server, start, data):
    ask = stock(server)
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    with recording(ask, data) as history:
        # Room in the log for the first slice, but not for the second.
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (130 * FRAME, limits[1]))
        assert ask.refusal("move", "big", MOVES)[0] == "storage"
        assert select(next(history.folders()), "SELECT sum(x) FROM bodies") > 0
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    eventually(lambda: not ask("stats")["storage_failing"])
    assert ask("move", "big", [[min(IDS), 2, 2]]) == 1
    server.kill()
    assert positions(start("--data", data).connect()) == {(0, 0), (2, 2)}


def test_a_long_move_is_refused_for_its_first_bad_item(server, data):
    ask = stock(server, "earth")
    ask("put", "big", [{"id": id, "shape": corners(0, 0, 1, 60)} for id in (0, "m", "z")])
    code, message = ask.refusal("move", "big", MOVES + [["m", 0, 45], [0, 0, 45], ["z", 0, 45]])
    assert code == "bad_geometry" and message.startswith(f'move {COUNT}, body "m"')
    assert select(data, "SELECT sum(x) + sum(y) FROM bodies") == 0


def test_the_last_item_for_an_id_wins_although_items_are_sorted(server, start, data):
    ask = stock(server)
    ids = random.Random(1).choices([7, "7", 2**64 - 1, "07", "a long id 1", "a long id 2"], k=500)
    ask("put", "small", [{"id": id, "props": {"n": n}} for n, id in enumerate(ids)])
    ask("move", "small", [[id, n, 0] for n, id in enumerate(reversed(ids))])
    before = all_bodies(ask, "small")
    server.kill()
    assert all_bodies(start("--data", data).connect(), "small") == before


@pytest.mark.parametrize("call", [("drop", "big"), ("rename", "small", "big")], ids=lambda c: c[0])
def test_a_sweep_of_scattered_rows_changes_few_pages_at_a_time(server, data, call):
    ask = stock(server, step=10)
    with recording(ask, data) as history:
        ask(*call)
        await_sweep(ask)
        assert max(history.pages()) <= 128
    assert select(data, "SELECT count(*) FROM records") == 2


def test_the_first_sweep_after_a_load_is_as_small_as_any(server, data):
    ask = server.connect()
    ask("create", "spare", {"keep": "memory"})
    ask("put", "spare", [{"id": id, "props": {"p": "x" * 100}} for id in IDS])
    ask("rename", "spare", "big", {"keep": "disk"})
    with recording(ask, data) as history:
        ask("drop", "big")
        await_sweep(ask)
        assert len(history.pages()) > COUNT / 1000


def test_a_put_stores_hash_like_ids_in_order_so_a_sweep_meets_each_page_about_once(server, data):
    ask = stock(server)
    with recording(ask, data) as history:
        ask("drop", "big")
        await_sweep(ask)
        assert sum(history.pages()) < 2 * select(data, "PRAGMA page_count")


def test_a_start_reads_a_file_of_scattered_rows_about_once(server, start, data):
    ask = server.connect()
    ask("create", "big")
    ask("batch", [["put", ["big", [{"id": id, "props": {"p": "x" * 600}} for id in IDS[i:i + 10]]]]
                  for i in range(0, COUNT, 10)])
    server.stop()
    read = int(Path(f"/proc/{start('--data', data).process.pid}/io").read_text().split()[1])
    assert read < 2 * (data / "hitgrid.db").stat().st_size
