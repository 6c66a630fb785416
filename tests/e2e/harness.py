"""Runs the real programs, and speaks msgpack-RPC with no code of the project's."""

import os
import signal
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO, Any, Callable, Dict, Iterable, List, Optional, Sequence, Tuple, Union

import msgpack
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("HITGRID_BUILD", "build")
SHARED = ROOT / os.environ.get("HITGRID_SHARED", "../shared")
SANITIZED = bool(os.environ.get("HITGRID_SANITIZE"))

SOAK = bool(os.environ.get("HITGRID_SOAK"))

# HITGRID_SEEDS=300 makes a long run of the seeded tests.
SEEDS = int(os.environ.get("HITGRID_SEEDS", 3))

# Only so that a hang ends the test; nothing is judged by how long it takes.
PATIENCE = int(os.environ.get("HITGRID_PATIENCE", 120))

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="skipped: no shared data folder")


class Refusal(Exception):
    """An error reply."""

    def __init__(self, error: Sequence[str]) -> None:
        super().__init__(*error)
        self.code, self.message = error


class Peer:
    """One connection, with the raw bytes in reach."""

    def __init__(self, address: str) -> None:
        if "/" in address:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.connect(address)
        else:
            host, port = address.rsplit(":", 1)
            self.socket = socket.create_connection((host.strip("[]"), int(port)))
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.settimeout(PATIENCE)
        self.unpacker = msgpack.Unpacker(max_buffer_size=1 << 30)

    def send(self, *messages: Any) -> None:
        self.socket.sendall(b"".join(msgpack.packb(message) for message in messages))

    def receive(self) -> Any:
        """The next message, or None once the server has closed."""
        while True:
            for message in self.unpacker:
                return message
            data = self.socket.recv(1 << 20)
            if not data:
                return None
            self.unpacker.feed(data)

    def result(self, msgid: int = 1) -> Any:
        message = self.receive()
        if message is None:
            raise EOFError("the server closed the connection")
        kind, answered, error, result = message
        assert (kind, answered) == (1, msgid)
        if error is not None:
            assert result is None
            raise Refusal(error)
        return result

    def __call__(self, method: Any, *params: Any) -> Any:
        self.send([0, 1, method, params])
        return self.result()

    def refusal(self, method: Any, *params: Any) -> Tuple[str, str]:
        with pytest.raises(Refusal) as caught:
            self(method, *params)
        return caught.value.code, caught.value.message

    def reset(self) -> None:
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.socket.close()


class Server:
    """hitgridd on free loopback ports, with a data folder of its own unless it is given one."""

    def __init__(self, *options: Any, listen: Sequence[str] = ("127.0.0.1:0",),
                 env: Optional[Dict[str, str]] = None, prefix: Sequence[str] = ()) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        variables = {**os.environ, "HITGRID_DATA": self.scratch.name, **(env or {})}
        self.log = tempfile.TemporaryFile("w+")
        self.peers: List[Peer] = []
        arguments = [word for address in listen for word in ("--listen", address)]
        command = [*prefix, str(BUILD / "hitgridd"), *arguments, *map(str, options)]
        self.process = subprocess.Popen(command, text=True, env=variables, stdout=subprocess.PIPE,
                                        stderr=self.log)
        assert self.process.stdout
        lines = [self.process.stdout.readline() for _ in listen]
        assert all(line.startswith("hitgridd listening on ") for line in lines), self.logged()
        self.addresses = [line.rstrip("\n").split(" on ", 1)[1] for line in lines]
        self.address = self.addresses[0]
        if "--metrics" in options:
            self.metrics = self.process.stdout.readline().split()[-1]

    def connect(self, index: int = 0) -> Peer:
        self.peers.append(Peer(self.addresses[index]))
        return self.peers[-1]

    def cli(self, *words: Any, stdin: Union[str, IO[bytes], None] = None,
            status: int = 0) -> "subprocess.CompletedProcess[str]":
        return run("hitgrid", "-s", self.address, *words, stdin=stdin, status=status)

    def logged(self) -> str:
        """The file's offset is the server's too, so it must not be moved."""
        return os.pread(self.log.fileno(), 1 << 24, 0).decode()

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGESIZE")

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])

    def stop(self) -> None:
        """A sanitizer's report, of a leak too, shows in the exit status."""
        self.process.send_signal(signal.SIGTERM)
        try:
            assert self.process.wait(PATIENCE) == 0, self.logged()
        finally:
            self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdout
        self.process.stdout.close()
        self.scratch.cleanup()
        for peer in self.peers:
            peer.socket.close()


def run(program: str, *words: Any, stdin: Union[str, IO[bytes], None] = None, status: int = 0,
        env: Optional[Dict[str, str]] = None) -> "subprocess.CompletedProcess[str]":
    text, pipe = (stdin or "", None) if stdin is None or isinstance(stdin, str) else (None, stdin)
    with tempfile.TemporaryDirectory() as data:
        done = subprocess.run([str(BUILD / program), *map(str, words)], input=text, stdin=pipe,
                              env={**os.environ, "HITGRID_DATA": data, **(env or {})},
                              capture_output=True, timeout=PATIENCE, encoding="utf-8")
    assert done.returncode == status, done.stderr
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    return done


def peak_of(server: Server, *words: Any) -> int:
    """The most bytes that a command had resident."""
    command = ["/usr/bin/time", "-f", "%M", str(BUILD / "hitgrid"), "-s", server.address]
    done = subprocess.run([*command, *map(str, words)], capture_output=True, text=True, check=True)
    return 1024 * int(done.stderr.split()[-1])


def eventually(condition: Callable[[], Any]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def await_rasters(peer: Peer) -> None:
    eventually(lambda: peer("stats")["rasters_due"] == 0)


def all_bodies(peer: Peer, name: str) -> Dict[Any, Any]:
    cursor, bodies = peer("scan", name, {"limit": 1000000})
    assert cursor is None
    return {body["id"]: body for body in bodies}


def put_sites(peer: Peer, sites: Iterable[Sequence[float]], space: str = "plane") -> None:
    """Makes "s" a set of points, numbered from 0."""
    peer("drop", "s")
    peer("create", "s", {"space": space})
    peer("put", "s", [{"id": id, "position": list(site)} for id, site in enumerate(sites)])


def packed(points: Iterable[Sequence[float]]) -> bytes:
    return b"".join(struct.pack("<dd", *point) for point in points)


def ring(x0: float, y0: float, x1: float, y1: float) -> List[List[float]]:
    return [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]]


def polygon(*rings: Any) -> Any:
    return {"type": "Polygon", "coordinates": list(rings)}


def line(*points: Any) -> Any:
    return {"type": "LineString", "coordinates": points}


def compound(*parts: Any) -> Any:
    return {"type": "GeometryCollection", "geometries": parts}


def corners(west: float, south: float, east: float, north: float) -> Any:
    return {"type": "Box", "coordinates": [[west, south], [east, north]]}


def box(x0: float, y0: float, x1: float, y1: float) -> Any:
    return polygon(ring(x0, y0, x1, y1))


def circle(x: float, y: float, radius: float) -> Any:
    return {"type": "Circle", "coordinates": [x, y], "radius": radius}
