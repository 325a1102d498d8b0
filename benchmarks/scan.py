"""How `lab scan` agrees with `lab run`, on turns played through real Hermes, the collector and export.

    python -m benchmarks.scan [--misses] [FILE...]

It plays every bundled case's reference, and the replies in these files, which have the format of benchmarks.replies.
The model is scripted and Langfuse is the stand-in, so this measures what a trace loses, and no model's accuracy.
"""

import asyncio
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random

from benchmarks.figures import Figure, report
from benchmarks.replies import read_situations
from lukre_lab.assembly import Assembly
from lukre_lab.common.masking import household_pseudonym
from lukre_lab.concurrency import side_by_side
from lukre_lab.grading.graders import NEED_AN_EXPECTATION, load_graders
from lukre_lab.hermes.profile import profile_of, with_profile
from lukre_lab.langfuse.scan import Scanner, ScanOptions
from lukre_lab.langfuse.scanned import ScannedTurn
from lukre_lab.progress import Progress
from lukre_lab.results.trial import Trial, Verdict
from lukre_lab.run.check import scripted, scripted_relay
from lukre_lab.run.pool import Audit, open_pool
from lukre_lab.run.trial import Conversation
from lukre_lab.suite.case import Case, Reference, ReferenceCall
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.workspace import Workspace, load_workspace
from tests.support.lab import REPOSITORY, Lab
from tests.support.langfuse_server import stand_in_langfuse

KEY = "k" * 32
REFERENCES = "the references"
MOST_RIGHT, LEAST_WRONG = 0.03, 0.9


@dataclass
class Play:
    source: str
    case: Case
    steps: list[Reference]
    trial: Trial | None = None
    user: str = ""


def plays_of(workspace: Workspace, files: Sequence[str]) -> Iterator[Play]:
    for case in load_cases(workspace):
        if all(turn.reference and not turn.goal for turn in case.turns):
            yield Play(REFERENCES, case, [turn.reference for turn in case.turns])
    for file in files:
        for situation in read_situations(Path(file)):
            for reply in situation.replies.values():
                replies = [turn.reference.reply if turn.reference else "Certo." for turn in situation.case.turns[:-1]]
                steps = [
                    Reference(calls=[ReferenceCall(name=name, arguments=given) for name, given in calls], reply=text)
                    for calls, text in zip(situation.calls, [*replies, reply], strict=True)
                ]
                yield Play(Path(file).stem, situation.case, steps)


def exporting_workspace(folder: str, langfuse) -> Workspace:
    lab = Lab(folder, parts=("lab.toml", "profile", "graders", "cases"), source=REPOSITORY)
    settings = langfuse.env | {"LUKRE_PSEUDONYM_KEY": KEY, "LUKRE_JOB_SECONDS": "1"}
    lines = "".join(f'{name} = "{value}"\n' for name, value in settings.items())
    lab.edit("lab.toml", "[service.env]\n", f"[service.env]\n{lines}")
    os.environ.update(langfuse.env)
    return with_profile(load_workspace(lab.root))


def play(workspace: Workspace, plays: Sequence[Play], langfuse) -> None:
    """The stack stays up until export has nothing more to send."""
    graders = load_graders(workspace)

    async def main(subject) -> None:
        async with open_pool(subject, scripted_relay(subject), 24, Audit(), []) as pool:

            async def one(each: Play) -> None:
                async with pool.borrow(alone=False) as stack:
                    conversation = Conversation(each.case, 1, stack, scripted(each.case, each.steps, pool.info), None)
                    transcript, error = await conversation.hold()
                trial = Trial(case="", repeat=1, outcome="error", verdicts=[], transcript=transcript, error=error)
                each.trial = graders.graded(trial, each.case, pool.info.instructions)
                each.user = household_pseudonym(str(conversation._household.tenant), KEY)

            await side_by_side(plays, one, 24)
            seen = -1
            while seen != (seen := len(langfuse.requests)):  # noqa: ASYNC110
                await asyncio.sleep(8)

    with Assembly(None, Progress()) as assembly:
        subject = assembly.subject(workspace, "native")
        subject.install(Progress())
        asyncio.run(main(subject))


