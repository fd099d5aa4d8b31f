"""hamsift stats --days: verdicts and corrections, day by day."""

import contextlib
import datetime
import os
import random
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import mail
from support.manual import examples
from support.programs import run, wait_for
from support.server import Copy

ALICE, BOB, CAROL = (f"{name}@example.org" for name in ("alice", "bob", "carol"))


@pytest.fixture
def used(trained):
    """alice and bob have models, and nothing has been corrected."""
    for user in (ALICE, BOB):
        trained.cli("ham", "-u", user, stdin=mail.ham(500))
    return trained


def total(daemon, *model, days=30, **options):
    """The figures that are not 0."""
    [reply] = daemon.json("stats", "--days", days, *model, **options)
    figures = {**reply["total"]["verdicts"], **reply["total"]["corrections"]}
    return {name: count for name, count in figures.items() if count}


def deliver(daemon, message, user):
    return daemon.cli("filter", "-u", user, stdin=message).stdout


def sql(daemon, statement):
    with contextlib.closing(sqlite3.connect(daemon.database)) as database, database:
        return database.execute(statement).fetchall()


def test_the_commands_in_the_docs(used):
    missed = [deliver(used, mail.ham(1000 + i), BOB) for i in range(3)]
    caught = [deliver(used, mail.spam(1000), user) for user in (ALICE, BOB)]
    used.scan(mail.spam(1001), [CAROL])
    used.cli("spam", "-u", BOB, stdin=mail.mbox(missed[:2]))
    used.cli("ham", "-u", ALICE, stdin=caught[0])

    environment = {"HAMSIFT_SOCKET": str(used.control_socket),
                   "PATH": f"{used.hamsift.parent}:{os.environ['PATH']}"}
    commands = examples("users.md", "How well did it work this month?")[0].splitlines()
    everyone, bob, site = (run("sh", "-c", line, env=environment).text for line in commands)
    rows = [" ".join(line.split()) for line in everyone.splitlines()]
    assert f"{datetime.date.today()} 3 0 3 0 ###... 2 1 ##." in rows
    assert rows[-3:] == ["Who corrects most", f"2 to spam 0 to ham {BOB}",
                         f"0 to spam 1 to ham {ALICE}"]
    assert sum(row.endswith(" 0 0 0 0 0 0") for row in rows) == 29
    assert max(map(len, everyone.splitlines())) <= 80
    assert "4 messages, 2 corrections" in bob and ALICE not in bob
    assert "1 message, 0 corrections" in site


def test_what_counts_as_a_correction(used):
    caught, passed = deliver(used, mail.spam(1000), BOB), deliver(used, mail.ham(1000), BOB)
    used.cli("check", "-u", BOB, stdin=mail.spam(1001))
    used.cli("doctor", status=None)
    used.cli("spam", "-u", BOB, stdin=caught)
    used.cli("ham", "-u", BOB, stdin=passed)
    archive = [mail.ham(1001), *map(mail.newsletter, range(5)), *map(mail.spam, range(2000, 2005))]
    used.cli("ham", "-u", CAROL, stdin=mail.mbox(archive))
    used.cli("import", "-u", "dave", stdin=used.cli("export", "-u", CAROL).stdout)
    assert total(used) == {"spam": 1, "ham": 1}

    for _ in range(2):
        used.cli("spam", "-u", BOB, stdin=passed)
    used.cli("forget", "-u", BOB, stdin=caught)
    assert total(used) == {"spam": 1, "ham": 1, "to_spam": 1}

    without_headers = [mail.spam(1002), mail.spam(1003)]
    for message in without_headers:
        used.scan(message, [ALICE])
    used.cli("ham", "-u", ALICE, stdin=mail.mbox(without_headers))
    assert total(used, "-u", ALICE) == {"spam": 2, "to_ham": 2}


def test_sync_counts_only_mail_that_the_user_moved(used, scratch):
    for path, message in [(".Junk/cur/1:2,S", mail.ham(1000)), (".Junk/cur/2:2,", mail.spam(1000)),
                          ("cur/3:2,RS", mail.spam(1001)), ("cur/4:2,RS", mail.ham(1001))]:
        file = scratch / "Maildir" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(deliver(used, message, BOB))
        (file.parent.parent / "new").mkdir(exist_ok=True)
    for _ in range(2):
        used.cli("sync", "-u", BOB, scratch / "Maildir")
        assert total(used) == {"spam": 2, "ham": 2, "to_spam": 1, "to_ham": 1}


