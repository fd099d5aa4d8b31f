"""`explain`'s plain answer, which an admin can send to a user."""

import re

from support import mail
from support.control import Control

BOB = mail.RECIPIENT


def explain(daemon, message):
    return daemon.cli("explain", "-u", BOB, stdin=message).text


def test_explain_names_words_sender_links_and_tricks_and_no_jargon(daemon):
    def dressed(seed):
        return mail.spam(seed, sender="winner@prizes.example") + (
            "Go to http://www.shop.prizes.example/now for V\u0456agra\n".encode())

    daemon.start().cli("spam", "--site", stdin=mail.mbox(map(dressed, range(30))))
    daemon.cli("ham", "--site", stdin=mail.mbox(map(mail.ham, range(30))))
    head, signs, *_ = explain(daemon, dressed(1000)).split("\n\n")
    assert head.startswith("spam, score") and "the site's training" in head
    for line in ("the sender: winner@prizes.example", "links to: www.shop.prizes.example",
                 "tricks: letters that imitate others"):
        assert f"  - {line}" in signs.splitlines()
    assert signs.startswith("Signs of spam:") and "  - words in the subject: " in signs
    [words] = re.findall(r"^  - words: (.*)", signs, re.M)
    weights = {token["token"]: token["weight"]
               for token in daemon.json("explain", "--all", "-u", BOB, stdin=dressed(1000))}
    assert [weights[word] for word in words.split(", ")] == sorted(
        (weight for token, weight in weights.items() if ":" not in token and len(token) > 2),
        reverse=True)[:8]
    for message in (dressed(1000), mail.ham(1000)):
        assert not re.search(r"\w:\S|\d/\d|token", explain(daemon, message))
    assert explain(daemon, mail.ham(1000)).split("\n\n")[1].startswith("Signs of good mail:")


def test_explain_agrees_with_the_header_on_whose_model_it_was(trained):
    """A report that the site gets right has no weight, and so no share in any score."""
    trained.cli("spam", "-u", BOB, stdin=mail.spam(1))
    message = mail.ham(1000)
    assert trained.json("explain", "-u", BOB, stdin=message)[0]["personal_share"] < 0.005
    assert trained.scan(message).model == "personal"
    text = explain(trained, message)
    assert f"personal model of {BOB}" in text and "0%" not in text


def test_explain_tells_of_a_report_on_a_near_copy_and_of_a_correspondent(trained):
    message = mail.ham(1000, sender="friend@partner.example")
    with Control(trained) as control:
        control.ask("sent", mail.message("Hi", sender=BOB, to="friend@partner.example"), user=BOB)
    text = explain(trained, message)
    assert f"{BOB} has written to its sender" in text and "was reported" not in text
    trained.cli("spam", "-u", BOB, stdin=message)
    assert f"was reported as spam for {BOB}" in explain(trained, mail.near_copy(message))
    assert "was reported" not in explain(trained, mail.spam(1000))
