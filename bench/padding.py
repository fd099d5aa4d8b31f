#!/usr/bin/python3
"""Measures how much spam is caught once it is padded, and prints the table of docs/passages.md.

Each INDEX is split in two. The first half is learned. Spam from the second half keeps its header
and gets a new body in each of the forms below, and good mail from there is the filler. The programs
are looked for in $HAMSIFT_BUILD.
"""

import argparse
import email
import html
import random
import re
import tempfile
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from accuracy import evaluate, heading, labelled, name, row, write_index
from speed_mail import Message, read_index

SAMPLE = 150
TEXT_SIZES = range(250, 5000)
PLAIN = "Content-Type: text/plain; charset=utf-8\n\n"
HTML = "Content-Type: text/html; charset=utf-8\n\n"


@dataclass
class Letter:
    header: bytes  # without the Content-* fields
    text: str


def text_of(content: bytes) -> str:
    """That of the first text part, without any markup."""
    for part in email.message_from_bytes(content).walk():
        payload = part.get_payload(decode=True)
        if part.get_content_maintype() != "text" or not isinstance(payload, bytes):
            continue
        try:
            text = payload.decode(part.get_content_charset("latin-1"), "replace")
        except LookupError:
            continue
        if part.get_content_subtype() != "html":
            return text
        shown = re.sub(r"(?is)<style.*?</style>|<!--.*?-->|<[^>]*>", " ", text)
        return textwrap.fill(" ".join(html.unescape(shown).split()))
    return ""


def letters_of(messages: list[Message], label: str) -> list[Letter]:
    """Those with a text of middling size."""
    letters = []
    for message in labelled(messages, label):
        text = text_of(message.content)
        header = re.split(rb"\n\r?\n", message.content, maxsplit=1)[0] + b"\n"
        if len(text) in TEXT_SIZES:
            letters.append(Letter(re.sub(rb"(?im)^content-.*\n([ \t].*\n)*", b"", header), text))
    return letters


@dataclass
class Stock:
    """What a sender pads with."""
    good: list[Letter]
    foreign: list[Letter]
    spam: list[Letter]
    chance: random.Random

    def draw(self, letters: list[Letter], size: int) -> str:
        text = ""
        while len(text) < size:
            text += self.chance.choice(letters).text + "\n"
        return text[:size]

    def filler(self, size: int) -> str:
        return self.draw(self.good, size)

    def salad(self, size: int) -> str:
        words = self.filler(size).split()
        self.chance.shuffle(words)
        return textwrap.fill(" ".join(words))


def weave(pitch: str, filler: str, words: int, ratio: int) -> str:
    """After each `words` words of the pitch come `ratio` times as many of the filler."""
    def pieces(text: str, size: int) -> list[str]:
        split = text.split()
        return [" ".join(split[at:at + size]) for at in range(0, len(split), size)]
    ours = pieces(pitch, words)
    theirs = pieces(filler, words * ratio)[:len(ours)]
    return "\n".join(chain.from_iterable(zip_longest(ours, theirs, fillvalue="")))


def multipart(subtype: str, *parts: str) -> str:
    return (f"Content-Type: multipart/{subtype}; boundary=next-part\n\n"
            + "".join(f"--next-part\n{part}\n" for part in parts) + "--next-part--\n")


def para(text: str, style: str = "") -> str:
    return f'<div style="{style}">{html.escape(text)}</div>\n'


def attachment(text: str) -> str:
    return 'Content-Disposition: attachment; filename="notes.txt"\n' + PLAIN + text


def in_fields(text: str) -> str:
    lines = textwrap.wrap(text.encode("ascii", "ignore").decode())
    return "".join(f"{field}: " + "\n ".join(lines[at::3]) + "\n"
                   for at, field in enumerate(("Subject", "Comments", "X-Note")))


def quoted(text: str) -> str:
    return "\nSomeone wrote:\n" + textwrap.indent(text, "> ")


# From the text of a message to the last fields of its header, and its new body.
Form = Callable[[str, Stock], str]

