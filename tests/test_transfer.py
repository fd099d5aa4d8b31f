"""export, import and reset."""

import contextlib
import json
import sqlite3

import pytest

from support import mail
from support.control import exported, import_records, record
from support.saved import LINE_FORMS
from support.terminal import Terminal

BOB = "bob@example.org"
PROBES = mail.mbox([mail.spam(1000), mail.ham(1000), mail.newsletter(1000)])


@pytest.fixture
def reported(daemon):
    """Only BOB has a model, of three reports."""
    daemon.start().cli("spam", "-u", BOB, stdin=mail.mbox(map(mail.newsletter, range(3))))
    return daemon


def reports(daemon, *model):
    return sorted(daemon.cli("export", *model).stdout.splitlines()[1:-1])


def users(daemon):
    return [model["user"] for model in daemon.json("users")]


def test_everything_moves_to_another_host(trained, new_daemon):
    trained.cli("spam", "-u", BOB, stdin=mail.mbox(map(mail.newsletter, range(5))))
    trained.cli("ham", "-u", "jörg", stdin=mail.spam(500))
    trained.cli("refit")
    export = trained.cli("export").stdout
    assert b"Prune" not in export and b"garden" not in export
    other = new_daemon().start()
    assert other.json("import", stdin=export) == [{"imported": 66, "unchanged": 0}]
    assert reports(other) == reports(trained)
    for model in (["--site"], ["-u", BOB], ["-u", "jörg"]):
        assert other.json("check", *model, stdin=PROBES) == trained.json(
            "check", *model, stdin=PROBES)
    assert other.json("import", stdin=export) == [{"imported": 0, "unchanged": 66}]
    assert "every model" in other.cli("import", "-u", BOB, stdin=export, status=64).stderr


def test_one_model_can_move_to_another_name(reported):
    export = reported.cli("export", "-u", BOB).stdout
    assert "imported 3 reports" in reported.cli("import", "-u", "Robert", stdin=export).text
    reported.cli("import", "--site", stdin=export)
    assert users(reported) == [None, BOB, "robert"]
    assert reports(reported, "-u", "robert") == [
        line.replace(BOB.encode(), b"robert") for line in reports(reported, "-u", BOB)]


def test_the_later_report_wins(reported):
    older = reported.cli("export").stdout
    reported.cli("ham", "-u", BOB, stdin=mail.newsletter(0))
    newer = reported.cli("export").stdout
    expected = reports(reported)
    for exports in (older + newer, newer + older):
        reported.cli("reset", "-u", BOB, "--yes")
        reported.cli("import", stdin=exports)
        assert reports(reported) == expected


def test_every_saved_form_reads_the_same(reported):
    export, expected = reported.cli("export").stdout, reports(reported)
    for name, save in LINE_FORMS.items():
        reported.cli("reset", "-u", BOB, "--yes")
        reported.cli("import", stdin=save(export))
        assert reports(reported) == expected, name


def test_a_bad_file_is_named(reported):
    head, *lines, tail = reported.cli("export").stdout.splitlines(keepends=True)
    path = reported.folder / "export"
    assert "No such file" in reported.cli("import", path, status=66).stderr
    for content, message in [
        (b"", " is empty"),
        (mail.ham(1), ":1: this is not the start of what `hamsift export` writes"),
        (head.replace(b"2", b"3"), ':1: "version" is not one that this release reads'),
        (head + lines[0], " is cut short"),
        (head + lines[0] + tail, ":3: the export should have 3 reports, but has 1"),
        (head + b"x" * 600_000, ":2: longer than the limit"),
    ]:
        path.write_bytes(content)
        assert f"{path}{message}" in reported.cli("import", path, status=65).stderr


def test_a_cut_off_export_says_what_was_kept_and_the_whole_one_finishes(reported):
    whole = reported.cli("export").stdout
    expected = reports(reported)
    head, first, second, *_ = whole.splitlines(keepends=True)
    reported.cli("reset", "-u", BOB, "--yes")
    result = reported.cli("import", stdin=head + first + second[:-40], status=65)
    [error] = result.stderr.splitlines()
    assert "cut short at line 3" in error and "import the whole export" in error
    assert result.text.startswith("imported 1 report;")
    assert reported.json("import", stdin=whole.rstrip()) == [{"imported": 2, "unchanged": 1}]
    assert reports(reported) == expected


