"""Random writes, with a record of what must be stored whenever their server dies."""

import random
from typing import Any

from harness import Peer, all_bodies

Bodies = dict[str, tuple[int, float]]  # id -> (stamp, x)
Sets = dict[str, Bodies]


def stamps(ask: Peer, owner: str = "") -> Sets:
    return {name: {id: (body["props"]["stamp"], body["position"][0])
                   for id, body in all_bodies(ask, name).items()}
            for name in ask("sets") if name.startswith((owner, "common"))}


class Writer:
    """Owns the sets that start with its name, and the ids in "common" that do."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.dice = random.Random(name)
        self.sets: Sets = {"common": {}}  # As acknowledged.
        self.hoped = self.sets  # With the write that is on its way.
        self.acknowledged = 0
        self.failure: Exception | None = None

    def bodies(self, count: int) -> tuple[Bodies, list[Any]]:
        stamp = self.dice.randrange(10**9)
        ids = [f"{self.name}{number}" for number in self.dice.sample(range(2 * count), count)]
        return ({id: (stamp, x) for x, id in enumerate(ids)},
                [{"id": id, "position": [x, x * x % 97], "props": {"stamp": stamp}}
                 for x, id in enumerate(ids)])

    def choose(self, ask: Peer) -> tuple[list[Any], dict[str, Bodies | None]]:
        """A write, and the sets that it changes; None for one that goes."""
        name, other = (self.name + letter for letter in self.dice.sample("abc", 2))
        if name not in self.sets:
            return ["create", name], {name: {}}
        kind = self.dice.choice(["put", "move", "delete"] * 8 + ["rename", "drop", "load", "job"])
        name = self.dice.choice([name, "common"]) if kind in ("put", "move", "delete") else name
        old = self.sets[name]
        some = self.dice.sample(sorted(old), min(len(old), 40))
        if kind == "put":
            new, bodies = self.bodies(self.dice.choice([1, 30, 300]))
            return ["put", name, bodies], {name: {**old, **new}}
        if kind == "move":
            x = self.dice.randrange(1000)
            return (["move", name, [[id, x, 0] for id in some]],
                    {name: {**old, **{id: (old[id][0], x) for id in some}}})
        if kind == "delete":
            return ["delete", name, some], {name: {id: old[id] for id in old.keys() - some}}
        if kind == "load":
            new, bodies = self.bodies(self.dice.choice([10, 5000]))
            ask("create", self.name + "spare", {"keep": "connection"})
            ask("put", self.name + "spare", bodies)
            return ["rename", self.name + "spare", name, {"keep": "disk"}], {name: new}
        if kind == "job" and old:
            # Cells have no position, and one round with no site chosen moves none.
            if self.dice.random() < 0.5:
                return ["voronoi", name, other], {other: {id: (old[id][0], 0) for id in old}}
            centres = {id: (old[id][0], ask("centroid", name, id)[0]) for id in old}
            return ["relax", name, other, {"mask": 2}], {other: centres}
        if kind == "rename":
            return ["rename", name, other], {name: None, other: old}
        return ["drop", name], {name: None}

    def write(self, ask: Peer) -> None:
        try:
            while True:
                call, changed = self.choose(ask)
                self.hoped = {name: bodies for name, bodies in (self.sets | changed).items()
                              if bodies is not None}
                ask(*call)
                self.sets = self.hoped
                self.acknowledged += 1
        except (OSError, EOFError):
            pass
        except Exception as failure:
            self.failure = failure

    def check(self, found: Sets) -> bool:
        """Returns whether a write had been committed and not yet answered."""
        assert not self.failure
        mine = {name: {id: body for id, body in bodies.items() if id.startswith(self.name)}
                for name, bodies in found.items() if name.startswith((self.name, "common"))}
        assert mine in (self.sets, self.hoped)
        unanswered = mine != self.sets
        self.sets = self.hoped = mine
        return unanswered
