import pytest

pytest.register_assert_rewrite("harness")

from harness import Server  # noqa: E402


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


@pytest.fixture
def server(start):
    return start("--threads", "2")


@pytest.fixture
def ask(server):
    """A connection to a server that has one empty set, "s"."""
    peer = server.connect()
    peer("create", "s")
    return peer
