"""Nodes and databases that die, stall and come back."""

import random
import signal
import threading
import time
import urllib.request

import pytest

import zoo
from harness import SOAK, Refusal, all_bodies, eventually
from ledger import Writer, stamps
from postgres import Postgres


def await_health(ask):
    eventually(lambda: not ask("batch", [["sync", []]])[0][0])


def either(first, second):
    return f"host=127.0.0.1,127.0.0.1 port={first.port},{second.port} user=hitgrid dbname=postgres"


def page(server, path):
    with urllib.request.urlopen(f"http://{server.metrics}/{path}") as response:
        return response.read().decode()


@pytest.fixture
def own_database():
    """Starts servers that the test may stop."""
    databases = []

    def start_one(*settings, **more):
        databases.append(Postgres(*settings, **more))
        return databases[-1]

    yield start_one
    for database in databases:
        database.remove()


class Counter(threading.Thread):
    """Puts new ids in pairs, through any failure of the store."""

    def __init__(self, ask, name):
        super().__init__(name=name, daemon=True)
        self.ask, self.stopped, self.failure = ask, False, None
        self.acknowledged, self.unknown = set(), set()
        self.start()

    def run(self):
        for turn in range(10**9):
            ids = {f"{self.name}{turn}{half}" for half in "ab"}
            try:
                self.ask("put", "s", [{"id": id} for id in ids])
                self.acknowledged |= ids
            except Refusal as refusal:
                self.failure = self.failure or refusal.code != "storage" and refusal
                self.unknown |= ids if refusal.message.startswith("outcome unknown") else set()
                time.sleep(0.01)
            if self.stopped:
                return

    def await_more(self):
        count = len(self.acknowledged)
        eventually(lambda: len(self.acknowledged) > count + 40)


def check_counters(counters, peers):
    for counter in counters:
        counter.await_more()
        counter.stopped = True
        counter.join()
        assert not counter.failure
    for peer in peers:
        await_health(peer)
    found, *others = [set(all_bodies(peer, "s")) for peer in peers]
    acknowledged = set().union(*(counter.acknowledged for counter in counters))
    assert all(other == found for other in others) and acknowledged <= found
    assert found - acknowledged <= set().union(*(counter.unknown for counter in counters))
    assert all(id[:-1] + half in found for id in found for half in "ab")


def test_nodes_are_killed_and_restarted_under_load(node):
    dice = random.Random(1)
    writers = [Writer(name) for name in "PQR"]
    servers = [node() for _ in writers]
    servers[0].cli("create", "common")

    def set_off(index):
        thread = threading.Thread(target=writers[index].write, args=(servers[index].connect(),))
        thread.start()
        return thread

    threads = [set_off(index) for index in range(3)]
    for index in [dice.randrange(3) for _ in range(300 if SOAK else 8)] + [-3, -2, -1]:
        time.sleep(dice.uniform(0.05, 0.2))
        servers[index].process.kill()
        threads[index].join()
        servers[index].kill()
        servers[index] = node()
        ask = servers[index].connect()
        ask("sync")
        writers[index].check(stamps(ask, writers[index].name))
        if index >= 0:
            threads[index] = set_off(index)
    peers = [server.connect() for server in servers]
    assert len({peer("sync") for peer in peers}) == 1
    assert [zoo.picture(peer) for peer in peers[1:]] == [zoo.picture(peers[0])] * 2
    assert all(writer.acknowledged for writer in writers)


def test_queries_go_on_while_the_database_is_restarted(own_database, start):
    database = own_database()
    servers = [start("--postgres", database.conninfo(), "--metrics", "127.0.0.1:0") for _ in "ab"]
    peers = [server.connect() for server in servers]
    peers[0]("create", "s")
    counters = [Counter(server.connect(), name) for server, name in zip(servers, "PQ")]
    counters[0].await_more()
    assert page(servers[0], "healthz").startswith("ok\nlag: ")
    database.stop()
    ask = peers[0]
    eventually(lambda: ask("stats")["cluster_lag_milliseconds"] > 1000)
    health, lag = page(servers[0], "healthz").splitlines()
    assert health.startswith("degraded") and float(lag.split()[1]) > 1
    assert "\nhitgrid_storage_failing 1\n" in page(servers[0], "metrics")
    assert "\nhitgrid_cluster_lag_milliseconds " in page(servers[0], "metrics")
    assert ask("info", "s")["count"] > 40 and ask("contains", "s", [0, 0])
    for call in ["sync"], ["drop", "s"], ["create", "t"]:
        code, message = ask.refusal(*call)
        assert code == "storage" and "cannot reach the database" in message
    assert ask("create", "match", {"keep": "memory"}) and ask("put", "match", [{"id": 1}]) == 1
    database.start()
    check_counters(counters, peers)
    assert page(servers[0], "healthz").startswith("ok\n")


