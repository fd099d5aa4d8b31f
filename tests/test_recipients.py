"""Whose model and rules judge a message, and what several recipients get."""

import itertools
import os
import pwd
import socket

import pytest

from support import mail

ALICE, BOB, CAROL = (f"{name}@example.org" for name in ("alice", "bob", "carol"))
SPAM = mail.spam(1000)
GTUBE = mail.message(mail.GTUBE + "\n")
REJECT = {"type": "reject", "threshold": 0.9}


def virtual(daemon, text):
    (daemon.folder / "virtual").write_text(text)
    return [daemon.folder / "virtual"]


def site_spam(daemon):
    return daemon.json("stats", "--site")[0]["spam_messages"]


def test_a_new_user_has_the_sites_verdicts(trained):
    for message, verdict in ((SPAM, "spam"), (mail.ham(1000), "ham")):
        outcome = trained.scan(message, [BOB])
        assert (outcome.verdict, outcome.model) == (verdict, "site")
        assert trained.json("check", "-u", BOB, stdin=message) == trained.json(
            "check", "--site", stdin=message)


@pytest.mark.parametrize("write", [mail.newsletter, mail.spam, mail.ham])
def test_one_report_turns_a_message_and_its_near_copy_for_that_user_alone(trained, write):
    message = write(1000)
    copies = [message, mail.near_copy(message)]
    before = [trained.scan(copy, [ALICE]) for copy in copies]
    label = "ham" if before[0].verdict == "spam" else "spam"
    [report] = trained.json(label, "-u", BOB, stdin=message)
    assert (report["before"]["verdict"], report["after"]["verdict"]) == (before[0].verdict, label)
    for copy, earlier in zip(copies, before):
        outcome = trained.scan(copy, [BOB])
        assert (outcome.verdict, outcome.model) == (label, "personal")
        assert trained.scan(copy, [ALICE]).added == earlier.added


def test_a_user_who_only_reports_spam_keeps_their_ham(trained):
    trained.cli("spam", "-u", BOB, stdin=mail.mbox(map(mail.newsletter, range(60))))
    for write, verdict in ((mail.newsletter, "spam"), (mail.ham, "ham")):
        checks = trained.json("check", "-u", BOB, stdin=mail.mbox(map(write, range(1000, 1020))))
        assert [check["verdict"] for check in checks] == [verdict] * 20


def test_with_the_minimal_configuration_a_login_trains_its_own_mail(trained):
    login = pwd.getpwuid(os.getuid()).pw_name
    trained.cli("ham", stdin=SPAM)
    for domain in (socket.gethostname(), "localhost"):
        assert trained.scan(SPAM, [f"{login}@{domain}"]).verdict == "ham"
    assert trained.scan(SPAM, [f"{login}@elsewhere.example"]).verdict == "spam"


def test_the_mildest_verdict_is_shared_in_any_order_and_shows_nobody_else(trained):
    message = mail.newsletter(1000)
    trained.cli("ham", "-u", ALICE, stdin=message)
    trained.reload(overrides=[{"match": BOB, "thresholds": {"spam": 1, "ham": 0}},
                              {"match": CAROL, "thresholds": {"spam": 0, "ham": 0}}])
    alone = {user: trained.scan(message, [user]) for user in (ALICE, BOB, CAROL)}
    assert [outcome.verdict for outcome in alone.values()] == ["ham", "unsure", "spam"]
    for count in (2, 3):
        for recipients in itertools.permutations(alone, count):
            assert trained.scan(message, recipients).added == alone[min(recipients)].added


def test_an_untrained_recipient_is_milder_than_spam(daemon):
    daemon.start().train("-u", BOB)
    assert daemon.scan(SPAM, [BOB]).verdict == "spam"
    assert daemon.scan(SPAM, [BOB, ALICE]).verdict == "untrained"
    assert daemon.scan(mail.ham(1000), [ALICE, BOB]).verdict == "ham"


def test_an_action_needs_everyone_to_agree(daemon):
    daemon.start(action=REJECT, users={"virtual": virtual(daemon, f"team {ALICE}, {CAROL}\n")},
                 overrides=[{"match": ALICE, "action": {"type": "none"}},
                            {"match": "@slow.example", "action": {"type": "tempfail"}},
                            {"match": "@held.example", "action": {"type": "quarantine"}}])
    for recipients, action in [
        ([BOB, CAROL], "reject"), (["a@slow.example", "b@slow.example"], "tempfail"),
        (["a@held.example"], "quarantine"), ([BOB, ALICE, CAROL], "accept"),
        ([BOB, "a@slow.example", CAROL], "accept"), (["team"], "accept"),
    ]:
        for order in itertools.permutations(recipients):
            outcome = daemon.scan(GTUBE, order)
            assert outcome.action == action, order
            assert "example" not in outcome.reason
            assert action != "accept" or outcome.verdict == "spam"


