"""`trial = true;` runs hamsift beside another filter, as docs/migrating.md describes."""

import re

from support import mail
from support.host import write
from support.manual import examples
from support.office import ALICE, BOB, Office
from support.programs import run
from support.site import crlf

SETTING, COMMANDS = examples("migrating.md", "Try it beside the old filter")
FLAGGED = ["X-Spam-Flag: YES", "X-Spam-Status: Yes, score=7.1 required=5.0 tests=SOME"]
PASSED = ["X-Spam-Status: No, score=0.1 required=5.0 tests=NONE"]


def without_verdict(message):
    return re.sub(rb"(?m)^X-Hamsift: .*\n", b"", message)


def test_it_adds_only_its_own_header_and_takes_no_action(trained):
    trained.reload(SETTING, action={"type": "reject"},
                   overrides=[{"match": ALICE, "action": {"type": "quarantine"}}])
    for user, headers in [(BOB, FLAGGED), (ALICE, PASSED), (BOB, [])]:
        message = mail.message(mail.GTUBE, headers=headers)
        forged = b"X-Hamsift: ham\n" + message
        outcome = trained.scan(forged, [user])
        assert (outcome.action, outcome.verdict, len(outcome.added)) == ("accept", "spam", 1)
        assert [f"{name}: {value}" for name in ("X-Spam-Flag", "X-Spam-Status")
                for value in outcome.headers(name)] == headers
        tagged = trained.cli("filter", "-u", user, stdin=forged).stdout
        assert re.findall(rb"X-Hamsift: (\w+)", tagged) == [b"spam"]
        assert without_verdict(tagged) == message
    assert "action=" not in trained.log

    trained.reload(action={"type": "reject"})
    assert trained.scan(message).action == "reject"
    assert trained.scan(mail.ham(1000, headers=FLAGGED)).headers("X-Spam-Flag") == []


def test_exempt_mail_keeps_the_other_filters_headers(trained):
    trained.reload(SETTING, exempt={"recipients": [BOB]})
    message = mail.spam(1000, headers=FLAGGED)
    outcome = trained.scan(b"X-Hamsift: ham\n" + message, [BOB])
    assert (outcome.verdict, outcome.headers("X-Spam-Flag")) == (None, ["YES"])
    assert trained.cli("filter", "-u", BOB, stdin=message).stdout == message


def test_it_reads_each_filters_verdict(trained):
    trained.reload(SETTING)
    spam = ["x-spam-flag: yes", "X-Spam-Status: Yes, hits=9", "X-Spam: Yes", "X-Spam: true",
            "X-Bogosity: Spam, tests=bogofilter", "X-Rspamd-Action: add header",
            "X-Rspamd-Action: rewrite subject", "X-DSPAM-Result: Spam"]
    good = ["X-Spam-Flag: NO", "X-Spam-Status: No, tests=BAYES_YES", "X-Bogosity: Unsure",
            "X-Rspamd-Action: no action", "X-Spam-Report: Yes", "X-Note: spam"]
    flagged = 0
    for header in spam + good:
        trained.scan(mail.ham(1000, headers=[header]))
        flagged += header in spam
        assert trained.json("stats")[0]["trial"]["only_other"]["messages"] == flagged, header


def test_stats_shows_the_disagreements_and_who_was_right(trained):
    trained.reload(SETTING)
    seeds = iter(range(1000, 2000))
    cases = [(mail.spam, FLAGGED, [None]), (mail.ham, PASSED, [None, "spam"]),
             (mail.spam, PASSED, ["spam", "spam", "spam", "ham"]),
             (mail.ham, FLAGGED, ["ham", "spam", None])]
    delivered = []
    for compose, headers, labels in cases:
        for label in labels:
            seed = next(seeds)
            # The other filter runs after the milter here, so only the delivery sees its verdict.
            trained.scan(compose(seed), [BOB])
            copy = trained.cli("filter", "-u", BOB, stdin=compose(seed, headers=headers)).stdout
            delivered += [(label, copy)] if label else []
    for label, copy in delivered:
        trained.cli(label, "-u", BOB, stdin=copy)
    expected = {
        "days": 30, "borne_out": {"hamsift": 4, "other": 2},
        "both": {"messages": 1, "reported_spam": 0, "reported_ham": 0},
        "neither": {"messages": 2, "reported_spam": 1, "reported_ham": 0},
        "only_hamsift": {"messages": 4, "reported_spam": 3, "reported_ham": 1},
        "only_other": {"messages": 3, "reported_spam": 1, "reported_ham": 1},
    }
    assert trained.json("stats")[0]["trial"] == expected
    assert "Nobody reported the remaining 1," in trained.cli("stats").text

    trained.reload()
    assert "trial" not in trained.json("stats")[0]
    assert trained.json("stats", "--days", 30)[0]["trial"] == expected


def test_with_postfix_and_the_dovecot_recipe(site, dovecot_version):
    """bob files by the old filter's flag. alice has no such rule, and hamsift must not add one."""
    write("/srv/vmail/bob/.dovecot.sieve",
          'require "fileinto"; if header :is "X-Spam-Flag" "YES" { fileinto "Junk"; }\n')
    run("chown", "-R", "vmail:", "/srv/vmail")
    office = Office(site, dovecot_version, hamsift={"text": SETTING}).set_up()
    assert office.faults() == []
    assert "trial = true" in office.hamsift.cli("doctor").text

    messages = [mail.spam(1000, headers=FLAGGED), mail.ham(1000, headers=FLAGGED),
                mail.spam(1001, headers=PASSED)]
    for message in messages:
        office.send(message, ALICE, BOB)
    assert office.verdicts(ALICE) == [["spam", "ham", "spam"], []]
    assert office.verdicts(BOB) == [["spam"], ["spam", "ham"]]
    for message, copy in zip(messages, office.read(ALICE, "INBOX")):
        assert without_verdict(copy.content).endswith(crlf(message))
    assert not any(copy.headers("X-Auto-Response-Suppress") for copy in office.read(BOB, "Junk"))

    office.transfer(BOB, "MOVE", "Junk", "Archive")
    office.transfer(BOB, "MOVE", "INBOX", "Junk")
    assert office.reports(BOB) == {"spam": 1, "ham": 1}
    stats, search = (run("sh", "-c", line).text for line in COMMANDS.splitlines())
    assert "They disagreed on 4. Reports bore out hamsift on 2, and the other on 0." in stats
    assert sorted(re.findall(r"user: (\S+)", search)) == [ALICE, BOB]
