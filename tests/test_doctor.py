"""hamsift doctor finds each mistake, and agrees with what the real mail servers then do."""

import json
import os
import re
import shutil
import socket
import sqlite3
import threading
from pathlib import Path

import pytest

from support import mail
from support.host import mount, write
from support.maildir import Maildir
from support.programs import BUILD, run

SOCKET = "/var/spool/postfix/hamsift/milter.sock"
OUTSIDE = "/run/hamsift/milter.sock"
SENDMAIL_CF = Path("/etc/mail/sendmail.cf")


def examine(daemon, **options):
    """The findings. The exit status must agree with them, and each fault must have a fix."""
    result = daemon.cli("doctor", "--json", status=None, **options)
    findings = [json.loads(line) for line in result.stdout.splitlines()]
    has_problem = any(finding["status"] == "problem" for finding in findings)
    assert result.returncode == (78 if has_problem else 0), result.text + result.stderr
    for finding in findings:
        assert ("fix" in finding) == (finding["status"] in ("warning", "problem")), finding
    return findings


def about(check, daemon, **options):
    return [finding for finding in examine(daemon, **options) if finding["check"] == check]


def faults(daemon, **options):
    return [finding for finding in examine(daemon, **options) if "fix" in finding]


def statuses(findings):
    return [finding["status"] for finding in findings]


def is_scored(server):
    """What the real server does with a message."""
    server.send(mail.spam(1000), ["bob@example.org"])
    return bool(server.delivered("bob")[-1].headers("X-Hamsift"))


def postconf(*arguments):
    run("postconf", *arguments)
    os.utime("/etc/postfix/main.cf", (0, 0))  # postconf waits for a fresh file to settle


def test_a_daemon_that_is_not_running(daemon):
    [finding] = daemon.json("doctor", status=69)
    assert (finding["check"], finding["status"]) == ("daemon", "problem")
    assert str(daemon.control_socket) in finding["message"]
    assert re.search(r"fix: +systemctl restart hamsift", daemon.cli("doctor", status=69).text)


@pytest.mark.root
def test_is_for_admins(trained):
    assert "as root" in trained.cli("doctor", login="games", status=77).stderr


def test_names_each_label_that_is_missing(daemon):
    daemon.start()
    assert statuses(about("training", daemon)) == ["problem", "problem"]
    daemon.cli("spam", "--site", stdin=mail.mbox(map(mail.spam, range(20))))
    daemon.cli("ham", "--site", stdin=mail.ham(0))
    [finding] = about("training", daemon)
    assert "19 more ham" in finding["message"] and "hamsift ham --site" in finding["fix"]
    daemon.train("-u", "bob")
    assert statuses(about("training", daemon)) == ["warning"]
    daemon.train("--site")
    assert statuses(about("training", daemon)) == ["ok"]


def test_no_report_for_weeks(trained):
    assert statuses(about("feedback", trained)) == ["ok"]
    trained.stop()
    with sqlite3.connect(trained.database) as database:
        database.execute("UPDATE models SET last_report = last_report - 30 * 86400 * 1000000")
    database.close()
    [finding] = about("feedback", trained.start())
    assert finding["status"] == "warning" and "30 days" in finding["message"]
    trained.cli("spam", "-u", "bob", stdin=mail.spam(1000))
    assert statuses(about("feedback", trained)) == ["ok"]


def test_the_last_sync(daemon, scratch):
    box = Maildir(scratch / "Maildir")
    box.fill(mail.ham, range(20))
    box.fill(mail.spam, range(20), ".Junk")
    box.add(b"not mail\n")
    daemon.start().cli("sync", "-u", "bob", box, status=65)
    [finding] = about("sync", daemon)
    assert finding["status"] == "warning" and "all of 1 mailbox" in finding["message"]
    daemon.cli("sync", "-u", "bob", box)
    assert statuses(about("sync", daemon)) == ["ok"]
    assert statuses(about("training", daemon)) == ["note"]
    daemon.stop()
    with sqlite3.connect(daemon.database) as database:
        database.execute("UPDATE sync_runs SET time = time - 5 * 86400")
    database.close()
    [finding] = about("sync", daemon.start())
    assert finding["status"] == "warning" and "5 days" in finding["message"]


