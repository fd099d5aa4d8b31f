"""Where the built programs are, and how to run and wait for things."""

import os
import pwd
import re
import subprocess
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HAMSIFT_BUILD", SOURCE / "build/dev")).resolve()
IS_ROOT = os.geteuid() == 0

# Far above what any step needs: only a hang should reach it, even on a busy machine.
TIMEOUT = 60

SANITIZER_REPORT = re.compile(r"\w+Sanitizer|: runtime error: |-CRITICAL \*\*")


def assert_no_sanitizer_report(stderr):
    assert not SANITIZER_REPORT.search(stderr), stderr


def credentials_of(login):
    """The subprocess arguments that run a program as `login`, or as ourselves for None."""
    if login is None:
        return {}
    entry = pwd.getpwnam(login)
    groups = os.getgrouplist(login, entry.pw_gid)
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": groups, "cwd": "/"}


def run(*command, stdin=b"", status=0, login=None, env=None, timeout=TIMEOUT, **options):
    """Runs a program, which must exit with `status` (None: any) and trip no sanitizer.

    `env` is added to ours. The result has `stdout` (bytes), `text` (the same, decoded), `stderr`
    (text) and `returncode`.
    """
    result = subprocess.run([str(word) for word in command], input=stdin, capture_output=True,
                            env={**os.environ, **(env or {})}, timeout=timeout,
                            **{**credentials_of(login), **options})
    result.text = result.stdout.decode(errors="replace")
    result.stderr = result.stderr.decode(errors="replace")
    assert_no_sanitizer_report(result.stderr)
    assert status in (None, result.returncode), (
        f"{result.args} exited {result.returncode}:\n{result.text}{result.stderr}")
    return result


def completions(*words):
    """What bash offers for the last of the words that follow `hamsift`."""
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _hamsift "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = SOURCE / "conf/completion/hamsift"
    return set(run("bash", "-c", script, completion, BUILD / "hamsift", *words).text.split())


def wait_for(condition, what, timeout=TIMEOUT):
    """Polls until `condition()` gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return value


class Background:
    """A server in the foreground of a child process, with its output appended to a file."""

    def __init__(self, log_path):
        self.log_path = log_path
        self.process = None

    @property
    def log(self):
        return self.log_path.read_text(errors="replace") if self.log_path.exists() else ""

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def spawn(self, command, ready, env=None, **options):
        """Starts `command` and waits until `ready()` is true."""
        assert not self.running
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [str(word) for word in command], stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                env={**os.environ, **(env or {})}, **options)
        wait_for(lambda: ready() or not self.running, f"{command[0]} to start")
        assert self.running, f"{command[0]} exited {self.process.returncode}:\n{self.log}"

    def wait_for_log(self, text, count=1):
        """Waits until the log holds `text` at least `count` times."""
        wait_for(lambda: self.log.count(text) >= count, f"{text!r} in {self.log_path}")

    def terminate(self):
        """Sends SIGTERM and returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(TIMEOUT)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
