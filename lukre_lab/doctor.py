"""`lab doctor` says what is missing, and how to fix it."""

import platform
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

import psycopg

from lukre_lab.common.text import counted
from lukre_lab.concurrency import run_blocking
from lukre_lab.errors import LabError, StartupError
from lukre_lab.grading.graders import load_graders
from lukre_lab.langfuse.connection import connect
from lukre_lab.models.catalog import LOCAL, Models, prove_access
from lukre_lab.models.endpoint import JUDGE_KEY_VARIABLE, Endpoint
from lukre_lab.progress import Progress
from lukre_lab.results.record import RunOptions, Spend
from lukre_lab.run.agent import Agent
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Supervisor
from lukre_lab.suite.config import Config, Limits
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.workspace import Workspace

MEND_WORKSPACE = "Correct the file named above. `lab init DIR` writes a working example to compare with."
MEND_AGENT = "Correct hermes.executable, or remove it to have the pinned Hermes installed from PyPI."
MEND_POSTGRES = "Set TMPDIR to a folder with free space that every account may enter, or reinstall the lab."
MEND_MODEL = "Models are named in lab.toml, and keys go in .env. `lab run --model local` needs neither."


@dataclass(frozen=True)
class Finding:
    """A finding is the result of one check by `lab doctor`."""

    subject: str
    state: Literal["ok", "optional", "broken"]  # only `broken` stops `lab run`
    detail: str
    mend: str | None = None


def examine(
    load: Callable[[], tuple[Workspace, Agent, Models]], options: RunOptions, env: Mapping[str, str], progress: Progress
) -> Iterator[Finding]:
    yield _finding("Python", _python, "Use Linux or macOS; on Windows, WSL.")
    workspace = None
    try:
        workspace, agent, models = load()
    except LabError as error:
        yield Finding("Workspace", "broken", str(error), MEND_WORKSPACE)
    if workspace:
        yield _finding("Workspace", partial(_contents, workspace), MEND_WORKSPACE)
        yield _finding(agent.name.removeprefix("the ").capitalize(), partial(agent.examine, progress), MEND_AGENT)
    yield _finding("PostgreSQL", _postgres, MEND_POSTGRES)
    yield _finding("Docker", _docker, "Only --stack docker needs it.", needed=False)
    if workspace:
        yield from _models(workspace.config, models, options)
    pushes = bool(workspace and workspace.config.langfuse.dataset)
    advice = "Correct the LANGFUSE_ variables, or run with --no-push."
    yield _finding("Langfuse", partial(_langfuse, env), advice, needed=pushes)


def _finding(subject: str, probe: Callable[[], str], mend: str, needed: bool = True) -> Finding:
    try:
        return Finding(subject, "ok", probe())
    except (LabError, OSError, psycopg.Error) as error:
        return Finding(subject, "broken" if needed else "optional", str(error), mend)


def _python() -> str:
    """Installers refuse too old a Python, which leaves the system to check."""
    if platform.system() not in ("Linux", "Darwin"):
        raise StartupError(f"The lab does not run on {platform.system()}.")
    return f"{platform.python_version()} on {platform.system()} {platform.machine()}"


def _contents(workspace: Workspace) -> str:
    load_graders(workspace)
    return f"{counted(len(load_cases(workspace, [])), 'case')} in {workspace.root}"


def _postgres() -> str:
    with Supervisor() as supervisor:
        server = Postgres(supervisor)
        run_blocking(server.start())
        with psycopg.connect(server.url()) as connection:
            return f"{connection.info.parameter_status('server_version')} started and answered"


def _docker() -> str:
    from lukre_lab.stack.docker.engine import engine_version

    return f"engine {engine_version()}"


def _models(config: Config, models: Models, options: RunOptions) -> Iterator[Finding]:
    def finding(subject: str, name: str, prepare: Callable[[str], Endpoint], *, needed: bool = True) -> Finding:
        model = config.models.get(name, name)
        if model.partition(":")[0] == LOCAL:
            return Finding(subject, "ok", f"{model} needs no key")
        return _finding(subject, lambda: run_blocking(_access(models, prepare(name))), MEND_MODEL, needed)

    yield finding("Model", options.model or config.model or LOCAL, lambda name: models.prepare(name, options.base_url))
    if judge := options.judge_model or config.judge_model:
        yield finding(
            "Judges",
            judge,
            lambda name: models.prepare_beside(name, options.judge_base_url, options.base_url, JUDGE_KEY_VARIABLE),
        )
    if not (options.model or config.model):
        for alias in config.models:
            yield finding(f"Model {alias}", alias, models.prepare, needed=False)


async def _access(models: Models, endpoint: Endpoint) -> str:
    async with models.serving(Limits(), Spend(), 1) as providers:
        return f"{endpoint.label}: {await prove_access(await providers.get(endpoint))}"


def _langfuse(env: Mapping[str, str]) -> str:
    connection = connect(env)
    return f"{connection.destination.base_url} accepts the keys" if connection else "not configured, so nothing is sent"
