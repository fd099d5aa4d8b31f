"""hamsift eval: its inputs, its figures, and its agreement with the daemon."""

import math
import random

import pytest
from sklearn import metrics
from support import mail
from support.evaluation import evaluate, figures, mixed, scores, write_index
from support.programs import BUILD, run


def noisy(seeds):
    """Mail with a fifth of its labels wrong, so that there are errors of each kind to count."""
    chance = random.Random(1)
    other = {"spam": "ham", "ham": "spam"}
    return [(other[label] if chance.random() < 0.2 else label, content)
            for label, content in mixed(seeds)]


@pytest.fixture
def index(scratch):
    return write_index(scratch / "training", mixed(range(40)))


def test_a_message_is_scored_before_it_is_learned(scratch):
    labelled = [*mixed(range(30)), ("spam", mail.ham(1000)), ("spam", mail.ham(1000))]
    rows = scores(write_index(scratch, labelled))
    assert [row[0] for row in rows] == [label for label, _ in labelled]
    assert {row[1] for row in rows[:40]} == {"unsure"}
    assert all(label == verdict for label, verdict, _ in rows[40:60])
    assert [row[1] for row in rows[60:]] == ["ham", "spam"]


@pytest.mark.parametrize("method", ["margin", "multinomial", "boolean"])
def test_the_scores_are_the_daemons(daemon, scratch, method):
    labelled = noisy(range(25))
    labelled += [labelled[3], ("ham", labelled[0][1]), ("spam", labelled[0][1]),
                 ("ham", mail.message(mail.GTUBE)), *noisy(range(30, 35))]
    daemon.start(bayes={"method": method})
    rows = scores("--method", method, write_index(scratch, labelled))
    for (label, content), (_, verdict, log_odds) in zip(labelled, rows):
        [checked] = daemon.json("check", "--site", stdin=content)
        assert checked["verdict"].replace("untrained", "unsure") == verdict
        if checked["verdict"] != "untrained" and mail.GTUBE.encode() not in content:
            assert checked["log_odds"] == pytest.approx(log_odds, abs=1e-6)
        daemon.cli(label, "--site", stdin=content)
    assert checked["verdict"] != "untrained"


def test_a_user_on_a_site_scores_as_in_the_daemon(daemon, scratch):
    site = sorted(noisy(range(100, 140)), key=lambda pair: pair[0])
    own = [*noisy(range(20)), *(("spam", mail.newsletter(seed)) for seed in range(5))]
    rows = scores("--site", write_index(scratch / "site", site), write_index(scratch / "own", own))
    daemon.start()
    for label in ("ham", "spam"):
        daemon.cli(label, "--site", stdin=mail.mbox(m for its, m in site if its == label))
    daemon.cli("refit")
    found = []
    for label, content in own:
        found += daemon.json("check", "-u", "bob", stdin=content)
        daemon.cli(label, "-u", "bob", stdin=content)
    assert [line["model"] for line in found] == ["site"] + ["personal"] * (len(own) - 1)
    assert [line["verdict"] for line in found] == [row[1] for row in rows]
    assert [line["log_odds"] for line in found] == pytest.approx([row[2] for row in rows], abs=1e-6)


def test_the_figures_are_scikit_learns(index, scratch):
    test = write_index(scratch, noisy(range(1000, 1060)))
    rows, found = scores(index, test), figures(index, test)
    gold = [label == "spam" for label, _, _ in rows]
    chosen = [log_odds > 0 for _, _, log_odds in rows]
    assert [[found["confusion"][row][column] for column in ("ham", "spam")]
            for row in ("ham", "spam")] == metrics.confusion_matrix(gold, chosen).tolist()
    for name in ("accuracy", "precision", "recall", "f1"):
        assert found[name] == pytest.approx(getattr(metrics, f"{name}_score")(gold, chosen))
    area = metrics.roc_auc_score(gold, [row[2] for row in rows])
    assert found["1-roca"] == pytest.approx(100 * (1 - area))
    for cutoff in found["thresholds"]:
        limit = math.log(cutoff["threshold"] / (1 - cutoff["threshold"]))
        errors = [label for label, _, log_odds in rows if (log_odds >= limit) != (label == "spam")]
        assert (cutoff["ham_flagged"], cutoff["spam_missed"]) == (errors.count("ham"),
                                                                  errors.count("spam"))
    for label in found["labels"].values():
        for histogram in (label["scores"], label["lengths"]):
            assert sum(row["messages"] for row in histogram) == label["messages"]


def test_a_tie_counts_half(index, scratch):
    test = write_index(scratch, [("spam", mail.ham(1000)), ("ham", mail.ham(1000))])
    assert figures(index, test)["1-roca"] == 50


