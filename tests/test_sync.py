"""`hamsift sync` on Maildirs: what it learns, what it opens, and what it leaves alone."""

import base64
import gzip
import json
import os
import random
import subprocess
import time

import pytest

from support import mail
from support.control import Control
from support.maildir import Maildir, set_age, snapshot
from support.programs import run, wait_for

USER = "bob@example.org"


@pytest.fixture
def box(scratch):
    return Maildir(scratch / "Maildir")


def sync(daemon, box, *options, user=USER, **more):
    """The line for each folder, by name."""
    return {line["folder"]: line for line in daemon.json("sync", "-u", user, *options, box, **more)}


def total(folders, field):
    return sum(line[field] for line in folders.values())


def reports(daemon, *model):
    lines = daemon.cli("export", *(model or ("-u", USER))).stdout.splitlines()
    return [line for line in map(json.loads, lines) if "label" in line]


def labels(daemon):
    return sorted(report["label"] for report in reports(daemon))


def delivered_as(verdict, message):
    return f"X-Hamsift: {verdict}; score=0.500\n".encode() + message


def test_the_first_run_trains_a_user_and_the_second_opens_nothing(daemon, box):
    box.fill(mail.ham, range(30))
    box.fill(mail.spam, range(25), ".Junk", flags=None)
    box.fill(mail.spam, range(25, 30), ".Trash", flags="")
    box.fill(mail.ham, range(30, 33), ".Trash")
    before = snapshot(box.top)
    daemon.start()
    first = sync(daemon, box)
    assert [(name, line["role"], line["messages"], line["ham"], line["spam"])
            for name, line in first.items()] == [
        ("INBOX", "inbox", 30, 30, 0), ("Junk", "junk", 25, 0, 25), ("Trash", "trash", 8, 0, 5)]
    assert total(first, "opened") == 63
    assert {report["source"] for report in reports(daemon)} == {"inferred"}
    assert daemon.scan(mail.spam(1000), [USER]).verdict == "spam"
    assert daemon.scan(mail.ham(1000), [USER]).verdict == "ham"
    assert reports(daemon, "--site") == []
    daemon.restart()
    assert total(sync(daemon, box), "opened") == 0
    assert daemon.cli("sync", "-u", USER, box).text == f"{USER}: nothing new to learn\n"
    assert snapshot(box.top) == before


def test_what_counts_as_good_mail(daemon, box):
    good = [("", "S", 10), ("", "RS", 0), ("", "F", 0), (".Work", "S", 10), (".Lists.C", "", 10),
            ("Archive/2024", "S", 10), ("", "Sb", 10)]
    other = [("", "S", 0), ("", "", 10), ("", None, 10), ("", "ST", 10), ("", "DS", 10),
             ("", "Sa", 10), (".Trash", "RS", 10), (".Trash.Work", "S", 10), (".Drafts", "S", 10),
             (".INBOX.Gel&APY-schte Elemente", "S", 10), (".Spam 2024", "S", 10),
             (".Junk.Checked", "S", 10), (".Sent", "S", 10)]
    (box.top / "dovecot-keywords").write_text("0 $Junk\n1 NonJunk\n")
    daemon.start()
    for seed, case in enumerate(good + other):
        box.add(mail.ham(seed), *case)
        learned = sync(daemon, box)
        assert (total(learned, "ham"), total(learned, "spam")) == (case in good, 0), case


def test_flags_after_another_sign_than_the_colon(daemon, box):
    for number, name in enumerate(["a;2,S", "b!2,S", "c!host;2,S", "d;2,ST", "e!2,"]):
        box.add(mail.ham(number)).rename(box.top / "cur" / name)
    assert sync(daemon.start(), box)["INBOX"]["ham"] == 3


def test_mail_is_learned_once_it_has_been_kept(daemon, box):
    path = box.add(mail.ham(1), flags=None, days=0)
    sync(daemon.start(), box)
    path = box.move(path, "")
    assert total(sync(daemon, box), "opened") == 0
    set_age(path, 3)
    assert sync(daemon, box)["INBOX"]["ham"] == 1


