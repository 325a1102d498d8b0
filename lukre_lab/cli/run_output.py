"""This module prints runs, comparisons and single trials."""

import json
import shlex
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from lukre_lab.cli.options import Exit
from lukre_lab.cli.terminal import OUTCOME_STYLES, grid, one_line, out, plain, print_json, short_path
from lukre_lab.common.text import counted
from lukre_lab.report.word_diff import Pieces, word_diff
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import GateResult, PushResult, Spend
from lukre_lab.results.transcript import Changes, Row, ToolCall, TurnRecord, changes_between
from lukre_lab.results.trial import AT_FAULT, Trial, Verdict, marked_reply
from lukre_lab.verdict import wording
from lukre_lab.verdict.comparison import Comparison, compare
from lukre_lab.verdict.conclusion import MEASURED, Conclusion, Run

if TYPE_CHECKING:
    from lukre_lab.run.regrade import RegradedRun

FAILURES_SHOWN = 30
DIFF_LINES, DIFF_WIDTH = 20, 160
MARK_STYLES = {AT_FAULT: "bold red underline", "confirmed": "green", "unchecked": "underline"}


def print_runs(runs: Sequence[Run], as_json: bool) -> Exit:
    """Returns one exit code for all the runs."""
    together = runs[0].joint_report
    if as_json:
        documents = list(map(_document, runs))
        print_json({"runs": documents, "report": together} if together else documents[0])
    else:
        for run in runs:
            print_run(run)
        if together:
            _print_models(runs, together)
    codes = [run.exit_code for run in runs]
    return next((code for code in (Exit.INTERRUPTED, Exit.GATE_BROKEN, Exit.INCOMPLETE) if code in codes), Exit.OK)


def print_run_list(runs: Sequence[Run], as_json: bool) -> None:
    if as_json:
        return print_json(list(map(_document, runs)))
    rows = [("Run", "Started", "Model, profile", "Cases", "Pass rate", "Cost", "Result")]
    for each in runs:
        run, started = each.stored.run, f"{each.stored.run.started_at.astimezone():%Y-%m-%d %H:%M}"
        name = each.folder.name if each.folder.parent.name == "reports" else short_path(each.folder)
        model = f"{run.model}, {run.options.profile}" if run.options.profile else run.model
        figures = (f"{len(each.cases):,}", wording.run_rate(each.summary), str(run.spend))
        rows.append((name, started, model, *figures, each.conclusion.title))
    return out.print(grid(rows) if runs else "There is no run yet. Make one with `lab run`.")


def _document(run: Run) -> dict[str, object]:
    return {
        **run.stored.run.model_dump(mode="json", exclude={"profile", "prompt", "tools", "config"}),
        **{name: getattr(run, name) for name in ("folder", "exit_code", "summary", "conclusion", "comparison", "push")},
    }


def _print_models(runs: Sequence[Run], report: Path) -> None:
    first = runs[0].stored
    rows = [("Model", "Pass rate", "Wait p50", "Cost in all", f"Beside {first.run.model}")]
    for assessed in runs:
        summary, pair = assessed.summary, compare(first, assessed.stored)
        beside: str = "" if assessed.stored is first else pair.answer
        if beside and pair.answer != "incomplete":
            beside += f": {wording.points_with_interval(pair.difference)}"
        rate, wait = wording.run_rate(summary), wording.seconds(summary.wait_p50)
        rate += "" if assessed.conclusion.status == "ok" else f", {assessed.conclusion.status}"
        rows.append((assessed.stored.run.model, rate, wait, str(assessed.stored.run.spend), beside))
    rows.append(("All models", "", "", str(sum((assessed.stored.run.spend for assessed in runs), Spend())), ""))
    out.print("", grid(rows), plain(f"All models in one report: {short_path(report)}"), sep="\n")


def print_run(assessed: Run) -> None:
    _print_failures(assessed.stored.trials)
    print_summary(assessed)


