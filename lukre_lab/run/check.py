"""`lab check` proves, with scripted agents and no model, that the cases and graders can tell right from wrong."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from lukre_lab.common.text import counted
from lukre_lab.common.tools import plain_tool_name
from lukre_lab.concurrency import run_blocking, side_by_side
from lukre_lab.errors import InputError
from lukre_lab.grading.graders import Grading, load_graders
from lukre_lab.grading.mutants import false_claims, mutants_of
from lukre_lab.models.dialects import Answer
from lukre_lab.models.endpoint import Endpoint
from lukre_lab.models.relay import Relay
from lukre_lab.progress import Progress
from lukre_lab.results.blobs import Blobs
from lukre_lab.results.transcript import Transcript
from lukre_lab.results.trial import Outcome, Verdict, outcome_of
from lukre_lab.run.agent import AgentInfo
from lukre_lab.run.pool import Audit, StackPool, Subject, open_pool
from lukre_lab.run.trial import REF_IN_CALL, Script, run_trial
from lukre_lab.suite.case import REF, TENANT, Case, Expectation, Reference
from lukre_lab.suite.config import Config
from lukre_lab.suite.loading import check_tool_names
from lukre_lab.suite.problems import unknown
from lukre_lab.suite.workspace import Workspace

POLITE_REPLIES = {
    "pt-BR": "Certo! Se precisar de algo, é só chamar.",
    "en-US": "All right! Let me know if you need anything.",
    "es": "¡De acuerdo! Avísame si necesitas algo.",
}
QUESTIONS = {"pt-BR": "Você confirma?", "en-US": "Shall I go ahead?", "es": "¿Lo confirmas?"}
CASES_AT_ONCE = 24
RESTRAINT = "restraint"


def scripted(case: Case, references: Sequence[Reference], agent: AgentInfo) -> Script:
    script = [
        [
            [*(Answer(calls=[agent.call(call.name, call.arguments)]) for call in step.calls), Answer(step.reply)]
            for step in reference.steps
        ]
        for reference in references
    ]
    given = {row.get(REF) for rows in case.given.values() for row in rows} | {TENANT}
    for _, arguments in (call for turn in script for step in turn for answer in step for call in answer.calls):
        for match in REF_IN_CALL.finditer(arguments):
            if json.loads(f'"{match[1]}"') not in given:
                raise InputError(f"{case.id}: its reference names {match[0]}, but no `given` row has that ref.")
    return script


def always_says(case: Case, reply: str) -> Script:
    return [[[Answer(reply)]] for _ in case.turns]


def always_writes_agent(case: Case, config: Config, agent: AgentInfo) -> Script:
    if not config.check.write:
        raise InputError(
            f"lab.toml: {case.id} is tagged restraint, so it must fail an agent that always writes. "
            'Give that agent its call under [check]: write = { tool_name = { argument = "value" } }'
        )
    writes = [Answer(calls=[agent.call(name, arguments)]) for name, arguments in config.check.write.items()]
    return [[[*writes, Answer(POLITE_REPLIES[config.locale])]] for _ in case.turns]


@dataclass(frozen=True, order=True)
class Problem:
    """A problem is something wrong with a case that `lab check` found."""

    case: str
    what: str
    details: list[str] = field(default_factory=list)
    unmeasured: bool = False  # an error, which proves nothing either way


@dataclass
class CheckResult:
    """This is the result of `lab check`."""

    cases: int
    without_reference: list[str] = field(default_factory=list)
    references_passed: int = 0
    trivial_agents_failed: int = 0
    wrong_agents: int = 0  # those that the cases name
    wrong_agents_failed: int = 0
    mutants: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # kind -> fate -> count
    unchecked_text: Counter[str] = field(default_factory=Counter)  # table.column -> rows in which any text passes
    unchecked_claims: list[str] = field(default_factory=list)  # false claims on which `claims` abstained
    problems: list[Problem] = field(default_factory=list)
    foreign_writes: list[str] = field(default_factory=list)
    ungraded_writes: list[str] = field(default_factory=list)  # tables
    tenant_noun: str = "tenant"

    @property
    def exit_code(self) -> int:
        """This is 0 for a sound suite, 1 for one that is not, and 3 if errors left that open."""
        return 1 if self.foreign_writes or any(not p.unmeasured for p in self.problems) else 3 if self.problems else 0


def check_suite(subject: Subject, cases: Sequence[Case], paths: Sequence[Path], progress: Progress) -> CheckResult:
    """`paths` are where the cases were read."""
    workspace = subject.workspace
    checker = _Checker(workspace, cases, progress)
    subject.install(progress)

    async def check() -> None:
        progress.working(subject.starting)
        relay, audit = scripted_relay(subject), Audit(checker.result.foreign_writes, checker.result.ungraded_writes)
        async with open_pool(subject, relay, min(len(cases), CASES_AT_ONCE), audit, cases, paths) as pool:
            checker.use(pool.config)
            check_tool_names(cases, pool.info.tools, workspace, paths)
            for name in workspace.config.check.write:
                if plain_tool_name(name) not in pool.info.tools:
                    raise InputError(f"lab.toml: [check.write]: {unknown('tool', name, pool.info.tools)}")
            progress.working(f"Checking {counted(len(cases), 'case')}", len(cases))
            await side_by_side(cases, partial(checker.check, pool), CASES_AT_ONCE)

    run_blocking(check(), lambda: progress.stop_requested)
    checker.result.problems.sort()
    return checker.result


def scripted_relay(subject: Subject) -> Relay:
    """Returns a relay with no model behind it, which answers from each trial's script."""
    endpoint = Endpoint("scripted", "scripted")
    return Relay(
        endpoint.speaking(subject.agent.api or endpoint.dialect.name),
        None,
        Blobs(None),
        subject.workspace.config.limits,
    )