def test_it_does_not_confirm_its_own_mistakes(trained, box):
    box.fill(mail.ham, range(100, 149))
    mistake = box.add(delivered_as("spam", mail.ham(200)), ".Junk", flags=None)
    caught = box.add(delivered_as("spam", mail.spam(200)), ".Junk", flags=None, days=0)
    assert sync(trained, box)["Junk"]["spam"] == 0
    assert total(sync(trained, box), "opened") == 0
    set_age(caught, 10)
    assert sync(trained, box)["Junk"]["spam"] == 0
    box.add(mail.ham(149))  # the fiftieth
    assert sync(trained, box)["Junk"]["spam"] == 1
    assert trained.json("forget", "-u", USER, mistake)[0]["result"] == "unknown"


@pytest.mark.parametrize("by_append", [False, True])
def test_it_mends_the_moves_that_the_hook_missed(trained, box, by_append):
    def move(path, folder):
        if not by_append:
            return box.move(path, folder, flags="")
        content = path.read_bytes()
        path.unlink()
        return box.add(content, folder, flags="", days=0)

    path = box.add(delivered_as("spam", mail.newsletter(1)), ".Junk", flags=None, days=0)
    sync(trained, box)
    assert labels(trained) == []
    for folder, label in [("", "ham"), (".Junk", "spam"), (".Work", "ham")]:
        path = move(path, folder)
        assert total(sync(trained, box), label) == 1
        assert labels(trained) == [label]
        assert total(sync(trained, box), "opened") == 0
    # The hook reports the way there, and misses the way back.
    for _ in range(2):
        trained.cli("spam", "--moved", "-u", USER, path)
        sync(trained, box)
        assert labels(trained) == ["ham"]


def test_a_command_holds_and_a_copy_is_no_move(trained, box):
    commanded = box.add(mail.newsletter(1))
    trained.cli("spam", "-u", USER, commanded)
    box.add(mail.newsletter(2))
    trained.cli("spam", "--moved", "-u", USER, box.add(mail.newsletter(2), ".Junk"))
    rescued = box.add(delivered_as("spam", mail.spam(500)), ".Trash", flags="")
    trained.cli("ham", "--moved", "-u", USER, rescued)
    before = reports(trained)
    sync(trained, box)
    assert reports(trained) == before
    assert total(sync(trained, box), "opened") == 0


def test_deleted_mail_is_no_ham_and_expired_mail_stays_learned(daemon, box):
    kept, deleted = box.fill(mail.ham, range(2))
    junk = box.add(mail.spam(1), ".Junk")
    sync(daemon.start(), box)
    kept.unlink()
    junk.unlink()
    box.move(deleted, ".Trash")
    assert sync(daemon, box)["Trash"]["taken_back"] == 1
    assert labels(daemon) == ["ham", "spam"]


def test_the_mark_for_deletion_takes_ham_back_unless_the_message_was_moved(daemon, box):
    deleted, moved = box.fill(mail.ham, range(2))
    sync(daemon.start(), box)
    box.add(moved.read_bytes(), ".Work")
    for path in deleted, moved:
        box.move(path, "", flags="ST")
    assert sync(daemon, box)["INBOX"]["taken_back"] == 1
    assert daemon.json("forget", "-u", USER, stdin=mail.ham(1))[0]["result"] == "forgotten"
    assert total(sync(daemon, box), "opened") == 0


def test_spam_that_came_twice_stays_spam_when_the_copy_in_junk_expires(trained, box):
    box.add(mail.spam(500), flags="")
    junked = box.add(mail.spam(500), ".Junk")
    trained.cli("spam", "--moved", "-u", USER, junked)
    sync(trained, box)
    junked.unlink()
    sync(trained, box)
    assert labels(trained) == ["spam"]


def test_what_was_forgotten_stays_forgotten_until_a_report_or_a_reset(daemon, box):
    inferred, commanded = box.fill(mail.ham, range(2))
    daemon.start().cli("spam", "-u", USER, commanded)
    daemon.cli("forget", "-u", USER, commanded)
    assert total(sync(daemon, box), "ham") == 1
    daemon.cli("forget", "-u", USER, inferred)
    for folder in (".Work", ".Junk", ""):
        inferred = box.move(inferred, folder)
        sync(daemon, box)
        assert labels(daemon) == []
    daemon.cli("ham", "-u", USER, inferred)
    assert labels(daemon) == ["ham"]
    daemon.cli("reset", "--yes", "-u", USER)
    assert total(sync(daemon, box), "ham") == 2


