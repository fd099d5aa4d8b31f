"""The command line itself, and the commands that describe: explain, stats and users."""

import json
import re
from datetime import datetime, timedelta, timezone

import pytest

from support import mail
from support.programs import BUILD, run

BOB = "bob@example.org"


def listed_commands():
    return re.findall(r"^  ([a-z]+)  ", run(BUILD / "hamsift", "--help").text, re.MULTILINE)


def test_every_command_has_help_and_the_version():
    version = run(BUILD / "hamsift", "--version").text
    assert re.fullmatch(r"hamsift \d+\.\d+\.\d+\n", version)
    assert run(BUILD / "hamsiftd", "--version").text == version.replace(" ", "d ")
    assert "--config" in run(BUILD / "hamsiftd", "--help").text
    commands = listed_commands()
    assert {"spam", "eval", "backup"} < set(commands)
    for command in commands:
        usage = run(BUILD / "hamsift", command, "--help").text
        assert command in usage.splitlines()[1] and "--json" in usage
        assert run(BUILD / "hamsift", command, "--version").text == version


def test_every_command_prints_json(trained):
    export = trained.cli("export").stdout
    message = mail.spam(1000)
    for arguments, stdin in [
        *(([name], message) for name in ("spam", "ham", "check", "explain", "forget")),
        *(([name], b"") for name in ("stats", "users", "export", "reload", "refit", "verify")),
        (["allow", BOB], b""), (["block", BOB], b""), (["senders"], b""),
        (["reports", "--site"], b""),
        (["resolve", BOB], b""), (["backup", trained.folder / "copy"], b""),
        (["import"], export), (["reset", "--yes"], b""),
    ]:
        lines = trained.cli("--json", *arguments, stdin=stdin).text.splitlines()
        assert {type(json.loads(line)) for line in lines} == {dict}, arguments


@pytest.mark.parametrize("arguments, message", [
    ([], "no command"),
    (["learn"], 'unknown command "learn"'),
    (["--spam", "file.eml"], "without dashes: hamsift spam [PATH...]"),
    (["-u", "bob", "--ham"], "without dashes: hamsift ham"),
    (["spam", "--all"], "see hamsift spam --help"),
    (["spam", "-u", "bob", "--site"], "either -u or --site"),
    (["stats", "bob"], "name a user with -u"),
    (["resolve"], "usage: hamsift resolve"),
    (["explain", "a", "b"], "usage: hamsift explain"),
])
def test_wrong_usage(daemon, arguments, message):
    result = daemon.cli(*arguments, status=64)
    assert message in result.stderr and result.stdout == b""


def test_with_the_daemon_down_the_error_names_the_socket_and_what_to_check(daemon):
    for command in ("spam", "check", "explain", "stats", "export", "reload"):
        error = daemon.cli(command, stdin=mail.spam(1), status=69).stderr
        assert str(daemon.control_socket) in error and "systemctl status hamsift" in error


def test_the_environment_names_the_socket_unless_an_option_does(daemon):
    daemon.start()
    run(daemon.hamsift, "stats", env={"HAMSIFT_SOCKET": str(daemon.control_socket)})
    daemon.cli("stats", env={"HAMSIFT_SOCKET": str(daemon.folder / "absent")})


def test_a_failed_write_is_an_error(daemon):
    daemon.start()
    result = run("sh", "-c", '"$@" >/dev/full', "sh", daemon.hamsift, "-s", daemon.control_socket,
                 "export", status=74)
    assert "writing the output" in result.stderr


def test_stats_says_what_an_untrained_model_still_needs(daemon):
    [empty] = daemon.start().json("stats", "-u", BOB)
    assert (empty["trained"], empty["last_report"]) == (False, None)
    spam, ham = empty["needs"]["spam"], empty["needs"]["ham"]
    daemon.cli("spam", "--site", stdin=mail.mbox(map(mail.spam, range(spam))))
    daemon.cli("ham", "-u", BOB, stdin=mail.mbox(map(mail.ham, range(ham - 1))))
    assert "needs 0 more spam and 1 more ham" in daemon.cli("stats", "-u", BOB).text
    assert daemon.scan(mail.spam(1000), [BOB]).verdict == "untrained"
    daemon.cli("ham", "-u", BOB, stdin=mail.ham(ham))
    assert daemon.scan(mail.spam(1000), [BOB]).verdict == "spam"
    assert [(model["user"], model["trained"]) for model in daemon.json("users")] == [
        (None, False), (BOB, True)]


