"""Who may do what on the control socket, tried as real unprivileged logins."""

import pwd

import pytest

from support import mail
from support.daemon import DAEMON_USER
from support.programs import run

pytestmark = pytest.mark.root

# Logins that every Debian system has.
PLAIN, TRUSTED = "games", "mail"
VICTIM = "bob@example.org"
MESSAGE = mail.newsletter(1000)

FEEDBACK = [["spam"], ["ham"], ["check"], ["forget"]]
OWNER = [["explain"], ["stats"], ["export"], ["reset", "--yes"]]
ADMIN = [["users"], ["resolve", VICTIM], ["reload"], ["refit"], ["verify"], ["verify", "--repair"],
         ["backup", "-"], ["stats", "--prometheus"]]


@pytest.fixture
def shared(trained):
    """The site and VICTIM have models, and aliases point both logins' names at VICTIM."""
    aliases = trained.folder / "aliases"
    aliases.write_text(f"{PLAIN}: {VICTIM}\n{TRUSTED}: {VICTIM}\n")
    trained.reload(control={"trusted_users": [TRUSTED]}, users={"aliases": [aliases]})
    trained.cli("spam", "-u", VICTIM, stdin=MESSAGE)
    return trained


def assert_refused(daemon, login, *arguments, stdin=MESSAGE):
    result = daemon.cli(*arguments, login=login, stdin=stdin, status=77)
    assert result.stdout == b"" and "not permitted" in result.stderr


def assert_not_filtered(daemon, login, *model):
    result = daemon.cli("filter", *model, login=login, stdin=MESSAGE)
    assert result.stdout == MESSAGE and "not permitted" in result.stderr


@pytest.mark.parametrize("login, closed", [(PLAIN, FEEDBACK + OWNER), (TRUSTED, OWNER)],
                         ids=["plain", "trusted"])
def test_other_models_are_closed(shared, login, closed):
    before = shared.cli("export").stdout
    for command in closed:
        for user in (VICTIM, f"{login}@localhost", f"{login}+x", f"\\{VICTIM}"):
            assert_refused(shared, login, *command, "-u", user)
    for command in FEEDBACK + OWNER:
        assert_refused(shared, login, *command, "--site")
    assert_not_filtered(shared, login, "--site")
    assert shared.cli("export").stdout == before


@pytest.mark.parametrize("login", [PLAIN, TRUSTED])
def test_administration_is_closed(shared, login):
    for command in ADMIN:
        assert_refused(shared, login, *command)
    export = shared.cli("export", "-u", VICTIM).stdout
    for model in ([], ["-u", login], ["--site"]):
        assert_refused(shared, login, "import", *model, stdin=export)


@pytest.mark.parametrize("login, model", [(PLAIN, []), (PLAIN, ["-u", PLAIN]), (TRUSTED, [])])
def test_a_login_gets_its_own_model_whatever_the_aliases_say(shared, login, model):
    before = shared.cli("export").stdout

    def ask(*command):
        return shared.json(*command, *model, login=login, stdin=MESSAGE)

    assert ask("ham")[0]["user"] == login
    assert ask("check")[0]["verdict"] == "ham"
    assert "X-Hamsift: ham" in shared.cli("filter", *model, login=login, stdin=MESSAGE).text
    assert [line["user"] for line in ask("export")[1:-1]] == [login]
    [stats] = ask("stats")
    assert (stats["spam_messages"], stats["ham_messages"]) == (0, 1) and "site" not in stats
    assert ask("reset", "--yes") == [{"user": login, "erased": 1}]
    assert shared.cli("export").stdout == before


def test_a_login_may_name_itself_by_address_and_trains_what_scans_its_mail(trained):
    trained.cli("spam", "-u", f"{PLAIN}+x@localhost", login=PLAIN, stdin=MESSAGE)
    assert trained.scan(MESSAGE, [f"{PLAIN}@localhost"]).verdict == "spam"
    assert_refused(trained, PLAIN, "spam", "-u", f"{PLAIN}@example.org")
    assert_not_filtered(trained, PLAIN, "-u", VICTIM)


def test_only_admins_see_the_sites_counts(shared):
    for login, sees in ((PLAIN, False), (TRUSTED, False), (DAEMON_USER, True), (None, True)):
        tokens = shared.json("explain", "--all", login=login, stdin=mail.spam(1000))
        assert {"site" in token for token in tokens} == {sees}
        text = shared.cli("explain", "--all", login=login, stdin=mail.spam(1000)).text
        assert ("site spam/ham" in text) == sees


def test_a_trusted_user_reports_for_anyone_until_a_reload_ends_that(shared):
    for command in FEEDBACK:
        shared.cli(*command, "-u", VICTIM, login=TRUSTED, stdin=MESSAGE)
    assert shared.json("stats", "-u", VICTIM)[0]["spam_messages"] == 0
    assert "X-Hamsift" in shared.cli("filter", "-u", VICTIM, login=TRUSTED, stdin=MESSAGE).text
    shared.reload(control={"trusted_users": [str(pwd.getpwnam(PLAIN).pw_uid)]})
    assert_refused(shared, TRUSTED, "check", "-u", VICTIM)
    assert "control.trusted_users" in shared.cli("filter", "-u", VICTIM, login=TRUSTED).stderr
    shared.cli("check", "-u", VICTIM, login=PLAIN, stdin=MESSAGE)


def test_the_daemons_own_user_may_do_everything(shared):
    for command in ADMIN + [[*command, "--site"] for command in FEEDBACK + OWNER]:
        shared.cli(*command, login=DAEMON_USER, stdin=MESSAGE)
    assert [model["user"] for model in shared.json("users")] == [VICTIM]


def test_a_uid_without_a_name_has_no_model(shared):
    uid = max({*range(50000, 60000)} - {entry.pw_uid for entry in pwd.getpwall()})
    shared.cli("stats", login=PLAIN)  # leaves a copy of the program that anyone can run
    result = run(shared.folder / "hamsift", "-s", shared.control_socket, "export", user=uid,
                 cwd="/", status=77)
    assert "has no login name" in result.stderr


def test_files_are_read_with_the_callers_rights(shared):
    secret = shared.folder / "secret.eml"
    secret.write_bytes(MESSAGE)
    secret.chmod(0o600)
    [public] = mail.write_folder(shared.folder / "mail", [mail.spam(1000)])
    result = shared.cli("spam", secret, public, login=PLAIN, status=66)
    assert f"{secret}: Permission denied" in result.stderr
    assert f"{public}: learned" in result.text


def test_a_closed_socket_is_explained(daemon):
    daemon.start(control={"mode": "0600"})
    assert "control.mode" in daemon.cli("stats", login=PLAIN, status=77).stderr
