"""Only live mail is learned: not deleted mail, and no file that merely lies near mail."""

import bz2
import gzip
import io
import lzma
import random
import re
import tarfile

import pytest

from support import mail
from support.maildir import Maildir
from support.saved import FORMS

ONE, TWO = mail.spam(1), mail.spam(2)
NOISE = random.Random(1).randbytes(600)
SEPARATOR = b"From - Tue Nov 14 22:13:20 2023\n"
USE_SYNC = "hamsift sync --dovecot"


def tar_of(name, content):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return archive.getvalue()


# What a file holds, and words that its refusal must contain.
NOT_MAIL = {
    "gzip": (gzip.compress(ONE), "is compressed"),
    "bzip2": (bz2.compress(ONE, 3), "is compressed"),
    "xz": (lzma.compress(ONE), USE_SYNC),
    "dovecot-lz4": (b"Dovecot-LZ4\r*\x9b\xc5\0\1\0\0" + ONE, USE_SYNC),
    "mail-crypt": (b"CRYPTED\3\7\2\0" + NOISE, "is encrypted"),
    "pgp": (b"-----BEGIN PGP MESSAGE-----\nVersion: 1\n\nhQEMA\n", "is encrypted"),
    "dbox": (b"2 M1e C6553f100\n\1\2N          %016X\n" % len(ONE) + ONE, USE_SYNC),
    "doveadm-fetch": (b"text:\n" + ONE + b"\f\ntext:\n" + TWO, USE_SYNC),
    "doveadm-fetch-fields": (b"uid: 1\nflags: \\Seen\nhdr:\n" + ONE, USE_SYNC),
    "doveadm-flow": (b"text=" + ONE + b"\ntext=" + TWO, "is not mail"),
    "mmdf": (b"\1\1\1\1\n" + ONE + b"\1\1\1\1\n\1\1\1\1\n" + TWO, "convert it to mbox"),
    "emlx": (b"%d\n" % len(ONE) + ONE + b"<?xml?>", "is not mail"),
    "tar": (tar_of("host:2,S", b"\n" + ONE), "is binary data"),
    "index": (b"\7\3x\0" + NOISE, "is binary data"),
    "mork": (b'// <!-- <mdb:mork:z v="1.4"/> -->\n< <(a=c)>\n', "Thunderbird's index"),
    "uidlist": (b"3 V1700000000 N2\n1 :1700000000.M1P1.host\n", "is not mail"),
    "vcard": (b"BEGIN:VCARD\nFN:Maria\nEND:VCARD\n", "is not mail"),
    "changes": (b"Format: 1.8\nDate: Tue, 14 Nov 2023 22:13:20 +0000\n\nTo: do\n", "is not mail"),
    "json": (b'{"from": "a@example.org",\n"subject": "Hi"}\n', "is not mail"),
    "log": (b"22:13:20 connect\nfrom: a@example.org\n", "is not mail"),
    "body": (ONE.partition(b"\n\n")[2], "is not mail"),
    "letter": (b"From the desk of the director\n\nDear friend,\n", "is not mail"),
    "utf-16": (ONE.decode().encode("utf-16"), "is UTF-16"),
    "cr": (ONE.replace(b"\n", b"\r"), "has lines that end in CR"),
    "cr-mbox": (mail.mbox([ONE, TWO]).replace(b"\n", b"\r"), "has lines that end in CR"),
}


def learned(daemon):
    [stats] = daemon.json("stats")
    return stats["spam_messages"], stats["ham_messages"]


def test_what_is_not_mail_is_refused_with_its_cause_and_the_rest_is_learned(daemon, scratch):
    mail.write_folder(scratch / "mail", [ONE, TWO])
    for name, (content, _) in NOT_MAIL.items():
        (scratch / "mail" / name).write_bytes(content)
    errors = daemon.start().cli("spam", scratch / "mail", status=65).stderr.splitlines()
    causes = dict(line.removeprefix(f"hamsift: {scratch}/mail/").split(": ", 1) for line in errors)
    assert causes.keys() == NOT_MAIL.keys()
    for name, (_, cause) in NOT_MAIL.items():
        assert cause in causes[name], name
    assert learned(daemon) == (2, 0)


