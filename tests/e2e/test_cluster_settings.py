"""An answered write is safe, however the database is set up."""

import select
import subprocess

import pytest

from harness import Refusal, all_bodies, eventually, run
from postgres import Postgres, programs

IDENTITY = "SELECT relreplident FROM pg_class WHERE oid = 'hitgrid.head'::regclass"
AS_RELEASED = "ALTER TABLE hitgrid.head REPLICA IDENTITY DEFAULT"


@pytest.fixture(scope="module")
def lone_primary():
    running = Postgres("synchronous_standby_names = '*'", "synchronous_commit = local")
    yield running
    running.remove()


@pytest.fixture
def primary(lone_primary):
    """Its synchronous standby never comes, so a commit that waits for it must be cancelled."""
    lone_primary.sql("SET synchronous_commit = local; DROP SCHEMA IF EXISTS hitgrid CASCADE;"
                     "ALTER ROLE hitgrid RESET ALL; ALTER DATABASE postgres RESET ALL")
    reload(lone_primary, "synchronous_commit", "local")
    return lone_primary


def reload(database, setting, value):
    database.sql(f"ALTER SYSTEM SET {setting} = {value}")
    database.sql("SELECT pg_reload_conf()")
    eventually(lambda: database.sql(f"SHOW {setting}") == value)


def unconfirmed(primary, ask, method, *params):
    """Makes a call that must wait for the standby, cancels the wait, and returns the message."""
    eventually(lambda: not ask("batch", [["sync", []]])[0][0])
    ask.send([0, 1, method, params])
    eventually(lambda: select.select([ask.socket], [], [], 0)[0] or primary.sql(
        "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"))
    with pytest.raises(Refusal, match="storage.*standby") as caught:
        ask.result()
    return caught.value.message


@pytest.mark.parametrize("setting", ["synchronous_commit=off", "synchronous_commit=local",
                                     "client_min_messages=error"])
@pytest.mark.parametrize("level", ["ROLE hitgrid", "DATABASE postgres", "connection"])
def test_a_write_needs_the_standby_whatever_the_session_starts_with(primary, start, level, setting):
    start("--postgres", primary.conninfo()).stop()
    if level != "connection":
        primary.sql(f"ALTER {level} SET {setting}")
    options = f" options=-c{setting}" * (level == "connection")
    ask = start("--postgres", primary.conninfo() + options).connect()
    assert unconfirmed(primary, ask, "create", "s").startswith("outcome unknown")


def test_a_reload_can_strengthen_a_commit_but_not_weaken_it(node, database):
    ask = node().connect()
    ask("create", "s")
    database.sql("""
        CREATE TABLE hitgrid.seen (level text);
        CREATE FUNCTION hitgrid.note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO hitgrid.seen VALUES (current_setting('synchronous_commit')); RETURN NULL;
        END $$;
        CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE ON hitgrid.head INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION hitgrid.note()""")
    try:
        for level in "off", "remote_apply", "local", "remote_write":
            reload(database, "synchronous_commit", level)
            ask("put", "s", [{"id": 1}])
    finally:
        reload(database, "synchronous_commit", "on")
    assert database.sql("SELECT * FROM hitgrid.seen").split() == ["on", "remote_apply", "on", "on"]


def test_a_repeated_write_that_changes_nothing_needs_the_standby_too(primary, start):
    ask = start("--postgres", primary.conninfo()).connect()
    unconfirmed(primary, ask, "create", "s")
    unconfirmed(primary, ask, "put", "s", [{"id": 1}])
    for call in ["create", "t", {"exist_ok": True}], ["delete", "s", [1]], ["drop", "t"]:
        for _ in "first", "again":
            assert unconfirmed(primary, ask, *call).startswith("outcome unknown")
    # "exists" and "no_such_set" would also tell the client that its first try had held.
    for call in ["create", "u"], ["rename", "u", "v"]:
        assert unconfirmed(primary, ask, *call).startswith("outcome unknown")
        assert not unconfirmed(primary, ask, *call).startswith("outcome unknown")
    eventually(lambda: ask("batch", [["sync", []]]) == [[None, 7]])


def test_what_a_session_cannot_put_right_is_warned_of_once(node, primary, start):
    server = node()
    server.cli("create", "s")
    assert server.logged().count("fsync = off") == 1
    assert "warning" not in start("--postgres", primary.conninfo()).logged()


@pytest.fixture
def published(database):
    database.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    yield database
    database.sql("DROP PUBLICATION everything")


@pytest.mark.parametrize("age", ["new", "old"])
def test_a_publication_of_all_tables_stops_no_write(node, published, age):
    if age == "old":
        node().stop()
        published.sql(AS_RELEASED)
    ask = node("--postgres-log", "4K").connect()
    ask("create", "s")
    assert ask("put", "s", [{"id": id} for id in range(200)]) == 200
    assert ask("move", "s", [[1, 2, 3]]) == ask("delete", "s", [2]) == 1
    assert ask("drop", "s")
    eventually(lambda: published.sql("SELECT count(*) FROM hitgrid.sets") == "0")


def test_a_node_starts_beside_a_dump_and_gives_the_identity_when_it_is_needed(node, database):
    node().stop()
    database.sql(AS_RELEASED)
    with subprocess.Popen([programs() / "psql", "-XAtq", "-d", database.conninfo()], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as dump:
        print("BEGIN; SELECT format FROM hitgrid.head;", file=dump.stdin, flush=True)
        assert dump.stdout.readline() == "1\n"
        server = node()
        ask = server.connect()
        assert ask("create", "s") and "REPLICA IDENTITY FULL" in server.logged()
    database.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    try:
        eventually(lambda: ask("batch", [["put", ["s", [{"id": 1}]]]]) == [[None, 1]])
    finally:
        database.sql("DROP PUBLICATION everything")


def test_a_user_that_does_not_own_the_tables_is_told_what_their_owner_must_do(node, database):
    node().stop()
    database.sql(AS_RELEASED + "; DROP ROLE IF EXISTS guest; CREATE ROLE guest LOGIN;" + "".join(
        f"GRANT ALL ON {what} SCHEMA hitgrid TO guest;"
        for what in ("", "ALL TABLES IN", "ALL SEQUENCES IN")))
    server = node(conninfo=database.conninfo() + " user=guest")
    ask = server.connect()
    ask("create", "s")
    assert ask("put", "s", [{"id": 1, "props": {"text": "x" * 900000}}]) == 1
    assert list(all_bodies(node().connect(), "s")) == [1]
    assert server.logged().count("REPLICA IDENTITY FULL") == 1


def test_a_database_of_a_newer_format_is_given_no_identity(node, database):
    node().stop()
    database.sql(AS_RELEASED + "; UPDATE hitgrid.head SET format = 2")
    run("hitgridd", "--postgres", database.conninfo(), status=1)
    assert database.sql(IDENTITY) == "d"
