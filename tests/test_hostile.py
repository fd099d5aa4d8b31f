"""Mail of 10 MB that crashes or stalls ordinary parsers, through both sockets.

tests/unit/text_limits.c checks the tokens that such mail gives.
"""

import contextlib
import itertools
import random
import resource
import struct

import pytest

from support import mail
from support.control import Control, request
from support.packets import as_packets
from support.programs import wait_for
from support.watch import assert_scans_rightly, is_sanitized, megabytes

SIZE = 10_000_000
FIELD_SIZE = 1_000_000  # the most that a packet of the milter protocol holds
HTML = b"Content-Type: text/html\n\n"
MIXED = b"Content-Type: multipart/mixed; boundary=b\n\n"
VERDICTS = {"spam", "ham", "unsure"}


def flood(unit, size=SIZE):
    return unit * (size // len(unit))


def long_fields(start, unit):
    return (start + flood(unit, FIELD_SIZE) + b"\n") * (SIZE // FIELD_SIZE)


def numbered(pattern, size=SIZE):
    return b"".join(pattern % {b"n": n} for n in range(size // len(pattern % {b"n": 0xfffff})))


def random_words(size):
    alphabet = b"abcdefghijklmnopqrstuvwxyz      " * 8
    return random.Random(1).randbytes(size).translate(alphabet)


def typed(media_type, body):
    return b"Content-Type: " + media_type + b"\n\n" + body


ROWS = {
    "nested groups": lambda: long_fields(b"To: ", b"a:"),
    "nested groups in an attached message":
        lambda: b"Content-Type: message/rfc822\n\nTo: " + flood(b"a:"),
    "addresses": lambda: long_fields(b"To: ", b"a,"),
    "open encoded words in Subject": lambda: long_fields(b"Subject: ", b"=?utf-8?q?"),
    "open encoded words in Content-Type":
        lambda: long_fields(b"Content-Type: text/plain; name=", b"=?a?b?"),
    "parts": lambda: MIXED + flood(b"--b\n\na\n"),
    "headers": lambda: flood(b"A: b\n"),
    "nested multiparts":
        lambda: numbered(b"Content-Type: multipart/mixed; boundary=%(n)x\n\n--%(n)x\n"),
    "nested messages": lambda: flood(b"Content-Type: message/rfc822\n\n"),
    "attributes": lambda: HTML + b"<p " + numbered(b"a%(n)x=b ") + b">",
    "open tags and stray end tags":
        lambda: HTML + flood(b"<b>", SIZE // 2) + flood(b"</i>", SIZE // 2),
    "combining marks":
        lambda: b"Content-Type: text/plain; charset=utf-8\n\na" + flood("\u0316\u0301".encode()),
    "open comments in Content-Type": lambda: MIXED + flood(
        b"--b\nContent-Type: a/b; " + flood(b"x=(", 16_000) + b"\n\n"),
    "nested comments in Content-Type": lambda: MIXED + flood(
        b"--b\nContent-Type: a/b; " + flood(b"(", 16_000) + b"\n\n"),
    "sections of a file name": lambda: MIXED + flood(
        b"--b\nContent-Type: a/b" + numbered(b";name*%(n)d*=%%41", 16_000) + b"\n\n"),
    "calendar lines":
        lambda: typed(b"text/calendar", b"BEGIN:VEVENT\n" + flood(b'A;"\n SUMMARY:<')),
    "open sections in SVG": lambda: typed(b"image/svg+xml", flood(b"<a:script/><!--<![CDATA[]")),
    "open encoded words in a report": lambda: typed(b"message/delivery-status", flood(b" =?a?b\n")),
    "redirects": lambda: HTML + b"<a href=//a.b/" + flood(b"url=www.%2525http:aHR0c0dH/amp/s/"),
    "odd hosts": lambda: HTML + numbered("<a href=//\ufdfa\u4e00%(n)x\u0316\u0301>".encode()),
    "spaced and flag letters":
        lambda: typed(b"text/plain", flood("\U0001f1ff\U0001f1fc".encode(), SIZE // 2)
                      + flood(b"a ", SIZE // 2)),
    "distinct words": lambda: b"Subject: words\n\n" + random_words(SIZE),
}


def begin(milter, packets):
    milter.begin(b"", [mail.RECIPIENT])
    milter.socket.sendall(packets)


def assert_peak_below(daemon, limit):
    assert is_sanitized() or megabytes(daemon) < limit


@pytest.mark.parametrize("row", ROWS)
@pytest.mark.memory
def test_gets_a_verdict_in_little_memory(trained, row):
    message = ROWS[row]()
    with trained.milter() as milter:
        # libmilter takes seconds over two million packets, and Postfix sends no such number.
        begin(milter, as_packets(message[:SIZE // 20] if row == "headers" else message))
        assert milter.finish().verdict in VERDICTS
    with Control(trained) as control:
        assert control.ask("check", message, site=True)["verdict"] in VERDICTS
        assert control.ask("spam", message, user="bob")["result"] == "learned"
    assert_peak_below(trained, 100)


@pytest.mark.memory
def test_one_field_of_10_mb_on_the_control_socket(trained):
    [reply] = trained.json("check", "--site", stdin=b"To: " + flood(b"a:") + b"\n\nbody")
    assert reply["verdict"] in VERDICTS
    assert_peak_below(trained, 100)


def test_size_neither_skips_the_filter_nor_condemns(trained):
    padding = flood(b" " * 75 + b"\n")
    assert trained.scan(mail.spam(1000) + padding).verdict == "spam"
    assert trained.scan(mail.ham(1000) + padding).verdict == "ham"


def test_thousands_of_forged_headers_all_go(trained):
    with trained.milter() as milter:
        begin(milter, as_packets(b"X-Spam-Flag: NO\n" * 20_000 + b"\nbody"))
        milter.write(b"E")
        edits = list(itertools.takewhile(lambda edit: edit[0] == b"m", iter(milter.read, None)))
    assert [int.from_bytes(data[:4], "big") for _, data in edits] == list(range(20_000, 0, -1))


@pytest.fixture
def many_descriptors():
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 4096)), hard))


@pytest.mark.parametrize("socket", ["milter", "control"])
@pytest.mark.memory
def test_500_at_once(trained, many_descriptors, socket):
    """Each is large enough to fill all that a message may hold, and all end together."""
    size = 20_000 if is_sanitized() else 600_000
    messages = [b"Subject: words\n\n" + random_words(size), HTML + flood(b"<b></i>text ", size),
                MIXED + flood(b"--b\n\n" + b"some text " * 400 + b"\n", size)]
    with contextlib.ExitStack() as stack:
        if socket == "milter":
            peers = [stack.enter_context(trained.milter()) for _ in range(500)]
            for peer, packets in zip(peers, itertools.cycle(map(as_packets, messages))):
                begin(peer, packets)
            assert_scans_rightly(trained)
            for peer in peers:
                peer.write(b"E")
            assert all(peer.read()[0] == b"h" for peer in peers)
        else:
            peers = [stack.enter_context(Control(trained)) for _ in range(500)]
            for peer, message in zip(peers, itertools.cycle(messages)):
                peer.write(request("check", message + b"\n", site=True)[:-1])
            assert_scans_rightly(trained)
            for peer in peers:
                peer.write(b"\n")
            assert all(peer.read()["verdict"] in VERDICTS for peer in peers)
    assert_peak_below(trained, 500)


def test_connections_past_the_limit_are_refused_at_once(trained, many_descriptors):
    def is_served():
        with contextlib.suppress(ConnectionError, struct.error):
            return trained.scan(mail.spam(1000)).verdict == "spam"

    with contextlib.ExitStack() as stack:
        peers = [stack.enter_context(trained.milter()) for _ in range(1000)]
        assert not is_served()
        assert "refused a milter connection: 1000 are open" in trained.log
        assert peers[0].send(mail.spam(1000), [mail.RECIPIENT]).verdict == "spam"
    wait_for(is_served, "room for a connection")
