"""The commands voronoi, relax and fracture."""

import json
import os
import pty
import re
import signal
import subprocess

import pytest
from pytest import approx

from harness import BUILD, PATIENCE, box, eventually, put_sites


@pytest.fixture
def border(tmp_path):
    """Two districts side by side, as a file would have them."""
    features = [{"type": "Feature", "geometry": shape}
                for shape in (box(0, 0, 3, 2), None, box(3, 0, 8, 2))]
    path = tmp_path / "border.geojson"
    path.write_text("\ufeff" + json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def test_a_clip_file_is_the_union_of_its_features(server, ask, border):
    put_sites(ask, [[0, 1], [8, 1]])
    done = server.cli("voronoi", "s", "cells", "--clip", border, "--keep", "memory")
    assert done.stdout == "2\n" and "feature 2 (line 1) is skipped" in done.stderr
    assert ask("measure", "cells", 0)["area"] == approx(8)
    assert ask("get", "cells", 0)["shape"]["type"] == "Polygon"
    done = server.cli("--json", "relax", "s", "t", "--clip", "-", "--step", 0.5, "--iterations", 9,
                      "--tolerance", 0.6, stdin=json.dumps(box(0, 0, 8, 2)))
    assert json.loads(done.stdout) == {"iterations": 2, "shift": approx(0.5)} and done.stderr == ""


def test_fracture_prints_a_shard_a_line(server, ask):
    ask("put", "s", [{"id": 7, "shape": box(0, 0, 4, 4)}])
    for words, options in [
            ("--sites [[1,1],[3,3]]", {"sites": [[1, 1], [3, 3]]}),
            ("--count 5 --seed 3 --impact -1,2 --max-vertices 4",
             {"count": 5, "seed": 3, "impact": [-1, 2], "max_vertices": 4})]:
        lines = server.cli("fracture", "s", 7, *words.split()).stdout.splitlines()
        assert list(map(json.loads, lines)) == ask("fracture", "s", 7, options)


@pytest.mark.parametrize("words, stdin, status, cause", [
    ("voronoi s t --clip missing.geojson", "", 1, "cannot open missing.geojson"),
    ("voronoi s t --clip -", '{"type":"FeatureCollection","features":[]}', 1, "no geometry"),
    ("voronoi s t --clip -", '{"type":"Point","coordinates":[0,0]}', 1, "no area"),
    ("voronoi none t", "", 1, "no_such_set"),
    ("fracture s 0 --count 2 --impact 3", "", 2, "X,Y"),
])
def test_failures_name_their_cause(server, ask, words, stdin, status, cause):
    put_sites(ask, [[0, 0]])
    assert cause in server.cli(*words.split(), stdin=stdin, status=status).stderr


def test_a_terminal_sees_the_time_and_an_interrupt_or_a_timeout_ends_the_job(server, ask):
    put_sites(ask, [[k ** 0.5, k % 97] for k in range(20000)])
    words = ["relax", "s", "t", "--iterations", "10000"]
    screen, terminal = pty.openpty()
    with subprocess.Popen([BUILD / "hitgrid", "-s", server.address, *words],
                          stderr=terminal) as job:
        assert re.match(rb"\rrelax: \d+\.\d s", os.read(screen, 99))
        job.send_signal(signal.SIGTERM)
        job.wait(PATIENCE)
    os.close(screen)
    os.close(terminal)
    assert "given up" in server.cli(*words, "--timeout", 0.1, status=1).stderr
    eventually(lambda: ask("stats")["connections"] == 1)
    assert ask("sets") == ["s"]
