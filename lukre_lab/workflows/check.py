"""`lab check`: proves, with no model, that the cases and graders can tell right from wrong."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text import counted
from lukre_lab.common.tool_names import plain_tool_name
from lukre_lab.grading.claim_mutants import false_claims
from lukre_lab.grading.grade import grade
from lukre_lab.grading.loading import load_graders
from lukre_lab.grading.mutants import mutants_of
from lukre_lab.relay.endpoint import Endpoint
from lukre_lab.relay.server import Relay
from lukre_lab.results.blobs import Blobs
from lukre_lab.results.transcript import Transcript
from lukre_lab.results.trial import Outcome, Verdict, outcome_of
from lukre_lab.runner.player import Script
from lukre_lab.runner.rig import Rig, running_rig
from lukre_lab.runner.scripted_agents import always_writes_agent, do_nothing_agent, reference_agent
from lukre_lab.suite.case import Case
from lukre_lab.suite.faults import unknown
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.selection import select_cases
from lukre_lab.suite.tool_check import check_tool_names
from lukre_lab.suite.workspace import Workspace
from lukre_lab.workflows.agent import prepare_agent, profile_of
from lukre_lab.workflows.interruption import run_interruptibly
from lukre_lab.workflows.listener import Listener

CASES_AT_ONCE = 24
RESTRAINT = "restraint"


@dataclass(frozen=True, order=True)
class Problem:
    case: str
    what: str
    details: list[str] = field(default_factory=list)
    unmeasured: bool = False  # an error, which proves nothing either way


@dataclass
class CheckResult:
    cases: int
    without_reference: list[str] = field(default_factory=list)
    references_passed: int = 0
    trivial_agents_failed: int = 0
    mutants: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # kind -> fate -> count
    unchecked_text: Counter[str] = field(default_factory=Counter)  # table.column -> rows in which any text passes
    unchecked_claims: list[str] = field(default_factory=list)  # false claims on which `claims` abstained
    problems: list[Problem] = field(default_factory=list)
    foreign_writes: list[str] = field(default_factory=list)


def check_suite(
    workspace: Workspace,
    paths: Sequence[Path],
    tags: Sequence[str],
    keywords: Sequence[str],
    docker: bool,
    listener: Listener,
) -> CheckResult:
    cases = [case for case in select_cases(load_cases(workspace, paths), tags, keywords) if case.status != "draft"]
    checker = _Checker(workspace, cases, listener)
    agent = prepare_agent(workspace, profile_of(workspace), docker, listener)

    async def check() -> None:
        listener.working("Starting PostgreSQL, the service and Hermes")
        relay = Relay(Endpoint("scripted", "scripted"), None, Blobs(None), workspace.config.limits)
        async with running_rig(agent, relay, min(len(cases), CASES_AT_ONCE), checker.result.foreign_writes) as rig:
            check_tool_names(cases, rig.warmed.tools, workspace, paths)
            for name in workspace.config.check.write:
                if plain_tool_name(name) not in rig.warmed.tools:
                    raise SetupError(f"lab.toml: [check.write]: {unknown('tool', name, rig.warmed.tools)}")
            listener.working(f"Checking {counted(len(cases), 'case')}", len(cases))
            remaining = iter(cases)

            async def work() -> None:
                for case in remaining:
                    await checker.check(rig, case)

            await asyncio.gather(*(work() for _ in range(CASES_AT_ONCE)))

    run_interruptibly(check())
    checker.result.problems.sort()
    return checker.result


class _Checker:
    def __init__(self, workspace: Workspace, cases: Sequence[Case], listener: Listener) -> None:
        self._config, self._listener = workspace.config, listener
        self._graders = load_graders(workspace)
        self._instructions = profile_of(workspace).files["SOUL.md"]
        self.result = CheckResult(len(cases))

    async def check(self, rig: Rig, case: Case) -> None:
        if not (reference := reference_agent(case, rig.warmed)):
            self.result.without_reference.append(case.id)
        elif transcript := await self._play(rig, case, reference, "its reference", "pass"):
            self.result.references_passed += 1
            self._mutate(case, transcript)
        if RESTRAINT in case.tags:
            agent, script = "an agent that always writes", always_writes_agent(case, self._config, rig.warmed)
        else:
            agent, script = "an agent that does nothing", do_nothing_agent(case, self._config)
        if await self._play(rig, case, script, agent, "fail"):
            self.result.trivial_agents_failed += 1
        self._listener.step("fail" if any(problem.case == case.id for problem in self.result.problems) else "pass")

    async def _play(self, rig: Rig, case: Case, script: Script, agent: str, due: Outcome) -> Transcript | None:
        """The transcript, if the agent got the outcome that it should."""
        played = await rig.play(case, script=script)
        verdicts = [] if played.error else self._grade(case, played.transcript)
        if (outcome := outcome_of(verdicts)) == due:
            return played.transcript
        refused = [f"{c.name} returned {c.shown}" for t in played.transcript.turns for c in t.tool_calls if not c.ok]
        details = [played.error] if played.error else refused + _reasons(verdicts)
        what = {"pass": "passes", "fail": "fails", "error": "could not be graded"}[outcome]
        self.result.problems.append(Problem(case.id, f"{agent} {what}", details, outcome == "error"))
        return None

    def _mutate(self, case: Case, transcript: Transcript) -> None:
        for mutant in chain(mutants_of(case, transcript, self._config), false_claims(case, transcript, self._config)):
            verdicts = self._grade(case, mutant.transcript)
            if not mutant.is_a_claim:  # an agent that stored a wrong value would say that value too
                verdicts = [verdict for verdict in verdicts if verdict.grader != "claims"] or verdicts
            outcome = outcome_of(verdicts)
            fate = "killed" if outcome == "fail" else "allowed" if outcome == "pass" and mutant.allowed else "survived"
            if fate == "survived" and mutant.free_text:
                self.result.unchecked_text[mutant.free_text] += 1
                continue
            if fate == "survived" and mutant.is_a_claim and outcome == "pass":
                self.result.unchecked_claims.append(f"{case.id}, turn {mutant.turn + 1}: {mutant.change}")
                continue
            self.result.mutants[mutant.kind][fate] += 1
            if fate == "survived":
                what = f"a mutant survives in turn {mutant.turn + 1}: {mutant.change}"
                self.result.problems.append(Problem(case.id, what, _reasons(verdicts)))

    def _grade(self, case: Case, transcript: Transcript) -> list[Verdict]:
        return grade(case, transcript, self._config, self._graders.extra, self._instructions)


def _reasons(verdicts: Sequence[Verdict]) -> list[str]:
    faults = (verdict for verdict in verdicts if verdict.outcome != "pass")
    return [f"turn {v.turn + 1}, {v.grader}: {line}" for v in faults for line in v.reason.splitlines()]
