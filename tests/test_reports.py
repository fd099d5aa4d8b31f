"""spam, ham, forget and check, on every kind of input."""

import base64
import os

import pytest

from support import mail
from support.control import Control, request
from support.programs import IS_ROOT, wait_for
from support.saved import FORMS
from support.terminal import Terminal

MESSAGES = [mail.spam(1000), mail.ham(1000), mail.newsletter(1000)]


def results(daemon, *arguments, **options):
    return [report["result"] for report in daemon.json(*arguments, **options)]


def forward(*parts):
    """A report as a mail client forwards it. Each part is its header lines and its body."""
    wrapper = (b"From: bob@example.org\nSubject: Fwd\nMIME-Version: 1.0\n"
               b"Content-Type: multipart/mixed; boundary=cut\n\n--cut\n\nThis is spam.\n")
    return wrapper + b"".join(b"--cut\n%s\n\n%s\n" % part for part in parts) + b"--cut--\n"


def test_a_report_says_what_happened_and_the_score_before_and_after(trained):
    message = mail.newsletter(1000)

    def score():
        return pytest.approx(trained.json("check", stdin=message)[0]["score"])

    untouched = score()
    for command, result in [("spam", "learned"), ("spam", "unchanged"), ("ham", "relabelled"),
                            ("forget", "forgotten"), ("forget", "unknown")]:
        before = score()
        [report] = trained.json(command, stdin=message)
        assert (report["path"], report["result"]) == ("-", result)
        assert (report["before"]["score"], report["after"]["score"]) == (before, score())
    assert report["after"]["score"] == untouched
    assert results(trained, "spam", stdin=mail.message(mail.GTUBE)) == ["ignored"]


def test_a_few_reports_are_listed_and_many_summed_up(daemon):
    daemon.start()
    assert daemon.cli("spam", "-u", "bob", stdin=mail.spam(0)).text == (
        "-: learned as spam for bob; score 0.500 (untrained) -> 0.500 (untrained)\n")
    assert daemon.cli("spam", "-u", "bob", stdin=mail.mbox(map(mail.spam, range(12)))).text == (
        "12 messages for bob: 11 learned as spam; 1 label unchanged, already spam\n")


def test_every_container_gives_the_same_messages_in_order(trained, scratch):
    files = mail.write_folder(scratch / "folder/inner", MESSAGES)
    (scratch / "folder/.hidden").write_bytes(mail.spam(1))
    (scratch / "mbox").write_bytes(mail.mbox(MESSAGES))
    delivered = mail.write_folder(scratch / "Maildir/cur", MESSAGES[:2])
    delivered += mail.write_folder(scratch / "Maildir/new", MESSAGES[2:])
    for other in ("tmp", ".Junk/cur"):
        mail.write_folder(scratch / "Maildir" / other, [mail.spam(1)])
    (scratch / "Maildir/dovecot-uidlist").write_text("3 V1 N3\n")
    assert results(trained, "spam", *files) == ["learned"] * 3
    scores = [trained.json("check", stdin=message)[0]["score"] for message in MESSAGES]
    for name, paths in [("folder", files), ("Maildir", delivered),
                        ("mbox", [f"{scratch}/mbox:{n}" for n in (1, 2, 3)])]:
        checks = trained.json("check", scratch / name)
        assert [(c["path"], c["score"]) for c in checks] == list(zip(map(str, paths), scores))
        assert results(trained, "spam", scratch / name) == ["unchanged"] * 3


def test_every_saved_form_is_the_same_mail(trained):
    for content, count in ((mail.mbox(MESSAGES), 3), (MESSAGES[0], 1)):
        trained.cli("spam", stdin=content)
        clean = trained.json("check", stdin=content)
        for name, save in FORMS.items():
            assert results(trained, "spam", stdin=save(content)) == ["unchanged"] * count, name
            assert trained.json("check", stdin=save(content)) == clean, name


def test_a_maildirs_file_is_one_message_whatever_it_quotes(daemon, scratch):
    (scratch / "Maildir/tmp").mkdir(parents=True)
    [path] = mail.write_folder(scratch / "Maildir/new", [mail.mbox(MESSAGES)])
    assert [check["path"] for check in daemon.start().json("check", path)] == [str(path)]


@pytest.mark.parametrize("spoil, status, cause", [
    (lambda path: path.symlink_to("absent"), 66, "No such file"),
    (lambda path: path.symlink_to("."), 66, "is a link to a folder"),
    (os.mkfifo, 66, "is not a regular file"),
    (lambda path: path.write_text("\n"), 65, "is empty"),
])
def test_a_bad_file_is_named_and_the_rest_is_learned(daemon, scratch, spoil, status, cause):
    mail.write_folder(scratch / "mail", MESSAGES)
    spoil(scratch / "mail/000001.bad")
    result = daemon.start().cli("spam", scratch / "mail", status=status)
    assert f"{scratch}/mail/000001.bad: {cause}" in result.stderr
    assert daemon.json("stats")[0]["spam_messages"] == 3


