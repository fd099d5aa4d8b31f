"""Looks at a running daemon, and keeps it busy meanwhile."""

import contextlib
import functools
import itertools
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import mail
from .programs import BUILD, wait_for


@functools.cache
def is_sanitized():
    """Sanitizers take so much memory that a bound on it says nothing."""
    return bool(re.search(rb"__[at]san_init", (BUILD / "hamsiftd").read_bytes()))


def status_of(path):
    """The fields of /proc/PID/status, each as a list of words."""
    lines = (line.partition(":") for line in Path(path).read_text().splitlines())
    return {name: value.split() for name, _, value in lines}


def megabytes(daemon, field="VmHWM"):
    """The peak of its resident memory, or with "VmRSS" the present size."""
    return int(status_of(f"/proc/{daemon.process.pid}/status")[field][0]) / 1024


def descriptors(daemon):
    return len(list(Path(f"/proc/{daemon.process.pid}/fd").iterdir()))


def metrics(daemon):
    """Each series, without "hamsift_", and its value."""
    lines = daemon.cli("stats", "--prometheus").text.splitlines()
    pairs = (line.removeprefix("hamsift_").split() for line in lines if not line.startswith("#"))
    return {series: float(value) for series, value in pairs}


def report_counts(daemon, *model):
    [stats] = daemon.json("stats", *model)
    return {"spam": stats["spam_messages"], "ham": stats["ham_messages"]}


def assert_scans_rightly(daemon, number=0):
    """For a daemon whose site model is trained."""
    assert daemon.scan(mail.spam(1000 + number)).verdict == "spam"
    assert daemon.scan(mail.ham(1000 + number)).verdict == "ham"


@contextlib.contextmanager
def meanwhile(*steps):
    """Calls each of `steps` with 0, 1, 2... on a thread of its own, from before the block starts
    until it ends. A step's failure fails the block."""
    stop = threading.Event()
    started = set()

    def repeat(place, step):
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            try:
                step(number)
            finally:
                started.add(place)

    with ThreadPoolExecutor(len(steps)) as pool:
        running = [pool.submit(repeat, *pair) for pair in enumerate(steps)]
        try:
            wait_for(lambda: len(started) == len(steps), "the load to start")
            yield
        finally:
            stop.set()
    for thread in running:
        thread.result()
