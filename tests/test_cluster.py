"""Several daemons that share their ledger through a real PostgreSQL."""

import contextlib
import json
import random
import shutil
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import mail
from support.cluster import census, has_libpq, ledger, prune, reset, status, tell
from support.control import Control, import_records, record
from support.maildir import Maildir
from support.postgresql import PASSWORD
from support.programs import SOURCE, run, wait_for

BOB, EVE = "bob@example.org", "eve@example.org"


def diagnosis(host):
    findings = host.json("doctor", status=None, env={"MAIL_CONFIG": str(host.folder)})
    return [finding["status"] for finding in findings if finding["check"] == "cluster"]


def back_up(host):
    host.cli("backup", host.folder / "backup")


def restore(host):
    host.stop()
    for log in host.database.parent.glob("hamsift.db-*"):
        log.unlink()
    shutil.copyfile(host.folder / "backup", host.database)


def assert_same_scores(hosts):
    unseen = mail.mbox(write(seed) for write in (mail.spam, mail.ham, mail.newsletter)
                       for seed in range(1000, 1004))
    scores = []
    for host in hosts:
        host.cli("verify")
        host.cli("refit")
        scores.append([line["log_odds"] for model in (["--site"], ["-u", BOB], ["-u", EVE])
                       for line in host.json("check", *model, stdin=unseen)])
    assert len(set(scores[0])) > 1
    assert all(other == scores[0] for other in scores)


def test_a_report_changes_the_verdict_on_the_other_hosts_within_two_seconds(cluster):
    first, *others = (cluster.join() for _ in range(3))
    first.train("--site")
    cluster.settle()
    message = mail.spam(1000)
    assert [host.scan(message).verdict for host in others] == ["spam", "spam"]
    first.cli("ham", "-u", BOB, stdin=message)
    wait_for(lambda: all(host.scan(message).verdict != "spam" for host in others),
             "the other verdict", timeout=2)
    assert all(host.scan(message, [EVE]).verdict == "spam" for host in others)


@pytest.mark.concurrent
def test_hosts_agree_after_conflicts_a_restart_of_postgresql_and_a_kill(cluster):
    hosts = [cluster.join() for _ in range(3)]
    hosts[0].train("--site")

    def quarrel(number):
        def as_received(seed):
            return mail.newsletter(seed, headers=[f"Received: from relay{number}.example.net"])

        for turn in range(6):
            label = ("spam", "ham")[(number + turn) % 2]
            tell(hosts[number], label, BOB, *range(turn * 5, turn * 5 + 20), write=as_received)
            tell(hosts[number], label, EVE, 100 + 10 * number + turn)
            if (number, turn) == (0, 1):
                cluster.server.stop(crash=True)
                cluster.server.start()
            if (number, turn) == (1, 3):
                hosts[number].kill()
                hosts[number].start()

    with ThreadPoolExecutor() as pool:
        list(pool.map(quarrel, range(3)))
    assert Counter(user for user, _ in cluster.settle()) == {None: 60, BOB: 45, EVE: 18}
    assert_same_scores(hosts)


@pytest.mark.parametrize("seed", range(3))
def test_any_history_ends_in_one_ledger(cluster, seed):
    chance = random.Random(seed)
    hosts = [cluster.join() for _ in range(3)]
    hosts[0].train("--site", count=20)
    cluster.settle()
    for host in hosts:
        back_up(host)
    for _ in range(80):
        host, user = chance.choice(hosts), chance.choice([BOB, EVE])
        [event] = chance.choices(
            ["spam", "ham", "forget", "reset", "link", "kill", "backup", "restore", "prune"],
            [10, 10, 6, 2, 6, 1, 2, 1, 1])
        if event == "reset":
            reset(host, user)
        elif event == "link":
            host.link.state = chance.choice(["up", "up", "down", "deaf"])
        elif event == "kill":
            host.kill()
        elif event == "backup":
            back_up(host)
        elif event == "restore":
            restore(host)
        elif event == "prune":
            prune(cluster)
        else:
            tell(host, event, user, *chance.sample(range(8), chance.randint(1, 3)))
        if not host.running:
            host.start()
    for host in hosts:
        host.link.state = "up"
        host.restart()
    shared = cluster.settle()
    assert cluster.settle(cluster.join()) == shared
    assert_same_scores(cluster.hosts)


