"""The mail server's side of the milter protocol, version 6.

    with Milter("unix:/path/milter.sock") as milter:
        outcome = milter.send(message, ["bob@example.org"])
        milter.begin(other, ["bob@example.org"])     # all but the end of the message
        milter.abort()                               # RSET

As a program it shows what a milter does to messages:

    python3 milter.py SOCKET RECIPIENT FILE...
"""

import re
import socket
import struct
import sys
from dataclasses import dataclass, field

VERSION = 6
ALL_ACTIONS = 0x1FF
ALL_STEPS = 0x1FFFFF
LEADING_SPACE = 0x100000
BODY_CHUNK = 65535
TIMEOUT = 60

# For each command, the flags by which a milter declines it and declines to answer it.
STEP_FLAGS = {
    b"C": (0x1, 0x1000), b"H": (0x2, 0x2000), b"M": (0x4, 0x4000), b"R": (0x8, 0x8000),
    b"T": (0x200, 0x10000), b"L": (0x20, 0x80), b"N": (0x40, 0x40000), b"B": (0x10, 0x80000),
}
ACTIONS = {b"a": "accept", b"c": "accept", b"d": "discard", b"r": "reject", b"t": "tempfail"}
FIELD = re.compile(rb"([!-9;-~]+)[ \t]*:(.*(?:\n[ \t].*)*)(?:\n|\Z)")


def split_message(message):
    """The header fields as (name, value) pairs, and the body with CRLF line ends."""
    text = re.sub(rb"\A(\xef\xbb\xbf)?(From .*\n)?", b"", message.replace(b"\r\n", b"\n"))
    fields, position = [], 0
    while match := FIELD.match(text, position):
        fields.append(match.groups())
        position = match.end()
    return fields, text[position:].removeprefix(b"\n").replace(b"\n", b"\r\n")


def strings(*values):
    return b"".join((v if isinstance(v, bytes) else v.encode()) + b"\0" for v in values)


def connect(address):
    """Takes "unix:PATH", or "inet:PORT[@HOST]" or "inet6:..." with loopback as the default."""
    kind, _, place = address.partition(":")
    if kind == "unix":
        peer = socket.socket(socket.AF_UNIX)
        peer.connect(place)
    else:
        port, _, host = place.partition("@")
        peer = socket.create_connection((host or ("::1" if kind == "inet6" else "127.0.0.1"), port))
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    peer.settimeout(TIMEOUT)
    return peer


@dataclass
class Outcome:
    """A message after the milter's edits, applied in order as Postfix does."""

    fields: list          # (name, value) in bytes
    recipients: list      # as in RCPT TO, with angle brackets
    action: str = "accept"  # or reject, tempfail, discard, quarantine
    reason: str = ""      # the SMTP reply, or the reason for quarantine
    added: list = field(default_factory=list)  # "Name: value" for each new header

    def headers(self, name):
        """The value of every header called `name`, in any letter case."""
        return [value.decode(errors="replace").strip() for key, value in self.fields
                if key.lower() == name.lower().encode()]

    def _summary(self, pattern):
        values = self.headers("X-Hamsift")
        assert len(values) <= 1, values
        match = values and re.search(pattern, values[0])
        return match[1] if match else None

    @property
    def verdict(self):
        """From X-Hamsift, like `score` and `model`; None without that header."""
        return self._summary(r"^(\w+)")

    @property
    def score(self):
        text = self._summary(r"score=([\d.]+)")
        return text and float(text)

    @property
    def model(self):
        return self._summary(r"model=(\w+)")

    def apply(self, code, data):
        index = None
        if code in b"im":
            index, data = int.from_bytes(data[:4], "big"), data[4:]
        words = data.split(b"\0")
        if code in b"hi":
            self._add_header(len(self.fields) if index is None else index, *words[:2])
        elif code == b"m":
            self._change_header(index, *words[:2])
        elif code == b"q":
            self.action, self.reason = "quarantine", words[0].decode()
        else:
            assert code == b"p", f"unexpected edit {code!r}"

    def conclude(self, code, data):
        if code == b"y":
            self.reason = data.rstrip(b"\0").decode()
            code = b"t" if self.reason.startswith("4") else b"r"
        if ACTIONS[code] != "accept":
            self.action = ACTIONS[code]

    def _add_header(self, position, name, value):
        self.fields.insert(position, (name, value))
        self.added.append(f"{name.decode()}: {value.decode().strip()}")

    def _change_header(self, index, name, value):
        places = [i for i, (key, _) in enumerate(self.fields) if key.lower() == name.lower()]
        if index <= len(places):
            place = places[index - 1]
            self.fields[place:place + 1] = [(name, value)] if value else []
        elif value:
            self._add_header(len(self.fields), name, value)


