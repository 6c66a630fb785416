import subprocess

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
