#!/usr/bin/python3
"""Measures accuracy on labelled mail, and prints the Markdown tables of docs/accuracy.md.

An INDEX is what `hamsift eval` takes, and is named after its folder. The programs are looked for in
$HAMSIFT_BUILD.
"""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path

from accuracy_fourgrams import fourgram_scores
from accuracy_plot import roc_plot
from accuracy_scores import Scores
from speed_mail import Corpus, Message, read_index, write_folder
from speed_servers import BUILD, Hamsift

WARM_UP, SHORT_WARM_UP, SHORT_CORPUS = 500, 100, 2000
BLEND_SIZES = (500, 2000)
SMALL_SIZES = ((20, 20), (50, 50), (200, 200), (500, 20), (20, 500))
TEST_SIZE = 1000
RATES = ("1-ROCA", "ham flagged", "spam missed")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: object) -> None:
    row(*cells)
    print("|---" + "|---:" * (len(cells) - 1) + "|")


def evaluate(*arguments: object) -> Scores:
    words = [BUILD / "hamsift-eval", "--scores", *arguments]
    lines = subprocess.check_output(list(map(str, words)), text=True).splitlines()
    return Scores([(label, verdict, float(score))
                   for label, verdict, score in map(str.split, lines)])


def name(index: Path) -> str:
    return index.resolve().parent.name


def write_index(folder: Path, messages: list[Message]) -> Path:
    write_folder(folder, [message.content for message in messages])
    index = folder / "index"
    index.write_text("".join(f"{message.label} {number:06}\n"
                             for number, message in enumerate(messages)))
    return index


def labelled(messages: list[Message], label: str) -> list[Message]:
    return [message for message in messages if message.label == label]


def after_warm_up(scores: Scores) -> Scores:
    return Scores(scores.rows[SHORT_WARM_UP if len(scores.rows) < SHORT_CORPUS else WARM_UP:])


def online(options: argparse.Namespace, _: Path) -> None:
    """Each message is scored and then learned."""
    heading("corpus", *RATES)
    runs = {}
    for index in options.indexes:
        scores = evaluate("--method", options.method, "--feedback", options.feedback, index)
        runs[name(index)] = after_warm_up(scores)
        row(name(index), *runs[name(index)].rates())
    if options.plot:
        options.plot.write_text(roc_plot(runs))


def fourgrams(options: argparse.Namespace, _: Path) -> None:
    """The same as online, for a peer: logistic regression on runs of four bytes."""
    heading("corpus", *RATES)
    for index in options.indexes:
        row(name(index), *after_warm_up(fourgram_scores(read_index(index))).rates())


def blend(options: argparse.Namespace, scratch: Path) -> None:
    """Indexes in pairs: the site's mail, and that of a user who reports each message."""
    heading("site, user", "messages", "site alone", "user alone", "blend")
    for site, user in zip(options.indexes[::2], options.indexes[1::2], strict=True):
        own = write_index(scratch / "own", read_index(user)[:max(BLEND_SIZES)])
        runs = [evaluate(site, own), evaluate(own), evaluate("--site", site, own)]
        for size in BLEND_SIZES:
            row(f"{name(site)}, {name(user)}", f"{size:,}",
                *(Scores(run.rows[:size]).rates()[0] for run in runs))


def shuffled(index: Path, scratch: Path) -> tuple[list[Message], Path]:
    """Messages to train on, and an index of others to test on."""
    messages = read_index(index)
    random.Random(0).shuffle(messages)
    return messages[TEST_SIZE:], write_index(scratch / "test", messages[:TEST_SIZE])


def one_sided(options: argparse.Namespace, scratch: Path) -> None:
    """Indexes in pairs: the site's mail, and that of a user who reports one label only."""
    heading("site, user", "reports", *RATES)
    for site, user in zip(options.indexes[::2], options.indexes[1::2], strict=True):
        pair = f"{name(site)}, {name(user)}"
        messages, test = shuffled(user, scratch)
        row(pair, "none", *evaluate(site, test).rates())
        for count, label in ((20, "spam"), (200, "spam"), (200, "ham")):
            own = write_index(scratch / "own", labelled(messages, label)[:count])
            row(pair, f"{count} {label}", *evaluate("--site", site, own, test).rates())


def small(options: argparse.Namespace, scratch: Path) -> None:
    """Little or lopsided training. Each cell is ham flagged, then spam missed."""
    heading("corpus", *(f"{spam} spam, {ham} ham" for spam, ham in SMALL_SIZES))
    for index in options.indexes:
        messages, test = shuffled(index, scratch)
        cells = []
        for spam, ham in SMALL_SIZES:
            training = labelled(messages, "spam")[:spam] + labelled(messages, "ham")[:ham]
            rates = evaluate(write_index(scratch / "training", training), test).rates()
            cells.append(" / ".join(rates[1:]))
        row(name(index), *cells)


def through_daemon(corpus: Corpus, training: list[Message], in_bulk: bool) -> Scores:
    with Hamsift() as daemon:
        if in_bulk:
            for label in dict.fromkeys(message.label for message in training):
                daemon.run(label, "--site", corpus.folders[label])
        else:
            for message in training:
                daemon.report(message)
        output = subprocess.check_output([BUILD / "hamsift", "-s", daemon.control, "check",
                                          "--site", "--json", corpus.rest_folder])
    return Scores([(message.label, line["verdict"], line["log_odds"]) for message, line
                   in zip(corpus.rest, map(json.loads, output.splitlines()), strict=True)])


def order(options: argparse.Namespace, scratch: Path) -> None:
    """A real daemon learns the first half, up to 3,000 messages, in several orders."""
    heading("corpus", "order", *RATES)
    for index in options.indexes:
        corpus = Corpus(index, scratch)
        row(name(index), "mixed, singly", *through_daemon(corpus, corpus.training, False).rates())
        for in_bulk, way in ((True, "in bulk"), (False, "singly")):
            for first in ("spam", "ham"):
                training = sorted(corpus.training, key=lambda message: message.label != first)
                row(name(index), f"{first} first, {way}",
                    *through_daemon(corpus, training, in_bulk).rates())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    for part in (online, fourgrams, blend, one_sided, small, order):
        command = parts.add_parser(part.__name__.replace("_", "-"), help=part.__doc__)
        command.add_argument("indexes", metavar="INDEX", type=Path, nargs="+")
        command.set_defaults(part=part)
        if part is online:
            command.add_argument("--method", default="margin")
            command.add_argument("--feedback", default="all")
            command.add_argument("--plot", metavar="SVG", type=Path, help="write the ROC curves")
    options = parser.parse_args()
    if options.part in (blend, one_sided) and len(options.indexes) % 2:
        parser.error("the indexes come in pairs: SITE USER")
    with tempfile.TemporaryDirectory() as scratch:
        options.part(options, Path(scratch))


if __name__ == "__main__":
    main()
