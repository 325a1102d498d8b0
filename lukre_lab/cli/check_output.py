"""This module prints the result of `lab check`, as text or as JSON."""

from collections import Counter
from dataclasses import asdict

from rich.table import Table
from rich.text import Text

from lukre_lab.cli.terminal import one_line, out, plain
from lukre_lab.common.text import counted
from lukre_lab.run.check import CheckResult

FATES = ("killed", "survived", "allowed")


def print_check(result: CheckResult) -> None:
    for problem in result.problems:
        out.print(Text.assemble(plain(problem.case, "bold red"), ": ", one_line(problem.what)))
        for detail in problem.details:
            out.print(" ", one_line(detail, 300))
    for write in result.foreign_writes:
        out.print(plain(f"Write to another {result.tenant_noun}: {write}", "bold red"))
    if result.ungraded_writes:
        advice = "In lab.toml, list each under [tables] to grade it, or in database.ignore."
        out.print(plain(f"No grader reads {', '.join(result.ungraded_writes)}, which changed. {advice}", "yellow"))
    table = Table("Mutant", box=None, pad_edge=False)
    for fate in FATES:
        table.add_column(fate.capitalize(), justify="right")
    total = _total(result)
    for kind, fates in [*sorted(result.mutants.items()), ("all", total)]:
        table.add_row(plain(kind), *(f"{fates[fate]:,}" for fate in FATES), style="bold" if fates is total else "")
    out.print("", table, "", sep="\n")
    referenced = result.cases - len(result.without_reference)
    out.print(f"{result.references_passed} of {counted(referenced, 'reference')} pass.")
    out.print(f"{result.trivial_agents_failed} of {counted(result.cases, 'case')} fail a trivial agent.")
    if result.wrong_agents:
        out.print(f"{result.wrong_agents_failed} of {counted(result.wrong_agents, 'named wrong agent')} fail.")
    if result.without_reference:
        out.print(
            one_line(f"No reference, so no mutants: {', '.join(sorted(result.without_reference))}", 500, "yellow")
        )
    for column, rows in sorted(result.unchecked_text.items()):
        advice = "To check it, name it in the case. For a text, `{contains: ...}` will do."
        out.print(plain(f"Any value passes as {column} in {counted(rows, 'stored row')}. {advice}", "yellow"))
    if unchecked := sorted(result.unchecked_claims):
        advice = "More words under [claims] in lab.toml may help."
        out.print(plain(f"`claims` could not check {counted(len(unchecked), 'false claim')}. {advice}", "yellow"))
        for claim in unchecked[:5]:
            out.print(" ", one_line(claim, 300))
    if total["survived"]:
        out.print("To kill a mutant, name its column in the case. To allow it, write `column: {any: true}`.")
    sound = not result.exit_code
    out.print(
        Text("The suite is sound.", "bold green") if sound else Text("The suite is not proven sound.", "bold red")
    )


def check_json(result: CheckResult) -> dict[str, object]:
    kinds = {**result.mutants, "all": _total(result)}
    return {
        **vars(result),
        "ok": not result.exit_code,
        "mutants": {kind: {fate: fates[fate] for fate in FATES} for kind, fates in kinds.items()},
        "problems": [asdict(problem) for problem in result.problems],
    }


def _total(result: CheckResult) -> Counter[str]:
    return sum(result.mutants.values(), Counter())
