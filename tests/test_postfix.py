"""What only Postfix does, or does in its own way."""

import smtplib

import pytest

from support import mail
from support.programs import run

BOB = "bob@example.org"


def test_scores_mail_with_a_100_kb_header(site):
    postfix = site.start_postfix()
    site.start_hamsift().train("--site")
    header = "References:" + "".join(f" <{n:064}@example.net>\n" for n in range(1250)).rstrip()
    assert len(header) > 100_000
    postfix.send(mail.spam(1000, headers=[header, "X-Spam-Flag: NO"]), [BOB])
    [copy] = postfix.delivered("bob")
    assert (copy.verdict, copy.headers("X-Spam-Flag")) == ("spam", ["YES"])
    assert header[:59_000].encode() in copy.content  # with any milter, Postfix cuts it at 60,000


@pytest.mark.parametrize("socket", ["inet:8893", "inet:8893@127.0.0.1"])
def test_over_tcp(site, socket):
    postfix = site.start_postfix(smtpd_milters="inet:127.0.0.1:8893")
    site.start_hamsift(milter={"socket": socket}).train("--site")
    postfix.send(mail.spam(1000), [BOB])
    assert [copy.verdict for copy in postfix.delivered("bob")] == ["spam"]
    assert "127.0.0.1:8893" in run("ss", "-ltn").text


def test_the_recipe_lets_no_mail_past_another_milter_that_is_down(site):
    postfix = site.start_postfix()
    recipe = run("postconf", "-h", "smtpd_milters").text.strip()
    postfix.set(smtpd_milters=f"unix:signer/milter.sock, {recipe}")
    postfix.terminate()
    postfix.launch()
    with pytest.raises(smtplib.SMTPResponseException) as refusal:
        postfix.send(mail.ham(1000), [BOB])
    assert refusal.value.smtp_code in (451, 421)  # Postfix 3.7 and 3.10


def test_scores_mail_from_the_sendmail_command_for_its_recipient(site):
    postfix = site.start_postfix(enable=["non_smtpd_milters"])
    hamsift = site.start_hamsift().train("--site")
    message = mail.ham(1000, headers=["X-Hamsift: forged"])
    hamsift.cli("spam", "-u", BOB, stdin=message)
    for user, verdict in (("bob", "spam"), ("alice", "ham")):
        run("/usr/sbin/sendmail", f"{user}@example.org", stdin=message)
        assert [copy.verdict for copy in postfix.delivered(user)] == [verdict]


def test_scores_mail_without_any_macro(site):
    stages = ("connect", "helo", "mail", "rcpt", "data", "end_of_header", "end_of_data")
    postfix = site.start_postfix(**{f"milter_{stage}_macros": "" for stage in stages})
    site.start_hamsift().train("--site")
    postfix.send(mail.spam(1000), [BOB])
    assert [copy.verdict for copy in postfix.delivered("bob")] == ["spam"]


def test_a_login_trains_the_model_that_scans_its_mail(site):
    postfix = site.start_postfix()
    hamsift = site.start_hamsift().train("--site")
    hamsift.cli("spam", stdin=mail.ham(1000), login="bob")
    for address in ("bob@mx.example.org", "Bob+lists@MX.example.org", "bob@localhost",
                    "alice@mx.example.org"):
        postfix.send(mail.ham(1000), [address])
    assert [copy.verdict for copy in postfix.delivered_to_login("bob")] == ["spam"] * 3
    assert [copy.verdict for copy in postfix.delivered_to_login("alice")] == ["ham"]


def test_leaves_authenticated_submissions_untagged(site):
    postfix = site.start_postfix(smtpd_authorized_xclient_hosts="127.0.0.1")
    site.start_hamsift().train("--site")
    postfix.send(mail.spam(1000), [BOB], login="alice")
    [copy] = postfix.delivered("bob")
    assert not copy.headers("X-Hamsift")
