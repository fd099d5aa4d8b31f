"""`hamsift sync --dovecot` against the real doveadm."""

import imaplib
import re
import time
from pathlib import Path

import pytest

from support import mail
from support.control import exported
from support.dovecot import succeeded
from support.host import write
from support.maildir import Maildir
from support.programs import SOURCE, run
from support.server import VMAIL
from support.systemd import allowed_calls, unit_values

pytestmark = pytest.mark.root

USERS = ("alice@example.org", "bob@example.org", "carol@example.org")
JUNK = "Post.M&APw-ll"
FOLDERS = """\
namespace inbox {
  prefix = Post.
  separator = .
  mailbox "Müll" {
    special_use = \\Junk
  }
}
"""
COMPRESSED = {
    "2.3": FOLDERS + "mail_plugins = zlib\nplugin {\n  zlib_save = gz\n}\n",
    "2.4": FOLDERS + "mail_plugins {\n  mail_compress = yes\n}\nmail_compress_write_method = gz\n",
}


def append(client, folder, messages, flags="\\Seen"):
    client.create(folder)
    for message in messages:
        succeeded(client.append(folder, flags, imaplib.Time2Internaldate(time.time() - 10 * 86400),
                                message))


def labels(daemon, user):
    return sorted(report["label"] for report in exported(daemon, "-u", f"\\{user}")
                  if "label" in report)


def state():
    return run("doveadm", "fetch", "-A", "mailbox uid flags modseq", "all").text


def record_doveadm():
    """Returns a file that gets the arguments of each later call."""
    write("/usr/local/bin/doveadm",
          '#!/bin/sh\necho "$@" >>/run/calls\nexec /usr/bin/doveadm "$@"\n', mode=0o755)
    return Path("/run/calls")


def sync(daemon, *options, **more):
    return daemon.cli("sync", "--dovecot", *options, env={"PATH": "/usr/local/bin:/usr/bin"},
                      **more)


def test_three_users_on_compressed_mdbox(site, dovecot_version):
    dovecot = site.start_dovecot(dovecot_version, mail_format="mdbox", settings=COMPRESSED)
    daemon = site.start_hamsift()
    # Bytes that are not UTF-8, and what looks like doveadm's own framing.
    odd = mail.ham(50) + b"caf\xe9\t\nmailbox-guid: %s\n\f\nuid: 1\ntext:\nend" % (b"0" * 32)
    for user in USERS:
        with dovecot.imap(user) as client:
            append(client, "INBOX", [*map(mail.ham, range(21)), odd])
            append(client, JUNK, map(mail.spam, range(21)), flags=None)
            append(client, JUNK if user == USERS[0] else "Post.Garten",
                   map(mail.newsletter, range(5)))
            append(client, "INBOX", [mail.spam(60)], flags=None)
            append(client, "INBOX", [mail.spam(61)], flags="\\Seen \\Deleted")
            append(client, "INBOX", [mail.spam(62)], flags="\\Seen $Junk")
            append(client, "Post.Papierkorb", [mail.spam(63)])
    assert b"meeting" not in (VMAIL / "bob/mail/storage/m.1").read_bytes()
    before, calls = state(), record_doveadm()

    assert "Post.Müll (junk): 26 messages, 26 would be" in sync(daemon, "--dry-run").text
    assert daemon.json("users") == []
    sync(daemon)
    assert labels(daemon, USERS[0]) == ["ham"] * 22 + ["spam"] * 26
    for user, newsletter in zip(USERS, ("spam", "ham", "ham")):
        assert [daemon.json("check", "-u", user, stdin=write_one(1000))[0]["verdict"]
                for write_one in (mail.ham, mail.spam, mail.newsletter)] == [
                    "ham", "spam", newsletter]
    assert daemon.json("ham", "-u", USERS[2], stdin=odd)[0]["result"] == "unchanged"
    assert " text " in calls.read_text()

    calls.unlink()
    assert sync(daemon).text.splitlines() == [f"{user}: nothing new to learn" for user in USERS]
    assert len(calls.read_text().splitlines()) == 1 + len(USERS)
    assert not {"text", "body", "hdr"} & set(calls.read_text().split())
    assert state() == before

    with dovecot.imap(USERS[0]) as client:
        append(client, "INBOX", [client.read_folder(JUNK)[-1].content], flags=None)
        succeeded(client.store("*", "+FLAGS", "\\Deleted"))
    assert sync(daemon, "-u", USERS[0]).text.endswith("1 learned as ham\n")
    assert labels(daemon, USERS[0]) == ["ham"] * 23 + ["spam"] * 25


def test_it_goes_on_past_a_broken_message_and_a_broken_mailbox(site, dovecot_version):
    site.start_dovecot(dovecot_version)
    # A name from Dovecot is final: this catch-all must not lead all three to one model.
    write("/etc/hamsift/virtual", "@example.org carol@example.org\n")
    daemon = site.start_hamsift(users={"virtual": ["/etc/hamsift/virtual"]})
    boxes = [Maildir(VMAIL / user.partition("@")[0] / "Maildir") for user in USERS]
    paths = [box.fill(mail.ham, range(5), ".Work") for box in boxes]
    unseen = boxes[2].add(mail.ham(9), flags=None)
    run("chown", "-R", "vmail:", VMAIL)
    boxes[0].top.chmod(0)
    paths[1][2].chmod(0)
    result = sync(daemon, status=None)
    assert result.returncode != 0
    assert all(f"{user}: doveadm failed" in result.stderr for user in USERS[:2])
    assert [len(labels(daemon, user)) for user in USERS] == [0, 4, 5]
    assert unseen.exists()
    boxes[0].top.chmod(0o700)
    paths[1][2].chmod(0o600)
    sync(daemon)
    assert [len(labels(daemon, user)) for user in USERS] == [5, 5, 5]
    for name, cause in (("nobody@example.org", "doesn't exist"), ("*", "many users")):
        assert cause in sync(daemon, "-u", name, status=67).stderr