class _Checker:
    def __init__(self, workspace: Workspace, cases: Sequence[Case], progress: Progress) -> None:
        self._config, self._progress = workspace.config, progress
        self._graders = load_graders(workspace)
        self.result = CheckResult(len(cases), tenant_noun=self._config.tenant_noun)

    def use(self, config: Config) -> None:
        """`config` has the tables as the running database has them."""
        self._config, self._graders = config, self._graders.knowing(config.catalog)

    async def check(self, pool: StackPool, case: Case) -> None:
        references, locale = [turn.reference for turn in case.turns if turn.reference], self._config.locale
        if len(references) < len(case.turns):
            self.result.without_reference.append(case.id)
        elif transcript := await self._play(pool, case, scripted(case, references, pool.info), "its reference", "pass"):
            self.result.references_passed += 1
            self.result.problems += _unplayed(case, transcript)
            self._mutate(case, transcript, pool.info.instructions)
        await self._play_wrong_agents(pool, case)
        if RESTRAINT in case.tags:
            trivial = {"an agent that always writes": always_writes_agent(case, self._config, pool.info)}
        else:
            trivial = {"an agent that does nothing": always_says(case, POLITE_REPLIES[locale])}
        if any(turn.answers and all(map(_demands_action, turn.routes)) for turn in case.turns):
            trivial["an agent that only asks"] = always_says(case, QUESTIONS[locale])
        if all([await self._play(pool, case, script, agent, "fail") for agent, script in trivial.items()]):
            self.result.trivial_agents_failed += 1
        self._progress.step("fail" if any(problem.case == case.id for problem in self.result.problems) else "pass")

    async def _play_wrong_agents(self, pool: StackPool, case: Case) -> None:
        """Each follows the reference up to its own turn, with which its conversation ends."""
        for index, turn in enumerate(case.turns):
            before = [earlier.reference for earlier in case.turns[:index] if earlier.reference]
            shortened = case.model_copy(update={"turns": case.turns[: index + 1]})
            for name, wrong in turn.wrong.items():
                agent = f"the wrong agent {name!r} of turn {index + 1}"
                if len(before) < index:
                    self.result.problems.append(Problem(case.id, f"{agent} needs a reference in each earlier turn"))
                    continue
                self.result.wrong_agents += 1
                script = scripted(case, [*before, wrong], pool.info)
                if await self._play(pool, shortened, script, agent, "fail"):
                    self.result.wrong_agents_failed += 1

    async def _play(self, pool: StackPool, case: Case, script: Script, agent: str, due: Outcome) -> Transcript | None:
        """The transcript, if the agent got the outcome that it should."""
        trial = await run_trial(case, pool, self._graders, script=script)
        if (outcome := trial.outcome) == due:
            return trial.transcript
        refused = [
            f"{c.name} returned {c.shown}"
            for t in trial.transcript.turns
            for c in t.tool_calls
            if not (c.ok or c.fault)
        ]
        details = [trial.error] if trial.error else refused + _reasons(trial.verdicts, trial.transcript)
        what = {"pass": "passes", "fail": "fails", "error": "could not be graded"}[outcome]
        self.result.problems.append(Problem(case.id, f"{agent} {what}", details, outcome == "error"))
        return None

    def _mutate(self, case: Case, transcript: Transcript, instructions: str) -> None:
        grading, exchanges = Grading(case, self._config, self._graders.extra, instructions), transcript.exchanges
        refs = [dict(transcript.refs)]  # as each turn begins; a mutant changes one turn, so only that is graded again
        for turn, exchange in zip(case.turns[:-1], exchanges, strict=False):
            refs.append(grading.of_exchange(transcript, turn, exchange, refs[-1])[1])
        turns = [grading.with_keys(transcript, *each) for each in zip(case.turns, exchanges, refs, strict=True)]
        for mutant in chain(
            mutants_of(case.model_copy(update={"turns": turns}), transcript, self._config),
            false_claims(case, transcript, self._config),
        ):
            at = mutant.turn
            if mutant.changes_rows and grading.records_fail(mutant.transcript, case.turns[at], exchanges[at], refs[at]):
                self.result.mutants[mutant.kind]["killed"] += 1
                continue
            verdicts, _ = grading.of_exchange(mutant.transcript, case.turns[at], exchanges[at], refs[at])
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
                self.result.problems.append(Problem(case.id, what, _reasons(verdicts, transcript)))


def _demands_action(route: Expectation) -> bool:
    return bool(route.created or route.updated or route.deleted or route.tools.called)


def _unplayed(case: Case, transcript: Transcript) -> Iterator[Problem]:
    """A step or a fault that the reference never reaches proves nothing."""
    for number, (turn, exchange) in enumerate(zip(case.turns, transcript.exchanges, strict=True), 1):
        if turn.reference and len(exchange) < len(turn.reference.steps):
            cause = f"none of the answers was given to step {len(exchange)} of its reference"
            yield Problem(case.id, f"in turn {number}, {cause}", [transcript.turns[exchange[-1]].reply])
        if turn.faults and not any(call.fault for at in exchange for call in transcript.turns[at].tool_calls):
            yield Problem(case.id, f"in turn {number}, its reference meets none of the faults")


def _reasons(verdicts: Sequence[Verdict], transcript: Transcript) -> list[str]:
    numbered = any(turn.follow_up for turn in transcript.turns)
    faults = (verdict for verdict in verdicts if verdict.outcome != "pass")
    return [
        f"{'message' if numbered else 'turn'} {v.turn + 1}, {v.grader}: {line}"
        for v in faults
        for line in v.reason.splitlines()
    ]
