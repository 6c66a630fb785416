"""What a release stored opens whole. $HITGRID_RELEASE holds that release's programs."""

import os
from pathlib import Path

import pytest

import harness
from harness import all_bodies, box, circle, compound, corners, line, polygon, ring

SHAPES = [None, box(0, 0, 2, 1), circle(1, 2, 3), line([0, 0], [1, 1], [2, 0]), corners(0, 0, 1, 1),
          polygon(ring(0, 0, 9, 9), ring(2, 2, 3, 3)), compound(circle(0, 0, 1), box(3, 3, 4, 4))]
IDS = [*range(5000), 2**64 - 1, "007", "12345", "zoné", "x" * 255]


def fill(peer):
    for space in "plane", "earth":
        peer("create", space, {"space": space, "cell_size": 0.5})
        peer("put", space, [{
            "id": id, "shape": SHAPES[i % len(SHAPES)], "position": [i % 97 / 7, i % 89 / 3],
            "angle": i / 10 * (space == "plane"), "mask": 2**(i % 64), "ttl": i % 3 * 1e6 or None,
            "props": {"i": i, "more": [None, True, {"é": 0.1}]}} for i, id in enumerate(IDS)])
        peer("move", space, [[id, -1.5, 2.5] for id in IDS[::5]])
        peer("delete", space, IDS[::11])
        peer("voronoi", space, f"{space} cells", {"mask": 2})
    for name in "empty", "dropped", "before":
        peer("create", name)
    peer("drop", "dropped")
    peer("rename", "before", "after")


def contents(peer):
    def described(name):
        info = peer("info", name)
        return [info[key] for key in ("space", "keep", "count", "vertices", "bounds")]

    return {name: (described(name), all_bodies(peer, name), peer("contains", name, [1, 3]))
            for name in peer("sets")}


@pytest.mark.parametrize("ending", ["stop", "kill"])
@pytest.mark.parametrize("store", ["folder", "postgres"], indirect=True)
def test_it_opens_whole_and_takes_more(start, store, ending, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(harness, "BUILD", Path(os.environ["HITGRID_RELEASE"]))
        old = start(*store)
    fill(old.connect())
    written = contents(old.connect())
    assert len(written) == 6 and len(written["earth"][1]) == len(IDS) - len(IDS[::11])
    getattr(old, ending)()

    today = start(*store)
    peer = today.connect()
    assert contents(peer) == written
    assert peer("move", "plane", [[1, 5, 5]]) == peer("put", "empty", [{"id": 1}]) == 1
    changed = contents(peer)
    today.stop()
    assert contents(start(*store).connect()) == changed