def test_filter_passes_anything_and_check_scores_any_text(trained):
    for name, (content, _) in NOT_MAIL.items():
        tagged = trained.cli("filter", stdin=content).stdout
        untagged = re.sub(rb"X-(Spam-Flag|Spam-Status|Hamsift): .*\n", b"", tagged)
        assert untagged.split() == content.split(), name
    assert trained.json("check", stdin=NOT_MAIL["body"][0])[0]["verdict"] == "spam"
    assert "is compressed" in trained.cli("check", stdin=NOT_MAIL["gzip"][0], status=65).stderr


def test_poor_and_broken_mail_is_still_mail(daemon, scratch):
    messages = [
        b"Subject: \n\nSee you at eight\n",
        b"subject:only a header",
        b"Content-Type: text/plain\n\nNo more than a type\n",
        b"X-Odd_name.1 : a\n\tfolded\nDate: never\nTO : bob\n\nLate\n",
        SEPARATOR + b">" + SEPARATOR + b"Subject: Delivered twice\n\nText\n",
        # Below the server's own first field, a sender can write nothing that keeps spam unlearned.
        b"Received: by mx\ntext:\nno field \0\xff\nX-Status: D\nX-Mozilla-Status: 0008\n\n" + NOISE,
    ]
    mail.write_folder(scratch / "mail", messages)
    assert daemon.start().cli("spam", scratch / "mail").stderr == ""
    assert learned(daemon) == (len(messages), 0)


def test_the_original_that_a_move_leaves_behind_does_not_relabel_spam(daemon, scratch):
    box = scratch / "Maildir"
    for folder in ("cur", "new", "tmp", ".Junk/cur"):
        (box / folder).mkdir(parents=True)
    for number, info in enumerate([":2,T", ":2,ST,U=7", ",S=9:2,FRSTab", "!2,ST", ";2,T"]):
        (box / f"cur/{number}.host{info}").write_bytes(mail.spam(number))
        (box / f".Junk/cur/{number}.host:2,S").write_bytes(mail.spam(number))
    for number, info in enumerate([":2,", ":2,St", ".T:2,S", ":2,DFS,T=1"]):
        (box / f"cur/1{number}.HOST{info}").write_bytes(mail.ham(number))
    daemon.start().cli("spam", box / ".Junk")
    for paths in ([box], (box / "cur").iterdir()):
        assert daemon.cli("ham", *paths).stderr == (
            "hamsift: skipped 5 messages that are marked as deleted\n")
        assert learned(daemon) == (5, 4)
    assert "left out 5 marked as deleted" in daemon.cli(
        "eval", "--spam", box / ".Junk", "--ham", box).stderr
    daemon.cli("forget", box)
    assert learned(daemon) == (0, 0)


@pytest.mark.parametrize("inbox", ["INBOX", "inbox", ".INBOX"])
def test_junk_that_lies_beside_the_inbox_is_not_taken_for_it(daemon, scratch, inbox):
    box = Maildir(scratch / "Mail" / inbox)
    kept = box.add(mail.ham(1))
    for name in "Junk", "Trash":
        Maildir(scratch / "Mail" / name).add(mail.spam(len(name)))
    daemon.start().cli("ham", scratch / "Mail")
    assert learned(daemon) == (0, 1)
    for name in "Junk", "Trash":
        assert "one folder of" in daemon.cli("sync", scratch / "Mail" / name, status=64).stderr
    assert "not a Maildir" in daemon.cli("sync", kept, status=66).stderr
    daemon.cli("sync", scratch / "Mail")
    assert learned(daemon) == (1, 1)


def test_a_folder_of_mboxes_is_good_mail_but_for_junk_and_trash(daemon, scratch):
    left_out = ["Junk", "Papierkorb", "Trash.sbd", "spam.mbox"]
    (scratch / "mail/Trash.sbd").mkdir(parents=True)
    for seed, name in enumerate(["Work", "junk.eml", "Junk", "Papierkorb", "Trash.sbd/Old",
                                 "spam.mbox"]):
        (scratch / "mail" / name).write_bytes(mail.mbox([mail.ham(seed)]))
    errors = daemon.start().cli("ham", scratch / "mail", status=65).stderr
    assert sorted(re.findall(r"mail/(\S+): by its name", errors)) == left_out
    assert learned(daemon) == (0, 2)
    daemon.cli("ham", scratch / "mail/Junk")
    assert learned(daemon) == (0, 3)
    daemon.cli("spam", scratch / "mail")
    assert learned(daemon) == (6, 0)


