"""Reporting by forwarding, set up on real Postfix with the commands in docs/recipes.md."""

import smtplib

import pytest

from support import mail
from support.dovecot import VERSIONS
from support.host import write
from support.manual import examples
from support.programs import run, wait_for
from support.site import crlf

ALICE, BOB = "alice@example.org", "bob@example.org"
AUTH_SOCKET = """\
service auth {
  unix_listener /var/spool/postfix/private/auth {
    user = postfix
  }
}
"""
# A catch-all, and a user whose mail is passed on to the reporting address.
VIRTUAL = f"""\
@example.org {ALICE}
{BOB} {BOB}
carol@example.org spam@example.org
"""


def forward(message):
    """With a From line that is not the sender's."""
    return (f"From: {ALICE}\nSubject: Fwd\nMIME-Version: 1.0\n"
            "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee below.\n--b\n"
            "Content-Type: message/rfc822\n\n").encode() + message + b"\n--b--\n"


def submit(postfix, recipient, message, sender=BOB):
    with postfix.smtp() as client:
        client.login(BOB, "secret")
        client.sendmail(sender, [recipient], crlf(message))


def models(hamsift):
    return {model["user"]: (model["spam_messages"], model["ham_messages"])
            for model in hamsift.json("users")}


def test_a_forward_trains_the_model_of_the_login_and_no_other(site):
    write("/etc/virtual", VIRTUAL)
    postfix = site.start_postfix(virtual_alias_maps="texthash:/etc/virtual")
    site.start_dovecot(VERSIONS[0], settings=AUTH_SOCKET)
    postfix.set(smtpd_sasl_auth_enable="yes", smtpd_sasl_type="dovecot",
                smtpd_sasl_path="private/auth")
    hamsift = site.start_hamsift(users={"virtual": ["/etc/virtual"]})
    run("sh", "-e", stdin=examples("recipes.md", "Reporting by forwarding")[0].encode())
    postfix.wait_for_log("reload --")
    findings = hamsift.json("doctor", status=None)
    assert {found["check"] for found in findings if "fix" in found} == {"training", "dovecot"}

    submit(postfix, "Spam@example.org", forward(mail.spam(1)), sender=ALICE)
    submit(postfix, "ham@example.org", forward(mail.ham(1)))
    postfix.wait_until_idle()
    assert models(hamsift) == {BOB: (1, 1)}

    for address in ("spam@example.org", "ham+x@example.org"):
        with pytest.raises(smtplib.SMTPRecipientsRefused):
            postfix.send(forward(mail.spam(2)), [address])
    postfix.send(forward(mail.spam(2)), ["spam@hamsift.invalid"])  # from a network that may relay
    run("sendmail", "-f", ALICE, "spam@example.org", stdin=forward(mail.spam(2)))
    submit(postfix, "carol@example.org", forward(mail.spam(2)))
    submit(postfix, "spam@example.org", mail.spam(2))
    postfix.wait_for_log("status=bounced", 4)
    bounces = b"".join(copy.content for copy in postfix.delivered("bob"))
    assert b"straight" in bounces and b"attach" in bounces
    assert models(hamsift) == {BOB: (1, 1)}

    hamsift.stop()
    submit(postfix, "spam@example.org", forward(mail.spam(3)))
    wait_for(lambda: postfix.queued("deferred"), "the report to be deferred")
    hamsift.start()
    run("postqueue", "-f")
    wait_for(lambda: models(hamsift) == {BOB: (2, 1)}, "the deferred report")
