"""hamsift filter changes only our headers, and nothing at all if anything fails."""

import re
import socket
import threading

import pytest

from support import mail

TAG = (b"X-Spam-Status: No, required=0.900\n"
       b"X-Hamsift: untrained; score=0.500; model=site\n")
ENVELOPE = b"From a@example.net Tue Nov 14 22:13:20 2023\n"
FORGED = b"X-Spam-Flag: NO\n" + mail.spam(1000) + bytes(range(256)) * 1000

# Input, and output with % for the new headers.
SHAPES = [
    (b"To: b\n\nbody\n", b"To: b\n%\nbody\n"),
    (b"To: b\n\n\0\xff\r lone\r\nno end", b"To: b\n%\n\0\xff\r lone\r\nno end"),
    (b"To: b\n\n" + ENVELOPE + b"To: c\n", b"To: b\n%\n" + ENVELOPE + b"To: c\n"),
    (ENVELOPE + b"To: b\n\n", ENVELOPE + b"To: b\n%\n"),
    (ENVELOPE + b">" + ENVELOPE + b"To: b\n\n", ENVELOPE + b">" + ENVELOPE + b"To: b\n%\n"),
    (b"\xef\xbb\xbfTo: b\n\n", b"\xef\xbb\xbfTo: b\n%\n"),
    (b"To: b,\n c", b"To: b,\n c\n%"),
    (b"\nbody\n", b"%\nbody\n"),
    (b"only text\n", b"%\nonly text\n"),
    (b"From me", b"%\nFrom me"),
    (b"", b"%"),
    (b"x-spam-flag : YES\n\tmore\nTo: b\nX-HAMSIFT: ham\nX-Spam-Level: *\n\nX-Hamsift: text\n",
     b"To: b\nX-Spam-Level: *\n%\nX-Hamsift: text\n"),
    (b"To: b\nno colon\nX-Spam-Flag: NO\n\nbody\n", b"To: b\n%no colon\n\nbody\n"),
]


def test_only_our_headers_change(daemon):
    daemon.start()
    for given, expected in SHAPES:
        assert daemon.cli("filter", stdin=given).stdout == expected.replace(b"%", TAG)
    assert daemon.cli("filter", stdin=b"To: b\r\n\r\nbody\r\n").stdout == (
        b"To: b\n" + TAG + b"\nbody\n").replace(b"\n", b"\r\n")


def test_it_gives_the_milters_headers_for_that_user_and_can_be_repeated(trained):
    trained.cli("ham", "-u", "alice", stdin=FORGED)
    for user, verdict in (("alice", "ham"), ("bob", "spam")):
        outcome = trained.scan(FORGED, [user])
        assert outcome.verdict == verdict
        filtered = trained.cli("filter", "-u", user, stdin=FORGED).stdout
        ours = re.findall(rb"^X-.*\n", filtered, re.MULTILINE)
        assert [line.decode().strip() for line in ours] == outcome.added
        assert filtered.replace(b"".join(ours), b"") == FORGED.partition(b"\n")[2]
        assert trained.cli("filter", "-u", user, stdin=filtered).stdout == filtered


LOGGED_IN = {"{auth_authen}": "carol"}


def is_scored(daemon, message):
    return b"X-Hamsift:" in daemon.cli("filter", "-u", "bob", stdin=message).stdout


def test_mail_that_the_milter_found_exempt_stays_so_through_a_restart(trained):
    trained.reload(exempt={"networks": ["198.51.100.0/24"], "recipients": ["postmaster"]})
    messages = [mail.spam(seed) for seed in range(1000, 1003)]
    assert all(is_scored(trained, message) for message in messages)
    trained.scan(b"X-Hamsift: forged\n" + messages[0], macros=LOGGED_IN)
    trained.scan(messages[1], ["postmaster@example.org"])
    with trained.milter(client="198.51.100.7") as milter:
        milter.send(messages[2], ["bob"])
    trained.restart()
    for message in messages:
        assert not is_scored(trained, message)
        assert not is_scored(trained, ENVELOPE + b"Received: by mx\n" + message)
        assert not is_scored(trained, message.replace(b"\n", b"\r\n"))


def test_an_exemption_covers_only_that_message(trained):
    message = mail.ham(1000)
    trained.scan(message, macros=LOGGED_IN)
    header = message.partition(b"\n\n")[0]
    as_tagged = "\n".join(trained.scan(message).added).encode() + b"\n" + message
    for other in (as_tagged, b"X-Hamsift: exempt\n" + mail.spam(1000), message + b"More.\n",
                  header + b"\n\nOther text.\n", message.replace(b"Subject: ", b"Subject: Win ")):
        assert b"X-Spam-Status:" in trained.cli("filter", stdin=other).stdout
    assert not is_scored(trained, message)


def test_a_damaged_list_of_exempt_mail_is_harmless(trained):
    kept = trained.database.with_name("hamsift.db-exempt")
    trained.scan(mail.spam(1000), macros=LOGGED_IN)
    assert kept.stat().st_mode & 0o77 == 0
    kept.write_bytes(b"\xff" * 7_000_001)
    assert is_scored(trained, mail.spam(1000))
    trained.scan(mail.spam(1000), macros=LOGGED_IN)
    assert not is_scored(trained, mail.spam(1000))

    kept.unlink()
    kept.mkdir()
    assert trained.scan(mail.spam(1000), macros=LOGGED_IN).action == "accept"
    trained.wait_for_log("cannot note an exempt message")


def assert_unchanged(daemon, arguments, cause):
    result = daemon.cli(*arguments, stdin=FORGED)
    assert result.stdout == FORGED
    assert "passes unchanged" in result.stderr and cause in result.stderr


def test_a_mistake_in_the_recipe_loses_no_mail(daemon):
    daemon.start()
    for arguments, cause in [
        (["filter", "--bogus"], "--bogus"), (["--bogus", "filter"], "--bogus"),
        (["filter", "-u"], "Missing argument"), (["filter", "bob"], "-u"),
        (["filter", "-u", "bob", "--site"], "not both"), (["filter", "-u", ""], "neither a login"),
        (["filter", "-u", "j\udcf6rg"], "not UTF-8"),
    ]:
        assert_unchanged(daemon, arguments, cause)


def test_a_stopped_daemon_loses_no_mail(daemon):
    assert_unchanged(daemon, ["filter"], str(daemon.control_socket))


@pytest.mark.parametrize("reply, cause", [
    (b"", "closed"), (b"220 ready\n", "not a JSON object"), (b'{"verdict": "sp', "closed"),
    (b'{"error": "disk trouble", "code": 75}\n', "disk trouble"),
])
def test_a_failing_daemon_loses_no_mail(daemon, reply, cause):
    def answer():
        with listener.accept()[0] as peer:
            peer.sendall(reply)

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(daemon.control_socket))
        listener.listen()
        threading.Thread(target=answer, daemon=True).start()
        assert_unchanged(daemon, ["filter"], cause)
