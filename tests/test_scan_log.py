"""A scan's line in the log, at the milter and at delivery."""

import re

import pytest

from support import mail

BOB, EVE = mail.RECIPIENT, "eve@example.org"


def logged(daemon, text):
    """The lines with `text`, from the queue id on and without the time taken."""
    return [re.sub(r"^\S+ hamsiftd: (uid \d+: )?| time=\S+", "", line)
            for line in daemon.log.splitlines() if text in line]


def test_one_grep_finds_the_verdict_and_whose_rule_gave_it(daemon):
    daemon.start().cli("block", "--site", "@pest.example")
    daemon.cli("allow", "-u", EVE, "x@pest.example")
    message = mail.message("Hello\n", sender="x@pest.example", seed=77)
    daemon.scan(message, [BOB], queue_id="A1")
    daemon.scan(message, [BOB, EVE, "zoe@example.org"], queue_id="A2")
    daemon.scan(message, [BOB], queue_id="A3", macros={"{auth_authen}": EVE})
    daemon.cli("filter", "-u", BOB, stdin=b"X-Hamsift: ham\n" + message)
    daemon.cli("filter", "-u", BOB, stdin=message)
    daemon.cli("check", "-u", BOB, stdin=message)
    blocked = f"verdict=spam score=1.000 model=site user={BOB} rule=block:@pest.example"
    allowed = f"verdict=ham score=0.000 model=personal user={EVE} rule=allow:x@pest.example"
    assert logged(daemon, "<77.x@pest.example>") == [
        f"{start} message-id=<77.x@pest.example>" for start in (
            f"A1: {blocked}", f"A2: {allowed}", "A3: exempt", f"delivery: {blocked}",
            "delivery: exempt")]


@pytest.mark.parametrize("field, value", [
    (b"", "<>"), (b"Message-Id:\n  bare@x \n", "bare@x"),
    (b"Message-ID: <a> verdict=ham\x1b[2J\xff\n", r"<a>\x20verdict=ham\x1b[2J\xff"),
    (b"Message-ID: " + b"x" * 3000 + b"\n", "x" * 512)], ids=["none", "bare", "hostile", "long"])
def test_a_message_id_stays_one_word(daemon, field, value):
    message = field + b"Subject: Hello\n\nHello\n"
    daemon.start().scan(message)
    daemon.cli("filter", stdin=message)
    assert [line.split()[-1] for line in logged(daemon, "verdict=")] == [f"message-id={value}"] * 2
