#!/usr/bin/python3
"""Measures accuracy when nobody labels mail, and a person only reads, files and deletes it.

The site's model is trained on the start of the index SITE, or with "none" on nothing. The messages
of the index USER then arrive in a Maildir, day by day, where a person with some habit deals with
them. `hamsift sync` runs each night. Prints a Markdown table, each cell of which is ham flagged,
then spam missed, in percent. The programs are looked for in $HAMSIFT_BUILD.
"""

import argparse
import itertools
import statistics
import tempfile
from pathlib import Path

from accuracy import heading, name, row
from everyday_filters import FILTERS, Filter
from everyday_user import HABITS, Habit, Person
from speed_mail import TRAINING_MAX, Message, read_index
from speed_servers import Bogofilter

MESSAGES_PER_DAY = 25
NO_SITE = Path("none")

Rates = tuple[float, float]


def live(mail: list[Message], habit: Habit, spam_filter: Filter,
         options: argparse.Namespace) -> Rates:
    errors: dict[str, list[bool]] = {"ham": [], "spam": []}
    with tempfile.TemporaryDirectory() as maildir:
        person = Person(Path(maildir), habit, spam_filter, options.seed)
        for number, message in enumerate(mail):
            is_flagged = person.receive(number, message)
            if person.today >= options.warm_up:
                errors[message.label].append(is_flagged != (message.label == "spam"))
            if (number + 1) % MESSAGES_PER_DAY == 0:
                person.end_day()
                spam_filter.overnight(person.maildir)
    if not all(errors.values()):
        raise SystemExit("after the warm-up there must still be both spam and ham")
    return 100 * statistics.mean(errors["ham"]), 100 * statistics.mean(errors["spam"])


def cell(runs: list[Rates]) -> str:
    flagged, missed = map(statistics.mean, zip(*runs))
    return f"{flagged:.2f} / {missed:.1f}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("indexes", metavar="SITE USER", type=Path, nargs="+")
    parser.add_argument("--habit", action="append", choices=HABITS, help="by default, each")
    parser.add_argument("--filter", action="append", choices=FILTERS,
                        help="by default, each that is installed")
    parser.add_argument("--days", type=int, default=90, help="or until the mail runs out")
    parser.add_argument("--warm-up", type=int, default=14, help="days that are not counted")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if len(options.indexes) % 2:
        parser.error("the indexes come in pairs: SITE USER")
    installed = [who for who in FILTERS if Bogofilter.PROGRAM or "bogofilter" not in who]
    options.filter, options.habit = options.filter or installed, options.habit or list(HABITS)
    if set(options.filter) - set(installed):
        parser.error("bogofilter-bdb is not installed")
    return options


def main() -> None:
    options = parse_options()
    heading("site, user", "habit", *options.filter)
    runs: dict[tuple[str, str], list[Rates]] = {
        key: [] for key in itertools.product(options.habit, options.filter)}
    for site, user in zip(options.indexes[::2], options.indexes[1::2]):
        training = [] if site == NO_SITE else read_index(site)[:TRAINING_MAX]
        mail = read_index(user)[:options.days * MESSAGES_PER_DAY]
        for habit in options.habit:
            for who in options.filter:
                with FILTERS[who](training) as spam_filter:
                    runs[habit, who].append(live(mail, HABITS[habit], spam_filter, options))
            row(f"{site if site == NO_SITE else name(site)}, {name(user)}", habit,
                *(cell(runs[habit, who][-1:]) for who in options.filter))
    for habit in options.habit:
        row("mean", habit, *(cell(runs[habit, who]) for who in options.filter))


if __name__ == "__main__":
    main()
