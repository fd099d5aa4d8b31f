"""The Debian package, really installed beside Debian's Postfix on a private host, and its unit."""

import mailbox
import re
import socket
from pathlib import Path

import pytest

from support import mail
from support.host import HOSTNAME, SERVERS, add_users, private_host, write
from support.needs import built_package
from support.programs import run
from support.site import InstalledDaemon, Postfix, Site
from support.systemd import allowed_calls, unit_values

pytestmark = pytest.mark.installation

UNIT = Path("/lib/systemd/system/hamsift.service")
DEBCONF = f"""\
postfix postfix/main_mailer_type select Internet Site
postfix postfix/mailname string {HOSTNAME}
"""
CHANGES_A_FILE = re.compile(
    r"(creat|mkdir|rmdir|unlink|rename|chmod|chown|link|symlink|truncate|mknod)(at2?)?\(|"
    r"bind\(.*sun_path|open(at)?\(.*O_(WRONLY|RDWR|CREAT)")


def dpkg(*arguments):
    run("dpkg", "--force-unsafe-io", *arguments, env={"DEBIAN_FRONTEND": "noninteractive"},
        timeout=300)


def install_hamsift():
    dpkg("--install", "--force-confmiss", built_package("hamsift_*.deb"))


def install_postfix():
    """The forcing is for a machine that has a mail server of its own."""
    run("debconf-set-selections", stdin=DEBCONF.encode())
    dpkg("--install", "--force-conflicts", "--force-overwrite", "--force-confmiss",
         *SERVERS.glob("debs/ssl-cert_*"), *SERVERS.glob("debs/postfix_*"))


@pytest.fixture
def bare_site(scratch):
    built_package("hamsift_*.deb")
    with private_host(scratch / "host", with_servers=False), Site(scratch) as site:
        # No package may start or stop a service.
        write("/usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n", mode=0o755)
        yield site


@pytest.mark.parametrize("steps", [(install_postfix, install_hamsift),
                                   (install_hamsift, install_postfix)],
                         ids=["postfix first", "hamsift first"])
def test_works_with_only_the_recipe_added_to_main_cf(bare_site, steps):
    add_users("bob")
    for install in steps:
        install()
    hamsift = bare_site.start_hamsift().train("--site")
    postfix = bare_site.own(Postfix(bare_site.folder / "postfix.log"))
    postfix.add_recipe()
    postfix.launch()

    postfix.send(mail.ham(1000), [f"bob@{HOSTNAME}"])
    postfix.wait_until_idle()
    hamsift.cli("spam", "/var/mail/bob", login="bob")
    postfix.send(mail.ham(1000), [f"bob@{HOSTNAME}"])
    postfix.wait_until_idle()
    assert [copy["X-Spam-Flag"] for copy in mailbox.mbox("/var/mail/bob")] == [None, "YES"]


def test_removal_keeps_the_database_and_purging_erases_it(bare_site):
    install_hamsift()
    hamsift = bare_site.start_hamsift().train("--site")
    hamsift.stop()
    dpkg("--remove", "hamsift")
    assert not hamsift.hamsiftd.exists()

    install_hamsift()
    assert hamsift.start().scan(mail.spam(1000)).verdict == "spam"
    hamsift.stop()
    dpkg("--purge", "hamsift")
    assert not hamsift.database.exists()


def test_systemd_accepts_the_unit_and_finds_it_confined(bare_site):
    install_hamsift()
    run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", UNIT)
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", UNIT)


def test_the_sync_timer_is_installed_and_left_to_the_admin(bare_site):
    install_hamsift()
    timer, service = UNIT.with_name("hamsift-sync.timer"), UNIT.with_name("hamsift-sync.service")
    run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", timer, service)
    run("systemd-analyze", "security", "--offline=true", "--threshold=25", service)
    enabled = Path("/etc/systemd/system").glob("*.wants/hamsift*")
    assert [link.name for link in enabled] == [UNIT.name]


def writable_folders():
    return (*(f"/var/lib/{name}" for name in unit_values(UNIT, "StateDirectory")),
            *(f"/run/{name}" for name in unit_values(UNIT, "RuntimeDirectory")),
            *(path.lstrip("-") for path in unit_values(UNIT, "ReadWritePaths")),
            "/tmp/", "/var/tmp/", "/dev/null")


def trace_a_working_day(site, **settings):
    """The daemon's system calls, as lines of strace, once it has spoken to a stand-in systemd."""
    trace = site.folder / "trace"
    hamsift = site.own(InstalledDaemon(site.folder / "hamsift"))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("\0notify")
        systemd.settimeout(60)
        hamsift.start(wrapper=["strace", "-D", "-f", "-o", trace],
                      env={"NOTIFY_SOCKET": "@notify", "WATCHDOG_USEC": "2000000"}, **settings)
        heard = b""
        while b"READY=1" not in heard or b"WATCHDOG=1" not in heard:
            heard += systemd.recv(4096)
    hamsift.train("--site").train("-u", "bob")
    assert hamsift.scan(mail.spam(1000), ["root@localhost"]).verdict == "spam"
    for command in (["reload"], ["refit"], ["verify", "--repair"], ["export"], ["users"],
                    ["backup", site.folder / "backup"], ["reset", "-u", "bob", "--yes"]):
        hamsift.cli(*command)
    hamsift.cli("stats", login="nobody")
    hamsift.stop()
    since_start = trace.read_text().partition(f'execve("{hamsift.hamsiftd}"')[2]
    return re.findall(r"^\d+ +(\w+\(.*)", since_start, re.MULTILINE)


@pytest.mark.parametrize("milter", ["unix:/var/spool/postfix/hamsift/milter.sock", "inet:8893"])
def test_the_unit_allows_all_that_the_daemon_does(bare_site, milter):
    install_hamsift()
    write("/etc/aliases", "root: bob\n")
    calls = trace_a_working_day(bare_site, milter={"socket": milter},
                                users={"aliases": ["/etc/aliases"]})

    assert {call.partition("(")[0] for call in calls} - allowed_calls(UNIT) == set()
    families = {re.match(r"socket\((\w+)", call)[1] for call in calls if call.startswith("socket(")}
    assert families <= set(unit_values(UNIT, "RestrictAddressFamilies")[0].split())
    assert not [call for call in calls if "PROT_WRITE|PROT_EXEC" in call]
    changed = {path for call in calls if CHANGES_A_FILE.match(call) and "EEXIST" not in call
               for path in re.findall(r'"(/[^"]*)"', call)}
    assert "/var/lib/hamsift/hamsift.db" in changed
    assert {path for path in changed if not path.startswith(writable_folders())} == set()
