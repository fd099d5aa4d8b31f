"""A cluster whose PostgreSQL is restored from a dump, or made anew."""

import random
import re

import pytest
from support import mail
from support.cluster import census, ledger, prune, reset, status, tell
from support.control import Control, import_records, record
from support.maildir import Maildir
from support.programs import SOURCE, wait_for

ANN, BOB, EVE = "ann@example.org", "bob@example.org", "eve@example.org"


def recreate(cluster):
    cluster.server.sql("postgres", f"DROP DATABASE {cluster.database} WITH (FORCE);"
                                   f"CREATE DATABASE {cluster.database} OWNER hamsift")


def load(cluster, dump):
    """As `psql -f` does, which goes on after an error. Returns the errors."""
    return cluster.server.run("psql", "-Xq", cluster.server.as_admin(cluster.database),
                              stdin=dump, stream="stderr")


def wait_for_error(host, text):
    wait_for(lambda: text in (status(host)["error"] or ""), text)


@pytest.mark.parametrize("way", ["hosts running", "hosts stopped", "clean", "no dump"])
def test_a_restore_loses_nothing_and_brings_nothing_back(cluster, way):
    a, b, stale = (cluster.join() for _ in range(3))
    tell(a, "spam", BOB, 1, 2, 3)
    tell(a, "spam", EVE, 1, 2)
    with Control(a) as control:
        control.ask("sent", mail.message("Hi", sender=EVE, to="x@example.net"), user=EVE)
    cluster.settle()
    dump = cluster.server.dump(cluster.database, clean=way == "clean")
    tell(b, "spam", BOB, 4, 5)
    cluster.settle()
    cluster.cut_off(stale)
    tell(a, "forget", BOB, 1, 4)
    tell(a, "ham", BOB, 2)
    reset(b, EVE)
    tell(b, "ham", EVE, 3)
    expected = cluster.settle(a, b)
    assert census(expected) == {(BOB, "spam"): 2, (BOB, "ham"): 1, (EVE, "ham"): 1}

    if way == "hosts running":
        recreate(cluster)
        for host in a, b:
            host.wait_for_log("may have lost changes")
        cluster.settle(a, b)
        assert "these tables are in use" in load(cluster, dump)
    elif way == "clean":
        load(cluster, dump)
    else:
        a.stop()
        b.stop()
        recreate(cluster)
        assert way == "no dump" or load(cluster, dump) == ""
        # The host that never heard of the erasures is back first, and takes a new report.
        known = ledger(stale)
        tell(stale, "spam", EVE, 9)
        expected |= {key: new for key, new in cluster.settle(stale).items() if key not in known}
        assert census(expected)[EVE, "spam"] == 1
        a.start()
        b.start()
    assert cluster.settle() == expected
    cluster.server.stop()
    cluster.server.start()
    tell(a, "spam", ANN, 1)
    cluster.join()
    assert census(cluster.settle()) == {**census(expected), (ANN, "spam"): 1}


def test_what_is_forgotten_while_postgresql_is_lost_stays_forgotten(cluster):
    a, b = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1, 2)
    a.cli("block", "-u", BOB, "@example.net")
    cluster.settle()
    cluster.cut_off(a, b)
    recreate(cluster)
    assert tell(a, "forget", BOB, 1, 1, 3) == ["forgotten", "unknown", "unknown"]
    a.cli("block", "-u", BOB, "--remove", "@example.net")
    cluster.settle(a)
    assert len(cluster.settle()) == 1
    assert cluster.sql("SELECT count(*) FROM hamsift_ledger WHERE label IS NULL") == "2"


def test_erasures_are_made_again_though_a_new_host_was_first_in_the_new_database(cluster):
    a, stale = cluster.join(), cluster.join()
    tell(a, "spam", BOB, 1, 2)
    records = [record(n, "spam", [7], EVE) for n in (1, 2)]
    import_records(a, records)
    cluster.settle()
    cluster.cut_off(stale)
    tell(a, "forget", BOB, 1)
    reset(a, EVE)
    cluster.settle(a)
    import_records(a, records[:1])
    cluster.settle(a)
    cluster.cut_off(a)
    recreate(cluster)
    newcomer = cluster.join()
    tell(newcomer, "ham", ANN, 1)
    cluster.settle(newcomer)
    cluster.settle(newcomer, stale)
    assert census(cluster.settle()) == {(BOB, "spam"): 1, (EVE, "spam"): 1, (ANN, "ham"): 1}


def test_a_host_that_learns_of_a_reset_only_by_comparing_ledgers_keeps_no_trace(cluster, scratch):
    box = Maildir(scratch / "Maildir")
    box.fill(mail.ham, range(2))
    a, b = cluster.join(), cluster.join()
    b.cli("sync", "-u", BOB, box)
    cluster.settle()
    cluster.cut_off(b)
    reset(a, BOB)
    cluster.settle(a)
    recreate(cluster)
    a.wait_for_log("may have lost changes")
    cluster.settle(a)
    assert cluster.settle() == {}
    assert sum(folder["opened"] for folder in b.json("sync", "-u", BOB, box)) == 2


def test_a_dump_is_refused_even_if_none_of_its_rows_is_in_the_way(cluster):
    host = cluster.join()
    tell(host, "spam", BOB, 1)
    cluster.settle()
    dump = cluster.server.dump(cluster.database, clean=False)
    host.stop()
    recreate(cluster)
    cluster.settle(cluster.join())
    assert load(cluster, dump).count("these tables are in use") == 5
    assert cluster.sql("SELECT count(*) FROM hamsift_ledger") == "0"
    host.start()
    assert census(cluster.settle()) == {(BOB, "spam"): 1}