def test_an_empty_folder_is_pointed_out(daemon, scratch):
    (scratch / "empty").mkdir()
    for command in ("spam", "check"):
        assert daemon.cli(command, scratch / "empty").stderr == "hamsift: found no messages\n"


def test_odd_file_names_stay_text(daemon, scratch):
    (scratch / "-\x1b[2J\udcff").write_bytes(mail.spam(1))
    arguments = ["--", "-\x1b[2J\udcff"]
    assert daemon.start().cli("check", *arguments, cwd=scratch).text.endswith("-\\x1b[2J\\xff\n")
    assert daemon.json("check", *arguments, cwd=scratch)[0]["path"] == "-\x1b[2J\ufffd"


def test_attached_learns_the_messages_inside_and_not_the_wrapper(daemon):
    wrapper = forward(
        (b"Content-Type: message/rfc822", MESSAGES[0]),
        (b"Content-Type: image/png", b"picture"),
        (b"Content-Type: application/octet-stream; name=junk.eml\n"
         b"Content-Transfer-Encoding: base64", base64.encodebytes(MESSAGES[2])))
    daemon.start()
    assert results(daemon, "spam", "--attached", stdin=wrapper) == ["learned"] * 2
    assert results(daemon, "spam", stdin=mail.mbox(MESSAGES[::2])) == ["unchanged"] * 2
    assert results(daemon, "forget", stdin=wrapper) == ["unknown"]
    assert results(daemon, "forget", "--attached", stdin=wrapper) == ["forgotten"] * 2
    assert "no message is attached" in daemon.cli("spam", "--attached", stdin=forward(),
                                                  status=65).stderr
    assert daemon.json("users") == []


@pytest.mark.parametrize("model", [["--site"], ["-u", "bob"]], ids=["site", "user"])
def test_the_refit_is_in_force_when_a_bulk_report_returns(daemon, model):
    daemon.start().train(*model, count=100)
    probes = mail.mbox(MESSAGES)
    on_return = daemon.json("check", *model, stdin=probes)
    assert daemon.json("refit", *model) == [{"refitted": 1}]
    assert daemon.json("check", *model, stdin=probes) == on_return


@pytest.mark.concurrent
@pytest.mark.parametrize("scored", [10, 201])
@pytest.mark.parametrize("labels", [("ham", "spam"), ("spam", "ham")])
def test_a_first_training_flags_no_good_mail_meanwhile(daemon, labels, scored):
    def write(label, seed):
        """Most of the text is common to both kinds, as in real mail."""
        common = (mail.newsletter(seed + more).partition(b"\n\n")[2] for more in range(8))
        return b"".join([getattr(mail, label)(seed), *common])

    def verdicts(label):
        unseen = mail.mbox(write(label, seed) for seed in range(1000, 1020))
        return {line["verdict"] for line in daemon.json("check", "--site", stdin=unseen)}

    first, second = labels
    daemon.start().cli(first, "--site", stdin=mail.mbox(write(first, seed) for seed in range(200)))
    messages = [*(write(second, seed) for seed in range(200)), mail.message(mail.GTUBE)]
    with Control(daemon) as control:
        control.write(b"".join(request(second, message, site=True, bulk=True,
                                       unscored=place >= scored)
                               for place, message in enumerate(messages)))
        replies = [control.read() for _ in messages]
        assert [reply["result"] for reply in replies] == ["learned"] * 200 + ["ignored"]
        assert ["after" in reply for reply in replies] == [True] * scored + [False] * (201 - scored)
        assert "spam" not in verdicts("ham")
        weighed = {line["label"] for line in daemon.json("reports", "--site") if line.get("weight")}
        assert weighed == {"ham", first}
        daemon.cli("verify")
    wait_for(lambda: verdicts("spam") == {"spam"}, "the refit")
    assert verdicts("ham") == {"ham"}


def test_a_long_run_shows_progress_on_a_terminal_and_clears_it(daemon):
    terminal = Terminal(daemon.start(), "spam", "--site", piped=True)

    def has_shown_progress():
        terminal.process.stdin.write(mail.mbox(map(mail.spam, range(100))))
        terminal.read(timeout=0)
        return " done\x1b[K" in terminal.screen

    wait_for(has_shown_progress, "progress")
    assert terminal.finish() == 0
    assert "100 learned as spam" in terminal.screen.rpartition("\r\x1b[K")[2]
    assert daemon.cli("spam", stdin=mail.mbox(map(mail.spam, range(300)))).stderr == ""


def test_root_at_a_terminal_is_told_whose_model_that_was(daemon, scratch):
    [path] = mail.write_folder(scratch / "mail", MESSAGES[:1])
    terminal = Terminal(daemon.start(), "spam", path)
    assert terminal.finish() == 0
    assert ("--site names everyone's" in terminal.screen) == IS_ROOT