@pytest.mark.root
def test_a_logins_own_sync_does_not_count_as_the_sites(daemon, scratch):
    daemon.start().cli("sync", Maildir(scratch / "Maildir"), login="games")
    assert "ok" not in statuses(about("sync", daemon))


def test_a_file_that_is_no_database(daemon):
    write(daemon.database, "not a database\n" * 100, mode=0o666)
    [finding] = about("database", daemon.start())
    assert finding["status"] == "problem" and str(daemon.database) in finding["message"]


def test_a_read_only_database(trained):
    assert statuses(about("database", trained)) == ["ok"]
    trained.stop()
    trained.database.chmod(0o400)
    assert statuses(about("database", trained.start())) == ["problem"]


def test_little_disk(site):
    mount("-t", "tmpfs", "-o", "size=40m", "tmpfs", "/var/lib/hamsift")
    hamsift = site.start_hamsift()
    assert statuses(about("disk", hamsift)) == ["ok"]
    Path("/var/lib/hamsift/ballast").write_bytes(bytes(39 << 20))
    assert statuses(about("disk", hamsift)) == ["problem"]


@pytest.mark.parametrize("action, fate", [
    ("none", "tagged as spam"), ("reject", "rejected as spam"), ("tempfail", "deferred as spam"),
    ("quarantine", "quarantined")])
def test_the_test_message_meets_the_action(daemon, action, fate):
    daemon.start(action={"type": action}, exempt={"networks": ["127.0.0.0/8", "::1"]})
    [finding] = about("milter", daemon)
    assert finding["status"] == "ok" and finding["message"].endswith(fate)
    assert "verdict=spam" in daemon.log
    assert daemon.json("users") == []


def test_a_milter_that_adds_no_headers(daemon):
    daemon.start(exempt={"recipients": ["@hamsift.invalid"]})
    [finding] = about("milter", daemon)
    assert finding["status"] == "problem" and "headers" in finding["message"]


def test_a_milter_socket_that_was_removed_or_replaced(daemon):
    path = daemon.start().milter_socket.removeprefix("unix:")
    os.unlink(path)
    [finding] = about("milter", daemon)
    assert finding["status"] == "problem" and "restart" in finding["fix"]

    def greet():
        with listener.accept()[0] as client:
            client.recv(100)
            client.sendall(b"220 mx.example.org ESMTP\r\n")

    with socket.create_server(path, family=socket.AF_UNIX) as listener:
        threading.Thread(target=greet, daemon=True).start()
        [finding] = about("milter", daemon)
    assert finding["status"] == "problem" and "not a milter" in finding["message"]


def test_the_shipped_set_up_is_healthy(site):
    site.start_postfix(enable=["non_smtpd_milters"])
    hamsift = site.start_hamsift().train("--site")
    findings = examine(hamsift, env={"PATH": "/usr/bin:/bin"})
    assert set(statuses(findings)) == {"ok"}
    assert [finding["check"] for finding in findings] == [
        "daemon", "database", "disk", "training", "feedback", "milter", "postfix", "postfix"]
    assert hamsift.cli("doctor").text.endswith("0 problems, 0 warnings\n")
    [unchecked, _] = faults(hamsift, login="hamsift")
    assert unchecked["status"] == "warning" and "as root" in unchecked["fix"]