def test_the_change_that_reaches_postgresql_last_wins_whatever_its_time(cluster):
    a, b = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1)
    cluster.settle()
    cluster.cut_off(b)
    tell(b, "ham", BOB, 1)
    head, report, *tail = map(json.loads, a.cli("export").stdout.splitlines())
    report["reported"] *= 2
    reset(a, BOB)
    a.cli("import", stdin="".join(json.dumps(r) + "\n" for r in (head, report, *tail)).encode())
    assert census(cluster.settle(a)) == {(BOB, "spam"): 1}
    assert census(cluster.settle()) == {(BOB, "ham"): 1}


def test_a_report_that_changes_nothing_on_a_host_that_is_behind_still_counts(cluster):
    a, b = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1)
    cluster.settle()
    cluster.cut_off(b)
    tell(a, "ham", BOB, 1, 2)
    cluster.settle(a)
    assert tell(b, "spam", BOB, 1) + tell(b, "forget", BOB, 2) == ["unchanged", "unknown"]
    assert census(cluster.settle()) == {(BOB, "spam"): 1}


def test_a_change_that_commits_late_is_not_skipped(cluster):
    a, b, _ = (cluster.join() for _ in range(3))
    cluster.settle()
    cluster.sql(f"""
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(1); RETURN NULL; END';
        CREATE TRIGGER dawdle AFTER INSERT ON hamsift_ledger
            FOR EACH ROW WHEN (NEW.model = '{BOB}') EXECUTE FUNCTION dawdle()""")
    tell(a, "spam", BOB, 1)
    wait_for(lambda: cluster.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"),
             "the slow commit")
    tell(b, "spam", EVE, 1)
    assert census(cluster.settle()) == {(BOB, "spam"): 1, (EVE, "spam"): 1}


def test_a_change_whose_answer_was_lost_is_not_published_again(cluster):
    a, b = cluster.join(), cluster.join()
    cluster.settle()
    a.link.state = "deaf"
    tell(a, "spam", BOB, 1)
    wait_for(lambda: ledger(b), "the report")
    assert status(a)["backlog"] == 1
    tell(b, "ham", BOB, 1)
    cluster.settle(b)
    assert census(cluster.settle()) == {(BOB, "ham"): 1}


def test_a_new_host_catches_up_and_a_trained_one_brings_its_reports(cluster, daemon):
    first = cluster.join()
    tell(first, "spam", BOB, *range(1100))
    tell(first, "spam", EVE, 1)
    reset(first, EVE)
    cluster.settle()
    prune(cluster)
    daemon.start().train("--site")
    tell(daemon, "spam", BOB, 0, 5000)
    cluster.join(daemon)
    newcomer = cluster.join()
    assert census(cluster.settle()) == {(BOB, "spam"): 1101, (None, "spam"): 30, (None, "ham"): 30}
    assert newcomer.scan(mail.spam(1000), [EVE]).verdict == "spam"


@pytest.mark.parametrize("model", [["--site"], ["-u", BOB]], ids=["site", "user"])
def test_reports_from_other_hosts_lead_to_a_refit(cluster, model):
    a, b = cluster.join(), cluster.join(state="down")
    a.train(*model).cli("refit")
    cluster.settle(a)
    cluster.settle()

    def score(host):
        return host.json("check", *model, stdin=mail.spam(1000))[0]["log_odds"]

    wait_for(lambda: score(b) == score(a), "the refit")


@pytest.mark.parametrize("pruned", [False, True], ids=["recent", "pruned"])
@pytest.mark.parametrize("taken", ["before joining", "with an outbox", "in step"])
def test_a_restored_backup_brings_back_nothing_that_was_erased(cluster, daemon, taken, pruned):
    other = cluster.join()
    if taken == "before joining":
        daemon.start()
    else:
        cluster.join(daemon, "down")
    tell(daemon, "spam", BOB, 1, 2, 3, 4)
    tell(daemon, "spam", EVE, 1)
    if taken == "in step":
        cluster.settle()
    back_up(daemon)
    cluster.join(daemon, "down")
    reset(daemon, EVE)
    cluster.settle()
    tell(other, "forget", BOB, 1, 4)
    tell(other, "ham", BOB, 2)
    expected = cluster.settle()
    assert census(expected) == {(BOB, "ham"): 1, (BOB, "spam"): 1}
    if pruned:
        prune(cluster)
    restore(daemon)
    cluster.join(daemon, "down")
    assert len(ledger(daemon)) == 5
    assert cluster.settle() == expected


