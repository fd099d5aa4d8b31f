"""Model-written mail, made from a seed: spam(7) is always the same bytes, and differs from spam(8).

Daemon.train learns seeds from 0 up, so take unseen mail from 1000 up. `newsletter` shares few words
with either kind: it is the mail that one user wants and another does not.
"""

import random
from email.utils import formatdate

RECIPIENT = "bob@example.org"
GTUBE = "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"

# Each sentence is one choice from each column.
SPAM = (
    ("Claim", "Unlock", "Grab", "Collect", "Secure", "Activate", "Redeem", "Order"),
    ("your free", "an exclusive", "this guaranteed", "our cheapest", "a risk-free", "the secret"),
    ("casino bonus", "lottery prize", "miracle pills", "crypto fortune", "luxury watches",
     "cash loan", "inheritance funds", "slimming formula", "gift voucher", "jackpot winnings"),
    ("now, no prescription needed!", "before this offer expires!", "and earn thousands weekly!",
     "with one click, dear winner!", "at ninety percent discount!", "by sending bank details!"),
)
HAM = (
    ("I reviewed", "We discussed", "Maria updated", "Could you check", "Tom rewrote",
     "Thanks for sharing", "They postponed", "Priya asked about"),
    ("the draft", "our quarterly", "yesterday's", "the revised", "that older", "the team's"),
    ("meeting agenda", "budget figures", "release notes", "migration plan", "test results",
     "seminar slides", "holiday rota", "design sketch", "lab report", "patch series"),
    ("after lunch on Tuesday.", "and left a few comments.", "because the build broke.",
     "for Thursday's workshop.", "while Anna was away.", "as we agreed in the office."),
)
NEWSLETTER = (
    ("Prune", "Mulch", "Water", "Sow", "Repot", "Harvest"),
    ("climbing", "dwarf", "hardy", "fragrant", "variegated"),
    ("roses", "dahlias", "tomatoes", "ferns", "tulips", "clematis"),
    ("under glass.", "beside sunny walls.", "when frost ends.", "using peat-free compost."),
)


def message(body, subject="Hello", sender="alice@example.net", to=RECIPIENT, seed=0, headers=()):
    """A plain message with LF line ends. `headers` are whole lines, put first."""
    lines = [*headers, f"From: {sender}", f"To: {to}", f"Subject: {subject}",
             f"Date: {formatdate(1_700_000_000 + 3600 * seed)}",
             f"Message-ID: <{seed}.{sender}>", "Content-Type: text/plain; charset=utf-8", "", body]
    return "\n".join(lines).encode()


def _compose(columns, senders, seed, fields):
    chance = random.Random(f"{senders} {seed}")
    subject, *body = (" ".join(map(chance.choice, columns)) for _ in range(chance.randint(7, 12)))
    fields = {"subject": subject, "sender": chance.choice(senders), **fields}
    return message("\n".join(body) + "\n", seed=seed, **fields)


def spam(seed, **fields):
    """`fields` are those of `message`, as for `ham` and `newsletter`."""
    senders = ["winner@prizes.example", "sales@deals.example", "promo@offers.example"]
    return _compose(SPAM, senders, seed, fields)


def ham(seed, **fields):
    senders = ["maria@example.org", "tom@example.net", "priya@example.com"]
    return _compose(HAM, senders, seed, fields)


def newsletter(seed, **fields):
    return _compose(NEWSLETTER, ["news@garden.example"], seed, fields)


def near_copy(original):
    """Another message: a new Message-ID, and one more line."""
    return original.replace(b"Message-ID: <", b"Message-ID: <again.", 1) + b"Reference 58213\n"


def mbox(messages):
    separator = b"From sender@example.net Tue Nov 14 22:13:20 2023\n"
    return b"".join(separator + m.replace(b"\nFrom ", b"\n>From ") + b"\n" for m in messages)


def write_folder(folder, messages):
    """One file for each message, named in order. Returns the paths."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number, content in enumerate(messages):
        paths.append(folder / f"{number:06}.eml")
        paths[-1].write_bytes(content)
    return paths
