"""This module notices a server that queues calls, where another would refuse them. Its queue would count as wait."""

from collections import defaultdict, deque
from math import exp, inf, log, log2
from statistics import fmean

KEPT = 12  # answers at each width
SUSPICION, EVIDENCE = 3.0, 20.0  # twice the log of the odds for a queue
NOISE = 0.01  # the least variance that is assumed, so that a few milliseconds are no queue
UNNOTICED_SECONDS = 0.1


class QueueDetector:
    """Answers vary in length. But only with a queue does their time grow in step with the calls in flight."""

    def __init__(self) -> None:
        self._answers: dict[int, deque[tuple[float, float]]] = defaultdict(lambda: deque(maxlen=KEPT))
        self.suspects = False
        self.capacity: int | None = None  # how many calls the server works on at once, if that shows

    def record(self, among: int, seconds: float) -> None:
        self._answers[round(2 * log2(among))].append((log(among), log(seconds + UNNOTICED_SECONDS)))
        answers = [answer for kept in self._answers.values() for answer in kept]

        def variance(capacity: float) -> float:
            unqueued = [took - max(width - capacity, 0) for width, took in answers]
            mean = fmean(unqueued)
            return NOISE + fmean([(took - mean) ** 2 for took in unqueued])

        variances = {width: variance(width) for width in {kept[-1][0] for kept in self._answers.values()}}
        best = min(variances, key=variances.__getitem__)
        evidence = len(answers) * log(variance(inf) / variances[best])
        self.suspects, self.capacity = evidence > SUSPICION, round(exp(best)) if evidence > EVIDENCE else None