@pytest.mark.parametrize("listens, milters, works", [
    (SOCKET, "local:/hamsift/milter.sock", True),
    (SOCKET, "unix:other.sock,{ unix:./hamsift/milter.sock, { connect_timeout = 9s } }", True),
    (SOCKET, "${myhostname?unix:hamsift/milter.sock}", True),
    (SOCKET, "", False),
    (SOCKET, "unix:other.sock", False),
    (SOCKET, f"unix:{SOCKET}", False),
    (SOCKET, "hamsift/milter.sock", False),
    (OUTSIDE, f"unix:{OUTSIDE}", False),
    ("inet:8893", "inet:[127.0.0.1]:8893", True),
    ("inet:8893@0.0.0.0", "inet:127.0.0.1:8893", True),
    ("inet:8080", "inet:127.0.0.1:http-alt", None),
    ("inet:8893", "inet:127.0.0.1:8894", False),
    ("inet:8893", "inet:127.0.0.2:8893", False),
    ("inet:8893", "inet:localhost:8893", None),
    ("inet:8893", "inet:8893@127.0.0.1", False),
])
def test_agrees_with_postfix_on_each_spelling(site, listens, milters, works):
    postfix = site.start_postfix(smtpd_milters=milters, milter_default_action="accept")
    hamsift = site.start_hamsift(milter={"socket": listens})
    if works is None:  # Debian 13's Postfix can look names up in its chroot, and Debian 12's cannot
        works = is_scored(postfix)
    findings = about("postfix", hamsift)
    assert statuses(findings) == ["ok" if works else "problem"]
    if ":" in milters and "@" not in milters:  # on the others, smtpd may die and not answer
        assert is_scored(postfix) == works
    if not works and listens != OUTSIDE:
        postconf("-e", "smtpd_milters=" + re.match(r"list (\S+) ", findings[0]["fix"])[1])
        assert statuses(about("postfix", hamsift)) == ["ok"]


def test_names_work_once_the_chroot_can_look_them_up(site):
    postfix = site.start_postfix(smtpd_milters="inet:localhost:http-alt",
                                 milter_default_action="accept")
    hamsift = site.start_hamsift(milter={"socket": "inet:8080"})
    run("install", "-D", "-m644", "-t", postfix.QUEUE / "etc", "/etc/hosts", "/etc/services")
    assert statuses(about("postfix", hamsift)) == ["ok"]
    assert is_scored(postfix)


def test_a_socket_outside_the_chroot(site):
    site.start_postfix()
    hamsift = site.start_hamsift(milter={"socket": OUTSIDE})
    os.symlink(OUTSIDE, SOCKET)
    [finding] = about("postfix", hamsift)
    assert "outside its chroot" in finding["message"] and f'"unix:{SOCKET}"' in finding["fix"]
    postconf("-F", "smtp/inet/chroot=-")
    assert statuses(about("postfix", hamsift)) == ["ok"]
    postconf("-e", "compatibility_level=0")
    assert statuses(about("postfix", hamsift)) == ["problem"]


@pytest.mark.parametrize("mistake, fix", [
    (["gpasswd", "--delete", "postfix", "hamsift"], "usermod --append --groups hamsift postfix"),
    (["chmod", "600", SOCKET], "milter.mode"),
    (["chmod", "700", os.path.dirname(SOCKET)], "enter each folder"),
])
def test_a_socket_that_postfix_may_not_use(site, mistake, fix):
    postfix = site.start_postfix()
    hamsift = site.start_hamsift()
    postfix.terminate()  # a running smtpd keeps its groups
    run(*mistake)
    postfix.launch()
    [finding] = about("postfix", hamsift)
    assert finding["status"] == "problem" and fix in finding["fix"]
    assert not is_scored(postfix)


@pytest.mark.parametrize("changes, found", [
    (["-e smtpd_milters=unix:hamsift/milter.sock"], [("warning", "hold up")]),
    (["-e smtpd_milters=unix:hamsift/milter.sock", "-e milter_default_action=reject"],
     [("problem", "bounce")]),
    (["-e smtpd_milters={unix:hamsift/milter.sock, default_action=tempfail}"],
     [("warning", "hold up")]),
    (["-e milter_default_action=reject"], []),
    ([f"-e non_smtpd_milters={{unix:{SOCKET}, default_action=accept}}"],
     [("problem", "cleanup/unix cannot reach")]),
    (["-e non_smtpd_milters={unix:hamsift/milter.sock, default_action=accept}",
      "-X smtpd_milters"],
     [("problem", "smtp/inet does not pass")]),
    (["-e receive_override_options=no_milters"], [("problem", "switched off")]),
    (["-P smtp/inet/smtpd_milters="], [("problem", "smtp/inet does not pass")]),
    (["-M 587/inet=587 inet n - y - - smtpd -o smtpd_milters="], []),
    (["-M 587/inet=587 inet n - y - - smtpd", "-P smtp/inet/smtpd_milters="],
     [("warning", "smtp/inet does not pass")]),
    (["-MX smtp/inet"], [("warning", "no mail by SMTP")]),
])
def test_settings_around_the_milter(site, changes, found):
    site.start_postfix()
    hamsift = site.start_hamsift()
    for change in changes:
        postconf(*change.split(" ", 1))
    findings = [finding for finding in about("postfix", hamsift) if "fix" in finding]
    assert statuses(findings) == [status for status, _ in found]
    for finding, (_, words) in zip(findings, found):
        assert words in finding["message"]