def test_sent_mail_teaches_correspondents(daemon, box):
    box.add(mail.message("Hello", sender=USER, to="friend@example.net"), ".Gesendet")
    assert sync(daemon.start(), box)["Gesendet"]["sent"] == 1
    assert b'"correspondent"' in daemon.cli("export", "-u", USER).stdout
    assert labels(daemon) == []
    assert total(sync(daemon, box), "opened") == 0


def test_the_site_learns_only_under_train_site(daemon, box):
    box.fill(mail.ham, range(3))
    sync(daemon.start(users={"train_site": [USER]}), box)
    assert len(reports(daemon, "--site")) == 3


def test_a_dry_run_tells_what_would_be_learned_and_writes_nothing(daemon, box):
    box.fill(mail.ham, range(3))
    box.fill(mail.spam, range(2), ".Junk")
    box.add(mail.ham(9), ".Drafts")
    assert daemon.start().cli("sync", "--dry-run", "-u", USER, box).text.splitlines() == [
        f"{USER}: INBOX (inbox): 3 messages, 3 would be learned as ham",
        f"{USER}: Junk (junk): 2 messages, 2 would be learned as spam",
        f"{USER}: Drafts (drafts): 1 message, nothing to learn"]
    assert labels(daemon) == [] and last_sync(daemon)["last_time"] == 0
    assert daemon.cli("sync", "-u", USER, box).text.splitlines() == [
        f"{USER}: INBOX (inbox): 3 messages, 3 learned as ham",
        f"{USER}: Junk (junk): 2 messages, 2 learned as spam"]


def tokens_learned(daemon, message):
    daemon.cli("reset", "--yes", "-u", USER)
    daemon.cli("spam", "-u", USER, stdin=message)
    [report] = reports(daemon)
    return report["tokens"], report["digest"]


def test_another_filters_subject_tag_is_not_learned(daemon):
    def tokens(subject):
        return tokens_learned(daemon, mail.spam(1, subject=subject))[0]

    daemon.start()
    plain = tokens("Cheap pills")
    for tag in ("[SPAM] ", "*****SPAM***** ", "*** SPAM *** ", "{Spam?} ", "SPAM: ", "[SPAM]",
                "***SPAM(7.1)*** ", "[Possible Spam] [SPAM 5.2/5.0] "):
        assert tokens(tag + "Cheap pills") == plain, tag
    encoded = "=?utf-8?q?{}Cheap_pills?=".format
    assert tokens(encoded("***_SPAM_***_")) == tokens(encoded(""))
    for start in ("[spam-talk] ", "Spam ", "[SALE] ", "Spam and eggs: "):
        assert tokens(start + "Cheap pills") != plain, start


def wrapped(original, kind="message/rfc822"):
    return (b"From: sales@deals.example\nSubject: *****SPAM***** Offer\nX-Spam-Flag: YES\n"
            b'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="----------=_1.2"\n\n'
            b"This is a multi-part message in MIME format.\n\n------------=_1.2\n"
            b"Content-Type: text/plain\n\nThe filter took the attached message for spam.\n\n"
            b"------------=_1.2\nContent-Type: %s; x-spam-type=original\n"
            b"Content-Transfer-Encoding: 8bit\n\n%s\n------------=_1.2--\n"
            % (kind.encode(), original))


def test_the_message_inside_a_spamassassin_report_is_what_is_learned(daemon, box):
    original = mail.spam(1) + b"More of the same.\n" * 5000
    plain = tokens_learned(daemon.start(), original)
    for kind in ("message/rfc822", "text/plain"):
        assert tokens_learned(daemon, wrapped(original, kind)) == plain
    assert tokens_learned(daemon, wrapped(original).replace(b"\n", b"\r\n")) == plain
    # A spammer could send such a report, with the spam around a harmless message.
    assert tokens_learned(daemon, delivered_as("ham", wrapped(original))) != plain
    daemon.cli("reset", "--yes", "-u", USER)
    box.add(wrapped(original), ".Junk")
    sync(daemon, box)
    assert [(report["tokens"], report["digest"]) for report in reports(daemon)] == [plain]


