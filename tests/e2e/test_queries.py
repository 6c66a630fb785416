"""contains, closest and centroid, on inputs that trip other spatial software."""

import math

import pytest
from pytest import approx

from harness import await_rasters, box, circle, packed, polygon, ring


def put(ask, **shapes):
    ask("put", "s", [{"id": name, "shape": shape} for name, shape in shapes.items()])


@pytest.fixture(params=["slots", "raster"])
def settle(request, ask):
    """Small sets are answered through slots. Padded and settled, they are through the raster."""
    def through_raster():
        ask("put", "s", [{"id": f"pad{i}", "shape": box(99, i, 100, i + 1)} for i in range(9)])
        await_rasters(ask)
        assert ask("stats")["rasters_built"] > 0

    return through_raster if request.param == "raster" else lambda: None


@pytest.mark.parametrize("step", [1, -1])
def test_the_centroid_is_the_same_in_either_winding(ask, step):
    put(ask, a=polygon([[1, 0], [2, 1], [0, 3], [-1, 2], [-2, -1]][::step]))
    assert ask("centroid", "s", "a") == approx([-1 / 12, 11 / 12], abs=1e-15)


def test_the_centroid_is_accurate_far_from_the_origin(ask):
    x, y = 612345.1, 6543210.7
    put(ask, a=polygon([[x, y], [x + 3, y], [x, y + 3]]))
    assert ask("centroid", "s", "a") == approx([612346.1, 6543211.7], abs=2e-9, rel=0)


def test_a_point_on_a_shared_edge_is_in_both_zones(ask, settle):
    put(ask, b=box(4, 0, 8, 4), a=box(0, 0, 4, 4))
    settle()
    for point in [4, 2], [4, 4]:
        assert ask("contains", "s", point) == ["a", "b"]
        assert ask("contains", "s", point, {"limit": 1}) == ["a"]
        assert ask("closest", "s", point, 0) == ["a", 0, *point]
    assert ask("contains", "s", [math.nextafter(4, 5), 2]) == ["b"]


def test_a_ray_through_vertices_counts_right(ask, settle):
    put(ask, diamond=polygon([[2, 0], [4, 2], [2, 4], [0, 2]]))
    settle()
    assert ask("contains_many", "s", [[1, 2], [-1, 2], [0, 4]]) == [["diamond"], [], []]


def test_a_hole_is_outside(ask, settle):
    put(ask, a=polygon(ring(0, 0, 10, 10), ring(2, 2, 6, 6)))
    settle()
    assert ask("contains_many", "s", [[4, 4], [6, 4], [1, 1]]) == [[], ["a"], ["a"]]
    assert ask("closest", "s", [4, 4], None)[:2] == ["a", 2]
    assert ask("centroid", "s", "a") == approx([109 / 21, 109 / 21], abs=1e-14)


def test_rings_are_even_odd_but_parts_are_a_union(ask, settle):
    rings = [ring(0, 0, 4, 4), ring(2, 2, 6, 6)]
    put(ask, rings=polygon(*rings),
        parts={"type": "MultiPolygon", "coordinates": [[one] for one in rings]})
    settle()
    assert ask("contains_many", "s", [[3, 3], [5, 5]]) == [["parts"], ["parts", "rings"]]


def test_odd_rings_are_accepted(ask, settle):
    put(ask, bow=polygon([[0, 0], [4, 4], [4, 0], [0, 4]]), dot=polygon([[9, 9]] * 3),
        flat=polygon([[0, 7], [4, 7], [4, 7], [2, 7]]))
    settle()
    points = [[1, 2], [2, 1], [2, 2], [9, 9], [3, 7], [5, 7]]
    assert ask("contains_many", "s", points) == [["bow"], [], ["bow"], ["dot"], ["flat"], []]
    assert [ask("centroid", "s", name) for name in ("dot", "flat")] == [[9, 9], [2, 7]]


def test_distance_is_to_the_surface_not_the_box_or_centre(ask, settle):
    put(ask, L=polygon([[0, 0], [10, 0], [10, 1], [1, 1], [1, 10], [0, 10]]), box=box(11, 7, 13, 9))
    settle()
    assert ask("closest", "s", [8, 8], 5) == ["box", 3, 11, 8]
    assert ask("closest", "s", [8, 8], 3) == ["box", 3, 11, 8]
    assert ask("closest", "s", [8, 8], math.nextafter(3, 0)) is None