SPAM_FORMS: dict[str, Form] = {
    "no filler": lambda text, stock: PLAIN + text,
    "4 KB after": lambda text, stock: PLAIN + text + stock.filler(4000),
    "4 KB before": lambda text, stock: PLAIN + stock.filler(4000) + text,
    "15 KB on each side":
        lambda text, stock: PLAIN + stock.filler(15000) + text + stock.filler(15000),
    "200 KB after": lambda text, stock: PLAIN + text + stock.filler(200000),
    "between paragraphs": lambda text, stock: PLAIN + weave(text, stock.filler(20000), 50, 2),
    "between lines": lambda text, stock: PLAIN + weave(text, stock.filler(20000), 12, 2),
    "between words": lambda text, stock: PLAIN + weave(text, stock.filler(20000), 1, 2),
    "shuffled words after": lambda text, stock: PLAIN + text + stock.salad(6000),
    "another language before":
        lambda text, stock: PLAIN + stock.draw(stock.foreign, 5000) + text,
    "in header fields": lambda text, stock: in_fields(stock.filler(9000)) + PLAIN + text,
    "in an attachment that comes first":
        lambda text, stock: multipart("mixed", attachment(stock.filler(30000)), PLAIN + text),
    "in the other alternative":
        lambda text, stock: multipart("alternative", PLAIN + stock.filler(5000), HTML + para(text)),
    "in an HTML comment":
        lambda text, stock: f"{HTML}<!-- {html.escape(stock.filler(5000))} -->{para(text)}",
    "hidden in a way that is not known":
        lambda text, stock: HTML + para(stock.filler(5000), "zoom:0.001") + para(text),
    "visible, and the pitch seems hidden":
        lambda text, stock: HTML + para(text, "display:none") + para(stock.filler(2000)),
    "300 KB of empty markup on each side":
        lambda text, stock: HTML + para(text).join(["<b></b><i>&nbsp;</i>\n" * 15000] * 2),
}

GOOD_FORMS: dict[str, Form] = {
    "30 KB long": lambda text, stock: PLAIN + text + stock.filler(30000),
    "quoting a spam":
        lambda text, stock: PLAIN + text + quoted(stock.chance.choice(stock.spam).text),
}


def rewrite(label: str, letters: list[Letter], form: Form, stock: Stock) -> list[Message]:
    return [Message(label, letter.header + form(letter.text, stock).encode())
            for letter in letters[:SAMPLE]]


def trials_of(messages: list[Message], foreign: list[Letter]) -> dict[str, list[Message]]:
    good, spam = letters_of(messages, "ham"), letters_of(messages, "spam")
    stock = Stock(good, foreign, spam, random.Random(1))
    return {
        **{title: rewrite("spam", spam, form, stock) for title, form in SPAM_FORMS.items()},
        "good mail as it is": labelled(messages, "ham"),
        **{f"good mail, {title}": rewrite("ham", good, form, stock)
           for title, form in GOOD_FORMS.items()},
    }


def measure(index: Path, foreign: list[Letter]) -> dict[str, str]:
    messages = read_index(index)
    half = len(messages) // 2
    trials = trials_of(messages[half:], foreign)
    with tempfile.TemporaryDirectory() as scratch:
        scores = evaluate(write_index(Path(scratch, "learned"), messages[:half]),
                          write_index(Path(scratch, "tried"), list(chain(*trials.values()))))
    verdicts = (verdict for _, verdict, _ in scores.rows)
    return {title: f"{sum(next(verdicts) == 'spam' for _ in tried) / len(tried):.1%}"
            for title, tried in trials.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("foreign", type=Path, help="an index with good mail in another language")
    parser.add_argument("indexes", type=Path, nargs="+", metavar="INDEX")
    options = parser.parse_args()
    foreign = letters_of(read_index(options.foreign), "ham")
    columns = [measure(index, foreign) for index in options.indexes]
    heading("filler", *map(name, options.indexes))
    for title in columns[0]:
        row(title, *(column[title] for column in columns))


if __name__ == "__main__":
    main()
