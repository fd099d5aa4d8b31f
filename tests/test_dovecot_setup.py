"""hamsift setup dovecot fits into a site's own settings, and doctor notices when it does not."""

import os
import re
from pathlib import Path

import pytest

from support import mail
from support.dovecot import USERS, succeeded
from support.host import write
from support.office import ALICE, BOB, Office
from support.programs import SOURCE, run

MAIN = Path("/etc/dovecot/dovecot.conf")

OWN_SIEVE = {
    "2.3": """plugin {
  sieve_plugins = sieve_extprograms sieve_imapsieve
  sieve_extensions = +editheader
  sieve_global_extensions = +vnd.dovecot.pipe
  sieve_pipe_bin_dir = /etc/sieve/bin
  sieve_before = /etc/sieve/before.sieve
  imapsieve_mailbox1_name = Watched
  imapsieve_mailbox1_before = file:/etc/sieve/imap.sieve
}
protocol lmtp {
  mail_plugins = $mail_plugins sieve
  plugin {
    sieve_after = /etc/sieve/after.sieve
  }
}
""",
    "2.4": """sieve_plugins = sieve_extprograms sieve_imapsieve
sieve_extensions {
  editheader = yes
}
sieve_global_extensions = vnd.dovecot.pipe
sieve_pipe_bin_dir = /etc/sieve/bin
sieve_script first {
  type = before
  path = /etc/sieve/before.sieve
}
mailbox Watched {
  sieve_script watch {
    type = before
    cause = copy
    path = /etc/sieve/imap.sieve
  }
}
protocol lmtp {
  mail_plugins = sieve
  sieve_script last {
    type = after
    path = /etc/sieve/after.sieve
  }
}
""",
}


def append(path, text):
    with open(path, "a", newline="") as file:
        file.write(text)


def files_of_dovecot():
    return {path: path.read_bytes() for path in Path("/etc/dovecot").rglob("*")
            if path.is_file() and path.suffix != ".svbin"}


def test_the_sites_own_scripts_and_programs_keep_working(site, dovecot_version):
    write("/etc/sieve/before.sieve", 'require "editheader";\n'
          'if exists "X-Spam-Flag" { addheader "X-Before" "saw spam"; }\n')
    write("/etc/sieve/after.sieve", 'require "editheader"; addheader "X-After" "ran";\n')
    write("/etc/sieve/imap.sieve", 'require ["vnd.dovecot.pipe", "copy"]; pipe :copy "note";\n')
    write("/etc/sieve/bin/note", "#!/bin/sh\n/bin/cat >/srv/vmail/noted\n", mode=0o755)
    write("/srv/vmail/bob/.dovecot.sieve", 'require "editheader"; addheader "X-Own" "ran";\n')
    run("chown", "-R", "vmail:", "/srv/vmail", "/etc/sieve")
    office = Office(site, dovecot_version, settings=OWN_SIEVE).set_up()

    office.hamsift.cli("spam", "-u", BOB, stdin=mail.ham(1000))
    office.send(mail.ham(1000), ALICE, BOB)
    [copy] = office.read(BOB, "Junk")
    assert [copy.headers(f"X-{name}") for name in ("Before", "Own", "After")] == [
        ["saw spam"], ["ran"], ["ran"]]
    office.transfer(BOB, "MOVE", "Junk", "Watched")
    assert Path("/srv/vmail/noted").exists()
    assert office.reports(BOB) == {"spam": 0, "ham": 1}
    assert office.faults() == []


def test_any_names_for_junk_and_trash(site, dovecot_version):
    office = Office(site, dovecot_version, settings=r"""
namespace inbox {
  prefix = INBOX/
  separator = /
  mailbox "Käse & $co" {
    special_use = \Junk
  }
  mailbox Weg {
    special_use = \Trash
  }
}
""", mail_format="mdbox").set_up()
    junk = "INBOX/K&AOQ-se &- $co"
    office.send(mail.spam(1000), BOB)
    assert office.verdicts(BOB, junk) == [[], ["spam"]]
    for target, ham in [("INBOX/Weg", 0), ("INBOX/Weg/Alt", 0), ("INBOX/Archiv", 1)]:
        office.transfer(BOB, "COPY", junk, target)
        assert office.reports(BOB) == {"spam": 0, "ham": ham}, target
    with office.dovecot.imap(BOB) as client:
        assert junk.encode() in b"".join(succeeded(client.lsub()))


