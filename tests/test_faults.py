"""A database that cannot be used: mail flows, reports fail with 75, and the daemon recovers."""

import contextlib
import os
import random
import shutil
import sqlite3
from pathlib import Path

import pytest

from support import mail
from support.daemon import DAEMON_USER
from support.host import mount, new_namespaces
from support.programs import IS_ROOT, run, wait_for
from support.watch import assert_scans_rightly, meanwhile, metrics, report_counts

REPORT = mail.newsletter(1)
at_start_or_later = pytest.mark.parametrize("when", ["at start", "later"])


def beside(daemon, suffix):
    return Path(f"{daemon.database}{suffix}")


def come_to_rest(daemon, when="later"):
    """Afterwards the file holds everything."""
    if when == "at start":
        daemon.stop()
    else:
        wait_for(lambda: beside(daemon, "-wal").stat().st_size == 0, "an empty log")


def carry_on(daemon):
    if not daemon.running:
        daemon.start()


def assert_reports_fail(daemon, cause):
    assert cause in daemon.cli("spam", "-u", "ann", stdin=REPORT, status=75).stderr


def assert_passes_unscanned(daemon):
    outcome = daemon.scan(mail.spam(1000, headers=["X-Spam-Flag: YES"]))
    assert (outcome.action, outcome.verdict) == ("accept", "unscanned")
    assert outcome.headers("X-Spam-Flag") == []


def assert_recovers(daemon):
    """Mail alone must bring it back. Nothing was lost, and the failed report left no trace."""
    wait_for(lambda: daemon.scan(mail.spam(1000)).verdict == "spam", "scanning to resume")
    assert daemon.json("spam", "-u", "ann", stdin=REPORT)[0]["result"] == "learned"
    assert report_counts(daemon, "--site") == {"spam": 30, "ham": 30}
    daemon.cli("verify")


def edited(daemon, script):
    """The bytes of a copy of the database after `script`."""
    copy = shutil.copy(daemon.database, daemon.folder / "edited.db")
    with contextlib.closing(sqlite3.connect(copy)) as database:
        database.executescript(script)
    return copy.read_bytes()


def overwrite(daemon, content):
    """In place, and never empty in between."""
    with daemon.database.open("r+b") as file:
        file.write(content)
        file.truncate()


def put_in_place(daemon, content):
    """By renaming a new file."""
    new = beside(daemon, ".new")
    new.write_bytes(content)
    if IS_ROOT:
        shutil.chown(new, DAEMON_USER)
    new.rename(daemon.database)


UNUSABLE = {
    "text": (lambda _: b"These are somebody's notes.\n" * 999, "not a database"),
    "one byte": (lambda _: b"x", "not a database"),
    "foreign": (lambda d: edited(d, "PRAGMA application_id = 7"), "not a hamsift database"),
    "unmarked": (lambda d: edited(d, "PRAGMA application_id = 0; PRAGMA user_version = 0"),
                 "not a hamsift database"),
    "newer": (lambda d: edited(d, "PRAGMA user_version = 99"), "format 99, which is newer"),
    "cut short": (lambda d: d.database.read_bytes()[:20000], "malformed"),
}


@pytest.mark.parametrize("kind, when", [
    *((kind, "at start") for kind in UNUSABLE), ("text", "later"), ("newer", "later")])
def test_an_unusable_file_is_refused_and_left_untouched(trained, kind, when):
    make, cause = UNUSABLE[kind]
    come_to_rest(trained, when)
    good, bad = trained.database.read_bytes(), make(trained)
    overwrite(trained, bad)
    carry_on(trained)
    assert_reports_fail(trained, cause)
    assert_passes_unscanned(trained)
    assert metrics(trained)["database_up"] == 0
    assert cause in trained.log
    trained.restart()
    assert trained.database.read_bytes() == bad
    overwrite(trained, good)
    assert_recovers(trained)


