"""The Dovecot recipe, between real Postfix and a real IMAP client."""

import pytest

from support import mail
from support.dovecot import LOGINS, Dovecot, succeeded
from support.host import write
from support.programs import SOURCE, run
from support.site import crlf, recipe

ALICE, BOB = "alice@example.org", "bob@example.org"


class Office:
    """Virtual mailboxes, which Dovecot serves as the user vmail."""

    def __init__(self, site, dovecot=None, transport="virtual_transport", **settings):
        self.hamsift = site.start_hamsift(enable=["control"], **settings).train("--site")
        self.postfix = site.start_postfix(**{transport: Dovecot.LMTP})
        options = dict(dovecot or {})
        text = recipe("dovecot/hamsift.conf", options.pop("enable", ()))
        self.dovecot = site.start_dovecot("2.3", settings=text, **options)
        run("cp", "-r", SOURCE / "conf/dovecot", "/etc/dovecot/hamsift")
        run("sievec", "-c", "/etc/dovecot/dovecot.conf", "/etc/dovecot/hamsift")

    def send(self, message, *recipients):
        self.postfix.send(message, recipients)
        self.postfix.wait_until_idle()

    def transfer(self, user, *arguments):
        with self.dovecot.imap(user) as client:
            client.transfer(*arguments)

    def verdicts(self, user):
        """In the inbox, and in Junk."""
        with self.dovecot.imap(user) as client:
            return [[copy.verdict for copy in client.read_folder(folder)]
                    for folder in ("INBOX", "Junk")]

    def reports(self, user):
        [stats] = self.hamsift.json("stats", "-u", user)
        return {"spam": stats["spam_messages"], "ham": stats["ham_messages"]}


@pytest.fixture
def office(site):
    return Office(site)


def test_a_move_to_junk_sends_near_copies_there_for_that_user_alone(office):
    message = mail.ham(1000)
    office.send(message, BOB)
    office.transfer(BOB, "MOVE", "INBOX", "Junk")
    for user in (ALICE, BOB):
        office.send(mail.near_copy(message), user)
    assert office.verdicts(BOB) == [[], ["ham", "spam"]]
    assert office.verdicts(ALICE) == [["ham"], []]
    assert "Error" not in office.dovecot.log


def test_copying_and_appending_to_junk_report_spam(office):
    office.send(mail.ham(1000), BOB)
    office.transfer(BOB, "COPY", "INBOX", "Junk")
    assert office.reports(BOB) == {"spam": 1, "ham": 0}
    with office.dovecot.imap(BOB) as client:
        succeeded(client.append("Junk", None, None, crlf(mail.ham(1001))))
        succeeded(client.append("INBOX", None, None, crlf(mail.ham(1002))))
    assert office.reports(BOB) == {"spam": 2, "ham": 0}


def test_leaving_junk_reports_ham_except_for_the_trash(office):
    ham_after = {"Trash": 0, "Deleted Items": 0, "Junk.Old": 0, "INBOX": 1, "Archive": 2}
    for seed in range(len(ham_after)):
        office.send(mail.spam(1000 + seed), BOB)
    assert office.verdicts(BOB) == [[], ["spam"] * len(ham_after)]
    for target, ham in ham_after.items():
        office.transfer(BOB, "MOVE", "Junk", target)
        assert office.reports(BOB) == {"spam": 0, "ham": ham}, target


def test_moving_back_relabels_and_other_moves_report_nothing(office):
    office.send(mail.ham(1000), BOB)
    office.transfer(BOB, "MOVE", "INBOX", "Archive")
    assert office.reports(BOB) == {"spam": 0, "ham": 0}
    office.transfer(BOB, "MOVE", "Archive", "Junk")
    office.transfer(BOB, "MOVE", "Junk", "INBOX")
    assert office.reports(BOB) == {"spam": 0, "ham": 1}


def test_a_failed_report_is_logged_and_the_move_stands(office):
    office.send(mail.ham(1000), BOB)
    office.hamsift.stop()
    office.transfer(BOB, "MOVE", "INBOX", "Junk")
    office.dovecot.wait_for_log("/run/hamsift/control.sock")
    assert office.verdicts(BOB) == [[], ["ham"]]


def test_logins_report_for_themselves_without_being_trusted(site):
    office = Office(site, {"users": LOGINS}, "mailbox_transport")
    office.send(mail.ham(1000), "bob@mx.example.org")
    office.transfer("bob", "MOVE", "INBOX", "Junk")
    office.send(mail.near_copy(mail.ham(1000)), "bob@mx.example.org")
    assert office.verdicts("bob") == [[], ["ham", "spam"]]


def test_a_users_own_script_cannot_report_for_another(office):
    office.send(mail.ham(1000), ALICE)
    write("/srv/vmail/alice/.dovecot.sieve",
          f'require "vnd.dovecot.pipe"; pipe "hamsift" ["spam", "-u", "{BOB}"];\n')
    office.send(mail.ham(1001), ALICE)
    assert office.verdicts(ALICE) == [["ham", "ham"], []]
    assert office.reports(BOB) == {"spam": 0, "ham": 0}


def test_filtering_at_delivery_gives_each_recipient_their_own_verdict(site):
    office = Office(site, {"enable": ["sieve_before", "sieve_before2"]})
    office.hamsift.cli("spam", "-u", BOB, stdin=mail.ham(1000))
    office.send(mail.ham(1000), ALICE, BOB)
    assert office.verdicts(ALICE) == [["ham"], []]
    assert office.verdicts(BOB) == [[], ["spam"]]

    office.hamsift.stop()
    office.send(mail.ham(1001), BOB)
    with office.dovecot.imap(BOB) as client:
        [copy] = client.read_folder("INBOX")
    assert copy.content.endswith(crlf(mail.ham(1001)))
