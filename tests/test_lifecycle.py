"""Starting, stopping, reloading and giving up root."""

import contextlib
import grp
import itertools
import os
import pwd
import shutil
import signal
import socket
from pathlib import Path

import pytest

from support import mail
from support.control import Control, request
from support.daemon import DAEMON_USER
from support.programs import TIMEOUT, run, wait_for
from support.watch import assert_scans_rightly, meanwhile, metrics, report_counts, status_of


def begin_to_stop(daemon):
    daemon.process.terminate()
    wait_for(lambda: not daemon.control_socket.exists(), "the sockets to go")


@pytest.mark.concurrent
def test_sigterm_finishes_the_messages_under_way(trained):
    with trained.milter() as first, trained.milter() as second, Control(trained) as control:
        control.ask("stats")
        first.begin(mail.spam(1000), [mail.RECIPIENT])
        second.begin(mail.ham(1000), [mail.RECIPIENT])
        begin_to_stop(trained)
        with pytest.raises(FileNotFoundError):
            trained.milter()
        assert first.finish().verdict == "spam"
        control.write(request("ham", mail.ham(1), user="bob"))
        assert control.read()["result"] == "learned"
        assert second.finish().verdict == "ham"
        assert trained.process.wait(TIMEOUT) == 0
    assert report_counts(trained.start(), "-u", "bob")["ham"] == 1


@pytest.mark.concurrent
@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
def test_idle_connections_do_not_keep_it_from_stopping(trained, signal_number):
    with trained.milter(), Control(trained) as control:
        control.ask("stats")
        trained.process.send_signal(signal_number)
        assert trained.process.wait(10) == 0  # well below the time-outs of either socket
    assert not list(trained.database.parent.glob("*.sock"))


@pytest.mark.concurrent
def test_a_server_that_always_has_a_message_open_does_not_either(trained):
    with trained.milter() as first, trained.milter() as second:
        first.begin(mail.spam(1000), [mail.RECIPIENT])
        begin_to_stop(trained)
        turns = itertools.cycle([(first, second), (second, first)])

        def has_stopped():
            ending, starting = next(turns)
            with contextlib.suppress(ConnectionError):
                starting.begin(mail.spam(1000), [mail.RECIPIENT])
                outcome = ending.finish()
                assert outcome.verdict == "spam" or outcome.action == "tempfail"
            return not trained.running

        wait_for(has_stopped, "the daemon to stop", 10)
    assert trained.process.returncode == 0


@pytest.mark.concurrent
def test_a_hundred_reloads_under_load_lose_nothing(trained):
    sent = []
    with trained.milter() as lasting, Control(trained) as admin, Control(trained) as reporter:
        def scan(number):
            assert_scans_rightly(trained, number % 5)
            assert lasting.send(mail.spam(1000), [mail.RECIPIENT]).verdict == "spam"

        def report(number):
            assert reporter.ask("ham", mail.newsletter(number), user="ann")["result"] == "learned"
            sent.append(number)

        with meanwhile(scan, report):
            for number in range(1, 101):
                spam = 0.7 + number / 1000
                trained.configure(thresholds={"spam": spam}, bayes={"cache_mb": number % 3 + 1})
                if number % 2:
                    assert admin.ask("reload")["reloaded"]
                else:
                    trained.process.send_signal(signal.SIGHUP)
                trained.wait_for_log("reloaded", number)
                [status] = trained.scan(mail.ham(1000)).headers("X-Spam-Status")
                assert status.endswith(f"required={spam:.3f}")
    assert report_counts(trained, "-u", "ann")["ham"] == len(sent)
    assert not any(value for name, value in metrics(trained).items() if name.startswith("errors"))


@pytest.mark.parametrize("shared", ["everything", "database", "milter", "control"])
def test_a_second_daemon_is_refused_and_harms_nothing(trained, new_daemon, shared):
    settings = {"database": trained.database, "milter": {"socket": trained.milter_socket},
                "control": {"socket": trained.control_socket}}
    second = new_daemon()
    second.configure(**(settings if shared == "everything" else {shared: settings[shared]}))
    assert "in use" in run(*second.command(), status=69).stderr
    assert not list((second.folder / "state").iterdir())
    assert_scans_rightly(trained)
    trained.cli("ham", "-u", "ann", stdin=mail.ham(0))
    trained.cli("verify")


def test_a_second_daemon_is_refused_also_while_the_database_is_unusable(daemon, new_daemon):
    daemon.database.write_text("damaged")
    daemon.start()
    second = new_daemon()
    second.configure(database=daemon.database)
    assert "in use" in run(*second.command(), status=69, timeout=10).stderr


@pytest.mark.concurrent
def test_a_tcp_port_is_on_loopback_unshared_and_drained(daemon, new_daemon):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    daemon.start(milter={"socket": f"inet:{port}"})
    assert f" 0100007F:{port:04X} 00000000:0000 0A " in Path("/proc/net/tcp").read_text()
    second = new_daemon()
    second.configure(milter={"socket": f"inet:{port}"})
    assert "in use" in run(*second.command(), status=69).stderr
    with daemon.milter() as milter:
        milter.begin(mail.message(mail.GTUBE), [mail.RECIPIENT])
        begin_to_stop(daemon)
        assert milter.finish().verdict == "spam"
    assert daemon.process.wait(TIMEOUT) == 0


def test_stale_sockets_are_cleared(trained):
    trained.kill()
    assert len(list(trained.database.parent.glob("*.sock"))) == 2
    assert_scans_rightly(trained.start())
    trained.cli("stats")


def test_a_file_in_the_place_of_a_socket_is_left_alone(daemon):
    daemon.configure()
    daemon.control_socket.write_text("precious")
    assert "not a socket" in run(*daemon.command(), status=73).stderr
    assert [path.read_text() for path in daemon.database.parent.iterdir()] == ["precious"]


@pytest.mark.root
def test_every_thread_has_given_up_root_and_the_means_to_regain_it(daemon):
    daemon.start(wrapper=["setpriv", f"--groups=0,{grp.getgrnam('games').gr_gid}"])
    user = pwd.getpwnam(DAEMON_USER)
    with daemon.milter():
        threads = [status_of(path)
                   for path in Path(f"/proc/{daemon.process.pid}/task").glob("*/status")]
    assert len(threads) > 3
    for status in threads:
        assert status["Uid"] == [str(user.pw_uid)] * 4 and status["Gid"] == [str(user.pw_gid)] * 4
        assert set(map(int, status["Groups"])) == set(os.getgrouplist(DAEMON_USER, user.pw_gid))
        assert [int(status[name][0], 16) for name in ("CapPrm", "CapEff", "CapAmb")] == [0, 0, 0]
        assert status["NoNewPrivs"] == ["1"]
    assert daemon.database.owner() == DAEMON_USER


@pytest.mark.root
def test_refuses_to_stay_root_unasked(daemon):
    daemon.configure(user=None)
    assert "refusing to read mail as root" in run(*daemon.command(), status=78).stderr
    assert not list(daemon.database.parent.iterdir())


def test_under_systemd_a_moved_control_socket_is_found_in_its_usual_place(daemon, scratch):
    folder = scratch / "run"
    folder.mkdir()
    shutil.chown(folder, daemon.database.parent.stat().st_uid)
    unit = {"RUNTIME_DIRECTORY": str(folder)}
    daemon.start(env=unit)
    run(daemon.hamsift, "-s", folder / "control.sock", "reload")
    daemon.stop()
    assert not list(folder.iterdir())
    daemon.start(env=unit, control={"socket": folder / "control.sock"})
    daemon.cli("reload")