def test_one_default_action_for_all_milters(site):
    site.start_postfix(smtpd_milters="inet:127.0.0.1:8891, unix:hamsift/milter.sock",
                       milter_default_action="accept")
    hamsift = site.start_hamsift().train("--site")
    [finding] = faults(hamsift)
    assert "while inet:127.0.0.1:8891 is down" in finding["message"]
    postconf("-e", "smtpd_milters=inet:127.0.0.1:8891, " + re.search("{.*}", finding["fix"])[0])
    assert faults(hamsift) == []


def test_the_advised_spelling_works_in_master_cf_too(site):
    postfix = site.start_postfix(smtpd_milters="")
    hamsift = site.start_hamsift()
    [finding] = about("postfix", hamsift)
    postfix.terminate()
    postconf("-P", "smtp/inet/smtpd_milters=" + re.search("{.*}", finding["fix"])[0])
    postfix.launch()
    assert statuses(about("postfix", hamsift)) == ["ok"] and is_scored(postfix)
    hamsift.stop()
    assert not is_scored(postfix)


SECOND_STAGE = "-M 127.0.0.1:10025/inet=127.0.0.1:10025 inet n - y - - smtpd -o smtpd_proxy_filter="
PROXY = "smtpd_proxy_filter=127.0.0.1:10025"
UNSCORED_SECOND_STAGE = SECOND_STAGE + " -o smtpd_milters="
SUBMISSION = "-M submission/inet=submission inet n - y - - smtpd -o smtpd_proxy_filter="


@pytest.mark.parametrize("changes, cause", [
    ([f"-e {PROXY}", UNSCORED_SECOND_STAGE], "smtpd_proxy_filter"),
    ([f"-P smtp/inet/{PROXY}", UNSCORED_SECOND_STAGE, SUBMISSION], "smtpd_proxy_filter"),
    ([f"-e {PROXY}", SECOND_STAGE], None),
    (["-e smtpd_milter_maps=static:DISABLE"], "smtpd_milter_maps"),
    (["-P smtp/inet/smtpd_milter_maps=static:disable", SUBMISSION], "smtpd_milter_maps"),
    (["-e smtpd_milter_maps=cidr:{{0.0.0.0/0 {inet:127.0.0.1:1,default_action=accept}}}"],
     "smtpd_milter_maps"),
    (["-e smtpd_milter_maps=cidr:{{10.0.0.0/8 DISABLE}}"], None),
    (["-e smtpd_milter_maps=static:DISABLE", "-P smtp/inet/smtpd_milter_maps="], None),
    (["-X smtpd_milters",
      "-e smtpd_milter_maps=cidr:{{0.0.0.0/0 {unix:hamsift/milter.sock,default_action=accept}}}"],
     None),
])
def test_agrees_with_postfix_on_what_keeps_mail_from_the_milter(site, changes, cause):
    postfix = site.start_postfix()
    hamsift = site.start_hamsift().train("--site")
    postfix.terminate()
    for change in changes:
        postconf(*change.split(" ", 1))
    postfix.launch()
    findings = faults(hamsift)
    assert statuses(findings) == (["problem"] if cause else [])
    assert not cause or cause in findings[0]["message"]
    postfix.send(mail.spam(1000), ["bob@example.org"])
    [copy] = postfix.delivered("bob")
    assert bool(copy.headers("X-Hamsift")) == (cause is None)


