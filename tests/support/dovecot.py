"""Debian's Dovecot, in either version, on a private host.

    def test_something(site, dovecot_version):
        dovecot = site.start_dovecot(dovecot_version, mail_format="mdbox")
        with dovecot.imap("bob@example.org") as client:
            ...
"""

import imaplib
import shutil
from pathlib import Path

from .host import SERVERS, add_users, mount, write
from .needs import need
from .programs import TIMEOUT, run
from .server import VMAIL, Copy, Server

VERSIONS = ("2.3", "2.4")
USERS = Path("/etc/dovecot/users")

SETTINGS = """\
protocols = imap lmtp
listen = 127.0.0.1
ssl = no
log_path = {log}
first_valid_uid = 1
# The sanitizers reserve terabytes of address space.
default_vsz_limit = 1024T
"""
LMTP_SOCKET = """\
service lmtp {
  unix_listener /var/spool/postfix/private/dovecot-lmtp {
    user = postfix
  }
}
"""
STORAGE = {
    "2.3": "mail_location = {format}:~/{folder}\n",
    "2.4": "mail_driver = {format}\nmail_path = ~/{folder}\nmail_home =\nmail_inbox_path =\n"
           "mailbox_list_layout = {layout}\n",
}
# Each of these is a way to know the users. All have the password "secret".
PASSWORDS = {
    "2.3": "passdb {\n  driver = static\n  args = password=secret\n}\n",
    "2.4": "passdb static {\n  password = secret\n}\n",
}
VIRTUAL_USERS = {
    "2.3": f"userdb {{\n  driver = passwd-file\n  args = {USERS}\n}}\n",
    "2.4": f"userdb passwd-file {{\n  passwd_file_path = {USERS}\n}}\n"
           "protocol lmtp {\n  auth_username_format = %{user | lower}\n}\n",
}
LOGINS = {
    "2.3": "userdb {\n  driver = passwd\n}\nauth_username_format = %Ln\n",
    "2.4": "userdb passwd {\n}\n",
}


class Dovecot(Server):
    """With Debian's own settings, and nothing of hamsift's. It takes Postfix's mail by LMTP."""

    LMTP = "lmtp:unix:private/dovecot-lmtp"

    def __init__(self, log_path, version):
        super().__init__(log_path)
        self.version = version

    def install(self):
        unpacked = SERVERS / f"dovecot-{self.version}"
        need(unpacked.is_dir(), f"needs Dovecot {self.version}: run tests/fetch-servers")
        for folder in ("usr/lib/dovecot", "usr/share/dovecot"):
            Path("/", folder).mkdir(exist_ok=True)
            mount("--bind", "--read-only", unpacked / folder, f"/{folder}")
        for folder in ("usr/bin", "usr/sbin"):
            shutil.copytree(unpacked / folder, f"/{folder}", dirs_exist_ok=True)
        add_users("dovecot", "dovenull")
        shutil.copytree("/usr/share/dovecot/conf.d", "/etc/dovecot/conf.d", dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("10-auth.conf", "10-ssl.conf"))
        shutil.copy("/usr/share/dovecot/dovecot.conf", "/etc/dovecot")

    def start(self, settings="", users=VIRTUAL_USERS, mail_format="maildir",
              mailboxes=("alice@example.org", "bob@example.org", "carol@example.org")):
        """`settings` go into local.conf. They may be a dictionary by version, as `users` is.

        The virtual users are `mailboxes`, with homes such as /srv/vmail/bob.
        """
        self.install()
        folder, layout = ("Maildir", "maildir++") if mail_format == "maildir" else ("mail", "fs")
        write("/etc/dovecot/conf.d/50-test.conf", "".join([
            SETTINGS.format(log=self.log_path),
            LMTP_SOCKET if Path("/var/spool/postfix/private").is_dir() else "",
            STORAGE[self.version].format(format=mail_format, folder=folder, layout=layout),
            PASSWORDS[self.version], users[self.version]]))
        write("/etc/dovecot/local.conf",
              settings[self.version] if isinstance(settings, dict) else settings)
        owner = VMAIL.stat()
        write(USERS, "".join(
            f"{name}::{owner.st_uid}:{owner.st_gid}::{VMAIL / name.partition('@')[0]}\n"
            for name in mailboxes))
        return self.launch()

    def set_up(self, **options):
        """Runs the command that adds hamsift's recipe, and returns its result."""
        return run("hamsift", "setup", "dovecot", **options)

    def launch(self):
        starts = self.log.count("starting up")
        self.spawn(["dovecot", "-F"], lambda: self.log.count("starting up") > starts)
        return self

    def reload(self):
        reloads = self.log.count("reloading configuration")
        run("doveadm", "reload")
        self.wait_for_log("reloading configuration", reloads + 1)

    @staticmethod
    def imap(user):
        """A logged-in client, for use in a `with` statement."""
        client = MailClient("127.0.0.1", timeout=TIMEOUT)
        client.login(user, "secret")
        return client


class MailClient(imaplib.IMAP4):
    def read_folder(self, folder):
        count = int(succeeded(self.select(f'"{folder}"'))[0])
        return [Copy(succeeded(self.fetch(str(number), "(BODY.PEEK[])"))[0][1])
                for number in range(1, count + 1)]

    def transfer(self, command, source, target):
        """MOVEs or COPYs the newest message of a folder, making the target if need be."""
        self.create(f'"{target}"')
        succeeded(self.select(f'"{source}"'))
        succeeded(self.uid(command, "*", f'"{target}"'))


def succeeded(response):
    status, data = response
    assert status == "OK", data
    return data
