"""Sets and bodies: making, reading back, replacing and removing them."""

import msgpack
import pytest

from harness import box, circle, eventually, polygon, ring


def test_hello_lists_the_protocols_limits(ask):
    hello = ask("hello")
    assert (hello["server"], hello["protocol"], ask("ping")) == ("hitgrid", 1, "pong")
    assert hello["limits"].items() >= {
        "message_bytes": 64 << 20, "message_depth": 32, "message_values": 16_000_000,
        "items": 1 << 20, "vertices": 2_000_000, "props_bytes": 1 << 20, "reply_bytes": 256 << 20,
    }.items()


def test_create_tells_a_new_set_from_an_old_one(ask):
    assert ask("create", b"t", {"keep": "memory", "space": "plane", "cell_size": 4}) is True
    assert ask("create", "t", {"keep": "memory", "exist_ok": True}) is False
    assert ask.refusal("create", "t", {"keep": "memory"})[0] == "exists"
    assert ask.refusal("create", "t", {"exist_ok": True})[0] == "exists"
    info = ask("info", "t")
    assert info.pop("bytes") > 0
    assert info == {"space": "plane", "keep": "memory", "count": 0, "vertices": 0, "bounds": None,
                    "cell_size": 4}
    assert (ask("drop", "t"), ask("drop", "t"), ask("sets")) == (True, False, ["s"])


def test_set_names_are_sorted_however_many(ask):
    names = [f"{i * 7919 % 3000}é" for i in range(3000)] + ["x" * 255]
    ask("batch", [["create", [name]] for name in names])
    assert ask("sets") == sorted(names + ["s"])
    assert ask("batch", [["drop", [name]] for name in names]) == [[None, True]] * len(names)
    assert ask("sets") == ["s"]


def test_info_follows_puts_and_deletes(ask):
    ask("put", "s", [{"id": 1, "shape": box(0, 0, 2, 2)}, {"id": 2, "position": [50, -9]}])
    info = ask("info", "s")
    assert (info["keep"], info["count"], info["vertices"]) == ("disk", 2, 6)
    assert info["bounds"] == [[0, -9], [50, 2]] and info["cell_size"] > 0
    assert ask("delete", "s", [2, "2", 3]) == 1
    assert ask("info", "s")["bounds"] == [[0, 0], [2, 2]]
    assert ask("stats").items() >= {"sets": 1, "bodies": 1, "connections": 1}.items()


@pytest.mark.parametrize("old, keep, expected", [
    (None, None, "memory"), ("disk", None, "disk"), ("disk", "memory", "memory"),
    (None, "disk", "disk")])
def test_rename_replaces_in_one_step_and_settles_the_keeping(ask, old, keep, expected):
    ask("create", "spare", {"keep": "memory"})
    ask("put", "spare", [{"id": "new"}])
    if old:
        ask("create", "t", {"keep": old})
        ask("put", "t", [{"id": "old"}])
    assert ask("rename", "spare", "t", {"keep": keep}) is True
    assert ask("sets") == ["s", "t"]
    assert ask("contains", "t", [0, 0]) == ["new"]
    assert ask("info", "t")["keep"] == expected


def test_renaming_a_set_to_itself_or_from_nothing_loses_nothing(ask):
    ask("put", "s", [{"id": 1}])
    assert ask("rename", "s", "s") is True
    assert ask.refusal("rename", "none", "s") == ("no_such_set", 'there is no set "none"')
    assert ask("contains", "s", [0, 0]) == [1]


def test_a_set_has_its_raster_by_the_time_it_is_swapped_in(ask):
    zones = [{"id": i, "shape": box(i, 0, i + 1, 1)} for i in range(3000)]
    stats = ask("batch", [["put", ["s", zones]], ["rename", ["s", "t"]], ["stats", []]])[-1][1]
    assert (stats["rasters_built"], stats["rasters_due"]) == (1, 0)


def test_connection_sets_go_with_their_connection(server, ask):
    owner = server.connect()
    for name in "mine", "kept", "moved", "replaced":
        owner("create", name, {"keep": "connection"})
    owner("rename", "kept", "kept", {"keep": "memory"})
    ask("rename", "moved", "still-mine")
    ask("drop", "replaced")
    ask("create", "replaced", {"keep": "connection"})
    assert ask("info", "mine")["keep"] == "connection"
    owner.reset()
    eventually(lambda: ask("sets") == ["kept", "replaced", "s"])


def test_one_id_has_two_spellings_and_the_later_put_wins(ask):
    assert ask("put", "s", [{"id": 7, "mask": 2}, {"id": "007"}, {"id": "7", "mask": 4}]) == 3
    assert ask("contains", "s", [0, 0]) == ["7", "007"]
    assert ask("get", "s", 7.0)["mask"] == 4
    ask("put", "s", [{"id": 7.0}, {"id": b"bin"}])
    assert repr(ask("contains", "s", [0, 0])) == "[7, '007', 'bin']"


