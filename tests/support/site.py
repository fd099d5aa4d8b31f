"""Real Postfix, Sendmail and Dovecot around hamsift, set up from the files in conf/ and systemd/.

    def test_tagging(site):
        postfix = site.start_postfix()
        site.start_hamsift(thresholds={"spam": 0.8}).train("--site")
        postfix.send(mail.spam(1000), ["bob@example.org"])
        [copy] = postfix.delivered("bob")

alice, bob and carol are logins on the host itself, and mailboxes at example.org. All of this works
only inside host.private_host.
"""

import contextlib
import os
import re
import shutil
import smtplib
import socket
from pathlib import Path

from .daemon import Daemon, settings_lines
from .dovecot import Dovecot
from .host import HOSTNAME, SERVERS, add_users, write
from .programs import BUILD, SOURCE, TIMEOUT, run, wait_for
from .server import VMAIL, Copy, Server

USERS = ("alice", "bob", "carol")
DOMAIN = "example.org"
SENDER = "sender@example.net"


def recipe(name, enable=()):
    """A file from conf/, with the commented-out settings named in `enable` switched on."""
    text = (SOURCE / "conf" / name).read_text()
    for setting in enable:
        text, count = re.subn(rf"#({setting} =)", r"\1", text)
        assert count == 1, f"{name} does not offer {setting}"
    return text


def crlf(message):
    return re.sub(rb"\r?\n", b"\r\n", message)


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def read_maildir(folder):
    """Oldest first."""
    paths = [*folder.glob("new/*"), *folder.glob("cur/*")]
    paths.sort(key=lambda path: path.stat().st_mtime_ns)
    return [Copy(path.read_bytes(), path) for path in paths]


class InstalledDaemon(Daemon):
    """hamsiftd at its usual paths with the shipped configuration, run as its unit runs it."""

    def __init__(self, folder):
        super().__init__(folder)
        self.hamsiftd, self.hamsift = Path("/usr/sbin/hamsiftd"), Path("/usr/bin/hamsift")
        self.config = Path("/etc/hamsift/hamsift.conf")
        self.database = Path("/var/lib/hamsift/hamsift.db")
        self.control_socket = Path("/run/hamsift/control.sock")
        self.milter_socket = "unix:/var/spool/postfix/hamsift/milter.sock"

    def configure(self, text="", enable=(), **settings):
        self.milter_socket = settings.get("milter", {}).get("socket", self.milter_socket)
        lines = [line for line in recipe("hamsift.conf", enable).splitlines()
                 if line.partition(" =")[0] not in settings]
        write(self.config, "\n".join([*lines, *settings_lines(settings), text]))

    def command(self):
        return ["setpriv", "--reuid=hamsift", "--regid=hamsift", "--init-groups", "--no-new-privs",
                *super().command()]


class MailServer(Server):
    def smtp(self):
        """A connection, for use in a `with` statement."""
        return smtplib.SMTP("127.0.0.1", 25, "client.example.net", TIMEOUT)

    def send(self, message, recipients, login=None):
        """Raises smtplib.SMTPDataError if the message is refused. `login` needs XCLIENT."""
        with self.smtp() as client:
            if login:
                client.ehlo()
                assert client.docmd(f"XCLIENT LOGIN={login}")[0] == 220
                client.ehlo()
            assert client.sendmail(SENDER, recipients, crlf(message)) == {}


class Postfix(MailServer):
    """With Debian's own master.cf, which chroots it. Mail for elsewhere lands with "outside"."""

    QUEUE = Path("/var/spool/postfix")

    def start(self, enable=(), **settings):
        """`enable` is as for `recipe`, and `settings` go into main.cf after the recipe."""
        add_users("postfix", "postdrop")
        run("usermod", "-aG", "hamsift", "postfix")
        shutil.copytree(SERVERS / "root/etc/postfix", "/etc/postfix", dirs_exist_ok=True)
        shutil.copy("/usr/share/postfix/master.cf.dist", "/etc/postfix/master.cf")
        shutil.copy("/usr/share/postfix/main.cf.debian", "/etc/postfix/main.cf")
        run("install", "-d", "-o", "postfix", "/var/lib/postfix")
        self.add_recipe(enable)
        self.set(**{**self.mailboxes(), **settings})
        return self.launch()

    @staticmethod
    def mailboxes():
        owner = VMAIL.stat()
        maps = [f"{user}@{DOMAIN}={user}/" for user in USERS]
        return {
            "myhostname": HOSTNAME, "mydestination": "$myhostname, localhost", "alias_maps": "",
            "recipient_delimiter": "+", "home_mailbox": "Maildir/",
            "default_transport": "virtual",
            "virtual_mailbox_domains": DOMAIN, "virtual_mailbox_base": VMAIL,
            "virtual_mailbox_maps": f"inline:{{{', '.join(maps)}, @example.net=outside/}}",
            "virtual_uid_maps": f"static:{owner.st_uid}",
            "virtual_gid_maps": f"static:{owner.st_gid}",
        }

    @staticmethod
    def add_recipe(enable=()):
        with open("/etc/postfix/main.cf", "a") as main:
            main.write(recipe("postfix/main.cf", enable))

    @staticmethod
    def set(**settings):
        run("postconf", "-e", *(f"{name} = {value}" for name, value in settings.items()))

    def launch(self):
        """Starts it as configured, but on loopback, with its log in a file and without DNS."""
        self.set(inet_interfaces="127.0.0.1", inet_protocols="ipv4", smtpd_peername_lookup="no",
                 maillog_file=self.log_path, maillog_file_prefixes=self.log_path.parent,
                 in_flow_delay="0")
        # Postfix waits for a fresh file to settle.
        os.utime("/etc/postfix/main.cf", (0, 0))
        run("postfix", "post-install", "create-missing")
        self.spawn(["/usr/lib/postfix/sbin/master"], lambda: listening(25))
        return self

    def queued(self, *queues):
        return [path for queue in queues for path in (self.QUEUE / queue).rglob("*")
                if path.is_file()]

    def quarantined(self):
        return self.queued("hold")

    def wait_until_idle(self):
        # Mail moves through the queues in this order, so none slips past one look.
        wait_for(lambda: not self.queued("maildrop", "incoming", "active"), "the queue to empty")
        assert not self.queued("deferred")

    def delivered(self, user, folder=""):
        """All that the mailbox user@example.org has got, once the queue is empty."""
        self.wait_until_idle()
        return read_maildir(VMAIL / user / folder)

    def delivered_to_login(self, login):
        self.wait_until_idle()
        return read_maildir(Path("/srv", login, "Maildir"))