def test_no_edge_joins_the_parts_of_a_compound_body(ask, settle):
    put(ask, a={"type": "GeometryCollection", "geometries": [box(0, 0, 1, 1), box(9, 0, 10, 1)]})
    settle()
    assert ask("closest", "s", [5, 0], None)[:2] == ["a", 4]
    assert ask("centroid", "s", "a") == [5, 0.5]


def test_a_circle_turns_about_its_bodys_origin(ask):
    ask("put", "s", [{"id": 1, "shape": circle(1, 0, 2), "position": [10, 10],
                      "angle": math.pi / 2}])
    assert ask("closest", "s", [10, 11], None) == [1, 0, 10, 11]
    assert ask("closest", "s", [10, 20], None) == approx([1, 7, 10, 13])
    assert ask("centroid", "s", 1) == approx([10, 11])
    assert sum(ask("info", "s")["bounds"], []) == approx([8, 9, 12, 13])


@pytest.mark.parametrize("shape, inside, outside, hit, centroid", [
    ({"type": "Point", "coordinates": [1, 2, 99]}, [1, 2], [4, 6], [5, 1, 2], [1, 2]),
    ({"type": "MultiPoint", "coordinates": [[0, 0], [4, 0]]}, [4, 0], [3, 0], [1, 4, 0], [2, 0]),
    ({"type": "LineString", "coordinates": ring(0, 0, 6, 6)}, [3, 6], [2, 3], [2, 0, 3], [3, 3]),
    ({"type": "MultiLineString", "coordinates": [[[0, 0], [3, 0]], [[0, 4], [1, 4]]]},
     [0.5, 4], [2, 1], [1, 2, 0], [1.25, 1]),
    ({"type": "Capsule", "coordinates": [[0, 0], [6, 0]], "radius": 2.5},
     [3, 2.5], [9, 4], [2.5, 7.5, 2], [3, 0]),
    ({"type": "Box", "coordinates": [[1, 1], [3, 5]]}, [3, 5], [0, 2], [1, 1, 2], [2, 3]),
    (circle(1, 1, 0), [1, 1], [1, 3], [2, 1, 1], [1, 1]),
    (None, [0, 0], [3, 4], [5, 0, 0], [0, 0]),
])
def test_each_shape_answers_in_place_and_shifted(ask, shape, inside, outside, hit, centroid):
    for x, y in (0, 0), (-64, 32):
        ask("put", "s", [{"id": 1, "shape": shape, "position": [x, y]}])
        points = [[inside[0] + x, inside[1] + y], [outside[0] + x, outside[1] + y]]
        assert ask("contains_many", "s", points) == [[1], []]
        assert ask("closest_many", "s", packed(points), None) == [
            [1, 0, *points[0]], [1, hit[0], hit[1] + x, hit[2] + y]]
        assert ask("centroid", "s", 1) == approx([centroid[0] + x, centroid[1] + y], abs=1e-13)


def test_ids_come_in_order_and_ties_go_to_the_first(ask, settle):
    ids = [0, "7", 10, 2**64 - 1, "-1", "007", "18446744073709551616", "a", "ab", "é"]
    ask("put", "s", [{"id": name, "shape": box(0, 0, 1, 1)} for name in reversed(ids)])
    settle()
    assert ask("contains", "s", [1, 1]) == ids
    for count, first in enumerate(ids):
        for point in [1, 1], [4, 5]:
            assert ask("closest", "s", point, 5, {"exclude": ids[:count]})[0] == first


def test_a_changed_zone_is_right_before_and_after_the_raster_is_rebuilt(ask):
    ask("put", "s", [{"id": i, "shape": box(i, 0, i + 1, 1)} for i in range(50)])
    await_rasters(ask)
    changes = [["delete", ["s", [3]]], ["put", ["s", [{"id": 99, "shape": box(4, 0, 9, 1)}]]],
               ["put", ["s", [{"id": 5, "shape": box(0, 5, 1, 6)}]]]]
    query = ["contains_many", ["s", [[3.5, 0.5], [5.5, 0.5], [6.5, 0.5], [0.5, 5.5]]]]
    expected = [[], [99], [6, 99], [5]]
    assert ask("batch", changes + [query])[-1] == [None, expected]
    await_rasters(ask)
    assert ask("batch", [query]) == [[None, expected]]
    assert ask("stats")["rasters_built"] >= 2


