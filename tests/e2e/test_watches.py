"""watch and unwatch."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import box, circle, eventually
from oracle import World, distance


class Listener:
    """One watch on a connection of its own. It checks each notification as it takes it in."""

    def __init__(self, server, zones, movers, **options):
        self.peer = server.connect()
        self.id, pairs = self.peer("watch", zones, movers, options)
        assert pairs == sorted(pairs)
        self.pairs = set(map(tuple, pairs))
        self.sequence = 0

    def news(self):
        """The events of each write so far; a ping's reply comes after them."""
        self.peer.send([0, 1, "ping", []])
        writes = []
        while (message := self.peer.receive())[0] == 2:
            _, method, (id, sequence, events) = message
            self.sequence += 1
            assert (method, id, sequence) == ("watch", self.id, self.sequence) and events
            assert events == sorted(events, key=lambda event: (event[0] == "enter", event[1:]))
            for kind, *pair in events:
                assert (tuple(pair) in self.pairs) == (kind == "exit")
                self.pairs ^= {tuple(pair)}
            writes.append(events)
        return writes

    def kinds(self):
        return [event[0] for events in self.news() for event in events]


@pytest.fixture
def zones(ask):
    ask("create", "z")
    ask("put", "z", [{"id": "depot", "shape": box(0, 0, 10, 10)}])
    ask("put", "s", [{"id": "van", "position": [8, 8]}])


def test_a_zone_that_changes_makes_events_too(server, ask, zones):
    listener = Listener(server, "z", "s")
    assert listener.pairs == {("depot", "van")}
    for size in 5, 10, 10:
        ask("put", "z", [{"id": "depot", "shape": box(0, 0, size, size)}])
    ask("delete", "z", ["depot"])
    assert listener.news() == [[[kind, "depot", "van"]] for kind in ("exit", "enter", "exit")]


def test_a_margin_stops_flapping(server, ask, zones):
    ask("put", "z", [{"id": "depot", "shape": box(0, 0, 100, 100)}])
    ask("move", "s", [["van", 90, 50]])
    listener = Listener(server, "z", "s", margin=5)
    for x, kinds in (101, []), (99, []), (102, []), (98, []), (105, []), (110, ["exit"]), (101, []):
        ask("move", "s", [["van", x, 50]])
        assert listener.kinds() == kinds


def test_a_watch_follows_the_names(server, ask, zones):
    listener = Listener(server, "z", "s")
    ask("create", "spare")
    ask("put", "spare", [{"id": id, "shape": circle(8, 8, 1)} for id in ("depot", "yard")])
    ask("rename", "spare", "z")
    assert listener.news() == [[["enter", "yard", "van"]]]
    ask("rename", "s", "away")
    ask("rename", "away", "s")
    ask("drop", "z")
    assert listener.kinds() == ["exit"] * 2 + ["enter"] * 2 + ["exit"] * 2
    owner = server.connect()
    owner("create", "z", {"keep": "connection"})
    owner("put", "z", [{"id": "tent", "shape": circle(8, 8, 1)}])
    assert listener.kinds() == ["enter"]
    owner.reset()
    eventually(lambda: listener.kinds() == ["exit"])


def test_a_zone_exits_when_it_expires_or_stops_matching(server, ask, zones):
    listener = Listener(server, "z", "s", where={"state": "open"}, exclude=["van"])
    for state, kinds in ("open", ["enter"]), ("shut", ["exit"]):
        ask("put", "z", [{"id": "depot", "shape": box(0, 0, 9, 9), "props": {"state": state}}])
        assert listener.kinds() == kinds
    ask("put", "z", [{"id": "gas", "shape": box(0, 0, 9, 9), "props": {"state": "open"},
                      "ttl": 0.01}])
    eventually(lambda: listener.news() is not None and listener.sequence == 4)
    assert listener.pairs == set()


def test_a_writer_hears_its_own_events_before_its_reply_and_none_after_unwatch(server, ask, zones):
    id, _ = ask("watch", "z", "s")
    ask.send([0, 1, "move", ["s", [["van", 20, 0], ["van", 1, 1], ["van", 30, 0]]]])
    assert ask.receive() == [2, "watch", [id, 1, [["exit", "depot", "van"]]]]
    assert ask.result() == 3
    assert server.connect()("unwatch", id) is False
    assert [ask("unwatch", id), ask("unwatch", id)] == [True, False]
    assert ask("move", "s", [["van", 1, 1]]) == 1 and ask("stats")["watches"] == 0


@pytest.mark.parametrize("movers, options", [
    ("s", {}), ("s", {"range": 3, "margin": 2, "mask": 5}), ("z", {"range": 4}),
    ("z", {"margin": 3, "mask": 6})])