VIRTUAL = {
    "2.3": "mail_plugins = virtual\nnamespace views {\n  prefix = Views.\n  separator = .\n"
           "  location = virtual:/etc/dovecot/views:INDEX=~/views\n}\n",
    "2.4": "mail_plugins {\n  virtual = yes\n}\nnamespace views {\n  prefix = Views.\n"
           "  separator = .\n  mail_driver = virtual\n  mail_path = /etc/dovecot/views\n"
           "  mail_index_path = ~/views\n  mailbox_list_layout = fs\n}\n",
}


def test_a_virtual_folder_of_all_mail_changes_no_label(site, dovecot_version):
    write("/etc/dovecot/views/Everything/dovecot-virtual", "*\n  all\n")
    site.start_dovecot(dovecot_version, settings=VIRTUAL)
    box = Maildir(VMAIL / "bob/Maildir")
    box.fill(mail.ham, range(3), ".Work")
    box.fill(mail.spam, range(2), ".Junk")
    run("chown", "-R", "vmail:", VMAIL)
    daemon = site.start_hamsift()
    sync(daemon, "-u", USERS[1])
    assert labels(daemon, USERS[1]) == ["ham"] * 3 + ["spam"] * 2
    assert sync(daemon, "-u", USERS[1]).text.endswith("nothing new to learn\n")


KEEPS_EXPUNGED = {
    "2.3": "mail_plugins = lazy_expunge\nplugin {\n  lazy_expunge = Recover\n}\n",
    "2.4": "mail_plugins {\n  lazy_expunge = yes\n}\nlazy_expunge_mailbox = Recover\n",
}


def test_expunged_mail_that_dovecot_keeps_changes_no_label(site, dovecot_version):
    dovecot = site.start_dovecot(dovecot_version, settings=KEEPS_EXPUNGED)
    daemon = site.start_hamsift()
    with dovecot.imap(USERS[1]) as client:
        for folder, message in ("Junk", mail.spam(1)), ("INBOX", mail.ham(1)):
            append(client, folder, [message])
            sync(daemon, "-u", USERS[1])
            succeeded(client.select(folder))
            succeeded(client.store("*", "+FLAGS", "\\Deleted"))
            succeeded(client.expunge())
        assert len(client.read_folder("Recover")) == 2
    sync(daemon, "-u", USERS[1])
    assert labels(daemon, USERS[1]) == ["ham", "spam"]


def test_a_special_use_outside_any_namespace(site):
    dovecot = site.start_dovecot("2.4", settings="mailbox Weg {\n  special_use = \\Trash\n}\n")
    with dovecot.imap(USERS[1]) as client:
        append(client, "Weg", [mail.spam(1)])
    assert "Weg (trash)" in sync(site.start_hamsift(), "--dry-run").text


def test_each_spelling_of_a_user_trains_the_model_of_dovecots_own(site, dovecot_version):
    dovecot = site.start_dovecot(dovecot_version, settings={
        "2.3": "auth_default_realm = example.org\n", "2.4": "auth_default_domain = example.org\n"})
    daemon = site.start_hamsift()
    for seed, name in enumerate(["bob", "BOB@example.org", "\\bob@example.org"]):
        with dovecot.imap(USERS[1]) as client:
            append(client, "INBOX", [mail.ham(seed)])
        sync(daemon, "-u", name)
        assert labels(daemon, USERS[1]) == ["ham"] * (seed + 1), name


def test_a_maildir_has_the_special_use_that_dovecot_gives_it(site, dovecot_version, scratch):
    site.start_dovecot(dovecot_version, settings=FOLDERS)
    box = Maildir(scratch / "Maildir")
    box.add(mail.spam(1), ".M&APw-ll")
    daemon = site.start_hamsift()
    daemon.cli("sync", "-u", USERS[1], box)
    assert labels(daemon, USERS[1]) == ["spam"]


def test_the_unit_allows_all_that_sync_does(site, dovecot_version):
    unit, trace = SOURCE / "systemd/hamsift-sync.service.in", site.folder / "trace"
    dovecot = site.start_dovecot(dovecot_version, mail_format="mdbox")
    daemon = site.start_hamsift()
    with dovecot.imap(USERS[1]) as client:
        append(client, "INBOX", [mail.ham(1)])
    capabilities = unit_values(unit, "CapabilityBoundingSet")[0].lower().split()
    kept = "".join(f",+{name.removeprefix('cap_')}" for name in capabilities)
    # LeakSanitizer cannot work under strace.
    run("strace", "-f", "-o", trace, "unshare", "--net", "setpriv", "--no-new-privs",
        f"--bounding-set=-all{kept}", "hamsift", "sync", "--dovecot",
        env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert labels(daemon, USERS[1]) == ["ham"]
    since_start = re.split(r'execve\("[^"]*/hamsift".* = 0\n', trace.read_text())[1]
    assert set(re.findall(r"^\d+ +(\w+)\(", since_start, re.MULTILINE)) <= allowed_calls(unit)
    assert set(re.findall(r" socket\((\w+)", since_start)) == {"AF_UNIX"}