def test_a_backup_that_replaces_the_database_of_a_running_host_catches_up(cluster):
    a, _ = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1)
    cluster.settle()
    back_up(a)
    tell(a, "forget", BOB, 1)
    cluster.settle()
    shutil.chown(a.folder / "backup", a.database.stat().st_uid)
    (a.folder / "backup").replace(a.database)
    tell(a, "ham", BOB, 2)
    assert census(cluster.settle()) == {(BOB, "ham"): 1}


def test_a_new_host_can_start_from_the_backup_of_another(cluster, daemon):
    first = cluster.join()
    tell(first, "spam", BOB, 1)
    cluster.settle()
    cluster.cut_off(first)
    tell(first, "spam", BOB, 2)
    first.cli("backup", daemon.database)
    shutil.chown(daemon.database, first.database.stat().st_uid)
    tell(first, "ham", BOB, 3)
    tell(cluster.join(daemon), "ham", BOB, 4)
    assert census(cluster.settle()) == {(BOB, "spam"): 2, (BOB, "ham"): 2}
    assert "comparing the whole ledger" not in daemon.log


def test_a_host_that_missed_pruned_erasures_keeps_only_its_own_new_reports(cluster):
    a, b = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1, 2)
    cluster.settle()
    cluster.cut_off(b)
    tell(a, "forget", BOB, 1)
    cluster.settle(a)
    prune(cluster)
    assert cluster.sql("SELECT count(*) FROM hamsift_ledger") == "1"
    tell(b, "ham", BOB, 3)
    assert census(cluster.settle()) == {(BOB, "spam"): 1, (BOB, "ham"): 1}


@pytest.mark.parametrize("fate", ["restored", "recreated"])
def test_hosts_give_back_what_postgresql_has_lost(cluster, fate):
    a, b = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1, 2)
    cluster.settle()
    script = cluster.server.dump(cluster.database) if fate == "restored" else (
        "DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION hamsift")
    cluster.cut_off(b)
    tell(a, "ham", BOB, 2, 3)
    cluster.settle(a)
    cluster.cut_off(a)
    cluster.sql(script)
    # The numbers of the lost changes are given out again before the host that saw them is back.
    tell(b, "spam", EVE, *range(5))
    cluster.settle(b)
    assert census(cluster.settle()) == {(BOB, "spam"): 1, (BOB, "ham"): 2, (EVE, "spam"): 5}


def test_a_reset_leaves_no_name_or_tokens_and_spares_later_reports(cluster):
    a, b = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1, 2)
    tell(a, "forget", BOB, 2)
    cluster.settle()
    assert BOB.encode().hex() in cluster.server.dump(cluster.database)
    cluster.cut_off(a)
    tell(a, "spam", BOB, 3)
    reset(a, BOB)
    back_up(a)
    assert BOB.encode() not in (a.folder / "backup").read_bytes()
    assert cluster.settle() == {}
    assert BOB.encode().hex() not in cluster.server.dump(cluster.database)
    assert cluster.sql("SELECT count(*), count(payload) FROM hamsift_ledger") == "1|0"

    tell(a, "spam", BOB, 4)
    cluster.settle()
    cluster.cut_off(b)
    tell(b, "ham", BOB, 5)
    reset(a, BOB)
    cluster.settle(a)
    assert census(cluster.settle()) == {(BOB, "ham"): 1}


def test_the_limit_on_reports_holds_in_the_shared_ledger(cluster):
    a, b = (cluster.join(bayes={"max_user_reports": 100}) for _ in range(2))
    tell(a, "spam", BOB, *range(80))
    cluster.settle()
    tell(b, "ham", BOB, *range(80, 140))
    assert census(cluster.settle()) == {(BOB, "spam"): 50, (BOB, "ham"): 50}
    assert cluster.sql("SELECT count(payload) FROM hamsift_ledger") == "100"


def test_mail_and_reports_go_on_while_postgresql_is_down(cluster):
    a, b = cluster.join(), cluster.join()
    cluster.settle()
    cluster.server.stop()
    a.restart()
    a.train("--site")
    for command in "spam", "ham", "forget", "ham":
        tell(a, command, BOB, 1)
    assert a.scan(mail.spam(1000)).verdict == "spam"
    down = wait_for(lambda: (now := status(a))["lag_seconds"] > 0 and now, "some lag")
    assert (down["connected"], down["backlog"]) == (False, 61)
    assert down["error"].startswith("PostgreSQL: ")
    assert "61 changes to publish" in a.cli("stats").text
    figures = a.cli("stats", "--prometheus").text.splitlines()
    assert {"hamsift_cluster_up 0", "hamsift_cluster_backlog 61"} <= set(figures)
    assert diagnosis(a) == ["problem"]
    cluster.server.start()
    assert len(cluster.settle()) == 61
    assert diagnosis(a) == ["ok"]
    assert b.scan(mail.spam(1000)).verdict == "spam"
    assert status(a)["lag_seconds"] == 0


