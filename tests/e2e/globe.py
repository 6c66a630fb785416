"""Measures on the protocol's sphere, by pyproj."""

import math
import random
from typing import Any, List, Sequence

import numpy
from pyproj import Geod

RADIUS = 6371008.8
GEOD = Geod(a=RADIUS, b=RADIUS)

Place = Sequence[float]


def metres(place: Place, others: Any) -> Any:
    """To each of the others."""
    lons, lats = numpy.array(others, dtype=float).T
    return GEOD.inv(numpy.full_like(lons, place[0]), numpy.full_like(lons, place[1]), lons, lats)[2]


def dense(path: Sequence[Place], steps: int) -> Any:
    """Points along edges that are straight in degrees."""
    return numpy.concatenate([numpy.linspace(a, b, steps) for a, b in zip(path, path[1:])])


def metres_to_path(place: Place, path: Sequence[Place]) -> float:
    """Samples each edge, and again around its nearest sample."""
    least = math.inf
    for edge in zip(path, path[1:]):
        for _ in range(5):
            samples = dense(edge, 100)
            found = metres(place, samples)
            best = int(found.argmin())
            edge = samples[max(best - 1, 0)], samples[min(best + 1, 99)]
        least = min(least, found[best])
    return least


def anywhere(chance: random.Random) -> List[float]:
    """Often by a pole or the antimeridian."""
    lon = chance.choice([chance.uniform(-180, 180), chance.uniform(175, 185)])
    lat = chance.choice([chance.uniform(0, 90), chance.uniform(0, 60), chance.uniform(85, 90)])
    return [wrap(lon), lat * chance.choice([-1, 1])]


def wrap(lon: float) -> float:
    return lon - 360 * round(lon / 360)