def last_sync(daemon):
    with Control(daemon) as control:
        return control.ask("health")["sync"]


def test_it_goes_on_past_what_is_not_mail_and_records_the_failure(daemon, box):
    bad = [box.add(content, days=20) for content in (b"a stray note\n", b"")]
    box.add(mail.ham(1))
    box.add(mail.message(mail.GTUBE), ".Junk")
    result = daemon.start().cli("sync", "-u", USER, box, status=65)
    assert all(path.name in result.stderr for path in bad) and "not mail" in result.stderr
    assert labels(daemon) == ["ham"]
    assert last_sync(daemon)["failures"] == 1
    assert total(sync(daemon, box), "opened") == 0
    assert last_sync(daemon)["failures"] == 0
    assert abs(last_sync(daemon)["last_time"] - time.time()) < 600


def test_a_compressed_maildir_fails_every_run(daemon, box):
    box.add(gzip.compress(mail.ham(1)), days=20)
    daemon.start()
    for _ in range(2):
        result = daemon.cli("sync", "-u", USER, box, status=65)
        assert "is compressed" in result.stderr and result.text == ""
        assert last_sync(daemon)["failures"] == 1


# Makes the ten minutes for which sync waits pass in two seconds.
HASTY_POLL = b"""
#define _GNU_SOURCE
#include <poll.h>
int poll(struct pollfd *fds, nfds_t count, int ms)
{
    struct timespec time = {ms == 600000 ? 2 : ms / 1000, ms % 1000 * 1000000L};
    return ppoll(fds, count, ms < 0 ? 0 : &time, 0);
}
"""

# Ann's and Bob's mailboxes have three folders each, and no message can be fetched from them.
HANGING_DOVEADM = r"""#!/bin/sh
case "$*" in
user*) printf 'ann\nbob\n' ;;
*undraft) for n in 1 2 3; do printf '%032d\t1\tWork%d\t\\Answered\t1\n' $n $n; done ;;
*) echo "$5" >>"$0.calls"; exec sleep 60 ;;
esac
"""


