"""relax."""

import random

import pytest
from pytest import approx

from cells import rings_of
from globe import metres
from harness import all_bodies, box, corners, eventually, polygon, put_sites


def positions(ask, name="s"):
    return [body["position"] for _, body in sorted(all_bodies(ask, name).items())]


def energy(ask, clip):
    """The integral of the squared distance to the nearest site."""
    ask("voronoi", "s", "cells", {"clip": clip})
    total = 0
    for site, (_, cell) in zip(positions(ask), sorted(all_bodies(ask, "cells").items())):
        (ring,) = rings_of(cell["shape"])
        offsets = [complex(*vertex) - complex(*site) for vertex in ring]
        for a, b in zip(offsets, offsets[1:]):
            product = a.conjugate() * b
            total += product.imag * (abs(a) ** 2 + abs(b) ** 2 + product.real) / 12
    return total


@pytest.mark.parametrize("step", [1, 0.3])
def test_the_energy_never_rises_in_a_convex_clip(ask, step):
    chance = random.Random(1)
    clip = polygon([[0, 0], [9, -1], [12, 6], [4, 11], [-2, 5]])
    put_sites(ask, [[chance.uniform(1, 3), chance.uniform(1, 5)] for _ in range(60)])
    energies = [energy(ask, clip)]
    for _ in range(25):
        assert ask("relax", "s", "s", {"clip": clip, "step": step})["iterations"] == 1
        energies.append(energy(ask, clip))
    assert energies == sorted(energies, reverse=True) and energies[-1] < energies[0] / 5


def test_a_step_goes_part_of_the_way_and_a_tolerance_stops_the_rounds(ask):
    clip = box(0, 0, 8, 2)
    put_sites(ask, [[0, 1], [8, 1]])
    assert ask("relax", "s", "t",
               {"clip": clip, "step": 0.5}) == {"iterations": 1, "shift": approx(1)}
    assert positions(ask, "t") == [approx([1, 1]), approx([7, 1])]
    options = {"clip": clip, "step": 0.5, "iterations": 99, "tolerance": 0.2}
    assert ask("relax", "s", "t", options) == {"iterations": 4, "shift": approx(0.125)}
    assert positions(ask) == [[0, 1], [8, 1]]


def test_sites_that_are_not_chosen_or_have_no_cell_stay(ask):
    ask("put", "s", [{"id": 0, "shape": box(-1, 0, 1, 2), "mask": 2, "props": {"n": 1}},
                     {"id": 1, "position": [8, 1]}, {"id": 2, "position": [99, 1], "mask": 2}])
    ask("relax", "s", "s", {"clip": box(0, 0, 8, 2), "mask": 2})
    assert positions(ask) == [approx([2, 1]), [8, 1], [99, 1]]
    assert ask("get", "s", 0).items() >= {"mask": 2, "props": {"n": 1}}.items()
    assert "shape" not in ask("get", "s", 0)


def test_four_sites_on_the_globe_settle_into_a_tetrahedron(ask):
    put_sites(ask, [[179, 0], [-170, 5], [175, 20], [160, -9]], "earth")
    options = {"clip": corners(-180, -90, 180, 90), "iterations": 200, "tolerance": 1000}
    assert ask("relax", "s", "s", options)["shift"] <= 1000
    first, *others = positions(ask)
    assert metres(first, others) == approx([12172660] * 3, rel=0.002)


def test_a_long_job_holds_nobody_up_and_stops_with_its_connection_or_the_server(start):
    server = start("--threads", "1")
    ask = server.connect()
    chance = random.Random(1)
    put_sites(ask, [[chance.random(), chance.random()] for _ in range(20000)])
    for stops_server in False, True:
        before = ask("stats")["worker_steps"]
        job = server.connect()
        job.send([0, 1, "relax", ["s", "t", {"iterations": 10000}]])
        eventually(lambda: ask("stats")["worker_steps"] > before + 4)
        assert ask("move", "s", [[0, 0.5, 0.5]]) == 1 and ask("voronoi", "s", "cells") == 20000
        if not stops_server:
            job.reset()
            eventually(lambda: ask("stats")["connections"] == 1)
        assert ask("sets") == ["cells", "s"]
    server.stop()
