"""What a report does to the ledger, a message's identity, and verify."""

import contextlib
import random
import sqlite3
from pathlib import Path
import stat

import pytest

from support import mail
from support.control import Control, exported, import_records, record, request
from support.watch import assert_scans_rightly, meanwhile, report_counts

BOB = ("-u", mail.RECIPIENT)


def result_of(daemon, command, message):
    [reply] = daemon.json(command, *BOB, stdin=message)
    return reply["result"]


def query(daemon, statement):
    with contextlib.closing(sqlite3.connect(daemon.database)) as database, database:
        return database.execute(statement).fetchall()


def test_creates_a_private_marked_database_in_wal_mode(daemon):
    daemon.start(wrapper=["sh", "-c", 'umask 0; exec "$@"', "sh"])
    result_of(daemon, "spam", mail.spam(0))
    modes = {path.name: stat.S_IMODE(path.stat().st_mode)
             for path in daemon.database.parent.glob("hamsift.db*")}
    assert modes == {"hamsift.db": 0o600, "hamsift.db-wal": 0o600, "hamsift.db-shm": 0o600}
    daemon.stop()
    assert [path.name for path in daemon.database.parent.iterdir()] == ["hamsift.db"]
    assert query(daemon, "PRAGMA journal_mode") == [("wal",)]
    assert query(daemon, "PRAGMA application_id") == [(int.from_bytes(b"Hamf", "big"),)]
    assert query(daemon, "PRAGMA user_version") == [(2,)]


def test_stores_no_mail_text(trained):
    result_of(trained, "spam", mail.message("zanzibar", subject="quixotic", sender="x@fjord.test"))
    trained.stop()
    stored = trained.database.read_bytes()
    assert mail.RECIPIENT.encode() in stored
    assert not any(word in stored for word in (b"zanzibar", b"quixotic", b"fjord", b"casino"))


def test_repeat_relabel_and_forget(trained):
    message = mail.newsletter(1)
    untouched = trained.json("check", *BOB, stdin=message)
    steps = [("forget", "unknown", 0, 0), ("spam", "learned", 1, 0), ("spam", "unchanged", 1, 0),
             ("ham", "relabelled", 0, 1), ("ham", "unchanged", 0, 1), ("forget", "forgotten", 0, 0)]
    for command, result, spam, ham in steps:
        before = exported(trained, *BOB), trained.json("check", *BOB, stdin=message)
        assert result_of(trained, command, message) == result
        assert report_counts(trained, *BOB) == {"spam": spam, "ham": ham}
        after = exported(trained, *BOB), trained.json("check", *BOB, stdin=message)
        assert (after == before) == (result == "unknown")
    assert trained.json("check", *BOB, stdin=message) == untouched


@pytest.mark.concurrent
def test_a_relabelled_message_always_has_exactly_one_label(daemon):
    daemon.start()
    with Control(daemon) as reporter, Control(daemon) as reader:
        def look(_):
            stats = reader.ask("stats", user="bob")
            assert stats["spam_messages"] + stats["ham_messages"] == 1

        reporter.ask("ham", mail.ham(0), user="bob")
        with meanwhile(look):
            for label in ("spam", "ham") * 15:
                assert reporter.ask(label, mail.ham(0), user="bob")["result"] == "relabelled"


def test_pipelined_requests_take_effect_in_order(daemon):
    commands = ["spam", "spam", "ham", "stats", "forget", "forget", "ham"]
    with Control(daemon.start()) as control:
        control.write(b"".join(request(c, mail.ham(0), user="bob", bulk=True) for c in commands))
        replies = [control.read() for _ in commands]
    assert [reply.get("result", reply.get("ham_messages")) for reply in replies] == [
        "learned", "unchanged", "relabelled", 1, "forgotten", "unknown", "learned"]
    daemon.cli("verify")


