"""From an address to its models. Real Postfix must deliver to the very same mailboxes."""

import pytest

from support import mail
from support.host import HOSTNAME, write
from support.programs import run
from support.saved import LINE_FORMS
from support.site import USERS

ALIASES = """\
# See aliases(5)
mailer-daemon: postmaster
PostMaster:\troot
root : alice
staff: alice,
# Bob joined later
\tbob

  , carol@example.org
"help desk": bob
desk: "help desk"
named: Bob Smith <bob>, carol (Carol, of accounts), Alice<alice@example.org>
carol: \\carol, bob@example.org
quoted: \\root
bob+lists: alice
twice: alice
twice: bob
archive: /dev/null, "|/bin/cat >/dev/null # a, b", bob
everyone: :include:{folder}/everyone
"""
EVERYONE = "# One or more on a line\nalice, bob\n\nalice@example.org\n"
VIRTUAL = """\
# Hosted domains
shop.example          anything
Info@Shop.example     alice@example.org,
                      bob@example.org
spaced@shop.example   alice@example.org bob@example.org
info+vip@shop.example carol@example.org
office@shop.example   staff@localhost
@shop.example         carol@example.org

old.example           anything
@old.example          @example.org
robert@example.org    bobby@example.org
bobby@example.org     bob@example.org
both@example.org      robert@example.org, bobby@example.org
alice@example.org     alice@example.org
webmaster             bob@example.org
sales@localhost       bob
"""
SYSTEM_MAPS = {"aliases": ["/etc/aliases"], "virtual": ["proxy:hash:/etc/virtual"]}

ROUTES = {
    "<BOB@Example.ORG>": "bob@example.org",
    '"bob"@example.org': "bob@example.org",
    "bob+anything@example.org": "bob@example.org",
    "Bob+anything@localhost": "bob",
    # virtual(5)
    "info@shop.example": "alice@example.org bob@example.org",
    "spaced@shop.example": "alice@example.org bob@example.org",
    "info+other@shop.example": "alice@example.org bob@example.org",
    "info+vip@shop.example": "carol@example.org",
    "whoever+x@shop.example": "carol@example.org",
    "office@shop.example": "alice bob carol@example.org",
    "robert+x@old.example": "bob@example.org",
    "both@example.org": "bob@example.org",
    "webmaster@localhost": "bob@example.org",
    "sales@localhost": "bob",
    "sales+lists@localhost": "alice",
    # aliases(5)
    "MAILER-DAEMON@localhost": "alice",
    "root+x@localhost": "alice",
    "desk@localhost": "bob",
    "named@localhost": "alice@example.org bob bob@example.org carol",
    "carol@localhost": "bob@example.org carol",
    "quoted@localhost": "alice",
    "twice@localhost": "alice",
    "archive@localhost": "bob",
    "everyone@localhost": "alice alice@example.org bob",
}


def write_maps(folder, save=bytes):
    """Returns the settings that name them."""
    texts = {"aliases": ALIASES.format(folder=folder), "virtual": VIRTUAL, "everyone": EVERYONE}
    for name, text in texts.items():
        (folder / name).write_bytes(save(text.encode()))
    return {"aliases": [f"hash:{folder}/aliases"], "virtual": [folder / "virtual"]}


def models(daemon, address):
    [resolution] = daemon.json("resolve", address)
    return " ".join(sorted(user["model"] for user in resolution["users"]))


def routes(daemon):
    return {address: models(daemon, address) for address in ROUTES}


def start_with(daemon, kind, text, **users):
    (daemon.folder / kind).write_text(text)
    return daemon.start(users={kind: [daemon.folder / kind], **users})


def test_routes(daemon):
    daemon.start(users=write_maps(daemon.folder))
    assert routes(daemon) == ROUTES
    assert "warning" not in daemon.log


def start_postfix_with(site, aliases, virtual, **settings):
    write("/etc/aliases", aliases)
    write("/etc/virtual", virtual)
    postfix = site.start_postfix(
        alias_maps="hash:/etc/aliases", virtual_alias_maps="hash:/etc/virtual",
        smtpd_reject_unlisted_recipient="no", **settings)
    run("postalias", "/etc/aliases")
    run("postmap", "/etc/virtual")
    return postfix


def real_routes(postfix, addresses):
    """The mailboxes to which Postfix delivers each address, named as their models are."""
    for address in addresses:
        postfix.send(mail.message("Hello\n", headers=[f"X-Route: {address}"]), [address])
    copies = {user: postfix.delivered_to_login(user) for user in USERS}
    copies |= {f"{user}@example.org": postfix.delivered(user) for user in USERS}
    return {
        address: " ".join(model for model in sorted(copies)
                          if any(copy.headers("X-Route") == [address] for copy in copies[model]))
        for address in addresses}


