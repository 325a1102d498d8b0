"""The real commands in this process, with the stack replaced by a function that says how each trial goes."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from types import SimpleNamespace

from typer.testing import CliRunner

from lukre_lab.cli.app import app
from lukre_lab.common.errors import SetupError
from lukre_lab.common.pricing import Usage
from lukre_lab.relay.errors import RunStopped
from lukre_lab.results.folder import RunFolder
from lukre_lab.results.transcript import Transcript
from lukre_lab.runner.player import Played
from tests.support.lab import Done, Lab
from tests.support.stored_runs import USAGE, make_trial

TOOLS = {"create_transaction": {}}


@dataclass
class Goes:
    """`how` is pass, fail, error, or stop for the spend cap."""

    how: str = "pass"
    usage: Usage = USAGE
    seconds: float = 1


class StacklessLab(Lab):
    def __init__(self, root, cases, monkeypatch, **options):
        super().__init__(root, cases, **options)
        self.played = []
        monkeypatch.chdir(self.root)
        monkeypatch.setattr("lukre_lab.workflows.measuring.running_rig", self._rig)
        monkeypatch.setattr("lukre_lab.workflows.agent.hermes_executable", lambda *_: self.root)
        monkeypatch.setattr(RunFolder, "claim", lambda self: None)  # its lock lasts until the process ends

    def __call__(self, *arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)))
        if isinstance(result.exception, SetupError):
            return Done(2, result.stdout, str(result.exception))
        assert not result.exception or isinstance(result.exception, SystemExit), repr(result.exception)
        return Done(result.exit_code, result.stdout, result.stderr)

    def run(self, *arguments, agent=lambda case, repeat: "pass", out="out", name="gpt-5-mini"):
        self.agent, self.played = agent, []
        where = () if "--resume" in arguments else ("--model", name, "--out", out)
        return self("run", "--base-url", "http://127.0.0.1:9/v1", "--no-push", *where, *arguments)

    @asynccontextmanager
    async def _rig(self, agent, relay, *_):
        async def play(case, repeat):
            goes = self.agent(case.id, repeat)
            goes = Goes(goes) if isinstance(goes, str) else goes
            if goes.how == "stop":
                raise RunStopped("the spend cap was reached")
            self.played.append(case.id)
            if goes.how == "error":
                return Played(Transcript(today=case.today, rows={}), "HTTP 500")
            stored = {"category": "groceries"} | ({"amount": "1.00"} if goes.how == "fail" else {})
            transcript = make_trial(case, repeat, stored=stored).transcript
            for call in transcript.model_calls:
                call.usage, call.cost, call.seconds = goes.usage, relay.endpoint.cost_of(goes.usage), goes.seconds
                relay._provider._budget.charge(relay.endpoint, call, 0)
            return Played(transcript)

        async def unless_halted(work):
            await work

        warmed = SimpleNamespace(
            tools=TOOLS, prompt="{SOUL.md}", instructions="", alterations=[], hermes_version="0", patches={}
        )
        yield SimpleNamespace(play=play, unless_halted=unless_halted, warmed=warmed, versions={})
