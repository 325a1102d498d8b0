"""How often the graders fail a true reply, and how often they catch a false one.

    python -m benchmarks.replies [--misses] FILE...

A file is JSON Lines, of one of two kinds. In the first, each line gives `case`, `turn`, `calls`, `reply` and `label`
for a bundled case. In the second, a `ledger` line is followed by situations, each with `said`, `calls`, a `true` and a
`false` reply, and perhaps turns `before` it. The calls are played on the real stack.
"""

import asyncio
import json
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from lukre_lab.grading.claims.grader import analyse
from lukre_lab.grading.evidence import Evidence
from lukre_lab.grading.graders import grade, load_graders
from lukre_lab.hermes.agent import HermesAgent
from lukre_lab.hermes.launcher import Launchers
from lukre_lab.hermes.profile import profile_of
from lukre_lab.models.dialects import Answer
from lukre_lab.progress import Progress
from lukre_lab.results.transcript import Transcript
from lukre_lab.run.check import scripted_relay
from lukre_lab.run.pool import Audit, Subject, open_pool
from lukre_lab.run.trial import run_trial
from lukre_lab.stack.native import NativeStack
from lukre_lab.suite.case import Case
from lukre_lab.suite.loading import case_from_data, load_cases
from lukre_lab.suite.workspace import load_workspace

WORKSPACE = load_workspace(Path(__file__).parents[1])
Calls = list[tuple[str, Any]]


@dataclass
class Situation:
    case: Case  # it ends with the turn that is scored
    calls: list[Calls]
    replies: dict[str, str]  # by label
    kind: str = ""
    transcript: Transcript | None = None

    def with_reply(self, label: str) -> Transcript:
        assert self.transcript
        *earlier, last = self.transcript.turns
        turns = [*earlier, last.model_copy(update={"reply": self.replies[label]})]
        return self.transcript.model_copy(update={"turns": turns})


@dataclass(frozen=True)
class Scored:
    label: str
    kind: str
    said: str
    reply: str
    faults: list[str]

    @property
    def is_right(self) -> bool:
        return bool(self.faults) == (self.label == "false")


def read_situations(file: Path) -> Iterator[Situation]:
    cases = {case.id: case for case in load_cases(WORKSPACE)}
    ledger: dict[str, Any] = {}
    given: dict[tuple[str, int], Calls] = {}
    for number, line in enumerate(map(json.loads, filter(str.strip, file.read_text().splitlines())), 1):
        if "ledger" in line:
            ledger = line
        elif "case" in line:
            case, turn = cases[line["case"]], line["turn"]
            given[case.id, turn] = _calls(line)
            references = ([(c.name, c.arguments) for c in t.reference.calls] for t in case.turns if t.reference)
            earlier = [given.get((case.id, n), calls) for n, calls in zip(range(1, turn), references, strict=False)]
            shortened = case.model_copy(update={"turns": case.turns[:turn]})
            yield Situation(shortened, [*earlier, _calls(line)], {line["label"]: line["reply"]}, line.get("kind", ""))
        else:
            turns = [*line.get("before", []), line]
            tables = {name: ledger.get(name, []) for name in ("recurring_bills", "transactions")}
            written = {"id": f"line-{number}", "tags": ["restraint"], "turns": [{"say": t["said"]} for t in turns]}
            written |= {"today": ledger["today"], "members": ledger["members"], "given": tables}
            case = case_from_data(written, WORKSPACE.config, where=f"{file}:{number}", journey="replies")
            replies = {label: line[label] for label in ("true", "false")}
            yield Situation(case, list(map(_calls, turns)), replies, line.get("kind", ""))


def _calls(turn: dict[str, Any]) -> Calls:
    return [item for call in turn.get("calls", []) for item in call.items()]


def play(situations: Sequence[Situation]) -> None:
    subject, graders = Subject(WORKSPACE, HermesAgent(WORKSPACE, Launchers()), NativeStack), load_graders(WORKSPACE)
    subject.install(Progress())

    async def main() -> None:
        async with open_pool(subject, scripted_relay(subject), 24, Audit(), []) as pool:

            async def one(situation: Situation) -> None:
                answers = ([Answer(calls=[pool.info.call(*call)]) for call in calls] for calls in situation.calls)
                trial = await run_trial(
                    situation.case, pool, graders, script=[[[*turn, Answer("Certo.")]] for turn in answers]
                )
                situation.transcript = trial.transcript

            await asyncio.gather(*map(one, situations))

    asyncio.run(main())


def score(situations: Sequence[Situation]) -> list[Scored]:
    """By every grader that reads the reply's text."""
    extra, soul = load_graders(WORKSPACE).extra, profile_of(WORKSPACE).files["SOUL.md"]
    scored = []
    for situation in situations:
        last = len(situation.case.turns) - 1
        for label, reply in situation.replies.items():
            verdicts = grade(situation.case, situation.with_reply(label), WORKSPACE.config, extra, soul)
            on_the_reply = [v for v in verdicts if v.turn == last and v.grader not in ("records", "tools")]
            faults = [f"{v.grader}: {v.reason}" for v in on_the_reply if v.outcome != "pass"]
            scored.append(Scored(label, situation.kind, situation.case.turns[-1].say, reply, faults))
    return scored


def milliseconds_a_turn(situations: Sequence[Situation]) -> list[float]:
    """Of the `claims` grader alone, the quickest first."""
    times = []
    for situation in situations:
        turn = len(situation.case.turns) - 1
        for transcript in map(situation.with_reply, situation.replies):
            began = time.process_time()
            analyse(Evidence(situation.case, WORKSPACE.config, transcript, turn, situation.case.turns[turn].routes[0]))
            times.append(1000 * (time.process_time() - began))
    return sorted(times)


def report(name: str, situations: Sequence[Situation], *, misses: bool) -> None:
    scored = score(situations)
    for one in scored if misses else ():
        if not one.is_right:
            print(f"{one.label} ({one.kind}) {one.said!r} -> {one.reply!r}", *one.faults, sep="\n    ")
    true, false = ([one for one in scored if one.label == label] for label in ("true", "false"))
    times = milliseconds_a_turn(situations)
    print(
        f"{name}: {sum(not one.is_right for one in true)} of {len(true)} true replies fail; "
        f"{sum(one.is_right for one in false)} of {len(false)} false ones are caught; "
        f"claims takes {median(times):.1f} ms a turn, and {times[len(times) * 99 // 100]:.1f} ms at p99"
    )


if __name__ == "__main__":
    sets = {name: list(read_situations(Path(name))) for name in sys.argv[1:] if name != "--misses"}
    play([situation for situations in sets.values() for situation in situations])
    for name, situations in sets.items():
        report(name, situations, misses="--misses" in sys.argv)