def scan(workspace: Workspace) -> list[ScannedTurn]:
    models = Assembly(None, Progress()).models(workspace)
    scanner = Scanner(workspace, profile_of(workspace).files["SOUL.md"], None, models, Progress())
    scanner.scan(ScanOptions(datetime.now(UTC) - timedelta(1), None, None, 1, Decimal(1), push=False, promote=False))
    return scanner.turns


def pairs(plays: Sequence[Play], turns: Sequence[ScannedTurn]) -> Iterator[tuple[Play, list[Verdict], str]]:
    """Yields each right turn and each that fails for its reply, with its faults and its trace."""
    by_user = defaultdict(list)
    for turn in sorted(turns, key=lambda turn: turn.source.started_at):
        by_user[turn.source.user].append(turn.source.trace_id)
    for each in plays:
        if len(own := by_user[each.user]) != len(each.trial.transcript.turns) or each.trial.error:
            raise RuntimeError(f"The traces of {each.case.id} are not one for each turn.")
        for at in range(len(own)) if each.source == REFERENCES else [each.trial.transcript.exchanges[-1][0]]:
            faults = [fault for fault in each.trial.faults if fault.turn == at]
            if (of_the_reply := [f for f in faults if f.grader not in NEED_AN_EXPECTATION]) or not faults:
                yield each, of_the_reply, own[at]


def figures(
    paired: Sequence[tuple[Play, list[Verdict], str]], turns: Sequence[ScannedTurn], title: str, *, misses: bool
) -> Iterator[Figure]:
    by_trace, right, wrong = {turn.source.trace_id: turn for turn in turns}, defaultdict(list), defaultdict(list)
    for each, faults, turn in ((each, faults, by_trace[trace]) for each, faults, trace in paired if trace in by_trace):
        (wrong if faults else right)[each.source].append(turn)
        if misses and bool(faults) != (turn.trial.outcome == "fail"):
            print(f"{title}{each.source} {each.case.id}: {turn.record.said!r} -> {turn.record.reply!r}")
            print(*(f"    run: {fault.cause}: {fault.reason}" for fault in faults), sep="\n")
            print(*(f"    scan: {fault.cause}: {fault.reason}" for fault in turn.trial.faults), sep="\n")
    for name in ["all"] if title else [*right, "all"]:
        good, bad = ([t for source in of for t in of[source] if name in (source, "all")] for of in (right, wrong))
        flagged, caught = (sum(turn.trial.outcome == "fail" for turn in group) for group in (good, bad))
        unchecked, signals = sum(t.trial.outcome == "error" for t in good), sum(bool(t.signal) for t in good)
        measured = f"{flagged} of {len(good)}; {unchecked} unchecked, {signals} followed by a signal"
        yield Figure(f"{title}{name}: right turns that fail", measured, "at most 3%", flagged <= MOST_RIGHT * len(good))
        if bad:
            target = ("at least 90%", caught >= LEAST_WRONG * len(bad)) if name == "all" and not title else ()
            yield Figure(f"{title}{name}: wrong replies that fail", f"{caught} of {len(bad)}", *target)


def compare(workspace: Workspace, plays: Sequence[Play], langfuse, *, misses: bool) -> Iterator[Figure]:
    began = time.monotonic()
    turns = scan(workspace)
    yield Figure(f"Scanning {len(turns):,} turns", f"{time.monotonic() - began:.1f} s")
    yield from figures(paired := list(pairs(plays, turns)), turns, "", misses=misses)
    langfuse.delete_traces({turn.source.trace_id for turn in Random(2027).sample(turns, len(turns) // 2)})
    yield from figures(paired, scan(workspace), "With half the turns sampled, ", misses=misses)


def measure(files: Sequence[str], *, misses: bool = False) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder, stand_in_langfuse() as langfuse:
        workspace = exporting_workspace(folder, langfuse)
        play(workspace, plays := list(plays_of(workspace, files)), langfuse)
        return list(compare(workspace, plays, langfuse, misses=misses))


if __name__ == "__main__":
    sys.exit(report(measure([name for name in sys.argv[1:] if name != "--misses"], misses="--misses" in sys.argv)))
