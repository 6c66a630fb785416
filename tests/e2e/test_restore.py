"""The manual's own recipe for a restore, with stand-ins for sudo and systemctl."""

import re
import subprocess

import pytest

from harness import ROOT

MANUAL = (ROOT / "docs/operations.md").read_text()
RECIPE = re.search(r"^    sudo systemctl stop.*?\n\n", MANUAL, re.M | re.S).group()
STAND_INS = 'sudo() { "$@"; }; systemctl() { echo "systemctl $1"; }\n'


def restore(data, name="nightly.db"):
    assert RECIPE.count("/var/lib/hitgrid") == 1
    script = RECIPE.replace("/var/lib/hitgrid", str(data)).replace("nightly.db", name)
    return subprocess.run(["sh", "-c", STAND_INS + script], cwd=data, capture_output=True,
                          text=True)


def back_up_and_go_on(start, data, name):
    server = start("--data", data)
    ask = server.connect()
    ask("create", name)
    ask("backup", "nightly.db")
    ask("create", "after the backup")
    return server


def test_it_works_again_and_again_and_keeps_what_it_replaces(start, data):
    for name in "first", "second":
        back_up_and_go_on(start, data, name).kill()
        done = restore(data)
        assert done.returncode == 0 and done.stdout.endswith("systemctl start\n"), done.stderr
    assert start("--data", data).connect()("sets") == ["first", "second"]
    kept = [start("--data", old).connect()("sets") for old in data.glob("old-*")]
    assert len(kept) == 2 and all("after the backup" in sets for sets in kept)


def test_it_works_when_the_database_is_gone(start, data):
    back_up_and_go_on(start, data, "first").stop()
    for path in data.glob("hitgrid.db*"):
        path.unlink()
    assert restore(data).returncode == 0
    assert start("--data", data).connect()("sets") == ["first"]


@pytest.mark.parametrize("fault", ["no such backup", "still running"])
def test_a_failure_is_loud_moves_nothing_and_starts_no_server(start, data, fault):
    server = back_up_and_go_on(start, data, "first")
    if fault != "still running":
        server.stop()
    before = sorted(data.iterdir())
    done = restore(data, "nightly.db" if fault == "still running" else "missing.db")
    assert done.returncode != 0 and "THE RESTORE FAILED" in done.stderr
    assert "systemctl start" not in done.stdout and sorted(data.iterdir()) == before
