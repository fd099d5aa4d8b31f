"""The mail that the speed benchmark uses: a labelled corpus, and larger things made from it."""

import base64
import html
import random
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TRAINING_MAX = 3000
WORD = re.compile(rb"[a-z]{4,}")


@dataclass
class Message:
    label: str
    content: bytes


def read_index(index: Path) -> list[Message]:
    rows = (line.split(maxsplit=1) for line in index.read_text("utf-8-sig").splitlines())
    return [Message(row[0].lower(), (index.parent / row[1].strip()).read_bytes())
            for row in rows if row]


def write_folder(folder: Path, contents: list[bytes]) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, content in enumerate(contents):
        (folder / f"{number:06}").write_bytes(content)
    return folder


class Corpus:
    """The first messages, at most half, are for training, and the rest for scoring."""

    def __init__(self, index: Path, scratch: Path) -> None:
        self.messages = read_index(index)
        split = min(TRAINING_MAX, len(self.messages) // 2)
        self.training, self.rest = self.messages[:split], self.messages[split:]
        self.folders = {
            label: write_folder(scratch / label,
                                [m.content for m in self.training if m.label == label])
            for label in ("spam", "ham")}
        self.rest_folder = write_folder(scratch / "rest", [m.content for m in self.rest])

    def variations(self, count: int, seed: int = 0) -> Iterator[Message]:
        """Distinct messages. Each has a Message-ID and a twentieth of its words of its own, so
        that the vocabulary keeps growing, and one in 200 has the wrong label, as real reports do.
        """
        chance = random.Random(seed)

        def vary(word: re.Match[bytes]) -> bytes:
            return word[0] + (chance.randbytes(2).hex().encode() if chance.random() < 0.05 else b"")

        for number in range(count):
            source = self.messages[number % len(self.messages)]
            head, _, body = without_from_line(source.content).partition(b"\n\n")
            identity = f"Message-ID: <{seed}.{number}@example.net>\n".encode()
            wrong = {"spam": "ham", "ham": "spam"}[source.label]
            yield Message(wrong if chance.random() < 0.005 else source.label,
                          identity + head + b"\n\n" + WORD.sub(vary, body))

    def newsletters(self, count: int) -> list[bytes]:
        """HTML of 50 to 200 KB, as mailing tools write it: nested tables, inline styles, links."""
        chance = random.Random(1)
        words = WORD.findall(b" ".join(m.content for m in self.rest[:500])) or [b"offer"]

        def row() -> str:
            text = html.escape(b" ".join(chance.choices(words, k=14)).decode())
            return ('<tr><td align="left" valign="top" style="padding:12px 24px;'
                    'font-family:Helvetica,Arial,sans-serif;font-size:15px;color:#333333;">\n'
                    '<table role="presentation" width="100%" cellpadding="0" border="0"><tr><td>\n'
                    f'<a href="https://click.example.com/?qs={chance.randbytes(60).hex()}">\n'
                    f'<img src="https://image.example.com/{chance.randbytes(8).hex()}.png" '
                    'width="180" style="display:block;border:0;"></a></td>\n'
                    f'<td class="copy" style="line-height:22px;">{text}&nbsp;&rsaquo;</td></tr>'
                    '</table></td></tr>\n')

        def letter(size: int) -> bytes:
            rows = "".join(row() for _ in range(size // len(row())))
            return ("From: news@example.com\nSubject: This week\nMIME-Version: 1.0\n"
                    "Content-Type: text/html; charset=utf-8\n\n<html><head><style>.copy{margin:0}"
                    f"</style></head><body><table>{rows}</table></body></html>\n").encode()

        return [letter(chance.randint(50_000, 200_000)) for _ in range(count)]


def without_from_line(content: bytes) -> bytes:
    return content.partition(b"\n")[2] if content.startswith(b"From ") else content


def with_attachment(size: int) -> bytes:
    return (b"From: a@example.com\nSubject: Photos\nMIME-Version: 1.0\n"
            b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHere they are.\n--b\n"
            b"Content-Type: application/zip; name=photos.zip\nContent-Transfer-Encoding: base64\n\n"
            + base64.encodebytes(random.Random(1).randbytes(size * 57 // 78)) + b"--b--\n")


def as_mbox(messages: list[Message]) -> bytes:
    return b"".join(b"From a@example.com Mon Jan  1 10:00:00 2024\n"
                    + without_from_line(m.content).replace(b"\nFrom ", b"\n>From ") + b"\n"
                    for m in messages)