def test_a_message_keeps_its_identity_through_delivery(daemon):
    message = mail.message("Dear all,\nFrom now on we meet at nine.\n")
    added = (b"Return-Path: <alice@example.net>\nDelivered-To: bob@example.org\n"
             b"Received: from a.example.net by mx.example.org;\n\tTue, 14 Nov 2023 22:13:20 +0000\n"
             b"X-Spam-Flag: YES\nX-Hamsift: spam; score=0.998; model=site\nStatus: RO\n")
    copies = [added + message, message.replace(b"\n", b"\r\n"), mail.mbox([message]),
              mail.mbox([added + message]).replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + message]
    assert result_of(daemon.start(), "spam", message) == "learned"
    assert [result_of(daemon, "spam", copy) for copy in copies] == ["unchanged"] * len(copies)
    assert result_of(daemon, "forget", copies[3]) == "forgotten"
    assert exported(daemon) == []


def test_different_messages_with_one_message_id_are_two(daemon):
    padding = "word " * 400_000
    messages = [mail.message("one"), mail.message("two"), mail.message("one", subject="Other"),
                mail.message(padding + "one" + padding), mail.message(padding + "two" + padding)]
    daemon.start()
    assert [result_of(daemon, "ham", message) for message in messages] == ["learned"] * 5


def test_the_test_string_is_never_learned(daemon):
    assert result_of(daemon.start(), "ham", mail.message(mail.GTUBE)) == "ignored"
    assert exported(daemon) == []


def test_counts_stay_right_as_they_are_folded_into_pages(daemon):
    chance = random.Random(1)
    daemon.start(bayes={"method": "boolean", "cache_mb": 1})
    import_records(daemon, [record(n, "ham", chance.sample(range(2**32), 3000)) for n in range(40)])
    [(before,)] = query(daemon, "SELECT generation FROM models")
    with Control(daemon) as control:
        def words(number):
            return mail.message(" ".join(f"w{chr(97 + number)}{i:x}" for i in range(2500)))

        for number in range(12):
            assert control.ask("spam", words(number), site=True)["result"] == "learned"
        for number in range(0, 12, 2):
            assert control.ask("forget", words(number), site=True)["result"] == "forgotten"
    assert query(daemon, "SELECT generation FROM models")[0][0] > before
    daemon.cli("verify")


def test_a_report_writes_little_however_large_the_model(daemon):
    chance = random.Random(2)
    daemon.start(bayes={"method": "boolean"})
    import_records(daemon, [record(n, "ham", chance.sample(range(2**32), 3000)) for n in range(99)])

    def written():
        return int(Path(f"/proc/{daemon.process.pid}/io").read_text().split()[3])

    before = written()
    with Control(daemon) as control:
        for number in range(100):
            control.ask("spam", mail.spam(number), site=True)
    assert 100 * 4096 < written() - before < 100 * 100_000
    daemon.cli("verify")


@pytest.mark.parametrize("tampering", [
    "UPDATE models SET spam_mass = spam_mass + 1",
    "UPDATE pages SET counts = substr(counts, 13) WHERE length(counts) > 12",
    "UPDATE pages SET small = substr(small, 7) WHERE length(small) > 6",
    "UPDATE pages SET counts = x'00'",
    "UPDATE pages SET small = x'00'",
    "DELETE FROM pages",
    "DELETE FROM reports WHERE id = 3",
    "DELETE FROM report_tokens WHERE id = 3",
])
def test_verify_finds_wrong_counts_and_repair_rebuilds_them(trained, tampering):
    assert trained.json("verify") == [
        {"ok": True, "models": 1, "reports": 60, "repaired": 0, "problems": []}]
    trained.stop()
    query(trained, tampering)
    trained.start()
    assert "the model of the site" in trained.cli("verify", status=65).stderr
    assert trained.json("verify", "--repair")[0]["repaired"] == 1
    assert trained.json("verify")[0]["reports"] == (59 if "id = 3" in tampering else 60)
    assert_scans_rightly(trained)


@pytest.mark.parametrize("nonsense", ["method = 99", "spam_mass = 0, spam_weight = 0",
                                      "ham_mass = -1e18, ham_weight = -1, vocabulary = -5"])
def test_nonsense_in_a_models_row_gives_no_nonsense_in_a_header(trained, nonsense):
    trained.stop()
    query(trained, f"UPDATE models SET {nonsense}")
    assert 0 <= trained.start().scan(mail.spam(1000)).score <= 1
    assert trained.cli("check", "--site", stdin=mail.spam(1000), status=None).returncode in (0, 75)
    trained.cli("verify", "--repair")
    trained.cli("refit")
    assert_scans_rightly(trained)
