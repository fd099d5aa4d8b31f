"""Daemons that share a PostgreSQL database, each through a link that the test can break."""

import contextlib
import json
import select
import socket
import threading
from collections import Counter

from . import mail
from .programs import BUILD, wait_for


class Link:
    """Relays a unix socket in `folder` to the server's. `state` is one of:

    up, down (drops every connection), silent (swallows everything), and deaf (drops a connection
    in place of passing on the answer to a publication).
    """

    def __init__(self, folder, target):
        folder.mkdir()
        self.folder, self.target, self.state = folder, target, "up"
        self.losses = 0
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(folder / target.name))
        (folder / target.name).chmod(0o666)
        self.listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.state = "down"
        self.listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with self.listener, contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self._relay, args=[client], daemon=True).start()

    def _relay(self, client):
        with client, socket.socket(socket.AF_UNIX) as server, contextlib.suppress(OSError):
            server.connect(str(self.target))
            while True:
                ready = select.select([client, server], [], [], 0.05)[0]
                if self.state == "down" or not all(
                        self._pass(source, server if source is client else client, source is server)
                        for source in ready):
                    return

    def _pass(self, source, sink, is_answer):
        data = source.recv(1 << 16)
        if self.state == "deaf" and is_answer and b"erased_at" in data:
            self.state = "down"
        if self.state in ("silent", "down"):
            self.losses += 1
        else:
            sink.sendall(data)
        return bool(data)


def ledger(host):
    """{(user, digest): the rest of the report}, tokens and time included."""
    records = map(json.loads, host.cli("export").stdout.splitlines())
    return {(r.pop("user"), r.pop("digest")): r for r in records if "digest" in r}


def status(host):
    return host.json("stats", "--site")[0]["cluster"]


class Cluster:
    def __init__(self, server, new_daemon):
        self.server, self.new_daemon = server, new_daemon
        self.database = server.new_database()
        self.hosts = []

    def close(self):
        for host in self.hosts:
            host.link.close()
        self.server.start()
        self.server.sql("postgres", f"DROP DATABASE {self.database} WITH (FORCE)")

    def join(self, host=None, state="up", **settings):
        """Starts `host`, or a new daemon, as a member. It gets the attribute `link`."""
        host = host or self.new_daemon()
        if host.running:
            host.stop()
        if host not in self.hosts:
            host.link = Link(host.folder / "link", self.server.socket)
            self.hosts.append(host)
        host.link.state = state
        conninfo = self.server.conninfo(self.database, host.link.folder)
        return host.start(cluster={"postgresql": conninfo}, **settings)

    def sql(self, script):
        return self.server.sql(self.database, script)

    def cut_off(self, *hosts):
        for host in hosts:
            host.link.state = "down"
        wait_for(lambda: not any(status(host)["connected"] for host in hosts), "disconnection")

    def settle(self, *hosts):
        """Mends the links of `hosts`, or of all, and returns the ledger that they then share."""
        hosts = hosts or self.hosts
        for host in hosts:
            host.link.state = "up"

        def are_in_step():
            states = [status(host) for host in hosts]
            if not all(s["connected"] and not s["error"] and s["backlog"] == 0 for s in states):
                return False
            shared = self.sql("SELECT head, (SELECT count(*) FROM hamsift_members) > 0"
                              " FROM hamsift_cluster")
            return all(shared == f"{s['position']}|t" for s in states)

        wait_for(are_in_step, "the hosts to be in step")
        first, *others = map(ledger, hosts)
        assert all(other == first for other in others)
        return first


def has_libpq():
    return "define WITH_POSTGRESQL" in (BUILD / "config.h").read_text()


def tell(host, command, user, *seeds, write=mail.newsletter):
    """Reports or forgets messages, and returns the results."""
    model = ["-u", user] if user else ["--site"]
    stdin = mail.mbox(map(write, seeds)) if len(seeds) > 1 else write(*seeds)
    return [line["result"] for line in host.json(command, *model, stdin=stdin) if "result" in line]


def reset(host, user):
    host.cli("reset", *(["-u", user] if user else ["--site"]), "--yes")


def census(reports):
    return Counter((user, report["label"]) for (user, _), report in reports.items())


def prune(cluster):
    cluster.sql("BEGIN; UPDATE hamsift_cluster SET keep_erasures = '0'; SELECT hamsift_prune();"
                "UPDATE hamsift_cluster SET keep_erasures = DEFAULT; COMMIT")