def test_postfix_takes_the_same_routes(site):
    write_maps(site.folder)
    postfix = start_postfix_with(site, ALIASES.format(folder=site.folder), VIRTUAL,
                                 myorigin=HOSTNAME)
    hamsift = site.start_hamsift(users=SYSTEM_MAPS)
    assert real_routes(postfix, ROUTES) == routes(hamsift) == ROUTES


@pytest.mark.parametrize("myorigin, more_virtual, expected", [
    ("example.org", "", "bob@example.org"),
    ("/etc/origin", "", "bob@example.org"),
    ("example.org", "bob carol@example.org", "carol@example.org"),
    ("$mydomain", "@example.org carol@example.org", "carol@example.org"),
    ("$myhostname", "", "bob"),
])
def test_a_bare_target_is_completed_with_myorigin(site, myorigin, more_virtual, expected):
    write("/etc/origin", "example.org\n")
    postfix = start_postfix_with(site, "info: bob\n", f"sales@example.org bob\n{more_virtual}\n",
                                 myorigin=myorigin)
    hamsift = site.start_hamsift(users={**SYSTEM_MAPS, "local_domains": ["localhost"]})
    addresses = ["info@localhost", "sales@example.org"]
    assert real_routes(postfix, addresses) == dict.fromkeys(addresses, expected)
    assert [models(hamsift, address) for address in addresses] == [expected] * 2


def test_asking_postfix_needs_no_kind_of_socket_that_the_unit_forbids(site):
    start_postfix_with(site, "", "")
    hamsift = site.start_hamsift(users=SYSTEM_MAPS)
    trace = run("strace", "-f", "-e", "trace=execve,socket", hamsift.hamsiftd, "-n", "-c",
                hamsift.config, env={"ASAN_OPTIONS": "detect_leaks=0"}).stderr
    assert '"myorigin"' in trace and "AF_NETLINK" not in trace


def test_a_local_catch_all_takes_bare_targets_too(site):
    postfix = start_postfix_with(site, "", f"sales@example.org bob\n@{HOSTNAME} carol@localhost\n")
    assert real_routes(postfix, ["sales@example.org"]) == {"sales@example.org": "carol"}
    assert models(site.start_hamsift(users=SYSTEM_MAPS), "sales@example.org") == "carol"


def test_sendmail_does_not_expand_a_name_after_a_backslash(site):
    sendmail = site.start_sendmail()
    write("/etc/mail/aliases", "info: \\bob\nbob: alice\n")
    run(sendmail.PROGRAM, "-bi")
    hamsift = site.start_hamsift(
        users={"aliases": ["/etc/mail/aliases"], "local_domains": ["example.org"]})
    sendmail.send(mail.ham(1), ["info@example.org"])
    assert [len(sendmail.delivered(user)) for user in ("alice", "bob")] == [0, 1]
    assert [models(hamsift, name) for name in ("info@example.org", "bob")] == ["bob", "alice"]


def test_the_fully_qualified_name_is_local_on_a_host_with_a_short_name(site):
    run("hostname", "mx")
    write("/etc/hosts", f"127.0.0.1 localhost\n127.0.1.1 {HOSTNAME} mx\n")
    write("/etc/mailname", "mail.example\n")
    hamsift = site.start_hamsift()
    for domain in (HOSTNAME, "mx", "mail.example", "localhost"):
        assert models(hamsift, f"bob@{domain}") == "bob"
    assert models(hamsift, "bob@example.org") == "bob@example.org"


def test_a_name_after_a_backslash_is_final(trained):
    trained.reload(users=write_maps(trained.folder), exempt={"recipients": ["carol@example.org"]})
    assert [models(trained, f"{mark}New@shop.example") for mark in ("", "\\")] == [
        "carol@example.org", "new@shop.example"]
    trained.cli("spam", "-u", "\\", stdin=mail.spam(1000), status=67)
    assert b"X-Hamsift: spam" in trained.cli("filter", "-u", "\\new@shop.example",
                                             stdin=mail.spam(1000)).stdout


@pytest.mark.parametrize("kind, table", [
    ("virtual", "mysql:/etc/postfix/aliases.cf"), ("virtual", "proxy:pgsql:/etc/passwd"),
    ("aliases", "ldap:aliases"), ("virtual", "regexp:/etc/passwd")])
def test_a_table_that_is_no_text_file_is_refused_with_the_way_out(daemon, kind, table):
    daemon.configure(users={kind: [table]})
    error = run(*daemon.command(), "-n", status=78).stderr
    assert f'users.{kind}: cannot read "{table}"' in error and "scoring at delivery" in error