def test_reports_made_without_the_setting_are_shared_once_it_is_back(cluster):
    a, _ = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1)
    cluster.settle()
    a.stop()
    a.start(cluster=None)
    tell(a, "forget", BOB, 1)
    tell(a, "ham", BOB, 2)
    cluster.join(a)
    assert census(cluster.settle()) == {(BOB, "ham"): 1}


@pytest.mark.concurrent
@pytest.mark.parametrize("when", ["connecting", "publishing"])
def test_the_daemon_stops_while_postgresql_is_silent(cluster, when):
    host = cluster.join(state="silent" if when == "connecting" else "up")
    if when == "publishing":
        cluster.settle()
        host.link.state = "silent"
    tell(host, "spam", BOB, 1)
    wait_for(lambda: host.link.losses, "a request")
    start = time.monotonic()
    host.stop()
    assert time.monotonic() - start < 4, "it waited for a time-out"
    assert len(cluster.settle(cluster.join(host))) == 1


def test_damaged_rows_are_left_out(cluster):
    a = cluster.join()
    damages = ["label = 2", "payload = 'abc'", "payload = NULL", "reported = -1", "digest = 'x'",
               "model = 'eve@example.org'", "model = NULL", "tokenizer = 1::bigint << 40",
               r"model = '\x0a', model_key = substr(sha256('\x0a'), 1, 16)"]
    tell(a, "spam", BOB, *range(len(damages) + 1))
    cluster.settle()
    cluster.sql("".join(f"UPDATE hamsift_ledger SET {damage} WHERE number = {number};"
                        for number, damage in enumerate(damages, 1)))
    b = cluster.join()
    assert len(cluster.settle(b)) == 1
    assert b.log.count("is damaged") == len(damages)


def test_a_report_that_a_repair_drops_is_fetched_again(cluster):
    host = cluster.join()
    tell(host, "spam", BOB, 1, 2)
    expected = cluster.settle()
    host.stop()
    with contextlib.closing(sqlite3.connect(host.database)) as database, database:
        database.execute("UPDATE report_tokens SET tokens = x'00' WHERE id = 1")
    host.start().cli("verify", "--repair")
    wait_for(lambda: ledger(host) == expected, "the report")


def test_the_tables_of_release_1_open_whole(cluster):
    """cluster-1.sql holds the site's copy of one of bob's reports, and a forget."""
    cluster.sql("SET ROLE hamsift;" + (SOURCE / "tests/cluster-1.sql").read_text())
    with ThreadPoolExecutor() as pool:
        a, _ = pool.map(cluster.join, [cluster.new_daemon(), cluster.new_daemon()])
    tell(a, "spam", EVE, 1)
    shared = cluster.settle()
    assert census(shared) == {(None, "spam"): 2, ("bob", "spam"): 1, (EVE, "spam"): 1}
    assert sum("giver" in report for report in shared.values()) == 1
    assert {report["tokens"] for (user, _), report in shared.items() if user != EVE} == {
        record(0, "spam", [7, 9])["tokens"]}


def test_a_guess_on_one_host_does_not_overturn_a_command_on_another(cluster):
    a, b = cluster.join(), cluster.join(bayes={"max_user_reports": 100})
    cluster.settle()
    cluster.cut_off(b)
    import_records(a, [record(n, "ham", [7], BOB) for n in (0, 50)])
    cluster.settle(a)
    import_records(b, [{**record(n, "spam", [7], BOB), "source": "inferred"} for n in range(101)])
    assert census(cluster.settle()) == {(BOB, "ham"): 2, (BOB, "spam"): 99}


def test_a_guess_that_follows_a_waiting_forget_does_not_bring_the_report_back(cluster):
    a, _ = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1)
    [((_, digest), report)] = cluster.settle().items()
    cluster.cut_off(a)
    tell(a, "forget", BOB, 1)
    import_records(a, [{**report, "user": BOB, "digest": digest, "label": "ham",
                        "source": "inferred"}])
    assert census(cluster.settle()) == {(BOB, "ham"): 1}


