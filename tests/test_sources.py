"""Which report on a message prevails, by its source, its reporter and its time."""

import pytest

from support import mail
from support.control import exported, import_records, record

BOB, EVE = "bob@example.org", "eve@example.org"
MESSAGE = mail.newsletter(1)


def ledger(daemon, *model):
    return [(line["label"], line.get("source", "command")) for line in exported(daemon, *model)]


def made(number, label, source, reported=None):
    return {**record(number, label, [7, 100 + number], BOB, reported), "source": source}


def verdict(daemon, message):
    return daemon.json("check", "-u", BOB, stdin=message)[0]["verdict"]


@pytest.mark.root
def test_a_report_keeps_its_source_and_reporter(daemon):
    daemon.start(control={"trusted_users": ["games"]})
    daemon.cli("spam", "--moved", "-u", BOB, stdin=MESSAGE, login="games")
    daemon.cli("ham", "-u", BOB, stdin=mail.ham(1))
    assert [(line.get("source"), line["reporter"]) for line in exported(daemon)] == [
        ("move", "games"), (None, "root")]


@pytest.mark.parametrize("first, second, kept", [
    ("command", "inferred", 0), ("move", "inferred", 1), ("inferred", "inferred", 1),
    ("command", "move", 1), ("inferred", "move", 1), ("move", "command", 1)])
def test_what_a_later_report_overturns(daemon, first, second, kept):
    reports = [made(1, "ham", first, 10), made(1, "spam", second, 20)]
    import_records(daemon.start(), reports)
    assert ledger(daemon) == [(reports[kept]["label"], reports[kept]["source"])]
    daemon.cli("verify")


def test_an_earlier_command_overturns_a_later_guess(daemon):
    import_records(daemon.start(), [made(1, "ham", "inferred", 20), made(1, "spam", "command", 10)])
    assert ledger(daemon) == [("spam", "command")]


def test_a_move_that_repeats_a_command_stays_a_command(daemon):
    daemon.start().cli("spam", "-u", BOB, stdin=MESSAGE)
    daemon.cli("spam", "--moved", "-u", BOB, stdin=MESSAGE)
    assert ledger(daemon) == [("spam", "command")]


def test_a_repeat_takes_effect_and_is_renewed(trained):
    trained.cli("spam", "-u", BOB, stdin=MESSAGE)
    [first] = exported(trained, "-u", BOB)
    trained.cli("ham", "-u", BOB, stdin=mail.near_copy(MESSAGE))
    import_records(trained, [{**first, "reported": first["reported"] + 1, "tokens": ""}])
    assert verdict(trained, MESSAGE) == "ham"
    trained.cli("spam", "-u", BOB, stdin=MESSAGE)
    assert verdict(trained, MESSAGE) == "spam"
    _, again = exported(trained, "-u", BOB)
    assert again["tokens"] == first["tokens"] and again["reported"] > first["reported"] + 1


def test_a_full_model_keeps_reports_that_come_with_an_earlier_time(daemon):
    daemon.start(bayes={"max_user_reports": 100})
    import_records(daemon, [made(n, "spam", "command", 2**62 + n) for n in range(100)])
    import_records(daemon, [made(n, "spam", "command", n) for n in range(100, 110)])
    daemon.cli("spam", "-u", BOB, stdin=MESSAGE)
    times = [line["reported"] for line in exported(daemon)]
    assert times[:-1] == [*range(2**62 + 11, 2**62 + 100), *range(100, 110)] and times[-1] < 2**62


def test_inferred_reports_are_dropped_first(daemon):
    daemon.start(bayes={"max_user_reports": 100})
    import_records(daemon, [*(made(n, "spam", "move") for n in range(80)),
                            *(made(n, "ham", "inferred") for n in range(80, 100)),
                            *(made(n, "spam", "command") for n in range(100, 115))])
    sources = [source for _, source in ledger(daemon)]
    assert [sources.count(name) for name in ("move", "inferred", "command")] == [80, 5, 15]
    daemon.cli("verify")


@pytest.fixture
def sharing(daemon):
    return daemon.start(users={"train_site": ["*"]})


@pytest.mark.parametrize("label", ["spam", "ham"])
@pytest.mark.parametrize("admin_is_first", [True, False])
def test_a_user_cannot_undo_the_admins_report(sharing, label, admin_is_first):
    steps = [("spam", "--site"), (label, "-u", BOB)]
    for step in [*(steps if admin_is_first else reversed(steps)), ("forget", "-u", BOB)]:
        sharing.cli(*step, stdin=MESSAGE)
    assert ledger(sharing) == ledger(sharing, "--site") == [("spam", "command")]


def test_a_user_takes_from_the_site_only_their_own_copy(sharing):
    for user in (BOB, EVE):
        sharing.cli("spam", "-u", user, stdin=MESSAGE)
    sharing.cli("forget", "-u", EVE, stdin=MESSAGE)
    [copy] = exported(sharing, "--site")
    assert "reporter" not in copy
    sharing.cli("forget", "-u", BOB, stdin=MESSAGE)
    assert ledger(sharing) == []


@pytest.mark.parametrize("users, sites", [("ham", "spam"), ("spam", "ham")])
def test_a_users_reports_hold_against_the_sites(trained, users, sites):
    own = mail.mbox(map(mail.newsletter, range(12)))

    def verdicts(*model):
        return {line["verdict"] for line in trained.json("check", *model, stdin=own)}
    trained.cli(users, "-u", BOB, stdin=own)
    for reported in (mail.mbox(map(mail.newsletter, range(100, 112))), own):
        trained.cli(sites, "--site", stdin=reported)
        assert verdicts("-u", BOB) == {users}
    assert verdicts("--site") == {sites}
    trained.cli("refit")
    assert verdicts("-u", BOB) == {users}
