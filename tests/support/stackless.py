"""The real commands in this process, on an agent and a store that do as a function says, with no processes."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

from typer.testing import CliRunner

from lukre_lab.assembly import Assembly
from lukre_lab.cli.app import app
from lukre_lab.common.pricing import Usage
from lukre_lab.errors import LabError
from lukre_lab.hermes.agent import HermesAgent
from lukre_lab.models.refusals import RunStopped
from lukre_lab.run.agent import AgentInfo, Response
from lukre_lab.run.pool import Subject
from lukre_lab.stack.stack import Stack
from lukre_lab.stack.store import NoStore
from lukre_lab.suite.loading import load_cases
from tests.support.lab import Done, Lab
from tests.support.stored_runs import USAGE, make_trial


@dataclass
class Goes:
    """`how` is pass, fail, error, or stop for the spend cap."""

    how: str = "pass"
    usage: Usage = USAGE
    seconds: float = 1


class MemoryStore(NoStore):
    def __init__(self, config):
        super().__init__(config)
        self.rows = {}

    async def read(self, household):
        return self.rows.get(next(iter(household.senders.values())), {})


class MemoryStack(Stack):
    async def _reserve(self):
        self.store = MemoryStore(self.workspace.config)

    async def start(self):
        pass


class ToldAgent(HermesAgent):
    """It has the workspace's profile, and never starts Hermes."""

    has_changed = False

    def __init__(self, workspace, lab):
        super().__init__(workspace, launchers=None)
        self._lab, self._cases = lab, {case.id: case for case in load_cases(workspace)}
        self.info = AgentInfo(self.files["SOUL.md"], "{SOUL.md}", "", {"create_transaction": {}})

    def install(self, progress):
        pass

    @asynccontextmanager
    async def start(self, stack, relay, trials_at_once):
        self._store, self._relay = stack.store, relay
        yield self

    async def send(self, message, log, staging):
        case, repeat = log.trial
        goes = self._lab.agent(case, repeat)
        goes = Goes(goes) if isinstance(goes, str) else goes
        if goes.how == "stop":
            raise RunStopped("the spend cap was reached")
        self._lab.played.append(case)
        if goes.how == "error":
            return Response("", error="HTTP 500")
        stored = {"category": "groceries"} | ({"amount": "1.00"} if goes.how == "fail" else {})
        [turn] = make_trial(self._cases[case], repeat, stored=stored).transcript.turns
        for call in turn.model_calls:
            call.usage, call.cost, call.seconds = goes.usage, self._relay.endpoint.cost_of(goes.usage), goes.seconds
            self._relay._provider._budget.charge(self._relay.endpoint, call, 0)
        log.calls += turn.model_calls
        self._store.rows[message.sender] = turn.rows
        return Response(turn.reply, turn.tool_calls)


class StacklessLab(Lab):
    def __init__(self, root, cases, monkeypatch, **options):
        super().__init__(root, cases, **options)
        self.played = []
        monkeypatch.chdir(self.root)
        monkeypatch.setattr(
            Assembly, "subject", lambda _, at, kind, profile=None: Subject(at, ToldAgent(at, self), MemoryStack)
        )

    def __call__(self, *arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)))
        if isinstance(result.exception, LabError):
            return Done(2, result.stdout, str(result.exception))
        assert not result.exception or isinstance(result.exception, SystemExit), repr(result.exception)
        return Done(result.exit_code, result.stdout, result.stderr)

    def run(self, *arguments, agent=lambda case, repeat: "pass", out="out", name="gpt-5-mini"):
        self.agent, self.played = agent, []
        where = () if "--resume" in arguments else ("--model", name, "--out", out)
        return self("run", "--base-url", "http://127.0.0.1:9/v1", "--no-push", *where, *arguments)
