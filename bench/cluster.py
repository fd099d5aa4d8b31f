#!/usr/bin/python3
"""Usage: HAMSIFT_BUILD=FOLDER bench/cluster.py INDEX [REPORTS]

Times reports on their way through a cluster: three daemons and a PostgreSQL of its own, all on this
machine and all writing durably. The mail is variations on the corpus that INDEX lists.
"""

import importlib
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from speed_mail import Corpus, Message
from speed_servers import Hamsift, dial

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
postgresql = importlib.import_module("support.postgresql")

HOSTS = 3
USERS = 200
SINGLES = 1500
CLIENTS_PER_HOST = 4
DELAY_SAMPLES = 200
RATE_RUNS = 7
PATIENCE_SECONDS = 600

Reports = list[tuple[Message, str | None]]


class Member(Hamsift):
    def __init__(self, conninfo: str) -> None:
        super().__init__(f'cluster = {{ postgresql = "{conninfo}"; }};')

    def status(self) -> Any:
        with dial(self.control) as link, link.makefile("rb") as replies:
            link.sendall(b'{"version": 1, "command": "stats", "site": true}\n')
            return json.loads(replies.readline())["cluster"]

    def processor_seconds(self) -> float:
        return processor_seconds(self.processes[0].pid)


def processor_seconds(pid: int) -> float:
    """Of a process and of its children, living or ended."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except FileNotFoundError:
        return 0
    return (sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
            + sum(processor_seconds(int(child)) for child in children))


class Bench:
    def __init__(self, corpus: Corpus, server: Any, stack: ExitStack) -> None:
        self.corpus, self.server, self.stack = corpus, server, stack
        self.database = server.new_database()
        self.hosts: list[Member] = []
        self.head = 0

    def join(self) -> Member:
        self.hosts.append(self.stack.enter_context(Member(self.server.conninfo(self.database))))
        return self.hosts[-1]

    def reports(self, count: int) -> Reports:
        """New ones, half of them to the site. No model reaches its limit, so each is one change."""
        messages = self.corpus.variations(count, seed=self.head)
        self.head += count
        return [(message, f"user{number // 2 % USERS}@example.org" if number % 2 else None)
                for number, message in enumerate(messages)]

    def wait_for(self, position: int, pause: float) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        for host in self.hosts:
            while host.status()["position"] < position:
                if time.monotonic() > deadline:
                    raise TimeoutError(host.status())
                time.sleep(pause)

    def measure(self, name: str, count: int, action: Callable[[], object]) -> None:
        """Until every host has every report. Processor time is the last host's and the server's."""
        known = {host: host.processor_seconds() for host in self.hosts}
        server, start = processor_seconds(self.server.process.pid), time.perf_counter()
        action()
        self.wait_for(self.head, 0.05)
        seconds = time.perf_counter() - start
        host = self.hosts[-1].processor_seconds() - known.get(self.hosts[-1], 0)
        server = processor_seconds(self.server.process.pid) - server
        print(f"{name}: {count} reports in {seconds:.1f} s, {count / seconds:.0f} a second; "
              f"processor time for each: host {1000 * host / count:.2f} ms, "
              f"PostgreSQL {1000 * server / count:.2f} ms", flush=True)

    def bulk(self, count: int) -> None:
        reports = self.reports(count)
        self.measure("bulk, on one host", count, lambda: self.hosts[0].report_all(reports))
        size = self.server.sql(self.database, "SELECT pg_total_relation_size('hamsift_ledger')")
        print(f"size in PostgreSQL: {int(size) / count / 1000:.1f} KB a report")

    def singles(self) -> None:
        def send(number: int) -> None:
            self.hosts[number % HOSTS].report(*reports[number])

        reports = self.reports(SINGLES)
        with ThreadPoolExecutor(HOSTS * CLIENTS_PER_HOST) as pool:
            self.measure("singly, on every host", SINGLES,
                         lambda: list(pool.map(send, range(SINGLES))))

    def delay(self) -> None:
        times = []
        for position, report in enumerate(self.reports(DELAY_SAMPLES), self.head - DELAY_SAMPLES):
            start = time.perf_counter()
            self.hosts[0].report(*report)
            self.wait_for(position + 1, 0.001)
            times.append(1000 * (time.perf_counter() - start))
        print(f"from a report until every host has it: median {statistics.median(times):.0f} ms, "
              f"longest {max(times):.0f} ms")


def compare_milter_rates(corpus: Corpus, conninfo: str) -> None:
    """The two daemons take turns, so that both meet the same noise."""
    with Hamsift() as alone, Member(conninfo) as member:
        rates: dict[Hamsift, list[float]] = {alone: [], member: []}
        for host in rates:
            host.train(corpus)
        while member.status()["lag_seconds"] or member.status()["backlog"]:
            time.sleep(0.1)
        for host in [*rates] * RATE_RUNS:
            rates[host].append(host.load(corpus.rest_folder, passes=3)["rate"])
        off, on = statistics.median(rates[alone]), statistics.median(rates[member])
    print(f"the milter: {on:.0f} messages a second in a cluster, {off:.0f} alone ({on / off:.2f})")


def main(index: Path, count: int) -> None:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hamsift-bench.")))
        scratch.chmod(0o755)
        server = stack.enter_context(postgresql.PostgreSQL(scratch / "postgresql"))
        corpus = Corpus(index, scratch)
        compare_milter_rates(corpus, server.conninfo(server.new_database()))
        bench = Bench(corpus, server, stack)
        for _ in range(HOSTS):
            bench.join()
        bench.bulk(count)
        bench.singles()
        bench.delay()
        bench.measure("a new host catches up", bench.head, bench.join)
        print(f"load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 20000)
