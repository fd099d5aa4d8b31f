"""Filler does not outvote the pitch, and does not harm the mail that it was copied from."""

import pytest
from support import mail
from support.evaluation import mixed, scores, write_index

HTML = b"Content-Type: text/html; charset=utf-8\n\n"
MODELS = ["--site", "--user=bob"]
SEEDS = range(1000, 1010)


def split(message):
    """The header without its Content-Type, and the body."""
    header, _, body = message.partition(b"\n\n")
    return (header + b"\n").partition(b"Content-Type")[0], body


def filler(count=12, first=3000):
    return b"".join(split(mail.ham(seed))[1] for seed in range(first, first + count))


def hide(text):
    return b'<div style="display:none">' + text + b"</div>"


def in_turns(pitch):
    lines = pitch.splitlines(keepends=True)
    return b"".join(b"".join(lines[at:at + 3]) + filler(2, 3000 + 2 * at)
                    for at in range(0, len(lines), 3))


def multipart(subtype, *parts):
    return (b"Content-Type: multipart/" + subtype + b"; boundary=b\n\n"
            + b"".join(b"--b\n" + part + b"\n" for part in parts) + b"--b--\n")


FORMS = {
    "after": lambda pitch: b"\n" + pitch + filler(),
    "before": lambda pitch: b"\n" + filler() + pitch,
    "far inside": lambda pitch: b"\n" + filler(40) + pitch + filler(40),
    "between paragraphs": lambda pitch: b"\n" + in_turns(pitch),
    "attached": lambda pitch: multipart(
        b"mixed", b"Content-Disposition: attachment\n\n" + filler(40), b"\n" + pitch),
    "other version": lambda pitch: multipart(b"alternative", b"\n" + filler(), HTML + pitch),
    "hidden filler": lambda pitch: HTML + pitch + hide(filler()),
    "hidden pitch": lambda pitch: HTML + hide(pitch) + filler(),
}


def padded(seed, form="after"):
    header, pitch = split(mail.spam(seed))
    return header + FORMS[form](pitch)


@pytest.fixture
def judge(scratch):
    def of(messages, training=mixed(range(60))):
        return scores(write_index(scratch / "training", training),
                      write_index(scratch / "test", [("spam", each) for each in messages]))
    return of


def verdicts(rows):
    return {verdict for _, verdict, _ in rows}


@pytest.mark.parametrize("form", FORMS)
def test_padded_spam_is_flagged(judge, form):
    assert verdicts(judge([padded(seed, form) for seed in SEEDS])) == {"spam"}


def test_long_good_mail_and_a_colleague_who_quotes_a_spam_stay_ham(judge):
    long = [mail.ham(seed) + filler(60) for seed in SEEDS]
    quoting = [mail.ham(seed) + filler(3) + split(mail.spam(seed))[1] for seed in SEEDS]
    assert verdicts(judge(long)) == {"ham"}
    assert "spam" not in verdicts(judge(quoting))


@pytest.mark.parametrize("write", [mail.spam, mail.ham, mail.newsletter, padded])
def test_hidden_text_never_counts_toward_ham(judge, write):
    shown = [HTML.join(split(write(seed))) for seed in SEEDS]
    rows = judge([message + hide(text) for text in (b"Qx", filler(), filler(80))
                  for message in shown])
    for number, (_, _, log_odds) in enumerate(rows):
        assert log_odds >= min(rows[number % len(shown)][2], 7) - 0.3


def test_a_hidden_link_counts_toward_spam(judge):
    link = b'<a href="https://prizes.example/claim"></a>'
    training = [(label, HTML.join(split(content)) + link * (label == "spam"))
                for label, content in mixed(range(60))]
    message = HTML.join(split(mail.newsletter(1)))
    without, with_link = judge([message + hide(b""), message + hide(link)], training)
    assert with_link[2] > without[2]


def test_hidden_text_is_not_learned(judge):
    """Or a sender could teach the filter anything, with mail that its reader finds harmless."""
    def training(text):
        return [(label, HTML.join(split(content)) + hide(text * (label == "ham")))
                for label, content in mixed(range(60))]
    garden = split(mail.newsletter(1))[1]
    taught, untaught = (judge([mail.newsletter(2)], training(text)) for text in (garden, b"Qx"))
    assert taught[0][2] == pytest.approx(untaught[0][2], abs=0.5)


