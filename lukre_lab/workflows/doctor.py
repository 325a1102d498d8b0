"""`lab doctor`: what is missing, and how to mend it."""

import asyncio
import platform
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import psycopg

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text import counted
from lukre_lab.grading.loading import load_graders
from lukre_lab.langfuse.connection import connect
from lukre_lab.relay.access import prove_access
from lukre_lab.relay.endpoint import Endpoint
from lukre_lab.results.run import RunOptions, Spend
from lukre_lab.stack.environments import ensure_environment, environment_folder
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Supervisor
from lukre_lab.suite.config import Config, Limits
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.workspace import Workspace, current_workspace
from lukre_lab.workflows.agent import hermes_executable, profile_of
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.models import LOCAL, Models

MEND_WORKSPACE = "Correct the file named above. `lab init DIR` writes a working example to compare with."
MEND_POSTGRES = "Set TMPDIR to a folder with free space that every account may enter, or reinstall the lab."
MEND_MODEL = "Models are named in lab.toml, and keys go in .env. `lab run --model local` needs neither."


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["ok", "optional", "broken"]  # only `broken` stops `lab run`
    detail: str
    mend: str | None = None


def examine(options: RunOptions, listener: Listener) -> Iterator[Finding]:
    yield _finding("Python", _python, "Use Linux or macOS; on Windows, WSL.")
    workspace = None
    try:
        workspace = current_workspace()
    except SetupError as error:
        yield Finding("Workspace", "broken", str(error), MEND_WORKSPACE)
    if workspace:
        yield _finding("Workspace", partial(_contents, workspace), MEND_WORKSPACE)
        yield _finding("Hermes", partial(_hermes, workspace, listener), _mend_hermes(workspace.config))
    yield _finding("PostgreSQL", _postgres, MEND_POSTGRES)
    yield _finding("Docker", _docker, "Only --stack docker needs it.", needed=False)
    if workspace:
        yield from _models(workspace, options, listener)
    pushes = bool(workspace and workspace.config.langfuse.dataset)
    yield _finding("Langfuse", _langfuse, "Correct the LANGFUSE_ variables, or run with --no-push.", needed=pushes)


def _finding(subject: str, probe: Callable[[], str], mend: str, needed: bool = True) -> Finding:
    try:
        return Finding(subject, "ok", probe())
    except (SetupError, OSError, psycopg.Error) as error:
        return Finding(subject, "broken" if needed else "optional", str(error), mend)


def _python() -> str:
    """Installers refuse too old a Python, which leaves the system to check."""
    if platform.system() not in ("Linux", "Darwin"):
        raise SetupError(f"The lab does not run on {platform.system()}.")
    return f"{platform.python_version()} on {platform.system()} {platform.machine()}"


def _contents(workspace: Workspace) -> str:
    profile_of(workspace)
    load_graders(workspace)
    return f"{counted(len(load_cases(workspace, [])), 'case')} in {workspace.root}"


def _hermes(workspace: Workspace, listener: Listener) -> str:
    if workspace.config.hermes.executable:
        return f"found at {hermes_executable(workspace, listener)}; `lab check` tries it"
    # Not `hermes --version`, which looks for updates on the network.
    python = ensure_environment("hermes", listener.note) / "python"
    code = "import hermes_cli, importlib.metadata as m; print(m.version('hermes-agent'))"
    done = subprocess.run([python, "-I", "-c", code], capture_output=True, text=True)
    if done.returncode:
        raise SetupError("Its environment is damaged.")
    return f"{done.stdout.strip()}, in an environment of its own"


def _mend_hermes(config: Config) -> str:
    if config.hermes.executable:
        return "Correct hermes.executable, or remove it to use the pinned Hermes."
    return f"Delete {environment_folder('hermes')} and try again, with PyPI in reach."


def _postgres() -> str:
    with Supervisor() as supervisor:
        server = Postgres(supervisor)
        asyncio.run(server.start())
        with psycopg.connect(server.url()) as connection:
            return f"{connection.info.parameter_status('server_version')} started and answered"


def _docker() -> str:
    from lukre_lab.stack.docker.engine import engine_version

    return f"engine {engine_version()}"


def _models(workspace: Workspace, options: RunOptions, listener: Listener) -> Iterator[Finding]:
    config, models = workspace.config, Models(workspace, listener)

    def finding(subject: str, name: str, prepare: Callable[[str], Endpoint], *, needed: bool = True) -> Finding:
        model = config.models.get(name, name)
        if model.partition(":")[0] == LOCAL:
            return Finding(subject, "ok", f"{model} needs no key")
        return _finding(subject, lambda: asyncio.run(_access(models, prepare(name))), MEND_MODEL, needed)

    yield finding("Model", options.model or config.model or LOCAL, lambda name: models.prepare(name, options.base_url))
    if judge := options.judge_model or config.judge_model:
        yield finding(
            "Judges", judge, lambda name: models.prepare_judge(name, options.judge_base_url, options.base_url)
        )
    if not (options.model or config.model):
        for alias in config.models:
            yield finding(f"Model {alias}", alias, models.prepare, needed=False)


async def _access(models: Models, endpoint: Endpoint) -> str:
    async with models.serving(Limits(), Spend(), 1) as providers:
        return f"{endpoint.label}: {await prove_access(await providers.get(endpoint))}"


def _langfuse() -> str:
    connection = connect()
    return f"{connection.destination.base_url} accepts the keys" if connection else "not configured, so nothing is sent"