def test_running_it_again_changes_nothing_whatever_the_umask_and_line_ends(site, dovecot_version):
    office = Office(site, dovecot_version)
    office.dovecot.imap(BOB).logout()  # by which time Dovecot has read its settings
    MAIN.write_bytes(MAIN.read_bytes().rstrip().replace(b"\n", b"\r\n"))
    MAIN.chmod(0o644)
    office.dovecot.set_up(umask=0o077)
    first = files_of_dovecot(), office.hamsift.config.read_text()
    office.set_up()
    assert (files_of_dovecot(), office.hamsift.config.read_text()) == first
    office.send(mail.spam(1000), BOB)
    assert office.verdicts(BOB) == [[], ["spam"]]
    assert "Error" not in office.dovecot.log


def test_it_changes_nothing_that_it_cannot_make_work(site, dovecot_version):
    office = Office(site, dovecot_version)
    assert "as root" in office.dovecot.set_up(login="bob", status=77).stderr
    append("/etc/dovecot/local.conf", "no_such_setting = 1\n")
    before = files_of_dovecot()
    assert "/etc/dovecot/local.conf" in office.dovecot.set_up(status=78).stderr
    assert files_of_dovecot() == before


@pytest.mark.parametrize("config", [
    'control = { mode = "0666"; };', "control: {trusted_users = [ ]};",
    '/* trusted_users = [ */ control = { trusted_users = ["games"]; }; # control = {',
])
def test_it_trusts_the_mail_user_in_any_configuration(site, config):
    office = Office(site, "2.4", hamsift={"text": config}).set_up()
    assert office.faults() == []
    assert ('"games"' in office.hamsift.config.read_text()) == ("games" in config)


def test_it_trusts_no_user_that_serves_only_some_mailboxes(site):
    office = Office(site, "2.4")
    append(USERS, "shop@example.net::games:games::/srv/shop\n")
    office.dovecot.reload()
    config = office.hamsift.config.read_text()
    assert "control.trusted_users" in office.dovecot.set_up(status=78).stderr
    assert office.hamsift.config.read_text() == config


STATIC_USERS = {
    "2.3": "userdb {\n  driver = static\n  args = uid=vmail gid=vmail home=/srv/vmail/%n\n}\n"
           "protocol lmtp {\n  auth_username_format = %Ln\n}\n",
    "2.4": "userdb static {\n  fields {\n    uid = vmail\n    gid = vmail\n"
           "    home = /srv/vmail/%{user | username}\n  }\n}\n",
}


def test_users_that_cannot_be_listed_and_lmtp_dropping_their_domain(site, dovecot_version):
    office = Office(site, dovecot_version, users=STATIC_USERS).set_up()
    office.send(mail.ham(1000), BOB)
    office.transfer(BOB, "MOVE", "INBOX", "Junk")
    assert office.reports(BOB) == {"spam": 1, "ham": 0}
    [fault] = office.faults()
    assert "LMTP drops the domain" in fault


def add_recipe_of_release_1():
    run("cp", "-r", SOURCE / "tests/dovecot-recipe-1", "/etc/dovecot/hamsift")
    os.symlink("../hamsift/hamsift.conf", "/etc/dovecot/conf.d/95-hamsift.conf")


def test_the_recipe_of_release_1_works_until_it_is_replaced(site):
    office = Office(site, "2.3", hamsift={"enable": ["control"]})
    add_recipe_of_release_1()
    office.dovecot.reload()
    for seed in range(1000, 1003):
        office.send(mail.spam(seed), BOB)
    for count in (1, 2):
        office.transfer(BOB, "MOVE", "Junk", "INBOX")
        assert office.reports(BOB) == {"spam": 0, "ham": count}
        assert len(re.findall("recipe of hamsift 1.0", "".join(office.faults()))) == 2 - count
        office.set_up()
    office.transfer(BOB, "MOVE", "Junk", "Papierkorb")
    assert office.reports(BOB) == {"spam": 0, "ham": 2}


def test_the_recipe_of_release_1_is_replaced_after_an_upgrade_to_dovecot_2_4(site):
    office = Office(site, "2.4")
    office.dovecot.terminate()
    add_recipe_of_release_1()
    [fault] = office.faults()
    assert "Dovecot cannot start" in fault
    assert "Start it" in office.dovecot.set_up(status=69).stderr
    office.dovecot.launch()
    assert office.set_up().faults() == []
