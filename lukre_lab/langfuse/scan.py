"""`lab scan` grades production's recent traces, with the graders that need no expectation."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path

from lukre_lab.common.text import counted
from lukre_lab.concurrency import run_blocking, side_by_side
from lukre_lab.grading.graders import load_graders
from lukre_lab.judges.panel import Panel
from lukre_lab.langfuse.connection import require_connection
from lukre_lab.langfuse.promote import Promoter
from lukre_lab.langfuse.reading import LONGEST_TURN, TraceReader, source_of, turns_in
from lukre_lab.langfuse.scan_scores import ScoreWriter
from lukre_lab.langfuse.scanned import ScannedTurn, SessionGrader
from lukre_lab.langfuse.traces import ENVIRONMENT
from lukre_lab.models.catalog import WIDEST, Models
from lukre_lab.progress import Progress
from lukre_lab.report.html import render_report
from lukre_lab.results.blobs import replace_file
from lukre_lab.results.folder import RunFolder, StoredRun, keep_out_of_git, reserve
from lukre_lab.results.record import Hashes, RunOptions, RunRecord, Spend, new_run_id
from lukre_lab.results.scan import SCAN_FILE, Finding, Group, Rate, Scan
from lukre_lab.results.transcript import TurnRecord
from lukre_lab.results.trial import UNCHECKED
from lukre_lab.suite.case import MAX_TURNS
from lukre_lab.suite.workspace import Workspace
from lukre_lab.verdict.conclusion import assess
from lukre_lab.verdict.statistics import pass_rate
from lukre_lab.verdict.summary import cause_of, reason_of

MAX_OBSERVATIONS = 100_000
NOT_PRODUCTION = (ENVIRONMENT, "sdk-experiment")
FILES = ("report.html", SCAN_FILE)


@dataclass(frozen=True)
class ScanOptions:
    """These are the options of `lab scan`."""

    since: datetime
    environment: str | None
    out: Path | None
    max_units: int
    max_cost: Decimal
    push: bool
    promote: bool


class Scanner:
    """A scanner makes one scan."""

    def __init__(
        self, workspace: Workspace, instructions: str, panel: Panel | None, models: Models, progress: Progress
    ) -> None:
        self._workspace, self._panel, self._models, self._progress = workspace, panel, models, progress
        self._graders, self._connection = load_graders(workspace), require_connection(workspace.environment)
        self._reader, self._incomplete = TraceReader(self._connection), list[str]()
        rubrics = list(panel.rubrics.values()) if panel else []
        self._sessions = SessionGrader(self._graders, instructions, rubrics, self._connection.link)
        self.turns: list[ScannedTurn] = []

    def scan(self, options: ScanOptions) -> Scan:
        began = datetime.now(UTC)
        folder = options.out or self._workspace.reports / "scans" / new_run_id(began)
        if not (folder / SCAN_FILE).exists():  # an earlier scan may be replaced
            reserve(folder, FILES)
        self._grade(self._read(options), options.since)
        if self._panel:
            run_blocking(self._judge(self._panel, options.max_cost), lambda: self._progress.stop_requested)
        scan = self._summed_up(options.since, began)
        if options.promote:
            self._promote([*scan.failures, *scan.signals])
        if options.push and self.turns:
            self._progress.working("Writing scores to Langfuse")
            scan.scores = scores = ScoreWriter(self._connection).write(self.turns, options.max_units)
            over = (
                f"{counted(scores.held_back, 'score')} held back by the limit of {counted(options.max_units, 'unit')}"
            )
            if scores.problem or scores.held_back:
                scan.incomplete.append(scores.problem or f"{over}. Scan again, or raise --max-units.")
        if self.turns:
            self._write(scan, folder)
        return scan

    def _read(self, options: ScanOptions) -> list[list[TurnRecord]]:
        """Returns the turns of each session. It starts early, so that no turn lacks its first steps."""
        self._progress.working("Reading traces from Langfuse")
        found = self._reader.observations(from_start_time=options.since - LONGEST_TURN, environment=options.environment)
        wanted = (row for row in found if options.environment or row.environment not in NOT_PRODUCTION)
        rows = list(islice(wanted, MAX_OBSERVATIONS + 1))
        if len(rows) > MAX_OBSERVATIONS:
            self._incomplete.append(
                f"Only the latest {MAX_OBSERVATIONS:,} observations were read. Give a shorter --since."
            )
        sessions: dict[tuple[str, ...], list[TurnRecord]] = defaultdict(list)
        for turn in (turn for turn in turns_in(rows) if source_of(turn).span_id or turn.said.strip()):
            source = source_of(turn)
            own = source.trace_id if source.is_trial else source.session or source.trace_id
            sessions[source.environment, source.user, own].append(turn)
        return [turns for turns in sessions.values() if source_of(turns[-1]).started_at >= options.since]

    def _grade(self, sessions: Sequence[list[TurnRecord]], since: datetime) -> None:
        """Reads are scarce, so a session's earlier turns are fetched only where a verdict depends on them."""
        total = sum(source_of(turn).started_at >= since for turns in sessions for turn in turns)
        self._progress.working(f"Grading {counted(total, 'turn')}", total)
        for turns in sessions:
            scanned = self._sessions.grade(turns, since)
            may_have_more = source_of(turns[0]).earlier != 0 and any(one.needs_earlier_turns for one in scanned)
            if may_have_more and (earlier := self._reader.turns_before(turns[0])):
                scanned = self._sessions.grade(earlier + turns, since)
            for one in scanned:
                self._progress.step(one.trial.outcome)
            self.turns += scanned

    async def _judge(self, panel: Panel, cap: Decimal) -> None:
        self._progress.working(f"Judging on {panel.endpoint.label}", len(self.turns))
        limits = self._workspace.config.limits.model_copy(update={"max_cost": cap})
        async with self._models.serving(limits, Spend()) as providers:
            provider = await providers.get(panel.endpoint)

            async def judge(turn: ScannedTurn) -> None:
                turn.trial.opinions = await side_by_side(turn.questions, lambda asked: panel.opinion(provider, *asked))
                self._progress.step(turn.trial.outcome, panel.spend)

            await side_by_side(self.turns, judge, WIDEST)
        if errors := [o.reason for turn in self.turns for o in turn.trial.opinions if o.outcome == "error"]:
            why = panel.stopped_because or errors[0]
            self._incomplete.append(f"The judges did not give {counted(len(errors), 'opinion')}: {why}")

    def _summed_up(self, since: datetime, until: datetime) -> Scan:
        turns, labels = sorted(self.turns, key=_clearest_first), Counter(turn.trial.label for turn in self.turns)
        checked, failed = labels["pass"] + labels["fail"], labels["fail"]
        rate = _rate(failed, checked) if checked else None
        if rate:
            headline = f"{failed:,} of {counted(checked, 'checked turn')} failed ({rate})"
        else:
            headline = f"None of {counted(len(turns), 'turn')} could be checked" if turns else "No turns were found"
            advice = "Langfuse has no production turn in that period. Check --since, --environment and the keys."
            self._incomplete.append("Nothing was measured." if turns else advice)
        if broken := [turn.trial for turn in turns if turn.trial.label == "error"]:
            self._incomplete.append(f"{counted(len(broken), 'turn')} could not be graded: {reason_of(broken[0])}")
        return Scan(
            since=since,
            until=until,
            headline=headline,
            turns=len(turns),
            passed=labels["pass"],
            failed=failed,
            unchecked=labels[UNCHECKED],
            errors=labels["error"],
            rate=rate,
            failures=_groups(
                turns, checked, lambda t: [(cause_of(t.trial), reason_of(t.trial))] * (t.trial.outcome == "fail")
            ),
            signals=_groups(turns, len(turns), lambda t: [(t.signal, f"then: {t.following}")] * bool(t.signal)),
            objections=_groups(
                turns, len(turns), lambda t: [(o.judge, o.reason) for o in t.trial.opinions if o.outcome == "fail"]
            ),
            gaps=_groups(turns, len(turns), _gap),
            incomplete=self._incomplete,
            spend=self._panel.spend if self._panel else Spend(),
        )

    def _promote(self, groups: Sequence[Group]) -> None:
        self._progress.working("Drafting cases")
        promoter = Promoter(self._workspace, None, (), MAX_TURNS, self._connection)
        for group in groups:
            done = promoter.of_a_cause(group.cause, {turn.trace_id: turn.reason for turn in group.turns})
            group.case, group.is_new, group.problem = done.file, done.is_new, done.problem

    def _write(self, scan: Scan, folder: Path) -> None:
        models = Counter(turn.source.model for turn in self.turns if turn.source.model)
        trials = [turn.trial for turn in self.turns]
        run = RunRecord(
            id=folder.name,
            status="finished",
            started_at=scan.until,
            seconds=(datetime.now(UTC) - scan.until).total_seconds(),
            model=", ".join(model for model, _ in models.most_common(3)) or "production",
            options=RunOptions(),
            hashes=Hashes(profile="", cases="", graders=self._graders.hash),
            versions={},
            git_commit=None,
            profile={},
            config=self._graders.config,
            spend=scan.spend + Spend.of(call for trial in trials for call in trial.transcript.model_calls),
            judges=self._panel.records if self._panel else {},
            judge_spend=scan.spend,
        )
        stored = StoredRun(RunFolder(folder), run, {turn.case.id: turn.case for turn in self.turns}, trials)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        keep_out_of_git(folder, FILES)
        scan.report = stored.folder.report_file
        replace_file(scan.report, [render_report(assess(stored), scan=scan).encode()])
        replace_file(folder / SCAN_FILE, [scan.model_dump_json(indent=2).encode()])


