"""What must hold behind real Postfix and real Sendmail alike."""

import smtplib

import pytest

from support import mail
from support.site import SENDER, crlf

ALICE, BOB, CAROL = "alice@example.org", "bob@example.org", "carol@example.org"
OUR_HEADERS = (b"X-Spam-Flag:", b"X-Spam-Status:", b"X-Hamsift:")
FORGED = ("X-Hamsift: forged 1", "x-spam-flag: forged 2", "X-Spam-Flag: forged 3", "X-Other: kept",
          "X-SPAM-STATUS: forged 4,\n folded forged", "X-HAMSIFT: forged 5",
          "X-Spam-Status: forged 6", "X-Spam-Flag: forged 7", "x-hamsift: forged 8")


@pytest.fixture(params=["postfix", "sendmail"])
def mta(site, request):
    return getattr(site, f"start_{request.param}")()


@pytest.fixture
def hamsift(site):
    return site.start_hamsift().train("--site")


def test_tags_spam_and_ham_and_changes_nothing_else(mta, hamsift):
    sent = [mail.spam(1000), mail.ham(1000, headers=["X-Folded: one\n\ttwo"])]
    mta.send(sent[0], [ALICE])
    mta.send(sent[1], [BOB])
    [spam], [ham] = mta.delivered("alice"), mta.delivered("bob")

    assert (spam.verdict, spam.headers("X-Spam-Flag")) == ("spam", ["YES"])
    assert (ham.verdict, ham.headers("X-Spam-Flag")) == ("ham", [])
    assert spam.headers("X-Spam-Status")[0].startswith("Yes, score=")
    assert ham.headers("X-Spam-Status")[0].startswith("No, score=")
    for original, copy in zip(sent, (spam, ham)):
        lines = copy.content.splitlines(keepends=True)
        assert original in b"".join(line for line in lines if not line.startswith(OUR_HEADERS))


def test_a_delivered_copy_corrects_one_user_for_good(mta, hamsift):
    message = mail.ham(1000)
    mta.send(message, [BOB])
    [copy] = mta.delivered("bob")
    assert copy.verdict == "ham"
    [report] = hamsift.json("spam", "-u", BOB, copy.path)
    assert report["result"] == "learned"
    [repeat] = hamsift.json("spam", "-u", BOB, stdin=message)
    assert repeat["result"] == "unchanged", "delivery must not change a message's identity"

    for _ in range(2):
        mta.send(message, [BOB])
        mta.send(message, [ALICE])
        hamsift.restart()
    assert [copy.verdict for copy in mta.delivered("bob")] == ["ham", "spam", "spam"]
    assert [copy.verdict for copy in mta.delivered("alice")] == ["ham", "ham"]


@pytest.mark.parametrize("exempt", [[], ["bob"]], ids=["scored", "exempt"])
def test_removes_forged_headers(site, mta, exempt):
    site.start_hamsift(exempt={"recipients": exempt})
    mta.send(mail.ham(1000, headers=FORGED), [BOB])
    [copy] = mta.delivered("bob")
    assert b"forged" not in copy.content
    assert copy.headers("X-Other") == ["kept"]
    assert len(copy.headers("X-Hamsift")) == (0 if exempt else 1)


def test_one_connection_carries_many_messages_and_resets(mta, hamsift):
    with mta.smtp() as client:
        client.sendmail(SENDER, [ALICE], crlf(mail.message(mail.GTUBE, headers=FORGED)))
        hamsift.cli("ham", "-u", CAROL, stdin=mail.spam(1000))
        # Were Carol still a recipient after RSET, her milder verdict would win.
        client.mail(SENDER)
        client.rcpt(CAROL)
        client.rset()
        client.sendmail(SENDER, [ALICE], crlf(mail.spam(1000)))
        client.sendmail(SENDER, [BOB], crlf(mail.ham(1000)))
    assert [copy.verdict for copy in mta.delivered("alice")] == ["spam", "spam"]
    assert [copy.verdict for copy in mta.delivered("bob")] == ["ham"]
    assert not mta.delivered("carol")


def test_tags_an_empty_body(mta, hamsift):
    mta.send(mail.message(""), [BOB])
    [copy] = mta.delivered("bob")
    assert copy.verdict in ("ham", "unsure")


@pytest.mark.parametrize("action, code", [("reject", 5), ("tempfail", 4)])
def test_refuses_the_worst_mail_when_told_to(site, mta, action, code):
    site.start_hamsift(action={"type": action}).train("--site")
    with pytest.raises(smtplib.SMTPDataError) as refusal:
        mta.send(mail.message(mail.GTUBE), [ALICE, BOB])
    assert refusal.value.smtp_code // 100 == code
    mta.send(mail.ham(1000), [BOB])
    assert [copy.verdict for copy in mta.delivered("bob")] == ["ham"]
    assert not mta.delivered("alice")


def test_quarantines_the_worst_mail_when_told_to(site, mta):
    site.start_hamsift(action={"type": "quarantine"})
    mta.send(mail.message(mail.GTUBE), [BOB])
    assert not mta.delivered("bob")
    [held] = mta.quarantined()
    assert b"X-Spam-Flag: YES" in held.read_bytes()


def test_several_recipients_share_the_mildest_verdict(site, mta):
    hamsift = site.start_hamsift(action={"type": "reject", "threshold": 0.9}).train("--site")
    message = mail.ham(1000)
    for user in (BOB, CAROL):
        hamsift.cli("spam", "-u", user, stdin=message)
    mta.send(message, [ALICE, BOB])
    mta.send(message, [BOB, ALICE])
    with pytest.raises(smtplib.SMTPDataError):
        mta.send(message, [BOB, CAROL])

    copies = mta.delivered("alice") + mta.delivered("bob")
    assert [copy.verdict for copy in copies] == ["ham"] * 4
    assert len({copy.headers("X-Hamsift")[0] for copy in copies}) == 1
    assert not any(b"alice@example.org" in copy.content for copy in mta.delivered("bob"))


def test_an_exempt_recipient_neither_shields_the_others_nor_loses_mail(site, mta):
    site.start_hamsift(action={"type": "reject"}, exempt={"recipients": ["alice"]})
    mta.send(mail.message(mail.GTUBE), [ALICE, BOB])
    assert [copy.verdict for copy in mta.delivered("bob")] == ["spam"]
    assert len(mta.delivered("alice")) == 1


def test_filter_knows_the_delivered_copy_of_exempt_mail(site, mta):
    hamsift = site.start_hamsift(exempt={"networks": ["127.0.0.0/8"]})
    mta.send(mail.message(f"{mail.GTUBE}\n.\nFrom here\n{'long' * 1000}\n"), [BOB])
    [copy] = mta.delivered("bob")
    assert hamsift.cli("filter", "-u", BOB, stdin=copy.content).stdout == copy.content


def test_logs_the_servers_queue_id(mta, hamsift):
    mta.send(mail.spam(1000), [BOB])
    [copy] = mta.delivered("bob")
    queue_id = copy.headers("Received")[0].split(" id ")[1].split()[0].rstrip(";")
    hamsift.wait_for_log(f"{queue_id}: verdict=spam")


def test_mail_flows_while_hamsift_is_down(mta):
    mta.send(mail.spam(1000), [BOB])
    [copy] = mta.delivered("bob")
    assert not copy.headers("X-Hamsift")