def test_a_body_comes_back_as_it_was_put(ask):
    parts = [{"type": "Point", "coordinates": [1, 2]},
             {"type": "MultiPoint", "coordinates": [[1, 2], [1, 2]]},
             {"type": "LineString", "coordinates": [[0, 0], [0, 0]]},
             {"type": "MultiLineString", "coordinates": [ring(0, 0, 1, 1), [[5, 5], [6, 6]]]},
             polygon(ring(0, 0, 9, 9), ring(1, 1, 2, 2)),
             {"type": "MultiPolygon", "coordinates": [[ring(0, 0, 1, 1)], [ring(4, 4, 5, 5)] * 2]},
             {"type": "GeometryCollection", "geometries": [circle(1, 1, 0.5)]},
             {"type": "Capsule", "coordinates": [[0, 0], [1, 1]], "radius": 2},
             {"type": "Box", "coordinates": [[-1, -2], [3, 4]]}]
    body = {"id": "all", "shape": {"type": "GeometryCollection", "geometries": parts},
            "position": [0.1, -1e15], "angle": 7.5, "mask": 2**64 - 1,
            "props": {"": None, "n": [1, -2, 2.5, True, {"k": "ü\0"}]}}
    ask("put", "s", [body, {"id": 0}])
    assert ask("get", "s", "all") == body
    assert ask("get", "s", 0) == {"id": 0, "position": [0, 0], "angle": 0, "mask": 1, "props": {}}


def test_shapes_come_back_flat_closed_and_in_float64(ask):
    shape = {"coordinates": [[[0, 0, 5], [1.5, 0, 5, 6], [0, 1, None]]], "bbox": 3, 4: 5,
             "type": "Polygon"}
    body = {"id": 1, "shape": shape, "props": {"f": 0.5}, "ttl": None}
    ask.socket.sendall(msgpack.packb([0, 1, "put", ["s", [body]]], use_single_float=True))
    assert ask.result() == 1
    got = ask("get", "s", 1)
    assert repr(got["shape"]) == repr(polygon([[0.0, 0.0], [1.5, 0.0], [0.0, 1.0], [0.0, 0.0]]))
    assert got["props"] == {"f": 0.5}


def test_a_scan_gives_each_lasting_body_once_while_others_come_and_go(ask):
    ask("put", "s", [{"id": i} for i in range(2500)])
    assert len(ask("scan", "s")[1]) == 1000
    seen, cursor, page = [], None, 0
    while cursor or not page:
        cursor, bodies = ask("scan", "s", {"cursor": cursor, "limit": 300})
        seen += [body["id"] for body in bodies]
        ask("delete", "s", list(range(1 + 2 * page, 2500, 40)))
        ask("put", "s", [{"id": f"{page}-{i}"} for i in range(90)] + [{"id": 0}, {"id": 2498}])
        page += 1
    assert [name for name in seen if name in range(0, 2500, 2)] == list(range(0, 2500, 2))


def test_a_scan_says_so_if_its_set_was_replaced(ask):
    ask("put", "s", [{"id": 1}, {"id": 2}])
    cursor, _ = ask("scan", "s", {"limit": 1})
    ask("create", "t")
    ask("rename", "t", "s")
    code, message = ask.refusal("scan", "s", {"cursor": cursor})
    assert code == "bad_request" and "replaced" in message


def test_a_batch_runs_in_order_and_a_failure_stops_nothing(ask):
    results = ask("batch", [["put", ["s", [{"id": 1}]]], ["get", ["s", 2]], ["nope", []], 5,
                            ["batch", [[]]], ["ping", None], ["contains", ["s", [0, 0]]]])
    assert [error and error[0] for error, _ in results] == [
        None, "no_such_body", "unknown_method", "bad_request", "bad_request", "bad_request", None]
    assert [result for _, result in results] == [1, None, None, None, None, None, [1]]
    assert ask("batch", []) == []


def test_memory_returns_when_sets_and_ids_come_and_go(ask):
    before = ask("stats")["memory_bytes"]
    sizes = []
    ask("create", "churn")
    for round_ in range(12):
        ids = [f"{round_:02}-{i}" for i in range(2000)]
        ask("put", "churn", [{"id": name, "position": [i + 5000 * round_, i % 7]}
                             for i, name in enumerate(ids)])
        ask("delete", "churn", ids)
        sizes.append(ask("info", "churn")["bytes"])
    assert max(sizes) <= sizes[0] + 1024
    ask("drop", "churn")
    eventually(lambda: ask("stats")["memory_bytes"] <= before + 1024)
