#!/usr/bin/python3
"""Times hamsift beside the peers that are installed, in turn and on the same mail.

Prints a Markdown table for each part. A figure is the median of its runs.
"""

import argparse
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from speed_mail import Corpus, Message, as_mbox, with_attachment, write_folder
from speed_servers import BUILD, Bogofilter, Hamsift, IdleMilter, Rspamd, Server, timed
from speed_sync import sync
from speed_table import HAMSIFT, RUNS, Table, add_latency_during

REPORTS_PER_USER = 200
PEER_USERS = 50  # rspamd needs gigabytes for these


def report_singly(server: Hamsift | Rspamd, reports: list[tuple[Message, str | None]]) -> float:
    """Reports a second, from four clients."""
    start = time.perf_counter()
    with ThreadPoolExecutor(4) as clients:
        list(clients.map(lambda report: server.report(*report), reports))
    return len(reports) / (time.perf_counter() - start)


def trained_milters(corpus: Corpus, stack: ExitStack) -> dict[str, Server]:
    hamsift = stack.enter_context(Hamsift())
    hamsift.train(corpus)
    milters: dict[str, Server] = {HAMSIFT: hamsift}
    if Rspamd.IS_INSTALLED:
        milters["rspamd"] = rspamd = stack.enter_context(Rspamd())
        report_singly(rspamd, [(message, None) for message in corpus.training])
    milters["idle milter"] = stack.enter_context(IdleMilter())
    return milters


def milter(corpus: Corpus, scratch: Path, table: Table) -> None:
    """Ordinary, HTML and large mail through the milter socket"""
    letters = write_folder(scratch / "letters", corpus.newsletters(200))
    large = write_folder(scratch / "large", [with_attachment(25_000_000)])
    with ExitStack() as stack:
        milters = trained_milters(corpus, stack)
        for who, server in [*milters.items()] * RUNS:
            busy = server.load(corpus.rest_folder, passes=1 if who == "rspamd" else 4)
            table.add("8 clients, messages/s", who, busy["rate"])
            table.add("8 clients, p99 ms", who, busy["p99"])
            table.add("1 client, median ms", who, server.load(corpus.rest_folder, 1)["median"])
            table.add("memory (PSS), MB", who, server.megabytes())
        for who, server in [*milters.items()] * RUNS:
            table.add("HTML of 50 to 200 KB, messages/s", who, server.load(letters)["rate"])
            table.add("25 MB attachment, ms", who, server.load(large, 1, passes=5)["median"])


def learning(corpus: Corpus, scratch: Path, table: Table) -> None:
    """Reports, and scoring in bulk"""
    singles: list[tuple[Message, str | None]] = [(message, None) for message in corpus.training]
    for _ in range(RUNS):
        with Hamsift() as hamsift:
            table.add("bulk reports/s", HAMSIFT, len(corpus.training) / hamsift.train(corpus))
            seconds = hamsift.run("check", "--site", corpus.rest_folder)
            table.add("bulk checks/s", HAMSIFT, len(corpus.rest) / seconds)
        if Bogofilter.PROGRAM:
            peer = Bogofilter(Path(tempfile.mkdtemp(dir=scratch)))
            table.add("bulk reports/s", "bogofilter", len(corpus.training) / peer.train(corpus))
            seconds = peer.run(corpus.rest_folder, "-T")
            table.add("bulk checks/s", "bogofilter", len(corpus.rest) / seconds)
        with Hamsift() as hamsift:
            table.add("single reports/s, 4 clients", HAMSIFT, report_singly(hamsift, singles))
        if Rspamd.IS_INSTALLED:
            with Rspamd() as rspamd:
                table.add("single reports/s, 4 clients", "rspamd", report_singly(rspamd, singles))


