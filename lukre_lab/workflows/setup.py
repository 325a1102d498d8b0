"""All that a run needs, checked before anything starts."""

from dataclasses import dataclass

from lukre_lab.common.errors import SetupError
from lukre_lab.common.pricing import Usage
from lukre_lab.grading.loading import Graders, load_graders
from lukre_lab.relay.endpoint import Endpoint
from lukre_lab.relay.replay import Replay
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.run import RunOptions
from lukre_lab.stack.plan import Agent
from lukre_lab.stats.judge_gate import why_judge_cannot_gate
from lukre_lab.suite.case import Case
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.agent import prepare_agent, profile_of
from lukre_lab.workflows.baseline import aligned, load_baseline, suite_ids
from lukre_lab.workflows.judging import Judging, prepare_judging
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.models import LOCAL, Models


@dataclass(frozen=True)
class Setup:
    options: RunOptions
    agent: Agent
    graders: Graders
    models: Models
    endpoint: Endpoint
    judging: Judging | None
    baseline: StoredRun | None
    suite: set[str]  # the ids of the workspace's cases, where a gated run takes only some
    replay: Replay | None


def set_up(workspace: Workspace, options: RunOptions, cases: list[Case], listener: Listener) -> Setup:
    profile, graders = profile_of(workspace), load_graders(workspace)
    models = Models(workspace, listener)
    endpoint = models.prepare(options.model or workspace.config.model or LOCAL, options.base_url)
    judging = None
    if options.judges:
        judging = prepare_judging(workspace, models, options, listener)
    if options.max_cost:
        require_prices([endpoint, judging.endpoint] if judging else [endpoint])
    suite: set[str] = set()
    if baseline := load_baseline(workspace, options, endpoint.label):
        for name in workspace.config.gate.judges:
            if obstacle := why_judge_cannot_gate(name, judging.records if judging else {}, baseline):
                raise SetupError(obstacle)
        suite = suite_ids(workspace, options, baseline)
        baseline = aligned(baseline, workspace, cases, graders, suite)
    replay = _replay(workspace, options)
    agent = prepare_agent(workspace, profile, options.stack == "docker", listener)
    return Setup(options, agent, graders, models, endpoint, judging, baseline, suite, replay)


def require_prices(endpoints: list[Endpoint]) -> None:
    for endpoint in endpoints:
        if not (endpoint.own_hardware or endpoint.is_openrouter) and endpoint.cost_of(Usage()) is None:
            raise SetupError(
                f"--max-cost cannot be kept: {endpoint.label} has no known price. Give it one in lab.toml, "
                f'under [prices."{endpoint.label}"], or leave --max-cost out to cap tokens instead.'
            )


def _replay(workspace: Workspace, options: RunOptions) -> Replay | None:
    if options.replay is None:
        return None
    if not (replay := Replay(RunFolder.find(str(workspace.root / options.replay), workspace.reports).load())):
        raise SetupError(f"{options.replay} holds no answers to replay. A saved baseline keeps none.")
    return replay
