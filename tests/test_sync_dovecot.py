"""`hamsift sync --dovecot` against the real doveadm."""

import imaplib
import time
from pathlib import Path

import pytest

from support import mail
from support.control import exported
from support.dovecot import succeeded
from support.host import write
from support.programs import run
from support.server import VMAIL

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
    return sorted(report["label"] for report in exported(daemon, "-u", user) if "label" in report)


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