def test_a_bad_line_is_named_and_the_rest_is_imported(reported):
    head, first, *rest = reported.cli("export").stdout.splitlines(keepends=True)
    good = json.loads(first)
    for change, message in [
        ({"label": "junk"}, '"label" must be'), ({"digest": "AAAA"}, '"digest" must be'),
        ({"tokens": good["tokens"][4:]}, '"tokens" is damaged'), ({"user": 5}, '"user" must be'),
        ({"user": "@example.org"}, '"user" must be'), ({"reported": -1}, '"reported" must'),
        ({"reported": "today"}, "not a report"),
    ]:
        reported.cli("reset", "-u", BOB, "--yes")
        bad = json.dumps(good | change).encode() + b"\n"
        result = reported.cli("import", stdin=b"".join([head, bad, *rest]), status=65)
        assert f"-:2: {message}" in result.stderr and "imported 2 reports" in result.text


def test_reset_erases_one_model_and_nothing_else(trained):
    before = trained.json("check", "-u", BOB, stdin=PROBES)
    trained.cli("spam", "-u", "alice", stdin=mail.newsletter(1000))
    others = reports(trained)
    trained.cli("spam", "-u", BOB, stdin=mail.newsletter(1000))
    assert "give --yes" in trained.cli("reset", "-u", BOB, stdin=b"y\n", status=64).stderr
    assert trained.cli("reset", "-u", BOB, "--yes").text == f"erased 1 report of {BOB}\n"
    assert reports(trained) == others
    assert trained.json("check", "-u", BOB, stdin=PROBES) == before


def test_reset_asks_on_a_terminal(reported):
    for answer, status, left in [("\n", 64, [BOB]), ("no\n", 64, [BOB]), ("\x04", 64, [BOB]),
                                 ("Y\n", 0, [])]:
        terminal = Terminal(reported, "reset", "-u", BOB)
        terminal.type(answer)
        assert terminal.finish() == status
        assert f"model of {BOB} for good, with its 3 spam and 0 ham reports" in terminal.screen
        assert users(reported) == left


def test_reset_does_not_erase_the_successor_of_someone_who_left(reported):
    reported.cli("spam", "-u", "leaver", stdin=mail.spam(0))
    (reported.folder / "aliases").write_text(f"leaver: {BOB}\n")
    reported.reload(users={"aliases": [reported.folder / "aliases"]})
    assert f"alias of {BOB}" in reported.cli("reset", "-u", "leaver", "--yes", status=64).stderr
    assert reported.json("reset", "-u", "\\leaver", "--yes") == [{"user": "leaver", "erased": 1}]
    assert users(reported) == [BOB]


def test_an_import_spells_names_as_mail_does(daemon):
    names = ["Carl@Example.org", "<carl@example.org.>", "Dora", 'a"b@example.org']
    import_records(daemon.start(), [record(n, "spam", [7], name) for n, name in enumerate(names)])
    assert [model["user"] for model in daemon.json("users")] == [
        'a"b@example.org', "carl@example.org", "dora"]
    assert daemon.json("reset", "-u", "Carl@Example.org", "--yes")[0]["erased"] == 2


@pytest.mark.parametrize("name", ["Carl@Example.org", "carl+old@example.org", "carl@localhost"])
def test_a_model_that_no_address_leads_to_can_be_exported_and_reset(daemon, name):
    """Release 1.0 imported names as they were spelled, and settings change."""
    others = ["carl", "carl@example.org"]
    import_records(daemon.start(), [record(1, "spam", [7], user) for user in [*others, "odd"]])
    daemon.stop()
    with contextlib.closing(sqlite3.connect(daemon.database)) as database, database:
        database.execute("UPDATE models SET name = ? WHERE name = 'odd'", [name])
    assert [line["user"] for line in exported(daemon.start(), "-u", name)] == [name]
    assert daemon.json("reset", "-u", name, "--yes") == [{"user": name, "erased": 1}]
    assert [model["user"] for model in daemon.json("users")] == others
