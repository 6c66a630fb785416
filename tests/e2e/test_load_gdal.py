"""hitgrid load: archives, and the formats and coordinate systems that go through GDAL."""

import gzip
import io
import json
import os
import socket
import struct
import subprocess
import zipfile

import pyproj
import pytest

from harness import BUILD, all_bodies, box, eventually, ring

YARD = box(10.123456789012, 50, 11, 51)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def placemark(name):
    corners = " ".join(f"{x},{y},0" for x, y in YARD["coordinates"][0])
    return (f"<Placemark><name>{name}</name><Polygon><outerBoundaryIs><LinearRing><coordinates>"
            f"{corners}</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>")


def kml(inside, encoding="UTF-8"):
    return (f'<?xml version="1.0" encoding="{encoding}"?><!-- <gpx> -->\n'
            f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{inside}</Document></kml>'
            ).encode(encoding)


def geojson(*geometries, crs=None):
    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    return json.dumps({"type": "FeatureCollection", **named, "features": [
        {"type": "Feature", "properties": {"Name": "Zoë"}, "geometry": one} for one in geometries]})


def point(*coordinates):
    return {"type": "Point", "coordinates": coordinates}


@pytest.fixture
def convert(tmp_path):
    def convert_to(extension, content, *options):
        (tmp_path / "in.json").write_text(content)
        path = tmp_path / f"out.{extension}"
        subprocess.run(["ogr2ogr", path, tmp_path / "in.json", *options], check=True)
        return path.read_bytes()

    return convert_to


