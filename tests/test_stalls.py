"""When something that the daemon depends on stalls, the rest goes on."""

import contextlib
import fcntl
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import mail
from support.control import Control, request
from support.programs import TIMEOUT, assert_no_sanitizer_report, wait_for
from support.watch import assert_scans_rightly, metrics

pytestmark = pytest.mark.concurrent

BEAT = 0.1  # seconds between the daemon's words to the watchdog
LONG_NAME = "x" * 900  # so that few reports fill the log


@contextlib.contextmanager
def stalled(path):
    """Whoever opens the file waits until the block ends, for at most the kernel's 45 seconds.
    Gives a function that tells whether someone has tried."""
    with open(path, "rb") as file:
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # one that is ignored
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        yield lambda: fcntl.fcntl(file, fcntl.F_GETLEASE) != fcntl.F_WRLCK


def log_channel(kind):
    """The reader's and the writer's descriptor."""
    if kind == "socket":
        return [end.detach() for end in socket.socketpair()]
    ends = os.openpty() if kind == "terminal" else os.pipe()
    os.set_blocking(ends[1], kind != "non-blocking pipe")
    return ends


@pytest.mark.parametrize("kind", ["pipe", "non-blocking pipe", "socket", "terminal"])
def test_a_log_that_nobody_reads_drops_and_counts_lines(trained, kind):
    def fill_the_log():
        with Control(trained) as control:
            before = metrics(trained)["log_dropped_total"]
            while metrics(trained)["log_dropped_total"] == before:
                for _ in range(100):
                    assert control.ask("reset", user=f"{LONG_NAME}@@ ")["code"] == 67

    trained.stop()
    reader, writer = log_channel(kind)
    trained.process = subprocess.Popen(trained.command(), stderr=writer)
    os.close(writer)
    with open(reader, errors="replace") as log:
        assert "is ready" in log.readline()
        fill_the_log()
        for number in range(5):
            assert_scans_rightly(trained, number)
        dropped = metrics(trained)["log_dropped_total"]
        assert dropped >= 10
        while "dropped" not in (line := log.readline()):
            assert re.fullmatch(r"\S+ hamsiftd: warning: uid \d+: reset failed: .*\n", line)
        assert f"dropped {dropped:.0f} log lines" in line
        trained.scan(mail.spam(1000))
        assert "verdict=spam" in log.readline()
        fill_the_log()
        assert trained.terminate() == 0
        with contextlib.suppress(OSError):  # how a terminal ends
            assert_no_sanitizer_report(log.read())


def test_the_watchdog_is_not_fed_while_scanning_hangs(daemon):
    def beats_in(seconds):
        time.sleep(seconds)
        heard = []
        with contextlib.suppress(BlockingIOError):
            while True:
                heard.append(systemd.recv(4096, socket.MSG_DONTWAIT))
        return heard.count(b"WATCHDOG=1")

    def send_exempt_mail():
        return daemon.scan(mail.ham(0), ["postmaster@example.org"]).action

    address = daemon.folder / "notify"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, ThreadPoolExecutor() as pool:
        systemd.bind(str(address))
        address.chmod(0o777)
        daemon.start(exempt={"recipients": ["postmaster"]},
                     env={"NOTIFY_SOCKET": str(address), "WATCHDOG_USEC": f"{3e6 * BEAT:.0f}"})
        send_exempt_mail()
        wait_for(lambda: beats_in(BEAT), "the watchdog to be fed")
        with stalled(f"{daemon.database}-exempt") as is_awaited:
            sent = pool.submit(send_exempt_mail)
            wait_for(is_awaited, "the scan to hang")
            wait_for(lambda: beats_in(10 * BEAT) == 0, "the watchdog to starve", 10)
        assert sent.result(TIMEOUT) == "accept"
        wait_for(lambda: beats_in(BEAT), "the watchdog to be fed again")


@pytest.mark.root
def test_a_stalled_name_service_holds_up_only_those_who_need_a_name(daemon):
    def threads():
        return len(os.listdir(f"/proc/{daemon.process.pid}/task"))

    passwd = shutil.copy("/etc/passwd", daemon.folder)
    daemon.start(wrapper=["unshare", "--mount", "sh", "-c",
                          'mount --bind "$0" /etc/passwd && exec "$@"', passwd]).train("--site")
    assert_scans_rightly(daemon)
    with contextlib.ExitStack() as stack:
        with stalled(passwd) as is_awaited:
            idle = threads()
            clients = [stack.enter_context(Control(daemon, "games")) for _ in range(30)]
            clients[0].write(request("stats"))
            wait_for(is_awaited, "the daemon to ask for a name")
            daemon.cli("spam", "-u", "ann", stdin=mail.spam(0), timeout=20)
            daemon.cli("stats", "--site", login="nobody", timeout=20)
            assert threads() < idle + 10
            assert_scans_rightly(daemon)
        assert clients[0].read()["user"] == "games"
        assert "too many connections" in clients[16].read()["error"]
    with stalled(passwd) as is_awaited, Control(daemon, "man"):
        wait_for(is_awaited, "the daemon to ask for a name")
        daemon.process.terminate()
        assert daemon.process.wait(20) == 0
