"""The speed benchmark's part on `hamsift sync`."""

import json
import os
import subprocess
import time
from pathlib import Path

from speed_mail import Corpus
from speed_servers import BUILD, Hamsift
from speed_table import HAMSIFT, RUNS, Table, add_latency_during

USERS = 200
MESSAGES = 2000
MONTH = 30 * 86_400


def write_maildir(top: Path, corpus: Corpus) -> list[tuple[str, Path]]:
    """Good mail that was read, and spam in Junk. Returns each label with its folder."""
    folders = {"ham": top, "spam": top / ".Junk"}
    for folder in folders.values():
        for part in "cur", "new":
            (folder / part).mkdir(parents=True)
    start = time.time() - MONTH
    for number, message in enumerate(corpus.variations(MESSAGES)):
        path = folders[message.label] / f"cur/{number}:2,S"
        path.write_bytes(message.content)
        os.utime(path, (start + number, start + number))
    return list(folders.items())


def sync_all(hamsift: Hamsift, maildir: Path) -> int:
    """Returns how many messages were opened."""
    lines = b"".join(subprocess.check_output([BUILD / "hamsift", "-s", hamsift.control, "sync",
                                              "--json", "-u", f"user{user}@example.org", maildir])
                     for user in range(USERS))
    return sum(json.loads(line)["opened"] for line in lines.splitlines())


def database_size(hamsift: Hamsift) -> int:
    hamsift.stop()  # which empties the write-ahead log into it
    size = hamsift.database.stat().st_size
    hamsift.start()
    return size


def sync(corpus: Corpus, scratch: Path, table: Table) -> None:
    """sync, on a Maildir of 2,000 messages that stands for each user's"""
    maildir, user = scratch / "Maildir", "user0@example.org"
    folders = write_maildir(maildir, corpus)
    for _ in range(RUNS):
        with Hamsift() as hamsift:
            seconds = hamsift.run("sync", "-u", user, maildir)
            table.add("a first sync, messages/s", HAMSIFT, MESSAGES / seconds)
        with Hamsift() as hamsift:
            seconds = sum(hamsift.run(label, "-u", user, folder) for label, folder in folders)
            table.add("a first sync, messages/s", "`hamsift ham` and `spam`", MESSAGES / seconds)
    with Hamsift() as hamsift:
        hamsift.train(corpus)
        site_size = database_size(hamsift)
        add_latency_during(hamsift, corpus.rest_folder, table, f"a first sync of {USERS} users",
                           lambda: sync_all(hamsift, maildir))
        for _ in range(RUNS):
            start = time.perf_counter()
            opened = sync_all(hamsift, maildir)
            table.add("all again with nothing new, seconds", HAMSIFT, time.perf_counter() - start)
            table.add("all again with nothing new, messages opened", HAMSIFT, opened)
        table.add("database for each user, MB", HAMSIFT,
                  (database_size(hamsift) - site_size) / 1e6 / USERS)
