"""The tarball and a git clone each install into a fresh prefix, and work with the source gone."""

import os
import shutil

import pytest

from support.needs import built_package, need
from support.programs import SOURCE, run

pytestmark = pytest.mark.installation

BUILD_TIMEOUT = 600


def unpack_tarball(checkout):
    checkout.mkdir()
    run("tar", "-xf", built_package("hamsift-*.tar.gz"), "--strip-components=1", cwd=checkout)


def clone(checkout):
    """From a repository made of this tree, which need not be in git itself."""
    need(os.environ.get("HAMSIFT_PACKAGES"), "builds everything again: run ./quickstart test")
    origin = checkout.with_name("origin.git")
    git = ["git", f"--git-dir={origin}", f"--work-tree={SOURCE}", "-c", "commit.gpgSign=false",
           "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run("git", "init", "--bare", origin)
    run(*git, "add", "--all", cwd=SOURCE)
    run(*git, "commit", "--message=Snapshot")
    run("git", "clone", origin.as_uri(), checkout)
    run("autoreconf", "--install", cwd=checkout, timeout=BUILD_TIMEOUT)


def install(checkout, prefix):
    def make(*arguments):
        run("make", *arguments, cwd=checkout, timeout=BUILD_TIMEOUT)

    run("./configure", f"--prefix={prefix}", "CFLAGS=-O0", cwd=checkout, timeout=BUILD_TIMEOUT)
    make("install")
    config = prefix / "etc/hamsift/hamsift.conf"
    config.write_text("# the admin's own\n")
    make("install")
    assert config.read_text() == "# the admin's own\n"


@pytest.mark.parametrize("obtain", [unpack_tarball, clone])
def test_does_the_main_job_from_a_fresh_prefix(scratch, daemon, obtain):
    checkout, prefix, samples = scratch / "checkout", scratch / "prefix", scratch / "samples"
    obtain(checkout)
    install(checkout, prefix)
    (checkout / "samples").rename(samples)
    shutil.rmtree(checkout)

    daemon.hamsiftd, daemon.hamsift = prefix / "sbin/hamsiftd", prefix / "bin/hamsift"
    daemon.start()
    for label in ("spam", "ham"):
        daemon.cli(label, "--site", samples / f"{label}.mbox")
    message = samples / "new/meeting.eml"
    assert daemon.scan(message.read_bytes()).verdict == "ham"
    daemon.cli("spam", "-u", "bob@example.org", message)
    assert daemon.scan(message.read_bytes()).verdict == "spam"

    scores = daemon.cli("eval", "--scores", "--spam", samples / "spam.mbox",
                        "--ham", samples / "ham.mbox")
    assert len(scores.text.splitlines()) == 48
    unit = (prefix / "lib/systemd/system/hamsift.service").read_text()
    assert f"ExecStart={daemon.hamsiftd}\n" in unit
    unit = (prefix / "lib/systemd/system/hamsift-sync.service").read_text()
    assert f"ExecStart={daemon.hamsift} sync --dovecot\n" in unit
    assert (prefix / "lib/systemd/system/hamsift-sync.timer").exists()
