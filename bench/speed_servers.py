"""hamsift and its peers, each in a scratch folder and on unix sockets alone."""

import contextlib
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from speed_mail import Corpus, Message

BUILD = Path(os.environ.get("HAMSIFT_BUILD", ".")).resolve()
START_SECONDS = 60


def timed(*command: object, stdin: bytes = b"", check: bool = True) -> float:
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], input=stdin, stdout=subprocess.DEVNULL,
                   check=check)
    return time.perf_counter() - start


def dial(path: Path) -> socket.socket:
    link = socket.socket(socket.AF_UNIX)
    try:
        link.connect(str(path))
    except OSError:
        link.close()
        raise
    return link


class Server:
    """A milter for the length of a `with` statement."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="hamsift-bench."))
        self.folder.chmod(0o777)
        self.milter, self.control = self.folder / "milter.sock", self.folder / "control.sock"
        self.processes: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        while self.processes:
            process = self.processes.pop()
            process.terminate()
            process.wait()

    def spawn(self, listens_on: Path, *command: object) -> None:
        with (self.folder / "log").open("ab") as log:
            self.processes.append(subprocess.Popen([str(word) for word in command], stdout=log,
                                                   stderr=log))
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline and self.processes[-1].poll() is None:
            with contextlib.suppress(OSError), dial(listens_on):
                return
            time.sleep(0.005)
        raise RuntimeError(f"{command[0]} did not start:\n{(self.folder / 'log').read_text()}")

    def load(self, mail: Path, clients: int = 8, passes: int = 1, users: int = 1,
             recipients: int = 1) -> dict[str, float]:
        """Messages a second as "rate", and the "median" and "p99" latency in milliseconds."""
        words = [BUILD / "bench/load", self.milter, clients, passes, users, recipients, mail]
        result: dict[str, float] = json.loads(subprocess.check_output(list(map(str, words))))
        return result

    def megabytes(self, file: str = "smaps_rollup", field: str = "Pss") -> float:
        """Of its processes and their children."""
        pids = [str(process.pid) for process in self.processes]
        pids += [child for pid in pids
                 for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
        texts = "".join(Path("/proc", pid, file).read_text() for pid in pids)
        return sum(map(int, re.findall(rf"^{field}:\s*(\d+)", texts, re.MULTILINE))) / 1024


class IdleMilter(Server):
    def start(self) -> None:
        self.spawn(self.milter, BUILD / "bench/idle_milter", f"unix:{self.milter}")

    def stop(self) -> None:
        self.processes[0].kill()  # libmilter takes five seconds over SIGTERM
        super().stop()


class Hamsift(Server):
    def __init__(self, settings: str = "") -> None:
        super().__init__()
        self.database = self.folder / "hamsift.db"
        (self.folder / "hamsift.conf").write_text(
            f'database = "{self.database}"; milter = {{ socket = "unix:{self.milter}"; }};\n'
            f'control = {{ socket = "{self.control}"; }}; user = "nobody";\n{settings}\n')

    def start(self) -> None:
        self.spawn(self.control, BUILD / "hamsiftd", "-c", self.folder / "hamsift.conf")
        self.run("stats", "--site")

    def run(self, *arguments: object, stdin: bytes = b"") -> float:
        """The seconds that a hamsift command takes."""
        return timed(BUILD / "hamsift", "-s", self.control, *arguments, stdin=stdin)

    def bytes_written(self) -> int:
        counters = Path(f"/proc/{self.processes[0].pid}/io").read_text().split()
        return int(counters[counters.index("wchar:") + 1])

    def train(self, corpus: Corpus) -> float:
        return sum(self.run(label, "--site", folder) for label, folder in corpus.folders.items())

    def report(self, message: Message, user: str | None = None) -> None:
        """One report on a connection of its own."""
        self.converse([self.request(message, user, bulk=False)])

    def report_all(self, reports: Iterable[tuple[Message, str | None]]) -> None:
        requests = [self.request(message, user, bulk=True) for message, user in reports]
        self.converse([*requests, b'{"version": 1, "command": "settle"}\n'])

    @staticmethod
    def request(message: Message, user: str | None, bulk: bool) -> bytes:
        fields = {"version": 1, "command": message.label, "user" if user else "site": user or True,
                  "bulk": bulk, "size": len(message.content)}
        return json.dumps(fields).encode() + b"\n" + message.content

    def converse(self, requests: list[bytes]) -> None:
        with dial(self.control) as link, link.makefile("rb") as replies:
            if len(requests) == 1:
                link.sendall(requests[0])
            else:
                threading.Thread(target=link.sendall, args=(b"".join(requests),)).start()
            for _ in requests:
                reply = replies.readline()
                if b'"error"' in reply or not reply:
                    raise RuntimeError(f"hamsiftd answered {reply!r}")


class Rspamd(Server):
    """Its Bayes classifier alone, with no rule, plugin or DNS look-up: its fastest for this job."""

    CONFIGURATION = """
        options {{
            pidfile = "{0}/pid"; tempdir = "{0}"; hs_cache_dir = "{0}"; filters = "";
            url_tld = "/usr/share/publicsuffix/effective_tld_names.dat"; disable_monitoring = true;
            dns {{ nameserver = ["127.0.0.1"]; }}
        }}
        logging {{ type = "console"; level = "error"; }}
        actions {{ add_header = 1; reject = 100; }}
        group "bayes" {{ symbols {{ BAYES_SPAM {{ weight = 5; }} BAYES_HAM {{ weight = -3; }} }} }}
        redis {{ servers = "{0}/redis.sock"; timeout = 30s; }}
        classifier "bayes" {{
            backend = "redis"; new_schema = true; per_user = {1}; min_learns = 1; min_tokens = 1;
            tokenizer {{ name = "osb"; }}
            statfile {{ symbol = "BAYES_SPAM"; spam = true; }}
            statfile {{ symbol = "BAYES_HAM"; spam = false; }}
        }}
        worker "controller" {{ bind_socket = "{0}/control.sock"; count = 1; }}
        worker "rspamd_proxy" {{
            bind_socket = "{0}/milter.sock"; milter = true; count = {2};
            upstream "local" {{ default = true; self_scan = true; }}
        }}
    """
    IS_INSTALLED = bool(shutil.which("rspamd") and shutil.which("redis-server"))

    def __init__(self, per_user: bool = False) -> None:
        super().__init__()
        (self.folder / "rspamd.conf").write_text(
            self.CONFIGURATION.format(self.folder, json.dumps(per_user), os.cpu_count()))

    def start(self) -> None:
        redis = self.folder / "redis.sock"
        self.spawn(redis, "redis-server", "--port", 0, "--unixsocket", redis, "--save", "",
                   "--dir", self.folder)
        self.spawn(self.control, "rspamd", "--no-fork", "--insecure", "-c",
                   self.folder / "rspamd.conf", f"--var=DBDIR={self.folder}",
                   f"--var=RUNDIR={self.folder}")

    def report(self, message: Message, user: str | None = None) -> None:
        link = http.client.HTTPConnection("localhost")
        link.sock = dial(self.control)
        headers: dict[str, str] = {"Deliver-To": user} if user else {}
        with contextlib.closing(link):
            link.request("POST", f"/learn{message.label}", message.content,
                         headers)
            response = link.getresponse()
            if response.status >= 500:
                raise RuntimeError(f"rspamd answered {response.read()!r}")


class Bogofilter:
    """In bulk mode, which reads the names of files from standard input."""

    PROGRAM = shutil.which("bogofilter-bdb")

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, mail: Path, *options: str) -> float:
        names = "".join(f"{path}\n" for path in sorted(mail.iterdir())).encode()
        # Its exit status is the last message's verdict.
        return timed(self.PROGRAM, "-C", "-d", self.folder, "-b", *options, stdin=names,
                     check=False)

    def train(self, corpus: Corpus) -> float:
        return self.run(corpus.folders["spam"], "-s") + self.run(corpus.folders["ham"], "-n")
