"""`lab judges calibrate`: scores judges on labelled replies, and stores the scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text import counted
from lukre_lab.grading.judges.calibration import score, store_calibration
from lukre_lab.grading.judges.questions import about_example
from lukre_lab.grading.judges.rubrics import FOLDER, Labelled, Rubric, load_rubrics
from lukre_lab.relay.budget import Budget
from lukre_lab.relay.provider import Provider
from lukre_lab.results.opinion import Calibration, Opinion
from lukre_lab.results.run import Spend
from lukre_lab.suite.faults import unknown
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.interruption import run_interruptibly
from lukre_lab.workflows.judging import NAME_A_MODEL, Judging, side_by_side
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.models import Models

CALLS_AT_ONCE = 16


@dataclass(frozen=True)
class CalibrateOptions:
    names: Sequence[str] = ()
    judge_model: str | None = None
    base_url: str | None = None
    max_cost: Decimal | None = None


@dataclass(frozen=True)
class Calibrated:
    calibration: Calibration
    misses: list[tuple[Labelled, Opinion]]  # where the judge erred or disagreed with the label


@dataclass
class CalibrateResult:
    model: str
    judges: dict[str, Calibrated] = field(default_factory=dict)  # those that finished, and were stored
    spend: Spend = field(default_factory=Spend)
    stopped_because: str | None = None
    interrupted: bool = False


def calibrate_judges(workspace: Workspace, options: CalibrateOptions, listener: Listener) -> CalibrateResult:
    config = workspace.config
    rubrics = _choose(load_rubrics(workspace.root), options.names, listener)
    if not (model := options.judge_model or config.judge_model):
        raise SetupError(f"There is no judge model: {NAME_A_MODEL}.")
    models = Models(workspace, listener)
    judging = Judging(workspace, rubrics, models.prepare_judge(model, options.base_url, None))
    limits = config.limits.model_copy(update={"max_cost": options.max_cost or config.limits.max_cost})
    result = CalibrateResult(judging.endpoint.label)

    budgets: list[Budget] = []

    async def judge(provider: Provider, rubric: Rubric, labelled: Labelled) -> Opinion:
        opinion = await judging.opinion(provider, rubric, about_example(rubric, labelled.example))
        listener.step(opinion.outcome, judging.spend)
        return opinion

    async def measure() -> None:
        async with models.serving(limits, Spend(), 1 if judging.endpoint.own_hardware else CALLS_AT_ONCE) as providers:
            provider = await providers.get(judging.endpoint)
            budgets.append(providers.budget)
            for name, rubric in rubrics.items():
                examples = rubric.examples
                listener.working(f"{name}: {counted(len(examples), 'example')} on {result.model}", len(examples))
                opinions = await side_by_side(judge(provider, rubric, labelled) for labelled in examples)
                if judging.stopped_because:
                    return
                answers = list(zip(examples, opinions, strict=True))
                calibration = score((labelled.good, opinion.outcome) for labelled, opinion in answers)
                store_calibration(workspace.root, rubric, result.model, calibration)
                misses = [(one, said) for one, said in answers if said.outcome != ("pass" if one.good else "fail")]
                result.judges[name] = Calibrated(calibration, misses)

    try:
        run_interruptibly(measure())
    except KeyboardInterrupt:
        result.interrupted = True
    result.spend, result.stopped_because = sum((budget.spend for budget in budgets), Spend()), judging.stopped_because
    return result


def _choose(rubrics: dict[str, Rubric], names: Sequence[str], listener: Listener) -> dict[str, Rubric]:
    chosen = {}
    for name in names or rubrics:
        if name not in rubrics:
            raise SetupError(f"{FOLDER}/: {unknown('judge', name, rubrics)}")
        lacking = f"{name} needs good and bad replies in {FOLDER}/{name}.examples.yaml."
        if {labelled.good for labelled in rubrics[name].examples} == {True, False}:
            chosen[name] = rubrics[name]
        elif names:
            raise SetupError(lacking)
        else:
            listener.note(f"Left uncalibrated: {lacking}")
    if not chosen:
        raise SetupError(f"There is no rubric with labelled examples in {FOLDER}/.")
    return chosen
