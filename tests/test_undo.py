"""`reports`, and `forget` by time or by id."""

from datetime import datetime, timezone

import pytest

from support import mail
from support.control import Control, import_records, record
from support.maildir import Maildir
from support.terminal import Terminal

BOB = mail.RECIPIENT
NEW_YORK = {"TZ": "EST5EDT,M3.2.0,M11.1.0"}


def ids(daemon, *options, **more):
    return [line["id"] for line in daemon.json("reports", "-u", BOB, *options, **more)]


@pytest.fixture
def dated(daemon):
    """Reports on either side of both ends of 3 March 2026 in New York, which is a Tuesday."""
    times = ["03-03T04:59:59", "03-03T05:00:00", "03-04T04:59:59", "03-04T05:00:00"]
    import_records(daemon.start(), (
        record(0xfa - n, "spam", [16 * n], BOB,
               int(datetime.fromisoformat(f"2026-{time}+00:00").timestamp()) * 10**6)
        for n, time in enumerate(times)))
    return daemon


def test_undoing_a_bad_day_restores_the_verdicts_without_the_mail(trained):
    trained.cli("ham", "-u", BOB, stdin=mail.mbox(map(mail.newsletter, range(5))))
    earlier = [dict(line, reported=10**15) if "digest" in line else line
               for line in trained.json("export", "-u", BOB)]
    trained.cli("reset", "-u", BOB, "--yes")
    import_records(trained, earlier[1:-1])
    kept = ids(trained)
    trained.cli("spam", "--moved", "-u", BOB, stdin=mail.mbox(map(mail.ham, range(100, 300))))
    unseen = mail.mbox(map(mail.ham, range(1000, 1020)))

    def verdicts():
        return {line["verdict"] for line in trained.json("check", "-u", BOB, stdin=unseen)}

    assert "spam" in verdicts()
    preview = trained.cli("forget", "-u", BOB, "--since", "yesterday", status=64)
    assert "give --yes to forget 200 spam and 0 ham reports" in preview.stderr
    assert "180 more" in preview.text and len(ids(trained)) == 205
    done = trained.cli("forget", "-u", BOB, "--since", "yesterday", "--yes")
    assert done.text.endswith(f"forgot 200 reports of {BOB}\n")
    assert ids(trained) == kept and verdicts() == {"ham"}
    trained.cli("verify")
    assert "no reports" in trained.cli("forget", "-u", BOB, "--since", "yesterday").text


def test_reports_lists_each_with_its_source_and_no_mail_text(daemon):
    daemon.start().cli("spam", "-u", BOB, stdin=mail.spam(1))
    daemon.cli("ham", "--moved", "-u", BOB, stdin=mail.ham(1))
    lines = daemon.json("reports", "-u", BOB)
    assert [(line["label"], line["source"]) for line in lines] == [("spam", "command"),
                                                                   ("ham", "move")]
    assert set(lines[0]) == {"id", "digest", "time", "label", "source", "reporter", "weight"}
    age = datetime.now(timezone.utc) - datetime.fromisoformat(lines[0]["time"])
    assert 0 <= age.total_seconds() < 3600
    head, *rows = daemon.cli("reports", "-u", BOB).text.splitlines()
    assert head.split() == ["time", "label", "source", "reporter", "weight", "id"]
    assert [row.split()[2:] for row in rows] == [
        [line["label"], line["source"], line["reporter"], f"{line['weight']:.2f}", line["id"]]
        for line in lines]


def test_times_are_local_and_both_ends_count(dated):
    every = ids(dated)
    day = ["--since", "2026-03-03", "--until", "3 March 2026"]
    assert ids(dated, *day, env=NEW_YORK) == every[1:3]
    assert ids(dated, *day, env={"TZ": "UTC"}) == every[:2]
    shown = dated.cli("reports", "-u", BOB, *day, env=NEW_YORK).text.splitlines()[-1][:19]
    assert shown == "2026-03-03 23:59:59"
    assert ids(dated, "--since", shown, "--until", shown, env=NEW_YORK) == every[2:3]
    forgotten = dated.json("forget", "-u", BOB, "--until=2026-03-02", "-y", env=NEW_YORK)
    assert forgotten == [{"id": every[0], "result": "forgotten", "user": BOB}]
    assert ids(dated) == every[1:]


