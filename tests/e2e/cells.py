"""Checks a Voronoi diagram against the nearest site by brute force."""

import random
from typing import Any, List, Sequence

import numpy
from pytest import approx
from shapely.geometry import shape
from shapely.validation import explain_validity

from globe import metres
from harness import Peer, all_bodies, put_sites


def rings_of(figure: Any) -> List[Any]:
    """Closed. A Box has none."""
    if figure["type"] == "GeometryCollection":
        return [ring for part in figure["geometries"] for ring in rings_of(part)]
    parts = figure["coordinates"] if figure["type"] != "Box" else []
    return [
        ring + ring[:1] * (ring[0] != ring[-1])
        for part in (parts if figure["type"] == "MultiPolygon" else [parts]) for ring in part]


def telling_points(cells: Any, sites: Any, chance: random.Random, count: int) -> List[Any]:
    """Sites, corners, and points along borders, where a gap would be."""
    edges = [edge for cell in cells.values() for ring in rings_of(cell["shape"])
             for edge in zip(ring, ring[1:])]
    points = [list(chance.choice(sites)) for _ in range(count // 4)]
    for a, b in chance.choices(edges, k=count):
        share = chance.choice([0, 0.5, chance.random()])
        points.append([p + share * (q - p) for p, q in zip(a, b)])
    return points


def check_cells(ask: Peer, sites: Sequence[Any], clip: Any, space: str = "plane",
                valid: bool = True, samples: int = 400) -> Any:
    """Makes the cells as "cells", and returns them."""
    chance = random.Random(len(sites))
    put_sites(ask, sites, space)
    count = ask("voronoi", "s", "cells", {"clip": clip})
    cells = all_bodies(ask, "cells")
    assert count == len(cells) > 0
    border = {"type": "MultiLineString", "coordinates": rings_of(clip) or [[[0, 0], [0, 0]]]}
    for name, figure in ("clip", clip), ("border", border):
        ask("drop", name)
        ask("create", name, {"space": space})
        ask("put", name, [{"id": 0, "shape": figure}])

    (west, south), (east, north) = ask("info", "clip")["bounds"]
    east += 360 * (east < west)
    largest = max(numpy.abs(sites).max(), *map(abs, (west, south, east, north)))
    slack = 1e-12 * largest if space == "plane" else 1e-3
    points = telling_points(cells, sites, chance, samples)
    points += [[chance.uniform(west, east), chance.uniform(south, north)] for _ in range(samples)]
    places = numpy.array(sites, dtype=float)
    for point, inside, on_border, ids in zip(
            points, ask("contains_many", "clip", points),
            ask("closest_many", "border", points, slack), ask("contains_many", "cells", points)):
        assert on_border or bool(ids) == bool(inside), f"a gap or a spill at {point}"
        if space == "plane":
            distances = numpy.hypot(*(places - point).T)
            assert all(distances[ids] <= distances.min() * (1 + 1e-8) + 4 * slack), point
        else:
            distances = metres(point, places)
            assert all(distances[ids] <= distances.min() + 2), point

    if valid:
        assert {explain_validity(shape(cell["shape"]))
                for cell in cells.values()} == {"Valid Geometry"}
        distinct = {tuple(sites[id]): id for id in cells}.values()
        areas = ask("batch", [["measure", ["cells", id]] for id in distinct])
        assert sum(measures["area"] for _, measures in areas) == approx(
            ask("measure", "clip", 0)["area"], rel=1e-9 + 1e-14 * largest / (north - south))
    if space == "earth":
        assert all(abs(a[0] - b[0]) < 180 and abs(a[0]) <= 180 for cell in cells.values()
                   for ring in rings_of(cell["shape"]) for a, b in zip(ring, ring[1:]))
    return cells