def test_a_hanging_doveadm_is_waited_for_once_for_each_user(daemon, scratch):
    doveadm = scratch / "doveadm"
    doveadm.write_text(HANGING_DOVEADM)
    doveadm.chmod(0o755)
    run("cc", "-shared", "-fPIC", "-o", scratch / "hasty.so", "-xc", "-", stdin=HASTY_POLL)
    result = daemon.start().cli("sync", "--dovecot", status=74, env={
        "PATH": f"{scratch}:/usr/bin:/bin", "LD_PRELOAD": str(scratch / "hasty.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0"})
    assert result.stderr.count("no output for ten minutes") == 2
    assert (scratch / "doveadm.calls").read_text().split() == ["ann", "bob"]


def test_it_refuses_what_is_not_a_whole_maildir(daemon, box, scratch):
    box.add(mail.spam(1), ".Junk")
    daemon.start()
    for arguments, status, cause in [
            ([box.top / ".Junk"], 64, "one folder of a Maildir"), ([scratch], 66, "not a Maildir"),
            ([scratch / "none"], 66, "No such file"), ([], 64, "MAILDIR or --dovecot"),
            (["--dovecot", box], 64, "MAILDIR or --dovecot"), (["--site", box], 64, "--site")]:
        assert cause in daemon.cli("sync", *arguments, status=status).stderr


@pytest.mark.root
def test_root_reads_nothing_that_a_user_links_to(daemon, box, scratch):
    other = Maildir(scratch / "other")
    secret = other.add(mail.ham(1))
    box.add(mail.ham(2))
    (box.top / "cur/link:2,RS").symlink_to(secret)
    (box.top / ".Stolen").symlink_to(other.top)
    (box.top / ".Half").mkdir()
    (box.top / ".Half/new").mkdir()
    (box.top / ".Half/cur").symlink_to(other.top / "cur")
    os.mkfifo(box.top / "cur/pipe:2,RS")
    os.mkfifo(box.top / "dovecot-keywords")
    (scratch / "mine").symlink_to(box.top)
    (scratch / "theirs").symlink_to(other.top)
    subprocess.run(["chown", "-hR", "games", box, scratch / "mine", scratch / "theirs"], check=True)
    assert total(sync(daemon.start(), scratch / "mine"), "opened") == 1
    assert "a link" in daemon.cli("sync", "-u", USER, scratch / "theirs", status=77).stderr
    os.link(secret, box.top / "cur/hard:2,RS")
    assert "hard link" in daemon.cli("sync", "-u", USER, box, status=74).stderr
    assert labels(daemon) == ["ham"]


@pytest.mark.root
def test_who_may_sync_follows_who_may_report(daemon, box):
    box.add(mail.ham(1))
    daemon.start(control={"trusted_users": ["mail"]})
    assert "not permitted" in daemon.cli("sync", "-u", USER, box, login="games", status=77).stderr
    assert labels(daemon) == []
    assert daemon.json("sync", box, login="games")[0]["user"] == "games"
    assert sync(daemon, box, login="mail")["INBOX"]["ham"] == 1


@pytest.mark.parametrize("victim", ["client", "daemon"])
def test_a_run_that_is_killed_is_finished_by_the_next(daemon, box, victim):
    box.fill(mail.ham, range(40))
    box.fill(mail.spam, range(400), ".Junk")
    daemon.start()
    with subprocess.Popen([daemon.hamsift, "-s", daemon.control_socket, "sync", "-u", USER, box],
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as client:
        wait_for(lambda: labels(daemon), "the first reports")
        (client if victim == "client" else daemon).kill()
    if victim == "daemon":
        daemon.start()
    assert sync(daemon, box)["INBOX"]["opened"] == 0
    assert labels(daemon) == ["ham"] * 40 + ["spam"] * 400
    daemon.cli("verify")


def test_a_huge_mailbox_takes_at_most_5_mb(daemon, box):
    chance = random.Random(1)

    def wordy(seed):
        words = base64.b32encode(chance.randbytes(1500)).decode().lower()
        return mail.message(" ".join(words[i:i + 6] for i in range(0, len(words), 6)), seed=seed)

    daemon.start().cli("ham", "-u", USER, stdin=mail.ham(1))
    daemon.stop()
    empty = daemon.database.stat().st_size
    box.fill(wordy, range(250))
    box.fill(wordy, range(250, 500), ".Junk")
    box.fill(lambda seed: mail.message("Hi", seed=seed), range(4100), flags="")
    assert total(sync(daemon.start(), box), "opened") == 2500
    assert total(sync(daemon, box), "opened") == 0
    kept = reports(daemon)
    assert [report.get("source") for report in kept].count("inferred") == len(kept) - 1
    assert {report["label"] for report in kept} == {"ham", "spam"} and len(kept) < 500
    daemon.stop()
    assert 2_000_000 < daemon.database.stat().st_size - empty <= 5_000_000


def test_any_order_of_moves_ends_with_the_label_of_the_folder(trained, box):
    chance = random.Random(7)
    paths = box.fill(mail.newsletter, range(12))
    sync(trained, box)
    for _ in range(12):
        for index in chance.sample(range(len(paths)), 4):
            was_in_junk = ".Junk" in paths[index].parts
            folder = chance.choice(["", ".Work"] if was_in_junk else [".Junk"])
            if chance.random() < 0.5:
                paths[index] = box.move(paths[index], folder)
            else:
                paths[index], old = box.add(paths[index].read_bytes(), folder), paths[index]
                old.unlink()
            if chance.random() < 0.5:
                trained.cli("ham" if was_in_junk else "spam", "--moved", "-u", USER, paths[index])
        sync(trained, box)
        assert labels(trained) == sorted("spam" if ".Junk" in path.parts else "ham"
                                         for path in paths)
        assert total(sync(trained, box), "opened") == 0