def test_an_mbox_is_not_searched_without_end(daemon, scratch):
    with open(scratch / "mbox", "wb") as file:
        file.write(SEPARATOR + ONE + SEPARATOR + TWO + b"Text\n" * 300)
        file.truncate(1 << 36)
    assert "far over the limit" in daemon.start().cli("spam", scratch / "mbox", status=65).stderr
    assert learned(daemon) == (1, 0)


def test_mh_marks_deleted_mail_by_its_name(daemon, scratch):
    (scratch / "inbox").mkdir()
    for number, name in enumerate(["1", ",2", "#3"]):
        (scratch / "inbox" / name).write_bytes(mail.ham(number))
    assert "skipped 2 messages" in daemon.start().cli("ham", scratch / "inbox").stderr
    assert learned(daemon) == (0, 1)


@pytest.mark.parametrize("save", [bytes, *FORMS.values()], ids=["clean", *FORMS])
def test_an_mbox_gives_its_live_messages(daemon, save):
    deleted = ["X-Mozilla-Status: 0009", "X-Mozilla-Status: 100c", "X-Status: D", "x-status: AFD",
               "Status: ROD", "X-Mozilla-Status2: 00200000", "X-Evolution: 0000002a-0012; a=b",
               "X-Gmail-Labels: Opened,Trash"]
    live = ["X-Mozilla-Status: 0001\nX-Mozilla-Status: 0008", "X-Mozilla-Status2: 00000008",
            "X-Status: AF", "Status: Delivered", "X-Evolution: 00000002-0010", "X-Other: D",
            "X-Gmail-Labels: Inbox,Trash day"]
    folder_data = mail.message("Not a message.\n", headers=["X-IMAP: 1700000000 0000000013"],
                               subject="DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA")
    box = mail.mbox([folder_data, *(mail.ham(seed, headers=[mark]) + b"\nX-Status: D\n"
                                    for seed, mark in enumerate(deleted + live))])
    result = daemon.start().cli("ham", stdin=save(box))
    assert result.stderr == f"hamsift: skipped {len(deleted)} messages that are marked as deleted\n"
    assert [line.split(": ")[0] for line in result.text.splitlines()] == [
        f"-:{len(deleted) + 1 + n}" for n in range(len(live))]


def test_a_message_cut_from_an_mbox_keeps_its_mark(daemon):
    daemon.start()
    for status, count in (b"0009", 0), (b"0001", 1):
        daemon.cli("ham", stdin=b"X-UIDL: 7\nX-Mozilla-Status: %s\n" % status + ONE)
        assert learned(daemon) == (0, count)


def test_prose_that_starts_with_from_ends_no_message(daemon):
    prose = [b"From Bob\nPS: see you", b"From Wikipedia:\nhttps://example.org/",
             b"From Berlin 9:00\nTo: Paris 12:00", b"From Bob\nFrom Alice too"]
    separators = [b"From \r", b"From -", b"From MAILER-DAEMON", b"From a Tue Nov 14 22:13 2023",
                  b"From a@example.org Tue, 14 Nov 2023 22:13 +0000", b"From a Nov 14 22:13:20 93"]
    messages = [mail.spam(seed) + b"\n%s\n" % prose[seed % len(prose)] for seed in range(7)]
    box = SEPARATOR + messages[0] + b"".join(
        b"\n%s\n%s" % pair for pair in zip(separators, messages[1:]))
    assert len(daemon.start().json("spam", stdin=box)) == len(messages)
    for message in messages:
        assert daemon.json("forget", stdin=message)[0]["result"] == "forgotten"


def test_content_length_keeps_a_quoted_message_inside_its_own(daemon):
    bodies = [b"As I wrote:\n\n" + SEPARATOR + ONE, b"Thanks\n"]
    box = b"".join(SEPARATOR + b"Subject: Hi\nContent-Length: %d\n\n%s\n" % (len(body), body)
                   for body in bodies)
    daemon.start()
    for save in (bytes, FORMS["crlf"], FORMS["bom"], FORMS["outer blank lines"]):
        assert len(daemon.json("ham", stdin=save(box))) == 2
    assert learned(daemon) == (0, 2)