def test_every_saved_form_reads_the_same(daemon):
    daemon.start(users=write_maps(daemon.folder))
    probes = ["mailer-daemon", "office@shop.example", "everyone", "sales@localhost"]
    clean = [models(daemon, address) for address in probes]
    for name, save in LINE_FORMS.items():
        write_maps(daemon.folder, save)
        assert daemon.json("reload")[0]["warnings"] == [], name
        assert [models(daemon, address) for address in probes] == clean, name


def test_resolve_shows_each_step(daemon):
    daemon.start(users={**write_maps(daemon.folder), "train_site": ["alice"]})
    assert daemon.cli("resolve", "<Sales+Lists@LOCALHOST>").text.splitlines() == [
        "the address sales+lists@localhost",
        f"sales+lists@localhost is an alias ({daemon.folder}/virtual:17)",
        f"  bob+lists is an alias ({daemon.folder}/aliases:15)",
        "    the local login alice",
        "model alice: ham up to 0.1, spam from 0.9; also trains the site",
    ]
    assert "neither a login nor" in daemon.cli("resolve", "<>", status=67).stderr


def test_only_local_domains_hold_logins(daemon):
    start_with(daemon, "aliases", "root: alice\n", local_domains=["A.example", "bücher.example"],
               delimiter="-+")
    expected = {"bob-x@a.example": "bob", "bob@xn--bcher-kva.example": "bob",
                "root@a.example": "alice", "root@b.example": "root@b.example",
                "bob@localhost": "bob@localhost", "JÖRG+x@b.example": "jörg@b.example"}
    assert {address: models(daemon, address) for address in expected} == expected


def test_slips_that_postfix_would_misread_are_forgiven(daemon):
    start_with(daemon, "aliases", "one: alice  # since May\n two: bob\n")
    assert [models(daemon, name) for name in ("one", "two")] == ["alice", "bob"]


@pytest.mark.parametrize("kind, line, warning", [
    ("aliases", "postmaster root", 'skipped, because it is not "name: target"'),
    ("aliases", "postmaster:", 'skipped, because it is not "name: target"'),
    ("aliases", "list: :include:/no/such/file", "cannot read /no/such/file"),
    ("virtual", "b@example.org: bob", 'skipped, because it is not "address target"'),
    ("virtual", "/^b@/ bob", 'skipped, because it is not "address target"'),
    ("virtual", " b@example.org bob", "is indented, so it adds targets to line 1"),
])
def test_a_doubtful_line_is_named_and_the_rest_is_read(daemon, kind, line, warning):
    colon = ":" if kind == "aliases" else ""
    start_with(daemon, kind, f"first{colon} alice\n{line}\nlast{colon} carol\n")
    assert daemon.cli("reload").stderr == f"hamsift: {daemon.folder}/{kind}:2: {warning}\n"
    assert models(daemon, "last") == "carol"


def test_loops_and_explosions_end(daemon):
    chain = "".join(f"link{n}: link{n + 1}\n" for n in range(200))
    fan = "".join(f"fan{n}: fan{n + 1}, fan{n + 1}+x\n" for n in range(60))
    start_with(daemon, "aliases",
               f"a: b\nb: a, bob\nlist: :include:{daemon.folder}/aliases\n{chain}{fan}")
    assert models(daemon, "a") == "a bob"
    assert models(daemon, "link150") == "link200"
    assert "too many aliases" in daemon.cli("resolve", "link0").text
    assert models(daemon, "fan0") == "fan60"
    assert daemon.scan(mail.ham(1000), ["a", "list", "link0", "fan0"]).verdict == "untrained"


def test_scanning_and_feedback_meet_in_one_model(trained):
    trained.reload(users=write_maps(trained.folder))
    message = mail.spam(1000)
    [report] = trained.json("ham", "-u", "Robert+x@old.example", stdin=message)
    assert report["user"] == "bob@example.org"
    assert trained.scan(message, ["webmaster@localhost"]).verdict == "ham"
    for other in ("bob@localhost", "bob@example.net"):
        assert trained.scan(message, [other]).verdict == "spam"
    assert trained.json("ham", "-u", "carol", stdin=message)[0]["user"] == "carol"
    assert "leads to 3 mailboxes" in trained.cli("ham", "-u", "staff", stdin=message,
                                                 status=67).stderr


def test_unknown_addresses_create_nothing(trained):
    before = trained.cli("export").stdout
    strangers = [f"user{n}@example.org" for n in range(50)] + ["<>", "\x01@example.org", "a" * 2000]
    outcome = trained.scan(mail.spam(1000), strangers)
    assert (outcome.verdict, outcome.model) == ("spam", "site")
    for command in ("check", "explain", "filter", "forget"):
        trained.cli(command, "-u", "stranger", stdin=mail.spam(1000))
    trained.cli("stats", "-u", "stranger")
    trained.cli("reset", "--yes", "-u", "stranger")
    assert [model["user"] for model in trained.json("users")] == [None]
    assert trained.cli("export").stdout == before
