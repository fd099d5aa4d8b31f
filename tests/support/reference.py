"""What the ledger should hold, worked out in the simplest way."""

from . import mail
from .control import exported


class Reference:
    """Each model is a dict from message to label, oldest report first."""

    def __init__(self, limit):
        self.limit = limit
        self.models = {}

    def apply(self, command, user, message):
        """Returns the result that the daemon should give."""
        reports = self.models.setdefault(user, {})
        known = reports.get(message)
        reports.pop(message, None)
        if command == "forget":
            return "forgotten" if known else "unknown"
        reports[message] = command
        if len(reports) > self.limit:
            commoner = max(("spam", "ham"), key=list(reports.values()).count)
            del reports[next(old for old, label in reports.items() if label == commoner)]
        if known == command:
            return "unchanged"
        return "relabelled" if known else "learned"

    def ledger(self):
        return {user: list(reports.items()) for user, reports in self.models.items() if reports}


def model_fields(user):
    """For a request. As in an export, the site's model is None."""
    return {"site": True} if user is None else {"user": user}


def oldest_first(reports):
    return sorted(reports, key=lambda report: report["reported"])


def learn_digests(daemon, messages):
    """Each message's place in the list by its digest, found by reporting them once."""
    daemon.cli("ham", "-u", "digests", stdin=mail.mbox(messages))
    reports = oldest_first(exported(daemon, "-u", "digests"))
    assert len(reports) == len(messages)
    daemon.cli("reset", "-u", "digests", "--yes")
    return {report["digest"]: place for place, report in enumerate(reports)}


def ledger_of(daemon, digests):
    """In the form of Reference.ledger."""
    ledger = {}
    for report in oldest_first(exported(daemon)):
        ledger.setdefault(report["user"], []).append((digests[report["digest"]], report["label"]))
    return ledger
