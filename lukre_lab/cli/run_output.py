"""What `lab run`, `lab grade` and `lab push` print when they are done."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from lukre_lab.cli.exit_codes import Exit
from lukre_lab.cli.terminal import OUTCOME_STYLES, grid, one_line, out, plain, print_json, short_path
from lukre_lab.cli.trial_output import heading
from lukre_lab.common.text import counted
from lukre_lab.langfuse.push.result import PushResult
from lukre_lab.results.gate import GateResult
from lukre_lab.results.run import Spend
from lukre_lab.results.trial import Trial
from lukre_lab.stats import wording
from lukre_lab.stats.assessment import Assessment
from lukre_lab.stats.comparison import compare
from lukre_lab.stats.conclusion import MEASURED, Conclusion
from lukre_lab.workflows.grade_run import Regrading

FAILURES_SHOWN = 30


def print_runs(
    runs: Sequence[Assessment], pushes: Sequence[PushResult | None], together: Path | None, as_json: bool
) -> Exit:
    """`together` is the one report of several models' runs."""
    codes = [_exit_code(assessment, push) for assessment, push in zip(runs, pushes, strict=True)]
    if as_json:
        documents = list(map(_document, runs, pushes))
        print_json({"runs": documents, "report": together.absolute()} if together else documents[0])
    else:
        for assessment, push in zip(runs, pushes, strict=True):
            print_run(assessment, push)
        if together:
            _print_models(runs, together)
    return next((code for code in (Exit.INTERRUPTED, Exit.GATE_BROKEN, Exit.INCOMPLETE) if code in codes), Exit.OK)


def _exit_code(assessment: Assessment, push: PushResult | None) -> Exit:
    code = Exit(assessment.conclusion.exit_code)
    return Exit.INCOMPLETE if code == Exit.OK and push and push.status != "pushed" else code


def _document(assessment: Assessment, push: PushResult | None) -> dict[str, object]:
    return {
        **assessment.stored.run.model_dump(mode="json", exclude={"profile", "prompt", "tools", "config"}),
        "folder": assessment.stored.folder.path.absolute(),
        "exit_code": _exit_code(assessment, push),
        "summary": assessment.summary,
        "conclusion": assessment.conclusion,
        "comparison": assessment.comparison,
        "push": push,
    }


def _print_models(runs: Sequence[Assessment], report: Path) -> None:
    first = runs[0].stored
    rows = [("Model", "Pass rate", "Wait p50", "Cost in all", f"Beside {first.run.model}")]
    for assessment in runs:
        summary, pair = assessment.summary, compare(first, assessment.stored)
        beside: str = "" if assessment.stored is first else pair.answer
        if beside and pair.answer != "incomplete":
            beside += f": {wording.points_with_interval(pair.difference)}"
        rate, wait = wording.run_rate(summary), wording.seconds(summary.wait_p50)
        rate += "" if assessment.conclusion.status == "ok" else f", {assessment.conclusion.status}"
        rows.append((assessment.stored.run.model, rate, wait, str(assessment.stored.run.spend), beside))
    rows.append(("All models", "", "", str(sum((assessment.stored.run.spend for assessment in runs), Spend())), ""))
    out.print("", grid(rows), plain(f"All models in one report: {short_path(report)}"), sep="\n")


def print_run(assessment: Assessment, push: PushResult | None = None) -> Exit:
    stored, run = assessment.stored, assessment.stored.run
    _print_failures(stored.trials)
    _print_figures(assessment)
    if run.gate:
        _print_gate(run.gate)
    print_conclusion(assessment.conclusion, out)
    stopped_early = run.gate and run.gate.stopped_early
    if run.status != "finished" or (
        not stopped_early and (assessment.summary.missing or any(t.error and not t.retry for t in stored.trials))
    ):
        out.print(plain(f"To finish it: lab run --resume {shlex.quote(short_path(stored.folder.path))}"))
    out.print(plain(f"Report: {short_path(stored.folder.report_file)}"))
    if push:
        print_push(push, stored.folder.path)
    return _exit_code(assessment, push)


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


def print_changed_outcomes(regrading: Regrading) -> None:
    pairs = zip(regrading.before.trials, regrading.after.trials, strict=True)
    changed = [(old, new) for old, new in pairs if old.outcome != new.outcome]
    out.print(f"\n{counted(len(changed), 'outcome')} changed. The earlier result is in {short_path(regrading.earlier)}")
    for old, new in changed:
        out.print(" ", one_line(f"{new.case}: {old.outcome} → {new.outcome}"))
    if regrading.outdated:
        names = ", ".join(regrading.outdated)
        out.print(one_line(f"Graded as they were, since their conversation has changed: {names}", 500, "yellow"))


def _print_failures(trials: list[Trial]) -> None:
    """One trial a case: the first that did not pass."""
    failing = {t.case: t for t in sorted(trials, key=lambda t: -t.repeat) if t.outcome != "pass" and not t.retry}
    for case in sorted(failing)[:FAILURES_SHOWN]:
        trial = failing[case]
        out.print("", heading(trial), sep="\n")
        if trial.error:
            out.print(" ", one_line(trial.error, 500))
        for index in sorted({verdict.turn for verdict in trial.faults}):
            turn = trial.transcript.turns[index]
            out.print(" ", one_line(f"{turn.member}: {turn.said}", style="dim"))
            out.print(" ", one_line(f"Agent: {turn.reply or '(nothing)'}", style="dim"))
            for verdict in sorted(trial.faults, key=lambda verdict: verdict is not trial.root_fault):
                for line, times in Counter(verdict.reason.splitlines() if verdict.turn == index else ()).items():
                    repeated = f" (×{times})" if times > 1 else ""
                    out.print(plain(f"  {verdict.grader:8}", "cyan"), one_line(line + repeated, 300))
    if len(failing) > FAILURES_SHOWN:
        out.print(f"\n…and {counted(len(failing) - FAILURES_SHOWN, 'more failing case')}, in the report.")


def _print_figures(assessment: Assessment) -> None:
    run, summary = assessment.stored.run, assessment.summary
    out.print(plain(f"\n{run.model}", "bold"))
    rows = wording.headline_figures(summary)
    if summary.pass_hat_k:
        k = max(summary.pass_hat_k)
        rows[f"pass^{k}"] = f"{wording.percent(summary.pass_hat_k[k])}: the chance that {k} trials of a case all pass"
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
    """Its reason for not holding is among the conclusion's."""
    reason = f" {gate.reason}" if gate.answer in ("held", "improved") else ""
    out.print(Text.assemble("\n", (f"Gate: {gate.answer.upper()}", "bold"), plain(reason)))
    rows = [("Difference", wording.gate_difference(gate)), *wording.gate_rises(gate).items()]
    rows += [("Suspect", f"{s.case}: {wording.suspicion(s)}") for s in gate.suspects[:FAILURES_SHOWN]]
    rows += [("Set aside", f"{reason}: {', '.join(cases)}") for reason, cases in gate.set_aside.items()]
    out.print(grid(rows))
