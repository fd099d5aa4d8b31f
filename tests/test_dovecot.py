"""What the Dovecot recipe does, between real Postfix and a real IMAP client."""

import threading
import time

import pytest

from support import mail
from support.dovecot import LOGINS, Dovecot, succeeded
from support.host import write
from support.office import ALICE, BOB, CAROL, Office
from support.programs import run
from support.site import crlf


@pytest.fixture
def office(site, dovecot_version):
    return Office(site, dovecot_version).set_up()


def give_script(user, text):
    write(f"/srv/vmail/{user}/.dovecot.sieve", text)
    run("chown", "-R", "vmail:", "/srv/vmail")


def test_a_move_to_junk_changes_the_verdict_for_that_recipient_alone(office):
    message = mail.ham(1000)
    office.send(message, BOB)
    office.transfer(BOB, "MOVE", "INBOX", "Junk")
    office.send(mail.near_copy(message), ALICE, BOB)
    assert office.verdicts(BOB) == [[], ["ham", "spam"]]
    assert office.verdicts(ALICE) == [["ham"], []]
    assert b'"source":"move"' in office.hamsift.cli("export", "-u", BOB).stdout.replace(b" ", b"")
    assert "Error" not in office.dovecot.log
    assert office.dovecot.log.count("Warning") == office.dovecot.log.count("Warning: SIGHUP")


def test_leaving_junk_reports_ham_only_when_there_is_no_doubt(office):
    in_doubt = ["Trash", "Trash.2026", "Deleted Items", "Papierkorb", "Bin", "Spam", "Junk E-mail",
                "Gel&APY-schte Elemente", "Corbeille", "Junk.Old", "Old spam", "Sent", "Drafts"]
    rescues = ["INBOX", "Archive", "Projects.-x $(id) 'a'"]
    for seed in range(len(rescues)):
        office.send(mail.spam(1000 + seed), BOB)
    for target in in_doubt:
        office.transfer(BOB, "COPY", "Junk", target)
        assert office.reports(BOB) == {"spam": 0, "ham": 0}, target
    for count, target in enumerate(rescues, 1):
        office.transfer(BOB, "MOVE", "Junk", target)
        assert office.reports(BOB) == {"spam": 0, "ham": count}, target
    assert "Error" not in office.dovecot.log


OTHERS_FOLDERS = {
    "2.3": "namespace team {\n  type = public\n  prefix = Team.\n  separator = .\n"
           "  location = maildir:/srv/vmail/team\n}\n",
    "2.4": "namespace team {\n  type = public\n  prefix = Team.\n  separator = .\n"
           "  mail_driver = maildir\n  mail_path = /srv/vmail/team\n}\n",
}


def test_spam_that_is_shown_to_others_is_not_reported_as_ham(site, dovecot_version):
    office = Office(site, dovecot_version, settings=OTHERS_FOLDERS).set_up()
    office.send(mail.spam(1000), BOB)
    for target, ham in ("Team.Reports", 0), ("Teamwork", 1):
        office.transfer(BOB, "COPY", "Junk", target)
        assert office.reports(BOB) == {"spam": 0, "ham": ham}, target


def test_a_clients_own_junk_folder_counts_and_other_moves_do_not(office):
    office.send(mail.ham(1000), BOB)
    for source, target, spam, ham in [
        ("INBOX", "Archive", 0, 0), ("Archive", "Not spam", 0, 0),
        ("Not spam", "Junk E-mail", 1, 0), ("Junk E-mail", "Trash", 1, 0), ("Trash", "INBOX", 1, 0),
        ("INBOX", "Courrier ind&AOk-sirable", 1, 0), ("Courrier ind&AOk-sirable", "INBOX", 0, 1),
    ]:
        office.transfer(BOB, "MOVE", source, target)
        assert office.reports(BOB) == {"spam": spam, "ham": ham}, target


def test_an_upload_to_junk_counts_only_for_mail_that_was_delivered_as_good(office):
    office.send(mail.ham(1000), BOB)
    office.send(mail.spam(1000), BOB)
    with office.dovecot.imap(BOB) as client:
        [missed], [caught] = client.read_folder("INBOX"), client.read_folder("Junk")
        for folder, content in [("Junk", crlf(mail.ham(1001))), ("Junk", caught.content),
                                ("INBOX", caught.content), ("INBOX", missed.content)]:
            succeeded(client.append(folder, None, None, content))
        assert office.reports(BOB) == {"spam": 0, "ham": 0}
        succeeded(client.append("Junk", None, None, missed.content))
    assert office.reports(BOB) == {"spam": 1, "ham": 0}


def test_a_report_waits_out_a_restart(office):
    office.send(mail.ham(1000), BOB)
    office.hamsift.stop()
    with office.dovecot.imap(BOB) as client:
        mover = threading.Thread(target=client.transfer, args=("MOVE", "INBOX", "Junk"))
        mover.start()
        time.sleep(0.3)
        office.hamsift.start()
        mover.join()
    assert office.reports(BOB) == {"spam": 1, "ham": 0}


def test_mail_and_moves_go_on_without_the_daemon_and_without_the_package(office):
    office.hamsift.stop()
    run("touch", "--date=yesterday", "/run/hamsift")
    for count, seed in enumerate((1000, 1001), 1):
        errors = office.dovecot.log.count("Error")
        office.send(mail.spam(seed), BOB)
        assert office.read(BOB, "INBOX")[0].content.endswith(crlf(mail.spam(seed)))
        office.transfer(BOB, "MOVE", "INBOX", "Junk")
        assert office.verdicts(BOB) == [[], [None] * count]
        office.dovecot.wait_for_log("/run/hamsift/control.sock", 2)
        run("rm", "-rf", "/usr/bin/hamsift", "/usr/share/hamsift")
    assert office.dovecot.log.count("Error") == errors


