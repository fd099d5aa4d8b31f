"""What one login or one message can cost is bounded, and others pay nothing for it."""

import contextlib
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import mail
from support.control import Control, request
from support.maildir import Maildir
from support.watch import assert_scans_rightly, is_sanitized, megabytes, report_counts

LETTERS = bytes.maketrans(bytes(range(256)), bytes(b"abcdefghijklmnop"[n % 16] for n in range(256)))


def random_words(seed, count):
    letters = random.Random(seed).randbytes(7 * count).translate(LETTERS).decode()
    return mail.message(" ".join(letters[at:at + 7] for at in range(0, 7 * count, 7)), seed=seed)


def memory_cap(megabytes):
    """A wrapper for Daemon.start. Sanitizers cannot start under a cap."""
    return [] if is_sanitized() else ["prlimit", f"--as={megabytes << 20}"]


def megabytes_written(daemon):
    return int(Path(f"/proc/{daemon.process.pid}/io").read_text().split()[3]) >> 20


def flood(daemon, login, seeds, words):
    """Reports random words in bulk, and returns the replies."""
    def send():
        for seed in seeds:
            control.write(request(("spam", "ham")[seed % 2], random_words(seed, words), bulk=True))

    with Control(daemon, login) as control, ThreadPoolExecutor() as pool:
        sent = pool.submit(send)
        replies = [control.read() for _ in seeds]
        sent.result()
        control.ask("settle")
    return replies


def start_with_a_list(daemon, more):
    members = ", ".join(f"u{number}@example.org" for number in range(5000))
    virtual = daemon.folder / "virtual"
    virtual.write_text(f"all@example.org {members}\n{more}")
    daemon.start(wrapper=memory_cap(500), users={"virtual": [virtual]}).train("--site")


@pytest.mark.memory
@pytest.mark.parametrize("pattern", ["all+{}@example.org", "all@example.org", "{}@any.example",
                                     "list{}@example.org"])
def test_a_thousand_ways_to_one_list_expand_it_once(daemon, pattern):
    """The last recipient counts only if the others have left some of the message's steps."""
    lists = "".join(f"list{number}@example.org all@example.org\n" for number in range(1000))
    start_with_a_list(daemon, lists + "@any.example all@example.org\n"
                                      "last@example.org ann@example.org\n")
    daemon.cli("ham", "-u", "ann@example.org", stdin=mail.spam(1000))
    recipients = [pattern.format(number) for number in range(1000)]
    assert daemon.scan(mail.spam(1000), recipients).verdict == "spam"
    assert daemon.scan(mail.spam(1000), [*recipients, "last@example.org"]).verdict == "ham"
    assert is_sanitized() or megabytes(daemon) < 50
    daemon.reload(users={"virtual": [daemon.folder / "virtual"]},
                  exempt={"recipients": ["@example.org"]})
    assert daemon.scan(mail.spam(1000), recipients).added == []


def test_each_way_to_a_list_that_leads_further_is_followed(daemon):
    start_with_a_list(daemon, "u7+x@example.org ann@example.org\n@old.example @example.org\n")
    daemon.cli("ham", "-u", "ann@example.org", stdin=mail.spam(1000))
    for recipients, verdict in ((["all+a@example.org", "all+b@example.org"], "spam"),
                                (["all+a@example.org", "all+x@example.org"], "ham"),
                                (["bob@old.example", "ann@old.example"], "ham")):
        assert daemon.scan(mail.spam(1000), recipients).verdict == verdict


def test_the_steps_for_one_message_are_bounded(daemon):
    start_with_a_list(daemon, "".join(f"u7+{number}@example.org v{number}@example.org\n"
                                      for number in range(30)))
    daemon.cli("ham", "-u", "v29@example.org", stdin=mail.spam(1000))
    recipients = [f"all+{number}@example.org" for number in range(30)]
    assert daemon.scan(mail.spam(1000), recipients[-10:]).verdict == "ham"
    assert daemon.scan(mail.spam(1000), recipients).verdict == "spam"