def test_reports_says_that_a_time_needs_quotes(dated):
    assert "needs quotes" in dated.cli("reports", "--since", "last", "tuesday", status=64).stderr


def test_forget_takes_ids_and_a_slip_forgets_nothing(dated):
    every = ids(dated)
    for arguments, status, message in [
        ([every[0], "0123456789ab"], 65, "no report with the id 0123456789ab"),
        (["--since", "last", "tuesday"], 64, "needs quotes"),
        (["--since", "3/4/2026"], 64, 'cannot read "3/4/2026" as a time'),
        (["--since", ""], 64, "cannot read"),
        (["--since", "today", "--until", "2026-01-01"], 64, "later than --until"),
    ]:
        assert message in dated.cli("forget", "-u", BOB, "-y", *arguments, status=status).stderr
    with Control(dated) as control:
        assert control.ask("forget_digest", every[0].encode(), user=BOB)["code"] == 65
    assert ids(dated) == every
    dated.cli("forget", "-u", BOB, "--yes", every[0].upper(), every[2], every[2])
    assert ids(dated) == every[1::2]


@pytest.mark.parametrize("answer, left", [("\n", 5), ("no\n", 5), ("Y\n", 1)])
def test_forget_shows_what_it_would_remove_and_removes_only_that(dated, answer, left):
    every = ids(dated)
    terminal = Terminal(dated, "forget", "-u", BOB, "--since", "2026-01-01")
    while "[y/N]" not in terminal.screen:
        assert terminal.read()
    assert all(each in terminal.screen for each in every)
    dated.cli("ham", "-u", BOB, stdin=mail.ham(1))
    terminal.type(answer)
    assert terminal.finish() == (64 if left == 5 else 0)
    assert len(ids(dated)) == left


def test_it_takes_the_sites_copies_too(daemon):
    daemon.start(users={"train_site": [BOB]}).cli("spam", "--site", stdin=mail.spam(1))
    daemon.cli("spam", "-u", BOB, stdin=mail.mbox(map(mail.spam, (1, 2))))
    assert len(daemon.json("reports", "--site")) == 2
    daemon.cli("forget", "-u", BOB, "--since", "1 hour ago", "--yes")
    assert len(daemon.json("reports", "--site")) == 1


def test_what_one_host_of_a_cluster_forgets_sync_does_not_bring_back_on_another(cluster, scratch):
    first, second = cluster.join(), cluster.join()
    box = Maildir(scratch / "Maildir")
    first.cli("spam", "--moved", "-u", BOB, *box.fill(mail.ham, range(3), ".Junk"))
    assert len(cluster.settle()) == 3
    first.cli("forget", "-u", BOB, "--yes", "--since", "yesterday")
    assert cluster.settle() == {}
    second.cli("sync", "-u", BOB, box)
    assert cluster.settle() == {}


def test_sync_does_not_bring_back_what_was_forgotten(daemon, scratch):
    box = Maildir(scratch / "Maildir")
    box.fill(mail.spam, range(3), ".Junk")
    moved = box.fill(mail.ham, range(3), ".Junk")
    daemon.start().cli("spam", "--moved", "-u", BOB, *moved)
    daemon.cli("sync", "-u", BOB, box)
    first, *others = ids(daemon)
    assert len(others) == 5
    daemon.cli("forget", "-u", BOB, "--yes", first)
    daemon.cli("sync", "-u", BOB, box)
    assert ids(daemon) == others
    daemon.cli("forget", "-u", BOB, "--yes", "--since", "yesterday")
    daemon.restart()
    for path in moved:
        box.move(path, "")
    daemon.cli("sync", "-u", BOB, box)
    assert ids(daemon) == []
    box.add(mail.ham(50))
    daemon.cli("sync", "-u", BOB, box)
    assert len(ids(daemon)) == 1
