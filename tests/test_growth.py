"""Bounds on the ledger and the log, backups, and the metrics."""

import os
import re
import shutil
import sqlite3
import time
from pathlib import Path

import pytest

from support import mail
from support.control import Control, exported, import_records, record
from support.daemon import DAEMON_USER
from support.programs import IS_ROOT, SOURCE, wait_for
from support.watch import assert_scans_rightly, meanwhile, metrics, report_counts

MEGABYTE = 1 << 20


def test_trimming_drops_the_oldest_of_the_commoner_label(daemon):
    daemon.start(bayes={"max_user_reports": 100})
    records = [record(n, "ham" if n < 10 else "spam", [n], "bob") for n in range(400)]
    import_records(daemon, records + [record(n, "spam", [n]) for n in range(150)])
    kept = sorted(exported(daemon, "-u", "bob"), key=lambda report: report["reported"])
    assert kept == records[:10] + records[-90:]
    assert report_counts(daemon, "--site")["spam"] == 150
    daemon.reload(bayes={"max_site_reports": 100})
    daemon.cli("ham", "--site", stdin=mail.ham(0))
    assert report_counts(daemon, "--site") == {"spam": 99, "ham": 1}
    daemon.cli("verify")


def test_huge_messages_are_trimmed_sooner_and_the_file_stops_growing(daemon):
    def size_after(numbers):
        import_records(daemon, [record(n, "spam", range(n, 2**32, 2**17), "bob") for n in numbers])
        daemon.restart()
        return daemon.database.stat().st_size

    daemon.start(bayes={"max_user_reports": 100})
    size = size_after(range(10))
    assert size_after(range(10, 22)) < 1.5 * size
    assert report_counts(daemon, "-u", "bob")["spam"] == 100 * 2000 // 2**15


def test_an_idle_model_never_expires(daemon):
    daemon.start(bayes={"max_user_reports": 100})
    ancient = [record(n, "ham", [n], "idle") for n in range(3)]  # from 1970
    import_records(daemon, ancient)
    daemon.train("-u", "busy", count=80).cli("refit")
    daemon.restart()
    assert exported(daemon, "-u", "idle") == ancient


def test_the_log_stays_bounded_under_constant_reading(daemon):
    """Over twice the bound is written, while two readers make sure that one is always reading."""
    log = Path(f"{daemon.database}-wal")
    daemon.start(bayes={"method": "boolean"})
    import_records(daemon, [record(n, "ham", range(n << 14, 2**32, 2**17)) for n in range(8)])
    readers = [sqlite3.connect(daemon.database, isolation_level=None, check_same_thread=False)
               for _ in range(2)]

    def hand_over(number):
        readers[number % 2].executescript("BEGIN; SELECT count(*) FROM models")
        readers[1 - number % 2].rollback()
        time.sleep(0.04)

    sizes = []
    with Control(daemon) as writer, meanwhile(hand_over):
        for _ in range(24):
            assert writer.ask("refit") == {"refitted": 1}
            sizes.append(log.stat().st_size)
    for reader in readers:
        reader.close()
    assert max(sizes) < 48 * MEGABYTE
    wait_for(lambda: log.stat().st_size == 0, "the idle daemon to empty the log")


def install(backup, path):
    shutil.copyfile(backup, path)
    if IS_ROOT:
        shutil.chown(path, DAEMON_USER)


@pytest.mark.concurrent
def test_a_backup_under_load_is_one_state_of_the_database(trained, new_daemon):
    acknowledged = []

    def report(number):
        assert control.ask("ham", mail.newsletter(number), user="ann")["result"] == "learned"
        acknowledged.append(number)

    backup = trained.folder / "backup.db"
    with Control(trained) as control, meanwhile(report, lambda _: assert_scans_rightly(trained)):
        wait_for(lambda: len(acknowledged) > 10, "some reports")
        before = len(acknowledged)
        trained.cli("backup", backup)
        after = len(acknowledged)
    assert backup.stat().st_mode & 0o777 == 0o600
    assert not list(trained.database.parent.glob("*snapshot*"))
    restored = new_daemon()
    install(backup, restored.database)
    restored.start().cli("verify")
    assert before <= report_counts(restored, "-u", "ann")["ham"] <= after + 1
    assert_scans_rightly(restored)


@pytest.mark.parametrize("state", ["stopped", "killed", "running"])
def test_restoring_a_backup(trained, state):
    """As docs/storage.md says."""
    def contents():
        return exported(trained), trained.json("check", "--site", stdin=mail.newsletter(0))

    backup = trained.folder / "backup.db"
    backup.write_bytes(trained.cli("backup", "-").stdout)
    expected = contents()
    trained.cli("spam", "--site", stdin=mail.mbox(map(mail.newsletter, range(5))))
    assert contents() != expected
    if state == "running":
        install(backup, f"{trained.database}.new")
        os.rename(f"{trained.database}.new", trained.database)
        with Control(trained) as control:
            wait_for(lambda: control.ask("stats", site=True).get("spam_messages") == 30,
                     "the backup to be in use", 10)
    else:
        (trained.stop if state == "stopped" else trained.kill)()
        for path in trained.database.parent.glob("hamsift.db*"):
            path.unlink()
        install(backup, trained.database)
        trained.start()
    assert contents() == expected
    trained.cli("verify")


def test_metrics_count_what_happened(daemon):
    started = int(time.time())
    daemon.start().scan(mail.ham(0))
    daemon.train("--site")
    for number in range(3):
        assert_scans_rightly(daemon, number)
    daemon.cli("spam", "--site", stdin=mail.spam(0))
    daemon.scan(mail.spam(1000))
    daemon.cli("stats", "-u", "", status=None)
    found = metrics(daemon)
    assert {series: value for series, value in found.items()
            if value and re.match("verdicts|reports|errors|models|database_up", series)} == {
        'verdicts_total{verdict="untrained"}': 1, 'verdicts_total{verdict="ham"}': 3,
        'verdicts_total{verdict="spam"}': 4, 'reports_total{result="learned"}': 60,
        'reports_total{result="unchanged"}': 1, 'errors_total{kind="control"}': 1,
        "models": 1, "database_up": 1}
    buckets = [value for series, value in found.items() if "_bucket" in series]
    assert buckets == sorted(buckets) and buckets[-1] == found["scan_seconds_count"] == 8
    assert found["scan_seconds_sum"] > 0 and found["cache_bytes"] > 0
    assert found["database_bytes"] >= daemon.database.stat().st_size
    assert started <= found["last_report_timestamp_seconds"] <= time.time()

    daemon.scan(mail.spam(1000))
    later = metrics(daemon)
    assert later["cache_hits_total"] == found["cache_hits_total"] + 2  # the site's and the user's
    assert later["cache_misses_total"] == found["cache_misses_total"]


def test_metrics_are_in_the_text_format_and_documented(trained):
    text = trained.cli("stats", "--prometheus").text
    family = r"# HELP (\w+) .+\n# TYPE \1 (?:counter|gauge|histogram)\n" \
             r'(?:\1(?:_bucket|_sum|_count)?(?:\{\w+="[^"]+"\})? [\d.]+\n)+'
    assert re.sub(family, "", text) == ""
    manual = (SOURCE / "docs/storage.md").read_text()
    assert [name for name in re.findall(family, text) if f"`{name}" not in manual] == []
