"""`lab judges calibrate` scores judges on labelled replies, and stores the scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial

from lukre_lab.common.text import counted
from lukre_lab.concurrency import run_blocking, side_by_side
from lukre_lab.errors import InputError, Interrupted
from lukre_lab.judges.calibration import score, store_calibration
from lukre_lab.judges.panel import NAME_A_MODEL, Panel
from lukre_lab.judges.questions import about_example
from lukre_lab.judges.rubrics import FOLDER, Labelled, Rubric, load_rubrics
from lukre_lab.models.budget import Budget
from lukre_lab.models.catalog import Models
from lukre_lab.models.endpoint import JUDGE_KEY_VARIABLE
from lukre_lab.models.provider import Provider
from lukre_lab.progress import Progress
from lukre_lab.results.record import Spend
from lukre_lab.results.trial import Calibration, Opinion
from lukre_lab.suite.problems import unknown
from lukre_lab.suite.workspace import Workspace

CALLS_AT_ONCE = 16


@dataclass(frozen=True)
class Calibrated:
    """This is one judge's calibration, with the examples that it got wrong."""

    calibration: Calibration
    misses: list[tuple[Labelled, Opinion]]  # where the judge erred or disagreed with the label


@dataclass
class CalibrateResult:
    """This is the result of `lab judges calibrate`."""

    model: str
    judges: dict[str, Calibrated] = field(default_factory=dict)  # those that finished, and were stored
    spend: Spend = field(default_factory=Spend)
    stopped_because: str | None = None
    interrupted: bool = False


def calibrate_judges(
    workspace: Workspace,
    models: Models,
    names: Sequence[str],
    judge_model: str | None,
    base_url: str | None,
    max_cost: Decimal | None,
    progress: Progress,
) -> CalibrateResult:
    config = workspace.config
    rubrics = _choose(load_rubrics(workspace.root), names, progress)
    if not (model := judge_model or config.judge_model):
        raise InputError(f"There is no judge model: {NAME_A_MODEL}.")
    panel = Panel(workspace, rubrics, models.prepare_beside(model, base_url, None, JUDGE_KEY_VARIABLE))
    limits = config.limits.model_copy(update={"max_cost": max_cost or config.limits.max_cost})
    result = CalibrateResult(panel.endpoint.label)

    budgets: list[Budget] = []

    async def judge(provider: Provider, rubric: Rubric, labelled: Labelled) -> Opinion:
        opinion = await panel.opinion(provider, rubric, about_example(rubric, labelled.example))
        progress.step(opinion.outcome, panel.spend)
        return opinion

    async def measure() -> None:
        async with models.serving(limits, Spend(), 1 if panel.endpoint.own_hardware else CALLS_AT_ONCE) as providers:
            provider = await providers.get(panel.endpoint)
            budgets.append(providers.budget)
            for name, rubric in rubrics.items():
                examples = rubric.examples
                progress.working(f"{name}: {counted(len(examples), 'example')} on {result.model}", len(examples))
                opinions = await side_by_side(examples, partial(judge, provider, rubric))
                if panel.stopped_because:
                    return
                answers = list(zip(examples, opinions, strict=True))
                calibration = score((labelled.good, opinion.outcome) for labelled, opinion in answers)
                store_calibration(workspace.root, rubric, result.model, calibration)
                misses = [(one, said) for one, said in answers if said.outcome != ("pass" if one.good else "fail")]
                result.judges[name] = Calibrated(calibration, misses)

    try:
        run_blocking(measure(), lambda: progress.stop_requested)
    except KeyboardInterrupt:
        result.interrupted = True
    result.spend, result.stopped_because = sum((budget.spend for budget in budgets), Spend()), panel.stopped_because
    if result.interrupted:
        raise Interrupted(result)
    return result


def _choose(rubrics: dict[str, Rubric], names: Sequence[str], progress: Progress) -> dict[str, Rubric]:
    chosen = {}
    for name in names or rubrics:
        if name not in rubrics:
            raise InputError(f"{FOLDER}/: {unknown('judge', name, rubrics)}")
        lacking = f"{name} needs good and bad replies in {FOLDER}/{name}.examples.yaml."
        if {labelled.good for labelled in rubrics[name].examples} == {True, False}:
            chosen[name] = rubrics[name]
        elif names:
            raise InputError(lacking)
        else:
            progress.note(f"Left uncalibrated: {lacking}")
    if not chosen:
        raise InputError(f"There is no rubric with labelled examples in {FOLDER}/.")
    return chosen