def test_sync_on_a_new_host_does_not_learn_what_was_forgotten_on_another(cluster, scratch):
    box = Maildir(scratch / "Maildir")
    forgotten, _ = box.fill(mail.ham, range(2))
    first = cluster.join()
    first.cli("spam", "-u", BOB, forgotten)
    cluster.settle()
    first.cli("forget", "-u", BOB, forgotten)
    cluster.settle()
    newcomer = cluster.join()
    cluster.settle()
    newcomer.cli("sync", "-u", BOB, box)
    assert census(cluster.settle()) == {(BOB, "ham"): 1}


def test_sync_may_learn_again_what_another_host_dropped_for_room(cluster, scratch):
    box = Maildir(scratch / "Maildir")
    box.fill(mail.ham, range(2))
    a, b = cluster.join(bayes={"max_user_reports": 100}), cluster.join()
    a.cli("sync", "-u", BOB, box)
    cluster.settle()
    import_records(a, [record(n, "spam", [7], BOB) for n in range(100)])
    assert census(cluster.settle()) == {(BOB, "spam"): 100}
    b.cli("sync", "-u", BOB, box)
    assert census(cluster.settle())[BOB, "ham"] == 2


def test_correspondents_are_shared_and_go_with_a_reset(cluster, daemon):
    a = cluster.join()
    with Control(daemon.start()) as control:
        control.ask("sent", mail.message("Hi", sender=BOB, to="x@example.net"), user=BOB)
    b = cluster.join(daemon)
    with Control(a) as control:
        control.ask("sent", mail.message("Hi", sender=BOB, to="y@example.net"), user=BOB)
    assert Counter(line["fact"] for line in cluster.settle().values())["correspondent"] == 2
    reset(b, BOB)
    assert cluster.settle() == {} and a.json("users") == []


def test_a_reset_takes_the_counts_by_day_from_every_host(cluster):
    a, b = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1)
    cluster.settle()
    b.scan(mail.spam(1000), [BOB])
    b.restart()
    assert [host.json("stats", "--days", 2)[0]["total"]["scanned"] for host in (a, b)] == [0, 1]
    reset(a, BOB)
    cluster.settle()
    assert b.json("stats", "--days", 2)[0]["total"]["scanned"] == 0


def test_tables_of_another_version_are_left_alone(cluster):
    host = cluster.join()
    cluster.settle()
    cluster.sql("UPDATE hamsift_cluster SET version = 3")
    host.restart()
    tell(host, "spam", BOB, 1)
    host.wait_for_log("the shared tables have version 3")
    assert cluster.sql("SELECT count(*) FROM hamsift_ledger") == "0"


def test_a_wrong_password_is_named_but_not_shown(cluster, daemon):
    conninfo = cluster.server.conninfo(cluster.database)
    daemon.start(cluster={"postgresql": conninfo + "-wrong"})
    daemon.wait_for_log("password authentication failed")
    daemon.configure(cluster={"postgresql": conninfo})
    refusal = daemon.cli("reload", status=78).stderr
    assert "only a restart can change cluster.postgresql" in refusal
    shown = [daemon.cli("stats", *option).text for option in ([], ["--json"], ["--prometheus"])]
    assert PASSWORD not in "".join([*shown, refusal, daemon.log])


@pytest.mark.parametrize("conninfo, is_valid", [
    ("host=db.example.org password='Tulip password=@/'", True),
    ("host=/run/postgresql passfile=/etc/hamsift/password", True),
    ("postgresql://hamsift:Tu%40lip@db.example.org:5432/hamsift?user=a@example.org", True),
    ("postgresql://db.example.org:5432/hamsift?user=a@example.org", True),
    ("Tulip", False),
    ("password=my Tulip host=db.example.org", False),
    ("password='Tulip", False),
    ("host= password=Tulip", False),
    ("postgresql://hamsift:Tulip%zz@db.example.org", False),
    ("postgresql://hamsift:my@Tulip@db.example.org", False),
    ("postgresql://hamsift:Tulip/1@db.example.org", False),
])
def test_a_malformed_connection_string_is_refused_without_being_shown(daemon, conninfo, is_valid):
    daemon.configure(cluster={"postgresql": conninfo})
    result = run(*daemon.command(), "-n", status=0 if is_valid and has_libpq() else 78)
    assert "Tulip" not in result.stderr
    assert result.returncode == 0 or (
        "not a connection string" if has_libpq() else "built without PostgreSQL") in result.stderr