def test_a_milter_map_that_cannot_be_read(site):
    site.start_postfix(smtpd_milter_maps="cidr:/etc/postfix/absent")
    [finding] = about("postfix", site.start_hamsift())
    assert finding["status"] == "problem" and "/etc/postfix/absent" in finding["message"]


def test_the_configuration_on_disk_must_be_the_one_in_force(daemon):
    aliases = daemon.folder / "aliases"
    aliases.write_text("root: alice\n")
    users = {"aliases": [aliases]}
    assert about("config", daemon.start(users=users)) == []
    for change, status, words in [
        ({"users": users, "thresholds": {"spam": 2}}, "problem", "thresholds.spam"),
        ({"users": users, "database": "/elsewhere"}, "problem", "only a restart"),
        ({"users": {"virtual": ["mysql:/a.cf"]}}, "problem", "mysql:/a.cf"),
        ({"users": users, "thresholds": {"spam": 0.8}}, "warning", "has changed"),
    ]:
        daemon.configure(**change)
        [finding] = about("config", daemon)
        assert finding["status"] == status and words in finding["message"]
    daemon.cli("reload")
    assert about("config", daemon) == []
    aliases.write_text("root alice\n")
    assert about("config", daemon)[0]["fix"] == "hamsift reload"
    daemon.cli("reload")
    [finding] = about("config", daemon)
    assert f"{aliases}:1: skipped" in finding["message"]
    daemon.config.unlink()
    assert statuses(about("config", daemon)) == ["problem", "warning"]


def test_mydestination_must_be_among_the_local_domains(site):
    write("/etc/postfix-domains", "# Ours\nShop.example\n")
    site.start_postfix(mydestination="$myhostname, localhost.$mydomain, /etc/postfix-domains")
    hamsift = site.start_hamsift()
    [finding] = about("addresses", hamsift)
    assert finding["status"] == "problem" and "lists Shop.example, and" in finding["message"]
    hamsift.reload(users={"local_domains": json.loads(re.search(r"\[.*\]", finding["fix"])[0])})
    assert about("addresses", hamsift) == []
    postconf("-e", "mydestination=inline:{a.example=1, b.example=1}")
    assert statuses(about("addresses", hamsift)) == ["warning"]


@pytest.mark.parametrize("hosted", ["example.org", "proxy:inline:{example.org=1}"])
def test_a_virtual_domain_is_not_a_local_one(site, hosted):
    site.start_postfix(virtual_mailbox_domains=hosted)
    write("/etc/mailname", "example.org\n")
    [finding] = about("addresses", site.start_hamsift())
    assert finding["message"].startswith("example.org is in virtual_mailbox_domains")


@pytest.mark.parametrize("change", [
    "-e virtual_alias_maps=proxy:mysql:/etc/postfix/aliases.cf",
    "-e alias_maps=ldap:/etc/postfix/aliases.cf, nis:mail.aliases",
    "-P cleanup/unix/recipient_canonical_maps=sqlite:/etc/postfix/aliases.cf",
])
def test_aliases_that_hamsift_cannot_read_need_scoring_at_delivery(site, change):
    site.start_postfix()
    hamsift = site.start_hamsift().train("--site")
    postconf(*change.split(" ", 1))
    assert statuses(about("addresses", hamsift)) == ["warning"]
    hamsift.cli("spam", "-u", "bob", stdin=mail.spam(1000))
    write("/etc/procmailrc", ":0fw\n# | hamsift filter\n")
    [finding] = about("addresses", hamsift)
    assert finding["status"] == "problem" and ":/etc/postfix/aliases.cf" in finding["message"]
    write("/etc/procmailrc", ":0fw\n| hamsift filter\n")
    assert about("addresses", hamsift) == []


