"""The filters of the everyday benchmark, as a mail system and its user reach them."""

import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from speed_mail import Message, as_mbox, without_from_line
from speed_servers import Bogofilter, Hamsift, dial

ADDRESS = "user@example.org"
LABELS = ("spam", "ham")


class Filter:
    def deliver(self, content: bytes) -> tuple[bytes, bool]:
        """The message as it is stored, and whether it goes into Junk."""
        raise NotImplementedError

    def note_move(self, label: str, content: bytes) -> None:
        raise NotImplementedError

    def note_sent(self, content: bytes) -> None:
        pass

    def overnight(self, maildir: Path) -> None:
        pass


class HamsiftFilter(Filter):
    """The real daemon, with the requests that delivery and the IMAP hook make."""

    def __init__(self, daemon: Hamsift, syncs: bool) -> None:
        self.daemon, self.syncs = daemon, syncs

    def ask(self, command: str, content: bytes, **flags: bool) -> dict[str, Any]:
        fields = {"version": 1, "command": command, "user": ADDRESS, "size": len(content), **flags}
        with dial(self.daemon.control) as link, link.makefile("rb") as replies:
            link.sendall(json.dumps(fields).encode() + b"\n" + content)
            reply: dict[str, Any] = json.loads(replies.readline())
        if "error" in reply:
            raise RuntimeError(f"hamsiftd answered {reply}")
        return reply

    def deliver(self, content: bytes) -> tuple[bytes, bool]:
        content = without_from_line(content)
        ruling = self.ask("check", content, headers=True)
        headers = "".join(f"{line}\n" for line in ruling["headers"])
        return headers.encode() + content, ruling["verdict"] == "spam"

    def note_move(self, label: str, content: bytes) -> None:
        self.ask(label, content, moved=True)

    def note_sent(self, content: bytes) -> None:
        self.ask("sent", content)

    def overnight(self, maildir: Path) -> None:
        if self.syncs:
            self.daemon.run("sync", "-u", ADDRESS, maildir)


class BogofilterFilter(Filter):
    """With its default cutoffs. With `updates` it also learns from its own verdicts, by -u."""

    def __init__(self, folder: str, updates: bool) -> None:
        self.folder, self.updates = folder, updates

    def run(self, *options: str, stdin: bytes) -> subprocess.CompletedProcess[bytes]:
        """Its exit status is 0 for spam, 1 for ham and 2 for unsure."""
        result = subprocess.run([str(Bogofilter.PROGRAM), "-C", "-d", self.folder, *options],
                                input=stdin, capture_output=True)
        if result.returncode not in (0, 1, 2):
            raise RuntimeError(f"bogofilter failed: {result.stderr!r}")
        return result

    def deliver(self, content: bytes) -> tuple[bytes, bool]:
        result = self.run("-pu" if self.updates else "-p", stdin=content)
        return result.stdout, result.returncode == 0

    def note_move(self, label: str, content: bytes) -> None:
        was_learned = self.updates and re.search(rb"^X-Bogosity: (Spam|Ham)", content, re.MULTILINE)
        learn, unlearn = ("s", "N") if label == "spam" else ("n", "S")
        self.run(f"-{unlearn if was_learned else ''}{learn}", stdin=content)


@contextmanager
def hamsift(site: list[Message], syncs: bool) -> Iterator[Filter]:
    with Hamsift() as daemon:
        daemon.report_all((message, None) for message in site)
        yield HamsiftFilter(daemon, syncs)


@contextmanager
def bogofilter(site: list[Message], updates: bool) -> Iterator[Filter]:
    with tempfile.TemporaryDirectory() as folder:
        peer = BogofilterFilter(folder, updates)
        for label, option in zip(LABELS, ("-s", "-n")):
            peer.run("-M", option, stdin=as_mbox([m for m in site if m.label == label]))
        yield peer


# Each takes the mail that the site has been trained on.
FILTERS: dict[str, Callable[[list[Message]], AbstractContextManager[Filter]]] = {
    "sync": partial(hamsift, syncs=True),
    "no-sync": partial(hamsift, syncs=False),
    "bogofilter": partial(bogofilter, updates=False),
    "bogofilter-u": partial(bogofilter, updates=True),
}
