"""Runs the image as its own settings say. Usage: image.py INSPECTION CLI RUNNER..."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import List, Tuple

CONFIG = json.loads(Path(sys.argv[1]).read_text())["Docker"]["config"]
CLI, RUNNER = sys.argv[2], sys.argv[3:]
TOWN = str(Path(__file__).resolve().parents[2] / "client/examples/town.geojson")
MANUAL = (Path(__file__).resolve().parents[2] / "docs/operations.md").read_text()
RESTORE = MANUAL.split("sudo sh -ec '")[1].split("'")[0]


def run(*command: str, status: int = 0) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, (command, done.stderr)
    return (done.stdout + done.stderr).strip()


def start(*options: str) -> Tuple["subprocess.Popen[str]", int, List[str]]:
    """The runner, the server's process id, and what it printed until it listened."""
    runner = subprocess.Popen([*RUNNER, *CONFIG["Entrypoint"], *options], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert runner.stdout
    lines = [""]
    while "listening" not in lines[-1]:
        lines.append(runner.stdout.readline())
        assert lines[-1], lines
    pid = runner.pid
    while Path(f"/proc/{pid}/comm").read_text() != "hitgridd\n":
        children = Path(f"/proc/{pid}/task").glob("*/children")
        pid = int(" ".join(path.read_text() for path in children).split()[0])
    return runner, pid, lines


def stop(runner: "subprocess.Popen[str]", pid: int) -> None:
    os.kill(pid, signal.SIGTERM)
    assert runner.wait(60) == 0


def main() -> None:
    run("ip", "link", "set", "lo", "up")
    health = [*RUNNER, *CONFIG["Healthcheck"]["Test"][1:]]
    assert "/var/lib/hitgrid" in CONFIG["Volumes"]
    run(*health, status=1)

    runner, pid, lines = start()
    print("".join(lines), end="")
    assert os.stat(f"/proc/{pid}").st_uid == 7420
    assert "libtcmalloc" in Path(f"/proc/{pid}/maps").read_text()
    assert run(*health) == "pong"
    assert "denied" in run(CLI, "sets", status=1)
    os.environ["HITGRID_TOKEN"] = run(*RUNNER, "cat", "/var/lib/hitgrid/token")
    assert os.environ["HITGRID_TOKEN"] not in "".join(lines)
    run(CLI, "load", "town", TOWN, "--space", "plane")
    stop(runner, pid)

    runner, pid, _ = start()
    assert run(CLI, "contains", "town", "12", "8") == "market"
    assert run(*RUNNER, "hitgrid", "sets") == "town"
    stop(runner, pid)
    print("healthy as user 7420; the token and the sets outlast a restart")

    for _ in range(2):
        runner, pid, _lines = start()
        assert run(CLI, "sets") == "town"
        run(CLI, "backup", "nightly.db")
        run(CLI, "create", "later")
        stop(runner, pid)
        run(*RUNNER, *CONFIG["Entrypoint"], "sh", "-ec", RESTORE)
    print("the manual's restore works twice")

    del os.environ["HITGRID_TOKEN"]
    runner, pid, _ = start("--no-auth")
    assert run(CLI, "sets") == "town"
    stop(runner, pid)
    print("--no-auth lets anyone in")


main()