class Sendmail(MailServer):
    """Delivers mail for example.org at once, to a file for each recipient."""

    PROGRAM = "/usr/libexec/sendmail/sendmail"
    QUEUE = Path("/var/spool/mqueue")
    CF = "/usr/share/sendmail/cf/"
    MC = """\
include(`{cf}m4/cf.m4')
OSTYPE(`linux')
define(`confDELIVERY_MODE', `interactive')
define(`confTO_IDENT', `0')
define(`confQUEUE_LA', `1000')
define(`confREFUSE_LA', `1000')
define(`confSERVICE_SWITCH_FILE', `/etc/mail/service.switch')
define(`LOCAL_MAILER_PATH', `/etc/mail/deliver')
define(`LOCAL_MAILER_ARGS', `deliver $u')
define(`LOCAL_MAILER_FLAGS', `Pon9')
FEATURE(`no_default_msa')
FEATURE(`nocanonify')
FEATURE(`accept_unresolvable_domains')
LOCAL_DOMAIN(`{domain}')
DAEMON_OPTIONS(`Addr=127.0.0.1')
include(`{recipe}')
MAILER(`local')
MAILER(`smtp')
"""
    DELIVER = """\
#!/bin/sh
mkdir -p "/srv/$1/new" && cat >"/srv/$1/$$" && mv "/srv/$1/$$" "/srv/$1/new"
"""

    def start(self, socket=None):
        """`socket` takes the place of the recipe's."""
        write("/etc/mail/service.switch", "hosts files\naliases files\n")
        write("/etc/mail/deliver", self.DELIVER, mode=0o755)
        self.QUEUE.mkdir(0o700)
        hook = recipe("sendmail/hamsift.m4")
        write("/etc/mail/hamsift.m4", re.sub("S=[^,]*", f"S={socket}", hook) if socket else hook)
        source = self.MC.format(cf=self.CF, domain=DOMAIN, recipe="/etc/mail/hamsift.m4")
        expanded = run("m4", f"-D_CF_DIR_={self.CF}", stdin=source.encode())
        write("/etc/mail/sendmail.cf", expanded.text)
        write("/etc/mail/aliases", "")
        run(self.PROGRAM, "-bi")
        self.spawn([self.PROGRAM, "-bD"], lambda: listening(25))
        return self

    def quarantined(self):
        return list(self.QUEUE.glob("hf*"))

    def delivered(self, user):
        wait_for(lambda: not any(self.QUEUE.glob("[qt]f*")), "the queue to empty")
        return read_maildir(Path("/srv", user))


class Site(contextlib.ExitStack):
    """Stops on exit whatever it started."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def install_hamsift(self):
        add_users("vmail", *USERS)
        shutil.copy(BUILD / "hamsiftd", "/usr/sbin")
        shutil.copy(BUILD / "hamsift", "/usr/bin")
        run("systemd-sysusers", SOURCE / "systemd/sysusers.d/hamsift.conf")
        run("systemd-tmpfiles", "--create", SOURCE / "systemd/tmpfiles.d/hamsift.conf")

    def own(self, server):
        return self.enter_context(contextlib.closing(server))

    def start_hamsift(self, **settings):
        return self.own(InstalledDaemon(self.folder / "hamsift")).start(**settings)

    def start_postfix(self, **settings):
        return self.own(Postfix(self.folder / "postfix.log")).start(**settings)

    def start_sendmail(self, socket=None):
        return self.own(Sendmail(self.folder / "sendmail.log")).start(socket)

    def start_dovecot(self, version, **options):
        """After any Postfix, which then needs Dovecot.LMTP as its transport."""
        return self.own(Dovecot(self.folder / "dovecot.log", version)).start(**options)
