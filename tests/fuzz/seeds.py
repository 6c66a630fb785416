"""Writes the inputs that a fuzzer starts from. Usage: seeds.py FUZZER FOLDER"""

import struct
import sys
from pathlib import Path
from typing import Any, Iterator, List

import msgpack

POLYGON = {"type": "Polygon", "coordinates": [[[0.0, 0.0], [8.0, 1.0], [3.0, 7.0]]]}
SHAPE = {"type": "GeometryCollection", "geometries": [
    POLYGON, {"type": "Circle", "coordinates": [1.0, 2.0], "radius": 3.0},
    {"type": "Box", "coordinates": [[170.0, 1.0], [190.0, 2.0]]},
    {"type": "MultiLineString", "coordinates": [[[1.0, 1.0], [2.0, 5.0]]]}]}
BODY = {"id": "x", "shape": SHAPE, "position": [1.0, 2.0], "angle": 0.0, "mask": 3,
        "props": {"a": [1, None]}, "ttl": 5.0}
FILTERS = {"mask": 1, "exclude": [3], "where": {"a": {"min": 0}}, "props": True}
HIT = ["a", 1.0, 2.0, 3.0]


def calls(name: str) -> List[Any]:
    point, points = [4.0, 3.0], struct.pack("<4d", 1, 2, 3, 4)
    return [
        ["put", [name, [BODY]]], ["move", [name, [[1, 2.0, 3.0, 0.0]]]],
        ["move", [name, struct.pack("<Q3d", 1, 2, 3, 0)]], ["delete", [name, [1, "b"]]],
        ["get", [name, "b"]], ["scan", [name, {"limit": 2}]], ["info", [name]],
        ["contains", [name, point, FILTERS]], ["closest", [name, point, 5.0, FILTERS]],
        ["within", [name, point, None, {"limit": 2}]], ["contains_many", [name, points]],
        ["closest_many", [name, [point], None]], ["within_many", [name, points, 9.0]],
        ["raycast", [name, [-1.0, 1.0], point]], ["raycast_many", [name, points, points]],
        ["overlaps", [name, SHAPE]], ["overlaps_many", [name, [POLYGON]]],
        ["blast", [name, [-1.0, 2.0], 20.0, {"cover": [name]}]], ["measure", [name, "b"]],
        ["collisions", [name, {"circle": "mean"}]], ["centroid", [name, 3]],
        ["voronoi", [name, "t", {"clip": POLYGON, "range": 4.0}]], ["rename", [name, "s"]],
        ["relax", [name, name, {"iterations": 2, "step": 0.5}]], ["drop", [name]],
        ["fracture", [name, "b", {"count": 5, "impact": point}]], ["sets", []], ["stats", []],
        ["watch", [name, name, {"range": 1.0, "margin": 1.0}]], ["unwatch", [1]], ["hello", []],
        ["rename", [name, "d", {"keep": "disk"}]], ["create", ["n", {"keep": "connection"}]],
        ["auth", ["token"]], ["backup", ["../x"]]]


def requests() -> Iterator[bytes]:
    for name in "se":
        move = msgpack.packb([2, "move", [name, [[1, 20.0, 3.0]]]])
        for call in calls(name):
            yield msgpack.packb([0, 1, *call]) + move
        yield msgpack.packb([0, 1, "batch", [calls(name)[:9]]])


def replies() -> Iterator[bytes]:
    bounds = [[0.0, 0.0], [1.0, 1.0]]
    results = [
        None, 7, "write", {"a": 1, "b": {"c": "d"}}, ["s"],
        {"space": "earth", "keep": "disk", "count": 1, "bounds": bounds, "cell_size": 1.0}, BODY,
        ["cursor", [BODY]], [1.0, 2.0], {"area": 1.0, "bounds": bounds, "radius": {"min": 1.0}},
        {"iterations": 1, "shift": 0.5}, [{"shape": POLYGON, "position": [0, 0], "area": 1.0}],
        [1, [["z", 2]]], [1, ["b", {}]], HIT, [HIT + [{}]], HIT + [0.0, 1.0], [HIT + [0.5]],
        [[1], []], [HIT, None], [[HIT]], [HIT + [0.0, 1.0]], [[None, 1], [["denied", "no"], None]]]
    for form, result in enumerate(results):
        yield bytes([form]) + msgpack.packb([1, 1, None, result])
    yield b"\0" + msgpack.packb([2, "watch", [1, 1, [["enter", "z", 2]]]])
    yield b"\0" + msgpack.packb([2, "error", ["watch", "too_large", "why"]])


def main(fuzzer: str, folder: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    seeds = {"framing": requests, "dispatch": requests, "replies": replies}[fuzzer]
    for number, seed in enumerate(seeds()):
        (Path(folder) / f"seed-{number}").write_bytes(seed)


main(*sys.argv[1:])
