"""hitgrid export, and the `world` option of scan that it stands on."""

import json
import random
import subprocess

import pytest
from shapely.geometry import shape

import zoo
from harness import all_bodies, circle, corners, line, polygon, ring

PROPS = {"name": 'Zoë "Z", \n ', "zip": "06075", "n": -3, "f": 1e-7, "ok": True, "list": [1, None],
         "id": "mine", "WKT": "'quoted", "formula": "=1", "brace": "{}", "empty": "", "lon": 5,
         "digits": "1.10", "flag": "true", "signed": "-5", "note": '9,10\n"Main" gate'}


@pytest.fixture
def stocked(ask):
    zoo.fill(ask)
    ask("put", "earth", [
        {"id": "wide", "shape": corners(-170, 50, 170, 60)},
        {"id": "shifted", "shape": polygon(ring(0, -30, 20, -10), ring(5, -25, 15, -15)),
         "position": [170, 0]},
        {"id": "route", "shape": line([170, 30], [-170, 32]), "position": [5, 0]},
        {"id": "disc", "shape": circle(179, -50, 9e5)}, {"id": "top", "shape": circle(9, -88,
                                                                                      9e5)}])
    for name in "plane", "earth":
        ask("put", name, [{"id": "bare", "position": [0.1, 0.2], "mask": 2**64 - 1,
                           "props": PROPS}])
    return ask


@pytest.mark.parametrize("extension", ["geojson", "csv"])
@pytest.mark.parametrize("name", ["plane", "earth", "cells"])
def test_ogrinfo_opens_it_and_load_reads_the_same_answers(server, stocked, tmp_path, name,
                                                          extension):
    ask = stocked
    ask("delete", name, ["a\0b"])
    path = tmp_path / f"out.{extension}"
    server.cli("export", name, "-o", path)
    info = ask("info", name)
    described = subprocess.run(["ogrinfo", "-al", path], capture_output=True, text=True, check=True)
    assert f"Feature Count: {info['count']}\n" in described.stdout
    assert "ERROR" not in described.stderr
    assert f"({info['space']}), skipped 0" in server.cli("load", "back", path).stdout
    assert [[str(id), body["mask"], body["props"]] for id, body in all_bodies(ask, "back").items()
            ] == [[str(id), body["mask"], body["props"]] for id, body in all_bodies(ask,
                                                                                    name).items()]
    dice = random.Random(1)
    points = [[dice.uniform(-x, x), dice.uniform(-y, y)]
              for x, y in [(180, 90), (12, 12), (0.3, 0.3)] for _ in range(300)]
    for before, after in zip(*(ask("within_many", set, points, None) for set in (name, "back"))):
        distances = {str(hit[0]): hit[1] for hit in after}
        for id, distance, *_ in before:
            slack = 100 if id in ("disc", "top") else 1e-3 if name == "plane" else 0.02
            assert distances[str(id)] == pytest.approx(distance, rel=2e-4, abs=slack), id


def test_text_stays_text_in_a_column_of_numbers(server, ask, tmp_path):
    bodies = [{"id": id, "props": {"n": id}} for id in (3, "007", "36061")]
    ask("put", "s", bodies)
    server.cli("export", "s", "-o", tmp_path / "s.csv")
    server.cli("load", "back", tmp_path / "s.csv")
    assert [ask("get", "back", body["id"])["props"] for body in bodies] == [
        body["props"] for body in bodies]
    assert "not .shp" in server.cli("export", "s", "-o", tmp_path / "s.shp", status=2).stderr


def test_geojson_follows_rfc_7946(server, stocked):
    features = json.loads(server.cli("export", "earth").stdout)["features"]
    geometries = {feature["id"]: shape(feature["geometry"]) for feature in features}
    assert geometries["bare"].coords[0] == (0.1, 0.2)
    assert geometries["shifted"].area == 300 and len(geometries["shifted"].geoms) == 2
    assert geometries["route"].length == pytest.approx(20.1, abs=0.01)
    for id, geometry in geometries.items():
        assert -180 <= geometry.bounds[0] and geometry.bounds[2] <= 180
        for part in getattr(geometry, "geoms", [geometry]):
            if part.geom_type == "Polygon":
                assert part.exterior.is_ccw and (part.is_valid or id == "a\0b")  # As it was put.
                assert not any(hole.is_ccw for hole in part.interiors)
                xs = part.exterior.xy[0]
                assert all(abs(a - b) < 180 for a, b in zip(xs, xs[1:]))


def test_an_empty_set_and_a_missing_one(server, ask, tmp_path):
    assert json.loads(server.cli("export", "s").stdout)["features"] == []
    assert server.cli("export", "s", "--format", "csv").stdout == "id,WKT,hitgrid_space\n"
    server.cli("export", "none", "-o", tmp_path / "out", status=1)
    assert "cannot write" in server.cli("export", "s", "-o", "/dev/full", status=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_world_pages_fit_the_reply_limit(start):
    ask = start("--max-reply-bytes", "30000").connect()
    ask("create", "s")
    ask("put", "s", [{"id": id, "shape": circle(0, 0, 1), "position": [id, 0]} for id in range(20)])
    cursor, bodies = ask("scan", "s", {"world": True})
    assert cursor and len(bodies) == 3 and len(bodies[0]["shape"]["coordinates"][0]) == 257
    cursor, bodies = ask("scan", "s", {"world": True, "corners": 8, "cursor": cursor})
    assert cursor is None and shape(bodies[0]["shape"]).bounds == (2, -1, 4, 1)
    assert ask.refusal("scan", "s", {"world": True, "corners": 9})[0] == "bad_request"
