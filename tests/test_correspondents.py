"""People whom a user writes to, and replies to the user's own mail, count toward good mail."""

import json

import pytest

from support import mail
from support.control import Control
from support.programs import wait_for

BOB, FRIEND = mail.RECIPIENT, "friend@partner.example"
SENT_ID = f"<7.{BOB}>"


def sent(to=FRIEND, sender=BOB, headers=()):
    return mail.message("See you then.\n", sender=sender, to=to, seed=7, headers=headers)


def facts(daemon):
    return [line["fact"] for line in daemon.json("export", "-u", BOB) if "fact" in line]


def relief(daemon, sender=FRIEND, headers=(), user=BOB):
    """How far the user's log-odds for a spam lie below the site's."""
    message = mail.spam(1000, sender=sender, headers=headers)
    [own], [site] = (daemon.json("check", *model, stdin=message)
                     for model in (["-u", user], ["--site"]))
    return site["log_odds"] - own["log_odds"]


def teach(daemon, message):
    with Control(daemon) as control:
        return control.ask("sent", message, user=BOB)["result"]


@pytest.fixture
def acquainted(daemon):
    daemon.start(senders={"authserv_ids": ["MX.example.org"]}).train("--site")
    assert teach(daemon, sent(sender="b.smith@example.org")) == "learned"
    return daemon


def test_a_submission_teaches_its_recipients_and_its_message_id(trained):
    trained.scan(sent(to="undisclosed-recipients:;"), [FRIEND], macros={"{auth_authen}": BOB})
    wait_for(lambda: facts(trained), "the submission to be learned")
    reply = relief(trained, "stranger@else.example", [f"In-Reply-To: {SENT_ID}"])
    assert reply > relief(trained) > 1
    assert relief(trained, "stranger@else.example") == relief(trained, user="eve@example.org") == 0
    assert trained.scan(mail.ham(1000, sender=FRIEND)).verdict == "ham"


def test_a_catch_all_does_not_get_what_a_login_submits(daemon, scratch):
    (scratch / "virtual").write_text("@example.org carol@example.org\n")
    daemon.start(users={"virtual": [str(scratch / "virtual")]})
    daemon.scan(sent(), [FRIEND], macros={"{auth_authen}": BOB})
    wait_for(lambda: daemon.json("users"), "the submission to be learned")
    assert [line["model"] for line in daemon.json("users")] == [BOB]


def test_mail_from_a_client_that_has_not_logged_in_teaches_nothing(trained):
    trained.scan(sent(), [FRIEND])
    trained.cli("ham", "--site", stdin=mail.ham(500))  # waits for any write before it
    assert facts(trained) == []


@pytest.mark.parametrize("field", ["Auto-Submitted: auto-replied",
                                   "Content-Type: multipart/report; boundary=x"])
def test_an_automatic_answer_teaches_nothing(trained, field):
    assert teach(trained, sent(headers=[field])) == "unchanged"
    assert facts(trained) == []


def test_only_digests_are_kept_and_they_travel_and_go_with_the_model(acquainted, new_daemon):
    assert sorted(facts(acquainted)) == ["correspondent", "own-address", "sent-id"]
    export = acquainted.cli("export").stdout
    other = new_daemon().start()
    other.cli("import", stdin=export)
    assert relief(other) > 1 and other.cli("export").stdout == export
    other.cli("verify")
    other.cli("reset", "-u", BOB, "--yes")
    assert relief(other) == 0 and [m["model"] for m in other.json("users")] == ["site"]
    acquainted.stop()
    assert b"partner" not in acquainted.database.read_bytes() + export


def test_the_from_address_counts_and_never_the_name(acquainted):
    same = ["FRIEND@Partner.Example", f"Doe, Jo <{FRIEND}>", f'"a <b@c>, d" <{FRIEND}> (work)',
            f"{FRIEND} (Jo (at work), too)"]
    others = [f'"{FRIEND}" <evil@else.example>', f"{FRIEND} <evil@else.example>",
              f"<{FRIEND}> <evil@else.example>", f"evil@else.example ({FRIEND})",
              f"{FRIEND}, evil@else.example", f"{FRIEND}.evil.example", f"<{FRIEND}", "",
              f"{FRIEND}\nFrom: evil@else.example", "(" * 3000, "friend@p\u0430rtner.example"]
    assert [sender for sender in same + others if relief(acquainted, sender) > 0] == same


def test_the_users_own_addresses_give_nothing(acquainted):
    teach(acquainted, sent(to=f"{BOB}, b.smith@example.org, bob+x@example.org"))
    for sender in (BOB, "b.smith@example.org", "bob+x@example.org"):
        assert relief(acquainted, sender, [f"References: {SENT_ID}"]) == 0
    assert relief(acquainted, "stranger@else.example", [f"References: <a@b>\n {SENT_ID}"]) > 0


def test_a_trusted_failure_gives_nothing(acquainted):
    signed = "dkim=pass header.d=partner.example"
    failed = ["mx.example.org; dmarc=fail (p=none) header.from=partner.example",
              "Mx.Example.Org 1;\n\tSPF = Fail smtp.mailfrom=partner.example",
              "localhost; dkim=fail",
              "mx.example.org; spf=fail; dkim=pass header.d=evilpartner.example",
              f"mx.example.org; dmarc=fail\nAuthentication-Results: mx.example.org; {signed}",
              f"mx.example.org; spf=fail\nAuthentication-Results: else.example; {signed}"]
    harmless = ["else.example; dmarc=fail", "mx.example.org; none", "mx.example.org; arc=fail",
                f"mx.example.org; spf=fail; {signed}", "mx.example.org; spf=none (; dmarc=fail )",
                'mx.example.org; spf=none smtp.mailfrom="; dmarc=fail "@x.example']
    assert [value for value in failed + harmless
            if relief(acquainted, headers=[f"Authentication-Results: {value}"]) > 0] == harmless


def test_a_report_of_spam_from_a_correspondent_holds(acquainted):
    message = mail.ham(1000, sender=FRIEND, headers=["In-Reply-To: <7.b.smith@example.org>"])
    acquainted.cli("spam", "-u", BOB, stdin=message)
    assert acquainted.json("check", "-u", BOB, stdin=message)[0]["verdict"] == "spam"


def test_the_first_correspondents_make_room_for_later_ones(acquainted):
    for batch in range(31):
        teach(acquainted, sent(to=",".join(f"p{batch}.{n}@x.example" for n in range(100))))
    assert facts(acquainted).count("correspondent") == 3000
    assert relief(acquainted) == 0 < relief(acquainted, "p30.99@x.example")


def test_a_damaged_fact_in_an_export_is_named(acquainted):
    head, first, *rest = acquainted.json("export", "-u", BOB)
    lines = "\n".join(map(json.dumps, [head, {**first, "fact": "gossip"}, *rest])).encode()
    assert ':2: "fact"' in acquainted.cli("import", stdin=lines, status=65).stderr
