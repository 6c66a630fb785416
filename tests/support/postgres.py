"""A PostgreSQL server in a temporary folder, on a free loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Optional, Sequence


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


def programs() -> Path:
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = str(debian[-1]) if debian else shutil.which("initdb")
    assert found, "PostgreSQL is not installed"
    return Path(found).parent


class Postgres:
    """It refuses to run as root, so root runs it as nobody."""

    def __init__(self, *settings: str, prefix: Sequence[str] = (),
                 standby_of: Optional["Postgres"] = None) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="hitgrid-postgres-"))
        self.data = self.folder / "data"
        self.port = free_port()
        self.prefix = prefix
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        if standby_of:
            self.run("pg_basebackup", "-d", standby_of.conninfo(), "-D", self.data, "-R", "-N",
                     "--checkpoint=fast")
        else:
            self.run("initdb", "-D", self.data, "-U", "hitgrid", "-A", "trust", "-E", "UTF8",
                     "--no-locale", "--no-sync")
        with (self.data / "postgresql.conf").open("a") as file:
            file.write("\n".join([f"port = {self.port}", "listen_addresses = '127.0.0.1'",
                                  "unix_socket_directories = ''", *settings, ""]))
        self.start()

    def run(self, program: str, *words: Any) -> str:
        done = subprocess.run([*self.prefix, str(programs() / program), *map(str, words)],
                              user=self.user, cwd=self.folder, text=True, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def conninfo(self, database: str = "postgres") -> str:
        return f"host=127.0.0.1 port={self.port} user=hitgrid dbname={database}"

    def sql(self, statement: str, database: str = "postgres") -> str:
        return self.run("psql", "-XAtq", "-d", self.conninfo(database), "-c", statement)

    def start(self) -> None:
        self.run("pg_ctl", "start", "-w", "-D", self.data, "-l", self.folder / "log")

    def stop(self) -> None:
        """As a crash does: with no checkpoint, and no goodbye to a standby."""
        if (self.data / "postmaster.pid").exists():
            self.run("pg_ctl", "stop", "-m", "immediate", "-D", self.data)

    def remove(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)
