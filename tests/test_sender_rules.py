"""`allow`, `block` and `senders`, as docs/users.md describes them."""

import base64
import hashlib
import itertools

import pytest

from support import mail
from support.control import import_records
from support.office import ALICE, Office

BOB, EVE = mail.RECIPIENT, "eve@example.org"
FRIEND, COLLEAGUE = "boss@partner.example", "maria@example.org"
CHECKER = "mx.example.org"


def results(*values):
    return [f"Authentication-Results: {value}" for value in values]


def rule(daemon, sender, headers=(), user=BOB):
    """The rule that decides, on which the milter and scoring at delivery must agree."""
    message = mail.spam(1000, sender=sender, headers=headers)
    [header] = daemon.scan(message, [user]).headers("X-Hamsift")
    assert f"X-Hamsift: {header}\n" in daemon.cli("filter", "-u", user, stdin=message).text
    return header.partition("; rule=")[2] or None


def listed(daemon, *model, **options):
    return [(line["rule"], line["sender"]) for line in daemon.json("senders", *model, **options)]


@pytest.fixture
def allowing(daemon):
    daemon.start(senders={"authserv_ids": [CHECKER]})
    daemon.cli("allow", "-u", BOB, FRIEND, "@example.org", "@kiosk.example", "@b\u00fccher.example")
    return daemon


@pytest.mark.parametrize("count", [0, 30], ids=["untrained", "trained"])
def test_a_rule_decides_whatever_the_mail_says_and_never_rejects(daemon, count):
    daemon.start(action={"type": "reject"})
    if count:
        daemon.train("--site")
    good, bad = mail.ham(1000, sender="list@pest.example"), mail.spam(1000, sender=FRIEND)
    assert daemon.cli("block", "-u", BOB, "@pest.example").text == (
        f"blocked @pest.example for {BOB}\n")
    daemon.cli("allow", "-u", BOB, FRIEND)
    for message in (good, mail.spam(1001, sender="list@pest.example")):
        blocked = daemon.scan(message)
        assert blocked.action == "accept" and blocked.headers("X-Spam-Flag") == ["YES"]
        assert blocked.headers("X-Hamsift") == ["spam; score=1.000; model=personal; rule=block"]
    assert daemon.scan(bad).headers("X-Hamsift") == ["ham; score=0.000; model=personal; rule=allow"]
    assert daemon.json("check", "-u", BOB, stdin=bad)[0]["rule"] == "allow"
    assert daemon.scan(good, [EVE]).verdict == ("ham" if count else "untrained")
    assert daemon.scan(bad, [EVE]).action == ("reject" if count else "accept")
    assert f"{BOB} has blocked mail from @pest.example" in daemon.cli(
        "explain", "-u", BOB, stdin=good).text
    assert daemon.json("reports", "-u", BOB) == []


def test_the_users_rule_beats_the_sites_and_an_address_beats_its_domain(daemon):
    daemon.start()
    weakest_first = itertools.product((["--site"], ["-u", BOB]), ("@partner.example", FRIEND))
    steps = list(zip(weakest_first, itertools.cycle(("block", "allow"))))
    for (model, sender), command in steps:
        daemon.cli(command, *model, sender)
        assert rule(daemon, FRIEND) == command
    assert rule(daemon, "other@partner.example") == "block"
    assert rule(daemon, FRIEND, user=EVE) == "allow"
    for (model, sender), command in reversed(steps):
        assert rule(daemon, FRIEND) == command
        assert daemon.json(command, *model, "--remove", sender)[0]["result"] == "removed"
    assert rule(daemon, FRIEND) is None
    assert daemon.json("users") == []


def test_the_later_rule_replaces_the_earlier_however_it_is_typed(daemon):
    daemon.start()
    spellings = [FRIEND, "Boss@Partner.EXAMPLE", f"<{FRIEND}>", f"Doe, Jo <{FRIEND}>",
                 f" {FRIEND}\r", f"mailto:{FRIEND}"]
    assert [line["result"] for line in daemon.json("allow", "-u", BOB, *spellings)] == [
        "added", *["unchanged"] * 5]
    assert daemon.json("block", "-u", BOB, FRIEND) == [
        {"user": BOB, "rule": "block", "sender": FRIEND, "result": "replaced"}]
    daemon.cli("block", "-u", BOB, "*@xn--bcher-kva.example", "@B\u00dcCHER.example.")
    assert listed(daemon, "-u", BOB) == [("block", FRIEND), ("block", "@b\u00fccher.example")]
    assert daemon.cli("senders", "-u", BOB).text.splitlines()[0].split()[::3] == ["block", FRIEND]
    assert "has no rule on" in daemon.cli("allow", "-u", BOB, "--remove", "@else.example").text


