"""users.readdress on real Postfix: spam for only some recipients reaches them as user+spam@."""

import pytest

from support import mail
from support.host import write
from support.site import USERS

MESSAGE = mail.ham(1000)
VIRTUAL = """\
robert@example.org  bob@example.org
team@example.org    bob@example.org, carol@example.org
away@example.org    friend@example.net
both@example.org    bob@example.org, friend@example.net
"""


@pytest.fixture
def postfix(site):
    """MESSAGE is spam to everyone but Alice."""
    write("/etc/virtual", VIRTUAL)
    hamsift = site.start_hamsift(users={
        "readdress": True, "mailbox_domains": ["example.org"], "virtual": ["/etc/virtual"]})
    hamsift.train("--site")
    for user in ("bob@example.org", "carol@example.org", "friend@example.net", "bob"):
        hamsift.cli("spam", "-u", user, stdin=MESSAGE)
    return site.start_postfix(virtual_alias_maps="texthash:/etc/virtual")


def send(postfix, *names):
    """Returns the folder of every copy, and checks that none shows a second recipient."""
    postfix.send(MESSAGE, [name if "@" in name else f"{name}@example.org" for name in names])
    folders = []
    for user in (*USERS, "outside"):
        for folder in ("", ".Junk"):
            for copy in postfix.delivered(user, folder):
                folders.append(user + folder)
                assert (b"+spam@" in copy.content) == (folder == ".Junk")
    return folders


@pytest.mark.parametrize("recipients, folders", [
    (["alice", "bob"], ["alice", "bob.Junk"]),
    (["bob", "alice", "carol"], ["alice", "bob.Junk", "carol.Junk"]),
    (["alice", "BoB@Example.ORG"], ["alice", "bob.Junk"]),
    (["alice", '"bob"@example.org'], ["alice", "bob.Junk"]),
    (["alice", "bob+lists"], ["alice", "bob.Junk"]),
    (["alice", "bob+spam"], ["alice", "bob.Junk"]),
    (["alice", "robert"], ["alice", "bob.Junk"]),
    (["alice", "bob", "bob"], ["alice", "bob.Junk"]),
    (["alice", "bob", "BOB"], ["alice", "bob.Junk"]),
    # Not exactly one mailbox on this host: left alone.
    (["alice", "team"], ["alice", "bob", "carol"]),
    (["alice", "away"], ["alice", "outside"]),
    (["alice", "both"], ["alice", "bob", "outside"]),
    (["alice", "friend@example.net"], ["alice", "outside"]),
], ids=lambda names: ",".join(names))
def test_each_mailbox_gets_exactly_one_copy(postfix, recipients, folders):
    assert send(postfix, *recipients) == folders


@pytest.mark.parametrize("recipients", [["bob", "robert"], ["bob", "team"]], ids=",".join)
def test_a_mailbox_reached_twice_gets_no_extra_copy(postfix, recipients):
    def copies_for_bob(folders):
        return sum(folder.startswith("bob") for folder in folders)

    readdressed = copies_for_bob(send(postfix, "alice", *recipients))
    postfix.send(mail.ham(1001), [f"{name}@example.org" for name in ("alice", *recipients)])
    untouched = sum(b"<1001." in copy.content for copy in postfix.delivered("bob"))
    assert 1 <= readdressed <= untouched


def test_readdresses_a_login(postfix):
    postfix.send(MESSAGE, ["alice@mx.example.org", "bob@mx.example.org"])
    [for_alice], [for_bob] = map(postfix.delivered_to_login, ("alice", "bob"))
    assert for_alice.headers("Delivered-To") == ["alice@mx.example.org"]
    assert for_bob.headers("Delivered-To") == ["bob+spam@mx.example.org"]
