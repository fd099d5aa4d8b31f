"""A site as hosting guides build it, set up with the commands in the docs.

Its users and aliases are in SQL, it has a catch-all and an alias domain, and Dovecot keeps
compressed mdbox folders with German names below `INBOX.`.
"""

import contextlib
import os
import sqlite3
from pathlib import Path

import pytest

from support import mail
from support.host import write
from support.manual import examples
from support.office import ALICE, BOB, CAROL, Office
from support.programs import run

DATABASE = "/etc/mail.sqlite"
JUNK = "INBOX.Unerw&APw-nscht"
ADDRESSES_OF_BOB = [BOB, "Bob+shop@example.org", "info@example.org", "bob@alias.example",
                    "anything@example.org"]

TABLES = f"""
CREATE TABLE users (address);
CREATE TABLE aliases (address, target);
INSERT INTO users VALUES ('{ALICE}'), ('{BOB}'), ('{CAROL}');
INSERT INTO aliases SELECT address, address FROM users;
INSERT INTO aliases VALUES ('info@example.org', '{BOB}'), ('team@example.org', '{ALICE},{BOB}'),
    ('@alias.example', '@example.org'), ('@example.org', '{BOB}');
"""
QUERIES = {"aliases": "SELECT target FROM aliases WHERE address = '%s'",
           "users": "SELECT 1 FROM users WHERE address = '%s'"}
POSTFIX = {"virtual_alias_domains": "alias.example",
           "virtual_alias_maps": "proxy:sqlite:/etc/sql/aliases.cf",
           "virtual_mailbox_maps": "proxy:sqlite:/etc/sql/users.cf"}

USER_QUERY = ("SELECT 'vmail' AS uid, 'vmail' AS gid, '/srv/vmail/' || address AS home "
              "FROM users WHERE address = ")
USERS = {
    "2.3": "userdb {\n  driver = sql\n  args = /etc/sql/dovecot.conf\n}\n",
    "2.4": f"""sql_driver = sqlite
sqlite_path = {DATABASE}
userdb sql {{
  query = {USER_QUERY}'%{{user}}'
  iterate_query = SELECT address AS user FROM users
}}
""",
}
FOLDERS = r"""
namespace inbox {
  prefix = INBOX.
  separator = .
  mailbox Unerwünscht {
    special_use = \Junk
  }
  mailbox Gesendet {
    special_use = \Sent
  }
}
"""
SETTINGS = {
    "2.3": "mail_plugins = quota zlib\n"
           "plugin {\n  zlib_save = gz\n  quota = count:Quota\n  quota_vsizes = yes\n}\n"
           "protocol imap {\n  mail_plugins = $mail_plugins imap_quota\n}\n" + FOLDERS,
    "2.4": "mail_plugins = quota mail_compress\nmail_compress_write_method = gz\n"
           "quota Quota {\n}\n"
           "protocol imap {\n  mail_plugins {\n    imap_quota = yes\n  }\n}\n" + FOLDERS,
}
LMTP_SETTINGS = Path("/etc/dovecot/conf.d/20-lmtp.conf")


@pytest.fixture
def office(site, dovecot_version):
    """Before the recipe is added to Dovecot."""
    with contextlib.closing(sqlite3.connect(DATABASE)) as database:
        database.executescript(TABLES)
    for name, query in QUERIES.items():
        write(f"/etc/sql/{name}.cf", f"dbpath = {DATABASE}\nquery = {query}\n")
    # As the installation of postfix-sqlite does.
    write("/etc/postfix/dynamicmaps.cf.d/sqlite", "sqlite postfix-sqlite.so dict_sqlite_open\n")
    write("/etc/sql/dovecot.conf", f"driver = sqlite\nconnect = {DATABASE}\n"
          f"user_query = {USER_QUERY}'%u'\niterate_query = SELECT address AS user FROM users\n")
    office = Office(site, dovecot_version, POSTFIX, users=USERS, settings=SETTINGS,
                    mail_format="mdbox")
    run("sed", "-i", "/^ *auth_username_format/d", LMTP_SETTINGS)
    office.dovecot.reload()
    return office