def test_what_is_no_sender_is_named_and_the_rest_is_done(daemon):
    wrong = ["example.org", "@", "jo@", "*.example.org", "@*.example.org", "jo*@example.org", "",
             "a@x.example,b@x.example", "Jo Doe jo@x.example", "@.example.org", "jo@x.example\x1b",
             "x" * 1100 + "@x.example"]
    error = daemon.start().cli("block", "-u", BOB, *wrong, FRIEND, status=64).stderr
    assert error.count("is not a sender") == len(wrong) and "\x1b" not in error
    assert listed(daemon, "-u", BOB) == [("block", FRIEND)]


def test_thousands_of_senders_in_bulk_are_durable_and_in_order(daemon):
    senders = [f"@{n}.example" for n in range(3000)]
    replies = daemon.start().json("block", "-u", BOB, *senders, senders[0])
    assert [line["sender"] for line in replies] == [*senders, senders[0]]
    assert [line["result"] for line in replies] == ["added"] * 3000 + ["unchanged"]
    daemon.restart()
    assert listed(daemon, "-u", BOB) == [("block", sender) for sender in senders[1:] + senders[:1]]


def test_a_report_says_when_a_rule_overrules_its_score(trained):
    message = mail.spam(1000, sender=FRIEND)
    assert "rule" not in trained.cli("spam", "-u", BOB, stdin=message).text
    trained.cli("allow", "--site", FRIEND)
    assert "the site has allowed the sender" in trained.cli("spam", "-u", BOB, stdin=message).text
    trained.cli("block", "-u", BOB, FRIEND)
    assert "rule" not in trained.cli("spam", "-u", BOB, stdin=message).text
    assert f"{BOB} has blocked the sender" in trained.cli("ham", "-u", BOB, stdin=message).text
    bulk = mail.mbox(mail.ham(n, sender=sender) for n, sender in enumerate([EVE, FRIEND, EVE]))
    assert [line.get("overruled") for line in trained.json("ham", "-u", BOB, stdin=bulk)] == [
        None, {"rule": "block", "model": "personal"}, None]


def test_forged_and_look_alike_senders_are_not_allowed(allowing):
    genuine = [FRIEND.upper(), f"Doe, Jo <{FRIEND}>", f'"evil@else.example" <{FRIEND}> (work)',
               "x@xn--bcher-kva.example", "\u00fcnal@b\u00fccher.example"]
    others = [
        f'"{FRIEND}" <evil@else.example>', f"{FRIEND} <evil@else.example>",
        f"=?utf-8?q?{FRIEND}?= <evil@else.example>", f"evil@else.example ({FRIEND})",
        f"<{FRIEND}> <evil@else.example>", f"{FRIEND}, evil@else.example",
        f"{FRIEND}\nFrom: evil@else.example", f'"{FRIEND}"@else.example', f"{FRIEND}@else.example",
        f"{FRIEND}.else.example", f"x{FRIEND}", "boss@partner.example.org", "x@evilkiosk.example",
        "x@mail.kiosk.example", "boss@p\u0430rtner.example", "boss@part\u200bner.example",
        "bo\u017f\u017f@partner.example", "bo\u00df@partner.example", "x@\u212aiosk.example",
        "x@xn--kiosk-.example", f"{FRIEND}.", 'boss@"partner.example"', "boss@part\\ner.example",
        f"<@else.example:{FRIEND}>", "evil@else.example@kiosk.example",
        '"evil@else.example"@kiosk.example', f"{FRIEND} (<evil@else.example>", f"{FRIEND} ((x)",
        f"{FRIEND}{' ' * 5000}<evil@else.example>",
        FRIEND + "\nX-Pad: x" * 1100 + "\nFrom: evil@else.example",
        f"evil@else.example\nReply-To: {FRIEND}\nSender: {FRIEND}", ""]
    assert [sender for sender in genuine + others if rule(allowing, sender)] == genuine


