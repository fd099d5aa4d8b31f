"""Milter packets made in advance, for when a write for each would take too long.

They suit a connection on which no step but the end of a message gets a reply.
"""

import itertools
import struct

from .milter import BODY_CHUNK, split_message


def packet(code, data):
    return struct.pack(">I", len(data) + 1) + code + data


def as_packets(message):
    """What comes between the recipients and the end. No field may be folded."""
    head, _, body = message.partition(b"\n\n")
    packets = []
    for line, copies in itertools.groupby(head.splitlines()):
        [(name, value)] = split_message(line)[0]
        packets.append(packet(b"L", name + b"\0" + value.lstrip() + b"\0") * len(list(copies)))
    body = body.replace(b"\n", b"\r\n")
    packets += (packet(b"B", body[at:at + BODY_CHUNK]) for at in range(0, len(body), BODY_CHUNK))
    return b"".join(packets)
