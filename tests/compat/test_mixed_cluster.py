"""A release's node works beside today's. $HITGRID_RELEASE holds that release's programs."""

import os
from pathlib import Path

import harness
import zoo


def test_each_follows_what_the_other_writes(node, database, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(harness, "BUILD", Path(os.environ["HITGRID_RELEASE"]))
        old = node().connect()
    zoo.fill(old)
    today = node().connect()
    database.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    try:
        for name, writer in ("a", today), ("b", old):
            writer("create", name, {"keep": "memory"})
            writer("put", name, [{"id": id} for id in range(9000)])
            writer("rename", name, name, {"keep": "disk"})
            writer("put", name, [{"id": "large", "props": {"text": "x" * 900000}}])
            calls = [call for id in range(100) for call in [
                ["move", [name, [[id, 1, id]]]], ["delete", [name, [id + 1, "nobody"]]],
                ["put", ["a", [{"id": f"{name}{id}"}]]]]]
            assert not any(error for error, _ in writer("batch", calls))
            assert writer("delete", name, ["nobody"]) == 0
        assert today("drop", "b")
    finally:
        database.sql("DROP PUBLICATION everything")
    assert old("sync") == today("sync")
    assert zoo.picture(old) == zoo.picture(today) == zoo.picture(node().connect())
    assert old("stats")["cluster_reloads"] == today("stats")["cluster_reloads"] == 0
