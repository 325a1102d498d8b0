"""This module prices a mean turn and its parts, with a cold cache and with a warm one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from lukre_lab.common.pricing import Usage
from lukre_lab.common.tools import plain_tool_name
from lukre_lab.models.endpoint import Endpoint
from lukre_lab.results.transcript import ModelCall
from lukre_lab.results.trial import Trial
from lukre_lab.results.trimming import Expense, TurnCost

BYTES_A_TOKEN = 4  # where the provider counted none
LISTED = 3
Share = tuple[ModelCall, float]  # a call, and how much of it counts


class TurnCosts:
    """These are the costs in some trials. Each case counts alike, however many trials it has."""

    def __init__(self, trials: Iterable[Trial], endpoint: Endpoint) -> None:
        self._trials = [trial for trial in trials if trial.outcome != "error" and not trial.retry]
        repeats = Counter(trial.case for trial in self._trials)
        turns = sum(len(trial.transcript.exchanges) / repeats[trial.case] for trial in self._trials) or 1
        self._weights, self._endpoint = {case: 1 / count / turns for case, count in repeats.items()}, endpoint
        self._calls = [(call, self._weights[t.case]) for t in self._trials for call in t.transcript.model_calls]
        self.calls = sum(weight for _, weight in self._calls)
        self.whole = self._of(self._calls)

    def tokens_a_byte(self, fixed_bytes: int) -> float:
        """Providers count only a whole call. The shortest is nearly all fixed parts, so it gives their rate."""
        counts = [call.usage.input for call, _ in self._calls if call.usage.input and not call.auxiliary]
        return min(counts) / fixed_bytes if counts else 1 / BYTES_A_TOKEN

    def of_fixed_part(self, tokens: float) -> TurnCost:
        share = tokens * self.calls / (self._input.tokens or 1)
        cold, cached = (
            None if d is None else round(d * Decimal(share), 9) for d in (self._input.cold, self._input.cached)
        )
        return TurnCost(tokens=tokens * self.calls, cold=cold, cached=cached)

    def results(self) -> list[Expense]:
        """A result is paid for again in each later call of its chat."""
        shares: dict[str, list[Share]] = defaultdict(list)
        for call, weight in self._calls:
            sizes = call.request.sizes if call.request else {}
            for part in (part for part in sizes if part.startswith("result: ")):
                shares[part.removeprefix("result: ")].append((call, weight * sizes[part] / sum(sizes.values())))
        return _costliest({name: self._of(each, with_output=False) for name, each in shares.items()})

    def round_trips(self) -> list[Expense]:
        """Each is named after the tools that made it necessary."""
        shares: dict[str, list[Share]] = defaultdict(list)
        for trial in self._trials:
            for asking, call in (pair for turn in trial.transcript.turns for pair in pairwise(turn.model_calls)):
                if asking.tools:
                    tools = " and ".join(sorted(set(map(plain_tool_name, asking.tools))))
                    shares[tools].append((call, self._weights[trial.case]))
        return _costliest({name: self._of(each) for name, each in shares.items()})

    @cached_property
    def _input(self) -> TurnCost:
        return self._of(self._calls, with_output=False)

    def _of(self, shares: Sequence[Share], *, with_output: bool = True) -> TurnCost:
        sizes: dict[tuple[int, int], float] = defaultdict(float)
        for call, weight in shares:
            sizes[call.usage.input, call.usage.output * with_output] += weight

        def dollars(bucket: str) -> Decimal | None:
            costs = [(self._endpoint.cost_of(Usage(**{bucket: i}, output=o)), w) for (i, o), w in sizes.items()]
            if not any(map(sum, sizes)) or not all(cost for cost, _ in costs):
                return None
            return round(sum((cost.total * Decimal(weight) for cost, weight in costs if cost), Decimal(0)), 9)

        tokens = sum(sum(size) * weight for size, weight in sizes.items())
        return TurnCost(tokens=tokens, cold=dollars("fresh_input"), cached=dollars("cached_input"))


def difference(before: TurnCost, after: TurnCost) -> TurnCost:
    pairs = ((before.cold, after.cold), (before.cached, after.cached))
    cold, cached = (None if old is None or new is None else old - new for old, new in pairs)
    return TurnCost(tokens=before.tokens - after.tokens, cold=cold, cached=cached)


def _costliest(costs: dict[str, TurnCost]) -> list[Expense]:
    ranked = sorted(costs, key=lambda name: -costs[name].tokens)
    return [Expense(name=name, price=costs[name]) for name in ranked[:LISTED]]