def test_a_block_holds_for_any_spelling_and_among_several_authors(daemon):
    daemon.start().cli("block", "--site", "@pest.example")
    for sender in ("X@PEST.example.", '"x y"@pest.example', "a@else.example, x@pest.example"):
        assert rule(daemon, sender) == "block"
    assert rule(daemon, '"x@pest.example" <a@else.example>') is None


def test_an_allow_does_not_apply_to_a_sender_who_failed(allowing):
    failed = results(f"{CHECKER}; dmarc=fail header.from=partner.example")
    assert rule(allowing, FRIEND, results("else.example; dmarc=fail")) == "allow"
    assert rule(allowing, FRIEND, failed) is None
    assert rule(allowing, FRIEND, results(f"{CHECKER}/4F2A81C0D3; dmarc=fail")) is None
    message = mail.spam(1000, sender=FRIEND, headers=failed)
    assert "failed the checks" in allowing.cli("explain", "-u", BOB, stdin=message).text
    allowing.cli("block", "--site", FRIEND)
    assert (rule(allowing, FRIEND), rule(allowing, FRIEND, failed)) == ("allow", "block")


def test_the_recipients_own_domain_needs_a_pass_that_the_sender_cannot_supply(allowing):
    signed = "dkim=pass header.d=example.org"
    passed = [[f"{CHECKER}; dmarc=pass header.from=example.org"],
              [f"{CHECKER}; dmarc=none", f"{CHECKER}; {signed}"],
              [f"{CHECKER}; {signed}", f"{CHECKER}; spf=fail"]]
    supplied = [[], [f"else.example; {signed}"], [f"localhost; {signed}"],
                [f"{CHECKER}.else.example; {signed}"], [f"else.example ({CHECKER}); {signed}"],
                [f"{CHECKER}; dkim=pass header.d=else.example"], [f"{CHECKER}/1; {signed}"],
                # Below the checker's own field, and in its name.
                *([f"{CHECKER}; {found}", f"{CHECKER}; {signed}"]
                  for found in ("dkim=none", "spf=softfail", "dmarc=fail", "none"))]
    assert [values for values in passed + supplied
            if rule(allowing, COLLEAGUE, results(*values))] == passed
    assert rule(allowing, COLLEAGUE, [f"ARC-Authentication-Results: {CHECKER}; {signed}"]) is None


def test_without_a_checker_no_pass_counts_in_any_domain_of_the_site(daemon):
    virtual = daemon.folder / "virtual"
    virtual.write_text("info@shop.example bob@localhost\n")
    daemon.start(users={"virtual": [virtual]})
    for user, domain in ((BOB, "example.org"), ("bob", "localhost"), ("bob", "shop.example")):
        assert "senders.authserv_ids" in daemon.cli("allow", "-u", user, f"@{domain}").stderr
        supplied = results(f"{CHECKER}; dmarc=pass header.from={domain}")
        assert rule(daemon, f"ceo@{domain}", supplied, user) is None
    assert daemon.cli("allow", "-u", BOB, FRIEND).stderr == ""


def test_a_shared_header_is_the_mildest_and_delivery_gives_each_their_own(trained):
    trained.cli("block", "-u", BOB, FRIEND)
    message = mail.ham(1000, sender=FRIEND)
    for recipients in ([BOB, EVE], [EVE, BOB]):
        assert trained.scan(message, recipients).verdict == "ham"
    assert "rule=block" in trained.cli("filter", "-u", BOB, stdin=message).text


def test_between_postfix_and_dovecot_a_rule_picks_the_folder(site):
    office = Office(site, "2.3").set_up()
    office.hamsift.cli("block", "-u", BOB, "@pest.example")
    office.hamsift.cli("allow", "-u", BOB, FRIEND)
    office.send(mail.ham(1000, sender="list@pest.example"), ALICE, BOB)
    assert office.verdicts(ALICE) == [["ham"], []] and office.verdicts(BOB) == [[], ["spam"]]
    office.send(mail.spam(1000, sender=FRIEND), ALICE, BOB)
    assert office.verdicts(ALICE) == office.verdicts(BOB) == [["ham"], ["spam"]]
    assert f"user={BOB} rule=block:@pest.example message-id=<1000.list@" in office.hamsift.log