def test_one_label_has_no_roc(index, scratch):
    test = write_index(scratch, [("ham", mail.ham(1000))])
    assert figures(index, test)["1-roca"] is None
    assert "nan" not in evaluate(index, test).text


def test_mail_without_a_verdict_is_left_out_unless_all_is(index, scratch):
    found = figures(index)
    assert (found["messages"], found["untrained"], found["accuracy"]) == (40, 40, 1)
    small = write_index(scratch, mixed(range(3)))
    assert (figures(small)["messages"], figures(small)["trained"]) == (6, False)
    assert "needs 20 reports" in evaluate(small).text


def test_the_text_ends_with_a_setting_that_the_daemon_takes(index, daemon):
    text = evaluate(index).text
    for part in ("Confusion matrix", "1-ROCA", "Scores of spam", "Message lengths of ham", "###"):
        assert part in text
    assert text.splitlines()[-1] == "thresholds = { spam = 0.9; ham = 0.1; };"
    daemon.configure(text.splitlines()[-1])
    run(BUILD / "hamsiftd", "-n", "-c", daemon.config)


def test_the_advice_rises_above_flagged_ham(index, scratch):
    test = write_index(scratch, [("ham", mail.spam(1000)), ("spam", mail.spam(1001))])
    assert figures(index, test)["advice"]["spam"] > 0.9


def test_feedback_learns_only_what_it_names(index, scratch):
    easy, probe = mixed(range(100, 130)), [("ham", mail.newsletter(0))]
    test = write_index(scratch / "test", probe)

    def after(feedback, labelled):
        own = write_index(scratch / "own", labelled)
        return scores("--feedback", feedback, "--site", index, own, test)

    untouched = scores(index, test)
    assert after("errors", easy) == after("spam", easy + probe) == untouched
    assert after("errors", easy + probe)[0][1] == "ham" != untouched[0][1]
    assert after("spam", [("spam", mail.newsletter(0))])[0][1] == "spam"


def test_an_index_as_editors_save_it_reads_the_same(index):
    lines = [line.split() for line in index.read_text().splitlines()]
    (index.parent / lines[0][1]).rename(index.parent / "with space")
    lines[0][1] = "with space"
    lines[1][1] = index.parent / lines[1][1]
    index.write_text("".join(f"{label} {path}\n" for label, path in lines))
    untidy = index.with_name("untidy")
    untidy.write_text("\ufeff" + "\r\n \r\n# a comment\r\n".join(
        f" {label.upper()}\t {path} " for label, path in lines), encoding="utf-8")
    assert scores(untidy) == scores(index)


def test_mailboxes_are_mixed_and_copies_left_out(scratch):
    (scratch / "spam").write_bytes(mail.mbox(map(mail.spam, range(50))))
    mail.write_folder(scratch / "ham/cur", [b"", *map(mail.ham, range(30))])
    mail.write_folder(scratch / "more", map(mail.ham, range(20, 50)))
    arguments = ["--spam", scratch / "spam", "--ham", scratch / "ham", "--ham", scratch / "more"]
    labels = [row[0] for row in scores(*arguments)]
    assert (labels.count("spam"), labels.count("ham")) == (50, 50)
    assert 15 < labels[:50].count("spam") < 35
    assert "000000.eml: is empty" in evaluate(*arguments).stderr


@pytest.mark.parametrize("content, status, complaint", [
    ("", 65, "lists no messages"),
    ("\nspam\n", 65, "index:2: expected a label and then a path"),
    ("junk\x1b mail\n", 65, r'index:1: the label "junk\x1b" is neither spam nor ham'),
    ("spam missing.eml\n", 66, "missing.eml"),
    ("s\0p\0a\0m\0", 65, "UTF-16"),
])
def test_a_bad_index_is_named(scratch, content, status, complaint):
    (scratch / "index").write_text(content)
    result = evaluate(scratch / "index", status=status)
    assert complaint in result.stderr and not result.text


def test_labels_are_limited(scratch):
    index = write_index(scratch, [(f"label{n}", b"\nword") for n in range(101)])
    assert "more than 100 labels" in evaluate("--method=boolean", index, index, status=65).stderr


@pytest.mark.parametrize("arguments, status", [
    ("", 64), ("a b c", 64), ("--spam a", 64), ("--spam a --ham b c", 64), ("--method x a", 64),
    ("--feedback x a", 64), ("--method tfidf a", 64), ("--scores --json a", 64), ("--x", 64),
    ("a", 66), ("--spam a --ham b", 66),
])
def test_bad_arguments(scratch, arguments, status):
    assert "hamsift eval: " in evaluate(*arguments.split(), status=status, cwd=scratch).stderr
