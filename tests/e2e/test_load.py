"""hitgrid load: GeoJSON, and what all formats share."""

import gzip
import json
import subprocess

import pytest

from harness import BUILD, box, eventually, polygon


def feature(number, **members):
    return {"type": "Feature", "properties": {"name": f"Zoë {number}"},
            "geometry": box(number % 170, 0, number % 170 + 1, 1), **members}


def collection(*features):
    return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False)


FEATURES = [feature(0, id="a"), feature(1, id=7)]
CLEAN = collection(*FEATURES)


def ids(ask):
    return [body["id"] for body in ask("scan", "s", {"limit": 100000})[1]]


@pytest.mark.parametrize("content", [
    CLEAN,
    "\ufeff" + json.dumps(json.loads(CLEAN), indent=2).replace("\n", "\r\n") + "\r\n\r\n",
    json.dumps({"features": FEATURES, "crs": {"features": [1]}, "type": "FeatureCollection"},
               sort_keys=True),
    "".join(json.dumps(one) + "\n" for one in FEATURES),
    "".join("\x1e" + json.dumps(one) + "\n" for one in FEATURES),
    json.dumps(FEATURES),
    "// exported by hand\n" + CLEAN.replace("[1, 0]", "[1.0e0, 0.0, 12.5]"),
    CLEAN.encode("utf-16"),
    CLEAN.encode("cp1252"),
    gzip.compress(CLEAN.encode(), mtime=0),
    json.dumps({"layers": [], "features": FEATURES}),
], ids=["clean", "windows", "reordered", "lines", "sequence", "array", "comment-3d", "utf-16",
        "1252", "gzip", "foreign"])
def test_files_as_people_save_them_load_alike(load, ask, content):
    assert load(content).stdout == 'loaded 2 bodies into "s" (earth), skipped 0\n'
    assert [(body["id"], body["shape"], body["props"]) for body in ask("scan", "s")[1]] == [
        (one["id"], one["geometry"], one["properties"]) for one in FEATURES]


def test_a_lone_feature_or_geometry_loads_from_standard_input(server, ask):
    for value in feature(0), box(0, 0, 1, 1):
        server.cli("load", "s", "-", stdin=json.dumps(value))
        assert ask("contains", "s", [0, 0]) == ["row-1"]


def test_a_point_becomes_the_position(load, ask):
    load(collection(feature(0, id=1, geometry={"type": "Point", "coordinates": [3, 4, 5]})))
    assert ask("get", "s", 1)["position"] == [3, 4] and "shape" not in ask("get", "s", 1)


def test_no_feature_replaces_another(load, ask):
    long = "é" * 127
    given = [7, "7", 7.0, "7-2", None, "row-5", "", -3, 1.5, [1], "x" * 256, long, long]
    done = load(collection(*[feature(i, id=name) for i, name in enumerate(given)]))
    assert ask("contains_many", "s", [[i + 0.5, 0.5] for i in range(len(given))]) == [
        [name] for name in (7, "7-3", "7-4", "7-2", "row-5", "row-5-2", "row-7", "-3", "1.5",
                            "row-10", "row-11", long, long[:126] + "-2")]
    assert 'feature 2 (line 1): id "7" is repeated, so this one is "7-3"' in done.stderr
    assert "4 with no id named row-N; 4 with a repeated id renamed" in done.stdout


def test_a_feature_that_is_refused_leaves_its_id_to_the_next(load, ask):
    thin = polygon([[0, 0], [1, 1]])
    done = load(collection(feature(0, id="a", geometry=thin), feature(1, id="a", geometry=thin),
                           feature(2, geometry=thin), feature(3, id="a")))
    assert ids(ask) == ["a"] and done.stdout == 'loaded 1 body into "s" (earth), skipped 3\n'


def test_ids_come_from_the_property_then_the_feature_then_the_row(load, ask):
    done = load(collection(feature(0, id="x", properties={"code": "06075"}), feature(1, id="y"),
                           feature(2, properties=None), feature(3, properties=[])), "--id", "code")
    assert ids(ask) == ["06075", "y", "row-3", "row-4"]
    assert '3 of the features had no property "code"' in done.stderr


