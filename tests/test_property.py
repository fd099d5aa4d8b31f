"""Random reports, refits, restarts and crashes, against a simple reference."""

import collections
import contextlib
import os
import random
import threading

import pytest

from support import mail
from support.control import Control, exported, import_records, request
from support.reference import Reference, learn_digests, ledger_of, model_fields
from support.watch import meanwhile

LIMIT = 100
SETTINGS = {"max_site_reports": LIMIT, "max_user_reports": LIMIT}
USERS = (None, "ann", "bob@example.org")
MESSAGES = [write(n) for write in (mail.spam, mail.ham, mail.newsletter) for n in range(70)]


def random_reports(chance, count):
    return [(chance.choice(["spam"] * 5 + ["ham"] * 3 + ["forget"]), chance.choice(USERS),
             chance.randrange(len(MESSAGES))) for _ in range(count)]


def encode(reports, bulk):
    return b"".join(request(command, MESSAGES[place], bulk=bulk, **model_fields(user))
                    for command, user, place in reports)


def prepare(daemon, **bayes):
    digests = learn_digests(daemon.start(), MESSAGES)
    daemon.reload(bayes={**SETTINGS, **bayes})
    return digests


def scores(daemon):
    with Control(daemon) as control:
        return [control.ask("check", message, **model_fields(user))["log_odds"]
                for user in USERS for message in MESSAGES[::10]]


@pytest.mark.parametrize("seed, method", enumerate(["margin", "multinomial", "boolean"]))
def test_the_ledger_follows_the_reference_and_decides_every_score(new_daemon, seed, method):
    chance, reference, daemon = random.Random(seed), Reference(LIMIT), new_daemon()
    digests = prepare(daemon, method=method)
    for _ in range(25):
        reports = random_reports(chance, chance.choice([1, 10, 120]))
        with Control(daemon) as control:
            control.write(encode(reports, bulk=len(reports) > 10))
            assert [control.read()["result"] for _ in reports] == [
                reference.apply(*report) for report in reports]
        event = chance.choice(["refit", "restart", "reset", "check", "check"])
        if event == "refit":
            daemon.cli("refit")
        elif event == "restart":
            daemon.restart()
        elif event == "reset":
            daemon.cli("reset", "-u", "ann", "--yes")
            reference.models.pop("ann", None)
        else:
            scores(daemon)
        assert ledger_of(daemon, digests) == reference.ledger()
        daemon.cli("verify")
    assert len(reference.models[None]) >= LIMIT - 5

    twin = new_daemon().start(bayes={**SETTINGS, "method": method})
    import_records(twin, chance.sample(reports := exported(daemon), len(reports)))
    for each in (daemon, twin):
        each.cli("refit")
    assert scores(daemon) == scores(twin) and all(scores(twin))


def test_counts_equal_those_worked_out_from_the_tokens(daemon):
    chance, reference = random.Random(4), Reference(LIMIT)
    prepare(daemon, method="multinomial")
    reports = [(command, None, place) for command, _, place in random_reports(chance, 300)]
    with Control(daemon) as control:
        for report in reports:
            control.write(encode([report], bulk=False))
            assert control.read()["result"] == reference.apply(*report)
    explained = {place: daemon.json("explain", "--site", "--all", stdin=MESSAGES[place])
                 for place in reference.models[None]}
    counts = collections.defaultdict(lambda: {"spam": 0, "ham": 0})
    for place, tokens in explained.items():
        for token in tokens:
            counts[token["token"]][reference.models[None][place]] += token["occurrences"]
    assert {token["token"]: token["site"]
            for tokens in explained.values() for token in tokens} == counts


def report_until_killed(daemon, chance, reference):
    """Applies what is acknowledged to `reference`, and returns the reports that were not."""
    def refit(_):
        with contextlib.suppress(OSError), Control(daemon) as control:
            control.ask("refit")

    unanswered = collections.deque()
    killer = threading.Timer(chance.uniform(0.02, 0.2), daemon.kill)
    with meanwhile(refit), Control(daemon) as control, contextlib.suppress(ConnectionError):
        killer.start()
        while True:
            unanswered += random_reports(chance, chance.choice([1, 1, 60]))
            control.write(encode(unanswered, bulk=len(unanswered) > 1))
            while unanswered:
                result = control.read()["result"]
                assert result == reference.apply(*unanswered.popleft())
    killer.join()
    return unanswered


def test_kill_9_loses_no_acknowledged_report(daemon):
    """Of those not yet acknowledged, the first few may be there too, and each of them whole."""
    chance, reference = random.Random(5), Reference(LIMIT)
    digests = prepare(daemon)
    for _ in range(int(os.environ.get("HAMSIFT_KILL_ROUNDS", 10))):
        unanswered = report_until_killed(daemon, chance, reference)
        daemon.start().cli("verify")
        found = ledger_of(daemon, digests)
        while found != reference.ledger():
            assert unanswered, "the ledger is none that the reports could have left"
            reference.apply(*unanswered.popleft())
