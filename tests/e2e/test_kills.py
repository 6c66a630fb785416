"""kill -9 in the middle of writes. `make soak` does it 1,000 times."""

import random
import threading
import time

import pytest

from harness import SOAK
from ledger import Writer, stamps

KILLS = 1000 if SOAK else 25


@pytest.mark.parametrize("store", ["sqlite", "postgres"], indirect=True)
def test_nothing_acknowledged_is_lost_and_nothing_is_half_applied(start, store):
    dice = random.Random(1)
    writers = [Writer(name) for name in ("P", "Q", "R")]
    unanswered = 0
    for turn in range(KILLS + 1):
        server = start(*store, "--threads", "2")
        ask = server.connect()
        ask("create", "common", {"exist_ok": True})
        found = stamps(ask)
        unanswered += sum(writer.check(found) for writer in writers)
        if turn == KILLS:
            break
        ask("create", "mortal", {"exist_ok": True})
        ask("put", "mortal", [{"id": id, "ttl": dice.uniform(0.001, 0.1), "props": {"stamp": 0}}
                              for id in range(20)])
        threads = [threading.Thread(target=writer.write, args=(server.connect(),))
                   for writer in writers]
        for thread in threads:
            thread.start()
        time.sleep(dice.uniform(0.005, 0.15))
        server.process.kill()
        for thread in threads:
            thread.join()
        server.kill()
    acknowledged = sum(writer.acknowledged for writer in writers)
    print(f"\n{KILLS} kills; {acknowledged} writes acknowledged, {unanswered} stored unanswered")
    assert acknowledged > KILLS