def print_summary(assessed: Run) -> None:
    stored, run = assessed.stored, assessed.stored.run
    _print_figures(assessed)
    if run.gate:
        _print_gate(run.gate)
    print_conclusion(assessed.conclusion, out)
    stopped_early = run.gate and run.gate.stopped_early
    if run.status != "finished" or (
        not stopped_early and (assessed.summary.missing or any(t.error and not t.retry for t in stored.trials))
    ):
        out.print(plain(f"To finish it: lab run --resume {shlex.quote(short_path(stored.folder.path))}"))
    out.print(plain(f"Report: {short_path(stored.folder.report_file)}"))
    if assessed.push:
        print_push(assessed.push, stored.folder.path)


def print_conclusion(conclusion: Conclusion, console: Console) -> None:
    style = f"bold {OUTCOME_STYLES.get(conclusion.tone, '')}"
    line = conclusion.title if conclusion.answer == MEASURED else conclusion.answer.upper() + conclusion.after_answer()
    console.print("", one_line(line, 1000, style), sep="\n")
    for reason in conclusion.reasons:
        console.print(" ", one_line(reason, 800))
    for note in conclusion.notes:
        console.print(" ", one_line(note, 800, "yellow"))


def print_push(push: PushResult, folder: Path) -> None:
    sent = f"{counted(push.traces, 'trace')} and {counted(push.scores, 'score')}"
    again = f"lab push {shlex.quote(short_path(folder))}"
    if push.status == "held back":
        out.print(plain(f"The push was held back. {push.reason}", "yellow"))
        out.print(plain(f"To send it anyway: {again} --max-units {push.units}"))
    elif push.status == "failed":
        out.print(one_line(f"The push failed after {sent}. {push.reason}", 800, "yellow"))
        out.print(plain(f"Nothing is lost. To finish it: {again}"))
    elif push.units:
        out.print(f"Pushed {sent} to Langfuse, using {counted(push.units, 'unit')}.")
    else:
        out.print("Langfuse already has all of this run.")
    for name, link in push.experiments.items():
        out.print(plain(f"  Experiment {name}: {link}"))
    if push.report:
        out.print(plain(f"  Report: {push.report}"))


def print_changed_outcomes(run: "RegradedRun") -> None:
    changed = run.changed
    out.print(f"\n{counted(len(changed), 'outcome')} changed. The earlier result is in {short_path(run.earlier)}")
    for old, new in changed:
        out.print(" ", one_line(f"{new.case}: {old.outcome} → {new.outcome}"))
    if run.outdated:
        names = ", ".join(run.outdated)
        out.print(one_line(f"Graded as they were, since their conversation has changed: {names}", 500, "yellow"))


def _print_failures(trials: list[Trial]) -> None:
    """Prints the first trial of each case that did not pass."""
    failing = {t.case: t for t in sorted(trials, key=lambda t: -t.repeat) if t.outcome != "pass" and not t.retry}
    for case in sorted(failing)[:FAILURES_SHOWN]:
        out.print("", describe_failure(failing[case]), sep="\n")
    if len(failing) > FAILURES_SHOWN:
        out.print(f"\n…and {counted(len(failing) - FAILURES_SHOWN, 'more failing case')}, in the report.")


def describe_failure(trial: Trial) -> Text:
    """pytest shows the same text."""
    lines = [one_line(trial.error, 500)] if trial.error else []
    for index in sorted({verdict.turn for verdict in trial.faults}):
        turn = trial.transcript.turns[index]
        lines.append(one_line(f"{turn.member}: {turn.message}", style="dim"))
        lines.append(one_line(f"Agent: {turn.reply or '(nothing)'}", style="dim"))
        for verdict in sorted(trial.faults, key=lambda verdict: verdict is not trial.root_fault):
            for line, times in Counter(verdict.reason.splitlines() if verdict.turn == index else ()).items():
                repeated = f" (×{times})" if times > 1 else ""
                lines.append(Text.assemble(plain(f"{verdict.grader:8}", "cyan"), " ", one_line(line + repeated, 300)))
    return Text("\n  ").join([heading(trial), *lines])


