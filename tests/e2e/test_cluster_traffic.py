"""What passes between a node and its database: few round trips, and nothing too large at once."""

import random

import pytest

import zoo
from harness import Refusal, all_bodies, corners, eventually, line


def wordy(count, size):
    dice = random.Random(1)
    return [{"id": id, "props": {"text": dice.randbytes(size // 2).hex()}} for id in range(count)]


def settle(ask):
    eventually(lambda: not ask("stats")["storage_sweeping"])


@pytest.mark.parametrize("way", ["many bodies", "one body", "a whole set"])
def test_a_large_write_gets_through_a_slow_link(node, relay, way):
    ask = node("--postgres-timeout", "1", conninfo=relay.conninfo).connect()
    follower = node().connect()
    bodies = wordy(200, 10000) if way == "many bodies" else [
        {"id": 1}, {"id": 2, "shape": line(*[[x / 3, x % 7 / 3] for x in range(110000)])}]
    if way == "a whole set":
        ask("create", "local", {"keep": "memory"})
        ask("put", "local", bodies)
        call = ["rename", ["local", "s", {"keep": "disk"}]]
    else:
        follower("create", "s")
        call = ["put", ["s", bodies]]
    relay.rate = 3e6
    # A loaded machine may pass so short a timeout by itself.
    eventually(lambda: not ask("batch", [call])[0][0])
    follower("sync")
    assert len(all_bodies(ask, "s")) == len(bodies)
    assert all_bodies(ask, "s") == all_bodies(follower, "s") == all_bodies(node().connect(), "s")


def test_large_sets_reach_a_node_behind_a_slow_link(node, database, relay):
    ask = node().connect()
    ask("create", "s")
    ask("put", "s", wordy(200, 100000))
    far = node("--postgres-timeout", "1", conninfo=relay.conninfo).connect()
    relay.rate = 1e7
    database.sql("UPDATE hitgrid.head SET mark = 1")  # As if another history had taken over.
    eventually(lambda: far("stats")["cluster_reloads"])
    assert far("info", "s")["count"] == 200


def test_a_node_that_stalls_in_the_middle_of_an_upload_loses_the_lock(node, relay):
    ask = node().connect()
    ask("create", "s")
    stalling = node("--postgres-timeout", "2", conninfo=relay.conninfo).connect()
    relay.allowance = 500000
    stalling.send([0, 1, "put", ["s", wordy(4, 900000)]])
    eventually(lambda: relay.allowance < 0)
    assert ask("put", "s", [{"id": "other"}]) == 1
    with pytest.raises(Refusal, match="storage"):
        stalling.result()
    assert list(all_bodies(ask, "s")) == ["other"]


@pytest.mark.parametrize("space", ["plane", "earth"])
def test_small_writes_share_round_trips(node, relay, space):
    ask = node(conninfo=relay.conninfo).connect()
    for name in "ab":
        ask("create", name, {"space": space})
    calls = [call for id in range(400) for name in "ab" for call in [
        ["put", [name, [{"id": id}]]], ["move", [name, [[id, 1, 2]]]],
        ["delete", [name, [id - id % 2]]]]]
    settle(ask)
    before = relay.round_trips
    assert not any(error for error, _ in ask("batch", calls))
    assert relay.round_trips - before < len(calls) / 10


def random_write(dice):
    name = dice.choice(["earth"] * 5 + ["plane"] * 4 + ["missing"])
    ids = dice.choices([0, 1, "1", 2, "x", "y" * 255], k=dice.randint(1, 3))
    turn = [dice.random()] * (name == "plane" and dice.random() < 0.3)
    return dice.choice(
        [["put", [name, [{"id": id, "position": [dice.random(), 0], "ttl": dice.choice([None, 1e6]),
                          "shape": dice.choice([None, corners(0, 0, 1, 60)])} for id in ids]]],
         ["delete", [name, ids]]]
        + [["move", [name, [[id, dice.random(), dice.choice([1, 50]), *turn] for id in ids]]]] * 3)


def test_writes_that_share_statements_end_as_if_each_had_gone_alone(node, start):
    ask, follower, alone = node().connect(), node().connect(), start().connect()
    for peer in ask, alone:
        for space in "plane", "earth":
            peer("create", space, {"space": space})
    dice = random.Random(1)
    entries, codes = 2, set()
    for size in 2, 3, 5, 8, 13, 21, 300, 2, 3, 5:
        calls = [random_write(dice) for _ in range(size)]
        outcomes = ask("batch", calls)
        assert outcomes == [alone("batch", [call])[0] for call in calls]
        entries += sum(bool(result) for _, result in outcomes)
        codes |= {error[0] for error, _ in outcomes if error}
        assert follower("sync") == entries
        from_rows = node()
        assert zoo.picture(from_rows.connect()) == zoo.picture(follower) == zoo.picture(ask)
        from_rows.stop()
    assert len(codes) == 2 and follower("stats")["cluster_reloads"] == 0


def test_a_watch_on_another_node_sees_each_of_the_writes_that_share_statements(node):
    ask, watcher = node().connect(), node().connect()
    for name, body in ("zones", {"id": "z", "shape": corners(0, 0, 2, 2)}), ("movers", {"id": 1}):
        ask("create", name)
        ask("put", name, [{**body, "position": [9 * (name == "movers"), 0]}])
    watcher("sync")
    watcher("watch", "zones", "movers")
    ask("batch", [["move", ["movers", [[1, x, 1]]]] for x in [1, 9] * 50])
    assert [watcher.receive()[2][2] for _ in range(100)] == [
        [["enter", "z", 1]], [["exit", "z", 1]]] * 50


@pytest.mark.parametrize("count, size", [(6000, 2), (40, 200000)])
def test_sweeping_deletes_little_in_each_transaction(node, database, count, size):
    writer = node()
    ask = writer.connect()
    ask("create", "big", {"keep": "memory"})
    ask("put", "big", wordy(count, size))
    ask("rename", "big", "big", {"keep": "disk"})
    ask("create", "small")
    ask("batch", [["put", ["small", [{"id": 1}]]]] * 3000)
    writer.stop()
    database.sql("""
        CREATE TABLE hitgrid.gone (transaction int8, bytes int8);
        CREATE FUNCTION hitgrid.note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO hitgrid.gone VALUES (txid_current(), length(record_send(OLD))); RETURN NULL;
        END $$;""" + "".join(f"CREATE TRIGGER noted AFTER DELETE ON hitgrid.{table} FOR EACH ROW "
                             "EXECUTE FUNCTION hitgrid.note();"
                             for table in ("bodies", "log", "chunks")))
    sweeper = node("--postgres-log", "4K")
    sweeper.cli("drop", "big")
    left = ("SELECT (SELECT count(*) FROM hitgrid.bodies), (SELECT count(*) FROM hitgrid.chunks),"
            " (SELECT count(*) FROM hitgrid.sets), (SELECT count(*) < 20 FROM hitgrid.log)")
    eventually(lambda: database.sql(left) == "1|0|1|t")
    rows, size = database.sql("SELECT max(rows), max(bytes) FROM (SELECT count(*) AS rows, "
                              "sum(bytes) AS bytes FROM hitgrid.gone GROUP BY transaction) AS each"
                              ).split("|")
    assert int(rows) < 1500 and int(size) < 3e6
