"""The milter scores a message with the same tokens that a report on its delivered copy has.

No command shows the milter's tokens, so the score stands in for them. The site learns by a textbook
method from mail in which each token that delivery adds leans a little toward spam. One token
missing at the milter would then lower its score by far more than rounding does.
"""

import smtplib

import pytest

from support import mail
from support.programs import TIMEOUT, run, wait_for
from support.site import SENDER, crlf, listening

BOB = "bob@example.org"
EARLIER_HOP = "Received: from desk ([10.0.0.3]) by earlier.example.com; 4 Jan 2027 10:00 +0000"
# An address, its name in the DNS, and a HELO.
CLIENTS = {"named": ("192.0.2.7", "relay.example.net", "out.example.com"),
           "nameless": ("198.51.100.9", None, "pc-of-winner"),
           "posing as the server": ("203.0.113.4", "relay.example.net", "[127.0.0.1]")}


@pytest.fixture
def hamsift(site):
    return site.start_hamsift(bayes={"method": "boolean"})


def note(seed):
    return mail.message("The same words.", seed=seed, headers=[EARLIER_HOP])


def send_by_xclient(address, name, helo):
    with smtplib.SMTP("127.0.0.1", 25, helo, TIMEOUT) as client:
        client.ehlo()
        assert client.docmd(f"XCLIENT ADDR={address} NAME={name or '[UNAVAILABLE]'}")[0] == 220
        client.ehlo()
        client.sendmail(SENDER, [BOB], crlf(note(0)))


def assert_scores_what_it_learns(hamsift, delivered, send, address):
    send()
    [copy] = delivered()
    for label, first, copies in (("spam", 100, 5), ("ham", 200, 4)):
        messages = [copy.content.replace(b"Message-ID: <0.", b"Message-ID: <%d." % seed)
                    if seed < first + copies else note(seed) for seed in range(first, first + 20)]
        hamsift.cli(label, "--site", stdin=mail.mbox(messages))
    send()
    copy = delivered()[-1]
    at_milter = float(copy.headers("X-Hamsift")[0].partition("score=")[2].split(";")[0])
    [checked] = hamsift.json("check", "--site", stdin=copy.content, status=None)
    assert 0.6 < checked["score"] < 0.98
    assert at_milter == pytest.approx(checked["score"], abs=0.0006)
    tokens = hamsift.json("explain", "--all", "--site", stdin=copy.content)
    assert f"received:{address}" in {token.get("token") for token in tokens}


@pytest.mark.parametrize("client", CLIENTS)
def test_sendmail(site, hamsift, client):
    address, name, helo = CLIENTS[client]
    run("ip", "address", "add", address, "dev", "lo")
    with open("/etc/hosts", "a") as hosts:
        hosts.write(f"{address} {name}\n" if name else "")
    sendmail = site.start_sendmail()

    def send():
        with smtplib.SMTP("127.0.0.1", 25, helo, TIMEOUT, (address, 0)) as link:
            link.sendmail(SENDER, [BOB], crlf(note(0)))

    assert_scores_what_it_learns(hamsift, lambda: sendmail.delivered("bob"), send, address)


@pytest.mark.parametrize("client", CLIENTS)
def test_postfix_with_a_content_filter(site, hamsift, client):
    """The filter is Postfix's own SMTP client, which hands the mail back on another port."""
    postfix = site.start_postfix(smtpd_authorized_xclient_hosts="127.0.0.1",
                                 content_filter="smtp:[127.0.0.1]:10025")
    run("postconf", "-M", "10025/inet=10025 inet n - y - - smtpd -o content_filter= "
        "-o myhostname=after.example.org -o receive_override_options=no_milters")
    run("touch", "-d", "@0", "/etc/postfix/master.cf")
    postfix.terminate()
    wait_for(lambda: not listening(25), "the last smtpd to exit")
    postfix.launch()
    assert_scores_what_it_learns(hamsift, lambda: postfix.delivered("bob"),
                                 lambda: send_by_xclient(*CLIENTS[client]), CLIENTS[client][0])
    assert len(postfix.delivered("bob")[-1].headers("Received")) == 3


def test_postfix_with_an_ipv6_client(site, hamsift):
    postfix = site.start_postfix(smtpd_authorized_xclient_hosts="127.0.0.1")
    postfix.set(inet_protocols="all")
    run("touch", "-d", "@0", "/etc/postfix/main.cf")
    run("postfix", "reload")
    postfix.wait_for_log("reload -- version")
    assert_scores_what_it_learns(
        hamsift, lambda: postfix.delivered("bob"),
        lambda: send_by_xclient("IPV6:2001:db8:1:2::7", None, "out.example.com"), "2001:db8:1:2::")


def test_postfix_with_lmtp(site, hamsift):
    postfix = site.start_postfix(smtpd_authorized_xclient_hosts="127.0.0.1",
                                 virtual_transport="lmtp:unix:private/dovecot-lmtp")
    site.start_dovecot("2.3")

    def delivered():
        return postfix.delivered("bob", "Maildir")

    assert_scores_what_it_learns(hamsift, delivered, lambda: send_by_xclient(*CLIENTS["named"]),
                                 CLIENTS["named"][0])
    assert "with LMTP" in delivered()[-1].headers("Received")[0]
