"""Debian's PostgreSQL in a scratch folder, on a unix socket alone. The benchmarks use it too.

    with PostgreSQL(folder) as server:
        daemon.start(cluster={"postgresql": server.conninfo(server.new_database())})
"""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import time
from pathlib import Path
from typing import Any, Self

PROGRAMS = "usr/lib/postgresql"
DATA_FILES = "usr/share/postgresql"
TIMEOUT = 60

PASSWORD = "s3cret-Tulip"
ACCESS = "local all admin trust\nlocal all all scram-sha-256\n"


def find_root() -> Path | None:
    """Where tests/fetch-servers has unpacked it, or else where it is installed."""
    servers = os.environ.get("HAMSIFT_SERVERS", Path(__file__).parents[2] / "build/servers")
    roots = Path(servers).resolve() / "root", Path("/")
    return next((root for root in roots if any(root.glob(f"{PROGRAMS}/*/bin/postgres"))), None)


class PostgreSQL:
    """`folder` is made, and its parent must be open to all. As root, the server runs as nobody.

    The role hamsift has PASSWORD and no privileges but to own the databases.
    """

    def __init__(self, folder: Path, durable: bool = True) -> None:
        root = find_root()
        if root is None:
            raise FileNotFoundError("needs PostgreSQL: run tests/fetch-servers")
        self.folder, self.durable = folder, durable
        self.socket = folder / ".s.PGSQL.5432"
        self.process: subprocess.Popen[bytes] | None = None
        self.numbers = itertools.count(1)
        # A copy, since the original may lie below a folder that nobody cannot enter.
        for part in PROGRAMS, DATA_FILES:
            shutil.copytree(root / part, folder / part,
                            ignore=shutil.ignore_patterns("bitcode", "man"))
        self.programs = max((folder / PROGRAMS).glob("*/bin/postgres")).parent
        self.options: dict[str, Any] = {"cwd": folder, "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self.options.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])

    def __enter__(self) -> Self:
        self.run("initdb", "--no-sync", "--auth=reject", "--username=admin", "data")
        (self.folder / "data/pg_hba.conf").write_text(ACCESS)
        self.start()
        self.sql("postgres", f"CREATE ROLE hamsift LOGIN PASSWORD '{PASSWORD}'")
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def run(self, program: str, *arguments: str, stdin: str = "", stream: str = "stdout") -> str:
        result = subprocess.run([self.programs / program, *arguments], text=True,
                                input=stdin, capture_output=True, timeout=TIMEOUT, **self.options)
        if result.returncode != 0:
            raise ChildProcessError(f"{program}: {result.stderr}")
        return str(getattr(result, stream))

    def start(self) -> None:
        """Does nothing if it is running."""
        if self.process is not None:
            return
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [self.programs / "postgres", "-D", "data", "-k", self.folder,
                 "-c", "listen_addresses=", "-c", f"fsync={self.durable}"],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options)
        deadline = time.monotonic() + TIMEOUT
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise ChildProcessError((self.folder / "log").read_text())
            time.sleep(0.02)

    def is_ready(self) -> bool:
        try:
            self.run("pg_isready", self.as_admin("postgres"))
        except ChildProcessError:
            return False
        return True

    def stop(self, crash: bool = False) -> None:
        if self.process is not None:
            self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self.process.wait(TIMEOUT)
        self.process = None

    def new_database(self) -> str:
        name = f"cluster{next(self.numbers)}"
        self.sql("postgres", f"CREATE DATABASE {name} OWNER hamsift")
        return name

    def conninfo(self, database: str, folder: Path | None = None) -> str:
        """For a daemon. `folder` holds another socket that leads to the server."""
        return f"host={folder or self.folder} dbname={database} user=hamsift password={PASSWORD}"

    def as_admin(self, database: str) -> str:
        return f"--dbname=host={self.folder} dbname={database} user=admin"

    def sql(self, database: str, script: str) -> str:
        """What the statements return, a row to a line."""
        return self.run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", self.as_admin(database),
                        stdin=script).strip()

    def dump(self, database: str, clean: bool = True) -> str:
        """A script that makes the database as it is now. With `clean` it first drops what is there.
        """
        return self.run("pg_dump", *["--clean", "--if-exists"] * clean, self.as_admin(database))
