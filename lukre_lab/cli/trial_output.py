"""One trial in the terminal."""

import json

from rich.text import Text

from lukre_lab.cli.terminal import OUTCOME_STYLES, one_line, out, plain
from lukre_lab.common.text import counted
from lukre_lab.results.changes import changes_between
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.marked_reply import AT_FAULT, marked_reply
from lukre_lab.results.run import Spend
from lukre_lab.results.transcript import Row
from lukre_lab.results.trial import Trial

MARK_STYLES = {AT_FAULT: "bold red underline", "confirmed": "green", "unchecked": "underline"}


def print_trial(stored: StoredRun, trial: Trial) -> None:
    transcript = trial.transcript
    out.print(heading(trial), plain(f"repeat {trial.repeat} · {stored.run.model} · today {transcript.today}", "dim"))
    if trial.error:
        out.print(plain(trial.error, "yellow"))
    for index, turn in enumerate(transcript.turns):
        out.print(Text.assemble("\n", plain(f"{turn.member}: ", "bold"), plain(turn.said)))
        for call in turn.tool_calls:
            out.print(" ", one_line(f"{call.name} {_json(call.arguments)}", 400, "cyan"))
            out.print(" ", one_line(f"→ {_json(call.shown)}", 400, "dim" if call.ok else "red"))
        verdicts = [verdict for verdict in trial.verdicts if verdict.turn == index]
        pieces = [plain(text, MARK_STYLES.get(mark, "")) for text, mark, _ in marked_reply(turn.reply, verdicts)]
        out.print(Text.assemble(("Agent: ", "bold"), *pieces or [Text("(nothing)")]))
        for notice in turn.notices:
            out.print(Text.assemble(("Hermes: ", "bold yellow"), plain(notice)))
        changes = changes_between(transcript.rows_before(index), turn.rows, stored.run.config)
        for verb, tables in (("created", changes.created), ("deleted", changes.deleted)):
            for table, rows in tables.items():
                for row in rows:
                    out.print(" ", one_line(f"{verb} in {table}: {_cells(row)}", 400))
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
        for opinion in trial.opinions:
            if opinion.turn == index:
                trust = stored.run.judges[opinion.judge].calibration or "uncalibrated"
                _print_word(opinion.outcome, f"judge {opinion.judge}", f"{opinion.reason} ({trust})")
        calls = counted(len(turn.model_calls), "model call")
        out.print(Text(f"  {calls} · {turn.wait_seconds:.1f} s · {Spend.of(turn.model_calls)}", "dim"))


def heading(trial: Trial) -> Text:
    return Text.assemble((trial.outcome.upper(), f"bold {OUTCOME_STYLES[trial.outcome]}"), " ", plain(trial.case))


def _print_word(outcome: str, who: str, reason: str) -> None:
    out.print(Text(f"  {outcome:5}", OUTCOME_STYLES[outcome]), one_line(f"{who}: {reason}", 500))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _cells(row: Row) -> str:
    return ", ".join(f"{column} {value}" for column, value in row.items() if value is not None)