def follow_the_docs():
    output = run("sh", "-e", stdin=examples("mail-servers.md", "Dovecot")[0].encode()).text
    assert "Spam goes to the folder INBOX.Unerwünscht" in output
    assert "0 problems, 0 warnings" in output


def counts(office):
    """For alice, bob and carol: the messages in the inbox, and in Junk."""
    return [tuple(map(len, office.verdicts(user, JUNK))) for user in (ALICE, BOB, CAROL)]


def send_to_everyone(office, message):
    """Bob gets six copies, and the others one each."""
    for address in [*ADDRESSES_OF_BOB, "team@example.org", CAROL]:
        office.send(mail.near_copy(message), address)


def test_a_report_moves_the_next_copy_by_every_address_and_for_nobody_else(office):
    follow_the_docs()
    missed, wanted = mail.ham(1000), mail.spam(1000)
    office.send(missed, "info@example.org")
    office.transfer(BOB, "MOVE", "INBOX", JUNK)
    send_to_everyone(office, missed)
    assert counts(office) == [(1, 0), (0, 7), (1, 0)]

    office.send(wanted, "anything@alias.example")
    office.transfer(BOB, "MOVE", JUNK, "INBOX.Rechnungen")
    send_to_everyone(office, wanted)
    assert counts(office) == [(1, 1), (6, 7), (1, 1)]

    for folder in ("Papierkorb", "Gel&APY-schte Elemente", "Gesendet", "Spam"):
        office.transfer(BOB, "MOVE", JUNK, f"INBOX.{folder}")
    assert office.reports(BOB) == {"spam": 1, "ham": 1}
    assert [model["user"] for model in office.hamsift.json("users")] == [None, BOB]

    stored = b"".join(path.read_bytes() for path in Path("/srv/vmail", BOB).rglob("m.*"))
    assert b"\x1f\x8b" in stored and b"Subject:" not in stored
    with office.dovecot.imap(BOB) as client:
        assert b"QUOTA" in client.capability()[1][0].split()
    assert "Error" not in office.dovecot.log


@contextlib.contextmanager
def edited(path, edit):
    path = Path(path)
    original = path.read_text()

    def save(text):
        path.write_text(text)
        os.utime(path, (0, 0))  # postconf waits for a fresh file to settle

    save(edit(original))
    yield
    save(original)


def test_doctor_names_each_fault_that_is_put_in(office):
    def assert_problem(words):
        faults = office.faults()
        assert any(fault.startswith("problem") and words in fault for fault in faults), faults

    office.hamsift.cli("spam", "-u", BOB, stdin=mail.spam(1000))
    assert_problem("virtual_alias_maps has proxy:sqlite:")
    follow_the_docs()

    main, config = "/etc/postfix/main.cf", office.hamsift.config
    for path, line, words in [
        ("/etc/dovecot/local.conf", "no_such_setting = 1", "Dovecot cannot start"),
        ("/etc/dovecot/hamsift/moved.sieve", "stop;", "the recipe is out of date"),
        (main, "smtpd_proxy_filter = 127.0.0.1:10025", "smtpd_proxy_filter"),
        (main, "smtpd_milter_maps = static:DISABLE", "smtpd_milter_maps"),
        (main, "mydestination = $myhostname, shop.example", "mydestination lists shop.example"),
        (main, "virtual_transport = virtual", "does not deliver through Dovecot"),
        (config, "thresholds = { spam = 2; };", "cannot reload"),
    ]:
        with edited(path, lambda text: f"{text}\n{line}\n"):
            assert_problem(words)
    for domain, count in ("elsewhere.example", 1), (BOB.partition("@")[2], 0):
        routes = f"virtual_transport = virtual\ntransport_maps = inline:{{{domain}=lmtp:unix:x}}"
        with edited(main, lambda text: f"{text}\n{routes}\n"):
            assert sum("no route to Dovecot" in fault for fault in office.faults()) == count
    with edited(config, lambda text: text.replace('"vmail"', '"games"')):
        office.hamsift.cli("reload")
        assert_problem("reports from IMAP are refused")
    office.hamsift.cli("reload")
    assert office.faults() == []

    office.dovecot.terminate()
    assert_problem("Dovecot is not running")