def test_alias_files_and_delimiters_that_hamsift_was_not_told_of(site):
    write("/etc/aliases", "root: bob\n")
    write("/etc/virtual", "info@example.org bob@example.org\n")
    site.start_postfix(alias_maps="hash:/etc/aliases", virtual_alias_maps="hash:/etc/virtual",
                       recipient_delimiter="+-")
    hamsift = site.start_hamsift().train("-u", "bob")
    assert [finding["fix"].partition(" in ")[0] for finding in about("addresses", hamsift)] == [
        'add "/etc/virtual" to users.virtual', 'add "/etc/aliases" to users.aliases',
        'set users.delimiter to "+-"']
    hamsift.reload(users={"aliases": ["/etc/../etc/aliases"], "virtual": ["hash:/etc/virtual"],
                          "delimiter": "-+"})
    assert about("addresses", hamsift) == []


def test_sendmails_local_domains_and_aliases(site):
    site.start_sendmail()
    hamsift = site.start_hamsift().train("-u", "bob")
    assert [finding["message"].partition(",")[0] for finding in about("addresses", hamsift)] == [
        "Sendmail's class w (local-host-names) lists example.org",
        "AliasFile has /etc/mail/aliases"]
    hamsift.reload(users={"local_domains": ["example.org"], "aliases": ["/etc/mail/aliases"]})
    assert about("addresses", hamsift) == []
    write("/etc/mail/local-host-names", "# Ours\nshop.example\n")
    good = SENDMAIL_CF.read_text()
    for line, words in [
        ("Fw/etc/mail/local-host-names %[^\\#]", "lists shop.example, and"),
        ("Kvirtuser hash -o /etc/mail/virtusertable.db", "hash:/etc/mail/virtusertable, and"),
        ("Kldapmra ldap -1 -v mailRoutingAddress", "which hamsift cannot read"),
    ]:
        SENDMAIL_CF.write_text(f"{good}\n{line}\n")
        [finding] = about("addresses", hamsift)
        assert words in finding["message"]


def test_finds_postfix_through_mail_config(site):
    site.start_postfix()
    hamsift = site.start_hamsift()
    shutil.copytree("/etc/postfix", "/etc/postfix-second")
    postconf("-X", "smtpd_milters")
    assert statuses(about("postfix", hamsift)) == ["problem"]
    assert statuses(about("postfix", hamsift, env={"MAIL_CONFIG": "/etc/postfix-second"})) == ["ok"]
    [finding] = about("postfix", hamsift, env={"MAIL_CONFIG": "/etc/nowhere"})
    assert finding["status"] == "problem" and "/etc/nowhere" in finding["message"]


def test_says_so_without_a_mail_server(site):
    findings = examine(site.start_hamsift().train("--site"))
    assert [(finding["check"], finding["status"]) for finding in findings[-2:]] == [
        ("postfix", "note"), ("sendmail", "note")]


def test_sendmail(site):
    sendmail = site.start_sendmail()
    hamsift = site.start_hamsift()
    assert statuses(about("sendmail", hamsift)) == ["ok"]
    assert is_scored(sendmail)
    good = SENDMAIL_CF.read_text()
    for old, new, found in [
        ("S=unix:", "S=local:", ["ok"]),
        ("milter.sock", "other.sock", ["problem"]),
        ("O InputMailFilters=hamsift", "O InputMailFilters=hamsift2", ["problem"]),
        ("O InputMailFilters=hamsift", "O InputMailFilters=dkim, hamsift", ["ok"]),
        ("milter.sock,", "milter.sock, F=T,", ["ok", "warning"]),
        ("milter.sock,", "milter.sock, F=R,", ["ok", "problem"]),
        ("#O RunAsUser=sendmail", "O RunAsUser=bob", ["problem"]),
    ]:
        assert old in good
        SENDMAIL_CF.write_text(good.replace(old, new))
        assert statuses(about("sendmail", hamsift)) == found, new
    SENDMAIL_CF.write_text(good)
    os.chmod(os.path.dirname(SOCKET), 0o777)
    assert statuses(about("sendmail", hamsift)) == ["problem"]


def test_the_command_links_no_library_of_the_daemon():
    needed = set(re.findall(r"NEEDED +lib([a-z]+)", run("objdump", "-p", BUILD / "hamsift").text))
    runtime = {"c", "m", "gcc", "resolv", "asan", "ubsan", "tsan"}
    assert needed - runtime == {"glib", "jansson"}