def test_bad_features_are_skipped_and_named(load, ask):
    deep = json.loads("[" * 40 + "]" * 40)
    features = [feature(0, id="good"), feature(1, geometry=None), 5,
                feature(3, id="thin", geometry=polygon([[0, 0], [1, 1]])),
                feature(4, properties={"k": deep}), feature(5, id="also good")]
    done = load("[\n" + ",\n".join(map(json.dumps, features)) + "]")
    assert ids(ask) == ["good", "also good"] and "skipped 4" in done.stdout
    for reason in ["feature 2 (line 3) is skipped: it has no geometry",
                   "feature 3 (line 4) is skipped: it is not a feature",
                   'feature 4 (line 5) is skipped: body "thin", ring 0: needs 3',
                   "feature 5 (line 6) is skipped: it is nested too deeply"]:
        assert reason in done.stderr


@pytest.mark.parametrize("content, cause", [
    (collection(*map(feature, range(5000)))[:-2], "cut short"),
    (CLEAN + '\n{"type": "Feat', "cut short"),
    (CLEAN.replace(", {", ",\n\n{{"), "line 3"),
    (CLEAN + "]", "line 1"),
    (" \n", "is empty"),
    (collection(), "no feature"),
    (collection(feature(0, geometry=None)), "no feature"),
    ('{"type": "Topology", "objects": {}}', "TopoJSON"),
    ('{"name": "package"}', "not GeoJSON"),
    (CLEAN.encode().replace("ë 1".encode(), b"\xeb 1"), "as UTF-8"),
    (gzip.compress(CLEAN.encode(), mtime=0)[:-4], "cut short"),
], ids=lambda value: value if isinstance(value, str) and len(value) < 14 else "")
def test_a_failed_load_leaves_the_old_set_and_no_litter(load, ask, content, cause):
    ask("put", "s", [{"id": "old"}])
    done = load(content, status=1)
    assert cause in done.stderr and done.stdout == ""
    assert (ask("sets"), ids(ask)) == (["s"], ["old"])


def test_a_missing_file_and_a_folder_are_refused(server, load, ask, tmp_path):
    assert "cannot open" in server.cli("load", "s", tmp_path / "none", status=1).stderr
    assert "cannot read" in server.cli("load", "s", tmp_path, status=1).stderr
    assert ask("sets") == ["s"]


def test_a_load_that_is_killed_leaves_no_litter(server, ask):
    ask("put", "s", [{"id": "old"}])
    with subprocess.Popen([BUILD / "hitgrid", "-s", server.address, "load", "s", "-"],
                          stdin=subprocess.PIPE) as loader:
        loader.stdin.write(collection(*map(feature, range(5000)))[:-2].encode())
        loader.stdin.flush()
        eventually(lambda: ask("stats")["bodies"] > 1)
        assert ids(ask) == ["old"]
        loader.kill()
    eventually(lambda: ask("sets") == ["s"])
    assert ids(ask) == ["old"]


def test_the_set_keeps_its_keeping_and_a_new_one_is_on_disk(load, ask):
    ask("drop", "s")
    for options, expected in ([], "disk"), (["--keep", "memory"], "memory"), ([], "memory"):
        load(CLEAN, *options)
        assert ask("info", "s")["keep"] == expected


@pytest.mark.parametrize("limit", ["message-bytes=2000", "message-values=300", "vertices=100"])
def test_a_load_keeps_within_the_servers_limits(start, limit):
    server = start(f"--max-{limit}", "--max-items=20")
    huge = feature(0, geometry=polygon([[i + 0.5, i % 2 + 0.5] for i in range(200)]))
    done = server.cli("--json", "load", "s", "-", stdin=collection(*map(feature, range(99)), huge))
    assert json.loads(done.stdout).items() >= {"loaded": 99, "skipped": 1}.items()
