"""The configuration file: its mistakes, the forms in which it is saved, and reloading."""

import signal

import pytest

from support import mail
from support.programs import SOURCE, run
from support.saved import LINE_FORMS

SYNTAX = "syntax error; "
MISTAKES = {
    # Unknown names.
    'databse = "x";': 'unknown setting "databse"; did you mean "database"?',
    "threshold = { spam = 0.9; };": 'did you mean "thresholds"?',
    "thresholds = { Spam = 0.9; };": '"thresholds.Spam"; did you mean "thresholds.spam"?',
    'trusted_users = ["vmail"];': 'did you mean "control.trusted_users"?',
    'users = { method = "boolean"; };': 'did you mean "bayes.method"?',
    'overrides = ({ mach = "bob"; });': 'did you mean "match"?',
    # Wrong types.
    "thresholds = 0.9;": "thresholds must be a group",
    'thresholds = { spam = "0.9"; };': "thresholds.spam must be a number from 0 to 1",
    "bayes = { cache_mb = 1.5; };": "bayes.cache_mb must be a whole number",
    'exempt = { authenticated = "true"; };': "exempt.authenticated must be true or false",
    "milter = { mode = 0660; };": "milter.mode must be an octal mode in quotes",
    "database = 5;": "database must be text in double quotes",
    "users = { aliases = [1]; };": "users.aliases must be a list of quoted texts",
    'overrides = { match = "bob"; };': "overrides must be a list of groups",
    'overrides = ("bob");': "override 1 must be a group",
    # Wrong values.
    "thresholds = { spam = 90; };": "thresholds.spam must be a number from 0 to 1",
    "thresholds = { ham = -0.1; };": "thresholds.ham must be a number from 0 to 1",
    "thresholds = { ham = 0.95; };": "thresholds.ham (0.95) is above thresholds.spam (0.9)",
    "action = { threshold = 0.5; };": "action.threshold (0.5) is below thresholds.spam",
    'action = { type = "drop"; };': 'one of "none", "reject", "tempfail", "quarantine"',
    "bayes = { cache_mb = 0; };": "from 1 to 1000000",
    "bayes = { cache_mb = 4294967297; };": "out of range",
    "bayes = { cache_mb = 0x100000001; };": "out of range",
    'control = { mode = "0888"; };': "control.mode must be an octal mode",
    'database = " ";': "database must not be empty",
    'milter = { socket = "inet:99999"; };': "not a port from 1 to 65535",
    'milter = { socket = "tcp:8893"; };': "is none of unix:PATH, inet:PORT",
    'control = { socket = "inet:8893"; };': "control.socket must be a path",
    'exempt = { networks = ["192.0.2.0/33"]; };': '"192.0.2.0/33", which is not a network',
    'users = { local_domains = ["a.example, b.example"]; };': "needs quotes around each item",
    'users = { local_domains = "a.example b.example"; };': "which is not one domain",
    'users = { local_domains = ["$myhostname"]; };': "which is not one domain",
    'users = { local_domains = ["@example.org"]; };': "which is not one domain",
    'users = { train_site = ["bob@"]; };': "which is not one login, address",
    'users = { delimiter = "plus"; };': "which is not punctuation",
    'users = { readdress = true; };': "run `hamsift setup dovecot`",
    'users = { mailbox_domains = ["example.org"]; };': "users.mailbox_domains is gone",
    'control = { trusted_users = "vmail dovecot"; };': "which is not one login",
    'overrides = ({ match = "*@example.org"; });': 'not one login, address or "@domain"',
    "overrides = ({ thresholds = { spam = 1; }; });": "override 1 needs a match",
    'overrides = ({ match = "bob"; thresholds = { spam = 0; }; });': "is above thresholds.spam",
    # Syntax.
    "thresholds.spam = 0.9;": SYNTAX + "write group.name = value as",
    "thresholds = { spam = 0,9; };": SYNTAX + "write a decimal point",
    "exempt = { authenticated = yes; };": SYNTAX + "write true or false",
    "database = /var/db;": SYNTAX + "put double quotes around text",
    "database = 'x';": SYNTAX + "use straight double quotes",
    "database = “x”;": SYNTAX + "use straight double quotes",
    'database\u00a0= "x";': SYNTAX + "the line holds a no-break space",
    "exempt = { authenticated = true;": SYNTAX + "look for an unclosed quote or bracket",
    "users = {}; users = {};": "duplicate setting name; give each setting once",
    "/* thresholds = { spam = 1; };": "this comment or quote is never closed",
    '@include "/"': "@include is not supported",
}
if run("pkg-config", "--atleast-version=1.7", "libconfig", status=None).returncode != 0:
    MISTAKES['users = { aliases = ["a",]; };'] = SYNTAX + "a list must not end with a comma"


