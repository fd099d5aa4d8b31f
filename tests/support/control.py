"""A client of the control socket, for what the hamsift command would never send.

    with Control(daemon) as control:
        assert control.ask("spam", mail.spam(1), user="bob")["result"] == "learned"
"""

import base64
import json
import os
import pwd
import socket
import struct

from .programs import TIMEOUT


def request(command, message=b"", **fields):
    line = {"version": 1, "command": command, "size": len(message), **fields}
    return json.dumps(line).encode() + b"\n" + message


def record(number, label, hashes, user=None, reported=None):
    """A line of an export. `number` stands for the message, and by default for the time too."""
    packed = struct.pack(f"<{len(hashes)}I", *sorted(hashes)) + b"\1" * len(hashes)
    return {"user": user, "digest": base64.b64encode(number.to_bytes(16, "little")).decode(),
            "label": label, "reported": number + 1 if reported is None else reported,
            "tokenizer": 1, "tokens": base64.b64encode(packed).decode()}


def import_records(daemon, records):
    lines = [{"format": "hamsift-ledger", "version": 1, "scope": "all"}, *records]
    lines.append({"reports": len(lines) - 1})
    daemon.cli("import", stdin="\n".join(map(json.dumps, lines)).encode())


def exported(daemon, *model):
    """The reports of an export."""
    return [line for line in daemon.json("export", *model) if "digest" in line]


def connect_as(login, peer, path):
    """The kernel notes who connects, so a child that has become `login` does that for us."""
    entry = pwd.getpwnam(login)
    child = os.fork()
    if child == 0:
        try:
            os.setuid(entry.pw_uid)
            os._exit(peer.connect_ex(path))
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


class Control:
    def __init__(self, daemon, login=None):
        self.socket = socket.socket(socket.AF_UNIX)
        self.reader = self.socket.makefile("rb")
        try:
            if login:
                connect_as(login, self.socket, str(daemon.control_socket))
            else:
                self.socket.connect(str(daemon.control_socket))
        except OSError:
            self.close()
            raise
        self.socket.settimeout(TIMEOUT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.reader.close()
        self.socket.close()

    def write(self, data):
        self.socket.sendall(data)

    def read(self):
        line = self.reader.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the daemon closed the connection")
        return json.loads(line)

    def ask(self, command, message=b"", **fields):
        """The last line of the reply."""
        self.write(request(command, message, **fields))
        while (line := self.read()).get("more"):
            pass
        return line

    def is_closed(self):
        try:
            return self.reader.read(1) == b""
        except ConnectionResetError:
            return True
