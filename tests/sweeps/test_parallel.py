"""What is left of the worker processes when a sweep ends early."""

import os
import threading
import time

import pytest

import hoge_np as hg
from hoge_np.sweeps.parallel import spread


def test_no_thread_is_still_freeing_locks_when_the_error_arrives(monkeypatch):
    """If the program exited then, joblib would add four lines about a leak to our one."""
    feeders, run = [], threading.Thread.run

    def slow_to_end(thread):
        if thread.name == "QueueFeederThread":
            feeders.append(thread)
        run(thread)
        if thread in feeders:
            time.sleep(0.2)

    monkeypatch.setattr(threading.Thread, "run", slow_to_end)
    for _ in range(2):  # the first sweep may inherit the workers, and so the thread, of an earlier test
        with pytest.raises(hg.HogeError, match="was killed"):
            list(spread(hg.load("karate"), dict.fromkeys(range(2), lambda _: os._exit(1)), 2, None))
    assert feeders and not any(thread.is_alive() for thread in feeders)