@pytest.mark.parametrize("version", [1, 2])
def test_hosts_wait_for_a_restore_to_end(cluster, version):
    if version == 1:
        cluster.sql("SET ROLE hamsift;" + (SOURCE / "tests/cluster-1.sql").read_text())
    else:
        a = cluster.join()
        tell(a, "spam", BOB, 1, 2, 3)
        cluster.settle()
        a.stop()
    dump = cluster.server.dump(cluster.database)
    rest = dump.index("COPY public.hamsift_ledger")
    # Newer releases of pg_dump wrap the script in two commands that only work as a pair.
    first, second = (re.sub(r"(?m)^\\(un)?restrict .*", "", part)
                     for part in (dump[:rest], dump[rest:]))
    cluster.sql(first)
    b = cluster.join()
    wait_for_error(b, "incomplete")
    cluster.sql(second)
    assert len(cluster.settle(b)) == 3


def test_tables_of_release_1_that_had_a_dump_loaded_on_top_are_refused(cluster):
    cluster.sql("SET ROLE hamsift;" + (SOURCE / "tests/cluster-1.sql").read_text())
    load(cluster, cluster.server.dump(cluster.database, clean=False))
    wait_for_error(cluster.join(), "a dump was loaded on top")
    assert cluster.sql("SELECT DISTINCT version FROM hamsift_cluster") == "1"


def test_a_connected_host_does_not_read_a_ledger_that_is_half_loaded(cluster):
    host = cluster.join()
    cluster.settle()
    cluster.sql("ALTER TABLE hamsift_eras DROP CONSTRAINT hamsift_eras_pkey")
    tell(host, "spam", BOB, 1)
    wait_for_error(host, "incomplete")
    assert cluster.sql("SELECT count(*) FROM hamsift_ledger") == "0"


@pytest.mark.parametrize("dumped", ["before the erasures", "after the erasures"])
def test_reports_imported_after_an_erasure_outlive_a_restore(cluster, dumped):
    a, b = cluster.join(), cluster.join()
    records = [record(n, "spam", [7], user) for n in (1, 2) for user in (BOB, EVE)]
    import_records(a, records)
    cluster.settle()
    dump = cluster.server.dump(cluster.database)
    reset(a, BOB)
    cluster.settle()
    if dumped == "after the erasures":
        dump = cluster.server.dump(cluster.database)
    import_records(b, records[:1])
    expected = cluster.settle()
    cluster.cut_off(a, b)
    import_records(b, [record(3, "ham", [7], BOB)])
    cluster.sql(dump)
    cluster.settle(b)
    assert census(cluster.settle()) == {**census(expected), (BOB, "ham"): 1}


def test_more_erasures_than_fit_in_one_statement_are_made_again(cluster):
    host = cluster.join()
    tell(host, "spam", BOB, *range(601))
    cluster.settle()
    dump = cluster.server.dump(cluster.database)
    tell(host, "forget", BOB, *range(600))
    cluster.settle()
    cluster.cut_off(host)
    cluster.sql(dump)
    assert len(cluster.settle()) == 1


def test_a_dump_from_before_erasures_that_have_expired_is_refused(cluster):
    host = cluster.join()
    tell(host, "spam", BOB, 1, 2)
    cluster.settle()
    dump = cluster.server.dump(cluster.database)
    tell(host, "forget", BOB, 1)
    cluster.settle()
    prune(cluster)
    tell(host, "spam", BOB, 3)
    expected = cluster.settle()
    cluster.cut_off(host)
    cluster.sql(dump)
    host.link.state = "up"
    wait_for_error(host, "would bring back erased reports")
    assert ledger(host) == expected
    recreate(cluster)
    assert cluster.settle() == expected


def test_a_host_that_moves_to_another_cluster_does_not_take_its_resets_along(cluster):
    other = cluster.join()
    tell(other, "spam", BOB, 1)
    expected = cluster.settle()
    visitor = cluster.new_daemon()
    elsewhere = cluster.server.new_database()
    visitor.start(cluster={"postgresql": cluster.server.conninfo(elsewhere)})
    reset(visitor, BOB)
    wait_for(lambda: status(visitor)["position"] == 1, "the reset")
    cluster.join(visitor)
    assert cluster.settle() == expected


@pytest.mark.parametrize("seed", [0])
def test_no_restore_changes_what_the_hosts_had_agreed_on(cluster, seed):
    chance = random.Random(seed)
    hosts = [cluster.join() for _ in range(3)]
    cluster.settle()
    dumps = [cluster.server.dump(cluster.database)]
    for _ in range(5):
        # One host misses this round, and may be the first to meet the restored tables.
        away, *present = chance.sample(hosts, 3)
        cluster.cut_off(away)
        for _ in range(8):
            host, user = chance.choice(present), chance.choice([BOB, EVE])
            [event] = chance.choices(["spam", "ham", "forget", "reset"], [4, 4, 4, 1])
            if event == "reset":
                reset(host, user)
            else:
                tell(host, event, user, *chance.sample(range(6), 2))
            if chance.random() < 0.3:
                cluster.settle(*present)
                dumps.append(cluster.server.dump(cluster.database))
        expected = cluster.settle(*present)
        cluster.cut_off(*present)
        if chance.random() < 0.3:
            recreate(cluster)
        else:
            cluster.sql(chance.choice(dumps))
        cluster.settle(chance.choice(hosts))
        assert cluster.settle() == expected
