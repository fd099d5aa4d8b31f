"""Postfix, Dovecot and hamsift together, with a trained site model."""

import json

from .dovecot import Dovecot
from .site import DOMAIN

ALICE, BOB, CAROL = (f"{name}@{DOMAIN}" for name in ("alice", "bob", "carol"))


class Office:
    """`options` are those of Dovecot.start. The recipe is not yet in Dovecot."""

    def __init__(self, site, version, postfix=None, hamsift=None, **options):
        self.hamsift = site.start_hamsift(**(hamsift or {})).train("--site")
        self.postfix = site.start_postfix(**{
            "virtual_transport": Dovecot.LMTP, "smtpd_authorized_xclient_hosts": "127.0.0.1",
            **(postfix or {})})
        self.dovecot = site.start_dovecot(version, **options)

    def set_up(self):
        self.dovecot.set_up()
        return self

    def send(self, message, *recipients, login=None):
        """With `login`, as a client that has logged in."""
        self.postfix.send(message, recipients, login)
        self.postfix.wait_until_idle()

    def transfer(self, user, *arguments):
        with self.dovecot.imap(user) as client:
            client.transfer(*arguments)

    def read(self, user, folder):
        with self.dovecot.imap(user) as client:
            return client.read_folder(folder)

    def verdicts(self, user, junk="Junk"):
        """In the inbox, and in Junk. A message without a verdict counts as None."""
        with self.dovecot.imap(user) as client:
            return [[copy.verdict if copy.headers("X-Hamsift") else None
                     for copy in client.read_folder(folder)] for folder in ("INBOX", junk)]

    def reports(self, user):
        [stats] = self.hamsift.json("stats", "-u", "\\" + user)
        return {"spam": stats["spam_messages"], "ham": stats["ham_messages"]}

    def faults(self):
        """The warnings and problems that doctor finds, as "status check: message"."""
        result = self.hamsift.cli("doctor", "--json", status=None)
        findings = map(json.loads, result.stdout.splitlines())
        return ["{status} {check}: {message}".format(**finding) for finding in findings
                if "fix" in finding]