@pytest.mark.parametrize("options, expected", [
    ({"mask": 1}, "a c"),
    ({"mask": 1 << 63}, "c"),
    ({"mask": -1}, "a b c"),
    ({"mask": 0}, ""),
    ({"mask": None, "where": {}, "exclude": []}, "a b c d"),
    ({"exclude": ["c", b"a", "nobody"]}, "b d"),
    ({"where": {"hp": 1}}, "a b"),
    ({"where": {"hp": 1.0, "team": "red"}}, "a"),
    ({"where": {"hp": True}}, ""),
    ({"where": {"hp": "1"}}, ""),
    ({"where": {"hp": {"min": 1, "max": 1}}}, "a b"),
    ({"where": {"hp": {"min": 1.5}}}, "c"),
    ({"where": {"hp": {"max": 2**53}}}, "a b"),
    ({"where": {"hp": 2**53 + 1}}, "c"),
    ({"where": {"team": {"min": "a", "max": "c"}}}, "b"),
    ({"where": {"team": {}}}, "a b"),
    ({"where": {"tags": [1.0, {"y": False, "x": 2}]}}, "c"),
    ({"where": {"tags": [1, {"y": True, "x": 2}]}}, ""),
    ({"where": {"missing": {"min": 0}}}, ""),
])
def test_filters_choose_the_bodies(ask, options, expected):
    bodies = [
        {"id": "a", "props": {"hp": 1, "team": "red"}},
        {"id": "b", "props": {"hp": 1.0, "team": "blue"}, "mask": 6},
        {"id": "c", "props": {"hp": 2**53 + 1, "team": None, "tags": [1, {"x": 2, "y": False}]},
         "mask": -1},
        {"id": "d", "mask": 0},
    ]
    ask("put", "s", [{**body, "shape": box(0, 0, 1, 1)} for body in bodies])
    await_rasters(ask)
    assert ask("contains", "s", [0, 0], options) == expected.split()
    hit = ask("closest", "s", [2, 0], None, options)
    assert (hit[0] if hit else "") == expected[:1]


def test_props_come_with_the_hits_on_request(ask):
    ask("put", "s", [{"id": 1, "props": {"name": "Zoë"}}, {"id": 2}])
    with_props = {"props": True}
    assert ask("contains", "s", [0, 0], with_props) == [[1, {"name": "Zoë"}], [2, {}]]
    assert ask("closest", "s", [0, 1], 1, with_props) == [1, 1, 0, 0, {"name": "Zoë"}]
    assert ask("contains_many", "s", [[0, 0]] * 2, {"limit": 1, "props": False}) == [[1], [1]]


def test_empty_sets_and_empty_lists_are_answered(ask):
    assert ask("contains", "s", [0, 0]) == []
    assert ask("closest", "s", [0, 0]) is None
    assert ask("contains_many", "s", []) == ask("closest_many", "s", b"", 1) == []
    assert ask("put", "s", []) == ask("delete", "s", []) == 0


def test_many_points_are_answered_in_order_across_runs(ask):
    ask("put", "s", [{"id": i, "shape": box(i, 0, i + 0.5, 1)} for i in range(97)])
    points = [[i % 97 + 0.25, 0.5 + i % 2] for i in range(25001)]
    expected = [[] if i % 2 else [i % 97] for i in range(25001)]
    assert ask("contains_many", "s", points) == expected
    assert ask("contains_many", "s", packed(points)) == expected
    assert [hit[0] for hit in ask("closest_many", "s", packed(points), 1)] == [
        i % 97 for i in range(25001)]


def test_a_query_too_heavy_for_the_loop_gets_the_same_answer_from_a_worker(ask):
    ask("put", "s", [{"id": i, "shape": circle(0, 0, 1)} for i in range(20000)])
    before = ask("stats")["worker_steps"]
    assert ask("contains", "s", [9, 9]) == []
    assert ask("stats")["worker_steps"] == before
    assert ask("contains_many", "s", [[9, 9], [0, 0], [9, 9]]) == [[], list(range(20000)), []]
    assert ask("stats")["worker_steps"] > before
