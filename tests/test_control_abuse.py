"""Clients that misuse the control socket get an error, and hold up nobody else."""

import contextlib
import itertools
import json
import socket
import subprocess
import time

import pytest

from support import mail
from support.control import Control, import_records, record, request
from support.programs import wait_for
from support.watch import (assert_scans_rightly, descriptors, is_sanitized, meanwhile, megabytes,
                           metrics, report_counts)

EVIL = "x\x1b]0;title\x07\x1b[2J\r\n<2>forged: yes\u202e\u009b"

BROKEN_FRAMES = [
    (b"\n", 76, "not a JSON object"),
    (b"GET / HTTP/1.0\r\n\r\n", 76, "not a JSON object"),
    (b"[1]\n", 76, "not a JSON object"),
    (b"\0\xff\xfe\n", 76, "not a JSON object"),
    (b"[" * 4000 + b"\n", 76, "not a JSON object"),
    (b'{"version":1,"command":"stats","user":"a","user":"b"}\n', 76, "not a JSON object"),
    (b'{"version":1,"command":"stats","user":"a\\u0000b"}\n', 76, "not a JSON object"),
    (b"x" * 5000, 76, "longer than the limit of 4096"),
    (b'{"command":"stats"}\n', 76, "speaks version 1"),
    (request("stats", version=2), 76, "speaks version 1"),
    (request("check", size=-1), 76, '"size"'),
    (request("check", size="9"), 76, '"size"'),
    (request("check", size=2**62), 65, "larger than the limit"),
]


def assert_serves_others(daemon, number=0):
    assert_scans_rightly(daemon)
    assert daemon.json("ham", "-u", "ann", stdin=mail.ham(number))[0]["result"] == "learned"


def test_a_broken_frame_gets_its_cause_and_ends_the_connection(trained):
    for frame, code, cause in BROKEN_FRAMES:
        with Control(trained) as control:
            control.write(frame)
            reply = control.read()
            assert reply["code"] == code and cause in reply["error"], frame
            assert control.is_closed()
    assert_serves_others(trained)


def test_after_a_bad_request_its_message_is_skipped_and_the_next_is_served(trained):
    smuggled = request("reset", site=True)
    with Control(trained) as control:
        assert control.ask("launch", smuggled)["code"] == 64
        assert control.ask(7, smuggled)["code"] == 64
        assert control.ask("spam", smuggled, user=7)["code"] == 64
        assert control.ask("spam", smuggled, user="bob", site=True)["code"] == 64
        assert control.ask("spam", smuggled, user="")["code"] == 67
        assert control.ask("spam", b"", user="bob")["code"] == 65
        assert control.ask("import", smuggled)["code"] == 65
        assert control.ask("import", smuggled * 20_000)["code"] == 65
        assert control.ask("stats", smuggled, site=True)["spam_messages"] == 30


def test_a_message_that_is_cut_short_is_not_learned(daemon):
    with Control(daemon.start()) as control:
        control.write(request("spam", mail.spam(0), user="bob")[:-1])
        control.socket.shutdown(socket.SHUT_WR)
        assert "error" in control.read()
    assert report_counts(daemon, "-u", "bob")["spam"] == 0


@contextlib.contextmanager
def under_a_pager(daemon, *arguments):
    """The command's reader pauses until the block ends, and must then get all of the output."""
    with subprocess.Popen([daemon.hamsift, "-s", daemon.control_socket, *arguments],
                          stdout=subprocess.PIPE) as client:
        client.stdout.peek()
        yield
        time.sleep(1)
        assert len(client.stdout.read()) > 1_000_000, "the buffers on the way would hold it all"
    assert client.returncode == 0


def test_silent_slow_and_deaf_clients_time_out_but_not_a_pager(trained):
    import_records(trained, [record(n, "spam", range(2000), "ann") for n in range(100)])
    assert_serves_others(trained)
    with (under_a_pager(trained, "export", "-u", "ann"), under_a_pager(trained, "backup", "-"),
          Control(trained) as deaf, Control(trained) as silent, Control(trained) as slow):
        deaf.write(request("explain", mail.spam(0), site=True, all=True) * 100)
        slow.write(request("check", site=True, size=1000))
        assert_serves_others(trained, 1)
        busy = descriptors(trained)
        with pytest.raises(BrokenPipeError):
            for _ in range(200):
                slow.write(b"x")
                time.sleep(0.25)
        for client in (silent, slow):
            assert client.read() == {"error": "timed out waiting for the other end", "code": 75}
            assert client.is_closed()
        wait_for(lambda: descriptors(trained) <= busy - 3, "the deaf client to be dropped", 15)


