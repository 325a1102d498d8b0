"""A run as Langfuse experiments. One shows a single trace a case, so each repeat is its own."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import count

from lukre_lab.common.otlp.spans import trace_id_of
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.trial import Trial

ENVIRONMENT = "lab"


@dataclass(frozen=True)
class Experiment:
    id: str
    name: str
    retry: bool  # it holds the gate's retries, which are in no rate
    trials: list[Trial] = field(default_factory=list)


def experiments_of(stored: StoredRun) -> list[Experiment]:
    run = stored.run
    found: dict[tuple[bool, int], Experiment] = {}
    retries: Counter[str] = Counter()
    numbers = {(trial.case, trial.repeat) for trial in stored.trials if not trial.retry}
    for trial in stored.trials:
        retries[trial.case] += trial.retry
        number = retries[trial.case] if trial.retry else trial.repeat
        if not trial.retry and number > run.options.repeat:  # it took the place of an error
            number = next(free for free in count(1) if (trial.case, free) not in numbers)
            numbers.add((trial.case, number))
        if (key := (trial.retry, number)) not in found:
            name = " ".join(dict.fromkeys([stored.folder.path.resolve().name, run.id, run.model]))
            if trial.retry or number > 1 or run.options.repeat > 1:
                name += f" ({'gate retry' if trial.retry else 'repeat'} {number})"
            found[key] = Experiment(trace_id_of("experiment", run.id, *key), name, trial.retry)
        found[key].trials.append(trial)
    return [found[key] for key in sorted(found)]
