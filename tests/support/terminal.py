"""Runs hamsift as someone at a terminal does."""

import os
import pty
import select
import subprocess

from .programs import TIMEOUT, assert_no_sanitizer_report


class Terminal:
    """Standard error is the terminal, and so is standard input unless `piped`."""

    def __init__(self, daemon, *arguments, piped=False):
        self.master, slave = pty.openpty()
        self.screen = ""
        self.process = subprocess.Popen(
            [daemon.hamsift, "-s", daemon.control_socket, *arguments],
            stdin=subprocess.PIPE if piped else slave, stdout=slave, stderr=slave)
        os.close(slave)

    def type(self, text):
        os.write(self.master, text.encode())

    def read(self, timeout=TIMEOUT):
        """Adds to `screen`. Returns false if nothing came, or the program has ended."""
        try:
            ready = select.select([self.master], [], [], timeout)[0]
            text = os.read(self.master, 65536) if ready else b""
        except OSError:
            return False
        self.screen += text.decode(errors="replace")
        return bool(text)

    def finish(self):
        """Returns the exit status."""
        if self.process.stdin:
            self.process.stdin.close()
        while self.read():
            pass
        os.close(self.master)
        assert_no_sanitizer_report(self.screen)
        return self.process.wait(TIMEOUT)