class Milter:
    """One connection. `client` may be None; `actions` and `steps` are the flags on offer."""

    def __init__(self, address, client="192.0.2.1", actions=ALL_ACTIONS, steps=ALL_STEPS):
        self.socket = connect(address)
        self.reader = self.socket.makefile("rb")
        self.outcome = self.early_reply = None
        self.write(b"O", struct.pack(">III", VERSION, actions, steps))
        _, self.actions, self.steps = struct.unpack(">III", self.read()[1][:12])
        origin = b"U"
        if client is not None:
            origin = (b"6" if ":" in client else b"4") + struct.pack(">H", 4321) + strings(client)
        self._step(b"C", strings("client.example.net") + origin)
        self._step(b"H", strings("client.example.net"))
        self.connection_reply = self.early_reply

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.reader.close()
        self.socket.close()

    def write(self, code, data=b""):
        self.socket.sendall(struct.pack(">I", len(data) + 1) + code + data)

    def read(self):
        size = self.reader.read(4)
        if len(size) < 4:
            raise ConnectionError("the milter closed the connection")
        packet = self.reader.read(int.from_bytes(size, "big"))
        return packet[:1], packet[1:]

    def send(self, message, recipients, queue_id="4F2A91C0", **envelope):
        self.begin(message, recipients, **envelope)
        return self.finish(queue_id)

    def begin(self, message, recipients, sender="sender@example.net", macros=None):
        """`macros` go with MAIL FROM, such as {"{auth_authen}": "bob"}."""
        fields, body = split_message(message)
        self.outcome = Outcome(fields, [r if r.startswith("<") else f"<{r}>" for r in recipients])
        self.early_reply = self.connection_reply
        self._macros(b"M", macros or {})
        self._step(b"M", strings(f"<{sender}>"))
        for recipient in self.outcome.recipients:
            self._step(b"R", strings(recipient))
        self._step(b"T")
        for name, value in fields:
            value = value if self.steps & LEADING_SPACE else value.removeprefix(b" ")
            self._step(b"L", strings(name, value))
        self._step(b"N")
        for start in range(0, len(body), BODY_CHUNK):
            if self._step(b"B", body[start:start + BODY_CHUNK]) == b"s":
                break

    def finish(self, queue_id="4F2A91C0"):
        """Ends the message; with a `queue_id` of None, no macro is sent."""
        if self.early_reply:
            self.abort()
            self.outcome.conclude(*self.early_reply)
            return self.outcome
        self._macros(b"E", {"i": queue_id} if queue_id else {})
        self.write(b"E")
        while (reply := self.read())[0] not in (*ACTIONS, b"y"):
            self.outcome.apply(*reply)
        self.outcome.conclude(*reply)
        return self.outcome

    def abort(self):
        self.write(b"A")

    def _macros(self, code, macros):
        if macros and not self.early_reply:
            self.write(b"D", code + b"".join(strings(*pair) for pair in macros.items()))

    def _step(self, code, data=b""):
        declined, unanswered = (self.steps & flag for flag in STEP_FLAGS[code])
        if declined or self.early_reply:
            return None
        self.write(code, data)
        reply = (b"c", b"") if unanswered else self.read()
        if reply[0] not in b"cs":
            self.early_reply = reply
        return reply[0]


def main(address, recipient, *paths):
    with Milter(address) as milter:
        for path in paths:
            with open(path, "rb") as file:
                outcome = milter.send(file.read(), [recipient])
            subject = "".join(c for c in " ".join(outcome.headers("Subject")) if c.isprintable())
            print(path, f"Subject: {subject[:70]}", *outcome.added, sep="\n    ")


if __name__ == "__main__":
    main(*sys.argv[1:])