def test_events_match_a_model_that_recomputes_every_pair(server, ask, movers, options):
    worlds = {name: World(ask, name, seed, 24, 40) for seed, name in enumerate("zs")}
    chance = random.Random(7)

    def recompute(before):
        return {(zone, mover) for zone, a in worlds["z"].matching(options.get("mask", -1)).items()
                for mover, b in worlds[movers].solids.items() if a is not b and distance(a, b) <=
                options.get("range", 0) + options.get("margin", 0) * ((zone, mover) in before)}

    def swap(_):
        spare = World(ask, "spare", chance.random(), 24, 40)
        spare.churn()
        ask("rename", "spare", name)
        spare.name, worlds[name] = name, spare

    for world in worlds.values():
        world.churn()
    listener = Listener(server, "z", movers, **options)
    expected = recompute(set())
    for _ in range(70):
        assert listener.pairs == expected
        name = chance.choice("z" + movers)
        world = worlds[name]
        chance.choice([world.put, world.delete, swap] + [world.put, world.move] * 4)(6)
        before, expected = expected, recompute(expected)
        assert len(listener.news()) == (before != expected)
    assert listener.pairs == expected and listener.sequence > 30


def test_racing_writers_leave_every_watch_in_step(start):
    server = start("--threads", "3")
    ask = server.connect()

    def scatter(chance):
        return [[id, chance.uniform(0, 150), chance.uniform(0, 150)] for id in range(600)]

    def fill(peer, name, chance):
        peer("create", name)
        peer("put", name, [{"id": id, "position": place, "shape": circle(0, 0, 2)}
                           for id, *place in scatter(chance)])

    def write(peer, name, seed):
        chance = random.Random(seed)
        for turn in range(20):
            peer("move", name, scatter(chance)[:chance.choice([3, 600])])
            if turn % 7 == 0:
                fill(peer, f"spare {seed}", chance)
                peer("rename", f"spare {seed}", name)

    for seed, name in enumerate("ab"):
        fill(ask, name, random.Random(seed))
    watched = ["ab", "ba", "aa"]
    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(write, server.connect(), name, seed)
                for seed, name in enumerate("abab")]
        listeners = [Listener(server, *names) for names in watched]
        while not all(job.done() for job in jobs):
            quitter = Listener(server, "a", "b")
            quitter.news()
            quitter.peer.reset()
        for job in jobs:
            job.result()
    for listener, names in zip(listeners, watched):
        listener.news()
        assert listener.pairs == Listener(server, *names).pairs != set()


def test_a_small_write_to_large_watched_sets_is_little_work(server, ask):
    """Work that is more than a fraction of a millisecond would go to a worker."""
    ask("create", "z")
    for name, shape in ("z", circle(0, 0, 0.4)), ("s", None):
        ask("put", name, [{"id": i, "position": divmod(i, 200), "shape": shape}
                          for i in range(40000)])
    listener = Listener(server, "z", "s")
    before = ask("stats")["worker_steps"]
    ask("move", "s", [[0, 5, 5]])
    ask("delete", "z", [1])
    assert listener.news() == [[["exit", 0, 0], ["enter", 1005, 0]], [["exit", 1, 1]]]
    assert ask("stats")["worker_steps"] == before


def test_a_watcher_past_the_pair_limit_is_cut_off_and_the_write_stands(start):
    server = start("--max-watch-pairs", "20")
    ask = server.connect()
    ask("create", "s")
    listener = Listener(server, "s", "s")
    ask("put", "s", [{"id": id} for id in range(5)])
    assert len(listener.kinds()) == 20
    assert ask("put", "s", [{"id": 5}]) == 1
    assert listener.peer.receive() == [2, "error", [
        "watch", "too_large", f"watch {listener.id}: a watch may have at most 20 pairs"]]
    assert listener.peer.receive() is None
    assert ask.refusal("watch", "s", "s")[0] == "too_large"
    assert ask("info", "s")["count"] == 6 and ask("stats")["watches"] == 0


def test_a_watcher_that_never_reads_is_cut_off(start):
    server = start("--max-reply-bytes", "2000000")
    ask = server.connect()
    for name, count in ("z", 2000), ("s", 1):
        ask("create", name)
        ask("put", name, [{"id": f"{id:0200}"} for id in range(count)])
    Listener(server, "z", "s")
    for turn in range(1, 200):
        assert ask("move", "s", [["0" * 200, turn % 2, 0]]) == 1
        if ask("stats")["watches"] == 0:
            break
    assert 2 < turn < 199 and "watch" in server.logged()
    eventually(lambda: ask("stats")["connections"] == 1)


@pytest.mark.parametrize("call, code, cause", [
    (["watch", "s", "none"], "no_such_set", '"none"'),
    (["watch", "none", "s"], "no_such_set", '"none"'),
    (["watch", "s", "s", {"range": -1}], "bad_geometry", "range"),
    (["watch", "s", "s", {"margin": "wide"}], "bad_request", "margin"),
    (["watch", "s", "s", {"props": True}], "bad_request", '"props"'),
    (["unwatch", "all"], "bad_request", "whole number"),
])
def test_a_bad_watch_names_its_fault_and_leaves_nothing(ask, call, code, cause):
    refusal = ask.refusal(*call)
    assert refusal[0] == code and cause in refusal[1]
    assert ask("stats")["watches"] == 0 and ask("sets") == ["s"]