@pytest.mark.root
@pytest.mark.memory
@pytest.mark.parametrize("method", ["margin", "boolean"])
def test_random_words_cannot_exhaust_the_memory(daemon, method):
    daemon.start(wrapper=memory_cap(500), bayes={"method": method}).train("--site")
    count = 48 if is_sanitized() else 320
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda seeds: flood(daemon, "games", seeds, 13_000),
                      [range(first, count, 4) for first in range(4)]))
    daemon.cli("refit")
    assert daemon.json("stats", "-u", "games")[0]["tokens"] < 1_500_000
    assert megabytes_written(daemon) < 600
    assert_scans_rightly(daemon)
    # An ordinary correction still counts.
    tokens = daemon.json("stats", "-u", "games")[0]["tokens"]
    daemon.cli("ham", stdin=mail.spam(1000), login="games")
    assert daemon.json("stats", "-u", "games")[0]["tokens"] > tokens + 50
    daemon.cli("verify")


@pytest.mark.root
@pytest.mark.concurrent
def test_a_login_has_a_ration_of_writes(daemon):
    daemon.start(bayes={"max_user_writes_mb": 2}).train("--site")
    daemon.cli("spam", stdin=mail.newsletter(0), login="games")
    for first in range(0, 200, 10):
        replies = flood(daemon, "games", range(first, first + 10), 1000)
    assert {reply.get("code") for reply in replies} == {75}
    assert megabytes_written(daemon) < 15
    refused = daemon.cli("spam", stdin=mail.newsletter(1), login="games", status=75)
    assert "2 MB of writes (bayes.max_user_writes_mb); try again in" in refused.stderr
    daemon.cli("forget", stdin=mail.newsletter(1), login="games", status=75)
    daemon.cli("spam", stdin=mail.newsletter(1), login="man")
    daemon.cli("spam", "-u", "games", stdin=mail.newsletter(2))
    [taken_back] = daemon.json("forget", stdin=mail.newsletter(0), login="games")
    assert taken_back["result"] == "forgotten"
    daemon.cli("reset", "--yes", login="games")
    daemon.cli("spam", stdin=mail.newsletter(1), login="games", status=75)


@pytest.mark.root
def test_behind_a_trusted_user_each_model_has_its_own_ration(daemon):
    daemon.start(bayes={"max_user_writes_mb": 1}, control={"trusted_users": ["mail"]})
    with Control(daemon, "mail") as dovecot:
        codes = [dovecot.ask("spam", mail.spam(seed), user="ann").get("code") for seed in range(60)]
        assert codes[:3] == [None] * 3 and codes[-1] == 75
        assert dovecot.ask("spam", mail.spam(0), user="bob")["result"] == "learned"


@pytest.mark.root
def test_a_used_up_ration_neither_stops_an_admins_sync_nor_hides_a_failed_one(daemon, scratch):
    box = Maildir(scratch / "Maildir")
    for folder in "", ".Junk":  # a copy in Junk makes even the plan write
        box.add(mail.ham(1), folder)
    daemon.start(bayes={"max_user_writes_mb": 1}, control={"trusted_users": ["mail"]})
    with Control(daemon, "mail") as dovecot, Control(daemon) as admin:
        codes = [dovecot.ask("spam", mail.spam(seed), user="ann").get("code") for seed in range(60)]
        assert codes[-1] == 75
        dovecot.ask("sync-done", user="ann", failures=1)
        assert admin.ask("health")["sync"]["failures"] == 1
        daemon.cli("sync", "-u", "ann", box)
        assert admin.ask("health")["sync"]["failures"] == 0


@pytest.mark.parametrize("harm", [
    "DELETE FROM pages WHERE id >> 21 = (SELECT id FROM models WHERE name = 'bob')",
    "CREATE TRIGGER refuse BEFORE UPDATE ON models WHEN old.name = 'bob'"
    " BEGIN SELECT raise(ABORT, 'no room'); END",
], ids=["in the job", "at the commit"])
def test_one_models_failure_does_not_fail_the_others_in_its_batch(daemon, harm):
    daemon.start().train("-u", "bob").stop()
    with contextlib.closing(sqlite3.connect(daemon.database)) as database:
        database.executescript(harm)
    users = ["ann", "bob", "cat"] * 5
    with Control(daemon.start()) as control:
        control.write(b"".join(request("spam", mail.newsletter(seed), user=user, bulk=True)
                               for seed, user in enumerate(users)))
        replies = [control.read() for _ in users]
    assert [reply.get("result") or reply["code"] for reply in replies] == [
        "learned", 75, "learned"] * 5
    assert [report_counts(daemon, "-u", user)["spam"] for user in users[:3]] == [5, 30, 5]
