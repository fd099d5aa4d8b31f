"""What the real mail servers of the tests have in common."""

import email
import email.policy
from pathlib import Path

from .programs import Background, assert_no_sanitizer_report

VMAIL = Path("/srv/vmail")


class Copy:
    """A message as a server stored it."""

    def __init__(self, content, path=None):
        self.content, self.path = content, path
        self._parsed = email.message_from_bytes(content, policy=email.policy.compat32)

    def headers(self, name):
        return self._parsed.get_all(name, [])

    @property
    def verdict(self):
        [summary] = self.headers("X-Hamsift")
        return summary.partition(";")[0]


class Server(Background):
    def close(self):
        print(self.log[-20000:])
        if self.running:
            self.terminate()
        assert_no_sanitizer_report(self.log)