@at_start_or_later
def test_a_file_that_is_damaged_inside_is_not_written_to_once_that_shows(trained, when):
    come_to_rest(trained, when)
    good = trained.database.read_bytes()
    with contextlib.closing(sqlite3.connect(shutil.copy(trained.database, trained.folder))) as copy:
        [(page,)] = copy.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'pages'")
        [(size,)] = copy.execute("PRAGMA page_size")
    bad = good[:(page - 1) * size] + b"\xaa" * size + good[page * size:]
    overwrite(trained, bad)
    carry_on(trained)
    assert_reports_fail(trained, "database")
    assert_reports_fail(trained, "is damaged, and is left untouched")
    assert_passes_unscanned(trained)
    assert "damaged" in trained.cli("verify", "--repair", status=65).stderr
    assert trained.database.read_bytes() == bad
    put_in_place(trained, good)
    assert_recovers(trained)


def test_no_damage_stops_the_mail(trained):
    trained.train("-u", mail.RECIPIENT, count=5)
    come_to_rest(trained)
    good = trained.database.read_bytes()
    used = [place for place, byte in enumerate(good) if byte]
    chance = random.Random(1)
    for _ in range(int(os.environ.get("HAMSIFT_DAMAGE_ROUNDS", 8))):
        bad = bytearray(good)
        for place in chance.sample(used, chance.choice([3, 30, 300])):
            bad[place] = chance.randrange(256)
        put_in_place(trained, bad)
        for command in ("spam", "forget"):
            reported = trained.cli(command, "-u", mail.RECIPIENT, stdin=mail.ham(1), status=None)
            assert reported.returncode in (0, 75), reported.stderr
        assert 0 <= trained.scan(mail.spam(1000)).score <= 1
        assert trained.cli("refit", status=None).returncode in (0, 75)
        assert trained.cli("verify", "--repair", status=None).returncode in (0, 65, 75)
    put_in_place(trained, good)
    assert_recovers(trained)


@at_start_or_later
def test_read_only(trained, when):
    come_to_rest(trained, when)
    trained.database.chmod(0o400)
    content = trained.database.read_bytes()
    carry_on(trained)
    assert_reports_fail(trained, "readonly")
    assert_scans_rightly(trained)
    assert trained.database.read_bytes() == content
    trained.database.chmod(0o600)
    assert_recovers(trained)


def test_unreadable(trained):
    trained.stop()
    trained.database.chmod(0)
    assert_reports_fail(trained.start(), "Permission denied")
    assert_passes_unscanned(trained)
    trained.database.chmod(0o600)
    assert_recovers(trained)


@contextlib.contextmanager
def locked(daemon, script):
    with contextlib.closing(sqlite3.connect(daemon.database, isolation_level=None)) as other:
        other.executescript(script)
        yield


@at_start_or_later
def test_another_program_is_writing(trained, when):
    come_to_rest(trained, when)
    with locked(trained, "BEGIN EXCLUSIVE"):
        carry_on(trained)
        with meanwhile(lambda number: assert_scans_rightly(trained, number % 5)):
            assert_reports_fail(trained, "locked")
    assert_recovers(trained)