def test_exempt_mail_stays_exempt_and_nobody_can_claim_that(site, dovecot_version):
    office = Office(site, dovecot_version, hamsift={"exempt": {"recipients": ["carol"]}}).set_up()
    message = mail.message(f"{mail.GTUBE}\n{'long' * 1000}\n")
    office.send(message, BOB, login="alice")
    assert office.verdicts(BOB) == [[None], []]

    [exempt] = office.read(BOB, "INBOX")
    office.send(message, BOB)
    office.send(exempt.content, ALICE)
    header = exempt.content.partition(b"Received:")[2].partition(b"\r\n\r\n")[0]
    run("/usr/sbin/sendmail", BOB, stdin=b"Received:%s\n\n%s" % (header, mail.GTUBE.encode()))
    office.send(mail.spam(1000), BOB, CAROL)
    assert office.verdicts(BOB) == [[None], ["spam"] * 3]
    assert office.verdicts(ALICE) == [[], ["spam"]]
    assert office.verdicts(CAROL) == [[None], []]


def test_a_mailbox_goes_through_no_aliases(site, dovecot_version):
    write("/etc/virtual", f"@example.org {ALICE}\n")
    settings = {"users": {"virtual": ["/etc/virtual"]}}
    office = Office(site, dovecot_version, hamsift=settings).set_up()
    office.send(mail.ham(1000), BOB)
    office.transfer(BOB, "MOVE", "INBOX", "Junk")
    assert (office.reports(BOB)["spam"], office.reports(ALICE)["spam"]) == (1, 0)
    office.send(mail.near_copy(mail.ham(1000)), BOB)
    assert office.verdicts(BOB) == [[], ["ham", "spam"]]


def test_logins_report_for_themselves_without_being_trusted(site, dovecot_version):
    office = Office(site, dovecot_version, {"mailbox_transport": Dovecot.LMTP}, users=LOGINS)
    config = office.hamsift.config.read_text()
    office.set_up()
    office.send(mail.ham(1000), "bob@mx.example.org")
    office.transfer("bob", "MOVE", "INBOX", "Junk")
    office.send(mail.near_copy(mail.ham(1000)), "bob@mx.example.org")
    assert office.verdicts("bob") == [[], ["ham", "spam"]]
    assert office.hamsift.config.read_text() == config
    assert office.faults() == []


def test_delivery_by_dovecot_lda(office):
    run("/usr/lib/dovecot/dovecot-lda", "-d", BOB, stdin=mail.spam(1000))
    assert office.verdicts(BOB) == [[], ["spam"]]


def test_a_users_rule_comes_before_junk_and_no_vacation_reply_answers_spam(site, dovecot_version):
    office = Office(site, dovecot_version, settings="submission_host = 127.0.0.1:25\n").set_up()
    give_script("bob", 'require ["fileinto", "vacation"]; vacation :days 1 "Away";\n'
                       'if header :is "Subject" "Wanted" { fileinto "INBOX"; }\n')
    office.send(mail.message(mail.GTUBE, subject="Wanted", to=BOB), BOB)
    office.send(mail.message(mail.GTUBE, to=BOB, seed=1), BOB)
    assert office.verdicts(BOB) == [["spam"], ["spam"]]
    assert office.dovecot.log.count("discarding vacation response") == 2
    office.send(mail.ham(1000, to=BOB), BOB)
    office.dovecot.wait_for_log("sent vacation response")


def test_a_users_own_script_cannot_run_the_hook(office):
    office.send(mail.ham(1000), ALICE)
    give_script("alice", 'require "vnd.dovecot.pipe";\n'
                         'pipe "hamsift-hook" ["moved", "a", "Junk"];\n')
    office.send(mail.ham(1001), ALICE)
    assert office.verdicts(ALICE) == [["ham", "ham"], []]
    assert office.reports(ALICE) == {"spam": 0, "ham": 0}


SPAMTEST = {
    "2.3": """plugin {
  sieve_extensions = +spamtest
  sieve_spamtest_status_type = score
  sieve_spamtest_status_header = X-Spam-Status: .*score=([0-9.]+)
  sieve_spamtest_max_value = 1
}
""",
    "2.4": """sieve_extensions {
  spamtest = yes
}
sieve_spamtest_status_header = X-Spam-Status: .*score=([0-9.]+)
sieve_spamtest_score_max_value = 1
""",
}


def test_spamtest_reads_untrained_mail_as_not_tested(site, dovecot_version):
    office = Office(site, dovecot_version, settings=SPAMTEST).set_up()
    give_script("bob", 'require ["spamtest", "fileinto", "mailbox", "variables"];\n'
                       'if spamtest :matches "*" { fileinto :create "Level ${1}"; }\n')
    office.send(mail.ham(1000), BOB)
    office.send(mail.message(mail.GTUBE), BOB)
    office.hamsift.cli("reset", "--site", "--yes")
    office.send(mail.ham(1001), BOB)
    assert [[copy.verdict for copy in office.read(BOB, f"Level {level}")] for level in (0, 1, 10)
            ] == [["untrained"], ["ham"], ["spam"]]