def _print_figures(assessed: Run) -> None:
    run, summary = assessed.stored.run, assessed.summary
    out.print(plain(f"\n{run.model}", "bold"))
    rows = wording.headline_figures(summary)
    if summary.pass_hat_k:
        k = max(summary.pass_hat_k)
        rows[f"pass^{k}"] = f"{wording.percent(summary.pass_hat_k[k])}: the chance that {k} trials of a case all pass"
    if summary.asked_first:
        rows["Messages"] = wording.messages_a_job(summary)
    if summary.flaky:
        rows["Flaky"] = ", ".join(f"{case} ({t.passes}/{t.trials})" for case, t in summary.flaky.items())
    if summary.replayed:
        rows["Replayed"] = f"{counted(summary.replayed, 'trial')}, wholly or in part; they are in no wait figure"
    if summary.not_run:
        rows["Not run"] = counted(len(summary.not_run), "case")
    for title, rates in (("By journey", summary.by_journey), ("By grader", summary.by_grader)):
        if summary.passed < summary.trials and len(rates) > 1:
            width = max(map(len, rates))
            rows[title] = "\n".join(
                f"{name:{width}}  {wording.rate_with_interval(rate)}" for name, rate in rates.items()
            )
    rows |= {"Claims": wording.claims_checked(summary)} if summary.claims else {}
    rows |= {f"Judge {name}": wording.approval(score) for name, score in summary.judges.items()}
    retries = f", with {summary.retries} more trials for the gate" if summary.retries else ""
    rows["In all"] = f"{counted(run.spend.calls, 'model call')}, {run.spend}, {run.seconds:.0f} s{retries}"
    out.print(grid(rows.items()))


def _print_gate(gate: GateResult) -> None:
    """If the gate did not hold, the conclusion already gives the reason."""
    reason = f" {gate.reason}" if gate.answer in ("held", "improved") else ""
    out.print(Text.assemble("\n", (f"Gate: {gate.answer.upper()}", "bold"), plain(reason)))
    rows = [("Difference", wording.gate_difference(gate)), *wording.gate_rises(gate).items()]
    rows += [("Suspect", f"{s.case}: {wording.suspicion(s)}") for s in gate.suspects[:FAILURES_SHOWN]]
    rows += [("Set aside", f"{reason}: {', '.join(cases)}") for reason, cases in gate.set_aside.items()]
    out.print(grid(rows))


def print_comparison(comparison: Comparison, conclusion: Conclusion) -> None:
    before, after = wording.headline_figures(comparison.before), wording.headline_figures(comparison.after)
    out.print(grid([("", comparison.before_id, comparison.after_id), *((k, before[k], after[k]) for k in before)]))
    for change in comparison.changes:
        out.print(plain(f"\nChanged: {change.what}", "bold"))
        for sign, pieces in islice(word_diff(change.diff), DIFF_LINES):
            out.print(" ", diff_line(sign, pieces))
        if len(change.diff) > DIFF_LINES:
            out.print(Text(f"  …and {counted(len(change.diff) - DIFF_LINES, 'more line')}", "dim"))
    if not comparison.changes:
        out.print("\nThe model, the profile, the system prompt and the tools are the same.")
    for title, pairs in (("Broken", comparison.broken), ("Fixed", comparison.fixed)):
        if pairs:
            out.print(Text(f"\n{title}: {counted(len(pairs), 'case')}", "bold"))
            out.print(grid((pair.case, "{}/{} → {}/{}".format(*pair.before, *pair.after)) for pair in pairs))
    for reason, cases in comparison.set_aside.items():
        out.print("", one_line(f"Set aside, {reason}: {', '.join(cases)}", 1000, "yellow"), sep="\n")
    if paired := comparison.difference.cases:
        difference, chance = wording.points_with_interval(comparison.difference), wording.p_value(comparison.p_value)
        out.print(f"\nPass rate: {difference} over {counted(paired, 'paired case')}, exact {chance}")
    print_conclusion(conclusion, out)