@pytest.mark.concurrent
def test_clients_that_hang_up_leave_nothing_behind(trained):
    assert_serves_others(trained)
    for command in ("spam", "check", "explain", "export", "backup", "refit") * 5:
        with Control(trained) as control:
            control.write(request(command, mail.newsletter(0), site=True, bulk=True) * 3)
    assert_serves_others(trained, 1)
    trained.cli("verify")


@pytest.mark.root
@pytest.mark.concurrent
def test_a_login_has_a_share_of_the_connections(trained):
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(Control(trained, "games")) for _ in range(20)]
        for client in clients[16:]:
            assert "too many connections" in client.read()["error"]
        assert "too many connections" in trained.cli("stats", login="games", status=75).stderr
        assert clients[15].ask("stats")["user"] == "games"
        trained.cli("spam", stdin=mail.spam(0), login="man")
        assert_serves_others(trained)
    assert metrics(trained)['errors_total{kind="connection"}'] == 5
    wait_for(lambda: trained.cli("stats", login="games", status=None).returncode == 0, "room")


@pytest.mark.root
def test_a_login_cannot_fill_the_log(trained):
    with Control(trained, "games") as control:
        for _ in range(2000):
            assert control.ask("verify")["code"] == 77
    assert 0 < trained.log.count("verify failed") < 120


@pytest.mark.root
@pytest.mark.concurrent
@pytest.mark.memory
def test_a_flood_of_reports_is_bounded_and_others_get_their_turn(daemon):
    daemon.start(bayes={"max_user_reports": 100}).train("--site")
    numbers = itertools.count()

    def flood(control):
        control.write(b"".join(
            request("spam", mail.newsletter(next(numbers)), bulk=True) for _ in range(100)))
        assert all(control.read()["result"] == "learned" for _ in range(100))

    with Control(daemon, "games") as one, Control(daemon, "games") as two:
        with meanwhile(lambda _: flood(one), lambda _: flood(two)):
            for number in range(5):
                assert_serves_others(daemon, number)
    assert report_counts(daemon, "-u", "games")["spam"] == 100
    assert is_sanitized() or megabytes(daemon) < 100


def assert_is_plain(text, lines):
    assert len(text.splitlines()) == lines and text.replace("\n", "").isprintable(), text


def test_a_user_name_stays_text(daemon):
    earlier = len(daemon.start().log)
    assert_is_plain(daemon.cli("spam", "-u", EVIL, stdin=mail.spam(0), status=67).stderr, 1)
    assert_is_plain(daemon.log[earlier:], 1)
    # This one passes for an address.
    name = "a\u009b2J\u202e\u2028%s%n'); drop table models; --"
    earlier = len(daemon.log)
    assert_is_plain(daemon.cli("spam", "-u", name, stdin=mail.spam(0)).text, 1)
    assert_is_plain(daemon.log[earlier:], 1)
    assert [model["user"] for model in daemon.json("users")] == [name.lower()]
    for command in (["users"], ["users", "--json"], ["stats", "-u", name], ["resolve", name]):
        assert daemon.cli(*command).text.replace("\n", "").isprintable(), command
    with Control(daemon) as control:
        line = json.dumps(record(1, "ham", [1], user=EVIL)).encode()
        assert control.ask("import", line)["code"] == 65


def test_mail_and_file_names_stay_text(trained, scratch):
    encoded = "=?utf-8?q?=1B[2J=0D=0AX-Spam-Flag:_NO?="
    path = scratch / EVIL.replace("/", "")
    path.write_bytes(mail.message(EVIL, subject=encoded, sender=f"{encoded} <a@example.net>",
                                  headers=["Comments: \x1b[2J\x07"]))
    for command in (["check"], ["spam"], ["check", "--json"]):
        assert_is_plain(trained.cli(*command, "--site", path).text, 1)
    assert_is_plain(trained.cli("check", f"{path}-missing", status=66).stderr, 1)
    for options in ([], ["--json"]):
        explained = trained.cli("explain", "--site", "--all", *options, path).text
        assert explained.replace("\n", "").isprintable()
    added = trained.scan(path.read_bytes(), [EVIL]).added
    assert added
    for header in added:
        assert header.isascii() and header.isprintable() and "forged" not in header