def _clearest_first(turn: ScannedTurn) -> tuple[object, ...]:
    """The clearest has all its evidence, the fewest turns before it, one fault and a short reply."""
    return not turn.is_whole, turn.source.earlier or 0, len(turn.trial.faults), len(turn.record.reply), turn.case.id


def _gap(turn: ScannedTurn) -> list[tuple[str, str]]:
    reason = reason_of(turn.trial) if turn.trial.label == UNCHECKED else ""
    return [(reason.partition(", so this may be wrong")[0], reason)] * bool(reason)


def _rate(count: int, of: int) -> Rate:
    estimate = pass_rate([1] * count + [0] * (of - count))
    return Rate(value=estimate.value, low=estimate.low, high=estimate.high)


def _groups(
    turns: Sequence[ScannedTurn], of: int, causes: Callable[[ScannedTurn], Iterable[tuple[str, str]]]
) -> list[Group]:
    found: dict[str, list[Finding]] = defaultdict(list)
    for turn in turns:
        about = {"id": turn.case.id, "trace_id": turn.source.trace_id, "link": turn.case.source}
        for cause, reason in causes(turn):
            first_line = reason.partition("\n")[0]
            found[cause].append(Finding(**about, said=turn.record.said, reply=turn.record.reply, reason=first_line))
    ordered = sorted(found.items(), key=lambda group: (-len(group[1]), group[0]))
    return [Group(cause=cause, rate=_rate(len(findings), of), turns=findings) for cause, findings in ordered]
