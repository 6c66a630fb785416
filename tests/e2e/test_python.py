"""The Python client."""

import re
import shutil
import socket
import subprocess
import sys

import numpy
import pytest
from shapely.geometry import Point, box

from harness import ROOT, SANITIZED, circle, eventually, run

sys.path.insert(0, str(ROOT / "client/python"))
import hitgrid  # noqa: E402


@pytest.fixture
def grid(server):
    with hitgrid.connect(server.address) as client:
        client.create("s", keep="memory")
        client.put("s", [{"id": "wall", "shape": box(0, 0, 2, 2), "props": {"hp": 3}},
                         {"id": 7, "shape": circle(0, 0, 1), "position": (6, 1), "mask": 2}])
        yield client


def test_queries(grid):
    assert grid.contains("s", Point(1, 1), props=True) == [["wall", {"hp": 3}]]
    assert grid.closest("s", (4, 1), exclude="wall") == hitgrid.Hit(7, 1, 5, 1)
    assert grid.closest("s", (4, 1), 0.5) is None
    assert grid.within("s", (4, 1), float("inf"), where={"hp": 3}, props=True)[0].props == {"hp": 3}
    assert grid.raycast("s", (9, 1), (0, 1)) == hitgrid.RayHit(7, 2, 7, 1, 1, 0)
    assert grid.blast("s", (9, 1), 3, cover="s")[0].exposure == 1
    assert grid.overlaps("s", box(1, 1, 9, 9), mask=2) == [7]
    assert grid.overlaps_many("s", [Point(1, 1), circle(9, 9, 1)]) == [["wall"], []]
    assert grid.centroid("s", "wall") == (1, 1) and grid.measure("s", "wall")["area"] == 4
    assert grid.collisions("s") == [] and grid.move("s", [(7, 2, 1)]) == 1
    assert grid.collisions("s") == [(7, "wall")]
    assert sum(shard["area"] for shard in grid.fracture("s", "wall", count=3)) == pytest.approx(4)


def test_sets_and_the_server(grid):
    assert grid.ping() == "pong" and grid.hello()["protocol"] == 1 and grid.stats()["sets"] == 1
    assert grid.voronoi("s", "cells", clip=box(0, 0, 9, 2)) == 2
    assert grid.relax("s", "plan", iterations=2)["iterations"] == 2
    assert grid.rename("plan", "kept", keep="disk") and grid.backup("b").endswith("/backups/b")
    assert grid.drop("cells") and grid.sets() == ["kept", "s"] and grid.info("s")["count"] == 2
    assert [body["id"] for body in grid.bodies("s", limit=1, world=True)] == ["wall", 7]
    assert grid.delete("s", "wall") == grid.delete("s", {7}) == 1
    with pytest.raises(hitgrid.ServerError, match="no_such_body: .*7") as caught:
        grid.get("s", 7)
    assert caught.value.code == "no_such_body"


def test_features_become_bodies(grid):
    class Frame:
        __geo_interface__ = {"type": "FeatureCollection", "features": [
            {"type": "Feature", "id": "p", "properties": {"n": numpy.int32(4)},
             "geometry": Point(3, 4).__geo_interface__, "bbox": (3, 4, 3, 4)}]}

    assert grid.put("s", Frame()) == grid.put("s", {"id": numpy.uint8(9)}) == 1
    assert grid.get("s", "p").items() >= {"position": [3, 4], "props": {"n": 4}}.items()
    with pytest.raises(ValueError, match="no geometry"):
        grid.put("s", [{"type": "Feature", "id": 1, "geometry": None}])
    with pytest.raises(TypeError):
        grid.put("s", [{"id": object()}])
    assert grid.ping() == "pong"


@pytest.mark.parametrize("array", [
    numpy.array([[1, 1], [6, 1], [9, 9]]), numpy.array([[1, 6, 9], [1, 1, 9]], ">f4").T,
    numpy.array([[1.0, 1, 5], [6, 1, 5], [9, 9, 5]])])
def test_numpy_points_are_packed(grid, array):
    assert hitgrid.values.points_of(array) == numpy.array([1.0, 1, 6, 1, 9, 9], "<f8").tobytes()
    assert grid.contains_many("s", array) == [["wall"], [7], []]
    assert [hit and hit.id for hit in grid.closest_many("s", array, 1)] == ["wall", 7, None]
    assert [len(hits) for hits in grid.within_many("s", iter(array), 4.5)] == [2, 2, 0]
    assert grid.raycast_many("s", array, array + 0.1)[2] is None
    assert grid.contains_many("s", array[:0]) == [] and grid.contains("s", array[0]) == ["wall"]
    with pytest.raises(ValueError, match="shape"):
        grid.contains_many("s", array[0])