def test_rules_travel_with_export_and_backup_and_go_with_reset(allowing, new_daemon):
    rules = listed(allowing, "-u", BOB)
    export = allowing.cli("export", "-u", BOB).stdout
    imported, restored = new_daemon().start(), new_daemon()
    imported.cli("import", stdin=export)
    restored.start().stop()
    restored.database.write_bytes(allowing.cli("backup", "-").stdout)
    for copy in (imported, restored.start()):
        assert listed(copy, "-u", BOB) == rules and rule(copy, FRIEND) == "allow"
    imported.cli("block", "-u", BOB, FRIEND)
    imported.cli("import", stdin=export)
    assert rule(imported, FRIEND) == "block"
    imported.cli("reset", "-u", BOB, "--yes")
    assert listed(imported, "-u", BOB) == [] and rule(imported, FRIEND) is None
    renamed = export.replace(FRIEND.encode(), b"evil@else.example")
    assert "damaged" in imported.cli("import", stdin=renamed, status=65).stderr


def test_a_rule_made_on_one_host_of_a_cluster_decides_on_another(cluster):
    first, second = cluster.join(), cluster.join()
    for host, other, command, expected in [
        (first, second, ["block", "--site", "@partner.example"], "block"),
        (second, first, ["allow", "-u", BOB, FRIEND], "allow"),
        (first, second, ["block", "--site", "--remove", "@partner.example"], "allow"),
        (first, second, ["block", "-u", BOB, FRIEND], "block"),
        (second, first, ["reset", "-u", BOB, "--yes"], None),
    ]:
        host.cli(*command)
        cluster.settle()
        assert rule(other, FRIEND) == expected, command
    first.cli("allow", "--site", FRIEND)
    latecomer = cluster.join()
    cluster.settle()
    assert listed(latecomer, "--site") == [("allow", FRIEND)]


def test_past_the_limit_a_new_rule_is_refused_and_none_is_dropped(daemon):
    def record(sender):
        key = hashlib.sha256(f"rule:{sender}".encode()).digest()[:16]
        return {"user": BOB, "digest": base64.b64encode(key).decode(), "fact": "block",
                "reported": 1, "text": sender}

    import_records(daemon.start(), (record(f"@{n}.example") for n in range(10_000)))
    assert "limit of 10000" in daemon.cli("block", "-u", BOB, FRIEND, status=65).stderr
    daemon.cli("block", "-u", BOB, "@1.example")
    daemon.cli("allow", "-u", BOB, "@2.example")
    assert "late@" in daemon.cli("block", "-u", BOB, FRIEND, "late@x.example", status=65).stderr
    assert rule(daemon, "late@x.example") is None
    assert rule(daemon, "x@0.example") == rule(daemon, FRIEND) == "block"


@pytest.mark.root
def test_a_login_has_its_own_rules_and_reports_and_nobody_elses(allowing):
    allowing.cli("block", "--site", "@pest.example")
    for model in (["-u", BOB], ["--site"]):
        allowing.cli("spam", *model, stdin=mail.spam(1))
    [report] = allowing.json("reports", "-u", BOB)
    before = allowing.cli("export").stdout
    commands = [["allow", "x@else.example"], ["block", FRIEND], ["allow", "--remove", FRIEND],
                ["senders"], ["reports"], ["forget", "--yes", "--since", "2020-01-01"],
                ["forget", "--yes", report["id"]]]
    for command, model in itertools.product(commands, (["-u", BOB], ["--site"])):
        assert allowing.cli(*command, *model, login="games", status=77).stdout == b""
    assert allowing.json("senders", login="games") == allowing.json("reports", login="games") == []
    allowing.cli("forget", "--yes", report["id"], login="games", status=65)
    assert allowing.cli("export").stdout == before

    allowing.cli("block", FRIEND, login="games")
    assert listed(allowing, login="games") == [("block", FRIEND)]
    assert (rule(allowing, FRIEND, user="games"), rule(allowing, FRIEND)) == ("block", "allow")
    allowing.reload(control={"trusted_users": ["mail"]})
    allowing.cli("block", "-u", BOB, FRIEND, login="mail")
    allowing.cli("block", "--site", FRIEND, login="mail", status=77)
    assert rule(allowing, FRIEND) == "block"
