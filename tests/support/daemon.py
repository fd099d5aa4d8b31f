"""A hamsiftd of the test's own, in a scratch folder.

    def test_report(daemon):                 # not started yet; `trained` is, with a site model
        daemon.start(thresholds={"spam": 0.8})
        daemon.train("--site")
        [report] = daemon.json("spam", "-u", "bob@example.org", stdin=mail.ham(1))
        assert daemon.scan(mail.ham(1), ["bob@example.org"]).verdict == "spam"
        daemon.cli("reload", login="games", status=77)
"""

import json
import shutil

from . import mail
from .milter import Milter
from .programs import BUILD, IS_ROOT, Background, assert_no_sanitizer_report, run

DAEMON_USER = "nobody"


def to_libconfig(value):
    """A dict is a group, a list an array, and a list of dicts a list."""
    if isinstance(value, dict):
        return "{ " + " ".join(settings_lines(value)) + " }"
    if isinstance(value, list):
        items = ", ".join(map(to_libconfig, value))
        return f"( {items} )" if value and isinstance(value[0], dict) else f"[ {items} ]"
    return json.dumps(value, ensure_ascii=False, default=str)


def settings_lines(settings):
    return [f"{key} = {to_libconfig(value)};" for key, value in settings.items()
            if value is not None]


class Daemon(Background):
    """`folder` holds `config`, `database`, the sockets and `log`. As root it runs as nobody."""

    def __init__(self, folder):
        super().__init__(folder / "hamsiftd.log")
        self.folder = folder
        self.hamsiftd, self.hamsift = BUILD / "hamsiftd", BUILD / "hamsift"
        self.config = folder / "hamsift.conf"
        self.database = folder / "state/hamsift.db"
        self.control_socket = folder / "state/control.sock"
        self.milter_socket = f"unix:{folder}/state/milter.sock"
        self.database.parent.mkdir(parents=True)
        if IS_ROOT:
            shutil.chown(self.database.parent, DAEMON_USER)

    def configure(self, text="", **settings):
        """Writes the minimal configuration, merged with `settings` and followed by `text`.

        A setting of None is left out.
        """
        merged = {
            "database": self.database,
            "user": DAEMON_USER if IS_ROOT else None,
            **settings,
            "milter": {"socket": self.milter_socket, **settings.get("milter", {})},
            "control": {"socket": self.control_socket, **settings.get("control", {})},
        }
        self.milter_socket = merged["milter"]["socket"]
        self.control_socket = merged["control"]["socket"]
        self.config.write_text("\n".join([*settings_lines(merged), text]))

    def start(self, text="", *, wrapper=(), env=None, **settings):
        """Starts it, under the command `wrapper` if given, and waits for "ready".

        With neither `text` nor `settings`, an existing configuration file is kept.
        """
        if text or settings or not self.config.exists():
            self.configure(text, **settings)
        # Only a daemon configured in /etc/hamsift asks the Postfix in /etc/postfix.
        env = {"MAIL_CONFIG": str(self.config.parents[1] / "postfix"), **(env or {})}
        earlier = len(self.log)
        self.spawn([*wrapper, *self.command()], lambda: "ready" in self.log[earlier:], env=env)
        return self

    def command(self):
        return [self.hamsiftd, "-c", self.config]

    def stop(self):
        status = self.terminate()
        assert_no_sanitizer_report(self.log)
        assert status == 0, f"hamsiftd exited {status}:\n{self.log}"

    def restart(self):
        self.stop()
        self.start()

    def reload(self, text="", **settings):
        self.configure(text, **settings)
        self.cli("reload")

    def close(self):
        """Ends the test: it fails on a crash or a sanitizer report, and then shows the log."""
        print(self.log[-20000:])
        if self.process is not None and self.process.returncode is None:
            self.stop()
        assert_no_sanitizer_report(self.log)

    def cli(self, *arguments, login=None, **options):
        """Runs hamsift, with the options and result of programs.run."""
        program = self.hamsift
        if login is not None:
            # The build may lie below a folder that `login` cannot enter.
            program = self.folder / "hamsift"
            if not program.exists():
                shutil.copy(self.hamsift, program)
        return run(program, "-s", self.control_socket, *arguments, login=login, **options)

    def json(self, command, *arguments, **options):
        """The objects that `hamsift COMMAND --json` prints."""
        output = self.cli(command, "--json", *arguments, **options).stdout
        return [json.loads(line) for line in output.splitlines()]

    def train(self, *model, count=30):
        """Reports messages 0 to count - 1 of mail.spam and mail.ham to `model`."""
        for label, write in (("spam", mail.spam), ("ham", mail.ham)):
            self.cli(label, *model, stdin=mail.mbox(map(write, range(count))))
        return self

    def milter(self, **options):
        """A connection to the milter socket, for use in a `with` statement."""
        return Milter(self.milter_socket, **options)

    def scan(self, message, recipients=(mail.RECIPIENT,), **options):
        """Passes one message through the milter socket, and returns the milter.Outcome."""
        with self.milter() as milter:
            return milter.send(message, recipients, **options)
