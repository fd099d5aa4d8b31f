"""A client that knows only docs/protocol.md."""

import json
import re
import socket
import textwrap

from support import mail
from support.control import Control, request
from support.programs import SOURCE

PAGE = (SOURCE / "docs/protocol.md").read_text()


def converse(daemon, *requests):
    with Control(daemon) as control:
        control.write(b"".join(requests))
        control.socket.shutdown(socket.SHUT_WR)
        return [json.loads(line) for line in control.reader]


def test_the_pages_examples_are_true(daemon):
    blocks = re.findall(r"^    \{.*\n(?:\n?    .*\n)*", PAGE, re.MULTILINE)
    check, reply, error = map(textwrap.dedent, blocks)
    assert converse(daemon.start(), check.encode(), request("dance")) == [
        json.loads(reply), json.loads(error)]


def test_the_page_has_every_command():
    table = (SOURCE / "src/daemon/control/handlers.c").read_text()
    heads = " ".join(re.findall(r"^\|(.*?)\|", PAGE.partition("## Commands")[2], re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", heads)) == set(re.findall(r'\{"(\w+)", serve', table))


def test_the_page_has_every_field_of_a_reply(trained):
    replies = converse(
        trained, *(request(command, mail.spam(1000), headers=True, address="bob", user="bob")
                   for command in "spam settle check explain stats users resolve reload refit "
                                  "verify health prometheus reset".split()))
    fields = {field for reply in replies for field in reply}
    assert "erased" in fields and "error" not in fields
    assert fields <= set(re.findall(r'[`"](\w+)[`"]', PAGE))


def test_replies_keep_their_order_and_an_error_spoils_only_its_own(daemon):
    first, refused, second, stats = converse(
        daemon.start(), request("spam", mail.spam(1), bulk=True, later_field=1),
        request("spam", mail.spam(2), user="<>"), request("ham", mail.spam(1), bulk=True),
        request("stats"))
    assert (first["result"], refused["code"], second["result"]) == ("learned", 67, "relabelled")
    assert (stats["spam_messages"], stats["ham_messages"]) == (0, 1)


def test_another_version_ends_the_connection(daemon):
    [reply] = converse(daemon.start(), request("stats", version=2), request("stats"))
    assert reply["code"] == 76 and "version 1" in reply["error"]
