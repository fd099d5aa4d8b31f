"""What a backup leaves on disk, whether it ends well or not."""

import contextlib
import os
import re
import shutil

import pytest

from support.programs import TIMEOUT, run

# LeakSanitizer cannot work in a program that is being traced.
TRACED = {"ASAN_OPTIONS": "detect_leaks=0"}


@pytest.fixture
def backup(trained):
    """An earlier backup, alone in its folder."""
    path = trained.folder / "backups/hamsift.db"
    path.parent.mkdir()
    path.write_text("earlier")
    return path


def traced_backup(daemon, path, *options):
    return run("strace", "-y", *options, daemon.hamsift, "-s", daemon.control_socket, "backup",
               path, status=None, env=TRACED)


def test_a_kill_of_the_daemon_leaves_no_copy(trained, backup):
    trained.stop()
    snapshot = f"{trained.database}-snapshot"
    # strace knows the file by either name, and kills at the third write to it.
    trained.start(wrapper=["strace", "-Dfo", os.devnull, "-P", snapshot, "-P",
                           f"{snapshot} (deleted)", "-e", "inject=pwrite64:signal=KILL:when=3"])
    trained.cli("backup", backup, status=69)
    assert trained.process.wait(TIMEOUT) == -9
    assert not os.path.exists(snapshot)
    assert [path.read_text() for path in backup.parent.iterdir()] == ["earlier"]


def test_a_copy_that_release_1_left_is_removed(trained):
    trained.stop()
    snapshot = shutil.copy(trained.database, f"{trained.database}-snapshot")
    trained.start()
    assert not os.path.exists(snapshot)


@pytest.mark.parametrize("signal", ["TERM", "KILL"])
def test_an_interrupted_client_leaves_only_the_earlier_backup(trained, backup, signal):
    assert traced_backup(trained, backup, "-e", f"inject=fsync:signal={signal}").returncode < 0
    assert [path.read_text() for path in backup.parent.iterdir()] == ["earlier"]


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_on_a_file_system_without_nameless_files(trained, backup, is_interrupted):
    calls = re.findall(r"^openat\(.*", traced_backup(trained, backup).stderr, re.MULTILINE)
    [number] = (n for n, call in enumerate(calls, 1) if "O_TMPFILE" in call)
    backup.write_text("earlier")
    result = traced_backup(trained, backup, "-e", f"inject=openat:error=EOPNOTSUPP:when={number}",
                           *["-e", "inject=fsync:signal=TERM"] * is_interrupted)
    assert "O_CREAT|O_EXCL" in result.stderr
    assert result.returncode == (-15 if is_interrupted else 0)
    [saved] = backup.parent.iterdir()
    assert saved.read_bytes().startswith(b"earlier" if is_interrupted else b"SQLite")


def test_the_file_is_synced_before_it_is_renamed_and_the_folder_after(trained, backup):
    with contextlib.chdir(backup.parent):
        trace = traced_backup(trained, backup.name, "-e", "trace=/fsync|rename").stderr
    first, second, third, end = trace.splitlines()
    assert first.startswith("fsync(") and second.startswith("rename")
    assert third.startswith("fsync(") and f"<{backup.parent}>" in third
    assert "exited with 0" in end
    assert list(backup.parent.iterdir()) == [backup]
