"""Runs `hamsift eval` on lists of (label, message)."""

import json

from . import mail
from .programs import BUILD, run


def write_index(folder, labelled):
    """Writes the messages and their index into `folder`, and returns the index's path."""
    paths = mail.write_folder(folder / "mail", [content for _, content in labelled])
    index = folder / "index"
    index.write_text("".join(f"{label} mail/{path.name}\n"
                             for (label, _), path in zip(labelled, paths)))
    return index


def mixed(seeds):
    """A spam and a ham for each seed."""
    return [pair for seed in seeds
            for pair in (("spam", mail.spam(seed)), ("ham", mail.ham(seed)))]


def evaluate(*arguments, **options):
    return run(BUILD / "hamsift-eval", *arguments, **options)


def figures(*arguments):
    return json.loads(evaluate("--json", *arguments).text)


def scores(*arguments):
    """A (label, verdict, log-odds) for each message."""
    rows = map(str.split, evaluate("--scores", *arguments).text.splitlines())
    return [(label, verdict, float(log_odds)) for label, verdict, log_odds in rows]
