"""What users can count on from the default method, with small and lopsided training."""

import random

import pytest
from support import mail
from support.evaluation import mixed, scores, write_index

UNSEEN = mixed(range(1000, 1050))


@pytest.fixture
def verdicts(scratch):
    def of(test, training, site=None):
        base = ["--site", write_index(scratch / "site", site)] if site else []
        rows = scores(*base, write_index(scratch / "training", training),
                      write_index(scratch / "test", test))
        return [verdict for _, verdict, _ in rows]
    return of


def labels(labelled):
    return [label for label, _ in labelled]


def only(label, count, write=None, first=0):
    return [(label, (write or getattr(mail, label))(seed)) for seed in range(first, first + count)]


def one_liners(seeds):
    """Four words of a Subject, with no sender or style to tell the labels apart."""
    def write(columns, chance):
        return mail.message(" ".join(map(chance.choice, columns)).lower().strip("!."),
                            seed=chance.randrange(10**6))
    return [(label, write(columns, random.Random(f"{label} {seed}"))) for seed in seeds
            for label, columns in (("spam", mail.SPAM), ("ham", mail.HAM))]


@pytest.mark.parametrize("count", [20, 50])
def test_a_small_model_is_sure_of_similar_mail(verdicts, count):
    assert verdicts(UNSEEN, mixed(range(count))) == labels(UNSEEN)
    short = one_liners(range(1000, 1050))
    assert verdicts(short, one_liners(range(count))) == labels(short)


@pytest.mark.parametrize("spam, ham", [(500, 20), (20, 500), (500, 5), (5, 500)])
def test_lopsided_training_flags_no_good_mail(verdicts, spam, ham):
    good = only("ham", 50, first=1000) + only("ham", 20, mail.newsletter)
    training = only("spam", spam) + only("ham", ham)
    assert "spam" not in verdicts(good, training)
    expected = "spam" if min(spam, ham) >= 20 else "unsure"
    assert set(verdicts(only("spam", 50, first=1000), training)) == {expected}


def test_the_order_of_bulk_training_makes_no_difference(scratch):
    test, training = write_index(scratch / "test", UNSEEN), mixed(range(60))
    results = [scores(write_index(scratch / "training", order), test)
               for order in (training, sorted(training), sorted(training, reverse=True))]
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("site", [mixed(range(30)), mixed(range(400))], ids=["small", "large"])
@pytest.mark.parametrize("label, write", [
    ("spam", mail.newsletter), ("ham", mail.newsletter), ("spam", mail.ham), ("ham", mail.spam)])
def test_one_report_turns_near_copies_and_nothing_unrelated(verdicts, site, label, write):
    reported = write(2000)
    unrelated = [pair for pair in UNSEEN if getattr(mail, pair[0]) is not write]
    test = [(label, reported), (label, mail.near_copy(reported)), *unrelated]
    assert verdicts(test, [(label, reported)], site) == labels(test)


@pytest.mark.parametrize("count", [1, 20, 200])
@pytest.mark.parametrize("label", ["spam", "ham"])
def test_a_user_who_reports_one_label_is_not_harmed(verdicts, label, count):
    own = only(label, count, mail.newsletter) + only(label, count, first=2000)
    assert verdicts(UNSEEN, own, mixed(range(30))) == labels(UNSEEN)


def foreign(topic):
    """Writes mail in a style that the site has never seen. Topics share a third of their words."""
    def write(seed):
        chance = random.Random(f"{topic} {seed}")
        words = [stem + "".join(chance.choices("abcdefghijkl", k=2))
                 for stem in 30 * ["any", topic, topic]]
        return mail.message(" ; ".join(words), subject=words[1], seed=seed)
    return write


@pytest.mark.parametrize("count", [5, 30, 300])
def test_reporting_only_spam_costs_no_good_mail_and_lets_no_spam_through(scratch, count):
    own = only("spam", count, foreign("pill"))
    site = write_index(scratch / "site", mixed(range(200)))
    test = write_index(scratch / "test", only("ham", 50, foreign("work")) + UNSEEN + own)
    before = scores(site, test)
    after = scores("--site", site, write_index(scratch / "own", own), test)
    for (label, verdict, score), (_, _, earlier) in zip(after, before, strict=True):
        assert (verdict == "spam") == (label == "spam") and score >= earlier - 0.001


def test_a_user_keeps_every_disagreement_with_the_site(verdicts):
    wanted = only("ham", 30, mail.spam, first=2000)
    own = wanted + only("ham", 100, first=3000) + only("spam", 100, mail.newsletter)
    assert set(verdicts(wanted, own, mixed(range(100)))) == {"ham"}


def test_a_few_misfiled_messages_do_no_harm(verdicts):
    misfiled = only("spam", 3, mail.ham, first=2000) + only("ham", 3, mail.spam, first=2000)
    found = verdicts(UNSEEN, misfiled + mixed(range(200)))
    assert not {("ham", "spam"), ("spam", "ham")} & set(zip(labels(UNSEEN), found))


def test_past_its_limit_text_gives_words_but_no_style(daemon):
    message = mail.message("plums " + "padding " * 2000 + "apricots", subject="Ripe!")
    tokens = {line["token"] for line in daemon.start().json("explain", "--all", stdin=message)}
    assert {"subject:ripe", "subject:!", "pair:! plums", "stem:plum", "apricots"} <= tokens
    assert not {"stem:apri", "pair:padding apricots", "subject:plums"} & tokens