def check(daemon, status=0):
    return run(*daemon.command(), "-n", status=status)


def required(daemon):
    """The spam threshold in force, as the headers show it."""
    return daemon.scan(mail.ham(1000)).headers("X-Spam-Status")[0].partition("required=")[2]


@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_is_named_with_file_and_line(daemon, line):
    daemon.config.write_text(f'# A comment\nuser = "nobody";\n{line}\n')
    error = check(daemon, status=78).stderr
    assert error.startswith(f"hamsiftd: {daemon.config}:3: ")
    assert MISTAKES[line] in error


def test_a_file_that_cannot_be_read_is_named(daemon):
    assert "No such file" in check(daemon, status=78).stderr
    daemon.config.write_text('user = "nobody";', encoding="utf-16")
    assert "UTF-16" in check(daemon, status=78).stderr
    daemon.configure(users={"aliases": [daemon.folder / "absent"]})
    assert f"{daemon.folder}/absent" in check(daemon, status=78).stderr


def test_a_domain_without_its_at_sign_draws_a_warning(daemon):
    daemon.configure(overrides=[{"match": "example.org"}, {"match": "j.doe@localhost"}])
    [warning] = check(daemon).stderr.splitlines()
    assert 'write "@example.org" for a domain' in warning


def test_the_sample_is_valid_with_every_line_switched_on(daemon):
    aliases = daemon.folder / "aliases"
    aliases.write_text("postmaster: root\n")
    sample = (SOURCE / "conf/hamsift.conf").read_text()
    lines = [line if line.startswith("# ") else line.lstrip("#") for line in sample.splitlines()]
    text = "\n".join(lines).replace('"hamsift"', '"nobody"').replace("/etc/aliases", str(aliases))
    daemon.config.write_text(text)
    assert check(daemon).text == "configuration OK\n"
    assert not daemon.database.exists()


def test_every_saved_form_reads_the_same(daemon):
    daemon.start()
    for number, (name, save) in enumerate(LINE_FORMS.items(), start=2):
        daemon.configure(f"thresholds = {{\n  spam = 0.{number};\n}};\n# The end\n")
        daemon.config.write_bytes(save(daemon.config.read_bytes()))
        daemon.cli("reload")
        assert required(daemon) == f"0.{number}00", name


def test_whole_numbers_are_thresholds_too(daemon):
    daemon.start(thresholds={"spam": 1, "ham": 0}, action={"type": " Reject "})
    assert required(daemon) == "1.000"


@pytest.mark.root
def test_sockets_get_their_owner_group_and_mode(daemon):
    daemon.start(milter={"owner": "games", "group": "mail", "mode": "0620"})
    milter, control = daemon.database.with_name("milter.sock"), daemon.control_socket
    assert (milter.owner(), milter.group(), milter.stat().st_mode) == ("games", "mail", 0o140620)
    assert (control.owner(), control.stat().st_mode) == ("nobody", 0o140666)


@pytest.mark.root
@pytest.mark.parametrize("settings, message", [
    ({"user": None}, "refusing to read mail as root"),
    ({"user": "no-such-user"}, 'no user "no-such-user"'),
    ({"milter": {"group": "no-such-group"}}, 'no group "no-such-group"'),
])
def test_accounts_must_exist(daemon, settings, message):
    daemon.configure(**settings)
    assert message in check(daemon, status=78).stderr


@pytest.mark.parametrize("by_signal", [False, True])
def test_a_reload_reaches_a_message_under_way(daemon, by_signal):
    with daemon.start().milter() as milter:
        milter.begin(mail.ham(1000), [mail.RECIPIENT])
        daemon.configure(thresholds={"spam": 0.7})
        if by_signal:
            daemon.process.send_signal(signal.SIGHUP)
            daemon.wait_for_log("reloaded")
        else:
            assert daemon.json("reload") == [{"reloaded": True, "warnings": []}]
        assert "required=0.700" in milter.finish().headers("X-Spam-Status")[0]


@pytest.mark.parametrize("change, reason", [
    ({"bayes": {"metod": "boolean"}}, 'did you mean "bayes.method"?'),
    ({"users": {"virtual": ["/no/such/file"]}}, "/no/such/file"),
    ({"control": {"mode": "0600"}}, "only a restart can change control.mode"),
])
def test_a_bad_file_leaves_the_old_settings_in_force(daemon, change, reason):
    daemon.start(thresholds={"spam": 0.8})
    daemon.configure(thresholds={"spam": 0.7}, **change)
    error = daemon.cli("reload", status=78).stderr
    assert reason in error and "the old settings stay in force" in error
    logged = daemon.log.count(reason)
    daemon.process.send_signal(signal.SIGHUP)
    daemon.wait_for_log(reason, logged + 1)
    assert required(daemon) == "0.800"
