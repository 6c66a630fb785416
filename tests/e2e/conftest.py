import subprocess
import sys

import pytest

pytest.register_assert_rewrite("harness")

from harness import ROOT, Server  # noqa: E402
from relay import Relay  # noqa: E402

sys.path.insert(0, str(ROOT / "tests/support"))
from postgres import Postgres  # noqa: E402


@pytest.fixture
def start():
    """Starts servers, and checks at the end that each stops cleanly."""
    servers = []

    def start_one(*options, **more):
        servers.append(Server(*options, **more))
        return servers[-1]

    yield start_one
    for server in servers:
        if server.process.returncode is None:
            server.stop()


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture(scope="session")
def postgres():
    running = Postgres("fsync = off")
    yield running
    running.remove()


@pytest.fixture
def database(postgres):
    """With nothing of hitgrid's in it."""
    postgres.sql("DROP SCHEMA IF EXISTS hitgrid CASCADE")
    return postgres


@pytest.fixture
def node(database, start):
    """Starts servers on the database."""
    return lambda *options, conninfo=database.conninfo(): start(
        "--postgres", conninfo, "--threads", "2", *options)


@pytest.fixture
def relay(database):
    running = Relay(database.port)
    yield running
    running.close()


@pytest.fixture
def store(request, data):
    """The options for a data folder; or for the database, if a test's parameter says so."""
    if getattr(request, "param", "") == "postgres":
        return "--postgres", request.getfixturevalue("database").conninfo()
    return "--data", data


@pytest.fixture
def server(start):
    return start("--threads", "2")


@pytest.fixture
def load(server, tmp_path):
    """Loads a file with this content into "s"."""

    def load_content(content, *options, status=0, piped=False):
        path = tmp_path / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if not piped:
            return server.cli("load", "s", path, *options, status=status)
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
            return server.cli("load", "s", "-", *options, status=status, stdin=cat.stdout)

    return load_content


@pytest.fixture
def ask(server):
    """A connection to a server that has one empty set, "s"."""
    peer = server.connect()
    peer("create", "s")
    return peer
