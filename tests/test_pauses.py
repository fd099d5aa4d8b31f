"""A run over many messages outlasts a pause, whichever end makes it."""

import fcntl
import json
import socket
import subprocess
import time

from support import mail
from support.programs import BUILD, TIMEOUT

# Just over PAUSE_MAX in src/cli/feed.c.
PAUSE = 10.5


def hamsift(*arguments):
    return subprocess.Popen([BUILD / "hamsift", *arguments], stdout=subprocess.PIPE)


def test_a_run_goes_on_after_its_reader_has_paused(daemon, scratch):
    """As under a pager. The restart stands for the daemon's longer time-out."""
    (scratch / "mbox").write_bytes(mail.mbox(map(mail.spam, range(3000))))
    with hamsift("-s", daemon.start().control_socket, "check", scratch / "mbox") as client:
        fcntl.fcntl(client.stdout, fcntl.F_SETPIPE_SZ, 4096)
        client.stdout.peek()
        time.sleep(PAUSE)
        daemon.restart()
        assert len(client.stdout.readlines()) == 3000
    assert client.returncode == 0


def test_a_slow_daemon_is_asked_to_settle_on_the_connection_that_reported(scratch):
    (scratch / "mbox").write_bytes(mail.mbox(map(mail.spam, range(2))))
    with socket.create_server(str(scratch / "socket"), family=socket.AF_UNIX) as server:
        server.settimeout(TIMEOUT)
        with hamsift("-s", scratch / "socket", "spam", scratch / "mbox") as client:
            with server.accept()[0] as connection, connection.makefile("rb") as requests:
                for _ in range(2):
                    requests.read(json.loads(requests.readline())["size"])
                time.sleep(PAUSE)
                connection.sendall(b"{}\n" * 2)
                last = requests.readline()
                if last:
                    connection.sendall(b"{}\n")
            server.close()
    assert b'"settle"' in last and client.returncode == 0
