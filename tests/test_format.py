"""Databases and exports of earlier releases stay readable. Never change format-1.sql."""

import contextlib
import json
import shutil
import sqlite3

import pytest

from support import mail
from support.control import exported, record
from support.daemon import DAEMON_USER
from support.programs import IS_ROOT, SOURCE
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


def test_other_tables_need_another_format_version(old, new_daemon):
    new = new_daemon().start()
    new.stop()
    (old_version, old_tables), (version, tables) = layout(old.database), layout(new.database)
    assert tables == old_tables or version > old_version


def test_the_export_in_the_manual_imports(daemon):
    lines = [line.strip() for line in (SOURCE / "docs/storage.md").read_text().splitlines()
             if line.startswith("    {")]
    daemon.start().cli("import", stdin="\n".join(lines).encode())
    assert daemon.json("export", "-u", "bob")[1:] == [json.loads(line) for line in lines[1:]]
