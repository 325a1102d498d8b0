"""What `lab run` prints when it is done."""

from collections import Counter

from rich.text import Text

from lukre_lab.cli.exit_codes import Exit
from lukre_lab.cli.terminal import one_line, out, plain, short_path
from lukre_lab.cli.trial_output import heading
from lukre_lab.common.text import counted
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.trial import Trial
from lukre_lab.workflows.regrade import Regrading


def print_result(result: StoredRun) -> None:
    run = result.run
    for trial in sorted(result.trials, key=lambda trial: (trial.case, trial.repeat)):
        if trial.outcome != "pass":
            print_failure(trial)
    for write in run.foreign_writes:
        out.print(plain(f"\nWrite to another household: {write}", "bold red"))
    outcomes = Counter(trial.outcome for trial in result.trials)
    errors = counted(outcomes["error"], "error")
    out.print(Text(f"\n{outcomes['pass']} passed, {outcomes['fail']} failed, {errors}", "bold"))
    out.print(plain(f"{run.model} · {counted(run.spend.calls, 'model call')} · {run.spend} · {run.seconds:.0f} s"))
    for name, judge in run.judges.items():
        opinions = Counter(o.outcome for trial in result.trials for o in trial.opinions if o.judge == name)
        errors = f", {counted(opinions['error'], 'error')}" if opinions["error"] else ""
        score = f"{opinions['pass']} of {opinions.total()} replies{errors}"
        out.print(plain(f"Judge {name} approves {score} ({judge.calibration or 'uncalibrated'})", "dim"))
    if run.status != "finished":
        out.print(plain(f"Incomplete: {run.stopped_because or run.status}", "yellow"))
    out.print(f"Report: {short_path(result.folder.report_file)}")


def print_regrading(regrading: Regrading) -> None:
    print_result(regrading.after)
    pairs = zip(regrading.before.trials, regrading.after.trials, strict=True)
    changed = [(old, new) for old, new in pairs if old.outcome != new.outcome]
    out.print(f"\n{counted(len(changed), 'outcome')} changed. The earlier result is in {short_path(regrading.earlier)}")
    for old, new in changed:
        out.print(" ", one_line(f"{new.case}: {old.outcome} → {new.outcome}"))
    if regrading.outdated:
        names = ", ".join(regrading.outdated)
        out.print(one_line(f"Graded as they were, since their conversation has changed: {names}", 500, "yellow"))


def print_failure(trial: Trial) -> None:
    out.print()
    out.print(heading(trial))
    if trial.error:
        out.print(" ", one_line(trial.error, 500))
    for index in sorted({verdict.turn for verdict in trial.faults}):
        turn = trial.transcript.turns[index]
        out.print(" ", one_line(f"{turn.member}: {turn.said}", style="dim"))
        out.print(" ", one_line(f"Agent: {turn.reply or '(nothing)'}", style="dim"))
        for verdict in trial.faults:
            lines = Counter(verdict.reason.splitlines() if verdict.turn == index else ())
            for line, times in lines.items():
                repeated = f" (×{times})" if times > 1 else ""
                out.print(Text(f"  {verdict.grader:8}", "cyan"), one_line(line + repeated, 300))


def exit_code(result: StoredRun) -> Exit:
    if result.run.status == "interrupted":
        return Exit.INTERRUPTED
    if result.run.foreign_writes:
        return Exit.GATE_BROKEN
    if result.run.status != "finished" or any(trial.outcome == "error" for trial in result.trials):
        return Exit.INCOMPLETE
    return Exit.OK
