"""The scores of one run, and the rates that follow from them. Rates are in percent."""

from bisect import bisect_left, bisect_right


class Scores:
    def __init__(self, rows: list[tuple[str, str, float]]) -> None:
        """Each row is a message's label, verdict and log-odds."""
        self.rows = rows
        self.ham = sorted(score for label, _, score in rows if label == "ham")
        self.spam = sorted(score for label, _, score in rows if label == "spam")

    def rates(self) -> tuple[str, str, str]:
        """1-ROCA, ham flagged and spam missed. Unsure mail is delivered."""
        below = sum(bisect_left(self.ham, score) + bisect_right(self.ham, score)
                    for score in self.spam) / 2
        errors = [label for label, verdict, _ in self.rows
                  if (verdict == "spam") != (label == "spam")]
        return (f"{100 * (1 - below / len(self.ham) / len(self.spam)):.4f}",
                f"{100 * errors.count('ham') / len(self.ham):.2f}",
                f"{100 * errors.count('spam') / len(self.spam):.1f}")

    def curve(self) -> list[tuple[float, float]]:
        """Ham flagged and spam missed, as the threshold falls to each ham's score in turn."""
        return [(100 * flagged / len(self.ham),
                 100 * bisect_right(self.spam, score) / len(self.spam))
                for flagged, score in enumerate(reversed(self.ham))]
