"""Databases and exports of earlier releases stay readable. Never change format-1.sql."""

import contextlib
import json
import os
import shutil
import sqlite3

import pytest

from support import mail
from support.control import exported, record
from support.daemon import DAEMON_USER
from support.programs import IS_ROOT, SOURCE, run
from support.reference import oldest_first
from support.watch import assert_scans_rightly, report_counts

# What format-1.sql holds: made-up hashes, so that it owes nothing to the tokenizer.
REPORTS = [record(n, "spam" if n % 2 else "ham", [7, 1000 + n % 2, 2**32 - 1 - n], user)
           for n, user in enumerate([None, None, None, None, "bob", "bob", "ann@example.org"])]


def layout(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return (database.execute("PRAGMA user_version").fetchall(),
                database.execute("SELECT name, sql FROM sqlite_schema ORDER BY name").fetchall())


@pytest.fixture
def old(daemon):
    """A Daemon, not yet started, with a database of format 1."""
    with contextlib.closing(sqlite3.connect(daemon.database)) as database:
        database.executescript((SOURCE / "tests/format-1.sql").read_text())
        database.execute("PRAGMA journal_mode = WAL")
    if IS_ROOT:
        shutil.chown(daemon.database, DAEMON_USER)
    return daemon


def test_format_1_opens_and_goes_on_learning(old):
    assert old.start().json("verify") == [
        {"ok": True, "models": 3, "reports": 7, "repaired": 0, "problems": []}]
    assert oldest_first(exported(old)) == REPORTS
    old.train("--site").cli("refit")
    assert report_counts(old, "--site") == {"spam": 32, "ham": 32}
    assert_scans_rightly(old)
    old.cli("spam", "-u", "bob", stdin=mail.newsletter(0))
    old.cli("verify")


@pytest.mark.parametrize("can_refit", [True, False])
def test_a_converted_model_is_refitted_before_mail_comes_or_else_is_cautious(old, can_refit):
    with contextlib.closing(sqlite3.connect(old.database)) as database, database:
        database.execute(f"CREATE TRIGGER wait BEFORE UPDATE ON models WHEN {not can_refit}"
                         " AND new.drift_reports = 0 BEGIN SELECT raise(ABORT, 'not yet'); END")
    old.start(wrapper=["strace", "-Dfo", os.devnull, "-e", "inject=fdatasync:delay_exit=100000"],
              bayes={"method": "margin"})
    with contextlib.closing(sqlite3.connect(old.database)) as database:
        states = database.execute("SELECT drift_reports > 0, shift < -2048 FROM models").fetchall()
    assert states == [(not can_refit, not can_refit)] * 3
    old.process.kill()  # LeakSanitizer cannot end a traced program
    old.process.wait()


def test_a_converted_database_has_the_tables_of_a_new_one(old, new_daemon):
    new = new_daemon()
    for each in (old, new):
        each.start().stop()
    assert layout(old.database) == layout(new.database)


@pytest.mark.parametrize("call, count", [("pwrite64", 10), ("pwrite64", 15), ("pwrite64", 20),
                                         ("fdatasync", 1)])
def test_a_kill_during_the_conversion_loses_nothing(old, call, count):
    old.configure()
    killed = run("strace", "-fo", os.devnull, "-e", f"inject={call}:signal=KILL:when={count}",
                 *old.command(), status=None)
    assert killed.returncode == -9 and "ready" not in killed.stderr
    assert oldest_first(exported(old.start())) == REPORTS
    old.cli("verify")


def test_the_sites_copy_of_a_users_report_is_recognised(old):
    with contextlib.closing(sqlite3.connect(old.database)) as database, database:
        database.execute("UPDATE reports SET (digest, reported) = (zeroblob(16), 1) WHERE id = 5")
        database.execute("UPDATE reports SET digest = (SELECT digest FROM reports WHERE id = 2)"
                         " WHERE id = 6")
    assert ["giver" in line for line in exported(old.start(), "--site")] == [True] + [False] * 3


def test_a_large_database_is_converted_before_the_start_times_out(old):
    with contextlib.closing(sqlite3.connect(old.database)) as database, database:
        database.executemany("INSERT INTO reports VALUES (NULL, 2, ?, 0, 1, 0, 1)",
                             ([number.to_bytes(16, "big")] for number in range(1, 100_000)))
    old.start().cli("stats", "--site")


def test_the_export_in_the_manual_imports(daemon):
    lines = [line.strip() for line in (SOURCE / "docs/storage.md").read_text().splitlines()
             if line.startswith("    {")]
    daemon.start().cli("import", stdin="\n".join(lines).encode())
    assert daemon.json("export", "-u", "bob")[1:] == [json.loads(line) for line in lines[1:]]