def delivery(corpus: Corpus, scratch: Path, table: Table) -> None:
    """A process for each message, as a delivery agent starts it; and what single reports write"""
    mail = [message.content for message in corpus.rest[:300]]
    with Hamsift() as hamsift:
        hamsift.train(corpus)
        hamsift.report_all(personal_reports(corpus, 0, REPORTS_PER_USER))
        filters: dict[str, list[object]] = {
            HAMSIFT: [BUILD / "hamsift", "-s", hamsift.control, "filter", "-u", user_name(0)]}
        if Bogofilter.PROGRAM:
            Bogofilter(scratch).train(corpus)
            filters["bogofilter -p"] = [Bogofilter.PROGRAM, "-C", "-d", scratch, "-p", "-e"]
        for who, command in [*filters.items()] * RUNS:
            seconds = statistics.median(timed(*command, stdin=message) for message in mail)
            table.add("filter, median ms", who, 1000 * seconds)
        for whose, user in ("a user", user_name(0)), ("the site", None):
            before = hamsift.bytes_written()
            for message in corpus.rest[:300]:
                hamsift.report(message, user)
            table.add(f"KB written for a report for {whose}", HAMSIFT,
                      (hamsift.bytes_written() - before) / len(mail) / 1000)


def user_name(number: int) -> str:
    return f"user{number}@example.org"


def personal_reports(corpus: Corpus, user: int, count: int) -> list[tuple[Message, str | None]]:
    return [(message, user_name(user))
            for message in random.Random(user).sample(corpus.training, count)]


def users(corpus: Corpus, scratch: Path, table: Table) -> None:
    """Mail spread evenly over users with 200 reports each, and no site model"""
    with ExitStack() as stack:
        hamsift = stack.enter_context(Hamsift())
        rspamd = stack.enter_context(Rspamd(per_user=True)) if Rspamd.IS_INSTALLED else None
        for user in range(1000):
            reports = personal_reports(corpus, user, REPORTS_PER_USER)
            hamsift.report_all(reports)
            if rspamd and user < PEER_USERS:
                report_singly(rspamd, reports)
        few = write_folder(scratch / "few", [message.content for message in corpus.rest[:200]])
        for _ in range(RUNS):
            for count in (PEER_USERS, 1000):
                rate = hamsift.load(corpus.rest_folder, passes=2, users=count)["rate"]
                table.add(f"{count:,} users, messages/s", HAMSIFT, rate)
            table.add("1,000 users, memory (PSS), MB", HAMSIFT, hamsift.megabytes())
            if rspamd:
                peer = f"rspamd with {PEER_USERS} users"
                rate = rspamd.load(corpus.rest_folder, users=PEER_USERS)["rate"]
                table.add(f"{PEER_USERS:,} users, messages/s", peer, rate)
                table.add("1,000 users, messages/s", peer, rate)
                table.add("1,000 users, memory (PSS), MB", peer, rspamd.megabytes())
            for who, count in (HAMSIFT, 100), ("one recipient", 1):
                table.add("100 recipients, median ms", who,
                          hamsift.load(few, 1, users=100, recipients=count)["median"])


def add_footprint(hamsift: Hamsift, corpus: Corpus, table: Table, what: str, users: int,
                  reports: int) -> None:
    table.add(f"{what}: peak memory in training, MB", HAMSIFT, hamsift.megabytes("status", "VmHWM"))
    for _ in range(RUNS):
        hamsift.stop()
        start = time.perf_counter()
        hamsift.start()
        hamsift.run("check", "-u", user_name(1), stdin=corpus.rest[0].content)
        table.add(f"{what}: start to first verdict, ms", HAMSIFT,
                  1000 * (time.perf_counter() - start))
        rate = hamsift.load(corpus.rest_folder, passes=7, users=users)["rate"]
        table.add(f"{what}: messages/s", HAMSIFT, rate)
        table.add(f"{what}: memory (PSS), MB", HAMSIFT, hamsift.megabytes())
    table.add(f"{what}: disk per 1,000 reports, MB", HAMSIFT,
              hamsift.database.stat().st_size / 2**20 / reports * 1000)


