"""A simulated person at a Maildir. The habits are assumptions, not observations."""

import os
import random
import re
import time
from dataclasses import dataclass
from pathlib import Path

from everyday_filters import ADDRESS, Filter
from speed_mail import Message

INBOX, ARCHIVE, JUNK, TRASH, SENT = "", ".Archive", ".Junk", ".Trash", ".Sent"
EXPIRY_DAYS = 30  # in Junk and Trash
SECONDS_PER_DAY = 86_400

# Where a message in the inbox ends up if it is not reported, with which Maildir flags, and how
# often. S is read, R answered and F flagged.
GOOD_FATES = {(INBOX, "S"): 45, (ARCHIVE, "S"): 15, (INBOX, "RS"): 8, (INBOX, "FS"): 2,
              (TRASH, "S"): 15, (INBOX, ""): 10, (TRASH, ""): 5}
SPAM_FATES = {(TRASH, ""): 50, (INBOX, ""): 25, (TRASH, "S"): 20, (INBOX, "S"): 5}


@dataclass(frozen=True)
class Habit:
    junks: float  # the share of the spam in the inbox that is moved to Junk
    slips: float  # the share of the good mail there that is
    looks_every: int | None  # days between looks into Junk
    notices: float = 0  # the share of the good mail in Junk that a look rescues


HABITS = {
    "tidy": Habit(junks=0.95, slips=0, looks_every=2, notices=0.9),
    "busy": Habit(junks=0.5, slips=0.005, looks_every=14, notices=0.5),
    "trusting": Habit(junks=0.5, slips=0.005, looks_every=None),
    "passive": Habit(junks=0, slips=0, looks_every=None),
}


class Letter:
    """A message in the mailbox. Its luck depends only on the seed and its number, so the person
    means to do the same with it under every filter."""

    def __init__(self, number: int, message: Message, seed: int, day: int) -> None:
        self.number, self.message, self.day = number, message, day
        self.is_spam = message.label == "spam"
        chance = random.Random(f"{seed}.{number}")
        fates = SPAM_FATES if self.is_spam else GOOD_FATES
        [self.fate] = chance.choices(list(fates), list(fates.values()))
        self.junk_luck, self.rescue_luck = chance.random(), chance.random()
        self.folder, self.since, self.path = INBOX, day, Path()


def field(content: bytes, name: bytes) -> bytes:
    head = re.split(rb"\n\r?\n", content, maxsplit=1)[0]
    match = re.search(rb"^%s:(.*)" % name, head, re.MULTILINE | re.IGNORECASE)
    return match[1].strip() if match else b""


def answer_to(letter: Letter) -> bytes:
    content = letter.message.content
    return (b"From: %s\nTo: %s\nSubject: Re: %s\nMessage-ID: <%d.answer@example.org>\n\nThanks.\n"
            % (ADDRESS.encode(), field(content, b"From"), field(content, b"Subject"),
               letter.number))


class Person:
    """Reads mail on five evenings of the week. Each move into or out of Junk is reported."""

    def __init__(self, maildir: Path, habit: Habit, spam_filter: Filter, seed: int) -> None:
        self.maildir, self.habit, self.filter, self.seed = maildir, habit, spam_filter, seed
        self.today = 0
        self.letters: list[Letter] = []
        self.waiting: list[Letter] = []  # in the inbox
        self.unchecked: list[Letter] = []  # in Junk
        for folder in INBOX, ARCHIVE, JUNK, TRASH, SENT:
            for part in "cur", "new", "tmp":
                (maildir / folder / part).mkdir(parents=True)

    def store(self, number: int, message: Message, folder: str) -> Letter:
        letter = Letter(number, message, self.seed, self.today)
        letter.folder, letter.path = folder, self.maildir / folder / f"new/{number}"
        letter.path.write_bytes(message.content)
        self.letters.append(letter)
        return letter

    def put(self, letter: Letter, folder: str, flags: str) -> None:
        letter.path = letter.path.rename(self.maildir / folder / f"cur/{letter.number}:2,{flags}")
        letter.folder, letter.since = folder, self.today

    def receive(self, number: int, message: Message) -> bool:
        """Returns whether the filter put it into Junk."""
        content, is_flagged = self.filter.deliver(message.content)
        letter = self.store(number, Message(message.label, content), JUNK if is_flagged else INBOX)
        (self.unchecked if is_flagged else self.waiting).append(letter)
        return is_flagged

    def handle(self, letter: Letter) -> None:
        self.put(letter, *letter.fate)
        if "R" in letter.fate[1] and field(letter.message.content, b"From"):
            answer = answer_to(letter)
            self.filter.note_sent(answer)
            self.put(self.store(letter.number, Message("ham", answer), SENT), SENT, "S")

    def read_inbox(self) -> None:
        for letter in self.waiting:
            if letter.junk_luck < (self.habit.junks if letter.is_spam else self.habit.slips):
                self.put(letter, JUNK, "")
                self.filter.note_move("spam", letter.message.content)
            else:
                self.handle(letter)
        self.waiting.clear()

    def look_into_junk(self) -> None:
        for letter in self.unchecked:
            if not letter.is_spam and letter.rescue_luck < self.habit.notices:
                self.filter.note_move("ham", letter.message.content)
                if letter.fate[0] == TRASH:  # nobody rescues a message only to delete it
                    letter.fate = INBOX, "S"
                self.handle(letter)
        self.unchecked.clear()

    def end_day(self) -> None:
        """Time passes by the files' mtimes, which are how `hamsift sync` tells a message's age."""
        if self.today % 7 < 5:
            self.read_inbox()
        self.today += 1
        if self.habit.looks_every and self.today % self.habit.looks_every == 0:
            self.look_into_junk()
        letters, self.letters = self.letters, []
        for letter in letters:
            if letter.folder in (JUNK, TRASH) and self.today - letter.since > EXPIRY_DAYS:
                letter.path.unlink()
                continue
            arrived = time.time() - (self.today - letter.day) * SECONDS_PER_DAY
            os.utime(letter.path, (arrived, arrived))
            self.letters.append(letter)