def test_numpy_moves(grid):
    assert isinstance(hitgrid.values.moves_of(numpy.array([[7, 1.5, 2, 0.25]])), bytes)
    assert grid.move("s", numpy.array([[7, 1.5, 2, 0.25], [8, 0, 0, 0]])) == 1
    assert grid.move("s", numpy.array([[7, 3, 4]])) == 1
    assert grid.get("s", 7).items() >= {"position": [3, 4], "angle": 0.25}.items()
    with pytest.raises(hitgrid.ServerError, match="must be an integer"):
        grid.move("s", numpy.array([[7.5, 0, 0, 0]]))


@pytest.mark.parametrize("kind", ["pipeline", "batch"])
def test_pipelines(grid, kind):
    with pytest.raises(hitgrid.ServerError, match="no_such_set"), getattr(grid, kind)() as calls:
        calls.info("none")
        first, last = calls.closest("s", (4, 1)), calls.put("s", {"id": 1})
    assert (first.result().id, last.result()) == (7, 1)
    with getattr(grid, kind)() as calls:
        with pytest.raises(hitgrid.ServerError):
            calls.info("none").result()
    with pytest.raises(KeyError), getattr(grid, kind)() as calls:
        dropped = calls.drop("s")
        raise KeyError
    with pytest.raises(hitgrid.Error, match="abandoned"):
        dropped.result()
    assert grid.sets() == ["s"]


def test_a_pipeline_larger_than_all_buffers_does_not_stall(grid):
    body = {"id": 1, "props": {"p": "x" * 100000}}
    with grid.pipeline() as calls:
        results = [(calls.put("s", body), calls.get("s", 1)) for _ in range(300)]
    assert results[-1][1].result()["props"] == body["props"]


def test_watches(server, grid):
    with grid.watch("s", "s", where={"hp": 3}) as watch, hitgrid.connect(server.address) as other:
        assert watch.pairs == [] and list(watch.events(0)) == []
        grid.move("s", [(7, 1, 1)])
        assert list(watch.events(0)) == [hitgrid.Event("enter", "wall", 7)]
        other.delete("s", 7)
        assert next(iter(watch)) == ("exit", "wall", 7)
    assert grid.stats()["watches"] == 0


def test_tokens_addresses_and_lost_connections(start, tmp_path, monkeypatch):
    (tmp_path / "token").write_text("0123456789abcdef\n")
    server = start("--token-file", tmp_path / "token", listen=[str(tmp_path / "h.sock")])
    with pytest.raises(hitgrid.ServerError, match="denied"):
        hitgrid.connect(server.address, token="wrong")
    monkeypatch.setenv("HITGRID_SERVER", server.address)
    monkeypatch.setenv("HITGRID_TOKEN_FILE", str(tmp_path / "token"))
    grid = hitgrid.connect()
    eventually(lambda: grid.stats()["connections"] == 1)
    server.stop()
    for attempt in grid.ping, grid.ping, hitgrid.connect:
        with pytest.raises(hitgrid.TransportError):
            attempt()


@pytest.mark.parametrize("answer, cause", [(b"", "no reply"), (b"HTTP/1.1 400", "is it hitgridd")])
def test_a_server_that_is_silent_or_something_else(answer, cause):
    with socket.create_server(("127.0.0.1", 0)) as mock:
        grid = hitgrid.connect(f"127.0.0.1:{mock.getsockname()[1]}", timeout=0.2)
        with mock.accept()[0] as peer, pytest.raises(hitgrid.TransportError, match=cause):
            peer.sendall(answer)
            grid.ping()


def test_a_deadline_reaches_the_server_and_its_error_comes_back(grid):
    grid.put("s", [{"id": id, "shape": circle(0, 0, 1)} for id in range(40000)])
    with pytest.raises(hitgrid.ServerError, match="within 0.05 seconds") as refusal:
        grid.closest_many("s", numpy.full((100000, 2), -9), deadline=0.05)
    assert refusal.value.code == "deadline_exceeded" and grid.ping() == "pong"


@pytest.mark.skipif(SANITIZED, reason="skipped: the plain build covers packaging")
def test_pip_installs_it_and_the_manuals_example_runs(server, tmp_path):
    source = shutil.copytree(ROOT / "client/python", tmp_path / "source")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps",
                    "--no-build-isolation", "--target", tmp_path / "site", source], check=True)
    version = run("hitgrid", "--version").stdout.split()[1]
    assert (tmp_path / "site/hitgrid/py.typed").exists()
    assert (tmp_path / f"site/hitgrid-{version}.dist-info").exists()
    example = (ROOT / "docs/python.md").read_text().split("```python")[1].split("```")[0]
    output = subprocess.check_output([sys.executable, "-c", example], text=True, env={
        "PYTHONPATH": str(tmp_path / "site"), "HITGRID_SERVER": server.address})
    assert output.splitlines() == re.findall(r"print.*  # (.*)", example)