def scale(corpus: Corpus, scratch: Path, table: Table) -> None:
    """Large sites, and scanning during heavy work"""
    with Hamsift() as hamsift:
        for user in range(10_000):
            hamsift.report_all(personal_reports(corpus, user, 20))
        add_footprint(hamsift, corpus, table, "10,000 users", 10_000, 200_000)
    with Hamsift() as hamsift:
        reports = [(message, None) for message in corpus.variations(100_000)]
        heavy_work: dict[str, Callable[[], object]] = {
            "training 100,000 reports": lambda: hamsift.report_all(reports),
            "a refit of them": lambda: hamsift.run("refit"),
            "a backup of them": lambda: hamsift.run("backup", scratch / "backup"),
        }
        for what, work in heavy_work.items():
            add_latency_during(hamsift, corpus.rest_folder, table, what, work)
        add_footprint(hamsift, corpus, table, "100,000 site reports", 1, 100_000)


def time_commands(messages: list[Message], scratch: Path) -> dict[str, float]:
    folder = write_folder(scratch / "commands", [message.content for message in messages])
    index, export = scratch / "index", scratch / "export"
    index.write_text("".join(f"{m.label} {folder}/{n:06}\n" for n, m in enumerate(messages)))
    mboxes = {label: as_mbox([m for m in messages if m.label == label])
              for label in ("spam", "ham")}
    long_message = b"Subject: long\n\n" + b"".join(m.content[-200:] for m in messages)
    with Hamsift() as source, Hamsift() as target:
        seconds = {"spam and ham, mbox": sum(source.run(label, "--site", stdin=mbox)
                                             for label, mbox in mboxes.items())}
        seconds["check, mbox"] = source.run("check", stdin=mboxes["ham"])
        for command in "explain", "filter":
            seconds[command] = source.run(command, stdin=long_message)
        for command in "stats", "refit", "verify", "export":
            seconds[command] = source.run(command)
        seconds["reports"] = source.run("reports", "--site")
        seconds["backup"] = source.run("backup", scratch / "backup")
        export.write_bytes(subprocess.check_output([BUILD / "hamsift", "-s", source.control,
                                                    "export"]))
        seconds["import"] = target.run("import", export)
        seconds["forget, folder"] = source.run("forget", "--site", folder)
        source.run("import", export)
        seconds["forget --since"] = source.run("forget", "--site", "--since", "2000-01-01", "--yes")
        seconds["reset"] = target.run("reset", "--site", "--yes")
        seconds["eval"] = timed(BUILD / "hamsift", "eval", index)
    return seconds


def commands(corpus: Corpus, scratch: Path, table: Table) -> None:
    """Each command on 10,000 messages (explain and filter: on one of 2 MB), and on a tenth"""
    messages = list(corpus.variations(10_000))
    for who, count in [(HAMSIFT, 10_000), ("a tenth of the input", 1000)] * RUNS:
        for command, seconds in time_commands(messages[:count], scratch).items():
            table.add(f"{command}, ms", who, 1000 * seconds)


PARTS = {part.__name__: part
         for part in (milter, learning, delivery, users, scale, commands, sync)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path, help="a line `spam|ham PATH` for each message")
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"any of {', '.join(PARTS)}; by default the first two")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name, is_there in ("rspamd", Rspamd.IS_INSTALLED), ("bogofilter-bdb", Bogofilter.PROGRAM):
        if not is_there:
            print(f"{name} is not installed, and is left out.")
    with tempfile.TemporaryDirectory(prefix="hamsift-bench.") as scratch:
        corpus = Corpus(arguments.index, Path(scratch))
        for name in arguments.parts or list(PARTS)[:2]:
            print(f"\n## {PARTS[name].__doc__}\n", flush=True)
            table = Table()
            PARTS[name](corpus, Path(scratch), table)
            table.show()


if __name__ == "__main__":
    main()