def test_each_copy_counts_once_with_its_last_verdict(used):
    """The milter cannot follow info@ and team@, and bob changes his mind on the way."""
    routes = {ALICE: [ALICE], BOB: [BOB], CAROL: [CAROL], "info@example.org": [BOB],
              "team@example.org": [ALICE, BOB, CAROL]}
    chance = random.Random(1)
    expected = {user: Counter() for user in (ALICE, BOB, CAROL)}
    for seed in range(1000, 1015):
        message = chance.choice([mail.ham, mail.spam])(seed)
        addresses = chance.sample(sorted(routes), chance.randint(1, 3))
        if chance.random() < 0.8:
            used.scan(message, addresses)
        if chance.random() < 0.2:
            used.cli("spam", "-u", BOB, stdin=mail.near_copy(message))
        for user in [user for address in addresses for user in routes[address]]:
            expected[user][Copy(deliver(used, message, user)).verdict] += 1
    for user, model in [(ALICE, ["-u", ALICE]), (BOB, ["-u", BOB]), (CAROL, ["--site"])]:
        counted = Counter(total(used, *model))
        del counted["to_spam"]
        assert counted == expected[user], user


@pytest.mark.concurrent
def test_no_count_is_lost_between_threads(used):
    def pass_through(seed):
        used.scan(mail.spam(seed), [BOB, CAROL])
        deliver(used, mail.spam(seed), BOB)
        total(used)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(pass_through, range(1000, 1030)))
    used.restart()
    assert total(used, "-u", BOB) == total(used, "--site") == {"spam": 30}


def test_counts_outlast_a_stop_and_a_crash_and_then_expire(used):
    used.scan(mail.spam(1000), [BOB])
    used.restart()
    used.scan(mail.message(mail.GTUBE), [BOB])
    wait_for(lambda: sql(used, "SELECT 1 FROM days WHERE count = 2"), "the counts to be saved")
    used.kill()
    assert total(used.start(), "-u", BOB) == {"spam": 2}

    for age, visible in [(399, {"spam": 2}), (1, {})]:
        used.stop()
        sql(used, f"UPDATE days SET day = day - {age}")
        assert total(used.start(), "-u", BOB, days=400) == visible
        assert total(used, "-u", BOB, days=399) == {}
    used.scan(mail.ham(1000), [BOB])
    used.stop()
    assert sql(used, "SELECT count FROM days") == [(1,)]


def test_scanning_goes_on_and_no_count_is_lost_while_the_database_is_locked(used):
    with contextlib.closing(sqlite3.connect(used.database, isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        for _ in range(7):  # past the next attempt to save
            assert used.scan(mail.spam(1000), [BOB]).verdict == "spam"
            time.sleep(1)
        assert total(used) == {"spam": 7}
    used.restart()
    assert total(used) == {"spam": 7}


def test_unknown_addresses_are_counted_under_the_site_and_create_nothing(used):
    used.restart()
    rows = len(sql(used, "SELECT * FROM days"))
    used.scan(mail.spam(1000), [f"guess{i}@example.org" for i in range(200)])
    deliver(used, mail.spam(1001), "guess@example.org")
    used.restart()
    assert total(used, "--site") == {"spam": 201}
    assert len(sql(used, "SELECT * FROM days")) == rows + 1
    assert len(used.json("users")) == 3


def test_a_reset_takes_that_models_counts(used):
    used.scan(mail.spam(1000), [ALICE, BOB, CAROL])
    used.restart()
    used.scan(mail.ham(1000), [ALICE, BOB, CAROL])
    for model in (["-u", BOB], ["--site"]):
        used.cli("reset", "--yes", *model)
    used.cli("ham", "-u", BOB, stdin=mail.ham(500))
    used.restart()
    assert total(used) == total(used, "-u", ALICE) == {"spam": 1, "ham": 1}


@pytest.mark.root
def test_a_login_sees_only_its_own_counts(used):
    used.reload(trial=True, control={"trusted_users": ["games"]})
    used.cli("spam", stdin=mail.ham(1000), login="games")
    used.scan(mail.spam(1000), ["games", BOB, CAROL])
    assert total(used, login="games") == {"spam": 1, "to_spam": 1}
    assert total(used, login="man") == {}
    [reply] = used.json("stats", "--days", 1, login="games")
    assert "correctors" not in reply
    assert used.json("stats", login="games")[0]["trial"]["only_hamsift"]["messages"] == 1
    for model in (["-u", BOB], ["--site"]):
        used.cli("stats", "--days", 1, *model, login="games", status=77)


def test_a_day_is_a_local_date(daemon):
    for hours in (-12, 14):
        daemon.start(env={"TZ": f"ZONE{-hours}"})
        today = datetime.datetime.now(datetime.timezone(datetime.timedelta(hours=hours))).date()
        assert [day["date"] for day in daemon.json("stats", "--days", 1)[0]["days"]] == [str(today)]
        daemon.stop()


@pytest.mark.parametrize("days", ["0", "-1", "401", "week", ""])
def test_a_number_of_days_that_cannot_be(daemon, days):
    assert "from 1 to 400" in daemon.cli("stats", "--days", days, status=64).stderr
