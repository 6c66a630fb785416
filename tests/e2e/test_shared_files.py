"""The sample files, against GDAL's reading of them."""

import csv
import json
import subprocess

import pytest
from shapely.geometry import Point, shape

from harness import SHARED, all_bodies, needs_shared

pytestmark = needs_shared
SAMPLES = SHARED / "data/samples"


@pytest.mark.parametrize("name", ["milwaukee.geojson", "south-america.geojson", "ne-six.geojsons",
                                  "ne-six-wkt.csv", "naturalearth/naturalearth_lowres.shp"])
def test_zones_load_as_ogr2ogr_reads_them(server, ask, name):
    options = "-oo KEEP_GEOM_COLUMNS=NO -oo AUTODETECT_TYPE=YES".split() * name.endswith(".csv")
    features = json.loads(subprocess.check_output(
        ["ogr2ogr", "-f", "GeoJSON", "-dim", "XY", "-lco", "SIGNIFICANT_FIGURES=17", "/vsistdout/",
         SAMPLES / name, *options]))["features"]
    assert "(earth), skipped 0" in server.cli("load", "s", SAMPLES / name).stdout
    bodies = list(all_bodies(ask, "s").values())
    assert len(bodies) == len(features)
    for body, feature in zip(bodies, features):
        theirs = shape(feature["geometry"])
        assert shape(body["shape"]).equals_exact(theirs, 1e-12)
        assert {key: value for key, value in body["props"].items() if "_at" not in key} == {
            key: value for key, value in feature["properties"].items() if "_at" not in key}
        inside = theirs.buffer(0).representative_point()
        assert body["id"] in ask("contains", "s", [inside.x, inside.y])
    points = [[x + 0.3, y + 0.4] for x in range(-180, 180, 12) for y in range(-89, 89, 8)]
    zones = [(body["id"], shape(one["geometry"]).buffer(0)) for body, one in zip(bodies, features)]
    assert [set(ids) for ids in ask("contains_many", "s", points)] == [
        {id for id, zone in zones if zone.contains(point)} for point in map(Point, points)]


@pytest.mark.parametrize("name", ["opencellid-312.csv", "opencellid-313-first4500.csv"])
def test_cells_load_as_ogr2ogr_reads_them(server, ask, name):
    rows = csv.reader(subprocess.check_output(
        ["ogr2ogr", "-f", "CSV", "/vsistdout/", SAMPLES / name, "-oo", "HEADERS=NO"],
        text=True).splitlines()[1:])
    assert "(earth), skipped 0" in server.cli("load", "s", SAMPLES / name).stdout
    assert {id: body["position"] for id, body in all_bodies(ask, "s").items()} == {
        "-".join(row[:5]): [float(row[6]), float(row[7])] for row in rows}


@pytest.mark.parametrize("name, skipped", [("tiled-city/example-city.tmj", {44, 48}),
                                           ("tiled-1.0-test-v1.json", set()),
                                           ("tiled-platformer-map1.json", set())])
def test_maps_load_with_every_object_at_its_place(server, ask, name, skipped):
    objects = {one["id"]: one for layer in json.loads((SAMPLES / name).read_text())["layers"]
               for one in layer.get("objects", [])}
    done = server.cli("load", "s", SAMPLES / name)
    assert set(all_bodies(ask, "s")) == set(objects) - skipped
    assert all(f"object {id} is skipped" in done.stderr for id in skipped)
    for id in set(objects) - skipped:
        if not objects[id].get("ellipse") and "polygon" not in objects[id]:
            near = ask("within", "s", [objects[id]["x"], objects[id]["y"]], 1e-9)
            assert id in [hit[0] for hit in near]
