"""What hamsiftd does to a message on the milter socket."""

import contextlib
import re
import struct

import pytest

from support import mail
from support.milter import connect, split_message
from support.programs import wait_for
from support.watch import assert_scans_rightly, descriptors

OURS = (b"x-spam-flag", b"x-spam-status", b"x-hamsift")
FORGED = ["X-Spam-Flag: NO", "x-spam-flag: forged", "X-SPAM-STATUS: forged", "Comments: kept",
          "X-Hamsift: forged", "X-Spam-Flag: forged\n\tand folded", "x-HamSift:forged"]


def test_adds_its_headers_and_changes_nothing_else(trained):
    spam, ham = trained.scan(mail.spam(1000)), trained.scan(mail.ham(1000))
    assert spam.added == [
        "X-Spam-Flag: YES", f"X-Spam-Status: Yes, score={spam.score:.3f} required=0.900",
        f"X-Hamsift: spam; score={spam.score:.3f}; model=site"]
    assert ham.added == [f"X-Spam-Status: No, score={ham.score:.3f} required=0.900",
                         f"X-Hamsift: ham; score={ham.score:.3f}; model=site"]
    assert ham.fields[:-2] == split_message(mail.ham(1000))[0]
    assert (ham.action, ham.recipients) == ("accept", [f"<{mail.RECIPIENT}>"])


def test_scores_as_the_control_socket_does(trained):
    own_hop = b"Received: from client.example.net (client.example.net [192.0.2.1]) by mx\n"
    for message in map(mail.newsletter, range(5)):
        [checked] = trained.json("check", "--site", stdin=own_hop + message)
        assert trained.scan(message).score == round(checked["score"], 3)


@pytest.mark.parametrize("case, verdict, count", [
    ("scored", "spam", 3), ("exempt", None, 0), ("failed", "unscanned", 2)])
def test_removes_every_forged_header(daemon, case, verdict, count):
    if case == "failed":
        daemon.database.mkdir()
    macros = {"{auth_authen}": "alice"} if case == "exempt" else None
    body = mail.GTUBE if case == "scored" else "hello"
    outcome = daemon.start().scan(mail.message(body, headers=FORGED), macros=macros)
    ours = [value for name, value in outcome.fields if name.lower() in OURS]
    assert (outcome.verdict, len(ours), len(outcome.added)) == (verdict, count, count)
    assert outcome.headers("Comments") == ["kept"]


def test_is_untrained_until_site_and_user_together_have_enough_of_each(daemon):
    daemon.start().train("--site", count=10).train("-u", mail.RECIPIENT, count=9)
    daemon.cli("spam", "-u", mail.RECIPIENT, stdin=mail.spam(50))
    outcome = daemon.scan(mail.spam(1))
    assert (outcome.verdict, outcome.headers("X-Spam-Flag")) == ("untrained", [])
    assert daemon.scan(mail.message(mail.GTUBE)).verdict == "spam"
    daemon.cli("ham", "-u", mail.RECIPIENT, stdin=mail.ham(50))
    assert daemon.scan(mail.spam(1)).verdict == "spam"
    assert daemon.scan(mail.spam(1), ["ann@example.org"]).verdict == "untrained"


def test_messages_on_one_connection_leave_nothing_to_the_next(trained):
    alone = trained.scan(mail.ham(1000)).added
    tainted = mail.message(mail.GTUBE, headers=FORGED)
    with trained.milter() as milter:
        milter.abort()
        assert milter.send(tainted, [mail.RECIPIENT]).verdict == "spam"
        assert milter.send(mail.ham(1000), [mail.RECIPIENT]).added == alone
        milter.begin(tainted, [mail.RECIPIENT], macros={"{auth_authen}": "alice"})
        milter.abort()
        again = milter.send(mail.ham(1000), [mail.RECIPIENT], macros={"{mail_host}": "example.net"})
        assert again.added == alone
        milter.begin(tainted, [mail.RECIPIENT])
        assert milter.send(mail.ham(1000), [mail.RECIPIENT]).added == alone


def test_odd_messages_and_envelopes_get_a_verdict(trained):
    verdicts = {"spam", "ham", "unsure"}
    with trained.milter(client=None) as milter:
        for message in (b"", b"Subject: no body\n", b"\nno header\n", b"A:\n\n\0\xff\0",
                        mail.spam(1000, headers=["References: " + "<a@example.net> " * 6400])):
            assert milter.send(message, [mail.RECIPIENT], queue_id=None).verdict in verdicts
        for recipients in (["<>"], ["x" * 5000 + "@example.org"], ["\x1b\n@\x7f"]):
            assert milter.send(mail.spam(1000), recipients, sender="").verdict == "spam"
    assert "NOQUEUE: verdict=" in trained.log


def test_recipients_past_the_limit_prevent_a_rejection(daemon):
    daemon.start(action={"type": "reject"})
    recipients = [f"user{number}@example.org" for number in range(5001)]
    assert daemon.scan(mail.message(mail.GTUBE), recipients[:5000]).action == "reject"
    outcome = daemon.scan(mail.message(mail.GTUBE), recipients)
    assert (outcome.action, outcome.verdict) == ("accept", "spam")


def test_asks_for_no_replies_but_only_if_they_are_on_offer(trained):
    no_header_or_body_reply = 0x80 | 0x80000
    with trained.milter() as milter:
        assert milter.steps & no_header_or_body_reply == no_header_or_body_reply
    with trained.milter(actions=0x11, steps=0x7F) as milter:
        assert (milter.actions, milter.steps & ~0x7F) == (0x11, 0)
        assert milter.send(mail.spam(1000), [mail.RECIPIENT]).verdict == "spam"


def test_scanning_writes_nothing(trained):
    def state():
        return [(path.name, path.stat().st_mtime_ns)
                for path in sorted(trained.database.parent.glob("hamsift.db*"))
                if not path.name.endswith("-shm")]

    trained.restart()
    before = state()
    assert_scans_rightly(trained)
    assert state() == before


def test_logs_one_line_for_each_message_and_no_other_mail_text_than_its_id(trained):
    earlier = len(trained.log)
    outcome = trained.scan(mail.spam(1000), queue_id="7C3E1")
    assert re.fullmatch(rf"\S+ hamsiftd: 7C3E1: verdict=spam score={outcome.score:.3f} model=site "
                        r"time=\d+\.\d\dms user=bob@example.org message-id=<1000\.\S+>\n",
                        trained.log[earlier:])


def test_a_queue_id_cannot_forge_a_log_line(daemon):
    earlier = len(daemon.start().log)
    daemon.scan(mail.ham(0), queue_id="A\n<2>B: verdict=ham\r\x1b[2J")
    [line] = daemon.log[earlier:].splitlines()
    assert line.isprintable() and r"A\x0a<2>B" in line


@pytest.mark.concurrent
def test_broken_connections_harm_nobody_and_leave_nothing_open(trained):
    assert_scans_rightly(trained)
    usual = descriptors(trained)
    for garbage in (b"", b"GET / HTTP/1.0\r\n\r\n", struct.pack(">I", 2**31) + b"O", b"\0\0\0\1E"):
        with contextlib.closing(connect(trained.milter_socket)) as peer:
            peer.sendall(garbage)
    for _ in range(20):
        with trained.milter() as milter:
            milter.begin(mail.spam(1), [mail.RECIPIENT])
    assert_scans_rightly(trained)
    wait_for(lambda: descriptors(trained) <= usual, "the connections to close")