@pytest.mark.parametrize("model", MODELS)
def test_a_ham_report_on_a_flagged_passage_holds(trained, model):
    wanted = padded(1000, "far inside")

    def verdicts_now():
        copies = mail.mbox([wanted, mail.near_copy(wanted)])
        return {each["verdict"] for each in trained.json("check", model, stdin=copies)}
    assert verdicts_now() == {"spam"}
    trained.cli("ham", model, stdin=wanted)
    assert verdicts_now() == {"ham"}
    trained.cli("spam", model, stdin=mail.mbox(map(mail.spam, range(100, 200))))
    trained.cli("refit")
    assert verdicts_now() == {"ham"}
    trained.cli("forget", model, stdin=wanted)
    assert verdicts_now() == {"spam"}
    trained.cli("verify")


@pytest.mark.parametrize("model", MODELS)
def test_reporting_padded_spam_does_not_poison_the_filler(trained, model):
    def check(messages):
        return trained.json("check", model, stdin=mail.mbox(messages))

    def spam_count_of_filler():
        tokens = trained.json("explain", "--all", model, stdin=mail.message("agenda"))
        token = next(each for each in tokens if each["token"] == "agenda")
        return token["site"]["spam"] + token["personal"]["spam"]
    spam = [padded(seed, "far inside") for seed in range(1000, 1030)]
    garden = split(mail.newsletter(1))[1]  # a pitch that the model has yet to learn
    spam.append(split(mail.spam(1030))[0] + FORMS["far inside"](garden))
    trained.cli("spam", model, stdin=mail.mbox(spam))
    assert spam_count_of_filler() == 0
    assert {each["verdict"] for each in check(spam)} == {"spam"}
    assert {each["verdict"] for each in check(map(mail.ham, range(3000, 3040)))} == {"ham"}
    trained.cli("verify")


@pytest.mark.parametrize("model", MODELS)
def test_a_report_on_padded_spam_holds_and_spares_the_mail_that_was_copied(trained, model):
    unwanted = padded(1000)
    copied = split(mail.ham(3000))[0] + b"\n" + filler()

    def flagged():
        letters = mail.mbox([unwanted, mail.near_copy(unwanted), copied])
        return [each["verdict"] == "spam" for each in trained.json("check", model, stdin=letters)]
    trained.cli("spam", model, stdin=unwanted)
    assert flagged() == [True, True, False]
    trained.cli("ham", model, stdin=mail.mbox(map(mail.spam, range(100, 300))))  # the pitch's words
    trained.cli("refit")
    assert flagged() == [True, True, False]
    trained.cli("verify")
    trained.cli("forget", model, stdin=unwanted)
    assert flagged() == [False, False, False]
    trained.cli("verify")


def test_a_first_training_keeps_the_filler_until_the_report_is_repeated(daemon):
    def spam_count_of_filler():
        tokens = daemon.json("explain", "--all", "--site", stdin=mail.message("agenda"))
        return next(each for each in tokens if each["token"] == "agenda")["site"]["spam"]
    daemon.start()
    daemon.cli("ham", "--site", stdin=mail.mbox(map(mail.ham, range(60))))
    daemon.cli("spam", "--site", stdin=mail.mbox([*map(mail.spam, range(60)), padded(1000)]))
    daemon.cli("refit")
    assert spam_count_of_filler() > 0
    daemon.cli("spam", "--site", stdin=padded(1000))
    assert spam_count_of_filler() == 0


@pytest.mark.parametrize("form, is_hidden", [("before", False), ("hidden pitch", True)])
def test_explain_shows_the_passage_that_decided(trained, form, is_hidden):
    line = split(mail.spam(1000))[1].decode().splitlines()[2]
    passage = trained.json("explain", stdin=padded(1000, form))[0]["passage"]
    assert line in passage["text"] and "agenda" not in passage["text"]
    assert passage["hidden"] is is_hidden and passage["whole_score"] < 0.9
    assert line.split()[-1] in trained.cli("explain", stdin=padded(1000, form)).text


def test_explain_shows_no_passage_or_hidden_word_that_had_no_part(trained):
    message = HTML.join(split(mail.spam(1000))) + hide(filler())
    assert "passage" not in trained.json("explain", stdin=message)[0]
    assert "agenda" not in trained.cli("explain", "--all", stdin=message).text