def diff_line(sign: str, pieces: Pieces) -> Text:
    """A long line is shown around its first change."""
    style = {"+": "green", "-": "red"}.get(sign, "dim")
    line = Text.assemble(*(plain(text, "bold underline" if changed else "") for text, changed in pieces))
    first = line.spans[0].start if line.spans else 0
    start = max(min(first - DIFF_WIDTH // 2, len(line) - DIFF_WIDTH), 0)
    ending = "…" * (len(line) > start + DIFF_WIDTH)
    return Text.assemble(sign, "…" * bool(start), line[start : start + DIFF_WIDTH], ending, style=style)


def print_trial(stored: StoredRun, trial: Trial) -> None:
    transcript = trial.transcript
    out.print(heading(trial), plain(f"repeat {trial.repeat} · {stored.run.model} · today {transcript.today}", "dim"))
    if trial.error:
        out.print(plain(trial.error, "yellow"))
    for index, turn in enumerate(transcript.turns):
        if transcript.day_of(index) != (transcript.day_of(index - 1) if index else transcript.today):
            out.print(plain(f"\nThe clock moves to {transcript.day_of(index)}.", "dim"))
        out.print(Text.assemble("" if turn.follow_up else "\n", plain(f"{turn.member}: ", "bold"), plain(turn.message)))
        for call in turn.tool_calls:
            print_call(call.name, _json(call.arguments))
            print_result(call)
        changes = changes_between(transcript.rows_before(index), turn.rows, stored.run.config)
        print_reply(turn, changes, [verdict for verdict in trial.verdicts if verdict.turn == index])
        for opinion in trial.opinions:
            if opinion.turn == index:
                trust = stored.run.judges[opinion.judge].calibration or "uncalibrated"
                _print_word(opinion.outcome, f"judge {opinion.judge}", f"{opinion.reason} ({trust})")
        calls = counted(len(turn.model_calls), "model call")
        out.print(Text(f"  {calls} · {turn.wait_seconds:.1f} s · {Spend.of(turn.model_calls)}", "dim"))


def print_call(tool: str, arguments: str) -> None:
    out.print(" ", one_line(f"{tool} {arguments}", 400, "cyan"))


def print_result(call: ToolCall, label: str = "") -> None:
    out.print(" ", one_line(f"{label} → {_json(call.shown)}", 400, "dim" if call.ok else "red"))
    if call.fault:
        out.print(" ", plain(wording.fault_of(call), "yellow"))


def print_reply(turn: TurnRecord, changes: Changes, verdicts: Sequence[Verdict]) -> None:
    pieces = [plain(text, MARK_STYLES.get(mark, "")) for text, mark, _ in marked_reply(turn.reply, verdicts)]
    out.print(Text.assemble(("Agent: ", "bold"), *pieces or [Text("(nothing)")]))
    for notice in turn.notices:
        out.print(Text.assemble(("Hermes: ", "bold yellow"), plain(notice)))
    for verb, tables in (("created", changes.created), ("deleted", changes.deleted)):
        for table, rows in tables.items():
            for row in rows:
                out.print(" ", one_line(f"{verb} in {table}: {cells(row)}", 400))
    for table, updates in changes.updated.items():
        for update in updates:
            moves = ", ".join(f"{c} {update.before.get(c)} → {update.after.get(c)}" for c in update.columns)
            out.print(" ", one_line(f"updated in {table}: {moves}", 400))
    for verdict in verdicts:
        for line in verdict.reason.splitlines():
            _print_word(verdict.outcome, verdict.grader, line)
        for claim in verdict.claims:
            source = f": {claim.reason}" if claim.status == "confirmed" else ""
            words = " ".join(turn.reply[slice(*claim.span)].replace("*", "").split())
            out.print(" " * 9, one_line(f'"{words}" {claim.status}{source}', 300, "dim"))


def heading(trial: Trial) -> Text:
    return Text.assemble((trial.outcome.upper(), f"bold {OUTCOME_STYLES[trial.outcome]}"), " ", plain(trial.case))


def _print_word(outcome: str, who: str, reason: str) -> None:
    out.print(Text(f"  {outcome:5}", OUTCOME_STYLES[outcome]), one_line(f"{who}: {reason}", 500))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def cells(row: Row) -> str:
    return ", ".join(f"{column} {value}" for column, value in row.items() if value is not None)