@pytest.fixture(autouse=True)
def no_litter(tmp_path_factory, server, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert os.listdir(folder) == []


ESRI = {"features": [{"attributes": {"Name": "Zoë"},
                      "geometry": {"rings": [YARD["coordinates"][0][::-1]]}}],
        "fields": [{"name": "Name", "type": "esriFieldTypeString"}],
        "geometryType": "esriGeometryPolygon", "spatialReference": {"wkid": 4326}}
TOPOLOGY = {"type": "Topology", "arcs": YARD["coordinates"], "objects": {"yards": {
    "type": "GeometryCollection",
    "geometries": [{"type": "Polygon", "arcs": [[0]], "properties": {"Name": "Zoë"}}]}}}
FILES = {"kml": kml(placemark("Zoë")), "gzip": gzip.compress(kml(placemark("Zoë"), "ISO-8859-1")),
         "kmz": zipped({"doc.kml": kml(placemark("Zoë")), "files/icon.png": "x"}),
         "esri": json.dumps(ESRI).encode("utf-16"), "topojson": json.dumps(TOPOLOGY),
         "zip": zipped({"yard.geojson": geojson(YARD)}), "gpkg": None, "fgb": None}


@pytest.mark.parametrize("kind", FILES)
def test_each_format_gives_the_same_body(load, ask, convert, kind):
    done = load(FILES[kind] or convert(kind, geojson(YARD)), "--id", "name", piped=kind == "kmz")
    assert done.stdout == 'loaded 1 body into "s" (earth), skipped 0\n'
    body = ask("get", "s", "Zoë")
    assert body["props"] == {"Name": "Zoë"}
    assert sorted(body["shape"]["coordinates"][0]) == sorted(YARD["coordinates"][0])


@pytest.mark.parametrize("is_cut", [True, False])
def test_a_download_that_arcgis_cut_short_gets_a_warning(load, is_cut):
    flag, collection = {"exceededTransferLimit": is_cut}, json.loads(geojson(YARD))
    for content in ({**ESRI, **flag}, {**flag, **ESRI}, {**collection, **flag},
                    {"properties": flag, **collection}):
        done = load(json.dumps(content, indent=1))
        assert done.stdout.startswith("loaded 1 body")
        assert done.stderr.count("has only a part of its layer") == is_cut


def test_a_gpx_track_is_one_line(load, ask):
    load('<gpx version="1.1"><trk><name>Run</name><trkseg><trkpt lat="1" lon="2"/>'
         '<trkpt lat="3" lon="4"/></trkseg></trk></gpx>')
    assert [body["shape"]["coordinates"] for body in all_bodies(ask, "s").values()] == [
        [[[2, 1], [4, 3]]]]


def test_layers_are_listed_and_chosen(load, ask):
    odd = '--optfile "x"'
    content = kml("".join(f"<Folder><name>{name}</name>{inside}</Folder>" for name, inside in [
        ("A", placemark("a")), ("Empty", ""), (odd, placemark("b")), ("C", placemark("c"))]))
    assert 'has 3 layers; choose with --layer from "A", ' in load(content, status=1).stderr
    assert 'no layer "B"' in load(content, "--layer", "B", status=1).stderr
    load(content, "--layer", "a", f"--layer={odd}")
    assert {id: body["props"]["Name"] for id, body in all_bodies(ask, "s").items()} == {
        "row-1": "a", "row-2": "b"}
    assert "has none" in load(geojson(YARD), "--layer", "A", status=2).stderr


def workbook(rows):
    def cell(column, number, value):
        inside = (f' t="inlineStr"><is><t>{value}</t></is>' if isinstance(value, str)
                  else ' s="1"><v>45322</v>' if value is None
                  else f"><v>{value}</v>")
        return f'<c r="{"ABCDEF"[column]}{number}"{inside}</c>'

    sheet = "".join(f'<row r="{number}">' + "".join(
        cell(column, number, value) for column, value in enumerate(row)) + "</row>"
        for number, row in enumerate(rows, 1) if row)
    return zipped({
        "[Content_Types].xml": '<Types><Override ContentType="application/vnd.openxmlformats-'
                               'officedocument.spreadsheetml.worksheet+xml"/></Types>',
        "xl/workbook.xml": '<workbook><sheets><sheet name="Shops" r:id="r1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels":
            '<Relationships><Relationship Id="r1" Type="/worksheet" '
            'Target="worksheets/s.xml"/></Relationships>',
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'
                         "</styleSheet>",
        "xl/worksheets/s.xml": f"<worksheet><sheetData>{sheet}</sheetData></worksheet>"})


def test_a_sheet_is_read_as_a_table(server, load, ask, tmp_path):
    load(workbook([["Our shops"], [], ["id", "Latitude", "Longitude", "zip", "opened"],
                   [101, 50.5, 10.123456789012, "06075", None]]))
    body = ask("get", "s", 101)
    assert body["position"] == [10.123456789012, 50.5]
    assert body["props"] == {"zip": "06075", "opened": "2024/01/31"}
    assert server.cli("lookup", "s", tmp_path / "file").stdout.splitlines() == [
        "id,Latitude,Longitude,zip,opened,match", "101,50.5,10.123456789012,06075,2024/01/31,101"]


def test_a_zipped_table_is_looked_up(server, load, tmp_path):
    load(zipped({"shops.csv": "id,x,y\na,1,2\n", "readme.txt": "words"}))
    assert server.cli("lookup", "s", tmp_path / "file").stdout == "id,x,y,match\na,1,2,a\n"


def stating(size, archive):
    at = archive.index(b"PK\1\2") + 24
    return archive[:at] + struct.pack("<I", size) + archive[at + 4:]


@pytest.mark.parametrize("content, cause", [
    (stating(2 << 30, zipped({"doc.kml": " "})), "more than 1 GiB"),
    (stating(9, zipped({"doc.kml": " " * 99999})), "damaged"),
    (zipped({str(i): "" for i in range(10001)}), "more than 10000 files"),
    (zipped({"a.zip": FILES["zip"]}), "not opened"), (zipped({"a.shp": FILES["zip"]}), "inside"),
    (FILES["kmz"][:-30], "cut short"), (FILES["kml"][:-30], "(KML) failed"),
    ('<gpx version="1.1"><wpt lat="1" lon="2"/><wpt lat=', "(GPX) failed"),
    ("<OGRVRTDataSource/>", "XML"), (b"SQLite format 3\0" + bytes(2000), "(GeoPackage) failed")],
    ids=lambda value: value if isinstance(value, str) and len(value) < 22 else "")
def test_a_file_that_is_no_use_is_refused(load, ask, content, cause):
    ask("put", "s", [{"id": "old"}])
    assert cause in load(content, status=1).stderr.splitlines()[-2]
    assert list(all_bodies(ask, "s")) == ["old"]


def test_a_load_that_is_killed_leaves_no_folder(server, no_litter):
    with subprocess.Popen([BUILD / "hitgrid", "-s", server.address, "load", "s", "-"],
                          stdin=subprocess.PIPE) as loader:
        loader.stdin.write(FILES["zip"] + bytes(200000))
        loader.stdin.flush()
        eventually(lambda: list(no_litter.glob("*/*")))
        loader.kill()
    eventually(lambda: not os.listdir(no_litter))


def test_references_are_not_followed(load, ask, tmp_path):
    (tmp_path / "other.kml").write_bytes(kml(placemark("other")))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = "http://127.0.0.1:%d/a" % listener.getsockname()[1]
        links = "".join(f"<NetworkLink><Link><href>{target}</href></Link></NetworkLink>"
                        for target in (address, tmp_path / "other.kml"))
        assert "not followed" in load(kml(links + placemark("own")), "--id", "Name").stderr
        assert list(all_bodies(ask, "s")) == ["own"]
        assert "does not know" in load("x,y\n1,2\n", "--crs", address, status=1).stderr
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_gdal_is_needed_only_for_its_formats_and_to_convert(load, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    for crs in "EPSG:4269", "urn:ogc:def:crs:EPSG::3824", "urn:ogc:def:crs:OGC:1.3:CRS84":
        assert "(earth)" in load(geojson(YARD, crs=crs)).stdout
    assert "--space earth converts" in load(geojson(point(1e6, 2e5), crs="EPSG:2263")).stderr
    for content in FILES["kml"], geojson(YARD, crs="EPSG:4277"):
        assert "gdal-bin" in load(content, status=1).stderr


def in_system(code, x, y):
    return pyproj.Transformer.from_crs(4326, code, always_xy=True).transform(x, y)


TOWER = (-73.9857, 40.7484)
X, Y = in_system(2263, *TOWER)


@pytest.mark.parametrize("content, options", [
    (geojson(point(X, Y), None, crs="urn:ogc:def:crs:EPSG::2263"), "--space earth"),
    (f"WKT\nSRID=2263;POINT({X} {Y})\n", "--space earth"), (f"x,y\n{X},{Y}\n", "--crs 2263"),
    (f"x,y\n{Y},{X}\n", "--crs EPSG:2263 --swap"),
    (geojson(point(X, Y), crs="EPSG:3857"), "--crs EPSG:2263 --space earth"),
    (geojson(point(*in_system(4267, *TOWER)), crs="EPSG:4267"), "")],
    ids=["crs", "srid", "given", "swapped", "overridden", "datum"])
def test_coordinates_are_converted(load, ask, content, options):
    assert "converted from" in load(content, *options.split()).stderr
    assert ask("get", "s", "row-1")["position"] == pytest.approx(TOWER, abs=1e-7)


def test_a_projected_layer_is_a_plane_unless_it_is_converted(load, ask, convert):
    shape = {"type": "Polygon", "coordinates": [ring(-74, 40.7, -73.9, 40.8)]}
    content = convert("gpkg", geojson(shape), "-t_srs", "EPSG:2263")
    load(content)
    assert ask("contains", "s", [X, Y]) == [1]
    load(content, "--space", "earth")
    assert ask("contains", "s", TOWER) == [1]


def test_a_system_within_two_metres_loads_as_it_is(load, ask):
    place = [-74.12345678901234, 4.612345678901234]
    assert "converted" not in load(geojson(point(*place), crs="EPSG:4686")).stderr
    assert ask("get", "s", "row-1")["position"] == place


def test_what_cannot_be_converted_is_named(load):
    done = load("x,y\n500000,4000000\n1e30,1e30\n", "--crs", "EPSG:32633")
    assert "row 2 (line 3) is skipped: it has a point that cannot be converted" in done.stderr
    assert "does not know" in load("x,y\n1,2\n", "--crs", "EPSG:2", status=1).stderr
    assert "taken for WGS 84" in load(geojson(YARD, crs="EPSG:19998")).stderr
    late = geojson(YARD)[:-1] + ', "crs": "EPSG:4277"}'
    assert '--crs "EPSG:4277"' in load(late, status=1).stderr