def test_no_action_is_taken_below_its_threshold_or_by_default(trained):
    assert trained.scan(GTUBE).action == "accept"
    trained.reload(thresholds={"spam": 0, "ham": 0}, action=REJECT)
    outcome = trained.scan(mail.ham(1000))
    assert (outcome.verdict, outcome.action) == ("spam", "accept")


def test_a_users_override_beats_the_domains_which_beats_the_sites(daemon):
    daemon.start(users={"virtual": virtual(daemon, f"robert@example.net {BOB}\n")}, overrides=[
        {"match": "Robert@Example.net", "thresholds": {"spam": 0.6}},
        {"match": "@EXAMPLE.org", "thresholds": {"spam": 0.7, "ham": 0.3}},
        {"match": "@localhost", "thresholds": {"spam": 0.8}},
        {"match": "carol", "thresholds": {"ham": 0.2}}])
    for address, ham, spam in [
        ("bob+x@example.org", 0.3, 0.6), ("robert@example.net", 0.3, 0.6), (CAROL, 0.3, 0.7),
        ("carol@localhost", 0.2, 0.8), ("bob", 0.1, 0.8), ("bob@example.net", 0.1, 0.9),
    ]:
        [user] = daemon.json("resolve", address)[0]["users"]
        assert user["thresholds"] == {"ham": ham, "spam": spam}
        status = f"X-Spam-Status: Yes, score=1.000 required={spam:.3f}"
        assert status in daemon.scan(GTUBE, [address]).added
        assert status in daemon.cli("filter", "-u", address, stdin=GTUBE).text


def test_submissions_and_trusted_networks_are_not_tagged(daemon):
    forged = b"X-Spam-Flag: NO\n" + GTUBE
    login = {"{auth_authen}": "bob"}
    outcome = daemon.start().scan(forged, macros=login)
    assert (outcome.added, outcome.headers("X-Spam-Flag")) == ([], [])
    daemon.reload(exempt={"authenticated": False, "networks": ["192.0.2.0/25", "2001:db8::/32"]})
    for client, verdict in [("192.0.2.127", None), ("2001:db8::5", None), ("192.0.2.128", "spam"),
                            ("127.0.0.1", "spam"), (None, "spam")]:
        with daemon.milter(client=client) as milter:
            assert milter.send(forged, [BOB], macros=login).verdict == verdict, client


def test_exempt_recipients(daemon):
    aliases = f"robert@example.org {BOB}\nteam@example.org {BOB}, {CAROL}\npostmaster root\n"
    daemon.start(action=REJECT, users={"virtual": virtual(daemon, aliases)},
                 exempt={"recipients": ["Postmaster", BOB, "@trap.example", "alice@localhost"]})
    for address in ("POSTMASTER@example.net", "postmaster@localhost", "bob+x@example.org",
                    "robert@example.org", "any@trap.example", "alice"):
        outcome = daemon.scan(GTUBE, [address])
        assert (outcome.action, outcome.added) == ("accept", []), address
        assert daemon.cli("filter", "-u", address, stdin=GTUBE).stdout == GTUBE
    for address in ("root@localhost", "bob@example.net", ALICE):
        assert daemon.scan(GTUBE, [address]).action == "reject", address
    for recipients in ([BOB, CAROL], [CAROL, BOB], ["team@example.org"]):
        outcome = daemon.scan(GTUBE, recipients)
        assert (outcome.action, outcome.verdict) == ("accept", "spam")


@pytest.mark.parametrize("chosen, trainers", [
    ([], []), (["BOB@example.org"], [BOB]), (["@example.org"], [BOB, CAROL]),
    (["dave"], ["dave"]), (["*"], [BOB, CAROL, "dave"]),
])
def test_chosen_users_also_train_the_site(daemon, chosen, trainers):
    daemon.start(users={"train_site": chosen})
    for number, user in enumerate([BOB, CAROL, "dave"]):
        before = site_spam(daemon)
        daemon.cli("spam", "-u", user, stdin=mail.spam(number))
        assert site_spam(daemon) - before == (user in trainers)


def test_a_trainer_changes_others_verdicts_and_takes_back_only_their_own(trained):
    trained.reload(users={"train_site": [BOB]})
    trained.cli("ham", "-u", BOB, stdin=SPAM)
    assert trained.scan(SPAM, [ALICE]).verdict != "spam"
    trained.cli("forget", "-u", BOB, stdin=mail.mbox([SPAM, mail.spam(0)]))
    assert trained.scan(SPAM, [ALICE]).verdict == "spam"
    assert site_spam(trained) == 30