def test_stats_and_users_show_totals_and_verdicts_since_the_start(trained):
    trained.cli("spam", "-u", BOB, stdin=mail.newsletter(1000))
    for message in (mail.spam(1000), mail.spam(1001), mail.ham(1000)):
        trained.scan(message, [BOB])
    trained.scan(mail.ham(1000), ["alice@example.org"])
    site, bob = trained.json("users")
    assert trained.json("stats", "-u", BOB) == [{**bob, "site": site}]
    assert [(m["spam_messages"], m["ham_messages"], m["verdicts"]["spam"], m["verdicts"]["ham"])
            for m in (site, bob)] == [(30, 30, 0, 1), (1, 0, 2, 1)]
    age = datetime.now(timezone.utc) - datetime.fromisoformat(bob["last_report"])
    assert timedelta(0) <= age < timedelta(minutes=10)
    assert "1 ham, 2 spam since hamsiftd started" in trained.cli("stats", "-u", BOB).text
    assert re.search(rf"^ +1 spam +0 ham .* {BOB}$", trained.cli("users").text, re.MULTILINE)


def test_explain_shows_the_strongest_words_on_each_side_and_each_models_share(trained):
    trained.cli("spam", "-u", BOB, stdin=mail.mbox(map(mail.newsletter, range(10))))
    message = mail.message("casino bonus, meeting agenda, roses, zyzzyva\n")
    [check] = trained.json("check", "-u", BOB, stdin=message)
    summary, *strongest = trained.json("explain", "-u", BOB, stdin=message)
    assert (summary["verdict"], summary["score"]) == (check["verdict"], check["score"])
    assert 0 < summary["personal_share"] < 1
    every = trained.json("explain", "-u", BOB, "--all", stdin=message)
    assert len(every) == summary["tokens"]
    for is_word, places in ((True, 8), (False, 5)):
        shown, weights = ([token["weight"] for token in lines
                           if (":" not in token["token"]) == is_word]
                          for lines in (strongest, every))
        weights.sort(reverse=True)
        assert shown == ([w for w in weights if w > 0][:places]
                         + [w for w in weights if w < 0][-places:])
    tokens = {token["token"]: token for token in every}
    assert tokens["zyzzyva"]["site"] == tokens["zyzzyva"]["personal"] == {"spam": 0, "ham": 0}
    assert tokens["casino"]["site"]["spam"] > 0 and tokens["roses"]["personal"]["spam"] > 0

    table = trained.cli("explain", "-u", BOB, "--all", stdin=message).text
    head, spam, ham, _ = table.split("\n\n")
    assert head.startswith(f"{check['verdict']}, score {check['score']:.3f}")
    assert f"{summary['personal_share']:.0%} of the say" in head
    assert spam.startswith("Towards spam") and ham.startswith("Towards ham")
    assert spam.splitlines()[1].endswith(strongest[0]["token"])
    assert ham.splitlines()[1].endswith(strongest[-1]["token"])


def test_explain_works_untrained_and_takes_one_message(daemon):
    message = mail.message("Größe \x1b[2J\n", subject="WORD")
    tokens = {token["token"] for token in daemon.start().json("explain", "--all", stdin=message)}
    assert "word" in tokens
    text = daemon.cli("explain", "--all", stdin=message).text
    assert "too few reports" in text and "\x1b" not in text
    assert "GTUBE" in daemon.cli("explain", stdin=mail.message(mail.GTUBE)).text
    error = daemon.cli("explain", stdin=mail.mbox([message, message]), status=64).stderr
    assert "takes one message" in error
