"""Mail with reports and reloads mixed in: no error, and flat memory.

The full run is `HAMSIFT_SOAK_MESSAGES=1000000 make check PYTEST_FLAGS='-k soak -rP'`.
"""

import os
import random

import pytest

from support import mail
from support.control import Control
from support.milter import Outcome
from support.packets import as_packets, packet
from support.watch import descriptors, is_sanitized, megabytes, metrics

MESSAGES = int(os.environ.get("HAMSIFT_SOAK_MESSAGES", 1000 if is_sanitized() else 20_000))
PER_CONNECTION, PER_REPORT, PER_RELOAD = 20, 100, 500
SAMPLES = 10
GROWTH_MAX = 4  # MB, over the second half of the run


def html(seed):
    return mail.spam(seed).replace(b"text/plain", b"text/html").replace(b"!\n", b"!<br><b>\n")


KINDS = [(mail.ham, "ham"), (mail.spam, "spam"), (html, "spam")]


def read_verdict(milter):
    outcome = Outcome([], [])
    while (reply := milter.read())[0] == b"h":
        outcome.apply(*reply)
    return outcome.verdict


@pytest.mark.concurrent
@pytest.mark.memory
def test_soak(daemon):
    chance = random.Random(1)
    daemon.start(bayes={"max_site_reports": 1000, "max_user_reports": 100, "cache_mb": 2},
                 users={"train_site": ["*"]}).train("--site")
    pool = [(write(seed), as_packets(write(seed)), label)
            for seed in range(300) for write, label in KINDS]

    def send(milter, number, packets):
        """No two messages are the same, and half go to an address that is never seen again."""
        user = f"user{chance.randrange(20)}" if number % 2 else f"stranger{number}"
        milter.socket.sendall(
            packet(b"M", b"<a@example.net>\0") + packet(b"R", f"<{user}@example.org>\0".encode())
            + packets + packet(b"B", b"code %x\r\n" % number) + packet(b"E", b""))

    sizes = []
    for first in range(0, MESSAGES, PER_CONNECTION):
        chosen = chance.choices(pool, k=PER_CONNECTION)
        with daemon.milter() as milter:
            for number, (_, packets, _) in enumerate(chosen, first):
                send(milter, number, packets)
            for message, _, label in chosen:
                assert read_verdict(milter) in (label, "unsure")
        if first % PER_REPORT == 0:
            with Control(daemon) as control:
                reply = control.ask(label, message + b"code %x\n" % first,
                                    user=f"user{chance.randrange(20)}@example.org")
                assert reply["result"] == "learned"
                assert first % PER_RELOAD or control.ask("reload")["reloaded"]
        if (first + PER_CONNECTION) % (MESSAGES // SAMPLES) == 0:
            sizes.append(round(megabytes(daemon, "VmRSS"), 1))
            assert descriptors(daemon) < 100

    found = metrics(daemon)
    assert found["scan_seconds_count"] == MESSAGES
    assert {value for name, value in found.items() if name.startswith("errors")} == {0}
    assert "warning" not in daemon.log
    daemon.cli("verify")
    daemon.stop()
    daemon.log_path.unlink()
    print("resident MB after each tenth:", sizes)
    assert len(sizes) == SAMPLES
    assert is_sanitized() or max(sizes[SAMPLES // 2:]) < sizes[SAMPLES // 2 - 1] + GROWTH_MAX