def test_no_acknowledged_write_is_lost_when_a_synchronous_standby_takes_over(own_database, start):
    primary = own_database()
    standby = own_database(standby_of=primary)
    primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
    primary.sql("SELECT pg_reload_conf()")
    eventually(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync")
    both = either(standby, primary)
    servers = [start("--postgres", both) for _ in "abc"]
    servers[0].cli("create", "s")
    counters = [Counter(server.connect(), name) for server, name in zip(servers, "PQR")]
    counters[0].await_more()
    primary.stop()
    standby.sql("SELECT pg_promote()")
    check_counters(counters, [server.connect() for server in [*servers, start("--postgres", both)]])


def test_nodes_follow_a_standby_that_lacks_the_last_writes(own_database, start):
    primary = own_database()
    standby = own_database(standby_of=primary)
    both = either(primary, standby)
    server = start("--postgres", both)
    ask = server.connect()
    ask("create", "a")
    eventually(lambda: standby.sql("SELECT pg_last_wal_replay_lsn() >= '{}'".format(
        primary.sql("SELECT pg_current_wal_flush_lsn()"))) == "t")
    standby.stop()
    ask("create", "b")
    server.process.send_signal(signal.SIGSTOP)
    primary.stop()
    standby.start()
    standby.sql("SELECT pg_promote()")
    start("--postgres", both).cli("create", "c")  # As many writes and bytes as the lost history.
    server.process.send_signal(signal.SIGCONT)
    await_health(ask)
    assert ask("sets") == ["a", "c"] and "reading all sets again" in server.logged()


@pytest.mark.parametrize("cut", ["before", "after"])
def test_a_commit_with_no_answer_is_reported_as_unknown(node, relay, cut):
    ask, other = node(conninfo=relay.conninfo).connect(), node().connect()
    ask("create", "s")
    relay.cuts = cut
    code, message = ask.refusal("put", "s", [{"id": 1}])
    assert code == "storage" and message.startswith("outcome unknown")
    for peer in ask, other:
        await_health(peer)
        assert peer("info", "s")["count"] == (cut == "after")


def test_writes_fail_while_the_database_says_nothing(node, relay):
    server = node("--postgres-timeout", "1", conninfo=relay.conninfo)
    ask = server.connect()
    ask("create", "s")
    relay.silent = True
    waiting = [server.connect() for _ in range(100)]
    for peer in waiting:
        peer.send([0, 1, "drop", ["s"]])
    assert ask("contains", "s", [0, 0]) == []
    for peer in waiting:
        with pytest.raises(Refusal, match="storage.*(does not answer|cannot reach)"):
            peer.result()
    relay.silent = False
    await_health(ask)
    assert ask("drop", "s")


def test_a_node_that_stalls_with_the_lock_does_not_stop_the_others(node, database):
    server, ask = node("--postgres-timeout", "2"), node().connect()
    ask("create", "s")
    counter = Counter(server.connect(), "P")
    while True:
        counter.await_more()
        server.process.send_signal(signal.SIGSTOP)
        if database.sql("SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE "
                        "objid = 1 AND locktype = 'advisory' AND state LIKE 'idle in%'") == "1":
            break
        server.process.send_signal(signal.SIGCONT)
    assert ask("create", "t")
    server.process.send_signal(signal.SIGCONT)
    check_counters([counter], [ask, server.connect()])


def test_a_node_that_stalls_in_a_large_entry_holds_no_lock(node, relay):
    ask, slow = node().connect(), node(conninfo=relay.conninfo).connect()
    ask("create", "s")
    slow("sync")
    relay.stalls_at = 500000
    relay.before_lock = lambda: ask("put", "s", [{"id": 1, "props": {"text": "x" * 900000}}])
    slow.send([0, 1, "put", ["s", [{"id": 2}]]])
    eventually(lambda: relay.stalled)
    assert ask("delete", "s", [1, 2]) == 2
    relay.close()
    with pytest.raises(Refusal, match="outcome unknown"):
        slow.result()


def test_a_missing_standby_is_never_taken_for_a_commit(own_database, start):
    database = own_database()
    ask = start("--postgres", database.conninfo()).connect()
    ask("create", "s", {"keep": "memory"})
    ask("put", "s", [{"id": 1}])
    database.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
    database.stop()
    database.start()
    await_health(ask)
    ask.send([0, 1, "rename", ["s", "t", {"keep": "disk"}]])
    eventually(lambda: database.sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity "
                                    "WHERE wait_event = 'SyncRep'"))
    with pytest.raises(Refusal, match="outcome unknown.*standby"):
        ask.result()


def test_a_write_that_the_database_refuses_changes_nothing(node, database):
    ask = node().connect()
    ask("create", "s")
    database.sql("ALTER TABLE hitgrid.bodies ADD CHECK (x < 5000)")
    code, message = ask.refusal("put", "s", [{"id": x, "position": [x, 0]} for x in range(5001)])
    assert code == "storage" and "the database refused" in message
    assert ask("put", "s", [{"id": "one"}]) == 1
    assert list(all_bodies(ask, "s")) == list(all_bodies(node().connect(), "s")) == ["one"]
