"""A peer that is simple and hard to beat: online logistic regression on runs of four bytes.

The method is that of Cormack's entry in the TREC 2007 spam track.
"""

import math

from accuracy_scores import Scores
from speed_mail import Message

BYTES_READ = 3500
LEARNING_RATE = 0.01


def fourgram_scores(messages: list[Message]) -> Scores:
    """Each message is scored and then learned."""
    weights: dict[bytes, float] = {}
    rows = []
    for message in messages:
        start = message.content[:BYTES_READ]
        runs = {start[at:at + 4] for at in range(len(start) - 3)}
        log_odds = math.fsum(weights.get(run, 0) for run in runs)
        rows.append((message.label, "spam" if log_odds > 0 else "ham", log_odds))
        probability = (1 + math.tanh(log_odds / 2)) / 2
        step = LEARNING_RATE * ((message.label == "spam") - probability)
        for run in runs:
            weights[run] = weights.get(run, 0) + step
    return Scores(rows)
