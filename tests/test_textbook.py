"""The textbook methods and the baselines, against scikit-learn on the same counts."""

import random
import string

import contextlib
import sqlite3

import numpy
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from support import mail
from support.evaluation import figures, scores, write_index

WRITERS = {"spam": mail.spam, "ham": mail.ham, "news": mail.newsletter}


def written(counts, first_seed):
    """Each message quotes a little of a random kind, so that the labels overlap."""
    chance = random.Random(first_seed)
    return [(label, WRITERS[label](seed) + b"http://example.org/ " * chance.randrange(3)
             + chance.choice(list(WRITERS.values()))(seed)[-chance.randrange(50, 300):])
            for label, count in counts.items() for seed in range(first_seed, first_seed + count)]


def measures(content):
    shares = [sum(chr(byte) in kind for byte in content) / len(content)
              for kind in (string.ascii_uppercase, string.digits, string.punctuation)]
    return [numpy.log1p(len(content)), numpy.log1p(content.count(b"://")), *shares]


def reference(daemon, method, training, test):
    """scikit-learn's labels, and its joint log-probabilities for each test message."""
    contents = [content for _, content in training + test]
    if method == "gaussian":
        matrix = numpy.array([measures(content) for content in contents])
        known, unknown = matrix[:len(training)], matrix[len(training):]
        model = GaussianNB(var_smoothing=1e-6 / known.var(axis=0).max())
    else:
        counts = [{line["token"]: 1 if method == "boolean" else line["occurrences"]
                   for line in daemon.json("explain", "--all", "--site", stdin=content)}
                  for content in contents]
        columns = DictVectorizer()
        known = columns.fit_transform(counts[:len(training)])
        unknown = columns.transform(counts[len(training):])
        model = MultinomialNB(alpha=1)
    if method == "tfidf":
        known, unknown = map(TfidfTransformer().fit(known).transform, (known, unknown))
    model.fit(known, [label for label, _ in training])
    return model.classes_, model.predict_joint_log_proba(unknown)


@pytest.mark.parametrize("method", ["multinomial", "boolean"])
def test_the_daemon_after_a_change_of_method(daemon, method):
    training, test = written({"spam": 20, "ham": 27}, 0), written({"spam": 4, "ham": 4}, 1000)
    daemon.start()
    for label in ("spam", "ham"):
        daemon.cli(label, "--site", stdin=mail.mbox(m for its, m in training if its == label))
    daemon.reload(bayes={"method": method})
    daemon.cli("refit")
    _, logs = reference(daemon, method, training, test)
    checked = daemon.json("check", "--site", stdin=mail.mbox(content for _, content in test))
    assert [line["log_odds"] for line in checked] == pytest.approx(logs[:, 1] - logs[:, 0])


@pytest.mark.parametrize("methods", [("margin", "boolean"), ("boolean", "margin")])
@pytest.mark.parametrize("counts, model", [((30, 10), "site"), ((10, 30), "personal")])
def test_during_a_change_of_method_the_larger_model_decides(daemon, methods, counts, model):
    daemon.start(bayes={"method": methods[0]})
    daemon.train("--site", count=counts[0]).train("-u", "bob", count=counts[1]).stop()
    with contextlib.closing(sqlite3.connect(daemon.database)) as database:
        database.execute("CREATE TRIGGER wait BEFORE UPDATE ON models WHEN old.name = 'bob'"
                         " BEGIN SELECT raise(ABORT, 'not yet'); END")
    daemon.start(bayes={"method": methods[1]}).wait_for_log("a refit has to wait")
    checked = daemon.json("check", "-u", "bob", stdin=mail.mbox([mail.spam(1000), mail.ham(1000)]))
    assert [(line["verdict"], line["model"]) for line in checked] == [
        ("spam", model), ("ham", model)]


@pytest.mark.parametrize("labels", [("ham", "spam"), ("ham", "news"), ("ham", "news", "spam")])
@pytest.mark.parametrize("method", ["multinomial", "boolean", "tfidf", "gaussian"])
def test_eval_with_any_labels(daemon, scratch, method, labels):
    training = written(dict(zip(labels, (9, 6, 4))), 0)
    test = written(dict.fromkeys(labels, 3), 1000)
    names, logs = reference(daemon.start(), method, training, test)
    arguments = ["--method", method, write_index(scratch / "training", training),
                 write_index(scratch / "test", test)]
    ranked = numpy.sort(logs)
    expected = (logs[:, 1] - logs[:, 0] if labels == ("ham", "spam")
                else ranked[:, -1] - numpy.logaddexp.reduce(ranked[:, :-1], axis=1))
    assert [row[2] for row in scores(*arguments)] == pytest.approx(expected)

    gold, chosen = [label for label, _ in test], names[logs.argmax(axis=1)]
    found = figures(*arguments)
    pairs = list(zip(gold, chosen))
    assert found["confusion"] == {row: {column: pairs.count((row, column)) for column in labels}
                                  for row in labels}
    averaged = ["spam"] if labels == ("ham", "spam") else labels
    assert found["f1"] == pytest.approx(f1_score(gold, chosen, labels=averaged, average="macro"))