def test_another_program_has_the_file_to_itself(trained):
    trained.stop()
    with locked(trained, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"):
        assert_reports_fail(trained.start(), "locked")
        assert_passes_unscanned(trained)
    assert_recovers(trained)


@pytest.fixture
def small_disk(daemon):
    """The daemon's folder is a disk of 4 MB. Gives a function that leaves so many bytes free."""
    filler = daemon.database.parent / "filler"

    def leave(free):
        filler.unlink(missing_ok=True)
        filler.write_bytes(bytes(shutil.disk_usage(filler.parent).free - free))

    with new_namespaces():
        mount("-t", "tmpfs", "-o", "size=4m,mode=777", "tmpfs", filler.parent)
        try:
            yield leave
        finally:
            run("umount", "--lazy", filler.parent)
            daemon.close()


@pytest.mark.root
@at_start_or_later
def test_disk_full(daemon, small_disk, when):
    come_to_rest(daemon.start().train("--site"), when)
    small_disk(0)
    carry_on(daemon)
    assert_reports_fail(daemon, "full" if when == "later" else "No space left")
    (assert_scans_rightly if when == "later" else assert_passes_unscanned)(daemon)
    daemon.cli("backup", daemon.folder / "backup", status=75)
    small_disk(2_000_000)
    assert_recovers(daemon)


@pytest.mark.root
def test_disk_full_at_the_first_start(daemon, small_disk):
    small_disk(20_000)
    assert_reports_fail(daemon.start(), "full")
    assert_passes_unscanned(daemon)
    small_disk(2_000_000)
    assert_recovers(daemon.train("--site"))


@pytest.mark.root
def test_the_disk_fills_during_bulk_training(daemon, small_disk):
    daemon.start().train("--site")
    come_to_rest(daemon)
    small_disk(600_000)
    box = mail.mbox(map(mail.newsletter, range(2, 1500)))
    acknowledged = daemon.json("ham", "-u", "cy", stdin=box, status=75)
    assert_scans_rightly(daemon)
    small_disk(2_000_000)
    assert report_counts(daemon, "-u", "cy")["ham"] >= len(acknowledged) > 0
    assert_recovers(daemon)


@pytest.mark.root
def test_an_ordinary_login_cannot_take_the_last_of_the_disk(daemon, small_disk):
    daemon.start().cli("spam", stdin=REPORT, login="games")
    come_to_rest(daemon)
    small_disk(190_000)
    assert "nearly full" in daemon.cli("ham", stdin=mail.ham(1), login="games", status=75).stderr
    daemon.cli("forget", stdin=REPORT, login="games")


@pytest.mark.concurrent
def test_a_limit_on_file_size_is_a_full_disk(trained):
    def limit(size):
        run("prlimit", "--pid", trained.process.pid, f"--fsize={size}:",
            login=DAEMON_USER if IS_ROOT else None)

    limit(20_000)
    assert_reports_fail(trained, "File too large")
    assert_scans_rightly(trained)
    limit("unlimited")
    assert_recovers(trained)


def test_a_file_that_is_moved_away_takes_its_reports_along(trained):
    trained.cli("ham", "-u", "cy", stdin=REPORT)
    away = trained.database.rename(beside(trained, ".away"))
    assert trained.json("ham", "-u", "cy", stdin=REPORT)[0]["result"] == "learned"
    assert trained.scan(mail.spam(1000)).verdict == "untrained"
    away.rename(trained.database)
    assert_recovers(trained)
    assert report_counts(trained, "-u", "cy")["ham"] == 1


def test_a_deleted_log_loses_nothing(trained):
    trained.cli("ham", "-u", "cy", stdin=mail.ham(1))
    beside(trained, "-wal").unlink()
    trained.cli("ham", "-u", "cy", stdin=mail.ham(2))
    trained.kill()
    assert report_counts(trained.start(), "-u", "cy")["ham"] == 2


def test_the_log_of_a_ruined_file_is_kept_from_its_replacement(trained):
    trained.restart()
    good = trained.database.read_bytes()
    trained.cli("reset", "--site", "--yes")
    log = beside(trained, "-wal").read_bytes()
    trained.kill()
    beside(trained, "-wal").write_bytes(log)
    overwrite(trained, b"ruined")
    assert_reports_fail(trained.start(), "not a database")
    put_in_place(trained, good)
    assert_recovers(trained)
    assert beside(trained, "-wal.orphan").read_bytes() == log


@pytest.mark.concurrent
def test_opening_the_file_again_lets_no_mail_pass_unscanned(trained):
    with meanwhile(*[lambda number: assert_scans_rightly(trained, number % 5)] * 2):
        for number in range(20):
            os.utime(trained.database)
            trained.cli("ham", "-u", "cy", stdin=mail.ham(number))
