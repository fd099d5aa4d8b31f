"""Fixtures for every test.

Run some tests with `make check PYTEST_FLAGS='-k reload'`, or from the top folder with
`HAMSIFT_BUILD=FOLDER /usr/bin/python3 -m pytest tests/FILE`; FOLDER is build/dev by default.
"""

import contextlib
import itertools
import os
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import unit  # noqa: E402
from support.cluster import Cluster, has_libpq  # noqa: E402
from support.daemon import Daemon  # noqa: E402
from support.dovecot import VERSIONS  # noqa: E402
from support.host import private_host  # noqa: E402
from support.needs import need  # noqa: E402
from support.postgresql import PostgreSQL, find_root  # noqa: E402
from support.programs import IS_ROOT  # noqa: E402
from support.site import Site  # noqa: E402


def pytest_configure():
    os.umask(0o022)
    os.environ.pop("HAMSIFT_SOCKET", None)
    os.environ.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")
    # GLib's own allocator would hide faults from the sanitizers.
    os.environ["G_SLICE"] = "always-malloc"


def pytest_collect_file(file_path, parent):
    if unit.is_unit_program(file_path):
        return unit.UnitProgram.from_parent(parent, path=file_path)
    return None


def pytest_runtest_setup(item):
    if item.get_closest_marker("root"):
        need(IS_ROOT, "needs root")


@pytest.fixture
def scratch():
    """A folder that every user can enter, with a path short enough for a socket."""
    with tempfile.TemporaryDirectory(prefix="hamsift-", dir="/tmp") as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture
def new_daemon(scratch):
    """Makes any number of Daemons, not yet started."""
    numbers = itertools.count(1)
    with contextlib.ExitStack() as daemons:
        yield lambda: daemons.enter_context(
            contextlib.closing(Daemon(scratch / f"daemon{next(numbers)}")))


@pytest.fixture
def daemon(new_daemon):
    """A Daemon, not yet started."""
    return new_daemon()


@pytest.fixture
def trained(daemon):
    """A running Daemon whose site model knows mail.spam and mail.ham."""
    return daemon.start().train("--site")


@pytest.fixture
def site(scratch):
    """A Site on a private host, with hamsift installed and nothing started yet."""
    with private_host(scratch / "host"), Site(scratch) as started:
        started.install_hamsift()
        yield started


@pytest.fixture(params=VERSIONS)
def dovecot_version(request):
    """Runs the test with each version of Dovecot."""
    return request.param


@pytest.fixture(scope="module")
def postgresql():
    need(has_libpq(), "needs a build with libpq-dev")
    need(find_root(), "needs PostgreSQL: run tests/fetch-servers")
    with tempfile.TemporaryDirectory(prefix="hamsift-", dir="/tmp") as name:
        Path(name).chmod(0o755)
        with PostgreSQL(Path(name) / "postgresql", durable=False) as started:
            yield started


@pytest.fixture
def cluster(postgresql, new_daemon):
    """A Cluster on a database of its own, with no host yet."""
    with contextlib.closing(Cluster(postgresql, new_daemon)) as made:
        yield made
