"""This module grades the turns of one production session."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from lukre_lab.grading.graders import Graders
from lukre_lab.judges.questions import about_turn
from lukre_lab.judges.rubrics import Rubric
from lukre_lab.langfuse.fictional import fictional
from lukre_lab.langfuse.gaps import EARLIER_TURNS, TIMED_OUT, lacking_before, lacking_in, why_ungradable
from lukre_lab.langfuse.reading import source_of
from lukre_lab.langfuse.rows import RebuiltRows, day_of, failed
from lukre_lab.langfuse.signals import signal_about
from lukre_lab.results.transcript import TraceSource, Transcript, TurnRecord
from lukre_lab.results.trial import UNCHECKED, Trial, Verdict
from lukre_lab.suite.case import Case, EarlierTurn, Expectation, Stretch, Turn

CONTEXTS = (10, 200)  # earlier turns: the longer is tried where the shorter leaves a doubt
TURNS_SHOWN = 3


@dataclass
class ScannedTurn:
    """This is one production turn as a case with one trial, so that the report can show it."""

    case: Case
    trial: Trial
    is_whole: bool  # all that the model saw is at hand
    signal: str = ""
    following: str = ""  # the member's next message
    questions: list[tuple[Rubric, str]] = field(default_factory=list)  # for the judges

    @property
    def record(self) -> TurnRecord:
        return self.trial.transcript.turns[0]

    @property
    def source(self) -> TraceSource:
        return source_of(self.record)

    @property
    def needs_earlier_turns(self) -> bool:
        return any(EARLIER_TURNS in verdict.reason for verdict in self.trial.faults)


@dataclass(frozen=True)
class SessionGrader:
    """This grades each turn with the earlier ones as its evidence."""

    graders: Graders
    instructions: str
    rubrics: Sequence[Rubric]
    link: Callable[[str], str]

    def grade(self, turns: Sequence[TurnRecord], since: datetime) -> list[ScannedTurn]:
        config = self.graders.config
        fiction = fictional(turns, (), config, digits=False)
        turns, scanned = list(map(self._as_played, fiction.turns)), []
        for at, turn in enumerate(turns):
            if source_of(turn).started_at < since:
                continue
            for most in CONTEXTS:
                one = self._graded(turns[max(at - most, 0) : at + 1], fiction.members)
                if at <= most or not one.needs_earlier_turns:
                    break
            for following in turns[at + 1 : at + 2]:
                one.signal, one.following = signal_about(turn, following, config), following.said
            scanned.append(one)
        return scanned

    def _as_played(self, turn: TurnRecord) -> TurnRecord:
        """Fills in what a trial's record would say. The reply of a failed turn is Hermes' own notice."""
        config, calls = self.graders.config, []
        for call in turn.tool_calls:
            is_lost = failed(call, config) and TIMED_OUT.search(str(call.result))
            calls.append(
                call.model_copy(update={"ok": not failed(call, config), "fault": "lose_result" if is_lost else None})
            )
        source = source_of(turn).model_copy(update={"lacks": lacking_in(turn)})
        notice = {"reply": "", "notices": [turn.reply] * bool(turn.reply)} if turn.unanswered else {}
        own = {"tool_calls": calls, "source": source, "today": day_of(turn, config), **notice}
        return self.graders.mask.record(turn.model_copy(update=own))

    def _graded(self, turns: Sequence[TurnRecord], members: list[str]) -> ScannedTurn:
        config, turn, last = self.graders.config, turns[-1], len(turns) - 1
        start, *rows = RebuiltRows(turns, members, config).snapshots()
        played = [each.model_copy(update={"rows": after}) for each, after in zip(turns, rows, strict=True)]
        transcript = Transcript(today=day_of(turn, config), rows={}, turns=played, lacks=lacking_before(turns))
        transcript.rows = start
        case = self._case(turns, members)
        if reason := why_ungradable(turn):
            verdicts = [Verdict(grader="reply", outcome="error", cause=UNCHECKED, reason=reason)]
        else:
            found = self.graders.without_expectations(case, transcript, last, self.instructions)
            verdicts = [verdict.model_copy(update={"turn": 0}) for verdict in found]
        outcome = min((verdict.outcome for verdict in verdicts), key=("fail", "error", "pass").index, default="error")
        alone = Transcript(today=transcript.today, rows={}, turns=[turn])
        trial = Trial(case=case.id, repeat=1, outcome=outcome, verdicts=verdicts, transcript=alone)
        is_whole = not (transcript.lacks or source_of(turn).lacks)
        fair = (r for r in self.rubrics if is_whole or not (r.sees_tool_results or r.sees_row_changes))
        questions = [(r, about_turn(r, transcript, last, config)) for r in fair if turn.reply.strip() and not reason]
        return ScannedTurn(case, trial, is_whole, questions=questions)

    def _case(self, turns: Sequence[TurnRecord], members: list[str]) -> Case:
        *earlier, turn = turns
        source = source_of(turn)
        shown = [EarlierTurn(say=each.said, reply=each.reply, member=each.member) for each in earlier[-TURNS_SHOWN:]]
        return Case(
            id=f"{source.started_at:%m%d-%H%M%S}-{(source.span_id or source.trace_id)[:12]}",
            journey=turn.tool_calls[-1].name if turn.tool_calls else "no tool",
            source=self.link(f"traces/{source.trace_id}"),
            today=day_of(turn, self.graders.config),
            members=members,
            history=[Stretch(turns=shown)] if shown else [],
            turns=[Turn(say=turn.said, member=turn.member, routes=[Expectation()])],
        )
